//! Each particle's density and its gradients, for one substep. Distances are in spacings.

use anim_math::simd::{LANES, Lanes, SimdLevel, Vec3Lanes, min, set_lanes, sum_of_lanes};
use anim_math::{Random, Vec3};
use fearless_simd::{dispatch, f32x4, prelude::*};
use fearless_simd_macros::simd;
use rayon::prelude::*;

use super::kernel::{self, OWN_DENSITY, WALL_REACH};
use super::neighbours::{GROUP, MOST_NEIGHBOURS, Neighbours, PATCH};
use crate::colliders::Obstacles;

/// Particles pack more tightly against a flat wall than among each other, so it is taken to be this much nearer.
const WALL_MARGIN: f32 = 0.03;

/// Where the row after the last particle is.
pub(super) const FAR: [f32; 4] = [1e12, 0.0, 0.0, 0.0];

/// For each of a group of neighbours: the gradient of the particle's density by its own position, and then the weight
/// in its Laplacian.
pub(super) type Terms = [[f32; 4]; GROUP];

#[derive(Clone, Copy, Debug)]
pub(super) struct Drop {
    /// Its density above that at rest, as a share.
    pub(super) excess: f32,
    /// Of its density, by its own position.
    pub(super) gradient: Vec3,
    /// The inverse of the sum of the squares of all its density's gradients.
    pub(super) firmness: f32,
    /// The rate at which moving walls add to its density, in m/s.
    pub(super) squeeze: f32,
    /// The sum of its neighbours' weights.
    pub(super) weights: f32,
}

/// A wall that may rub on a particle of a patch.
#[derive(Clone, Copy, Debug)]
pub(super) struct Rub {
    pub(super) drop: usize,
    pub(super) normal: Vec3,
    pub(super) velocity: Vec3,
    /// The most velocity that a unit of pressure lets it take.
    pub(super) grip: f32,
}

/// Consecutive particles.
#[derive(Clone, Debug, Default)]
pub(super) struct Patch {
    pub(super) neighbours: Neighbours,
    pub(super) drops: Vec<Drop>,
    /// Beside the neighbours' groups.
    pub(super) terms: Vec<Terms>,
    pub(super) rubs: Vec<Rub>,
}

pub(super) struct Site<'a> {
    /// In metres, by row.
    pub(super) points: &'a [[f32; 4]],
    pub(super) obstacles: &'a Obstacles,
    pub(super) spacing: f32,
}

pub(super) fn measure(level: SimdLevel, site: &Site<'_>, patches: &mut [Patch]) {
    let task =
        |(index, patch): (usize, &mut Patch)| dispatch!(level.token(), simd => fill(simd, site, index * PATCH, patch));
    patches.par_iter_mut().enumerate().for_each(task);
}

#[simd]
fn fill<S: Simd>(simd: S, site: &Site<'_>, first: usize, patch: &mut Patch) {
    let neighbours = std::mem::take(&mut patch.neighbours);
    let mut offsets = [[[0.0; 4]; GROUP]; MOST_NEIGHBOURS / GROUP + 4];
    patch.drops.clear();
    patch.rubs.clear();
    // A block's worth of terms is written at a time, and may reach past a particle's own.
    patch.terms.resize(neighbours.groups.len() + 4, Terms::default());
    for (row, range) in (first..).zip(neighbours.ranges()) {
        let (own, groups) = (f32x4::load_array_ref(simd, &site.points[row]), &neighbours.groups[range.clone()]);
        for (offsets, group) in offsets.iter_mut().zip(groups) {
            for (offset, &other) in offsets.iter_mut().zip(group) {
                (f32x4::load_array_ref(simd, &site.points[other as usize]) - own).store_array(offset);
            }
        }
        offsets[groups.len()..][..3].fill([FAR; GROUP]);
        let blocks = &offsets.as_chunks().0[..groups.len().div_ceil(4)];
        let drop = weigh(
            simd,
            blocks,
            (row, groups.as_flattened()),
            site.spacing,
            patch.terms[range.start..].as_chunks_mut().0,
        );
        let drop = add_walls(site, Vec3::from_slice(&site.points[row]), drop, patch);
        patch.drops.push(drop);
    }
    patch.neighbours = neighbours;
}

/// Its `firmness` is, so far, the sum of the squares of the gradients by its neighbours' positions.
#[inline(always)]
fn weigh<S: Simd>(
    simd: S,
    offsets: &[[Terms; 4]],
    (row, others): (usize, &[u32]),
    spacing: f32,
    terms: &mut [[Terms; 4]],
) -> Drop {
    let zero = Lanes::splat(simd, 0.0);
    let (mut density, mut squares, mut weights, mut sum) = (zero, zero, zero, Vec3Lanes::splat(simd, Vec3::ZERO));
    for (block, ([a, b, c, d], terms)) in offsets.iter().zip(terms).enumerate() {
        let (a, b) = (Lanes::from_slice(simd, a.as_flattened()), Lanes::from_slice(simd, b.as_flattened()));
        let (c, d) = (Lanes::from_slice(simd, c.as_flattened()), Lanes::from_slice(simd, d.as_flattened()));
        let ((xz, yw), (more_xz, more_yw)) = (a.deinterleave(b), c.deinterleave(d));
        let ((x, z), y) = (xz.deinterleave(more_xz), yw.unzip_low(more_yw));
        let mut towards = Vec3Lanes { x, y, z } * (1.0 / spacing);
        for lane in set_lanes(towards.dot(towards).simd_lt(1e-12)) {
            // Two at one place part along a line that both agree on.
            let other = others[block * LANES + lane] as usize;
            let way = Random::new((row + other) as u64).in_cube() * 1e-3;
            towards.set_lane(lane, if row < other { way } else { -way });
        }
        let length = towards.length();
        let (value, slope) = kernel::value_and_slope(simd, length);
        let share = slope / length;
        let (gradient, weight) = (towards * share, min(share * 2.0, zero + 0.9));
        (density, squares, weights, sum) = (density + value, squares + slope * slope, weights + weight, sum + gradient);
        let ((xz, more_xz), (yw, more_yw)) = (gradient.x.interleave(gradient.z), gradient.y.interleave(weight));
        let ((a, b), (c, d)) = (xz.interleave(yw), more_xz.interleave(more_yw));
        a.store_slice(terms[0].as_flattened_mut());
        b.store_slice(terms[1].as_flattened_mut());
        c.store_slice(terms[2].as_flattened_mut());
        d.store_slice(terms[3].as_flattened_mut());
    }
    Drop {
        excess: sum_of_lanes(density) + (OWN_DENSITY - 1.0),
        gradient: Vec3::new(sum_of_lanes(sum.x), sum_of_lanes(sum.y), sum_of_lanes(sum.z)),
        firmness: sum_of_lanes(squares),
        squeeze: 0.0,
        weights: sum_of_lanes(weights),
    }
}

/// Each wall counts as liquid at rest, or the particles beside it would crowd together and the whole would shrink.
#[inline(always)]
fn add_walls(site: &Site<'_>, point: Vec3, mut drop: Drop, patch: &mut Patch) -> Drop {
    // The share of the kernel that earlier walls have left, so that a corner is not counted twice.
    let mut open = 1.0;
    site.obstacles.visit_walls(
        point,
        WALL_REACH * site.spacing,
        #[inline(always)]
        |wall| {
            let (value, slope) = kernel::of_wall(wall.distance / site.spacing - WALL_MARGIN);
            let gradient = wall.normal * (-slope * open);
            (drop.excess, drop.gradient) = (drop.excess + value * open, drop.gradient + gradient);
            drop.squeeze -= gradient.dot(wall.velocity);
            if wall.friction > 0.0 {
                let grip = wall.friction * slope * open;
                patch.rubs.push(Rub { drop: patch.drops.len(), normal: wall.normal, velocity: wall.velocity, grip });
            }
            open *= 1.0 - value;
        },
    );
    // In a heap more neighbours push at once than the pressure solve allows for.
    let crowding = drop.excess.max(1.0);
    Drop { firmness: 1.0 / (crowding * (drop.firmness + drop.gradient.length_squared())).max(0.1), ..drop }
}
