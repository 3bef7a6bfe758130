//! The library in a game: a variable frame time, spawning, throwing and killing by id, hits, a column of the game's own,
//! columns borrowed for drawing, and the game's thread pool.

use anim_particles::{Collider, Force, Material, Particle, Shape, Simulation, Surroundings, System, Vec3};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(2).build()?;
    let floor = Collider::new(Shape::Plane { point: Vec3::ZERO, normal: Vec3::Y }, Material::bouncing(0.6));
    let world = Surroundings::default().with_force(Force::Gravity(Vec3::new(0.0, -9.8, 0.0))).with_collider(floor);

    let mut simulation = Simulation::new(240);
    let embers = simulation.add_system(System::colliding().recording_hits());
    let heat = simulation.particles_mut(embers).add_column();
    let mut thrown = std::collections::VecDeque::new();
    let mut loudest = 0f32;

    for frame_time in [0.016, 0.021, 0.009, 0.033].into_iter().cycle().take(200) {
        let id = simulation.spawn(embers, Particle::new(Vec3::Y, Vec3::new(3.0, 4.0, 0.0)))?;
        thrown.push_back(id);
        let particles = simulation.particles_mut(embers);
        let row = particles.row(id).ok_or("it was just spawned")?;
        particles.column_mut(heat)[row] = 1.0;
        particles.column_mut(heat).iter_mut().for_each(|heat| *heat -= 0.5 * frame_time as f32);
        if thrown.len() > 100 {
            particles.kill(thrown.pop_front().ok_or("there are a hundred")?);
        }
        pool.install(|| simulation.update(&world, frame_time))?;

        // The hardest landing of this frame pops back up.
        let hardest = simulation.hits(embers).iter().max_by(|a, b| a.impulse.y.total_cmp(&b.impulse.y)).copied();
        if let Some(hit) = hardest {
            loudest = loudest.max(hit.impulse.length());
            simulation.particles_mut(embers).set_velocity(hit.particle, hit.normal * 3.0);
        }
    }

    let particles = simulation.particles(embers);
    let [x, y, _] = particles.positions();
    let heats = particles.column(heat);
    println!("{} embers; the first is at ({:.2}, {:.2}) with heat {:.2}", particles.len(), x[0], y[0], heats[0]);
    println!("the hardest hit was {loudest:.1} N s");
    Ok(())
}
