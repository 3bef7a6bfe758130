//! The built program, from outside.

mod render;
mod shell;
mod tables_and_files;
