//! Finding limbs by the lengths of their bones, which no pose changes. A limb is two long bones of about one length, with
//! little before them and little after, and its twin hangs from the same joint.

use anim_math::Placement;

use super::Rig;
use super::names::{ARM, LEG, Reading, reading, says};
use crate::{JointId, Skeleton};

/// The top, the middle and the end of an arm or a leg.
pub(crate) type Limb = [JointId; 3];

/// The most joints from a fork to a limb's end, and the most children of a fork, that are looked at.
const LONGEST_CHAIN: usize = 12;
const MOST_BRANCHES: usize = 12;

/// A skeleton's bones, as lengths and names.
pub(super) struct Shape<'a> {
    pub(super) skeleton: &'a Skeleton,
    pub(super) readings: Vec<Reading>,
    pub(super) is_bone: Vec<bool>,
    /// From each joint's parent to it, and from it along its longest chain of bones.
    pub(super) lengths: Vec<f32>,
    pub(super) reaches: Vec<f32>,
    /// Whether it or something below it is called a hand or a foot.
    leads_to_an_end: Vec<bool>,
}

/// Two limbs that are alike.
#[derive(Clone, Copy)]
pub(super) struct Pair {
    pub(super) fork: JointId,
    pub(super) limbs: [Limb; 2],
    /// The mean length of the two bones of each.
    pub(super) length: f32,
    /// Whether a third is like them, as a hand's fingers are.
    pub(super) has_a_third: bool,
}

impl<'a> Shape<'a> {
    /// `world` is any of its poses.
    pub(super) fn new(rig: &Rig<'a>, world: &[Placement]) -> Self {
        let skeleton = rig.skeleton;
        let joints = skeleton.joints();
        let readings: Vec<Reading> = joints.iter().map(|joint| reading(&joint.name)).collect();
        let is_bone = rig.bones();
        let mut lengths = vec![0.0; joints.len()];
        let mut reaches = vec![0f32; joints.len()];
        let mut leads_to_an_end: Vec<bool> =
            readings.iter().map(|own| says(own, LEG[2]) || says(own, ARM[2])).collect();
        for (index, joint) in joints.iter().enumerate().rev().filter(|(index, _)| is_bone[*index]) {
            let tip = world[index].affine.transform_vector3(joint.tip.unwrap_or_default());
            reaches[index] = reaches[index].max(tip.length());
            if let Some(parent) = joint.parent.map(JointId::index) {
                lengths[index] = world[index].position().distance(world[parent].position());
                reaches[parent] = reaches[parent].max(lengths[index] + reaches[index]);
                leads_to_an_end[parent] |= leads_to_an_end[index];
            }
        }
        Self { skeleton, readings, is_bone, lengths, reaches, leads_to_an_end }
    }

    pub(super) fn children(&self, joint: JointId) -> impl Iterator<Item = JointId> {
        self.skeleton.children(joint).iter().copied().filter(|child| self.is_bone[child.index()])
    }

    /// The length of the longest chain from a joint's parent that runs through it.
    pub(super) fn span(&self, joint: JointId) -> f32 {
        self.lengths[joint.index()] + self.reaches[joint.index()]
    }

    pub(super) fn says(&self, joint: JointId, words: &[&str]) -> bool {
        says(&self.readings[joint.index()], words)
    }

    /// A joint, and the chain below it that leads to a named end or is longest.
    pub(super) fn main_chain(&self, top: JointId) -> impl Iterator<Item = JointId> {
        let rank = |joint: JointId| (self.leads_to_an_end[joint.index()], self.span(joint).to_bits());
        std::iter::successors(Some(top), move |&joint| self.children(joint).max_by_key(|&child| rank(child)))
            .take(LONGEST_CHAIN)
    }

    /// The best pair at each fork, but for those that are the trunks of other pairs.
    pub(super) fn pairs(&self) -> Vec<Pair> {
        let mut pairs = Vec::new();
        // The length of the longest pair at or below each joint.
        let mut below = vec![0f32; self.lengths.len()];
        for fork in self.skeleton.ids().collect::<Vec<_>>().into_iter().rev() {
            let mut branches: Vec<JointId> = self.children(fork).collect();
            below[fork.index()] = branches.iter().map(|child| below[child.index()]).fold(0.0, f32::max);
            if branches.len() < 2 {
                continue;
            }
            branches.sort_by(|&a, &b| self.span(b).total_cmp(&self.span(a)));
            let limb = |&top: &JointId| self.limb(top).filter(|limb| below[top.index()] < 0.45 * limb.1);
            let limbs: Vec<(Limb, f32)> = branches.iter().take(MOST_BRANCHES).filter_map(limb).collect();
            let mut taken = vec![false; limbs.len()];
            // A trunk of no joints has all four limbs on one.
            while let Some([first, second]) = self.best_twins(&limbs, &taken) {
                let length = limbs[first].1.midpoint(limbs[second].1);
                taken[first] = true;
                taken[second] = true;
                let has_a_third = limbs.iter().filter(|limb| (limb.1 / length - 1.0).abs() < 0.15).count() > 2;
                pairs.push(Pair { fork, limbs: [limbs[first].0, limbs[second].0], length, has_a_third });
                below[fork.index()] = below[fork.index()].max(length);
            }
        }
        pairs
    }

    fn best_twins(&self, limbs: &[(Limb, f32)], taken: &[bool]) -> Option<[usize; 2]> {
        let unlikeness = |twins: [usize; 2]| {
            let [(first, a), (second, b)] = twins.map(|index| limbs[index]);
            let [(side, name), (other_side, other_name)] = [first, second].map(|limb| &self.readings[limb[2].index()]);
            let are_named_so = side.zip(*other_side).is_some_and(|(a, b)| a != b) && name == other_name;
            (a - b).abs() / a.max(b) - f32::from(are_named_so)
        };
        let all = (0..limbs.len()).flat_map(|second| (0..second).map(move |first| [first, second]));
        let free = all.filter(|twins| !twins.iter().any(|&index| taken[index]) && unlikeness(*twins) < 0.15);
        free.min_by(|&a, &b| unlikeness(a).total_cmp(&unlikeness(b)))
    }

    /// The three joints of the chain from `top` that are most like a limb, and its length.
    fn limb(&self, top: JointId) -> Option<(Limb, f32)> {
        let chain: Vec<JointId> = self.main_chain(top).collect();
        let mut along = vec![0.0];
        chain[1..].iter().for_each(|joint| along.push(along[along.len() - 1] + self.lengths[joint.index()]));
        let named =
            |part: usize| chain.iter().position(|&joint| self.says(joint, LEG[part]) || self.says(joint, ARM[part]));
        let named = [0, 1, 2].map(named);
        let score = |places: [usize; 3]| {
            let [first, middle, end] = places;
            let upper = along[middle] - along[first];
            let lower = along[end] - along[middle];
            let length = upper + lower;
            let rests = [along[first], self.reaches[chain[end].index()]];
            // Twist bones may lie between, but a joint with several long branches is an end.
            let cost_of_passing = |place: usize| {
                let branches = self.children(chain[place]).filter(|&child| self.span(child) > 0.08 * length).count();
                if branches > 2 { 1.0 } else { 0.12 }
            };
            let passed: f32 = (first + 1..end).filter(|&place| place != middle).map(cost_of_passing).sum();
            let excess = (rests[0] / length - 0.45).max(0.0) + (rests[1] / length - 0.35).max(0.0);
            let hints = places.iter().zip(named).filter(|(place, named)| Some(**place) == *named).count();
            let fit = hints as f32 - (upper - lower).abs() / length - 1.5 * excess - passed;
            // Every pelvis is above a thigh, so a limb with nothing after it and much before has been taken too low.
            (upper > 0.0 && lower > 0.0 && fit.is_finite()).then_some((fit - 0.1 * rests[0] / length, places, length))
        };
        let all = (2..chain.len())
            .flat_map(|end| (1..end).flat_map(move |middle| (0..middle).map(move |first| [first, middle, end])));
        let (_, places, length) = all.filter_map(score).max_by(|a, b| a.0.total_cmp(&b.0))?;
        Some((places.map(|place| chain[place]), length))
    }
}
