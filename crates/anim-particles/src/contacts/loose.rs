//! Finding the pairs of the few spheres that are new or have strayed, and leaving all the others' alone.

use anim_math::Vec3;
use anim_math::simd::{OCTET, SimdLevel, set_bits};
use fearless_simd::dispatch;

use super::batches::Batches;
use super::history::History;
use super::lists::{Forecast, Lists, Scratch};
use super::motion_bounds::Flow;
use super::neighbours::Search;
use super::packing::{self, Sources, Tallies};
use super::records::Path;
use super::spheres::{Span, Spheres};
use crate::pool::resize_gently;

/// Testing this many candidates costs as much as one sphere of a rebuild.
const TESTS_TO_A_SPHERE: usize = 24;

impl Lists {
    /// Returns false, with the lists as they were, if a rebuild would be quicker.
    pub(super) fn relist_loose(&mut self, level: SimdLevel, spheres: &mut Spheres, flow: &Flow, seconds: f32) -> bool {
        if !self.find_loose_pairs(level, spheres, flow, seconds) {
            self.loose.waiting.clear();
            return false;
        }
        let Self { regions, region_count, loose, pages, scratch: Scratch { history, numbers, .. }, .. } = self;
        let mut span = spheres.all();
        history.loose_pairs.clear();
        take_pairs(&mut loose.batches, 0, &mut span, history, |_, _| true);
        let regions = &mut regions[..*region_count];
        for index in 0..regions.len() {
            let start = regions[index].slots.start;
            let end = regions.get(index + 1).unwrap_or(&regions[index]).slots.end;
            if span.status[start / OCTET..end.div_ceil(OCTET)].iter().any(|status| status.leaving != 0) {
                let is_leaving =
                    |span: &Span<'_>, slot: usize| span.status[slot / OCTET].leaving >> (slot % OCTET) & 1 == 1;
                take_pairs(&mut regions[index].batches, start, &mut span, history, is_leaving);
            }
        }
        history.loose_pairs.sort_unstable_by_key(|pair| pair.0);
        for status in span.status.iter_mut() {
            status.loose = (status.loose | std::mem::take(&mut status.leaving)) & status.alive;
        }

        loose.batches.clear(pages);
        resize_gently(numbers, span.bodies.len(), 0);
        let sources = Sources { history, old_slots: None, pages };
        dispatch!(level.token(), simd => packing::pack(simd, sources, None, loose, Tallies { span, colours: numbers }));
        true
    }

    fn find_loose_pairs(&mut self, level: SimdLevel, spheres: &Spheres, flow: &Flow, seconds: f32) -> bool {
        let Scratch { finder, loose_slots, loose_paths, .. } = &mut self.scratch;
        let forecast = Forecast {
            half_seconds: 0.5 * seconds,
            frame_velocity: flow.common_velocity,
            small_radius: self.small_radius,
        };
        let loose_lanes =
            |block: usize| (spheres.status[block].loose | spheres.status[block].leaving) & spheres.status[block].alive;
        loose_slots.clear();
        for block in 0..spheres.status.len() {
            loose_slots.extend(set_bits(loose_lanes(block).into()).map(|lane| (block * OCTET + lane) as u32));
        }
        loose_paths.clear();
        loose_paths.extend(loose_slots.iter().map(|&slot| {
            let path = forecast.path(&spheres.bodies[slot as usize]);
            Path { center: path.center - self.drift, ..path }
        }));

        let search = Search { neighbours: &self.neighbours, paths: &self.paths };
        let pairs = &mut self.loose.waiting;
        let mut tests = 0;
        for (&slot, path) in loose_slots.iter().zip(&*loose_paths) {
            tests += search.visit_still(path, |other| {
                let (block, lane) = (other as usize / OCTET, other as usize % OCTET);
                if (spheres.status[block].alive & !loose_lanes(block)) >> lane & 1 == 1 {
                    pairs.push([slot.min(other), slot.max(other)]);
                }
            });
            if tests > TESTS_TO_A_SPHERE * spheres.count {
                return false;
            }
        }
        self.debt += (tests / TESTS_TO_A_SPHERE) as u64;
        finder.find(level, loose_paths, &mut |a, b| {
            pairs.push([loose_slots[a.min(b) as usize], loose_slots[a.max(b) as usize]])
        });
        true
    }
}

/// Removes the pairs that have a `chosen` sphere from `batches`, whose slots count from `start`. Their forces end, and
/// are noted in case they are paired again.
fn take_pairs(
    batches: &mut Batches,
    start: usize,
    span: &mut Span<'_>,
    history: &mut History,
    chosen: impl Fn(&Span<'_>, usize) -> bool,
) {
    for index in 0..batches.len() {
        let mut batch = batches.get(index);
        for pair in set_bits(*batch.live) {
            let [first, second] = batch.pairs.slots(pair).map(|slot| start + slot);
            if !(chosen(span, first) | chosen(span, second)) {
                continue;
            }
            *batch.live &= !(1 << pair);
            let forces = batch.forces(pair);
            if forces.linear != Vec3::ZERO {
                batch.set_forces(pair, Default::default());
                history.loose_pairs.push(([first as u32, second as u32], forces));
                for (slot, force) in [(first, forces.linear), (second, -forces.linear)] {
                    span.add_force(slot, force);
                    span.rest[slot / OCTET].set_watched(true);
                }
            }
        }
    }
}
