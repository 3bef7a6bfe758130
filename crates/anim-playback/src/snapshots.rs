//! An island's particles, to be shown or stored.

use anim_model::effects::Island;
use anim_model::{Model, Result};
use anim_particles::{Simulation, SimulationError, Snapshot};

/// What a particle takes in the snapshots and the picture of one frame, in bytes.
const SHOWN_BYTES: usize = 256;

/// Each of an island's systems. It fails if there is no room to show or store their particles.
pub(crate) fn snapshots_of(
    model: &Model,
    island: &Island,
    simulation: &Simulation,
) -> Result<impl Iterator<Item = Snapshot>> {
    let counts = island.members.iter().map(|member| (simulation.particles(member.1).len(), member.1));
    match counts.clone().max_by_key(|own| own.0) {
        Some((count, system)) if !anim_math::can_allocate(counts.map(|own| own.0).sum::<usize>() * SHOWN_BYTES) => {
            let error = SimulationError::OutOfMemory { system, count };
            Err(model.effects().explain(island, model.settings().steps_per_second, &error))
        }
        _ => Ok(island.members.iter().map(|member| simulation.snapshot(member.1))),
    }
}
