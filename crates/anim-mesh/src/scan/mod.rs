//! STL and PLY files, as scanners and CAD programs write them: binary or text.

mod ply;
mod stl;

pub use ply::read_ply;
pub use stl::read_stl;

use crate::MeshError;

/// Why bytes are not an STL or a PLY mesh.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message describes its variant")]
pub enum ScanError {
    #[error("it is cut short: its header promises {promised} {items}")]
    CutShort { promised: usize, items: String },
    /// The `line` of a text file is counted from 1.
    #[error("it is damaged: {cause}")]
    Damaged { line: Option<usize>, cause: String },
    #[error("it has no faces")]
    NoFaces,
    #[error(transparent)]
    Mesh(#[from] MeshError),
}
