//! Wavefront OBJ files.

mod mtl;
mod read;
mod words;
mod write;
mod write_mtl;

use std::io;

pub use write::{write_obj, write_obj_with_materials};
pub use write_mtl::MaterialLibrary;

use crate::Mesh;
use crate::triangulate::MOST_CORNERS;
use mtl::Library;
use read::Reader;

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
    #[error("no library has the material `{name}`, so its faces are plain")]
    NoSuchMaterial { name: String },
}

/// An OBJ file with its materials.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Obj {
    /// Painted, if the file has materials or vertex colours.
    pub mesh: Mesh,
    /// The files that it names and that could not be read, or else the materials that they lack.
    pub warnings: Vec<ObjError>,
    /// What it holds that the mesh does not, such as "its lines and points".
    pub unread: Vec<String>,
}

impl Obj {
    /// Reads vertices, faces, normals, smoothing groups, texture coordinates, vertex colours and materials. `load` gives
    /// the bytes of another file, by its path from this one's folder.
    ///
    /// Faces may be concave, indices negative, lines continued with a backslash, and numbers written with decimal
    /// commas.
    pub fn parse(text: &str, mut load: impl FnMut(&str) -> io::Result<Vec<u8>>) -> Result<Self, ObjError> {
        let mut reader = Reader::default();
        let mut words = Vec::new();
        let mut first_line = 1;
        for (index, line) in anim_text::lines(text).chain([""]).enumerate() {
            let has_name = ["usemtl", "mtllib"].iter().any(|keyword| line.trim_start().starts_with(keyword));
            let line = if has_name { line } else { line.split('#').next().unwrap_or(line) }.trim_end();
            words.extend(line.trim_end_matches('\\').split_whitespace());
            if !line.ends_with('\\') {
                reader.statement(&words, first_line).map_err(|fault| ObjError { line: first_line, fault })?;
                words.clear();
                first_line = index + 2;
            }
        }
        let mut library = Library::default();
        let mut warnings = Vec::new();
        for (words, &line) in &reader.libraries {
            // The words are one name with spaces in it, or several names.
            let whole = words.join(" ");
            let is_list = words.iter().all(|word| word.to_lowercase().ends_with(".mtl"));
            for path in if is_list { &words[..] } else { std::slice::from_ref(&whole) } {
                warnings.extend(library.read(path, &mut load).into_iter().map(|fault| ObjError { line, fault }));
            }
        }
        // Exporters write these names for faces that have no material.
        let is_missing = |name: &str| library.get(name).is_none() && !["", "None", "(null)", "default"].contains(&name);
        if warnings.is_empty() && !reader.libraries.is_empty() {
            let missing = reader.first_uses.iter().filter(|(name, _)| is_missing(name));
            warnings.extend(
                missing.map(|(name, &line)| ObjError { line, fault: ObjFault::NoSuchMaterial { name: name.clone() } }),
            );
        }
        let unread = reader.unread.union(&library.unread).cloned().collect();
        Ok(Self { mesh: reader.finish(&library)?, warnings, unread })
    }
}

/// The mesh of an OBJ file, without its materials; see [`Obj::parse`].
pub fn parse_obj(text: &str) -> Result<Mesh, ObjError> {
    Obj::parse(text, |_| Err(io::ErrorKind::NotFound.into())).map(|obj| obj.mesh)
}
