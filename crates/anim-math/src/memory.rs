//! Asking for memory before it is needed.

use std::io::ErrorKind;

/// Less than this is taken to be there, so that small work allocates nothing.
const SURE_BYTES: usize = 16 << 20;

/// Whether the system would now grant this many more bytes. An allocation that fails ends the process, so work whose
/// size a user chooses asks first. The memory is never touched.
pub fn can_allocate(bytes: usize) -> bool {
    let is_granted =
        || memmap2::MmapMut::map_anon(bytes).map_or_else(|error| error.kind() == ErrorKind::Unsupported, |_| true);
    bytes < SURE_BYTES || is_granted()
}
