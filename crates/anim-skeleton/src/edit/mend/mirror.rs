//! Swapping left and right.
//!
//! ```text
//! W'(j) = M W(p) R(p)⁻¹ S R(j)
//! ```
//!
//! `W` is a joint's rotation in the world, and `R` the same in a symmetrical pose; `p` is the twin of `j`. `S` reflects that
//! pose onto itself and `M` reflects the world, so it holds whatever axes the joints have.

use anim_math::{Mat3, Placement, Rotation, Transform, Vec3};

use crate::anatomy::{Humanoid, Rig, Side, Source, Stance, reading, snapped};
use crate::{Clip, JointId, Skeleton};

fn reflection(normal: Vec3) -> Mat3 {
    Mat3::from_cols_array_2d(&Vec3::AXES.map(|axis| (axis - normal * (2.0 * normal.dot(axis))).to_array()))
}

pub(super) fn mirrored(rig: &Rig<'_>, up: Vec3) -> Clip {
    let Rig { skeleton, clip, .. } = *rig;
    let body = Humanoid::find(rig);
    let mut stance = Stance::new(rig, body);
    // A rest pose that is no real pose is still symmetrical, and a frame is only nearly so.
    let mut rest = Vec::new();
    skeleton.place(&skeleton.rest_pose(), &mut rest);
    if stance.source != Source::Rest && body.is_some_and(|body| is_symmetrical(&body, &rest)) {
        stance.world = rest;
    }
    let left = |world: &[Placement]| body.and_then(|body| body.left(world).try_normalize()).unwrap_or(Vec3::X);
    let own = reflection(left(&stance.world));
    let twins = twins(skeleton, &stance.world, own);
    let first = clip.world(skeleton, 0.0);
    let normal = snapped(left(&first).reject_from_normalized(up).normalize_or(up.any_orthonormal_vector()), 0.8);
    let start = body
        .map(|body| body.hips)
        .or(clip.carrier(skeleton))
        .map_or(Vec3::ZERO, |joint| first[joint.index()].position());
    let mut given = Vec::new();
    let mut world = Vec::<Placement>::new();
    clip.changed(skeleton, |_, pose| {
        skeleton.place(pose, &mut given);
        let old: Vec<Transform> = pose.to_vec();
        world.clear();
        for ((id, joint), &twin) in skeleton.ids().zip(skeleton.joints()).zip(&twins) {
            let above = joint.parent.map_or(Placement::IDENTITY, |parent| world[parent.index()]);
            let turned = given[twin.index()].rotation * stance.world[twin.index()].rotation.inverse();
            let rotation = Rotation::from_matrix(reflection(normal) * turned.to_matrix() * own)
                * stance.world[id.index()].rotation;
            let place = start + reflection(normal) * (given[twin.index()].position() - start);
            let moves = clip.translation(twin, clip.locate(0.0)).is_some();
            let translation =
                Some(above.affine.inverse().transform_point3(place)).filter(|own| moves && own.is_finite());
            pose[id.index()] = Transform {
                translation: translation.unwrap_or(old[id.index()].translation),
                rotation: (above.rotation.inverse() * rotation).normalized(),
                scale: old[twin.index()].scale,
            };
            world.push(above * pose[id.index()]);
        }
    })
}

fn is_symmetrical(body: &Humanoid, world: &[Placement]) -> bool {
    let Some(mirror) = body.left(world).try_normalize().map(reflection) else { return false };
    let bone = |limb: [JointId; 3], bone: usize| {
        world[limb[bone + 1].index()].position() - world[limb[bone].index()].position()
    };
    body.pairs().all(|[left, right]| {
        (0..2).all(|own| (mirror * bone(left, own)).distance(bone(right, own)) < 0.15 * bone(left, own).length())
    })
}

/// Each joint's twin, among the children of its parent's twin: by its name, or else by its place in the `mirror`.
fn twins(skeleton: &Skeleton, world: &[Placement], mirror: Mat3) -> Vec<JointId> {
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
