//! Any bytes are refused with one of their lines, or give particles with finite numbers.

#![no_main]

use anim_particles::{InitialState, Particle, Vec3};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let text = anim_text::decode(bytes.to_vec());
    match InitialState::from_csv(&text) {
        Ok(state) => {
            let is_finite = |own: Particle| own.position.is_finite() && own.velocity.is_finite() && own.mass > 0.0;
            assert!(state.particles(Particle::new(Vec3::ZERO, Vec3::ZERO)).all(is_finite));
        }
        Err(remark) => assert!((1..=text.lines().count() + 1).contains(&remark.line), "{remark}"),
    }
});
