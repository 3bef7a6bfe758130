//! Shadow maps (Williams 1978): what is nearest to a light, as a picture from there would find it.

mod filter;
mod haze;
mod views;

use anim_math::simd::{Lanes, Mask, Vec3Lanes, clamp_unit, max, min};
use anim_math::{Affine3, Vec3};
use fearless_simd::{dispatch, prelude::*};
use fearless_simd_macros::simd;
use rayon::prelude::*;

use crate::lens::Lens;
use crate::solids::{Items, Solids, View};
use crate::tile::{BLOCKS, Samples, Tile, write_block};
use crate::{Camera, Light, Quality};
use filter::Receivers;
use haze::Haze;

/// One light's shadows.
#[derive(Debug, Default)]
pub(crate) struct Shadow {
    /// For a sun, the finest first. One for a narrow spot, and otherwise six.
    maps: Vec<Map>,
    /// How many texels a shadow's edge spreads to each side for each that it is from what casts it. None in a draft,
    /// where all edges are alike.
    spread: Option<f32>,
}

#[derive(Debug)]
struct Map {
    lens: Lens,
    /// From the camera's frame to that of the lens.
    from_camera: Affine3,
    nearness: Vec<f32>,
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
        solids: &mut Solids,
    ) {
        let softness = light.shadows.filter(|_| quality == Quality::Final).map(|shadows| shadows.softness);
        self.spread = softness.map(|softness| libm::tanf(0.5 * softness.clamp(0.0, 1.0)));
        let (to_world, mut spare) = (view.lens.to_view.inverse(), std::mem::take(&mut self.maps));
        for lens in views::of(light, camera, view.lens.size, quality) {
            let own = View { lens: &lens, samples: Samples::CENTER, is_of_light: true, ..*view };
            let (left, mut nearness) = (solids.bin(&own), spare.pop().map(|map| map.nearness).unwrap_or_default());
            nearness.resize(lens.size.area(), 0.0);
            let (tiles, solids) = (Tile::origins(lens.size).zip(Tile::split(&mut nearness, lens.size)), &*solids);
            tiles.par_bridge().for_each_init(
                || (Tile::new(Samples::CENTER), Items::default()),
                |(tile, items), (origin, mut rows)| {
                    dispatch!(view.level.token(), simd => solids.draw(simd, &own, origin, tile, items));
                    (0..BLOCKS).for_each(|block| write_block(&mut rows, block, &tile.nearness[0][block].0));
                },
            );
            self.maps.push(Map { lens, from_camera: lens.to_view * to_world, nearness, haze: Haze::draw(&own, &left) });
        }
    }
}

/// The share of a light that reaches each of `lanes` at `position`, on a surface whose `normal` faces it.
#[simd]
pub(crate) fn unshaded<S: Simd>(
    simd: S,
    shadow: &Shadow,
    position: Vec3Lanes<S>,
    normal: Vec3Lanes<S>,
    mut lanes: Mask<S>,
) -> Lanes<S> {
    let (zero, mut light) = (Lanes::splat(simd, 0.0), Lanes::splat(simd, 1.0));
    for (map, is_last) in shadow.maps.iter().zip((1..).map(|count| count == shadow.maps.len())) {
        if !lanes.any_true() {
            break;
        }
        let (lens, point) = (&map.lens, position.transformed(&map.from_camera));
        let (normal, is_parallel) = (normal.turned(&map.from_camera.matrix3), lens.near.is_none());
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
        let (facing, texel) = (normal.dot(back), depth * (1.0 / lens.focal));
        // Lifted off the surface, and more where the light grazes it, so that its own facets do not shade it.
        let point = point + normal * ((-clamp_unit(facing) * 1.4 + 1.8) * texel);
        let (place, steepness) = (lens.project_lanes(point), (zero + 1.0) / max(facing, zero + 0.2));
        let per_texel = if is_parallel { texel } else { texel * place.z * place.z };
        let margin = min(min(place.x, -place.x + 2.0 * lens.center.x), min(place.y, -place.y + 2.0 * lens.center.y))
            - filter::MARGIN;
        let (own, slopes) =
            (own & margin.simd_gt(0.0), [-normal.x * steepness * per_texel, normal.y * steepness * per_texel]);
        lanes &= !own;
        let receivers = Receivers { place, slopes, per_texel, lanes: own };
        let mut through = -filter::blocked(simd, map, &receivers, shadow.spread) + 1.0;
        if let Some(haze) = &map.haze {
            through *= haze.transmittance(place, point.z, own);
        }
        // A sun's map ends somewhere, and its shadows fade towards there.
        let fade = if is_parallel && is_last { clamp_unit(margin * (10.0 / lens.center.x)) } else { zero + 1.0 };
        light = own.select((through - 1.0) * fade + 1.0, light);
    }
    light
}
