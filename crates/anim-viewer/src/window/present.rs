//! Putting a finished image on the screen. Both ways show the same pixels.

use std::error::Error;
use std::num::NonZeroU32;
use std::sync::Arc;

use anim_raster::{Image, Size};
use pixels::wgpu::DeviceType;
use pixels::{Pixels, SurfaceTexture};
use winit::window::Window;

use crate::arguments::Present;
use crate::failure::{Failure, Outcome};

pub(super) enum Presenter {
    /// The pixels crate, with the size of its buffers.
    Pixels(Box<Pixels<'static>>, Size),
    Softbuffer(softbuffer::Surface<Arc<Window>, Arc<Window>>),
}

impl Presenter {
    pub(super) fn new(window: &Arc<Window>, choice: Present) -> Outcome<Self> {
        let size = Size::clamped(window.inner_size().width, window.inner_size().height);
        let open_pixels = || {
            Pixels::new(size.width(), size.height(), SurfaceTexture::new(size.width(), size.height(), window.clone()))
        };
        let pixels = match choice {
            // An adapter in software takes longer to copy a frame than it takes to draw one.
            Present::Auto => {
                open_pixels().ok().filter(|pixels| pixels.adapter().get_info().device_type != DeviceType::Cpu)
            }
            Present::Pixels => {
                Some(open_pixels().map_err(|error| Failure::new(format!("{error} Try `--present softbuffer`.")))?)
            }
            Present::Softbuffer => None,
        };
        if let Some(pixels) = pixels {
            return Ok(Self::Pixels(Box::new(pixels), size));
        }
        let surface = softbuffer::Context::new(window.clone())
            .and_then(|context| softbuffer::Surface::new(&context, window.clone()));
        surface.map(Self::Softbuffer).map_err(|error| Failure::new(format!("cannot draw to the window: {error}")))
    }

    pub(super) fn show(&mut self, image: &Image) -> Outcome {
        self.try_show(image).map_err(|error| Failure::new(format!("cannot draw to the window: {error}")))
    }

    fn try_show(&mut self, image: &Image) -> Result<(), Box<dyn Error>> {
        let (width, height) = (image.size().width(), image.size().height());
        match self {
            Self::Pixels(pixels, size) => {
                if std::mem::replace(size, image.size()) != image.size() {
                    pixels.resize_surface(width, height)?;
                    pixels.resize_buffer(width, height)?;
                }
                pixels.frame_mut().copy_from_slice(image.pixels().as_flattened());
                Ok(pixels.render()?)
            }
            Self::Softbuffer(surface) => {
                surface.resize(NonZeroU32::try_from(width)?, NonZeroU32::try_from(height)?)?;
                let mut buffer = surface.buffer_mut()?;
                buffer
                    .iter_mut()
                    .zip(image.pixels())
                    .for_each(|(place, &pixel)| *place = u32::from_le_bytes(pixel).swap_bytes() >> 8);
                Ok(buffer.present()?)
            }
        }
    }
}
