//! The passes that make a picture.

use anim_math::simd::{LANES, Lanes, Mask, SimdLevel, Vec3Lanes, max, min};
use anim_math::{DVec3, Vec2, Vec3};
use fearless_simd::{dispatch, i32x16, prelude::*, u32x16};
use fearless_simd_macros::simd;
use rayon::prelude::*;

use crate::camera::Lens;
use crate::color::{ENCODING, LEVELS};
use crate::lighting::{Lighting, shade};
use crate::shadow::ShadowMap;
use crate::sphere::Ball;
use crate::tile::{BLOCKS, Bins, NOTHING, TILE, Tile, block_corner};
use crate::triangle::{self, PlacedInstance, Triangle, Vertex};
use crate::{DrawList, Finish, Image, Light, Size};

const MOST_SHADOW_MAPS: usize = 4;

/// The trade between time and looks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Quality {
    /// One sample a pixel and coarser shadows, for a window.
    Draft,
    /// Four samples a pixel, on a rotated grid.
    Final,
}

/// Draws pictures in the current rayon pool. It keeps only working memory from one to the next.
#[derive(Debug)]
pub struct Renderer {
    level: SimdLevel,
    shadows: Vec<ShadowMap>,
    triangles: Vec<Triangle>,
    balls: Vec<Ball>,
    /// Triangles by their index, then opaque balls by theirs plus the number of triangles.
    opaque: Bins,
    see_through: Bins,
}

impl Default for Renderer {
    fn default() -> Self {
        Self::new()
    }
}

impl Renderer {
    /// A renderer that uses the fastest instruction set.
    pub fn new() -> Self {
        Self::with_simd_level(SimdLevel::best())
    }

    /// A renderer that uses another. The pixels do not change.
    pub fn with_simd_level(level: SimdLevel) -> Self {
        Self {
            level,
            shadows: Vec::new(),
            triangles: Vec::new(),
            balls: Vec::new(),
            opaque: Bins::default(),
            see_through: Bins::default(),
        }
    }

    /// Draws `list`. Anything with a coordinate that is not finite is left out.
    pub fn render(&mut self, list: &DrawList, size: Size, quality: Quality) -> Image {
        const ROTATED_GRID: [Vec2; 4] =
            [Vec2::new(-0.125, -0.375), Vec2::new(0.375, -0.125), Vec2::new(0.125, 0.375), Vec2::new(-0.375, 0.125)];
        let (samples, shadow_texels): (&[Vec2], _) = match quality {
            Quality::Draft => (&[Vec2::ZERO], size.height()),
            Quality::Final => (&ROTATED_GRID, 2 * size.height()),
        };
        let (lens, mut image) = (Lens::new(&list.camera, size), Image::new(size));
        rayon::scope(|_| {
            self.draw_shadows(list, &lens, shadow_texels.clamp(512, 4096).next_multiple_of(TILE));
            self.bin(list, &lens);
            let frame = Frame {
                renderer: self,
                list,
                lighting: Lighting::new(&list.lights, &lens, &self.shadows),
                instances: list.meshes.iter().map(|instance| PlacedInstance::new(instance, &lens)).collect(),
                lens,
                samples,
            };
            image.pixels_mut().par_chunks_mut((size.width() * TILE) as usize).enumerate().with_max_len(1).for_each(
                |(row, band)| {
                    dispatch!(self.level.token(), simd => draw_band(simd, &frame, row as u32 * TILE, band));
                },
            );
        });
        image
    }

    fn draw_shadows(&mut self, list: &DrawList, lens: &Lens, side: u32) {
        let direction = |light: &Light| {
            if let Light::Sun { direction, casts_shadows: true, .. } = *light { Some(direction) } else { None }
        };
        let suns = list.lights.iter().filter_map(direction).take(MOST_SHADOW_MAPS);
        self.shadows.resize_with(suns.clone().count(), ShadowMap::default);
        self.shadows
            .iter_mut()
            .zip(suns)
            .for_each(|(map, direction)| map.draw(self.level, list, lens, direction, side));
    }

    fn bin(&mut self, list: &DrawList, lens: &Lens) {
        let (focal, center) = (f64::from(lens.focal), lens.center.as_dvec2());
        let project = |point: Vec3| {
            let DVec3 { x, y, z } = lens.to_view.transform_point3(point).as_dvec3();
            Vertex { homogeneous: DVec3::new(focal * x - center.x * z, -focal * y - center.y * z, -z), nearness: 1.0 }
        };
        triangle::set_up(&list.meshes, lens.size, lens.near, project, &mut self.triangles);
        self.balls.clear();
        self.balls.par_extend(list.spheres.par_iter().with_min_len(4096).filter_map(|sphere| Ball::new(sphere, lens)));

        let balls = |first: u32, is_opaque: bool| {
            (first..)
                .zip(&self.balls)
                .filter(move |(_, ball)| ball.sphere.is_opaque() == is_opaque)
                .map(|(item, ball)| (item, ball.rect))
        };
        let triangles = (0..).zip(self.triangles.iter().map(|triangle| triangle.rect));
        self.opaque.fill(lens.size, triangles.chain(balls(self.triangles.len() as u32, true)));
        self.see_through.fill(lens.size, balls(0, false));
    }
}

/// All that tiles share.
struct Frame<'a> {
    renderer: &'a Renderer,
    list: &'a DrawList,
    lens: Lens,
    lighting: Lighting<'a>,
    instances: Vec<PlacedInstance<'a>>,
    samples: &'static [Vec2],
}

#[simd]
fn draw_band<S: Simd>(simd: S, frame: &Frame<'_>, top: u32, band: &mut [[u8; 4]]) {
    let (Renderer { triangles, balls, opaque, see_through, .. }, lens) = (frame.renderer, &frame.lens);
    let (mut tile, mut far_to_near) = (Tile::new(frame.samples), Vec::new());
    let mut colors = [Vec3Lanes::splat(simd, Vec3::ZERO); BLOCKS];
    for left in (0..lens.size.width()).step_by(TILE as usize) {
        tile.clear([left, top], 0.0);
        for &item in opaque.of(&tile) {
            match triangles.get(item as usize) {
                Some(triangle) => triangle.rasterize(simd, &mut tile, item, 1.0 / lens.near),
                None => balls[item as usize - triangles.len()].rasterize(simd, lens, &mut tile, item),
            }
        }
        for (block, color) in colors.iter_mut().enumerate() {
            *color = frame.resolve(simd, &tile, block);
        }
        // The depths are positive, so their bits sort as they do.
        far_to_near.clear();
        far_to_near.extend(
            see_through.of(&tile).iter().map(|&item| (!(-balls[item as usize].sphere.center.z).to_bits(), item)),
        );
        far_to_near.sort_unstable();
        for &(_, item) in &far_to_near {
            frame.blend(simd, &tile, &balls[item as usize], &mut colors);
        }
        for (block, color) in colors.iter().enumerate() {
            let [x, y] = block_corner(block);
            let rows = band.chunks_exact_mut(lens.size.width() as usize).skip(y);
            for (row, pixels) in rows.zip(encode(simd, *color).chunks_exact(4)) {
                row.iter_mut().skip(left as usize + x).zip(pixels).for_each(|(place, pixel)| *place = *pixel);
            }
        }
    }
}

impl Frame<'_> {
    /// Shades each thing that a block shows once, and weighs it by the samples that it has.
    #[inline(always)]
    fn resolve<S: Simd>(&self, simd: S, tile: &Tile, block: usize) -> Vec3Lanes<S> {
        let (items, zero) = (&tile.items[block][..self.samples.len()], Lanes::splat(simd, 0.0));
        let (mut sum, mut left) = (Vec3Lanes::splat(simd, Vec3::ZERO), u64::MAX >> (64 - LANES * items.len()));
        while left != 0 {
            let (item, mut coverage) = (items.as_flattened()[left.trailing_zeros() as usize], zero);
            for (sample, items) in items.iter().enumerate() {
                let shows = u32x16::load_array_ref(simd, items).simd_eq(item);
                coverage += shows.select(zero + 1.0 / self.samples.len() as f32, zero);
                left &= !(shows.to_bitmask() << (sample * LANES));
            }
            let lanes = coverage.simd_gt(zero);
            sum = Vec3Lanes::select(lanes, sum + self.color_of(simd, item, tile, block, lanes) * coverage, sum);
        }
        sum
    }

    #[inline(always)]
    fn color_of<S: Simd>(&self, simd: S, item: u32, tile: &Tile, block: usize, lanes: Mask<S>) -> Vec3Lanes<S> {
        let (Renderer { triangles, balls, .. }, background) =
            (self.renderer, Vec3Lanes::splat(simd, self.list.background.0));
        if item == NOTHING {
            return background;
        }
        let Some(triangle) = triangles.get(item as usize) else {
            let ball = &balls[item as usize - triangles.len()];
            let surface = ball.surface(simd, &ball.hit(simd, &self.lens, tile, block, Vec2::ZERO));
            return if ball.sphere.finish == Finish::Lit {
                shade(simd, &self.lighting, &surface, lanes)
            } else {
                surface.color
            };
        };
        let placed = &self.instances[triangle.instance()];
        let surface = triangle.surface(simd, placed, &self.lens, tile, block);
        let color = if placed.instance.unlit { surface.color } else { shade(simd, &self.lighting, &surface, lanes) };
        let Some(fog) = self.list.fog else { return color };
        let depth = clamp_unit(simd, (surface.position.length() - fog.start) / (fog.end - fog.start));
        color + (background - color) * (depth * depth * (depth * -2.0 + 3.0))
    }

    #[inline(always)]
    fn blend<S: Simd>(&self, simd: S, tile: &Tile, ball: &Ball, colors: &mut [Vec3Lanes<S>; BLOCKS]) {
        for block in tile.blocks_in(ball.rect) {
            let hit = ball.hit(simd, &self.lens, tile, block, Vec2::ZERO);
            let (alpha, behind) = (ball.alpha(simd, &self.lens, tile, block, &hit), colors[block]);
            let (lanes, own) = (alpha.simd_gt(0.0), Vec3Lanes::splat(simd, ball.sphere.color.0));
            let change = match ball.sphere.finish {
                _ if !lanes.any_true() => continue,
                Finish::Glow => own,
                Finish::Unlit => own - behind,
                Finish::Lit | Finish::Soft => shade(simd, &self.lighting, &ball.surface(simd, &hit), lanes) - behind,
            };
            colors[block] = Vec3Lanes::select(lanes, behind + change * alpha, behind);
        }
    }
}

/// NaN becomes 0.
#[inline(always)]
fn clamp_unit<S: Simd>(simd: S, value: Lanes<S>) -> Lanes<S> {
    min(max(value, Lanes::splat(simd, 0.0)), Lanes::splat(simd, 1.0))
}

#[inline(always)]
fn encode<S: Simd>(simd: S, color: Vec3Lanes<S>) -> [[u8; 4]; LANES] {
    let (table, mut pixels) = (&*ENCODING, [[255; 4]; LANES]);
    for (channel, light) in [color.x, color.y, color.z].into_iter().enumerate() {
        let levels = (clamp_unit(simd, light) * (LEVELS - 1) as f32 + 0.5).to_int::<i32x16<S>>().to_array();
        pixels.iter_mut().zip(levels).for_each(|(pixel, level)| pixel[channel] = table[level as usize % LEVELS]);
    }
    pixels
}
