//! What the engine allocates. The counter sees one thread, so the work is done in a pool of one.

use allocation_counter::{AllocationInfo, measure};
use anim_particles::{
    Collider, Emitter, Event, Force, Material, Shape, Simulation, Surroundings, System, Trigger, Vec3,
};
use anim_workloads::Workload;

fn alone<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap().install(work)
}

#[test]
fn a_steady_step_of_particles_allocates_nothing() {
    for &workload in Workload::ALL.iter().filter(|workload| !workload.is_matter() && !workload.is_coupled()) {
        let counted = alone(|| {
            let mut run = workload.start(4000);
            run.time(workload.steps() * 4, 4);
            measure(|| {
                run.time(workload.steps().min(60), 4);
            })
        });
        assert_eq!(counted.count_total, 0, "{}", workload.name());
    }
}

#[test]
fn a_game_loop_with_triggers_and_colliding_births_allocates_nothing() {
    let mut simulation = Simulation::new(240);
    let [grains, dust] = [System::colliding(), System::default()].map(|system| simulation.add_system(system));
    let mut spout = Emitter::new(grains);
    let mut puffs = Emitter::new(dust);
    (spout.rate, spout.lifetime, spout.spread, spout.velocity) = (480.0, 1.0..=1.0, 0.7, (Vec3::NEG_Y * 3.0).into());
    (puffs.trigger, puffs.lifetime) = (Some(Trigger::new(grains, Event::Hit, 1)), 0.2..=0.2);
    let floor = Collider::new(Shape::Plane { point: Vec3::NEG_Y, normal: Vec3::Y }, Material::default());
    let world = Surroundings::default().with_force(Force::Gravity(Vec3::NEG_Y * 9.8)).with_collider(floor);
    let world = world.with_emitter(spout).with_emitter(puffs);
    let counted = alone(|| {
        let mut frames = |count| (0..count).for_each(|_| assert_eq!(simulation.update(&world, 1.0 / 60.0), Ok(4)));
        frames(600);
        measure(|| frames(30))
    });
    assert!(!simulation.particles(dust).is_empty());
    assert_eq!(counted.count_total, 0);
}

#[test]
fn memory_is_under_64_bytes_for_a_free_particle_400_for_a_colliding_one_and_450_with_spin() {
    for (workload, count, limit) in
        [(Workload::FountainRk4, 200_000, 64), (Workload::Pile, 20_000, 400), (Workload::RollingPile, 20_000, 450)]
    {
        let AllocationInfo { bytes_max, .. } = alone(|| {
            measure(|| {
                workload.start(count).time(workload.steps(), 120);
            })
        });
        assert!(bytes_max < limit * count as u64, "{}: {} bytes each", workload.name(), bytes_max / count as u64);
    }
}
