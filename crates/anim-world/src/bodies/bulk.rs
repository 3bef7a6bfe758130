//! Where a free body's volume is, for a liquid to tell how much of it is under the surface.

use anim_math::{Bounds, Vec3};
use rapier3d::prelude::{Collider, PhysicsWorld, RigidBodyHandle};

/// How many points are wanted, and the most that are tried.
const SAMPLES: usize = 128;
const MOST_TRIES: u32 = 4096;

/// The steps of the R3 sequence (Roberts 2018), which fills a cube evenly however soon it is stopped.
const STEPS: [f64; 3] = [0.819_172_513_396_164, 0.671_043_606_703_789, 0.549_700_477_901_97];

/// Points inside a body, in its own frame.
pub(super) fn samples(physics: &PhysicsWorld, body: RigidBodyHandle) -> Vec<Vec3> {
    let parts = || physics.bodies[body].colliders().iter().map(|&own| &physics.colliders[own]);
    let place = |part: &Collider| part.position_wrt_parent().copied().unwrap_or_default();
    let boxes = parts().map(|part| part.shape().compute_aabb(&place(part)));
    let bounds = Bounds::around(boxes.flat_map(|own| [own.mins, own.maxs]));
    let point = |index: u32| Vec3::from(STEPS.map(|step| (0.5 + step * f64::from(index)).fract() as f32));
    let points = (0..MOST_TRIES).map(|index| bounds.min + bounds.size() * point(index));
    let is_inside = |point: &Vec3| parts().any(|part| part.shape().contains_point(&place(part), *point));
    let inside: Vec<Vec3> = points.filter(is_inside).take(SAMPLES).collect();
    if inside.is_empty() { vec![bounds.center()] } else { inside }
}
