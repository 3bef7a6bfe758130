//! The camera, the image and the lights.

use anim_math::Vec3;
use anim_raster::{self as raster, Color, Size};

use crate::property::{
    Keyed, Values, color, declare, declare_kinds, flag, number, numbers, optional, required, vector,
};

declare! {
    /// The point of view. It stays upright.
    struct Camera {
        /// Where it is.
        position: Keyed<Vec3> = vector([0.0, 2.0, 6.0]),
        /// What it points at. Shadows are sharpest around here.
        look_at: Keyed<Vec3> = vector([0.0, 1.0, 0.0]),
        /// The vertical field of view, in degrees.
        fov: Keyed<f32> = number(40.0).within(0.01, 179.0),
    }

    /// The image.
    struct Render {
        /// Width and height, in pixels.
        size: [u32; 2] = numbers([1280.0, 720.0]).at_least(1.0).limited_to(Size::LONGEST_SIDE.into()),
        /// Written to the image as given, where nothing is drawn.
        background: Keyed<Color> = color(0x101018),
        /// The distances from the camera between which shapes fade into the background.
        fog: Option<Keyed<std::ops::RangeInclusive<f32>>> = optional(required().at_least(0.0)),
    }

    /// A scene without lights gets a sun and ambient light. One without an `ambient` light gets a faint one.
    struct Light {
        /// Its colour.
        color: Keyed<Color> = color(0xffffff),
        /// At 1, a white surface that faces it is white; for a point light, at 1 m.
        intensity: Keyed<f32> = number(1.0).at_least(0.0),
        ..kind: LightKind,
    }

    /// Parallel light.
    struct Sun {
        /// The way that the light travels.
        direction: Keyed<Vec3> = vector([-1.0, -2.0, -1.0]),
        /// Whether shapes and solid particles cast shadows in it.
        shadows: bool = flag(true),
    }

    /// Light from a point, fading as the inverse square. It casts no shadows.
    struct Point {
        /// Where it is.
        position: Keyed<Vec3> = vector([0.0, 0.0, 0.0]),
        /// The node that `position` is relative to.
        node: Option<anim_skeleton::JointId> = optional(crate::property::name()),
    }

    /// Light from every side, and most from above.
    struct Ambient {}
}

declare_kinds! {
    enum LightKind {
        "sun" => Sun(Sun),
        "point" => Point(Point),
        "ambient" => Ambient(Ambient),
    }
}

impl Camera {
    pub(crate) fn at(&self, values: &Values<'_>) -> raster::Camera {
        let mut camera = raster::Camera::looking_at(values.get(self.position), values.get(self.look_at));
        camera.fov = values.get(self.fov).to_radians();
        camera
    }
}

impl Light {
    pub(crate) fn at(&self, state: &crate::State<'_>) -> raster::Light {
        let color = state.get(self.color).scaled(state.get(self.intensity));
        match &self.kind {
            LightKind::Sun(sun) => {
                raster::Light::Sun { direction: state.get(sun.direction), color, casts_shadows: sun.shadows }
            }
            LightKind::Point(point) => {
                raster::Light::Point { position: state.point(point.node, point.position), color }
            }
            LightKind::Ambient(Ambient {}) => raster::Light::Ambient(color),
        }
    }
}
