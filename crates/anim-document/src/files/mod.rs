//! Reading users' files, and writing outputs so that nothing is lost.

mod atomic;
mod inputs;
mod kinds;
mod read;

pub use atomic::{
    UNFINISHED_SUFFIX, Unfinished, abandon_files, create_folder, is_read_only, remove_leftovers, replace_file,
    write_atomically, write_durably, write_file,
};
pub use inputs::{Inputs, Protected, digest_of_file};
pub use kinds::ModelKind;
pub use read::{FileName, read_bytes};
