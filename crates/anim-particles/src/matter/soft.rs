//! Soft bodies: an elastic skin that keeps its volume, and is drawn back to its shape (Müller et al. 2005).

use std::sync::Arc;

use anim_math::{Mat3, Rotation, Vec3};
use anim_mesh::Mesh;

use super::step::{Step, Vectors, VectorsMut};
use super::web::{Stiffness, Weave, Web};
use super::{MatterError, Substance, positive, within_limit};
use crate::{Particle, Particles};

/// Substeps in a second.
const RATE: f32 = 1400.0;

/// A closed mesh with a particle at each vertex, whose id is the vertex's number. Only those touch colliders, so the
/// edges should be short; see [`Mesh::with_short_edges`].
///
/// Drag and wind act on it as on one particle of its whole mass.
#[derive(Clone, Debug)]
pub struct SoftBody {
    mesh: Arc<Mesh>,
    /// Below zero if the faces point inwards.
    volume: f32,
    /// In kg/m³.
    pub density: f32,
    /// How far from its particles it touches things.
    pub radius: f32,
    /// At the start.
    pub velocity: Vec3,
}

impl SoftBody {
    /// A body of the density of water.
    pub fn new(mesh: Arc<Mesh>) -> Result<Self, MatterError> {
        within_limit(mesh.positions().len() as f64)?;
        if let Some(edge) = mesh.open_edge() {
            return Err(MatterError::NotClosed { edge });
        }
        let volume = mesh.volume();
        positive(volume.abs(), "volume")?;
        Ok(Self { mesh, volume, density: 1000.0, radius: 0.002, velocity: Vec3::ZERO })
    }

    /// Its shape at rest.
    pub fn mesh(&self) -> &Arc<Mesh> {
        &self.mesh
    }
}

/// What a [`SoftBody`] is made of.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Jelly {
    /// About Young's modulus, in Pa.
    pub stiffness: f32,
    /// The rate at which its wobbling dies, in 1/s.
    pub damping: f32,
}

impl Default for Jelly {
    fn default() -> Self {
        Self { stiffness: 50_000.0, damping: 3.0 }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Solver {
    web: Web,
    volume: f32,
    mass: f32,
    /// Each row's share of the mass, and its place at rest from the centre of mass.
    rest: Vec<(f32, Vec3)>,
    /// The turn that last fitted its rest shape to it, as a quaternion.
    pub(super) rotation: [f32; 4],
    normals: Vec<Vec3>,
}

impl Solver {
    pub(super) fn new(body: &SoftBody, particles: &mut Particles, time: f64) -> Self {
        let mass = body.density * body.volume.abs();
        let usual = Particle::new(Vec3::ZERO, body.velocity).with_mass(mass).with_radius(body.radius);
        let web = Web::new(&Weave::of_mesh(&body.mesh), usual, &[], particles, time);
        let mut rest: Vec<_> = particles.iter().map(|(_, own)| (own.mass / mass, own.position)).collect();
        let centre = mean(&rest, Vectors(particles.positions()));
        rest.iter_mut().for_each(|own| own.1 -= centre);
        Self { web, volume: body.volume, mass, rest, rotation: Rotation::IDENTITY.to_xyzw(), normals: Vec::new() }
    }

    pub(super) fn step(&mut self, step: &Step<'_>, particles: &mut Particles) -> u32 {
        let jelly = if let Some(Substance::Jelly(jelly)) = step.substance() { jelly } else { Jelly::default() };
        let count = (RATE * step.plan.seconds).ceil() as u32;
        let (seconds, side) = (step.plan.seconds / count as f32, libm::cbrtf(self.volume.abs()));
        // The skin and the pull to the shape each give about half of a solid cube's stiffness.
        let modulus = jelly.stiffness.max(0.0) * side;
        self.web.tune(Stiffness { stretch: modulus / 10.0, shear: 0.0, bend: modulus * side * side * 1e-4 }, seconds);
        let pull = 1.0 - 1.0 / (1.0 + 2.4 * modulus / self.mass * seconds * seconds);

        self.damp(particles, jelly.damping.max(0.0) * step.plan.seconds);
        step.accelerate(particles, &mut self.web.accelerations);
        step.blow(particles, self.mass, &mut self.web.accelerations);
        for substep in 0..count {
            self.web.relax(step, particles, |_| ());
            let centre = self.match_shape(particles, pull);
            self.keep_volume(particles, centre);
            self.web.settle(step, particles, substep, count);
        }
        count
    }

    /// Moves each particle a `share` of the way to the best rigid fit of the rest shape. Returns the centre of mass.
    fn match_shape(&mut self, particles: &mut Particles, share: f32) -> Vec3 {
        let centre = mean(&self.rest, Vectors(particles.positions()));
        let (mut positions, mut moments) = (VectorsMut::of(&mut particles.table, 0), Mat3::ZERO);
        for (row, &(mass, rest)) in self.rest.iter().enumerate() {
            moments += outer((positions.at(row) - centre) * mass, rest);
        }
        // Newton's method on the turn, from the last one.
        let mut rotation = Rotation::from_xyzw_or_identity(self.rotation);
        for _ in 0..2 {
            let misfit = moments * rotation.to_matrix().transpose();
            let torque = Vec3::new(
                misfit.y_axis.z - misfit.z_axis.y,
                misfit.z_axis.x - misfit.x_axis.z,
                misfit.x_axis.y - misfit.y_axis.x,
            );
            let turn = turn_by(torque, (misfit + misfit.transpose()) * 0.5).clamp_length_max(0.5);
            rotation = (Rotation::from_scaled_axis(turn) * rotation).normalized();
        }
        self.rotation = rotation.to_xyzw();
        let matrix = rotation.to_matrix();
        for (row, &(_, rest)) in self.rest.iter().enumerate() {
            positions.add(row, (matrix * rest - (positions.at(row) - centre)) * share);
        }
        centre
    }

    fn keep_volume(&mut self, particles: &mut Particles, centre: Vec3) {
        // Each sum is six times the volume's gradient, and the volume is a third of gradient times position.
        self.web.area_normals(Vectors(particles.positions()), &mut self.normals);
        let (mut positions, mut volume, mut give) = (VectorsMut::of(&mut particles.table, 0), 0.0, 0.0);
        for (row, (normal, &(mass, _))) in self.normals.iter().zip(&self.rest).enumerate() {
            volume += f64::from(normal.dot(positions.at(row) - centre)) / 18.0;
            give += f64::from(normal.length_squared() / mass) / 6.0;
        }
        let push = if give > 0.0 { ((f64::from(self.volume) - volume) / give) as f32 } else { 0.0 };
        for (row, (&normal, &(mass, _))) in self.normals.iter().zip(&self.rest).enumerate() {
            positions.add(row, normal * (push / mass));
        }
    }

    /// Towards the rigid motion with the same momentum and spin (Müller et al. 2007).
    fn damp(&self, particles: &mut Particles, amount: f32) {
        let [centre, drift] = [particles.positions(), particles.velocities()].map(|own| mean(&self.rest, Vectors(own)));
        let ([positions, mut velocities], mut momentum, mut moments) =
            (VectorsMut::motion(particles), Vec3::ZERO, Mat3::ZERO);
        for (row, &(mass, _)) in self.rest.iter().enumerate() {
            let arm = positions.at(row) - centre;
            momentum += arm.cross(velocities.at(row) - drift) * mass;
            moments += outer(arm * mass, arm);
        }
        let (spin, share) = (turn_by(momentum, moments), 1.0 - 1.0 / (1.0 + amount));
        for row in 0..self.rest.len() {
            velocities.add(row, (drift + spin.cross(positions.at(row) - centre) - velocities.at(row)) * share);
        }
    }
}

/// By mass. It is summed from the first, so that rounding does not grow with the distance from the origin.
fn mean(rest: &[(f32, Vec3)], vectors: Vectors<'_>) -> Vec3 {
    vectors.at(0) + rest.iter().enumerate().map(|(row, own)| (vectors.at(row) - vectors.at(0)) * own.0).sum::<Vec3>()
}

fn outer(column: Vec3, row: Vec3) -> Mat3 {
    Mat3::from_cols(column * row.x, column * row.y, column * row.z)
}

/// The spin of a body with this angular `momentum` and these second `moments` of mass; none if it has no extent.
fn turn_by(momentum: Vec3, moments: Mat3) -> Vec3 {
    let scale = 1.0 / (moments.x_axis.x + moments.y_axis.y + moments.z_axis.z);
    Some((Mat3::IDENTITY - moments * scale).inverse() * (momentum * scale))
        .filter(|spin| spin.is_finite())
        .unwrap_or_default()
}
