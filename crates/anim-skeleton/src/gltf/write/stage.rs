//! Cameras and lights.

use std::f32::consts::FRAC_PI_2;

use anim_math::{Rotation, Transform};
use gltf::json::camera::{self, Orthographic, Perspective};
use gltf::json::extensions::scene::khr_lights_punctual::{self as punctual, KhrLightsPunctual, Spot};
use gltf::json::validation::Checked::Valid;
use gltf::json::{Index, Node};

use super::{Writer, given, node_of, placed};
use crate::gltf::LIGHTS;
use crate::{Beam, Camera, JointId, Light, Projection};

impl Writer<'_> {
    pub(super) fn add_camera(&mut self, camera: &Camera) {
        let znear = camera.near;
        let zfar = Some(camera.far).filter(|far| far.is_finite());
        let (kind, perspective, orthographic) = match camera.projection {
            Projection::Perspective { fov, aspect } => {
                let lens = Perspective { yfov: fov, aspect_ratio: aspect, znear, zfar, extensions: None, extras: None };
                (camera::Type::Perspective, Some(lens), None)
            }
            Projection::Orthographic { half_size } => {
                let [xmag, ymag] = half_size.to_array();
                let zfar = zfar.unwrap_or(f32::MAX);
                let lens = Orthographic { xmag, ymag, znear, zfar, extensions: None, extras: None };
                (camera::Type::Orthographic, None, Some(lens))
            }
        };
        let name = given(&camera.name);
        let own =
            camera::Camera { name, type_: Valid(kind), perspective, orthographic, extensions: None, extras: None };
        let node = self.carrier(camera.joint, camera.rotation, |node| node.camera.is_some());
        self.node(node).camera = Some(self.root.push(own));
    }

    pub(super) fn add_light(&mut self, light: &Light) {
        let (kind, spot) = match light.beam {
            Beam::Sun => (punctual::Type::Directional, None),
            Beam::Point => (punctual::Type::Point, None),
            Beam::Spot { inner, outer } => {
                // The inner cone must be the narrower, and the outer at most a quarter turn when read as a double.
                let outer = outer.clamp(1e-4, FRAC_PI_2.next_down());
                let spot = Spot { inner_cone_angle: inner.min(outer.next_down()), outer_cone_angle: outer };
                (punctual::Type::Spot, Some(spot))
            }
        };
        let own = punctual::Light {
            name: given(&light.name),
            type_: Valid(kind),
            spot,
            color: light.color.to_array(),
            intensity: light.intensity,
            range: Some(light.range).filter(|range| range.is_finite()),
            extensions: None,
            extras: None,
        };
        self.extensions.insert(LIGHTS);
        let has_light = |node: &Node| node.extensions.as_ref().is_some_and(|own| own.khr_lights_punctual.is_some());
        let node = self.carrier(light.joint, light.rotation, has_light);
        let light = Index::push(&mut self.lights, own);
        self.node(node).extensions.get_or_insert_default().khr_lights_punctual = Some(KhrLightsPunctual { light });
    }

    /// The joint's node, or a new child of it if that is turned or is taken already.
    fn carrier(&mut self, joint: JointId, rotation: Rotation, is_taken: impl Fn(&Node) -> bool) -> Index<Node> {
        let own = node_of(joint);
        if rotation == Rotation::IDENTITY && !is_taken(self.node(own)) {
            return own;
        }
        self.add_node(placed(Transform { rotation, ..Transform::IDENTITY }), Some(own))
    }
}
