//! Cutting a game's frames into steps.
//!
//! A frame is seldom a whole number of steps, so the steps lag the frames by a part of a step. Each step is given the
//! stretch of the frame's motion that has its own times, and so the true velocities. The first also covers the end of
//! the frame before, and starts from where the last step left each thing.

use anim_math::{Bounds, Rotation, Transform};
use bytemuck::{Pod, Zeroable};

use crate::checkpoint::{Reader, Writer};
use crate::{Constraint, Motion, Sampled, Shape, Surroundings, Vec3};

/// After a longer pause the rest is let go, so that one slow frame cannot cause another.
const LONGEST_CATCH_UP: f64 = 0.25;

#[derive(Clone, Debug, Default)]
pub(crate) struct FrameClock {
    /// The part of a step that it has been given but has not taken.
    spare_steps: f64,
    /// A trail for each motion of the last frame's surroundings.
    trails: Vec<Trail>,
    /// The steps of the last frame, and memory for more.
    steps: Vec<Surroundings>,
}

/// Where the last frame left a thing, and where the last step did. Each is a translation, a rotation and a scale.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
struct Trail {
    frame: [f32; 10],
    step: [f32; 10],
}

impl FrameClock {
    /// The steps that have come due after a frame of `seconds` more, without its bursts.
    pub(crate) fn cut(&mut self, frame: &Surroundings, seconds: f64, steps_per_second: u32) -> &[Surroundings] {
        if !(seconds > 0.0 && seconds.is_finite()) {
            return &[];
        }
        let length = seconds * f64::from(steps_per_second);
        let lag = self.spare_steps - (seconds - LONGEST_CATCH_UP).max(0.0) * f64::from(steps_per_second);
        let count = (lag + length + 1e-9) as usize;
        self.spare_steps = lag + length - count as f64;
        let share = |steps: usize| ((steps as f64 - lag) / length) as f32;

        self.steps.resize_with(self.steps.len().max(count), Surroundings::default);
        for (index, step) in self.steps[..count].iter_mut().enumerate() {
            step.become_part_of(frame, share(index), share(index + 1));
        }
        let mut firsts = self.steps[..count].first_mut().into_iter().flat_map(Surroundings::motions_mut);
        for (index, motion) in frame.motions().enumerate() {
            let trail = self.trails.get(index).filter(|trail| lag >= 0.0 && trail.frame == numbers(&motion.0[0]));
            if let (Some(first), Some(trail)) = (firsts.next(), trail) {
                *first = Motion::between(transform(trail.step), first.0[2]);
            }
            let step =
                trail.filter(|_| count == 0).map_or_else(|| numbers(&motion.at(share(count))), |trail| trail.step);
            let trail = Trail { frame: numbers(&motion.0[2]), step };
            self.trails.resize(self.trails.len().max(index + 1), trail);
            self.trails[index] = trail;
        }
        drop(firsts);
        &self.steps[..count]
    }

    pub(crate) fn save(&self, writer: &mut Writer) {
        writer.value(self.spare_steps);
        writer.list(&self.trails);
    }

    pub(crate) fn restored(reader: &mut Reader<'_>) -> Option<Self> {
        Some(Self { spare_steps: reader.value()?, trails: reader.list()?, steps: Vec::new() })
    }
}

fn numbers(place: &Transform) -> [f32; 10] {
    let Transform { translation: t, scale: s, .. } = place;
    let [x, y, z, w] = place.rotation.to_xyzw();
    [t.x, t.y, t.z, x, y, z, w, s.x, s.y, s.z]
}

fn transform([tx, ty, tz, x, y, z, w, sx, sy, sz]: [f32; 10]) -> Transform {
    let rotation = Rotation::from_xyzw_or_identity([x, y, z, w]);
    Transform { translation: Vec3::new(tx, ty, tz), rotation, scale: Vec3::new(sx, sy, sz) }
}

impl Surroundings {
    /// Everything that moves as a frame. Those that stand still are among them.
    fn motions(&self) -> impl Iterator<Item = &Motion> {
        let emitters = self.emitters.iter().map(|emitter| &emitter.motion);
        self.anchors.iter().chain(emitters).chain(self.colliders.iter().map(|collider| &collider.what.motion))
    }

    fn motions_mut(&mut self) -> impl Iterator<Item = &mut Motion> {
        let emitters = self.emitters.iter_mut().map(|emitter| &mut emitter.motion);
        self.anchors
            .iter_mut()
            .chain(emitters)
            .chain(self.colliders.iter_mut().map(|collider| &mut collider.what.motion))
    }

    /// Becomes the part of `whole` from one share of its time to another, without its bursts, and keeps its memory.
    fn become_part_of(&mut self, whole: &Self, from: f32, to: f32) {
        let Self { forces, colliders, constraints, emitters, materials, substances, anchors, heaters, bodies: _ } =
            whole;
        self.forces.clone_from(forces);
        self.colliders.clone_from(colliders);
        self.constraints.clone_from(constraints);
        self.emitters.clone_from(emitters);
        self.materials.clone_from(materials);
        self.substances.clone_from(substances);
        self.anchors.clone_from(anchors);
        self.heaters.clone_from(heaters);
        let shares = [from, from.midpoint(to), to];
        self.motions_mut().for_each(|motion| *motion = motion.part(from, to));
        for (force, whole) in self.forces.iter_mut().zip(forces) {
            force.what = Sampled(shares.map(|share| whole.what.0[((2.0 * share).round() as usize).min(2)].clone()));
        }
        for emitter in &mut self.emitters {
            emitter.velocity = Sampled(shares.map(|share| emitter.velocity.at(share)));
            emitter.bursts.clear();
        }
        for collider in &mut self.colliders {
            collider.what.shape = Sampled(shares.map(|share| shape_at(&collider.what.shape, share)));
        }
        for constraint in &mut self.constraints {
            let Constraint::Sphere { center, .. } = &mut constraint.what;
            *center = Sampled(shares.map(|share| center.at(share)));
        }
    }
}

/// A shape's dimensions go in straight lines from sample to sample, and on past the first.
fn shape_at(Sampled([start, middle, end]): &Sampled<Shape>, share: f32) -> Shape {
    let (from, to, share) = if share < 0.5 { (start, middle, 2.0 * share) } else { (middle, end, 2.0 * share - 1.0) };
    let mix = |from: Vec3, to: Vec3| from + (to - from) * share;
    let mut shape = from.clone();
    match (&mut shape, to) {
        (Shape::Plane { point, normal }, Shape::Plane { point: last_point, normal: last_normal }) => {
            *point = mix(*point, *last_point);
            *normal = mix(*normal, *last_normal);
        }
        (Shape::Sphere { center, radius }, Shape::Sphere { center: last_center, radius: last_radius }) => {
            *center = mix(*center, *last_center);
            *radius = *radius + (last_radius - *radius) * share;
        }
        (
            Shape::Capsule { ends, radius } | Shape::Cylinder { ends, radius } | Shape::Drum { ends, radius },
            Shape::Capsule { ends: last, radius: last_radius }
            | Shape::Cylinder { ends: last, radius: last_radius }
            | Shape::Drum { ends: last, radius: last_radius },
        ) => {
            (*ends, *radius) =
                ([mix(ends[0], last[0]), mix(ends[1], last[1])], *radius + (last_radius - *radius) * share)
        }
        (Shape::Box(bounds) | Shape::Room(bounds), Shape::Box(last) | Shape::Room(last)) => {
            *bounds = Bounds { min: mix(bounds.min, last.min), max: mix(bounds.max, last.max) };
        }
        _ => {}
    }
    shape
}
