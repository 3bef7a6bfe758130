//! The drag of a gas on what is in it, as of real air:
//!
//! ```text
//! F = ρ Cd A |u - v| (u - v) / 2
//! ```
//!
//! `u` is the gas's velocity and `ρ` its density; `v` is the thing's velocity, `A` its frontal area and `Cd` its drag
//! coefficient. It is by backward Euler, so nothing overshoots the gas. A particle gives its cell the opposite impulse, and a
//! body moves the gas as a collider does.

use std::f32::consts::PI;

use anim_math::{Bounds, Vec3};

use super::nudged;
use super::party::Role;
use crate::acting::acting_on;
use crate::contacts::ContactSolver;
use crate::matter::{Hull, Solver};
use crate::particles::Nudge;
use crate::population::{Context, Population};
use crate::vectors::Vectors;
use crate::{Correction, GasField, RigidBody, Surface, SystemId};

/// Of air, in kg/m³.
const DENSITY: f32 = 1.2;

/// The drag coefficients of something round and of something flat.
const ROUND: f32 = 0.47;
const FLAT: f32 = 1.1;

pub(super) fn exchange(
    context: Context<'_>,
    systems: &mut [Population],
    grains: &mut ContactSolver,
    corrections: &mut [Correction],
) {
    for index in 0..systems.len() {
        let id = systems[index].id;
        let Some(Solver::Gas(field)) = &systems[index].matter else { continue };
        for (body, correction) in context.surroundings.bodies.iter().zip(&mut *corrections) {
            correction.lift += on_body(field, id, body, context.seconds).unwrap_or_default();
        }
        for other in 0..systems.len() {
            if let Ok([gas, other]) = systems.get_disjoint_mut([index, other])
                && gas.meets(other)
                && let Some(Solver::Gas(field)) = &mut gas.matter
            {
                on_particles(field, other, grains, context.seconds);
            }
        }
    }
}

/// The impulse over `seconds` that closes some of a relative `flow`. `give` is the sum of the two sides' inverse masses.
fn impulse(flow: Vec3, drag_area: f32, give: f32, seconds: f32) -> Vec3 {
    let drag = 0.5 * DENSITY * drag_area * flow.length() * seconds;
    flow * (drag / (1.0 + drag * give))
}

/// The force on a body. The gas in it moves with it, so the flow is taken from all round it.
fn on_body(field: &GasField, gas: SystemId, body: &RigidBody, seconds: f32) -> Option<Vec3> {
    let trial = body.trial.as_ref().filter(|own| field.bounds().distance_squared(own.center) == 0.0)?;
    let solids = acting_on(&body.parts, gas).filter_map(|part| Surface::of(part).outline());
    let bounds = solids.map(|own| own.bounds).reduce(Bounds::union)?;
    let size = bounds.size();
    let reach = 0.5 * size + field.cell_size();
    let around = Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]).map(|way| bounds.center() + way * reach);
    let flow = around.map(|point| field.velocity_at(point)).sum::<Vec3>() / 6.0 - trial.velocities[1].linear;
    let area = Vec3::new(size.y * size.z, size.z * size.x, size.x * size.y).dot(flow.normalize_or_zero().abs());
    Some(impulse(flow, ROUND * area, 1.0 / trial.mass, seconds) / seconds)
}

fn on_particles(field: &mut GasField, population: &mut Population, grains: &mut ContactSolver, seconds: f32) {
    let skin = population.woven().map(|woven| woven.skin());
    if skin.is_none() && !Role::of(population).is_granular() {
        return;
    }
    // Each particle's part of the facets round it, as an area along their normal.
    let mut faces = Vec::new();
    if let Some(skin) = skin.filter(|own| !matches!(own.hull, Hull::Strand { .. })) {
        let positions = Vectors(population.particles.positions());
        // Half of a closed skin is in the lee of the other half.
        let share = if skin.hull == Hull::Sheet { FLAT / 6.0 } else { 0.5 * ROUND / 6.0 };
        faces.resize(population.particles.len(), Vec3::ZERO);
        for facet in skin.facets.tree.items() {
            let [a, b, c] = facet.rows.map(|row| positions.at(row as usize));
            facet.rows.iter().for_each(|&row| faces[row as usize] += (b - a).cross(c - a) * share);
        }
    }
    let length = skin.map(|own| own.spacing);
    let air = 2.0 * DENSITY * field.cell_size() * field.cell_size() * field.cell_size();
    let bounds = field.bounds();
    for row in 0..population.particles.len() {
        let particle = population.particles.at(row);
        let inverse_mass = population.woven().map_or(1.0 / particle.mass, |own| own.inverse_masses()[row]);
        if bounds.distance_squared(particle.position) > 0.0 {
            continue;
        }
        let flow = field.cell_velocity(particle.position) - particle.velocity;
        let (flow, drag_area) = match (faces.get(row).map(|face| face.normalize_and_length()), length) {
            (Some((normal, area)), _) => (normal * flow.dot(normal), area),
            (None, Some(length)) => (flow, FLAT * 2.0 * particle.radius * length),
            (None, None) => (flow, ROUND * PI * particle.radius * particle.radius),
        };
        let impulse = impulse(flow, drag_area, inverse_mass + 1.0 / air, seconds);
        if impulse != Vec3::ZERO {
            nudged(population, grains, row, Nudge { kick: impulse * inverse_mass, ..Nudge::default() });
            field.stir(particle.position, -impulse / air);
        }
    }
}
