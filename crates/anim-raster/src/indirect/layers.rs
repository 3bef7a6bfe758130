//! The layers in front of a pixel's solids, met from front to back, so that each pixel has them in its own order.

use anim_math::simd::{Lanes, Mask, Vec3Lanes, max, min, set_lanes};
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::Tracer;
use super::paths::{Paths, Traced};
use crate::canvas::{Canvas, Pane};
use crate::lanes::{black, ones, only, peak, rest};
use crate::rays::{Hits, Purpose};
use crate::tile::Tile;

/// Further layers are not drawn.
const MOST_LAYERS: usize = 64;

/// Picking, and the lens, find a layer where it takes at least this share of the light.
const SEEN: f32 = 0.25;

/// What the layers make of one sample of a block's pixels.
#[derive(Clone, Copy)]
pub(crate) struct Layered<S: Simd> {
    /// Their own light, with all that they mirror and bend.
    pub(crate) light: Vec3Lanes<S>,
    /// The share of the solid or the background behind that comes straight through.
    pub(crate) through: Vec3Lanes<S>,
    /// The share of the background that comes through bent.
    pub(crate) open: Lanes<S>,
    /// The share that is of unlit layers.
    pub(crate) exact: Lanes<S>,
    /// The reversed depth of the first that is seen, or else of the solid.
    pub(crate) reversed_depth: Lanes<S>,
}

impl Tracer<'_> {
    /// None if there are no layers there. The first sample also notes its layers on `canvas`.
    #[simd]
    pub(crate) fn layers<S: Simd>(
        &self,
        simd: S,
        tile: &Tile,
        block: usize,
        sample: usize,
        canvas: &mut Canvas,
    ) -> Option<Layered<S>> {
        let world = self.world;
        let projection = world.view.projection;
        let origin = self.origin(tile.sample_places(simd, block, sample), sample);
        let sightlines = projection.sightlines(origin.places);
        let solid = tile.reversed_depth[sample][block].load(simd);
        // A decal that lies in a wall is in front of it.
        let end = min(projection.reverse(solid), Lanes::splat(simd, 1e20)) * sightlines.slant * 1.0001;
        let mut paths = Paths::from_the_eye(&sightlines, projection.near.unwrap_or(0.0));
        let zero = Lanes::splat(simd, 0.0);
        let mut traced = Traced { light: black(simd), open: zero };
        let mut layered =
            Layered { light: black(simd), through: paths.weight, open: zero, exact: zero, reversed_depth: solid };
        let mut lanes = Mask::splat(simd, true);
        let mut unseen = lanes;
        for layer in 0..MOST_LAYERS {
            let mut hits = Hits::within(end - paths.travelled, lanes);
            world.cast(simd, &world.layers, &paths.rays, Purpose::Seeing, &mut hits);
            lanes = hits.lanes();
            if !lanes.any_true() {
                if layer == 0 {
                    return None;
                }
                break;
            }
            let mut interface = self.meet(simd, &paths, &hits, origin.tilt);
            traced.light += interface.haze + self.own_light(simd, &interface, &origin, false);
            if peak(interface.fogged).simd_gt(0.0).any_true() {
                self.escape(simd, &paths, &interface.fogged, &mut traced);
            }
            traced.light += self.follow(simd, &[interface.mirrored], &origin).light;
            let reversed_depth = projection.reverse(interface.straight.travelled / sightlines.slant);
            let is_glass = interface.surface.transmission.simd_gt(0.0);
            let is_seen = lanes & unseen & (is_glass | peak(interface.weight).simd_ge(SEEN));
            unseen &= !is_seen;
            // What is behind a clear sheet keeps its own focus.
            let is_hiding = is_seen & peak(interface.straight.weight).simd_lt(1.0 - SEEN);
            layered.reversed_depth = is_hiding.select(max(reversed_depth, solid), layered.reversed_depth);
            if sample == 0 {
                let through = interface.straight.weight + interface.refracted.weight;
                canvas.add_pane(block, lanes, Pane { reversed_depth, light: traced.light, through });
                if let Some(objects) = &mut canvas.objects {
                    set_lanes(is_seen).for_each(|lane| objects[block][lane] = world.object(hits.thing[lane]));
                }
            }

            let frosted = interface.refracted.lanes() & interface.response.sharpness.simd_lt(1.0);
            if let Some(probes) = self.probes.filter(|_| frosted.any_true()) {
                let (light, found) = probes.through(simd, &interface.surface, origin.places, frosted);
                let share = rest(interface.response.sharpness) * ones(found);
                traced.light += only(found, interface.weight.times(light) * share);
                interface.refracted.weight = interface.refracted.weight * rest(found.select(share, zero));
            }
            let bent = self.follow(simd, &[interface.refracted], &origin);
            traced.light += bent.light;
            traced.open += bent.open;
            layered.exact += (lanes & !interface.surface.is_lit).select(peak(interface.weight), zero);
            layered.through = Vec3Lanes::select(lanes, interface.straight.weight, layered.through);
            paths = interface.straight;
            lanes &= peak(paths.weight).simd_gt(0.002);
        }
        Some(Layered { light: traced.light, open: traced.open, ..layered })
    }
}
