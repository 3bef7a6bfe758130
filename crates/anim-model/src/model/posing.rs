//! Building a pose, in a fixed order: clips and curves; solved motion; rigid bodies; walks, constraints and goals, each after
//! what it reads; and rigid bodies again.

use std::cell::RefCell;
use std::collections::BTreeMap;

use anim_math::{DVec3, Transform};
use anim_skeleton::Miss;

use super::derived::Known;
use super::{Model, Scope};
use crate::frames::LocalPose;
use crate::property::Values;
use crate::rigging::Work;
use crate::tables::curve::Probe;
use crate::{Placed, Result, Results};

/// The most times that the formulas of one pose read the world or another time. Delays that feed each other multiply.
const MOST_PROBINGS: usize = 50_000;

/// One pose, with those that its formulas probe.
pub(super) struct Posing<'a, 'b> {
    model: &'a Model,
    results: &'b Results,
    known: &'b Known,
    /// Whether goals are solved.
    pub(super) has_goals: bool,
    /// What each probe has found at each time, by its bits.
    probed: RefCell<BTreeMap<(Probe, u64), DVec3>>,
}

pub(super) struct Posed<'a> {
    pub(super) placed: Placed<'a>,
    /// For each goal.
    pub(super) misses: Vec<Miss>,
    /// For each constraint, where its subject was before any moved it.
    pub(super) keyed: Vec<Transform>,
}

impl<'a, 'b> Posing<'a, 'b> {
    pub(super) fn new(model: &'a Model, results: &'b Results, known: &'b Known) -> Self {
        Self { model, results, known, has_goals: true, probed: RefCell::default() }
    }

    pub(super) fn pose(&self, scope: &'a Scope, time: f64) -> Result<Posed<'a>> {
        let Self { model, results, .. } = *self;
        let hierarchy = model.hierarchy();
        let solved = || {
            scope.tasks.iter().filter_map(|&index| Some((&model.tasks().motions[index], results.answers.get(index)?)))
        };
        let mut values = Values::movable(&model.registry, &scope.slots, time);
        solved().for_each(|(task, answer)| task.set_outputs(answer, time, &mut values));
        model
            .animator
            .animate(&scope.animated, hierarchy, time, &mut values, &|probe, time| self.probe(probe, time))?;

        let mut pose = hierarchy.pose(&scope.subtree, &values);
        solved().for_each(|(task, answer)| task.place(answer, time, hierarchy, &mut pose, &mut values));
        let aims = model.tasks().aims.iter().zip(&*results.aims);
        for (aim, solution) in aims.filter_map(|(aim, solution)| Some((aim, solution.as_ref()?))) {
            values.set_vector(aim.velocity, anim_spacetime::Aim::velocity(&solution.knots));
        }

        let mut misses = vec![Miss::default(); model.goals().goals.len()];
        let mut keyed = vec![Transform::IDENTITY; model.parts.rigging.constraints.len()];
        for &step in &scope.steps {
            if let Work::Constraint(index) = model.parts.rigging.steps[step].work {
                keyed[index] = model.parts.rigging.constraints[index].subject.local(&pose, &values);
            }
        }
        // Bodies are placed before the steps, which may go by them, and again after any that has moved one: they have the last word.
        let bodies = if scope.subtree.members.is_empty() { Vec::new() } else { results.bodies.at(time) };
        model.bodies().place(&bodies, hierarchy, &mut pose, &mut values);
        for step in scope.steps.iter().map(|&index| &model.parts.rigging.steps[index]) {
            self.take_step(step.work, time, &keyed, &mut pose, &mut values, &mut misses)?;
            if step.moves_a_body {
                model.bodies().place(&bodies, hierarchy, &mut pose, &mut values);
            }
        }
        Ok(Posed { placed: Placed::new(time, values, pose), misses, keyed })
    }

    fn take_step(
        &self,
        work: Work,
        time: f64,
        keyed: &[Transform],
        pose: &mut LocalPose<'_>,
        values: &mut Values<'_>,
        misses: &mut [Miss],
    ) -> Result<()> {
        let Known { strides, hinges, grips } = self.known;
        let hierarchy = self.model.hierarchy();
        let rigging = &self.model.parts.rigging;
        let goals = self.model.goals();
        match work {
            Work::Walk(index) => {
                _ = strides
                    .get(index)
                    .inspect(|stride| rigging.walks[index].apply(stride, time, hierarchy, pose, values))
            }
            Work::Constraint(index) => {
                let grip = grips.get(index).and_then(Option::as_ref);
                rigging.constraints[index].apply(time, grip, keyed[index], hierarchy, pose, values);
            }
            Work::Goals(index) if self.has_goals => {
                goals.solve(&goals.groups[index], hierarchy, hinges, values, pose, misses)?
            }
            Work::Goals(_) => {}
        }
        Ok(())
    }

    pub(super) fn probe(&self, probe: Probe, time: f64) -> Result<DVec3> {
        let key = (probe, time.to_bits());
        if let Some(&found) = self.probed.borrow().get(&key) {
            return Ok(found);
        }
        let scopes = &self.model.scopes;
        if self.probed.borrow().len() >= MOST_PROBINGS {
            let error = format!("expressions have a limit of {MOST_PROBINGS} readings of other times for one pose");
            return Err(self.model.animator.origin_of(scopes.whole.probes[&probe]).error(error));
        }
        let placed = self.pose(&scopes.probes[&probe], time)?.placed;
        let found = match probe {
            Probe::Number(id) => DVec3::splat(placed.number(id)),
            Probe::Position(frame) => placed.world(frame).position().as_dvec3(),
        };
        self.probed.borrow_mut().insert(key, found);
        Ok(found)
    }
}
