//! Scenes, from their text to their numbers, particles and files.

mod baking;
mod characters;
mod curves;
mod docs;
mod editing;
mod effects;
mod figures;
mod films;
mod input_files;
mod lamp;
mod like;
mod matter;
mod mistakes;
mod pictures;
mod properties;
mod released;
mod rigid;
mod solving;
mod support;
mod surfaces;
