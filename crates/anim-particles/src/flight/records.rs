//! Copies of the few particles of a tile that need more work, so that it is done on full blocks.

use anim_math::Block;
use anim_math::simd::LANES;
use fearless_simd::Simd;

use super::linear::Phase;
use crate::colliders::Axes;
use crate::particles::column::{POSITION, RADIUS, VELOCITY};

/// A block each of position, velocity, mass and radius.
pub(super) type Record = [Block; RADIUS + 1];

/// For lanes that hold no particle.
pub(super) const BLANK: Record = [Block([1.0; LANES]); RADIUS + 1];

#[inline(always)]
pub(super) fn load<S: Simd>(simd: S, record: &Record, axis: usize) -> Phase<S> {
    [record[POSITION + axis].load(simd), record[VELOCITY + axis].load(simd)]
}

#[inline(always)]
pub(super) fn store<S: Simd>(record: &mut Record, axis: usize, [position, velocity]: Phase<S>) {
    record[POSITION + axis].store(position);
    record[VELOCITY + axis].store(velocity);
}

/// The same columns of some rows of a system.
pub(super) struct Tile<'a>([&'a mut [Block]; RADIUS + 1]);

impl<'a> Tile<'a> {
    #[inline(always)]
    pub(super) fn new(columns: [&'a mut [Block]; RADIUS + 1]) -> Self {
        Self(columns)
    }

    #[inline(always)]
    pub(super) fn blocks(&self) -> usize {
        self.0[0].len()
    }

    /// The columns, cut so that the compiler knows them to be of one length.
    #[inline(always)]
    pub(super) fn columns(&mut self, blocks: std::ops::Range<usize>) -> [&mut [Block]; RADIUS + 1] {
        let [x, y, z, vx, vy, vz, masses, radii] = &mut self.0;
        let (start, len) = (blocks.start, blocks.len());
        macro_rules! cut {
            ($($column:ident),*) => { [$(&mut $column[start..][..len]),*] };
        }
        cut![x, y, z, vx, vy, vz, masses, radii]
    }

    /// Copies one column of `rows` to `records`.
    #[inline(always)]
    pub(super) fn gather_column(&self, column: usize, rows: &[u16], records: &mut [Record]) {
        let values: &[u32] = bytemuck::cast_slice(self.0[column]);
        for (record, rows) in records.iter_mut().zip(rows.chunks(LANES)) {
            let own: &mut [u32; LANES] = bytemuck::cast_mut(&mut record[column]);
            own.iter_mut().zip(rows).for_each(|(own, &row)| *own = values[usize::from(row)]);
        }
    }

    /// Copies the positions and velocities of `record` along `axes` back to `rows`.
    #[inline(always)]
    pub(super) fn scatter(&mut self, rows: &[u16], record: &Record, axes: Axes) {
        for axis in axes.iter() {
            let (positions, velocities) = self.0.split_at_mut(VELOCITY);
            let [positions, velocities]: [&mut [u32]; 2] =
                [bytemuck::cast_slice_mut(positions[axis]), bytemuck::cast_slice_mut(velocities[axis])];
            for ((&row, position), velocity) in rows.iter().zip(record[axis].0).zip(record[VELOCITY + axis].0) {
                (positions[usize::from(row)], velocities[usize::from(row)]) = (position.to_bits(), velocity.to_bits());
            }
        }
    }
}

/// Lanes are counted round and round. The bits are moved as an integer, of which more can be stored in a cycle.
#[inline(always)]
pub(super) fn copy_lane(from: &Block, from_lane: usize, to: &mut Block, to_lane: usize) {
    let (from, to): (&[u32; LANES], &mut [u32; LANES]) = (bytemuck::cast_ref(from), bytemuck::cast_mut(to));
    to[to_lane % LANES] = from[from_lane % LANES];
}

/// Shows `visit` each row that has its bit set in `marks`, a word of which is a block.
#[inline(always)]
pub(super) fn for_marked(marks: &[u16], mut visit: impl FnMut(usize)) {
    for (index, four) in marks.as_chunks::<4>().0.iter().enumerate() {
        let mut bits = four.iter().rev().fold(0, |bits, &lanes| bits << LANES | u64::from(lanes));
        while bits != 0 {
            visit(index * 4 * LANES + bits.trailing_zeros() as usize);
            bits &= bits - 1;
        }
    }
}
