//! How each joint of a target is turned from the one that it follows.
//!
//! The target is first posed as the source stands, by swinging each bone onto its match from the hips outwards. That fixes
//! each joint's twist. In each frame its bone is then pointed exactly as the source's is.

use std::collections::BTreeMap;

use anim_math::{Placement, Rotation, Vec3};

use super::Matches;
use crate::JointId;
use crate::anatomy::{Stance, reading, says};

/// Where both stand, a bone of the trunk that differs from its match by more radians than this is built that way.
const BUILD: f32 = 0.26;

/// A thumb settles a hand's twist if the stances are more radians than this apart in it.
const WRONG_PALM: f32 = 0.6;

/// A point in a joint's frame.
type Point = (JointId, Vec3);

/// A joint of the target that follows one of the source.
pub(super) struct Link {
    pub(super) source: JointId,
    /// Its rotation in that one's frame.
    pub(super) offset: Rotation,
    pub(super) bone: Option<Bone>,
}

/// A bone that is to point as another does.
#[derive(Clone, Copy)]
pub(super) struct Bone {
    /// Its end, and the same in its own joint's frame.
    pub(super) end: Point,
    pub(super) way: Vec3,
    source: [Point; 2],
}

pub(super) fn place(world: &[Placement], (joint, point): Point) -> Vec3 {
    world[joint.index()].affine.transform_point3(point)
}

impl Bone {
    /// The way that the source's points.
    pub(super) fn wanted(&self, source: &[Placement]) -> Option<Vec3> {
        (place(source, self.source[1]) - place(source, self.source[0])).try_normalize()
    }
}

struct Linker<'a> {
    source: &'a Stance<'a>,
    target: &'a Stance<'a>,
    matches: &'a Matches,
    /// The nearest matched joints below each.
    below: BTreeMap<JointId, Vec<JointId>>,
    /// The length of the longest chain of those from each.
    reaches: BTreeMap<JointId, f32>,
}

pub(super) fn links<'a>(
    source: &'a Stance<'a>,
    target: &'a Stance<'a>,
    matches: &'a Matches,
) -> BTreeMap<JointId, Link> {
    let above = |joint: JointId| target.skeleton.ancestry(joint).skip(1).find(|own| matches.contains_key(own));
    let mut linker = Linker { source, target, matches, below: BTreeMap::new(), reaches: BTreeMap::new() };
    for (&joint, parent) in matches.keys().rev().filter_map(|joint| Some((joint, above(*joint)?))) {
        let reach = linker.span(parent, joint);
        linker.reaches.entry(parent).and_modify(|own| *own = own.max(reach)).or_insert(reach);
        linker.below.entry(parent).or_default().push(joint);
    }
    let upright = source.axes() * target.axes().inverse();
    let mut swings = BTreeMap::<JointId, Rotation>::new();
    let link = |(&joint, &from): (&JointId, &JointId)| {
        let carried = above(joint).map_or(upright, |parent| swings[&parent]);
        let (swing, bone) = linker.swing(joint, upright, carried);
        swings.insert(joint, swing);
        let offset = source.world[from.index()].rotation.inverse() * swing * target.world[joint.index()].rotation;
        (joint, Link { source: from, offset, bone })
    };
    matches.iter().map(link).collect()
}

impl Linker<'_> {
    fn span(&self, from: JointId, joint: JointId) -> f32 {
        self.target.at(from).distance(self.target.at(joint)) + self.reaches.get(&joint).unwrap_or(&0.0)
    }

    /// What turns a joint from the target's stance to the source's, and the bone that it points. `upright` turns the whole
    /// figure, and `carried` its parent.
    fn swing(&self, joint: JointId, upright: Rotation, carried: Rotation) -> (Rotation, Option<Bone>) {
        let (source, target) = (self.source, self.target);
        let both_stand = source.is_true() && target.is_true();
        let is_in = |limbs: Option<[[JointId; 3]; 2]>, part: usize| {
            limbs.into_iter().flatten().any(|limb| limb[part] == joint || target.skeleton.is_above(limb[part], joint))
        };
        let legs = target.parts.map(|parts| parts.legs);
        let arms = target.parts.and_then(|parts| parts.arms);
        // Pelvises, skulls and soles are built in many ways, but all are level when a figure stands.
        let is_level = target
            .parts
            .is_some_and(|parts| joint == parts.hips || (both_stand && (parts.head == Some(joint) || is_in(legs, 2))));
        if is_level {
            return (upright, None);
        }
        let Some((bone, wanted)) = self.bone(joint).and_then(|bone| Some((bone, bone.wanted(&source.world)?))) else {
            return (carried, None);
        };
        let own = target.world[joint.index()].rotation * bone.way;
        let is_of_the_trunk = target.parts.is_some() && !is_in(legs, 0) && !is_in(arms, 0);
        if both_stand && is_of_the_trunk && (upright * own).distance(wanted) > BUILD {
            return (upright, None);
        }
        let swing = Rotation::between(carried * own, wanted) * carried;
        let twist = self.crosswise(joint).and_then(|[theirs, own]| {
            let [theirs, own] = [theirs, swing * own].map(|way| way.reject_from_normalized(wanted));
            let angle = libm::atan2f(own.cross(theirs).dot(wanted), own.dot(theirs));
            (!both_stand || angle.abs() > WRONG_PALM).then(|| Rotation::from_axis_angle(wanted, angle))
        });
        (twist.unwrap_or_default() * swing, Some(bone))
    }

    fn is_called(&self, joint: JointId, word: &str) -> bool {
        says(&reading(&self.target.skeleton.joints()[joint.index()].name), &[word])
    }

    /// The matched joint that the chain through `joint` goes on to.
    fn next(&self, joint: JointId) -> Option<JointId> {
        let target = self.target;
        let below = self.below.get(&joint)?.iter().copied();
        let chest = target.parts.and_then(|parts| parts.chest(target.skeleton));
        let head = target.parts.and_then(|parts| parts.head);
        let leads_up =
            |own: JointId| head.or(chest).is_some_and(|top| own == top || target.skeleton.is_above(own, top));
        let is_hand =
            target.parts.and_then(|parts| parts.arms).is_some_and(|arms| arms.iter().any(|arm| arm[2] == joint));
        let goes_on = |&own: &JointId| {
            if chest == Some(joint) { leads_up(own) } else { !is_hand || !self.is_called(own, "thumb") }
        };
        below
            .filter(goes_on)
            .max_by_key(|&own| (leads_up(own), self.is_called(own, "middle"), self.span(joint, own).to_bits()))
    }

    fn bone(&self, joint: JointId) -> Option<Bone> {
        let (source, target) = (self.source, self.target);
        let from = self.matches[&joint];
        // Several joints of a spine may follow one.
        let onwards = std::iter::successors(self.next(joint), |&own| self.next(own)).map(|own| self.matches[&own]);
        let to = onwards.take(64).find(|&own| own != from).filter(|&own| source.skeleton.is_above(from, own));
        let (end, source_end) = match self.next(joint).zip(to) {
            Some((next, to)) => ((next, Vec3::ZERO), (to, Vec3::ZERO)),
            None if self.next(joint).is_some()
                || target.parts.is_some_and(|parts| parts.chest(target.skeleton) == Some(joint)) =>
            {
                return None;
            }
            None => (far_end(target, joint)?, far_end(source, from)?),
        };
        let way = place(&target.world, end) - target.at(joint);
        let size = target.parts.map_or(0.0, |parts| target.length(parts.legs[0]));
        let source_size = source.parts.map_or(0.0, |parts| source.length(parts.legs[0]));
        let is_long = way.length() > 1e-3 * size
            && place(&source.world, source_end).distance(source.at(from)) > 1e-3 * source_size;
        let way = target.world[joint.index()].rotation.inverse() * way.try_normalize().filter(|_| is_long)?;
        Some(Bone { end, way, source: [(from, Vec3::ZERO), source_end] })
    }

    /// A way across a chest or a hand, in the source and in the target.
    fn crosswise(&self, joint: JointId) -> Option<[Vec3; 2]> {
        let ends = match self.target.parts.and_then(|parts| Some((parts.chest(self.target.skeleton)?, parts.arms?))) {
            Some((chest, [left, right])) if chest == joint => [right[0], left[0]],
            _ => [
                joint,
                self.below
                    .get(&joint)?
                    .iter()
                    .copied()
                    .find(|&own| self.is_called(own, "thumb") && !self.is_called(joint, "thumb"))?,
            ],
        };
        let [from, to] = ends.map(|own| self.matches.get(&own).map(|&own| self.source.at(own)));
        Some([to? - from?, self.target.at(ends[1]) - self.target.at(ends[0])])
    }
}

/// The end of a last bone: its tip, or the child that reaches farthest and is no thumb.
fn far_end(stance: &Stance<'_>, joint: JointId) -> Option<Point> {
    let skeleton = stance.skeleton;
    let is_thumb = |own: JointId| own != joint && says(&reading(&skeleton.joints()[own.index()].name), &["thumb"]);
    let points = skeleton.points_below(joint, 1).into_iter().filter(|point| !is_thumb(point.0));
    let distance = |point: &Point| place(&stance.world, *point).distance(stance.at(joint));
    let (direct, tips): (Vec<Point>, Vec<Point>) =
        points.filter(|point| distance(point) > 0.0).partition(|point| point.0 == joint || point.1 == Vec3::ZERO);
    (if direct.is_empty() { tips } else { direct }).into_iter().max_by(|a, b| distance(a).total_cmp(&distance(b)))
}
