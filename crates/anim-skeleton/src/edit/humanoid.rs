//! Finding the parts of a body by their names and by how they are joined.
//!
//! Naming schemes agree on hands, feet and heads, but a "shoulder" or a "leg" is a different bone in each. So only the
//! ends are found by name alone, and the rest along the chains that lead to them.

use crate::{JointId, Skeleton};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Side {
    Left,
    Right,
}

/// The top, the middle and the end of an arm or a leg.
pub(super) type Limb = [JointId; 3];

#[derive(Clone, Copy)]
pub(super) struct Humanoid {
    pub(super) hips: JointId,
    /// Left, then right.
    pub(super) legs: [Limb; 2],
    pub(super) arms: Option<[Limb; 2]>,
    pub(super) head: Option<JointId>,
}

/// A name's side, and the rest of it in lower case without marks or a namespace.
pub(super) fn reading(name: &str) -> (Option<Side>, String) {
    let name = name.rsplit([':', '|', '/']).next().unwrap_or(name);
    let mut words = vec![String::new()];
    let mut before = ' ';
    let letters: Vec<char> = name.chars().collect();
    for (index, &letter) in letters.iter().enumerate() {
        let starts_word = letter.is_uppercase()
            && (!before.is_uppercase() || letters.get(index + 1).is_some_and(|next| next.is_lowercase()));
        if starts_word || !letter.is_alphanumeric() {
            words.push(String::new());
        }
        words
            .last_mut()
            .into_iter()
            .for_each(|word| word.extend(letter.to_lowercase().filter(|letter| letter.is_alphanumeric())));
        before = letter;
    }
    let whole = words.concat();
    for (side, word) in [(Side::Left, "left"), (Side::Right, "right")] {
        if whole.contains(word) {
            return (Some(side), whole.replacen(word, "", 1));
        }
        if let Some(place) = words.iter().position(|own| *own == word[..1]) {
            words.remove(place);
            return (Some(side), words.concat());
        }
    }
    // The CMU library's own names, such as `lfemur`.
    let is_bone = |rest: &str| {
        ["femur", "tibia", "foot", "toe", "humerus", "radius", "wrist", "hand"]
            .iter()
            .any(|bone| rest.starts_with(bone))
    };
    match whole.split_at_checked(1) {
        Some(("l", rest)) if is_bone(rest) => (Some(Side::Left), rest.to_owned()),
        Some(("r", rest)) if is_bone(rest) => (Some(Side::Right), rest.to_owned()),
        _ => (None, whole),
    }
}

/// The lowest joint that both hang from.
pub(super) fn fork(skeleton: &Skeleton, mut a: JointId, mut b: JointId) -> Option<JointId> {
    while a != b {
        (a, b) = (skeleton.joints()[a.max(b).index()].parent?, a.min(b));
    }
    Some(a)
}

/// The joints after `top`, down to `end`.
pub(super) fn chain(skeleton: &Skeleton, top: JointId, end: JointId) -> Vec<JointId> {
    let mut chain: Vec<JointId> = skeleton.ancestry(end).take_while(|&joint| joint != top).collect();
    chain.reverse();
    chain
}

impl Skeleton {
    /// Its two ankles, if it is like a person's.
    pub fn feet(&self) -> Option<[JointId; 2]> {
        Humanoid::find(self).map(|body| body.legs.map(|leg| leg[2]))
    }
}

impl Humanoid {
    /// The same parts in another skeleton, if `pair` gives legs there whose joints hang from each other.
    pub(super) fn carried_over(self, other: &Skeleton, pair: impl Fn(JointId) -> Option<JointId>) -> Option<Self> {
        let limb = |[top, middle, end]: Limb| {
            let limb = [pair(top)?, pair(middle)?, pair(end)?];
            limb.windows(2).all(|bone| other.ancestry(bone[1]).skip(1).any(|above| above == bone[0])).then_some(limb)
        };
        let both = |[left, right]: [Limb; 2]| Some([limb(left)?, limb(right)?]);
        let legs = both(self.legs)?;
        let hips = pair(self.hips).or_else(|| fork(other, legs[0][0], legs[1][0]))?;
        Some(Self { hips, legs, arms: self.arms.and_then(both), head: self.head.and_then(&pair) })
    }

    /// None unless it has two legs.
    pub(super) fn find(skeleton: &Skeleton) -> Option<Self> {
        let readings: Vec<_> = skeleton.joints().iter().map(|joint| reading(&joint.name)).collect();
        let says = |joint: JointId, words: &[&str]| words.iter().any(|word| readings[joint.index()].1.contains(word));
        let named = |side: Option<Side>, words: &[&str]| {
            skeleton.breadth_first().find(|&joint| {
                readings[joint.index()].0 == side && says(joint, words) && !says(joint, &["ik", "target", "pole"])
            })
        };
        let limbs = |ends: &[&str], middles: &[&str], tops: &[&str]| -> Option<[Limb; 2]> {
            let ends = [named(Some(Side::Left), ends)?, named(Some(Side::Right), ends)?];
            let limb = |end: JointId| {
                let chain = chain(skeleton, fork(skeleton, ends[0], ends[1])?, end);
                let first = |words: &[&str], before: usize| {
                    chain[..before].iter().position(|&joint| says(joint, words)).or(before.checked_sub(1))
                };
                let middle = first(middles, chain.len().checked_sub(1)?)?;
                Some([chain[first(tops, middle)?], chain[middle], end])
            };
            Some([limb(ends[0])?, limb(ends[1])?])
        };
        let legs = limbs(
            &["foot", "ankle"],
            &["knee", "lowleg", "lowerleg", "shin", "calf", "tibia"],
            &["upleg", "upperleg", "thigh", "femur"],
        )?;
        let arms = limbs(
            &["hand", "wrist"],
            &["elbow", "forearm", "lowarm", "lowerarm", "radius"],
            &["uparm", "upperarm", "shldr", "humerus"],
        );
        let head = named(None, &["head"]);
        let pelvis = fork(skeleton, legs[0][0], legs[1][0])?;
        let upper = head.or(arms.map(|arms| arms[0][0]));
        Some(Self { hips: upper.and_then(|upper| fork(skeleton, pelvis, upper)).unwrap_or(pelvis), legs, arms, head })
    }
}
