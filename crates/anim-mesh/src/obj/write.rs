//! Writing OBJ.

use std::io::{self, Write};

use anim_math::Affine3;

use crate::Mesh;

/// Writes the vertices and triangles of named meshes, each where its mapping puts it.
pub fn write_obj<'a>(
    out: &mut impl Write,
    meshes: impl IntoIterator<Item = (&'a str, &'a Mesh, Affine3)>,
) -> io::Result<()> {
    let mut first = 1;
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
        for &[a, b, c] in mesh.triangles() {
            let [a, b, c] = if is_mirrored { [a, c, b] } else { [a, b, c] }.map(|vertex| first + vertex as usize);
            writeln!(out, "f {a} {b} {c}")?;
        }
        first += mesh.positions().len();
    }
    Ok(())
}
