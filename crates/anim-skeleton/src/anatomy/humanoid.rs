//! The parts of a body, from its shape. Names settle what that leaves open.

use anim_math::{Placement, Vec3};

use super::Rig;
use super::limbs::{Limb, Pair, Shape};
use super::names::{ARM, LEG, Side};
use crate::{Clip, JointId, Skeleton};

/// A body with two legs. Its arms may be front legs.
#[derive(Clone, Copy)]
pub(crate) struct Humanoid {
    pub(crate) hips: JointId,
    /// Left, then right.
    pub(crate) legs: [Limb; 2],
    pub(crate) arms: Option<[Limb; 2]>,
    pub(crate) head: Option<JointId>,
    /// Whether neither names nor toes tell its left from its right.
    pub(crate) are_sides_guessed: bool,
    /// Whether a limb has twist bones, and no name to tell those from its knee or its elbow.
    pub(crate) are_bends_guessed: bool,
}

/// The lowest joint that both hang from.
fn fork(skeleton: &Skeleton, mut a: JointId, mut b: JointId) -> Option<JointId> {
    while a != b {
        (a, b) = (skeleton.joints()[a.max(b).index()].parent?, a.min(b));
    }
    Some(a)
}

/// The joints after `top`, down to `end`.
pub(crate) fn chain(skeleton: &Skeleton, top: JointId, end: JointId) -> Vec<JointId> {
    let mut chain: Vec<JointId> = skeleton.ancestry(end).take_while(|&joint| joint != top).collect();
    chain.reverse();
    chain
}

impl Skeleton {
    /// Its two ankles, if it is like a person's.
    pub fn feet(&self) -> Option<[JointId; 2]> {
        let still = Clip::record(self, 1.0, 1, |_, _| ());
        Humanoid::find(&Rig::new(self, &still)).map(|body| body.legs.map(|leg| leg[2]))
    }

    /// The joints from `top` down, to a `depth`, and their tips: each as a joint and a point in its frame.
    pub(crate) fn points_below(&self, top: JointId, depth: usize) -> Vec<(JointId, Vec3)> {
        let mut points = vec![(top, Vec3::ZERO)];
        points.extend(self.joints()[top.index()].tip.filter(|tip| *tip != Vec3::ZERO).map(|tip| (top, tip)));
        let children = self.children(top).iter().filter(|_| depth > 0).take(8);
        points.extend(children.flat_map(|&child| self.points_below(child, depth - 1)));
        points
    }
}

impl Humanoid {
    /// None unless it has two legs.
    pub(crate) fn find(rig: &Rig<'_>) -> Option<Self> {
        let skeleton = rig.skeleton;
        let world = rig.clip.world(skeleton, 0.0);
        let shape = Shape::new(rig, &world);
        let (legs, arms) = legs_and_arms(&shape)?;
        let hips = arms.and_then(|arms| fork(skeleton, legs.fork, arms.fork)).unwrap_or(legs.fork);
        let mut body = Self {
            hips,
            legs: legs.limbs,
            arms: arms.map(|arms| arms.limbs),
            head: None,
            are_sides_guessed: false,
            are_bends_guessed: false,
        };
        body.head = body.find_head(&shape, arms.map_or(hips, |arms| arms.fork));
        let has_twists = |limb: &Limb| chain(skeleton, limb[0], limb[2]).len() > 2;
        body.are_bends_guessed = body
            .pairs()
            .flatten()
            .filter(has_twists)
            .any(|limb| !shape.says(limb[1], LEG[1]) && !shape.says(limb[1], ARM[1]));
        body.sort_sides(&shape, &world);
        Some(body)
    }

    /// The same parts in another skeleton, if `pair` gives legs there whose joints hang from each other.
    pub(crate) fn carried_over(self, other: &Skeleton, pair: impl Fn(JointId) -> Option<JointId>) -> Option<Self> {
        let limb = |[top, middle, end]: Limb| {
            let limb = [pair(top)?, pair(middle)?, pair(end)?];
            limb.windows(2).all(|bone| other.is_above(bone[0], bone[1])).then_some(limb)
        };
        let both = |[left, right]: [Limb; 2]| Some([limb(left)?, limb(right)?]);
        let legs = both(self.legs)?;
        let pelvis = fork(other, legs[0][0], legs[1][0])?;
        let hips = pair(self.hips).and_then(|hips| fork(other, hips, pelvis)).unwrap_or(pelvis);
        Some(Self {
            hips,
            legs,
            arms: self.arms.and_then(both),
            head: self.head.and_then(&pair),
            are_sides_guessed: false,
            are_bends_guessed: false,
        })
    }

    /// What its arms hang from.
    pub(crate) fn chest(&self, skeleton: &Skeleton) -> Option<JointId> {
        self.arms.and_then(|[left, right]| fork(skeleton, left[0], right[0]))
    }

    /// Each pair of limbs.
    pub(crate) fn pairs(&self) -> impl Iterator<Item = [Limb; 2]> + use<> {
        [self.legs].into_iter().chain(self.arms)
    }

    /// A way from its right to its left, which is there even where both thighs start at one point.
    pub(crate) fn left(&self, world: &[Placement]) -> Vec3 {
        let across = |[left, right]: [Limb; 2], part: usize| {
            world[left[part].index()].position() - world[right[part].index()].position()
        };
        self.pairs().map(|pair| across(pair, 0)).sum::<Vec3>() + across(self.legs, 1) * 0.01
    }

    /// The point between a `part` of each of two limbs.
    pub(crate) fn between([left, right]: [Limb; 2], part: usize, world: &[Placement]) -> Vec3 {
        world[left[part].index()].position().midpoint(world[right[part].index()].position())
    }

    /// From between its thighs to its shoulders, or else its head.
    pub(crate) fn trunk(&self, world: &[Placement]) -> Option<Vec3> {
        let top = self
            .arms
            .map(|arms| Self::between(arms, 0, world))
            .or(self.head.map(|head| world[head.index()].position()));
        Some(top? - Self::between(self.legs, 0, world))
    }

    fn find_head(&self, shape: &Shape<'_>, chest: JointId) -> Option<JointId> {
        let skeleton = shape.skeleton;
        let is_of_a_limb = |joint: JointId| {
            self.pairs().flatten().any(|limb| skeleton.is_above(joint, limb[1]) || skeleton.is_above(limb[0], joint))
        };
        // A mesh that is called a head may hang anywhere, but the joint is at the end of a neck.
        let is_named = |&joint: &JointId| {
            shape.is_bone[joint.index()]
                && shape.says(joint, &["head"])
                && skeleton.is_above(self.hips, joint)
                && (chest == self.hips || skeleton.joints()[joint.index()].parent != Some(self.hips))
                && !is_of_a_limb(joint)
        };
        let is_on_the_chest = |joint: &JointId| skeleton.is_above(chest, *joint);
        let named: Vec<JointId> = skeleton.breadth_first().filter(is_named).take(64).collect();
        let length =
            |joint: &JointId| chain(skeleton, chest, *joint).iter().map(|own| shape.lengths[own.index()]).sum::<f32>();
        if let Some(head) =
            named.iter().filter(|own| is_on_the_chest(own)).find(|own| length(own) > 0.0).or(named.first())
        {
            return Some(*head);
        }
        let necks = shape.children(chest).filter(|&child| !is_of_a_limb(child) && self.arms.is_some());
        let neck: Vec<JointId> = shape.main_chain(necks.max_by_key(|&child| shape.span(child).to_bits())?).collect();
        let last = neck.len() - 1;
        let ends_in_a_marker = last >= 2 && shape.reaches[neck[last].index()] == 0.0;
        let fork = neck.iter().position(|&joint| shape.children(joint).count() > 1);
        Some(neck[fork.unwrap_or(last - usize::from(ends_in_a_marker))])
    }

    fn sort_sides(&mut self, shape: &Shape<'_>, world: &[Placement]) {
        let at = |joint: JointId| world[joint.index()].position();
        let named = |[first, second]: [Limb; 2]| {
            let sides = |limb: Limb| limb.into_iter().rev().find_map(|joint| shape.readings[joint.index()].0);
            sides(first).zip(sides(second)).filter(|(a, b)| a != b).map(|(side, _)| side == Side::Left)
        };
        let across = |[first, second]: [Limb; 2]| at(first[0]) - at(second[0]) + (at(first[1]) - at(second[1])) * 0.01;
        let up = (Self::between(self.legs, 0, world) - Self::between(self.legs, 2, world)).normalize_or(Vec3::Y);
        // Toes point forwards, and so does a bent knee.
        let forwards = |[top, knee, ankle]: Limb| {
            let toes = shape
                .skeleton
                .points_below(ankle, 2)
                .into_iter()
                .map(|(joint, point)| world[joint.index()].affine.transform_point3(point) - at(ankle));
            let toe = toes.max_by(|a, b| a.length().total_cmp(&b.length())).unwrap_or_default();
            toe + at(knee) - at(top).midpoint(at(ankle))
        };
        let left = up.cross(self.legs.map(forwards).into_iter().sum());
        let leg = at(self.legs[0][0]).distance(at(self.legs[0][2]));
        let by_toes = Some(left.dot(across(self.legs).normalize_or_zero())).filter(|side| side.abs() > 0.04 * leg);
        let by_arms = self.arms.and_then(|arms| Some(named(arms)? == (across(arms).dot(across(self.legs)) > 0.0)));
        let known = named(self.legs).or(by_arms).or(by_toes.map(|side| side > 0.0));
        self.are_sides_guessed = known.is_none();
        if !known.unwrap_or(across(self.legs).x >= 0.0) {
            self.legs.reverse();
        }
        let left = across(self.legs);
        if let Some(arms) = self.arms.as_mut().filter(|arms| !named(**arms).unwrap_or(across(**arms).dot(left) > 0.0)) {
            arms.reverse();
        }
    }
}

fn legs_and_arms(shape: &Shape<'_>) -> Option<(Pair, Option<Pair>)> {
    let mut pairs = shape.pairs();
    pairs.sort_by(|a, b| b.length.total_cmp(&a.length));
    pairs.truncate(32);
    let is_called = |pair: &Pair, words: [&[&str]; 3]| {
        pair.limbs.iter().all(|limb| shape.says(limb[2], words[2]) || shape.says(limb[1], words[1]))
    };
    let legs = pairs.iter().find(|pair| is_called(pair, LEG)).copied();
    let arms = pairs.iter().find(|pair| is_called(pair, ARM) && !is_called(pair, LEG)).copied();
    let longest = pairs.first()?.length;
    let mut others = pairs.iter().copied().filter(|pair| {
        !is_called(pair, LEG) && !is_called(pair, ARM) && !pair.has_a_third && pair.length > 0.3 * longest
    });
    match (legs, arms) {
        (Some(legs), _) => Some((legs, arms.or_else(|| others.find(|pair| pair.fork != legs.fork)))),
        (None, Some(arms)) => Some((others.next()?, Some(arms))),
        (None, None) => {
            // A skeleton starts at its hips, and where it does not say, legs are the longer.
            let [longer, shorter] = [others.next()?, others.next()?];
            let starts_at_the_shorter = shape.skeleton.is_above(shorter.fork, longer.fork);
            Some(if starts_at_the_shorter { (shorter, Some(longer)) } else { (longer, Some(shorter)) })
        }
    }
}
