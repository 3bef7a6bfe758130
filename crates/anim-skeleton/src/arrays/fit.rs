//! Rotations from positions.
//!
//! Bones get their median lengths. From the root down, each joint is then turned so that its children come nearest to their
//! places: Wahba's problem (1965), by Gauss-Newton steps. Each aims from where the joints above have put it, so errors do not add
//! up along a limb. A joint with one child is free to twist: it twists as little as it can, but for a thigh or an upper arm,
//! which twists so that its knee or its elbow is a hinge.

use anim_math::{Mat3, Rotation, Transform, Vec3};

use super::Layout;
use crate::anatomy::Humanoid;
use crate::{Clip, JointId, Model, Rig, Skeleton};

/// Children fix a joint's twist if one lies this share of the longest's length off that one's line.
const OFF_LINE: f32 = 0.1;

/// A bone of less than this share of the longest has no length.
const SHORT: f32 = 1e-4;

/// A limb's plane counts from the first of these bends, and wholly from the second; in radians.
const BENDS: [f32; 2] = [0.1, 0.5];

/// A twist counts wholly up to the first of these, and not from the second, where the limb is more likely bent backwards.
const TWISTS: [f32; 2] = [1.7, 2.6];

/// A motion that was fitted to positions, and how near it came.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Fitted {
    /// A skeleton whose joints are unturned at rest, and one clip.
    pub model: Model,
    /// The mean distance of a joint from its place, and the greatest.
    pub misses: [f32; 2],
    /// The length of its longest bone.
    pub longest: f32,
}

/// The lists are by joint, and then by frame.
struct Fitting<'a> {
    skeleton: &'a Skeleton,
    targets: Vec<Vec<Vec3>>,
    /// From each joint's parent, at rest.
    offsets: Vec<Vec3>,
    longest: f32,
    /// In the world, for the joints that have been fitted.
    positions: Vec<Vec<Vec3>>,
    rotations: Vec<Vec<Rotation>>,
}

impl Layout {
    /// The motion of rigid bones that brings its joints nearest to these `positions` in the world. Where it has no shape of
    /// its own, the first frame is the rest pose.
    pub fn fit(&self, positions: &[Vec3], frame_time: f64) -> Fitted {
        let mut fitting = Fitting::new(self, positions);
        let still = Clip::record(&fitting.plain(self), 1.0, 1, |_, _| ());
        let limbs: Vec<_> = Humanoid::find(&Rig::new(&fitting.plain(self), &still))
            .iter()
            .flat_map(|body| body.pairs())
            .flatten()
            .collect();
        for joint in self.skeleton.ids() {
            fitting.place(joint);
            fitting.turn(joint);
            if fitting.reshape(joint) {
                fitting.turn(joint);
            } else if let Some(limb) = limbs.iter().find(|limb| limb[0] == joint) {
                fitting.twist(*limb);
            }
        }
        let parent_of = |joint: JointId| self.skeleton.joints()[joint.index()].parent;
        let local = |frame: usize, joint: JointId| {
            let rotation = fitting.rotations[joint.index()][frame];
            let (translation, rotation) = match parent_of(joint) {
                Some(parent) => {
                    (fitting.offsets[joint.index()], fitting.rotations[parent.index()][frame].inverse() * rotation)
                }
                None => (fitting.positions[joint.index()][frame], rotation),
            };
            Transform { translation, rotation: rotation.normalized(), scale: Vec3::ONE }
        };
        let frames = 0..positions.len() / self.listed.len();
        let transforms: Vec<Transform> =
            frames.flat_map(|frame| self.listed.iter().map(move |&joint| local(frame, joint))).collect();
        let misses = || {
            fitting
                .positions
                .iter()
                .flatten()
                .zip(fitting.targets.iter().flatten())
                .map(|(own, target)| own.distance(*target))
        };
        Fitted {
            model: Self { skeleton: fitting.plain(self), has_shape: true, ..self.clone() }
                .of_local(&transforms, frame_time),
            misses: [
                (misses().map(f64::from).sum::<f64>() / positions.len() as f64) as f32,
                misses().fold(0.0, f32::max),
            ],
            longest: fitting.longest,
        }
    }
}

impl<'a> Fitting<'a> {
    fn new(layout: &'a Layout, positions: &[Vec3]) -> Self {
        let count = layout.listed.len();
        let mut targets = vec![Vec::new(); count];
        for (column, joint) in layout.listed.iter().enumerate() {
            targets[joint.index()] = positions[column..].iter().step_by(count).copied().collect();
        }
        let rest = layout.rest_in_world();
        let offset = |(index, joint): (usize, &crate::Joint)| {
            let Some(parent) = joint.parent.map(JointId::index) else { return Vec3::ZERO };
            let bones = || targets[index].iter().zip(&targets[parent]).map(|(own, above): (&Vec3, &Vec3)| own - above);
            let mut lengths: Vec<f32> = bones().map(Vec3::length).collect();
            let middle = lengths.len() / 2;
            let way = (rest[index].position() - rest[parent].position())
                .try_normalize()
                .or_else(|| bones().find_map(Vec3::try_normalize));
            way.unwrap_or_default() * *lengths.select_nth_unstable_by(middle, f32::total_cmp).1
        };
        let offsets: Vec<Vec3> = layout.skeleton.joints().iter().enumerate().map(offset).collect();
        let longest = offsets.iter().map(|offset| offset.length()).fold(0.0, f32::max);
        Self { skeleton: &layout.skeleton, targets, offsets, longest, positions: Vec::new(), rotations: Vec::new() }
    }

    /// The layout's skeleton with these offsets, and with no joint turned at rest.
    fn plain(&self, layout: &Layout) -> Skeleton {
        let rest = layout.rest_in_world();
        let mut skeleton = self.skeleton.clone();
        for id in self.skeleton.ids() {
            let joint = skeleton.joint_mut(id);
            let length =
                joint.parent.map(|parent| rest[parent.index()].position().distance(rest[id.index()].position()));
            let growth = length.map(|length| self.offsets[id.index()].length() / length).filter(|own| own.is_finite());
            joint.tip = joint.tip.map(|tip| rest[id.index()].affine.transform_vector3(tip) * growth.unwrap_or(1.0));
            joint.rest = Transform::from_translation(self.offsets[id.index()]);
        }
        skeleton
    }

    fn parent(&self, joint: JointId) -> Option<usize> {
        self.skeleton.joints()[joint.index()].parent.map(JointId::index)
    }

    fn place(&mut self, joint: JointId) {
        let offset = self.offsets[joint.index()];
        self.positions.push(match self.parent(joint) {
            Some(parent) => self.positions[parent]
                .iter()
                .zip(&self.rotations[parent])
                .map(|(at, turn)| at + *turn * offset)
                .collect(),
            None => self.targets[joint.index()].clone(),
        });
        self.rotations.push(Vec::new());
    }

    /// The joints that show how `joint` is turned: its children, and theirs where they lie on it. The farthest comes first.
    fn guides(&self, joint: JointId) -> Vec<usize> {
        let mut guides = Vec::new();
        let mut waiting = self.skeleton.children(joint).to_vec();
        while let Some(child) = waiting.pop() {
            if self.offsets[child.index()].length() > SHORT * self.longest {
                guides.push(child.index());
            } else {
                waiting.extend(self.skeleton.children(child));
            }
        }
        guides.sort_by(|&a, &b| self.offsets[b].length_squared().total_cmp(&self.offsets[a].length_squared()));
        guides
    }

    fn turn(&mut self, joint: JointId) {
        let guides = self.guides(joint);
        let mut rotations = Vec::<Rotation>::new();
        let mut pairs = Vec::new();
        for (frame, origin) in self.positions[joint.index()].iter().enumerate() {
            pairs.clear();
            pairs.extend(guides.iter().map(|&guide| (self.offsets[guide], self.targets[guide][frame] - origin)));
            let start = self.parent(joint).map(|parent| self.rotations[parent][frame]).or(rotations.last().copied());
            rotations.push(aligned(start.unwrap_or_default(), &pairs));
        }
        self.rotations[joint.index()] = rotations;
    }

    /// Gives the children of a fork their mean places in its frame, and says whether it is one.
    fn reshape(&mut self, joint: JointId) -> bool {
        let children = self.skeleton.children(joint);
        for child in children.iter().filter(|_| children.len() > 1) {
            let frames = self.rotations[joint.index()]
                .iter()
                .zip(&self.targets[joint.index()])
                .zip(&self.targets[child.index()]);
            let seen = frames.map(|((turn, origin), target)| (turn.inverse() * (target - origin)).as_dvec3());
            let way = seen.sum::<anim_math::DVec3>().normalize_or_zero().as_vec3();
            self.offsets[child.index()] = way * self.offsets[child.index()].length();
        }
        children.len() > 1
    }

    /// Twists the top of a limb so that the limb bends about one axis of it: that about which it bends in the mean.
    fn twist(&mut self, limb: [JointId; 3]) {
        let [top, middle, end] = limb.map(JointId::index);
        let Some(along) = self.offsets[middle].try_normalize().filter(|_| self.parent(limb[1]) == Some(top)) else {
            return;
        };
        let bend = |(frame, rotation): (usize, &Rotation)| {
            let lower =
                rotation.inverse() * (self.targets[end][frame] - self.targets[middle][frame]).normalize_or_zero();
            (along.cross(lower), libm::acosf(along.dot(lower).clamp(-1.0, 1.0)))
        };
        let bends: Vec<(Vec3, f32)> = self.rotations[top].iter().enumerate().map(bend).collect();
        let Some(hinge) = bends.iter().map(|bend| bend.0).sum::<Vec3>().try_normalize() else { return };
        for (rotation, (axis, angle)) in self.rotations[top].iter_mut().zip(bends) {
            let twist = angle_about(along, hinge, axis);
            *rotation = *rotation
                * Rotation::from_axis_angle(along, twist * ramp(BENDS, angle) * (1.0 - ramp(TWISTS, twist.abs())));
        }
    }
}

fn ramp([from, to]: [f32; 2], value: f32) -> f32 {
    let share = ((value - from) / (to - from)).clamp(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}

/// The turn about a unit `axis` from one vector to another, as seen along it.
fn angle_about(axis: Vec3, from: Vec3, to: Vec3) -> f32 {
    libm::atan2f(axis.dot(from.cross(to)), from.dot(to) - from.dot(axis) * to.dot(axis))
}

/// The rotation that takes the first of each of `pairs` nearest to the second. What they leave free is as in `start`.
fn aligned(start: Rotation, pairs: &[(Vec3, Vec3)]) -> Rotation {
    let Some(&(longest, target)) = pairs.first() else { return start };
    let Some((from, to)) = (start * longest).try_normalize().zip(target.try_normalize()) else { return start };
    let swung = (Rotation::between(from, to) * start).normalized();
    let off_line = |pair: &&(Vec3, Vec3)| pair.0.reject_from(longest).length();
    let widest = pairs.iter().max_by(|a, b| off_line(a).total_cmp(&off_line(b)));
    let Some(&(wide, target)) = widest.filter(|pair| off_line(pair) > OFF_LINE * longest.length()) else {
        return swung;
    };
    let mut rotation = Rotation::from_axis_angle(to, angle_about(to, swung * wide, target)) * swung;
    for _ in 0..3 {
        // A small turn w moves s by w × s, so the least squares are at Σ (|s|² I - s sᵀ) w = Σ s × t.
        let mut inertia = Mat3::ZERO;
        let mut torque = Vec3::ZERO;
        for &(source, target) in pairs {
            let [source, target] = [rotation * source, target].map(|own| own / longest.length());
            inertia += Mat3::IDENTITY * source.length_squared()
                - Mat3::from_cols(source * source.x, source * source.y, source * source.z);
            torque += source.cross(target);
        }
        rotation =
            (Rotation::from_scaled_axis((inertia.inverse() * torque).clamp_length_max(0.5)) * rotation).normalized();
    }
    rotation
}
