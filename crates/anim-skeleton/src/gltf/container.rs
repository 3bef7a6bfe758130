//! The binary wrapping of a `.glb` file.

use std::io::{self, Write};

use super::{GltfError, Result};

const MAGIC: &[u8] = b"glTF";
const JSON: &[u8] = b"JSON";
const BINARY: &[u8] = b"BIN\0";

/// The JSON, and the buffer that has no address. A `.gltf` file is all JSON.
pub(super) fn open(file: &[u8]) -> Result<(&[u8], &[u8])> {
    if !file.starts_with(MAGIC) {
        return Ok((file, &[]));
    }
    let bytes = |start: usize, len: usize| {
        let promised = start.saturating_add(len);
        file.get(start..promised).ok_or(GltfError::CutShort { promised, found: file.len() })
    };
    let word = |start: usize| bytes(start, 4).map(|word| u32::from_le(bytemuck::pod_read_unaligned(word)) as usize);
    if word(4)? != 2 {
        return Err(GltfError::Version { version: word(4)?.to_string() });
    }
    let end = bytes(0, word(8)?)?.len();
    let mut start = 12;
    let mut chunks = (&file[..0], &file[..0]);
    while start + 8 <= end {
        let kind = bytes(start + 4, 4)?;
        let chunk = bytes(start + 8, word(start)?)?;
        match kind {
            JSON => chunks.0 = chunk,
            BINARY => chunks.1 = chunk,
            _ => {}
        }
        start += 8 + chunk.len();
    }
    Ok(chunks)
}

pub(super) fn write(out: &mut impl Write, mut json: Vec<u8>, mut binary: Vec<u8>) -> io::Result<()> {
    json.resize(json.len().next_multiple_of(4), b' ');
    binary.resize(binary.len().next_multiple_of(4), 0);
    let chunks = [(JSON, json), (BINARY, binary)];
    let chunks = chunks.iter().filter(|(_, chunk)| !chunk.is_empty());
    let total = u32::try_from(12 + chunks.clone().map(|(_, chunk)| 8 + chunk.len()).sum::<usize>());
    let total = total.map_err(|_| io::Error::other("it would be past the format's limit of 4 GB"))?;
    out.write_all(&[MAGIC, &2u32.to_le_bytes(), &total.to_le_bytes()].concat())?;
    for (kind, chunk) in chunks {
        out.write_all(&[&(chunk.len() as u32).to_le_bytes(), *kind].concat())?;
        out.write_all(chunk)?;
    }
    Ok(())
}
