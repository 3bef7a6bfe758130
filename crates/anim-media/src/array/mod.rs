//! NumPy's `.npy` and `.npz` files. Nothing is ever unpickled.

mod read;
mod write;

pub use read::{Archive, ArrayError, read_npy};
pub use write::{npy_bytes, npz_bytes};

/// An array, with its last index running fastest.
#[derive(Clone, Debug, PartialEq)]
pub struct Array {
    /// Its length along each axis.
    pub shape: Vec<usize>,
    /// As many as the product of those.
    pub values: Values,
}

/// What an [`Array`] holds.
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs, reason = "each is named for its type")]
pub enum Values {
    Floats(Vec<f32>),
    Doubles(Vec<f64>),
    Integers(Vec<i64>),
    Texts(Vec<String>),
}

impl Array {
    /// Its values, unless they are text.
    pub fn into_doubles(self) -> Option<Vec<f64>> {
        match self.values {
            Values::Floats(values) => Some(values.into_iter().map(f64::from).collect()),
            Values::Doubles(values) => Some(values),
            Values::Integers(values) => Some(values.into_iter().map(|value| value as f64).collect()),
            Values::Texts(_) => None,
        }
    }
}
