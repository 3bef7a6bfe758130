//! Liquids: incompressible SPH. Pressures are solved against the density that each substep's velocities would leave, with
//! the kernel's gradients fixed through the substep, as in IISPH (Ihmsen and others 2014).
//!
//! ```text
//! ρ[i] = sum(W(x[i] - x[j])) + Ww(x[i])                                             `density`, `kernel`
//! v[i] += h ν ∇²v                                                                   `viscosity`
//! v[i] += h sum((Π[i] + Π[j]) ∇W(x[i] - x[j]))                                      `tension`
//! v[i] -= h (sum((p[i] + p[j]) ∇W(x[i] - x[j])) + p[i] ∇Ww)                         `pressure`
//! ρ[i] + h (sum((v[i] - v[j])·∇W) + (v[i] - vw)·∇Ww) <= max(1, 0.96 ρ[i]),  p[i] >= 0
//! ```
//!
//! `W` is the smoothing kernel, and `Ww` its sum over the liquid that a wall stands for, whose velocity is `vw`. `ρ` is the
//! density as a share of that at rest, and `p` the pressure over the rest density. `ν` is the kinematic viscosity, and `h`
//! the substep. `Π` is the stress of surface tension. Liquids that meet are solved as one `bath`, in which the density counts
//! particles and not their masses (Solenthaler and Pajarola 2008).

mod bath;
mod cells;
mod density;
mod kernel;
mod layering;
mod neighbours;
#[cfg(test)]
mod plain;
mod pressure;
mod tension;
mod viscosity;

use anim_math::{Bounds, Columns, Random, Vec3};

pub(crate) use bath::Member;
pub(crate) use bath::step as step_bath;

use super::step::Step;
use super::{MatterError, positive, within_limit};
use crate::particles::column::{POSITION, VELOCITY};
use crate::vectors::VectorsMut;
use crate::{Particle, ParticleId, Particles, SystemId};
use bath::Bath;

/// The spacings by which a new particle is moved at random, along each axis.
const SCATTER: f32 = 0.1;

/// A liquid. Emitters may add to it, and should use [`Liquid::particle`]'s mass and radius.
///
/// Drag and wind act on each particle as if it weighed a kilogram.
#[derive(Clone, Debug)]
pub struct Liquid {
    spacing: f32,
    /// The first particle of each, and the counts along the axes.
    blocks: Vec<(Vec3, [usize; 3])>,
    /// In kg/m³.
    pub density: f32,
    /// The velocity of the blocks, at the start.
    pub velocity: Vec3,
    /// The lifetime of the blocks' particles.
    pub lifetime: f32,
}

anim_math::content!(struct Liquid { spacing, blocks, density, velocity, lifetime });

impl Liquid {
    /// A liquid whose particles are `spacing` apart at rest. It has none yet.
    pub fn new(spacing: f32) -> Result<Self, MatterError> {
        positive(1e3 * spacing * spacing * spacing, "spacing")?;
        Ok(Self { spacing, blocks: Vec::new(), density: 1000.0, velocity: Vec3::ZERO, lifetime: f32::INFINITY })
    }

    /// The same with a box filled. What starts inside a solid collider goes in the first step.
    pub fn with_block(mut self, bounds: Bounds) -> Result<Self, MatterError> {
        positive(bounds.size().min_element(), "size along each axis")?;
        let counts = (bounds.size() / self.spacing + 1e-3).floor().max(Vec3::ONE);
        within_limit(counts.as_dvec3().element_product() + self.len() as f64)?;
        self.blocks.push((
            bounds.center() - (counts - 1.0) * (0.5 * self.spacing),
            counts.to_array().map(|count| count as usize),
        ));
        Ok(self)
    }

    pub(super) fn len(&self) -> usize {
        self.blocks.iter().map(|block| block.1.iter().product::<usize>()).sum()
    }

    /// One of its particles.
    pub fn particle(&self) -> Particle {
        let particle = Particle::new(Vec3::ZERO, self.velocity).with_lifetime(self.lifetime);
        particle.with_radius(0.5 * self.spacing).with_mass(self.density * self.spacing * self.spacing * self.spacing)
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Solver {
    pub(crate) spacing: f32,
    pub(crate) density: f32,
    /// When its blocks were filled.
    pub(crate) start: f64,
    /// Each row's row at the start of the last step.
    pub(crate) origins: Vec<u32>,
    /// The step's accelerations by other things, in the rows' present order.
    mutual: Columns,
    /// About the highest pressure over density lately, in m²/s².
    pub(super) load: f32,
    /// The substeps in the last step.
    pub(super) substeps: f32,
    /// The first particle that has not yet been through a step.
    pub(super) first_new: ParticleId,
    /// Three columns: accelerations, and then the substep's starts.
    vectors: Columns,
    /// The first liquid of its bath, once that is known.
    pub(crate) leader: Option<SystemId>,
    /// Each row's place in the bath.
    places: Vec<u32>,
    /// Working memory, if it is the leader.
    bath: Bath,
}

impl Solver {
    pub(super) fn new(liquid: &Liquid, particles: &mut Particles, time: f64) -> Self {
        for &(first, [nx, ny, nz]) in &liquid.blocks {
            let cell = |index: usize| Vec3::from([index % nx, index / (nx * nz), index / nx % nz].map(|n| n as f32));
            let particle =
                |index| (time, Particle { position: first + cell(index) * liquid.spacing, ..liquid.particle() });
            particles.extend((0..nx * ny * nz).map(particle));
        }
        Self {
            spacing: liquid.spacing,
            density: liquid.density,
            start: time,
            origins: Vec::new(),
            mutual: Columns::new(3),
            vectors: Columns::new(3),
            leader: None,
            places: Vec::new(),
            bath: Bath::default(),
            load: 0.0,
            substeps: 1.0,
            first_new: particles.next_id(),
        }
    }

    /// A stream from one point would otherwise stay a line, in which pressure has nowhere to go until it bursts.
    fn scatter_newborn(&mut self, particles: &mut Particles) {
        let first_new = std::mem::replace(&mut self.first_new, particles.next_id());
        let (table, ids) = particles.table_and_ids();
        let mut positions = VectorsMut::of(table, POSITION);
        for (row, id) in ids.iter().enumerate().filter(|(_, id)| **id >= first_new) {
            positions.add(row, Random::new(id.0).in_cube() * (SCATTER * self.spacing));
        }
    }

    /// Gives the particles a substep of their forces.
    fn kick(&mut self, step: &Step<'_>, particles: &mut Particles, seconds: f32) {
        self.mutual.resize(step.mutual.len());
        for (axis, column) in self.mutual.columns_mut().enumerate() {
            let by_origin = step.mutual.column(axis);
            column.iter_mut().zip(&self.origins).for_each(|(own, &origin)| *own = by_origin[origin as usize]);
        }
        Step { mutual: &self.mutual, ..*step }.accelerate(particles, &mut self.vectors);
        step.blow(particles, 1.0, &mut self.vectors);
        for axis in 0..3 {
            let velocities = particles.table.column_mut(VELOCITY + axis).iter_mut();
            velocities.zip(self.vectors.column(axis)).for_each(|(velocity, change)| *velocity += change * seconds);
        }
    }
}
