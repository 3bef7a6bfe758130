//! A scene's particles and pictures at any time.

use anim_model::tables::camera::Camera;
use anim_particles::Snapshot;
use anim_playback::Simulator;
use anim_raster::{Background, DrawList, Exposure, Image, Instance, Quality, Renderer, Size};

use crate::draw::{self, Simulated};
use crate::{Baked, Cache, ParticleSystemId, Result, Scene};

/// Simulates a scene as far as it is asked to, and draws it.
///
/// Its answers depend on the scene and the time alone: not on the cache, the threads, or what was asked before.
/// Rising times are quickest.
#[derive(Debug)]
pub struct Player {
    /// It shares its playback with the simulator.
    scene: Scene,
    simulator: Simulator,
}

/// How a picture is taken.
#[derive(Clone, Copy)]
pub(crate) struct Take<'a> {
    pub(crate) size: Size,
    pub(crate) quality: Quality,
    /// Seconds from one frame to the next, of which the shutter is open for a share.
    pub(crate) frame_time: f64,
    /// A camera to use in place of the scene's cuts.
    pub(crate) camera: Option<&'a Camera>,
    /// Whether a scene that asks to be transparent is.
    pub(crate) may_be_transparent: bool,
}

impl Player {
    /// A player with no cache.
    pub fn new(scene: Scene) -> Self {
        Self { simulator: Simulator::new(scene.playback().clone()), scene }
    }

    pub(crate) fn restage(&mut self, staging: crate::draw::Staging) {
        self.scene.restage(staging);
    }

    /// A player that reads whatever is valid in a cache. If it may write there, it drops what the scene has outdated,
    /// and adds what it simulates.
    pub fn with_cache(scene: Scene, cache: &Cache) -> Result<Self> {
        let simulator = Simulator::with_cache(scene.playback().clone(), cache)?;
        Ok(Self { scene: scene.map_playback(|_| simulator.playback().clone()), simulator })
    }

    /// What it plays.
    pub fn scene(&self) -> &Scene {
        &self.scene
    }

    /// What simulates and bakes its particles.
    pub fn simulator(&mut self) -> &mut Simulator {
        &mut self.simulator
    }

    /// A system's living particles. A time within a microsecond of a step shows that step, and any other is
    /// interpolated between two.
    pub fn particles(&mut self, system: ParticleSystemId, time: f64) -> Result<Snapshot> {
        self.simulator.particles(system, time)
    }

    /// Those of every system.
    pub fn all_particles(&mut self, time: f64) -> Result<Vec<Snapshot>> {
        self.simulator.all_particles(time)
    }

    /// Those, and as much of the rigid bodies' motion as a picture of `time` shows.
    pub fn simulated(&mut self, time: f64) -> Result<Simulated> {
        let time = self.scene.checked_time(time)?;
        let bodies = self.scene.playback().simulated_until(draw::latest_shown(&self.scene, time)?)?.bodies;
        Ok(Simulated { bodies, particles: self.all_particles(time)?.into() })
    }

    /// Simulates the whole scene into the cache, going on from what is already there and sound. `on_progress` is told
    /// the share that is done.
    pub fn bake(&mut self, on_progress: impl FnMut(f64)) -> Result<Baked> {
        self.simulator.bake(on_progress)
    }

    /// Everything that is seen at the instant `time`, on the scene's background even if it is to be transparent.
    /// Automatic staging frames it, and lines and points are scaled, for pictures of `size`.
    pub fn draw_list(&mut self, time: f64, size: Size) -> Result<DrawList> {
        let simulated = self.simulated(time)?;
        self.scene.draw_list(time, size, &simulated)
    }

    /// Each visible mesh at `time`, with the name of its node: shapes, figures, and the surfaces of cloth and other matter.
    pub fn meshes(&mut self, time: f64) -> Result<Vec<(String, Instance)>> {
        let state = self.scene.at(self.scene.checked_time(time)?)?;
        let mut meshes: Vec<_> =
            state.shapes().map(|(id, shape)| (self.scene.hierarchy().name_of(id).to_owned(), shape)).collect();
        let (ids, systems): (Vec<_>, Vec<_>) =
            self.scene.effects().all().filter(|(_, system)| system.appearance().is_none()).unzip();
        for (system, snapshot) in systems.into_iter().zip(self.simulator.particles_of(&ids, time)?) {
            meshes
                .extend(draw::surface_of(&state, system, &snapshot).map(|surface| (system.name.text.clone(), surface)));
        }
        Ok(meshes)
    }

    /// The picture of `time`. A draft has no motion blur.
    pub(crate) fn picture(&mut self, renderer: &mut Renderer, time: f64, take: Take<'_>) -> Result<Image> {
        let time = self.scene.checked_time(time)?;
        // Chosen once, so that no frame is blurred across a cut.
        let camera = take.camera.unwrap_or(self.scene.picture().cameras.at(time)).clone();
        let render = self.scene.picture().render.clone();
        let open = f64::from(self.scene.at(time)?.get(render.shutter)) / 360.0 * take.frame_time;
        let mut list_at = |time: f64| {
            let time = time.clamp(0.0, self.scene.duration());
            let simulated = self.simulated(time)?;
            let mut list = self.scene.seen_by(&camera, time, take.size, &simulated)?;
            if render.transparent && take.may_be_transparent {
                list.background = Background::Transparent;
            }
            Ok::<_, crate::Diagnostic>(list)
        };
        if open == 0.0 || take.quality == Quality::Draft {
            return Ok(renderer.render(&list_at(time)?, take.size, take.quality));
        }
        let mut exposure = Exposure::new(take.size);
        // It opens at the frame's time, so that a step which is keyed on a frame is not seen twice.
        let interval = open / f64::from(render.shutter_samples);
        let instant = |sample: u32| time + interval * (f64::from(sample) + 0.5);
        let mut list = list_at(instant(0))?;
        for sample in 1..render.shutter_samples {
            let mut next = list_at(instant(sample))?;
            list.blur_towards(&next, interval as f32);
            renderer.expose(&list, &mut exposure, take.quality);
            next.blur_towards(&list, -interval as f32);
            list = next;
        }
        renderer.expose(&list, &mut exposure, take.quality);
        Ok(exposure.develop())
    }
}
