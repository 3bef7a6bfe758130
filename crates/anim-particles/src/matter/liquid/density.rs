//! Each particle's density and its gradients, for one substep. Distances are in spacings.

use anim_math::simd::{HalfBlock, OCTET, Octet, OctetMask, SimdLevel, Vec3Octet, max, min, set_lanes};
use anim_math::{Random, Vec3};
use fearless_simd::{dispatch, prelude::*};
use fearless_simd_macros::simd;
use rayon::prelude::*;

use super::kernel::{self, OWN_DENSITY, WALL_REACH};
use super::neighbours::{MOST_NEIGHBOURS, Neighbours, PATCH};
use crate::chunks::first_of_octet;
use crate::colliders::Obstacles;
use crate::quads::{self, Quad};

/// Particles pack more tightly against a flat wall than among each other, so it is taken to be this much nearer.
const WALL_MARGIN: f32 = 0.03;

/// A wall's weight in the Laplacian, for each unit of density that it adds. That is 2 at half a spacing.
const NO_SLIP: f32 = 12.5;

/// Where the vacant row is.
pub(super) const FAR: Quad = [1e12, 0.0, 0.0, 0.0];

/// Eight particles.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Drops {
    /// The density above that at rest, as a share.
    pub(super) excess: HalfBlock,
    /// The gradient of the density, by the particle's own position.
    pub(super) gradient: [HalfBlock; 3],
    /// The inverse of the sum of the squares of all the density's gradients, each times its particle's lightness.
    pub(super) firmness: HalfBlock,
    /// The rate at which moving walls add to the density, in m/s.
    pub(super) squeeze: HalfBlock,
    /// The sum of the neighbours' weights.
    pub(super) weights: HalfBlock,
    /// The mass of the bath's lightest particle, over this one's.
    pub(super) lightness: HalfBlock,
}

/// A wall that may rub on a particle of a patch.
#[derive(Clone, Copy, Debug)]
pub(super) struct Rub {
    pub(super) drop: usize,
    pub(super) normal: Vec3,
    pub(super) velocity: Vec3,
    /// The most velocity that a unit of pressure lets it take.
    pub(super) friction_limit: f32,
    /// Its weight in the particle's Laplacian, by which the liquid does not slip on it.
    pub(super) weight: f32,
}

/// Consecutive particles.
#[derive(Clone, Debug, Default)]
pub(super) struct Patch {
    pub(super) neighbours: Neighbours,
    pub(super) drops: Vec<Drops>,
    /// Beside the ranks: each neighbour's part of the particle's gradient, and its weight in the particle's Laplacian.
    pub(super) gradients: Vec<[HalfBlock; 3]>,
    pub(super) weights: Vec<HalfBlock>,
    pub(super) rubs: Vec<Rub>,
}

pub(super) struct Site<'a> {
    /// By row: the position in metres, and the lightness.
    pub(super) points: &'a [Quad],
    /// By row, the place of its liquid among the `obstacles`.
    pub(super) owners: &'a [u32],
    pub(super) obstacles: &'a [Obstacles],
    pub(super) spacing: f32,
}

pub(super) fn measure(level: SimdLevel, site: &Site<'_>, patches: &mut [Patch]) {
    let task =
        |(index, patch): (usize, &mut Patch)| dispatch!(level.token(), simd => fill(simd, site, index * PATCH, patch));
    patches.par_iter_mut().enumerate().for_each(task);
}

#[simd]
fn fill<S: Simd>(simd: S, site: &Site<'_>, first: usize, patch: &mut Patch) {
    let Patch { neighbours, drops: all, gradients, weights, rubs } = patch;
    let mut lightnesses = [HalfBlock::default(); MOST_NEIGHBOURS];
    all.clear();
    rubs.clear();
    gradients.resize(neighbours.ranks.len(), Default::default());
    weights.resize(neighbours.ranks.len(), Default::default());
    for (row, range) in (first..).step_by(OCTET).zip(neighbours.ranges()) {
        let lightness = quads::load(simd, site.points, row / OCTET).1;
        let terms = (&mut gradients[range.clone()], &mut weights[range.clone()]);
        let mut drops = weigh(simd, site, row, &neighbours.ranks[range], terms, &mut lightnesses);
        drops.lightness.store(lightness);

        let owners = &site.owners[row..site.owners.len().min(row + OCTET)];
        let mut left = first_of_octet(simd, owners.len());
        while let Some(lane) = set_lanes(left).next() {
            let is_alike = |bits: u64, own: &u32| bits << 1 | u64::from(*own == owners[lane]);
            let lanes = OctetMask::from_bitmask(simd, owners.iter().rev().fold(0, is_alike));
            add_walls(simd, site, row, lanes, &mut drops, rubs);
            left &= !lanes;
        }

        let gradient = Vec3Octet::load_halves(simd, drops.gradient.each_ref());
        let one = Octet::splat(simd, 1.0);
        // In a heap more neighbours push at once than the pressure solve allows for.
        let crowding = max(drops.excess.load(simd), one);
        let squares = crowding * (drops.firmness.load(simd) + gradient.dot(gradient) * lightness);
        drops.firmness.store(one / max(squares, lightness * 0.1 + 1e-12));
        all.push(drops);
    }
}

/// The octet from `row` on, without walls. Its `firmness` is, so far, the neighbours' part of the sum of squares.
#[inline(always)]
fn weigh<S: Simd>(
    simd: S,
    site: &Site<'_>,
    row: usize,
    ranks: &[[u32; OCTET]],
    (gradients, weights): (&mut [[HalfBlock; 3]], &mut [HalfBlock]),
    lightnesses: &mut [HalfBlock],
) -> Drops {
    let position = quads::load(simd, site.points, row / OCTET).0;
    let zero = Octet::splat(simd, 0.0);
    let mut density = zero;
    let mut squares = zero;
    let mut total = zero;
    let mut sum = Vec3Octet::splat(simd, Vec3::ZERO);
    // The offsets wait where the gradients will be. In one loop the chain of operations is too long to overlap.
    for (((others, offset), distance), lightness) in
        ranks.iter().zip(&mut *gradients).zip(&mut *weights).zip(&mut *lightnesses)
    {
        let other = quads::fetch(simd, site.points, others);
        let mut towards = (other.0 - position) * (1.0 / site.spacing);
        let mut squared = towards.dot(towards);
        let is_shared = squared.simd_lt(1e-12);
        if is_shared.any_true() {
            std::hint::cold_path();
            towards += Vec3Octet::from_fn(simd, |lane| parting(row + lane, others[lane] as usize)).masked(is_shared);
            squared = towards.dot(towards);
        }
        towards.store_halves(offset.each_mut());
        distance.store(squared.sqrt());
        lightness.store(other.1);
    }
    for ((gradient, weight), lightness) in gradients.iter_mut().zip(weights).zip(lightnesses) {
        let towards = Vec3Octet::load_halves(simd, gradient.each_ref());
        let length = weight.load(simd);
        let (value, slope) = kernel::value_and_slope(simd, length);
        let share = slope / length;
        let own = towards * share;
        let smoothing = min(share + share, Octet::splat(simd, 0.9));
        density += value;
        squares += slope * slope * lightness.load(simd);
        total += smoothing;
        sum += own;
        own.store_halves(gradient.each_mut());
        weight.store(smoothing);
    }
    let mut drops = Drops::default();
    drops.excess.store(density + (OWN_DENSITY - 1.0));
    sum.store_halves(drops.gradient.each_mut());
    drops.firmness.store(squares);
    drops.weights.store(total);
    drops
}

/// Two particles at one place part along a line that both agree on.
fn parting(row: usize, other: usize) -> Vec3 {
    Random::new((row + other) as u64).in_cube() * if row < other { 1e-3 } else { -1e-3 }
}

/// Each wall counts as liquid at rest, or the particles beside it would crowd together and the whole would shrink. The
/// `lanes` of the octet from `row` on are of one liquid.
#[inline(always)]
fn add_walls<S: Simd>(
    simd: S,
    site: &Site<'_>,
    row: usize,
    lanes: OctetMask<S>,
    drops: &mut Drops,
    rubs: &mut Vec<Rub>,
) {
    let zero = Octet::splat(simd, 0.0);
    let (position, lightness) = quads::load(simd, site.points, row / OCTET);
    let owner = site.owners[row + lanes.to_bitmask().trailing_zeros() as usize];
    // The share of the kernel that earlier walls have left, so that a corner is not counted twice.
    let mut open = Octet::splat(simd, 1.0);
    site.obstacles[owner as usize].visit_walls_of(
        simd,
        lanes,
        position,
        WALL_REACH * site.spacing,
        #[inline(always)]
        |walls| {
            let (value, slope) = kernel::of_wall(simd, walls.distance * (1.0 / site.spacing) - WALL_MARGIN);
            let value = walls.lanes.select(value * open, zero);
            let slope = walls.lanes.select(slope * open, zero);
            drops.excess.store(drops.excess.load(simd) + value);
            let gradient = Vec3Octet::load_halves(simd, drops.gradient.each_ref()) - walls.normal * slope;
            gradient.store_halves(drops.gradient.each_mut());
            drops
                .squeeze
                .store(drops.squeeze.load(simd) + walls.lanes.select(walls.normal.dot(walls.velocity) * slope, zero));
            if walls.friction > 0.0 {
                let friction_limit = slope * lightness * walls.friction;
                for lane in set_lanes(walls.lanes) {
                    rubs.push(Rub {
                        drop: row % PATCH + lane,
                        normal: walls.normal.lane(lane),
                        velocity: walls.velocity.lane(lane),
                        friction_limit: friction_limit[lane],
                        weight: NO_SLIP * value[lane],
                    });
                }
            }
            open -= value;
        },
    );
}
