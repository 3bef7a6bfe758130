//! Scenes, from their text to their numbers, particles and files.

mod baking;
mod characters;
mod converting;
mod curves;
mod docs;
mod editing;
mod effects;
mod figures;
mod films;
mod grains;
mod input_files;
mod lamp;
mod light;
mod like;
mod matter;
mod mistakes;
mod models;
mod pictures;
mod properties;
mod released;
mod rigid;
mod rigs;
mod solving;
mod support;
mod surfaces;
mod world;
