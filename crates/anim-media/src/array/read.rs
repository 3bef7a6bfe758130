//! Reading arrays.

use std::io::{self, Cursor, Read};

use npyz::{DType, NpyFile, NpyHeader, Order, TypeChar};
use zip::ZipArchive;

use super::{Array, Values};

/// The bytes that an array, or all that is read of an archive, may unpack to.
const MOST_BYTES: u64 = 1 << 30;

/// NumPy's own limit on a header.
const LONGEST_HEADER: u64 = 10_000;

/// Why bytes are not an array that can be read.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message describes its variant")]
pub enum ArrayError {
    #[error("it is not a NumPy file")]
    OtherFormat,
    #[error("it holds Python objects, which are never unpickled; save plain arrays, with `numpy.savez`")]
    Objects,
    #[error("it holds {0}, and only real numbers and text are read")]
    OtherType(String),
    #[error("it unpacks past the limit of 1 GB")]
    TooLarge,
    #[error("it is cut short")]
    CutShort,
    #[error("it is damaged: {0}")]
    Damaged(String),
}

impl From<io::Error> for ArrayError {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::UnexpectedEof => Self::CutShort,
            _ => Self::Damaged(error.to_string().lines().next().unwrap_or_default().to_owned()),
        }
    }
}

/// The array of an `.npy` file, and any bytes after it, which NumPy passes over.
pub fn read_npy(mut file: &[u8]) -> Result<(Array, &[u8]), ArrayError> {
    Ok((read(&mut file, &mut { MOST_BYTES })?, file))
}

/// An `.npz` file. Only the arrays that are asked for are unpacked.
#[derive(Debug)]
pub struct Archive<'a> {
    zip: ZipArchive<Cursor<&'a [u8]>>,
    allowance: u64,
}

impl<'a> Archive<'a> {
    /// Reads its list of arrays.
    pub fn open(file: &'a [u8]) -> Result<Self, ArrayError> {
        match ZipArchive::new(Cursor::new(file)) {
            Ok(zip) => Ok(Self { zip, allowance: MOST_BYTES }),
            Err(error) if file.starts_with(b"PK") => Err(ArrayError::Damaged(error.to_string())),
            Err(_) => Err(ArrayError::OtherFormat),
        }
    }

    /// The names of its arrays.
    pub fn names(&self) -> Vec<String> {
        self.zip.file_names().flatten().filter_map(|name| Some(name.strip_suffix(".npy")?.to_owned())).collect()
    }

    /// None if it has no such array.
    pub fn read(&mut self, name: &str) -> Result<Option<Array>, ArrayError> {
        let Some(index) = self.zip.index_for_name(&format!("{name}.npy")) else { return Ok(None) };
        let mut member = io::BufReader::new(self.zip.by_index(index).map_err(io::Error::from)?);
        let array = read(&mut member, &mut self.allowance)?;
        // The checksum is compared at the end.
        member.read(&mut [0]).map(|_| Some(array)).map_err(ArrayError::from)
    }
}

fn header(file: &mut impl Read) -> Result<NpyHeader, ArrayError> {
    let mut text = Vec::new();
    file.by_ref().take(12).read_to_end(&mut text)?;
    let rest = match *text.strip_prefix(b"\x93NUMPY").ok_or(ArrayError::OtherFormat)? {
        [1, _, low, high, _, _] => u64::from(u16::from_le_bytes([low, high])).saturating_sub(2),
        [_, _, a, b, c, d] => u32::from_le_bytes([a, b, c, d]).into(),
        _ => return Err(ArrayError::CutShort),
    };
    file.by_ref().take(rest.min(LONGEST_HEADER)).read_to_end(&mut text)?;
    // The parser's time doubles with each level of brackets, and a plain array has two.
    if rest > LONGEST_HEADER || text[10..].iter().filter(|byte| b"([{".contains(byte)).count() > 3 {
        return Err(ArrayError::OtherType("records".to_owned()));
    }
    // The parser multiplies the lengths without looking.
    let numbers = String::from_utf8_lossy(&text[10..]).into_owned();
    let lengths = numbers.split(|letter: char| !letter.is_ascii_digit()).filter(|digits| !digits.is_empty());
    if lengths.map(|digits| digits.parse().unwrap_or(u64::MAX).max(1)).fold(1, u64::saturating_mul) > 1 << 60 {
        return Err(ArrayError::TooLarge);
    }
    Ok(NpyHeader::from_reader(&text[..])?)
}

fn read(file: &mut impl Read, allowance: &mut u64) -> Result<Array, ArrayError> {
    let header = header(file)?;
    let DType::Plain(kind) = header.dtype() else { return Err(ArrayError::OtherType("records".to_owned())) };
    if kind.type_char() == TypeChar::Object {
        return Err(ArrayError::Objects);
    }
    let width = kind.num_bytes().map_or(u64::MAX, |bytes| bytes.max(4) as u64);
    let bytes = header.shape().iter().fold(width, |bytes, &length| bytes.saturating_mul(length));
    *allowance = allowance.checked_sub(bytes).ok_or(ArrayError::TooLarge)?;

    let shape: Vec<usize> = header.shape().iter().map(|&length| length as usize).collect();
    let array = NpyFile::with_header(header, file);
    let values = match (kind.type_char(), kind.size_field()) {
        (TypeChar::Float, 2) => Values::Floats(elements(array, npyz::half::f16::to_f32)?),
        (TypeChar::Float, 4) => Values::Floats(elements(array, f32::from as fn(f32) -> _)?),
        (TypeChar::Float, 8) => Values::Doubles(elements(array, f64::from as fn(f64) -> _)?),
        (TypeChar::Int, 1) => Values::Integers(elements::<i8, _>(array, i64::from)?),
        (TypeChar::Int, 2) => Values::Integers(elements::<i16, _>(array, i64::from)?),
        (TypeChar::Int, 4) => Values::Integers(elements::<i32, _>(array, i64::from)?),
        (TypeChar::Int, 8) => Values::Integers(elements::<i64, _>(array, i64::from)?),
        (TypeChar::Uint, 1) => Values::Integers(elements::<u8, _>(array, i64::from)?),
        (TypeChar::Uint, 2) => Values::Integers(elements::<u16, _>(array, i64::from)?),
        (TypeChar::Uint, 4) => Values::Integers(elements::<u32, _>(array, i64::from)?),
        (TypeChar::Uint, 8) => Values::Integers(elements(array, u64::cast_signed)?),
        (TypeChar::UnicodeStr, _) => Values::Texts(elements::<String, _>(array, String::from)?),
        (TypeChar::ByteStr, _) => {
            Values::Texts(elements(array, |own: Vec<u8>| String::from_utf8_lossy(&own).into_owned())?)
        }
        _ => return Err(ArrayError::OtherType(format!("values of the type `{kind}`"))),
    };
    Ok(Array { shape, values })
}

/// In C's order, whichever the file has.
fn elements<T: npyz::Deserialize, U: Clone>(array: NpyFile<impl Read>, convert: impl Fn(T) -> U) -> io::Result<Vec<U>> {
    let axes: Vec<(usize, usize)> = array
        .shape()
        .iter()
        .zip(array.strides())
        .map(|(&length, &stride)| (length as usize, stride as usize))
        .collect();
    let order = array.order();
    let values = array
        .data::<T>()
        .map_err(io::Error::other)?
        .map(|value| value.map(&convert))
        .collect::<io::Result<Vec<U>>>()?;
    let place = |index: usize| {
        axes.iter()
            .rfold((index, 0), |(left, place), (length, stride)| (left / length, place + left % length * stride))
            .1
    };
    Ok(if order == Order::C { values } else { (0..values.len()).map(|index| values[place(index)].clone()).collect() })
}
