//! The thread that draws.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, Sender, channel};

use anim_raster::Renderer;
use anim_scene::{Diagnostic, Scene, Simulated};

use super::{Order, Picture};
use crate::session::Waker;

pub(super) struct Request {
    pub(super) order: Order,
    pub(super) scene: Scene,
    pub(super) particles: Simulated,
}

/// No picture means that it was abandoned.
type Outcome = Result<Option<Picture>, Diagnostic>;

/// It takes one request at a time. The thread ends when this is dropped.
pub(super) struct Drawer {
    requests: Sender<Request>,
    outcomes: Receiver<Outcome>,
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
        Self { requests, outcomes, interrupt }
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

    pub(super) fn finished(&self) -> Option<Outcome> {
        self.outcomes.try_recv().ok()
    }
}

impl Drop for Drawer {
    fn drop(&mut self) {
        self.abandon();
    }
}

fn draw(renderer: &mut Renderer, Request { order, scene, particles }: &Request) -> Result<Picture, Diagnostic> {
    let shot = &order.shot;
    let time = scene.time_of(order.moment.frame);
    let mut list = scene.draw_list(time, shot.size, particles)?;
    list.camera = shot.camera.unwrap_or(list.camera);
    let (image, objects) = match shot.overlays {
        Some(overlays) => {
            overlays.draw(renderer, (scene, time), &mut list, order).map(|(image, objects)| (image, Some(objects)))?
        }
        None => (renderer.render(&list, shot.size, shot.quality), None),
    };
    Ok(Picture { image: Arc::new(image), camera: list.camera, objects })
}
