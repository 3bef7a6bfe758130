//! Contacts of a liquid's particles with grains that it can flow round, and with the liquids of other baths.

use anim_math::{Bounds, Columns};
use rayon::prelude::*;

use super::contact::{Contact, Hub, Law};
use super::party::{Party, Point, Role, Timing};
use super::skins::{self, Fabric};
use crate::acting::acting_on;
use crate::grid::Grid;
use crate::matter::Hull;
use crate::population::{Context, Population};
use crate::{Fluid, RigidBody, Surface};

/// A liquid flows round a grain or a body whose radius is at least this many spacings. A smaller one would be wedged among
/// its particles, and is immersed in it instead.
pub(super) const RESOLVED: f32 = 2.0;

/// Two liquids touch at this share of the distance at which each would touch a body.
const MINGLING: f32 = 0.85;

/// The spacings by which a particle may be pressed into something.
const PLAY: f32 = 0.2;

/// How a system slides on things, if it is a liquid. It does not slip at half a spacing from its particles.
pub(super) fn wet_law(party: &Party<'_>) -> Option<Law> {
    let spacing = party.population.liquid()?.spacing;
    let viscosity = Fluid::in_step(party.population.plans[0].substance).viscosity.max(0.0);
    Some(Law::Wet { rate: 2.0 * viscosity / (spacing * spacing), play: PLAY * spacing })
}

/// Whether a system meets a body by contacts.
pub(super) fn is_resolved(body: &RigidBody, population: &Population) -> bool {
    body.trial.as_ref().zip(population.liquid()).is_none_or(|(trial, liquid)| trial.radius >= RESOLVED * liquid.spacing)
}

pub(super) fn meet_all(parties: &[Party<'_>], contacts: &mut Vec<Contact>) {
    for liquid in parties.iter().filter(|party| party.len() > 0) {
        let (Some(solver), Some(law)) = (liquid.population.liquid(), wet_law(liquid)) else { continue };
        let least = RESOLVED * solver.spacing;
        let is_met = |other: &&Party<'_>| match other.role {
            _ if !other.population.meets(liquid.population) => false,
            Role::Liquid => {
                other.population.id < liquid.population.id
                    && other.population.liquid().is_some_and(|own| own.leader != solver.leader)
            }
            role => role.is_granular() && other.population.particles.radii().iter().any(|&radius| radius >= least),
        };
        let others: Vec<&Party<'_>> = parties.iter().filter(is_met).collect();
        if others.is_empty() {
            continue;
        }
        let mut grid = Grid::default();
        grid.build(liquid.len(), |row| liquid.path(row as u32).at(0.5), 2.0 * solver.spacing);
        let bounds = liquid.bounds();
        let drop_reach = liquid.radius(0) + solver.spacing;
        for other in others {
            let is_liquid = other.role == Role::Liquid;
            let meet = |row: u32| {
                let point = Point::of(other, row);
                let near = point.path.bounds().grown(point.radius + drop_reach);
                let is_near = (is_liquid || point.radius >= least) && near.overlaps(bounds);
                let runs = is_near.then(|| grid.rows_in(near)).into_iter().flatten();
                let hub = if is_liquid { Hub::None } else { Hub::Grain(0) };
                runs.flat_map(|run| &grid.order()[run])
                    .filter_map(move |&drop| touch(&Point::of(liquid, drop), &point, hub, law))
            };
            contacts.par_extend((0..other.len() as u32).into_par_iter().with_min_len(64).flat_map_iter(meet));
        }
    }
}

#[inline]
fn touch(drop: &Point<'_>, other: &Point<'_>, hub: Hub, law: Law) -> Option<Contact> {
    let (normal, distance) = (drop.path.start - other.path.start).normalize_and_length();
    let gap = distance - (drop.radius + other.radius) * if hub == Hub::None { MINGLING } else { 1.0 };
    let closing = (other.path.travel - drop.path.travel).dot(normal);
    let contact = Contact::new(hub, law, normal, gap).with(drop.party.site(drop.row), 1.0);
    (gap - closing.max(0.0) < 2.0 * drop.margins.tight + 0.3 * closing.abs())
        .then(|| contact.with(other.party.site(other.row), -1.0))
}

/// Takes out of the liquid at `index` what is inside a collider, a body or a soft body.
pub(super) fn make_room(context: Context<'_>, systems: &mut [Population], index: usize) {
    let id = systems[index].id;
    let bodies: Vec<_> = context.surroundings.bodies.iter().filter(|body| is_resolved(body, &systems[index])).collect();
    let parts = bodies.into_iter().flat_map(|body| acting_on(&body.parts, id));
    let solids = acting_on(&context.surroundings.colliders, id).chain(parts).map(Surface::of);
    for solid in solids.filter(|surface| !surface.is_endless()) {
        let bounds = solid.bounds();
        systems[index].particles.retain(|_, own| {
            !bounds.overlaps(Bounds::around([own.position]))
                || solid.clearances(own.position, own.radius).all(|face| face.1 >= 0.0)
        });
    }
    for other in (0..systems.len()).filter(|&other| other != index) {
        let Ok([liquid, other]) = systems.get_disjoint_mut([index, other]) else { continue };
        if other.meets(liquid) && other.woven().is_some_and(|own| matches!(own.skin().hull, Hull::Closed { .. })) {
            skins::sweep(context, other, None);
            let none = Columns::new(6);
            let party = Party::new(other, &none, Timing::Ahead, context.seconds);
            Fabric::of(context, &party)
                .into_iter()
                .for_each(|own| liquid.particles.retain(|_, drop| !own.holds(drop.position)));
        }
    }
}
