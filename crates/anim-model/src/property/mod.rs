//! Properties: every number of a scene, declared once and named by one path.
//!
//! A table of the scene file is a struct made with `declare!`, whose fields each give a type, a default, a range and
//! a description. Reading the table registers its numbers. From then on a curve, a setting, a slider and `sample` all
//! reach a number by its path, and the reference page is written from the same declarations.

mod declare;
mod fields;
mod numbers;
mod reader;
mod registry;
mod values;
mod winding;

pub use declare::Declared;
pub use declare::FieldDoc;
pub use declare::Section;
pub use declare::Takes;
pub(crate) use declare::{Field, declare, declare_kinds};
pub use fields::Affected;
pub use fields::Picture;
pub(crate) use fields::{Raw, choice, file, flag, name, optional, raw, table, tables};
pub use numbers::Angles;
pub use numbers::Keyed;
pub use numbers::Quantity;
pub(crate) use numbers::{RGB, color, number, numbers, read_numbers, required, switch, vector};
pub(crate) use reader::Mentions;
pub use reader::{ParticleSystemId, Place, Reader};
pub use registry::Registry;
pub use registry::Target;
pub use registry::{Property, PropertyId};
pub(crate) use values::Slots;
pub use values::Values;
pub(crate) use winding::Winding;
