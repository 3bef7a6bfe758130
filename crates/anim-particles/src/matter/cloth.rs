//! Cloth.

use std::sync::Arc;

use anim_math::{Affine3, Transform, Vec3};
use anim_mesh::Mesh;

use super::step::{Step, Vectors, VectorsMut, dot};
use super::web::{Pin, SelfContact, Stiffness, Tethers, Weave, Web};
use super::{AnchorId, MatterError, Substance, positive, within_limit};
use crate::particles::column::MASS;
use crate::{Particle, Particles};

/// The drag along a face, as a share of that across it.
const SKIN_FRICTION: f32 = 0.08;

/// The substeps that bending needs for each radian of its quickest vibration, and the most in a second that it gets.
const BENDING: f32 = 8.0;
const FASTEST_BENDING: f32 = 24_000.0;

/// A sheet with a particle at each vertex, whose id is the vertex's number.
///
/// Drag and wind act on its faces, and their coefficients are for each square metre.
#[derive(Clone, Debug)]
pub struct Cloth {
    mesh: Arc<Mesh>,
    grid: Option<[u32; 2]>,
    area: f32,
    pins: Vec<Pin>,
    /// In kg/m².
    pub density: f32,
    /// How far from its particles it touches things.
    pub radius: f32,
    /// Whether it cannot pass through itself.
    pub collides_with_itself: bool,
    /// In each step. More make it stretch less. By default, as many as suit its resolution and its bending.
    pub substeps: Option<u32>,
}

impl Cloth {
    /// A woven grid with `counts` particles along its two `sides`. Vertex `j * counts[0] + i` is the `i`-th along the first.
    pub fn grid(corner: Vec3, sides: [Vec3; 2], counts: [u32; 2]) -> Result<Self, MatterError> {
        within_limit(f64::from(counts[0]) * f64::from(counts[1]))?;
        if counts[0].min(counts[1]) < 2 {
            return Err(MatterError::GridTooSmall);
        }
        Ok(Self { grid: Some(counts), ..Self::from_mesh(Arc::new(Mesh::grid(corner, sides, counts)))? })
    }

    /// Any triangles, at rest as they are. They resist shear as they do stretch.
    pub fn from_mesh(mesh: Arc<Mesh>) -> Result<Self, MatterError> {
        within_limit(mesh.positions().len() as f64)?;
        let area = positive(mesh.area(), "area")?;
        Ok(Self {
            mesh,
            grid: None,
            area,
            pins: Vec::new(),
            density: 0.2,
            radius: 0.005,
            collides_with_itself: false,
            substeps: None,
        })
    }

    /// Its shape at rest.
    pub fn mesh(&self) -> &Arc<Mesh> {
        &self.mesh
    }

    /// Moves its shape at rest, and takes out any pins.
    pub fn place(&mut self, affine: &Affine3) -> Result<(), MatterError> {
        let mesh = self
            .mesh
            .smoothly_moved(self.mesh.positions().iter().map(|&point| affine.transform_point3(point)).collect());
        (self.area, self.mesh, self.pins) = (positive(mesh.area(), "area")?, mesh.into(), Vec::new());
        Ok(())
    }

    /// Fixes a vertex where it is: to the world, or to an anchor that starts at the given frame.
    pub fn pin(&mut self, vertex: u32, anchor: Option<(AnchorId, Transform)>) -> Result<(), MatterError> {
        let positions = self.mesh.positions();
        let &point =
            positions.get(vertex as usize).ok_or(MatterError::NoSuchVertex { vertex, count: positions.len() })?;
        let point = anchor.map_or(point, |(_, frame)| frame.to_affine().inverse().transform_point3(point));
        self.pins.push(Pin { vertex, anchor: anchor.map(|own| own.0), point });
        Ok(())
    }
}

/// What a [`Cloth`] is made of. The default is like cotton.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Fabric {
    /// Along its threads, in N/m.
    pub stretch: f32,
    /// Across them, in N/m.
    pub shear: f32,
    /// Its bending stiffness, in N m.
    pub bend: f32,
    /// The rate at which its parts come to move together, in 1/s.
    pub damping: f32,
}

impl Default for Fabric {
    fn default() -> Self {
        Self { stretch: 10_000.0, shear: 10.0, bend: 1e-5, damping: 0.5 }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Solver {
    web: Web,
    tethers: Tethers,
    contact: Option<SelfContact>,
    density: f32,
    substeps: Option<u32>,
    /// The substeps in a second that it needs, bending aside.
    rate: f32,
    spacing: f32,
    normals: Vec<Vec3>,
}

impl Solver {
    pub(super) fn new(cloth: &Cloth, particles: &mut Particles, time: f64) -> Self {
        let weave =
            cloth.grid.map_or_else(|| Weave::of_mesh(&cloth.mesh), |counts| Weave::of_grid(&cloth.mesh, counts));
        let usual =
            Particle::new(Vec3::ZERO, Vec3::ZERO).with_mass(cloth.density * cloth.area).with_radius(cloth.radius);
        let (web, tethers) = (Web::new(&weave, usual, &cloth.pins, particles, time), Tethers::new(&weave, &cloth.pins));
        // One pass lets a hanging thread of n links stretch by about n g h² a link. Tethers take most of that load.
        let rate = tethers.size.sqrt() / weave.spacing() * if cloth.pins.is_empty() { 24.0 } else { 7.5 };
        Self {
            contact: cloth.collides_with_itself.then(|| SelfContact::new(particles, weave.spacing())),
            rate: rate.clamp(900.0, 10_000.0),
            spacing: weave.spacing(),
            web,
            tethers,
            density: cloth.density,
            substeps: cloth.substeps,
            normals: Vec::new(),
        }
    }

    pub(super) fn step(&mut self, step: &Step<'_>, particles: &mut Particles) -> u32 {
        let Fabric { stretch, shear, bend, damping } =
            if let Some(Substance::Fabric(fabric)) = step.substance() { fabric } else { Fabric::default() };
        let bending = BENDING * (bend.max(0.0) / self.density).sqrt() / (self.spacing * self.spacing);
        let rate = self.rate.max(bending.min(FASTEST_BENDING));
        let count = self.substeps.unwrap_or((rate * step.plan.seconds).ceil() as u32).max(1);
        self.web.tune(Stiffness { stretch, shear, bend }, step.plan.seconds / count as f32);
        // Tethers leave room for several times the stretch that the cloth's weight would give it.
        let reach = 1.0 + (50.0 * self.density * self.tethers.size / stretch.max(0.0)).min(1e6);

        self.tethers.follow_jump(step, particles);
        damp(particles, damping.max(0.0) * step.plan.seconds);
        step.accelerate(particles, &mut self.web.accelerations);
        self.blow(step, particles);
        self.contact.iter_mut().for_each(SelfContact::forget);
        for substep in 0..count {
            let share = (substep + 1) as f32 / count as f32;
            self.web.relax(step, particles, |positions| self.tethers.hold(step, positions, share, reach));
            self.contact.iter_mut().for_each(|contact| contact.part(&self.web, particles));
            self.web.settle(step, particles, substep, count);
        }
        count
    }

    fn blow(&mut self, step: &Step<'_>, particles: &Particles) {
        let Some(air) = step.air() else { return };
        self.web.area_normals(Vectors(particles.positions()), &mut self.normals);
        let (velocities, mut sums) = (Vectors(particles.velocities()), VectorsMut::of(&mut self.web.accelerations, 0));
        for (row, normal) in self.normals.iter().map(|normal| normal.normalize_or_zero()).enumerate() {
            let [across, along] =
                [1.0, SKIN_FRICTION].map(|share| air.pull(velocities.at(row), share, self.density, step.plan.seconds));
            sums.add(row, along + normal * (across - along).dot(normal));
        }
    }
}

/// Towards the mean velocity, so that a fall is not slowed.
fn damp(particles: &mut Particles, amount: f32) {
    let (masses, share) = (particles.table.column(MASS), 1.0 - 1.0 / (1.0 + amount));
    let total: f32 = masses.chunks(1024).map(|masses| dot(masses, &[1.0; 1024][..masses.len()])).sum();
    let means = particles.velocities().map(|velocities| dot(velocities, masses) / total);
    let [_, velocities] = VectorsMut::motion(particles);
    for (velocities, mean) in velocities.0.into_iter().zip(means) {
        velocities.iter_mut().for_each(|velocity| *velocity += (mean - *velocity) * share);
    }
}
