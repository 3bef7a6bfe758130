//! A scene at one time, apart from its particles.

use std::ops::Deref;

use anim_document::split_path;
use anim_math::{Placement, Transform, Vec3};
use anim_skeleton::{JointId, Miss};

use super::posing::{Posed, Posing};
use super::{Model, Scope};
use crate::{Placed, Result, Results};

/// Every number and every node of a scene at one time.
#[derive(Clone, Debug)]
pub struct State<'a> {
    /// What it is a pose of.
    pub model: &'a Model,
    scope: &'a Scope,
    results: Results,
    pub(super) placed: Placed<'a>,
    misses: Vec<Miss>,
    /// For each frame of its scope, whether it or any that it hangs from is hidden.
    are_hidden: Vec<bool>,
}

impl<'a> Deref for State<'a> {
    type Target = Placed<'a>;

    fn deref(&self) -> &Placed<'a> {
        &self.placed
    }
}

impl<'a> State<'a> {
    pub(super) fn new(model: &'a Model, scope: &'a Scope, time: f64, results: &Results) -> Result<Self> {
        let known = model.known(time, results)?;
        let Posed { placed, misses, .. } = Posing::new(model, results, &known).pose(scope, time)?;
        let hierarchy = model.hierarchy();
        let mut are_hidden = Vec::with_capacity(scope.subtree.members.len());
        for (joint, id) in scope.subtree.skeleton.joints().iter().zip(&scope.subtree.members) {
            let is_off = placed.get(hierarchy.place_of(&hierarchy.roles[id.index()]).visible) == 0.0;
            are_hidden.push(is_off || joint.parent.is_some_and(|parent| are_hidden[parent.index()]));
        }
        Ok(Self { model, scope, results: results.clone(), placed, misses, are_hidden })
    }

    /// Whether a frame is drawn and collided with.
    pub fn is_visible(&self, id: JointId) -> bool {
        !self.are_hidden[self.scope.subtree.own(id).index()]
    }

    /// The scene at another time, by the same results.
    pub fn again(&self, time: f64) -> Result<Self> {
        Self::new(self.model, self.scope, time, &self.results)
    }

    /// Where the table `node.NAME` or `figure.NAME` is in the world.
    pub fn placement_of(&self, table: &str) -> Option<Placement> {
        Some(self.world(self.model.hierarchy().frame_of(&split_path(table))?))
    }

    /// Each node's name and place in the world, in the order of the file.
    pub fn nodes(&self) -> impl Iterator<Item = (&str, Placement)> {
        let hierarchy = self.model.hierarchy();
        hierarchy.listed.iter().map(|id| (hierarchy.skeleton.joints()[id.index()].name.as_str(), self.world(*id)))
    }

    /// The same as [`State::nodes`], but in each node's parent's frame.
    pub fn local_nodes(&self) -> impl Iterator<Item = (&str, Transform)> {
        self.nodes().zip(&self.model.hierarchy().listed).map(|((name, _), id)| (name, self.local(*id)))
    }

    /// Each joint that has an end site: its name, its place in the world, and the end site in its frame.
    pub fn end_sites(&self) -> impl Iterator<Item = (&str, Placement, Vec3)> {
        let hierarchy = self.model.hierarchy();
        let joints = hierarchy
            .characters
            .iter()
            .flat_map(|character| character.skeleton().joints().iter().zip(&character.nodes));
        joints.filter_map(|(joint, &id)| {
            let name = hierarchy.skeleton.joints()[id.index()].name.as_str();
            Some((name, self.world(id), joint.tip? * hierarchy.unit(id, &self.values)))
        })
    }

    /// Each goal's name, and how far it is from being met. One that is switched off is met.
    pub fn misses(&self) -> impl Iterator<Item = (&str, Miss)> {
        self.model.goals().goals.iter().map(|goal| goal.name.text.as_str()).zip(self.misses.iter().copied())
    }
}
