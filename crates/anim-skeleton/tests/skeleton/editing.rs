use anim_math::{Rotation, Vec3};
use anim_skeleton::{Clip, FlawKind, Mask, Pin, Retarget, Skeleton, WarpError, find_flaws, likely_unit};

use crate::support::*;

fn turn(clip: &Clip, body: &Skeleton, joint: &str, time: f64) -> Rotation {
    clip.pose(body, time)[body.find(joint).unwrap().index()].rotation
}

fn kinds(body: &Skeleton, clip: &Clip) -> Vec<FlawKind> {
    let mut kinds: Vec<_> = find_flaws(body, clip, Vec3::Y).iter().map(|flaw| flaw.kind).collect();
    kinds.dedup();
    kinds
}

#[test]
fn a_warp_meets_its_pins_and_keeps_the_detail_between_them() {
    let body = walker();
    let raised = Rotation::from_axis_angle(Vec3::Z, 1.0);
    let clip = walk(&body, 4);
    let mut pin = Pin::at(3.0);
    (pin.from, pin.rotations) = (Some(2.0), vec![(body.find("LeftArm").unwrap(), raised)]);
    let warped = clip.warped(&body, &[pin.clone()]).unwrap();
    assert!((warped.duration() - 5.0).abs() < 1e-9 && turn(&warped, &body, "LeftArm", 3.0).angle_to(raised) < 1e-3);
    for (time, old) in [(0.0, 0.0), (3.0, 2.0), (5.0, 4.0)] {
        assert_close(place(&body, &warped, "LeftFoot", time), place(&body, &clip, "LeftFoot", old), 1e-4);
    }
    let swing = |frame: u16| (turn(&warped, &body, "LeftArm", f64::from(frame) / 20.0) * Vec3::X).z > 0.01;
    assert_eq!(
        (0..100).filter(|&frame| !swing(frame) && swing(frame + 1)).count(),
        4,
        "the arm still swings in every stride"
    );
    let mut backwards = Pin::at(4.0);
    backwards.from = Some(1.0);
    assert_eq!(clip.warped(&body, &[backwards, pin]), Err(WarpError::Backwards { pin: 0 }));
}

#[test]
fn a_loop_travels_on_and_has_no_jump_at_its_seam() {
    let body = walker();
    let rough = walk(&body, 2).resampled(&body, 0.0..=1.05, 1.0 / 60.0);
    let looped = rough.looped(&body, 4.0, Vec3::Y);
    assert_eq!(
        (kinds(&body, &rough), kinds(&body, &looped).contains(&FlawKind::Jitter)),
        (vec![FlawKind::LoopSeam], false)
    );
    assert_close(
        place(&body, &looped, "LeftHand", 3.15),
        place(&body, &rough, "LeftHand", 0.0) + Vec3::Z * 0.8 * 3.15,
        1e-4,
    );
    let still = rough.resampled(&body, 0.0..=0.0, 1.0);
    assert_eq!(still.looped(&body, 9.0, Vec3::Y), still);
}

#[test]
fn a_turning_clip_loops_and_fades_round_its_circle() {
    let body = walker();
    let arc = Clip::record(&body, 0.05, 21, |time, pose| {
        let heading = Rotation::from_axis_angle(Vec3::Y, time as f32);
        (pose[0].rotation, pose[0].translation) = (heading, heading * Vec3::new(2.0, 1.0, 0.0));
    });
    for (clip, time) in [(arc.looped(&body, 6.0, Vec3::Y), 5.5), (arc.cross_faded(&body, &arc, 0.3, Vec3::Y), 1.6)] {
        assert_close(
            place(&body, &clip, "Hips", time),
            Rotation::from_axis_angle(Vec3::Y, time as f32) * Vec3::new(2.0, 1.0, 0.0),
            1e-3,
        );
    }
}

#[test]
fn masks_blends_and_additive_layers_touch_only_their_joints() {
    let body = walker();
    let about = |radians| Rotation::from_axis_angle(Vec3::Z, radians);
    let posed = |radians: f32| {
        body.rest_pose()
            .into_iter()
            .map(|local| anim_math::Transform { rotation: about(radians), ..local })
            .collect::<Vec<_>>()
    };
    let mask = Mask::below(&body, &[body.find("Chest").unwrap()]);
    let mut blended = posed(3.0);
    let mut added = posed(0.5);
    mask.blend(&mut blended, &posed(-3.0), 0.5);
    mask.add(&mut added, [&posed(1.0), &posed(0.2)], 0.5);
    for (joint, wants) in [("LeftHand", [std::f32::consts::PI, 0.9]), ("LeftFoot", [3.0, 0.5])] {
        let index = body.find(joint).unwrap().index();
        assert!(
            blended[index].rotation.angle_to(about(wants[0])) < 1e-3
                && added[index].rotation.angle_to(about(wants[1])) < 1e-3
        );
    }
}

#[test]
fn a_morph_blends_like_moments_and_their_times_whichever_way_each_clip_heads() {
    let body = walker();
    let mut late = Pin::at(1.4);
    late.from = Some(1.0);
    let clip = walk(&body, 2);
    let slow = clip.warped(&body, &[late]).unwrap();
    assert_close(
        place(&body, &slow.aligned_to(&body, &clip, Vec3::Y), "LeftHand", 1.0),
        place(&body, &clip, "LeftHand", 1.0),
        0.03,
    );
    let about = Rotation::from_axis_angle(Vec3::Y, 3.0);
    let slow = Clip::record(&body, slow.frame_time(), slow.frames(), |time, pose| {
        slow.sample(time, pose).unwrap();
        (pose[0].rotation, pose[0].translation) = (about, about * pose[0].translation + Vec3::X);
    });
    let halfway = clip.morphed(&body, &slow, 0.5, Vec3::Y);
    assert!((halfway.duration() - 2.2).abs() < 0.02);
    assert_close(place(&body, &halfway, "LeftHand", 1.2), place(&body, &clip, "LeftHand", 1.0), 0.03);
}

#[test]
fn retargeting_matches_other_names_and_keeps_planted_feet_planted() {
    let source = walker();
    let clip = walk(&source, 2);
    let blender = person(0.3, ["thigh", "shin", "foot", "upper_arm", "forearm", "hand"], |name, is_left| {
        format!("{name}.{}", if is_left { "L" } else { "R" })
    });
    let motive = person(0.6, ["Hip", "Knee", "Ankle", "Shoulder", "Elbow", "Wrist"], |name, is_left| {
        format!("rig:{}{name}", if is_left { "L" } else { "R" })
    });
    for (target, foot, ratio) in [(blender, "foot.L", 0.3 / 0.45), (motive, "rig:LAnkle", 0.6 / 0.45)] {
        let stance = Clip::record(&target, 1.0, 1, |_, _| ());
        let retarget = Retarget::new((&source, &clip), (&target, &stance));
        assert!(retarget.matches().all(|(own, from)| own == from) && retarget.matches().count() == 15);
        let moved = retarget.clip().unwrap();
        for time in [1.0, 1.2, 1.5] {
            assert_close(place(&target, &moved, foot, time), Vec3::new(0.1, 0.0, ratio), 1e-3);
        }
        assert_eq!(kinds(&target, &moved), []);
    }
}

#[test]
fn a_map_alone_tells_which_way_a_figure_faces() {
    let source = walker();
    let mut target = Skeleton::new();
    for (index, joint) in source.joints().iter().enumerate() {
        let mut rest = joint.rest;
        rest.translation.x *= -1.0;
        target.push(anim_skeleton::Joint::new(format!("j{index}"), joint.parent, rest));
    }
    let clip = walk(&source, 2);
    let stance = Clip::record(&target, 1.0, 1, |_, _| ());
    let mut retarget = Retarget::new((&source, &clip), (&target, &stance));
    source.ids().for_each(|joint| retarget.assign(joint, Some(joint)));
    assert_close(place(&target, &retarget.clip().unwrap(), "j5", 1.2), Vec3::new(-0.1, 0.0, -1.0), 1e-3);
}

#[test]
fn a_knee_that_straightens_in_the_source_does_not_swing_round_in_the_target() {
    let source = walker();
    let knee = source.find("LeftLeg").unwrap().index();
    let clip = Clip::record(&source, 0.01, 41, |time, pose| {
        pose[knee].rotation = Rotation::from_axis_angle(Vec3::X, 0.05 - 0.25 * time as f32);
        pose[0].translation.y -= 0.3 * time as f32;
    });
    let target = person(0.5, ["thigh", "shin", "foot", "upper_arm", "forearm", "hand"], |name, is_left| {
        format!("{name}_{}", if is_left { "l" } else { "r" })
    });
    let stance = Clip::record(&target, 1.0, 1, |_, _| ());
    let moved = Retarget::new((&source, &clip), (&target, &stance)).clip().unwrap();
    for frame in 0..=40 {
        let [hip, knee, ankle] =
            ["thigh_l", "shin_l", "foot_l"].map(|joint| place(&target, &moved, joint, f64::from(frame) * 0.01));
        assert!(knee.z > hip.midpoint(ankle).z - 1e-4, "frame {frame}");
    }
}

#[test]
fn an_animal_on_all_fours_has_its_back_up() {
    let fox = skeleton(&[
        ("Hip", "", [0.0, 0.4, 0.0]),
        ("Head", "Hip", [0.0, 0.1, 0.8]),
        ("Foot", "Hip", [0.0, -0.4, 0.0]),
        ("Hand", "Hip", [0.0, -0.4, 0.5]),
    ]);
    assert_eq!(anim_skeleton::up_axis(&fox, &Clip::record(&fox, 1.0, 1, |_, _| ())), Vec3::Y);
}

#[test]
fn each_flaw_is_found_in_its_frames() {
    let body = walker();
    let clip = walk(&body, 3);
    let spoiled = |shift: fn(f64) -> Vec3| {
        Clip::record(&body, clip.frame_time(), clip.frames(), |time, pose| {
            clip.sample(time, pose).unwrap();
            pose[0].translation += shift(time);
        })
    };
    assert_eq!((kinds(&body, &clip), likely_unit(&body, &clip)), (vec![], Some(1.0)));
    assert_eq!(kinds(&body, &spoiled(|time| Vec3::Z * time as f32)), [FlawKind::FootSkate]);
    let flaws =
        find_flaws(&body, &spoiled(|time| Vec3::NEG_Y * if (time - 1.0).abs() < 0.001 { 0.1 } else { 0.0 }), Vec3::Y);
    let found: Vec<_> = flaws.into_iter().map(|flaw| (flaw.kind, flaw.frames)).collect();
    assert_eq!(found, [(FlawKind::FloorPenetration, 60..61), (FlawKind::Jitter, 58..63)]);
}

#[test]
fn a_crowd_poses_each_figure_as_its_clip_does() {
    let body = walker();
    let walking = walk(&body, 2);
    let clip = Clip::record(&body, walking.frame_time(), walking.frames(), |time, pose| {
        walking.sample(time, pose).unwrap();
        pose[1].scale.x += time as f32;
    });
    let mut crowd = anim_skeleton::Crowd::new(&body, &clip);
    let times = (0..150).map(|figure| f64::from(figure) * 0.0171 - 0.1).collect::<Vec<_>>();
    crowd.pose(&times);
    for (figure, &time) in times.iter().enumerate() {
        for joint in body.ids() {
            assert!(
                crowd.frame(figure, joint).abs_diff_eq(body.placement(&clip.pose(&body, time), joint).affine, 1e-3),
                "{time}"
            );
        }
    }
}
