//! Which way is up in a capture, whose file does not say.

use anim_math::{Bounds, Vec3};

use crate::{Clip, Skeleton};

/// The signed axis along which a figure most likely stands.
///
/// That is the mean way from the hips (or the root) to a joint named like a head or a neck. Without one, it is Z if the figure is
/// clearly longer along Z than along Y, and otherwise Y.
pub fn up_axis(skeleton: &Skeleton, clip: &Clip) -> Vec3 {
    const SAMPLES: u32 = 32;
    let named = |part: &str| skeleton.joints().iter().position(|joint| joint.name.to_lowercase().contains(part));
    let head = named("head").or_else(|| named("neck"));
    let hips = named("hip").or_else(|| named("pelvis")).unwrap_or(0);
    let (mut local, mut world) = (skeleton.rest_pose(), Vec::new());
    let (mut towards_head, mut extent) = (Vec3::ZERO, Vec3::ZERO);
    for sample in 0..=SAMPLES {
        clip.sample(clip.duration() * f64::from(sample) / f64::from(SAMPLES), &mut local);
        skeleton.place(&local, &mut world);
        extent += Bounds::around(world.iter().map(|joint| joint.position())).size();
        if let Some(head) = head {
            towards_head += world[head].position() - world[hips].position();
        }
    }
    match towards_head.abs().max_position() {
        axis if towards_head[axis] != 0.0 && towards_head.is_finite() => Vec3::AXES[axis] * towards_head[axis].signum(),
        _ if extent.z > 1.5 * extent.y => Vec3::Z,
        _ => Vec3::Y,
    }
}
