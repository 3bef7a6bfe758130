//! Listing more pairs during a segment, for the few spheres that a strike has turned far from their listed paths.

use anim_math::simd::{OCTET, SimdLevel, set_bits};
use anim_math::{Bounds, Vec3};
use fearless_simd::dispatch;

use super::lists::{Lists, Scratch};
use super::neighbours::Search;
use super::packing::{self, Sources, Tallies};
use super::records::Body;
use super::spheres::Spheres;
use crate::pool::resize_gently;

/// A sphere is deflected if a strike changes where it will end the segment by this many radii.
pub(super) const DEFLECTION: f32 = 0.5;

/// What is left of a segment.
#[derive(Clone, Copy)]
pub(super) struct Remainder {
    pub(super) seconds: f32,
    /// The time from the middle of the segment to now.
    pub(super) since_middle: f32,
    /// The velocity of the frame in which the paths were drawn.
    pub(super) frame_velocity: Vec3,
}

impl Lists {
    /// Adds the pairs that deflected spheres will now meet. They last until the loose pairs are next listed.
    pub(super) fn list_deflected(&mut self, level: SimdLevel, spheres: &mut Spheres, remainder: Remainder) {
        let search = Search { neighbours: &self.neighbours, paths: &self.paths };
        let origin = self.drift + remainder.frame_velocity * remainder.since_middle;
        // When there are more, the controller shortens the segments.
        let mut room = 2048 + 4 * spheres.count;
        for block in 0..spheres.status.len() {
            for slot in set_bits(std::mem::take(&mut spheres.status[block].deflected).into()) {
                let (slot, body) = (block * OCTET + slot, spheres.bodies[block * OCTET + slot]);
                let start = body.position - origin;
                let end = start + (body.velocity - remainder.frame_velocity) * remainder.seconds;
                let others = search.places_near(Bounds::around([start, end]).grown(body.radius)).take(room);
                for other in others {
                    room -= 1;
                    if will_meet(&body, &spheres.bodies[other], remainder.seconds)
                        && spheres.is_alive(other)
                        && !search.are_paired(slot, other)
                    {
                        self.loose.waiting.push([slot.min(other) as u32, slot.max(other) as u32]);
                    }
                }
            }
        }
        let Self { loose, pages, scratch: Scratch { history, numbers, .. }, .. } = self;
        loose.waiting.sort_unstable();
        loose.waiting.dedup();
        history.loose_pairs.clear();
        resize_gently(numbers, spheres.bodies.len(), 0);
        let sources = Sources { history, old_slots: None, pages };
        let tallies = Tallies { span: spheres.all(), colours: numbers };
        dispatch!(level.token(), simd => packing::pack(simd, sources, None, loose, tallies));
    }
}

/// Whether two spheres that are closing will touch within `seconds`.
#[inline(always)]
fn will_meet(one: &Body, other: &Body, seconds: f32) -> bool {
    let apart = other.position - one.position;
    let relative = other.velocity - one.velocity;
    let reach = one.radius + other.radius;
    let approach = -apart.dot(relative);
    let nearest = apart + relative * (approach / relative.length_squared()).min(seconds);
    (approach > 0.0) & (nearest.length_squared() < reach * reach)
}
