//! Scenes, from their text to their numbers, particles and files.

mod baking;
mod characters;
mod curves;
mod docs;
mod effects;
mod figures;
mod input_files;
mod mistakes;
mod properties;
mod support;
