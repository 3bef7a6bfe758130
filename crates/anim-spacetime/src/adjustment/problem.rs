//! An adjustment as least squares.

use anim_math::{Bounds, DVec3, Placement, Vec3};
use anim_skeleton::JointId;

use super::displacement::{SPACING, basis, vector};
use super::{Adjustment, Displacement, Place, TOLERANCE};
use crate::band::{Band, Objective};
use crate::outcome::require;
use crate::{Constraint, SolveError, Violation};

/// A joint is in contact while it is slower than this many of the figure's sizes a second.
const STILL: f32 = 0.12;

/// A move this many seconds from a contact is taken to be of that contact, as is a gap this long in one. The
/// displacement could not change so quickly without throwing the limb.
const NEAR: f64 = 0.1;

/// What a miss of the figure's size weighs, beside a radian of displacement.
const FIRMNESS: f64 = 1000.0;

/// A point of a joint's frame, and where it must be.
struct Target {
    joint: JointId,
    arm: Vec3,
    place: Vec3,
    /// None where it only keeps a tilt or a height, which is not insisted on.
    constraint: Option<Constraint>,
    /// Whether it need only be no lower than that place.
    is_floor: bool,
}

pub(super) struct Problem<'a> {
    task: &'a Adjustment<'a>,
    displacement: Displacement,
    pub(super) size: f32,
    /// The targets of each frame.
    targets: Vec<Vec<Target>>,
    /// The weight of each of a control point's numbers.
    weights: Vec<f64>,
    pub(super) worst: Option<Violation>,
}

impl Adjustment<'_> {
    /// The targets of one joint, by frame.
    fn add_targets(&self, joint: JointId, size: f32, targets: &mut [Vec<Target>]) -> Result<(), SolveError> {
        let path: Vec<Placement> = self.poses.iter().map(|pose| self.skeleton.placement(pose, joint)).collect();
        let last = path.len() - 1;
        let span = (0.03 / self.frame_time).round().max(1.0) as usize;
        let is_still = |frame: usize| {
            let [from, to] = [frame.saturating_sub(span), last.min(frame + span)];
            path[from].position().distance(path[to].position())
                < STILL * size * ((to - from) as f64 * self.frame_time) as f32
        };
        let contacts: Vec<bool> = (0..=last).map(|frame| self.holds.contains(&joint) && is_still(frame)).collect();
        let mut offsets: Vec<_> =
            contacts.iter().map(|&is_held| is_held.then_some((Vec3::ZERO, Constraint::Hold))).collect();
        for own in self.moves.iter().filter(|own| own.joint == joint) {
            let frame = ((own.time / self.frame_time).round() as usize).min(last);
            let offset = match own.place {
                Place::At(place) => place - path[frame].position(),
                Place::By(offset) => offset,
            };
            for other in footprint(&contacts, frame, (NEAR / self.frame_time + 1e-6) as usize) {
                if let Some((earlier, Constraint::Target)) = offsets[other].replace((offset, Constraint::Target))
                    && earlier.distance(offset) > TOLERANCE * size
                {
                    let part = Some(joint.index());
                    let amount = earlier.distance(offset).into();
                    let unmet = Violation { constraint: Constraint::Target, part, time: own.time, amount };
                    return Err(SolveError::Unmet(unmet));
                }
            }
        }
        let heights = path
            .iter()
            .zip(&offsets)
            .map(|(own, offset)| own.position().y + offset.map_or(0.0, |own| own.0.y.min(0.0)));
        let place = Vec3::Y * heights.fold(f32::INFINITY, f32::min);
        let is_held = contacts.contains(&true);
        for frame in (0..=last).filter(|&frame| is_held && offsets[frame].is_none()) {
            targets[frame].push(Target { joint, arm: Vec3::ZERO, place, constraint: None, is_floor: true });
        }
        for (frame, (offset, constraint)) in
            offsets.into_iter().enumerate().filter_map(|(frame, own)| Some((frame, own?)))
        {
            let arms = [Vec3::ZERO, Vec3::X, Vec3::Z]
                .into_iter()
                .take(if contacts[frame] { 3 } else { 1 })
                .map(|arm| arm * 0.02 * size);
            targets[frame].extend(arms.map(|arm| Target {
                joint,
                arm,
                place: path[frame].position() + path[frame].rotation * arm + offset,
                constraint: (arm == Vec3::ZERO).then_some(constraint),
                is_floor: false,
            }));
        }
        Ok(())
    }
}

/// `frame`, and the frames in contact that can be reached from it in hops of at most `near`.
fn footprint(contacts: &[bool], frame: usize, near: usize) -> Vec<usize> {
    let mut frames = vec![frame];
    for way in [-1, 1] {
        let mut from = frame;
        let hop = |from: usize| {
            let ahead = (1..=near.max(usize::from(contacts[from])))
                .map_while(|hop| from.checked_add_signed(way * hop as isize));
            ahead.take_while(|&to| to < contacts.len()).find(|&to| contacts[to])
        };
        while let Some(to) = hop(from) {
            frames.push(to);
            from = to;
        }
    }
    frames
}

impl<'a> Problem<'a> {
    pub(super) fn new(task: &'a Adjustment<'a>, displacement: Displacement) -> Result<Self, SolveError> {
        let skeleton = task.skeleton;
        let mut world = Vec::new();
        skeleton.place(&task.poses[0], &mut world);
        let figure = skeleton.ids().filter(|&joint| skeleton.ancestry(joint).any(|above| above == task.root));
        let size = Bounds::around(figure.map(|joint| world[joint.index()].position())).size().max_element();
        require(size.is_normal(), "the figure has no size")?;
        let mut targets: Vec<Vec<Target>> = task.poses.iter().map(|_| Vec::new()).collect();
        displacement.joints.iter().try_for_each(|&joint| task.add_targets(joint, size, &mut targets))?;

        // A joint is stiffer about an axis that the clip does not use, so that a knee does not bend sideways.
        let mut weights = vec![30.0; 3];
        for joint in &displacement.joints {
            let turns = task.poses.iter().map(|pose| {
                (task.poses[0][joint.index()].rotation.inverse() * pose[joint.index()].rotation).to_scaled_axis()
            });
            let used = Bounds::around(turns).size();
            let is_hinge = used.max_element() > 0.3
                && used.element_sum() < 1.1 * used.max_element()
                && !task.holds.contains(joint);
            let is_inner = skeleton.children(*joint).len() == 1
                && skeleton.joints()[joint.index()].parent.is_some_and(|parent| skeleton.children(parent).len() == 1);
            let usual = if *joint == task.root { 10.0 } else { 1.0 };
            weights.extend(
                used.to_array().map(|own| if is_hinge && is_inner && own < used.max_element() { 100.0 } else { usual }),
            );
        }
        Ok(Self { task, displacement, size, targets, weights, worst: None })
    }

    /// The cost of the displacement and of its second differences.
    fn smallness(&self, unknowns: &[f64], mut band: Option<&mut Band>) -> f64 {
        let width = self.weights.len();
        let ratio = 0.5 * self.task.ease / SPACING;
        let mut sum = 0.0;
        for (index, weight) in self.weights.iter().cycle().take(unknowns.len()).enumerate() {
            let bend = [1.0, -2.0, 1.0].map(|own| own * ratio * ratio);
            for factors in
                [&[1.0][..], &bend].into_iter().filter(|factors| index + (factors.len() - 1) * width < unknowns.len())
            {
                let terms = (index..).step_by(width).zip(factors);
                let value: f64 = terms.clone().map(|(own, factor)| unknowns[own] * factor).sum();
                sum += 0.5 * weight * value * value;
                if let Some(band) = band.as_deref_mut() {
                    for (own, factor) in terms.clone() {
                        band.gradient[own] += weight * value * factor;
                        terms.clone().for_each(|(other, second)| band.add(own, other, weight * factor * second));
                    }
                }
            }
        }
        sum
    }

    /// How a point that hangs from `joint` moves with each number of the displacement, which is given by `vector`.
    fn slopes(&self, world: &[Placement], joint: JointId, point: Vec3, vector: impl Fn(usize) -> Vec3) -> Vec<Vec3> {
        let skeleton = self.task.skeleton;
        let joints = &self.displacement.joints;
        let parent =
            skeleton.joints()[joints[0].index()].parent.map_or(Placement::IDENTITY, |parent| world[parent.index()]);
        let mut slopes: Vec<Vec3> = Vec3::AXES.map(|axis| parent.affine.matrix3 * axis * self.size).into();
        for (index, own) in joints.iter().enumerate() {
            let frame = world[own.index()];
            let turn = vector(index + 1);
            let moves_it = skeleton.ancestry(joint).any(|above| above == *own);
            let angle = turn.length().max(1e-2);
            let first = (1.0 - libm::cosf(angle)) / (angle * angle);
            let second = (angle - libm::sinf(angle)) / (angle * angle * angle);
            // The right Jacobian of the exponential map.
            let axis =
                |axis: Vec3| frame.rotation * (axis - turn.cross(axis) * first + turn.cross(turn.cross(axis)) * second);
            slopes.extend(
                Vec3::AXES.map(|own| if moves_it { axis(own).cross(point - frame.position()) } else { Vec3::ZERO }),
            );
        }
        slopes
    }
}

impl Objective for Problem<'_> {
    fn evaluate(&mut self, unknowns: &[f64], mut band: Option<&mut Band>) -> f64 {
        let task = self.task;
        let width = self.weights.len();
        let mut world = Vec::new();
        let mut worst = None::<Violation>;
        // A long ease stiffens the displacement, which must not loosen the constraints.
        let firmness = FIRMNESS * (2.0 * task.ease).max(1.0) / f64::from(self.size);
        let mut sum = self.smallness(unknowns, band.as_deref_mut());
        for (frame, targets) in self.targets.iter().enumerate().filter(|(_, targets)| !targets.is_empty()) {
            let time = frame as f64 * task.frame_time;
            let mut pose = task.poses[frame].clone();
            let (first, shares) = basis(time, unknowns.len() / width);
            let vector = |index: usize| {
                vector(|control| &unknowns[control * width..], (first, shares), index)
                    * if index == 0 { self.size } else { 1.0 }
            };
            self.displacement.add(vector, &mut pose);
            task.skeleton.place(&pose, &mut world);
            for target in targets {
                let point = world[target.joint.index()].position() + world[target.joint.index()].rotation * target.arm;
                let miss = (point - target.place).as_dvec3();
                let (miss, axes) = match miss.y {
                    _ if !target.is_floor => (miss, 0..3),
                    depth @ ..0.0 => (DVec3::Y * depth, 1..2),
                    _ => continue,
                };
                sum += 0.5 * miss.length_squared() * firmness * firmness;
                if let Some(constraint) =
                    target.constraint.filter(|_| worst.is_none_or(|worst| miss.length() > worst.amount))
                {
                    worst =
                        Some(Violation { constraint, part: Some(target.joint.index()), time, amount: miss.length() });
                }
                let Some(band) = band.as_deref_mut() else { continue };
                let slopes = self.slopes(&world, target.joint, point, vector);
                for axis in axes {
                    let row: Vec<f64> = shares
                        .iter()
                        .flat_map(|share| slopes.iter().map(move |slope| share * firmness * f64::from(slope[axis])))
                        .collect();
                    band.add_square(first * width, &row, miss[axis] * firmness, 1.0);
                }
            }
        }
        self.worst = worst;
        sum
    }
}

#[cfg(test)]
mod tests {
    use anim_math::{Random, Transform};
    use anim_skeleton::{Joint, Skeleton};

    use super::*;
    use crate::Move;

    #[test]
    fn the_gradient_agrees_with_finite_differences() {
        let mut skeleton = Skeleton::new();
        let mut random = Random::new(2);
        let chain: Vec<JointId> = (0..3)
            .scan(None, |last, _| {
                Some(*last.insert(skeleton.push(Joint::new("", *last, Transform::from_translation(Vec3::ONE)))))
            })
            .collect();
        let poses = vec![skeleton.rest_pose(); 3];
        let mut task = Adjustment::new(&skeleton, chain[0], &poses, 0.03);
        (task.moves, task.holds) =
            (vec![Move { joint: chain[2], time: 0.03, place: Place::By(Vec3::X) }], vec![chain[1]]);
        let mut problem = Problem::new(&task, task.displacement()).unwrap();
        let (unknowns, mut band): (Vec<f64>, _) =
            ((0..48).map(|_| random.between(-0.7, 0.7).into()).collect(), Band::new(vec![false; 48], 48));
        let value = problem.evaluate(&unknowns, Some(&mut band));
        for index in 0..48 {
            let [below, above] = [-1e-2, 1e-2].map(|nudge| {
                let mut nudged = unknowns.clone();
                nudged[index] += nudge;
                problem.evaluate(&nudged, None)
            });
            assert!(((above - below) / 2e-2 - band.gradient[index]).abs() < 2e-4 * value, "{index}");
        }
    }
}
