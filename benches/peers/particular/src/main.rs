//! `particular-peer THETA SOFTENING` reads positions as little-endian `f32` and prints the median seconds of five
//! evaluations of their gravity, tree included. A theta of 0 takes all pairs.

use std::error::Error;
use std::hint::black_box;
use std::io::Read;
use std::time::Instant;

use particular::math::Vec3;
use particular::prelude::*;

fn main() -> Result<(), Box<dyn Error>> {
    let numbers = std::env::args().skip(1).map(|word| word.parse()).collect::<Result<Vec<f32>, _>>()?;
    let [theta, softening] = numbers[..] else { return Err("usage: particular-peer THETA SOFTENING".into()) };
    let mut bytes = Vec::new();
    std::io::stdin().read_to_end(&mut bytes)?;
    let coordinates: Vec<f32> = bytes.as_chunks().0.iter().map(|&word| f32::from_le_bytes(word)).collect();
    let mass = 3.0 / coordinates.len() as f32;
    let bodies: Vec<_> =
        coordinates.as_chunks::<3>().0.iter().map(|&xyz| PointMass::new(Vec3::from(xyz), mass)).collect();
    let evaluate = || -> Vec<Vec3> {
        if theta > 0.0 {
            let tree = ParticleTree::<8, 3, _, _>::from(bodies.as_slice());
            parallel::BarnesHutSoftened { theta, softening }.compute(ParticleSystem::with(&bodies, &tree))
        } else {
            parallel::BruteForceSoftenedSIMD::<8, _> { softening }.compute(bodies.as_slice())
        }
    };
    black_box(evaluate());
    let mut seconds = [(); 5].map(|()| {
        let began = Instant::now();
        black_box(evaluate());
        began.elapsed().as_secs_f64()
    });
    seconds.sort_by(f64::total_cmp);
    println!("{}", seconds[2]);
    Ok(())
}
