//! Lights.

use std::sync::Arc;

use anim_math::Vec3;
use anim_raster::{self as raster, Color, Cone, Panorama, Shadows, Sky};
use anim_skeleton::JointId;

use crate::Placed;
use crate::property::{Keyed, color, declare, declare_kinds, file, flag, name, number, optional, required, vector};

/// In degrees.
pub(crate) const USUAL_SOFTNESS: f64 = 4.0;

declare! {
    /// A scene without lights gets a sun and a sky. One with neither an `environment` nor an `ambient` light gets a faint sky.
    struct Light {
        /// Its colour.
        color: Keyed<Color> = color(0xffffff),
        /// At 1, a matt white surface that faces it is white; for a point or a spot, at 1 m.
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

    /// A [sky](pictures.md#the-sky): light from every side, which things hide from each other, and which mirrors show. A scene has at most one.
    struct Environment {
        /// Makes it a gradient, from `color` at the horizon to this straight up.
        zenith: Option<Keyed<Color>> = optional(color(0xffffff)),
        /// The same straight down.
        nadir: Option<Keyed<Color>> = optional(color(0xffffff)),
        /// An equirectangular picture, which its colours multiply: Radiance `.hdr`, or PNG, JPEG, BMP or TGA. Its middle is towards -Z.
        file: Option<Arc<Panorama>> = optional(file()),
        /// Degrees by which the picture is turned about Y.
        turn: Keyed<f32> = number(0.0),
        /// Whether it is seen behind everything, in place of the background.
        visible: bool = flag(false),
        /// If given, what is farther than this from a surface hides none of the sky from it, so that it also lights a room.
        reach: Option<Keyed<f32>> = optional(required().positive()),
        /// How much of the other lights' light things pass on to each other.
        bounce: Keyed<f32> = number(1.0).within(0.0, 1.0),
    }

    /// Light from every side, and most from above, which nothing hides.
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
        "environment" => Environment(Environment),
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
            LightKind::Environment(_) | LightKind::Ambient(_) => None,
        }
    }

    /// The node that it rides on.
    pub(crate) fn node(&self) -> Option<JointId> {
        if let LightKind::Point(Point { node, .. }) | LightKind::Spot(Spot { node, .. }) = &self.kind {
            *node
        } else {
            None
        }
    }

    /// Its table, if it is a sky.
    pub fn environment(&self) -> Option<&Environment> {
        if let LightKind::Environment(environment) = &self.kind { Some(environment) } else { None }
    }

    pub(crate) fn sky(&self, state: &Placed<'_>) -> Option<Sky> {
        let table = self.environment()?;
        let light =
            |color: Option<Keyed<Color>>| state.get(color.unwrap_or(self.color)).scaled(state.get(self.intensity));
        let mut sky = Sky::even(light(None));
        sky.zenith = light(table.zenith);
        sky.nadir = light(table.nadir);
        sky.panorama.clone_from(&table.file);
        sky.turn = state.get(table.turn).to_radians();
        sky.reach = table.reach.map_or(f32::INFINITY, |reach| state.get(reach));
        sky.bounce = state.get(table.bounce);
        Some(sky)
    }

    /// None for a sky.
    pub fn at(&self, state: &Placed<'_>) -> Option<raster::Light> {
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
            LightKind::Environment(_) => return None,
            LightKind::Ambient(Ambient {}) => raster::LightKind::Ambient,
        };
        let mut light = raster::Light::new(kind, state.get(self.color).scaled(state.get(self.intensity)));
        light.shadows = self.edge().map(|edge| Shadows::with_softness(state.get(edge.softness).to_radians()));
        if let (Some(shadows), LightKind::Sun(sun)) = (&mut light.shadows, &self.kind) {
            shadows.reach = sun.shadow_reach.map(|reach| state.get(reach));
        }
        Some(light)
    }
}
