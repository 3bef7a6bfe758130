//! `[jumper]`.

use anim_document::Name;
use anim_math::glam::DVec2;
use anim_math::{DVec3, Rotation, Vec3};
use anim_spacetime::Jump;

use super::Answer;
use crate::Result;
use crate::frames::LocalPose;
use crate::hierarchy::Hierarchy;
use crate::property::Values;
use crate::tables::task::Jumper;

/// The jump of a planar chain of nodes.
#[derive(Debug)]
pub struct JumpTask {
    /// Its keys.
    pub table: Jumper,
}

/// The pose from which a jumper's angles are measured.
#[derive(Clone, Debug, Default)]
pub struct Rest {
    /// The angle of each link, about Z.
    pub degrees: Vec<f64>,
    /// The first node's origin, from the middle of its sole.
    pub origin: DVec2,
}

impl JumpTask {
    pub(super) fn new(name: &Name, table: Jumper, hierarchy: &Hierarchy) -> Result<Self> {
        let joints = hierarchy.skeleton.joints();
        let mut parent = None;
        for link in &table.links {
            let joint = &joints[link.node.index()];
            if joint.parent != parent.replace(link.node) {
                let error =
                    name.origin.error(format!("`{}` is not in its place in the chain of `{}`", joint.name, name.text));
                return Err(error.with_help("each link hangs from the one before, and the first from nothing"));
            }
        }
        if table.links.len() < 2 || table.contacts.len() < 2 {
            return Err(name
                .origin
                .error("a jumper needs at least two `links`, and two `contacts`: one to leave and one to land on"));
        }
        if table.contacts.iter().any(|contact| contact.position.z != table.contacts[0].position.z) {
            return Err(name.origin.error("a jumper moves in a plane, so all its contacts must have one Z"));
        }
        Ok(Self { table })
    }

    /// When it leaves its first contact, and ends on its last.
    pub fn times(&self) -> [f64; 2] {
        [self.table.contacts[0].from, self.table.contacts[self.table.contacts.len() - 1].to]
    }

    /// Before and after the jump its joints follow their keys.
    pub(super) fn place(
        &self,
        answer: &Answer,
        time: f64,
        hierarchy: &Hierarchy,
        pose: &mut LocalPose<'_>,
        values: &mut Values<'_>,
    ) {
        let state = Jump::state_at(&answer.solution.knots, time);
        let [start, end] = self.times();
        let mut below = 0.0;
        for ((link, &angle), &rest) in self.table.links.iter().zip(&state.angles).zip(&answer.rest.degrees) {
            let (Some(node), turn) = (hierarchy.node(link.node), angle - std::mem::replace(&mut below, angle)) else {
                continue;
            };
            let keyed = DVec3::from([0, 1, 2].map(|axis| values.number(node.place.rotation.id(axis))));
            values.set_angles(
                node.place.rotation,
                if (start..=end).contains(&time) { DVec3::Z * rest } else { keyed } + DVec3::Z * turn.to_degrees(),
            );
            pose[link.node].rotation = values.rotation(node.place.rotation);
        }
        let origin =
            Rotation::from_axis_angle(Vec3::Z, state.angles[0] as f32) * answer.rest.origin.as_vec2().extend(0.0);
        hierarchy.move_to(
            self.table.links[0].node,
            state.position.as_vec2().extend(self.table.contacts[0].position.z) + origin,
            pose,
            values,
        );
    }
}
