//! Writing BVH.

use std::io::{self, Write};

use anim_math::{DVec3, Transform, Vec3};

use crate::{Clip, Joint, JointId, Skeleton, Visit};

const AXES: [char; 3] = ['X', 'Y', 'Z'];

/// Writes a BVH file whose position channels replace offsets. Only roots and joints that slide get those.
///
/// BVH has no scale, so any is folded into the lengths of bones. Angles go on from frame to frame without jumps.
/// Most readers take one root only, so several are hung from a new one at the origin, called `Root`.
pub fn write_bvh(out: &mut impl Write, skeleton: &Skeleton, clip: &Clip) -> io::Result<()> {
    clip.check(skeleton).map_err(io::Error::other)?;
    if skeleton.roots().nth(1).is_some() {
        let (rooted, joints) = under_one_root(skeleton);
        return write_bvh(
            out,
            &rooted,
            &clip.transplanted([skeleton, &rooted], |joint| joints[joint.index()], 1.0, Transform::IDENTITY),
        );
    }
    let (joints, rest) = (skeleton.joints(), skeleton.rest_pose());
    let pose_at = |frame: usize| {
        let mut pose = rest.clone();
        clip.lay_over(frame as f64 * clip.frame_time(), &mut pose);
        without_scale(skeleton, pose)
    };
    // The first frame's bones, so that a reader cannot take the channels for displacements.
    let offsets = pose_at(0);
    let mut slides = vec![false; joints.len()];
    for pose in (1..clip.frames()).map(pose_at) {
        for ((slides, local), first) in slides.iter_mut().zip(pose).zip(&offsets) {
            *slides |= local.translation.distance(first.translation) > 1e-5 * first.translation.length();
        }
    }
    slides.iter_mut().zip(joints).for_each(|(slides, joint)| *slides |= joint.parent.is_none());

    writeln!(out, "HIERARCHY")?;
    for visit in skeleton.walk() {
        match visit {
            Visit::Enter { joint, depth } => {
                let own = &joints[joint.index()];
                let offset = if own.parent.is_some() { offsets[joint.index()].translation } else { Vec3::ZERO };
                open_joint(out, own, depth, offset, slides[joint.index()])?;
            }
            Visit::Leave { joint, depth } => {
                let indent = indent(depth);
                let own = &joints[joint.index()];
                if let Some(Vec3 { x, y, z }) = own.tip {
                    writeln!(out, "{indent}\tEnd Site\n{indent}\t{{\n{indent}\t\tOFFSET {x} {y} {z}\n{indent}\t}}")?;
                }
                writeln!(out, "{indent}}}")?;
            }
        }
    }
    writeln!(out, "MOTION\nFrames: {}\nFrame Time: {}", clip.frames(), clip.frame_time())?;
    let (order, mut angles): (Vec<_>, _) = (skeleton.depth_first().collect(), vec![DVec3::ZERO; joints.len()]);
    for pose in (0..clip.frames()).map(pose_at) {
        let mut separator = "";
        for index in order.iter().map(|joint| joint.index()) {
            let order = joints[index].order;
            let local = pose[index];
            angles[index] = order.nearest(local.rotation.to_euler(order), angles[index]);
            let positions = local.translation.to_array().into_iter().filter(|_| slides[index]);
            let degrees = order.axes().map(|axis| ((angles[index][axis].to_degrees() * 1e5).round() / 1e5) as f32);
            for number in positions.chain(degrees) {
                write!(out, "{}{}", std::mem::replace(&mut separator, " "), number + 0.0)?;
            }
        }
        writeln!(out)?;
    }
    Ok(())
}

/// The skeleton with a new root, and each old joint's id in that.
fn under_one_root(skeleton: &Skeleton) -> (Skeleton, Vec<JointId>) {
    let mut rooted = Skeleton::new();
    let mut joints = Vec::<JointId>::new();
    let mut name = "Root".to_owned();
    while skeleton.find(&name).is_some() {
        name.push('_');
    }
    let root = rooted.push(Joint::new(name, None, Transform::IDENTITY));
    for joint in skeleton.joints() {
        let parent = Some(joint.parent.map_or(root, |parent| joints[parent.index()]));
        joints.push(rooted.push(Joint { parent, ..joint.clone() }));
    }
    (rooted, joints)
}

/// Past some depth, more tabs would only make a long chain's file grow as its square.
fn indent(depth: usize) -> String {
    "\t".repeat(depth.min(40))
}

fn open_joint(
    out: &mut impl Write,
    joint: &Joint,
    depth: usize,
    Vec3 { x, y, z }: Vec3,
    slides: bool,
) -> io::Result<()> {
    let indent = indent(depth);
    let name = joint.name.replace(|c: char| c.is_control() || c == '{', "_");
    writeln!(out, "{indent}{} {}\n{indent}{{", if depth == 0 { "ROOT" } else { "JOINT" }, name.trim())?;
    let positions = if slides { "6 Xposition Yposition Zposition" } else { "3" };
    let [first, second, third] = joint.order.axes().map(|axis| AXES[axis]);
    writeln!(
        out,
        "{indent}\tOFFSET {x} {y} {z}\n{indent}\tCHANNELS {positions} {first}rotation {second}rotation {third}rotation"
    )
}

/// A pose with no scale that puts every joint in the same place.
fn without_scale(skeleton: &Skeleton, mut pose: Vec<Transform>) -> Vec<Transform> {
    if pose.iter().any(|local| local.scale != Vec3::ONE) {
        let mut world = Vec::new();
        skeleton.place(&pose, &mut world);
        for (local, joint) in pose.iter_mut().zip(skeleton.joints()) {
            if let Some(parent) = joint.parent.map(|parent| world[parent.index()]) {
                local.translation = parent.rotation.inverse() * parent.affine.transform_vector3(local.translation);
            }
        }
    }
    pose
}
