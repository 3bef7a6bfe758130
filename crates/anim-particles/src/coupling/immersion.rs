//! Grains, strands and bodies that are too small for a liquid to flow round. They pass among its particles, and feel it as it
//! is smoothed on to a lattice, as in unresolved CFD-DEM (Zhou and others 2010):
//!
//! ```text
//! buoyancy:  F = -ρ V g - ρ V (g + F / m) / 2
//! drag:      F = (6 π ρ ν r + ρ V k + ρ Cd A |u - v| / 2) (u - v),  by backward Euler
//! ```
//!
//! `u` is the liquid's velocity, `ρ` its density and `ν` its viscosity. `m`, `v`, `V`, `A` and `r` are the thing's mass,
//! velocity, wet volume, frontal area and radius. The second term of buoyancy is added mass, and `k` stands for the wake.
//! The liquid takes the opposite of the drag. Buoyancy comes from what bears the liquid, so there is none in free fall.

use std::collections::HashMap;
use std::f32::consts::PI;

use anim_math::glam::IVec3;
use anim_math::{Bounds, Columns, Vec3};
use foldhash::fast::FixedState;

use super::drops::{RESOLVED, is_resolved};
use super::memory::{Kept, Memory};
use super::party::{Party, Role, Timing};
use crate::acting::acting_on;
use crate::matter::Hull;
use crate::particles::Nudge;
use crate::population::{Context, Population};
use crate::{Correction, Fluid, Particle};

/// The drag coefficient of a sphere.
const DRAG: f32 = 0.45;

/// The rate `k`, in 1/s.
const WAKE: f32 = 2.0;

/// A thing whose radius is over this many spacings is sampled at seven points, which are this share of it apart.
const ONE_SAMPLE: f32 = 0.6;
const SPREAD: f32 = 0.65;

/// The shares of a full cell at which a grain starts to be wet, and is wholly so. A cell on a wall is half full.
const WETTING: [f32; 2] = [0.15, 0.4];

/// The least viscosity. The default stands for eddies that are larger than these grains, so only what is above it counts.
const WATER: f32 = 1e-6;

/// The liquid near one point of the lattice. Each vector is a sum, weighted as the `count` is.
#[derive(Clone, Copy, Default)]
struct Cell {
    count: f32,
    velocity: Vec3,
    acceleration: Vec3,
    /// The change in its velocity; a mean.
    kick: Vec3,
}

/// The cells near some grains. The map is only looked into, so its order does not matter.
struct Lattice {
    spacing: f32,
    places: HashMap<IVec3, u32, FixedState>,
    cells: Vec<Cell>,
    /// Working memory: the cells of one speck, with their weights.
    near: Vec<(u32, f32)>,
}

/// Something small.
#[derive(Clone, Copy)]
struct Speck {
    owner: Owner,
    /// Its position, velocity, mass and radius.
    particle: Particle,
    volume: f32,
    area: f32,
}

#[derive(Clone, Copy)]
enum Owner {
    /// A system and a row.
    Particle(usize, usize),
    Body(usize),
}

/// The eight points of the lattice round a position that is in spacings, with their trilinear weights.
#[inline]
fn corners(position: Vec3) -> impl Iterator<Item = (IVec3, f32)> {
    let low = position.floor();
    (0..8).map(move |corner| {
        let step = IVec3::new(corner & 1, corner >> 1 & 1, corner >> 2);
        (low.as_ivec3().wrapping_add(step), (Vec3::ONE - (position - low - step.as_vec3()).abs()).element_product())
    })
}

pub(super) fn exchange(
    context: Context<'_>,
    systems: &mut [Population],
    starts: &[Columns],
    memories: &mut [Memory],
    corrections: &mut [Correction],
) {
    for index in 0..systems.len() {
        let Some(spacing) = systems[index].liquid().map(|own| own.spacing) else { continue };
        let liquid = Party::new(&systems[index], &starts[index], Timing::Recorded, context.seconds);
        let mut specks = specks_in(&liquid, spacing, systems);
        specks.extend(small_bodies(context, &liquid, corrections));
        if specks.is_empty() {
            continue;
        }
        let bounds = Bounds::around(specks.iter().map(|own| own.particle.position));
        let (mut lattice, drops) = Lattice::of(&liquid, spacing, bounds.grown((2.0 + RESOLVED) * spacing));
        let fluid = Fluid::in_step(liquid.population.plans[0].substance);
        let bath = Bath {
            density: systems[index].liquid().map_or(0.0, |own| own.density),
            viscosity: (fluid.viscosity - Fluid::default().viscosity).max(WATER),
            gravity: liquid.population.plans[0].fields[0].gravity,
            seconds: context.seconds,
        };
        for speck in specks {
            let Some(impulse) = lattice.push(&speck, &bath) else { continue };
            let kick = impulse / speck.particle.mass;
            // A kick would unload the contacts of what rests, where a force lightens it.
            match speck.owner {
                Owner::Particle(system, row) if Role::of(&systems[system]) == Role::Grains => {
                    let id = systems[system].particles.ids()[row];
                    memories[system].kept.push(Kept::lift(id, row as u32, impulse / context.seconds));
                }
                Owner::Particle(system, row) => {
                    systems[system].particles.nudge(row, Nudge { kick, ..Nudge::default() })
                }
                Owner::Body(body) => corrections[body].lift += impulse / context.seconds,
            }
        }
        for (row, near) in drops {
            let kick = near.iter().map(|&(place, weight)| lattice.cells[place as usize].kick * weight).sum();
            systems[index].particles.nudge(row as usize, Nudge { kick, ..Nudge::default() });
        }
    }
}

/// Those that are in the box of the `liquid`.
fn specks_in(liquid: &Party<'_>, spacing: f32, systems: &[Population]) -> Vec<Speck> {
    let mut specks = Vec::new();
    let mut bounds = None;
    for (system, other) in systems.iter().enumerate().filter(|own| own.1.meets(liquid.population)) {
        let strand = other.woven().filter(|own| matches!(own.skin().hull, Hull::Strand { .. }));
        if strand.is_none() && !Role::of(other).is_granular() {
            continue;
        }
        let bounds = *bounds.get_or_insert_with(|| liquid.bounds().grown(spacing));
        for (row, (_, particle @ Particle { position, radius, .. })) in other.particles.iter().enumerate() {
            let (volume, area) = match strand {
                _ if bounds.distance_squared(position) > 0.0 => continue,
                Some(own) if own.inverse_masses()[row] > 0.0 => {
                    (PI * radius * radius * own.skin().spacing, 4.0 * radius * own.skin().spacing)
                }
                None if radius < RESOLVED * spacing => {
                    (Particle::UNIT_VOLUME * radius * radius * radius, PI * radius * radius)
                }
                _ => continue,
            };
            specks.push(Speck { owner: Owner::Particle(system, row), particle, volume, area });
        }
    }
    specks
}

fn small_bodies<'a>(
    context: Context<'a>,
    liquid: &'a Party<'_>,
    corrections: &'a [Correction],
) -> impl Iterator<Item = Speck> {
    let bodies = context.surroundings.bodies.iter().zip(corrections).enumerate();
    bodies.filter_map(|(index, (body, correction))| {
        let trial = body.trial.as_ref().filter(|_| !is_resolved(body, liquid.population))?;
        acting_on(&body.parts, liquid.population.id).next()?;
        let position = trial.center + (trial.travel + correction.shift).linear;
        let radius = libm::cbrtf(trial.volume / Particle::UNIT_VOLUME);
        let particle = Particle::new(position, (trial.velocities[1] + correction.kick).linear);
        let particle = particle.with_mass(trial.mass).with_radius(radius);
        Some(Speck { owner: Owner::Body(index), particle, volume: trial.volume, area: PI * radius * trial.radius })
    })
}

/// What is the same throughout a liquid.
struct Bath {
    density: f32,
    viscosity: f32,
    gravity: Vec3,
    seconds: f32,
}

/// A particle's row, and its cells with their weights.
type Drop = (u32, [(u32, f32); 8]);

impl Lattice {
    /// Of the particles in `bounds`, which are returned too.
    fn of(liquid: &Party<'_>, spacing: f32, bounds: Bounds) -> (Self, Vec<Drop>) {
        let mut lattice = Self { spacing, places: HashMap::default(), cells: Vec::new(), near: Vec::new() };
        let mut drops = Vec::new();
        for row in (0..liquid.len() as u32).filter(|&row| bounds.distance_squared(liquid.path(row).at(1.0)) == 0.0) {
            let [before, velocity] = liquid.velocities(row);
            let mut near = [(0, 0.0); 8];
            for (own, (point, weight)) in near.iter_mut().zip(corners(liquid.path(row).at(1.0) / spacing)) {
                let place = *lattice.places.entry(point).or_insert_with(|| {
                    lattice.cells.push(Cell::default());
                    lattice.cells.len() as u32 - 1
                });
                let cell = &mut lattice.cells[place as usize];
                cell.count += weight;
                cell.velocity += velocity * weight;
                cell.acceleration += (velocity - before) * (weight / liquid.seconds);
                *own = (place, weight);
            }
            drops.push((row, near));
        }
        (lattice, drops)
    }

    /// The impulse on a speck in one step, unless it is dry.
    fn push(&mut self, speck: &Speck, bath: &Bath) -> Option<Vec3> {
        let Particle { position, velocity, mass, radius, .. } = speck.particle;
        let ways = [Vec3::ZERO].into_iter().chain(Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]));
        let samples = if radius > ONE_SAMPLE * self.spacing { 7 } else { 1 };
        let mut sum = Cell::default();
        let mut wetness = 0.0;
        self.near.clear();
        for way in ways.take(samples) {
            let before = sum.count;
            for (point, weight) in corners((position + way * (SPREAD * radius)) / self.spacing) {
                let Some(&place) = self.places.get(&point) else { continue };
                let cell = &self.cells[place as usize];
                sum.count += cell.count * weight;
                sum.velocity += (cell.velocity + cell.kick * cell.count) * weight;
                sum.acceleration += cell.acceleration * weight;
                self.near.push((place, weight));
            }
            wetness += ((sum.count - before - WETTING[0]) / (WETTING[1] - WETTING[0])).clamp(0.0, 1.0) / samples as f32;
        }
        if wetness <= 0.0 || wetness.is_nan() {
            return None;
        }
        let displaced = bath.density * speck.volume * wetness;
        let borne =
            (bath.gravity - sum.acceleration / sum.count).dot(bath.gravity) / (bath.gravity.length_squared() + 1e-9);
        // The rest of every force goes to move the added mass.
        let own_share = mass / (mass + 0.5 * displaced);
        let buoyancy = bath.gravity * (-1.5 * displaced * borne.clamp(0.0, 2.0) * bath.seconds * own_share);

        // The samples share cells, so no more than one of them is counted on to take the drag.
        let around = bath.density * self.spacing * self.spacing * self.spacing * sum.count;
        let give = own_share * (1.0 / mass + samples as f32 / around);
        let flow = sum.velocity / sum.count
            - velocity
            - (buoyancy / mass + bath.gravity * (borne.clamp(0.0, 1.0) * bath.seconds));
        let linear =
            (6.0 * PI * bath.density * wetness * bath.viscosity * radius + WAKE * displaced) * bath.seconds * give
                + 1.0;
        let quadratic = 0.5 * DRAG * bath.density * wetness * speck.area * flow.length() * bath.seconds * give;
        let kept = 2.0 / (linear + (linear * linear + 4.0 * quadratic).sqrt());
        let drag = flow * ((1.0 - kept) * own_share / give);
        self.near.iter().for_each(|&(place, weight)| self.cells[place as usize].kick -= drag * (weight / around));
        Some(buoyancy + drag)
    }
}
