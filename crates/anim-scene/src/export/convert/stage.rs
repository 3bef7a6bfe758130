//! A scene's cameras and lights, as glTF has them.

use std::f32::consts::{FRAC_PI_2, PI};

use anim_math::{Rotation, Transform, Vec2, Vec3};
use anim_raster::{self as raster, LightKind};
use anim_skeleton::{Beam, Camera, Light, Model, Projection};

use super::{Job, Rig};
use crate::State;

/// The name of the camera that takes each shot's place in turn.
const CUTS: &str = "cuts";

/// Adds those of the figures' files, and unless the scene is staged automatically, its own.
pub(super) fn add<'a>(job: &Job<'a>, rig: &mut Rig<'a>, model: &mut Model) {
    // A scene does not use the cameras and lights of its figures' files, so they would change the shot.
    for character in job.scene.hierarchy().characters.iter().filter(|_| job.is_bare()) {
        for mut camera in character.file.model.cameras.iter().cloned() {
            camera.joint = rig.joint_of(character, camera.joint);
            model.cameras.push(camera);
        }
        for mut light in character.file.model.lights.iter().cloned() {
            light.joint = rig.joint_of(character, light.joint);
            model.lights.push(light);
        }
    }
    if job.is_bare() {
        return;
    }
    let picture = job.scene.picture();
    // Importers take the first camera for the active one.
    if picture.cameras.has_cuts() {
        model.cameras.push(camera(job, rig, CUTS, |state| picture.cameras.at(state.time).at(state)));
    }
    for (name, table) in picture.cameras.all() {
        model.cameras.push(camera(job, rig, name, |state| table.at(state)));
    }
    for (name, table) in &picture.lights {
        model.lights.extend(light(rig, &name.text, move |state| table.at(state)));
    }
    if picture.lights.is_empty() {
        model.lights.extend(light(rig, "sun", |state| state.lights().pop()));
    }
}

fn camera<'a>(job: &Job<'_>, rig: &mut Rig<'a>, name: &str, at: impl Fn(&State<'_>) -> raster::Camera + 'a) -> Camera {
    let first = at(&rig.first);
    let size = job.scene.size();
    let joint = rig.follow(name, move |state| {
        let camera = at(state);
        Transform { translation: camera.position, rotation: camera.rotation, ..Transform::IDENTITY }
    });
    let aspect = size.width() as f32 / size.height() as f32;
    let projection = if first.is_orthographic {
        Projection::Orthographic { half_size: Vec2::new(aspect, 1.0) * (first.focus * first.half_height()) }
    } else {
        Projection::Perspective { fov: first.fov, aspect: Some(aspect) }
    };
    let mut camera = Camera::new(joint, projection, first.focus / 1000.0);
    name.clone_into(&mut camera.name);
    camera
}

/// None for ambient light and for a sky.
fn light<'a>(rig: &mut Rig<'a>, name: &str, at: impl Fn(&State<'_>) -> Option<raster::Light> + 'a) -> Option<Light> {
    let first = at(&rig.first)?;
    let beam = match first.kind {
        LightKind::Sun { .. } => Beam::Sun,
        // glTF has no cone that is wider than a hemisphere.
        LightKind::Spot { cone, .. } if cone.outer <= FRAC_PI_2 => Beam::Spot { inner: cone.inner, outer: cone.outer },
        LightKind::Point { .. } | LightKind::Spot { .. } => Beam::Point,
        _ => return None,
    };
    let joint = rig.follow(name, move |state| {
        let (translation, direction) = match at(state).map_or(LightKind::Ambient, |light| light.kind) {
            LightKind::Sun { direction } => (Vec3::ZERO, direction),
            LightKind::Spot { position, cone } => (position, cone.direction),
            LightKind::Point { position } => (position, Vec3::NEG_Z),
            _ => (Vec3::ZERO, Vec3::NEG_Z),
        };
        Transform { translation, rotation: Rotation::looking(direction, Vec3::Y), ..Transform::IDENTITY }
    });
    // A white matt surface has a radiance of 1 under an illuminance of pi.
    let strength = first.color.0.max_element();
    let color = if strength > 0.0 { first.color.0 / strength } else { Vec3::ONE };
    let mut light = Light::new(joint, beam, color, PI * strength);
    name.clone_into(&mut light.name);
    Some(light)
}
