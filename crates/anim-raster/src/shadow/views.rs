//! Where a light's maps look.

use anim_math::{Affine3, Rotation, Vec2, Vec3};

use super::filter::MARGIN;
use crate::projection::Projection;
use crate::{Camera, Light, LightKind, Quality, Size};

/// The widest spot with one map, in radians. One map for a wider spot would spend most of its texels on the rim.
const WIDEST_SPOT: f32 = 1.1;

/// A sun's second map reaches this many times as far as its first, and is that much coarser.
const OUTER_REACH: f32 = 4.0;

/// The projections of a light's maps, for a picture of `size`.
pub(super) fn of(light: &Light, camera: &Camera, size: Size, quality: Quality) -> Vec<Projection> {
    let height = size.height().max(size.width() / 2);
    let side = (if quality == Quality::Final { 2 * height } else { height }).clamp(512, 4096).next_multiple_of(64);
    // `reach` is the tangent of the angle from the axis out to which shadows are needed.
    let from_lamp = |position: Vec3, direction: Vec3, reach: f32, side: u32| {
        let mut projection = Projection::new(
            &Camera { focus: camera.focus, ..Camera::looking_at(position, position + direction) },
            Size::clamped(side, side),
        );
        projection.focal = (projection.center.x - MARGIN - 4.0) / reach;
        projection
    };
    match light.kind {
        LightKind::Ambient => Vec::new(),
        LightKind::Sun { direction } => {
            let usual = camera.focus * (3.3 * camera.half_height()).min(2.0);
            let reach = light.shadows.and_then(|shadows| shadows.reach).unwrap_or(usual);
            let widenings = if quality == Quality::Final { &[1.0, OUTER_REACH][..] } else { &[1.0] };
            widenings.iter().map(|widening| of_sun(direction, camera, side, reach * widening)).collect()
        }
        LightKind::Spot { position, cone } if cone.outer <= WIDEST_SPOT => {
            vec![from_lamp(position, cone.direction.normalize_or_zero(), libm::tanf(cone.outer.max(1e-3)), side)]
        }
        LightKind::Spot { position, .. } | LightKind::Point { position } => Vec3::AXES
            .iter()
            .flat_map(|&axis| [axis, -axis])
            .map(|axis| from_lamp(position, axis, 1.0, side / 2))
            .collect(),
    }
}

/// A square around the camera's subject, whose sides are `reach` from there.
fn of_sun(direction: Vec3, camera: &Camera, side: u32, reach: f32) -> Projection {
    let focal = side as f32 / (2.0 * reach);
    let turn = Rotation::looking(direction, Vec3::Y).inverse().to_matrix();
    // Whole texels, so that shadows do not crawl as the camera moves.
    let to_view = Affine3::from_mat3_translation(turn, (turn * camera.target() * -focal).round() / focal);
    let to_eye = turn.transpose();
    Projection {
        to_view,
        to_eye,
        eye: to_eye * -to_view.translation,
        size: Size::clamped(side, side),
        center: Vec2::splat(0.5 * side as f32),
        focal,
        is_parallel: true,
        near: None,
    }
}
