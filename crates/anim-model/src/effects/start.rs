//! The particles that a system starts with.

use std::sync::Arc;

use anim_math::{Affine3, Random, Vec3, hash_bytes};
use anim_mesh::TriangleTree;
use anim_particles::{self as engine, Particle, Simulation, SystemId};

use super::{Kind, System};
use crate::tables::particles::Fill;
use crate::{Placed, Result};

impl System {
    /// Adds the rows of its `initial` file to `simulation`, and then the grains of its `fill`.
    pub(crate) fn spawn(&self, state: &Placed<'_>, seed: u64, simulation: &mut Simulation, id: SystemId) -> Result<()> {
        let Kind::Particles(table, initial) = &self.kind else { return Ok(()) };
        let usual = table.usual_particle(&state.values);
        let density = table.density.map(|density| state.get(density));
        let refused = |error| self.name.origin.error(format!("in `{}`: {error}", self.name.text));
        simulation.spawn_all(id, initial.particles_of_density(usual, density)).map_err(refused)?;
        let Some(fill) = &table.fill else { return Ok(()) };
        let grains = self.pack(fill, state, seed, usual)?.into_iter();
        simulation
            .spawn_all(id, grains.map(|grain| density.map_or(grain, |density| grain.with_density(density))))
            .map_err(refused)
    }

    /// How many particles it starts with. This packs its fill, by the scene's `seed`.
    pub fn start_count(&self, state: &Placed<'_>, seed: u64) -> Result<usize> {
        let filled =
            self.particles().and_then(|table| Some((table.fill.as_ref()?, table.usual_particle(&state.values))));
        let grains = filled.map(|(fill, usual)| self.pack(fill, state, seed, usual)).transpose()?;
        Ok(self.initial_count() + grains.map_or(0, |grains| grains.len()))
    }

    fn pack(&self, fill: &Fill, state: &Placed<'_>, seed: u64, mut usual: Particle) -> Result<Vec<Particle>> {
        let own =
            Affine3::from_mat3_translation(state.values.rotation(fill.rotation).to_matrix(), state.get(fill.position));
        let mesh = fill.shape.scaled_mesh(&state.values);
        let place = state.frame(fill.node).affine * own;
        let points: Vec<Vec3> = mesh.positions().iter().map(|&point| place.transform_point3(point)).collect();
        let mut packing = engine::Fill::new(fill.radius.map_or(usual.radius..=usual.radius, |range| state.get(range)));
        packing.count = fill.count.map(|count| count as usize);
        packing.seed = Random::new(seed).fork(hash_bytes(self.name.text.as_bytes())).bits();
        usual.velocity = state.get(fill.velocity);
        let refused = |cause: &dyn std::fmt::Display| {
            self.fill_origin.error(format!("in the `fill` of `{}`: {cause}", self.name.text))
        };
        let grains = packing
            .pack(&TriangleTree::new(Arc::new(mesh.with_positions(points))), usual)
            .map_err(|error| refused(&error))?;
        match packing.count {
            Some(count) if grains.len() < count => {
                Err(refused(&format_args!("there is room for only {} of its {count} grains", grains.len())))
            }
            None if grains.is_empty() => {
                Err(refused(&"no grain fits").with_help("the shape must be closed, and wider than a grain"))
            }
            _ => Ok(grains),
        }
    }
}
