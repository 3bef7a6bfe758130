//! The bytes of a bake's files: a version, a checksum, and the contents shuffled and compressed.

use std::cell::RefCell;

use anim_math::Rotation;
use anim_particles::{Snapshot, SnapshotParticle};
use bytemuck::{Pod, Zeroable};
use xxhash_rust::xxh3::Xxh3;
use zstd::bulk::Decompressor;

use super::{Content, Entry};

/// The version of these files.
pub(crate) const FORMAT: &str = "animator bake 3\n";

thread_local! {
    /// Making one costs more than reading a small file.
    static DECOMPRESSOR: RefCell<Decompressor<'static>> = RefCell::default();
}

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
    let compressed = verified(entry, file)?;
    let length = usize::try_from(zstd::zstd_safe::get_frame_content_size(compressed).ok()??).ok()?;
    let mut shuffled = Vec::new();
    shuffled.try_reserve_exact(length).ok()?;
    DECOMPRESSOR.with_borrow_mut(|own| own.decompress_to_buffer(compressed, &mut shuffled)).ok()?;
    let width = record_width(entry.content);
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

/// Each list of a snapshot follows a record whose id is its length, and whose birth is the snapshot's time. A list
/// is padded to whole records.
pub(crate) fn encode_frame(snapshots: impl Iterator<Item = Snapshot>) -> Vec<u8> {
    let mut bytes = Vec::new();
    for snapshot in snapshots {
        let mut add = |len: usize, contents: &[u8]| {
            let mut header = SnapshotParticle::zeroed();
            (header.id.0, header.birth) = (len as u64, snapshot.time);
            bytes.extend_from_slice(bytemuck::bytes_of(&header));
            bytes.extend_from_slice(contents);
            bytes.resize(bytes.len().next_multiple_of(size_of::<SnapshotParticle>()), 0);
        };
        add(snapshot.particles.len(), bytemuck::cast_slice(&snapshot.particles));
        add(snapshot.departed.len(), bytemuck::cast_slice(&snapshot.departed));
        let turns: Vec<[f32; 4]> = snapshot.orientations.iter().map(|turn| turn.to_xyzw()).collect();
        add(turns.len(), bytemuck::cast_slice(&turns));
        add(snapshot.temperatures.len(), bytemuck::cast_slice(&snapshot.temperatures));
    }
    bytes
}

pub(crate) fn decode_frame(mut bytes: &[u8], systems: usize) -> Option<Vec<Snapshot>> {
    fn list<T: Pod>(bytes: &mut &[u8]) -> Option<(f64, Vec<T>)> {
        let width = size_of::<SnapshotParticle>();
        let header: SnapshotParticle = bytemuck::pod_read_unaligned(bytes.split_off(..width)?);
        let len = usize::try_from(header.id.0).ok()?.checked_mul(size_of::<T>())?;
        let padded = bytes.split_off(..len.checked_next_multiple_of(width)?)?;
        Some((header.birth, bytemuck::pod_collect_to_vec(&padded[..len])))
    }
    let snapshot = |_| {
        let (time, particles) = list(&mut bytes)?;
        let mut snapshot = Snapshot::new(time, particles);
        snapshot.departed = list(&mut bytes)?.1;
        snapshot.orientations = list(&mut bytes)?.1.into_iter().map(Rotation::from_unit_xyzw).collect();
        snapshot.temperatures = list(&mut bytes)?.1;
        Some(snapshot)
    };
    (0..systems).map(snapshot).collect()
}
