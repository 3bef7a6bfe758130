//! Small pieces of a cloth, and which of them may meet.
//!
//! Threads hardly shorten, so two pieces that are about as far apart as at rest have no fold between them. That spares the
//! test of every piece against its neighbours, as a cone of normals does (Provot 1997).

use std::ops::ControlFlow;

use anim_math::simd::{HalfBlock, LANES, OCTET, Octet, SimdLevel, Vec3Octet, clamp_unit, max, min, set_bits};
use anim_math::{Block, Bounds, Vec3};
use fearless_simd::{dispatch, prelude::*};
use fearless_simd_macros::simd;

use super::{Course, MARGIN, SHORTFALL};
use crate::box_tree::{BoxTree, Boxes};
use crate::chunks::{Items, in_shares};
use crate::vectors::Vectors;

/// There may be a fold between two clusters whose distance is under this share of that at rest.
const FOLDED: f32 = 0.85;

/// The same for a cluster's own chords, which a crease near its rim hardly shortens.
const CREASED: f32 = 0.95;

/// In a tighter wad than this, a leaf of the tree meets only some of the others, so that work stays linear.
const MOST_LEAVES: usize = 96;

/// The leaves to a parallel task.
const CHUNK: usize = 32;

/// Up to sixteen particles that threads join. A lane that is not in use repeats the first.
#[derive(Clone, Debug)]
pub(super) struct Cluster {
    pub(super) rows: [u32; LANES],
    pub(super) count: usize,
    pub(super) rest: [Block; 3],
    pub(super) radii: Block,
}

/// The clusters of one leaf of the tree. Each is measured by four of its particles: the ends of two chords that cross it.
#[derive(Clone, Debug, Default)]
struct Leaf {
    probes: [[u32; OCTET]; 4],
    /// At rest: the mean of the probes, and the square of each chord.
    rest_center: [HalfBlock; 3],
    rest_chords: [HalfBlock; 2],
    /// At rest, how far from the centre any particle is. With the greatest radius of one.
    rest_extent: HalfBlock,
    ball: HalfBlock,
}

/// A sphere about each cluster of a leaf, as it moves through the step.
#[derive(Clone, Debug, Default)]
struct Spheres {
    center: [HalfBlock; 3],
    travel: [HalfBlock; 3],
    radius: HalfBlock,
    /// A bit for each that may be folded on itself.
    folded: u32,
}

#[derive(Clone, Debug)]
pub(super) struct Clusters {
    tree: BoxTree<Cluster>,
    leaves: Vec<Leaf>,
    spheres: Vec<Spheres>,
    /// The meetings that each task has found.
    lists: Vec<Vec<[u32; 2]>>,
    /// Those that face each other at rest, in order. They meet in every step.
    pub(super) layers: Vec<[u32; 2]>,
    pub(super) meetings: Vec<Meeting>,
}

/// Two clusters that may touch in this step, or one twice.
#[derive(Clone, Copy, Debug)]
pub(super) struct Meeting {
    /// The lesser is first.
    pub(super) places: [u32; 2],
    /// If so, particles that are near each other at rest need not be neighbours on a thread.
    pub(super) is_of_layers: bool,
}

impl Clusters {
    /// Rows that are on no `threads` are left out. Each `patch` of so many rows is relaxed on one core.
    pub(super) fn new(rest: Vectors<'_>, radii: &[f32], threads: &[[u32; 2]], patch: usize) -> Self {
        let point = |row: u32| rest.at(row as usize);
        let cluster = |members: Vec<u32>| {
            let rows = std::array::from_fn(|lane| *members.get(lane).unwrap_or(&members[0]));
            Cluster {
                rows,
                count: members.len(),
                rest: [0, 1, 2].map(|axis| Block(rows.map(|row| point(row)[axis]))),
                radii: Block(rows.map(|row| radii[row as usize])),
            }
        };
        let clusters = joined_runs(rest, radii, threads).into_iter().map(cluster);
        // Set apart, the patches are the tree's first cuts, and each core measures the rows that are in its own cache.
        let stride = Vec3::X * 2.0 * Bounds::around((0..radii.len() as u32).map(point)).size().max_element();
        let shift = |own: &Cluster| stride * (own.rows[0] as usize / patch) as f32;
        let tree = BoxTree::new(clusters, |own| Bounds::around(own.rows.map(|row| point(row) + shift(own))));
        let leaves: Vec<_> = tree.items().chunks(OCTET).map(|own| Leaf::new(own, rest)).collect();
        let lists = vec![Vec::new(); leaves.len().div_ceil(CHUNK)];
        Self {
            tree,
            spheres: vec![Spheres::default(); leaves.len()],
            leaves,
            lists,
            layers: Vec::new(),
            meetings: Vec::new(),
        }
    }

    pub(super) fn all(&self) -> &[Cluster] {
        self.tree.items()
    }

    pub(super) fn find_meetings(&mut self, level: SimdLevel, course: Course<'_>) {
        let Self { tree, leaves, spheres, lists, layers, meetings } = self;
        let fit = |(spheres, boxes): (Items<'_, Spheres>, Items<'_, Boxes>)| {
            let leaves = &leaves[spheres.first..];
            dispatch!(level.token(), simd => measure(simd, leaves, course, spheres.items, boxes.items));
        };
        tree.refit(|_, boxes| in_shares((Items::of(spheres), Items::of(boxes)), CHUNK, &fit, &|(), ()| ()));
        let search = |lists: Items<'_, Vec<[u32; 2]>>| {
            for (task, list) in (lists.first..).zip(lists.items) {
                list.clear();
                dispatch!(level.token(), simd => meet(simd, tree, leaves, spheres, task * CHUNK, list));
            }
        };
        in_shares(Items::of(lists), 1, &search, &|(), ()| ());
        meetings.clear();
        meetings.extend(layers.iter().map(|&places| Meeting { places, is_of_layers: true }));
        let folds = lists.iter().flatten().filter(|places| layers.binary_search(places).is_err());
        meetings.extend(folds.map(|&places| Meeting { places, is_of_layers: false }));
    }
}

/// Cuts the rows into compact runs, and each of those into the parts that threads join.
fn joined_runs(rest: Vectors<'_>, radii: &[f32], threads: &[[u32; 2]]) -> Vec<Vec<u32>> {
    let rows = (0..radii.len() as u32).filter(|&row| radii[row as usize] > 0.0);
    let order = BoxTree::new(rows, |&row| Bounds::around([rest.at(row as usize)]));
    let mut places = vec![usize::MAX; radii.len()];
    order.items().iter().enumerate().for_each(|(place, &row)| places[row as usize] = place);
    let mut parts: Vec<usize> = (0..order.items().len()).collect();
    for [a, b] in threads.iter().map(|rows| rows.map(|row| places[row as usize])) {
        if a / LANES == b / LANES && a < parts.len() {
            let [kept, merged] = [parts[a], parts[b]];
            let run = parts[a / LANES * LANES..].iter_mut().take(LANES);
            run.filter(|part| **part == merged).for_each(|part| *part = kept);
        }
    }
    let mut members = vec![Vec::new(); parts.len()];
    parts.iter().zip(order.items()).for_each(|(&part, &row)| members[part].push(row));
    members.retain(|own| !own.is_empty());
    members
}

impl Leaf {
    fn new(clusters: &[Cluster], rest: Vectors<'_>) -> Self {
        let mut leaf = Self::default();
        for lane in 0..OCTET {
            let Cluster { rows, radii, .. } = clusters.get(lane).unwrap_or(&clusters[0]);
            let points = rows.map(|row| rest.at(row as usize));
            let most = |measure: &dyn Fn(Vec3) -> f32| {
                (0..LANES).fold(0, |best, own| if measure(points[own]) > measure(points[best]) { own } else { best })
            };
            let a = most(&|point| point.distance(points[0]));
            let b = most(&|point| point.distance(points[a]));
            let c = most(&|point| (point - points[a]).cross(points[b] - points[a]).length());
            let d = most(&|point| point.distance(points[c]));
            let center = (points[a] + points[b] + points[c] + points[d]) * 0.25;
            leaf.probes.iter_mut().zip([a, b, c, d]).for_each(|(probe, own)| probe[lane] = rows[own]);
            (0..3).for_each(|axis| leaf.rest_center[axis].0[lane] = center[axis]);
            leaf.rest_chords[0].0[lane] = points[a].distance_squared(points[b]);
            leaf.rest_chords[1].0[lane] = points[c].distance_squared(points[d]);
            leaf.rest_extent.0[lane] = points[most(&|point| point.distance(center))].distance(center);
            leaf.ball.0[lane] = radii.0.into_iter().fold(0.0, f32::max);
        }
        leaf
    }
}

/// Fits the `spheres` and the tree's `boxes`.
#[simd]
fn measure<S: Simd>(simd: S, leaves: &[Leaf], course: Course<'_>, spheres: &mut [Spheres], boxes: &mut [Boxes]) {
    let zero = Vec3Octet::splat(simd, Vec3::ZERO);
    for ((leaf, spheres), boxes) in leaves.iter().zip(spheres).zip(boxes) {
        let mut starts = [zero; 4];
        let mut travels = [zero; 4];
        for (probe, rows) in leaf.probes.iter().enumerate() {
            starts[probe] = gather(simd, course.positions, rows);
            travels[probe] = gather(simd, course.velocities, rows) * course.seconds;
        }
        let center = (starts[0] + starts[1] + starts[2] + starts[3]) * 0.25;
        let travel = (travels[0] + travels[1] + travels[2] + travels[3]) * 0.25;
        let mut extent = leaf.rest_extent.load(simd) * leaf.rest_extent.load(simd);
        let mut straying = zero.x;
        for probe in 0..4 {
            let [out, astray] = [starts[probe] - center, travels[probe] - travel];
            extent = max(out.dot(out), extent);
            straying = max(astray.dot(astray), straying);
        }
        spheres.folded = 0;
        for (chord, rest) in leaf.rest_chords.iter().enumerate() {
            let [from, to] = [2 * chord, 2 * chord + 1];
            let least = least_squared(starts[to] - starts[from], travels[to] - travels[from]);
            spheres.folded |= least.simd_lt(rest.load(simd) * (CREASED * CREASED)).to_bitmask() as u32;
        }
        let radius = extent.sqrt() + straying.sqrt() + leaf.ball.load(simd) * MARGIN + travel.length() * SHORTFALL;
        center.store_halves(spheres.center.each_mut());
        travel.store_halves(spheres.travel.each_mut());
        spheres.radius.store(radius);
        for axis in 0..3 {
            let [start, end] = [center.along(axis), center.along(axis) + travel.along(axis)];
            boxes.min[axis].store(min(start, end) - radius);
            boxes.max[axis].store(max(start, end) + radius);
        }
    }
}

#[inline(always)]
fn gather<S: Simd>(simd: S, vectors: Vectors<'_>, rows: &[u32; OCTET]) -> Vec3Octet<S> {
    let mut columns = [HalfBlock::default(); 3];
    vectors.gather(rows, columns.each_mut().map(|own| &mut own.0));
    Vec3Octet::load_halves(simd, columns.each_ref())
}

/// The square of the least length of a vector that changes evenly from its `start`.
#[inline(always)]
fn least_squared<S: Simd>(start: Vec3Octet<S>, change: Vec3Octet<S>) -> Octet<S> {
    let least = start + change * clamp_unit(-start.dot(change) / (change.dot(change) + 1e-30));
    least.dot(least)
}

#[inline(always)]
fn splat_lane<S: Simd>(simd: S, [x, y, z]: &[HalfBlock; 3], lane: usize) -> Vec3Octet<S> {
    Vec3Octet::splat(simd, Vec3::new(x.0[lane % OCTET], y.0[lane % OCTET], z.0[lane % OCTET]))
}

/// Lists the meetings of a chunk of leaves, `from` its first, with themselves and with later leaves.
#[simd]
fn meet<S: Simd>(
    simd: S,
    tree: &BoxTree<Cluster>,
    leaves: &[Leaf],
    spheres: &[Spheres],
    from: usize,
    meetings: &mut Vec<[u32; 2]>,
) {
    for (first, (leaf, own)) in leaves.iter().zip(spheres).enumerate().skip(from).take(CHUNK) {
        let place = |leaf: usize, lane: usize| (leaf * OCTET + lane) as u32;
        let used = (1 << (tree.items().len() - first * OCTET).min(OCTET)) - 1;
        meetings.extend(set_bits(own.folded & used).map(|lane| [place(first, lane); 2]));
        let center = Vec3Octet::load_halves(simd, own.center.each_ref());
        let travel = Vec3Octet::load_halves(simd, own.travel.each_ref());
        let rest = Vec3Octet::load_halves(simd, leaf.rest_center.each_ref());
        let mut seen = 0;
        tree.each_leaf_near(
            first,
            #[inline(always)]
            |second, lanes| {
                let other = &spheres[second];
                for lane in set_bits(lanes) {
                    let start = center - splat_lane(simd, &other.center, lane);
                    let least = least_squared(start, travel - splat_lane(simd, &other.travel, lane));
                    let reach = own.radius.load(simd) + other.radius.0[lane % OCTET];
                    let at_rest = rest - splat_lane(simd, &leaves[second].rest_center, lane);
                    let near = least.simd_lt(min(reach * reach, at_rest.dot(at_rest) * (FOLDED * FOLDED)));
                    let earlier = if second == first { (1 << lane) - 1 } else { used };
                    let near = set_bits(near.to_bitmask() as u32 & earlier);
                    meetings.extend(near.map(|own| [place(first, own), place(second, lane)]));
                }
                seen += 1;
                if seen < MOST_LEAVES { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
            },
        );
    }
}
