//! Lights.

use anim_math::Vec3;
use anim_raster::{self as raster, Color, Cone, Shadows};
use anim_skeleton::JointId;

use crate::Placed;
use crate::property::{Keyed, color, declare, declare_kinds, flag, name, number, optional, required, vector};

/// In degrees.
pub(crate) const USUAL_SOFTNESS: f64 = 4.0;

declare! {
    /// A scene without lights gets a sun and ambient light. One without an `ambient` light gets a faint one.
    struct Light {
        /// Its colour.
        color: Keyed<Color> = color(0xffffff),
        /// At 1, a white surface that faces it is white; for a point or a spot, at 1 m.
        intensity: Keyed<f32> = number(1.0).at_least(0.0),
        ..kind: LightKind,
    }

    /// Parallel light.
    struct Sun {
        /// The way that the light travels.
        direction: Keyed<Vec3> = vector([-1.0, -2.0, -1.0]),
        /// Whether shapes and particles cast shadows in it.
        shadows: bool = flag(true),
        /// How far from the camera's `look_at` its sharpest shadows reach. By default that suits the view.
        shadow_reach: Option<Keyed<f32>> = optional(required().positive()),
        ..edge: Edge,
    }

    /// Light from a point, fading as the inverse square.
    struct Point {
        /// Where it is.
        position: Keyed<Vec3> = vector([0.0, 0.0, 0.0]),
        /// The node that `position` is relative to.
        node: Option<JointId> = optional(name()),
        /// Whether shapes and particles cast shadows in it. The scene is drawn six more times for them.
        shadows: bool = flag(false),
        ..edge: Edge,
    }

    /// A cone of light from a point, fading as the inverse square.
    struct Spot {
        /// Where it is.
        position: Keyed<Vec3> = vector([0.0, 0.0, 0.0]),
        /// The way that it points.
        direction: Keyed<Vec3> = vector([0.0, -1.0, 0.0]),
        /// The node that `position` and `direction` are relative to.
        node: Option<JointId> = optional(name()),
        /// Instead of `direction`, a node that it points at.
        target: Option<JointId> = optional(name()),
        /// Degrees from its axis to its rim.
        angle: Keyed<f32> = number(30.0).within(0.0, 180.0),
        /// The share of that angle over which it fades.
        feather: Keyed<f32> = number(0.3).within(0.0, 1.0),
        /// Whether shapes and particles cast shadows in it.
        shadows: bool = flag(true),
        ..edge: Edge,
    }

    /// Light from every side, and most from above.
    struct Ambient {}

    struct Edge {
        /// The degrees across the light. The more, the faster a shadow's edge softens with distance.
        softness: Keyed<f32> = number(USUAL_SOFTNESS).within(0.0, 45.0),
    }
}

declare_kinds! {
    enum LightKind {
        "sun" => Sun(Sun),
        "point" => Point(Point),
        "spot" => Spot(Spot),
        "ambient" => Ambient(Ambient),
    }
}

impl Light {
    /// Where it casts shadows.
    pub(crate) fn edge(&self) -> Option<&Edge> {
        match &self.kind {
            LightKind::Sun(Sun { shadows, edge, .. })
            | LightKind::Point(Point { shadows, edge, .. })
            | LightKind::Spot(Spot { shadows, edge, .. }) => shadows.then_some(edge),
            LightKind::Ambient(_) => None,
        }
    }

    pub(crate) fn at(&self, state: &Placed<'_>) -> raster::Light {
        let kind = match &self.kind {
            LightKind::Sun(sun) => raster::LightKind::Sun { direction: state.get(sun.direction) },
            LightKind::Point(point) => raster::LightKind::Point { position: state.point(point.node, point.position) },
            LightKind::Spot(spot) => {
                let position = state.point(spot.node, spot.position);
                let outer = state.get(spot.angle).to_radians();
                let aim = spot.target.map(|target| state.frame(Some(target)).position() - position);
                let direction = aim.unwrap_or_else(|| state.direction(spot.node, spot.direction));
                raster::LightKind::Spot {
                    position,
                    cone: Cone::new(direction, outer * (1.0 - state.get(spot.feather)), outer),
                }
            }
            LightKind::Ambient(Ambient {}) => raster::LightKind::Ambient,
        };
        let mut light = raster::Light::new(kind, state.get(self.color).scaled(state.get(self.intensity)));
        light.shadows = self.edge().map(|edge| Shadows::with_softness(state.get(edge.softness).to_radians()));
        if let (Some(shadows), LightKind::Sun(sun)) = (&mut light.shadows, &self.kind) {
            shadows.reach = sun.shadow_reach.map(|reach| state.get(reach));
        }
        light
    }
}
