//! The passes that make a picture.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use anim_math::simd::SimdLevel;
use fearless_simd::dispatch;
use rayon::prelude::*;

use crate::bins::Bins;
use crate::canvas::Canvas;
use crate::film::{Frame, defocus, encode_tile, smear};
use crate::indirect::{Patterns, Probes, Tracer};
use crate::projection::Projection;
use crate::rays::{Shapes, World};
use crate::resolve::Resolve;
use crate::shading::{Dome, Stage};
use crate::shadow::Shadow;
use crate::surface::{Coverage, Material, Placed};
use crate::tile::{Samples, Tile, write_block};
use crate::transparent::{self, Cloud, Overlay};
use crate::visibility::{Items, Later, View, Visibility};
use crate::{DrawList, Grade, Image, Light, LightKind, ObjectId, ObjectMap, Quality, Size, Swarm};

/// Draws pictures in the current rayon pool. It keeps only working memory from one to the next, and the trees of the last
/// picture's meshes.
///
/// Anything with a coordinate that is not finite is left out.
#[derive(Debug)]
pub struct Renderer {
    passes: Passes,
    shapes: Shapes,
    /// The light of a final picture, and room for a blurred copy.
    frames: [Frame; 2],
}

/// What draws the tiles.
#[derive(Debug)]
struct Passes {
    level: SimdLevel,
    /// The shadow maps of each light.
    shadows: Vec<Option<Shadow>>,
    casters: Visibility,
    visibility: Visibility,
    overlays: Bins<Overlay>,
    interrupt: Arc<AtomicBool>,
}

/// The light of several pictures, summed as film sums it while a shutter is open.
#[derive(Clone, Debug)]
pub struct Exposure {
    sum: Frame,
    pictures: u32,
    /// That of the last picture.
    grade: Grade,
}

/// A draw list as the passes take it.
struct Job<'a> {
    list: &'a DrawList,
    view: View<'a>,
    quality: Quality,
    /// None if no rays are cast.
    world: Option<&'a World<'a>>,
    /// Which of an exposure's pictures it is.
    instant: Option<u32>,
    /// For each tile, its rows of the map of objects, if that is asked for.
    objects: Vec<Option<Vec<&'a mut [Option<ObjectId>]>>>,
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
        let (shadows, casters, visibility, overlays, interrupt) = Default::default();
        let passes = Passes { level, shadows, casters, visibility, overlays, interrupt };
        Self { passes, shapes: Shapes::default(), frames: Default::default() }
    }

    /// A flag that another thread may set. While it is set, final pictures end early, and are of no use.
    pub fn interrupt(&self) -> Arc<AtomicBool> {
        self.passes.interrupt.clone()
    }

    /// Draws `list`.
    pub fn render(&mut self, list: &DrawList, size: Size, quality: Quality) -> Image {
        self.picture(list, size, quality, None)
    }

    /// Draws `list`, and says what each pixel shows.
    pub fn render_with_objects(&mut self, list: &DrawList, size: Size, quality: Quality) -> (Image, ObjectMap) {
        let mut objects = vec![None; size.area()];
        (self.picture(list, size, quality, Some(&mut objects)), ObjectMap::new(size, objects))
    }

    /// Draws `list` into an exposure. Lists of several instants make motion blur, and [`DrawList::blur_towards`] joins them.
    pub fn expose(&mut self, list: &DrawList, exposure: &mut Exposure, quality: Quality) {
        let instant = Some(exposure.pictures);
        self.with_job(list, exposure.sum.size(), quality, None, |passes, frames, job| {
            passes.film(Job { instant, ..job }, frames)
        });
        exposure.sum.add(&self.frames[0]);
        exposure.pictures += 1;
        exposure.grade = list.grade;
    }

    fn picture(
        &mut self,
        list: &DrawList,
        size: Size,
        quality: Quality,
        objects: Option<&mut [Option<ObjectId>]>,
    ) -> Image {
        self.with_job(list, size, quality, objects, |passes, frames, job| {
            let level = passes.level;
            if quality == Quality::Final
                && (list.grade.bloom > 0.0 || list.camera.lens.is_some() || list.motion.is_some())
            {
                passes.film(job, frames);
                return frames[0].develop(level, 1.0, &list.grade);
            }
            // No pixel depends on another, so each tile goes straight to the image.
            let mut image = Image::new(size);
            passes.draw(job, Tile::split(image.pixels_mut(), size), |canvas, mut rows| {
                dispatch!(level.token(), simd => encode_tile(simd, canvas, list.grade.tone_map, &mut rows));
            });
            image
        })
    }

    fn with_job<T: Send>(
        &mut self,
        list: &DrawList,
        size: Size,
        quality: Quality,
        objects: Option<&mut [Option<ObjectId>]>,
        work: impl FnOnce(&mut Passes, &mut [Frame; 2], Job<'_>) -> T + Send,
    ) -> T {
        let is_final = quality == Quality::Final;
        let projection = Projection::new(&list.camera, size);
        let meshes = Placed::all(list);
        let swarm_materials: Vec<_> = list.swarms.iter().map(|swarm| Material::plain(&swarm.material)).collect();
        let later = list.motion.filter(|_| is_final);
        let later =
            later.map(|motion| Later { seconds: motion.seconds, projection: Projection::new(&motion.camera, size) });
        let view = View {
            level: self.passes.level,
            projection: &projection,
            samples: if is_final { Samples::ROTATED_GRID } else { Samples::CENTER },
            meshes: &meshes,
            swarms: &list.swarms,
            swarm_materials: &swarm_materials,
            later: later.as_ref(),
            is_of_light: false,
        };
        let has_solids = is_final && (needs_probes(list, &view) || later.is_some());
        let has_layers = meshes.iter().flat_map(Placed::materials).any(|material| material.coverage == Coverage::Layer)
            || list.swarms.iter().any(Swarm::is_glass);
        let objects = match objects {
            Some(objects) => Tile::split(objects, size).into_iter().map(Some).collect(),
            None => Tile::origins(size).map(|_| None).collect(),
        };
        // A thread that sleeps can take a millisecond to wake in a virtual machine, so there is one trip into the pool for
        // all of the passes.
        rayon::scope(|_| {
            let world = (has_solids || has_layers).then(|| World::new(&view, &mut self.shapes, is_final));
            let job = Job { list, view, quality, world: world.as_ref(), instant: None, objects };
            work(&mut self.passes, &mut self.frames, job)
        })
    }
}

/// Whether there is a sky to hide, or anything that mirrors or is frosted.
fn needs_probes(list: &DrawList, view: &View<'_>) -> bool {
    let mut materials = view.meshes.iter().flat_map(Placed::materials).chain(view.swarm_materials);
    list.sky.is_some() || materials.any(|material| material.is_glossy() || material.transmission > 0.0)
}

impl Passes {
    /// Leaves in the first of `frames` the light that comes through the lens.
    fn film(&mut self, job: Job<'_>, frames: &mut [Frame; 2]) {
        let Job { list, view, world, quality, .. } = job;
        let lens =
            list.camera.lens.filter(|lens| quality == Quality::Final && lens.aperture > 0.0 && lens.distance > 0.0);
        let [frame, spare] = frames;
        frame.fit(view.projection.size, lens.is_some());
        self.draw(
            job,
            frame.windows(),
            |canvas, mut window| dispatch!(view.level.token(), simd => window.fill(simd, canvas)),
        );
        if self.interrupt.load(Ordering::Relaxed) {
            return;
        }
        if let Some(lens) = lens {
            defocus(view.level, frame, view.projection, lens, spare);
            std::mem::swap(frame, spare);
        }
        if world.zip(view.later).is_some_and(|(world, later)| smear(frame, world, later, spare)) {
            std::mem::swap(frame, spare);
        }
    }

    /// Has `finish` take each tile's canvas to its one of `targets`.
    fn draw<T: Send>(&mut self, job: Job<'_>, targets: Vec<T>, finish: impl Fn(&Canvas, T) + Sync) {
        let Job { list, view, quality, world, instant, objects } = job;
        let lights: Vec<Light> = list.lights.iter().copied().chain(list.sky.iter().flat_map(Dome::suns)).collect();
        let Self { shadows, casters, visibility, overlays, .. } = self;
        // A thread that waits on the shadows has the picture to bin.
        rayon::join(
            || draw_shadows(&lights, list, &view, quality, casters, shadows),
            || transparent::bin(overlays, &view, &visibility.bin(&view), &list.lines),
        );

        let is_final = quality == Quality::Final;
        let is_wanted = || !(is_final && self.interrupt.load(Ordering::Relaxed));
        let stage = Stage::new(list, view, world, &lights, &self.shadows);
        let patterns = world.map(|_| Patterns::new(instant, stage.dome.most_gathered()));
        let tracer = world.zip(patterns.as_ref()).map(|(world, patterns)| Tracer {
            stage: &stage,
            world,
            patterns,
            probes: None,
        });
        let probes =
            tracer.filter(|_| is_final && needs_probes(list, &view)).map(|tracer| Probes::new(&tracer, &is_wanted));
        let tracer = tracer.map(|tracer| Tracer { probes: probes.as_ref(), ..tracer });
        let clouds: Vec<_> =
            (0..list.swarms.len()).filter(|_| is_final && is_wanted()).map(|swarm| Cloud::new(&stage, swarm)).collect();

        let has_objects = objects.iter().any(Option::is_some);
        let level = self.level.token();
        Tile::origins(view.projection.size).zip(targets).zip(objects).par_bridge().filter(|_| is_wanted()).for_each_init(
            || (Tile::new(view.samples), Items::default(), Vec::new(), Canvas::new(has_objects)),
            |(tile, items, overlays, canvas), ((origin, target), objects)| {
                dispatch!(level, simd => self.visibility.draw(simd, &view, origin, tile, items));
                dispatch!(level, simd => Resolve::new(&stage, tracer, tile, items).onto(simd, canvas));
                overlays.clear();
                self.overlays.gather(origin, overlays);
                overlays.extend(clouds.iter().flatten().flat_map(|cloud| &cloud.slabs).filter(|slab| slab.touches(origin)));
                dispatch!(level, simd => transparent::blend(simd, &stage, &list.lines, &clouds, overlays, tile, canvas));
                if let Some((mut rows, named)) = objects.zip(canvas.objects.as_ref()) {
                    named.iter().enumerate().for_each(|(block, objects)| write_block(&mut rows, block, objects));
                }
                finish(canvas, target);
            },
        );
    }
}

fn draw_shadows(
    lights: &[Light],
    list: &DrawList,
    view: &View<'_>,
    quality: Quality,
    casters: &mut Visibility,
    shadows: &mut Vec<Option<Shadow>>,
) {
    shadows.resize_with(lights.len(), || None);
    let mut count = 0;
    for (light, shadow) in lights.iter().zip(shadows) {
        if light.shadows.is_none() || light.kind == LightKind::Ambient || count == Light::MOST_WITH_SHADOWS {
            *shadow = None;
            continue;
        }
        shadow.get_or_insert_default().draw(light, &list.camera, view, quality, casters);
        count += 1;
    }
}

impl Exposure {
    /// One with no light yet.
    pub fn new(size: Size) -> Self {
        let mut sum = Frame::default();
        sum.fit(size, false);
        Self { sum, pictures: 0, grade: Grade::default() }
    }

    /// The mean of its pictures, taken in linear light, and graded as the last of them asks.
    pub fn develop(&self) -> Image {
        self.sum.develop(SimdLevel::best(), 1.0 / self.pictures.max(1) as f32, &self.grade)
    }
}
