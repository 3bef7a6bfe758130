//! Light that has met something else on its way: what mirrors and glass show, and what hides the sky.
//!
//! Nothing here is random. Sharp reflection and refraction follow each sample's own `paths`. Light that is blurred anyway
//! is `gather`ed at sparse `probes` along fixed directions, and pixels take it from the probes on their own surface.

mod gather;
mod interface;
mod layers;
mod paths;
mod pattern;
mod probes;
mod surround;

pub(crate) use layers::Layered;
pub(crate) use pattern::Patterns;
pub(crate) use probes::Probes;
pub(crate) use surround::Glance;

use crate::rays::World;
use crate::shading::Stage;

/// What follows light through a picture's world.
#[derive(Clone, Copy)]
pub(crate) struct Tracer<'a> {
    pub(crate) stage: &'a Stage<'a>,
    pub(crate) world: &'a World<'a>,
    pub(crate) patterns: &'a Patterns,
    /// None in a draft, while they are being made, and where no surface needs any.
    pub(crate) probes: Option<&'a Probes>,
}

impl Tracer<'_> {
    /// A draft's rays only go straight through layers.
    fn is_draft(&self) -> bool {
        self.stage.view.samples.count() == 1
    }
}
