//! What a scene keeps open between one call and the next.

use std::sync::{Arc, Mutex};

use anim_raster::{Quality, Renderer, Size};
use anim_scene::{Film, Player, Result};
use pyo3::prelude::*;

use crate::refusal;

pub(crate) struct Opened {
    pub(crate) scenes: Vec<anim_scene::Scene>,
    pub(crate) studio: Mutex<Studio>,
}

/// What work on a scene is given.
pub(crate) struct Studio {
    pub(crate) film: Film,
    pub(crate) renderer: Renderer,
}

impl Opened {
    pub(crate) fn new(film: Film) -> Arc<Self> {
        Arc::new(Self {
            scenes: film.scenes().cloned().collect(),
            studio: Mutex::new(Studio { film, renderer: Renderer::new() }),
        })
    }
}

impl Studio {
    pub(crate) fn player(&mut self) -> Result<&mut Player> {
        self.film.player().ok_or_else(|| refusal("this is a film or a comparison, where a scene is needed"))
    }

    pub(crate) fn scene(&mut self) -> Result<&anim_scene::Scene> {
        Ok(self.player()?.scene())
    }
}

/// A picture's size, if it is not the scene's own, and whether it is a draft.
#[derive(Clone, Copy, FromPyObject)]
pub(crate) struct Look(Option<(i64, i64)>, bool);

impl Look {
    pub(crate) fn of(self, usual: Size) -> Result<(Size, Quality)> {
        let side = |side: i64| side.clamp(0, u32::MAX.into()) as u32;
        let size = self.0.map_or(Ok(usual), |(width, height)| Size::new(side(width), side(height)));
        Ok((size.map_err(refusal)?, if self.1 { Quality::Draft } else { Quality::Final }))
    }
}
