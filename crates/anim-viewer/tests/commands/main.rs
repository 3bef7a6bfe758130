//! The built program, from outside.

mod farm;
mod figures;
#[cfg(unix)]
mod manual;
mod render;
mod safety;
mod shell;
mod starting;
mod tables_and_files;
