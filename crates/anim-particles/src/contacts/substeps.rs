//! The substep controller: how finely a step is cut.
//!
//! A contact is a spring of stiffness `m / h²`, so the substep `h` decides how far a pile's weight presses its spheres
//! together. It is set by the mean of that deflection, and by the speed of impacts when many spheres have them. What
//! only a few spheres do is left to `impacts`.

use anim_math::Vec3;
use bytemuck::{Pod, Zeroable};
use fearless_simd::{f32x8, prelude::*};

use super::batches::RowSpheres;
use super::regions::Merge;
use super::spheres::Span;
use crate::Material;

/// The most substeps in a 240th of a second.
const MOST_SUBSTEPS: f32 = 32.0;

/// The pairs are listed afresh at least once in this many substeps.
const LONGEST_SEGMENT: f32 = 16.0;

/// How many radii spheres may close in a segment when many strike something. Their pairs were listed for the paths that
/// they had before.
const CLOSING_PER_SEGMENT: f32 = 0.5;

/// How far a sphere may fall from rest in one substep, in radii.
const FALL_PER_SUBSTEP: f32 = 0.01;

/// The mean deflection of the pairs that keep a force, in radii.
const MEAN_DEFLECTION: f32 = 0.02;

/// The same for a load that passes in a step or two, as in a landing.
const PASSING_DEFLECTION: f32 = 0.06;

/// The deepest that any one pair may stay deflected, in radii.
const DEEPEST_DEFLECTION: f32 = 0.3;

/// How far spheres may close in one substep when many strike each other, in radii.
const CLOSING_PER_SUBSTEP: f32 = 0.35;

/// The same when many arrive at a collider.
const ARRIVAL_PER_SUBSTEP: f32 = 0.2;

/// Impacts count in full when each sphere has this many a second.
const MANY_IMPACTS: f32 = 12.0;

/// In how many seconds the rate of substeps can fall by about two thirds. The large forces of a short substep would
/// throw spheres about if the next one were much longer.
const EASING: f32 = 0.008;

/// All that is the same for every contact in a substep.
pub(super) struct Substep<'a> {
    pub(super) seconds: f32,
    /// The seconds of the segment that come after it.
    pub(super) later: f32,
    /// Spheres that meet slower than this do not bounce.
    pub(super) resting_speed: f32,
    /// A smaller sphere counts as this large when its motion is judged.
    pub(super) least_radius: f32,
    pub(super) has_sleepers: bool,
    /// The material of every colliding system, if they all have the same.
    pub(super) common: Option<Material>,
    /// The material of each system, by its index.
    pub(super) materials: &'a [Material],
}

impl Substep<'_> {
    #[inline(always)]
    pub(super) fn material(&self, span: &Span<'_>, slots: [usize; 2]) -> Material {
        self.common.unwrap_or_else(|| {
            let [first, second] = slots.map(|slot| self.materials[span.owners[slot] as usize]);
            first.meeting(second)
        })
    }

    /// One coefficient of each pair's material.
    #[inline(always)]
    pub(super) fn coefficient<S: Simd>(
        &self,
        simd: S,
        span: &Span<'_>,
        [firsts, seconds]: RowSpheres<'_>,
        of: impl Fn(Material) -> f32,
    ) -> f32x8<S> {
        match self.common {
            Some(material) => f32x8::splat(simd, of(material)),
            None => {
                f32x8::from_fn(simd, |lane| of(self.material(span, [firsts[lane] as usize, seconds[lane] as usize])))
            }
        }
    }
}

/// How hard the contacts worked in a substep. Lengths are in radii.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Strain {
    /// How many pairs keep a force.
    pub(super) loaded: u32,
    /// The sum of their deflections, and the greatest that lasts.
    pub(super) deflection: f32,
    pub(super) deepest: f32,
    pub(super) impacts: u32,
    /// The sum of the impacts' speeds.
    pub(super) closing: f32,
    /// How many spheres need another round.
    pub(super) hard_knocks: u32,
    /// Whether any sphere was deflected.
    pub(super) has_deflected: bool,
}

impl Strain {
    #[inline(always)]
    pub(super) fn note_impact(&mut self, closing: f32) {
        self.impacts += 1;
        self.closing += closing.min(1e5);
    }

    /// The mean speed of the impacts that `spheres` had in `seconds`; less, if they were few.
    pub(super) fn common_closing(&self, spheres: usize, seconds: f32) -> f32 {
        self.closing / (self.impacts as f32).max(MANY_IMPACTS * seconds * spheres as f32).max(1.0)
    }
}

impl Merge for Strain {
    fn merge(self, other: Self) -> Self {
        Self {
            loaded: self.loaded + other.loaded,
            deflection: self.deflection + other.deflection,
            deepest: self.deepest.max(other.deepest),
            impacts: self.impacts + other.impacts,
            closing: self.closing + other.closing,
            hard_knocks: self.hard_knocks + other.hard_knocks,
            has_deflected: self.has_deflected | other.has_deflected,
        }
    }
}

/// Rates are in substeps a second.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Controller {
    rate: f32,
    /// The speed of recent impacts in radii a second, as far as many spheres have had them.
    closing: f32,
    /// The least rate that the deflections have called for in this step, and in each of the few before. An impact is
    /// over sooner than that, so only a lasting load counts.
    loads: [f32; 3],
    /// How many pairs kept a force in the last substep, for each sphere.
    density: f32,
    /// That of the last step.
    gravity: Vec3,
    /// The length of the last substep.
    pub(super) last_seconds: f32,
}

impl Controller {
    /// Calls for enough substeps to bear the spheres' own weight.
    pub(super) fn bear(&mut self, acceleration: f32, radius: f32) {
        self.call_for((acceleration / (FALL_PER_SUBSTEP * radius)).sqrt());
    }

    /// Calls for enough substeps for spheres whose `arrival` at colliders is at so many radii a second. A collider
    /// stops a sphere after its pairs have been solved, so the one behind it sinks in for a whole substep.
    pub(super) fn brace(&mut self, arrival: f32) {
        self.closing = self.closing.max(arrival);
        self.call_for(arrival / ARRIVAL_PER_SUBSTEP);
    }

    /// Whether enough spheres press on each other, and not only on colliders, to make a mass that could be crushed.
    pub(super) fn is_dense(&self) -> bool {
        self.density > 0.125
    }

    /// Takes in what a substep of `seconds` found.
    pub(super) fn observe(&mut self, strain: &Strain, spheres: usize, seconds: f32) {
        self.rate /= 1.0 + seconds / EASING;
        let closing = strain.common_closing(spheres, seconds);
        self.closing = closing.max(self.closing / (1.0 + seconds / EASING));
        self.call_for(closing / CLOSING_PER_SUBSTEP);
        // A few pairs that are awake in a pile that sleeps are not the pile.
        let mean = strain.deflection / (strain.loaded as f32).max(0.25 * spheres as f32);
        self.call_for((mean / PASSING_DEFLECTION).sqrt() / seconds);
        let excess = (mean / MEAN_DEFLECTION).max(strain.deepest / DEEPEST_DEFLECTION);
        self.loads[0] = self.loads[0].min(excess.sqrt() / seconds);
        self.call_for(self.loads.into_iter().fold(f32::MAX, f32::min));
        self.density = strain.loaded as f32 / spheres as f32;
        self.last_seconds = seconds;
    }

    /// If `gravity` has suddenly let go, returns the share of it that is left.
    pub(super) fn begin_step(&mut self, gravity: Vec3) -> Option<f32> {
        self.loads.rotate_right(1);
        self.loads[0] = f32::MAX;
        let before = std::mem::replace(&mut self.gravity, gravity);
        Some(gravity.dot(before) / before.length_squared()).filter(|&share| share < 0.9).map(|share| share.max(0.0))
    }

    fn call_for(&mut self, rate: f32) {
        self.rate = self.rate.max(rate).min(MOST_SUBSTEPS * 240.0);
    }

    /// The substeps for `seconds`.
    pub(super) fn substeps(&self, seconds: f32) -> f32 {
        (self.rate * seconds - 0.05).ceil().max(1.0)
    }

    /// The segments for `seconds`: the parts of a step for each of which pairs are listed.
    pub(super) fn segments(&self, seconds: f32) -> f32 {
        let substeps = self.substeps(seconds);
        (substeps / LONGEST_SEGMENT).max(self.closing * seconds / CLOSING_PER_SEGMENT - 0.05).ceil().min(substeps)
    }
}
