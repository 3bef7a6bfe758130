//! A skin's facets as they move through a step, in a tree whose leaves hold eight.

use anim_math::simd::{HalfBlock, OCTET, Octet, SimdLevel, Vec3Octet, max, min, transpose};
use anim_math::{Bounds, Vec3};
use fearless_simd::{dispatch, f32x4, prelude::*};
use fearless_simd_macros::simd;

use crate::box_tree::{BoxTree, Boxes};
use crate::vectors::Vectors;

/// A triangle, or a strand's segment, whose last corner then comes twice.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Facet {
    pub(crate) rows: [u32; 3],
    /// A bit for each side that no earlier facet has. Side `k` starts at corner `k`.
    pub(super) own_sides: u8,
}

impl Facet {
    /// Whether a `side` is among its edges. Each edge of a skin is among those of one facet.
    #[inline]
    pub(crate) fn owns(self, side: usize) -> bool {
        self.own_sides >> side & 1 == 1
    }

    #[inline]
    pub(crate) fn side(self, side: usize) -> [u32; 2] {
        [self.rows[side], self.rows[(side + 1) % 3]]
    }
}

/// How far each particle goes in the step.
#[derive(Clone, Copy)]
pub(crate) enum Travel<'a> {
    To(Vectors<'a>),
    At { velocities: Vectors<'a>, seconds: f32 },
}

/// Eight straight paths through a step.
#[derive(Clone, Copy)]
pub(crate) struct Paths<S: Simd> {
    pub(crate) start: Vec3Octet<S>,
    pub(crate) travel: Vec3Octet<S>,
}

impl<S: Simd> Paths<S> {
    #[inline(always)]
    pub(crate) fn at(self, share: Octet<S>) -> Vec3Octet<S> {
        self.start + self.travel * share
    }
}

/// The start and the travel of each corner of a leaf's facets.
type Packet = [[[HalfBlock; 3]; 2]; 3];

/// The start and the travel of one particle, each padded.
type Record = [[f32; 4]; 2];

#[derive(Clone, Debug)]
pub(crate) struct Facets {
    /// Each box holds all of its facet's path.
    pub(crate) tree: BoxTree<Facet>,
    /// The longest travel of a corner, and the longest side at the start.
    pub(crate) farthest: f32,
    pub(crate) longest_side: f32,
    packets: Vec<Packet>,
    records: Vec<Record>,
}

impl Facets {
    /// They have no paths until they are swept.
    pub(super) fn new(facets: Vec<Facet>, positions: Vectors<'_>) -> Self {
        let tree = BoxTree::new(facets, |facet| Bounds::around(facet.rows.map(|row| positions.at(row as usize))));
        Self { tree, farthest: 0.0, longest_side: 0.0, packets: Vec::new(), records: Vec::new() }
    }

    /// Gives them the paths of their particles.
    pub(crate) fn sweep(&mut self, level: SimdLevel, starts: Vectors<'_>, travel: Travel<'_>) {
        let record = |row: usize| {
            let start = starts.at(row);
            let travel = match travel {
                Travel::To(ends) => ends.at(row) - start,
                Travel::At { velocities, seconds } => velocities.at(row) * seconds,
            };
            [start.extend(0.0).to_array(), travel.extend(0.0).to_array()]
        };
        self.records.clear();
        self.records.extend((0..starts.0[0].len()).map(record));
        self.tree.refit(|facets, leaves| {
            self.packets.resize(leaves.len(), Packet::default());
            [self.farthest, self.longest_side] =
                dispatch!(level.token(), simd => pack(simd, facets, &self.records, &mut self.packets, leaves));
        });
    }

    /// The paths of one `corner` of the facets in a `leaf`.
    #[inline(always)]
    pub(crate) fn paths<S: Simd>(&self, simd: S, leaf: usize, corner: usize) -> Paths<S> {
        let [start, travel] = &self.packets[leaf][corner];
        Paths {
            start: Vec3Octet::load_halves(simd, start.each_ref()),
            travel: Vec3Octet::load_halves(simd, travel.each_ref()),
        }
    }
}

/// Returns the longest travel and the longest side.
#[simd]
fn pack<S: Simd>(
    simd: S,
    facets: &[Facet],
    records: &[Record],
    packets: &mut [Packet],
    leaves: &mut [Boxes],
) -> [f32; 2] {
    let mut farthest = Octet::splat(simd, 0.0);
    let mut longest = farthest;
    for ((facets, packet), boxes) in facets.chunks(OCTET).zip(packets).zip(leaves) {
        let mut low = Vec3Octet::splat(simd, Vec3::INFINITY);
        let mut high = Vec3Octet::splat(simd, Vec3::NEG_INFINITY);
        for (corner, [starts, travels]) in packet.iter_mut().enumerate() {
            let mut own = [&records[0]; OCTET];
            for (lane, record) in own.iter_mut().enumerate() {
                *record = &records[facets[lane.min(facets.len() - 1)].rows[corner] as usize];
            }
            let start = gather(simd, own, 0);
            let travel = gather(simd, own, 1);
            start.store_halves(starts.each_mut());
            travel.store_halves(travels.each_mut());
            farthest = max(travel.dot(travel), farthest);
            for point in [start, start + travel] {
                low = Vec3Octet { x: min(point.x, low.x), y: min(point.y, low.y), z: min(point.z, low.z) };
                high = Vec3Octet { x: max(point.x, high.x), y: max(point.y, high.y), z: max(point.z, high.z) };
            }
        }
        for side in 0..3 {
            let [from, to] = [&packet[side][0], &packet[(side + 1) % 3][0]];
            let along = Vec3Octet::load_halves(simd, to.each_ref()) - Vec3Octet::load_halves(simd, from.each_ref());
            longest = max(along.dot(along), longest);
        }
        low.store_halves(boxes.min.each_mut());
        high.store_halves(boxes.max.each_mut());
    }
    [farthest, longest].map(|own| own.to_array().into_iter().fold(0.0, f32::max).sqrt())
}

#[inline(always)]
fn gather<S: Simd>(simd: S, records: [&Record; OCTET], half: usize) -> Vec3Octet<S> {
    let mut rows = [Octet::splat(simd, 0.0); 4];
    for (lane, row) in rows.iter_mut().enumerate() {
        *row = f32x4::load_array_ref(simd, &records[lane][half])
            .combine(f32x4::load_array_ref(simd, &records[lane + 4][half]));
    }
    let [x, y, z, _] = transpose(simd, rows);
    Vec3Octet { x, y, z }
}
