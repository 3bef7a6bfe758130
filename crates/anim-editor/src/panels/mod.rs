//! The panels around the picture, other than the dope sheet and the graph of curves.

mod help;
mod inspector;
mod menus;
mod strips;
mod timeline;
mod tree;

pub(crate) use help::help;
pub(crate) use inspector::Inspector;
pub(crate) use menus::menus;
pub(crate) use strips::Strips;
pub(crate) use timeline::Timeline;
pub(crate) use tree::Tree;
