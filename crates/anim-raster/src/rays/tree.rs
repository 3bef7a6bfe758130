//! A tree of boxes, built by the surface area heuristic in bins (Wald 2007).
//!
//! A node has four children. Their tests overlap in the processor, where a binary tree would wait on each in turn.

use std::ops::Range;

use anim_math::{Bounds, Vec3};
use rayon::prelude::*;

const BINS: usize = 12;

/// Below this depth things are split in half whatever the cost, so that a walk never has more than [`STACK`] waiting.
const DEEPEST_BY_COST: usize = 24;
pub(super) const STACK: usize = 128;

/// Fewer things than this are not worth a thread.
const SMALLEST_SHARE: usize = 8192;

/// The most things in a leaf.
pub(super) const LEAF: usize = 4;

#[derive(Debug)]
pub(super) struct Tree<T> {
    /// The root is first.
    pub(super) nodes: Vec<Node>,
    bounds: Bounds,
    pub(super) things: Vec<T>,
    /// Where a walk starts: at the root, or if all is in one leaf, at that.
    pub(super) start: Option<Link>,
}

/// A child that it lacks has a box of NaN, which no ray meets.
#[derive(Clone, Copy, Debug)]
#[repr(align(64))]
pub(super) struct Node {
    /// The lower and the upper side of each child, along each axis.
    pub(super) sides: [[[f32; 4]; 2]; 3],
    pub(super) links: [Link; 4],
    /// For a ray in each octant, the children from far to near, in two bits each. Unlike their true distances, that is
    /// known before the boxes are tested.
    pub(super) orders: [u8; 8],
}

/// A child: the index of a node, or with the top bit set a leaf's first thing times [`LEAF`], plus one less than their number.
#[derive(Clone, Copy, Debug)]
pub(super) struct Link(pub(super) u32);

impl Link {
    const IS_LEAF: u32 = 1 << 31;
    const MOST_THINGS: usize = Self::IS_LEAF as usize / LEAF;

    fn leaf(things: Range<usize>) -> Self {
        Self(Self::IS_LEAF | (things.start * LEAF + things.len() - 1) as u32)
    }

    #[inline(always)]
    pub(super) fn things(self) -> Option<Range<usize>> {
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
        let start = nodes.first().map(|root| if entries.len() <= leaf.min(LEAF) { root.links[0] } else { Link(0) });
        Self { nodes, bounds, start, things: entries.iter().map(|entry| thing(entry.index as usize)).collect() }
    }

    pub(super) fn bounds(&self) -> Option<Bounds> {
        (!self.nodes.is_empty()).then_some(self.bounds)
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
        nodes.push(Node { sides: [[[f32::NAN; 4]; 2]; 3], links: [Link(0); 4], orders: [0; 8] });
        let mut boxes = [[Vec3::NAN; 2]; 4];
        let mut branches = Vec::new();
        let quarters = self.halves(leaf, depth).flat_map(|half| half.halves(leaf, depth));
        for (child, part) in quarters.enumerate() {
            boxes[child] = [part.bounds.min, part.bounds.max];
            if part.entries.len() <= leaf {
                nodes[index].links[child] = Link::leaf(part.first..part.first + part.entries.len());
            } else if is_large {
                branches.push((child, part));
            } else {
                nodes[index].links[child] = Link(nodes.len() as u32);
                part.build(leaf, depth + 1, nodes);
            }
        }
        nodes[index].sides = [0, 1, 2].map(|axis| [0, 1].map(|side| boxes.map(|ends| ends[side][axis])));
        nodes[index].orders = std::array::from_fn(|octant| order(&boxes, octant));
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
fn order(boxes: &[[Vec3; 2]; 4], octant: usize) -> u8 {
    let way = Vec3::from([0, 1, 2].map(|axis| 1.0 - 2.0 * (octant >> axis & 1) as f32));
    let distances = boxes.map(|[min, max]| (min + max).dot(way).max(f32::MIN));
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
