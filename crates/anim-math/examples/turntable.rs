//! A tray of crumbs on a turntable: blending transforms, repeatable random numbers and boxes.

use std::f32::consts::FRAC_PI_2;

use anim_math::{Bounds, EulerOrder, Random, Rotation, Transform, Vec3};

fn main() {
    // Each crumb has a stream of its own, so it lies in the same place however many others there are.
    let random = Random::new(7);
    let crumbs: Vec<Vec3> = (0..100).map(|crumb| random.fork(crumb).in_cube() * Vec3::new(1.0, 0.0, 0.25)).collect();

    let start = Transform::IDENTITY;
    let end = Transform { translation: Vec3::Y, rotation: Rotation::from_axis_angle(Vec3::Y, FRAC_PI_2), ..start };
    for share in [0.25, 0.5, 0.75, 1.0] {
        let tray = start.interpolate(&end, share);
        let degrees = tray.rotation.to_euler(EulerOrder::Yxz).y.to_degrees();
        let bounds = Bounds::around(crumbs.iter().map(|&crumb| tray.transform_point(crumb)));
        println!("turned {degrees:4.1} degrees, the crumbs span {:.2} around {:.2}", bounds.size(), bounds.center());
    }
}
