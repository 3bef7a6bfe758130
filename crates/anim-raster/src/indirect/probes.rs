//! Probes: the indirect light at a lattice of places in the image, as in an irradiance cache (Ward and others 1988).
//!
//! Each place has a probe on the first surface there. Where that is glass or a mirror, it has a second on the surface that
//! most of the light comes from. Probes are made in regions of 8 by 8, whose four sets of directions are four packets.

use anim_math::Vec3;
use anim_math::simd::{LANES, Lanes, Mask, Vec3Lanes, set_lanes};
use fearless_simd::{dispatch, prelude::*};
use fearless_simd_macros::simd;
use rayon::prelude::*;

use super::Tracer;
use super::interface::Interface;
use super::paths::{DEEPEST, Origin, Paths};
use super::pattern::SETS;
use crate::lanes::{at_least, black, only, peak, rest};
use crate::rays::Hits;
use crate::shading::{Indirect, Response, Surround};
use crate::surface::Surface;
use crate::tile::lane_pixels;

/// Probes along a region's side.
const SIDE: usize = 8;

/// Past this roughness, the gloss of a dielectric is taken to see what its matt part does.
const ROUGHEST_GLOSS: f32 = 0.4;

#[derive(Debug)]
pub(crate) struct Probes {
    /// Pixels from one to the next. The first is that far outside the image.
    pub(super) spacing: f32,
    /// Regions across the image.
    across: usize,
    /// The first probes of each region, and the second.
    regions: Vec<[Option<Box<Region>>; 2]>,
}

type Region = [Option<Probe>; SIDE * SIDE];

#[derive(Clone, Copy, Debug)]
pub(super) struct Probe {
    pub(super) position: Vec3,
    pub(super) normal: Vec3,
    /// The distance to its neighbours on its surface, the short way and the long way.
    pub(super) spacing: [f32; 2],
    /// What it leaves of the sky, and what it bounces.
    pub(super) diffuse: [Vec3; 2],
    pub(super) gloss: Option<[Vec3; 2]>,
    /// The light that comes through frosted glass.
    pub(super) through: Option<Vec3>,
}

/// Where a packet's probes are.
#[derive(Clone, Copy)]
struct Sites<S: Simd> {
    surface: Surface<S>,
    direction: Vec3Lanes<S>,
    travelled: Lanes<S>,
    lanes: Mask<S>,
}

impl Probes {
    /// `tracer` has none yet. Once they are not wanted, the rest are left out.
    pub(crate) fn new(tracer: &Tracer<'_>, is_wanted: &(impl Fn() -> bool + Sync)) -> Self {
        let view = &tracer.stage.view;
        let size = view.projection.size;
        // Larger pictures have finer probes, but not in proportion.
        let spacing = ((size.height().max(size.width() / 2) as f32).sqrt() / 6.7).round().clamp(2.0, 16.0);
        let [across, down] =
            [size.width(), size.height()].map(|side| ((side as f32 / spacing) as usize + 4).div_ceil(SIDE));
        let region = |index: usize| {
            if !is_wanted() {
                return [None, None];
            }
            dispatch!(view.level.token(), simd => tracer.region(simd, [index % across, index / across], spacing))
        };
        Self { spacing, across, regions: (0..across * down).into_par_iter().map(region).collect() }
    }

    /// The first probe at a place in the lattice, and the second.
    #[inline(always)]
    pub(super) fn at(&self, column: usize, row: usize) -> impl Iterator<Item = &Probe> {
        let region = self.regions.get(row / SIDE * self.across + column / SIDE).filter(|_| column / SIDE < self.across);
        region
            .into_iter()
            .flatten()
            .flatten()
            .filter_map(move |region| region[row % SIDE * SIDE + column % SIDE].as_ref())
    }
}

impl Tracer<'_> {
    #[simd]
    fn region<S: Simd>(&self, simd: S, [left, top]: [usize; 2], spacing: f32) -> [Option<Box<Region>>; 2] {
        let projection = self.stage.view.projection;
        let mut regions = [None, None];
        let [columns, rows] = lane_pixels(simd);
        for set in 0..SETS {
            let x = (columns * 2 + (left * SIDE + set % 2) as i32 - 1).to_float::<Lanes<S>>() * spacing;
            let y = (rows * 2 + (top * SIDE + set / 2) as i32 - 1).to_float::<Lanes<S>>() * spacing;
            let paths = Paths::from_the_eye(&projection.sightlines([x, y]), projection.near.unwrap_or(0.0));
            let hits = self.nearest(&paths, Mask::splat(simd, true));
            if !hits.lanes().any_true() {
                continue;
            }
            let first = self.meet(simd, &paths, &hits, Vec3::ZERO);
            let frosted = first.refracted.lanes() & first.response.sharpness.simd_lt(1.0);
            let through = self.through(simd, &paths, &hits, [x, y], set, frosted);
            let sites = [Some(Sites::of(&first, first.lanes)), self.second_sites(simd, &first)];
            for (layer, (region, sites)) in regions.iter_mut().zip(sites).enumerate() {
                let Some(sites) = sites else { continue };
                let (surround, matt, glossy) = self.measure(simd, &sites, set);
                let frosted = frosted & Mask::splat(simd, layer == 0);
                let nominal = projection.footprint(sites.travelled) * spacing;
                let slant = at_least(sites.surface.face.dot(sites.direction).abs(), 0.02);
                for lane in set_lanes(matt | glossy | frosted) {
                    let pair = |indirect: &Indirect<S>| [indirect.open.lane(lane), indirect.bounce.lane(lane)];
                    let least = [nominal[lane], nominal[lane] / slant[lane]];
                    let region: &mut Region = region.get_or_insert_with(|| Box::new([None; SIDE * SIDE]));
                    region[(lane / 4 * 2 + set / 2) * SIDE + lane % 4 * 2 + set % 2] = Some(Probe {
                        position: sites.surface.position.lane(lane),
                        normal: sites.surface.normal.lane(lane),
                        spacing: if layer == 0 { least } else { sites.spacing(lane, least) },
                        diffuse: pair(&surround.diffuse),
                        gloss: glossy.test(lane).then(|| pair(&surround.gloss)),
                        through: frosted.test(lane).then(|| through.lane(lane)),
                    });
                }
            }
        }
        regions
    }

    /// The light that comes through the `frosted` lanes of `hits`, by way of each facet of a `set`.
    #[simd]
    fn through<S: Simd>(
        &self,
        simd: S,
        paths: &Paths<S>,
        hits: &Hits<S>,
        places: [Lanes<S>; 2],
        set: usize,
        frosted: Mask<S>,
    ) -> Vec3Lanes<S> {
        let mut sum = black(simd);
        let samples = &self.patterns.probes[set];
        for (sample, own) in samples.iter().enumerate().filter(|_| frosted.any_true()) {
            let Interface { mut refracted, surface, .. } = self.meet(simd, paths, hits, own.tilt);
            refracted.weight = only(frosted, refracted.weight * (Lanes::splat(simd, 1.0) / surface.opacity));
            // The far side's facets must not undo those of the near side.
            let tilt = samples[(sample * 7 + 3) % samples.len()].tilt;
            sum += self.follow(simd, &[refracted], &Origin { places, sample, tilt }).light;
        }
        sum * (1.0 / samples.len() as f32)
    }

    /// The first surfaces that need probes along the weightiest paths from `first`.
    #[simd]
    fn second_sites<S: Simd>(&self, simd: S, first: &Interface<S>) -> Option<Sites<S>> {
        let mut found = None::<Sites<S>>;
        let mut paths = weightiest(first);
        for _ in 0..DEEPEST {
            let hits = self.nearest(&paths, peak(paths.weight).simd_gt(0.08));
            if !hits.lanes().any_true() {
                break;
            }
            let interface = self.meet(simd, &paths, &hits, Vec3::ZERO);
            paths = weightiest(&interface);
            let own = peak(interface.weight) * blurred_share(&interface.response);
            let ends = interface.lanes & own.simd_ge(peak(paths.weight));
            paths.weight = only(!ends, paths.weight);
            let sites = Sites::of(&interface, ends);
            match &mut found {
                Some(found) => found.take(&sites),
                None => found = Some(sites).filter(|_| ends.any_true()),
            }
        }
        found
    }

    /// What surrounds `sites`, and the lanes for whose matt part and for whose gloss that was gathered.
    #[simd]
    fn measure<S: Simd>(&self, simd: S, sites: &Sites<S>, set: usize) -> (Surround<S>, Mask<S>, Mask<S>) {
        let surface = &sites.surface;
        let response = Response::traced(surface, sites.direction);
        let lanes = sites.lanes & surface.is_lit & blurred_share(&response).simd_gt(0.0);
        let is_smooth = surface.roughness.simd_lt(ROUGHEST_GLOSS) & surface.reflectance.simd_gt(0.0);
        let glossy = lanes & response.sharpness.simd_lt(1.0) & (is_smooth | surface.metallic.simd_gt(0.0));
        let matt = lanes & Mask::splat(simd, self.stage.dome.has_sky());
        let samples = &self.patterns.probes[set];
        let mut surround = Surround::open(simd, 1.0);
        let mut received = black(simd);
        if matt.any_true() {
            let gathered = self.gather_diffuse(simd, surface, &self.patterns.matt[set], matt);
            received = gathered.received();
            surround.diffuse = gathered.mean(received);
        }
        if glossy.any_true() {
            surround.gloss = self.gather_gloss(simd, surface, &sites.direction, samples, glossy).mean(received);
        }
        (surround, matt, glossy)
    }
}

/// The share of a surface's light that comes from probes.
#[inline(always)]
pub(super) fn blurred_share<S: Simd>(response: &Response<S>) -> Lanes<S> {
    peak(response.diffuse + response.specular * rest(response.sharpness))
}

#[inline(always)]
fn weightiest<S: Simd>(interface: &Interface<S>) -> Paths<S> {
    let mut paths = interface.mirrored;
    for other in [&interface.refracted, &interface.straight] {
        paths.take(peak(other.weight).simd_gt(peak(paths.weight)), other);
    }
    paths
}

impl<S: Simd> Sites<S> {
    #[inline(always)]
    fn of(interface: &Interface<S>, lanes: Mask<S>) -> Self {
        let Interface { surface, response, straight, .. } = interface;
        Self { surface: *surface, direction: response.direction, travelled: straight.travelled, lanes }
    }

    #[inline(always)]
    fn take(&mut self, other: &Self) {
        self.surface.take(other.lanes, &other.surface);
        self.direction = Vec3Lanes::select(other.lanes, other.direction, self.direction);
        self.travelled = other.lanes.select(other.travelled, self.travelled);
        self.lanes |= other.lanes;
    }

    /// A [`Probe::spacing`] of at `least` so much, measured from the neighbouring lanes, since a curved mirror spreads them.
    #[inline(always)]
    fn spacing(&self, lane: usize, least: [f32; 2]) -> [f32; 2] {
        let position = &self.surface.position;
        let to = |other: usize, is_there: bool| {
            let is_there = is_there && self.lanes.test(other % LANES);
            if is_there { 0.5 * position.lane(lane).distance(position.lane(other % LANES)) } else { f32::MAX }
        };
        let across = to(lane + 1, lane % 4 < 3).min(to(lane + LANES - 1, !lane.is_multiple_of(4)));
        let down = to(lane + 4, lane / 4 < 3).min(to(lane + LANES - 4, lane / 4 > 0));
        [across.min(down).max(least[0]).min(8.0 * least[0]), across.max(down).max(least[1]).min(40.0 * least[1])]
    }
}
