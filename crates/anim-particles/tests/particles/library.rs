use anim_math::{Random, Transform};
use anim_particles::*;

use crate::support::*;

#[test]
fn uneven_frames_take_the_same_steps_and_a_spike_is_capped() {
    let start = [Particle::new(Vec3::ZERO, Vec3::X)];
    let mut rig = Rig::new(System::default(), start);
    let frames = [0.016, 0.0, 0.001, 0.083, -1.0, f64::NAN, 100.0];
    assert_eq!(frames.map(|seconds| rig.simulation.update(&falling(), seconds).unwrap()), [3, 0, 1, 20, 0, 0, 60]);
    assert_eq!(rig.run(&falling(), 0), Rig::new(System::default(), start).run(&falling(), 84));
}

#[test]
fn an_update_spreads_an_emitters_motion_over_its_steps_and_loses_no_burst() {
    let mut rig = Rig::new(System::default(), []);
    let mut emitter = Emitter::new(rig.system);
    emitter.bursts.push(Burst::new(0.0, 3));
    assert_eq!(rig.simulation.update(&Surroundings::default().with_emitter(emitter.clone()), 0.0), Ok(0));
    (emitter.bursts, emitter.rate, emitter.inherit) = (Vec::new(), 100.0, 0.0);
    emitter.motion = Motion::between(Transform::IDENTITY, Transform::from_translation(Vec3::X));
    rig.simulation.update(&Surroundings::default().with_emitter(emitter), 0.1).unwrap();
    let particles = rig.run(&falling(), 0);
    assert_eq!(particles.len(), 13);
    particles.iter().for_each(|particle| assert_near(particle.position.x, 10.0 * particle.birth as f32, 1e-5));
}

#[test]
fn a_users_column_follows_its_particles_through_sorting_and_killing() {
    let mut rig = Rig::new(System::colliding(), lattice(&mut Random::new(1), 500, 0.03, 1.0));
    let particles = rig.simulation.particles_mut(rig.system);
    let tag = particles.add_column();
    particles.column_mut(tag).iter_mut().zip(0u16..).for_each(|(tag, id)| *tag = id.into());
    rig.run(&falling(), 20);
    let particles = rig.simulation.particles_mut(rig.system);
    assert!(particles.kill(ParticleId(7)) && !particles.kill(ParticleId(7)));
    particles.retain(|id, _| id.0 < 400);
    rig.run(&falling(), 20);
    let particles = rig.simulation.particles(rig.system);
    assert_eq!((particles.len(), particles.get(ParticleId(7))), (399, None));
    assert!(particles.ids().iter().zip(particles.column(tag)).all(|(id, &tag)| id.0 as f32 == tag));
}

#[test]
fn a_damaged_or_foreign_checkpoint_is_refused_and_changes_nothing() {
    let mut rig = Rig::new(System::colliding(), lattice(&mut Random::new(1), 50, 0.03, 1.0));
    let (good, before) = (rig.simulation.checkpoint(), rig.run(&falling(), 5));
    let mut damaged = good.clone();
    damaged[100] ^= 1;
    for bad in [&damaged[..], &good[..good.len() - 1], &[], &Rig::new(System::default(), []).simulation.checkpoint()] {
        assert!(rig.simulation.restore(bad).is_err());
    }
    assert_eq!(rig.run(&falling(), 0), before);
}
