//! A jump as a program: what is asked of each pose.
//!
//! There is one more pose before the start and after the end, by which the chain is at rest there.

mod clearance;
mod passage;

use anim_math::glam::DVec2;

use super::dynamics::Dynamics;
use super::{Contact, Jump};
use crate::program::{Program, Row, Sense, Term, Window, turn, value};
use crate::{Constraint, Knots, Violation, World};

/// The weights of a length in the chain's size and of an angle, beside a force in its weight.
const LENGTH: f64 = 10.0;
const ANGLE: f64 = 3.0;

/// The cost of the joints' accelerations. It only keeps a light link, whose torque costs little, from whipping about.
const CALM: f64 = 0.002;

/// The cost of the ground's push beyond the weight, as a lever in the chain's size. A straight leg would bear any blow
/// for no torque.
const JOLT: f64 = 0.15;

/// The cost of a joint's angle from rest, so that it does not fold up while it waits.
const POISE: f64 = 0.1;

/// The most that a link turns from one pose to the next, in radians. Past that, poses no longer describe a motion.
const STRIDE: f64 = 0.8;

/// What is asked at every pose of a contact, or of the air.
struct Demand {
    sense: Sense,
    terms: Vec<Term>,
    constraint: Constraint,
    part: Option<usize>,
    /// The size of its unit.
    unit: f64,
}

pub(super) struct Task<'a> {
    jump: &'a Jump,
    world: &'a dyn World,
    /// How far obstacles that have a top are taken to be below their places, in metres.
    pub(super) sunk: f64,
    /// How much they are swollen, and sunk again by as much: their tops stay, and their sides slope.
    pub(super) swollen: f64,
    size: f64,
    /// The weight of the chain, in newtons.
    weight: f64,
    step: f64,
    gravity: DVec2,
    dynamics: Dynamics,
    /// For each pose, its contact; one past the last for the air.
    phases: Vec<usize>,
    /// What is demanded of each pose.
    demands: Vec<Vec<Demand>>,
    rows_of_a_pose: usize,
}

fn scaled(terms: &[Term], weight: f64) -> Vec<Term> {
    terms.iter().map(|term| term.times(weight)).collect()
}

impl<'a> Task<'a> {
    pub(super) fn new(jump: &'a Jump, world: &'a dyn World, steps: usize) -> Self {
        let start = *jump.contacts[0].times.start();
        let end = *jump.contacts[jump.contacts.len() - 1].times.end();
        let size = jump.size();
        let step = (end - start) / steps as f64;
        let gravity = world.gravity(start).truncate();
        let unit = gravity.length().max(1.0);
        let phase = |pose: usize| {
            let has = |contact: &Contact| {
                let [from, to] = [contact.times.start(), contact.times.end()]
                    .map(|time| ((time - start) / step).round() as usize + 1);
                (from..=to).contains(&pose.clamp(1, steps + 1))
            };
            jump.contacts.iter().position(has).unwrap_or(jump.contacts.len())
        };
        let mut task = Self {
            jump,
            world,
            sunk: 0.0,
            swollen: 0.0,
            size,
            weight: unit * jump.links.iter().map(|link| link.mass).sum::<f64>(),
            step,
            gravity,
            dynamics: Dynamics::new(&jump.links, size, gravity / unit, size / (unit * step * step)),
            phases: (0..steps + 3).map(phase).collect(),
            demands: Vec::new(),
            rows_of_a_pose: 0,
        };
        let phases = jump.contacts.iter().map(Some).chain([None]);
        task.demands = phases
            .map(|contact| {
                let joints = task.of_joints(size / (unit * step * step));
                task.of_ground(contact).into_iter().chain(joints).chain(task.of_strides()).collect()
            })
            .collect();
        task.rows_of_a_pose = task.demands.iter().map(Vec::len).max().unwrap_or(0) + 2 * task.rows_of_outlines();
        task
    }

    fn width(&self) -> usize {
        self.jump.links.len() + 2
    }

    pub(super) fn window(&self) -> usize {
        3 * self.width()
    }

    fn time(&self, pose: usize) -> f64 {
        self.jump.contacts[0].times.start() + (pose as f64 - 1.0) * self.step
    }

    /// Positions are kept from the first contact's, in the chain's size.
    fn local(&self, point: DVec2) -> DVec2 {
        (point - self.jump.contacts[0].position) / self.size
    }

    fn in_world(&self, local: DVec2) -> DVec2 {
        local * self.size + self.jump.contacts[0].position
    }

    fn of_ground(&self, contact: Option<&Contact>) -> Vec<Demand> {
        let force = self.weight;
        let torque = self.weight * self.size;
        let demand = |sense, terms, constraint, unit| Demand { sense, terms, constraint, part: None, unit };
        let Some(contact) = contact else {
            let falls =
                DVec2::AXES.map(|axis| demand(Sense::Zero, self.dynamics.force(axis), Constraint::FreeFall, force));
            return falls
                .into_iter()
                .chain([demand(Sense::Zero, scaled(&self.dynamics.torque(0), 3.0), Constraint::FreeSpin, torque / 3.0)])
                .collect();
        };
        let along = turn(contact.slope);
        let moment = self.dynamics.torque(0);
        let edges = [(-3.0, self.jump.sole.start()), (3.0, self.jump.sole.end())].map(|(sign, edge)| {
            let terms =
                [scaled(&moment, sign), self.dynamics.force(along.perp() * (-sign * edge / self.size))].concat();
            demand(Sense::NotPositive, terms, Constraint::Balance, torque / 3.0)
        });
        let grips = if contact.slides {
            let normal = along.perp() * LENGTH;
            let height = [
                Term::linear(self.width(), normal.x),
                Term::linear(self.width() + 1, normal.y),
                Term::constant(-normal.dot(self.local(contact.position))),
            ];
            [
                demand(Sense::Zero, self.dynamics.force(along), Constraint::Friction, force),
                demand(Sense::Zero, height.into(), Constraint::Ground, self.size / LENGTH),
            ]
        } else {
            [along, -along].map(|way| {
                demand(
                    Sense::NotPositive,
                    self.dynamics.force(way - along.perp() * self.jump.friction),
                    Constraint::Friction,
                    force,
                )
            })
        };
        let jolt = [
            self.dynamics.force(along.perp() * JOLT),
            vec![Term::constant(JOLT * self.gravity.dot(along.perp()) / self.gravity.length().max(1.0))],
        ]
        .concat();
        edges.into_iter().chain(grips).chain([demand(Sense::Small, jolt, Constraint::Balance, force)]).collect()
    }

    /// A hinge's torque, beyond that of the spring which holds the chain at rest.
    fn exertion(&self, link: usize) -> Vec<Term> {
        let torque = self.dynamics.torque(link);
        let count = self.window();
        let held = value(&torque, &Window { first: 0, values: &vec![0.0; count], turns: &vec![DVec2::X; count] });
        [torque, vec![Term::constant(-held)]].concat()
    }

    fn of_joints(&self, rate: f64) -> Vec<Demand> {
        let mut demands = Vec::new();
        let unit = self.weight * self.size;
        for (index, link) in self.jump.links.iter().enumerate().skip(1) {
            let mut add = |sense, terms, constraint, unit| {
                demands.push(Demand { sense, terms, constraint, part: Some(index), unit })
            };
            let torque = self.dynamics.torque(index);
            let bend = |pose: usize, weight: f64| {
                [(2, weight), (1, -weight)]
                    .map(|(offset, weight)| Term::linear(pose * self.width() + offset + index, weight))
            };
            add(Sense::Small, self.exertion(index), Constraint::Torque, unit);
            add(Sense::Small, bend(1, POISE).into(), Constraint::Torque, unit);
            add(
                Sense::Small,
                [bend(0, CALM * rate), bend(1, -2.0 * CALM * rate), bend(2, CALM * rate)].concat(),
                Constraint::Torque,
                unit,
            );
            for (sign, limit) in [(-1.0, link.limits.start()), (1.0, link.limits.end())] {
                if link.strength.is_finite() {
                    let terms =
                        [scaled(&torque, 3.0 * sign), vec![Term::constant(-3.0 * link.strength / unit)]].concat();
                    add(Sense::NotPositive, terms, Constraint::Torque, unit / 3.0);
                }
                if limit.is_finite() {
                    let terms = [&bend(1, sign * ANGLE)[..], &[Term::constant(-sign * ANGLE * limit)]].concat();
                    add(Sense::NotPositive, terms, Constraint::Limit, 1.0 / ANGLE);
                }
            }
        }
        demands
    }

    fn of_strides(&self) -> impl Iterator<Item = Demand> {
        let ways = (0..self.jump.links.len()).flat_map(|link| [(link, -1.0), (link, 1.0)]);
        ways.map(|(link, sign)| {
            let [now, next] = [1, 2].map(|pose| pose * self.width() + 2 + link);
            let terms = vec![Term::linear(next, sign), Term::linear(now, -sign), Term::constant(-STRIDE)];
            Demand { sense: Sense::NotPositive, terms, constraint: Constraint::Stride, part: Some(link), unit: 1.0 }
        })
    }

    /// The chain, rigid, on each contact and thrown from one to the next; or else as in `guess`. With that, which unknowns
    /// are fixed.
    pub(super) fn first_guess(&self, guess: Option<&Knots>) -> (Vec<f64>, Vec<bool>) {
        let contacts = &self.jump.contacts;
        let last = self.phases.len() - 1;
        let mut unknowns = Vec::new();
        let mut fixed = Vec::new();
        let on = |contact: &Contact, time: f64| {
            let along = turn(contact.slope);
            let since = if contact.slides { (time - contact.times.start()).max(0.0) } else { 0.0 };
            (contact.position + along * (0.5 * self.gravity.dot(along) * since * since)).extend(contact.slope)
        };
        for (pose, &phase) in self.phases.iter().enumerate() {
            let time = self.time(pose);
            let contact = contacts.get(phase);
            let place = contact.map(|contact| on(contact, time)).unwrap_or_else(|| {
                let next =
                    contacts.partition_point(|contact| *contact.times.start() < time).clamp(1, contacts.len() - 1);
                let from = *contacts[next - 1].times.end();
                let to = *contacts[next].times.start();
                let chord = on(&contacts[next - 1], from).lerp(on(&contacts[next], to), (time - from) / (to - from));
                chord - self.gravity.extend(0.0) * (0.25 * (time - from) * (to - time))
            });
            let is_still = pose <= 1 || pose + 1 >= last;
            let has_landed = pose > 0 && self.phases[pose - 1] != phase;
            let is_placed = contact.is_some_and(|contact| !contact.slides || pose <= 1 || has_landed);
            let old = guess.map(|guess| {
                Jump::state_at(
                    guess,
                    guess.time(0)
                        + (guess.time(guess.len() - 1) - guess.time(0)) * (pose as f64 - 1.0) / (last - 2) as f64,
                )
            });
            let position = match (&old, contact) {
                (Some(old), _) if !is_placed => old.position,
                (_, Some(contact)) if is_placed => contact.position,
                _ => place.truncate(),
            };
            unknowns.extend(self.local(position).to_array());
            fixed.extend([is_placed; 2]);
            for link in 0..self.jump.links.len() {
                fixed.push(is_still || (link == 0 && contact.is_some()));
                unknowns.push(old.as_ref().filter(|_| !fixed[fixed.len() - 1]).map_or(place.z, |old| old.angles[link]));
            }
        }
        (unknowns, fixed)
    }

    pub(super) fn knots(&self, unknowns: &[f64]) -> Knots {
        let poses = unknowns.chunks(self.width()).enumerate().take(self.phases.len() - 1).skip(1);
        Knots::new(poses.map(|(pose, own)| {
            (
                self.time(pose),
                self.in_world(DVec2::from_slice(own)).to_array().into_iter().chain(own[2..].iter().copied()),
            )
        }))
    }

    pub(super) fn effort(&self, unknowns: &[f64]) -> f64 {
        let torques: Vec<_> = (1..self.jump.links.len()).map(|link| self.exertion(link)).collect();
        let squares = unknowns.windows(self.window()).step_by(self.width()).map(|values| {
            let window =
                Window { first: 0, values, turns: &values.iter().map(|&value| turn(value)).collect::<Vec<_>>() };
            torques
                .iter()
                .map(|torque| value(torque, &window) * self.weight * self.size)
                .map(|torque| torque * torque)
                .sum::<f64>()
        });
        squares.sum::<f64>() * self.step
    }
}

impl Program for Task<'_> {
    fn row_count(&self) -> usize {
        self.phases.len() * self.rows_of_a_pose
    }

    fn rows(&self, unknowns: &[f64], turns: &[DVec2], visit: &mut dyn FnMut(&Row<'_>)) {
        let window = |first: usize, len: usize| Window {
            first,
            values: &unknowns[first..][..len],
            turns: &turns[first..][..len],
        };
        for pose in 1..self.phases.len() - 1 {
            // A force acts on the step that follows, so the ground may give none as the sole leaves: it would be doing work.
            let own = self.phases[pose];
            let air = self.jump.contacts.len();
            let phase = if self.phases[pose + 1] == own { own } else { air };
            for (offset, Demand { sense, terms, constraint, part, unit }) in self.demands[phase].iter().enumerate() {
                let meaning = Violation { constraint: *constraint, part: *part, time: self.time(pose), amount: *unit };
                let window = window((pose - 1) * self.width(), self.window());
                visit(&Row { id: pose * self.rows_of_a_pose + offset, sense: *sense, terms, window, meaning });
            }
            // Swollen obstacles have no corners to cut between poses.
            for poses in 1..=if self.swollen == 0.0 { 2 } else { 1 } {
                self.clearance_rows(pose, window(pose * self.width(), poses * self.width()), visit);
            }
        }
    }
}
