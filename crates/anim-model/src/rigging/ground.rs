//! The shapes that a figure walks on.

use std::collections::BTreeMap;
use std::sync::Arc;

use anim_math::{Affine3, Vec3};
use anim_mesh::{Mesh, TriangleTree};
use anim_skeleton::JointId;

use crate::frames::LocalPose;
use crate::hierarchy::Hierarchy;
use crate::property::Values;

/// A surface with another less than this many metres above it has no room to stand on.
const HEADROOM: f32 = 1.5;

/// The trees of the meshes that any figure walks on, by the meshes' addresses.
pub(super) type Trees = BTreeMap<*const Mesh, Arc<TriangleTree>>;

#[derive(Debug, Default)]
pub(super) struct Ground {
    shapes: Vec<(JointId, Arc<TriangleTree>)>,
}

impl Ground {
    /// The shapes of a node and of all that hangs from it, as the file gives them.
    pub(super) fn new(top: JointId, hierarchy: &Hierarchy, values: &Values<'_>, trees: &mut Trees) -> Self {
        let mut shapes = Vec::new();
        let mut waiting = vec![top];
        while let Some(id) = waiting.pop() {
            waiting.extend(hierarchy.skeleton.children(id).iter().filter(|&&child| hierarchy.node(child).is_some()));
            if let Some(shape) = hierarchy.node(id).and_then(|node| node.shape.as_ref()) {
                // As it is drawn where feet can be made out.
                let mesh = shape.finer_mesh(values).unwrap_or_else(|| shape.mesh(values).0);
                shapes.push((
                    id,
                    trees.entry(Arc::as_ptr(&mesh)).or_insert_with(|| Arc::new(TriangleTree::new(mesh))).clone(),
                ));
            }
        }
        Self { shapes }
    }

    pub(super) fn nodes(&self) -> impl Iterator<Item = JointId> {
        self.shapes.iter().map(|shape| shape.0)
    }

    /// The height of the ground at any point of a `frame` with Y up. Of several floors, it is the one nearest to the point.
    pub(super) fn heights(
        &self,
        frame: Affine3,
        hierarchy: &Hierarchy,
        pose: &LocalPose<'_>,
        values: &Values<'_>,
    ) -> impl Fn(Vec3) -> Option<f32> + use<'_> {
        let into_mesh = |&(id, _): &(JointId, _)| {
            let scale =
                hierarchy.node(id).and_then(|node| node.shape.as_ref()).map_or(Vec3::ONE, |shape| shape.scale(values));
            // A box or a plane may have no thickness.
            (pose.placement(id).affine * Affine3::from_scale(scale.max(Vec3::splat(1e-6 * scale.max_element()))))
                .inverse()
                * frame
        };
        let maps: Vec<Affine3> = self.shapes.iter().map(into_mesh).collect();
        move |point: Vec3| {
            let mut crossings = Vec::new();
            for ((_, tree), map) in self.shapes.iter().zip(&maps).filter(|(_, map)| map.is_finite()) {
                let up = map.matrix3.y_axis;
                tree.cross(map.transform_point3(point), up, -1e9..=1e9, |rise, triangle| {
                    crossings.push((rise, triangle.normal_or_zero().dot(up) > 0.0))
                });
            }
            // A mesh whose faces all look down is a ground too.
            let any_looks_up = crossings.iter().any(|crossing| crossing.1);
            crossings.retain(|crossing| crossing.1 == any_looks_up);
            crossings.sort_by(|a, b| a.0.total_cmp(&b.0));
            let has_room =
                |&index: &usize| crossings.get(index + 1).is_none_or(|above| above.0 - crossings[index].0 >= HEADROOM);
            let rises = (0..crossings.len()).filter(has_room).map(|index| crossings[index].0);
            rises.min_by(|a, b| a.abs().total_cmp(&b.abs())).map(|rise| point.y + rise)
        }
    }
}
