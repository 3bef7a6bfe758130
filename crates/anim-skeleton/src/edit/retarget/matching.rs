//! Which joint of a source each joint of a target follows.

use std::collections::BTreeMap;

use anim_math::Placement;

use super::Matches;
use crate::anatomy::{Humanoid, Limb, Rig, chain, reading, says};
use crate::{JointId, Skeleton};

const FINGERS: [&[&str]; 5] = [&["thumb"], &["index"], &["middle"], &["ring"], &["pinky", "little"]];

/// The joints of the same names, if the two are one rig: they hang alike, and their bones are the same vectors, whatever
/// pose each file has kept.
pub(super) fn of_one_rig(source: &Rig<'_>, target: &Rig<'_>) -> Option<Matches> {
    let [theirs, own] = [source, target].map(|rig| rig.skeleton.joints());
    let mut matches =
        by_key([source.skeleton, target.skeleton], |name| name.rsplit([':', '|']).next().map(str::to_owned));
    // What carries them may have another name in each file.
    for id in target.skeleton.ids().collect::<Vec<_>>().into_iter().rev() {
        let Some(other) = matches.get(&id) else { continue };
        match (own[id.index()].parent, theirs[other.index()].parent) {
            (Some(parent), Some(other)) if *matches.entry(parent).or_insert(other) == other => {}
            (None, None) => {}
            _ => return None,
        }
    }
    let bones = matches.iter().map(|(a, b)| [own[a.index()].rest.translation, theirs[b.index()].rest.translation]);
    let (same, other): (Vec<_>, Vec<_>) =
        bones.filter(|[a, b]| a.length() + b.length() > 0.0).partition(|[a, b]| a.distance(*b) <= 2e-3 * a.length());
    let moved = source.clip.tracks.iter().filter(|track| track.moves()).count();
    // The hips, and what carries them, are wherever each file has left them.
    let is_one = same.len() >= 3 && other.len() <= (same.len() / 8).clamp(1, 3) && 2 * matches.len() >= moved;
    is_one.then_some(matches)
}

/// Joints whose names have the same `key`; the first of each.
fn by_key<K: Ord>([source, target]: [&Skeleton; 2], key: impl Fn(&str) -> K) -> Matches {
    let keys = |skeleton: &Skeleton| {
        let named = skeleton
            .joints()
            .iter()
            .zip(skeleton.ids())
            .filter(|(joint, _)| !joint.name.is_empty() && !joint.name.starts_with('#'));
        named
            .map(|(joint, id)| (key(&joint.name), id))
            .collect::<Vec<_>>()
            .into_iter()
            .rev()
            .collect::<BTreeMap<K, JointId>>()
    };
    let theirs = keys(source);
    keys(target).into_iter().filter_map(|(key, id)| Some((id, *theirs.get(&key)?))).collect()
}

/// The source's skeleton and the target's, each in a pose.
struct Matcher<'a> {
    skeletons: [&'a Skeleton; 2],
    worlds: [Vec<Placement>; 2],
    matches: Matches,
}

pub(super) fn of_bodies(rigs: [&Rig<'_>; 2], bodies: [Option<Humanoid>; 2]) -> Matches {
    let skeletons = rigs.map(|rig| rig.skeleton);
    let named = by_key(skeletons, reading);
    let [Some(from), Some(to)] = bodies else { return named };
    let worlds = rigs.map(|rig| rig.clip.world(rig.skeleton, 0.0));
    let mut matcher = Matcher { skeletons, worlds, matches: Matches::from([(to.hips, from.hips)]) };
    let hips = [from.hips, to.hips];
    let chests = from.chest(skeletons[0]).zip(to.chest(skeletons[1])).map(<[JointId; 2]>::from);
    chests.inspect(|&chests| matcher.spread(hips, chests));
    from.head.zip(to.head).inspect(|&heads| matcher.spread(chests.unwrap_or(hips), heads.into()));
    for side in 0..2 {
        matcher.leg([from.legs[side], to.legs[side]]);
        if let (Some(a), Some(b), Some(chests)) = (from.arms, to.arms, chests) {
            matcher.arm(chests, [a[side], b[side]]);
        }
    }
    // What else has one name in both follows too, if it hangs from the same part and nothing that is matched hangs from it.
    let mut matches = matcher.matches;
    let mut is_spoken_for = skeletons.map(|skeleton| vec![false; skeleton.joints().len()]);
    for (&own, &other) in &matches {
        for (side, joint) in [other, own].into_iter().enumerate() {
            skeletons[side].ancestry(joint).for_each(|above| is_spoken_for[side][above.index()] = true);
        }
    }
    for (own, other) in named {
        let above = skeletons[1].ancestry(own).find_map(|above| matches.get(&above));
        let hangs_alike = above.is_some_and(|&above| skeletons[0].is_above(above, other));
        if hangs_alike && !is_spoken_for[0][other.index()] && !is_spoken_for[1][own.index()] {
            matches.insert(own, other);
        }
    }
    matches
}

impl Matcher<'_> {
    fn pair(&mut self, [source, target]: [JointId; 2]) {
        self.matches.insert(target, source);
    }

    fn distance(&self, side: usize, a: JointId, b: JointId) -> f32 {
        self.worlds[side][a.index()].position().distance(self.worlds[side][b.index()].position())
    }

    /// Matches two spines or two necks, from after their `tops` to their `ends`, by the share of their length.
    fn spread(&mut self, tops: [JointId; 2], ends: [JointId; 2]) {
        if !(0..2).all(|side| self.skeletons[side].is_above(tops[side], ends[side])) {
            return;
        }
        let [theirs, own] = [0, 1].map(|side| {
            let mut shares = vec![(tops[side], 0.0)];
            for joint in chain(self.skeletons[side], tops[side], ends[side]) {
                let (before, length) = shares[shares.len() - 1];
                shares.push((joint, length + self.distance(side, before, joint)));
            }
            let whole = shares[shares.len() - 1].1.max(f32::MIN_POSITIVE);
            shares.into_iter().map(|(joint, length)| (joint, length / whole)).collect::<Vec<_>>()
        });
        for (place, bone) in own.windows(2).enumerate().skip(1) {
            let middle = bone[0].1.midpoint(bone[1].1);
            let covering = theirs.partition_point(|other| other.1 <= middle).clamp(1, theirs.len() - 1) - 1;
            self.pair([theirs[if theirs.len() == own.len() { place } else { covering }].0, bone[0].0]);
        }
        self.pair(ends);
    }

    fn leg(&mut self, limbs: [Limb; 2]) {
        (0..3).for_each(|part| self.pair(limbs.map(|limb| limb[part])));
        let toes = [0, 1].map(|side| self.only_child(side, limbs[side][2]));
        toes[0].zip(toes[1]).inspect(|&toes| self.pair(toes.into()));
    }

    fn arm(&mut self, chests: [JointId; 2], limbs: [Limb; 2]) {
        (0..3).for_each(|part| self.pair(limbs.map(|limb| limb[part])));
        let collar = |side: usize| {
            let mut between = chain(self.skeletons[side], chests[side], limbs[side][0]);
            let top = between.pop()?;
            between.first().copied().filter(|&collar| self.distance(side, collar, top) > 0.0)
        };
        collar(0).zip(collar(1)).inspect(|&collars| self.pair(collars.into()));
        let [theirs, own] = [0, 1].map(|side| self.fingers(side, limbs[side][2]));
        theirs.into_iter().zip(own).flat_map(|(a, b)| a.into_iter().zip(b)).for_each(|joints| self.pair(joints.into()));
    }

    /// The one child of a joint that is some way from it.
    fn only_child(&self, side: usize, joint: JointId) -> Option<JointId> {
        let mut children =
            self.skeletons[side].children(joint).iter().filter(|&&child| self.distance(side, joint, child) > 0.0);
        children.next().copied().filter(|_| children.next().is_none())
    }

    /// The joints of each finger that is named, from its knuckle on.
    fn fingers(&self, side: usize, hand: JointId) -> [Vec<JointId>; 5] {
        let skeleton = self.skeletons[side];
        let joints: Vec<JointId> = skeleton.points_below(hand, 6).into_iter().map(|point| point.0).collect();
        FINGERS.map(|words| {
            let is_of_it = |joint: &JointId| {
                let name = reading(&skeleton.joints()[joint.index()].name);
                says(&name, words) && !says(&name, &["inhand", "metacarpal", "palm"])
            };
            let mut finger: Vec<JointId> = joints.iter().copied().filter(is_of_it).collect();
            finger.dedup();
            // Where the others are numbered from 1, one with no number is in the palm.
            let is_numbered =
                |joint: &JointId| skeleton.joints()[joint.index()].name.contains(|own: char| own.is_ascii_digit());
            finger.split_off(usize::from(finger.len() > 3 && !is_numbered(&finger[0]) && is_numbered(&finger[1])))
        })
    }
}
