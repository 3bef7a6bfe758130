//! Following rays through mirrors and glass, as a tree (Whitted 1980).

use anim_math::Vec3;
use anim_math::simd::{Lanes, Mask, Vec3Lanes, sum_of_lanes};
use fearless_simd::{prelude::*, u32x16};
use fearless_simd_macros::simd;

use super::Tracer;
use super::interface::{Interface, facet, off_the_face};
use super::pattern::SETS;
use super::surround::Glance;
use crate::Background;
use crate::lanes::{black, capped, only, peak, reflect};
use crate::projection::Sightlines;
use crate::rays::{Hits, MISS, Purpose, Rays};
use crate::shading::{Response, Shadowing};
use crate::surface::Surface;

/// A path that counts for less than this, or has met this many surfaces, is taken to go on to the sky.
const FAINTEST: f32 = 0.025;
pub(super) const DEEPEST: u32 = 20;

/// A branch that counts for less than this is followed for every other sample, and then counts twice; under half of it, for
/// every fourth. Inside glass, most branches are of that kind.
const FAINT: f32 = 0.1;

/// A curve spreads what is seen by way of it by this many times its own variance.
pub(super) const SPREADING: f32 = 8.0;

/// No surface that is seen by way of glass or a mirror brings more than this, since a glint there is often far smaller
/// than a sample, and would twinkle.
const BRIGHTEST: f32 = 2.0;

/// The most surfaces that all the branches from one block meet.
const MOST_STEPS: usize = 256;

/// A ray in each lane, with what it has been through.
#[derive(Clone, Copy)]
pub(super) struct Paths<S: Simd> {
    pub(super) rays: Rays<S>,
    /// Solids are looked for from this far off their origins, so that a floor is not missed where glass stands on it.
    pub(super) setback: Vec3Lanes<S>,
    /// How much of the light along each reaches the eye. It is zero where there is no ray.
    pub(super) weight: Vec3Lanes<S>,
    pub(super) travelled: Lanes<S>,
    /// How much the curves that each has met have spread it, as a variance of normals.
    pub(super) spread: Lanes<S>,
    /// The thing that each is inside, or [`MISS`].
    pub(super) medium: u32x16<S>,
    /// Those that have only gone through things. They end on the background, and the others on the sky.
    pub(super) is_direct: Mask<S>,
    /// For how many samples' paths each stands.
    pub(super) stride: Lanes<S>,
    pub(super) depth: u32x16<S>,
}

/// The light that some paths bring.
#[derive(Clone, Copy)]
pub(crate) struct Traced<S: Simd> {
    pub(crate) light: Vec3Lanes<S>,
    /// The share of them that ends on the background.
    pub(crate) open: Lanes<S>,
}

/// Which of a pixel's samples some paths are for.
#[derive(Clone, Copy)]
pub(super) struct Origin<S: Simd> {
    pub(super) places: [Lanes<S>; 2],
    pub(super) sample: usize,
    /// The tilt of the facets that they see.
    pub(super) tilt: Vec3,
}

impl<S: Simd> Paths<S> {
    /// Those from the camera's near plane along `sightlines`.
    #[inline(always)]
    pub(super) fn from_the_eye(sightlines: &Sightlines<S>, near: f32) -> Self {
        let &Sightlines { origin, direction, slant } = sightlines;
        let simd = slant.simd;
        Self {
            rays: Rays { origin: origin + direction * (slant * near), direction },
            setback: black(simd),
            weight: Vec3Lanes::splat(simd, Vec3::ONE),
            travelled: slant * near,
            spread: Lanes::splat(simd, 0.0),
            medium: u32x16::splat(simd, MISS),
            is_direct: Mask::splat(simd, true),
            stride: Lanes::splat(simd, 1.0),
            depth: u32x16::splat(simd, 0),
        }
    }

    #[inline(always)]
    pub(super) fn lanes(&self) -> Mask<S> {
        peak(self.weight).simd_gt(0.0)
    }

    /// As many of them as are followed for a `sample`.
    #[inline(always)]
    fn thinned(&self, sample: usize) -> Self {
        let mut thinned = *self;
        let is_whole = self.stride.simd_eq(1.0);
        for (stride, limit) in [(2, FAINT), (4, 0.5 * FAINT)] {
            let is_faint = is_whole & peak(self.weight).simd_lt(limit);
            let factor = if sample.is_multiple_of(stride) { stride as f32 } else { 0.0 };
            thinned.weight = Vec3Lanes::select(is_faint, self.weight * factor, thinned.weight);
            thinned.stride = is_faint.select(Lanes::splat(is_faint.token(), stride as f32), thinned.stride);
        }
        thinned
    }

    /// Takes `lanes` from `other`.
    #[inline(always)]
    pub(super) fn take(&mut self, lanes: Mask<S>, other: &Self) {
        self.rays.origin = Vec3Lanes::select(lanes, other.rays.origin, self.rays.origin);
        self.rays.direction = Vec3Lanes::select(lanes, other.rays.direction, self.rays.direction);
        self.setback = Vec3Lanes::select(lanes, other.setback, self.setback);
        self.weight = Vec3Lanes::select(lanes, other.weight, self.weight);
        self.travelled = lanes.select(other.travelled, self.travelled);
        self.spread = lanes.select(other.spread, self.spread);
        self.medium = lanes.select(other.medium, self.medium);
        self.is_direct = (lanes & other.is_direct) | (!lanes & self.is_direct);
        self.stride = lanes.select(other.stride, self.stride);
        self.depth = lanes.select(other.depth, self.depth);
    }
}

impl Tracer<'_> {
    #[inline(always)]
    pub(super) fn origin<S: Simd>(&self, places: [Lanes<S>; 2], sample: usize) -> Origin<S> {
        Origin { places, sample, tilt: if self.is_draft() { Vec3::ZERO } else { self.patterns.facets[sample % SETS] } }
    }

    /// What `lanes` of an opaque `surface` mirror sharply, for one `sample` of the pixels at `places`.
    #[simd]
    pub(crate) fn mirrored<S: Simd>(
        &self,
        simd: S,
        surface: &Surface<S>,
        places: [Lanes<S>; 2],
        sample: usize,
        lanes: Mask<S>,
    ) -> Vec3Lanes<S> {
        let origin = self.origin(places, sample);
        let direction = self.stage.view.projection.towards(surface.position);
        let response = Response::traced(surface, direction);
        let rays = Rays {
            origin: surface.position + surface.face * self.world.margin(surface.position),
            direction: off_the_face(reflect(direction, facet(surface, direction, origin.tilt)), surface.face),
        };
        let paths = Paths {
            rays,
            setback: black(simd),
            weight: only(lanes, response.specular * response.sharpness),
            travelled: surface.position.length(),
            spread: surface.variance * SPREADING,
            medium: u32x16::splat(simd, MISS),
            is_direct: Mask::splat(simd, false),
            stride: Lanes::splat(simd, 1.0),
            depth: u32x16::splat(simd, 1),
        };
        self.follow(simd, &[paths], &origin).light
    }

    /// The nearest thing along `lanes` of `paths`, whether a solid or a layer.
    #[inline(always)]
    pub(super) fn nearest<S: Simd>(&self, paths: &Paths<S>, lanes: Mask<S>) -> Hits<S> {
        let world = self.world;
        let mut hits = Hits::unbounded(lanes);
        let set_back = Rays { origin: paths.rays.origin + paths.setback, ..paths.rays };
        world.cast(lanes.token(), &world.solids, &set_back, Purpose::Seeing, &mut hits);
        if !world.layers.is_empty() {
            // Where the two are in one plane, the layer comes first.
            let solid = hits;
            hits.distance += (solid.distance + paths.travelled) * 1e-4;
            hits.distance = lanes.select(hits.distance, solid.distance);
            world.cast(lanes.token(), &world.layers, &paths.rays, Purpose::Seeing, &mut hits);
            hits.distance = (hits.thing.simd_eq(solid.thing) & hits.index.simd_eq(solid.index))
                .select(solid.distance, hits.distance);
        }
        hits
    }

    /// All the light that comes back along `starts`.
    #[simd]
    pub(super) fn follow<S: Simd>(&self, simd: S, starts: &[Paths<S>], origin: &Origin<S>) -> Traced<S> {
        let mut traced = Traced { light: black(simd), open: Lanes::splat(simd, 0.0) };
        let mut waiting = Vec::new();
        for paths in starts {
            self.queue(simd, paths, &mut waiting, &mut traced);
        }
        let mut steps = 0;
        while let Some(paths) = waiting.pop() {
            steps += 1;
            let lanes = paths.lanes();
            let hits = if steps <= MOST_STEPS { self.nearest(&paths, lanes) } else { Hits::unbounded(lanes) };
            let misses = lanes & !hits.lanes();
            if misses.any_true() {
                let (weight, haze) = self.travel(&paths, paths.medium, hits.distance, misses);
                traced.light += haze;
                self.escape(simd, &paths, &only(misses, weight), &mut traced);
            }
            if !hits.lanes().any_true() {
                continue;
            }
            let interface = self.meet(simd, &paths, &hits, origin.tilt);
            traced.light += interface.haze + self.own_light(simd, &interface, origin, true);
            if peak(interface.fogged).simd_gt(0.0).any_true() {
                self.escape(simd, &paths, &interface.fogged, &mut traced);
            }
            let Interface { mirrored, refracted, straight, .. } = &interface;
            // The weightier goes last, so that it is followed first.
            let is_mirror = sum_of_lanes(peak(mirrored.weight)) > sum_of_lanes(peak(refracted.weight));
            for next in if is_mirror { [straight, refracted, mirrored] } else { [mirrored, straight, refracted] } {
                self.queue(simd, &next.thinned(origin.sample), &mut waiting, &mut traced);
            }
        }
        traced
    }

    /// Adds to `waiting` those of `paths` that are worth following, and ends the others.
    #[simd]
    fn queue<S: Simd>(&self, simd: S, paths: &Paths<S>, waiting: &mut Vec<Paths<S>>, traced: &mut Traced<S>) {
        let own = peak(paths.weight) / paths.stride;
        let goes_on = own.simd_gt(FAINTEST) & paths.depth.simd_lt(DEEPEST);
        let ends = paths.lanes() & !goes_on;
        if ends.any_true() {
            self.escape(simd, paths, &only(ends, paths.weight), traced);
        }
        if !goes_on.any_true() {
            return;
        }
        // A packet costs much the same however few of its lanes have rays, so two that fit go as one.
        match waiting.iter_mut().rfind(|other| !(other.lanes() & goes_on).any_true()) {
            Some(other) => other.take(goes_on, paths),
            None => waiting.push(Paths { weight: only(goes_on, paths.weight), ..*paths }),
        }
    }

    /// Adds a `weight` of what `paths` would end on, if nothing were in their way.
    #[simd]
    pub(super) fn escape<S: Simd>(&self, simd: S, paths: &Paths<S>, weight: &Vec3Lanes<S>, traced: &mut Traced<S>) {
        let lanes = peak(*weight).simd_gt(0.0);
        let direction = Vec3Lanes::select(lanes, paths.rays.direction, Vec3Lanes::splat(simd, Vec3::Y));
        let direct = lanes & paths.is_direct;
        if direct.any_true() {
            traced.light += only(direct, weight.times(self.stage.backdrop_along(direction)));
            if self.stage.background != Background::Sky {
                traced.open += direct.select((weight.x + weight.y + weight.z) * (1.0 / 3.0), Lanes::splat(simd, 0.0));
            }
        }
        if (lanes & !direct).any_true() {
            traced.light +=
                only(lanes & !direct, weight.times(self.stage.dome.mirrored(direction, Lanes::splat(simd, 0.0))));
        }
    }

    /// The light that the surface at an `interface` sends to the eye, but for what the paths from there bring.
    #[simd]
    pub(super) fn own_light<S: Simd>(
        &self,
        simd: S,
        interface: &Interface<S>,
        origin: &Origin<S>,
        is_bent: bool,
    ) -> Vec3Lanes<S> {
        let Interface { surface, response, weight, .. } = interface;
        let lanes = interface.lanes & peak(*weight).simd_gt(0.0);
        if !lanes.any_true() {
            return black(simd);
        }
        let glance = Glance { places: origin.places, weight: peak(*weight), is_bent, sample: Some(origin.sample) };
        let surround = self.surround(simd, surface, response, &glance, lanes);
        let is_faint = is_bent && (peak(*weight) / interface.straight.stride).simd_lt(FAINT).all_true();
        let shadowing = if is_faint { Shadowing::COARSE } else { Shadowing::of_sample(origin.sample) };
        let light = weight.times(self.stage.shade(simd, surface, response, &surround, shadowing, lanes));
        only(lanes, if is_bent { capped(light, BRIGHTEST) } else { light })
    }
}
