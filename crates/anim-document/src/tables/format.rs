//! The version of the file format.

use super::{Data, Item};
use crate::Result;

/// The latest that this release reads.
pub const FORMAT: i64 = 1;

/// Checks the `format` of a file. This comes before all else: a newer format may have keys that this release does not
/// know.
pub fn check_format(root: &Item) -> Result<()> {
    let key = "format";
    let item = root
        .get(key)
        .ok_or_else(|| root.origin.error("the scene needs `format`").with_help("start it with `format = 1`"))?;
    match item.whole(key)? {
        Data::Integer(FORMAT) => Ok(()),
        Data::Integer(newer @ 2..) => Err(item
            .origin
            .error(format!("this scene is in format {newer}, but this release reads only format {FORMAT}"))),
        _ => Err(item.must_be(key, "1")),
    }
}
