//! What can be wrong with a BVH file.

use crate::skeleton::{MOST_JOINTS, MOST_LEVELS};

/// Why text is not a BVH file, and where.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {fault}")]
#[non_exhaustive]
pub struct BvhError {
    /// Counted from 1.
    pub line: usize,
    /// What is wrong.
    pub fault: BvhFault,
}

/// What is wrong with a line of a BVH file.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message describes its variant")]
pub enum BvhFault {
    #[error("expected {expected}, but found `{found}`")]
    Unexpected { expected: &'static str, found: String },
    #[error("the file ends where {expected} should follow")]
    EndsEarly { expected: &'static str },
    #[error("frame {frame} has {values} values, but the hierarchy declares {channels} channels")]
    RowLength { frame: usize, values: usize, channels: usize },
    #[error("the hierarchy is past the limit of {MOST_LEVELS} levels or {MOST_JOINTS} joints")]
    TooLarge,
}

/// Something odd in a BVH file that could still be read.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message describes its variant")]
pub enum BvhWarning {
    #[error("the header declares {declared} frames, but {found} follow; those are used")]
    FrameCount { line: usize, declared: u64, found: usize },
    #[error("the frame time is zero; 1/30 s is used")]
    NoFrameTime { line: usize },
}

impl BvhWarning {
    /// The line that it is about, counted from 1.
    pub fn line(&self) -> usize {
        match *self {
            Self::FrameCount { line, .. } | Self::NoFrameTime { line } => line,
        }
    }
}
