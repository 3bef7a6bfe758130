//! Left and right.

use anim_math::{Mat3, Placement, Rotation, Transform, Vec3};

use super::{Side, reading, snapped};
use crate::{JointId, Skeleton};

/// Mirrors poses of one skeleton, a joint at a time, in the plane of symmetry of its rest pose.
#[derive(Clone, Debug)]
pub struct Mirror<'a> {
    skeleton: &'a Skeleton,
    rest: Vec<Placement>,
    reflection: Mat3,
    twins: Vec<JointId>,
}

impl<'a> Mirror<'a> {
    /// The plane lies between the joints that are named left and right; with none, it is across X.
    pub fn new(skeleton: &'a Skeleton) -> Self {
        let mut rest = Vec::new();
        skeleton.place(&skeleton.rest_pose(), &mut rest);
        let middle = |side: Side| {
            let own = skeleton.joints().iter().zip(&rest).filter(|(joint, _)| reading(&joint.name).0 == Some(side));
            let places: Vec<Vec3> = own.map(|(_, place)| place.position()).collect();
            places.iter().sum::<Vec3>() / places.len() as f32
        };
        let reflection = reflection(snapped((middle(Side::Left) - middle(Side::Right)).normalize_or(Vec3::X), 0.9));
        Self { twins: twins(skeleton, &rest, reflection), skeleton, rest, reflection }
    }

    /// The joint on the other side; for one in the middle, itself.
    pub fn twin(&self, joint: JointId) -> JointId {
        self.twins[joint.index()]
    }

    /// The local transform that leaves `joint` as far from its rest as its twin is at `local`, but the other way.
    pub fn image(&self, joint: JointId, local: Transform) -> Transform {
        let twin = self.twin(joint);
        let [own, other] = [joint, twin].map(|id| &self.skeleton.joints()[id.index()]);
        let above = |parent: Option<JointId>| parent.map_or(Placement::IDENTITY, |parent| self.rest[parent.index()]);
        let across = |to: Placement, from: Placement| {
            to.rotation.inverse().to_matrix() * self.reflection * from.rotation.to_matrix()
        };
        let axes = across(self.rest[joint.index()], self.rest[twin.index()]);
        let turn = (other.rest.rotation.inverse() * local.rotation).to_matrix();
        let shift = across(above(own.parent), above(other.parent)) * (local.translation - other.rest.translation);
        Transform {
            translation: own.rest.translation + shift,
            rotation: (own.rest.rotation * Rotation::from_matrix(axes * turn * axes.transpose())).normalized(),
            scale: own.rest.scale + (local.scale - other.rest.scale),
        }
    }
}

pub(crate) fn reflection(normal: Vec3) -> Mat3 {
    Mat3::from_cols_array_2d(&Vec3::AXES.map(|axis| (axis - normal * (2.0 * normal.dot(axis))).to_array()))
}

/// Each joint's twin, among the children of its parent's twin: by its name, or else by its place in the `mirror`.
pub(crate) fn twins(skeleton: &Skeleton, world: &[Placement], mirror: Mat3) -> Vec<JointId> {
    let readings: Vec<_> = skeleton.joints().iter().map(|joint| reading(&joint.name)).collect();
    // From its parent to the middle of what hangs from it, since twins may start at one point.
    let way = |id: JointId, parent: JointId| {
        let points = skeleton.points_below(id, 2);
        let sum: Vec3 = points.iter().map(|(joint, point)| world[joint.index()].affine.transform_point3(*point)).sum();
        sum / points.len() as f32 - world[parent.index()].position()
    };
    let mut twins = Vec::<JointId>::new();
    for (id, joint) in skeleton.ids().zip(skeleton.joints()) {
        let twin = joint.parent.and_then(|parent| {
            let other_parent = twins[parent.index()];
            let (side, name) = &readings[id.index()];
            let other_side = side.map(|side| if side == Side::Left { Side::Right } else { Side::Left });
            let image = mirror * way(id, parent);
            let rank = |other: JointId| {
                let (own_side, own_name) = &readings[other.index()];
                let is_named_so = side.is_some() && *own_side == other_side && own_name == name;
                (!is_named_so, way(other, other_parent).distance(image).to_bits(), other != id)
            };
            skeleton.children(other_parent).iter().take(64).copied().min_by_key(|&other| rank(other))
        });
        twins.push(twin.unwrap_or(id));
    }
    twins
}
