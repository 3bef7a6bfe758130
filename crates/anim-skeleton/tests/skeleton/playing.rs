use anim_math::{Rotation, Vec3};
use anim_skeleton::{Clip, Mask, Motion, Player};

use crate::support::*;

#[test]
fn root_motion_adds_up_to_the_clips_travel_through_its_loops() {
    let body = walker();
    let arc = Clip::record(&body, 0.05, 21, |time, pose| {
        let heading = Rotation::from_axis_angle(Vec3::Y, time as f32);
        (pose[0].rotation, pose[0].translation) = (heading, heading * Vec3::new(2.0, 1.0, 0.0));
    });
    let mut player = Player::new(&body);
    let id = player.add(Motion::new(&arc).looping().with_event(0.0, 'a').with_event(0.6, 'b')).unwrap();
    player.fade_to(id, 0.0);
    let mut place = anim_math::Placement::IDENTITY;
    let mut events = String::new();
    for seconds in [0.35, 0.35, 0.35, 0.0, 1.45] {
        let step = player.advance(seconds);
        place = place * step.root_motion;
        events.extend(step.events);
        assert_close(step.pose[0].translation, Vec3::Y, 1e-4);
    }
    assert_close(place.position() + Vec3::X * 2.0, Rotation::from_axis_angle(Vec3::Y, 2.5) * Vec3::X * 2.0, 1e-3);
    assert_eq!(events, "ababa");
}

#[test]
fn a_cross_fade_blends_poses_and_travel_and_a_layer_moves_only_its_joints() {
    let body = walker();
    let posed = |radians: f32| {
        Clip::record(&body, 1.0, 5, |time, pose| {
            pose[1..].iter_mut().for_each(|own| own.rotation = Rotation::from_axis_angle(Vec3::Z, radians));
            pose[0].translation.z = radians * time as f32;
        })
    };
    let clips = [0.2, 1.0, -1.0].map(posed);
    let arm = Mask::below(&body, &[body.find("LeftArm").unwrap()]);
    let mut player = Player::<()>::new(&body);
    let [slow, quick] = [0, 1].map(|index| player.add(Motion::new(&clips[index])).unwrap());
    let wave = player.add(Motion::new(&clips[2]).layered(&body, |joint| 0.5 * f32::from(arm.includes(joint)))).unwrap();
    player.fade_to(slow, 0.0);
    player.advance(1.0);
    player.fade_to(quick, 1.0);
    player.fade_to(wave, 0.0);
    let step = player.advance(0.5);
    assert_close(step.root_motion.translation, Vec3::Z * 0.3, 1e-5);
    for (joint, radians) in [("Head", 0.6), ("LeftHand", -0.2)] {
        assert!(
            step.pose[body.find(joint).unwrap().index()].rotation.angle_to(Rotation::from_axis_angle(Vec3::Z, radians))
                < 1e-3
        );
    }
    player.advance(4.0);
    assert!(player.is_over(quick));
}

#[test]
fn a_frame_allocates_nothing() {
    let body = walker();
    let clip = walk(&body, 1);
    let mut player = Player::new(&body);
    let [first, second] = [1, 2].map(|event| player.add(Motion::new(&clip).looping().with_event(0.5, event)).unwrap());
    let layer = player.add(Motion::new(&clip).layered(&body, |_| 0.3)).unwrap();
    let mut events = 0;
    let counted = allocation_counter::measure(|| {
        for id in [first, layer, second, first] {
            player.fade_to(id, 0.2);
            (0..60).for_each(|_| events += player.advance(1.0 / 60.0).events.len());
        }
    });
    assert_eq!((counted.count_total, events), (0, 4));
}

#[test]
fn a_clip_of_another_skeleton_is_refused() {
    let chain = skeleton(&[("a", "", [0.0; 3]), ("b", "a", [1.0; 3]), ("c", "b", [1.0; 3])]);
    let fork = skeleton(&[("a", "", [0.0; 3]), ("b", "a", [1.0; 3]), ("c", "a", [1.0; 3])]);
    let clip = Clip::record(&chain, 1.0, 2, |_, _| ());
    assert_eq!(clip.sample(0.0, &mut walker().rest_pose()).unwrap_err().joints, 3);
    assert!(Player::<()>::new(&fork).add(Motion::new(&clip)).is_err());
}
