//! Shots in a row: what a film file lists, or one whole scene.

mod comparison;
mod compile;
mod title;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anim_document::{Inputs, combined};
use anim_raster::{Color, Image, Quality, Renderer, Size};
use rayon::prelude::*;

use crate::player::Take;
use crate::stamp::Stamp;
use crate::{Baked, Cache, Cause, Diagnostic, Player, Result, Scene};
use anim_model::tables::camera::Camera;
use anim_model::tables::render::Sound;
pub use comparison::Arrangement;
use comparison::Comparison;
use title::Title;

/// Pictures through time, with their sound. It is what a [`Movie`](crate::export::Movie) is made from.
#[derive(Debug)]
pub struct Film {
    /// The shots, in order of time. Only neighbours overlap.
    shots: Vec<Shot>,
    fps: f64,
    size: Size,
    /// What messages call it.
    noun: &'static str,
    is_transparent: bool,
    pub(crate) sound: Option<Sound>,
    /// A digest of a film file's tables.
    tables: u64,
    /// Apart from those of its scenes.
    inputs: Inputs,
    warnings: Vec<Diagnostic>,
    /// What is shown in place of its one shot.
    comparison: Option<Comparison>,
}

/// Times are in seconds.
#[derive(Debug, Default)]
struct Shot {
    /// None for a card.
    player: Option<Player>,
    /// Where a film file has its scene, and that scene's bake.
    file: Option<PathBuf>,
    bake: Option<PathBuf>,
    /// The film's time at which it starts, and the scene's.
    start: f64,
    from: f64,
    length: f64,
    camera: Option<Camera>,
    title: Option<Title>,
    background: Color,
    fade_in: f64,
    fade_out: f64,
}

/// One shot of a [`Film`]. Times are in seconds.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct ShotSummary<'a> {
    /// The film's time at which it starts.
    pub start: f64,
    /// Its length.
    pub duration: f64,
    /// None for a card.
    pub scene: Option<&'a Scene>,
    /// The scene's file, if a film file named it.
    pub file: Option<&'a Path>,
    /// The scene's time at which it starts.
    pub from: f64,
}

impl From<Player> for Film {
    /// The whole of one scene.
    fn from(player: Player) -> Self {
        let scene = player.scene();
        let fps = scene.fps();
        let size = scene.size();
        let length = scene.duration();
        let warnings = scene.warnings().to_vec();
        let is_transparent = scene.picture().render.transparent;
        let sound = scene.picture().sound.clone();
        Self {
            shots: vec![Shot { player: Some(player), length, ..Shot::default() }],
            fps,
            size,
            noun: "scene",
            is_transparent,
            sound,
            tables: 0,
            inputs: Inputs::default(),
            warnings,
            comparison: None,
        }
    }
}

impl Film {
    /// What is odd about it or its scenes, but does not stop it.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }

    /// Its own file, and every file that it or its scenes have read.
    pub fn inputs(&self) -> impl Iterator<Item = &Path> {
        self.inputs.paths().chain(self.scenes().flat_map(|scene| scene.inputs()))
    }

    /// What its pictures are made from, when they are of that size and quality. It reads its files again.
    pub fn stamp(&self, size: Size, quality: Quality) -> Stamp {
        let own = [self.tables, self.inputs.digest(self.sound.as_ref().map(|sound| sound.file.path.as_path()))];
        let scenes = self.scenes().map(|scene| scene.digest());
        Stamp::new(combined(own.into_iter().chain(scenes)), self.frames()).with(size).with(quality == Quality::Draft)
    }

    /// Its length in seconds.
    pub fn duration(&self) -> f64 {
        self.shots.last().map_or(0.0, |shot| shot.start + shot.length)
    }

    /// Frames a second.
    pub fn fps(&self) -> f64 {
        self.fps
    }

    /// How many frames it has: the duration times the rate, rounded, and at least one.
    pub fn frames(&self) -> u32 {
        ((self.duration() * self.fps).round() as u32).max(1)
    }

    /// The time that a frame shows.
    pub fn time_of(&self, frame: u32) -> f64 {
        f64::from(frame) / self.fps
    }

    /// The size of its pictures.
    pub fn size(&self) -> Size {
        self.size
    }

    /// Whether it has a sound file.
    pub fn has_sound(&self) -> bool {
        self.sound.is_some()
    }

    /// Whether its pictures have no background.
    pub fn is_transparent(&self) -> bool {
        self.is_transparent
    }

    /// Every scene that it shows.
    pub fn scenes(&self) -> impl Iterator<Item = &Scene> {
        let compared = self.comparison.iter().flat_map(|own| &own.players);
        self.shots.iter().filter_map(|shot| shot.player.as_ref()).chain(compared).map(Player::scene)
    }

    /// Its player, if it is the whole of one scene.
    pub fn player(&mut self) -> Option<&mut Player> {
        self.shots.first_mut().filter(|shot| shot.file.is_none())?.player.as_mut()
    }

    /// `count` times of its frames, spread evenly from the first of `frames` to the last.
    pub fn times_across(&self, frames: &std::ops::Range<u32>, count: u32) -> Result<Vec<f64>> {
        self.check_frames(frames)?;
        let frame = |place: u32| {
            frames.start + ((frames.len() as u64 - 1) * u64::from(place) / u64::from(count.max(2) - 1)) as u32
        };
        Ok((0..count).map(|place| self.time_of(frame(place))).collect())
    }

    /// The size of its strobes.
    pub fn strobe_size(&self) -> Size {
        self.comparison.as_ref().map_or(self.size, Comparison::strobe_size)
    }

    /// A [strobe](Player::strobe) of `count` poses across `frames`. A comparison has a row for each scene.
    pub fn strobe(&mut self, frames: &std::ops::Range<u32>, count: u32, size: Size, quality: Quality) -> Result<Image> {
        // Any more than its limit are refused.
        let times = self.times_across(frames, count.min(1000))?;
        let renderer = &mut Renderer::new();
        if let Some(comparison) = &mut self.comparison {
            return comparison.strobe(renderer, &times, size, quality);
        }
        let refusal = || Diagnostic::new(Cause::Input, "a strobe is of one scene, and this is a film");
        self.player().ok_or_else(refusal)?.strobe(renderer, &times, size, quality)
    }

    /// Its shots, in order.
    pub fn shots(&self) -> impl Iterator<Item = ShotSummary<'_>> {
        self.shots.iter().map(|shot| ShotSummary {
            start: shot.start,
            duration: shot.length,
            scene: shot.player.as_ref().map(Player::scene),
            file: shot.file.as_deref(),
            from: shot.from,
        })
    }

    /// Bakes each scene of a film file where its shots read it, within `budget` bytes for them all. `on_progress` is
    /// told the share that is done.
    pub fn bake(&mut self, budget: u64, mut on_progress: impl FnMut(f64)) -> Result<Baked> {
        let bakes = self.shots.iter().filter_map(|shot| Some((shot.bake.as_ref()?, shot.player.as_ref()?.scene())));
        let bakes: BTreeMap<_, _> = bakes.collect();
        let each = budget / bakes.values().filter(|scene| scene.is_simulated()).count().max(1) as u64;
        let mut all = Baked::default();
        for (index, (&folder, &scene)) in bakes.iter().enumerate() {
            let baked = Player::with_cache(scene.clone(), &Cache::writable(folder, each))?
                .bake(|share| on_progress((index as f64 + share) / bakes.len() as f64))?;
            all = all.and(baked);
        }
        for shot in &mut self.shots {
            if let Some((player, folder)) = shot.player.as_mut().zip(shot.bake.as_ref()) {
                *player = Player::with_cache(player.scene().clone(), &Cache::read_only(folder))?;
            }
        }
        Ok(all)
    }

    /// Checks that there is at least one of `frames`, and that all are its own.
    pub fn check_frames(&self, frames: &std::ops::Range<u32>) -> Result<()> {
        anim_model::check_frames(frames, self.frames(), self.noun)
    }

    /// The picture of `time`, with motion blur unless it is a draft. Rising times are quickest.
    pub fn picture(&mut self, renderer: &mut Renderer, time: f64, size: Size, quality: Quality) -> Result<Image> {
        self.take(
            renderer,
            time,
            Take { size, quality, frame_time: 1.0 / self.fps, camera: None, may_be_transparent: true },
        )
    }

    pub(crate) fn take(&mut self, renderer: &mut Renderer, time: f64, take: Take<'_>) -> Result<Image> {
        if !(-1e-6..=self.duration() * (1.0 + 1e-6) + 1e-6).contains(&time) {
            let message =
                format!("time {time} is outside the {}, which runs from 0 to {} s", self.noun, self.duration());
            return Err(Diagnostic::new(Cause::Input, message));
        }
        // A cut that a frame misses only by rounding is made on that frame.
        let current = self.shots.partition_point(|shot| shot.start <= time + 1e-6).max(1) - 1;
        let take = Take { may_be_transparent: take.may_be_transparent && self.is_transparent, ..take };
        if let Some(comparison) = &mut self.comparison {
            return comparison.picture(renderer, time.max(0.0), take);
        }
        let (earlier, later) = self.shots.split_at_mut(current);
        let mut image = later[0].picture(renderer, time, take)?;
        for shot in earlier {
            let start = later[0].start;
            let end = shot.start + shot.length;
            if time + 1e-6 < end {
                let before = shot.picture(renderer, time, take)?;
                let share = ((end - time) / (end - start)) as f32;
                image
                    .pixels_mut()
                    .par_iter_mut()
                    .zip(before.pixels())
                    .for_each(|(pixel, other)| mix(pixel, *other, share));
            } else {
                // So that memory does not grow with the number of shots.
                shot.player.iter_mut().for_each(|player| player.simulator().forget_particles());
            }
        }
        Ok(image)
    }
}

impl Shot {
    /// `time` is the film's.
    fn picture(&mut self, renderer: &mut Renderer, time: f64, take: Take<'_>) -> Result<Image> {
        let time = (time - self.start).clamp(0.0, self.length);
        let [r, g, b] = self.background.to_srgb8();
        let mut image = match &mut self.player {
            Some(player) => {
                player.picture(renderer, self.from + time, Take { camera: self.camera.as_ref(), ..take })?
            }
            None => Image::new(take.size),
        };
        if self.player.is_none() {
            image.pixels_mut().fill([r, g, b, 255]);
        }
        self.title.iter().for_each(|title| title.draw(&mut image, time));
        let mut shown = 1.0;
        // The last frame is a frame short of the end, and should be all but gone.
        for (seconds, fade) in
            [(time, self.fade_in), (self.length - time - take.frame_time.min(0.5 * self.fade_out), self.fade_out)]
        {
            shown *= if seconds < fade && fade > 0.0 { (seconds / fade).max(0.0) as f32 } else { 1.0 };
        }
        if shown < 1.0 {
            image.pixels_mut().par_iter_mut().for_each(|pixel| mix(pixel, [r, g, b, 255], 1.0 - shown));
        }
        Ok(image)
    }
}

/// Blends in sRGB, in which an even fade looks even.
fn mix(pixel: &mut [u8; 4], other: [u8; 4], share: f32) {
    for (own, other) in pixel.iter_mut().zip(other) {
        *own = (f32::from(*own) + (f32::from(other) - f32::from(*own)) * share + 0.5) as u8;
    }
}
