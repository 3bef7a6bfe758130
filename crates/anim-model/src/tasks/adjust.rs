//! `[adjust]`.

use std::collections::BTreeMap;

use anim_document::Name;
use anim_skeleton::JointId;
use anim_spacetime::{Displacement, Knots, Move, Place};

use crate::Result;
use crate::frames::LocalPose;
use crate::hierarchy::Hierarchy;
use crate::property::{Reader, Values};
use crate::tables::task::Adjust;

/// A change to a clip that meets a few targets.
#[derive(Debug)]
pub struct AdjustTask {
    /// Its keys.
    pub table: Adjust,
    /// The targets.
    pub moves: Vec<Move>,
    /// The nodes that keep their paths.
    pub holds: Vec<JointId>,
    /// The joints that may change.
    pub displacement: Displacement,
}

impl AdjustTask {
    pub(super) fn new(name: &Name, table: Adjust, hierarchy: &Hierarchy, reader: &Reader) -> Result<Self> {
        let figures: BTreeMap<String, usize> =
            hierarchy.characters.iter().map(|own| own.name.text.clone()).zip(0..).collect();
        let character = &hierarchy.characters[table.figure.find("figure", &figures)?];
        let skeleton = &hierarchy.skeleton;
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

    pub(super) fn place(
        &self,
        knots: &Knots,
        time: f64,
        hierarchy: &Hierarchy,
        pose: &mut LocalPose<'_>,
        values: &mut Values<'_>,
    ) {
        self.displacement.renumbered(|joint| pose.subtree.own(joint)).apply(knots, time, &mut pose.transforms);
        for (&joint, node) in
            self.displacement.joints().iter().filter_map(|joint| Some((joint, hierarchy.node(*joint)?)))
        {
            values.set_rotation(node.place.rotation.id(0), pose[joint].rotation);
            if joint == self.displacement.joints()[0] {
                values.set_vector(node.place.position, pose[joint].translation / hierarchy.unit(joint, values));
            }
        }
    }
}
