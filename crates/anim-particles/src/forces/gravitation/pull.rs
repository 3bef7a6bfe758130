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
        let Self { mass, squares, products, trace, .. } = *self;
        let w = towards * distance.inverse_square;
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
            let first = sources[last.min(index)].center();
            let second = sources[last.min(index + LAG)].center();
            *distance =
                Distance::new(simd, softened_square::<S>(Vec3Of::splat(simd, first) - position, softening_squared));
            *squared = softened_square::<S>(Vec3Of::splat(simd, second) - position, softening_squared);
        }
        let mut sum = Vec3Of::splat(simd, Vec3::ZERO);
        for (index, source) in sources.iter().enumerate() {
            let (squared, distance) = &mut stages[index % LAG];
            let later = sources[last.min(index + 2 * LAG)].center();
            let ready = std::mem::replace(distance, Distance::new(simd, *squared));
            *squared = softened_square::<S>(Vec3Of::splat(simd, later) - position, softening_squared);
            sum += source.pull(Vec3Of::splat(simd, source.center()) - position, ready);
        }
        (Vec3Of::load_native(simd, targets.sums.each_ref(), &lanes) + sum)
            .store_native(targets.sums.each_mut(), &lanes);
    }
}

/// The pull on one target.
#[cfg(test)]
mod plain {
    use anim_math::Random;
    use anim_math::simd::SimdLevel;
    use fearless_simd::dispatch;

    use super::*;

    const SOFTENING_SQUARED: f32 = 0.01;

    fn pull(sources: &[Body], target: Vec3) -> Vec3 {
        let one = |source: &Body| {
            let squared = source.position.distance_squared(target) + SOFTENING_SQUARED;
            (source.position - target) * source.mass / (squared * squared.sqrt())
        };
        sources.iter().map(one).sum()
    }

    #[test]
    fn bodies_and_their_quadrupole_pull_as_the_sum_over_them_does() {
        let mut random = Random::new(4);
        let mut body = |center: Vec3| Body { position: center + random.in_cube() * 0.5, mass: 0.1, member: 0 };
        let targets: Vec<Body> = (0..13).map(|_| body(Vec3::new(6.0, 2.0, -3.0))).collect();
        // They are mirrored about the origin, so the expansion is wrong only in its fourth order.
        let halves = (0..5).map(|_| body(Vec3::ZERO));
        let sources: Vec<Body> = halves.flat_map(|own| [own, Body { position: -own.position, ..own }]).collect();
        let mean = |term: fn(Vec3) -> Vec3| sources.iter().map(|own| term(own.position) * own.mass).sum();
        let squares = mean(|at| at * at);
        let products = mean(|at| at * Vec3::new(at.y, at.z, at.x));
        let clump = Quadrupole::from(&Clump { center: Vec3::ZERO, mass: 1.0, squares, products });
        for level in SimdLevel::available() {
            let [mut exact, mut expanded] = [Targets::new(&targets); 2];
            dispatch!(level.token(), simd => {
                add(simd, &mut exact, &sources, SOFTENING_SQUARED);
                add(simd, &mut expanded, &[clump], SOFTENING_SQUARED);
            });
            for (target, got) in targets.iter().zip(exact.pulls().zip(expanded.pulls())) {
                let want = pull(&sources, target.position);
                assert!(got.0.distance(want) < 1e-5 * want.length() && got.1.distance(want) < 1e-4 * want.length());
            }
        }
    }
}
