//! A tree of boxes, built by the surface area heuristic in bins (Wald 2007), and walked by sixteen rays at a time.
//!
//! A node has four children. Their tests overlap in the processor, where a binary tree would wait on each in turn.

use std::ops::Range;

use anim_math::simd::{Lanes, Vec3Lanes, max, min};
use anim_math::{Bounds, Vec3};
use fearless_simd::prelude::*;
use rayon::prelude::*;

use crate::lanes::{at_least, first_of, inverse};

const BINS: usize = 12;

/// Below this depth things are split in half whatever the cost, so that a walk never has more than [`STACK`] waiting.
const DEEPEST_BY_COST: usize = 24;
const STACK: usize = 128;

/// Fewer things than this are not worth a thread.
const SMALLEST_SHARE: usize = 8192;

/// The most things in a leaf.
pub(super) const LEAF: usize = 4;

#[derive(Debug)]
pub(super) struct Tree<T> {
    /// The root is first.
    nodes: Vec<Node>,
    bounds: Bounds,
    pub(super) things: Vec<T>,
}

/// A child that it lacks has a box of NaN, which no ray meets.
#[derive(Clone, Copy, Debug)]
#[repr(align(64))]
struct Node {
    boxes: [Bounds; 4],
    links: [Link; 4],
    /// For a ray in each octant, the children from far to near, in two bits each. Unlike their true distances, that is
    /// known before the boxes are tested.
    orders: [u8; 8],
}

/// A child: the index of a node, or with the top bit set a leaf's first thing times [`LEAF`], plus one less than their number.
#[derive(Clone, Copy, Debug)]
struct Link(u32);

impl Link {
    const IS_LEAF: u32 = 1 << 31;
    const MOST_THINGS: usize = Self::IS_LEAF as usize / LEAF;

    fn leaf(things: Range<usize>) -> Self {
        Self(Self::IS_LEAF | (things.start * LEAF + things.len() - 1) as u32)
    }

    #[inline(always)]
    fn things(self) -> Option<Range<usize>> {
        let number = self.0.checked_sub(Self::IS_LEAF)? as usize;
        Some(number / LEAF..number / LEAF + number % LEAF + 1)
    }
}

#[derive(Clone, Copy)]
struct Entry {
    bounds: Bounds,
    index: u32,
}

/// Some entries that are to be one child.
struct Part<'a> {
    bounds: Bounds,
    entries: &'a mut [Entry],
    /// The place of those among all.
    first: usize,
}

impl<T> Tree<T> {
    /// A tree of the `thing` of each of `boxes` that is finite, with at most `leaf` in a leaf.
    pub(super) fn new(boxes: impl Iterator<Item = Bounds>, leaf: usize, thing: impl Fn(usize) -> T) -> Self {
        let is_finite = |Entry { bounds, .. }: &Entry| {
            [bounds.min, bounds.max].iter().all(|end| end.abs().cmplt(Vec3::splat(1e18)).all())
        };
        let entries = (0..).zip(boxes).map(|(index, bounds)| Entry { bounds, index });
        let mut entries: Vec<Entry> = entries.filter(is_finite).take(Link::MOST_THINGS).collect();
        let bounds = around(&entries);
        let mut nodes = Vec::new();
        if !entries.is_empty() {
            Part { bounds, entries: &mut entries, first: 0 }.build(leaf.min(LEAF), 0, &mut nodes);
        }
        Self { nodes, bounds, things: entries.iter().map(|entry| thing(entry.index as usize)).collect() }
    }

    pub(super) fn bounds(&self) -> Option<Bounds> {
        (!self.nodes.is_empty()).then_some(self.bounds)
    }

    /// `direction` need not be of unit length. Lanes whose `reach` is below zero have no ray.
    #[inline(always)]
    pub(super) fn walk<S: Simd>(&self, origin: Vec3Lanes<S>, direction: Vec3Lanes<S>, reach: Lanes<S>) -> Walk<'_, S> {
        let mut slope = direction;
        for part in [&mut slope.x, &mut slope.y, &mut slope.z] {
            *part = inverse(part.abs().simd_gt(1e-18).select(*part, Lanes::splat(part.simd, 1e-18)));
        }
        let octant = direction.lane(first_of(reach.simd_ge(0.0))).cmplt(Vec3::ZERO).bitmask() as usize;
        Walk {
            nodes: &self.nodes,
            origin,
            slope,
            octant,
            stack: [Link(0); STACK],
            waiting: usize::from(!self.nodes.is_empty()),
        }
    }
}

fn around(entries: &[Entry]) -> Bounds {
    entries.iter().fold(Bounds::EMPTY, |bounds, entry| bounds.union(entry.bounds))
}

impl Part<'_> {
    /// Adds its node to `nodes`, and then all those below it.
    fn build(self, leaf: usize, depth: usize, nodes: &mut Vec<Node>) {
        let is_large = self.entries.len() >= SMALLEST_SHARE;
        let index = nodes.len();
        nodes.push(Node { boxes: [Bounds { min: Vec3::NAN, max: Vec3::NAN }; 4], links: [Link(0); 4], orders: [0; 8] });
        let mut branches = Vec::new();
        let quarters = self.halves(leaf, depth).flat_map(|half| half.halves(leaf, depth));
        for (child, part) in quarters.enumerate() {
            nodes[index].boxes[child] = part.bounds;
            if part.entries.len() <= leaf {
                nodes[index].links[child] = Link::leaf(part.first..part.first + part.entries.len());
            } else if is_large {
                branches.push((child, part));
            } else {
                nodes[index].links[child] = Link(nodes.len() as u32);
                part.build(leaf, depth + 1, nodes);
            }
        }
        nodes[index].orders = std::array::from_fn(|octant| order(&nodes[index].boxes, octant));
        if is_large {
            let apart = |(child, part): (usize, Self)| {
                let mut own = Vec::new();
                part.build(leaf, depth + 1, &mut own);
                (child, own)
            };
            for (child, mut own) in branches.into_par_iter().map(apart).collect::<Vec<_>>() {
                let start = nodes.len() as u32;
                own.iter_mut()
                    .flat_map(|node| &mut node.links)
                    .filter(|link| link.things().is_none())
                    .for_each(|link| link.0 += start);
                nodes[index].links[child] = Link(start);
                nodes.append(&mut own);
            }
        }
    }

    /// Itself alone if it is small enough for a leaf.
    fn halves(self, leaf: usize, depth: usize) -> impl Iterator<Item = Self> {
        if self.entries.len() <= leaf {
            return [Some(self), None].into_iter().flatten();
        }
        let Self { entries, first, .. } = self;
        let centers = Bounds::around(entries.iter().map(|entry| entry.bounds.min + entry.bounds.max));
        let by_cost =
            (depth < DEEPEST_BY_COST).then(|| split(entries, centers, centers.size().max_position())).flatten();
        let (count, boxes) = by_cost.unwrap_or_else(|| {
            let (low, high) = entries.split_at(entries.len() / 2);
            (low.len(), [around(low), around(high)])
        });
        let (low, high) = entries.split_at_mut(count);
        let low = Self { bounds: boxes[0], entries: low, first };
        [Some(low), Some(Self { bounds: boxes[1], entries: high, first: first + count })].into_iter().flatten()
    }
}

/// One of [`Node::orders`]. An `octant` has a bit for each axis along which its rays go down.
fn order(boxes: &[Bounds; 4], octant: usize) -> u8 {
    let way = Vec3::from([0, 1, 2].map(|axis| 1.0 - 2.0 * (octant >> axis & 1) as f32));
    let distances = boxes.map(|bounds| (bounds.min + bounds.max).dot(way).max(f32::MIN));
    let rank = |child: usize| (0..4).filter(|&other| (distances[other], other) > (distances[child], child)).count();
    (0..4).map(|child| (child as u8) << (2 * rank(child))).sum()
}

/// Puts first the entries that are cheapest to have on the lower side, and returns their number and both sides' boxes.
/// `centers` is around twice their centres.
fn split(entries: &mut [Entry], centers: Bounds, axis: usize) -> Option<(usize, [Bounds; 2])> {
    let start = centers.min[axis];
    let per_metre = BINS as f32 / centers.size()[axis];
    let bin = |entry: &Entry| {
        (((entry.bounds.min[axis] + entry.bounds.max[axis] - start) * per_metre) as usize).min(BINS - 1)
    };
    let mut bins = [(Bounds::EMPTY, 0); BINS];
    for entry in entries.iter() {
        let (bounds, count) = &mut bins[bin(entry)];
        *bounds = bounds.union(entry.bounds);
        *count += 1;
    }
    let join = |a: (Bounds, usize), b: (Bounds, usize)| (a.0.union(b.0), a.1 + b.1);
    let mut below = bins;
    let mut above = bins;
    for bin in 1..BINS {
        below[bin] = join(below[bin - 1], bins[bin]);
        above[BINS - 1 - bin] = join(above[BINS - bin], bins[BINS - 1 - bin]);
    }
    let cost = |(bounds, count): (Bounds, usize)| {
        let Vec3 { x, y, z } = bounds.size();
        (x * y + y * z + z * x) * count as f32
    };
    let cuts = (1..BINS).filter(|&cut| below[cut - 1].1 > 0 && above[cut].1 > 0);
    let (cut, _) = cuts.map(|cut| (cut, cost(below[cut - 1]) + cost(above[cut]))).min_by(|a, b| a.1.total_cmp(&b.1))?;
    let mut count = 0;
    for index in 0..entries.len() {
        let is_low = bin(&entries[index]) < cut;
        entries.swap(count, index);
        count += usize::from(is_low);
    }
    Some((count, [below[cut - 1].0, above[cut].0]))
}

/// Sixteen rays on their way through a tree, from near to far.
pub(super) struct Walk<'a, S: Simd> {
    nodes: &'a [Node],
    origin: Vec3Lanes<S>,
    /// One over each component of their directions.
    slope: Vec3Lanes<S>,
    /// That of the first ray.
    octant: usize,
    stack: [Link; STACK],
    waiting: usize,
}

impl<S: Simd> Walk<'_, S> {
    /// The things of the next leaf whose box some ray meets within its `reach`.
    #[inline(always)]
    pub(super) fn next_leaf(&mut self, reach: Lanes<S>) -> Option<Range<usize>> {
        let simd = reach.simd;
        loop {
            self.waiting = self.waiting.checked_sub(1)?;
            let link = self.stack[self.waiting % STACK];
            if let Some(things) = link.things() {
                return Some(things);
            }
            let node = &self.nodes[link.0 as usize];
            let mut met = 0;
            for (child, bounds) in node.boxes.iter().enumerate() {
                let low = (Vec3Lanes::splat(simd, bounds.min) - self.origin).times(self.slope);
                let high = (Vec3Lanes::splat(simd, bounds.max) - self.origin).times(self.slope);
                let entry = max(at_least(min(low.x, high.x), 0.0), max(min(low.y, high.y), min(low.z, high.z)));
                let exit = min(min(max(low.x, high.x), reach), min(max(low.y, high.y), max(low.z, high.z)));
                // The margin covers the rounding of the products (Ize 2013).
                met |= usize::from(entry.simd_le(exit * 1.000_001).any_true()) << child;
            }
            for place in 0..4 {
                let child = usize::from(node.orders[self.octant % 8]) >> (2 * place) & 3;
                self.stack[self.waiting % STACK] = node.links[child];
                self.waiting += met >> child & 1;
            }
        }
    }
}
