//! From what is nearest at each sample to the light at each pixel.
//!
//! A pixel is shaded once for each solid that its samples show, and weighs those by their samples. What is mirrored sharply,
//! and the layers in front, are found for each sample.

use anim_math::simd::{Lanes, Mask, Vec3Lanes, clamp_unit, max};
use fearless_simd::{prelude::*, u32x16};
use fearless_simd_macros::simd;

use crate::Background;
use crate::canvas::{Canvas, Pixels};
use crate::indirect::{Glance, Layered, Tracer};
use crate::lanes::{black, grey, ones, only, peak, rest};
use crate::shading::{Response, Shadowing, Stage};
use crate::surface::Surface;
use crate::tile::{BLOCKS, MOST_SAMPLES, NOTHING, Tile};
use crate::visibility::{Items, Sight};

/// A tile whose solids have been drawn, on its way to a canvas.
pub(crate) struct Resolve<'a> {
    stage: &'a Stage<'a>,
    /// None if no rays are cast.
    tracer: Option<Tracer<'a>>,
    tile: &'a Tile,
    sight: Sight<'a>,
}

/// Sums over a block's samples.
struct Shaded<S: Simd> {
    light: Vec3Lanes<S>,
    /// The share of the background that is left.
    open: Vec3Lanes<S>,
    /// The share that is of unlit things.
    exact: Lanes<S>,
    /// The lanes that mirror something sharply.
    mirrors: Mask<S>,
}

impl<'a> Resolve<'a> {
    pub(crate) fn new(stage: &'a Stage<'a>, tracer: Option<Tracer<'a>>, tile: &'a Tile, items: &'a Items<'a>) -> Self {
        Self { stage, tracer, tile, sight: Sight::new(&stage.view, items) }
    }

    #[inline(always)]
    pub(crate) fn onto<S: Simd>(mut self, simd: S, canvas: &mut Canvas) {
        canvas.clear_panes();
        // Each pixel is named for its first sample.
        for (object, &item) in canvas.objects.iter_mut().flatten().flatten().zip(self.tile.items[0].as_flattened()) {
            *object = self.sight.object(item);
        }
        match (self.tile.samples.count(), self.tracer) {
            (1, None) => self.draft(simd, canvas),
            (1, Some(_)) => self.blocks::<S, 1>(simd, canvas),
            _ => self.blocks::<S, MOST_SAMPLES>(simd, canvas),
        }
    }

    /// With one sample and no layers, a pixel shows one solid or the background.
    #[simd]
    fn draft<S: Simd>(&mut self, simd: S, canvas: &mut Canvas) {
        let Self { stage, tile, .. } = *self;
        let zero = Lanes::splat(simd, 0.0);
        let mut surface = Surface::none(simd);
        for block in (0..BLOCKS).filter(|&block| is_in_picture(stage, tile, block)) {
            let shown = u32x16::load_array_ref(simd, &tile.items[0][block]);
            let lanes = !shown.simd_eq(NOTHING);
            let centers = tile.pixel_centers(simd, block);
            let mut light = black(simd);
            let mut clear = zero;
            if lanes.any_true() {
                self.sight.find(centers, shown, lanes, &mut surface);
                clear = lanes.select(stage.clarity(surface.position), zero);
                light = only(lanes, stage.sketch(simd, &surface, lanes) * clear);
            }
            if clear.simd_lt(1.0).any_true() {
                light += stage.backdrop(centers) * rest(clear);
            }
            canvas.store(block, pixels(stage, light, rest(clear), surface.is_lit.select(zero, clear)));
            canvas.reversed_depth[block] = tile.reversed_depth[0][block];
        }
    }

    #[simd]
    fn blocks<S: Simd, const SAMPLES: usize>(&mut self, simd: S, canvas: &mut Canvas) {
        let Self { stage, tile, .. } = *self;
        let zero = Lanes::splat(simd, 0.0);
        let each = 1.0 / SAMPLES as f32;
        let mut surface = Surface::none(simd);
        let of_layers = self.tracer.filter(|tracer| !tracer.world.layers.is_empty());
        for block in (0..BLOCKS).filter(|&block| is_in_picture(stage, tile, block)) {
            let mut shaded =
                Shaded { light: black(simd), open: black(simd), exact: zero, mirrors: Mask::splat(simd, false) };
            let mut bent = zero;
            let mut nearest = tile.reversed_depth[0][block].load(simd);
            let mut weights = [grey(zero + each); SAMPLES];
            for (sample, weight) in weights.iter_mut().enumerate() {
                nearest = max(nearest, tile.reversed_depth[sample][block].load(simd));
                let Some(tracer) = &of_layers else { continue };
                if let Some(Layered { light, through, open, exact, reversed_depth }) =
                    tracer.layers(simd, tile, block, sample, canvas)
                {
                    shaded.light += light * each;
                    shaded.exact += exact * each;
                    bent += open * each;
                    nearest = max(nearest, reversed_depth);
                    *weight = through * each;
                }
            }
            self.solids(block, &weights, &mut surface, &mut shaded);
            if let Some(tracer) = self.tracer.filter(|_| shaded.mirrors.any_true()) {
                for (sample, weight) in weights.iter().enumerate() {
                    let shown = u32x16::load_array_ref(simd, &tile.items[sample][block]);
                    let lanes = shaded.mirrors & !shown.simd_eq(NOTHING) & peak(*weight).simd_gt(0.0);
                    if lanes.any_true() {
                        let places = tile.sample_places(simd, block, sample);
                        self.sight.find(places, shown, lanes, &mut surface);
                        let light = tracer.mirrored(simd, &surface, places, sample, lanes);
                        shaded.light += only(lanes, light.times(*weight) * stage.clarity(surface.position));
                    }
                }
            }

            let Shaded { mut light, open, exact, .. } = shaded;
            if peak(open).simd_gt(0.0).any_true() {
                light += stage.backdrop(tile.pixel_centers(simd, block)).times(open);
            }
            let open = (open.x + open.y + open.z) * (1.0 / 3.0) + bent;
            canvas.store(block, pixels(stage, light, open, exact));
            canvas.reversed_depth[block].store(nearest);
        }
    }

    /// Adds the solids and the background that a block's samples show, each by its one of `weights`.
    #[inline(always)]
    fn solids<S: Simd, const SAMPLES: usize>(
        &mut self,
        block: usize,
        weights: &[Vec3Lanes<S>; SAMPLES],
        surface: &mut Surface<S>,
        shaded: &mut Shaded<S>,
    ) {
        let Self { stage, tile, .. } = *self;
        let simd = shaded.exact.simd;
        let zero = Lanes::splat(simd, 0.0);
        let nothing = u32x16::splat(simd, NOTHING);
        let centers = tile.pixel_centers(simd, block);
        let mut samples = [nothing; SAMPLES];
        for (index, sample) in samples.iter_mut().enumerate() {
            *sample = peak(weights[index])
                .simd_gt(0.0)
                .select(u32x16::load_array_ref(simd, &tile.items[index][block]), nothing);
            shaded.open += only(sample.simd_eq(NOTHING), weights[index]);
        }
        for _ in 0..SAMPLES {
            // Each pixel's least item that is left, which its samples then give up.
            let mut shown = samples[0];
            for sample in samples {
                shown = shown.min(sample);
            }
            let lanes = !shown.simd_eq(NOTHING);
            if !lanes.any_true() {
                break;
            }
            let mut count = zero;
            let mut across = zero;
            let mut down = zero;
            let mut weight = black(simd);
            for (index, sample) in samples.iter_mut().enumerate() {
                let shows = sample.simd_eq(shown) & lanes;
                let offset = tile.samples.offset(index);
                let one = ones(shows);
                count += one;
                across += one * offset.x;
                down += one * offset.y;
                weight += weights[index] * one;
                *sample = shows.select(nothing, *sample);
            }
            // The middle of its samples is inside it, which the pixel's centre may not be.
            let middles = if SAMPLES == 1 { centers } else { [centers[0] + across / count, centers[1] + down / count] };
            self.sight.find(middles, shown, lanes, surface);
            let light = match &self.tracer {
                Some(tracer) if SAMPLES > 1 => {
                    let response = Response::traced(surface, stage.view.projection.towards(surface.position));
                    shaded.mirrors |= lanes & response.sharpness.simd_gt(0.0);
                    let glance = Glance { places: centers, weight: peak(weight), is_bent: false, sample: None };
                    let surround = tracer.surround(simd, surface, &response, &glance, lanes);
                    stage.shade(simd, surface, &response, &surround, Shadowing::FINE, lanes)
                }
                _ if SAMPLES == 1 => stage.sketch(simd, surface, lanes),
                _ => stage.shade_in_the_open(surface, lanes),
            };
            let clear = only(lanes, weight * stage.clarity(surface.position));
            shaded.light += only(lanes, light.times(clear));
            shaded.open += weight - clear;
            shaded.exact += (!surface.is_lit).select(peak(clear), zero);
        }
    }
}

#[inline(always)]
fn is_in_picture(stage: &Stage<'_>, tile: &Tile, block: usize) -> bool {
    let [left, top] = tile.block_origin(block);
    let size = stage.view.projection.size;
    left < size.width() as i32 && top < size.height() as i32
}

/// Pixels of which the share `open` is background, and the share `unlit` is of unlit things.
#[inline(always)]
fn pixels<S: Simd>(stage: &Stage<'_>, color: Vec3Lanes<S>, open: Lanes<S>, unlit: Lanes<S>) -> Pixels<S> {
    let is_transparent = stage.background == Background::Transparent;
    Pixels {
        color,
        alpha: if is_transparent { clamp_unit(rest(open)) } else { Lanes::splat(open.simd, 1.0) },
        exact: if stage.background == Background::Sky { unlit } else { unlit + open },
    }
}
