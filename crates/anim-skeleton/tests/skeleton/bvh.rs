//! BVH files against poses worked by hand.

use anim_math::{EulerOrder, Random, Rotation, Vec3};
use anim_skeleton::{Bvh, BvhFault, BvhWarning, Clip, PositionChannels, up_axis, write_bvh};
use proptest::prelude::*;

use crate::support::{assert_close, config, place, walker};

const ARM: &str = "HIERARCHY
ROOT Upper Arm
{
  OFFSET 7 7 7
  CHANNELS 6 Zrotation Xrotation Yrotation Xposition Yposition Zposition
  JOINT End
  {
    OFFSET 0 2.5 0
    CHANNELS 1 Yrotation
    End Site
    {
      OFFSET 1 0 0
    }
  }
}
MOTION
Frames: 3
Frame Time: 0.5
90 90 0 1 0 0 0
170 0 0 0 0 0 0
-170 0 0 0 0 4 0
";

#[track_caller]
fn assert_last_joint_at(text: &str, time: f64, want: Vec3) {
    let bvh = Bvh::parse(text).unwrap();
    let mut local = bvh.skeleton().rest_pose();
    let mut world = Vec::new();
    bvh.clip(bvh.position_channels()).sample(time, &mut local).unwrap();
    bvh.skeleton().place(&local, &mut world);
    let got = world[world.len() - 1].position();
    assert!(got.abs_diff_eq(want, 1e-5), "{got}");
}

#[test]
fn rotations_multiply_in_the_listed_order_and_positions_replace_the_offset() {
    assert_last_joint_at(ARM, -1.0, Vec3::new(1.0, 0.0, 2.5));
    let bvh = Bvh::parse(ARM).unwrap();
    let [root, end] = bvh.skeleton().joints() else { panic!("two joints") };
    assert_eq!((root.name.as_str(), root.order), ("Upper Arm", EulerOrder::Zxy));
    assert_eq!((end.parent, end.tip), (bvh.skeleton().find("Upper Arm"), Some(Vec3::X)));
}

#[test]
fn between_frames_a_jump_in_euler_angles_takes_the_short_way() {
    assert_last_joint_at(ARM, 0.75, Vec3::new(0.0, -2.5, 2.0));
}

#[test]
fn a_file_as_other_tools_save_it_reads_like_a_clean_one() {
    let variants = [
        format!("\u{feff}{}\u{1a}", ARM.replace('\n', "\r\n")),
        ARM.replace('\n', "\r"),
        ARM.replace('\n', " \t\n\n"),
        ARM.replace('.', ",").trim_end().to_owned(),
        ARM.replace("End Site", "End site").replace("Frames: ", "FRAMES :").replace("0.5", "5E-1"),
        ARM.replace("Arm\n{", "Arm {"),
    ];
    for text in variants {
        assert_eq!(Bvh::parse(&text), Bvh::parse(ARM), "{text}");
    }
}

#[test]
fn position_channels_near_zero_on_real_bones_are_displacements() {
    let file = |row: &str| ARM.replace("1 Yrotation", "1 Yposition").replace("90 90 0 1 0 0 0", row);
    assert_eq!(Bvh::parse(&file("0 0 0 0 0 0 2.4")).unwrap().position_channels(), PositionChannels::Replace);
    assert_last_joint_at(&file("0 0 0 0 0 0 0.1"), 0.0, Vec3::new(7.0, 9.6, 7.0));
}

#[test]
fn a_wrong_frame_count_is_reported_and_not_trusted() {
    let bvh = Bvh::parse(&ARM.replace("Frames: 3", "Frames: 2000000000")).unwrap();
    assert_eq!(bvh.warnings(), [BvhWarning::FrameCount { line: 17, declared: 2_000_000_000, found: 3 }]);
    assert_last_joint_at(&ARM[..ARM.find("90 90").unwrap()], 1.0, Vec3::new(7.0, 9.5, 7.0));
}

#[test]
fn errors_give_the_line_and_the_cause() {
    let error = Bvh::parse(&ARM[..ARM.len() - 5]).unwrap_err();
    assert_eq!((error.line, error.fault), (21, BvhFault::RowLength { frame: 2, values: 5, channels: 7 }));
    assert_eq!(Bvh::parse(&ARM.replace("2.5", "nan")).unwrap_err().line, 8);
    let deep = format!("HIERARCHY\n{}", "JOINT j\n{\n".repeat(20_000));
    assert_eq!(Bvh::parse(&deep).unwrap_err().fault, BvhFault::TooLarge);
}

#[test]
fn up_is_towards_the_head() {
    let lying = ARM[..ARM.find("90 90").unwrap()].replace("JOINT End", "JOINT Head").replace("0 2.5 0", "0 1 -2.5");
    let bvh = Bvh::parse(&lying).unwrap();
    assert_eq!(up_axis(bvh.skeleton(), &bvh.clip(PositionChannels::Replace)), Vec3::NEG_Z);
}

proptest! {
    #![proptest_config(config(2000))]

    #[test]
    fn a_mutated_file_plays_or_names_one_of_its_lines(start in 0..ARM.len(), cut in 0..30usize, put in "[{}:\n é0-9.e-]{0,3}") {
        let text = format!("{}{put}{}", &ARM[..start], &ARM[(start + cut).min(ARM.len())..]);
        match Bvh::parse(&text) {
            Ok(bvh) => prop_assert!(up_axis(bvh.skeleton(), &bvh.clip(PositionChannels::Add)).is_normalized()),
            Err(error) => prop_assert!((1..=text.lines().count().max(1)).contains(&error.line)),
        }
    }
}

proptest! {
    #![proptest_config(config(40))]

    #[test]
    fn writing_and_reading_keeps_the_motion(seed in any::<u64>(), stretch in prop::sample::select(&[1.0f32, 0.5][..])) {
        let body = walker();
        let mut random = Random::new(seed);
        let clip = Clip::record(&body, 0.04, 4, |_, pose| {
            for local in pose.iter_mut() {
                // Quarter turns reach gimbal lock.
                let angles = if random.unit() < 0.3 { random.in_cube().round() * std::f32::consts::FRAC_PI_2 } else { random.in_cube() * 4.0 };
                local.rotation = Rotation::from_euler(EulerOrder::Xyz, angles.as_dvec3());
            }
            (pose[0].translation, pose[1].scale.y) = (random.in_cube(), stretch);
        });
        let mut text = Vec::new();
        write_bvh(&mut text, &body, &clip).unwrap();
        let read = Bvh::parse(std::str::from_utf8(&text).unwrap()).unwrap();
        let copy = read.clip(read.position_channels());
        for (joint, time) in body.joints().iter().flat_map(|joint| [0.0, 0.08, 0.12].map(|time| (&joint.name, time))) {
            assert_close(place(read.skeleton(), &copy, joint, time), place(&body, &clip, joint, time), 1e-4);
        }
    }
}
