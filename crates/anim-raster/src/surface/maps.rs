//! What a mesh's own materials and their pictures make of each pixel, as the glTF specification has it.

use anim_math::simd::{Lanes, Mask, set_lanes};
use anim_math::{Vec2, Vec3};
use anim_mesh::{AlphaMode, Footprint, Paint, Slot, TextureMap};
use fearless_simd::prelude::*;

use super::{Coverage, Material, Patch, Placed, Surface};

/// One pixel of one triangle.
struct Spot<'a> {
    placed: &'a Placed<'a>,
    paint: &'a Paint,
    triangle: usize,
    shares: Footprint,
}

/// What the maps of a [`Material`] vary, apart from its colour and its opacity.
struct Finish {
    normal: Vec3,
    emission: Vec3,
    reflectance: f32,
    roughness: f32,
    metallic: f32,
    occlusion: f32,
    transmission: f32,
}

#[inline(always)]
pub(super) fn apply<S: Simd>(
    surface: &mut Surface<S>,
    placed: &Placed<'_>,
    paint: &Paint,
    patch: &Patch<S>,
    lanes: Mask<S>,
) {
    let mut lit = 0;
    for lane in set_lanes(lanes) {
        let pair = |pair: &[Lanes<S>; 2]| Vec2::new(pair[0][lane], pair[1][lane]);
        let shares = Footprint { center: pair(&patch.shares), steps: [pair(&patch.steps[0]), pair(&patch.steps[1])] };
        let spot = Spot { placed, paint, triangle: patch.indices[lane] as usize, shares };
        let material = placed.material(patch.indices[lane]);
        let (color, opacity) = spot.color(material);
        surface.color.set_lane(lane, surface.color.lane(lane) * color);
        surface.opacity[lane] = opacity;
        lit |= u64::from(material.is_lit) << lane;
        if material.has_finishes || !paint.choices.is_empty() {
            let finish = spot.finish(material, surface.normal.lane(lane));
            surface.normal.set_lane(lane, finish.normal);
            surface.emission.set_lane(lane, finish.emission);
            surface.reflectance[lane] = finish.reflectance;
            surface.roughness[lane] = finish.roughness;
            surface.metallic[lane] = finish.metallic;
            surface.occlusion[lane] = finish.occlusion;
            surface.transmission[lane] = finish.transmission;
        }
    }
    surface.is_lit = Mask::from_bitmask(lanes.token(), lit);
}

impl Spot<'_> {
    fn color(&self, material: &Material<'_>) -> (Vec3, f32) {
        let vertices = self.placed.mesh.triangles()[self.triangle];
        let (color, alpha) = self.paint.color_at(self.triangle, vertices, self.shares);
        let alpha = match material.alpha_mode {
            AlphaMode::Blend => alpha.clamp(0.0, 1.0),
            AlphaMode::Mask { cutoff } if material.coverage == Coverage::Layer => f32::from(alpha >= cutoff),
            _ => 1.0,
        };
        (color, alpha * material.opacity)
    }

    fn finish(&self, material: &Material<'_>, normal: Vec3) -> Finish {
        let &Material { emission, reflectance, roughness, metallic, transmission, given, .. } = material;
        let mut finish = Finish { normal, emission, reflectance, roughness, metallic, occlusion: 1.0, transmission };
        let Some(own) = material.own.filter(|_| material.has_finishes) else { return finish };
        for (slot, map) in own.maps.iter() {
            let Some(footprint) = self.paint.footprint(map, self.triangle, self.shares) else { continue };
            let numbers = || map.numbers_at(footprint);
            // What an instance gives takes the place of the factor and the map together.
            match slot {
                Slot::MetallicRoughness => {
                    let (numbers, _) = numbers();
                    finish.roughness = given.roughness.map_or(roughness * numbers.y, |_| roughness);
                    finish.metallic = given.metallic.map_or(metallic * numbers.z, |_| metallic);
                }
                Slot::Roughness if given.roughness.is_none() => finish.roughness = numbers().0.y,
                Slot::Metallic if given.metallic.is_none() => finish.metallic = numbers().0.y,
                Slot::Transmission if given.transmission.is_none() => finish.transmission *= numbers().0.x,
                Slot::Specular => finish.reflectance *= numbers().1,
                Slot::Occlusion => finish.occlusion = (1.0 + map.strength * (numbers().0.x - 1.0)).clamp(0.0, 1.0),
                Slot::Emission => {
                    finish.emission = given.emission.0 + (emission - given.emission.0) * map.color_at(footprint).0;
                }
                Slot::Normal => finish.normal = self.tilted(map, normal, numbers().0 * 2.0 - 1.0),
                Slot::Bump if own.maps.get(Slot::Normal).is_none() => {
                    finish.normal = self.tilted(map, normal, bump(map, footprint));
                }
                _ => {}
            }
        }
        finish
    }

    /// `normal` as a map turns it to `local`, whose X is to the picture's right and whose Y is to its top.
    fn tilted(&self, map: &TextureMap, normal: Vec3, local: Vec3) -> Vec3 {
        let Some([a, b, c]) = self.paint.corners(map, self.triangle) else { return normal };
        let [second, third] = map.transform.apply(Footprint { center: a, steps: [b - a, c - a] }).steps;
        let [a, b, c] = self.placed.mesh.triangle(self.triangle).0;
        let sides = [b - a, c - a].map(|side| self.placed.affine.matrix3 * side);
        let sign = second.perp_dot(third).signum();
        let right = (sides[0] * third.y - sides[1] * second.y) * sign;
        let up = (sides[0] * third.x - sides[1] * second.x) * sign;
        let Some(right) = right.reject_from_normalized(normal).try_normalize() else { return normal };
        let up = normal.cross(right) * normal.cross(right).dot(up).signum();
        // From behind, a bump is a dent.
        let front = sides[0].cross(sides[1]).dot(normal).signum() * if self.placed.is_mirrored() { -1.0 } else { 1.0 };
        ((right * local.x + up * local.y) * (map.strength * front) + normal * local.z.max(0.05)).normalize_or(normal)
    }
}

/// The normal that an MTL file's bump map gives. Exporters put normal maps there too, which are never grey.
fn bump(map: &TextureMap, footprint: Footprint) -> Vec3 {
    let (here, _) = map.numbers_at(footprint);
    if here.z - here.x.min(here.y) > 0.1 {
        return here * 2.0 - 1.0;
    }
    let texel = Vec2::ONE / (map.texture.size() * map.transform.scale);
    let rise = |step: Vec2| map.numbers_at(Footprint { center: footprint.center + step, ..footprint }).0.y - here.y;
    Vec3::new(-2.0 * rise(texel.with_y(0.0)), 2.0 * rise(texel.with_x(0.0)), 1.0)
}
