//! What a scene holds and what each table can be given, as the panels list them.

mod names;
mod settings;
mod starters;
mod tree;

pub(crate) use names::{extensions_for, names_for};
pub(crate) use settings::{Setting, curve_kinds, settings};
pub(crate) use starters::{first_value, next_item};
pub(crate) use tree::{OutlineItem, number_name, objects_under, outline, short_name};
