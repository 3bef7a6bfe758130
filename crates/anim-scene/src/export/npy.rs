//! NumPy's `.npy` format, version 1.

use std::io::Write;
use std::path::Path;

use super::write_atomically;
use crate::{Diagnostic, Result};

/// Writes an array of `f32` of the given `shape`. Each of `slabs` is the numbers of one index along its first axis.
#[doc(hidden)]
pub fn write_npy(path: &Path, shape: [usize; 3], slabs: impl Iterator<Item = Result<Vec<f32>>>) -> Result<()> {
    let [first, second, third] = shape;
    let header = format!("{{'descr': '<f4', 'fortran_order': False, 'shape': ({first}, {second}, {third}), }}");
    // With the ten bytes before it, it ends on a multiple of 64.
    let header = format!("{header:<width$}\n", width = (header.len() + 11).next_multiple_of(64) - 11);
    write_atomically(path, |file| {
        let mut write = |bytes: &[u8]| file.write_all(bytes).map_err(|error| Diagnostic::io("write", path, &error));
        write(&[&b"\x93NUMPY\x01\x00"[..], &(header.len() as u16).to_le_bytes(), header.as_bytes()].concat())?;
        for slab in slabs {
            slab?.iter().try_for_each(|number| write(&number.to_le_bytes()))?;
        }
        Ok(())
    })
}
