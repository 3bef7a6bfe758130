//! The thread that draws.

use std::sync::Arc;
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

pub(super) fn start(waker: Waker) -> (Sender<Request>, Receiver<Result<Picture, Diagnostic>>) {
    let (requests, inbox) = channel::<Request>();
    let (outbox, pictures) = channel();
    std::thread::spawn(move || {
        let mut renderer = Renderer::new();
        let mut last = None::<Scene>;
        for mut request in inbox {
            if let Some(earlier) = last.take().filter(|_| request.order.shot.is_preview) {
                request.scene = request.scene.map_playback(|playback| playback.previewing(earlier.playback()));
            }
            if outbox.send(draw(&mut renderer, &request)).is_ok() {
                waker.wake();
            }
            last = Some(request.scene);
        }
    });
    (requests, pictures)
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
