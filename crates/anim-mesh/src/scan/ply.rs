//! PLY: tables of vertices and faces.

use anim_math::{Vec2, Vec3};
use ply_rs_bw::parser::{Parser, Reader};
use ply_rs_bw::ply::{ElementDef, Encoding, Header, Property, PropertyAccess, PropertyAccessResult};

use super::ScanError;
use crate::{Mesh, Paint, linear_from_srgb};

/// One row of either table. What a file leaves out is none.
#[derive(Clone, Default)]
struct Row {
    position: Vec3,
    normal: Option<Vec3>,
    /// In sRGB, from 0 to 1.
    color: Option<Vec3>,
    place: Option<Vec2>,
    corners: Vec<u32>,
}

impl PropertyAccess for Row {
    fn new() -> Self {
        Self::default()
    }

    fn set_property(&mut self, name: &str, property: Property) -> PropertyAccessResult {
        fn indices<T: TryInto<u32>>(list: Vec<T>) -> Vec<u32> {
            list.into_iter().map(|index| index.try_into().unwrap_or(u32::MAX)).collect()
        }
        // A number, and what it would be for white.
        let (number, full) = match property {
            Property::Char(number) => (number.into(), 127.0),
            Property::UChar(number) => (number.into(), 255.0),
            Property::Short(number) => (number.into(), 255.0),
            Property::UShort(number) => (number.into(), 65_535.0),
            Property::Int(number) => (number as f32, 255.0),
            Property::UInt(number) => (number as f32, 255.0),
            Property::Float(number) => (number, 1.0),
            Property::Double(number) => (number as f32, 1.0),
            _ if !["vertex_indices", "vertex_index"].contains(&name) => return PropertyAccessResult::Ignored,
            list => {
                self.corners = match list {
                    Property::ListChar(list) => indices(list),
                    Property::ListUChar(list) => indices(list),
                    Property::ListShort(list) => indices(list),
                    Property::ListUShort(list) => indices(list),
                    Property::ListInt(list) => indices(list),
                    Property::ListUInt(list) => list,
                    _ => return PropertyAccessResult::UnsupportedType,
                };
                return PropertyAccessResult::Set;
            }
        };
        let among = |names: [&str; 3]| names.iter().position(|own| *own == name.trim_start_matches("diffuse_"));
        if let Some(axis) = among(["x", "y", "z"]) {
            self.position[axis] = number;
        } else if let Some(axis) = among(["nx", "ny", "nz"]) {
            self.normal.get_or_insert_default()[axis] = number;
        } else if let Some(channel) = among(["red", "green", "blue"]) {
            self.color.get_or_insert_default()[channel] = if number > 0.0 { (number / full).min(1.0) } else { 0.0 };
        } else if among(["s", "u", "texture_u"]).is_some() && number.is_finite() {
            self.place.get_or_insert_default().x = number;
        } else if among(["t", "v", "texture_v"]).is_some() && number.is_finite() {
            self.place.get_or_insert_default().y = 1.0 - number;
        }
        PropertyAccessResult::Set
    }
}

/// Reads a PLY file's faces, with its colours, and its vertices' normals and texture coordinates.
pub fn read_ply(file: &[u8]) -> Result<Mesh, ScanError> {
    let mut reader = Reader::new(file.strip_prefix("\u{feff}".as_bytes()).unwrap_or(file));
    let header = Parser::<Row>::new()
        .read_header(&mut reader)
        .map_err(|error| ScanError::Damaged { line: error.line(), cause: first_line(&error) })?;
    let mut vertices = Vec::new();
    let mut faces = Vec::new();
    for table in header.elements.values() {
        let rows = read_table(&mut reader, table, &header)?;
        match table.name.as_str() {
            "vertex" if !["x", "y", "z"].iter().all(|axis| table.properties.contains_key(*axis)) => {
                return Err(ScanError::Damaged { line: None, cause: "its vertices lack `x`, `y` or `z`".to_owned() });
            }
            "vertex" => vertices = rows,
            "face" => faces = rows,
            _ => {}
        }
    }
    if faces.is_empty() {
        return Err(ScanError::NoFaces);
    }
    if faces.iter().all(|face| face.color.is_some()) && vertices.iter().all(|vertex| vertex.color.is_none()) {
        vertices = color_corners(&vertices, &mut faces).unwrap_or(vertices);
    }
    let positions = vertices.iter().map(|vertex| vertex.position).collect();
    let mut mesh = Mesh::from_polygons(positions, faces.iter().map(|face| &face.corners))?;
    let normals: Vec<Vec3> = vertices.iter().filter_map(|vertex| vertex.normal).collect();
    if !normals.is_empty() {
        mesh = mesh.with_normals(&normals);
    }
    let places = |triangle: &[u32; 3]| {
        let [a, b, c] = triangle.map(|vertex| vertices[vertex as usize].place);
        Some([a?, b?, c?])
    };
    let paint = Paint {
        tints: vertices.iter().filter_map(|vertex| Some(vertex.color?.map(linear_from_srgb))).collect(),
        coordinates: mesh.triangles().iter().map(places).collect::<Option<_>>().unwrap_or_default(),
        ..Paint::default()
    };
    Ok(if paint == Paint::default() { mesh } else { mesh.with_paint(paint) })
}

/// Vertices of their own for `faces`, in their colours. None, with no change, if one names a vertex that is not there.
fn color_corners(vertices: &[Row], faces: &mut [Row]) -> Option<Vec<Row>> {
    let corners = faces.iter().flat_map(|face| {
        face.corners.iter().map(|&corner| Some(Row { color: face.color, ..vertices.get(corner as usize)?.clone() }))
    });
    let colored = corners.collect::<Option<_>>()?;
    faces.iter_mut().flat_map(|face| &mut face.corners).zip(0..).for_each(|(corner, place)| *corner = place);
    Some(colored)
}

fn read_table(reader: &mut Reader<&[u8]>, table: &ElementDef, header: &Header) -> Result<Vec<Row>, ScanError> {
    if table.properties.is_empty() {
        return Ok(Vec::new());
    }
    if table.count.saturating_mul(table.properties.len()) > reader.get_ref().len() {
        return Err(ScanError::CutShort { promised: table.count, items: format!("rows of `{}`", table.name) });
    }
    Parser::new().read_payload_for_element(reader, table, header).map_err(|error| ScanError::Damaged {
        line: error.line().filter(|_| header.encoding == Encoding::Ascii),
        cause: first_line(&error),
    })
}

/// The library's messages go on to quote the file.
fn first_line(error: &impl ToString) -> String {
    error.to_string().lines().next().unwrap_or_default().to_owned()
}
