//! Taking a walk that was made on a flat floor along a path, and over a ground.
//!
//! The body is carried from its own route to the path by a motion that changes all the time. A planted foot is carried by one
//! rigid motion, that of the middle of its plant, so it is exactly as still as it was. In a step it goes from one such motion to
//! the next, and the leg follows by inverse kinematics. No frame depends on the one before.

use anim_math::{Placement, Rotation, Transform, Vec3};

use crate::anatomy::{Feet, Rig, smoothed};
use crate::edit::ease;
use crate::ik::{Foothold, stand_on};
use crate::{Clip, JointId, Path, Skeleton};

/// The seconds to each side over which the hips' sway is told from their travel.
const SWAY: f64 = 0.8;

/// A figure that goes slower than this many legs a second is standing, and keeps its heading.
const SLOWEST: f32 = 0.15;

/// A foot that is off the ground for more seconds than this goes with the body in between, and takes a third as long to get there.
const LONGEST_STEP: f64 = 1.2;

/// How far from the middle of a foot the slope is felt, in legs, and the tangent of the steepest that a foot takes.
const SOLE: f32 = 0.1;
const STEEPEST: f32 = 0.8;

/// Where a figure walks, in the frame that its clip is in.
#[derive(Clone, Copy)]
pub struct Terrain<'a> {
    /// With none, it keeps its own route.
    pub path: Option<&'a Path>,
    /// The height of the ground above or below a point, if there is any there. With none, that of the path is taken.
    pub ground: &'a dyn Fn(Vec3) -> Option<f32>,
}

/// How a clip travels, and when each of its feet is planted. Y is up.
#[derive(Clone, Debug)]
pub struct Gait {
    hips: JointId,
    leg: f32,
    frame_time: f64,
    /// One for each frame.
    marks: Vec<Mark>,
    legs: Vec<Leg>,
}

/// Where a figure is on its own route.
#[derive(Clone, Copy, Debug)]
struct Mark {
    place: Vec3,
    heading: Vec3,
    travelled: f64,
}

#[derive(Clone, Debug)]
struct Leg {
    joints: [JointId; 3],
    plants: Vec<Plant>,
}

#[derive(Clone, Copy, Debug)]
struct Plant {
    seconds: [f64; 2],
    /// The point of the floor that is under it.
    place: Vec3,
}

fn level(point: Vec3) -> Vec3 {
    point.with_y(0.0)
}

impl Gait {
    /// The clip's floor is at height 0. A figure with no legs is only carried along. None if it has no joints.
    pub fn new(skeleton: &Skeleton, clip: &Clip) -> Option<Self> {
        let frame_time = clip.frame_time();
        let feet = Feet::new(&Rig::new(skeleton, clip), Vec3::Y);
        let hips = feet.as_ref().map(|feet| feet.hips).or(clip.carrier(skeleton)).or(skeleton.roots().next())?;
        let leg = feet.as_ref().map_or(0.0, |feet| feet.leg);
        let route: Vec<Vec3> =
            clip.times().map(|time| level(skeleton.placement(&clip.pose(skeleton, time), hips).position())).collect();
        let legs = feet.iter().flat_map(|feet| &feet.feet).map(|foot| {
            let plant = |frames: &std::ops::Range<usize>| Plant {
                seconds: [frames.start, frames.end - 1].map(|frame| frame as f64 * frame_time),
                place: level(foot.middles[frames.start.midpoint(frames.end - 1)]),
            };
            Leg { joints: foot.limb, plants: foot.plants.iter().map(plant).collect() }
        });
        let marks = marks(&smoothed(&route, (SWAY / frame_time) as usize), SLOWEST * leg * frame_time as f32);
        Some(Self { hips, leg, frame_time, marks, legs: legs.collect() })
    }

    /// Moves the local `pose`, which is the clip's at `seconds` or near it, onto a terrain.
    pub fn walk(&self, skeleton: &Skeleton, pose: &mut [Transform], seconds: f64, terrain: Terrain<'_>) {
        let (body, center) = self.carriage(seconds, terrain);
        let airborne = lifted(body, (terrain.ground)(center).unwrap_or(center.y));
        let ankles: Vec<Placement> = self.legs.iter().map(|leg| skeleton.placement(pose, leg.joints[2])).collect();
        let feet: Vec<Transform> = self
            .legs
            .iter()
            .zip(&ankles)
            .map(|(leg, ankle)| self.foot(leg, ankle, seconds, airborne, terrain))
            .collect();
        let lifts: Vec<f32> =
            feet.iter().zip(&ankles).map(|(foot, ankle)| foot.translation.y - ankle.position().y).collect();
        let motion = match lifts[..] {
            [left, right] => lifted(body, left.midpoint(right)),
            [left, right, front_left, front_right] => {
                // A back slopes from the hind legs to the front ones.
                let top = |first: usize| {
                    [first, first + 1].map(|leg| skeleton.placement(pose, self.legs[leg].joints[0]).position())
                };
                let [rear, front] = [top(0), top(2)].map(|[left, right]| body.transform_point(left.midpoint(right)));
                let rise = Vec3::Y * (front_left.midpoint(front_right) - left.midpoint(right));
                let pitch = Rotation::between(
                    (front - rear).normalize_or(Vec3::Z),
                    (front + rise - rear).normalize_or(Vec3::Z),
                );
                lifted(turned_about(body, rear, pitch), left.midpoint(right))
            }
            _ => airborne,
        };
        skeleton.carry(pose, self.hips, &motion);
        let across = |legs: &[Leg]| {
            skeleton.placement(pose, legs[0].joints[0]).position()
                - skeleton.placement(pose, legs[1].joints[0]).position()
        };
        let knee = self.legs.get(..2).map(|legs| across(legs).cross(Vec3::Y).normalize_or_zero()).unwrap_or_default();
        // Only a person's knees are known to go forwards.
        let knee = if self.legs.len() == 2 { knee } else { Vec3::ZERO };
        let foothold = |(leg, foot): (&Leg, Transform)| Foothold {
            leg: leg.joints,
            place: foot.translation,
            rotation: foot.rotation,
            knee,
        };
        stand_on(skeleton, pose, self.hips, Vec3::Y, &self.legs.iter().zip(feet).map(foothold).collect::<Vec<_>>());
    }

    /// The level motion from its own route to the path at a time, and the point of the path that it is at.
    fn carriage(&self, seconds: f64, terrain: Terrain<'_>) -> (Transform, Vec3) {
        let place = (seconds / self.frame_time).clamp(0.0, (self.marks.len() - 1) as f64);
        let [from, to] =
            [place as usize, (place as usize + 1).min(self.marks.len() - 1)].map(|frame| self.marks[frame]);
        let own = from.place.lerp(to.place, place.fract() as f32);
        let Some(path) = terrain.path else { return (Transform::IDENTITY, own) };
        let heading = from.heading.lerp(to.heading, place.fract() as f32);
        let (point, way) = path.at(from.travelled + (to.travelled - from.travelled) * place.fract());
        let rotation = Rotation::from_axis_angle(Vec3::Y, libm::atan2f(heading.cross(way).y, heading.dot(way)));
        (Transform { translation: level(point) - rotation * own, rotation, scale: Vec3::ONE }, point)
    }

    /// The motion that puts a plant on the ground, at its slope.
    fn footing(&self, plant: &Plant, terrain: Terrain<'_>) -> Transform {
        let seconds = plant.seconds[0].midpoint(plant.seconds[1]);
        let (carriage, center) = self.carriage(seconds, terrain);
        let place = carriage.transform_point(plant.place);
        let rise = |point: Vec3| {
            let way = terrain.path.map_or(Vec3::ZERO, |path| {
                path.at(self.marks[((seconds / self.frame_time) as usize).min(self.marks.len() - 1)].travelled).1
            });
            center.y + way.y * level(point - center).dot(way) / level(way).length_squared().max(0.1)
        };
        let height = |point: Vec3| (terrain.ground)(point.with_y(center.y)).unwrap_or_else(|| rise(point));
        let middle = height(place);
        // The gentler side, so that a foot beside the edge of a stair stays level.
        let slope = |way: Vec3| {
            let [ahead, behind] = [1.0, -1.0]
                .map(|side| (height(place + way * (side * SOLE * self.leg)) - middle) / (side * SOLE * self.leg));
            if ahead * behind > 0.0 { ahead.abs().min(behind.abs()).min(STEEPEST).copysign(ahead) } else { 0.0 }
        };
        let normal = Vec3::new(-slope(Vec3::X), 1.0, -slope(Vec3::Z)).normalize();
        lifted(turned_about(carriage, place, Rotation::between(Vec3::Y, normal)), middle)
    }

    /// Where an `ankle` goes. One that is long off the ground takes the body's motion, `airborne`.
    fn foot(&self, leg: &Leg, ankle: &Placement, seconds: f64, airborne: Transform, terrain: Terrain<'_>) -> Transform {
        let by = |motion: Transform| Transform {
            translation: motion.transform_point(ankle.position()),
            rotation: motion.rotation * ankle.rotation,
            scale: Vec3::ONE,
        };
        let on = |plant: &Plant| by(self.footing(plant, terrain));
        let next = leg.plants.partition_point(|plant| plant.seconds[1] < seconds);
        match (next.checked_sub(1).map(|last| &leg.plants[last]), leg.plants.get(next)) {
            (_, Some(plant)) if plant.seconds[0] <= seconds || (next == 0 && plant.seconds[0] == 0.0) => on(plant),
            (Some(last), Some(next)) if next.seconds[0] - last.seconds[1] <= LONGEST_STEP => {
                let share = ease((seconds - last.seconds[1]) / (next.seconds[0] - last.seconds[1]));
                let footings = [last, next].map(|plant| self.footing(plant, terrain));
                let ends = [footings[0].transform_point(last.place), footings[1].transform_point(next.place)];
                lifted(by(footings[0]).interpolate(&by(footings[1]), share), hurdle(ends, terrain) * arch(share))
            }
            (last, next) => {
                let ends = last
                    .map(|plant| (plant, plant.seconds[1]))
                    .into_iter()
                    .chain(next.map(|plant| (plant, plant.seconds[0])));
                let hold = |time: f64| 1.0 - ease(3.0 * (seconds - time).abs() / LONGEST_STEP);
                ends.filter(|end| hold(end.1) > 0.0)
                    .fold(by(airborne), |foot, (plant, time)| foot.interpolate(&on(plant), hold(time)))
            }
        }
    }
}

/// From 0 at each end of a step to 1 in its middle.
fn arch(share: f32) -> f32 {
    2.0 * (share * (1.0 - share)).max(0.0).sqrt()
}

/// The height of the [`arch`] that clears the ground between two points of it. It is one for a whole step, so that the edge
/// of a stair makes no jump.
fn hurdle([from, to]: [Vec3; 2], terrain: Terrain<'_>) -> f32 {
    let needed = |share: f32| {
        let point = from.lerp(to, share);
        (terrain.ground)(point).map_or(0.0, |ground| (ground - point.y) / arch(share))
    };
    (1..8u8).map(|eighth| needed(f32::from(eighth) / 8.0)).fold(0.0, f32::max)
}

fn lifted(motion: Transform, height: f32) -> Transform {
    Transform { translation: motion.translation + Vec3::Y * height, ..motion }
}

/// `motion`, and then a `turn` about a `pivot`.
fn turned_about(motion: Transform, pivot: Vec3, turn: Rotation) -> Transform {
    Transform { translation: pivot + turn * (motion.translation - pivot), rotation: turn * motion.rotation, ..motion }
}

/// The marks of a smooth `route`. Where a frame's step is under `slowest`, the heading is that of the frames around.
fn marks(route: &[Vec3], slowest: f32) -> Vec<Mark> {
    let steps: Vec<Vec3> = route.windows(2).map(|pair| pair[1] - pair[0]).collect();
    let is_quick = |step: &Vec3| step.length() > slowest;
    let mut heading = steps.iter().find(|step| is_quick(step)).map_or(Vec3::Z, |step| step.normalize());
    let mut travelled = 0.0;
    let mark = |(frame, &place): (usize, &Vec3)| {
        if let Some(step) = frame.checked_sub(1).map(|before| steps[before]) {
            let sureness = if slowest > 0.0 { (step.length() / slowest - 1.0).clamp(0.0, 1.0) } else { 1.0 };
            heading = heading.lerp(step.normalize_or(heading), sureness).normalize_or(heading);
            travelled += f64::from(step.dot(heading));
        }
        Mark { place, heading, travelled }
    };
    route.iter().enumerate().map(mark).collect()
}
