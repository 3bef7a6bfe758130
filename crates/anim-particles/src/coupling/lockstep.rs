//! The substeps of a group of things that touch.
//!
//! Woven matter with one pass to a substep is a spring of `m / h²` at each particle, so the substep `h` decides how far a
//! load presses it out of shape. That sets the rate.

use anim_math::Vec3;
use rayon::prelude::*;

use super::contact::{Clock, Contact, Hub, Movement, Node, PARTING_SPEED};
use super::hub::{self, Proxy};
use super::memory::Strain;
use crate::SimulationError;
use crate::matter::{Hull, Solver};
use crate::population::{Context, Population};
use crate::vectors::{Vectors, VectorsMut};

/// The fewest substeps in a second of woven matter that has contacts, and the most that a load calls for.
const SLOWEST_RATE: f32 = 960.0;
const FASTEST_RATE: f32 = 24_000.0;

/// How far a load may move a particle in a substep, as a share of the spacing.
const DEFLECTION: f32 = 0.03;

/// A load that is spread over a sheet pulls on a line of its threads this many times as hard.
const TENSION: f32 = 3.0;

/// In how many seconds a load is forgotten by about two thirds.
const EASING: f32 = 0.5;

/// Fewer particles than this are not worth a second thread.
const PARALLEL_PARTICLES: usize = 1000;

#[derive(Debug, Default)]
pub(super) struct Group {
    /// The systems of woven matter, in order.
    pub(super) woven: Vec<usize>,
    pub(super) nodes: Vec<Node>,
    pub(super) proxies: Vec<Proxy>,
    /// In the order of their hubs.
    pub(super) contacts: Vec<Contact>,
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
            let rate =
                if self.contacts.is_empty() { 0.0 } else { member.strain.rate.clamp(SLOWEST_RATE, FASTEST_RATE) };
            member.substeps.max((rate * context.seconds - 0.01).ceil() as u32)
        };
        let count = members.iter().map(needed).fold(1, u32::max);
        let is_large = members.iter().map(|own| own.population.particles.len()).sum::<usize>() >= PARALLEL_PARTICLES;
        let mut places = vec![Vec::new(); members.len()];
        for (place, node) in self.nodes.iter().enumerate().filter(|own| own.1.trial.is_none()) {
            places[self.woven.partition_point(|&system| system < node.site.system as usize)].push(place);
        }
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
            let seconds = context.seconds / count as f32;
            let clock = Clock { step: context.seconds, substep: seconds, elapsed: seconds * (substep + 1) as f32 };
            members.iter().zip(&places).for_each(|(member, places)| gather(member.population, places, &mut self.nodes));
            self.solve(clock, &mut rows);
            if substep + 1 == count {
                let facets = self.contacts.iter().filter(|own| own.last_resort.is_finite());
                facets.for_each(|contact| contact.keep_side(&mut self.nodes, clock));
            }
            members
                .iter_mut()
                .zip(&places)
                .for_each(|(member, places)| scatter(member.population, places, &self.nodes));
        }
        for (member, places) in members.iter_mut().zip(&places) {
            member.withdraw(&self.contacts, context.seconds);
            member.bear(places.iter().map(|&place| &self.nodes[place]), context.seconds);
            if let Some((Solver::Woven(woven), step, particles)) = member.population.solver(context) {
                woven.end(&step, particles)?;
            }
        }
        Ok(u64::from(count) * members.len() as u64)
    }

    /// One pass over the contacts, and one that removes what overlap is left.
    fn solve(&mut self, clock: Clock, rows: &mut Vec<hub::Row>) {
        let Self { nodes, proxies, contacts, .. } = self;
        for node in &mut *nodes {
            node.pressure = 0.0;
            node.play(clock);
        }
        proxies.iter_mut().for_each(|proxy| proxy.play(clock));
        let mut untouched = 0..proxies.len();
        for contacts in contacts.chunk_by_mut(|a, b| a.hub == b.hub) {
            match contacts[0].hub {
                Hub::Grain(node) => hub::solve_grain(node as usize, contacts, nodes, clock, rows),
                Hub::Body(proxy) => {
                    proxies[proxy as usize].solve(contacts, nodes, clock, rows);
                    untouched.start = proxy as usize + 1;
                }
                Hub::None | Hub::Fixed | Hub::Wall => contacts.iter_mut().for_each(|own| own.solve(nodes, clock)),
            }
        }
        // Those that have lost their contacts come last, and their supports must learn that the load has gone.
        proxies[untouched].iter_mut().for_each(|proxy| proxy.solve(&mut [], nodes, clock, rows));
        for contact in contacts {
            let hub = match contact.hub {
                Hub::Grain(node) => hub::movement_of(&nodes[node as usize]),
                Hub::Body(proxy) => proxies[proxy as usize].movement,
                Hub::None | Hub::Fixed | Hub::Wall => Movement::default(),
            };
            contact.part(nodes, &hub, clock);
        }
    }
}

impl Member<'_> {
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
        let Some(skin) = self.population.woven().map(|woven| woven.skin()) else { return };
        let mut burden = 0.0;
        let mut acceleration = 0.0f32;
        let mut inverse_mass = 0.0f32;
        for node in nodes.filter(|node| node.impulse != Vec3::ZERO) {
            let force = node.impulse.length() / seconds;
            burden += force;
            acceleration = acceleration.max(force * node.inverse_mass);
            inverse_mass = inverse_mass.max(node.inverse_mass);
        }
        if skin.hull == Hull::Sheet {
            acceleration = acceleration.max(TENSION * burden / (skin.corners.len() as f32).sqrt() * inverse_mass);
        }
        let kept = 1.0 / (1.0 + seconds / EASING);
        self.strain.rate = (self.strain.rate * kept).max((acceleration / (DEFLECTION * skin.spacing)).sqrt());
        self.strain.burden = (self.strain.burden * kept).max(burden);
    }
}

/// Brings the nodes at `places` up to date with their particles.
fn gather(population: &Population, places: &[usize], nodes: &mut [Node]) {
    let positions = Vectors(population.particles.positions());
    let velocities = Vectors(population.particles.velocities());
    for &place in places {
        let node = &mut nodes[place];
        node.shift = positions.at(node.site.row as usize) - node.start;
        node.velocity = velocities.at(node.site.row as usize);
        node.is_touched = false;
    }
}

fn scatter(population: &mut Population, places: &[usize], nodes: &[Node]) {
    let [mut positions, mut velocities] = VectorsMut::motion(&mut population.particles);
    for node in places.iter().map(|&place| &nodes[place]).filter(|node| node.is_touched && node.inverse_mass > 0.0) {
        positions.set(node.site.row as usize, node.start + node.shift);
        velocities.set(node.site.row as usize, node.velocity);
    }
}
