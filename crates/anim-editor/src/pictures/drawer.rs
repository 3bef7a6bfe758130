//! The thread that draws.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::Duration;

use anim_raster::{Image, Renderer, Size};
use anim_scene::edit::OpenFilm;
use anim_scene::{Diagnostic, Scene, Simulated};

use super::{Order, Picture, Shot};
use crate::errand::Waker;

pub(super) struct Request {
    pub(super) order: Order,
    pub(super) scene: Scene,
    pub(super) film: Option<Arc<OpenFilm>>,
    pub(super) particles: Simulated,
}

/// No picture means that it was abandoned.
type Outcome = Result<Option<Picture>, Diagnostic>;

/// It takes one request at a time. The thread ends when this is dropped.
pub(super) struct Drawer {
    requests: Sender<Request>,
    outcomes: Receiver<Outcome>,
    /// One that has been waited for, and is still to be taken.
    arrived: Option<Outcome>,
    interrupt: Arc<AtomicBool>,
}

impl Drawer {
    pub(super) fn start(waker: Waker) -> Self {
        let (requests, inbox) = channel::<Request>();
        let (outbox, outcomes) = channel();
        let mut renderer = Renderer::new();
        let interrupt = renderer.interrupt();
        std::thread::spawn(move || {
            let mut last = None::<Scene>;
            for mut request in inbox {
                if let Some(earlier) = last.take().filter(|_| request.order.shot.is_preview) {
                    request.scene = request.scene.map_playback(|playback| playback.previewing(earlier.playback()));
                }
                let picture = draw(&mut renderer, &request);
                let is_whole = !renderer.interrupt().load(Ordering::Relaxed);
                if outbox.send(picture.map(|picture| is_whole.then_some(picture))).is_ok() {
                    waker.wake();
                }
                last = Some(request.scene);
            }
        });
        Self { requests, outcomes, arrived: None, interrupt }
    }

    /// Says whether the thread took the request.
    pub(super) fn order(&self, request: Request) -> bool {
        self.interrupt.store(false, Ordering::Relaxed);
        self.requests.send(request).is_ok()
    }

    /// Ends the picture that is being drawn, as soon as may be.
    pub(super) fn abandon(&self) {
        self.interrupt.store(true, Ordering::Relaxed);
    }

    /// Until it has finished, or for at most `patience`.
    pub(super) fn wait(&mut self, patience: Duration) {
        self.arrived = self.arrived.take().or_else(|| self.outcomes.recv_timeout(patience).ok());
    }

    pub(super) fn finished(&mut self) -> Option<Outcome> {
        self.wait(Duration::ZERO);
        self.arrived.take()
    }
}

impl Drop for Drawer {
    fn drop(&mut self) {
        self.abandon();
    }
}

fn draw(renderer: &mut Renderer, Request { order, scene, film, particles }: &Request) -> Result<Picture, Diagnostic> {
    let shot = &order.shot;
    let time = scene.time_of(order.moment.frame);
    let mut list = scene.draw_list(time, shot.size, particles)?;
    if let Some(film) = film {
        return Ok(Picture {
            image: Arc::new(letterboxed(renderer, film, scene, time, shot)?),
            camera: list.camera,
            objects: None,
        });
    }
    list.camera = shot.camera.unwrap_or(list.camera);
    let (image, objects) = match shot.overlays {
        Some(overlays) => {
            overlays.draw(renderer, (scene, time), &mut list, order).map(|(image, objects)| (image, Some(objects)))?
        }
        None => (renderer.render(&list, shot.size, shot.quality), None),
    };
    Ok(Picture { image: Arc::new(image), camera: list.camera, objects })
}

/// A film's picture in its own proportions, as its titles are laid out for those, in the middle of a black one.
fn letterboxed(
    renderer: &mut Renderer,
    film: &OpenFilm,
    scene: &Scene,
    time: f64,
    shot: &Shot,
) -> Result<Image, Diagnostic> {
    let sides = |size: Size| [size.width(), size.height()].map(f64::from);
    let [width, height] = sides(scene.size());
    let zoom = (sides(shot.size)[0] / width).min(sides(shot.size)[1] / height);
    let own =
        film.picture(renderer, time, Size::clamped((width * zoom) as u32, (height * zoom) as u32), shot.quality)?;
    let mut image = Image::new(shot.size);
    image.pixels_mut().fill([0, 0, 0, 255]);
    let [left, top] = [shot.size.width() - own.size().width(), shot.size.height() - own.size().height()]
        .map(|spare| spare as usize / 2);
    let rows = image.pixels_mut().chunks_mut(shot.size.width() as usize).skip(top);
    rows.zip(own.pixels().chunks(own.size().width() as usize))
        .for_each(|(row, own)| row[left..][..own.len()].copy_from_slice(own));
    Ok(image)
}
