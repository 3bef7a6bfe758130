//! The geometry of Wavefront OBJ files.

use anim_math::Vec3;

use crate::Mesh;
use crate::triangulate::{MOST_CORNERS, triangulate};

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
}

/// Reads the vertices and faces of an OBJ file; other statements are passed over.
///
/// Faces may be concave, indices negative, lines continued with a backslash, and numbers written with decimal commas.
pub fn parse_obj(text: &str) -> Result<Mesh, ObjError> {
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
    reader.finish()
}

#[derive(Default)]
struct Reader {
    positions: Vec<Vec3>,
    corners: Vec<u32>,
    /// Each face's line, and where its corners end.
    faces: Vec<(usize, usize)>,
}

impl Reader {
    fn statement(&mut self, words: &[&str], line: usize) -> Result<(), ObjFault> {
        match words {
            ["v", x, y, z, ..] => self.positions.push(Vec3::new(coordinate(x)?, coordinate(y)?, coordinate(z)?)),
            ["v", ..] => return Err(ObjFault::ShortVertex),
            ["f", corners @ ..] if (3..=MOST_CORNERS).contains(&corners.len()) => {
                for word in corners {
                    self.corners.push(self.vertex(word)?);
                }
                self.faces.push((line, self.corners.len()));
            }
            ["f", corners @ ..] => return Err(ObjFault::CornerCount { corners: corners.len() }),
            _ => {}
        }
        Ok(())
    }

    /// A negative index counts back from the last vertex so far.
    fn vertex(&self, corner: &str) -> Result<u32, ObjFault> {
        let (word, count) = (corner.split('/').next().unwrap_or(corner), self.positions.len());
        let index = word
            .parse::<i32>()
            .ok()
            .map(i64::from)
            .map(|number| if number < 0 { count as i64 + number } else { number - 1 });
        index
            .and_then(|index| u32::try_from(index).ok())
            .ok_or_else(|| ObjFault::NoSuchVertex { word: word.to_owned(), count })
    }

    fn finish(self) -> Result<Mesh, ObjError> {
        let (count, mut start, mut triangles) = (self.positions.len(), 0, Vec::new());
        for (line, end) in self.faces {
            let corners = &self.corners[std::mem::replace(&mut start, end)..end];
            if let Some(vertex) = corners.iter().find(|&&vertex| vertex as usize >= count) {
                return Err(ObjError { line, fault: ObjFault::NoSuchVertex { word: (vertex + 1).to_string(), count } });
            }
            triangulate(&self.positions, corners, &mut triangles);
        }
        if triangles.is_empty() {
            return Err(ObjError { line: 1, fault: ObjFault::NoFaces });
        }
        Ok(Mesh::from_valid_triangles(self.positions, triangles))
    }
}

fn coordinate(word: &str) -> Result<f32, ObjFault> {
    anim_text::parse_finite_f32(word).ok_or_else(|| ObjFault::NotANumber { word: word.to_owned() })
}
