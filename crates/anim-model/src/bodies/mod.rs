//! A scene's rigid bodies, and the joints between them.

mod ragdoll;

use anim_document::{Item, Name};
use anim_math::{Placement, Transform, Vec3};
use anim_skeleton::JointId;
use anim_world::Pose;

pub(crate) use ragdoll::Articulation;

use crate::Result;
use crate::frames::LocalPose;
use crate::hierarchy::{Hierarchy, Limb};
use crate::property::{Reader, Values};
use crate::tables::body::{Body, Joint, JointKind};
use crate::tables::settings::Settings;

/// The most that a scene's bodies times its steps may be, since every pose is kept.
const MOST_POSES: f64 = 5e7;

/// One rigid body.
#[derive(Debug)]
pub struct Member {
    /// The node that it moves.
    pub node: JointId,
    pub(crate) table: Body,
    /// The first step that it is simulated in; none if it is keyed throughout.
    pub release: Option<i64>,
    /// The index of its figure, if it is a limb of a ragdoll.
    pub figure: Option<usize>,
    pub(crate) parts: Vec<Part>,
    /// How a limb is held to the one before it.
    pub(crate) articulation: Option<Articulation>,
}

/// One of a body's shapes.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Part {
    Shape(JointId),
    /// The index of a figure, and a capsule on one of its joints.
    Limb {
        figure: usize,
        limb: Limb,
    },
}

/// A scene's rigid bodies and their joints.
#[derive(Debug, Default)]
pub struct Bodies {
    /// Parents first.
    pub members: Vec<Member>,
    pub(crate) joints: Vec<Joint>,
    /// By [`JointId::index`], the simulated body that a node moves with. What rides on such a node cannot act on bodies.
    carriers: Vec<Option<usize>>,
}

impl Bodies {
    pub(crate) fn read(root: &Item, settings: &Settings, hierarchy: &Hierarchy, reader: &mut Reader) -> Result<Self> {
        let skeleton = &hierarchy.skeleton;
        let first_step = settings.clock().first_step;
        let rate = f64::from(settings.steps_per_second);
        let name_of = |node: JointId| &skeleton.joints()[node.index()].name;
        let origin_of = |node: JointId, figure: Option<usize>| {
            let item = match figure.map(|figure| &hierarchy.characters[figure].name.text) {
                Some(name) => root.get("figure").and_then(|figures| figures.get(name)?.get("ragdoll")),
                None => root.get("node").and_then(|nodes| nodes.get(name_of(hierarchy.original(node)))?.get("body")),
            };
            item.map(|item| item.origin.clone()).unwrap_or_default()
        };
        let mut limbs = ragdoll::limbs_of_all(hierarchy, reader)?;
        let mut bodies = Self::default();
        // The nearest body at or above each node.
        let mut owners = Vec::<Option<usize>>::new();
        for (id, joint) in skeleton.ids().zip(skeleton.joints()) {
            let carrier = joint.parent.and_then(|parent| bodies.carriers[parent.index()]);
            bodies.carriers.push(carrier);
            owners.push(joint.parent.and_then(|parent| owners[parent.index()]));
            let own =
                |table| Member { node: id, table, release: None, figure: None, parts: Vec::new(), articulation: None };
            if let Some(mut member) = limbs.remove(&id).or_else(|| hierarchy.node(id)?.body.clone().map(own)) {
                let origin = origin_of(id, member.figure);
                let table = &member.table;
                if table.keyed && table.release.is_some() {
                    reader.warnings.push(origin.warning("a body that is `keyed` is never released"));
                }
                let release = table.release.map_or(first_step, |time| ((time * rate).round() as i64).max(first_step));
                member.release = (!table.keyed).then_some(release);
                let is_earlier = |above: &&Member| member.release.is_none_or(|own| above.release < Some(own));
                if let Some(above) = carrier.map(|above| &bodies.members[above]).filter(is_earlier) {
                    let message = format!(
                        "these move each other in a cycle: `{0}` → `{1}` → `{0}`",
                        name_of(above.node),
                        joint.name
                    );
                    let help = "a body that follows its keys cannot hang from a simulated one; use a `[joint]`";
                    return Err(origin.error(message).with_help(help));
                }
                owners[id.index()] = Some(bodies.members.len());
                bodies.carriers[id.index()] = member.release.map(|_| bodies.members.len());
                reader.movers.insert(joint.name.clone(), id);
                bodies.members.push(member);
                if bodies.members.len() as f64 * (settings.duration * rate - first_step as f64) > MOST_POSES {
                    let error = origin.error(format!("rigid bodies times steps have a limit of {MOST_POSES:e}"));
                    return Err(error.with_help("shorten the scene, or lower `steps_per_second`"));
                }
            }
            if let Some(owner) =
                owners[id.index()].filter(|_| hierarchy.node(id).is_some_and(|own| own.shape.is_some()))
            {
                bodies.members[owner].parts.push(Part::Shape(id));
            }
        }
        if let Some(bare) = bodies.members.iter().find(|member| member.parts.is_empty()) {
            let message = format!("`{}` needs a `shape`, or a child with one, to be a body", name_of(bare.node));
            return Err(origin_of(bare.node, None).error(message));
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
    pub fn are_simulated(&self) -> bool {
        self.members.iter().any(|member| member.release.is_some())
    }

    pub(crate) fn index_of(&self, node: JointId) -> Option<usize> {
        self.members.binary_search_by_key(&node, |member| member.node).ok()
    }

    /// The simulated body that a node moves with.
    pub(crate) fn carrier(&self, node: Option<JointId>) -> Option<usize> {
        self.carriers[node?.index()]
    }

    pub(crate) fn follows(&self, node: Option<JointId>) -> bool {
        self.carrier(node).is_some()
    }

    /// The nodes whose shapes are parts of bodies.
    pub(crate) fn shapes(&self) -> impl Iterator<Item = JointId> {
        let parts = self.members.iter().flat_map(|member| &member.parts);
        parts.filter_map(|part| if let Part::Shape(node) = part { Some(*node) } else { None })
    }

    /// Puts each body that has one of `poses` there, in `pose` and in `values`. It keeps its keyed scale.
    pub(crate) fn place(
        &self,
        poses: &[Option<Pose>],
        hierarchy: &Hierarchy,
        pose: &mut LocalPose<'_>,
        values: &mut Values<'_>,
    ) {
        for (member, own) in self.members.iter().zip(poses) {
            let Some(own) = own.filter(|_| pose.subtree.has(member.node)) else { continue };
            let joint = &hierarchy.skeleton.joints()[member.node.index()];
            let parent = joint.parent.map_or(Placement::IDENTITY, |parent| pose.placement(parent));
            let is_even =
                |scale: Vec3| scale.min_element() > 0.0 && scale.max_element() <= 1.0001 * scale.min_element();
            if !(is_even(parent.without_shear().scale) && pose[member.node].scale.min_element() > 0.0) {
                // No transform in such a parent's frame would keep its shape as it turns.
                let scale = pose.placement(member.node).without_shear().scale;
                let place = Transform { translation: own.position, rotation: own.rotation(), scale };
                pose.rigid.entry(pose.subtree.own(member.node)).or_insert(Placement::IDENTITY * place);
            }
            hierarchy.move_to(member.node, own.position, pose, values);
            hierarchy.turn(member.node, parent.rotation.inverse() * own.rotation(), pose, values);
        }
    }
}
