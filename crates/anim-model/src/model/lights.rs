//! The lights of a scene at one time, and those that it gets unasked.

use anim_math::Vec3;
use anim_raster::{Camera, Color, Light, LightKind, Shadows, Sky};

use super::State;
use crate::tables::light::{self, USUAL_SOFTNESS};

const USUAL_SUN: Light =
    Light::new(LightKind::Sun { direction: Vec3::new(-0.55, -1.0, -0.5) }, Color(Vec3::new(0.86, 0.82, 0.75)))
        .with_shadows(Shadows::with_softness(USUAL_SOFTNESS.to_radians() as f32));

/// What a floor receives of the sky of a scene with no lights, and of one that has only lamps.
const USUAL_SKY: Vec3 = Vec3::new(0.3, 0.33, 0.38);
const FAINT_SKY: Vec3 = Vec3::new(0.11, 0.12, 0.14);

/// The reach of those, as a share of the height that the camera sees at its subject. With more, a room would be dark.
const USUAL_REACH: f32 = 0.6;

impl State<'_> {
    /// The lights but for the sky, or the usual sun where there are none at all.
    pub fn lights(&self) -> Vec<Light> {
        let tables = &self.model.picture().lights;
        if tables.is_empty() {
            vec![USUAL_SUN]
        } else {
            tables
                .iter()
                .filter(|(_, light)| light.node().is_none_or(|node| self.is_visible(node)))
                .filter_map(|(_, light)| light.at(self))
                .collect()
        }
    }

    /// The sky, as `camera` has it. Only a scene with ambient light may have none.
    pub fn sky(&self, camera: &Camera) -> Option<Sky> {
        let tables = &self.model.picture().lights;
        let own = tables.iter().find_map(|(_, light)| light.sky(self));
        if own.is_some() || tables.iter().any(|(_, light)| matches!(light.kind, light::LightKind::Ambient(_))) {
            return own;
        }
        let light = Color(if tables.is_empty() { USUAL_SKY } else { FAINT_SKY });
        let mut sky = Sky::even(light.scaled(0.7));
        sky.zenith = light.scaled(1.15);
        sky.nadir = light.scaled(0.25);
        sky.reach = USUAL_REACH * 2.0 * camera.focus * camera.half_height().min(1.0);
        // Lamps that somebody has placed give the light that they were placed for.
        sky.bounce = f32::from(tables.is_empty());
        Some(sky)
    }
}
