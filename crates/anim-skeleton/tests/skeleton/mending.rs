use anim_math::{Random, Rotation, Transform, Vec3};
use anim_skeleton::{Clip, FlawKind, Mend, Skeleton, find_flaws};

use crate::support::*;

fn spoiled(body: &Skeleton, mut spoil: impl FnMut(f32, &mut [Transform])) -> Clip {
    let clip = walk(body, 3);
    Clip::record(body, clip.frame_time(), clip.frames(), |time, pose| {
        clip.sample(time, pose).unwrap();
        spoil(time as f32, pose);
    })
}

fn has(body: &Skeleton, clip: &Clip, kind: FlawKind) -> bool {
    find_flaws(body, clip, Vec3::Y).iter().any(|flaw| flaw.kind == kind)
}

/// The farthest that a hand or a foot is from its place in the sound walk.
fn error(body: &Skeleton, clip: &Clip) -> f32 {
    let sound = walk(body, 3);
    let times = (1..30).map(|tenths| f64::from(tenths) / 10.0);
    let misses = times.flat_map(|time| {
        ["LeftFoot", "RightHand"].map(|joint| place(body, clip, joint, time).distance(place(body, &sound, joint, time)))
    });
    misses.fold(0.0, f32::max)
}

#[test]
fn feet_that_skate_with_the_body_or_by_themselves_are_held() {
    let body = walker();
    let thigh = body.find("LeftUpLeg").unwrap().index();
    let drifting = spoiled(&body, |time, pose| pose[0].translation.z += 0.5 * time);
    let wandering = spoiled(&body, |time, pose| {
        pose[thigh].translation.x += 0.08 * libm::sinf(std::f32::consts::TAU * (time - 0.25))
    });
    for clip in [drifting, wandering] {
        let mended = clip.mended(&body, Mend::Skate, Vec3::Y).unwrap();
        assert!(has(&body, &clip, FlawKind::FootSkate) && !has(&body, &mended, FlawKind::FootSkate));
        assert_close(place(&body, &mended, "LeftFoot", 1.05), place(&body, &mended, "LeftFoot", 1.45), 2e-3);
    }
}

#[test]
fn jitter_is_smoothed_away_and_the_motion_is_kept() {
    let body = walker();
    let mut random = Random::new(1);
    let noisy = spoiled(&body, |_, pose| {
        pose.iter_mut()
            .for_each(|own| own.rotation = own.rotation * Rotation::from_scaled_axis(random.in_cube() * 0.03))
    });
    let mended = noisy.mended(&body, Mend::Jitter, Vec3::Y).unwrap();
    assert!(has(&body, &noisy, FlawKind::Jitter) && !has(&body, &mended, FlawKind::Jitter));
    assert!(error(&body, &mended) < 0.7 * error(&body, &noisy));
}

#[test]
fn a_walk_in_the_air_that_dips_is_put_on_the_floor() {
    let body = walker();
    let clip = spoiled(&body, |time, pose| pose[0].translation.y += if (1.4..1.5).contains(&time) { 0.3 } else { 0.4 });
    let mended = clip.mended(&body, Mend::Floor, Vec3::Y).unwrap();
    assert!(has(&body, &clip, FlawKind::FloorPenetration) && !has(&body, &mended, FlawKind::FloorPenetration));
    assert!(place(&body, &mended, "LeftFoot", 0.25).y.abs() < 1e-3);
}

#[test]
fn a_mirror_swaps_the_sides() {
    let body = walker();
    let clip = walk(&body, 2);
    let mirrored = clip.mended(&body, Mend::Mirror, Vec3::Y).unwrap();
    for (joint, twin) in [("LeftHand", "RightHand"), ("RightFoot", "LeftFoot"), ("Head", "Head")] {
        assert_close(
            place(&body, &mirrored, twin, 1.3),
            place(&body, &clip, joint, 1.3) * Vec3::new(-1.0, 1.0, 1.0),
            1e-4,
        );
    }
}

#[test]
fn a_walk_is_centred_and_its_travel_is_taken_out_and_put_back() {
    let body = walker();
    let turn = Rotation::from_axis_angle(Vec3::Y, 2.0);
    let elsewhere = spoiled(&body, |_, pose| {
        (pose[0].rotation, pose[0].translation) = (turn, turn * pose[0].translation + Vec3::X * 5.0)
    });
    let centred = elsewhere.mended(&body, Mend::Center, Vec3::Y).unwrap();
    assert!(error(&body, &centred) < 1e-3);
    let in_place = centred.mended(&body, Mend::InPlace, Vec3::Y).unwrap();
    assert_close(place(&body, &in_place, "Hips", 2.2), Vec3::Y * 0.82, 1e-3);
    assert!(in_place.is_on_the_spot(&body, Vec3::Y) && !centred.is_on_the_spot(&body, Vec3::Y));
    assert!(error(&body, &in_place.mended(&body, Mend::Travel, Vec3::Y).unwrap()) < 0.01);
}
