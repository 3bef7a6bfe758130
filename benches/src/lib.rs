//! The workloads that the benchmarks time.

use anim_math::{Bounds, Random, Vec3};
use anim_particles::{Collider, Drag, Force, Material, Particle, Shape, Simulation, Surroundings, System};

/// The rate of every workload.
pub const STEPS_PER_SECOND: u32 = 240;

/// The weight of every workload that has one.
pub const GRAVITY: Vec3 = Vec3::new(0.0, -9.8, 0.0);

/// The fountain's linear drag, in N s/m.
pub const DRAG: f32 = 0.1;

/// A simulation of one system, and what acts on it.
#[derive(Clone)]
pub struct Workload {
    /// The particles.
    pub simulation: Simulation,
    /// The same for every step.
    pub surroundings: Surroundings,
}

impl Workload {
    fn new(system: System, particles: &[Particle], surroundings: Surroundings) -> Self {
        let mut simulation = Simulation::new(STEPS_PER_SECOND);
        let system = simulation.add_system(system);
        simulation.spawn_all(system, particles.iter().copied()).expect("the count is within the limit");
        Self { simulation, surroundings }
    }

    /// Free particles under gravity and drag, that bounce on a floor.
    pub fn fountain(system: System, particles: &[Particle]) -> Self {
        let floor = Collider::new(Shape::Plane { point: Vec3::ZERO, normal: Vec3::Y }, Material::bouncing(1.0));
        let surroundings = Surroundings::default().with_force(Force::Gravity(GRAVITY)).with_force(Drag::linear(DRAG));
        Self::new(system, particles, surroundings.with_collider(floor))
    }

    /// About ten layers of spheres that fall a quarter of a metre in a box, and settle.
    pub fn pile(count: usize) -> Self {
        let (side, radius, mut random) = ((count as f32 / 10.0).sqrt() as usize, 0.01, Random::new(1));
        let sphere = |index: usize| {
            let cell = Vec3::from([index % side, index / (side * side), index / side % side].map(|n| n as f32));
            let position = (cell + 0.5 + 0.04 * random.in_cube()) * 2.2 * radius + Vec3::Y * 0.25;
            Particle::new(position, Vec3::ZERO).with_radius(radius)
        };
        let room = Bounds { min: Vec3::ZERO, max: Vec3::splat(side as f32 * 2.2 * radius).with_y(2.0) };
        let walls = Collider::new(Shape::Room(room), Material::default());
        let surroundings = Surroundings::default().with_force(Force::Gravity(GRAVITY)).with_collider(walls);
        Self::new(System::colliding(), &(0..count).map(sphere).collect::<Vec<_>>(), surroundings)
    }

    /// Takes `steps` steps in one call.
    pub fn advance(&mut self, steps: usize) {
        self.simulation
            .advance(&[&self.surroundings; STEPS_PER_SECOND as usize][..steps])
            .expect("the workload is stable");
    }
}

/// Particles of mixed masses in a cube above the floor, thrown upwards.
pub fn spray(count: usize) -> Vec<Particle> {
    let mut random = Random::new(1);
    let particle = |_| {
        let velocity = random.in_cube().with_y(5.0 * random.unit());
        Particle::new(random.in_cube() * 0.5 + Vec3::Y * 0.55, velocity).with_mass(random.between(0.5, 2.0))
    };
    (0..count).map(particle).collect()
}

/// A pool of exactly that many threads.
pub fn pool(threads: usize) -> rayon::ThreadPool {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().expect("threads can be started")
}
