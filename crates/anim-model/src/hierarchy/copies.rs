//! Copies of a node and of all that hangs from it. They are frames of their own, with its keys.

use anim_document::{Item, Origin};
use anim_math::{EulerOrder, Rotation, Transform, Vec3};
use anim_skeleton::JointId;

use super::{Hierarchy, Role};
use crate::Result;
use crate::property::{Reader, Values};
use crate::tables::node::Copies;

const MOST_COPIES: usize = 200_000;

pub(super) fn moved_by(offset: Transform, own: Transform) -> Transform {
    Transform { translation: offset.transform_point(own.translation), rotation: offset.rotation * own.rotation, ..own }
}

impl Copies {
    fn total(&self) -> f64 {
        self.count.iter().map(|&count| f64::from(count.max(1))).product()
    }

    /// On a path, only the height of the node's own `position` counts.
    fn offset(&self, index: u32, position: Vec3) -> Transform {
        let [across, up, _] = self.count;
        let steps = if up == 0 { [index; 3] } else { [index % across, index / across % up, index / across / up] };
        let rotation = Rotation::from_euler(EulerOrder::Xyz, (self.turn.0 * f64::from(index)).map(f64::to_radians));
        let offset =
            Transform { translation: self.step * Vec3::from(steps.map(|own| own as f32)), rotation, scale: Vec3::ONE };
        let Some(path) = &self.path else { return offset };
        let offset = moved_by(offset, Transform::from_translation(-position.with_y(0.0)));
        let gaps = (self.total() - f64::from(!path.is_ring())).max(1.0);
        let (translation, way) = path.at(path.length() * f64::from(index) / gaps);
        moved_by(Transform { translation, rotation: Rotation::looking(-way, Vec3::Y), scale: Vec3::ONE }, offset)
    }
}

impl Hierarchy {
    /// Children come first, so that their copies are copied too.
    pub(super) fn add_copies(&mut self, root: &Item, reader: &mut Reader) -> Result<()> {
        let copied: Vec<(JointId, Copies)> =
            self.skeleton.ids().filter_map(|id| Some((id, self.node(id)?.copies.clone()?))).collect();
        for (top, copies) in copied.into_iter().rev() {
            let item = root.get("node").and_then(|nodes| nodes.get(self.name_of(top))?.get("copies"));
            let origin = item.map(|item| item.origin.clone()).unwrap_or_default();
            let members = self.family(top, &origin)?;
            if self.originals.len() as f64 + (copies.total() - 1.0) * members.len() as f64 > MOST_COPIES as f64 {
                return Err(origin.error(format!("a scene has a limit of {MOST_COPIES} copied nodes")));
            }
            let position = Values::unanimated(&reader.registry).get(self.place_of(&self.roles[top.index()]).position);
            if copies.step == Vec3::ZERO && copies.turn.0 == anim_math::DVec3::ZERO && copies.path.is_none() {
                reader.warnings.push(
                    origin
                        .warning("these copies are all in one place")
                        .with_help("give a `step`, a `turn` or a `path`"),
                );
            }
            self.offsets.extend(copies.path.as_ref().map(|_| (top, copies.offset(0, position))));
            for index in 1..copies.total() as u32 {
                let first = self.copy(&members, index, &origin, reader)?;
                self.offsets.insert(first, copies.offset(index, position));
            }
        }
        Ok(())
    }

    /// A node and all that hangs from it, parents first, each with its parent's place in the list.
    fn family(&self, top: JointId, origin: &Origin) -> Result<Vec<(JointId, Option<usize>)>> {
        let mut members = vec![(top, None)];
        let mut next = 0;
        while let Some(&(id, _)) = members.get(next) {
            if !matches!(self.roles[id.index()], Role::Node(_)) {
                return Err(origin.error(format!("`{}` is of a figure, which cannot be copied", self.name_of(id))));
            }
            members.extend(self.skeleton.children(id).iter().map(|&child| (child, Some(next))));
            next += 1;
        }
        Ok(members)
    }

    /// Adds one copy of a family, and returns that of its top.
    fn copy(
        &mut self,
        members: &[(JointId, Option<usize>)],
        index: u32,
        origin: &Origin,
        reader: &mut Reader,
    ) -> Result<JointId> {
        let mut ids = Vec::<JointId>::new();
        let top = self.name_of(members[0].0).to_owned();
        for &(member, parent) in members {
            let mut joint = self.skeleton.joints()[member.index()].clone();
            // A child that has copies of its own would otherwise share their names.
            let is_ambiguous = parent.is_some() && self.node(member).is_some_and(|node| node.copies.is_some());
            joint.name = if is_ambiguous || self.original(member) != member {
                format!("{top}#{index}/{}", joint.name)
            } else {
                format!("{}#{index}", joint.name)
            };
            joint.parent = parent.map_or(joint.parent, |parent| Some(ids[parent]));
            let name = joint.name.clone();
            let id = self.skeleton.push(joint);
            if reader.nodes.insert(name.clone(), id).is_some() {
                return Err(origin.error(format!("a copy is called `{name}`, and so is another node")));
            }
            self.roles.push(self.roles[member.index()].clone());
            self.originals.insert(id, self.original(member));
            self.offsets.extend(self.offset(member).map(|offset| (id, offset)));
            self.listed.push(id);
            ids.push(id);
        }
        Ok(ids[0])
    }
}
