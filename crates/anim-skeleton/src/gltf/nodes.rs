//! The hierarchy.

use anim_math::{Affine3, Placement, Rotation, Transform, Vec3};
use gltf::json::{Node, Root};

use super::{Result, invalid, item};
use crate::skeleton::{MOST_JOINTS, MOST_LEVELS};
use crate::{Joint, JointId, Skeleton};

/// The skeleton, and each node's joint.
pub(super) fn read(root: &Root) -> Result<(Skeleton, Vec<JointId>)> {
    if root.nodes.len() > MOST_JOINTS {
        return Err(invalid("nodes", MOST_JOINTS, format!("is past the limit of {MOST_JOINTS} nodes")));
    }
    let children = |node: usize| root.nodes[node].children.iter().flatten().copied();
    let mut has_parent = vec![false; root.nodes.len()];
    for index in 0..root.nodes.len() {
        for child in children(index) {
            item(&root.nodes, "nodes", child)?;
            if std::mem::replace(&mut has_parent[child.value()], true) {
                return Err(invalid("nodes", child.value(), "has two parents"));
            }
        }
    }
    let mut skeleton = Skeleton::new();
    let mut joints = vec![None; root.nodes.len()];
    let mut waiting: Vec<_> =
        (0..root.nodes.len()).rev().filter(|&node| !has_parent[node]).map(|node| (node, None, 0)).collect();
    while let Some((index, parent, depth)) = waiting.pop() {
        if depth == MOST_LEVELS {
            return Err(invalid("nodes", index, format!("is past the limit of {MOST_LEVELS} levels")));
        }
        let name = root.nodes[index].name.clone().filter(|name| !name.is_empty());
        let rest =
            rest(&root.nodes[index]).ok_or_else(|| invalid("nodes", index, "holds a number that is not finite"))?;
        let joint = skeleton.push(Joint::new(name.unwrap_or_else(|| format!("#{index}")), parent, rest));
        joints[index] = Some(joint);
        waiting.extend(children(index).rev().map(|child| (child.value(), Some(joint), depth + 1)));
    }
    let found = |(index, joint): (usize, Option<JointId>)| {
        joint.ok_or_else(|| invalid("nodes", index, "hangs from a cycle of nodes"))
    };
    Ok((skeleton, joints.into_iter().enumerate().map(found).collect::<Result<_>>()?))
}

/// A transform from sixteen numbers, column by column.
pub(super) fn affine(matrix: [f32; 16]) -> Affine3 {
    let [x, y, z, shift] = [0, 4, 8, 12].map(|start| Vec3::from_slice(&matrix[start..]));
    Affine3::from_cols(x, y, z, shift)
}

fn rest(node: &Node) -> Option<Transform> {
    let rest = match node.matrix {
        Some(matrix) => Placement { affine: affine(matrix), rotation: Rotation::IDENTITY }.without_shear(),
        None => Transform {
            translation: node.translation.map_or(Vec3::ZERO, Vec3::from),
            rotation: node.rotation.map_or(Rotation::IDENTITY, |rotation| Rotation::from_xyzw_or_identity(rotation.0)),
            scale: node.scale.map_or(Vec3::ONE, Vec3::from),
        },
    };
    (rest.translation.is_finite() && rest.scale.is_finite()).then_some(rest)
}
