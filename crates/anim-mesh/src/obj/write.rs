//! Writing OBJ.

use std::io::{self, Write};

use anim_math::{Affine3, Vec3};

use super::MaterialLibrary;
use super::words::as_word;
use crate::texture::srgb_from_linear;
use crate::{Material, Mesh};

/// Writes the vertices, vertex colours, faces, normals and texture coordinates of named meshes, each where its mapping
/// puts it.
pub fn write_obj<'a>(
    out: &mut impl Write,
    meshes: impl IntoIterator<Item = (&'a str, &'a Mesh, Affine3)>,
) -> io::Result<()> {
    write(out, meshes, None)
}

/// The same with each face's material. Those are returned, to be written to the file called `library`.
pub fn write_obj_with_materials<'a>(
    out: &mut impl Write,
    meshes: impl IntoIterator<Item = (&'a str, &'a Mesh, Affine3)>,
    library: &str,
) -> io::Result<MaterialLibrary> {
    let (meshes, mut materials): (Vec<_>, _) = (meshes.into_iter().collect(), MaterialLibrary::default());
    let has_materials = meshes.iter().any(|(_, mesh, _)| mesh.paint().is_some_and(|paint| !paint.materials.is_empty()));
    if has_materials {
        writeln!(out, "mtllib {}", library.replace(char::is_control, "_"))?;
    }
    write(out, meshes, has_materials.then_some(&mut materials)).map(|()| materials)
}

fn write<'a>(
    out: &mut impl Write,
    meshes: impl IntoIterator<Item = (&'a str, &'a Mesh, Affine3)>,
    mut materials: Option<&mut MaterialLibrary>,
) -> io::Result<()> {
    let mut first = 1;
    let mut coordinates = 0u64;
    let mut normals = 0u64;
    let white = Material::new(Vec3::ONE);
    for (name, mesh, affine) in meshes {
        writeln!(out, "o {}", as_word(name))?;
        write_vertices(out, mesh, affine)?;
        let mut current: Option<&Material> = None;
        let is_mirrored = affine.matrix3.determinant() < 0.0;
        let places = mesh.paint().map(|paint| &paint.coordinates[..]).filter(|own| own.len() == mesh.triangles().len());
        let mut triangle = 0;
        // For each vertex, the normal that was last written for it, and its number.
        let mut written = vec![None; mesh.positions().len()];
        let turn = affine.matrix3.inverse().transpose();
        for face in mesh.faces() {
            let material = mesh.paint().and_then(|paint| paint.material(triangle)).unwrap_or(&white);
            if let Some(materials) = &mut materials
                && current.replace(material).is_none_or(|last| !std::ptr::eq(last, material))
            {
                writeln!(out, "usemtl {}", materials.name_of(material, name))?;
            }
            let triangles = triangle..triangle + face.len() - 2;
            let mut words = String::new();
            let mut corners = face.to_vec();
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
                let normal = mesh.normals(own)[corner];
                let last = &mut written[vertex as usize];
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

fn write_vertices(out: &mut impl Write, mesh: &Mesh, affine: Affine3) -> io::Result<()> {
    let tints = mesh.paint().map_or(&[][..], |paint| &paint.tints);
    for (vertex, &position) in mesh.positions().iter().enumerate() {
        let [x, y, z] = affine.transform_point3(position).to_array().map(|part| part + 0.0);
        write!(out, "v {x} {y} {z}")?;
        if !tints.is_empty() {
            let [red, green, blue] = tints.get(vertex).unwrap_or(&Vec3::ONE).to_array().map(srgb_from_linear);
            write!(out, " {red:.5} {green:.5} {blue:.5}")?;
        }
        writeln!(out)?;
    }
    Ok(())
}
