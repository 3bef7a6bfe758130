//! Which liquids are solved together.

use rayon::prelude::*;

use crate::SimulationError;
use crate::matter::{BathMember, Solver, step_bath};
use crate::population::{Context, Population};

/// Puts each liquid into the first bath whose liquids all meet it and have its spacing.
fn assign(systems: &mut [Population]) {
    let mut baths = Vec::<Vec<usize>>::new();
    for index in 0..systems.len() {
        let Some(spacing) = systems[index].liquid().map(|own| own.spacing) else { continue };
        let is_alike = |&other: &usize| {
            systems[other].meets(&systems[index]) && systems[other].liquid().is_some_and(|own| own.spacing == spacing)
        };
        let place = baths.iter().position(|bath| bath.iter().all(is_alike)).unwrap_or(baths.len());
        baths.resize_with(baths.len().max(place + 1), Vec::new);
        baths[place].push(index);
        let leader = systems[baths[place][0]].id;
        if let Some(Solver::Liquid(liquid)) = &mut systems[index].matter {
            liquid.leader = Some(leader);
        }
    }
}

/// Takes every liquid through a step, and returns the substeps.
pub(crate) fn step(context: Context<'_>, systems: &mut [Population]) -> Result<u32, SimulationError> {
    if systems.iter().filter_map(Population::liquid).any(|own| own.leader.is_none()) {
        assign(systems);
    }
    let members = systems.iter_mut().filter_map(|population| match population.solver(context)? {
        (Solver::Liquid(solver), step, particles) => Some(BathMember { solver, step, particles }),
        _ => None,
    });
    let mut members: Vec<_> = members.collect();
    members.sort_by_key(|own| own.solver.leader);
    let outcomes = members.par_chunk_by_mut(|a, b| a.solver.leader == b.solver.leader).map(step_bath);
    outcomes.collect::<Vec<_>>().into_iter().sum()
}
