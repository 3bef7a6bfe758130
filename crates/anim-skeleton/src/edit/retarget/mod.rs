//! Moving motion to a body of other proportions. This file matches the joints.

mod body;
mod transfer;

use std::collections::BTreeMap;

use body::Body;
use transfer::Transfer;

use super::humanoid::{Humanoid, chain, fork, reading};
use crate::{Clip, JointId, Skeleton};

/// Which joints of a source skeleton drive which of a target.
pub struct Retarget<'a> {
    source: (&'a Skeleton, &'a Clip),
    target: (&'a Skeleton, &'a Clip),
    /// The source of each of the target's joints that has one.
    matches: BTreeMap<JointId, JointId>,
}

/// Why motion cannot be moved.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message describes its variant")]
pub enum RetargetError {
    #[error("no joint of the one skeleton could be matched to the other's by its name")]
    NoMatches,
}

impl<'a> Retarget<'a> {
    /// Matches the joints of people in the common naming schemes, and any others that have the same name. The target's
    /// clip only shows how it stands, and may be of one frame.
    pub fn new(source: (&'a Skeleton, &'a Clip), target: (&'a Skeleton, &'a Clip)) -> Self {
        let key = |skeleton: &Skeleton, joint: JointId| {
            let (side, rest) = reading(&skeleton.joints()[joint.index()].name);
            (side.map(|side| side as u8), rest)
        };
        let named: BTreeMap<_, JointId> = source.0.ids().map(|joint| (key(source.0, joint), joint)).collect();
        let matches = target.0.ids().filter_map(|joint| Some((joint, *named.get(&key(target.0, joint))?))).collect();
        let mut retarget = Self { source, target, matches };
        retarget.match_people();
        retarget
    }

    /// Matches the trunk and the limbs by their places, whatever their names say.
    fn match_people(&mut self) {
        let source = self.source.0;
        let target = self.target.0;
        let matches = &mut self.matches;
        let (Some(from), Some(to)) = (Humanoid::find(source), Humanoid::find(target)) else { return };
        target.ancestry(to.hips).for_each(|joint| _ = matches.remove(&joint));
        matches.insert(to.hips, from.hips);
        // Joints between two that are matched take those at the same share of the other's chain, or none.
        let mut along = |[top, own_top]: [JointId; 2], [end, own_end]: [JointId; 2], is_spread: bool| {
            let theirs = chain(source, top, end);
            let own = chain(target, own_top, own_end);
            for (index, &joint) in own.iter().enumerate() {
                let place = ((index + 1) * theirs.len()).div_ceil(own.len()).checked_sub(1);
                match place.filter(|_| is_spread || joint == own_end) {
                    Some(place) => matches.insert(joint, theirs[place]),
                    None => matches.remove(&joint),
                };
            }
        };
        let mut chest = [from.hips, to.hips];
        let arms = from.arms.zip(to.arms);
        if let Some((a, b)) = arms.and_then(|(a, b)| fork(source, a[0][0], a[1][0]).zip(fork(target, b[0][0], b[1][0])))
        {
            along(std::mem::replace(&mut chest, [a, b]), [a, b], true);
        }
        from.head.zip(to.head).inspect(|&(a, b)| along(chest, [a, b], true));
        let arms = arms.into_iter().flat_map(|(a, b)| a.into_iter().zip(b)).map(|limbs| (chest, limbs, true));
        for (top, (a, b), has_collar) in
            arms.chain(from.legs.into_iter().zip(to.legs).map(|limbs| ([from.hips, to.hips], limbs, false)))
        {
            let above = [(source, a), (target, b)]
                .map(|(skeleton, limb)| skeleton.joints()[limb[0].index()].parent.unwrap_or(limb[0]));
            along(top, [a[0], b[0]], false);
            if has_collar && above[0] != top[0] && above[1] != top[1] {
                along(top, above, false);
            }
            along([a[0], b[0]], [a[1], b[1]], false);
            along([a[1], b[1]], [a[2], b[2]], false);
        }
    }

    /// Lets `source` drive `target`; or with none, leaves `target` as it stands.
    pub fn assign(&mut self, target: JointId, source: Option<JointId>) {
        match source {
            Some(source) => self.matches.insert(target, source),
            None => self.matches.remove(&target),
        };
    }

    /// Each joint of the target that is driven, and what drives it.
    pub fn matches(&self) -> impl Iterator<Item = (JointId, JointId)> {
        self.matches.iter().map(|(&target, &source)| (target, source))
    }

    /// The source's motion on the target, in the target's axes and units, on a floor at height 0.
    pub fn clip(&self) -> Result<Clip, RetargetError> {
        let (from, to) = (Humanoid::find(self.source.0), Humanoid::find(self.target.0));
        // Where names tell the parts of one body only, the matches tell those of the other.
        let driven_by = |source: JointId| self.matches().find(|pair| pair.1 == source).map(|pair| pair.0);
        let to = to.or_else(|| from?.carried_over(self.target.0, driven_by));
        let from = from.or_else(|| to?.carried_over(self.source.0, |target| self.matches.get(&target).copied()));
        Transfer { source: Body::new(self.source, from), target: Body::new(self.target, to), matches: &self.matches }
            .clip()
    }
}
