//! Keeping the links' outlines out of obstacles and above the ground.

use anim_math::DVec3;
use anim_math::glam::DVec2;

use super::{LENGTH, Task};
use crate::program::{Row, Sense, Term, Window, turn};
use crate::world::nearest;
use crate::{Clearance, Constraint, Violation};

/// Points farther from obstacles than this share of the chain's size are left out.
const REACH: f64 = 0.15;

/// A side of an outline is taken to bend inwards at its ends by this share of its length. So it has one nearest point,
/// which moves smoothly, even against a flat face.
const BOW: f64 = 0.02;

/// How near a point is to something.
#[derive(Clone, Copy)]
struct Gap {
    distance: f64,
    /// The way out.
    normal: DVec2,
    /// None for the ground.
    obstacle: Option<usize>,
}

impl Task<'_> {
    /// Each link's hinge in the world, in a pose.
    pub(super) fn hinges(&self, pose: &[f64], turns: &[DVec2]) -> impl Iterator<Item = DVec2> {
        let mut hinge = self.in_world(DVec2::from_slice(pose));
        (0..self.jump.links.len()).map(move |link| {
            hinge += if link > 0 { turns[1 + link].rotate(self.jump.links[link].hinge) } else { DVec2::ZERO };
            hinge
        })
    }

    /// The farthest that any point would have to rise to be out of obstacles that have a top.
    pub(in crate::jumper) fn depth_in_obstacles(&self, unknowns: &[f64]) -> f64 {
        let mut deepest = 0.0;
        let rise = 0.02 * self.size;
        for (index, pose) in unknowns.chunks(self.width()).enumerate() {
            let turns: Vec<DVec2> = pose.iter().map(|&angle| turn(angle)).collect();
            for (link, hinge) in self.hinges(pose, &turns).enumerate() {
                for point in self.jump.links[link]
                    .outline
                    .iter()
                    .map(|&arm| (hinge + turns[2 + link].rotate(arm)).extend(self.jump.depth))
                {
                    let is_inside = |lift: f64| {
                        self.topped((point, self.time(index)), lift, rise)
                            .is_some_and(|found| found.distance < -1e-3 * self.size)
                    };
                    while deepest < 4.0 * self.size && is_inside(deepest) {
                        deepest += rise;
                    }
                }
            }
        }
        deepest
    }

    pub(super) fn nearest_with_a_top(&self, point: DVec3, time: f64, reach: f64) -> Option<Clearance> {
        nearest(self.world, (point, time), reach, |found| !found.is_endless)
    }

    /// The same as it is when swollen and `sunk`.
    fn topped(&self, (point, time): (DVec3, f64), sunk: f64, reach: f64) -> Option<Clearance> {
        let lifted = point + DVec3::Y * (sunk + self.swollen);
        let found = self.nearest_with_a_top(lifted, time, reach + self.swollen)?;
        Some(Clearance { distance: found.distance - self.swollen, ..found })
    }

    /// The nearest that a point is to the ground or to an obstacle.
    fn clearance(&self, point: DVec2, time: f64, reach: f64) -> Option<Gap> {
        let place = point.extend(self.jump.depth);
        let contacts = &self.jump.contacts;
        let found = [
            nearest(self.world, (place, time), reach, |found| found.is_endless),
            self.sunk.is_finite().then(|| self.topped((place, time), self.sunk, reach)).flatten(),
        ];
        // Between two contacts on one line, the ground is taken to go on.
        let next = contacts.partition_point(|contact| *contact.times.start() < time).clamp(1, contacts.len() - 1);
        let from = &contacts[next - 1];
        let to = &contacts[next];
        let goes_on = from.slope == 0.0 && to.slope == 0.0 && from.position.y == to.position.y;
        let ground = Gap { distance: point.y - from.position.y, normal: DVec2::Y, obstacle: None };
        let ground = Some(ground).filter(|ground| goes_on && ground.distance < reach);
        ground
            .into_iter()
            .chain(found.into_iter().flatten().map(Gap::from))
            .min_by(|a, b| a.distance.total_cmp(&b.distance))
    }

    /// The share along a `side` from `start` at which it is nearest to an obstacle that has a top, whose corner could
    /// come between two points of an outline. Distance from a convex one is convex, so this bisects on its slope.
    fn nearest_on_side(&self, start: DVec2, side: DVec2, time: f64) -> Option<(f64, Gap)> {
        let length = side.length();
        let mut ends = [0.0, 1.0];
        let at = |share: f64| {
            let point = (start + side * share).extend(self.jump.depth);
            let gap = Gap::from(self.topped((point, time), self.sunk, 2.0 * length)?);
            let off = 2.0 * share - 1.0;
            let slope = gap.normal.dot(side) + 4.0 * BOW * length * off;
            Some((Gap { distance: gap.distance + BOW * length * off * off, ..gap }, slope))
        };
        for (end, outwards) in [(0.0, -1.0), (1.0, 1.0)] {
            if let Some((gap, _)) = Some(at(end)?).filter(|(_, slope)| slope * outwards <= 0.0) {
                return Some((end, gap));
            }
        }
        for _ in 0..16 {
            let middle = f64::midpoint(ends[0], ends[1]);
            ends[usize::from(at(middle)?.1 > 0.0)] = middle;
        }
        // Inside a box's corner the two ways out differ, and the side is pushed along a blend of them.
        let [(first, falling), (second, rising)] = [at(ends[0])?, at(ends[1])?];
        Some((ends[0], Gap { normal: first.normal.lerp(second.normal, falling / (falling - rising)), ..first }))
    }

    /// A row for each corner and each side of the outline that is near something. `window` is of `pose`, or of that and
    /// the next for the place halfway between them, where only obstacles with a top are heeded.
    pub(super) fn clearance_rows(&self, pose: usize, window: Window<'_>, visit: &mut dyn FnMut(&Row<'_>)) {
        let links = &self.jump.links;
        let width = self.width();
        let count = window.values.len() / width;
        let mut terms = Vec::new();
        let weight = 1.0 / count as f64;
        let time = self.time(pose).midpoint(self.time(pose + count - 1));
        let mut id = (pose + 1) * self.rows_of_a_pose - (count - 1) * self.rows_of_outlines();
        let last = (count - 1) * width;
        let sole = DVec2::from_slice(window.values).midpoint(DVec2::from_slice(&window.values[last..]));
        let turns: Vec<DVec2> = (0..width).map(|own| window.turns[own].midpoint(window.turns[last + own])).collect();
        let clearance = |point: DVec2, reach: f64| match count {
            1 => self.clearance(point, time, reach),
            _ => self.nearest_with_a_top(point.extend(self.jump.depth), time, reach).map(Gap::from),
        };
        for (link, hinge) in self.hinges(&sole.to_array(), &turns).enumerate() {
            let outline = &links[link].outline;
            let turn = turns[2 + link];
            id -= 2 * outline.len();
            let radius = outline.iter().map(|arm| arm.length_squared()).fold(0.0, f64::max).sqrt();
            let is_planted =
                link == 0 && self.phases[pose..pose + count].iter().all(|&own| own < self.jump.contacts.len());
            if is_planted || clearance(hinge, radius + REACH * self.size).is_none() {
                continue;
            }
            let mut add = |id: usize, arm: DVec2, gap: Gap| {
                let inwards = gap.normal * -LENGTH;
                let point = self.local(hinge + turn.rotate(arm));
                let lever = |along: usize| if along == link { arm } else { links[along + 1].hinge } / self.size;
                terms.clear();
                terms.push(Term::constant(-inwards.dot(point) - LENGTH * gap.distance / self.size));
                for (first, inwards) in (0..count).map(|own| (own * width, inwards * weight)) {
                    terms.extend([Term::linear(first, inwards.x), Term::linear(first + 1, inwards.y)]);
                    terms.extend((0..=link).map(|along| Term::turned(lever(along), first + 2 + along, inwards)));
                }
                let amount = self.size / LENGTH;
                let meaning = Violation { constraint: Constraint::Clearance, part: gap.obstacle, time, amount };
                visit(&Row { id, sense: Sense::NotPositive, terms: &terms, window, meaning });
            };
            for (corner, &arm) in outline.iter().enumerate() {
                let point = hinge + turn.rotate(arm);
                let side = outline[(corner + 1) % outline.len()] - arm;
                let Some(gap) = clearance(point, REACH * self.size) else { continue };
                add(id + 2 * corner, arm, gap);
                let is_near = gap.distance < side.length();
                if let Some((share, gap)) =
                    is_near.then(|| self.nearest_on_side(point, turn.rotate(side), time)).flatten()
                {
                    add(id + 2 * corner + 1, arm + side * share, gap);
                }
            }
        }
    }

    pub(super) fn rows_of_outlines(&self) -> usize {
        self.jump.links.iter().map(|link| 2 * link.outline.len()).sum()
    }
}

impl From<Clearance> for Gap {
    fn from(found: Clearance) -> Self {
        Self { distance: found.distance, normal: found.normal.truncate(), obstacle: Some(found.obstacle) }
    }
}
