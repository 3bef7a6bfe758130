//! Cameras, and the lights of `KHR_lights_punctual`. One that lacks what it needs is passed over.

use std::f32::consts::FRAC_PI_4;

use anim_math::{Vec2, Vec3};
use serde_json::Value;

use super::LIGHTS;
use super::json::{index, number, numbers, text};
use crate::{Beam, Camera, JointId, Light, Projection};

pub(super) fn camera(json: &Value, node: usize, joint: JointId) -> Option<Camera> {
    let given = json["cameras"].get(index(&json["nodes"][node]["camera"])?)?;
    let lens = &given[given["type"].as_str()?];
    let projection = match number(&lens["yfov"]) {
        Some(fov) => Projection::Perspective { fov, aspect: number(&lens["aspectRatio"]) },
        None => Projection::Orthographic { half_size: Vec2::new(number(&lens["xmag"])?, number(&lens["ymag"])?) },
    };
    let far = number(&lens["zfar"]).unwrap_or(f32::INFINITY);
    Some(Camera { name: text(&given["name"]), far, ..Camera::new(joint, projection, number(&lens["znear"])?) })
}

pub(super) fn light(json: &Value, node: usize, joint: JointId) -> Option<Light> {
    let given =
        json["extensions"][LIGHTS]["lights"].get(index(&json["nodes"][node]["extensions"][LIGHTS]["light"])?)?;
    let beam = match given["type"].as_str()? {
        "directional" => Beam::Sun,
        "point" => Beam::Point,
        _ => Beam::Spot {
            inner: number(&given["spot"]["innerConeAngle"]).unwrap_or(0.0),
            outer: number(&given["spot"]["outerConeAngle"]).unwrap_or(FRAC_PI_4),
        },
    };
    let color = numbers(&given["color"]).map_or(Vec3::ONE, Vec3::from);
    let light = Light::new(joint, beam, color, number(&given["intensity"]).unwrap_or(1.0));
    Some(Light { name: text(&given["name"]), range: number(&given["range"]).unwrap_or(f32::INFINITY), ..light })
}
