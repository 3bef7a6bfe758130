//! The sky that a surface sees, and the light that the things in the way send instead.
//!
//! A ray that meets something finds the lamps' light there, and casts one more ray for the sky. If that is blocked too,
//! the light there is taken to be what the first surface receives. That closes the series of bounces, so that white things
//! vanish under an even sky, and a closed room is dark.

use anim_math::Vec3;
use anim_math::simd::{LANES, Lanes, Mask, Vec3Lanes, clamp_unit, sum_of_lanes};
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::Tracer;
use super::interface::{facet, off_the_face};
use super::pattern::Sample;
use crate::lanes::{around, at_least, black, capped, ones, only, reflect, rest, rests};
use crate::rays::{Hits, Purpose, Rays};
use crate::shading::{Indirect, Shadowing, Source, transmittance};
use crate::surface::Surface;

/// No ray brings more than this, since a small bright patch that few rays find would show as blotches.
const BRIGHTEST: f32 = 2.0;

/// The roughness that blurs the sky by about as much as a ray stands for.
const RAY_BLUR: f32 = 0.35;

/// Sums over the rays from each lane.
#[derive(Clone, Copy)]
pub(super) struct Gathered<S: Simd> {
    /// The sky along them, and as much of that as gets through.
    sky: Vec3Lanes<S>,
    seen: Vec3Lanes<S>,
    bounce: Vec3Lanes<S>,
    /// The share of what the surface receives that comes back to it.
    echo: Vec3Lanes<S>,
    rays: f32,
}

impl<S: Simd> Gathered<S> {
    #[inline(always)]
    pub(super) fn new(simd: S) -> Self {
        Self { sky: black(simd), seen: black(simd), bounce: black(simd), echo: black(simd), rays: 0.0 }
    }

    /// The sums over all lanes, in every lane.
    #[inline(always)]
    pub(super) fn pooled(mut self) -> Self {
        for sum in [&mut self.sky, &mut self.seen, &mut self.bounce, &mut self.echo] {
            for part in [&mut sum.x, &mut sum.y, &mut sum.z] {
                *part = Lanes::splat(part.simd, sum_of_lanes(*part) / LANES as f32);
            }
        }
        self
    }

    /// All the light that a matt surface receives, if its rays were spread as the cosine is.
    #[inline(always)]
    pub(super) fn received(&self) -> Vec3Lanes<S> {
        let kept = rests(self.echo * (1.0 / self.rays));
        let sum = (self.seen + self.bounce) * (1.0 / self.rays);
        Vec3Lanes {
            x: sum.x / at_least(kept.x, 0.1),
            y: sum.y / at_least(kept.y, 0.1),
            z: sum.z / at_least(kept.z, 0.1),
        }
    }

    /// Its means, for a surface whose matt part has `received` that much.
    #[inline(always)]
    pub(super) fn mean(&self, received: Vec3Lanes<S>) -> Indirect<S> {
        let Self { sky, seen, .. } = self;
        Indirect {
            open: Vec3Lanes {
                x: (seen.x + 1e-12) / (sky.x + 1e-12),
                y: (seen.y + 1e-12) / (sky.y + 1e-12),
                z: (seen.z + 1e-12) / (sky.z + 1e-12),
            },
            bounce: (self.bounce + self.echo.times(received)) * (1.0 / self.rays),
        }
    }
}

impl Tracer<'_> {
    /// Gathers for the matt part of `lanes` of `surface`.
    #[simd]
    pub(super) fn gather_diffuse<S: Simd>(
        &self,
        simd: S,
        surface: &Surface<S>,
        samples: &[Sample],
        lanes: Mask<S>,
    ) -> Gathered<S> {
        let mut gathered = Gathered::new(simd);
        let origin = surface.position + surface.face * self.world.margin(surface.position);
        for sample in samples {
            let direction =
                off_the_face(around(surface.normal, Vec3Lanes::splat(simd, sample.direction)), surface.face);
            let onwards = Vec3Lanes::splat(simd, sample.onwards);
            self.gather(simd, &Rays { origin, direction }, &onwards, Purpose::Lighting, lanes, &mut gathered);
        }
        gathered
    }

    /// Gathers for their gloss, as it is seen along `direction`.
    #[simd]
    pub(super) fn gather_gloss<S: Simd>(
        &self,
        simd: S,
        surface: &Surface<S>,
        direction: &Vec3Lanes<S>,
        samples: &[Sample],
        lanes: Mask<S>,
    ) -> Gathered<S> {
        let mut gathered = Gathered::new(simd);
        let origin = surface.position + surface.face * self.world.margin(surface.position);
        for sample in samples {
            let mirrored = reflect(*direction, facet(surface, *direction, sample.tilt));
            // What a facet sends into the surface comes out again from another.
            let mirrored = mirrored + surface.face * (at_least(-mirrored.dot(surface.face), 0.0) * 2.0);
            let rays = Rays { origin, direction: off_the_face(mirrored, surface.face) };
            self.gather(simd, &rays, &Vec3Lanes::splat(simd, sample.onwards), Purpose::Seeing, lanes, &mut gathered);
        }
        gathered
    }

    /// Adds what `lanes` of `rays` find. `onwards` is the way on from there, about the normal.
    #[simd]
    pub(super) fn gather<S: Simd>(
        &self,
        simd: S,
        rays: &Rays<S>,
        onwards: &Vec3Lanes<S>,
        purpose: Purpose,
        lanes: Mask<S>,
        gathered: &mut Gathered<S>,
    ) {
        let Self { stage, world, .. } = *self;
        let dome = &stage.dome;
        let is_seen = purpose == Purpose::Seeing;
        let reach = dome.sky.filter(|_| !is_seen).map_or(f32::INFINITY, |sky| sky.reach);
        let blur = Lanes::splat(simd, RAY_BLUR);
        let sky = if is_seen { dome.mirrored(rays.direction, blur) } else { dome.sky(rays.direction, blur) };
        let (hits, hidden) = self.hidden(rays, reach, purpose, lanes);
        let mut through = Vec3Lanes::splat(simd, Vec3::ONE);
        if !world.layers.is_empty() {
            through = transmittance(simd, world, rays, hits.distance, Source::Sky, lanes);
        }
        gathered.rays += 1.0;
        gathered.sky += sky;
        gathered.seen += sky.times(through) * rest(hidden);
        let lanes = hits.lanes();
        if !lanes.any_true() {
            return;
        }

        let surface = world.surface(simd, rays, &hits, hits.distance * 0.2);
        let mut lamps = black(simd);
        let bounce = dome.sky.filter(|_| !is_seen).map_or(1.0, |sky| sky.bounce);
        for lamp in stage.lamps.iter().filter(|_| bounce > 0.0) {
            lamps += lamp.falling_on(stage, &surface, Shadowing::COARSE, lanes, lanes).1;
        }
        let mut received = lamps * bounce;
        let mut enclosed = Lanes::splat(simd, 0.0);
        if let Some(sky) = dome.sky {
            let origin = surface.position + surface.face * world.margin(surface.position);
            let rays = Rays { origin, direction: off_the_face(around(surface.normal, *onwards), surface.face) };
            enclosed = self.hidden(&rays, sky.reach, Purpose::Lighting, lanes).1;
            received += dome.sky(surface.normal, Lanes::splat(simd, 1.0)) * rest(enclosed);
        }
        let mut light = surface.color.times(received);
        if is_seen {
            let lit = light + surface.color.times(dome.ambient(surface.normal)) + surface.emission * stage.gain;
            light = Vec3Lanes::select(surface.is_lit, lit, surface.color + surface.emission);
            enclosed *= ones(surface.is_lit);
        }
        gathered.bounce += only(lanes, capped(light, BRIGHTEST).times(through) * hidden);
        gathered.echo += only(lanes, surface.color.times(surface.color).times(through) * (hidden * enclosed));
    }

    /// The solids that `lanes` of `rays` meet, and how much of the sky those hide, which fades to nothing at `reach`.
    #[inline(always)]
    fn hidden<S: Simd>(&self, rays: &Rays<S>, reach: f32, purpose: Purpose, lanes: Mask<S>) -> (Hits<S>, Lanes<S>) {
        let mut hits = Hits::within(Lanes::splat(lanes.token(), reach), lanes);
        self.world.cast(lanes.token(), &self.world.solids, rays, purpose, &mut hits);
        let share = hits.distance * (1.0 / reach);
        (hits, clamp_unit(rest(share * share)) * ones(hits.lanes()))
    }
}
