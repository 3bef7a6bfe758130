//! An arm follows a target by inverse kinematics. Its motion is recorded as a clip, and written as a BVH file.

use anim_math::{Transform, Vec3};
use anim_skeleton::{Clip, Joint, Skeleton, TwoBone, write_bvh};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    // Each joint's rest transform is in its parent's frame.
    let mut arm = Skeleton::new();
    let bone = Transform::from_translation(Vec3::X * 0.3);
    let shoulder = arm.push(Joint::new("Shoulder", None, Transform::IDENTITY));
    let elbow = arm.push(Joint::new("Elbow", Some(shoulder), bone));
    let hand = arm.push(Joint::new("Hand", Some(elbow), bone));

    let clip = Clip::record(&arm, 1.0 / 30.0, 31, |time, pose| {
        let target = Vec3::new(0.5, -0.2, 0.0).lerp(Vec3::new(0.2, 0.4, 0.1), time as f32);
        // The pole keeps the elbow down.
        TwoBone::new(hand, target).towards(Vec3::NEG_Y).solve(&arm, pose);
    });

    // A clip plays at any time, between its frames too. These two lists serve for every pose.
    let mut local = arm.rest_pose();
    let mut world = Vec::new();
    for time in [0.0, 0.25, 0.5, 0.75, 1.0] {
        clip.sample(time, &mut local)?;
        arm.place(&local, &mut world);
        let [elbow, hand] = [elbow, hand].map(|joint| world[joint.index()].position());
        println!("{time:.2} s: elbow at {elbow:.2}, hand at {hand:.2}");
    }

    let path = std::env::temp_dir().join("reach.bvh");
    let mut file = Vec::new();
    write_bvh(&mut file, &arm, &clip)?;
    std::fs::write(&path, file)?;
    println!("wrote {}", path.display());
    Ok(())
}
