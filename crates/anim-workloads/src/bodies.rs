//! Rigid bodies that are dropped into a workload.

use anim_math::{Transform, Vec3};
use anim_particles::{Acting, Affects, Collider, Material, RigidBody, Sampled, Shape, Simulation, Surroundings};
use anim_world::{BodyStart, BodyStep, Control, Part, Pose, Start, Step, World};

use crate::{Run, STABLE, STEPS_PER_SECOND};

/// Bodies that are all alike, with the particles.
#[derive(Debug)]
pub(crate) struct Coupled {
    world: World,
    shape: Shape,
    step: Step,
    pub(crate) are_apart: bool,
}

fn frame(pose: Pose) -> Transform {
    Transform { translation: pose.position, rotation: pose.rotation(), scale: Vec3::ONE }
}

impl Coupled {
    /// One at each of `places`, among the particles, forces and colliders of `run`.
    pub(crate) fn new(shape: Shape, mass: f32, places: impl Iterator<Item = Vec3>, run: &Run) -> Self {
        let surroundings = &run.surroundings;
        let bodies: Vec<_> =
            places.map(|place| BodyStart { frame: Transform::from_translation(place), mass }).collect();
        let release = |&BodyStart { frame, .. }: &BodyStart| {
            let parts = vec![Part { frame: Transform::IDENTITY, shape: shape.clone() }];
            let control = Control::Released { frame, parts, velocity: Vec3::ZERO, spin: Vec3::ZERO };
            BodyStep { material: Material::default(), spin_damping: 0.0, collides: true, control }
        };
        let step = Step {
            time: 0.0,
            bodies: bodies.iter().map(release).collect(),
            forces: surroundings.forces.iter().map(|own| (own.what.0[1].clone(), None)).collect(),
            colliders: surroundings.colliders.iter().map(|own| (own.what.clone(), None)).collect(),
            holders: Vec::new(),
        };
        let start = Start { seconds: 1.0 / STEPS_PER_SECOND as f32, bodies, joints: Vec::new() };
        Self { world: World::new(&start, &step, Some(run.simulation().clone())), shape, step, are_apart: false }
    }

    pub(crate) fn simulation(&self) -> &Simulation {
        self.world.matter().expect("it was made with matter")
    }

    pub(crate) fn step(&mut self, surroundings: &Surroundings) {
        let before = self.world.poses();
        self.world.move_bodies(&self.step).expect(STABLE);
        self.step.bodies.iter_mut().for_each(|body| body.control = Control::Free);
        let body = |(start, end): (Pose, Pose)| {
            let [start, end] = [start, end].map(frame);
            let mut part = Collider::new(self.shape.clone(), Material::default());
            part.motion = Sampled([start, start.interpolate(&end, 0.5), end]);
            let mut body = RigidBody::default();
            body.parts.push(Acting::new(part, Affects::All));
            body
        };
        let mut surroundings = surroundings.clone();
        if !self.are_apart {
            surroundings.bodies = before.into_iter().zip(self.world.poses()).map(body).collect();
        }
        self.world.move_matter(surroundings).expect(STABLE);
    }
}

impl Clone for Coupled {
    fn clone(&self) -> Self {
        let world = self.world.save().and_then(|bytes| World::restore(&bytes, Some(self.simulation().clone())));
        let world = world.expect("a world can be restored");
        Self { world, shape: self.shape.clone(), step: self.step.clone(), are_apart: self.are_apart }
    }
}
