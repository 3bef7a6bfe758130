//! A figure in a scene: its file, and the limbs that it is drawn and collided with.

use std::collections::BTreeSet;
use std::sync::Arc;

use anim_math::{Bounds, Rotation, Vec3};
use anim_skeleton::{Clip, JointId, Skeleton, up_axis};

use super::performance::{Edits, Performance};
use crate::Result;
use crate::files::FigureFile;
use crate::property::{Name, Reader};
use crate::tables::figure::Figure;

#[derive(Debug)]
pub(crate) struct Character {
    pub(crate) name: Name,
    pub(crate) table: Figure,
    pub(crate) file: Arc<FigureFile>,
    pub(crate) performance: Performance,
    /// For each joint, whether the performance moves its translation, its rotation and its scale.
    pub(super) moves: Vec<[bool; 3]>,
    /// The scene's node for each joint.
    pub(crate) nodes: Vec<JointId>,
    pub(crate) limbs: Vec<Limb>,
    /// For each part, if it is subdivided.
    pub(crate) surfaces: Vec<Option<anim_mesh::Subdivision>>,
}

/// A capsule from a joint. Lengths are in the file's units.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Limb {
    from: usize,
    to: LimbEnd,
    radius: f32,
}

#[derive(Clone, Copy, Debug)]
enum LimbEnd {
    Joint(usize),
    Tip(Vec3),
    /// A ball, for the head, at this place in the joint's frame.
    Ball(Vec3),
}

impl Character {
    pub(super) fn new(name: Name, table: Figure, edits: Edits, duration: f64, reader: &mut Reader) -> Result<Self> {
        let performance = Performance::new(&name, &table, edits, duration, &mut reader.assets)?;
        let file = reader.assets.figure(&table.file)?;
        let (limbs, moves) = (
            limbs(&file.model.skeleton, &performance.clip),
            file.model.skeleton.ids().map(|id| performance.moves(id)).collect(),
        );
        let written = crate::document::Item { origin: name.origin.clone(), ..Default::default() };
        let surfaces = file
            .model
            .parts
            .iter()
            .map(|part| table.smoothing.of_deformed(&part.mesh, true, &written))
            .collect::<Result<_>>()?;
        Ok(Self { surfaces, name, table, file, performance, moves, limbs, nodes: Vec::new() })
    }

    pub(crate) fn skeleton(&self) -> &Skeleton {
        &self.file.model.skeleton
    }

    /// The file's up axis. That of glTF is Y, unless it is bare bones, which may have come from anywhere.
    pub(crate) fn up(&self) -> Vec3 {
        let detected = || {
            if self.file.model.parts.is_empty() { up_axis(self.skeleton(), &self.performance.clip) } else { Vec3::Y }
        };
        self.table.up.unwrap_or_else(detected)
    }

    /// What the figure is turned by for its `up`.
    pub(crate) fn upright(&self) -> Rotation {
        self.table.up.map_or(Rotation::IDENTITY, |up| Rotation::between(up, Vec3::Y))
    }

    /// A name that an earlier joint has gets `#` and the joint's index.
    pub(super) fn unique_names(&self) -> impl Iterator<Item = String> {
        let mut taken = BTreeSet::new();
        self.skeleton().joints().iter().enumerate().map(move |(index, joint)| {
            let mut name = joint.name.clone();
            while name.is_empty() || !taken.insert(name.clone()) {
                name = format!("{name}#{index}");
            }
            name
        })
    }

    /// The node that a limb hangs from, its ends in that node's frame, and its radius; all in metres.
    pub(crate) fn capsule(&self, limb: &Limb, state: &crate::State<'_>) -> (JointId, [Vec3; 2], f32) {
        let (unit, hierarchy) = (state.get(self.table.scale), &state.scene.parts.hierarchy);
        let ends = match limb.to {
            LimbEnd::Joint(child) => [
                Vec3::ZERO,
                hierarchy.node(self.nodes[child]).map_or(Vec3::ZERO, |node| state.get(node.place.position)),
            ],
            LimbEnd::Tip(tip) => [Vec3::ZERO, tip],
            LimbEnd::Ball(center) => [center; 2],
        };
        (self.nodes[limb.from], ends.map(|end| end * unit), limb.radius * unit)
    }
}

/// A limb is thicker the longer the chain that it carries, which makes thighs stout and fingers thin on any rig.
fn limbs(skeleton: &Skeleton, clip: &Clip) -> Vec<Limb> {
    let (joints, mut pose, mut world) = (skeleton.joints(), skeleton.rest_pose(), Vec::new());
    clip.sample(0.0, &mut pose);
    skeleton.place(&pose, &mut world);
    let mut reaches: Vec<f32> = joints.iter().map(|joint| joint.tip.map_or(0.0, Vec3::length)).collect();
    let size = Bounds::around(world.iter().map(|joint| joint.position()))
        .size()
        .max_element()
        .max(reaches.first().copied().unwrap_or(0.0));
    let radius =
        |length: f32, reach: f32| (0.04 * (reach.min(0.6 * size) * size).sqrt()).min(0.6 * length + 0.004 * size);

    let mut limbs = Vec::new();
    for (index, joint) in joints.iter().enumerate().rev() {
        let length = pose[index].translation.length();
        limbs.extend(joint.tip.map(|tip| Limb {
            from: index,
            to: LimbEnd::Tip(tip),
            radius: radius(tip.length(), tip.length()),
        }));
        if let Some(parent) = joint.parent.map(JointId::index) {
            limbs.push(Limb {
                from: parent,
                to: LimbEnd::Joint(index),
                radius: radius(length, reaches[index] + length),
            });
            reaches[parent] = reaches[parent].max(reaches[index] + length);
        }
    }
    if let Some(head) = joints.iter().position(|joint| joint.name.to_lowercase().ends_with("head")) {
        let neck = pose[head].rotation.inverse() * pose[head].translation;
        let crown = joints[head].tip.and_then(Vec3::try_normalize).unwrap_or(neck.normalize_or_zero());
        limbs.retain(|limb| limb.from != head);
        limbs.push(Limb { from: head, to: LimbEnd::Ball(crown * 0.045 * size), radius: 0.064 * size });
    }
    limbs
}
