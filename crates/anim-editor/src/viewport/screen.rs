//! From the world to the window, and back.

use anim_math::{Vec2, Vec3};
use anim_raster::Camera;
use egui::{Painter, Pos2, Rect, Stroke, vec2};

/// A camera, fitted to a part of the window.
#[derive(Clone, Copy)]
pub(crate) struct Screen {
    pub(crate) camera: Camera,
    pub(crate) rect: Rect,
}

impl Screen {
    /// Where a point is seen, and its depth.
    pub(crate) fn of(&self, point: Vec3) -> Option<(Pos2, f32)> {
        let (place, depth) = self.camera.project(point)?;
        let seen = self.rect.center() + vec2(place.x, -place.y) * (0.5 * self.rect.height());
        (seen.to_vec2().length() < 1e5 && depth > 1e-3 * self.camera.focus).then_some((seen, depth))
    }

    pub(super) fn point(&self, seen: Pos2, depth: f32) -> Vec3 {
        let place = (seen - self.rect.center()) / (0.5 * self.rect.height());
        self.camera.unproject(Vec2::new(place.x, -place.y), depth)
    }

    /// The way from a point to the eye.
    pub(super) fn towards_eye(&self, point: Vec3) -> Vec3 {
        let back = self.camera.rotation * Vec3::Z;
        if self.camera.is_orthographic { back } else { (self.camera.position - point).normalize_or(back) }
    }

    /// Draws a line through points of the world, but for its parts behind the eye.
    pub(super) fn line(&self, painter: &Painter, points: &[Vec3], stroke: Stroke) {
        let seen: Vec<Option<Pos2>> = points.iter().map(|&point| Some(self.of(point)?.0)).collect();
        for run in seen.split(Option::is_none).filter(|run| run.len() > 1) {
            painter.line(run.iter().flatten().copied().collect(), stroke);
        }
    }
}
