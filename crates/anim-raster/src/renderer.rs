//! The passes that make a picture.

use anim_math::simd::SimdLevel;
use fearless_simd::dispatch;
use rayon::prelude::*;

use crate::bins::Bins;
use crate::canvas::{Canvas, encode};
use crate::placed::Placed;
use crate::projection::Projection;
use crate::shading::{Lighting, Stage, name_objects, resolve};
use crate::shadow::Shadow;
use crate::tile::{Samples, Tile, write_block};
use crate::transparent::{self, Overlay};
use crate::visibility::{Items, View, Visibility};
use crate::{DrawList, Image, Light, LightKind, ObjectMap, Quality, Size};

/// Draws pictures in the current rayon pool. It keeps only working memory from one to the next.
///
/// Anything with a coordinate that is not finite is left out.
#[derive(Debug)]
pub struct Renderer {
    level: SimdLevel,
    /// The shadow maps of each light.
    shadows: Vec<Option<Shadow>>,
    casters: Visibility,
    visibility: Visibility,
    overlays: Bins<Overlay>,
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
        let (shadows, casters, visibility, overlays) = Default::default();
        Self { level, shadows, casters, visibility, overlays }
    }

    /// Draws `list`.
    pub fn render(&mut self, list: &DrawList, size: Size, quality: Quality) -> Image {
        let mut image = Image::new(size);
        let level = self.level;
        self.draw(list, (size, quality), false, Tile::split(image.pixels_mut(), size), |canvas, mut rows| {
            dispatch!(level.token(), simd => encode(simd, canvas, 1.0, &mut rows));
        });
        image
    }

    /// Draws `list`, and says what each pixel shows.
    pub fn render_with_objects(&mut self, list: &DrawList, size: Size, quality: Quality) -> (Image, ObjectMap) {
        let mut image = Image::new(size);
        let mut objects = vec![None; size.area()];
        let level = self.level;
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
        let projection = Projection::new(&list.camera, size);
        let meshes = Placed::all(list);
        let samples = if quality == Quality::Final { Samples::ROTATED_GRID } else { Samples::CENTER };
        let view = View {
            level: self.level,
            projection: &projection,
            samples,
            meshes: &meshes,
            swarms: &list.swarms,
            is_of_light: false,
        };
        // A thread that sleeps can take a millisecond to wake in a virtual machine. So there is one trip into the pool
        // for all of the passes, and a thread that waits on the shadows has the picture to bin.
        rayon::scope(|_| {
            let Self { shadows, casters, visibility, overlays, .. } = self;
            rayon::join(
                || draw_shadows(list, &view, quality, casters, shadows),
                || transparent::bin(overlays, &view, &visibility.bin(&view), &list.lines),
            );

            let lighting = Lighting::new(&list.lights, &projection, &self.shadows);
            let stage = Stage { view, lighting, background: list.background, fog: list.fog };
            Tile::origins(size).zip(targets).par_bridge().for_each_init(
                || Scratch {
                    tile: Tile::new(samples),
                    items: Items::default(),
                    overlays: Vec::new(),
                    canvas: Canvas::new(has_objects),
                },
                |scratch, (origin, target)| finish(self.draw_tile(&stage, list, origin, scratch), target),
            );
        });
    }

    fn draw_tile<'a, 'b>(
        &'a self,
        stage: &Stage<'_>,
        list: &DrawList,
        origin: [u32; 2],
        scratch: &'b mut Scratch<'a>,
    ) -> &'b Canvas {
        let Scratch { tile, items, overlays, canvas } = scratch;
        let level = self.level.token();
        dispatch!(level, simd => self.visibility.draw(simd, &stage.view, origin, tile, items));
        dispatch!(level, simd => resolve(simd, stage, tile, items, canvas));
        if let Some(objects) = &mut canvas.objects {
            name_objects(&stage.view, tile, items, objects);
        }
        overlays.clear();
        self.overlays.gather(origin, overlays);
        dispatch!(level, simd => transparent::blend(simd, stage, &list.lines, overlays, tile, canvas));
        canvas
    }
}

fn draw_shadows(
    list: &DrawList,
    view: &View<'_>,
    quality: Quality,
    casters: &mut Visibility,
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
struct Scratch<'a> {
    tile: Box<Tile>,
    items: Items<'a>,
    overlays: Vec<&'a Overlay>,
    canvas: Canvas,
}

impl Exposure {
    /// One with no light yet.
    pub fn new(size: Size) -> Self {
        Self { size, tiles: Tile::origins(size).map(|_| Canvas::new(false)).collect(), pictures: 0 }
    }

    /// The mean of its pictures, taken in linear light.
    pub fn develop(&self) -> Image {
        let mut image = Image::new(self.size);
        let scale = 1.0 / self.pictures.max(1) as f32;
        let level = SimdLevel::best();
        Tile::split(image.pixels_mut(), self.size).into_par_iter().zip(&self.tiles).for_each(|(mut rows, canvas)| {
            dispatch!(level.token(), simd => encode(simd, canvas, scale, &mut rows));
        });
        image
    }
}
