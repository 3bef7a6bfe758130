//! Posing: a scene at one time, apart from its particles.

use std::ops::Deref;

use anim_document::split_path;
use anim_math::{Placement, Transform, Vec3};
use anim_skeleton::Miss;

use super::{Model, Scope};
use crate::property::Values;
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
}

impl<'a> Deref for State<'a> {
    type Target = Placed<'a>;

    fn deref(&self) -> &Placed<'a> {
        &self.placed
    }
}

impl<'a> State<'a> {
    /// The pose is built in a fixed order: clips and curves, solved motion, aims, rigid bodies, goals, and
    /// rigid bodies again.
    pub(super) fn new(model: &'a Model, scope: &'a Scope, time: f64, results: &Results) -> Result<Self> {
        let hierarchy = model.hierarchy();
        let solved = || {
            scope.tasks.iter().filter_map(|&index| Some((&model.tasks().motions[index], results.answers.get(index)?)))
        };
        let mut values = Values::movable(&model.registry, &scope.slots, time);
        solved().for_each(|(task, answer)| task.set_outputs(answer, time, &mut values));
        model.animator.animate(&scope.animated, hierarchy, time, &mut values)?;

        let mut pose = hierarchy.pose(&scope.subtree, &values);
        solved().for_each(|(task, answer)| task.place(answer, time, hierarchy, &mut pose, &mut values));
        let aims = model.tasks().aims.iter().zip(&*results.aims);
        for (aim, solution) in aims.filter_map(|(aim, solution)| Some((aim, solution.as_ref()?))) {
            values.set_vector(aim.velocity, anim_spacetime::Aim::velocity(&solution.knots));
        }

        // Bodies are placed before the goals, which may ride on them, and again after, since they have the last word.
        let bodies = results.bodies.at(time);
        model.bodies().place(&bodies, hierarchy, &mut pose, &mut values);
        let misses = if scope.has_goals { model.goals().solve(hierarchy, &mut values, &mut pose)? } else { Vec::new() };
        if !misses.is_empty() {
            model.bodies().place(&bodies, hierarchy, &mut pose, &mut values);
        }
        Ok(Self { model, scope, results: results.clone(), placed: Placed::new(time, values, pose), misses })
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
        self.model.goals().names().map(|name| name.text.as_str()).zip(self.misses.iter().copied())
    }
}
