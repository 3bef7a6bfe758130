//! What an output was made from, kept inside it, so that one which is out of date is neither kept nor joined.

use std::fmt;
use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;

use anim_document::combined;
use anim_math::hash_bytes;

const PREFIX: &str = "Animator made-from:";

/// The hexadecimal digits of a stamp.
const DIGITS: usize = 56;

/// What an output was made from. It is the same on every machine that has the same files and the same release.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Stamp {
    /// A digest of the scene or the film, and of the files that it reads.
    pub(crate) source: u64,
    /// A digest of how it was drawn or converted.
    pub(crate) settings: u64,
    /// How many frames the scene or the film has. For a conversion, a digest of the name of its file.
    pub(crate) extent: u32,
    /// The time of one picture, in microseconds. For a conversion, a digest of the bytes that follow the stamp.
    detail: u64,
}

/// What is in an output's place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Existing {
    /// No file.
    Nothing,
    /// A file that does not say that this program made it.
    Foreign,
    /// An output that was made from something else, or in another way.
    Stale,
    /// That very output.
    Current,
}

impl Stamp {
    pub(crate) fn new(source: u64, extent: u32) -> Self {
        Self { source, settings: hash_bytes(env!("CARGO_PKG_VERSION").as_bytes()), extent, detail: 0 }
    }

    /// That of an output which also depends on `settings`.
    pub fn with(self, settings: impl fmt::Display) -> Self {
        Self { settings: combined([self.settings, hash_bytes(settings.to_string().as_bytes())]), ..self }
    }

    /// That of the picture of one `time`, whether it is a frame or stands alone.
    pub fn at(self, time: f64) -> Self {
        Self { detail: (time * 1e6).round() as u64, ..self }
    }

    /// What the picture or the movie at `path` is, beside one that has this stamp.
    pub fn compare(self, path: &Path) -> Existing {
        match find(&stamped_part(path)) {
            _ if !path.exists() => Existing::Nothing,
            Some((stamp, _)) if stamp == self => Existing::Current,
            Some(_) => Existing::Stale,
            None => Existing::Foreign,
        }
    }

    /// The same for the `bytes` of a converted file. One that has been changed since is someone's work.
    pub(crate) fn compare_sealed(self, bytes: &[u8]) -> Existing {
        let is_unstamped_glb_of_ours =
            bytes.starts_with(b"glTF") && after(head(bytes), r#""generator":"Animator""#).is_some();
        match Self::of_sealed(bytes) {
            Some(stamp) if stamp == self => Existing::Current,
            None if !is_unstamped_glb_of_ours => Existing::Foreign,
            _ => Existing::Stale,
        }
    }

    /// That of a converted file, if it is as it was written.
    pub(crate) fn of_sealed(bytes: &[u8]) -> Option<Self> {
        let (stamp, end) = find(head(bytes))?;
        (stamp.detail == hash_bytes(&bytes[end..])).then_some(Self { detail: 0, ..stamp })
    }

    /// Puts a digest of a converted file's bytes into the stamp that it has.
    pub(crate) fn seal(bytes: &mut [u8]) {
        let Some((stamp, end)) = find(head(bytes)) else { return };
        let stamp = Self { detail: hash_bytes(&bytes[end..]), ..stamp };
        let text = if bytes.starts_with(b"HIERARCHY") { stamp.blanks() } else { stamp.digits() };
        bytes[end - text.len()..end].copy_from_slice(text.as_bytes());
    }

    /// What a frame has in common with the others of its film.
    pub(crate) fn read(path: &Path) -> Option<Self> {
        find(&stamped_part(path)).map(|(stamp, _)| stamp.at(0.0))
    }

    /// Adds it to the text of a BVH file, after the first brace, where every reader passes over white space.
    pub(crate) fn mark_bvh(self, text: &mut Vec<u8>) {
        let end = text.len() - after(text, "\n{").map_or(0, <[u8]>::len);
        text.splice(end..end, self.blanks().into_bytes());
    }

    fn digits(self) -> String {
        format!("{:016x}{:016x}{:08x}{:016x}", self.source, self.settings, self.extent, self.detail)
    }

    /// Its bits as spaces and tabs, since a BVH file has no comments.
    fn blanks(self) -> String {
        let bits = |digit: char| format!("{:04b}", digit.to_digit(16).unwrap_or_default());
        self.digits().chars().map(bits).collect::<String>().replace('0', " ").replace('1', "\t")
    }
}

/// The stamp as a file holds it.
impl fmt::Display for Stamp {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{PREFIX}{}", self.digits())
    }
}

/// No more of a converted file than can hold its own stamp, since it may have one of our pictures inside it.
fn head(bytes: &[u8]) -> &[u8] {
    let length = match bytes.split_at_checked(12) {
        // Its JSON, in which a copyright of any length comes first.
        Some(([b'g', b'l', b'T', b'F', ..], &[a, b, c, d, ..])) => {
            (u32::from_le_bytes([a, b, c, d]) as usize).saturating_add(20)
        }
        _ if bytes.starts_with(b"HIERARCHY") => 4096,
        _ => 256,
    };
    &bytes[..bytes.len().min(length)]
}

/// The part of a picture or a movie that holds its stamp.
fn stamped_part(path: &Path) -> Vec<u8> {
    let (start, length) = match path.extension().unwrap_or_default().to_string_lossy().to_lowercase().as_str() {
        "mp4" => (SeekFrom::End(-128), 128),
        "webm" => (SeekFrom::Start(0), 4096),
        _ => (SeekFrom::Start(0), 256),
    };
    let mut bytes = Vec::new();
    if path.is_file() {
        let _ = File::open(path)
            .and_then(|mut file| file.seek(start).and_then(|_| file.take(length).read_to_end(&mut bytes)));
    }
    bytes
}

fn after<'a>(bytes: &'a [u8], text: &str) -> Option<&'a [u8]> {
    bytes.windows(text.len()).position(|window| window == text.as_bytes()).map(|start| &bytes[start + text.len()..])
}

/// The stamp among `bytes`, and where it ends.
fn find(bytes: &[u8]) -> Option<(Stamp, usize)> {
    let (rest, radix, width) = match bytes.strip_prefix(b"HIERARCHY") {
        Some(bvh) => (after(bvh, "\n{")?, 2, 4),
        None => (after(bytes, PREFIX)?, 16, 1),
    };
    let digits = str::from_utf8(rest.get(..DIGITS * width)?).ok()?.replace(' ', "0").replace('\t', "1");
    let number = |from: usize, to: usize| u64::from_str_radix(digits.get(from * width..to * width)?, radix).ok();
    let stamp = Stamp {
        source: number(0, 16)?,
        settings: number(16, 32)?,
        extent: number(32, 40)? as u32,
        detail: number(40, 56)?,
    };
    Some((stamp, bytes.len() - rest.len() + DIGITS * width))
}
