//! Smoke as a volume: it absorbs light, scatters what reaches it through itself, and may glow (Max 1995).
//!
//! Its density is kept on a fine lattice, and the light that leaves it on one that is twice as coarse. It is drawn in a few
//! slabs, which are sorted among the other overlays.

use anim_math::glam::Vec4;
use anim_math::simd::{LANES, Lanes, Mask, Vec3Lanes, clamp_unit, max, min, set_lanes};
use anim_math::{Bounds, Vec2, Vec3};
use fearless_simd::{dispatch, prelude::*};
use fearless_simd_macros::simd;
use rayon::prelude::*;

use super::density::{Blob, Lattice};
use super::{Overlay, Shape};
use crate::lanes::{at_least, black, decay, rest};
use crate::projection::Projection;
use crate::shading::{Phase, Stage};
use crate::shadow::Detail;
use crate::tile::{Rect, Samples, Tile};
use crate::{Look, Particle, Swarm};

/// A cloud that needs more corners than this has cells of twice the size.
const MOST_CORNERS: usize = 16 << 20;

const SLABS: usize = 6;

/// The cells from one step of a ray to the next.
const STEP: f32 = 1.25;

/// The sky is looked at along these, which lean upwards.
const SKY: [Vec3; 5] = [
    Vec3::Y,
    Vec3::new(0.96, 0.28, 0.0),
    Vec3::new(-0.96, 0.28, 0.0),
    Vec3::new(0.0, 0.28, 0.96),
    Vec3::new(0.0, 0.28, -0.96),
];

pub(crate) struct Cloud {
    fine: Lattice,
    density: Vec<f32>,
    coarse: Lattice,
    /// The light that leaves each corner times its density, and that density.
    light: Vec<Vec4>,
    pub(crate) slabs: Vec<Overlay>,
}

impl Cloud {
    /// That of the swarm `source`, if it is a volume that is in sight.
    pub(crate) fn new(stage: &Stage<'_>, source: usize) -> Option<Self> {
        let swarm = &stage.view.swarms[source];
        let Look::Volume { cell } = swarm.look else { return None };
        let blobs = |least: f32| {
            (0..).zip(&swarm.particles).filter_map(move |(index, own)| Some((Blob::of(own, least)?, index, own)))
        };
        let bounds = |least: f32| blobs(least).map(|own| own.0.bounds()).reduce(Bounds::union);
        // Cells are never so small that one particle takes long to spread.
        let widest =
            swarm.particles.iter().map(|own| own.radius).filter(|radius| radius.is_finite()).fold(0.0, f32::max);
        let mut sizes = std::iter::successors(Some(cell.max(1e-9)), |cell| Some(2.0 * cell)).take(160);
        let fits = |&cell: &f32| {
            widest <= 5.0 * cell
                && bounds(1.5 * cell).is_none_or(|bounds| Lattice::around(bounds, cell).len() <= MOST_CORNERS)
        };
        let cell = sizes.find(fits)?;
        let fine = Lattice::around(bounds(1.5 * cell)?, cell);
        let slabs = slabs(stage.view.projection, bounds(1.5 * cell)?, cell, source as u32)?;
        let density = fine.spread(&Vec::from_iter(blobs(1.5 * cell).map(|own| (own.0, 1.0))), 0.0);

        let coarse = Lattice::around(bounds(3.5 * cell)?, 2.0 * cell);
        let spread = |value: &dyn Fn(usize, &Particle) -> Vec3| {
            coarse.spread(
                &Vec::from_iter(blobs(3.5 * cell).map(|(blob, index, own)| (blob, value(index, own).extend(1.0)))),
                Vec4::ZERO,
            )
        };
        let colors = spread(&|_, own| own.color.0);
        let glow = |index: usize, _: &Particle| swarm.glows.get(index).map_or(Vec3::ZERO, |glow| glow.0);
        let glows = if swarm.glows.is_empty() { Vec::new() } else { spread(&glow) };
        let shade = Shade { stage, swarm, lattice: &coarse, density: colors.iter().map(|own| own.w).collect() };
        let mut light = colors;
        light.par_chunks_mut(LANES).enumerate().with_min_len(64).for_each(|(chunk, corners)| {
            if corners.iter().any(|corner| corner.w > 0.0) {
                let lit = dispatch!(stage.view.level.token(), simd => shade.light(simd, chunk * LANES, corners.len()));
                for (index, (corner, lit)) in (chunk * LANES..).zip(corners.iter_mut().zip(lit)) {
                    let glow = glows.get(index).map_or(Vec3::ZERO, |glow| glow.truncate())
                        + swarm.material.emission.0 * corner.w;
                    *corner = (corner.truncate() * lit + glow * stage.gain).extend(corner.w);
                }
            }
        });
        Some(Self { fine, density, coarse, light, slabs })
    }

    /// The light of a `slab` at a block's pixels, its opacity, and the mean reversed depth of that. None if it is clear there.
    #[inline(always)]
    pub(super) fn march<S: Simd>(
        &self,
        simd: S,
        projection: &Projection,
        slab: &Overlay,
        tile: &Tile,
        block: usize,
    ) -> Option<(Vec3Lanes<S>, Lanes<S>, Lanes<S>)> {
        let zero = Lanes::splat(simd, 0.0);
        let sightlines = projection.sightlines(tile.pixel_centers(simd, block));
        let origin = sightlines.origin + Vec3Lanes::splat(simd, projection.eye - self.fine.origin);
        let way = sightlines.direction * sightlines.slant;
        let mut first = projection.reverse(zero + slab.reversed_depth[0]);
        let mut last = projection.reverse(zero + slab.reversed_depth[1]);
        let step = STEP * self.fine.cell;
        let (front, back) = (first[0], last[0]);
        for axis in 0..3 {
            let slope = way.along(axis) + 1e-20;
            let ends = [
                -origin.along(axis) / slope,
                (-origin.along(axis) + self.fine.counts[axis] as f32 * self.fine.cell) / slope,
            ];
            first = max(first, min(ends[0], ends[1]));
            last = min(last, max(ends[0], ends[1]));
        }
        let mut solids = [zero; 4];
        for (solid, samples) in solids.iter_mut().zip(&tile.reversed_depth) {
            *solid = min(projection.reverse(samples[block].load(simd)), zero + back);
        }
        last = min(last, max(max(solids[0], solids[1]), max(solids[2], solids[3])));
        let crosses = first.simd_lt(last);
        if !crosses.any_true() {
            return None;
        }

        let shift = Vec3Lanes::splat(simd, (self.fine.origin - self.coarse.origin) / self.coarse.cell);
        let mut light = black(simd);
        let mut alpha = zero;
        let mut moment = zero;
        let start = ((crosses.select(first, zero + back).reduce_min() - front) / step) as u32;
        let end = ((crosses.select(last, zero + front).reduce_max() - front) / step + 0.99) as u32;
        for depth in (start..end).map(|index| front + (index as f32 + 0.5) * step) {
            let place = (origin + way * depth) * (1.0 / self.fine.cell);
            let mut density = zero;
            let mut color = black(simd);
            let rough = place * 0.5 + shift;
            for lane in set_lanes(crosses & alpha.simd_lt(0.998)) {
                let Some(cell) = self.coarse.cell_of(rough.lane(lane)).filter(|&cell| self.light[cell].w > 0.0) else {
                    continue;
                };
                let Some(own) = self.fine.cell_of(place.lane(lane)) else { continue };
                density[lane] = self.fine.blend(&self.density, own, place.lane(lane));
                let sum = self.coarse.blend(&self.light, cell, rough.lane(lane));
                color.set_lane(lane, sum.truncate() / (sum.w + 1e-20));
            }
            if density.simd_gt(0.0).any_true() {
                let mut seen = zero;
                for solid in solids {
                    seen += clamp_unit((solid - depth) * (1.0 / step) + 0.5) * 0.25;
                }
                let share = rest(decay(density * sightlines.slant * step)) * seen * rest(alpha);
                light += color * share;
                moment += share * depth;
                alpha += share;
            }
        }
        alpha.simd_gt(0.0).any_true().then_some((
            light,
            alpha,
            projection.reverse(at_least(moment / (alpha + 1e-20), front)),
        ))
    }
}

/// The slabs of a cloud within `bounds`, each of a whole number of steps. None if it is out of sight.
fn slabs(projection: &Projection, bounds: Bounds, cell: f32, source: u32) -> Option<Vec<Overlay>> {
    let corners = bounds.corners().map(|corner| projection.to_view.transform_point3(corner));
    let seen = Bounds::around(corners);
    let near = projection.near?;
    let pixels = Bounds::around(corners.map(|corner| projection.project(corner).pixel.extend(0.0)));
    let [low, high] = if -seen.max.z > near {
        [pixels.min.truncate(), pixels.max.truncate()]
    } else {
        [Vec2::ZERO, 2.0 * projection.center]
    };
    let rect = Rect::covering(low, high, Samples::CENTER, projection.size).filter(|_| -seen.min.z > near)?;
    let step = STEP * cell;
    let front = ((-seen.max.z / step).floor() * step).max(near);
    let thickness = ((-seen.min.z - front) / (step * SLABS as f32)).ceil() * step;
    let slab = |index: usize| {
        let ends = [index, index + 1].map(|end| seen.center().with_z(-front - end as f32 * thickness));
        Overlay {
            shape: Shape::Slab,
            center: ends[0].midpoint(ends[1]),
            pixel: low,
            radius: 0.0,
            reversed_depth: ends.map(|end| projection.project(end).reversed_depth),
            axis: Vec2::ZERO,
            color: Vec3::ONE,
            opacity: 1.0,
            source,
            rect,
        }
    };
    Some((0..SLABS).map(slab).collect())
}

/// What finds the light inside a cloud.
struct Shade<'a> {
    stage: &'a Stage<'a>,
    swarm: &'a Swarm,
    lattice: &'a Lattice,
    density: Vec<f32>,
}

impl Shade<'_> {
    /// What white smoke sends to the eye from `count` corners, from the `first`.
    #[simd]
    fn light<S: Simd>(&self, simd: S, first: usize, count: usize) -> [Vec3; LANES] {
        if !self.swarm.is_lit() {
            return [Vec3::ONE; LANES];
        }
        let Self { stage, lattice, .. } = *self;
        let lanes =
            Mask::from_bitmask(simd, (0..count).map(|lane| u64::from(self.density[first + lane] > 0.0) << lane).sum());
        let places = Vec3Lanes::from_fn(simd, |lane| lattice.corner(first + lane));
        let position = places * lattice.cell + Vec3Lanes::splat(simd, lattice.origin - stage.view.projection.eye);
        let mut light = black(simd);
        for direction in SKY {
            let direction = Vec3Lanes::splat(simd, direction);
            let sky = stage.dome.mirrored(direction, Lanes::splat(simd, 1.0));
            light += sky * (self.through(places, direction, 1.6, lanes) * (1.0 / SKY.len() as f32));
        }
        for lamp in &stage.lamps {
            let (towards, color) = lamp.reaching(position, Detail::Solids, lanes);
            let phase = Phase::SMOKE.at(-towards.dot(stage.view.projection.towards(position)));
            light += color * (self.through(places, towards, 1.15, lanes) * phase);
        }
        std::array::from_fn(|lane| light.lane(lane))
    }

    /// The share of light that gets to `places` from `towards`. Each step is `growth` times the last.
    ///
    /// A part of it falls off more slowly, and stands for what has been scattered on the way (Wrenninge and others 2013).
    #[inline(always)]
    fn through<S: Simd>(&self, places: Vec3Lanes<S>, towards: Vec3Lanes<S>, growth: f32, lanes: Mask<S>) -> Lanes<S> {
        let mut depth = Lanes::splat(lanes.token(), 0.0);
        for lane in set_lanes(lanes).filter(|_| self.swarm.material.casts_shadows) {
            let mut travelled = 0.0;
            let mut step = 1.0;
            let at = |distance: f32| places.lane(lane) + towards.lane(lane) * distance;
            while let Some(cell) = self.lattice.cell_of(at(travelled + 0.5 * step)).filter(|_| step < 1e4) {
                depth[lane] += self.lattice.blend(&self.density, cell, at(travelled + 0.5 * step)) * step;
                travelled += step;
                step *= growth;
            }
        }
        let depth = depth * self.lattice.cell;
        decay(depth) * 0.65 + decay(depth * 0.15) * 0.35
    }
}
