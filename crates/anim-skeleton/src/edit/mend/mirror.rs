//! Swapping left and right.
//!
//! ```text
//! W'(j) = M W(p) R(p)⁻¹ S R(j)
//! ```
//!
//! `W` is a joint's rotation in the world, and `R` the same in a symmetrical pose; `p` is the twin of `j`. `S` reflects that
//! pose onto itself and `M` reflects the world, so it holds whatever axes the joints have.

use anim_math::{Placement, Rotation, Transform, Vec3};

use crate::anatomy::{Humanoid, Rig, Source, Stance, reflection, snapped, twins};
use crate::{Clip, JointId};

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
