use anim_math::{Placement, Random, Rotation, Transform, Vec3};
use anim_skeleton::{Layout, LayoutError, Model};

const FRAME_TIME: f64 = 0.05;

/// Each column's place in the world, frame after frame.
fn world(model: &Model) -> Vec<Placement> {
    let clip = &model.clips[0];
    let frame = |frame: usize| {
        let mut world = Vec::new();
        model.skeleton.place(&clip.pose(&model.skeleton, frame as f64 * FRAME_TIME), &mut world);
        model.listed.iter().map(|joint| world[joint.index()]).collect::<Vec<_>>()
    };
    (0..clip.frames()).flat_map(frame).collect()
}

/// 40 frames in which each joint has the turn that `turn` gives for its name, on bones of other lengths than the layout's.
fn motion(layout: &Layout, mut turn: impl FnMut(&str, &mut Random) -> Vec3) -> Vec<Placement> {
    let mut random = Random::new(1);
    let offsets: Vec<Vec3> =
        layout.joints().map(|joint| joint.rest.translation * random.between(70.0, 130.0)).collect();
    let joints = (0..40).flat_map(|_| layout.joints().zip(&offsets));
    let transforms: Vec<Transform> = joints
        .map(|(joint, &translation)| Transform {
            translation,
            rotation: Rotation::from_scaled_axis(turn(&joint.name, &mut random)),
            scale: Vec3::ONE,
        })
        .collect();
    world(&layout.clone().with_offsets(&offsets).of_local(&transforms, FRAME_TIME))
}

fn any_way(random: &mut Random) -> Vec3 {
    Vec3::from([(); 3].map(|()| random.between(-1.5, 1.5)))
}

#[test]
fn the_positions_of_any_rigid_motion_are_met_with_or_without_a_rest_pose() {
    for count in Layout::SMPL_COUNTS {
        let smpl = Layout::smpl(count).unwrap();
        let positions: Vec<Vec3> = motion(&smpl, |_, random| any_way(random)).iter().map(Placement::position).collect();
        let joints: Vec<_> =
            smpl.joints().map(|joint| (joint.name.clone(), joint.parent.map(|parent| parent.index()))).collect();
        for layout in [Layout::new(&joints).unwrap(), smpl] {
            let fitted = layout.fit(&positions, FRAME_TIME);
            let worst = world(&fitted.model)
                .iter()
                .zip(&positions)
                .map(|(own, want)| own.position().distance(*want))
                .fold(0.0, f32::max);
            assert!(
                worst < 0.01 && (fitted.misses[1] - worst).abs() < 1e-3,
                "{count}: {worst} cm, and it says {:?}",
                fitted.misses
            );
        }
    }
}

#[test]
fn a_thigh_twists_so_that_its_knee_is_a_hinge() {
    let smpl = Layout::smpl(22).unwrap();
    let mut twist = 0.6;
    let truth = motion(&smpl, |name, random| match name {
        "pelvis" => {
            twist = -twist;
            any_way(random)
        }
        "left_hip" => Vec3::Y * twist,
        "left_knee" => Vec3::X * random.between(0.8, 1.5),
        _ => Vec3::ZERO,
    });
    let fitted = world(&smpl.fit(&truth.iter().map(Placement::position).collect::<Vec<_>>(), FRAME_TIME).model);
    for (own, want) in fitted.iter().zip(&truth).skip(1).step_by(22) {
        assert!(own.rotation.angle_to(want.rotation) < 0.1, "{}", own.rotation.angle_to(want.rotation));
    }
}

#[test]
fn children_may_come_before_their_parents_and_world_poses_come_back() {
    let joints = [("hand", Some(2)), ("root", None), ("arm", Some(1))].map(|(name, parent)| (name.to_owned(), parent));
    let mut random = Random::new(2);
    let pose = |_| Transform {
        translation: any_way(&mut random),
        rotation: Rotation::from_scaled_axis(any_way(&mut random)),
        scale: Vec3::ONE,
    };
    let poses: Vec<Transform> = (0..12).map(pose).collect();
    for (own, want) in world(&Layout::new(&joints).unwrap().of_world(&poses, FRAME_TIME)).iter().zip(poses) {
        assert!(own.position().distance(want.translation) < 1e-5 && own.rotation.angle_to(want.rotation) < 1e-3);
    }
    let refusal = |parents: [usize; 2]| Layout::new(&parents.map(|parent| (String::new(), Some(parent)))).unwrap_err();
    assert!(matches!(refusal([1, 0]), LayoutError::Cycle { .. }));
    assert!(matches!(refusal([1, 2]), LayoutError::NoSuchParent { parent: 2, .. }));
}

#[test]
fn joints_that_all_lie_in_one_place_are_fitted_with_no_turn() {
    let fitted = Layout::smpl(24).unwrap().fit(&[Vec3::ONE; 48], FRAME_TIME);
    assert!(world(&fitted.model).iter().all(|own| own.position() == Vec3::ONE && own.rotation == Rotation::IDENTITY));
}
