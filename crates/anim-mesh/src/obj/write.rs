//! Writing OBJ.

use std::io::{self, Write};

use anim_math::Affine3;

use crate::Mesh;

/// Writes the vertices, faces and texture coordinates of named meshes, each where its mapping puts it.
pub fn write_obj<'a>(
    out: &mut impl Write,
    meshes: impl IntoIterator<Item = (&'a str, &'a Mesh, Affine3)>,
) -> io::Result<()> {
    let (mut first, mut coordinates) = (1, 0u64);
    for (name, mesh, affine) in meshes {
        writeln!(
            out,
            "o {}",
            name.replace(|c: char| c.is_whitespace() || c.is_control() || matches!(c, '#' | '\\'), "_")
        )?;
        for &position in mesh.positions() {
            let [x, y, z] = affine.transform_point3(position).to_array().map(|part| part + 0.0);
            writeln!(out, "v {x} {y} {z}")?;
        }
        let is_mirrored = affine.matrix3.determinant() < 0.0;
        let (places, mut triangle) =
            (mesh.paint().map(|paint| &paint.coordinates[..]).filter(|own| own.len() == mesh.triangles().len()), 0);
        for face in mesh.faces() {
            let triangles = triangle..triangle + face.len() - 2;
            let (mut words, mut corners) = (String::new(), face.to_vec());
            corners[1..].chunks_mut(if is_mirrored { face.len() } else { 1 }).for_each(<[u32]>::reverse);
            for vertex in corners {
                words += &format!(" {}", first + vertex as usize);
                let mut known = triangles
                    .clone()
                    .filter_map(|own| Some(mesh.triangles()[own].into_iter().zip(places?[own])))
                    .flatten();
                if let Some((_, place)) = known.find(|own| own.0 == vertex) {
                    writeln!(out, "vt {} {}", place.x, 1.0 - place.y)?;
                    coordinates += 1;
                    words += &format!("/{coordinates}");
                }
            }
            writeln!(out, "f{words}")?;
            triangle = triangles.end;
        }
        first += mesh.positions().len();
    }
    Ok(())
}
