//! A sun's shadow map (Williams 1978), over a square around the camera's subject.

use anim_math::simd::{Lanes, Mask, SimdLevel, Vec3Lanes, set_lanes};
use anim_math::{Affine3, Mat3, Rotation, Vec2, Vec3};
use fearless_simd::{dispatch, prelude::*};
use fearless_simd_macros::simd;
use rayon::prelude::*;

use crate::camera::Lens;
use crate::lighting::Surface;
use crate::tile::{BLOCKS, Bins, Rect, TILE, Tile, block_corner, pixel_centers};
use crate::triangle::{self, Triangle, Vertex};
use crate::{DrawList, Size};

#[derive(Debug, Default)]
pub(crate) struct ShadowMap {
    /// Of the highest thing towards the sun, in texels.
    heights: Vec<f32>,
    side: usize,
    /// From the camera's frame to texels across, down and towards the sun.
    from_view: Affine3,
    texel: f32,
    triangles: Vec<Triangle>,
    /// Each opaque sphere's centre and radius, in texels.
    discs: Vec<(Vec3, f32, Rect)>,
    bins: Bins,
}

impl ShadowMap {
    /// `side` is a whole number of tiles.
    pub(crate) fn draw(&mut self, level: SimdLevel, list: &DrawList, lens: &Lens, direction: Vec3, side: u32) {
        let (camera, size) = (&list.camera, Size::clamped(side, side));
        (self.side, self.texel) =
            (side as usize, 2.0 * camera.focus * (3.3 * camera.half_height()).clamp(0.2, 2.0) / side as f32);
        let turn: Mat3 = Rotation::looking(direction, Vec3::Y).inverse().to_matrix() * (1.0 / self.texel);
        // Whole texels, so that shadows do not crawl as the camera moves.
        let from_world =
            Affine3::from_mat3_translation(turn, (Vec3::splat(0.5 * side as f32) - turn * camera.target()).round());
        self.from_view = from_world * lens.to_view.inverse();

        let project = |point: Vec3| {
            let place = from_world.transform_point3(point).as_dvec3();
            Vertex { homogeneous: place.with_z(1.0), nearness: place.z }
        };
        triangle::set_up(&list.meshes, size, 0.5, project, &mut self.triangles);
        self.discs.clear();
        self.discs.extend(list.spheres.iter().filter(|sphere| sphere.is_opaque()).filter_map(|sphere| {
            let (center, radius) = (from_world.transform_point3(sphere.center), sphere.radius / self.texel);
            Some((center, radius, Rect::covering(center.truncate() - radius, center.truncate() + radius, size)?))
        }));
        let rects = self.triangles.iter().map(|triangle| triangle.rect).chain(self.discs.iter().map(|disc| disc.2));
        self.bins.fill(size, (0..).zip(rects));

        let mut heights = std::mem::take(&mut self.heights);
        heights.resize(size.area(), 0.0);
        heights.par_chunks_mut(self.side * TILE as usize).enumerate().for_each(|(row, band)| {
            dispatch!(level.token(), simd => draw_band(simd, self, row as u32 * TILE, band));
        });
        self.heights = heights;
    }

    /// The share of the sun that reaches each of `lanes`.
    #[inline(always)]
    pub(crate) fn daylight<S: Simd>(
        &self,
        simd: S,
        surface: &Surface<S>,
        facing: Lanes<S>,
        lanes: Mask<S>,
    ) -> Lanes<S> {
        // Lifted off the surface by as much as a slope can rise across the filter, so that it does not shade itself.
        let lift = ((-(facing * facing) + 1.001).abs().sqrt() * 2.2 + 0.3) * self.texel;
        let (point, Affine3 { matrix3, translation }) = (surface.position + surface.normal * lift, self.from_view);
        let [x, y, z] = [0, 1, 2].map(|axis| Vec3Lanes::splat(simd, matrix3.col(axis)));
        let place = x * point.x + y * point.y + z * point.z + Vec3Lanes::splat(simd, translation);
        let mut daylight = Lanes::splat(simd, 1.0);
        for lane in set_lanes(lanes) {
            daylight[lane] = self.filtered(place.lane(lane));
        }
        daylight
    }

    /// Three by three comparisons under a quadratic B-spline (after Reeves, Salesin and Cook 1987).
    #[inline(always)]
    fn filtered(&self, place: Vec3) -> f32 {
        let margin = place.truncate().min(self.side as f32 - place.truncate()).min_element() - 2.0;
        if margin.is_nan() || margin <= 0.0 {
            return 1.0;
        }
        let (column, row) = (place.x as i32, place.y as i32);
        let rows =
            [-1, 0, 1].map(|offset| &self.heights[(row + offset) as usize * self.side + column as usize - 1..][..3]);
        let blocked = rows.map(|row| [0, 1, 2].map(|index| row[index] > place.z));
        if blocked == [[false; 3]; 3] {
            return 1.0;
        }
        let weights = |u: f32| Vec3::new(0.5 * (1.0 - u) * (1.0 - u), 0.5 + u * (1.0 - u), 0.5 * u * u);
        let across = weights(place.x - column as f32);
        let shade = Vec3::from(blocked.map(|row| Vec3::from(row.map(f32::from)).dot(across)))
            .dot(weights(place.y - row as f32));
        1.0 - shade * (margin * 20.0 / self.side as f32).min(1.0)
    }
}

#[simd]
fn draw_band<S: Simd>(simd: S, map: &ShadowMap, top: u32, band: &mut [f32]) {
    let mut tile = Tile::new(&[Vec2::ZERO]);
    for left in (0..map.side).step_by(TILE as usize) {
        tile.clear([left as u32, top], f32::NEG_INFINITY);
        for &item in map.bins.of(&tile) {
            if let Some(triangle) = map.triangles.get(item as usize) {
                triangle.rasterize(simd, &mut tile, item, f32::INFINITY);
                continue;
            }
            let (center, radius, rect) = map.discs[item as usize - map.triangles.len()];
            for block in tile.blocks_in(rect) {
                let [x, y] = pixel_centers(simd, block);
                let (x, y) = (x + (left as f32 - center.x), y + (top as f32 - center.y));
                let inside = -(x * x + y * y) + radius * radius;
                tile.offer((block, 0), inside.simd_ge(0.0), inside.sqrt() + center.z, item);
            }
        }
        for block in 0..BLOCKS {
            let [x, y] = block_corner(block);
            for (row, heights) in tile.nearness[block][0].0.chunks_exact(4).enumerate() {
                band[(y + row) * map.side + left + x..][..4].copy_from_slice(heights);
            }
        }
    }
}
