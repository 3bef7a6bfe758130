//! What Animator's readers of text files share: encodings, line ends, numbers and spreadsheets.
//!
//! ```
//! use anim_text::{Column, decode, read_spreadsheet};
//!
//! let text = decode(b"\xef\xbb\xbfTime (s);Height\r\n0,5;1,25\r\n".to_vec());
//! let (columns, mut rows) = ([Column::required("time").in_unit("s"), Column::optional("height")], Vec::new());
//! read_spreadsheet(&text, &columns, |numbers, _| Ok(rows.push(numbers.to_vec())))?;
//! assert_eq!(rows, [[Some(0.5), Some(1.25)]]);
//! # Ok::<(), anim_text::Remark>(())
//! ```

mod encoding;
#[cfg(feature = "spreadsheet")]
mod spreadsheet;
mod words;

pub use encoding::{Encoding, decode, tidy};
#[cfg(feature = "spreadsheet")]
pub use spreadsheet::{Column, Remark, read_spreadsheet};
pub use words::{lines, parse_finite_f32, read_decimals};
