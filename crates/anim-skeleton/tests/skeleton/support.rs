use anim_math::{Rotation, Transform, Vec3};
use anim_skeleton::{Clip, Joint, Skeleton, TwoBone};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

pub(crate) fn config(cases: u32) -> ProptestConfig {
    ProptestConfig { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() }
}

/// Each joint's name, its parent's, and its offset.
pub(crate) fn skeleton(joints: &[(&str, &str, [f32; 3])]) -> Skeleton {
    let mut skeleton = Skeleton::new();
    for &(name, parent, offset) in joints {
        skeleton.push(Joint::new(name, skeleton.find(parent), Transform::from_translation(offset.into())));
    }
    skeleton
}

/// A person whose thighs and shins are `leg` long. `names` are those of the thigh, shin, foot, arm, forearm and hand.
pub(crate) fn person(leg: f32, names: [&str; 6], sided: fn(&str, bool) -> String) -> Skeleton {
    let mut body = skeleton(&[
        ("Hips", "", [0.0, 2.0 * leg, 0.0]),
        ("Chest", "Hips", [0.0, 0.5, 0.0]),
        ("Head", "Chest", [0.0, 0.2, 0.0]),
    ]);
    for x in [1.0, -1.0] {
        let offsets = [
            [0.1 * x, 0.0, 0.0],
            [0.0, -leg, 0.0],
            [0.0, -leg, 0.0],
            [0.2 * x, 0.0, 0.0],
            [0.3 * x, 0.0, 0.0],
            [0.3 * x, 0.0, 0.0],
        ];
        let mut parent = body.find("Hips");
        for (index, (name, offset)) in names.into_iter().zip(offsets).enumerate() {
            let above = if index == 3 { body.find("Chest") } else { parent };
            parent =
                Some(body.push(Joint::new(sided(name, x > 0.0), above, Transform::from_translation(offset.into()))));
        }
    }
    body
}

pub(crate) fn walker() -> Skeleton {
    let sided = |name: &str, is_left: bool| format!("{}{name}", if is_left { "Left" } else { "Right" });
    person(0.45, ["UpLeg", "Leg", "Foot", "Arm", "ForeArm", "Hand"], sided)
}

/// Strides of 0.8 m and 1 s along Z, in which each foot stands still for half the time; 60 frames a second.
pub(crate) fn walk(body: &Skeleton, strides: usize) -> Clip {
    Clip::record(body, 1.0 / 60.0, 60 * strides + 1, |time, pose| {
        let time = time as f32;
        pose[0].translation = Vec3::new(0.0, 0.82, 0.8 * time);
        pose[body.find("LeftArm").unwrap().index()].rotation =
            Rotation::from_axis_angle(Vec3::Y, 0.5 * libm::sinf(std::f32::consts::TAU * time));
        for (foot, x, phase) in [("LeftFoot", 0.1, time), ("RightFoot", -0.1, time + 0.5)] {
            let swing = (2.0 * phase.fract() - 1.0).max(0.0);
            let along = swing * swing * (3.0 - 2.0 * swing);
            let lift = 1.6 * (swing * (1.0 - swing)) * (swing * (1.0 - swing));
            let target = Vec3::new(x, lift, 0.8 * (phase.floor() + along - phase + time) + 0.2);
            TwoBone::new(body.find(foot).unwrap(), target).towards(target + Vec3::Z * 9.0).solve(body, pose);
        }
    })
}

pub(crate) fn place(skeleton: &Skeleton, clip: &Clip, joint: &str, time: f64) -> Vec3 {
    skeleton.placement(&clip.pose(skeleton, time), skeleton.find(joint).unwrap()).position()
}

#[track_caller]
pub(crate) fn assert_close(got: Vec3, want: Vec3, tolerance: f32) {
    assert!(got.abs_diff_eq(want, tolerance), "got {got}, want {want} within {tolerance}");
}
