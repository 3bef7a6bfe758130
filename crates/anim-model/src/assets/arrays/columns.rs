//! What an array of poses says of itself, so that it reads back.

use serde_json::{Value, json};

/// What starts the note after the numbers of an `.npy` file of poses, and is the comment of an `.npz` one.
pub const POSES_MARK: &str = "\nAnimator poses ";

/// What the columns of an array of poses are, and its rate.
#[derive(Clone, Debug, PartialEq)]
pub struct Columns {
    /// Each one's node.
    pub names: Vec<String>,
    /// The column of each one's parent; -1 for a root.
    pub parents: Vec<i64>,
    /// Rows a second.
    pub fps: f64,
    /// Whether each node is in its parent's frame, rather than the world's.
    pub is_local: bool,
}

impl Columns {
    /// The note that goes after the numbers of an `.npy` file.
    pub fn to_note(&self) -> String {
        format!(
            "{POSES_MARK}{}\n",
            json!({ "names": self.names, "parents": self.parents, "fps": self.fps, "local": self.is_local })
        )
    }

    pub(super) fn from_note(note: &[u8]) -> Option<Self> {
        let json: Value = serde_json::from_slice(note.strip_prefix(POSES_MARK.as_bytes())?).ok()?;
        Some(Self {
            names: json["names"]
                .as_array()?
                .iter()
                .map(|name| name.as_str().map(str::to_owned))
                .collect::<Option<_>>()?,
            parents: json["parents"].as_array()?.iter().map(Value::as_i64).collect::<Option<_>>()?,
            fps: json["fps"].as_f64()?,
            is_local: json["local"].as_bool()?,
        })
    }
}
