//! How each workload starts.

use std::sync::Arc;

use anim_math::{Bounds, Random, Vec3};
use anim_mesh::{Mesh, TriangleTree};
use anim_particles::{
    Cloth, Collider, Drag, Emitter, Force, Gas, Gravitation, GravitationMethod, Heater, Integrator, Liquid, Material,
    Matter, Particle, Shape, Simulation, Surroundings, System,
};

use crate::{Run, STEPS_PER_SECOND, Workload};

const GRAVITY: f32 = 9.8;

fn run(
    system: System,
    count: usize,
    mut particle: impl FnMut(usize, &mut Random) -> Particle,
    surroundings: Surroundings,
) -> Run {
    let (mut simulation, mut random) = (Simulation::new(STEPS_PER_SECOND), Random::new(1));
    let system = simulation.add_system(system);
    simulation
        .spawn_all(system, (0..count).map(|index| particle(index, &mut random)))
        .expect("the count is within the limit");
    Run { simulation, system, cells: None, surroundings }
}

fn falling() -> Surroundings {
    Surroundings::default().with_force(Force::Gravity(Vec3::NEG_Y * GRAVITY))
}

fn over_a_floor(material: Material) -> Surroundings {
    let floor = Collider::new(Shape::Plane { point: Vec3::ZERO, normal: Vec3::Y }, material);
    falling().with_force(Drag::linear(0.1)).with_collider(floor)
}

pub(crate) fn fountain(workload: Workload, count: usize) -> Run {
    let integrator = if workload == Workload::FountainRk4 { Integrator::Rk4 } else { Integrator::SymplecticEuler };
    let (masses, friction) = if workload == Workload::FountainMixed { ([0.5, 2.0], 0.3) } else { ([1.0; 2], 0.0) };
    let particle = |_, random: &mut Random| {
        let velocity = random.in_cube().with_y(5.0 * random.unit());
        Particle::new((random.in_cube() + Vec3::Y) * 0.5, velocity).with_mass(random.between(masses[0], masses[1]))
    };
    run(System::free(integrator), count, particle, over_a_floor(Material::bouncing(1.0).with_friction(friction)))
}

pub(crate) fn churn(count: usize) -> Run {
    let mut empty =
        run(System::default(), 0, |_, _| Particle::new(Vec3::ZERO, Vec3::ZERO), over_a_floor(Material::default()));
    let mut spout = Emitter::new(empty.system);
    (spout.rate, spout.lifetime, spout.spread) = (2.0 * count as f64, 0.5..=0.5, 0.5);
    (spout.velocity, spout.motion) = ((Vec3::Y * 4.0).into(), anim_math::Transform::from_translation(Vec3::Y).into());
    empty.surroundings.emitters.push(spout);
    empty
}

pub(crate) fn rain_on_a_torus(count: usize) -> Run {
    let torus = Shape::Mesh(Arc::new(TriangleTree::new(Arc::new(Mesh::torus(0.6, 0.2)))));
    let drop =
        |_, random: &mut Random| Particle::new(random.in_cube() + Vec3::Y * 1.25, Vec3::NEG_Y * 2.0).with_radius(0.005);
    run(System::default(), count, drop, falling().with_collider(Collider::new(torus, Material::default())))
}

/// The spheres start just above the floor, at the speed of their fall.
pub(crate) fn pile(count: usize) -> Run {
    let (side, radius) = (((count as f32 / 10.0).sqrt() as usize).max(1), 0.01);
    let sphere = |index: usize, random: &mut Random| {
        let cell = Vec3::from([index % side, index / (side * side), index / side % side].map(|n| n as f32));
        let position = (cell + 0.5 + 0.04 * random.in_cube()) * 2.2 * radius + Vec3::Y * 2.0 * radius;
        Particle::new(position, Vec3::NEG_Y * (2.0 * GRAVITY * 0.23).sqrt()).with_radius(radius)
    };
    let room = Bounds { min: Vec3::ZERO, max: Vec3::splat(side as f32 * 2.2 * radius).with_y(2.0) };
    run(
        System::colliding(),
        count,
        sphere,
        falling().with_collider(Collider::new(Shape::Room(room), Material::default())),
    )
}

/// Of unit mass and scale, cut off at ten times its scale.
pub(crate) fn galaxy(workload: Workload, count: usize) -> Run {
    let method = if workload == Workload::GalaxyTree { GravitationMethod::Tree } else { GravitationMethod::Direct };
    let star = |_, random: &mut Random| {
        let radius = (libm::powf(random.between(1e-6, 0.985), -2.0 / 3.0) - 1.0).sqrt().recip();
        Particle::new(random.in_cone(-1.0) * radius, Vec3::ZERO)
    };
    let pull = Gravitation::new(1.0 / count as f32, 0.01).by(method);
    run(System::default(), count, star, Surroundings::default().with_force(pull))
}

fn run_of(matter: Result<Matter, anim_particles::MatterError>, surroundings: Surroundings) -> Run {
    let mut simulation = Simulation::new(STEPS_PER_SECOND);
    let system = simulation.add_matter(&matter.expect("the count is within the limit"));
    Run { simulation, system, cells: None, surroundings }
}

pub(crate) fn cloth(count: usize) -> Run {
    let side = (count.isqrt() as u32).max(2);
    let cloth = Cloth::grid(Vec3::ZERO, [Vec3::X, Vec3::Z], [side; 2]);
    let pinned = cloth
        .and_then(|mut cloth| [0, side - 1].iter().try_for_each(|&corner| cloth.pin(corner, None)).map(|()| cloth));
    run_of(pinned.map(Matter::Cloth), falling())
}

/// The column is 0.4 m wide and 0.8 m high. More particles make the tank broader.
pub(crate) fn dam_break(count: usize) -> Run {
    let (spacing, layers) = (0.02, (count / 800).max(1));
    let column = Bounds { min: Vec3::ZERO, max: Vec3::new(0.4, 0.8, layers as f32 * spacing) };
    let tank = Shape::Room(Bounds { max: Vec3::new(1.6, 2.0, column.max.z), ..column });
    let water = Liquid::new(spacing).and_then(|water| water.with_block(column));
    run_of(water.map(Matter::Liquid), falling().with_collider(Collider::new(tank, Material::bouncing(0.0))))
}

/// It carries a few particles, for the hash.
pub(crate) fn plume(count: usize) -> Run {
    let (side, source) = ((libm::cbrt(count as f64).round() as u32).max(2), Vec3::new(0.05, -0.8, 0.0));
    let ball = Collider::new(Shape::Sphere { center: Vec3::ZERO, radius: 0.25 }, Material::default());
    let gas = Gas::new(Bounds { min: Vec3::NEG_ONE, max: Vec3::ONE }, side);
    let mut run =
        run_of(gas.map(Matter::Gas), falling().with_collider(ball).with_heater(Heater::new(source, 0.15, 200.0)));
    let mut smoke = Emitter::new(run.system);
    (smoke.rate, smoke.motion) = (100.0, anim_math::Transform::from_translation(source).into());
    run.surroundings.emitters.push(smoke);
    Run { cells: Some(side.pow(3) as usize), ..run }
}
