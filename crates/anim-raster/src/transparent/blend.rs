//! Laying overlays over a tile.

use anim_math::simd::{LANES, Lanes, Mask, Vec3Lanes, clamp_unit, set_lanes};
use anim_math::{Vec2, Vec3};
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::{Overlay, Shape};
use crate::canvas::{Canvas, Rgba};
use crate::shading::{Phase, Stage, Surface, scatter, shade};
use crate::tile::{TILE, Tile};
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
    overlays: &[&Overlay],
    tile: &Tile,
    canvas: &mut Canvas,
) {
    // Reversed depth is positive, so its bits sort as it does.
    let key = |(index, overlay): (u64, &&Overlay)| {
        u64::from(overlay.reversed_depth[0].midpoint(overlay.reversed_depth[1]).to_bits()) << 32 | index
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
            let color = overlay.color * light.lane(lane) + swarm.map_or(Vec3::ZERO, |swarm| swarm.material.emission.0);
            overlay.lay(simd, stage, &Tint { color, clarity: clarity[lane], object }, tile, canvas);
        }
    }
}

/// What is the same all over an overlay.
struct Tint {
    color: Vec3,
    clarity: f32,
    object: Option<ObjectId>,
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
            Some(_) => puffs |= 1 << lane,
            None => {}
        }
    }
    for (lanes, phase) in [(balls, Phase::BALL), (puffs, Phase::PUFF)] {
        if lanes != 0 {
            let lanes = Mask::from_bitmask(simd, lanes);
            light = Vec3Lanes::select(lanes, scatter(simd, &stage.lighting, centers, phase, lanes), light);
        }
    }
    (light, stage.clarity(centers))
}

impl Overlay {
    #[inline(always)]
    fn lay<S: Simd>(&self, simd: S, stage: &Stage<'_>, tint: &Tint, tile: &Tile, canvas: &mut Canvas) {
        let projection = stage.view.projection;
        let swarm = stage.view.swarms.get(self.source as usize);
        let half_tile = Vec2::from(TILE.map(|side| 0.5 * side as f32));
        let is_stroke = matches!(self.shape, Shape::Streak | Shape::Line);
        if is_stroke && !self.passes(Vec2::from(tile.origin.map(|pixel| pixel as f32)) + half_tile, half_tile.length())
        {
            return;
        }
        let zero = Lanes::splat(simd, 0.0);
        let own = Vec3Lanes::splat(simd, tint.color);
        let metres = self.radius / (self.reversed_depth[0] * projection.focal);
        let sphere = Spheres { center: Vec3Lanes::splat(simd, self.center), radius: zero + metres };
        let outline = if self.shape == Shape::Sphere { Some(sphere.outlines(projection).get(0)) } else { None };
        let is_added = swarm.is_some_and(|swarm| swarm.blend == Blend::Add);
        // A soft sprite stands for a volume, so it fades over the last third of its radius before a surface.
        let is_sprite = matches!(self.shape, Shape::Soft | Shape::Glow | Shape::Flame);
        let sharpness = if is_sprite { 3.0 / (metres * self.reversed_depth[0] * self.reversed_depth[0]) } else { 1e30 };

        for block in tile.blocks_in(self.rect) {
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
                    let (cover, along) = self.stroke(offsets);
                    reversed_depth += along * (self.reversed_depth[1] - self.reversed_depth[0]);
                    // A line may run far into the fog; one that is on top is never in it.
                    let clarity = stage.clarity(projection.rays(centers) * ((zero + 1.0) / reversed_depth));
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
            if let Some(swarm) = swarm.filter(|swarm| outline.is_some() && swarm.is_lit()) {
                let surface = Surface::of_sphere(
                    projection.rays(centers),
                    sphere,
                    Vec3Lanes::splat(simd, self.color),
                    &swarm.material,
                );
                color = shade(simd, &stage.lighting, &surface, lanes);
            }
            let behind = canvas.load(simd, block);
            let alpha = lanes.select(alpha * strength, zero);
            let kept = if is_added { zero + 1.0 } else { -alpha + 1.0 };
            let color =
                behind.color * kept + Vec3Lanes::select(lanes, color * strength, Vec3Lanes::splat(simd, Vec3::ZERO));
            canvas.store(block, Rgba { color, alpha: (behind.alpha - 1.0) * kept + 1.0 });
            if let Some((objects, object)) = canvas.objects.as_mut().zip(tint.object) {
                set_lanes(alpha.simd_ge(PICKED)).for_each(|lane| objects[block][lane] = Some(object));
            }
        }
    }
}
