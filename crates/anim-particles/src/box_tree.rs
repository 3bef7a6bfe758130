//! A tree of boxes that is cut once at medians, and can be fitted again to items that have moved.

use std::ops::{ControlFlow, Range};

use anim_math::Bounds;
use anim_math::simd::{OctetMask, Vec3Octet};
use fearless_simd::prelude::*;

/// The most items in a leaf.
const LEAF: usize = 4;

/// Nodes are in depth-first order, so a node's first child comes next.
#[derive(Clone, Debug, Default)]
pub(crate) struct BoxTree {
    nodes: Vec<Node>,
    items: Vec<(u32, Bounds)>,
}

#[derive(Clone, Debug)]
struct Node {
    bounds: Bounds,
    /// The first node that is not below it.
    skip: u32,
    /// Its places among the items. It is empty unless the node is a leaf.
    items: Range<u32>,
}

impl BoxTree {
    /// Items are named by their places in `boxes`.
    pub(crate) fn new(boxes: &[Bounds]) -> Self {
        let mut tree = Self { nodes: Vec::new(), items: (0..).zip(boxes.iter().copied()).collect() };
        if !boxes.is_empty() {
            tree.cut(0..boxes.len());
        }
        tree.refit(|item| boxes[item]);
        tree
    }

    fn cut(&mut self, places: Range<usize>) {
        let node = self.nodes.len();
        self.nodes.push(Node { bounds: Bounds::EMPTY, skip: 0, items: 0..0 });
        if places.len() <= LEAF {
            self.nodes[node].items = places.start as u32..places.end as u32;
        } else {
            let items = &mut self.items[places.clone()];
            let axis = Bounds::around(items.iter().map(|item| item.1.center())).size().max_position();
            // A full sort, since a selection's order may change with the standard library.
            items.sort_by(|a, b| a.1.center()[axis].total_cmp(&b.1.center()[axis]));
            let middle = places.start + places.len() / 2;
            self.cut(places.start..middle);
            self.cut(middle..places.end);
        }
        self.nodes[node].skip = self.nodes.len() as u32;
    }

    pub(crate) fn refit(&mut self, bounds_of: impl Fn(usize) -> Bounds) {
        self.items.iter_mut().for_each(|item| item.1 = bounds_of(item.0 as usize));
        for node in (0..self.nodes.len()).rev() {
            let Range { start, end } = self.nodes[node].items;
            self.nodes[node].bounds = if start < end {
                self.items[start as usize..end as usize].iter().map(|item| item.1).fold(Bounds::EMPTY, Bounds::union)
            } else {
                let first = &self.nodes[node + 1];
                first.bounds.union(self.nodes[first.skip as usize].bounds)
            };
        }
    }

    pub(crate) fn bounds(&self) -> Bounds {
        self.nodes.first().map_or(Bounds::EMPTY, |root| root.bounds)
    }

    /// Shows `visit` each item whose box overlaps `bounds`.
    #[inline]
    pub(crate) fn each_in(&self, bounds: Bounds, mut visit: impl FnMut(usize)) {
        self.search(
            |own| own.overlaps(bounds),
            |item| {
                visit(item);
                ControlFlow::Continue(())
            },
        );
    }

    /// Which of eight boxes, each a middle and a half size, overlap any item's.
    #[inline(always)]
    pub(crate) fn may_overlap<S: Simd>(&self, simd: S, [middle, half]: [Vec3Octet<S>; 2]) -> OctetMask<S> {
        let corners = [middle - half, middle + half];
        let mut found = OctetMask::splat(simd, false);
        let mut next = 0;
        while let Some(node) = self.nodes.get(next) {
            if !overlaps(corners, node.bounds).any_true() {
                next = node.skip as usize;
                continue;
            }
            for item in &self.items[node.items.start as usize..node.items.end as usize] {
                found |= overlaps(corners, item.1);
            }
            next += 1;
        }
        found
    }

    /// Shows `visit` each item whose box, and every box above it, `is_near`, until it breaks.
    #[inline]
    pub(crate) fn search(&self, is_near: impl Fn(Bounds) -> bool, mut visit: impl FnMut(usize) -> ControlFlow<()>) {
        let mut next = 0;
        while let Some(node) = self.nodes.get(next) {
            if !is_near(node.bounds) {
                next = node.skip as usize;
                continue;
            }
            for &(item, bounds) in &self.items[node.items.start as usize..node.items.end as usize] {
                if is_near(bounds) && visit(item as usize).is_break() {
                    return;
                }
            }
            next += 1;
        }
    }
}

#[inline(always)]
fn overlaps<S: Simd>([low, high]: [Vec3Octet<S>; 2], Bounds { min, max }: Bounds) -> OctetMask<S> {
    (low.x.simd_le(max.x) & low.y.simd_le(max.y) & low.z.simd_le(max.z))
        & (high.x.simd_ge(min.x) & high.y.simd_ge(min.y) & high.z.simd_ge(min.z))
}

#[cfg(test)]
mod tests {
    use anim_math::Random;

    use super::*;

    #[test]
    fn it_finds_what_brute_force_does_after_its_items_have_moved() {
        let mut random = Random::new(1);
        let mut boxes =
            |count| -> Vec<_> { (0..count).map(|_| Bounds::around([random.in_cube()]).grown(0.1)).collect() };
        let mut tree = BoxTree::new(&boxes(203));
        let moved = boxes(203);
        tree.refit(|item| moved[item]);
        for probe in boxes(50) {
            let mut found = Vec::new();
            tree.each_in(probe, |item| found.push(item));
            found.sort_unstable();
            assert_eq!(found, (0..moved.len()).filter(|&item| moved[item].overlaps(probe)).collect::<Vec<_>>());
            let may_overlap = fearless_simd::dispatch!(anim_math::SimdLevel::best().token(), simd => {
                tree.may_overlap(simd, [probe.center(), probe.size() * 0.5].map(|own| Vec3Octet::splat(simd, own))).any_true()
            });
            assert_eq!(may_overlap, !found.is_empty());
        }
    }
}
