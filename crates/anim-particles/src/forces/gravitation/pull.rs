//! The pull of bodies and of clumps on a block of targets.
//!
//! Each lane is a target, and adds up its sources in their order.

use anim_math::simd::{LANES, Native, Vec3Native, Vec3Of, registers};
use anim_math::{Block, Bounds, Vec3};
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::Body;
use super::tree::Clump;

/// Up to a block of bodies, and the accelerations that they have been given so far.
#[derive(Clone, Copy)]
pub(super) struct Targets {
    positions: [Block; 3],
    sums: [Block; 3],
    pub(super) bounds: Bounds,
    count: usize,
}

impl Targets {
    pub(super) const NONE: Self =
        Self { positions: [Block([0.0; LANES]); 3], sums: [Block([0.0; LANES]); 3], bounds: Bounds::EMPTY, count: 0 };

    pub(super) fn new(bodies: &[Body]) -> Self {
        let along = |axis: usize| Block(std::array::from_fn(|lane| bodies[lane.min(bodies.len() - 1)].position[axis]));
        let bounds = Bounds::around(bodies.iter().map(|body| body.position));
        Self { positions: [0, 1, 2].map(along), bounds, count: bodies.len(), ..Self::NONE }
    }

    pub(super) fn pulls(&self) -> impl Iterator<Item = Vec3> {
        (0..self.count).map(|lane| Vec3::from(self.sums.each_ref().map(|sum| sum.0[lane])))
    }
}

/// A clump, with the constants of the expansion folded in.
#[derive(Clone, Copy, Default)]
pub(super) struct Quadrupole {
    center: Vec3,
    mass: f32,
    /// Three times the clump's.
    squares: Vec3,
    products: Vec3,
    /// Half the sum of `squares`.
    trace: f32,
}

impl From<&Clump> for Quadrupole {
    #[inline(always)]
    fn from(&Clump { center, mass, squares, products }: &Clump) -> Self {
        Self { center, mass, squares: squares * 3.0, products: products * 3.0, trace: squares.element_sum() * 1.5 }
    }
}

#[inline(always)]
pub(super) fn softened_square<S: Simd>(towards: Vec3Native<S>, softening_squared: f32) -> Native<S> {
    (towards.x * towards.x + towards.y * towards.y) + (towards.z * towards.z + softening_squared)
}

/// The two slow results that the law needs. Neither waits for the other.
#[derive(Clone, Copy)]
pub(super) struct Distance<S: Simd> {
    length: Native<S>,
    inverse_square: Native<S>,
}

impl<S: Simd> Distance<S> {
    #[inline(always)]
    pub(super) fn new(simd: S, squared: Native<S>) -> Self {
        Self { inverse_square: Native::<S>::splat(simd, 1.0) / squared, length: squared.sqrt() }
    }

    #[inline(always)]
    pub(super) fn unit(simd: S) -> Self {
        Self::new(simd, Native::<S>::splat(simd, 1.0))
    }

    #[inline(always)]
    pub(super) fn inverse_cube(self) -> Native<S> {
        self.inverse_square * self.length * self.inverse_square
    }
}

/// Something that pulls.
pub(super) trait Source {
    fn center(&self) -> Vec3;
    fn pull<S: Simd>(&self, towards: Vec3Native<S>, distance: Distance<S>) -> Vec3Native<S>;
}

impl Source for Body {
    #[inline(always)]
    fn center(&self) -> Vec3 {
        self.position
    }

    #[inline(always)]
    fn pull<S: Simd>(&self, towards: Vec3Native<S>, distance: Distance<S>) -> Vec3Native<S> {
        towards * (distance.inverse_cube() * self.mass)
    }
}

impl Source for Quadrupole {
    #[inline(always)]
    fn center(&self) -> Vec3 {
        self.center
    }

    /// The softened law to second order. With s² = |r|² + softening², w = r / s² and moments Q:
    /// a = m / s³ (r (1 + 7.5 w·Qw - 1.5 tr Q / s²) - 3 Qw).
    #[inline(always)]
    fn pull<S: Simd>(&self, towards: Vec3Native<S>, distance: Distance<S>) -> Vec3Native<S> {
        let (Self { mass, squares, products, trace, .. }, w) = (*self, towards * distance.inverse_square);
        let spread = Vec3Of {
            x: w.x * squares.x + w.y * products.x + w.z * products.z,
            y: w.x * products.x + w.y * squares.y + w.z * products.y,
            z: w.x * products.z + w.y * products.y + w.z * squares.z,
        };
        let radial = w.dot(spread) * 2.5 - (distance.inverse_square * trace - 1.0);
        (towards * radial - spread) * (distance.inverse_cube() * mass)
    }
}

/// Adds the pull of `sources` to every target.
///
/// As in the sum over all pairs, three sources are in hand at once, each at its own stage.
#[simd]
pub(super) fn add<S: Simd, T: Source>(simd: S, targets: &mut Targets, sources: &[T], softening_squared: f32) {
    /// Sources from one stage to the next.
    const LAG: usize = 4;
    let (Some(last), one) = (sources.len().checked_sub(1), Native::<S>::splat(simd, 1.0)) else { return };
    for lanes in registers::<S>().take(targets.count.div_ceil(Native::<S>::LEN)) {
        let position = Vec3Of::load_native(simd, targets.positions.each_ref(), &lanes);
        let mut stages = [(one, Distance::unit(simd)); LAG];
        for (index, (squared, distance)) in stages.iter_mut().enumerate() {
            let (first, second) = (sources[last.min(index)].center(), sources[last.min(index + LAG)].center());
            *distance =
                Distance::new(simd, softened_square::<S>(Vec3Of::splat(simd, first) - position, softening_squared));
            *squared = softened_square::<S>(Vec3Of::splat(simd, second) - position, softening_squared);
        }
        let mut sum = Vec3Of::splat(simd, Vec3::ZERO);
        for (index, source) in sources.iter().enumerate() {
            let ((squared, distance), later) = (&mut stages[index % LAG], sources[last.min(index + 2 * LAG)].center());
            let ready = std::mem::replace(distance, Distance::new(simd, *squared));
            *squared = softened_square::<S>(Vec3Of::splat(simd, later) - position, softening_squared);
            sum += source.pull(Vec3Of::splat(simd, source.center()) - position, ready);
        }
        (Vec3Of::load_native(simd, targets.sums.each_ref(), &lanes) + sum)
            .store_native(targets.sums.each_mut(), &lanes);
    }
}
