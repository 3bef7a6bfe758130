//! Which way is up in a capture, and what its unit is. Its file says neither.

use anim_math::{Bounds, Vec3};

use super::{Humanoid, Rig, reading, says};
use crate::{Clip, JointId, Skeleton};

/// The signed axis along which a figure most likely stands.
///
/// That is the mean way from its ankles to its shoulders; or for a figure on all fours, to its hips. For one with no such
/// limbs, names take their place. Without those it is Z if the figure is clearly longer along Z than along Y, and otherwise Y.
pub fn up_axis(skeleton: &Skeleton, clip: &Clip) -> Vec3 {
    const SAMPLES: u32 = 32;
    let body = Humanoid::find(&Rig::new(skeleton, clip));
    let is_named = |id: JointId, words: [&str; 2]| says(&reading(&skeleton.joints()[id.index()].name), &words);
    let hips = skeleton
        .ids()
        .find(|&id| is_named(id, ["hip", "pelvis"]) && reading(&skeleton.joints()[id.index()].name).0.is_none());
    let named =
        |words| skeleton.ids().find(|&id| is_named(id, words) && hips.is_none_or(|hips| skeleton.is_above(hips, id)));
    let hips = hips.map_or(0, JointId::index);
    let ends = [["head", "neck"], ["foot", "ankle"], ["hand", "wrist"]].map(|words| named(words).map(JointId::index));
    let is_an_animal = body.is_some_and(|body| body.is_an_animal(&Rig::new(skeleton, clip)));
    let mut standing = Vec3::ZERO;
    let mut local = skeleton.rest_pose();
    let mut world = Vec::new();
    let mut ways = [Vec3::ZERO; 3];
    let mut extent = Vec3::ZERO;
    for sample in 0..=SAMPLES {
        clip.lay_over(clip.duration() * f64::from(sample) / f64::from(SAMPLES), &mut local);
        skeleton.place(&local, &mut world);
        extent += Bounds::around(world.iter().map(|joint| joint.position())).size();
        if let Some(body) = &body {
            standing += Humanoid::between(body.legs, 0, &world) - Humanoid::between(body.legs, 2, &world);
            standing += body.trunk(&world).filter(|_| !is_an_animal).unwrap_or_default();
        }
        for (way, end) in ways.iter_mut().zip(ends) {
            *way += end.map_or(Vec3::ZERO, |end| world[end].position() - world[hips].position());
        }
    }
    let [head, foot, hand] = ways;
    let down = ways[1].abs().max_position();
    let by_names = if foot[down] != 0.0 && hand[down] / foot[down] > 0.7 { -foot } else { head };
    let upwards = if body.is_some() { standing } else { by_names };
    match upwards.abs().max_position() {
        axis if upwards[axis] != 0.0 && upwards.is_finite() => Vec3::AXES[axis] * upwards[axis].signum(),
        _ if extent.z > 1.5 * extent.y => Vec3::Z,
        _ => Vec3::Y,
    }
}

/// The metres in a unit of the file, if the figure is an adult person: the usual unit that puts the longest chain of
/// bones from a root nearest to a metre, such as a leg's. None where no usual unit comes within a factor of 1.45.
pub fn likely_unit(skeleton: &Skeleton, clip: &Clip) -> Option<f32> {
    /// Metres, decimetres, the CMU library's own unit, inches, centimetres and millimetres.
    const UNITS: [f32; 6] = [1.0, 0.1, 0.0254 / 0.45, 0.0254, 0.01, 0.001];
    let mut local = skeleton.rest_pose();
    let mut world = Vec::new();
    let mut reaches = Vec::new();
    clip.lay_over(0.0, &mut local);
    skeleton.place(&local, &mut world);
    let mut longest = 0f32;
    for (joint, own) in skeleton.joints().iter().zip(&world) {
        // Joints above the first fork only carry the figure about.
        let reach = joint.parent.and_then(|parent| {
            let above = reaches[parent.index()];
            let above: Option<f32> =
                if skeleton.children(parent).len() > 1 { Option::or(above, Some(0.0)) } else { above };
            above.map(|above| above + own.position().distance(world[parent.index()].position()))
        });
        longest = longest.max(reach.unwrap_or(0.0));
        reaches.push(reach);
    }
    let misfit = |unit: f32| (unit * longest / 1.15).max(1.15 / (unit * longest));
    UNITS.into_iter().min_by(|&a, &b| misfit(a).total_cmp(&misfit(b))).filter(|&unit| misfit(unit) < 1.45)
}
