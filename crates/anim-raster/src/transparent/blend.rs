//! Laying overlays over a tile.

use anim_math::Vec3;
use anim_math::simd::{LANES, Lanes, Mask, Vec3Lanes, clamp_unit, set_lanes};
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::set_up::ON_TOP;
use super::{Cloud, Overlay, Shape};
use crate::canvas::{Canvas, Pixels};
use crate::lanes::{only, peak, rest};
use crate::shading::{Phase, Stage};
use crate::tile::{BLOCKS_ACROSS, Tile};
use crate::visibility::Spheres;
use crate::{Blend, Line, Look, ObjectId, Sprite};

/// Picking finds an overlay where it is at least this strong.
const PICKED: f32 = 0.25;

/// `overlays` are those that may touch `tile`.
#[simd]
pub(crate) fn blend<S: Simd>(
    simd: S,
    stage: &Stage<'_>,
    lines: &[Line],
    clouds: &[Option<Cloud>],
    overlays: &[&Overlay],
    tile: &Tile,
    canvas: &mut Canvas,
) {
    // The bits of a reversed depth sort as it does, or with parallel rays, where it is negative, the other way round.
    let key = |(index, overlay): (u64, &&Overlay)| {
        let middle = overlay.reversed_depth[0].midpoint(overlay.reversed_depth[1]);
        u64::from(if middle < 0.0 { !middle.to_bits() } else { middle.to_bits() | 1 << 31 }) << 32 | index
    };
    let mut far_to_near: Vec<u64> = (0..).zip(overlays).map(key).collect();
    far_to_near.sort_unstable();
    for keys in far_to_near.chunks(LANES) {
        let some: [&Overlay; LANES] =
            std::array::from_fn(|lane| overlays[keys[lane.min(keys.len() - 1)] as u32 as usize]);
        let (light, clarity) = light_on(simd, stage, &some);
        for (lane, overlay) in some.iter().enumerate().take(keys.len()) {
            let swarm = stage.view.swarms.get(overlay.source as usize);
            let object = swarm
                .map_or_else(|| lines[overlay.source as usize - stage.view.swarms.len()].object, |swarm| swarm.object);
            let is_lit = swarm.is_some_and(|swarm| swarm.is_lit());
            let emission =
                swarm.map_or(Vec3::ZERO, |swarm| swarm.material.emission.0) * if is_lit { stage.gain } else { 1.0 };
            let tint = Tint {
                color: overlay.color * light.lane(lane) + emission,
                clarity: clarity[lane],
                object,
                is_lit,
                is_added: swarm.is_some_and(|swarm| swarm.blend == Blend::Add) && overlay.shape != Shape::Slab,
            };
            match clouds.get(overlay.source as usize) {
                Some(Some(cloud)) => overlay.lay_slab(simd, stage, cloud, &tint, tile, canvas),
                _ => overlay.lay(simd, stage, &tint, tile, canvas),
            }
        }
    }
}

/// What is the same all over an overlay.
struct Tint {
    color: Vec3,
    clarity: f32,
    object: Option<ObjectId>,
    is_lit: bool,
    is_added: bool,
}

impl Tint {
    /// Lays `light` that hides `alpha` of what is behind it over a block, and under the panes that are in front of it.
    #[inline(always)]
    fn lay<S: Simd>(
        &self,
        block: usize,
        mut light: Vec3Lanes<S>,
        alpha: Lanes<S>,
        reversed_depth: Lanes<S>,
        canvas: &mut Canvas,
    ) {
        let simd = alpha.simd;
        let zero = Lanes::splat(simd, 0.0);
        let hidden = if self.is_added { zero } else { alpha };
        if let Some(panes) = canvas.panes_before(block, reversed_depth) {
            light = light.times(panes.through) + panes.light * hidden;
        }
        let behind = canvas.load(simd, block);
        let kept = rest(hidden);
        // Added light is not tone mapped either, so that a flame burns through yellow to white.
        let share = if self.is_added { clamp_unit(peak(light)) } else { alpha };
        let exact = behind.exact * rest(share) + if self.is_lit { zero } else { share };
        canvas.store(
            block,
            Pixels { color: behind.color * kept + light, alpha: (behind.alpha - 1.0) * kept + 1.0, exact },
        );
        let depth = canvas.reversed_depth[block].load(simd);
        let is_nearer = reversed_depth.simd_gt(depth) & reversed_depth.simd_lt(ON_TOP) & share.simd_gt(0.0);
        let share = clamp_unit(share * 3.0);
        canvas.reversed_depth[block].store(is_nearer.select(reversed_depth * share + depth * rest(share), depth));
        if let Some((objects, object)) = canvas.objects.as_mut().zip(self.object) {
            set_lanes(alpha.simd_ge(PICKED)).for_each(|lane| objects[block][lane] = Some(object));
        }
    }
}

/// The light on each overlay and the share of it that fog lets through, both taken at its centre.
#[inline(always)]
fn light_on<S: Simd>(simd: S, stage: &Stage<'_>, overlays: &[&Overlay; LANES]) -> (Vec3Lanes<S>, Lanes<S>) {
    let mut centers = Vec3Lanes::splat(simd, Vec3::ZERO);
    let mut light = Vec3Lanes::splat(simd, Vec3::ONE);
    let mut balls = 0;
    let mut puffs = 0;
    for (lane, overlay) in overlays.iter().enumerate() {
        centers.set_lane(lane, overlay.center);
        match stage.view.swarms.get(overlay.source as usize).filter(|swarm| swarm.is_lit()).map(|swarm| &swarm.look) {
            Some(Look::Sphere) => balls |= u64::from(overlay.shape == Shape::Speck) << lane,
            Some(_) => puffs |= u64::from(overlay.shape != Shape::Slab) << lane,
            None => {}
        }
    }
    let centers = centers.turned(&stage.view.projection.to_eye);
    let directions = stage.view.projection.towards(centers);
    for (lanes, phase) in [(balls, Phase::BALL), (puffs, Phase::PUFF)] {
        if lanes != 0 {
            let lanes = Mask::from_bitmask(simd, lanes);
            light = Vec3Lanes::select(lanes, stage.scatter(simd, &centers, &directions, phase, lanes), light);
        }
    }
    (light, stage.clarity(centers))
}

impl Overlay {
    #[simd]
    fn lay_slab<S: Simd>(
        &self,
        simd: S,
        stage: &Stage<'_>,
        cloud: &Cloud,
        tint: &Tint,
        tile: &Tile,
        canvas: &mut Canvas,
    ) {
        for block in tile.blocks_in(self.rect) {
            let Some((light, alpha, reversed_depth)) = cloud.march(simd, stage.view.projection, self, tile, block)
            else {
                continue;
            };
            tint.lay(block, light * tint.clarity, alpha * tint.clarity, reversed_depth, canvas);
        }
    }

    #[inline(always)]
    fn lay<S: Simd>(&self, simd: S, stage: &Stage<'_>, tint: &Tint, tile: &Tile, canvas: &mut Canvas) {
        let projection = stage.view.projection;
        let swarm = stage.view.swarms.get(self.source as usize);
        let is_stroke = matches!(self.shape, Shape::Streak | Shape::Line);
        let passed = if is_stroke { self.blocks_passed(simd, tile) } else { [u16::MAX; _] };
        if passed == [0; _] {
            return;
        }
        let zero = Lanes::splat(simd, 0.0);
        let length = self.axis.length();
        let own = Vec3Lanes::splat(simd, tint.color);
        // The square of this is how much the reversed depth changes in a metre.
        let nearness = if projection.is_parallel { 1.0 } else { self.reversed_depth[0] };
        let metres = self.radius / (nearness * projection.focal);
        let sphere = Spheres { center: Vec3Lanes::splat(simd, self.center), radius: zero + metres };
        let outline = if self.shape == Shape::Sphere { Some(sphere.outlines(projection).get(0)) } else { None };
        // A soft sprite stands for a volume, so it fades over the last third of its radius before a surface.
        let is_sprite = matches!(self.shape, Shape::Soft | Shape::Glow | Shape::Flame);
        let sharpness = if is_sprite { 3.0 / (metres * nearness * nearness) } else { 1e30 };

        for block in tile.blocks_in(self.rect) {
            if passed[block / BLOCKS_ACROSS as usize] >> (block % BLOCKS_ACROSS as usize) & 1 == 0 {
                continue;
            }
            let centers = tile.pixel_centers(simd, block);
            let offsets = [centers[0] - self.pixel.x, centers[1] - self.pixel.y];
            let mut reversed_depth = zero + self.reversed_depth[0];
            let mut color = own;
            let mut strength = zero + self.opacity * tint.clarity;
            let mut alpha = zero + 1.0;
            match (&outline, swarm.map(|swarm| &swarm.look)) {
                (Some(outline), _) => {
                    let (inside, own) = outline.meet(centers);
                    strength *= clamp_unit(inside * (0.5 * self.radius) + 0.5);
                    reversed_depth = own;
                }
                (_, Some(Look::Sprite(Sprite::Picture(texture)))) => {
                    let picture = self.picture(texture, offsets);
                    color = own.times(picture.color);
                    alpha = picture.alpha;
                }
                _ if is_stroke => {
                    let (cover, along) = self.stroke(offsets, length);
                    reversed_depth += along * (self.reversed_depth[1] - self.reversed_depth[0]);
                    // A line may run far into the fog; one that is on top is never in it.
                    let is_on_top = self.reversed_depth[0] == ON_TOP;
                    let clarity = if is_on_top {
                        zero + 1.0
                    } else {
                        stage.clarity(projection.unproject(centers, reversed_depth))
                    };
                    strength = cover * clarity * self.opacity;
                }
                _ => strength *= self.cover(offsets),
            }
            let mut seen = zero;
            for solid in &tile.reversed_depth[..tile.samples.count()] {
                seen += clamp_unit((reversed_depth - solid[block].load(simd)) * sharpness);
            }
            let strength = strength * seen * (1.0 / tile.samples.count() as f32);
            let lanes = strength.simd_gt(0.0);
            if !lanes.any_true() {
                continue;
            }
            if outline.is_some() && tint.is_lit {
                let material = &stage.view.swarm_materials[self.source as usize];
                let mut surface =
                    sphere.surface(projection, projection.rays(centers), Vec3Lanes::splat(simd, self.color), material);
                surface.transmission = zero;
                color = stage.shade_in_the_open(&surface, lanes);
            }
            tint.lay(
                block,
                only(lanes, color * strength),
                lanes.select(alpha * strength, zero),
                reversed_depth,
                canvas,
            );
        }
    }
}
