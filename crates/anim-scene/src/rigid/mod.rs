//! Rigid bodies, through Rapier.
//!
//! `inputs` writes each step out as plain data, `world` steps Rapier with it, and `recording` keeps what came of that,
//! so that a scene can be posed at any time. Particles never push bodies.

mod inputs;
mod recording;
mod solids;
mod world;

use anim_math::{Placement, Rotation, Transform, Vec3};
use anim_skeleton::JointId;
use bytemuck::{Pod, Zeroable};

pub(crate) use recording::Recording;

use crate::Result;
use crate::document::Item;
use crate::property::{Name, Reader, Values};
use crate::scene::Hierarchy;
use crate::tables::body::{Body, Joint, JointKind};
use crate::tables::settings::Settings;

/// The most that a scene's bodies times its steps may be, since every pose is kept.
const MOST_POSES: f64 = 5e7;

/// Where a body is in the world.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Pose {
    position: Vec3,
    rotation: [f32; 4],
}

impl Pose {
    fn of(frame: &Transform) -> Self {
        Self { position: frame.translation, rotation: frame.rotation.to_xyzw() }
    }

    fn rotation(self) -> Rotation {
        Rotation::from_xyzw_or_identity(self.rotation)
    }

    fn towards(self, end: Self, share: f32) -> Self {
        let rotation = self.rotation().slerp(end.rotation(), share).to_xyzw();
        Self { position: self.position + (end.position - self.position) * share, rotation }
    }
}

#[derive(Debug)]
pub(crate) struct Member {
    pub(crate) node: JointId,
    pub(crate) table: Body,
    /// The first step that it is simulated in; none if it is keyed throughout.
    pub(crate) release: Option<i64>,
}

#[derive(Debug, Default)]
pub(crate) struct Bodies {
    /// Parents first.
    pub(crate) members: Vec<Member>,
    joints: Vec<Joint>,
    /// By [`JointId::index`], whether a node moves with a simulated body. What rides on such a node cannot act on bodies.
    follows: Vec<bool>,
    first_step: i64,
}

impl Bodies {
    pub(crate) fn read(root: &Item, settings: &Settings, hierarchy: &Hierarchy, reader: &mut Reader) -> Result<Self> {
        let (skeleton, first_step, rate) =
            (&hierarchy.skeleton, settings.first_step(), f64::from(settings.steps_per_second));
        let name_of = |node: JointId| &skeleton.joints()[node.index()].name;
        let origin_of = |node: JointId| {
            let item = root.get("node").and_then(|nodes| nodes.get(name_of(node))?.get("body"));
            item.map(|item| item.origin.clone()).unwrap_or_default()
        };
        let mut bodies = Self { first_step, ..Self::default() };
        for (id, joint) in skeleton.ids().zip(skeleton.joints()) {
            bodies.follows.push(joint.parent.is_some_and(|parent| bodies.follows[parent.index()]));
            let Some((node, table)) = hierarchy.node(id).and_then(|node| Some((node, node.body.clone()?))) else {
                continue;
            };
            if node.shape.is_none() {
                return Err(origin_of(id).error(format!("`{}` needs a `shape` to be a body", joint.name)));
            }
            if table.keyed && table.release.is_some() {
                reader.warnings.push(origin_of(id).warning("a body that is `keyed` is never released"));
            }
            let release = table.release.map_or(first_step, |time| ((time * rate).round() as i64).max(first_step));
            let release = (!table.keyed).then_some(release);
            if let Some(above) =
                bodies.members.iter().filter(|_| bodies.follows[id.index()] && release != Some(first_step)).find(
                    |member| member.release.is_some() && skeleton.ancestry(id).any(|ancestor| ancestor == member.node),
                )
            {
                let message =
                    format!("these move each other in a cycle: `{0}` → `{1}` → `{0}`", name_of(above.node), joint.name);
                return Err(origin_of(id)
                    .error(message)
                    .with_help("a body that follows its keys cannot hang from a simulated one; use a `[joint]`"));
            }
            bodies.follows[id.index()] |= release.is_some();
            reader.movers.insert(joint.name.clone(), id);
            bodies.members.push(Member { node: id, table, release });
            if bodies.members.len() as f64 * (settings.duration * rate - first_step as f64) > MOST_POSES {
                let error = origin_of(id).error(format!("rigid bodies times steps have a limit of {MOST_POSES:e}"));
                return Err(error.with_help("shorten the scene, or lower `steps_per_second`"));
            }
        }
        for (name, joint) in reader.group::<Joint>(root, "joint")? {
            bodies.check_joint(&name, &joint, |node| name_of(node))?;
            bodies.joints.push(joint);
        }
        Ok(bodies)
    }

    fn check_joint<'a>(&self, name: &Name, joint: &Joint, name_of: impl Fn(JointId) -> &'a String) -> Result<()> {
        let fault = match (joint.parent, &joint.kind) {
            _ if self.index_of(joint.node).is_none() => {
                format!("`{}` needs a `body` to have a joint", name_of(joint.node))
            }
            (Some(parent), _) if parent == joint.node => "a joint cannot hold a body to itself".to_owned(),
            (Some(parent), _) if self.follows(Some(parent)) && self.index_of(parent).is_none() => {
                format!("`{}` moves with a body; hold the joint to that body instead", name_of(parent))
            }
            (_, JointKind::Hinge(hinge)) if hinge.axis.try_normalize().is_none() => {
                "a hinge's `axis` cannot be zero".to_owned()
            }
            (_, JointKind::Hinge(hinge)) if hinge.limits.as_ref().is_some_and(|limits| limits.is_empty()) => {
                "a hinge's `limits` go from low to high".to_owned()
            }
            _ => return Ok(()),
        };
        Err(name.origin.error(fault))
    }

    /// Whether any is let go.
    pub(crate) fn are_simulated(&self) -> bool {
        self.members.iter().any(|member| member.release.is_some())
    }

    pub(crate) fn index_of(&self, node: JointId) -> Option<usize> {
        self.members.binary_search_by_key(&node, |member| member.node).ok()
    }

    pub(crate) fn follows(&self, node: Option<JointId>) -> bool {
        node.is_some_and(|node| self.follows[node.index()])
    }

    /// Puts each body that has one of `poses` there, in `pose` and in `values`. It keeps its keyed scale.
    pub(crate) fn place(
        &self,
        poses: &[Option<Pose>],
        hierarchy: &Hierarchy,
        pose: &mut [Transform],
        values: &mut Values<'_>,
    ) {
        for (member, own) in self.members.iter().zip(poses) {
            let (Some(own), Some(node)) = (own, hierarchy.node(member.node)) else { continue };
            let joint = &hierarchy.skeleton.joints()[member.node.index()];
            let parent = joint.parent.map_or(Placement::IDENTITY, |parent| hierarchy.skeleton.placement(pose, parent));
            hierarchy.move_to(member.node, own.position, pose, values);
            let local = &mut pose[member.node.index()];
            local.rotation = parent.rotation.inverse() * own.rotation();
            values.set_angles(node.place.rotation, local.rotation.to_euler(joint.order).map(f64::to_degrees));
        }
    }
}
