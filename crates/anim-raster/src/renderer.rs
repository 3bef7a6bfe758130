//! The passes that make a picture.

use anim_math::simd::SimdLevel;
use fearless_simd::dispatch;
use rayon::prelude::*;

use crate::bins::Bins;
use crate::canvas::{Canvas, encode};
use crate::lens::Lens;
use crate::placed::Placed;
use crate::shading::{Lighting, Stage, name_objects, resolve};
use crate::shadow::Shadow;
use crate::solids::{Items, Solids, View};
use crate::tile::{Samples, Tile, write_block};
use crate::veils::{self, Veil};
use crate::{DrawList, Image, Light, LightKind, ObjectMap, Size};

/// The trade between time and looks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Quality {
    /// One sample a pixel, and coarser shadows whose edges are all alike; for a window.
    Draft,
    /// Four samples a pixel, on a rotated grid, and shadows that soften with distance.
    Final,
}

/// Draws pictures in the current rayon pool. It keeps only working memory from one to the next.
///
/// Anything with a coordinate that is not finite is left out.
#[derive(Debug)]
pub struct Renderer {
    level: SimdLevel,
    /// For each light.
    shadows: Vec<Option<Shadow>>,
    casters: Solids,
    solids: Solids,
    veils: Bins<Veil>,
}

/// The light of several pictures, summed as film sums it while a shutter is open.
#[derive(Clone, Debug)]
pub struct Exposure {
    size: Size,
    tiles: Vec<Canvas>,
    pictures: u32,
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
        let (shadows, casters, solids, veils) = Default::default();
        Self { level, shadows, casters, solids, veils }
    }

    /// Draws `list`.
    pub fn render(&mut self, list: &DrawList, size: Size, quality: Quality) -> Image {
        let (mut image, level) = (Image::new(size), self.level);
        self.draw(list, (size, quality), false, Tile::split(image.pixels_mut(), size), |canvas, mut rows| {
            dispatch!(level.token(), simd => encode(simd, canvas, 1.0, &mut rows));
        });
        image
    }

    /// Draws `list`, and says what each pixel shows.
    pub fn render_with_objects(&mut self, list: &DrawList, size: Size, quality: Quality) -> (Image, ObjectMap) {
        let (mut image, mut objects, level) = (Image::new(size), vec![None; size.area()], self.level);
        let tiles = Tile::split(image.pixels_mut(), size).into_iter().zip(Tile::split(&mut objects, size)).collect();
        self.draw(list, (size, quality), true, tiles, |canvas, (mut rows, mut named)| {
            dispatch!(level.token(), simd => encode(simd, canvas, 1.0, &mut rows));
            canvas
                .objects
                .iter()
                .flatten()
                .enumerate()
                .for_each(|(block, objects)| write_block(&mut named, block, objects));
        });
        (image, ObjectMap::new(size, objects))
    }

    /// Draws `list` into an exposure. Lists of several instants make motion blur.
    pub fn expose(&mut self, list: &DrawList, exposure: &mut Exposure, quality: Quality) {
        self.draw(list, (exposure.size, quality), false, exposure.tiles.iter_mut().collect(), |canvas, sum| {
            sum.add(canvas)
        });
        exposure.pictures += 1;
    }

    /// Has `finish` take each tile's canvas to its one of `targets`.
    fn draw<T: Send>(
        &mut self,
        list: &DrawList,
        (size, quality): (Size, Quality),
        has_objects: bool,
        targets: Vec<T>,
        finish: impl Fn(&Canvas, T) + Sync,
    ) {
        let (lens, meshes) = (Lens::new(&list.camera, size), Placed::all(list));
        let samples = if quality == Quality::Final { Samples::ROTATED_GRID } else { Samples::CENTER };
        let view =
            View { level: self.level, lens: &lens, samples, meshes: &meshes, swarms: &list.swarms, is_of_light: false };
        // A thread that sleeps can take a millisecond to wake in a virtual machine. So there is one trip into the pool for
        // all of the passes, and a thread that waits on the shadows has the picture to bin.
        rayon::scope(|_| {
            let Self { shadows, casters, solids, veils, .. } = self;
            rayon::join(
                || draw_shadows(list, &view, quality, casters, shadows),
                || veils::bin(veils, &view, &solids.bin(&view), &list.lines),
            );

            let lighting = Lighting::new(&list.lights, &lens, &self.shadows);
            let stage = Stage { view, lighting, background: list.background, fog: list.fog };
            Tile::origins(size).zip(targets).par_bridge().for_each_init(
                || Desk {
                    tile: Tile::new(samples),
                    items: Items::default(),
                    veils: Vec::new(),
                    canvas: Canvas::new(has_objects),
                },
                |desk, (origin, target)| finish(self.draw_tile(&stage, list, origin, desk), target),
            );
        });
    }

    fn draw_tile<'a, 'b>(
        &'a self,
        stage: &Stage<'_>,
        list: &DrawList,
        origin: [u32; 2],
        desk: &'b mut Desk<'a>,
    ) -> &'b Canvas {
        let (Desk { tile, items, veils, canvas }, level) = (desk, self.level.token());
        dispatch!(level, simd => self.solids.draw(simd, &stage.view, origin, tile, items));
        dispatch!(level, simd => resolve(simd, stage, tile, items, canvas));
        if let Some(objects) = &mut canvas.objects {
            name_objects(&stage.view, tile, items, objects);
        }
        veils.clear();
        self.veils.gather(origin, veils);
        dispatch!(level, simd => veils::blend(simd, stage, &list.lines, veils, tile, canvas));
        canvas
    }
}

fn draw_shadows(
    list: &DrawList,
    view: &View<'_>,
    quality: Quality,
    casters: &mut Solids,
    shadows: &mut Vec<Option<Shadow>>,
) {
    shadows.resize_with(list.lights.len(), || None);
    let mut count = 0;
    for (light, shadow) in list.lights.iter().zip(shadows) {
        if light.shadows.is_none() || light.kind == LightKind::Ambient || count == Light::MOST_WITH_SHADOWS {
            *shadow = None;
            continue;
        }
        shadow.get_or_insert_default().draw(light, &list.camera, view, quality, casters);
        count += 1;
    }
}

/// A thread's working memory.
struct Desk<'a> {
    tile: Box<Tile>,
    items: Items<'a>,
    veils: Vec<&'a Veil>,
    canvas: Canvas,
}

impl Exposure {
    /// One with no light yet.
    pub fn new(size: Size) -> Self {
        Self { size, tiles: Tile::origins(size).map(|_| Canvas::new(false)).collect(), pictures: 0 }
    }

    /// The mean of its pictures, taken in linear light.
    pub fn develop(&self) -> Image {
        let (mut image, scale, level) = (Image::new(self.size), 1.0 / self.pictures.max(1) as f32, SimdLevel::best());
        Tile::split(image.pixels_mut(), self.size).into_par_iter().zip(&self.tiles).for_each(|(mut rows, canvas)| {
            dispatch!(level.token(), simd => encode(simd, canvas, scale, &mut rows));
        });
        image
    }
}
