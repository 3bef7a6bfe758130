//! What a scene holds and what each table can be given, as the panels list them.

mod fields;
mod tree;

pub(crate) use fields::{Setting, curve_kinds, settings};
pub(crate) use tree::{OutlineItem, camera_paths, objects_under, outline};
