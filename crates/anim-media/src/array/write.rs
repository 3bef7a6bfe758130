//! Writing arrays, in version 1 of the format.

use std::io::{self, Cursor, Write};

use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use super::{Array, Values};

/// An `.npy` file.
pub fn npy_bytes(array: &Array) -> Vec<u8> {
    let (kind, data): (String, Vec<u8>) = match &array.values {
        Values::Floats(values) => ("f4".to_owned(), values.iter().flat_map(|own| own.to_le_bytes()).collect()),
        Values::Doubles(values) => ("f8".to_owned(), values.iter().flat_map(|own| own.to_le_bytes()).collect()),
        Values::Integers(values) => ("i8".to_owned(), values.iter().flat_map(|own| own.to_le_bytes()).collect()),
        Values::Texts(texts) => {
            let width = texts.iter().map(|text| text.chars().count()).max().unwrap_or(0).max(1);
            let letters = texts.iter().flat_map(|text| text.chars().chain(std::iter::repeat('\0')).take(width));
            (format!("U{width}"), letters.flat_map(|letter| u32::from(letter).to_le_bytes()).collect())
        }
    };
    let lengths: Vec<String> = array.shape.iter().map(usize::to_string).collect();
    let shape = lengths.join(", ") + if lengths.len() == 1 { "," } else { "" };
    let header = format!("{{'descr': '<{kind}', 'fortran_order': False, 'shape': ({shape}), }}");
    // With the ten bytes before it, it ends on a multiple of 64.
    let header = format!("{header:<width$}\n", width = (header.len() + 11).next_multiple_of(64) - 11);
    [&b"\x93NUMPY\x01\x00"[..], &(header.len() as u16).to_le_bytes(), header.as_bytes(), &data].concat()
}

/// An `.npz` file of named arrays, which ends in a `comment`. The same arrays give the same bytes.
pub fn npz_bytes(arrays: &[(&str, Array)], comment: &str) -> io::Result<Vec<u8>> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    let options = SimpleFileOptions::DEFAULT.compression_method(CompressionMethod::Stored).system(zip::System::Unix);
    for (name, array) in arrays {
        let bytes = npy_bytes(array);
        zip.start_file(format!("{name}.npy"), options.large_file(bytes.len() >= u32::MAX as usize))?;
        zip.write_all(&bytes)?;
    }
    zip.set_comment(comment)?;
    Ok(zip.finish()?.into_inner())
}
