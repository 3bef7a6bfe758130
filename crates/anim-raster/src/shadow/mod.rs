//! Shadow maps (Williams 1978): what is nearest to a light, as a picture from there would find it.

mod filter;
mod haze;
mod views;

use anim_math::simd::{Lanes, Mask, Vec3Lanes, clamp_unit, max, min};
use anim_math::{Affine3, Vec3};
use fearless_simd::{dispatch, prelude::*};
use fearless_simd_macros::simd;
use rayon::prelude::*;

use crate::projection::Projection;
use crate::tile::{BLOCKS, Samples, Tile, write_block};
use crate::visibility::{Items, View, Visibility};
use crate::{Camera, Light, Quality};
use filter::Receivers;
use haze::Haze;

/// One light's shadows.
#[derive(Debug, Default)]
pub(crate) struct Shadow {
    /// The shadow maps: a sun's with the finest first, one for a narrow spot, and otherwise six.
    maps: Vec<Map>,
    /// How many texels a shadow's edge spreads to each side for each that it is from what casts it. None in a draft,
    /// where all edges are alike.
    spread: Option<f32>,
}

#[derive(Debug)]
struct Map {
    projection: Projection,
    /// The map from the eye's frame to that of the projection.
    from_eye: Affine3,
    reversed_depth: Vec<f32>,
    haze: Option<Haze>,
}

impl Shadow {
    /// Draws the shadows of `light` for the picture of `view`, through `camera`.
    pub(crate) fn draw(
        &mut self,
        light: &Light,
        camera: &Camera,
        view: &View<'_>,
        quality: Quality,
        visibility: &mut Visibility,
    ) {
        let softness = light.shadows.filter(|_| quality == Quality::Final).map(|shadows| shadows.softness);
        self.spread = softness.map(|softness| libm::tanf(0.5 * softness.clamp(0.0, 1.0)));
        let to_world = Affine3::from_translation(view.projection.eye);
        let mut spare = std::mem::take(&mut self.maps);
        for projection in views::of(light, camera, view.projection.size, quality) {
            let own =
                View { projection: &projection, samples: Samples::CENTER, is_of_light: true, later: None, ..*view };
            let left = visibility.bin(&own);
            let mut reversed_depth = spare.pop().map(|map| map.reversed_depth).unwrap_or_default();
            reversed_depth.resize(projection.size.area(), 0.0);
            let tiles = Tile::origins(projection.size).zip(Tile::split(&mut reversed_depth, projection.size));
            let visibility = &*visibility;
            tiles.par_bridge().for_each_init(
                || (Tile::new(Samples::CENTER), Items::default()),
                |(tile, items), (origin, mut rows)| {
                    dispatch!(view.level.token(), simd => visibility.draw(simd, &own, origin, tile, items));
                    (0..BLOCKS).for_each(|block| write_block(&mut rows, block, &tile.reversed_depth[0][block].0));
                },
            );
            self.maps.push(Map {
                projection,
                from_eye: projection.to_view * to_world,
                reversed_depth,
                haze: Haze::draw(&own, &left),
            });
        }
    }
}

/// How much trouble is taken over a shadow.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Detail {
    /// Its edge softens with distance.
    Fine,
    /// Its edge has one width.
    Coarse,
    /// As well, smoke casts none, for smoke that shades itself.
    Solids,
}

/// The share of a light that reaches each of `lanes` at `position`, on a surface whose `normal` faces it.
#[simd]
pub(crate) fn unshaded<S: Simd>(
    simd: S,
    shadow: &Shadow,
    position: Vec3Lanes<S>,
    normal: Vec3Lanes<S>,
    detail: Detail,
    mut lanes: Mask<S>,
) -> Lanes<S> {
    let (zero, mut light) = (Lanes::splat(simd, 0.0), Lanes::splat(simd, 1.0));
    for (map, is_last) in shadow.maps.iter().zip((1..).map(|count| count == shadow.maps.len())) {
        if !lanes.any_true() {
            break;
        }
        let projection = &map.projection;
        let point = position.transformed(&map.from_eye);
        let normal = normal.turned(&map.from_eye.matrix3);
        let is_parallel = projection.is_parallel;
        let depth = if is_parallel { zero + 1.0 } else { -point.z };
        let own = if is_parallel || shadow.maps.len() == 1 {
            lanes & depth.simd_gt(0.0)
        } else {
            lanes & (depth * 1.001).simd_ge(max(point.x.abs(), point.y.abs()))
        };
        if !own.any_true() {
            continue;
        }

        let back = if is_parallel { Vec3Lanes::splat(simd, Vec3::Z) } else { point * (-(zero + 1.0) / depth) };
        let facing = normal.dot(back);
        let texel = depth * (1.0 / projection.focal);
        // Lifted off the surface, and more where the light grazes it, so that its own facets do not shade it.
        let point = point + normal * ((-clamp_unit(facing) * 1.4 + 1.8) * texel);
        let place = projection.project_lanes(point);
        let steepness = (zero + 1.0) / max(facing, zero + 0.2);
        let per_texel = if is_parallel { texel } else { texel * place.z * place.z };
        let margin =
            min(min(place.x, -place.x + 2.0 * projection.center.x), min(place.y, -place.y + 2.0 * projection.center.y))
                - filter::MARGIN;
        let own = own & margin.simd_gt(0.0);
        let slopes = [-normal.x * steepness * per_texel, normal.y * steepness * per_texel];
        lanes &= !own;
        let receivers = Receivers { place, slopes, per_texel, lanes: own };
        let mut through =
            -filter::blocked(simd, map, &receivers, shadow.spread.filter(|_| detail == Detail::Fine)) + 1.0;
        if let Some(haze) = map.haze.as_ref().filter(|_| detail != Detail::Solids) {
            through *= haze.transmittance(place, point.z, own);
        }
        // A sun's map ends somewhere, and its shadows fade towards there.
        let fade = if is_parallel && is_last { clamp_unit(margin * (10.0 / projection.center.x)) } else { zero + 1.0 };
        light = own.select((through - 1.0) * fade + 1.0, light);
    }
    light
}
