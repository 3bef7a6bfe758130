//! One hash for any thread count, instruction set, batching and resuming.

use std::sync::Arc;

use anim_math::simd::SimdLevel;
use anim_math::{Random, Rotation, Transform, hash_bytes};
use anim_mesh::{Mesh, TriangleTree};
use anim_particles::*;
use proptest::prelude::*;

use crate::support::*;

const STEPS: usize = 48;

struct Shot {
    simulation: Simulation,
    systems: Vec<SystemId>,
    steps: Vec<Surroundings>,
}

/// Free systems only, so that steps are batched; or everything that couples particles as well.
fn shot(is_coupled: bool) -> Shot {
    let mut simulation = Simulation::new(240).starting_at(-5);
    let mut random = Random::new(9);
    let mut kinds =
        [Integrator::Euler, Integrator::SymplecticEuler, Integrator::Rk4, Integrator::Rk4].map(System::free).to_vec();
    kinds.extend([System::colliding(), System::rolling()].iter().filter(|_| is_coupled));
    let systems: Vec<_> = kinds.into_iter().map(|system| simulation.add_system(system)).collect();
    for (&system, count) in systems.iter().zip([301, 5003, 301, 301, 2501, 20]) {
        let radius = if count == 20 { 0.08 } else { 0.02 };
        simulation.spawn_all(system, lattice(&mut random, count, radius, 2.0).into_iter()).unwrap();
    }
    let torus = Arc::new(Mesh::torus(0.3, 0.05));
    let tree = Arc::new(TriangleTree::new(torus.clone()));
    let surface = Arc::new(MeshSurface::new(torus));
    let only =
        |chosen: &[usize]| Affects::Only(chosen.iter().filter_map(|&index| systems.get(index).copied()).collect());

    let step = |step: usize| {
        let place = |share: f32| {
            let time = (step as f32 + share) / 240.0;
            Transform {
                translation: Vec3::Y * (time - 0.4),
                rotation: Rotation::from_axis_angle(Vec3::X, 3.0 * time),
                scale: Vec3::ONE,
            }
        };
        let motion = Sampled([0.0, 0.5, 1.0].map(place));
        let mut world = falling().with_force(Drag::linear(0.5 + (step / 20) as f32).in_wind(Vec3::X));
        world = world.with_collider(Collider::new(Shape::Room(cube(0.5)), Material::default()));
        let mut forces: Vec<Force> = vec![
            Drag::quadratic(0.1).into(),
            Attractor::new(Vec3::Y, 1.0).into(),
            Vortex::new(Vec3::ZERO, Vec3::Y, 2.0).into(),
            Jet::new(Vec3::NEG_Y, Vec3::Y * 9.0).into(),
            Turbulence::new(3.0, 0.3).into(),
        ];
        if is_coupled {
            forces.extend(
                [GravitationMethod::Tree, GravitationMethod::Direct]
                    .map(|by| Gravitation::new(1e-4, 0.01).by(by).into()),
            );
            forces.push(Flock::default().into());
            world = world.with_material(systems[5], Material::bouncing(0.9));
        }
        world.forces.extend(forces.into_iter().map(|force| Acting::new(force.into(), only(&[3, 5]))));
        let capsule = Shape::Capsule { ends: [Vec3::ZERO, Vec3::X], radius: 0.05 };
        for shape in [
            Shape::Mesh(tree.clone()),
            capsule,
            Shape::Box(cube(0.1)),
            Shape::Cylinder { ends: [Vec3::X * -0.3, Vec3::splat(-0.3)], radius: 0.05 },
            Shape::Sphere { center: Vec3::Z * 0.4, radius: 0.1 },
        ] {
            let mut collider = Collider::new(shape, Material::default());
            collider.motion = motion;
            world.colliders.push(Acting::new(collider, only(&[0, 4])));
        }
        world.constraints.push(Acting::new(Constraint::Sphere { center: Vec3::ZERO.into(), radius: 0.4 }, only(&[3])));
        let shapes =
            [EmitterShape::Point, EmitterShape::Ball(0.1), EmitterShape::Disc(0.1), EmitterShape::Box(Vec3::ONE)];
        for (&system, shape) in systems.iter().zip(shapes.into_iter().chain([EmitterShape::Mesh(surface.clone())])) {
            let mut emitter = Emitter::new(system);
            (emitter.motion, emitter.shape, emitter.rate, emitter.spread) = (motion, shape, 1234.0, 0.5);
            (emitter.velocity, emitter.lifetime, emitter.mass) = (Vec3::Y.into(), 0.0..=0.15, 0.5..=2.0);
            emitter.trigger = (is_coupled && system == systems[2]).then(|| Trigger::new(systems[4], Event::Hit, 1));
            world.emitters.push(emitter);
        }
        world
    };
    Shot { steps: (0..STEPS).map(step).collect(), simulation, systems }
}

/// Contacts whose substeps and skin are set by speed alone.
fn gas() -> Shot {
    let Rig { simulation, system } = Rig::new(System::colliding(), lattice(&mut Random::new(3), 1500, 0.02, 5.0));
    let room = falling().with_collider(Collider::new(Shape::Room(cube(0.5)), Material::bouncing(1.0)));
    Shot { simulation, systems: vec![system], steps: vec![room.with_material(system, Material::bouncing(0.9)); STEPS] }
}

/// Grains that roll in a drum, and free particles beside them. Both fall asleep, and a few more land on them.
fn sleepers() -> Shot {
    let mut simulation = Simulation::new(240);
    let mut random = Random::new(4);
    let systems = [System::rolling(), System::default()].map(|system| simulation.add_system(system));
    let drum = Collider::new(Shape::Drum { ends: [Vec3::Y * -0.5, Vec3::Y], radius: 0.7 }, Material::default());
    let mut world =
        falling().with_collider(drum).with_material(systems[0], Material::default().with_rolling_friction(0.3));
    for system in systems {
        simulation.spawn_all(system, lattice(&mut random, 900, 0.02, 0.3).into_iter()).unwrap();
    }
    simulation.advance(&[&world; 200]).unwrap();
    for system in systems {
        let mut emitter = Emitter::new(system);
        (emitter.motion, emitter.shape) = (Transform::from_translation(Vec3::Y * -0.3).into(), EmitterShape::Disc(0.3));
        (emitter.rate, emitter.velocity, emitter.lifetime) = (60.0, (Vec3::Y * -2.0).into(), 0.05..=0.3);
        world.emitters.push(emitter);
    }
    Shot { simulation, systems: systems.to_vec(), steps: vec![world; STEPS] }
}

/// Every kind of matter on moving anchors among colliders, with springs between two of them.
fn matter() -> Shot {
    use anim_particles::{
        AnchorId, Cloth, Gas, Heater, Liquid, Matter, ParticleId, SoftBody, Springs, Strand, Tie, Ties,
    };
    let mut cloth = Cloth::grid(Vec3::new(-0.3, 0.12, -0.3), [Vec3::X * 0.6, Vec3::Z * 0.6], [29, 25]).unwrap();
    cloth.pin(0, Some((AnchorId(0), Transform::IDENTITY))).unwrap();
    // Of three patches and some rows that fill no block, with a pin in the first and in the last.
    let mut wide = Cloth::grid(Vec3::new(-0.45, 0.4, -0.45), [Vec3::X * 0.9, Vec3::Z * 0.9], [101, 91]).unwrap();
    [0, 100].into_iter().for_each(|vertex| wide.pin(vertex, None).unwrap());
    let mut jelly = SoftBody::new(Mesh::cuboid(Vec3::splat(0.7)).with_short_edges(0.2).into()).unwrap();
    jelly.velocity = Vec3::new(1.0, -2.0, 0.0);
    let mut oil = Liquid::new(0.05)
        .unwrap()
        .with_block(anim_math::Bounds { min: Vec3::new(0.0, -0.5, -0.5), max: Vec3::new(0.2, -0.2, 0.0) })
        .unwrap();
    oil.density = 800.0;
    let kinds = [
        Matter::Cloth(cloth),
        Matter::Strand(Strand::new(Vec3::Y * 0.3, Vec3::X, 0.4, 6, 0.01).unwrap().on(AnchorId(0), Transform::IDENTITY)),
        Matter::SoftBody(jelly),
        Matter::Liquid(
            Liquid::new(0.05)
                .unwrap()
                .with_block(anim_math::Bounds { max: Vec3::ZERO.with_y(0.2), ..cube(0.5) })
                .unwrap(),
        ),
        Matter::Gas(Gas::new(cube(0.5), 26).unwrap()),
        Matter::Cloth(wide),
        Matter::Liquid(oil),
    ];
    let mut simulation = Simulation::new(240);
    let systems: Vec<SystemId> = kinds.iter().map(|matter| simulation.add_matter(matter)).collect();
    let tie = Tie::new((systems[0], ParticleId(28)), Some((systems[1], ParticleId(6))), None);
    let step = |step: usize| {
        let mut smoke = Emitter::new(systems[4]);
        (smoke.rate, smoke.motion) = (500.0, Transform::from_translation(Vec3::NEG_Y * 0.3).into());
        let mut surroundings = falling()
            .with_force(Drag::quadratic(0.5).in_wind(Vec3::X))
            .with_force(Turbulence::new(1.0, 0.5))
            .with_force(Springs::new(Ties::new(&[tie]), 1.0))
            .with_collider(Collider::new(Shape::Room(cube(0.5)), Material::default()))
            .with_collider(Collider::new(Shape::Sphere { center: Vec3::ZERO, radius: 0.1 }, Material::default()))
            .with_heater(Heater::new(Vec3::NEG_Y * 0.3, 0.1, 300.0))
            .with_emitter(smoke);
        let [start, end] = [step, step + 1].map(|step| Transform::from_translation(Vec3::Z * 0.002 * step as f32));
        surroundings.anchors.push(anim_particles::Motion::between(start, end));
        surroundings
    };
    Shot { steps: (0..STEPS).map(step).collect(), simulation, systems }
}

fn hash(level: SimdLevel, threads: usize, batch: usize, resumes: bool) -> u64 {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
    let mut bytes = Vec::new();
    for Shot { simulation: fresh, systems, steps } in [shot(false), shot(true), gas(), sleepers(), matter()] {
        let mut simulation = fresh.clone().with_simd_level(level);
        for batch in steps.chunks(batch) {
            pool.install(|| simulation.advance(batch)).unwrap();
            if resumes {
                let checkpoint = simulation.checkpoint();
                simulation = fresh.clone();
                simulation.restore(&checkpoint).unwrap();
            }
        }
        systems
            .iter()
            .for_each(|&system| bytes.extend_from_slice(bytemuck::cast_slice(&simulation.snapshot(system).particles)));
    }
    hash_bytes(&bytes)
}

#[test]
fn the_fingerprint_is_that_of_todays_solver() {
    let hash = hash(SimdLevel::best(), 2, STEPS, false);
    assert!(hash == SOLVER_FINGERPRINT, "if results were meant to change, set SOLVER_FINGERPRINT to {hash:#x}");
}

#[test]
fn any_instruction_set_gives_the_same_bits() {
    let hashes: Vec<_> =
        SimdLevel::available().into_iter().map(|level| (level.to_string(), hash(level, 2, STEPS, false))).collect();
    assert!(hashes.iter().all(|(_, hash)| *hash == hashes[0].1), "{hashes:x?}");
}

#[test]
fn any_threads_batches_and_checkpoints_give_the_same_bits() {
    let hashes = [(1, STEPS, false), (5, 1, false), (3, 7, true)]
        .map(|(threads, batch, resumes)| hash(SimdLevel::best(), threads, batch, resumes));
    assert_eq!(hashes, [hashes[0]; 3]);
}

proptest! {
    #![proptest_config(config(48))]

    #[test]
    fn runs_of_steps_between_colliders_equal_single_steps(
        seed in any::<u64>(),
        integrator in proptest::sample::select(&[Integrator::Euler, Integrator::SymplecticEuler, Integrator::Rk4][..]),
        drag in proptest::sample::select(&[0.0f32, 0.3, 30.0, 150.0, 900.0][..]),
        (walls, has_friction, has_one_mass) in (0..6, any::<bool>(), any::<bool>()),
    ) {
        let mut random = Random::new(seed);
        let material = Material::bouncing(random.unit()).with_friction(if has_friction { 0.4 } else { 0.0 });
        let plane = |normal: Vec3| Shape::Plane { point: normal * -0.4, normal };
        let shapes = match walls {
            0 => vec![plane(Vec3::Y)],
            1 => vec![plane(Vec3::NEG_Y), plane(Vec3::Z)],
            2 => vec![Shape::Room(cube(0.4))],
            3 => vec![plane(random.in_cone(-1.0)), plane(Vec3::Y)],
            4 => vec![plane(Vec3::Y), Shape::Sphere { center: Vec3::Y * -0.3, radius: 0.2 }, Shape::Box(cube(0.05))],
            _ => Vec::new(),
        };
        let air = falling().with_force(Drag::linear(drag).in_wind(random.in_cube()));
        let world = shapes.into_iter().fold(air, |world, shape| world.with_collider(Collider::new(shape, material)));
        let count = (random.unit() * 2000.0) as usize + 1;
        let particle = |_| {
            let mass = if has_one_mass { 1.0 } else { random.between(0.7, 3.0) };
            Particle::new(random.in_cube() * 0.45, random.in_cube() * 3.0 * random.unit()).with_mass(mass)
        };
        let start: Vec<Particle> = (0..count).map(particle).collect();
        let mut single = Rig::new(System::free(integrator), start.clone());
        (0..130).for_each(|_| single.simulation.advance(&[&world]).unwrap());
        let want = single.run(&world, 0);
        for level in SimdLevel::available() {
            let mut batched = Rig::new(System::free(integrator), start.clone());
            batched.simulation = batched.simulation.with_simd_level(level);
            prop_assert!(bytemuck::cast_slice::<_, u8>(&batched.run(&world, 130)) == bytemuck::cast_slice(&want), "{level}");
        }
    }
}
