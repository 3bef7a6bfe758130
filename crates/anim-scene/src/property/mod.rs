//! Properties: every number of a scene, declared once and named by one path.
//!
//! A table of the scene file is a struct made with [`declare!`], whose fields each give a type, a default, a range and
//! a description. Reading the table registers its numbers. From then on a curve, a setting, a slider and `sample` all
//! reach a number by its path, and the reference page is written from the same declarations.

mod declare;
mod fields;
mod numbers;
mod reader;
mod registry;
mod values;
mod winding;

pub(crate) use declare::{Declared, Field, FieldDoc, Section, Takes, declare, declare_kinds};
pub(crate) use fields::{Affected, Name, Raw, choice, file, flag, name, optional, raw, table, tables};
pub(crate) use numbers::{Angles, Keyed, Quantity, RGB, color, number, numbers, read_numbers, required, vector};
pub(crate) use reader::{Place, Reader};
pub use registry::{Property, PropertyId};
pub(crate) use registry::{Registry, Target};
pub(crate) use values::Values;
pub(crate) use winding::Winding;
