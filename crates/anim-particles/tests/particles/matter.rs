//! Strands, springs, cloth, soft bodies, liquids and gases, against closed forms and experiment.

use std::sync::Arc;

use anim_math::{Bounds, Transform};
use anim_mesh::Mesh;
use anim_particles::{
    AnchorId, Cloth, Collider, Drag, Emitter, Fabric, Fibre, Fluid, Gas, Heater, Integrator, Jelly, Liquid, Material,
    Matter, MatterError, Motion, Particle, ParticleId, Shape, Simulation, SimulationError, SnapshotParticle, SoftBody,
    Springs, Strand, Substance, Surroundings, System, Tie, Ties, Vec3,
};

use crate::support::*;

fn rig(matter: Matter) -> Rig {
    let mut simulation = Simulation::new(240);
    let system = simulation.add_matter(&matter);
    Rig { simulation, system }
}

fn mean(particles: &[SnapshotParticle], of: impl Fn(&SnapshotParticle) -> f32) -> f32 {
    particles.iter().map(of).sum::<f32>() / particles.len() as f32
}

fn fibre(stiffness: f32, damping: f32) -> Substance {
    let mut fibre = Fibre::default();
    (fibre.stiffness, fibre.damping) = (stiffness, damping);
    Substance::Fibre(fibre)
}

#[test]
fn a_mass_on_a_strand_bobs_at_its_own_period() {
    let mut rig = rig(Matter::Strand(Strand::new(Vec3::ZERO, Vec3::NEG_Y, 1.0, 1, 0.1).unwrap()));
    let world = falling().with_substance(rig.system, fibre(40.0, 0.0));
    for tenth in 1..=10 {
        assert_near(rig.run(&world, 24)[1].position.y, -1.0 - 0.0245 * (1.0 - libm::cosf(2.0 * tenth as f32)), 0.0015);
    }
}

#[test]
fn each_spring_of_a_hanging_chain_carries_the_weight_below_it() {
    for (stiffness, damping) in [(40.0, 2.0), (4e4, 60.0)] {
        let mut rig = rig(Matter::Strand(Strand::new(Vec3::ZERO, Vec3::NEG_Y, 1.0, 5, 0.1).unwrap()));
        let chain = rig.run(&falling().with_substance(rig.system, fibre(stiffness, damping)), 2400);
        for (link, below) in chain.windows(2).zip([5.0, 4.0, 3.0, 2.0, 1.0]) {
            assert_near(link[0].position.y - link[1].position.y, 0.2 + below * 0.98 / stiffness, 1e-4);
        }
    }
}

#[test]
fn a_spring_between_two_systems_keeps_momentum_and_has_the_period_of_the_reduced_mass() {
    let mut simulation = Simulation::new(240);
    let systems = [(0.0, 1.0), (1.2, 3.0)].map(|(x, mass)| {
        let system = simulation.add_system(System::free(Integrator::Rk4));
        (system, simulation.spawn(system, Particle::new(Vec3::X * x, Vec3::ZERO).with_mass(mass)).unwrap())
    });
    let ties = Ties::new(&[Tie::new(systems[0], Some(systems[1]), Some(1.0))]);
    simulation.advance(&[&Surroundings::default().with_force(Springs::new(ties, 75.0)); 240]).unwrap();
    let [light, heavy] = systems.map(|(system, id)| simulation.particles(system).get(id).unwrap().position.x);
    assert_near(heavy - light, 1.0 + 0.2 * libm::cosf(10.0), 1e-4);
    assert_near(light + 3.0 * heavy, 3.6, 1e-4);
}

#[test]
fn a_spring_of_any_stiffness_stays_stable() {
    let mut rig = Rig::new(System::default(), [Particle::new(Vec3::X * 0.1, Vec3::ZERO).with_mass(1e-6)]);
    let ties = Ties::new(&[Tie::new((rig.system, ParticleId(0)), None, None)]);
    assert!(rig.run(&falling().with_force(Springs::new(ties, 1e12)), 500)[0].position.length() < 0.2);
}

fn sheet(side: u32, pins: &[u32]) -> Cloth {
    let mut cloth = Cloth::grid(Vec3::new(-0.5, 1.0, -0.5), [Vec3::X, Vec3::Z], [side; 2]).unwrap();
    pins.iter().for_each(|&vertex| cloth.pin(vertex, None).unwrap());
    cloth
}

/// The mean and the worst, of the threads of a square metre.
fn strain(points: &[SnapshotParticle]) -> (f32, f32) {
    let side = points.len().isqrt();
    let threads = (0..points.len()).flat_map(|id| {
        [(id % side + 1 < side).then_some([id, id + 1]), (id + side < points.len()).then_some([id, id + side])]
    });
    let strains: Vec<f32> = threads
        .flatten()
        .map(|[a, b]| (points[a].position.distance(points[b].position) * (side - 1) as f32 - 1.0).abs())
        .collect();
    (strains.iter().sum::<f32>() / strains.len() as f32, strains.into_iter().fold(0.0, f32::max))
}

fn fabric(stretch: f32, bend: f32) -> Substance {
    let mut fabric = Fabric::default();
    (fabric.stretch, fabric.bend) = (stretch, bend);
    Substance::Fabric(fabric)
}

#[test]
fn cloth_swings_down_from_its_pins_without_stretching() {
    let mut rig = rig(Matter::Cloth(sheet(40, &[0, 39])));
    let mut lowest = f32::MAX;
    for _ in 0..15 {
        let points = rig.run(&falling(), 24);
        let (mean, worst) = strain(&points);
        assert!(mean < 0.01 && worst < 0.15, "{mean} {worst}");
        assert_eq!(points[39].position, Vec3::new(0.5, 1.0, -0.5));
        lowest = lowest.min(points[1580].position.y);
    }
    assert!(lowest < 0.1, "{lowest}");
}

#[test]
fn a_tilted_sheet_with_no_force_on_it_lies_still() {
    let cloth = Cloth::grid(Vec3::Y * 2.0, [Vec3::new(1.0, 0.3, 0.2), Vec3::new(0.7, -0.5, 1.0)], [32; 2]).unwrap();
    let mut rig = rig(Matter::Cloth(cloth));
    let world = Surroundings::default();
    let (start, end) = (rig.run(&world, 1), rig.run(&world, 1920));
    start.iter().zip(end).for_each(|(start, end)| assert_near(start.position.distance(end.position), 0.0, 1e-5));
}

#[test]
fn elastic_cloth_stretches_under_its_weight_as_a_bar_does() {
    // One pass over the threads alone would let the stiffest stretch 1.8 times as far.
    for stretch in [20.0, 100.0, 400.0] {
        let mut cloth = Cloth::grid(Vec3::ZERO, [Vec3::X * 0.5, Vec3::NEG_Y], [11, 21]).unwrap();
        (0..11).for_each(|vertex| cloth.pin(vertex, None).unwrap());
        let mut rig = rig(Matter::Cloth(cloth));
        let mut material = Fabric::default();
        (material.stretch, material.shear, material.bend, material.damping) = (stretch, 0.0, 0.0, 20.0);
        let points = rig.run(&falling().with_substance(rig.system, Substance::Fabric(material)), 1200);
        assert_near((-points[225].position.y - 1.0) / (0.2 * 9.8 / (2.0 * stretch)), 1.0, 0.08);
    }
}

#[test]
fn a_stiffer_strip_droops_less_whether_it_is_a_grid_or_a_mesh() {
    for is_grid in [true, false] {
        let grid = Cloth::grid(Vec3::ZERO, [Vec3::X * 0.2, Vec3::Z * 0.1], [11, 5]).unwrap();
        let mut strip = if is_grid { grid } else { Cloth::from_mesh(grid.mesh().clone()).unwrap() };
        (0..5).flat_map(|row| [11 * row, 11 * row + 1]).for_each(|vertex| strip.pin(vertex, None).unwrap());
        strip.substeps = Some(20);
        let [limp, stiff] = [1e-6, 2e-2].map(|bend| {
            let mut rig = rig(Matter::Cloth(strip.clone()));
            -rig.run(&falling().with_force(Drag::linear(4.0)).with_substance(rig.system, fabric(1e4, bend)), 360)[32]
                .position
                .y
        });
        // A cantilever's tip sags by w L⁴ / 8 B, which is 16 mm.
        assert!(limp > 0.16 && (0.012..0.02).contains(&stiff), "{limp} {stiff}");
    }
}

#[test]
fn a_flat_sheet_falls_at_the_terminal_speed_of_its_faces_and_an_edge_on_one_far_faster() {
    let air = falling().with_force(Drag::quadratic(0.6));
    let speed = |cloth: Cloth| -mean(&rig(Matter::Cloth(cloth)).run(&air, 240), |point| point.velocity.y);
    // Backward Euler adds half of what a step of gravity gives.
    assert_near(speed(sheet(8, &[])), (0.2f32 * 9.8 / 0.6).sqrt() + 4.9 / 240.0, 0.005);
    assert!(speed(Cloth::grid(Vec3::ZERO, [Vec3::X, Vec3::Y], [8, 8]).unwrap()) > 5.0);
}

#[test]
fn cloth_of_any_mass_and_stiffness_falls_freely_and_survives_a_hurricane() {
    for (density, stiffness) in
        [1e-6, 0.2, 1e6].into_iter().flat_map(|density| [0.0, 1.0, 1e15].map(|stiffness| (density, stiffness)))
    {
        let [mut free, mut flag] = [&[][..], &[0, 11]].map(|pins| {
            let mut cloth = sheet(12, pins);
            cloth.density = density;
            rig(Matter::Cloth(cloth))
        });
        let world = falling().with_substance(free.system, fabric(stiffness, stiffness));
        let points = free.run(&world, 120);
        assert_near(mean(&points, |point| point.position.y), 1.0 - 4.9 * 0.25, 0.01);
        assert!(strain(&points).1 < 0.01, "{density} {stiffness}");

        let storm = world.with_force(Drag::quadratic(0.6).in_wind(Vec3::new(300.0, 50.0, 0.0)));
        let before = flag.simulation.checkpoint();
        let blown = flag.run(&storm, 120);
        assert!(
            blown.iter().all(|point| point.position.length() < if stiffness > 1.0 { 3.0 } else { 400.0 }),
            "{density} {stiffness}"
        );
        flag.simulation.restore(&before).unwrap();
        assert_eq!(flag.run(&storm, 120), blown);
    }
}

#[test]
fn cloth_that_blows_up_or_loses_a_particle_says_so() {
    let mut rig = rig(Matter::Cloth(sheet(4, &[])));
    let blast = Surroundings::default().with_force(anim_particles::Force::Gravity(Vec3::INFINITY));
    assert!(matches!(rig.simulation.clone().advance(&[&blast]), Err(SimulationError::BlowUp { .. })));
    rig.simulation.particles_mut(rig.system).kill(ParticleId(3));
    assert_eq!(rig.simulation.advance(&[&falling()]), Err(SimulationError::FixedParticles { system: rig.system }));
}

#[test]
fn cloth_grips_a_slope_within_its_friction_and_slides_beyond_it() {
    let slid = |friction: f32| {
        let slope = Surroundings::default().with_force(anim_particles::Force::Gravity(Vec3::new(3.0, -8.0, 0.0)));
        let table = Collider::new(
            Shape::Plane { point: Vec3::Y * 0.995, normal: Vec3::Y },
            Material::default().with_friction(friction),
        );
        mean(&rig(Matter::Cloth(sheet(8, &[]))).run(&slope.with_collider(table), 240), |point| point.position.x)
    };
    assert_near(slid(0.5), 0.0, 2e-3);
    assert_near(slid(0.2), (3.0 - 0.2 * 8.0) / 2.0, 0.02);
}

#[test]
fn one_layer_rests_on_another_however_near_it_starts_but_only_with_self_collision() {
    for start in [0.01, 0.03, 0.07, 0.2] {
        let layer =
            |height: f32| Mesh::grid(Vec3::new(height * 0.1, height, 0.0), [Vec3::X * 0.5, Vec3::Z * 0.5], [11, 11]);
        let [lower, upper] = [0.0, start].map(layer);
        let raised = upper.triangles().iter().map(|corners| corners.map(|vertex| vertex + 121));
        let faces = lower.triangles().iter().copied().chain(raised);
        let both = Arc::new(Mesh::from_polygons([lower.positions(), upper.positions()].concat(), faces).unwrap());
        let [through, on_top] = [false, true].map(|collides| {
            let mut cloth = Cloth::from_mesh(both.clone()).unwrap();
            (0..121).for_each(|vertex| cloth.pin(vertex, None).unwrap());
            cloth.collides_with_itself = collides;
            rig(Matter::Cloth(cloth)).run(&falling(), 200)[181].position.y
        });
        let least = f32::min(0.8 * start, 0.02);
        assert!(through < -1.0 && (least..start.min(0.07)).contains(&on_top), "{start} {through} {on_top}");
    }
}

#[test]
fn a_heap_of_several_patches_is_as_thick_on_any_number_of_threads() {
    let cloth = Cloth::grid(Vec3::Y * 0.01, [Vec3::new(0.5, 0.0, 0.02), Vec3::new(0.01, 0.5, 0.02)], [80, 80]).unwrap();
    let world = falling().with_collider(floor(Material::default().with_friction(0.6)));
    let [one, three] = [1, 3].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| rig(Matter::Cloth(cloth.clone())).run(&world, 110))
    });
    assert_eq!(one, three);
    // Points that are not neighbours keep most of a thread's length between them, in both halves and across their seam.
    for (id, point) in one.iter().enumerate().step_by(7) {
        let strangers = one
            .iter()
            .enumerate()
            .filter(|(other, _)| (other % 80).abs_diff(id % 80) + (other / 80).abs_diff(id / 80) > 3);
        let nearest = strangers.map(|(_, other)| other.position.distance(point.position)).fold(1.0, f32::min);
        assert!(nearest > 0.6 * 0.5 / 79.0, "{id} {nearest}");
    }
}

/// The root of the mean square speed of a `cloth` that has had some seconds to settle on a floor, and its highest point.
fn settled(cloth: Cloth, bend: f32) -> (f32, f32) {
    let mut rig = rig(Matter::Cloth(cloth));
    let ground = floor(Material::default().with_friction(0.5));
    let world =
        falling().with_force(Drag::quadratic(0.3)).with_collider(ground).with_substance(rig.system, fabric(1e4, bend));
    let points = rig.run(&world, 1500);
    let top = points.iter().map(|point| point.position.y).fold(0.0, f32::max);
    (mean(&points, |point| point.velocity.length_squared()).sqrt(), top)
}

#[test]
fn a_heap_comes_to_rest_with_any_number_of_substeps() {
    for substeps in [None, Some(10), Some(20)] {
        let sides = [Vec3::new(0.6, 0.0, 0.05), Vec3::new(0.05, 1.0, 0.08)];
        let mut denim = Cloth::grid(Vec3::new(-0.3, 0.1, 0.0), sides, [20, 32]).unwrap();
        (denim.density, denim.substeps) = (0.45, substeps);
        let (speed, _) = settled(denim, 1e-4);
        assert!(speed < 0.01, "{substeps:?} {speed}");
    }
}

#[test]
fn a_bag_with_many_threads_to_one_point_comes_to_rest() {
    for collides in [false, true] {
        let mut bag = Cloth::from_mesh(Mesh::sphere(0.2).into()).unwrap();
        bag.place(&anim_math::Affine3::from_translation(Vec3::Y * 0.3)).unwrap();
        bag.collides_with_itself = collides;
        let (speed, _) = settled(bag, 1e-5);
        assert!(speed < 0.02, "{collides} {speed}");
    }
}

#[test]
fn a_curved_mesh_with_no_force_on_it_keeps_its_shape() {
    for mesh in [Mesh::sphere(0.25), Mesh::sphere(0.03), Mesh::torus(0.3, 0.1)] {
        let mut shell = rig(Matter::Cloth(Cloth::from_mesh(mesh.into()).unwrap()));
        // A nudge at every point stirs every way that it could shake.
        let mut random = anim_math::Random::new(1);
        let start = shell.run(&Surroundings::default(), 1);
        let particles = shell.simulation.particles_mut(shell.system);
        start.iter().for_each(|point| assert!(particles.set_velocity(point.id, random.in_cube() * 1e-3)));
        let end = shell.run(&Surroundings::default(), 720);
        let speed = mean(&end, |point| point.velocity.length());
        assert!(speed < 1e-3, "{speed}");
    }
}

#[test]
fn a_jelly_in_empty_space_keeps_its_momentum() {
    let cone = Mesh::cone(0.5, 1.0).with_short_edges(0.2);
    let turn = anim_math::Rotation::from_scaled_axis(Vec3::new(0.3, 0.0, 0.5));
    let tilted = cone.with_positions(cone.positions().iter().map(|&point| turn * point + Vec3::Y).collect());
    let mut rig = rig(Matter::SoftBody(SoftBody::new(tilted.into()).unwrap()));
    rig.run(&Surroundings::default(), 1440);
    let particles = rig.simulation.particles(rig.system);
    let momentum: Vec3 = particles.iter().map(|(_, own)| own.velocity * own.mass).sum();
    assert_close(momentum / particles.masses().iter().sum::<f32>(), Vec3::ZERO, 1e-6);
}

#[test]
fn a_fold_of_long_cells_does_not_stand_on_air() {
    let sides = [Vec3::new(1.0, 0.0, 0.05), Vec3::new(0.05, 1.0, 0.08)];
    let (_, top) = settled(Cloth::grid(Vec3::Y * 0.1, sides, [60, 4]).unwrap(), 1e-5);
    assert!(top < 0.09, "{top}");
}

/// How many times an edge of the `mesh` goes through one of its triangles, with its vertices at `points`.
fn crossings(mesh: &Mesh, points: &[SnapshotParticle]) -> usize {
    let at = |vertex: u32| points[vertex as usize].position;
    let side = |[a, b, c, d]: [u32; 4]| (at(b) - at(a)).cross(at(c) - at(a)).dot(at(d) - at(a)) > 0.0;
    let edges = mesh.triangles().iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]).filter(|[p, q]| p < q);
    let pierces = |[p, q]: [u32; 2], [a, b, c]: [u32; 3]| {
        let turns = [[a, b], [b, c], [c, a]].map(|[from, to]| side([p, q, from, to]));
        let is_apart = ![a, b, c].iter().any(|corner| [p, q].contains(corner));
        is_apart && side([a, b, c, p]) != side([a, b, c, q]) && turns == [turns[0]; 3]
    };
    edges.map(|edge| mesh.triangles().iter().filter(|&&corners| pierces(edge, corners)).count()).sum()
}

#[test]
fn a_sheet_that_falls_edge_on_folds_into_a_heap_that_it_hardly_crosses() {
    let cloth = Cloth::grid(Vec3::Y * 0.2, [Vec3::new(0.6, 0.1, 0.0), Vec3::new(0.0, 1.5, 0.05)], [16, 38]).unwrap();
    let mut limp = cloth.clone();
    limp.collides_with_itself = false;
    let world = falling().with_collider(floor(Material::default().with_friction(0.6)));
    let [kept, crossed] = [&cloth, &limp].map(|own| {
        let mut rig = rig(Matter::Cloth(own.clone()));
        (0..6).map(|_| crossings(cloth.mesh(), &rig.run(&world, 60))).sum::<usize>()
    });
    assert!(kept < 10 && crossed > 5000, "{kept} {crossed}");
}

#[test]
fn pins_follow_their_anchor_and_a_jump_carries_the_whole_cloth() {
    let mut cloth = sheet(10, &[]);
    (0..10).for_each(|vertex| cloth.pin(vertex, Some((AnchorId(0), Transform::IDENTITY))).unwrap());
    let points = rig(Matter::Cloth(cloth)).run_with(240, |times| {
        let mut world = falling();
        let jump = if times[1] > 0.9 { 50.0 } else { 0.0 };
        let [start, _, end] = times.map(|time| Transform::from_translation(Vec3::X * (time * time + jump)));
        world.anchors.push(Motion::between(start, end));
        world
    });
    assert_close(points[0].position, Vec3::new(50.5, 1.0, -0.5), 1e-4);
    assert!(points.iter().all(|point| point.velocity.length() < 10.0) && strain(&points).1 < 0.05);
}

#[test]
fn a_jelly_squashes_on_landing_and_rests_with_its_volume() {
    let mesh = Arc::new(Mesh::cuboid(Vec3::splat(0.5)).with_short_edges(0.1));
    let mut rig = rig(Matter::SoftBody(SoftBody::new(mesh.clone()).unwrap()));
    let mut lowest = f32::MAX;
    let mut jelly = Jelly::default();
    jelly.damping = 8.0;
    let ground = Collider::new(Shape::Plane { point: Vec3::NEG_Y, normal: Vec3::Y }, Material::default());
    let world = falling().with_collider(ground).with_substance(rig.system, Substance::Jelly(jelly));
    let mut shape = Mesh::clone(&mesh);
    for _ in 0..180 {
        shape = mesh.with_positions(rig.run(&world, 4).iter().map(|point| point.position).collect());
        lowest = lowest.min(shape.bounds().size().y);
    }
    assert_near(shape.volume() / 0.125, 1.0, 0.02);
    assert_near(shape.bounds().min.y, -0.998, 1e-3);
    assert!(lowest < 0.4 && (0.44..0.5).contains(&shape.bounds().size().y), "{lowest} {:?}", shape.bounds());
}

fn column_of_water(length: f32) -> (Rig, Surroundings) {
    let column = Bounds { min: Vec3::ZERO, max: Vec3::new(0.4, 0.8, 0.12) };
    let tank =
        Collider::new(Shape::Room(Bounds { max: Vec3::new(length, 2.0, 0.12), ..column }), Material::bouncing(0.0));
    (rig(Matter::Liquid(Liquid::new(0.03).unwrap().with_block(column).unwrap())), falling().with_collider(tank))
}

#[test]
fn still_water_keeps_its_volume_and_stays_still() {
    let (mut rig, tank) = column_of_water(0.4);
    let drops = rig.run(&tank, 480);
    let depth = drops.len() as f32 * 27e-6 / (0.4 * 0.12);
    assert_near(mean(&drops, |drop| drop.position.y) / (0.5 * depth), 1.0, 0.03);
    assert!(mean(&drops, |drop| drop.velocity.length_squared()).sqrt() < 0.1);
}

/// The surge front of Martin and Moyce (1952), in widths of the column. A gate held theirs back a little.
#[test]
fn a_dam_breaks_as_it_does_in_a_laboratory_and_honey_more_slowly() {
    let (mut water, tank) = column_of_water(3.0);
    let mut honey = column_of_water(3.0).0;
    let front = |drops: Vec<SnapshotParticle>| drops.iter().map(|drop| drop.position.x).fold(0.0, f32::max) / 0.4;
    for (time, measured) in [(1.219, 1.474), (1.997, 2.292), (2.547, 2.995), (3.345, 4.134)] {
        let steps = (time / 7.0 * 240.0) as usize - water.simulation.step() as usize;
        assert_near(front(water.run(&tank, steps)) / measured, 1.08, 0.17);
    }
    let mut thick = Fluid::default();
    thick.viscosity = 0.3;
    let slow = front(honey.run(&tank.clone().with_substance(honey.system, Substance::Fluid(thick)), 114));
    assert!(slow < 0.8 * front(water.run(&tank, 0)), "{slow}");
}

#[test]
fn liquid_that_is_poured_from_one_point_parts_gently_and_fills_its_volume() {
    let liquid = Liquid::new(0.03).unwrap();
    let radius = liquid.particle().radius;
    let mut rig = rig(Matter::Liquid(liquid));
    let mut tap = Emitter::new(rig.system);
    (tap.rate, tap.radius) = (1000.0, radius..=radius);
    let tank = falling().with_collider(Collider::new(
        Shape::Room(Bounds { max: Vec3::new(0.15, 2.0, 0.15), min: Vec3::new(-0.15, -0.6, -0.15) }),
        Material::default(),
    ));
    let pouring = tank.clone().with_emitter(tap);
    let drops = (0..24).flat_map(|_| rig.run(&pouring, 10));
    // The fall alone gives 3.4 m/s.
    let fastest = drops.map(|drop| drop.velocity.length()).fold(0.0, f32::max);
    assert!(fastest < 6.0, "{fastest}");
    assert_near(mean(&rig.run(&tank, 360), |drop| drop.position.y) + 0.6, 0.15, 0.01);
}

#[test]
fn a_plume_rises_round_a_ball_with_no_divergence_left() {
    let mut rig = rig(Matter::Gas(Gas::new(cube(1.0), 32).unwrap()));
    let mut smoke = Emitter::new(rig.system);
    (smoke.rate, smoke.motion) = (50.0, Transform::from_translation(Vec3::new(0.03, -0.7, 0.0)).into());
    let ball = Collider::new(Shape::Sphere { center: Vec3::ZERO, radius: 0.25 }, Material::default());
    let specks = rig.run(
        &falling().with_collider(ball).with_heater(Heater::new(Vec3::NEG_Y * 0.7, 0.15, 200.0)).with_emitter(smoke),
        600,
    );
    assert!(
        specks.iter().any(|speck| speck.position.y > 0.5) && specks.iter().all(|speck| speck.position.length() >= 0.25)
    );

    let gas = rig.simulation.gas(rig.system).unwrap();
    let mut divergence = 0.0;
    let mut shear = 0.0;
    for cell in 0..32 * 32 * 32 {
        let centre =
            (Vec3::from([cell % 32, cell / 32 % 32, cell / 1024].map(|n| n as f32)) + 0.5) * gas.cell_size() - 1.0;
        let across = |axis: Vec3| {
            (gas.velocity_at(centre + axis * gas.cell_size() / 2.0)
                - gas.velocity_at(centre - axis * gas.cell_size() / 2.0))
            .dot(axis)
        };
        let flows = Vec3::from(Vec3::AXES.map(across));
        divergence += flows.element_sum() * flows.element_sum();
        shear += flows.length_squared();
    }
    assert!((divergence / shear).sqrt() < 1e-3, "{}", (divergence / shear).sqrt());
    assert!(gas.velocity_at(Vec3::ZERO) == Vec3::ZERO && gas.temperature_at(Vec3::new(0.33, 0.0, 0.0)) > 5.0);
}

#[test]
fn a_gas_comes_up_to_the_speed_of_a_wind() {
    let mut rig = rig(Matter::Gas(Gas::new(cube(1.0), 9).unwrap()));
    rig.run(&falling().with_force(Drag::linear(1.0).in_wind(Vec3::X * 2.0)), 240);
    assert_close(
        rig.simulation.gas(rig.system).unwrap().velocity_at(Vec3::ZERO),
        Vec3::X * 2.0 * (1.0 - libm::expf(-1.0)),
        0.02,
    );
}

#[test]
fn what_cannot_be_made_is_refused() {
    assert!(matches!(SoftBody::new(Mesh::plane(anim_math::Vec2::ONE).into()), Err(MatterError::NotClosed { .. })));
    assert!(matches!(Liquid::new(1e-3).unwrap().with_block(cube(0.5)), Err(MatterError::TooManyParticles { .. })));
    assert!(matches!(Gas::new(cube(1.0), 1000), Err(MatterError::TooManyCells { .. })));
    assert!(matches!(Cloth::grid(Vec3::ZERO, [Vec3::X; 2], [4, 4]), Err(MatterError::NotPositive { .. })));
    assert_eq!(sheet(4, &[]).pin(16, None), Err(MatterError::NoSuchVertex { vertex: 16, count: 16 }));
}

#[test]
fn drag_calms_a_light_strand() {
    for air in [Drag::linear(1.0).in_wind(Vec3::X), Drag::linear(0.03)] {
        let mut rig = rig(Matter::Strand(Strand::new(Vec3::ZERO, Vec3::X, 1.0, 10, 0.005).unwrap()));
        rig.run(&falling().with_force(air), 2400).iter().for_each(|link| assert_close(link.velocity, Vec3::ZERO, 0.01));
    }
}
