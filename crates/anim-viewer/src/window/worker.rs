//! The thread that simulates and draws.

use std::sync::mpsc::{Receiver, Sender, channel};

use anim_raster::{Camera, Image, Quality, Renderer, Size};
use anim_scene::{Cache, Cause, Diagnostic, Player, Scene};

use crate::failure::say;

/// A picture that is wanted.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Shot {
    pub(super) frame: u32,
    pub(super) size: Size,
    pub(super) quality: Quality,
    /// Instead of the scene's own.
    pub(super) camera: Option<Camera>,
}

pub(super) struct Picture {
    pub(super) image: Image,
    pub(super) camera: Camera,
}

/// It draws one picture at a time, and stops when this is dropped.
pub(super) struct Worker {
    /// With the scene, if that has changed.
    requests: Sender<(Shot, Option<Scene>)>,
    pictures: Receiver<Result<Picture, Diagnostic>>,
    is_busy: bool,
}

impl Worker {
    /// `cache` is for `scene`, and `scratch` for changed versions of it. `wake` is called as each picture is done.
    pub(super) fn start(
        scene: Scene,
        cache: Option<Cache>,
        scratch: Option<Cache>,
        wake: impl Fn() + Send + 'static,
    ) -> Self {
        let ((requests, inbox), (outbox, pictures)) = (channel::<(Shot, Option<Scene>)>(), channel());
        std::thread::spawn(move || {
            let (mut player, mut renderer) = (player_for(scene, cache.as_ref()), Renderer::new());
            for (shot, changed) in inbox {
                player = changed.map_or(player, |scene| player_for(scene, scratch.as_ref()));
                let mut picture = draw(&mut player, &mut renderer, shot);
                if let Some(error) = picture.as_ref().err().filter(|error| error.cause() == Cause::Io) {
                    say(format_args!("warning: playing without a cache: {}", error.message()));
                    player = Player::new(player.scene().clone());
                    picture = draw(&mut player, &mut renderer, shot);
                }
                if outbox.send(picture).is_ok() {
                    wake();
                }
            }
        });
        Self { requests, pictures, is_busy: false }
    }

    pub(super) fn is_busy(&self) -> bool {
        self.is_busy
    }

    pub(super) fn request(&mut self, shot: Shot, changed: Option<Scene>) {
        self.is_busy = self.requests.send((shot, changed)).is_ok();
    }

    pub(super) fn finished(&mut self) -> Option<Result<Picture, Diagnostic>> {
        self.pictures.try_recv().ok().inspect(|_| self.is_busy = false)
    }
}

/// Whatever stops the cache from opening will stop a picture too, and is shown then.
fn player_for(scene: Scene, cache: Option<&Cache>) -> Player {
    cache.and_then(|cache| Player::with_cache(scene.clone(), cache).ok()).unwrap_or_else(|| Player::new(scene))
}

fn draw(player: &mut Player, renderer: &mut Renderer, shot: Shot) -> Result<Picture, Diagnostic> {
    let mut list = player.draw_list(player.scene().time_of(shot.frame), shot.size)?;
    list.camera = shot.camera.unwrap_or(list.camera);
    Ok(Picture { image: renderer.render(&list, shot.size, shot.quality), camera: list.camera })
}
