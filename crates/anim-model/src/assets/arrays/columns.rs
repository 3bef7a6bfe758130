//! What an array of poses says of itself, so that it reads back.

use anim_math::Vec3;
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

/// All that positions and rotations do not tell of a motion.
#[derive(Clone, Debug, PartialEq)]
pub struct PoseNote {
    /// Its nodes and its rate.
    pub columns: Columns,
    /// Its up axis.
    pub up: Vec3,
    /// The metres in its unit, if that is known.
    pub unit: Option<f32>,
    /// Each local node's own scale, frame after frame. One frame stands for all, and none for no scaling.
    pub scales: Vec<Vec3>,
}

impl PoseNote {
    /// What goes after the numbers of an `.npy` file.
    pub fn to_text(&self) -> String {
        let Columns { names, parents, fps, is_local } = &self.columns;
        let scales: Vec<[f32; 3]> = self.scales.iter().map(Vec3::to_array).collect();
        let note = json!({
            "names": names, "parents": parents, "fps": fps, "local": is_local,
            "up": self.up.to_array(), "unit": self.unit, "scales": scales,
        });
        format!("{POSES_MARK}{note}\n")
    }

    pub(super) fn from_text(note: &[u8]) -> Option<Self> {
        let mut json: Value = serde_json::from_slice(note.strip_prefix(POSES_MARK.as_bytes())?).ok()?;
        let mut field = |name: &str| json.get_mut(name).map(Value::take).unwrap_or_default();
        let columns = Columns {
            names: serde_json::from_value(field("names")).ok()?,
            parents: serde_json::from_value(field("parents")).ok()?,
            fps: field("fps").as_f64()?,
            is_local: field("local").as_bool()?,
        };
        let scales: Vec<[f32; 3]> = serde_json::from_value(field("scales")).ok()?;
        Some(Self {
            columns,
            up: Vec3::from_array(serde_json::from_value(field("up")).ok()?),
            unit: serde_json::from_value(field("unit")).ok()?,
            scales: scales.into_iter().map(Vec3::from).collect(),
        })
    }
}
