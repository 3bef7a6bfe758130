//! Shading for drafts.
//!
//! Most things are rough dielectrics. Their gloss is grey, and is spread so widely that it may take its share of the light
//! that the matt part receives, in place of what it mirrors. Every other surface is shaded in full.

use anim_math::simd::{Lanes, Mask, Vec3Lanes};
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::response::GreyGloss;
use super::{Shadowing, Stage};
use crate::lanes::{grey, rest};
use crate::surface::Surface;

/// The least roughness at which what is mirrored has no shape.
const ROUGH: f32 = 0.4;

impl Stage<'_> {
    /// Nearly [`Stage::shade_in_the_open`], with less work.
    #[simd]
    pub(crate) fn sketch<S: Simd>(&self, simd: S, surface: &Surface<S>, lanes: Mask<S>) -> Vec3Lanes<S> {
        let lit = lanes & surface.is_lit;
        let is_plain = (surface.metallic + surface.transmission).simd_eq(0.0) & surface.roughness.simd_ge(ROUGH);
        let [plain, others] = [lit & is_plain, lanes & !(lit & is_plain)];
        if !lit.any_true() {
            return surface.color + surface.emission;
        } else if !plain.any_true() {
            return self.shade_in_the_open(surface, others);
        }
        let light = self.rough_dielectric(surface, plain);
        if others.any_true() { Vec3Lanes::select(plain, light, self.shade_in_the_open(surface, others)) } else { light }
    }

    #[inline(always)]
    fn rough_dielectric<S: Simd>(&self, surface: &Surface<S>, lanes: Mask<S>) -> Vec3Lanes<S> {
        let simd = lanes.token();
        let gloss = GreyGloss::new(surface, self.view.projection.towards(surface.position));
        let diffuse = surface.color * rest(gloss.specular);
        let mut received = self.dome.ambient(surface.normal);
        if self.dome.has_sky() {
            received += self.dome.sky(surface.normal, Lanes::splat(simd, 1.0));
        }
        let mut light = (diffuse + grey(gloss.specular)).times(received) * surface.occlusion;
        for lamp in &self.lamps {
            let (towards, color) = lamp.falling_on(self, surface, Shadowing::FINE, lanes, Mask::splat(simd, false));
            light += color.times(diffuse + grey(gloss.highlight(surface, towards)));
        }
        light + surface.emission * self.gain
    }
}
