//! The bytes of a bake's files: a version, a checksum, and the contents shuffled and compressed.

use anim_particles::{Snapshot, SnapshotParticle};
use bytemuck::Zeroable;
use xxhash_rust::xxh3::Xxh3;

use super::{Content, Entry};

/// The version of these files.
pub(super) const FORMAT: &str = "animator bake 1\n";

pub(super) fn pack(entry: Entry, contents: &[u8]) -> std::io::Result<Vec<u8>> {
    let width = record_width(entry.content);
    let compressed = zstd::bulk::compress(&transpose(contents, contents.len() / width, width), 1)?;
    Ok([FORMAT.as_bytes(), &checksum(entry, &compressed), &compressed].concat())
}

/// The compressed contents, if the file is whole and is the one that its name says.
pub(super) fn verified(entry: Entry, file: &[u8]) -> Option<&[u8]> {
    let (sum, compressed) = file.strip_prefix(FORMAT.as_bytes())?.split_first_chunk()?;
    (*sum == checksum(entry, compressed)).then_some(compressed)
}

pub(super) fn unpack(entry: Entry, file: &[u8]) -> Option<Vec<u8>> {
    let (shuffled, width) = (zstd::decode_all(verified(entry, file)?).ok()?, record_width(entry.content));
    Some(transpose(&shuffled, width, shuffled.len() / width))
}

fn checksum(entry: Entry, compressed: &[u8]) -> [u8; 16] {
    let mut hasher = Xxh3::new();
    hasher.update(entry.file_name().as_bytes());
    hasher.update(compressed);
    hasher.digest128().to_le_bytes()
}

fn record_width(content: Content) -> usize {
    if content == Content::Frame { size_of::<SnapshotParticle>() } else { size_of::<f32>() }
}

/// Floats compress only once their like bytes are together. What is past `rows * columns` stays where it is.
fn transpose(bytes: &[u8], rows: usize, columns: usize) -> Vec<u8> {
    const BLOCK: usize = 256;
    let mut transposed = bytes.to_vec();
    for first_row in (0..rows).step_by(BLOCK) {
        for column in 0..columns {
            let places = transposed[column * rows..][first_row..rows.min(first_row + BLOCK)].iter_mut();
            places
                .zip(bytes[first_row * columns + column..].iter().step_by(columns))
                .for_each(|(place, &byte)| *place = byte);
        }
    }
    transposed
}

/// Each list of a snapshot follows a record whose id is its length, and whose birth is the snapshot's time.
pub(crate) fn encode_frame(snapshots: impl Iterator<Item = Snapshot>) -> Vec<u8> {
    let mut bytes = Vec::new();
    for snapshot in snapshots {
        for list in [&snapshot.particles, &snapshot.departed] {
            let mut header = SnapshotParticle::zeroed();
            (header.id.0, header.birth) = (list.len() as u64, snapshot.time);
            bytes.extend_from_slice(bytemuck::bytes_of(&header));
            bytes.extend_from_slice(bytemuck::cast_slice(list));
        }
    }
    bytes
}

pub(crate) fn decode_frame(mut bytes: &[u8], systems: usize) -> Option<Vec<Snapshot>> {
    let width = size_of::<SnapshotParticle>();
    let mut list = || {
        let header: SnapshotParticle = bytemuck::pod_read_unaligned(bytes.split_off(..width)?);
        let particles = bytes.split_off(..usize::try_from(header.id.0).ok()?.checked_mul(width)?)?;
        Some((header.birth, bytemuck::pod_collect_to_vec(particles)))
    };
    let snapshot = |_| {
        let (time, particles) = list()?;
        let mut snapshot = Snapshot::new(time, particles);
        snapshot.departed = list()?.1;
        Some(snapshot)
    };
    (0..systems).map(snapshot).collect()
}
