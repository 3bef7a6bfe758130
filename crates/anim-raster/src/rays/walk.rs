//! Rays on their way through a tree, from near to far: sixteen together, or one alone where they would soon part.

use std::ops::Range;

use anim_math::Vec3;
use anim_math::simd::{Floats, Lanes, Mask, Vec3Lanes, Vec3Of, max, min};
use fearless_simd::{f32x4, prelude::*};

use super::tree::{Link, Node, STACK, Tree};
use crate::lanes::{first_of, inverse};

pub(super) struct Walk<'a, S: Simd> {
    nodes: &'a [Node],
    origin: Vec3Lanes<S>,
    /// One over each component of their directions.
    slope: Vec3Lanes<S>,
    /// That of the first ray.
    octant: usize,
    /// Whether every ray is in that octant, so that all enter a box by the same three sides.
    pub(super) is_coherent: bool,
    stack: Stack,
}

/// The children that are still to be visited, with the nearest last.
struct Stack {
    links: [Link; STACK],
    len: usize,
}

impl<T> Tree<T> {
    /// `direction` need not be of unit length. Lanes whose `reach` is below zero have no ray.
    #[inline(always)]
    pub(super) fn walk<S: Simd>(&self, origin: Vec3Lanes<S>, direction: Vec3Lanes<S>, reach: Lanes<S>) -> Walk<'_, S> {
        let stack = Stack { links: [self.start.unwrap_or(Link(0)); STACK], len: usize::from(self.start.is_some()) };
        let mut slope = direction;
        if self.start.is_none_or(|start| start.things().is_some()) {
            return Walk { nodes: &self.nodes, origin, slope, octant: 0, is_coherent: true, stack };
        }
        for part in [&mut slope.x, &mut slope.y, &mut slope.z] {
            *part = inverse(part.abs().simd_gt(1e-18).select(*part, Lanes::splat(part.simd, 1e-18)));
        }
        let lanes = reach.simd_ge(0.0);
        let octant = octant_of(slope.lane(first_of(lanes)));
        let mut strays = Mask::splat(reach.simd, false);
        for (axis, part) in [slope.x, slope.y, slope.z].into_iter().enumerate() {
            strays |= part.simd_lt(0.0) ^ Mask::splat(reach.simd, octant >> axis & 1 == 1);
        }
        Walk { nodes: &self.nodes, origin, slope, octant, is_coherent: !(lanes & strays).any_true(), stack }
    }
}

impl<S: Simd> Walk<'_, S> {
    /// The things of the next leaf whose box some ray meets within its `reach`.
    #[inline(always)]
    pub(super) fn next_leaf(&mut self, reach: Lanes<S>) -> Option<Range<usize>> {
        loop {
            let link = self.stack.pop()?;
            if let Some(things) = link.things() {
                return Some(things);
            }
            let node = &self.nodes[link.0 as usize];
            let met = if self.is_coherent {
                self.children_met::<true>(node, reach)
            } else {
                self.children_met::<false>(node, reach)
            };
            self.stack.push(node, met, self.octant);
        }
    }

    /// Takes the ray of one `lane` through the whole of a tree of several leaves, and tests the four children of a node at once. `visit` is given the
    /// things of each leaf that it meets and its reach, which it may shorten.
    #[inline(always)]
    pub(super) fn alone(&mut self, lane: usize, mut reach: f32, mut visit: impl FnMut(Range<usize>, &mut f32)) {
        let simd = self.origin.x.simd;
        let origin = Vec3Of::<f32x4<S>>::splat(simd, self.origin.lane(lane));
        let slope = Vec3Of::<f32x4<S>>::splat(simd, self.slope.lane(lane));
        let octant = octant_of(self.slope.lane(lane));
        self.stack.links[0] = Link(0);
        self.stack.len = 1;
        while let Some(link) = self.stack.pop() {
            if let Some(things) = link.things() {
                visit(things, &mut reach);
                continue;
            }
            let node = &self.nodes[link.0 as usize];
            let near = (corners(simd, node, octant) - origin).times(slope);
            let far = (corners(simd, node, !octant) - origin).times(slope);
            self.stack.push(node, enters(near, far, f32x4::splat(simd, reach)).to_bitmask() as usize, octant);
        }
    }

    /// A bit for each child whose box some ray meets within its `reach`.
    #[inline(always)]
    fn children_met<const IS_COHERENT: bool>(&self, node: &Node, reach: Lanes<S>) -> usize {
        let simd = reach.simd;
        let octant = if IS_COHERENT { self.octant } else { 0 };
        let [nearer, farther] = [sides(node, octant), sides(node, !octant)];
        let corner = |[x, y, z]: [&[f32; 4]; 3], child: usize| Vec3::new(x[child], y[child], z[child]);
        let mut met = 0;
        for child in 0..4 {
            let mut near = (Vec3Lanes::splat(simd, corner(nearer, child)) - self.origin).times(self.slope);
            let mut far = (Vec3Lanes::splat(simd, corner(farther, child)) - self.origin).times(self.slope);
            if !IS_COHERENT {
                for (near, far) in [(&mut near.x, &mut far.x), (&mut near.y, &mut far.y), (&mut near.z, &mut far.z)] {
                    (*near, *far) = (min(*near, *far), max(*near, *far));
                }
            }
            met |= usize::from(enters(near, far, reach).any_true()) << child;
        }
        met
    }
}

impl Stack {
    #[inline(always)]
    fn pop(&mut self) -> Option<Link> {
        self.len = self.len.checked_sub(1)?;
        Some(self.links[self.len % STACK])
    }

    /// Adds the children of `node` that have a bit in `met`, for a ray in `octant`.
    #[inline(always)]
    fn push(&mut self, node: &Node, met: usize, octant: usize) {
        for place in 0..4 {
            let child = usize::from(node.orders[octant % 8]) >> (2 * place) & 3;
            self.links[self.len % STACK] = node.links[child];
            self.len += met >> child & 1;
        }
    }
}

#[inline(always)]
fn octant_of(way: Vec3) -> usize {
    way.cmplt(Vec3::ZERO).bitmask() as usize
}

/// Those by which a ray in `octant` enters the children of `node`.
#[inline(always)]
fn sides(node: &Node, octant: usize) -> [&[f32; 4]; 3] {
    let [x, y, z] = &node.sides;
    [&x[octant & 1], &y[octant >> 1 & 1], &z[octant >> 2 & 1]]
}

/// The same, as a corner of each child.
#[inline(always)]
fn corners<S: Simd>(simd: S, node: &Node, octant: usize) -> Vec3Of<f32x4<S>> {
    let [x, y, z] = sides(node, octant);
    Vec3Of { x: f32x4::load_array_ref(simd, x), y: f32x4::load_array_ref(simd, y), z: f32x4::load_array_ref(simd, z) }
}

/// Whether rays are in a box within their `reach`, given how far they are from its `near` sides and its `far` ones.
#[inline(always)]
fn enters<S: Simd, V: Floats<S>>(near: Vec3Of<V>, far: Vec3Of<V>, reach: V) -> V::Mask {
    let entry = max(max(near.x, V::splat(reach.token(), 0.0)), max(near.y, near.z));
    let exit = min(min(far.x, reach), min(far.y, far.z));
    // The margin covers the rounding of the products (Ize 2013).
    entry.simd_le(exit * 1.000_001)
}

#[cfg(test)]
mod tests {
    use anim_math::simd::{LANES, SimdLevel};
    use anim_math::{Bounds, Random};
    use fearless_simd::dispatch;

    use super::*;
    use crate::rays::tree::LEAF;

    #[test]
    fn rays_together_and_alone_come_to_every_box_that_they_pass_through() {
        let mut random = Random::new(5);
        let boxes: Vec<Bounds> = (0..300).map(|_| Bounds::around([random.in_cube()]).grown(0.1)).collect();
        let tree = Tree::new(boxes.iter().copied(), LEAF, |index| boxes[index]);
        for spread in [0.1, 0.1, 9.0, 9.0] {
            let way = random.in_cube();
            dispatch!(SimdLevel::best().token(), simd => {
                let origin = Vec3Lanes::from_fn(simd, |_| random.in_cube());
                let direction = Vec3Lanes::from_fn(simd, |_| (way + way * random.in_cube() * spread).normalize());
                let reach = Lanes::splat(simd, 1.0);
                let mut walk = tree.walk(origin, direction, reach);
                assert_eq!(walk.is_coherent, spread < 1.0);
                let together: Vec<usize> = std::iter::from_fn(|| walk.next_leaf(reach)).flatten().collect();
                for lane in 0..LANES {
                    let mut alone = Vec::new();
                    walk.alone(lane, 1.0, |things, _| alone.extend(things));
                    let points = (0..50).map(|step| origin.lane(lane) + direction.lane(lane) * (step as f32 / 50.0));
                    let is_passed = |&thing: &usize| points.clone().any(|point| tree.things[thing].distance_squared(point) == 0.0);
                    assert!((0..boxes.len()).filter(is_passed).all(|thing| alone.contains(&thing) && together.contains(&thing)));
                    assert!(alone.len() < boxes.len() / 3);
                }
            });
        }
    }
}
