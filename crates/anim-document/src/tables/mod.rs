//! TOML values that remember where they were written, and the paths and settings that reach them.

mod format;
mod item;
mod name;
mod overlay;
mod path;
mod setting;

pub use format::{FORMAT, check_format};
pub use item::{Data, Entry, Item};
pub use name::Name;
pub(crate) use overlay::overlay;
pub use path::{canonical_path, join_path, split_path};
pub(crate) use setting::apply_setting;
pub use setting::{setting_path, split_setting};
