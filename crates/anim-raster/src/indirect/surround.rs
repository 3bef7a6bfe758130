//! The indirect light at a block's pixels, from the probes around them that are on the same surface.
//!
//! The filter is a tent of two spacings to each side, under which the four sets of directions always count alike.

use std::ops::Range;

use anim_math::Vec3;
use anim_math::simd::{LANES, Lanes, Mask, Vec3Lanes, clamp_unit, set_lanes};
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::gather::Gathered;
use super::interface::off_the_face;
use super::pattern::SETS;
use super::probes::{Probe, blurred_share};
use super::{Probes, Tracer};
use crate::lanes::{around, at_least, at_most, black, first_of, inverse, only, rest};
use crate::rays::{Purpose, Rays};
use crate::shading::{Indirect, Response, Surround};
use crate::surface::Surface;

/// What a probe counts for where it is near but on another surface. Among grains or leaves, there is no better one.
const STRAY: f32 = 0.01;

/// Below this sum of weights, pixels turn to rays of their own.
const ENOUGH: f32 = 0.004;

/// A pixel that shows less of a surface than this casts no rays of its own for it, and takes this share of the sky to be open.
const FAINTEST: f32 = 0.12;
const USUALLY_OPEN: f32 = 0.8;

/// How a block's pixels see a surface.
pub(crate) struct Glance<S: Simd> {
    pub(crate) places: [Lanes<S>; 2],
    /// How much of its light reaches the eye.
    pub(crate) weight: Lanes<S>,
    /// Whether that is by way of a mirror or glass.
    pub(crate) is_bent: bool,
    /// The one sample that this is for, if it is not for whole pixels.
    pub(crate) sample: Option<usize>,
}

/// Weighted sums of two vectors.
struct Sums<S: Simd> {
    values: [Vec3Lanes<S>; 2],
    weight: Lanes<S>,
}

impl<S: Simd> Sums<S> {
    #[inline(always)]
    fn new(simd: S) -> Self {
        Self { values: [black(simd); 2], weight: Lanes::splat(simd, 0.0) }
    }

    #[inline(always)]
    fn add(&mut self, values: [Vec3; 2], weight: Lanes<S>) {
        self.values[0] += Vec3Lanes::splat(weight.simd, values[0]) * weight;
        self.values[1] += Vec3Lanes::splat(weight.simd, values[1]) * weight;
        self.weight += weight;
    }

    /// The means, with `fallback` making up the weight where there is not enough.
    #[inline(always)]
    fn mean(&self, fallback: &Indirect<S>) -> Indirect<S> {
        let lacking = at_least(-self.weight + ENOUGH, 0.0);
        let scale = inverse(self.weight + lacking);
        Indirect {
            open: (self.values[0] + fallback.open * lacking) * scale,
            bounce: (self.values[1] + fallback.bounce * lacking) * scale,
        }
    }
}

impl Probes {
    /// The columns and the rows of the probes whose tents reach some of `places`, and those places in the lattice.
    #[inline(always)]
    fn around<S: Simd>(&self, places: [Lanes<S>; 2], lanes: Mask<S>) -> [(Range<usize>, Lanes<S>); 2] {
        let own = |axis: usize| places[axis][first_of(lanes)];
        let x = lanes.select(places[0], Lanes::splat(lanes.token(), own(0))) * (1.0 / self.spacing) + 1.0;
        let y = lanes.select(places[1], Lanes::splat(lanes.token(), own(1))) * (1.0 / self.spacing) + 1.0;
        let span = |least: f32, most: f32| (least as usize).saturating_sub(1)..most as usize + 3;
        [(span(x.reduce_min(), x.reduce_max()), x), (span(y.reduce_min(), y.reduce_max()), y)]
    }

    /// The light that comes through `lanes` of a frosted `surface`, and the lanes for which there are probes.
    #[simd]
    pub(super) fn through<S: Simd>(
        &self,
        simd: S,
        surface: &Surface<S>,
        places: [Lanes<S>; 2],
        lanes: Mask<S>,
    ) -> (Vec3Lanes<S>, Mask<S>) {
        let mut sums = Sums::new(simd);
        let [(columns, x), (rows, y)] = self.around(places, lanes);
        for row in rows {
            for column in columns.clone() {
                for probe in self.at(column, row) {
                    let Some(through) = probe.through else { continue };
                    sums.add([through; 2], tent(x, column) * tent(y, row) * likeness(probe, surface));
                }
            }
        }
        (sums.values[0] * inverse(sums.weight), lanes & sums.weight.simd_gt(0.0))
    }
}

#[inline(always)]
fn tent<S: Simd>(place: Lanes<S>, center: usize) -> Lanes<S> {
    at_least(rest((place - center as f32).abs() * 0.5), 0.0)
}

/// From 1 where a probe is in the plane of `surface` and faces the same way, to 0 where it is far off.
#[inline(always)]
fn likeness<S: Simd>(probe: &Probe, surface: &Surface<S>) -> Lanes<S> {
    let simd = surface.roughness.simd;
    let [short, long] = probe.spacing;
    let offset = Vec3Lanes::splat(simd, probe.position) - surface.position;
    let height = offset.dot(surface.face).abs() * (1.0 / short);
    let turn = clamp_unit(surface.normal.dot(Vec3Lanes::splat(simd, probe.normal)) * 1.6 - 0.6);
    let squared = offset.dot(offset);
    // On a floor that is seen at a slant, the next row of probes is far off, and counts for less.
    let nearness = clamp_unit(squared * (-1.0 / (36.0 * long * long)) + 1.0)
        / at_most(squared * (1.0 / (49.0 * short * short)) + 1.0, 30.0);
    (clamp_unit(rest(height * 0.7)) * turn * turn + clamp_unit(rest(height * 0.125)) * STRAY) * nearness
}

impl Tracer<'_> {
    /// What surrounds `lanes` of `surface`.
    #[simd]
    pub(crate) fn surround<S: Simd>(
        &self,
        simd: S,
        surface: &Surface<S>,
        response: &Response<S>,
        glance: &Glance<S>,
        lanes: Mask<S>,
    ) -> Surround<S> {
        let has_sky = self.stage.dome.has_sky();
        let guess = Surround::open(simd, if has_sky && glance.is_bent { USUALLY_OPEN } else { 1.0 });
        let share = blurred_share(response) * glance.weight;
        let lanes = lanes & surface.is_lit & share.simd_gt(0.0);
        let Some(probes) = self.probes.filter(|_| lanes.any_true()) else { return guess };
        let mut diffuse = Sums::new(simd);
        let mut gloss = Sums::new(simd);
        let [(columns, x), (rows, y)] = probes.around(glance.places, lanes);
        for row in rows {
            let down = tent(y, row);
            for column in columns.clone() {
                for probe in probes.at(column, row) {
                    let weight = tent(x, column) * down * likeness(probe, surface);
                    diffuse.add(probe.diffuse, weight);
                    if let Some(own) = probe.gloss {
                        gloss.add(own, weight);
                    }
                }
            }
        }
        let alone = lanes
            & diffuse.weight.simd_lt(ENOUGH)
            & (share.simd_gt(FAINTEST) | Mask::splat(simd, glance.sample.is_none()));
        let mut fallback = guess.diffuse;
        if has_sky && alone.any_true() {
            let own = self.pooled(simd, surface, glance.sample, alone);
            fallback.open = Vec3Lanes::select(alone, own.open, fallback.open);
            fallback.bounce = only(alone, own.bounce);
        }
        let diffuse = diffuse.mean(&fallback);
        Surround { diffuse, gloss: gloss.mean(&diffuse) }
    }

    /// One measure for all of `lanes`, which take turns to cast the rays.
    #[simd]
    fn pooled<S: Simd>(&self, simd: S, surface: &Surface<S>, sample: Option<usize>, lanes: Mask<S>) -> Indirect<S> {
        let members: Vec<usize> = set_lanes(lanes).collect();
        let turns: [usize; LANES] = std::array::from_fn(|lane| members[lane % members.len()]);
        let position = Vec3Lanes::from_fn(simd, |lane| surface.position.lane(turns[lane]));
        let normal = Vec3Lanes::from_fn(simd, |lane| surface.normal.lane(turns[lane]));
        let face = Vec3Lanes::from_fn(simd, |lane| surface.face.lane(turns[lane]));
        let origin = position + face * self.world.margin(position);
        let mut gathered = Gathered::new(simd);
        let sets = sample.map_or(0..2, |sample| sample % SETS..sample % SETS + 1);
        for samples in &self.patterns.blocks[sets] {
            let direction =
                off_the_face(around(normal, Vec3Lanes::from_fn(simd, |lane| samples[lane].direction)), face);
            let onwards = Vec3Lanes::from_fn(simd, |lane| samples[lane].onwards);
            self.gather(
                simd,
                &Rays { origin, direction },
                &onwards,
                Purpose::Lighting,
                Mask::splat(simd, true),
                &mut gathered,
            );
        }
        let gathered = gathered.pooled();
        gathered.mean(gathered.received())
    }
}
