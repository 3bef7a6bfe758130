use std::f64::consts::PI;

use anim_math::{DVec3, EulerOrder, Random, Rotation, Transform, Vec3};
use anim_skeleton::{Freedom, Goal, JointId, Skeleton, TwoBone};
use proptest::prelude::*;

use crate::support::*;

fn arm() -> (Skeleton, [JointId; 3]) {
    let arm = skeleton(&[
        ("shoulder", "", [0.0; 3]),
        ("elbow", "shoulder", [1.0, 0.0, 0.0]),
        ("hand", "elbow", [0.7, 0.0, 0.0]),
    ]);
    let ids = ["shoulder", "elbow", "hand"].map(|name| arm.find(name).unwrap());
    (arm, ids)
}

/// The elbow's angle in degrees, and the miss.
fn reach(goal: Vec3, elbow_limits: [f64; 2]) -> (f64, f32) {
    let (arm, [shoulder, elbow, hand]) = arm();
    let freedoms = [
        Freedom::fixed(shoulder).about(2, -PI..=PI),
        Freedom::fixed(elbow).about(2, elbow_limits[0].to_radians()..=elbow_limits[1].to_radians()),
    ];
    let solution = arm.solve(&mut arm.rest_pose(), &freedoms, &[Goal::new(hand).at(goal)]).unwrap();
    (solution.angles[1].1.z.to_degrees(), solution.misses[0].distance)
}

#[test]
fn walks_visit_every_joint_in_their_own_order_and_frames_compose() {
    let tree = skeleton(&[
        ("a", "", [1.0, 0.0, 0.0]),
        ("b", "a", [0.0, 2.0, 0.0]),
        ("c", "a", [0.0; 3]),
        ("d", "b", [0.0, 0.0, 3.0]),
        ("e", "", [0.0; 3]),
    ]);
    let names = |ids: Vec<JointId>| ids.iter().map(|id| tree.joints()[id.index()].name.as_str()).collect::<String>();
    assert_eq!([names(tree.depth_first().collect()), names(tree.breadth_first().collect())], ["abdce", "aebcd"]);
    let mut pose = tree.rest_pose();
    pose[1] =
        Transform { rotation: Rotation::from_axis_angle(Vec3::X, 1.0), scale: Vec3::new(1.0, 2.0, 3.0), ..pose[1] };
    let [b, d] = ["b", "d"].map(|name| tree.placement(&pose, tree.find(name).unwrap()));
    assert_close(d.relative_to(&b).position(), Vec3::Z * 3.0, 1e-5);
    assert_close((d * d.inverse()).affine.transform_point3(Vec3::ONE), Vec3::ONE, 1e-5);
}

#[test]
fn a_straight_hinge_bends_one_way_to_the_law_of_cosines_wherever_the_goal_is() {
    for (step, distance) in (-24..=24i8).flat_map(|step| [0.35, 1.0, 1.69].map(|distance| (step, distance))) {
        let (angle, miss) =
            reach(Rotation::from_axis_angle(Vec3::Z, f32::from(step) / 8.0) * Vec3::X * distance, [-180.0, 180.0]);
        let want = libm::acos(f64::from(distance * distance - 1.49) / 1.4).to_degrees();
        assert!(
            (angle - want).abs() < 0.05 && miss < 1e-4,
            "step {step} at {distance}: {angle} for {want}, missing by {miss}"
        );
    }
}

#[test]
fn limits_hold_and_the_miss_is_reported() {
    let (angle, miss) = reach(Vec3::Y * 3.0, [30.0, 180.0]);
    assert!(
        (angle - 30.0).abs() < 1e-6 && (miss - (3.0 - (1.49 + 0.7 * 3f32.sqrt()).sqrt())).abs() < 1e-4,
        "{angle}, {miss}"
    );
    let (angle, miss) = reach(Vec3::X, [-170.0, 0.0]);
    assert!(angle < -90.0 && miss < 1e-4, "{angle}, {miss}");
}

#[test]
fn conflicting_goals_meet_at_their_weighted_mean_and_a_free_root_slides() {
    let (arm, [shoulder, _, hand]) = arm();
    let mut root = Freedom::fixed(shoulder);
    let mut heavy = Goal::new(hand).at(Vec3::Y * 4.0);
    let mut pose = arm.rest_pose();
    root.slides = true;
    heavy.weight = 3.0;
    arm.solve(&mut pose, &[root], &[Goal::new(hand).at(Vec3::ZERO), heavy]).unwrap();
    assert_close(arm.placement(&pose, hand).position(), Vec3::Y * 3.0, 1e-4);
}

#[test]
fn of_the_poses_that_fit_the_nearest_is_taken() {
    let chain =
        skeleton(&[("a", "", [0.0; 3]), ("b", "a", [0.0; 3]), ("c", "b", [0.0; 3]), ("end", "c", [1.0, 0.0, 0.0])]);
    let freedoms: Vec<_> = chain.ids().take(3).map(|joint| Freedom::fixed(joint).about(2, -PI..=PI)).collect();
    let solution =
        chain.solve(&mut chain.rest_pose(), &freedoms, &[Goal::new(chain.find("end").unwrap()).at(Vec3::Y)]).unwrap();
    assert!(solution.angles.iter().all(|(_, angles)| (angles.z - PI / 6.0).abs() < 1e-3), "{:?}", solution.angles);
}

#[test]
fn two_bones_follow_a_sweeping_target_smoothly_even_past_their_pole() {
    let (arm, [_, elbow, hand]) = arm();
    let elbow_for = |target: Vec3, pole: Vec3| {
        let mut pose = arm.rest_pose();
        assert!(TwoBone::new(hand, target).towards(pole).solve(&arm, &mut pose).unwrap() < 1e-5);
        arm.placement(&pose, elbow).position()
    };
    let sweep: Vec<Vec3> = (0..300u16)
        .map(|step| elbow_for(Rotation::from_axis_angle(Vec3::Z, f32::from(step) / 48.0) * Vec3::X * 1.2, Vec3::Z))
        .collect();
    assert!(sweep.windows(2).all(|pair| pair[0].distance(pair[1]) < 0.03 && pair[0].z > 0.5));
    assert!((elbow_for(Vec3::Y, Vec3::Y * 5.0).length() - 1.0).abs() < 1e-5);
}

#[test]
fn bones_of_no_length_and_scales_of_zero_give_finite_poses() {
    let (arm, [shoulder, elbow, hand]) = arm();
    for local in [Transform::IDENTITY, Transform { scale: Vec3::ZERO, ..Transform::IDENTITY }] {
        let mut pose = vec![local; 3];
        assert_eq!(TwoBone::new(hand, Vec3::X).solve(&arm, &mut pose), Some(1.0));
        let solution = arm.solve(&mut pose, &[shoulder, elbow].map(Freedom::ball), &[Goal::new(hand).at(Vec3::X)]);
        assert_eq!(solution.unwrap().misses[0].distance, 1.0);
    }
}

proptest! {
    #![proptest_config(config(60))]

    #[test]
    fn a_pose_within_the_limits_is_found_from_its_ends(seed in any::<u64>(), stretch in 0.8f32..1.2) {
        let body = walker();
        let mut random = Random::new(seed);
        let mut keyed = body.rest_pose();
        keyed[0].scale.y = stretch;
        let mut posed = keyed.clone();
        posed.iter_mut().for_each(|local| local.rotation = Rotation::from_euler(EulerOrder::Xyz, random.in_cube().as_dvec3() * 0.5));
        let goal = |name: &str| {
            let joint = body.find(name).unwrap();
            let want = body.placement(&posed, body.find(name).unwrap());
            if name == "LeftHand" { Goal::new(joint).at(want.position()).facing(want.rotation) } else { Goal::new(joint).at(want.position()) }
        };
        let freedoms: Vec<_> = body.ids().map(|joint| (0..3).fold(Freedom::fixed(joint), |freedom, axis| freedom.about(axis, -1.0..=1.0))).collect();
        let solution = body.solve(&mut keyed, &freedoms, &["LeftHand", "LeftFoot", "RightFoot"].map(goal)).unwrap();
        prop_assert!(solution.misses.iter().all(|miss| miss.distance < 1e-3 && miss.radians < 2e-3), "{:?}", solution.misses);
        prop_assert!(solution.angles.iter().all(|(_, angles)| angles.abs().cmple(DVec3::ONE).all()));
    }
}

#[test]
fn a_straight_limb_bends_towards_its_pole_without_twisting() {
    let body = walker();
    let foot = body.find("LeftFoot").unwrap();
    let mut pose = body.rest_pose();
    TwoBone::new(foot, Vec3::new(0.1, 0.2, 0.1)).towards(Vec3::new(0.1, 0.5, 9.0)).solve(&body, &mut pose);
    assert_close(body.placement(&pose, foot).rotation * Vec3::X, Vec3::X, 1e-5);
}
