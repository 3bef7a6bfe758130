//! Sorting a step's contacts into groups that do not touch each other.
//!
//! A group with woven matter in it takes substeps. All the rest is the first group, which takes one.

use std::ops::Range;

use anim_math::Vec3;

use super::contact::{Contact, Hub, Law};
use super::hub::Proxy;
use super::lockstep::Group;
use super::memory::{Kept, Memory};
use super::node::{Motion, Node, Playback, Rotor};
use super::party::{Party, Role, Site};
use crate::population::Context;
use crate::{Material, Screw};

/// A particle lies on a wall if it is within this share of its radius, and leaves it slower than this, in m/s.
const LYING_GAP: f32 = 0.05;
const LYING_SPEED: f32 = 0.05;

/// The share of its radius at which a liquid's own solver stops a particle.
const LIQUID_REACH: f32 = 0.9;

/// A body faces a wall within this cosine.
const FACING: f32 = 0.85;

/// A number for some of the particles, by system and row.
struct Places(Vec<Vec<u32>>);

impl Places {
    const NONE: u32 = u32::MAX;

    fn new(parties: &[Party<'_>]) -> Self {
        Self(vec![Vec::new(); parties.len()])
    }

    #[inline]
    fn get_or_insert(&mut self, parties: &[Party<'_>], site: Site, make: impl FnOnce() -> u32) -> u32 {
        let rows = &mut self.0[site.system as usize];
        if rows.is_empty() {
            rows.resize(parties[site.system as usize].len(), Self::NONE);
        }
        let place = &mut rows[site.row as usize];
        if *place == Self::NONE {
            *place = make();
        }
        *place
    }
}

/// A union-find over the systems, then the bodies, and then the particles on trial as they are met.
struct Sets {
    parents: Vec<u32>,
    particles: Places,
}

impl Sets {
    fn root(&mut self, mut item: u32) -> u32 {
        while self.parents[item as usize] != item {
            self.parents[item as usize] = self.parents[self.parents[item as usize] as usize];
            item = self.parents[item as usize];
        }
        item
    }

    fn join(&mut self, items: [u32; 2]) {
        let [first, second] = items.map(|item| self.root(item));
        self.parents[first.max(second) as usize] = first.min(second);
    }

    fn item_of(&mut self, parties: &[Party<'_>], site: Site) -> u32 {
        if parties[site.system as usize].role == Role::Woven {
            return site.system;
        }
        self.particles.get_or_insert(parties, site, || {
            self.parents.push(self.parents.len() as u32);
            self.parents.len() as u32 - 1
        })
    }
}

/// Every woven system, and every body or particle that has a contact or a load, is in one of the groups.
pub(super) fn gather(
    context: Context<'_>,
    parties: &[Party<'_>],
    memories: &[Memory],
    lists: Vec<Vec<Contact>>,
) -> Vec<Group> {
    let bodies = &context.surroundings.bodies;
    let first_body = parties.len() as u32;
    let mut sets = Sets { parents: (0..first_body + bodies.len() as u32).collect(), particles: Places::new(parties) };
    let has_woven = parties.iter().any(|party| party.role == Role::Woven);
    for contact in lists.iter().flatten().take_while(|_| has_woven) {
        let first = sets.item_of(parties, contact.ends()[0].site);
        for end in &contact.ends()[1..] {
            let other = sets.item_of(parties, end.site);
            sets.join([first, other]);
        }
        if let Hub::Body(body) = contact.hub {
            sets.join([first, first_body + body]);
        }
    }

    // A set's root is its least item, so it is a system if the set has any.
    let mut groups = vec![Group::default()];
    let mut group_of_root = vec![0; parties.len()];
    for (system, _) in parties.iter().enumerate().filter(|own| own.1.role == Role::Woven) {
        let root = sets.root(system as u32) as usize;
        if root == system {
            group_of_root[root] = groups.len();
            groups.push(Group::default());
        }
        groups[group_of_root[root]].woven.push(system);
    }

    let mut contacts: Vec<(Hub, &Contact)> = lists.iter().flatten().map(|own| (own.hub, own)).collect();
    contacts.sort_by_key(|own| own.0);
    // Contacts and nodes are large, so the lists are given their room at once.
    let mut counts = vec![0; groups.len()];
    let mut group_of = |contact: &Contact| {
        let item = has_woven.then(|| sets.item_of(parties, contact.ends()[0].site));
        item.and_then(|item| group_of_root.get(sets.root(item) as usize).copied()).unwrap_or(0)
    };
    let homes: Vec<usize> = contacts.iter().map(|own| group_of(own.1)).collect();
    homes.iter().for_each(|&home| counts[home] += 1);
    for (group, count) in groups.iter_mut().zip(counts) {
        group.contacts.reserve(2 * count);
        group.nodes.reserve(2 * count);
    }
    let mut builder = Builder { parties, memories, places: Places::new(parties) };
    let mut has_proxy = vec![false; bodies.len()];
    for ((_, &(mut contact)), home) in contacts.into_iter().zip(homes) {
        let group = &mut groups[home];
        if let Hub::Body(body) = &mut contact.hub {
            if !std::mem::replace(&mut has_proxy[*body as usize], true) {
                group.proxies.extend(bodies[*body as usize].trial.as_ref().map(|own| Proxy::new(*body as usize, own)));
            }
            *body = group.proxies.len() as u32 - 1;
        }
        builder.add(group, contact);
    }
    for (body, trial) in bodies.iter().enumerate().filter_map(|(body, own)| Some((body, own.trial.as_ref()?))) {
        groups[0].proxies.extend((!has_proxy[body] && trial.load != Screw::default()).then(|| Proxy::new(body, trial)));
    }
    builder.add_loaded(&mut groups[0]);
    groups.iter_mut().for_each(|group| add_walls(context, parties, group));
    groups
}

/// The contacts are of effects, with no other particles.
pub(super) fn of_effects(context: Context<'_>, parties: &[Party<'_>], lists: Vec<Vec<Contact>>) -> Group {
    let mut builder = Builder { parties, memories: &[], places: Places::new(parties) };
    let mut group = Group::default();
    lists.into_iter().flatten().for_each(|contact| builder.add(&mut group, contact));
    add_walls(context, parties, &mut group);
    group
}

struct Builder<'a> {
    parties: &'a [Party<'a>],
    memories: &'a [Memory],
    /// Each particle's place among the nodes of its group.
    places: Places,
}

impl Builder<'_> {
    fn add(&mut self, group: &mut Group, mut contact: Contact) {
        contact.ends_mut().iter_mut().for_each(|end| end.node = self.place(group, end.site));
        if let Hub::Grain(_) = contact.hub {
            contact.hub = Hub::Grain(contact.ends()[1].node);
            contact.drop_last_end();
        }
        group.contacts.push(contact);
    }

    /// Adds the particles whose trials had a load, and that have no contact.
    fn add_loaded(&mut self, group: &mut Group) {
        for (party, memory) in self.parties.iter().zip(self.memories).filter(|own| !own.1.kept.is_empty()) {
            let rows = party.rows_by_origin();
            for kept in memory.kept.iter().filter(|kept| kept.force != Vec3::ZERO) {
                self.place(group, party.site(rows.as_ref().map_or(kept.row, |rows| rows[kept.row as usize])));
            }
        }
    }

    fn place(&mut self, group: &mut Group, site: Site) -> u32 {
        self.places.get_or_insert(self.parties, site, || {
            let kept = self.memories.get(site.system as usize).map_or(&[][..], |own| &own.kept);
            group.nodes.push(node_of(&self.parties[site.system as usize], site, kept));
            group.nodes.len() as u32 - 1
        })
    }
}

fn node_of(party: &Party<'_>, site: Site, kept: &[Kept]) -> Node {
    let path = party.path(site.row);
    let [velocity, last] = party.velocities(site.row);
    let inverse_mass = party.inverse_mass(site.row);
    let kept = Kept::of(kept, party.origin(site.row));
    let trial = (party.role != Role::Woven).then(|| Playback {
        travel: path.travel,
        velocity,
        acceleration: (last - velocity) / party.seconds,
        load: kept.map_or(Vec3::ZERO, |kept| kept.force * inverse_mass),
        is_new: kept.is_none(),
    });
    let radius = party.radius(site.row);
    let rotor = party.population.particles.spins().filter(|_| radius > 0.0).map(|spins| {
        let rim_velocity = Vec3::from(spins.map(|column| column[site.row as usize])) * radius;
        Rotor { radius, rim_velocities: [rim_velocity; 2], rolling_friction: 0.0 }
    });
    Node {
        site,
        start: path.start,
        motion: Motion::new(velocity, Vec3::ZERO),
        inverse_mass,
        trial,
        rotor,
        ..Node::default()
    }
}

/// Adds the walls that a group's nodes could be pushed into, and puts its contacts in order.
fn add_walls(context: Context<'_>, parties: &[Party<'_>], group: &mut Group) {
    let mut is_pushed = vec![false; group.nodes.len()];
    for contact in &group.contacts {
        let is_own = contact.hub == Hub::Fixed && group.nodes[contact.ends()[0].node as usize].trial.is_none();
        contact.ends().iter().for_each(|end| is_pushed[end.node as usize] |= !is_own);
    }
    let mut walls = Vec::new();
    let mut ranges = Vec::new();
    for (place, node) in (0..).zip(&mut group.nodes) {
        let party = &parties[node.site.system as usize];
        let first = walls.len();
        if let Some(rotor) = &mut node.rotor {
            rotor.rolling_friction = context.surroundings.material(party.population.id).rolling_friction;
        }
        if (is_pushed[place as usize] || node.trial.is_some()) && node.inverse_mass > 0.0 {
            let is_liquid = party.role == Role::Liquid;
            let radius =
                party.population.particles.radii()[node.site.row as usize] * if is_liquid { LIQUID_REACH } else { 1.0 };
            let reach = 2.0 * radius + party.path(node.site.row).travel.length() + 1e-3;
            party.population.plans[0].obstacles.visit_walls(node.start, reach, |wall| {
                let material = Material::bouncing(0.0).with_friction(if is_liquid { 0.0 } else { wall.friction });
                let mut contact = Contact::new(Hub::Wall, Law::Dry(material), wall.normal, wall.distance - radius)
                    .with(node.site, 1.0);
                contact.ends_mut()[0].node = place;
                contact.surface_velocity = wall.velocity;
                // A tangent plane that the trial has crossed is of something that the particle passed by.
                let travel = node.trial.map_or(Vec3::ZERO, |trial| trial.travel - wall.velocity * context.seconds);
                walls.extend(
                    (wall.distance + travel.dot(wall.normal) > 0.5 * radius || wall.distance <= radius)
                        .then_some(contact),
                );
            });
        }
        ranges.push(first..walls.len());
    }
    let backings = Backings { parties, nodes: &group.nodes, walls: &walls, ranges: &ranges };
    group.contacts.retain(|contact| !backings.is_film(contact, &group.proxies));
    let backed: Vec<Contact> = group
        .contacts
        .iter()
        .take_while(|_| !walls.is_empty())
        .filter_map(|contact| backings.through(contact))
        .collect();
    group.contacts.extend(backed);
    if !group.contacts.is_sorted_by_key(|contact| contact.hub) {
        group.contacts.sort_by_cached_key(|contact| contact.hub);
    }
    group.contacts.append(&mut walls);
}

/// A light particle that lies on a wall bears any load that presses it on to that, which its own mass could not.
struct Backings<'a> {
    parties: &'a [Party<'a>],
    nodes: &'a [Node],
    walls: &'a [Contact],
    /// Each node's places among the walls.
    ranges: &'a [Range<usize>],
}

impl Backings<'_> {
    /// If all the particles of one side of `contact` lie on walls, the contact of the other side with those walls.
    fn through(&self, contact: &Contact) -> Option<Contact> {
        let Law::Dry(mut material) = contact.law else { return None };
        let sides: &[f32] = match contact.hub {
            Hub::None => &[1.0, -1.0],
            Hub::Body(_) => &[1.0],
            _ => return None,
        };
        let backed = |side: &f32| {
            let mut backed = *contact;
            let mut velocity = Vec3::ZERO;
            for end in backed.ends_mut().iter_mut().filter(|end| end.weight * side > 0.0) {
                let node = &self.nodes[end.node as usize];
                let walls = &self.walls[self.ranges[end.node as usize].clone()];
                let (wall, friction) =
                    walls.iter().find_map(|wall| Some((wall, self.grip(node, wall, contact.normal * side)?)))?;
                end.is_backed = true;
                let sliding =
                    if node.rotor.is_some() { Vec3::ZERO } else { node.motion.velocity - wall.surface_velocity };
                velocity += (wall.surface_velocity + sliding.reject_from_normalized(wall.normal)) * end.weight;
                material.friction = material.friction.min(node.rotor.map_or(friction, |own| own.rolling_friction));
            }
            backed.surface_velocity -= velocity;
            backed.law = Law::Dry(material);
            Some(backed)
        };
        sides.iter().find_map(backed)
    }

    /// Whether a body presses a liquid's last layer on to a wall. That could not be squeezed out, so the body passes through
    /// it. One that sinks passes through two.
    fn is_film(&self, contact: &Contact, proxies: &[Proxy]) -> bool {
        let node = &self.nodes[contact.ends[0].node as usize];
        let population = self.parties[node.site.system as usize].population;
        let Some(liquid) = population.liquid() else { return false };
        let is_facing = |normal: Vec3| normal.dot(contact.normal) < -FACING;
        match contact.hub {
            Hub::Body(proxy) if proxies[proxy as usize].sinks_in(liquid.density) => {
                let mut is_film = false;
                let obstacles = &population.plans[0].obstacles;
                obstacles.visit_walls(node.start, 1.75 * liquid.spacing, |wall| is_film |= is_facing(wall.normal));
                is_film
            }
            Hub::Body(_) | Hub::Grain(_) => {
                let walls = &self.walls[self.ranges[contact.ends[0].node as usize].clone()];
                walls.iter().any(|wall| wall.gap < 0.4 * liquid.spacing && is_facing(wall.normal))
            }
            Hub::None | Hub::Fixed | Hub::Wall => false,
        }
    }

    /// The friction of `wall`, if the node lies on it and a `push` would be within its cone.
    fn grip(&self, node: &Node, wall: &Contact, push: Vec3) -> Option<f32> {
        let party = &self.parties[node.site.system as usize];
        let Law::Dry(Material { friction, .. }) = wall.law else { return None };
        let is_slow = |velocity: &Vec3| (velocity - wall.surface_velocity).dot(wall.normal).abs() < LYING_SPEED;
        let lies = wall.gap < LYING_GAP * party.radius(node.site.row) + 1e-4
            && party.velocities(node.site.row).iter().all(is_slow);
        let is_gripped = -push.dot(wall.normal) > 0.999 / (1.0 + friction * friction).sqrt();
        (lies && is_gripped && party.role != Role::Liquid).then_some(friction)
    }
}
