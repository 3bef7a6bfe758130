//! From particles and lines to shapes in the image.

use anim_math::{DVec3, Vec2, Vec3};

use super::{Overlay, Shape};
use crate::projection::Projection;
use crate::tile::{Rect, Samples};
use crate::visibility::{View, is_solid};
use crate::{Line, Look, Particle, Sprite, Swarm};

/// The least radius, in pixels. A smaller shape could slip between pixel centres, and is widened and made fainter
/// instead.
const SMALLEST_RADIUS: f32 = 1.3;

/// In pixels, the least radius at which a flake shows its arms.
const SMALLEST_FLAKE: f32 = 2.0;

/// A line is brought nearer by this share, so that it shows on a surface that it lies in.
const LINE_LIFT: f32 = 0.002;

/// The reversed depth of a line that shows through everything.
pub(super) const ON_TOP: f32 = 1e30;

impl Overlay {
    pub(super) fn of_particle(view: &View<'_>, swarm: &Swarm, particle: &Particle, source: u32) -> Option<Self> {
        let projection = view.projection;
        let center = view.projection.to_view.transform_point3(particle.center);
        let projected = projection.project(center);
        let pixel = projected.pixel;
        let own = particle.radius * projected.scale;
        let has_size = own > 0.0 || matches!(swarm.look, Look::Point { .. });
        if is_solid(view, swarm, particle, projected.scale)
            || !(has_size && particle.opacity > 0.0 && projection.is_in_front(center, 0.0))
        {
            return None;
        }
        // The radius that is drawn, and for a tiny particle the share of its disc that the true shape would cover.
        let (shape, radius, cover) = match &swarm.look {
            Look::Point { pixels } => (Shape::Square, 0.5 * pixels, 1.0),
            Look::Sphere if own >= SMALLEST_RADIUS => (Shape::Sphere, own, 1.0),
            Look::Sphere => (Shape::Speck, own, 1.0),
            Look::Sprite(Sprite::Soft) => (Shape::Soft, own, 1.0),
            Look::Sprite(Sprite::Glow) => (Shape::Glow, 2.0 * own, 1.0),
            Look::Sprite(Sprite::Flame) => (Shape::Flame, 2.0 * own, 1.0),
            Look::Sprite(Sprite::Snow) if own >= SMALLEST_FLAKE => (Shape::Snow, own, 1.0),
            Look::Sprite(Sprite::Snow) => (Shape::Speck, own, 0.55),
            Look::Sprite(Sprite::Picture(_)) => (Shape::Picture, own, 1.0),
            Look::Streak { .. } => (Shape::Streak, own, 1.0),
            Look::Volume { .. } if view.samples.count() == 1 => (Shape::Soft, own, 1.0),
            Look::Volume { .. } | Look::Mesh(_) => return None,
        };
        let color = particle.color.0;
        let opacity = particle.opacity.min(1.0) * cover;
        let reversed_depth = [projected.reversed_depth; 2];
        let mut overlay = Self {
            shape,
            center,
            pixel,
            radius,
            reversed_depth,
            axis: Vec2::NEG_Y,
            color,
            opacity,
            source,
            rect: Rect::default(),
        };
        let reach = match shape {
            Shape::Streak => {
                let seconds = if let Look::Streak { seconds } = swarm.look { seconds } else { 0.0 };
                return overlay.stroked(
                    projection,
                    [center, center - projection.to_view.transform_vector3(particle.velocity) * seconds],
                );
            }
            Shape::Sphere if !projection.is_in_front(center, particle.radius) => return None,
            Shape::Sphere if projection.is_parallel => radius + 1.0,
            // Off the axis, the image is an ellipse that reaches further outwards.
            Shape::Sphere => {
                let off_axis = center.truncate().length() * projected.reversed_depth;
                let size = particle.radius * projected.reversed_depth;
                radius * ((off_axis * off_axis + 1.0).sqrt() + off_axis * size) / (1.0 - size * size) + 1.0
            }
            Shape::Square => radius + 0.5,
            Shape::Speck => overlay.widen(0.8) + 0.5,
            Shape::Picture => overlay.widen(SMALLEST_RADIUS) * std::f32::consts::SQRT_2 + 1.0,
            _ => overlay.widen(SMALLEST_RADIUS) + 0.5,
        };
        if shape == Shape::Flame {
            let up = projection.to_view.matrix3.y_axis;
            overlay.axis = Vec2::new(up.x, -up.y).normalize_or(overlay.axis);
        }
        if particle.turn != 0.0 && matches!(shape, Shape::Flame | Shape::Snow | Shape::Picture) {
            let (sin, cos) = libm::sincosf(particle.turn);
            overlay.axis = Vec2::new(cos, -sin).rotate(overlay.axis);
        }
        if let Some(orientation) = particle.orientation.filter(|_| matches!(shape, Shape::Snow | Shape::Picture)) {
            // The quaternion's scalar and its part along the line of sight give half of the twist.
            let [x, y, z, w] = orientation.to_xyzw();
            let half = Vec2::new(w, -projection.to_view.transform_vector3(Vec3::new(x, y, z)).z).normalize_or(Vec2::X);
            overlay.axis = half.rotate(half).rotate(overlay.axis);
        }
        let rect = Rect::covering(pixel - reach, pixel + reach, Samples::CENTER, projection.size)
            .filter(|_| reach.is_finite())?;
        Some(Self { rect, ..overlay })
    }

    pub(super) fn of_line(projection: &Projection, line: &Line, source: u32) -> Option<Self> {
        let ends = line.ends.map(|end| projection.to_view.transform_point3(end));
        let (center, pixel, axis, reversed_depth, rect) = Default::default();
        let radius = 0.5 * line.width;
        let color = line.color.0;
        let opacity = line.opacity.min(1.0);
        let overlay =
            Self { shape: Shape::Line, center, pixel, radius, reversed_depth, axis, color, opacity, source, rect };
        let overlay = overlay.stroked(projection, ends).filter(|_| radius > 0.0 && opacity > 0.0)?;
        let lifted = |reversed_depth: f32| {
            if line.is_on_top { ON_TOP } else { reversed_depth + reversed_depth.abs() * LINE_LIFT }
        };
        Some(Self { reversed_depth: overlay.reversed_depth.map(lifted), ..overlay })
    }

    /// Makes its radius at least `least`, with no more light than before, and returns it.
    fn widen(&mut self, least: f32) -> f32 {
        let share = (self.radius / least).min(1.0);
        self.radius = self.radius.max(least);
        self.opacity = self.opacity * share * share;
        self.radius
    }

    /// The same, laid along the part of a segment in the view's frame that is in sight.
    fn stroked(self, projection: &Projection, ends: [Vec3; 2]) -> Option<Self> {
        let radius = self.radius.max(0.5);
        let [mut head, mut tail] = ends.map(|end| end.as_dvec3());
        let reach = ((projection.center + radius + 2.0) / projection.focal).as_dvec2();
        let side = |normal: DVec3, reach: f64| {
            if projection.is_parallel { (normal, reach) } else { (normal.with_z(-reach), 0.0) }
        };
        let sides = [1.0, -1.0].map(|sign| [side(DVec3::X * sign, reach.x), side(DVec3::Y * sign, reach.y)]);
        for (normal, offset) in [(DVec3::NEG_Z, -f64::from(projection.near?))].iter().chain(sides.as_flattened()) {
            let (first, second) = (normal.dot(head) + offset, normal.dot(tail) + offset);
            let cut = head + (tail - head) * (first / (first - second));
            match (first >= 0.0, second >= 0.0) {
                (true, true) => {}
                (true, false) => tail = cut,
                (false, true) => head = cut,
                (false, false) => return None,
            }
        }
        let center = head.midpoint(tail).as_vec3();
        let [head, tail] = [head, tail].map(|end| projection.project(end.as_vec3()));
        let axis = tail.pixel - head.pixel;
        let low = head.pixel.min(tail.pixel);
        let high = head.pixel.max(tail.pixel);
        let rect = Rect::covering(low - radius - 0.5, high + radius + 0.5, Samples::CENTER, projection.size)
            .filter(|_| axis.is_finite())?;
        let opacity = self.opacity * self.radius / radius;
        Some(Self {
            center,
            pixel: head.pixel,
            radius,
            reversed_depth: [head.reversed_depth, tail.reversed_depth],
            axis,
            opacity,
            rect,
            ..self
        })
    }
}
