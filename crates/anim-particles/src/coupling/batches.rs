//! Plain contacts eight at a time, no two of which share a particle. `contact` has the equations and the plain twin.

use anim_math::Vec3;
use anim_math::simd::{HalfBlock, OCTET, Octet, SimdLevel, Vec3Octet, from_records, max, min, to_records};
use fearless_simd::{dispatch, prelude::*};
use fearless_simd_macros::simd;

use super::contact::{Contact, Law, PARTING_SPEED, RESTING_SPEED, WET_PARTING};
use super::node::{Clock, Node};

/// An unused lane or end has no weight.
#[derive(Clone, Debug, Default)]
struct Batch {
    nodes: [[u32; OCTET]; 4],
    weights: [HalfBlock; 4],
    /// Each weight times its particle's inverse mass.
    shares: [HalfBlock; 4],
    normal: [HalfBlock; 3],
    surface_velocity: [HalfBlock; 3],
    gap: HalfBlock,
    /// The effective mass.
    mass: HalfBlock,
    friction: HalfBlock,
    /// The share of its sliding that a liquid loses in a substep.
    viscosity: HalfBlock,
    /// How far a liquid may be pressed in, and the share of an overlap that it is moved out of in a substep.
    play: HalfBlock,
    easing: HalfBlock,
    /// The speed at which an old overlap is removed, until it is asked for more than `bearable` m/s in a substep.
    parting: HalfBlock,
    bearable: HalfBlock,
    /// The sum so far.
    impulse: [HalfBlock; 3],
    /// A bit for each lane that has been struck.
    struck: u32,
    /// Each lane's place among the contacts.
    places: [u32; OCTET],
    count: usize,
}

#[derive(Debug, Default)]
pub(super) struct Batches(Vec<Batch>);

impl Batches {
    /// Takes what it can of `contacts`, which have no hub that moves. It puts those first, and returns how many they are.
    pub(super) fn new(contacts: &mut [Contact], nodes: &[Node], substep: f32) -> (Self, usize) {
        let mut batches = Vec::<Batch>::with_capacity(contacts.len() / OCTET + 8);
        let mut colours = vec![0u64; nodes.len()];
        let mut open = [None; u64::BITS as usize];
        let mut taken = 0;
        for place in 0..contacts.len() {
            let contact = &contacts[place];
            let colour = contact.ends().iter().fold(0, |used, end| used | colours[end.node as usize]).trailing_ones();
            let Some(open) = open.get_mut(colour as usize).filter(|_| contact.is_plain(nodes)) else { continue };
            contact.ends().iter().for_each(|end| colours[end.node as usize] |= 1 << colour);
            let index = open.filter(|&index: &usize| batches[index].count < OCTET).unwrap_or_else(|| {
                batches.push(Batch::default());
                batches.len() - 1
            });
            *open = Some(index);
            batches[index].push(contact, taken, nodes, substep);
            if taken != place {
                contacts.swap(taken, place);
            }
            taken += 1;
        }
        (Self(batches), taken)
    }

    /// [`Contact::solve`] for each.
    pub(super) fn solve(&mut self, level: SimdLevel, nodes: &mut [Node], clock: Clock) {
        dispatch!(level.token(), simd => solve(simd, &mut self.0, nodes, clock));
    }

    /// [`Contact::part`] for each.
    pub(super) fn part(&self, level: SimdLevel, nodes: &mut [Node], clock: Clock) {
        dispatch!(level.token(), simd => part(simd, &self.0, nodes, clock));
    }

    /// Tells the particles what they have been given in the step.
    pub(super) fn report(&self, contacts: &[Contact], nodes: &mut [Node]) {
        for batch in &self.0 {
            for (lane, &place) in batch.places[..batch.count].iter().enumerate() {
                let [x, y, z] = &batch.impulse;
                let impulse = Vec3::new(x.0[lane], y.0[lane], z.0[lane]);
                contacts[place as usize].record(nodes, impulse, batch.struck >> lane & 1 == 1);
            }
        }
    }
}

impl Batch {
    fn push(&mut self, contact: &Contact, place: usize, nodes: &[Node], substep: f32) {
        let lane = self.count % OCTET;
        self.count += 1;
        self.places[lane] = place as u32;
        for (index, end) in contact.ends.iter().enumerate() {
            let is_used = index < contact.count.into();
            self.nodes[index][lane] = if is_used { end.node } else { contact.ends[0].node };
            if is_used {
                self.weights[index].0[lane] = end.weight;
                self.shares[index].0[lane] = end.weight * nodes[end.node as usize].inverse_mass;
            }
        }
        for axis in 0..3 {
            self.normal[axis].0[lane] = contact.normal[axis];
            self.surface_velocity[axis].0[lane] = contact.surface_velocity[axis];
        }
        let give = contact.give(nodes);
        let is_woven = nodes[contact.ends[0].node as usize].trial.is_none();
        self.gap.0[lane] = contact.gap;
        self.mass.0[lane] = if give > 0.0 { 1.0 / give } else { 0.0 };
        self.parting.0[lane] = PARTING_SPEED;
        self.bearable.0[lane] = if is_woven { PARTING_SPEED } else { f32::INFINITY };
        match contact.law {
            Law::Dry(material) => self.friction.0[lane] = material.friction,
            Law::Wet { rate, play } => {
                self.viscosity.0[lane] = 1.0 - 1.0 / (1.0 + rate * substep);
                self.play.0[lane] = play;
                self.easing.0[lane] = (WET_PARTING * substep).min(1.0);
            }
            Law::Tie(_) => {}
        }
    }

    /// Each contact's relative velocity, and its gap.
    #[inline(always)]
    fn gather<S: Simd>(&self, simd: S, nodes: &[Node], clock: Clock) -> (Vec3Octet<S>, Octet<S>) {
        let mut sums = [Octet::splat(simd, 0.0); OCTET];
        for (lane, sum) in sums.iter_mut().enumerate() {
            for (places, weights) in self.nodes.iter().zip(&self.weights) {
                *sum += nodes[places[lane] as usize].motion.as_record().load(simd) * weights.0[lane];
            }
        }
        let [velocity, shift] = from_records(simd, sums);
        let surface = Vec3Octet::load_halves(simd, self.surface_velocity.each_ref());
        let shift = shift - surface * clock.elapsed;
        let gap = self.gap.load(simd) + shift.dot(Vec3Octet::load_halves(simd, self.normal.each_ref()));
        (velocity - surface, gap)
    }

    /// Adds each end's share of an `impulse` to its velocity, and of a `push` to its shift.
    #[inline(always)]
    fn scatter<S: Simd>(&self, simd: S, nodes: &mut [Node], impulse: Vec3Octet<S>, push: Vec3Octet<S>) {
        for (lane, &change) in to_records(simd, [impulse, push]).iter().enumerate() {
            for (places, shares) in self.nodes.iter().zip(&self.shares) {
                let record = nodes[places[lane] as usize].motion.as_record_mut();
                record.store(record.load(simd) + change * shares.0[lane]);
            }
        }
    }
}

#[simd]
fn solve<S: Simd>(simd: S, batches: &mut [Batch], nodes: &mut [Node], clock: Clock) {
    let zero = Octet::splat(simd, 0.0);
    for batch in batches {
        let (velocity, gap) = batch.gather(simd, nodes, clock);
        let normal = Vec3Octet::load_halves(simd, batch.normal.each_ref());
        let closing = -velocity.dot(normal);
        let along = max(min(closing, gap * (-1.0 / clock.substep)), zero);
        let sliding = velocity + normal * closing;
        let viscous = gap.simd_lt(RESTING_SPEED * clock.step).select(batch.viscosity.load(simd), zero);
        let stopped = min(batch.friction.load(simd) * along / (sliding.length() + 1e-20) + viscous, zero + 1.0);
        let impulse = (normal * along - sliding * stopped) * batch.mass.load(simd);
        batch.scatter(simd, nodes, impulse, impulse * clock.substep);
        (Vec3Octet::load_halves(simd, batch.impulse.each_ref()) + impulse).store_halves(batch.impulse.each_mut());
        batch.parting.store_where(along.simd_gt(batch.bearable.load(simd)), zero);
        batch.struck |= (gap.simd_lt(0.0) & closing.simd_gt(RESTING_SPEED)).to_bitmask() as u32;
    }
}

#[simd]
fn part<S: Simd>(simd: S, batches: &[Batch], nodes: &mut [Node], clock: Clock) {
    let zero = Octet::splat(simd, 0.0);
    for batch in batches {
        let (_, gap) = batch.gather(simd, nodes, clock);
        let least = min(batch.gap.load(simd) + batch.parting.load(simd) * clock.elapsed, zero);
        let wanted = max(max(least - batch.play.load(simd) - gap, -gap * batch.easing.load(simd)), zero);
        if wanted.simd_gt(0.0).any_true() {
            let push = Vec3Octet::load_halves(simd, batch.normal.each_ref()) * (wanted * batch.mass.load(simd));
            batch.scatter(simd, nodes, Vec3Octet::splat(simd, Vec3::ZERO), push);
        }
    }
}

#[cfg(test)]
mod plain {
    use anim_math::Random;

    use super::super::contact::{Hub, Movement};
    use super::super::node::Motion;
    use super::super::party::Site;
    use super::*;
    use crate::Material;

    #[test]
    fn a_batch_does_what_its_contacts_do_one_at_a_time() {
        let mut random = Random::new(5);
        let mut nodes = Vec::new();
        let mut contacts = Vec::new();
        for index in 0..61 {
            let wet = Law::Wet { rate: 300.0, play: 1e-3 };
            let law = if index % 3 == 0 { wet } else { Law::Dry(Material::bouncing(0.0).with_friction(0.5)) };
            let mut contact = Contact::new(Hub::None, law, random.in_cube().normalize(), random.between(-3e-3, 1e-3));
            contact.surface_velocity = random.in_cube();
            for (end, weight) in [1.0, -0.2, -0.3, -0.5].into_iter().take(1 + index % 4).enumerate() {
                contact = contact.with(Site::default(), weight);
                contact.ends[end].node = nodes.len() as u32;
                let motion = Motion::new(random.in_cube(), random.in_cube() * 2e-3);
                nodes.push(Node { motion, inverse_mass: random.between(1.0, 50.0), ..Node::default() });
            }
            contacts.push(contact);
        }
        let clock = Clock { step: 4e-3, substep: 1e-3, elapsed: 2e-3 };
        let mut batched = nodes.clone();
        let (mut batches, taken) = Batches::new(&mut contacts, &batched, clock.substep);
        assert_eq!(taken, contacts.len());
        batches.solve(SimdLevel::best(), &mut batched, clock);
        batches.part(SimdLevel::best(), &mut batched, clock);
        batches.report(&contacts, &mut batched);
        for contact in &mut contacts {
            contact.solve(&mut nodes, clock);
            contact.part(&mut nodes, &Movement::default(), clock);
        }
        assert!(nodes.iter().filter(|node| node.impulse != Vec3::ZERO).count() > 40);
        for (found, wanted) in batched.iter().zip(&nodes) {
            assert!(found.motion.velocity.abs_diff_eq(wanted.motion.velocity, 1e-5));
            assert!(found.motion.shift.abs_diff_eq(wanted.motion.shift, 1e-8));
            assert!(found.impulse.abs_diff_eq(wanted.impulse, 1e-6));
        }
    }
}
