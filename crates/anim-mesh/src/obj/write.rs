//! Writing OBJ.

use std::io::{self, Write};

use anim_math::{Affine3, Vec3};

use crate::Mesh;

/// Writes the vertices, faces, normals and texture coordinates of named meshes, each where its mapping puts it.
pub fn write_obj<'a>(
    out: &mut impl Write,
    meshes: impl IntoIterator<Item = (&'a str, &'a Mesh, Affine3)>,
) -> io::Result<()> {
    let (mut first, mut coordinates, mut normals) = (1, 0u64, 0u64);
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
        // For each vertex, the normal that was last written for it, and its number.
        let (mut written, turn) = (vec![None; mesh.positions().len()], affine.matrix3.inverse().transpose());
        for face in mesh.faces() {
            let triangles = triangle..triangle + face.len() - 2;
            let (mut words, mut corners) = (String::new(), face.to_vec());
            corners[1..].chunks_mut(if is_mirrored { face.len() } else { 1 }).for_each(<[u32]>::reverse);
            for vertex in corners {
                words += &format!(" {}", first + vertex as usize);
                let mut uses = triangles.clone().flat_map(|own| (0..3).map(move |corner| (own, corner)));
                let Some((own, corner)) = uses.find(|&(own, corner)| mesh.triangles()[own][corner] == vertex) else {
                    continue;
                };
                words.push('/');
                if let Some(place) = places.map(|places| places[own][corner]) {
                    writeln!(out, "vt {} {}", place.x, 1.0 - place.y)?;
                    coordinates += 1;
                    words += &coordinates.to_string();
                }
                let (normal, last) = (mesh.normals(own)[corner], &mut written[vertex as usize]);
                if last.is_none_or(|(known, _)| known != normal) {
                    let [x, y, z] = (turn * normal).normalize_or(Vec3::Y).to_array().map(|part| part + 0.0);
                    writeln!(out, "vn {x} {y} {z}")?;
                    normals += 1;
                    *last = Some((normal, normals));
                }
                words += &format!("/{}", last.map_or(normals, |(_, number)| number));
            }
            writeln!(out, "f{words}")?;
            triangle = triangles.end;
        }
        first += mesh.positions().len();
    }
    Ok(())
}
