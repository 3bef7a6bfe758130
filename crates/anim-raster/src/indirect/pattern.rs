//! The fixed directions along which light is gathered: sunflower spirals, about +Y.

use std::f32::consts::TAU;

use anim_math::Vec3;
use anim_math::simd::LANES;

/// The golden angle, in turns.
const GOLDEN: f32 = 0.381_966;

/// Neighbouring probes have different sets of directions, which together make one finer set (Keller and Heidrich 2001).
pub(super) const SETS: usize = 4;

/// The rays of a probe in a still picture, and in each instant of an exposure, whose instants make up the rest.
const RAYS: usize = 32;
const RAYS_IN_MOTION: usize = 16;

/// The rays of a probe's matt part are halved for each of these that the light which they gather is fainter than.
const FAINT: [f32; 2] = [0.15, 0.06];

#[derive(Debug)]
pub(crate) struct Patterns {
    /// Each probe's set.
    pub(super) probes: [Vec<Sample>; SETS],
    /// The same for its matt part.
    pub(super) matt: [Vec<Sample>; SETS],
    /// For a block that has no probes, a direction for each lane, in sets likewise.
    pub(super) blocks: [[Sample; LANES]; SETS],
    /// The tilts of the facets that a pixel's samples see.
    pub(super) facets: [Vec3; SETS],
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Sample {
    /// These are spread as the cosine is.
    pub(super) direction: Vec3,
    /// Another, for the way on from what that meets.
    pub(super) onwards: Vec3,
    /// These are spread as the slopes of GGX's facets are, at an `α` of 1.
    pub(super) tilt: Vec3,
}

impl Patterns {
    /// Those for one `instant` of an exposure, or for a still picture. `light` is the most that a matt surface gathers.
    pub(crate) fn new(instant: Option<u32>, light: f32) -> Self {
        let turn = instant.map_or(0.0, |instant| instant as f32 * 0.173);
        let rays = if instant.is_some() { RAYS_IN_MOTION } else { RAYS };
        let matt_rays = rays >> FAINT.iter().filter(|&&faint| light < faint).count();
        let sample = |set: usize, index: usize, count: usize| {
            let share = (index as f32 + (set as f32 + 0.5) / SETS as f32) / count as f32;
            let turns = index as f32 * GOLDEN + [0.0, 0.5, 0.25, 0.75][set] + turn;
            let order = (index * SETS + set) as f32;
            Sample {
                direction: by_cosine(share, turns),
                onwards: by_cosine((order * 0.754_877_7 + 0.5).fract(), order * 0.569_840_3 + turn),
                tilt: outwards(turns) * (share / (1.02 - share)).sqrt(),
            }
        };
        Self {
            probes: std::array::from_fn(|set| (0..rays).map(|index| sample(set, index, rays)).collect()),
            matt: std::array::from_fn(|set| (0..matt_rays).map(|index| sample(set, index, matt_rays)).collect()),
            blocks: std::array::from_fn(|set| std::array::from_fn(|index| sample(set, index, LANES))),
            facets: std::array::from_fn(|set| outwards(set as f32 / SETS as f32 + 0.1 + turn) * 0.7),
        }
    }
}

fn outwards(turns: f32) -> Vec3 {
    let (z, x) = libm::sincosf(turns * TAU);
    Vec3::new(x, 0.0, z)
}

/// Malley's method: a point of a disc, within which is this `share` of its area, lifted on to the hemisphere.
fn by_cosine(share: f32, turns: f32) -> Vec3 {
    outwards(turns) * share.sqrt() + Vec3::Y * (1.0 - share).sqrt()
}
