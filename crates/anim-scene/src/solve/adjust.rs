//! `[adjust]`.

use std::collections::BTreeMap;

use anim_math::Transform;
use anim_skeleton::JointId;
use anim_spacetime::{Adjustment, Displacement, Knots, Move, Place, Solution};

use super::{Desk, Task, failure};
use crate::property::{Name, Reader, Values};
use crate::scene::Hierarchy;
use crate::tables::task::Adjust;
use crate::{Result, Scene};

const MOST_FRAMES: u32 = 50_000;

#[derive(Debug)]
pub(crate) struct AdjustTask {
    pub(crate) table: Adjust,
    moves: Vec<Move>,
    holds: Vec<JointId>,
    pub(super) displacement: Displacement,
}

impl AdjustTask {
    pub(super) fn new(name: &Name, table: Adjust, hierarchy: &Hierarchy, reader: &Reader) -> Result<Self> {
        let figures: BTreeMap<String, usize> =
            hierarchy.characters.iter().map(|own| own.name.text.clone()).zip(0..).collect();
        let (character, skeleton) =
            (&hierarchy.characters[table.figure.find("figure", &figures)?], &hierarchy.skeleton);
        let holds: Vec<JointId> = match &table.hold {
            Some(names) => names.iter().map(|own| own.find("node", &reader.nodes)).collect::<Result<_>>()?,
            None => {
                character.skeleton().feet().into_iter().flatten().map(|foot| character.nodes[foot.index()]).collect()
            }
        };
        let one = |own: &crate::tables::task::Move| match (own.position, own.offset) {
            (Some(position), None) => Ok(Move::new(own.node, own.time, Place::At(position))),
            (None, Some(offset)) => Ok(Move::new(own.node, own.time, Place::By(offset))),
            _ => Err(name.origin.error("each move needs either a `position` or an `offset`")),
        };
        let moves = table.moves.iter().map(one).collect::<Result<Vec<_>>>()?;
        let ends = || moves.iter().map(|own| own.joint).chain(holds.iter().copied());
        let top = |joint: JointId| skeleton.ancestry(joint).filter(|above| character.nodes.contains(above)).last();
        let root = ends().next().and_then(top).filter(|&root| ends().all(|end| top(end) == Some(root)));
        let root = root.filter(|_| !moves.is_empty()).ok_or_else(|| {
            name.origin.error(format!(
                "`{}` needs at least one move, and all its nodes must hang from one root of `{}`",
                name.text, table.figure.text
            ))
        })?;
        Ok(Self { displacement: Displacement::new(skeleton, root, ends()), table, moves, holds })
    }

    pub(super) fn solve(&self, scene: &Scene, task: &Task, desk: &mut Desk<'_>) -> Result<Solution> {
        if scene.frames() > MOST_FRAMES {
            return Err(task
                .name
                .origin
                .error(format!("a motion that is adjusted has a limit of {MOST_FRAMES} frames")));
        } else if let Some(late) = self.moves.iter().find(|own| scene.checked_time(own.time).is_err()) {
            return Err(task.name.origin.error(format!("the move at {} s is after the end of the scene", late.time)));
        }
        let poses =
            (0..=scene.frames()).map(|frame| scene.keyed_pose(scene.time_of(frame))).collect::<Result<Vec<_>>>()?;
        let (skeleton, root) = (&scene.parts.hierarchy.skeleton, self.displacement.joints()[0]);
        let mut adjustment = Adjustment::new(skeleton, root, &poses, 1.0 / scene.fps());
        (adjustment.moves, adjustment.holds, adjustment.ease) =
            (self.moves.clone(), self.holds.clone(), self.table.ease);
        let outcome =
            desk.answer((&task.table(), &format!("{adjustment:?}")), |_, on_progress| adjustment.solve(on_progress))?;
        outcome
            .map_err(|error| failure(&task.name, &error, |_, joint| Some(skeleton.joints().get(joint)?.name.clone())))
    }

    pub(super) fn place(
        &self,
        knots: &Knots,
        time: f64,
        hierarchy: &Hierarchy,
        pose: &mut [Transform],
        values: &mut Values<'_>,
    ) {
        self.displacement.apply(knots, time, pose);
        for (&joint, node) in
            self.displacement.joints().iter().filter_map(|joint| Some((joint, hierarchy.node(*joint)?)))
        {
            values.set_rotation(node.place.rotation.id(0), pose[joint.index()].rotation);
            if joint == self.displacement.joints()[0] {
                values.set_vector(node.place.position, pose[joint.index()].translation / hierarchy.unit(joint, values));
            }
        }
    }
}
