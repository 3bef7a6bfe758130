//! The scene's gravity and colliders, as a solver meets them.

use anim_math::{Content, DVec3};
use anim_model::inputs::Ambient;
use anim_model::{Model, Result};
use anim_particles::Surface;
use anim_skeleton::JointId;
use anim_spacetime::{Clearance, World};

/// Samples in a second, and in all.
const RATE: f64 = 240.0;
const MOST_SAMPLES: f64 = 10_000.0;

/// A mesh has no inside, so it is given this thickness on each side.
const SKIN: f64 = 0.005;

/// The most faces of one collider: a room has six.
const MOST_FACES: usize = 6;

pub(super) struct Stage {
    start: f64,
    interval: f64,
    /// For each sample, its place in `moments`. Most stages never change.
    samples: Vec<usize>,
    moments: Vec<(DVec3, Vec<Surface>)>,
    names: Vec<String>,
    /// A digest of all that it holds.
    pub(super) digest: u128,
}

impl Stage {
    /// What acts on `node` between two times.
    pub(super) fn new(model: &Model, node: JointId, [start, end]: [f64; 2]) -> Result<Self> {
        let count = ((end - start) * RATE).ceil().clamp(1.0, MOST_SAMPLES);
        let mut stage = Self {
            start,
            interval: (end - start) / count,
            samples: Vec::new(),
            moments: Vec::new(),
            names: Vec::new(),
            digest: 0,
        };
        let mut last = None;
        for sample in 0..=count as usize {
            let Ambient { gravity, barriers } = Ambient::of(model, node, start + sample as f64 * stage.interval)?;
            let placed: Vec<_> =
                barriers.iter().map(|own| (&own.collider.shape.0[0], own.collider.motion.0[0])).collect();
            let moment = Some((gravity, placed).content_hash());
            if moment != last {
                stage
                    .moments
                    .push((gravity.as_dvec3(), barriers.iter().map(|own| Surface::of(&own.collider)).collect()));
                stage.names = barriers.iter().map(|own| own.name.to_owned()).collect();
                stage.digest = (stage.digest, sample, moment).content_hash();
                last = moment;
            }
            stage.samples.push(stage.moments.len() - 1);
        }
        Ok(stage)
    }

    fn at(&self, time: f64) -> &(DVec3, Vec<Surface>) {
        &self.moments[self.samples[(((time - self.start) / self.interval + 0.5) as usize).min(self.samples.len() - 1)]]
    }

    /// The name of the collider that an obstacle belongs to.
    pub(super) fn name(&self, obstacle: usize) -> Option<String> {
        self.names.get(obstacle / MOST_FACES).cloned()
    }
}

impl World for Stage {
    fn gravity(&self, time: f64) -> DVec3 {
        self.at(time).0
    }

    fn clearances(&self, point: DVec3, time: f64, reach: f64, visit: &mut dyn FnMut(Clearance)) {
        for (index, surface) in self.at(time).1.iter().enumerate() {
            let skin = if surface.is_thin() { SKIN } else { 0.0 };
            for (face, distance, normal) in surface.clearances(point.as_vec3(), (reach + skin) as f32) {
                let obstacle = index * MOST_FACES + face;
                let distance = f64::from(distance) - skin;
                let mut clearance = Clearance::new(obstacle, distance, normal.as_dvec3());
                clearance.is_endless = surface.is_endless();
                visit(clearance);
            }
        }
    }
}
