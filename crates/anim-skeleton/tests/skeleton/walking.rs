use std::f32::consts::TAU;

use anim_math::{Rotation, Vec3};
use anim_skeleton::{Gait, Path, PathError, Terrain};

use crate::support::*;

fn ring(radius: f32) -> Path {
    let point = |step: u8| Rotation::from_axis_angle(Vec3::Y, f32::from(step % 24) * TAU / 24.0) * Vec3::NEG_X * radius;
    Path::through(&(0..=24).map(point).collect::<Vec<_>>()).unwrap()
}

#[test]
fn a_path_is_measured_by_its_length_and_goes_on_past_its_ends() {
    let path = ring(2.0);
    assert!(path.is_ring() && (path.length() as f32 / (2.0 * TAU) - 1.0).abs() < 1e-3);
    for share in [0.1, 0.62, 1.3, -0.2] {
        let turn = Rotation::from_axis_angle(Vec3::Y, share * TAU);
        let (point, way) = path.at(f64::from(share) * path.length());
        assert_close(point, turn * Vec3::NEG_X * 2.0, 2e-3);
        assert_close(way, turn * Vec3::Z, 5e-3);
    }
    let line = Path::through(&[0.0, 0.1, 0.1, 5.0].map(|x| Vec3::X * x)).unwrap();
    [-1.0, 0.05, 3.0, 7.0].into_iter().for_each(|x| assert_close(line.at(x.into()).0, Vec3::X * x, 1e-4));
    assert_eq!(Path::through(&[Vec3::X; 3]), Err(PathError::TooShort));
}

#[test]
fn a_walk_goes_round_a_bend_over_any_ground_with_its_feet_planted_on_it() {
    let body = walker();
    let clip = walk(&body, 6);
    let gait = Gait::new(&body, &clip).unwrap();
    let path = ring(1.5);
    let grounds: [fn(Vec3) -> f32; 3] =
        [|_| 0.0, |point| 0.25 * point.x + 0.15 * libm::sinf(2.0 * point.z), |point| 0.12 * (2.0 * point.x).floor()];
    for ground in grounds {
        let at = |joint: &str, time: f64| {
            let mut pose = clip.pose(&body, time);
            gait.walk(&body, &mut pose, time, Terrain { path: Some(&path), ground: &|point| Some(ground(point)) });
            body.placement(&pose, body.find(joint).unwrap()).position()
        };
        for second in (1..5).map(f64::from) {
            let planted = at("LeftFoot", second + 0.02);
            assert_close(at("LeftFoot", second + 0.48), planted, 1e-3);
            assert!((planted.y - ground(planted)).abs() < 2e-3, "{planted}");
            assert_close(at("Hips", second).with_y(0.0), path.at(0.8 * second).0, 1e-3);
        }
        let stride = |frame: u16| {
            at("LeftFoot", f64::from(frame) / 120.0).distance(at("LeftFoot", f64::from(frame + 1) / 120.0))
        };
        assert!((0..700).map(stride).all(|step| step < 0.08));
    }
}
