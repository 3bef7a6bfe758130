//! STL: a list of triangles.

use std::collections::HashMap;
use std::io::{Cursor, Read, Seek};

use anim_math::Vec3;

use super::ScanError;
use crate::Mesh;

/// The bytes of a binary file's comment, of that and its count, and of each triangle.
const COMMENT: usize = 80;
const HEADER: usize = 84;
const TRIANGLE: usize = 50;

/// Reads an STL file. Corners that are in one place become one vertex.
pub fn read_stl(file: &[u8]) -> Result<Mesh, ScanError> {
    let count = file.get(COMMENT..).and_then(<[u8]>::first_chunk).map(|count| u32::from_le_bytes(*count) as usize);
    // A binary file may start with `solid` too, but its count has a zero byte, or fits its length.
    let is_text = !file.iter().take(HEADER).any(|&byte| byte == 0);
    let is_utf16 = matches!(file, [0xff, 0xfe, ..] | [0xfe, 0xff, ..]);
    match count {
        Some(count) if file.len() == HEADER + count * TRIANGLE => read_binary(file),
        _ if is_text || is_utf16 => read_text(&anim_text::decode(file.to_vec())),
        Some(count) if file.len() > HEADER + count * TRIANGLE => read_binary(file),
        _ => Err(ScanError::CutShort { promised: count.unwrap_or_default(), items: "triangles".to_owned() }),
    }
}

fn read_binary(file: &[u8]) -> Result<Mesh, ScanError> {
    welded(Cursor::new([&[0; COMMENT], &file[COMMENT..]].concat()), |_| None)
}

/// The library reads one solid, in lower case, and refuses the normals that some programs give flat triangles.
fn read_text(text: &str) -> Result<Mesh, ScanError> {
    let mut plain = "solid all\n".to_owned();
    let mut starts = Vec::new();
    for (index, line) in text.to_lowercase().lines().enumerate() {
        match line.split_whitespace().next() {
            None | Some("solid" | "endsolid" | "color") => {}
            Some("facet") => {
                starts.push(index + 1);
                plain += "facet normal 0 0 0\n";
            }
            Some(_) => plain.extend([line, "\n"]),
        }
    }
    welded(Cursor::new(plain + "endsolid"), |triangle| starts.get(triangle).copied())
}

fn welded(mut file: impl Read + Seek, line_of: impl Fn(usize) -> Option<usize>) -> Result<Mesh, ScanError> {
    let damaged = |triangle, error: std::io::Error| {
        let cause = Some(error.to_string()).filter(|cause| !cause.contains("[\"endsolid\"]"));
        ScanError::Damaged { line: line_of(triangle), cause: cause.unwrap_or("it ends within a triangle".to_owned()) }
    };
    let mut positions = Vec::new();
    let mut indices = HashMap::new();
    let mut faces = Vec::new();
    for triangle in stl_io::create_stl_reader(&mut file).map_err(|error| damaged(0, error))? {
        faces.push(triangle.map_err(|error| damaged(faces.len(), error))?.vertices.map(|corner| {
            *indices.entry(corner.0.map(|part| (part + 0.0).to_bits())).or_insert_with(|| {
                positions.push(Vec3::from(corner.0));
                positions.len() as u32 - 1
            })
        }));
    }
    if faces.is_empty() { Err(ScanError::NoFaces) } else { Ok(Mesh::from_polygons(positions, faces)?) }
}
