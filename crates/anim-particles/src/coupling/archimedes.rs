//! Buoyancy that a liquid's particles fail to give.
//!
//! They cannot get under what lies on a floor, and at rest they lock round a body as grains would, with a force of some
//! hundredths of the pressure on it. So while a body hardly moves, a lift makes their force up to the weight of what it displaces.
//!
//! ```text
//! Q = -sum(f[i]·r[i]) / 2 = ∫ p dV = ρ g ∫ max(level - y, 0) dV
//! lift → (ρ g V(level) - F) (1 - v² / v0²)
//! ```
//!
//! `f` and `r` are the level parts of a contact's force and arm, and the first line is the divergence theorem. It gives the
//! liquid's `level` from the pressure alone, so a splash or the contents of a cup are not taken for depth. `F` is the sum of
//! the contacts' upward forces, and `v` the body's upward velocity through the liquid. In free fall there is no lift.

use std::collections::BTreeMap;

use anim_math::Vec3;

use super::contact::{Contact, Hub, Law};
use super::lockstep::Group;
use crate::population::{Context, Population};
use crate::vectors::Vectors;
use crate::{Fluid, Particle};

/// The true `Q` is between these shares of what is measured. Within that doubt the particles are left to themselves.
const DOUBT: [f32; 2] = [0.95, 1.1];

/// Where sides are covered, `Q` is taken from this share of the second most pressed.
const SECOND_SIDE: f32 = 0.95;

/// `v0` in m/s, and in a thick liquid as a share of `g r² / ν`.
const CREEP: f32 = 0.2;
const STOKES: f32 = 0.02;

/// The seconds in which the lift follows its aim.
const LAG: f32 = 0.08;

/// The most lift, down and up, as a share of the sum of the contacts' forces.
const MOST: [f32; 2] = [0.2, 0.6];

/// The particles whose median velocity stands for the liquid's.
const SAMPLES: usize = 64;

/// The equal slices of a grain's volume.
const SLICES: usize = 32;

/// What a liquid touches.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Bather {
    /// Its place in the surroundings.
    Body(usize),
    /// A system and a row.
    Grain(usize, u32),
}

/// The liquid's contacts with one thing in a step.
#[derive(Clone, Debug)]
pub(super) struct Bath {
    /// One of the liquids.
    system: usize,
    up: Vec3,
    gravity: f32,
    count: f32,
    densities: f32,
    /// `F`, and the sum of the forces' sizes.
    force: f32,
    pressing: f32,
    /// `Q / 2`, as each of four sides has it.
    sides: [f32; 4],
}

/// The thing itself.
pub(super) struct Solid {
    pub(super) volume: f32,
    pub(super) radius: f32,
    pub(super) velocity: Vec3,
    /// A hollow may hold air, so that it displaces more than its volume.
    pub(super) is_convex: bool,
    /// Those of equal parts of its volume.
    pub(super) heights: Vec<f32>,
}

impl Solid {
    pub(super) fn grain(radius: f32, velocity: Vec3) -> Self {
        // The inverse of the share of a sphere that is below a height.
        let height = |slice: usize| 2.0 * libm::sinf(libm::asinf((2 * slice + 1) as f32 / SLICES as f32 - 1.0) / 3.0);
        let heights = (0..SLICES).map(|slice| radius * height(slice)).collect();
        Self { volume: Particle::UNIT_VOLUME * radius * radius * radius, radius, velocity, is_convex: true, heights }
    }

    /// The share of it that is under a level, if its parts' mean depth, with none for the dry, is `depth`.
    fn share_under(&self, depth: f32) -> f32 {
        let count = self.heights.len() as f32;
        // Newton's method, from above, on a convex function.
        let mut level = self.heights.iter().sum::<f32>() / count + depth + 2.0 * self.radius;
        let mut share = 1.0;
        for _ in 0..8 {
            let depths = self.heights.iter().map(|height| level - height).filter(|&own| own > 0.0);
            let (wet, sum) = depths.fold((0.0, 0.0), |(wet, sum), own| (wet + 1.0, sum + own));
            share = wet / count;
            level -= (sum - depth * count) / f32::max(wet, 1.0);
        }
        share
    }
}

/// The bath of everything that a liquid under gravity has pressed on.
pub(super) fn baths(context: Context<'_>, systems: &[Population], groups: &[Group]) -> BTreeMap<Bather, Bath> {
    let mut all = BTreeMap::new();
    for group in groups {
        for contacts in group.contacts.chunk_by(|a, b| a.hub == b.hub) {
            let (bather, radius) = match contacts[0].hub {
                Hub::Body(proxy) => (Bather::Body(group.proxies[proxy as usize].body), None),
                Hub::Grain(node) => {
                    let site = group.nodes[node as usize].site;
                    let radius = systems[site.system as usize].particles.radii()[site.row as usize];
                    (Bather::Grain(site.system as usize, site.row), Some(radius))
                }
                Hub::None | Hub::Fixed | Hub::Wall => continue,
            };
            let mut bath = None;
            for Contact { ends, normal, arm, .. } in contacts.iter().filter(|own| matches!(own.law, Law::Wet { .. })) {
                let node = &group.nodes[ends[0].node as usize];
                let system = node.site.system as usize;
                let force = -normal * (node.impulse.dot(*normal).max(0.0) / context.seconds);
                let density = systems[system].liquid().map_or(0.0, |own| own.density);
                let arm = radius.map_or(*arm, |radius| normal * radius);
                bath.get_or_insert_with(|| Bath::new(system, systems[system].plans[0].fields[0].gravity))
                    .add(force, arm, density);
            }
            all.extend(bath.filter(|own| own.gravity > 0.0).map(|own| (bather, own)));
        }
    }
    all
}

impl Bath {
    fn new(system: usize, gravity: Vec3) -> Self {
        let (up, gravity) = (-gravity).normalize_and_length();
        Self { system, up, gravity, count: 0.0, densities: 0.0, force: 0.0, pressing: 0.0, sides: [0.0; 4] }
    }

    fn add(&mut self, force: Vec3, arm: Vec3, density: f32) {
        self.count += 1.0;
        self.densities += density;
        self.force += force.dot(self.up);
        self.pressing += force.length();
        let (first, second) = self.up.any_orthonormal_pair();
        for (axis, way) in [first, second].into_iter().enumerate() {
            self.sides[2 * axis + usize::from(arm.dot(way) > 0.0)] -= force.dot(way) * arm.dot(way);
        }
    }

    pub(super) fn up(&self) -> Vec3 {
        self.up
    }

    /// The lift in the next step, after one of `before`.
    pub(super) fn lift(&self, context: Context<'_>, systems: &[Population], solid: &Solid, before: Vec3) -> Vec3 {
        let liquid = &systems[self.system];
        let weight = self.densities / self.count * self.gravity * solid.volume;
        // A side that lies on a wall or on another body has no pressure, and one may be struck by a splash.
        let mut sides = self.sides;
        sides.sort_by(f32::total_cmp);
        let low = (0.5 * sides.iter().sum::<f32>()).max(2.0 * SECOND_SIDE * sides[2]);
        let high = 2.0 * sides[3].max(0.0);
        let least = if low > 0.0 { weight * solid.share_under(DOUBT[0] * low / weight) } else { f32::NEG_INFINITY };
        let most = if solid.is_convex && low > 0.0 {
            weight * solid.share_under(DOUBT[1] * high / weight)
        } else {
            f32::INFINITY
        };
        let missing = (least - self.force).max(0.0) + (most - self.force).min(0.0);

        let viscosity = Fluid::in_step(liquid.plans[0].substance).viscosity.max(1e-9);
        let creep = CREEP.min(STOKES * self.gravity * solid.radius * solid.radius / viscosity);
        let speed = (solid.velocity.dot(self.up) - median_rise(liquid, self.up)).abs();
        let aim = missing.max(-MOST[0] * self.pressing).min(MOST[1] * self.pressing)
            * (1.0 - (speed / creep) * (speed / creep)).max(0.0);
        before + (self.up * aim - before) * (context.seconds / (context.seconds + LAG))
    }
}

/// The liquid's speed upwards. A mean would be led astray by a stream that is being poured in.
fn median_rise(liquid: &Population, up: Vec3) -> f32 {
    let velocities = Vectors(liquid.particles.velocities());
    let mut rises = [0.0; SAMPLES];
    let rows = (0..liquid.particles.len()).step_by(liquid.particles.len() / SAMPLES + 1);
    let count = rises.iter_mut().zip(rows).map(|(rise, row)| *rise = velocities.at(row).dot(up)).count();
    rises[..count].sort_unstable_by(f32::total_cmp);
    rises[count / 2]
}
