//! The unknowns of a solve, and the misses as a function of them. It is all in `f64`.

use std::f64::consts::TAU;

use anim_math::glam::DMat3;
use anim_math::{DVec3, EulerOrder, Rotation, Transform};

use super::{Freedom, Goal, MOST_UNKNOWNS, TooManyUnknowns};
use crate::{JointId, Skeleton};

/// Bones that meet at less than this many radians are straight.
const STRAIGHT: f64 = 0.02;

/// How far a straight joint is bent to start it off, since bending either way is no nearer at first.
const NUDGE: f64 = 0.1;

/// An angle, or a coordinate of a joint that slides.
#[derive(Clone, Copy)]
pub(super) struct Unknown {
    axis: usize,
    is_angle: bool,
    /// Its keyed value, in radians, or in lengths of the longest chain.
    pub(super) keyed: f64,
    pub(super) limits: [f64; 2],
    /// The joint's own limits, which `limits` may narrow to one way of bending.
    own_limits: [f64; 2],
    /// The way that it bends, where it is straight as keyed.
    bend: Option<f64>,
}

/// A joint on the way to a goal.
struct Link {
    joint: JointId,
    parent: Option<usize>,
    order: EulerOrder,
    translation: DVec3,
    scale: DVec3,
    /// The rotation as keyed, where no angle is unknown.
    rotation: DMat3,
    angles: DVec3,
    unknowns: std::ops::Range<usize>,
}

struct Aim {
    link: usize,
    position: Option<DVec3>,
    rotation: Option<DMat3>,
    weight: f64,
    /// Those that move it, from the root down.
    unknowns: Vec<usize>,
}

/// A link in the world.
#[derive(Clone, Copy)]
struct Frame {
    matrix: DMat3,
    rotation: DMat3,
    origin: DVec3,
}

/// What an unknown does in the world, for each unit.
#[derive(Clone, Copy)]
struct Lever {
    /// A point moves by `shift + spin * (point - origin)`. Unlike a cross product, that allows for uneven scales above.
    spin: DMat3,
    shift: DVec3,
    origin: DVec3,
    axis: DVec3,
}

pub(super) struct Problem {
    links: Vec<Link>,
    aims: Vec<Aim>,
    pub(super) unknowns: Vec<Unknown>,
    /// The length of the longest chain. Lengths are divided by it, so that tolerances hold in any unit.
    size: f64,
}

fn about(axis: usize, radians: f64) -> DMat3 {
    let (sin, cos) = libm::sincos(radians);
    let mut columns = DVec3::AXES;
    let (next, last) = ((axis + 1) % 3, (axis + 2) % 3);
    (columns[next], columns[last]) =
        (DVec3::AXES[next] * cos + DVec3::AXES[last] * sin, DVec3::AXES[last] * cos - DVec3::AXES[next] * sin);
    DMat3::from_cols(columns[0], columns[1], columns[2])
}

/// The axis times the angle of a rotation matrix.
fn scaled_axis(matrix: DMat3) -> DVec3 {
    let sine = DVec3::new(
        matrix.y_axis.z - matrix.z_axis.y,
        matrix.z_axis.x - matrix.x_axis.z,
        matrix.x_axis.y - matrix.y_axis.x,
    ) * 0.5;
    let cosine = (matrix.x_axis.x + matrix.y_axis.y + matrix.z_axis.z - 1.0) * 0.5;
    if cosine < -0.9 {
        return Rotation::from_matrix(matrix.as_mat3()).to_scaled_axis().as_dvec3();
    }
    sine.normalize_or_zero() * libm::atan2(sine.length(), cosine)
}

impl Problem {
    pub(super) fn new(
        skeleton: &Skeleton,
        pose: &[Transform],
        freedoms: &[Freedom],
        goals: &[Goal],
    ) -> Result<Self, TooManyUnknowns> {
        let joints = skeleton.joints();
        let goals = || goals.iter().filter(|goal| goal.weight > 0.0);
        let mut is_used = vec![false; joints.len()];
        let mut freedom_of = vec![None; joints.len()];
        let mut link_of = vec![0; joints.len()];
        goals().for_each(|goal| is_used[goal.joint.index()] = true);
        for (index, joint) in joints.iter().enumerate().rev() {
            joint.parent.filter(|_| is_used[index]).inspect(|parent| is_used[parent.index()] = true);
        }
        freedoms.iter().for_each(|freedom| freedom_of[freedom.joint.index()] = Some(freedom));

        let mut problem = Self { links: Vec::new(), aims: Vec::new(), unknowns: Vec::new(), size: 1.0 };
        for id in skeleton.ids().filter(|id| is_used[id.index()]) {
            let joint = &joints[id.index()];
            link_of[id.index()] = problem.links.len();
            problem.add_link(
                id,
                joint.parent.map(|parent| link_of[parent.index()]),
                joint.order,
                pose[id.index()],
                freedom_of[id.index()],
            );
        }
        if problem.unknowns.len() > MOST_UNKNOWNS {
            return Err(TooManyUnknowns { unknowns: problem.unknowns.len() });
        }
        let heaviest = goals().map(|goal| goal.weight).fold(0.0, f32::max);
        for goal in goals() {
            let link = link_of[goal.joint.index()];
            let mut unknowns: Vec<usize> =
                problem.ancestry(link).flat_map(|link| problem.links[link].unknowns.clone().rev()).collect();
            unknowns.reverse();
            let position = goal.position.map(|position| position.as_dvec3());
            let rotation = goal.rotation.map(|own| own.to_matrix().as_dmat3());
            problem.aims.push(Aim { link, position, rotation, weight: f64::from(goal.weight / heaviest), unknowns });
        }
        problem.study_keyed_pose();
        Ok(problem)
    }

    fn add_link(
        &mut self,
        joint: JointId,
        parent: Option<usize>,
        order: EulerOrder,
        local: Transform,
        freedom: Option<&Freedom>,
    ) {
        let first = self.unknowns.len();
        let mut angles = DVec3::ZERO;
        if let Some(freedom) = freedom {
            let unlimited = [f64::NEG_INFINITY, f64::INFINITY];
            let limits = freedom.angles.clone().map(|range| {
                let (low, high) = range?.into_inner();
                Some(if (high - low).abs() < TAU - 1e-6 { [low.min(high), low.max(high)] } else { unlimited })
            });
            let middle = limits.map(|limits| {
                limits.filter(|limits| limits[0].is_finite()).map_or(0.0, |[low, high]| low.midpoint(high))
            });
            angles = order.nearest(local.rotation.to_euler(order), middle.into());
            let unknown = |axis, is_angle, keyed, limits| Unknown {
                axis,
                is_angle,
                keyed,
                limits,
                own_limits: limits,
                bend: None,
            };
            self.unknowns.extend((0..3).filter(|_| freedom.slides).map(|axis| unknown(axis, false, 0.0, unlimited)));
            self.unknowns.extend(
                order.axes().into_iter().filter_map(|axis| Some(unknown(axis, true, angles[axis], limits[axis]?))),
            );
        }
        let translation = local.translation.as_dvec3();
        let scale = local.scale.as_dvec3();
        let rotation = local.rotation.to_matrix().as_dmat3();
        self.links.push(Link {
            joint,
            parent,
            order,
            translation,
            scale,
            rotation,
            angles,
            unknowns: first..self.unknowns.len(),
        });
    }

    fn ancestry(&self, link: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(link), |&link| self.links[link].parent)
    }

    /// Finds the size, and the joints that are straight.
    fn study_keyed_pose(&mut self) {
        let (frames, levers) = self.place(&self.unknowns.iter().map(|unknown| unknown.keyed).collect::<Vec<_>>(), true);
        let mut size = 0f64;
        let mut straight = Vec::new();
        for aim in &self.aims {
            // The goal's joint, and then those that turn it.
            let turns =
                |link: &usize| self.links[*link].unknowns.clone().any(|unknown| self.unknowns[unknown].is_angle);
            let chain: Vec<usize> =
                [aim.link].into_iter().chain(self.ancestry(aim.link).skip(1).filter(turns)).collect();
            size = size.max(chain.windows(2).map(|bone| frames[bone[0]].origin.distance(frames[bone[1]].origin)).sum());
            for (place, three) in chain.windows(3).enumerate().filter(|_| aim.position.is_some()) {
                let [below, at, above] = [0, 1, 2].map(|index| frames[three[index]].origin);
                let outer = (below - at).normalize_or_zero();
                let inner = (at - above).normalize_or_zero();
                // Of the axes that would bend it, the one that keeps it in a plane with its goal.
                let normal = inner.cross(aim.position.unwrap_or(at) - at).normalize_or_zero();
                let across = |unknown: &usize| {
                    let axis = levers[*unknown].axis;
                    axis.cross(outer).length_squared() + 0.5 * axis.dot(normal).abs()
                };
                let own = self.links[three[1]].unknowns.clone();
                let upper = self.links[three[2]].unknowns.len();
                let is_limb = place == 0 && own.len() == 1 && (chain.len() == 3 || upper > 1);
                let bending = own.rev().max_by(|a, b| across(a).total_cmp(&across(b)));
                straight.extend(
                    bending
                        .filter(|_| outer.dot(inner) > 1.0 - 0.5 * STRAIGHT * STRAIGHT)
                        .map(|unknown| (unknown, is_limb)),
                );
            }
        }
        self.size = if size > 1e-12 { size } else { 1.0 };
        for (unknown, is_limb) in straight {
            let unknown = &mut self.unknowns[unknown];
            let ([low, high], keyed) = (unknown.own_limits, unknown.keyed);
            let is_upwards = high - keyed >= keyed - low - 1e-6;
            unknown.bend = Some(if is_upwards { 1.0 } else { -1.0 });
            if is_limb && (low..=high).contains(&keyed) {
                unknown.limits = if is_upwards { [keyed, high] } else { [low, keyed] };
            }
        }
    }

    /// Lifts the preference for one way of bending, and says whether there was any.
    pub(super) fn allow_either_bend(&mut self) -> bool {
        let narrowed = self.unknowns.iter_mut().filter(|unknown| unknown.limits != unknown.own_limits);
        narrowed
            .map(|unknown| (unknown.limits, unknown.bend) = (unknown.own_limits, unknown.bend.map(|way| -way)))
            .count()
            > 0
    }

    /// Bends the joints that are still straight.
    pub(super) fn nudge(&self, values: &mut [f64]) {
        for (value, unknown) in values.iter_mut().zip(&self.unknowns) {
            if let Some(way) = unknown.bend.filter(|_| (*value - unknown.keyed).abs() < 0.1 * STRAIGHT) {
                *value = (*value + way * NUDGE).clamp(unknown.limits[0], unknown.limits[1]);
            }
        }
    }

    /// A link's translation and angles.
    fn local(&self, link: &Link, values: &[f64]) -> (DVec3, DVec3) {
        let (mut translation, mut angles) = (link.translation, link.angles);
        for (unknown, &value) in self.unknowns[link.unknowns.clone()].iter().zip(&values[link.unknowns.clone()]) {
            if unknown.is_angle { angles[unknown.axis] = value } else { translation[unknown.axis] += value * self.size }
        }
        (translation, angles)
    }

    /// Forward kinematics, with a lever for each unknown if they are wanted.
    fn place(&self, values: &[f64], wants_levers: bool) -> (Vec<Frame>, Vec<Lever>) {
        let mut frames = Vec::<Frame>::with_capacity(self.links.len());
        let mut levers = Vec::new();
        let world = Frame { matrix: DMat3::IDENTITY, rotation: DMat3::IDENTITY, origin: DVec3::ZERO };
        for link in &self.links {
            let parent = link.parent.map_or(world, |parent| frames[parent]);
            let (translation, angles) = self.local(link, values);
            let origin = parent.origin + parent.matrix * translation;
            let mut turn = link.rotation;
            let mut axes = DVec3::AXES;
            if !link.unknowns.is_empty() {
                turn = link.order.axes().into_iter().fold(DMat3::IDENTITY, |turn, axis| {
                    axes[axis] = turn.col(axis);
                    turn * about(axis, angles[axis])
                });
            }
            if wants_levers && !link.unknowns.is_empty() {
                let inverse = Some(parent.matrix.inverse()).filter(DMat3::is_finite).unwrap_or(DMat3::ZERO);
                levers.extend(self.unknowns[link.unknowns.clone()].iter().map(|unknown| {
                    let axis = if unknown.is_angle { axes[unknown.axis] } else { DVec3::ZERO };
                    let crossing = DMat3::from_cols(
                        axis.cross(inverse.x_axis),
                        axis.cross(inverse.y_axis),
                        axis.cross(inverse.z_axis),
                    );
                    let shift =
                        if unknown.is_angle { DVec3::ZERO } else { parent.matrix.col(unknown.axis) * self.size };
                    Lever { spin: parent.matrix * crossing, shift, origin, axis: parent.rotation * axis }
                }));
            }
            frames.push(Frame {
                matrix: parent.matrix * turn * DMat3::from_diagonal(link.scale),
                rotation: parent.rotation * turn,
                origin,
            });
        }
        (frames, levers)
    }

    /// How far an aim's joint is past its position, in sizes, and past its rotation.
    fn misses(&self, aim: &Aim, frame: &Frame) -> [DVec3; 2] {
        [
            aim.position.map_or(DVec3::ZERO, |position| (frame.origin - position) / self.size),
            aim.rotation.map_or(DVec3::ZERO, |rotation| scaled_axis(frame.rotation * rotation.transpose())),
        ]
    }

    pub(super) fn squared_miss(&self, values: &[f64]) -> f64 {
        let frames = self.place(values, false).0;
        let own =
            |aim: &Aim| self.misses(aim, &frames[aim.link]).map(DVec3::length_squared).iter().sum::<f64>() * aim.weight;
        self.aims.iter().map(own).sum()
    }

    pub(super) fn is_met(&self, values: &[f64]) -> bool {
        self.squared_miss(values) < 1e-9
    }

    /// Adds half the gradient of the squared miss, and half the lower triangle of its Hessian, row by row.
    pub(super) fn differentiate(&self, values: &[f64], gradient: &mut [f64], hessian: &mut [f64]) {
        let (frames, levers) = self.place(values, true);
        let count = values.len();
        for aim in &self.aims {
            let point = frames[aim.link].origin;
            let [past, turned] = self.misses(aim, &frames[aim.link]);
            let effect = |&unknown: &usize| {
                let Lever { spin, shift, origin, axis } = levers[unknown];
                let velocity =
                    if aim.position.is_some() { (shift + spin * (point - origin)) / self.size } else { DVec3::ZERO };
                (unknown, velocity, if aim.rotation.is_some() { axis } else { DVec3::ZERO }, spin.transpose() * past)
            };
            let effects: Vec<_> = aim.unknowns.iter().map(effect).collect();
            for (place, &(row, velocity, axis, _)) in effects.iter().enumerate() {
                gradient[row] += aim.weight * (past.dot(velocity) + turned.dot(axis));
                // A joint above turns the velocity that this one gives, which is all of the second derivative.
                for &(column, upper_velocity, upper_axis, bending) in &effects[..=place] {
                    hessian[row * count + column] +=
                        aim.weight * (velocity.dot(upper_velocity + bending) + axis.dot(upper_axis));
                }
            }
        }
    }

    /// Writes the links that have unknowns to `pose`, and returns their angles.
    pub(super) fn apply(&self, values: &[f64], pose: &mut [Transform]) -> Vec<(JointId, DVec3)> {
        let apply = |link: &Link| {
            let (translation, angles) = self.local(link, values);
            let local = &mut pose[link.joint.index()];
            (local.translation, local.rotation) = (translation.as_vec3(), Rotation::from_euler(link.order, angles));
            (link.joint, angles)
        };
        self.links.iter().filter(|link| !link.unknowns.is_empty()).map(apply).collect()
    }
}
