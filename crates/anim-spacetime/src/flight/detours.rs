//! Where a path meets obstacles, and a way round one.

use std::collections::BTreeMap;

use anim_math::DVec3;

use super::cone::Fence;
use super::{Flight, TOLERANCE};
use crate::world::nearest;
use crate::{Clearance, Constraint, Knots, Violation, World};

/// Obstacles within this share of the flight's size get fences.
const REACH: f64 = 0.15;

/// The search for the nearest point of a step stops at pieces of this share of the flight's size, or of the step.
const FINEST: f64 = 5e-4;
const FINEST_SHARE: f64 = 1.0 / 256.0;

pub(super) struct Survey {
    pub(super) fences: Vec<Fence>,
    pub(super) deepest: Option<Violation>,
    /// A time at which it is in the middle of an obstacle that it passes right through.
    pub(super) blocked: Option<f64>,
}

/// A time, and how far the path is from an obstacle then.
type Sample = (f64, Clearance);

pub(super) fn survey(flight: &Flight, world: &dyn World, knots: &Knots, size: f64) -> Survey {
    let mut survey = Survey { fences: Vec::new(), deepest: None, blocked: None };
    let reach = flight.radius + REACH * size;
    let point = |time: f64| Flight::state_at(knots, time).position;
    // For each obstacle that the path is in: where it came in, and where it last was.
    let mut passages = BTreeMap::<usize, [Sample; 2]>::new();
    let mut touched = Vec::new();
    let mut seam = None::<[Sample; 2]>;
    for step in 0..knots.len() - 1 {
        let (mut time, end, mut closest) =
            (knots.time(step), knots.time(step + 1), BTreeMap::<usize, [Sample; 2]>::new());
        let speed =
            [time, end].map(|time| Flight::state_at(knots, time).velocity.length()).into_iter().fold(1e-9, f64::max);
        let span = end - time;
        // No obstacle can be nearer than the nearest, so the path is safe for that far.
        while time < end {
            let mut room = reach;
            touched.clear();
            world.clearances(point(time), time, reach, &mut |found| {
                let depth = flight.radius - found.distance;
                room = room.min(depth.abs());
                touched.extend((found.distance < TOLERANCE * size).then_some(found));
                let own = closest.entry(found.obstacle).or_insert([(time, found); 2]);
                own[1] = if found.distance < own[1].1.distance { (time, found) } else { own[1] };
                if depth > survey.deepest.map_or(0.0, |deepest| deepest.amount) {
                    survey.deepest = Some(Violation {
                        constraint: Constraint::Clearance,
                        part: Some(found.obstacle),
                        time,
                        amount: depth,
                    });
                }
                if depth > 0.0 && !found.is_endless {
                    passages.entry(found.obstacle).or_insert([(time, found); 2])[1] = (time, found);
                } else if let Some([first, last]) = passages.remove(&found.obstacle) {
                    survey.blocked = survey.blocked.or(right_through([first, (last.0, found)]));
                }
            });
            if let Some(pinch) = pinch(&touched) {
                let [first, last] = seam.get_or_insert([(time, pinch); 2]);
                *last = if first.1.obstacle == pinch.obstacle { (time, pinch) } else { *last };
            }
            time += (room.max(FINEST * size) / speed).clamp(FINEST_SHARE * span, 0.25 * span);
        }
        for [first, nearest] in closest.into_values() {
            let dips = nearest.1.distance < flight.radius && nearest.0 > first.0;
            let middle = (!first.1.is_endless || dips)
                .then_some(nearest)
                .filter(|nearest| nearest.0 > first.0 && (dips || nearest.1.distance < flight.radius + 0.01 * size));
            survey.fences.extend([first].into_iter().chain(middle).map(|(time, found)| Fence {
                time,
                normal: found.normal,
                offset: found.normal.dot(point(time)) + flight.radius - found.distance,
                obstacle: found.obstacle,
                is_endless: found.is_endless,
            }));
        }
    }
    // A path may end on the far side of what it passes through.
    survey.blocked = survey.blocked.or(passages.into_values().find_map(right_through));
    if let Some([(from, pinch), (to, _)]) = seam {
        let time = from.midpoint(to);
        let inwards = (1..=16).map(|stride| point(time) - pinch.normal * (f64::from(stride) * 0.01 * size));
        let depths = inwards.filter_map(|place| nearest(world, (place, time), 0.0, |found| !found.is_endless));
        let amount = depths.map(|found| -found.distance).fold(2.0 * TOLERANCE * size, f64::max);
        let unmet = Violation { constraint: Constraint::Clearance, part: Some(pinch.obstacle), time, amount };
        survey.deepest = survey.deepest.filter(|deepest| deepest.amount > amount).or(Some(unmet));
        survey.blocked = survey.blocked.filter(|&own| own < from).or(Some(time));
    }
    survey
}

/// The middle of a passage, if it goes in by one side of an obstacle and out by another.
fn right_through([first, last]: [Sample; 2]) -> Option<f64> {
    (first.1.normal.dot(last.1.normal) < 0.3).then(|| first.0.midpoint(last.0))
}

/// A point could slide along the seam where one obstacle stands on another, and be inside neither.
fn pinch(touched: &[Clearance]) -> Option<Clearance> {
    let is_faced = |own: &Clearance| touched.iter().any(|other| other.normal.dot(own.normal) < -0.99);
    touched.iter().find(|own| !own.is_endless && is_faced(own)).copied()
}

/// The nearest clear place across the path at `time`, with some room to spare.
pub(super) fn way_round(
    flight: &Flight,
    world: &dyn World,
    knots: &Knots,
    time: f64,
    size: f64,
) -> Option<(f64, DVec3)> {
    let state = Flight::state_at(knots, time);
    let room = flight.radius + 0.03 * size;
    let ahead = state.velocity.normalize_or(DVec3::X);
    let up = (-world.gravity(time))
        .normalize_or(DVec3::Y)
        .reject_from_normalized(ahead)
        .try_normalize()
        .unwrap_or_else(|| ahead.any_orthonormal_vector());
    let side = ahead.cross(up);
    let ways = [[1.0, 0.0], [0.0, 1.0], [0.0, -1.0], [1.0, 1.0], [1.0, -1.0], [-1.0, 0.0], [-1.0, 1.0], [-1.0, -1.0]];
    let ways = ways.map(|[rise, across]| (up * rise + side * across).normalize());
    let places = (1..400).flat_map(|stride| ways.map(|way| state.position + way * (f64::from(stride) * 0.02 * size)));
    { places }.find(|&place| nearest(world, (place, time), room, |_| true).is_none()).map(|place| (time, place))
}
