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

#[cfg(test)]
mod tests {
    use super::*;

    fn file(header: &str, data: &[u8]) -> Vec<u8> {
        [&b"\x93NUMPY\x01\x00"[..], &(header.len() as u16 + 1).to_le_bytes(), header.as_bytes(), b"\n", data].concat()
    }

    #[test]
    fn every_kind_of_array_reads_back_from_an_archive() {
        let arrays = [
            ("a", Array { shape: vec![1, 2], values: Values::Floats(vec![0.1, -2.0]) }),
            ("b", Array { shape: vec![], values: Values::Doubles(vec![0.1]) }),
            ("c", Array { shape: vec![2], values: Values::Integers(vec![-1, 7]) }),
            ("d", Array { shape: vec![2], values: Values::Texts(vec!["tête".to_owned(), String::new()]) }),
        ];
        let bytes = npz_bytes(&arrays, "").unwrap();
        let mut archive = Archive::open(&bytes).unwrap();
        for (name, array) in arrays {
            assert_eq!(archive.read(name).unwrap(), Some(array));
        }
        assert_eq!(archive.read("e").unwrap(), None);
    }

    #[test]
    fn fortrans_order_and_big_ends_come_out_as_cs_and_what_follows_is_kept() {
        let bytes = file(
            "{'descr': '>i2', 'fortran_order': True, 'shape': (2, 3), }",
            &[0, 1, 0, 4, 0, 2, 0, 5, 0, 3, 0, 6, 9],
        );
        let (array, rest) = read_npy(&bytes).unwrap();
        assert_eq!((array.values, rest), (Values::Integers((1..=6).collect()), &[9][..]));
    }

    #[test]
    fn objects_records_and_lies_are_refused_at_once() {
        let refusal = |kind: &str, shape: &str| {
            read_npy(&file(&format!("{{'descr': {kind}, 'fortran_order': False, 'shape': {shape}, }}"), &[0; 8]))
                .unwrap_err()
        };
        assert!(matches!(refusal("'|O'", "(1,)"), ArrayError::Objects));
        assert!(matches!(refusal("'<c8'", "(1,)"), ArrayError::OtherType(_)));
        assert!(matches!(refusal("'<f4'", &"(".repeat(60)), ArrayError::OtherType(_)));
        assert!(matches!(refusal("'<f4'", "(3,)"), ArrayError::CutShort));
        assert!(matches!(refusal("'<f4'", "(100000, 100000)"), ArrayError::TooLarge));
        assert!(matches!(refusal("'<f4'", "(4294967296, 4294967296, 2)"), ArrayError::TooLarge));
    }
}
