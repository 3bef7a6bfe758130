//! Soft bodies: an elastic skin (see `xpbd`) that keeps its volume (Müller and others 2007), and is drawn back to its
//! shape by shape matching (Müller and others 2005). After the skin's pass in each substep:
//!
//! ```text
//! shape:   x[i] += s (c + R q[i] - x[i]),  where R makes sum(m[i] |R q[i] - (x[i] - c)|²) least
//! volume:  x[i] += (V0 - V) (g[i] / m[i]) / sum(|g[j]|² / m[j])
//! ```
//!
//! `c` is the centre of mass, `q[i]` the rest position from it, and `s` the share that an implicit spring of the
//! jelly's stiffness closes in a substep. `V` is the volume, `V0` that at rest, and `g[i]` its gradient at `x[i]`.

use std::sync::Arc;

use anim_math::{Mat3, Rotation, Vec3};
use anim_mesh::Mesh;

use super::skin::{Hull, Skin};
use super::step::Step;
use super::xpbd::{Stiffness, Topology, Xpbd};
use super::{MatterError, positive, within_limit};
use crate::vectors::{Vectors, VectorsMut};
use crate::{Jelly, Substance};
use crate::{Particle, Particles};

/// Substeps in a second.
const RATE: f32 = 1400.0;

/// A closed mesh with a particle at each vertex, whose id is the vertex's number. It bends only along its edges, so
/// those should be short; see [`Mesh::with_short_edges`].
///
/// Drag and wind act on it as on one particle of its whole mass.
#[derive(Clone, Debug)]
pub struct SoftBody {
    mesh: Arc<Mesh>,
    /// Below zero if the faces point inwards.
    volume: f32,
    /// Its density, in kg/m³.
    pub density: f32,
    /// How far from its particles it touches things.
    pub radius: f32,
    /// Its velocity at the start.
    pub velocity: Vec3,
}

anim_math::content!(struct SoftBody { mesh, volume, density, radius, velocity });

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

#[derive(Clone, Debug)]
pub(crate) struct Solver {
    pub(super) xpbd: Xpbd,
    pub(super) skin: Skin,
    /// In this step.
    jelly: Jelly,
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
        let xpbd = Xpbd::new(&Topology::of_mesh(&body.mesh), usual, &[], particles, time);
        let mut rest: Vec<_> = particles.iter().map(|(_, own)| (own.mass / mass, own.position)).collect();
        let centre = mean(&rest, Vectors(particles.positions()));
        rest.iter_mut().for_each(|own| own.1 -= centre);
        let skin = Skin::new(Hull::Closed { outwards: body.volume.signum() }, &xpbd.triangles, Vec::new(), particles);
        Self {
            xpbd,
            skin,
            jelly: Jelly::default(),
            volume: body.volume,
            mass,
            rest,
            rotation: Rotation::IDENTITY.to_xyzw(),
            normals: Vec::new(),
        }
    }

    /// Returns how many substeps it needs.
    pub(super) fn begin(&mut self, step: &Step<'_>, particles: &mut Particles) -> u32 {
        self.jelly = if let Some(Substance::Jelly(jelly)) = step.substance() { jelly } else { Jelly::default() };
        self.damp(particles, self.jelly.damping.max(0.0) * step.plan.seconds);
        self.xpbd.accelerations.find(step, particles);
        step.blow(particles, self.mass, &mut self.xpbd.accelerations.columns);
        (RATE * step.plan.seconds).ceil() as u32
    }

    pub(super) fn substep(&mut self, step: &Step<'_>, particles: &mut Particles, substep: u32, count: u32) {
        let seconds = step.plan.seconds / count as f32;
        let side = libm::cbrtf(self.volume.abs());
        // The skin and the pull to the shape each give about half of a solid cube's stiffness.
        let modulus = self.jelly.stiffness.max(0.0) * side;
        // A substep adds `h² / m` to a spring's compliance. If a load shortened it, a dent would gain energy, so that is made up.
        let own_seconds = step.plan.seconds / (RATE * step.plan.seconds).ceil();
        let spared = (own_seconds * own_seconds - seconds * seconds).max(0.0) / self.mass;
        let steady = |stiffness: f32, parts: f32| stiffness / (1.0 + stiffness * parts * spared);
        let stretch = steady(modulus / 10.0, self.rest.len() as f32);
        self.xpbd.tune(Stiffness { stretch, shear: 0.0, bend: stretch * side * side * 2e-3 }, seconds);
        let pull = 1.0 - 1.0 / (1.0 + steady(2.4 * modulus, 1.0) / self.mass * seconds * seconds);
        self.xpbd.relax(step, particles, |_| ());
        let centre = self.match_shape(particles, pull);
        self.keep_volume(particles, centre);
        let drift = self.drift(particles, seconds);
        self.xpbd.settle(step, particles, substep, count);
        let [_, VectorsMut(velocities)] = VectorsMut::motion(particles);
        for (velocities, drift) in velocities.into_iter().zip(drift.to_array()) {
            velocities.iter_mut().for_each(|velocity| *velocity -= drift);
        }
    }

    /// The velocity that its own forces have given its centre in a substep of `seconds`. It is all rounding, which loses more
    /// of a heavy particle's share of a slight move than of a light one's.
    fn drift(&self, particles: &Particles, seconds: f32) -> Vec3 {
        let starts = Vectors::of(&self.xpbd.starts, 0);
        let [positions, velocities] = [particles.positions(), particles.velocities()].map(Vectors);
        let shift = |row: usize| positions.at(row) - (starts.at(row) + velocities.at(row) * seconds);
        self.rest.iter().enumerate().map(|(row, own)| shift(row) * own.0).sum::<Vec3>() / seconds
    }

    /// Moves each particle a `share` of the way to the best rigid fit of the rest shape. Returns the centre of mass.
    fn match_shape(&mut self, particles: &mut Particles, share: f32) -> Vec3 {
        let centre = mean(&self.rest, Vectors(particles.positions()));
        let mut positions = VectorsMut::of(&mut particles.table, 0);
        let mut moments = Mat3::ZERO;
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
        self.xpbd.area_normals(Vectors(particles.positions()), &mut self.normals);
        let mut positions = VectorsMut::of(&mut particles.table, 0);
        let mut volume = 0.0;
        let mut give = 0.0;
        for (row, (normal, &(mass, _))) in self.normals.iter().zip(&self.rest).enumerate() {
            volume += f64::from(normal.dot(positions.at(row) - centre)) / 18.0;
            give += f64::from(normal.length_squared() / mass) / 6.0;
        }
        let push = if give > 0.0 { ((f64::from(self.volume) - volume) / give) as f32 } else { 0.0 };
        for (row, (&normal, &(mass, _))) in self.normals.iter().zip(&self.rest).enumerate() {
            positions.add(row, normal * (push / mass));
        }
    }

    /// Damps velocities towards the rigid motion with the same momentum and spin (Müller et al. 2007).
    fn damp(&self, particles: &mut Particles, amount: f32) {
        let [centre, drift] = [particles.positions(), particles.velocities()].map(|own| mean(&self.rest, Vectors(own)));
        let [positions, mut velocities] = VectorsMut::motion(particles);
        let mut momentum = Vec3::ZERO;
        let mut moments = Mat3::ZERO;
        for (row, &(mass, _)) in self.rest.iter().enumerate() {
            let arm = positions.at(row) - centre;
            momentum += arm.cross(velocities.at(row) - drift) * mass;
            moments += outer(arm * mass, arm);
        }
        let spin = turn_by(momentum, moments);
        let share = 1.0 - 1.0 / (1.0 + amount);
        for row in 0..self.rest.len() {
            velocities.add(row, (drift + spin.cross(positions.at(row) - centre) - velocities.at(row)) * share);
        }
    }
}

/// The mean, weighted by mass. It is summed from the first, so that rounding does not grow with the distance from the
/// origin.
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
