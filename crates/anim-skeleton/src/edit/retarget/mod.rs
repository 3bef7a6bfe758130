//! Moving motion to a body of other proportions.
//!
//! | file | its part |
//! |---|---|
//! | `matching` | which joint follows which |
//! | `bones` | how each joint is turned from the one that it follows |
//! | `transfer` | the clip, with its feet planted |

mod bones;
mod matching;
mod transfer;

use std::collections::BTreeMap;

use transfer::Transfer;

use crate::anatomy::{Humanoid, Rig, Stance};
use crate::{Clip, JointId};

/// The source of each of the target's joints that has one.
type Matches = BTreeMap<JointId, JointId>;

/// Which joints of a source skeleton drive which of a target.
pub struct Retarget<'a> {
    source: Rig<'a>,
    target: Rig<'a>,
    bodies: [Option<Humanoid>; 2],
    matches: Matches,
    kinship: Kinship,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kinship {
    /// The two have the same bones, so the source's own numbers fit.
    SameRig,
    Found,
    /// Some matches were given.
    Assigned,
}

/// Why motion cannot be moved.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message describes its variant")]
pub enum RetargetError {
    #[error("no joint of the one skeleton could be matched to the other's, by its shape or by its name")]
    NoMatches,
}

/// How well a retargeted clip follows its source.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Fit {
    /// Each joint of the target that is driven, and what drives it.
    pub matches: Vec<(JointId, JointId)>,
    /// The mean angle between a bone and its source's, in radians.
    pub mean: f32,
    /// The joint at the top of the bone that strays farthest, and the radians that it does.
    pub worst: Option<(JointId, f32)>,
    /// Why it may be wrong in ways that those angles do not show.
    pub doubts: Vec<Doubt>,
}

/// What had to be guessed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message describes its variant")]
pub enum Doubt {
    #[error("only one of the two has legs that could be found, so joints were matched by their names alone")]
    OneHasNoLegs,
    #[error("only one of the two has arms that could be found")]
    OneHasNoArms,
    #[error("only one of the two is on all fours")]
    OneIsOnAllFours,
    #[error("neither names nor toes tell left from right, so it may face backwards")]
    Sides,
    #[error("a limb has more than two bones, and no name says which joint is its knee or its elbow")]
    Bends,
    #[error("the motion never stands upright, so limbs may be twisted about their length")]
    SourceNeverStands,
    #[error(
        "the figure does not stand upright, at rest or in its own clip, so limbs may be twisted about their length"
    )]
    TargetNeverStands,
}

impl<'a> Retarget<'a> {
    /// Matches the trunks and the limbs by their shapes, and other joints by their names. Each side is a [`Rig`], or a
    /// skeleton and a clip. The target's clip only shows how it stands, and may be of one frame.
    pub fn new(source: impl Into<Rig<'a>>, target: impl Into<Rig<'a>>) -> Self {
        let source = source.into();
        let target = target.into();
        let bodies = [&source, &target].map(Humanoid::find);
        let (matches, kinship) = match matching::of_one_rig(&source, &target) {
            Some(matches) => (matches, Kinship::SameRig),
            None => (matching::of_bodies([&source, &target], bodies), Kinship::Found),
        };
        Self { source, target, bodies, matches, kinship }
    }

    /// Lets `source` drive `target`; or with none, leaves `target` as it stands.
    pub fn assign(&mut self, target: JointId, source: Option<JointId>) {
        if source.is_some() || self.kinship != Kinship::SameRig {
            self.kinship = Kinship::Assigned;
        }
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
        self.clip_and_fit().map(|(clip, _)| clip)
    }

    /// The same, and how well it follows the source.
    pub fn clip_and_fit(&self) -> Result<(Clip, Fit), RetargetError> {
        let matches = self.matches().collect();
        if self.kinship == Kinship::SameRig {
            return Ok((self.copied(), Fit { matches, ..Fit::default() }));
        }
        let [from, to] = self.bodies;
        // Matches that were given, or that names made, tell the parts of a body too.
        let driven_by = |source: JointId| self.matches().find(|pair| pair.1 == source).map(|pair| pair.0);
        let carried = from.and_then(|from| from.carried_over(self.target.skeleton, driven_by));
        let to = if self.kinship == Kinship::Assigned { carried.or(to) } else { to.or(carried) };
        let from = from.or_else(|| to?.carried_over(self.source.skeleton, |target| self.matches.get(&target).copied()));
        let source = Stance::new(&self.source, from);
        let target = Stance::new(&self.target, to);
        let has_arms = |body: Option<Humanoid>| body.is_some_and(|body| body.arms.is_some());
        let are_people = from.is_some() && to.is_some();
        let is_guessed = |guess: fn(&Humanoid) -> bool| {
            are_people && self.kinship == Kinship::Found && [from, to].iter().flatten().any(guess)
        };
        let doubts = [
            (Doubt::OneHasNoLegs, from.is_some() != to.is_some()),
            (Doubt::OneHasNoArms, are_people && has_arms(from) != has_arms(to)),
            (Doubt::OneIsOnAllFours, are_people && source.is_on_all_fours() != target.is_on_all_fours()),
            (Doubt::Sides, is_guessed(|body| body.are_sides_guessed)),
            (Doubt::Bends, is_guessed(|body| body.are_bends_guessed)),
            (Doubt::SourceNeverStands, source.is_far_from_standing()),
            (Doubt::TargetNeverStands, target.is_far_from_standing()),
        ];
        let doubts = doubts.into_iter().filter_map(|(doubt, holds)| holds.then_some(doubt)).collect();
        let (clip, fit) = Transfer::new(source, target, &self.matches)?.clip();
        Ok((clip, Fit { matches, doubts, ..fit }))
    }

    /// What the source's clip leaves alone is as the source has it, since a file may keep a joint's one pose in its node.
    fn copied(&self) -> Clip {
        let Rig { skeleton, clip, .. } = self.source;
        let mut copy = Clip::record(self.target.skeleton, clip.frame_time(), clip.frames(), |time, pose| {
            let given = clip.pose(skeleton, time);
            self.matches().for_each(|(target, source)| pose[target.index()] = given[source.index()]);
        });
        for (target, source) in self.matches() {
            copy.tracks[target.index()].weights.clone_from(&clip.tracks[source.index()].weights);
        }
        copy
    }
}
