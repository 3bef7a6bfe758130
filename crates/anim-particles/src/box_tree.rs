//! A tree of boxes with eight children to a node. It is cut once at medians, and can be fitted again to items that have moved.

use std::ops::ControlFlow;

use anim_math::simd::{HalfBlock, OCTET, OctetMask, Vec3Octet, greatest_of, least_of, set_bits};
use anim_math::{Bounds, Vec3};
use fearless_simd::{Level, dispatch, prelude::*};

/// Enough for 2³³ items.
const MOST_LEVELS: usize = 11;

/// Lane `l` of node `n` is the box of node `8 n + l` on the level below, or of that item.
#[derive(Clone, Debug)]
pub(crate) struct BoxTree<T> {
    items: Vec<T>,
    /// The leaves come first, and the root last.
    levels: Vec<Vec<Boxes>>,
    bounds: Bounds,
}

/// Up to eight boxes.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Boxes {
    pub(crate) min: [HalfBlock; 3],
    pub(crate) max: [HalfBlock; 3],
    count: usize,
}

impl Boxes {
    #[inline(always)]
    fn lane(&self, lane: usize) -> Bounds {
        let corner = |[x, y, z]: &[HalfBlock; 3]| Vec3::new(x.0[lane], y.0[lane], z.0[lane]);
        Bounds { min: corner(&self.min), max: corner(&self.max) }
    }

    /// Lanes that are not in use repeat the first.
    #[inline]
    fn fill(&mut self, bounds_of: impl Fn(usize) -> Bounds) {
        for lane in 0..OCTET {
            let bounds = if lane < self.count { bounds_of(lane) } else { self.lane(0) };
            for axis in 0..3 {
                self.min[axis].0[lane] = bounds.min[axis];
                self.max[axis].0[lane] = bounds.max[axis];
            }
        }
    }

    #[inline]
    fn union(&self) -> Bounds {
        let least = |axis: usize| least_of(&self.min[axis].0);
        let most = |axis: usize| greatest_of(&self.max[axis].0);
        Bounds { min: Vec3::new(least(0), least(1), least(2)), max: Vec3::new(most(0), most(1), most(2)) }
    }

    /// A bit for each that overlaps `bounds`.
    #[inline(always)]
    pub(crate) fn overlapping(&self, bounds: Bounds) -> u32 {
        // Callers are of every SIMD level or none, and a comparison is the same on all.
        dispatch!(Level::baseline(), simd => {
            let corners = [self.min.each_ref(), self.max.each_ref()];
            let corners = [Vec3Octet::load_halves(simd, corners[0]), Vec3Octet::load_halves(simd, corners[1])];
            overlaps(corners, bounds).to_bitmask() as u32 & self.all()
        })
    }

    /// Those of some `lanes` that pass the `test`.
    #[inline(always)]
    pub(crate) fn passing(&self, lanes: u32, test: impl Fn(Bounds) -> bool) -> u32 {
        let mut bits = 0;
        for lane in set_bits(lanes) {
            bits |= u32::from(test(self.lane(lane % OCTET))) << lane;
        }
        bits
    }

    /// A bit for each.
    #[inline(always)]
    fn all(&self) -> u32 {
        (1 << self.count) - 1
    }
}

impl<T> BoxTree<T> {
    pub(crate) fn new(items: impl IntoIterator<Item = T>, bounds_of: impl Fn(&T) -> Bounds) -> Self {
        let items: Vec<T> = items.into_iter().collect();
        let mut centers: Vec<_> = items.iter().map(|item| bounds_of(item).center()).enumerate().collect();
        cut(&mut centers);
        let mut unplaced: Vec<_> = items.into_iter().map(Some).collect();
        let items: Vec<T> = centers.iter().filter_map(|own| unplaced[own.0].take()).collect();
        let mut levels = Vec::new();
        let mut children = items.len();
        while children > usize::from(!levels.is_empty()) {
            let node = |first: usize| Boxes { count: (children - first).min(OCTET), ..Boxes::default() };
            levels.push((0..children).step_by(OCTET).map(node).collect());
            children = children.div_ceil(OCTET);
        }
        let mut tree = Self { items, levels, bounds: Bounds::EMPTY };
        tree.refit(|items, leaves| {
            items.chunks(OCTET).zip(leaves).for_each(|(own, leaf)| leaf.fill(|lane| bounds_of(&own[lane])));
        });
        tree
    }

    /// `fit` is given the items and the leaves. It fills every lane, those of no item with the box of another.
    pub(crate) fn refit(&mut self, fit: impl FnOnce(&[T], &mut [Boxes])) {
        let Some((below, above)) = self.levels.split_first_mut() else { return };
        let mut below = &mut below[..];
        fit(&self.items, below);
        for level in above {
            for (node, children) in level.iter_mut().zip(below.chunks(OCTET)) {
                node.fill(|lane| children[lane].union());
            }
            below = level;
        }
        self.bounds = below[0].union();
    }

    /// Those that are near each other are together.
    pub(crate) fn items(&self) -> &[T] {
        &self.items
    }

    pub(crate) fn bounds(&self) -> Bounds {
        self.bounds
    }

    /// Shows `visit` each item whose box overlaps `bounds`.
    #[inline]
    pub(crate) fn each_in<'a>(&'a self, bounds: Bounds, mut visit: impl FnMut(&'a T)) {
        if self.bounds.overlaps(bounds) {
            let visit = |leaf: usize, lanes: u32| {
                set_bits(lanes).for_each(|lane| visit(&self.items[leaf * OCTET + lane]));
                ControlFlow::Continue(())
            };
            self.descend(|boxes, _| boxes.overlapping(bounds), visit);
        }
    }

    /// Shows `visit` each leaf from `leaf` on whose items' boxes overlap the box of that leaf, and those lanes, until it breaks.
    #[inline(always)]
    pub(crate) fn each_leaf_near(&self, leaf: usize, visit: impl FnMut(usize, u32) -> ControlFlow<()>) {
        let bounds = self.levels[0][leaf].union();
        self.descend_from(
            leaf,
            #[inline(always)]
            |boxes, _| boxes.overlapping(bounds),
            visit,
        );
    }

    /// Which of eight boxes, each a middle and a half size, overlap any item's.
    #[inline(always)]
    pub(crate) fn may_overlap<S: Simd>(&self, simd: S, [middle, half]: [Vec3Octet<S>; 2]) -> OctetMask<S> {
        let corners = [middle - half, middle + half];
        let mut found = OctetMask::splat(simd, false);
        if overlaps(corners, self.bounds).any_true() {
            self.descend(
                #[inline(always)]
                |boxes, _| {
                    boxes.passing(
                        boxes.all(),
                        #[inline(always)]
                        |bounds| overlaps(corners, bounds).any_true(),
                    )
                },
                #[inline(always)]
                |leaf, lanes| {
                    for lane in set_bits(lanes) {
                        found |= overlaps(corners, self.levels[0][leaf].lane(lane % OCTET));
                    }
                    ControlFlow::Continue(())
                },
            );
        }
        found
    }

    /// Shows `visit` each item whose box, and every box above it, `is_near`, until it breaks.
    #[inline]
    pub(crate) fn search<'a>(
        &'a self,
        is_near: impl Fn(Bounds) -> bool,
        mut visit: impl FnMut(&'a T) -> ControlFlow<()>,
    ) {
        let visit =
            |leaf: usize, lanes: u32| set_bits(lanes).try_for_each(|lane| visit(&self.items[leaf * OCTET + lane]));
        self.descend(|boxes, _| boxes.passing(boxes.all(), &is_near), visit);
    }

    /// Goes down through the lanes that `choose` gives of each node, which it is shown with its level. Shows `visit` each
    /// leaf that has any, and those lanes.
    #[inline(always)]
    pub(crate) fn descend(
        &self,
        choose: impl Fn(&Boxes, usize) -> u32,
        visit: impl FnMut(usize, u32) -> ControlFlow<()>,
    ) {
        self.descend_from(0, choose, visit);
    }

    /// The same, without the leaves before the `first`.
    #[inline(always)]
    fn descend_from(
        &self,
        first: usize,
        choose: impl Fn(&Boxes, usize) -> u32,
        mut visit: impl FnMut(usize, u32) -> ControlFlow<()>,
    ) {
        let Some(root) = self.levels.len().checked_sub(1) else { return };
        let mut waiting = [0; MOST_LEVELS];
        let mut level = root;
        let mut node = 0;
        loop {
            let mut lanes = choose(&self.levels[level][node], level);
            if level > 0 {
                let earlier = (first >> (OCTET.ilog2() as usize * (level - 1))).saturating_sub(node * OCTET);
                lanes &= u32::MAX << earlier.min(OCTET);
            }
            if level == 0 && lanes != 0 && visit(node, std::mem::take(&mut lanes)).is_break() {
                return;
            }
            while lanes == 0 {
                if level == root {
                    return;
                }
                level += 1;
                node /= OCTET;
                lanes = waiting[level];
            }
            waiting[level] = lanes & (lanes - 1);
            node = node * OCTET + lanes.trailing_zeros() as usize;
            level -= 1;
        }
    }
}

/// Orders the items' `centers` so that each run of a power of eight is compact.
fn cut(centers: &mut [(usize, Vec3)]) {
    if centers.len() > OCTET {
        let axis = Bounds::around(centers.iter().map(|own| own.1)).size().max_position();
        // A full sort, since a selection's order may change with the standard library.
        centers.sort_by(|a, b| a.1[axis].total_cmp(&b.1[axis]));
        let run = OCTET.pow((centers.len() - 1).ilog(OCTET));
        let (first, second) = centers.split_at_mut((centers.len() / 2).next_multiple_of(run));
        cut(first);
        cut(second);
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
            |count| -> Vec<_> { (0..count).map(|_| Bounds::around([random.in_cube()]).grown(0.2)).collect() };
        for count in [0, 1, 8, 9, 64, 65, 603] {
            let [first, moved] = [count; 2].map(&mut boxes);
            let mut tree = BoxTree::new(0..count, |&item| first[item]);
            tree.refit(|items, leaves| {
                items.chunks(OCTET).zip(leaves).for_each(|(own, leaf)| leaf.fill(|lane| moved[own[lane]]));
            });
            for probe in boxes(50) {
                let mut found = Vec::new();
                tree.each_in(probe, |&item| found.push(item));
                found.sort_unstable();
                assert_eq!(found, (0..count).filter(|&item| moved[item].overlaps(probe)).collect::<Vec<_>>());
                let may_overlap = dispatch!(anim_math::SimdLevel::best().token(), simd => {
                    tree.may_overlap(simd, [probe.center(), probe.size() * 0.5].map(|own| Vec3Octet::splat(simd, own))).any_true()
                });
                assert_eq!(may_overlap, !found.is_empty());
            }
            for (leaf, own) in tree.items().chunks(OCTET).enumerate() {
                let mut found = Vec::new();
                tree.each_leaf_near(leaf, |other, lanes| {
                    found.extend(set_bits(lanes).map(|lane| other * OCTET + lane));
                    ControlFlow::Continue(())
                });
                let bounds = Bounds::around(own.iter().flat_map(|&item| [moved[item].min, moved[item].max]));
                let later = (leaf * OCTET..count).filter(|&place| moved[tree.items()[place]].overlaps(bounds));
                assert_eq!(found, later.collect::<Vec<_>>());
            }
        }
    }
}
