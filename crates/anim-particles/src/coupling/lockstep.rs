//! The substeps of a group of things that touch.
//!
//! Woven matter with one pass to a substep is a spring of `m / h²` at each particle, so the substep `h` decides how far a
//! load presses it out of shape. That sets the rate.

use std::ops::Range;

use anim_math::{SimdLevel, Vec3};
use rayon::prelude::*;

use super::batches::Batches;
use super::contact::{Contact, Hub, Movement, PARTING_SPEED};
use super::hub::{self, Proxy};
use super::memory::Strain;
use super::node::{Clock, Motion, Node};
use super::rolling::{self, Progress};
use crate::SimulationError;
use crate::matter::{Hull, Solver};
use crate::population::{Context, Population};
use crate::vectors::{Vectors, VectorsMut};

/// The fewest substeps in a second of woven matter that has contacts, and the most that a load calls for.
const SLOWEST_RATE: f32 = 960.0;
const FASTEST_RATE: f32 = 24_000.0;

/// How far a load may move a particle in a substep, as a share of the spacing. Spans bear more for the same stretch.
const DEFLECTION: f32 = 0.03;
const SPANNED_DEFLECTION: f32 = 0.12;

/// A load that is spread over a sheet pulls on a line of its threads this many times as hard.
const TENSION: f32 = 3.0;

/// A peak is forgotten by about two thirds in this many seconds, unless the load is at least this share of it. More substeps
/// are a stiffer spring, so a rate that followed each small bob would pump it up.
const EASING: f32 = 0.5;
const NEAR_PEAK: f32 = 0.8;

/// The share of its substeps that matter gives up when it springs back at this many m/s.
const HYSTERESIS: f32 = 0.35;
const RECOIL: f32 = 0.1;

/// Fewer particles than this are not worth a second thread.
const PARALLEL_PARTICLES: usize = 1000;

/// Fewer contacts than this would leave batches mostly empty.
const FEWEST_BATCHED: usize = 16;

#[derive(Debug, Default)]
pub(super) struct Group {
    /// The systems of woven matter, in order.
    pub(super) woven: Vec<usize>,
    pub(super) nodes: Vec<Node>,
    pub(super) proxies: Vec<Proxy>,
    /// In the order of their hubs.
    pub(super) contacts: Vec<Contact>,
}

/// The contacts of one hub, by their places in their group.
struct Run {
    hub: Hub,
    batches: Batches,
    batched: Range<usize>,
    singles: Range<usize>,
    rolls: bool,
}

/// One of a group's woven systems.
pub(super) struct Member<'a> {
    pub(super) population: &'a mut Population,
    pub(super) strain: &'a mut Strain,
    /// Those that it needs for itself.
    pub(super) substeps: u32,
}

impl Group {
    /// Returns the sum of its members' substeps.
    pub(super) fn run(&mut self, context: Context<'_>, members: &mut [Member<'_>]) -> Result<u64, SimulationError> {
        let needed = |member: &Member<'_>| {
            let rate = if self.contacts.is_empty() { 0.0 } else { member.rate() };
            member.substeps.max((rate * context.seconds - 0.01).ceil() as u32)
        };
        let count = members.iter().map(needed).fold(1, u32::max);
        let is_large = members.iter().map(|own| own.population.particles.len()).sum::<usize>() >= PARALLEL_PARTICLES;
        let mut places = vec![Vec::new(); members.len()];
        for (place, node) in self.nodes.iter().enumerate().filter(|own| own.1.trial.is_none()) {
            places[self.woven.partition_point(|&system| system < node.site.system as usize)].push(place);
        }
        let seconds = context.seconds / count as f32;
        let mut runs = self.runs((count > 1).then_some(seconds));
        let mut rows = Vec::new();
        for substep in 0..count {
            let take = |member: &mut Member<'_>| {
                if let Some((Solver::Woven(woven), step, particles)) = member.population.solver(context) {
                    woven.substep(&step, particles, substep, count);
                }
            };
            if is_large && members.len() > 1 {
                members.par_iter_mut().for_each(take)
            } else {
                members.iter_mut().for_each(take)
            }
            let clock = Clock { step: context.seconds, substep: seconds, elapsed: seconds * (substep + 1) as f32 };
            members.iter().zip(&places).for_each(|(member, places)| gather(member.population, places, &mut self.nodes));
            self.solve(context.level, &mut runs, clock, &mut rows);
            if substep + 1 == count {
                let facets = self.contacts.iter().filter(|own| own.last_resort.is_finite());
                facets.for_each(|contact| contact.keep_side(&mut self.nodes, clock));
            } else {
                self.roll(context, &runs, clock);
            }
            members
                .iter_mut()
                .zip(&places)
                .for_each(|(member, places)| scatter(member.population, places, &self.nodes));
        }
        runs.iter().for_each(|run| run.batches.report(&self.contacts[run.batched.clone()], &mut self.nodes));
        for (member, places) in members.iter_mut().zip(&places) {
            member.withdraw(&self.contacts, context.seconds);
            member.bear(places.iter().map(|&place| &self.nodes[place]), context.seconds);
            if let Some((Solver::Woven(woven), step, particles)) = member.population.solver(context) {
                woven.end(&step, particles)?;
            }
        }
        Ok(u64::from(count) * members.len() as u64)
    }

    /// Divides its contacts by their hubs. Batches repay their making only if there is a `substep`.
    fn runs(&mut self, substep: Option<f32>) -> Vec<Run> {
        let mut runs = Vec::<Run>::new();
        for contacts in self.contacts.chunk_by_mut(|a, b| a.hub == b.hub) {
            let first = runs.last().map_or(0, |run| run.singles.end);
            let hub = contacts[0].hub;
            let (batches, count) = match substep {
                Some(substep) if matches!(hub, Hub::None | Hub::Fixed) && contacts.len() >= FEWEST_BATCHED => {
                    Batches::new(contacts, &self.nodes, substep)
                }
                _ => Default::default(),
            };
            let ends = contacts[..count].iter().flat_map(Contact::ends);
            ends.for_each(|end| self.nodes[end.node as usize].is_touched = true);
            runs.push(Run {
                hub,
                batches,
                batched: first..first + count,
                singles: first + count..first + contacts.len(),
                rolls: contacts.iter().any(|own| own.rolling.is_some()),
            });
        }
        runs
    }

    fn roll(&mut self, context: Context<'_>, runs: &[Run], clock: Clock) {
        for run in runs.iter().filter(|run| run.rolls) {
            let hub = match run.hub {
                Hub::Body(proxy) => self.proxies[proxy as usize].progress(),
                _ => Progress::default(),
            };
            rolling::follow(context, &mut self.contacts[run.singles.clone()], &self.nodes, &hub, clock);
        }
    }

    /// One pass over the contacts, and one that removes what overlap is left.
    fn solve(&mut self, level: SimdLevel, runs: &mut [Run], clock: Clock, rows: &mut Vec<hub::Row>) {
        let Self { nodes, proxies, contacts, .. } = self;
        for node in &mut *nodes {
            node.pressure = 0.0;
            node.play(clock);
        }
        proxies.iter_mut().for_each(|proxy| proxy.play(clock));
        let mut untouched = 0..proxies.len();
        for run in &mut *runs {
            let singles = &mut contacts[run.singles.clone()];
            match run.hub {
                Hub::Grain(node) => hub::solve_grain(node as usize, singles, nodes, clock, rows),
                Hub::Body(proxy) => {
                    proxies[proxy as usize].solve(singles, nodes, clock, rows);
                    untouched.start = proxy as usize + 1;
                }
                Hub::None | Hub::Fixed | Hub::Wall => {
                    run.batches.solve(level, nodes, clock);
                    singles.iter_mut().for_each(|own| own.solve(nodes, clock));
                }
            }
        }
        // Those that have lost their contacts come last, and their supports must learn that the load has gone.
        proxies[untouched].iter_mut().for_each(|proxy| proxy.solve(&mut [], nodes, clock, rows));
        for run in runs {
            let hub = match run.hub {
                Hub::Grain(node) => hub::movement_of(&nodes[node as usize]),
                Hub::Body(proxy) => proxies[proxy as usize].movement,
                Hub::None | Hub::Fixed | Hub::Wall => Movement::default(),
            };
            run.batches.part(level, nodes, clock);
            contacts[run.singles.clone()].iter_mut().for_each(|own| own.part(nodes, &hub, clock));
        }
    }
}

impl Member<'_> {
    /// The substeps in a second for its load. It is softer as it springs back, as real threads are, so a bounce dies away.
    fn rate(&self) -> f32 {
        let relaxed = HYSTERESIS * (self.strain.recoil / RECOIL).clamp(0.0, 1.0);
        (self.strain.rate.min(FASTEST_RATE) * (1.0 - relaxed)).max(SLOWEST_RATE)
    }

    /// Moves a soft body a little way out of those that it is deep inside. Parting their particles would strain both.
    fn withdraw(&mut self, contacts: &[Contact], seconds: f32) {
        let mut way = Vec3::ZERO;
        for contact in contacts.iter().filter(|own| own.is_entangled) {
            let ends = contact.ends().iter().filter(|end| end.site.system == self.population.id.0);
            way += contact.normal * ends.map(|end| end.weight).sum::<f32>();
        }
        if let Some(way) = way.try_normalize() {
            let count = self.population.particles.len();
            let mut positions = VectorsMut::of(&mut self.population.particles.table, 0);
            (0..count).for_each(|row| positions.add(row, way * (PARTING_SPEED * seconds)));
        }
    }

    /// Takes in what its `nodes` were given in a step of `seconds`.
    fn bear<'a>(&mut self, nodes: impl Iterator<Item = &'a Node>, seconds: f32) {
        let Some(woven) = self.population.woven() else { return };
        let skin = woven.skin();
        let mut burden = 0.0;
        let mut power = 0.0;
        let mut acceleration = 0.0f32;
        let mut inverse_mass = 0.0f32;
        for node in nodes.filter(|node| node.impulse != Vec3::ZERO) {
            let force = node.impulse.length() / seconds;
            burden += force;
            power -= node.impulse.dot(node.motion.shift) / (seconds * seconds);
            acceleration = acceleration.max(force * node.inverse_mass);
            inverse_mass = inverse_mass.max(node.inverse_mass);
        }
        if skin.hull == Hull::Sheet {
            acceleration = acceleration.max(TENSION * burden / (skin.corners.len() as f32).sqrt() * inverse_mass);
        }
        let deflection = skin.spacing * if woven.has_spans() { SPANNED_DEFLECTION } else { DEFLECTION };
        let kept = 1.0 / (1.0 + seconds / EASING);
        let follow = |peak: f32, load: f32| load.max(if load < NEAR_PEAK * peak { peak * kept } else { peak });
        self.strain.rate = follow(self.strain.rate, (acceleration / deflection).sqrt());
        self.strain.recoil = if burden > 0.0 { power / burden } else { 0.0 };
        self.strain.burden = follow(self.strain.burden, burden);
    }
}

/// Brings the nodes at `places` up to date with their particles.
fn gather(population: &Population, places: &[usize], nodes: &mut [Node]) {
    let positions = Vectors(population.particles.positions());
    let velocities = Vectors(population.particles.velocities());
    for &place in places {
        let node = &mut nodes[place];
        let row = node.site.row as usize;
        node.motion = Motion::new(velocities.at(row), positions.at(row) - node.start);
    }
}

fn scatter(population: &mut Population, places: &[usize], nodes: &[Node]) {
    let [mut positions, mut velocities] = VectorsMut::motion(&mut population.particles);
    for node in places.iter().map(|&place| &nodes[place]).filter(|node| node.is_touched && node.inverse_mass > 0.0) {
        positions.set(node.site.row as usize, node.position());
        velocities.set(node.site.row as usize, node.motion.velocity);
    }
}
