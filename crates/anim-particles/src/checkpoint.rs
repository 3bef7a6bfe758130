//! The byte form of a solver's state: plain values in the machine's byte order, under a hash.

use anim_math::hash_bytes;
use bytemuck::Pod;

/// Changes with the solver's results, so that stored results can be told from fresh ones.
///
/// It is the hash of a run that uses every force, collider and emitter, and a test holds it to that.
pub const SOLVER_FINGERPRINT: u64 = 0x4ecf_7941_559e_c035;

#[derive(Default)]
pub(crate) struct Writer(Vec<u8>);

impl Writer {
    pub(crate) fn value<T: Pod>(&mut self, value: T) {
        self.0.extend_from_slice(bytemuck::bytes_of(&value));
    }

    pub(crate) fn list<T: Pod>(&mut self, values: &[T]) {
        self.value(values.len() as u64);
        self.0.extend_from_slice(bytemuck::cast_slice(values));
    }

    pub(crate) fn finish(mut self) -> Vec<u8> {
        self.value(seal(&self.0));
        self.0
    }
}

pub(crate) struct Reader<'a>(&'a [u8]);

impl<'a> Reader<'a> {
    pub(crate) fn new(bytes: &'a [u8]) -> Option<Self> {
        let (body, hash) = bytes.split_last_chunk()?;
        (u64::from_ne_bytes(*hash) == seal(body)).then_some(Self(body))
    }

    pub(crate) fn value<T: Pod>(&mut self) -> Option<T> {
        self.0.split_off(..size_of::<T>()).map(bytemuck::pod_read_unaligned)
    }

    pub(crate) fn list<T: Pod>(&mut self) -> Option<Vec<T>> {
        let count = usize::try_from(self.value::<u64>()?).ok()?;
        self.0.split_off(..count.checked_mul(size_of::<T>())?).map(bytemuck::pod_collect_to_vec)
    }

    pub(crate) fn is_finished(&self) -> bool {
        self.0.is_empty()
    }
}

fn seal(body: &[u8]) -> u64 {
    hash_bytes(body) ^ SOLVER_FINGERPRINT
}
