//! How each workload starts.

use std::sync::Arc;

use anim_math::{Bounds, Random, Transform, Vec3};
use anim_mesh::{Mesh, TriangleTree};
use anim_particles::{
    Cloth, Collider, Drag, Emitter, EmitterShape, Force, Gas, Gravitation, GravitationMethod, Heater, Integrator,
    Liquid, Material, Matter, Particle, Shape, Simulation, Surroundings, System, Turbulence,
};

use crate::bodies::Coupled;
use crate::{Engine, Run, STEPS_PER_SECOND, Workload};

const GRAVITY: f32 = 9.8;

fn run(
    system: System,
    count: usize,
    mut particle: impl FnMut(usize, &mut Random) -> Particle,
    surroundings: Surroundings,
) -> Run {
    let mut simulation = Simulation::new(STEPS_PER_SECOND);
    let mut random = Random::new(1);
    let system = simulation.add_system(system);
    simulation
        .spawn_all(system, (0..count).map(|index| particle(index, &mut random)))
        .expect("the count is within the limit");
    Run { engine: Engine::Alone(simulation.into()), system, cells: None, surroundings }
}

fn falling() -> Surroundings {
    Surroundings::default().with_force(Force::Gravity(Vec3::NEG_Y * GRAVITY))
}

fn over_a_floor() -> Surroundings {
    let floor = Collider::new(Shape::Plane { point: Vec3::ZERO, normal: Vec3::Y }, Material::default());
    falling().with_force(Drag::linear(0.1)).with_collider(floor)
}

pub(crate) fn fountain(workload: Workload, count: usize) -> Run {
    let integrator = if workload == Workload::FountainRk4 { Integrator::Rk4 } else { Integrator::SymplecticEuler };
    let masses = if workload == Workload::FountainMixed { [0.5, 2.0] } else { [1.0; 2] };
    let particle = |_, random: &mut Random| {
        let velocity = random.in_cube().with_y(5.0 * random.unit());
        Particle::new((random.in_cube() + Vec3::Y) * 0.5, velocity).with_mass(random.between(masses[0], masses[1]))
    };
    run(System::free(integrator), count, particle, over_a_floor())
}

/// An emitter at a `height` that keeps `count` particles alive. `adjust` sets the rest of it.
fn spout(system: System, count: usize, height: f32, lifetime: f32, adjust: impl FnOnce(&mut Emitter)) -> Run {
    let mut run = run(system, 0, |_, _| Particle::new(Vec3::ZERO, Vec3::ZERO), over_a_floor());
    let mut emitter = Emitter::new(run.system);
    emitter.rate = count as f64 / f64::from(lifetime);
    emitter.lifetime = lifetime..=lifetime;
    emitter.motion = Transform::from_translation(Vec3::Y * height).into();
    adjust(&mut emitter);
    run.surroundings.emitters.push(emitter);
    run
}

pub(crate) fn churn(count: usize) -> Run {
    spout(System::default(), count, 1.0, 0.5, |emitter| {
        emitter.velocity = (Vec3::Y * 4.0).into();
        emitter.spread = 0.5;
    })
}

pub(crate) fn effects(count: usize) -> Run {
    let mut run = spout(System::default(), count, 2.0, 3.0, |emitter| {
        emitter.speed = Some(0.5..=2.0);
        emitter.spread = 1.0;
        emitter.mass = 0.5..=2.0;
        emitter.radius = 0.01..=0.01;
    });
    let ball = Collider::new(Shape::Sphere { center: Vec3::Y * 0.6, radius: 0.6 }, Material::default());
    run.surroundings = run.surroundings.with_force(Turbulence::new(1.0, 1.0)).with_collider(ball);
    run
}

/// More sparks come from a broader disc, so that they are as crowded at any count.
pub(crate) fn sparks(count: usize) -> Run {
    spout(System::colliding(), count, 1.4, 2.0, |emitter| {
        emitter.shape = EmitterShape::Disc(0.005 * (count as f32).sqrt());
        emitter.speed = Some(1.0..=2.0);
        emitter.spread = 1.0;
        emitter.radius = 0.005..=0.005;
    })
}

pub(crate) fn rain_on_a_torus(count: usize) -> Run {
    let torus = Shape::Mesh(Arc::new(TriangleTree::new(Arc::new(Mesh::torus(0.6, 0.2)))));
    let drop =
        |_, random: &mut Random| Particle::new(random.in_cube() + Vec3::Y * 1.25, Vec3::NEG_Y * 2.0).with_radius(0.005);
    run(System::default(), count, drop, falling().with_collider(Collider::new(torus, Material::default())))
}

/// The spheres start just above the floor, at the speed of their fall.
pub(crate) fn pile(system: System, count: usize) -> Run {
    let side = ((count as f32 / 10.0).sqrt() as usize).max(1);
    let radius = 0.01;
    let sphere = |index: usize, random: &mut Random| {
        let cell = Vec3::from([index % side, index / (side * side), index / side % side].map(|n| n as f32));
        let position = (cell + 0.5 + 0.04 * random.in_cube()) * 2.2 * radius + Vec3::Y * 2.0 * radius;
        Particle::new(position, Vec3::NEG_Y * (2.0 * GRAVITY * 0.23).sqrt()).with_radius(radius)
    };
    let room = Bounds { min: Vec3::ZERO, max: Vec3::splat(side as f32 * 2.2 * radius).with_y(2.0) };
    let mut run =
        run(system, count, sphere, falling().with_collider(Collider::new(Shape::Room(room), Material::default())));
    run.surroundings.materials.push((run.system, Material::default().with_rolling_friction(0.05)));
    run
}

/// A Plummer sphere of unit mass and scale, cut off at ten times its scale.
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
    Run { engine: Engine::Alone(simulation.into()), system, cells: None, surroundings }
}

pub(crate) fn cloth(count: usize) -> Run {
    sheet(count, 2)
}

/// It is pinned at so many `corners`.
fn sheet(count: usize, corners: usize) -> Run {
    let side = (count.isqrt() as u32).max(2);
    let cloth = Cloth::grid(Vec3::ZERO, [Vec3::X, Vec3::Z], [side; 2]);
    let pinned = cloth.and_then(|mut cloth| {
        [0, side - 1, side * (side - 1), side * side - 1][..corners]
            .iter()
            .try_for_each(|&corner| cloth.pin(corner, None))
            .map(|()| cloth)
    });
    run_of(pinned.map(Matter::Cloth), falling())
}

/// The column is 0.4 m wide and 0.8 m high. More particles make the tank broader.
pub(crate) fn dam_break(count: usize) -> Run {
    let spacing = 0.02;
    let layers = (count / 800).max(1);
    let column = Bounds { min: Vec3::ZERO, max: Vec3::new(0.4, 0.8, layers as f32 * spacing) };
    let tank = Shape::Room(Bounds { max: Vec3::new(1.6, 2.0, column.max.z), ..column });
    let water = Liquid::new(spacing).and_then(|water| water.with_block(column));
    run_of(water.map(Matter::Liquid), falling().with_collider(Collider::new(tank, Material::default())))
}

/// It carries a few particles, for the hash.
pub(crate) fn plume(count: usize) -> Run {
    let side = (libm::cbrt(count as f64).round() as u32).max(2);
    let source = Vec3::new(0.05, -0.8, 0.0);
    let ball = Collider::new(Shape::Sphere { center: Vec3::ZERO, radius: 0.25 }, Material::default());
    let gas = Gas::new(Bounds { min: Vec3::NEG_ONE, max: Vec3::ONE }, side);
    let mut run =
        run_of(gas.map(Matter::Gas), falling().with_collider(ball).with_heater(Heater::new(source, 0.15, 200.0)));
    let mut smoke = Emitter::new(run.system);
    (smoke.rate, smoke.motion) = (100.0, Transform::from_translation(source).into());
    run.surroundings.emitters.push(smoke);
    Run { cells: Some(side.pow(3) as usize), ..run }
}

/// The particles of a workload for each body that is dropped into it.
const PARTICLES_TO_A_BODY: usize = 4000;

fn with_bodies(run: Run, shape: Shape, mass: f32, places: impl Iterator<Item = Vec3>) -> Run {
    Run { engine: Engine::Coupled(Coupled::new(shape, mass, places, &run).into()), ..run }
}

/// The rafts are half as dense as the water, and lie on the column as it starts to fall.
pub(crate) fn rafts(count: usize) -> Run {
    let half = Vec3::new(0.08, 0.03, 0.04);
    let places = (0..count / PARTICLES_TO_A_BODY).map(|raft| Vec3::new(0.2, 0.84, 0.05 + 0.1 * raft as f32));
    with_bodies(dam_break(count), Shape::Box(Bounds { min: -half, max: half }), 4000.0 * half.element_product(), places)
}

/// Each ball is five times as wide as a sphere, and as dense.
pub(crate) fn craters(count: usize) -> Run {
    let run = pile(System::colliding(), count);
    let spheres = || run.simulation().particles(run.system).iter().map(|own| own.1);
    let bounds = Bounds::around(spheres().map(|own| own.position));
    let (radius, mass) = spheres().next().map_or((0.0, 1.0), |own| (5.0 * own.radius, 125.0 * own.mass));
    let balls = count / PARTICLES_TO_A_BODY;
    let side = (balls as f32).sqrt().ceil() as usize;
    let place = move |ball: usize| {
        let share = (Vec3::new((ball % side) as f32, 0.0, (ball / side) as f32) + 0.5) / side as f32;
        (bounds.min + bounds.size() * share).with_y(bounds.max.y + 2.0 * radius)
    };
    with_bodies(run, Shape::Sphere { center: Vec3::ZERO, radius }, mass, (0..balls).map(place))
}

pub(crate) fn hammock(count: usize) -> Run {
    let ball = Shape::Sphere { center: Vec3::ZERO, radius: 0.15 };
    with_bodies(sheet(count, 4), ball, 1.0, [Vec3::new(0.5, 0.3, 0.5)].into_iter())
}
