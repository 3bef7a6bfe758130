//! Wavefront OBJ files.

mod materials;
mod write;

use std::collections::BTreeMap;
use std::io;

use anim_math::{Vec2, Vec3};

pub use write::write_obj;

use crate::mesh::Polygons;
use crate::triangulate::{MOST_CORNERS, triangulate};
use crate::{Material, Mesh, Paint, linear_from_srgb};

/// Gives the bytes of a file, by its path from the OBJ file's folder.
type Load<'a> = dyn FnMut(&str) -> io::Result<Vec<u8>> + 'a;

/// Why text is not an OBJ mesh, and where.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {fault}")]
#[non_exhaustive]
pub struct ObjError {
    /// Counted from 1.
    pub line: usize,
    /// What is wrong.
    pub fault: ObjFault,
}

/// What is wrong with a line of an OBJ file.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message describes its variant")]
pub enum ObjFault {
    #[error("`{word}` is not a finite number")]
    NotANumber { word: String },
    #[error("a vertex needs three coordinates")]
    ShortVertex,
    #[error("there is no vertex `{word}`: there are {count}, numbered from 1")]
    NoSuchVertex { word: String, count: usize },
    #[error("a face needs at least 3 corners, and has a limit of {MOST_CORNERS}; this one has {corners}")]
    CornerCount { corners: usize },
    #[error("the file has no faces")]
    NoFaces,
    #[error("cannot read `{file}`, so its colours are left out: {cause}")]
    Unread { file: String, cause: String },
}

/// An OBJ file with its materials.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Obj {
    /// Painted, if the file has materials or vertex colours.
    pub mesh: Mesh,
    /// The files that it names and that could not be read.
    pub warnings: Vec<ObjError>,
}

impl Obj {
    /// Reads vertices, faces, texture coordinates, vertex colours, and the diffuse part of materials. `load` gives the
    /// bytes of another file, by its path from this one's folder.
    ///
    /// Faces may be concave, indices negative, lines continued with a backslash, and numbers written with decimal commas.
    pub fn parse(text: &str, mut load: impl FnMut(&str) -> io::Result<Vec<u8>>) -> Result<Self, ObjError> {
        let mut reader = Reader::default();
        let (mut words, mut first_line) = (Vec::new(), 1);
        for (index, line) in anim_text::lines(text).chain([""]).enumerate() {
            let line = line.split('#').next().unwrap_or(line).trim_end();
            words.extend(line.trim_end_matches('\\').split_whitespace());
            if !line.ends_with('\\') {
                reader.statement(&words, first_line).map_err(|fault| ObjError { line: first_line, fault })?;
                words.clear();
                first_line = index + 2;
            }
        }
        let (mut known, mut warnings) = (BTreeMap::new(), Vec::new());
        for (words, &line) in &reader.libraries {
            // The words are one name with spaces in it, or several names.
            let whole = words.join(" ");
            let is_list = words.iter().all(|word| word.to_lowercase().ends_with(".mtl"));
            for path in if is_list { &words[..] } else { std::slice::from_ref(&whole) } {
                warnings.extend(
                    materials::read(path, &mut load, &mut known).into_iter().map(|fault| ObjError { line, fault }),
                );
            }
        }
        Ok(Self { mesh: reader.finish(&known)?, warnings })
    }
}

/// The mesh of an OBJ file, without its materials; see [`Obj::parse`].
pub fn parse_obj(text: &str) -> Result<Mesh, ObjError> {
    Obj::parse(text, |_| Err(io::ErrorKind::NotFound.into())).map(|obj| obj.mesh)
}

struct Face {
    line: usize,
    /// Where its corners end.
    end: usize,
    /// Among the names that are used, from 1; 0 is none.
    material: u32,
}

#[derive(Default)]
struct Reader {
    positions: Vec<Vec3>,
    tints: Vec<Vec3>,
    coordinates: Vec<Vec2>,
    corners: Vec<u32>,
    /// Each corner's place in its texture, by index.
    corner_coordinates: Vec<Option<u32>>,
    faces: Vec<Face>,
    /// The words of each `mtllib`, and its line.
    libraries: BTreeMap<Vec<String>, usize>,
    names: BTreeMap<String, u32>,
    material: u32,
}

impl Reader {
    fn statement(&mut self, words: &[&str], line: usize) -> Result<(), ObjFault> {
        match words {
            ["v", x, y, z, rest @ ..] => {
                if let [red, green, blue, ..] = rest {
                    let tint = Vec3::new(coordinate(red)?, coordinate(green)?, coordinate(blue)?);
                    let tint = if tint.max_element() > 1.0 { tint / 255.0 } else { tint };
                    self.tints.resize(self.positions.len(), Vec3::ONE);
                    self.tints.push(tint.clamp(Vec3::ZERO, Vec3::ONE).map(linear_from_srgb));
                }
                self.positions.push(Vec3::new(coordinate(x)?, coordinate(y)?, coordinate(z)?));
            }
            ["v", ..] => return Err(ObjFault::ShortVertex),
            ["vt", numbers @ ..] => {
                let [across, up] =
                    [0, 1].map(|axis| numbers.get(axis).and_then(|word| coordinate(word).ok()).unwrap_or(0.0));
                self.coordinates.push(Vec2::new(across, 1.0 - up));
            }
            ["f", corners @ ..] if (3..=MOST_CORNERS).contains(&corners.len()) => {
                for word in corners {
                    let mut parts = word.split('/');
                    let (word, count) = (parts.next().unwrap_or(word), self.positions.len());
                    self.corners.push(
                        index(word, count).ok_or_else(|| ObjFault::NoSuchVertex { word: word.to_owned(), count })?,
                    );
                    self.corner_coordinates.push(parts.next().and_then(|word| index(word, self.coordinates.len())));
                }
                self.faces.push(Face { line, end: self.corners.len(), material: self.material });
            }
            ["f", corners @ ..] => return Err(ObjFault::CornerCount { corners: corners.len() }),
            ["mtllib", names @ ..] => {
                self.libraries.insert(names.iter().map(|&name| name.to_owned()).collect(), line);
            }
            ["usemtl", name @ ..] => {
                let next = self.names.len() as u32 + 1;
                self.material = *self.names.entry(name.join(" ")).or_insert(next);
            }
            _ => {}
        }
        Ok(())
    }

    fn finish(self, known: &BTreeMap<String, Material>) -> Result<Mesh, ObjError> {
        let (count, mut start, mut triangles) = (self.positions.len(), 0, Vec::new());
        let (mut paint, mut places) = (Paint { tints: self.tints, ..Paint::default() }, vec![Vec2::ZERO; count]);
        let ends = self.faces.iter().map(|face| face.end as u32).collect();
        for Face { line, end, material } in self.faces {
            let (range, before) = (std::mem::replace(&mut start, end)..end, triangles.len());
            let corners = &self.corners[range.clone()];
            if let Some(vertex) = corners.iter().find(|&&vertex| vertex as usize >= count) {
                return Err(ObjError { line, fault: ObjFault::NoSuchVertex { word: (vertex + 1).to_string(), count } });
            }
            triangulate(&self.positions, corners, &mut triangles);
            paint.choices.resize(triangles.len(), material);
            if !self.coordinates.is_empty() {
                for (&vertex, place) in corners.iter().zip(&self.corner_coordinates[range]) {
                    places[vertex as usize] =
                        place.and_then(|place| self.coordinates.get(place as usize).copied()).unwrap_or_default();
                }
                paint
                    .coordinates
                    .extend(triangles[before..].iter().map(|triangle| triangle.map(|vertex| places[vertex as usize])));
            }
        }
        if triangles.is_empty() {
            return Err(ObjError { line: 1, fault: ObjFault::NoFaces });
        }
        let mesh =
            Mesh::from_valid_triangles(self.positions, triangles).cut_from(Polygons { corners: self.corners, ends });
        if self.names.keys().any(|name| known.contains_key(name)) {
            paint.materials = vec![Material::new(materials::PLAIN); self.names.len() + 1];
            for (name, &number) in &self.names {
                known.get(name).inspect(|&material| paint.materials[number as usize] = material.clone());
            }
        }
        Ok(if paint.has_colors() || !paint.coordinates.is_empty() { mesh.with_paint(paint) } else { mesh })
    }
}

/// From 0. A negative number counts back from the `count` so far.
fn index(word: &str, count: usize) -> Option<u32> {
    let number = i64::from(word.parse::<i32>().ok()?);
    u32::try_from(if number < 0 { count as i64 + number } else { number - 1 }).ok()
}

fn coordinate(word: &str) -> Result<f32, ObjFault> {
    anim_text::parse_finite_f32(word).ok_or_else(|| ObjFault::NotANumber { word: word.to_owned() })
}
