//! Moving a camera by hand. Its rotation is a quaternion that is only ever multiplied, so it passes over the poles
//! without locking.

use anim_math::{Rotation, Vec2, Vec3};
use anim_raster::Camera;

/// A drag of the whole height of the picture turns the camera this far.
const RADIANS_PER_HEIGHT: f32 = 4.0;

/// Turns about the target. `drag` is in heights of the picture, right and down.
pub(super) fn orbit(camera: &mut Camera, drag: Vec2) {
    let target = camera.target();
    let turn = drag * -RADIANS_PER_HEIGHT;
    // Upside down, the same drag must still move the scene the same way on the screen.
    let up = Vec3::Y * 1f32.copysign((camera.rotation * Vec3::Y).y);
    camera.rotation =
        (Rotation::from_axis_angle(up, turn.x) * camera.rotation * Rotation::from_axis_angle(Vec3::X, turn.y))
            .normalized();
    face(camera, target);
}

/// Slides, so that what is at the target's distance follows the pointer.
pub(super) fn pan(camera: &mut Camera, drag: Vec2) {
    camera.position += camera.rotation * Vec3::new(-drag.x, drag.y, 0.0) * (2.0 * camera.focus * camera.half_height());
}

/// Divides the distance to the target by `factor`.
pub(super) fn zoom(camera: &mut Camera, factor: f32) {
    let target = camera.target();
    camera.focus = (camera.focus / factor).clamp(1e-4, 1e9);
    face(camera, target);
}

pub(super) fn face(camera: &mut Camera, target: Vec3) {
    camera.position = target + camera.rotation * Vec3::Z * camera.focus;
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_orbit_passes_over_both_poles_at_an_even_rate_and_comes_back() {
        let start = Camera::looking_at(Vec3::new(1.0, 2.0, 5.0), Vec3::new(1.0, 2.0, 0.0));
        let mut camera = start;
        let step = std::f32::consts::TAU / 40.0;
        for _ in 0..40 {
            let before = camera.rotation;
            orbit(&mut camera, Vec2::Y * step / RADIANS_PER_HEIGHT);
            assert!(
                (before.angle_to(camera.rotation) - step).abs() < 1e-5
                    && camera.target().abs_diff_eq(start.target(), 1e-4)
            );
        }
        assert!(camera.position.abs_diff_eq(start.position, 1e-4));
    }

    #[test]
    fn a_pan_moves_the_target_and_a_zoom_keeps_it() {
        let mut camera = Camera::looking_at(Vec3::Z * 4.0, Vec3::ZERO);
        camera.fov = std::f32::consts::FRAC_PI_2;
        pan(&mut camera, Vec2::new(0.5, 0.25));
        zoom(&mut camera, 2.0);
        assert!(camera.position.abs_diff_eq(Vec3::new(-4.0, 2.0, 2.0), 1e-5));
    }
}
