//! Laying veils over a tile.

use anim_math::simd::{LANES, Lanes, Mask, Vec3Lanes, clamp_unit, set_lanes};
use anim_math::{Vec2, Vec3};
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::{Shape, Veil};
use crate::canvas::{Canvas, Rgba};
use crate::shading::{Phase, Stage, Surface, scatter, shade};
use crate::solids::Spheres;
use crate::tile::{TILE, Tile};
use crate::{Blend, Line, Look, ObjectId, Sprite};

/// Picking finds a veil where it is at least this strong.
const PICKED: f32 = 0.25;

/// `veils` are those that may touch `tile`.
#[simd]
pub(crate) fn blend<S: Simd>(
    simd: S,
    stage: &Stage<'_>,
    lines: &[Line],
    veils: &[&Veil],
    tile: &Tile,
    canvas: &mut Canvas,
) {
    // Nearness is positive, so its bits sort as it does.
    let key =
        |(index, veil): (u64, &&Veil)| u64::from(veil.nearness[0].midpoint(veil.nearness[1]).to_bits()) << 32 | index;
    let mut far_to_near: Vec<u64> = (0..).zip(veils).map(key).collect();
    far_to_near.sort_unstable();
    for keys in far_to_near.chunks(LANES) {
        let some: [&Veil; LANES] = std::array::from_fn(|lane| veils[keys[lane.min(keys.len() - 1)] as u32 as usize]);
        let (light, clarity) = light_on(simd, stage, &some);
        for (lane, veil) in some.iter().enumerate().take(keys.len()) {
            let swarm = stage.view.swarms.get(veil.source as usize);
            let object = swarm
                .map_or_else(|| lines[veil.source as usize - stage.view.swarms.len()].object, |swarm| swarm.object);
            let color = veil.color * light.lane(lane) + swarm.map_or(Vec3::ZERO, |swarm| swarm.finish.emission.0);
            veil.lay(simd, stage, &Tint { color, clarity: clarity[lane], object }, tile, canvas);
        }
    }
}

/// What is the same all over a veil.
struct Tint {
    color: Vec3,
    clarity: f32,
    object: Option<ObjectId>,
}

/// The light on each veil and the share of it that fog lets through, both taken at its centre.
#[inline(always)]
fn light_on<S: Simd>(simd: S, stage: &Stage<'_>, veils: &[&Veil; LANES]) -> (Vec3Lanes<S>, Lanes<S>) {
    let (mut centers, mut light) = (Vec3Lanes::splat(simd, Vec3::ZERO), Vec3Lanes::splat(simd, Vec3::ONE));
    let (mut balls, mut puffs) = (0, 0);
    for (lane, veil) in veils.iter().enumerate() {
        centers.set_lane(lane, veil.center);
        match stage.view.swarms.get(veil.source as usize).filter(|swarm| swarm.is_lit()).map(|swarm| &swarm.look) {
            Some(Look::Sphere) => balls |= u64::from(veil.shape == Shape::Speck) << lane,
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

impl Veil {
    #[inline(always)]
    fn lay<S: Simd>(&self, simd: S, stage: &Stage<'_>, tint: &Tint, tile: &Tile, canvas: &mut Canvas) {
        let (lens, swarm) = (stage.view.lens, stage.view.swarms.get(self.source as usize));
        let (half_tile, is_stroke) =
            (Vec2::from(TILE.map(|side| 0.5 * side as f32)), matches!(self.shape, Shape::Streak | Shape::Line));
        if is_stroke && !self.passes(Vec2::from(tile.origin.map(|pixel| pixel as f32)) + half_tile, half_tile.length())
        {
            return;
        }
        let (zero, own) = (Lanes::splat(simd, 0.0), Vec3Lanes::splat(simd, tint.color));
        let metres = self.radius / (self.nearness[0] * lens.focal);
        let sphere = Spheres { center: Vec3Lanes::splat(simd, self.center), radius: zero + metres };
        let outline = if self.shape == Shape::Sphere { Some(sphere.outlines(lens).get(0)) } else { None };
        let is_added = swarm.is_some_and(|swarm| swarm.blend == Blend::Add);
        // A soft sprite stands for a volume, so it fades over the last third of its radius before a surface.
        let is_sprite = matches!(self.shape, Shape::Soft | Shape::Glow | Shape::Flame);
        let sharpness = if is_sprite { 3.0 / (metres * self.nearness[0] * self.nearness[0]) } else { 1e30 };

        for block in tile.blocks_in(self.rect) {
            let centers = tile.pixel_centers(simd, block);
            let (offsets, mut nearness) =
                ([centers[0] - self.pixel.x, centers[1] - self.pixel.y], zero + self.nearness[0]);
            let (mut color, mut strength, mut alpha) = (own, zero + self.opacity * tint.clarity, zero + 1.0);
            match (&outline, swarm.map(|swarm| &swarm.look)) {
                (Some(outline), _) => {
                    let (inside, own) = outline.meet(centers);
                    (strength, nearness) = (strength * clamp_unit(inside * (0.5 * self.radius) + 0.5), own);
                }
                (_, Some(Look::Sprite(Sprite::Picture(texture)))) => {
                    let picture = self.picture(texture, offsets);
                    (color, alpha) = (own.times(picture.color), picture.alpha);
                }
                _ if is_stroke => {
                    let (cover, along) = self.stroke(offsets);
                    nearness += along * (self.nearness[1] - self.nearness[0]);
                    // A line may run far into the fog; one that is on top is never in it.
                    let clarity = stage.clarity(lens.rays(centers) * ((zero + 1.0) / nearness));
                    strength = cover * clarity * self.opacity;
                }
                _ => strength *= self.cover(offsets),
            }
            let mut seen = zero;
            for solid in &tile.nearness[..tile.samples.count()] {
                seen += clamp_unit((nearness - solid[block].load(simd)) * sharpness);
            }
            let strength = strength * seen * (1.0 / tile.samples.count() as f32);
            let lanes = strength.simd_gt(0.0);
            if !lanes.any_true() {
                continue;
            }
            if let Some(swarm) = swarm.filter(|swarm| outline.is_some() && swarm.is_lit()) {
                let surface =
                    Surface::of_sphere(lens.rays(centers), sphere, Vec3Lanes::splat(simd, self.color), &swarm.finish);
                color = shade(simd, &stage.lighting, &surface, lanes);
            }
            let (behind, alpha) = (canvas.load(simd, block), lanes.select(alpha * strength, zero));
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
