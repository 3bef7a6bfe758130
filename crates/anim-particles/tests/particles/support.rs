use anim_math::{Bounds, Random};
use anim_particles::{
    Collider, Force, Material, Particle, Shape, Simulation, SnapshotParticle, Surroundings, System, SystemId, Vec3,
};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

pub(crate) const GRAVITY: Vec3 = Vec3::new(0.0, -9.8, 0.0);

pub(crate) fn config(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(5),
        failure_persistence: None,
        max_shrink_iters: 8,
        ..Default::default()
    }
}

/// A simulation of one system.
pub(crate) struct Rig {
    pub(crate) simulation: Simulation,
    pub(crate) system: SystemId,
}

impl Rig {
    pub(crate) fn new(system: System, particles: impl IntoIterator<Item = Particle>) -> Self {
        Self::at_rate(240, system, particles)
    }

    pub(crate) fn at_rate(rate: u32, system: System, particles: impl IntoIterator<Item = Particle>) -> Self {
        let mut simulation = Simulation::new(rate);
        let system = simulation.add_system(system);
        simulation.spawn_all(system, particles.into_iter().collect::<Vec<_>>().into_iter()).unwrap();
        Self { simulation, system }
    }

    /// The particles, in order of id, after more `steps`.
    pub(crate) fn run(&mut self, surroundings: &Surroundings, steps: usize) -> Vec<SnapshotParticle> {
        self.simulation.advance(&vec![surroundings; steps]).unwrap();
        self.simulation.snapshot(self.system).particles
    }

    /// The same, with surroundings that depend on the times of each step's start, middle and end.
    pub(crate) fn run_with(
        &mut self,
        steps: usize,
        surroundings: impl Fn([f32; 3]) -> Surroundings,
    ) -> Vec<SnapshotParticle> {
        let times =
            |step: usize| [0.0, 0.5, 1.0].map(|share| (self.simulation.time() + (step as f64 + share) / 240.0) as f32);
        let steps: Vec<_> = (0..steps).map(|step| surroundings(times(step))).collect();
        self.simulation.advance(&steps).unwrap();
        self.simulation.snapshot(self.system).particles
    }
}

pub(crate) fn falling() -> Surroundings {
    Surroundings::default().with_force(Force::Gravity(GRAVITY))
}

pub(crate) fn floor(material: Material) -> Collider {
    Collider::new(Shape::Plane { point: Vec3::ZERO, normal: Vec3::Y }, material)
}

pub(crate) fn cube(half: f32) -> Bounds {
    Bounds { min: Vec3::splat(-half), max: Vec3::splat(half) }
}

/// Jittered layers from the bottom of the unit cube, moving at up to `speed` along each axis.
pub(crate) fn lattice(random: &mut Random, count: usize, radius: f32, speed: f32) -> Vec<Particle> {
    let side = (0.95 / (2.2 * radius)) as usize;
    let particle = |index: usize| {
        let cell = Vec3::from([index % side, index / (side * side), index / side % side].map(|n| n as f32));
        let position = (cell + 0.5 + 0.04 * random.in_cube()) * 2.2 * radius - 0.475;
        Particle::new(position, random.in_cube() * speed).with_radius(radius)
    };
    (0..count).map(particle).collect()
}

#[track_caller]
pub(crate) fn assert_near(got: f32, want: f32, tolerance: f32) {
    assert!((got - want).abs() <= tolerance, "got {got}, want {want} within {tolerance}");
}

#[track_caller]
pub(crate) fn assert_close(got: Vec3, want: Vec3, tolerance: f32) {
    assert!(got.abs_diff_eq(want, tolerance), "got {got}, want {want} within {tolerance}");
}
