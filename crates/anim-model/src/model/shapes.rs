//! The meshes and lights of a scene at one time.

use std::sync::Arc;

use anim_math::{Affine3, Vec3};
use anim_mesh::{Mesh, Paint};
use anim_raster::{Checker, Color, Instance, Light, LightKind, Shadows};
use anim_skeleton::JointId;

use super::State;
use crate::hierarchy::Character;
use crate::property::Keyed;
use crate::tables::light::USUAL_SOFTNESS;

/// The light of a scene that has none, and the fill of one that has no ambient light.
const DEFAULT_SUN: Light =
    Light::new(LightKind::Sun { direction: Vec3::new(-0.55, -1.0, -0.5) }, Color(Vec3::new(0.86, 0.82, 0.75)))
        .with_shadows(Shadows::with_softness(USUAL_SOFTNESS.to_radians() as f32));
const DEFAULT_SKY: Light = Light::new(LightKind::Ambient, Color(Vec3::new(0.3, 0.33, 0.38)));
const FAINT_SKY: Light = Light::new(LightKind::Ambient, Color(Vec3::new(0.11, 0.12, 0.14)));

/// How much darker every other square of a chequered shape is.
const CHECKER_SHADE: f32 = 0.72;

impl State<'_> {
    /// The nodes' shapes and the figures' meshes, each with its node.
    pub fn shapes(&self) -> impl Iterator<Item = (JointId, Instance)> {
        let hierarchy = self.model.hierarchy();
        let parts = hierarchy.characters.iter().flat_map(move |character| {
            let unit = Affine3::from_scale(Vec3::splat(self.get(character.table.scale)));
            character.file.model.parts.iter().zip(&character.surfaces).flat_map(move |(part, surface)| {
                let world = |joint: JointId| self.world(character.nodes[joint.index()]).affine * unit;
                let (mesh, affine) =
                    part.posed(world, |target| character.weight(part, target, self.time), character.table.skinning);
                let mesh = surface.as_ref().map_or(mesh.clone(), |surface| surface.mesh(mesh.positions()).into());
                let node = character.nodes[part.joint.index()];
                part.copies(affine).map(move |affine| (node, self.dressed(character, mesh.clone(), affine)))
            })
        });
        hierarchy.skeleton.ids().filter_map(|id| Some((id, self.shape_of(id, self.world(id).affine)?))).chain(parts)
    }

    /// One of a figure's meshes, in the figure's colour and material.
    pub fn dressed(&self, character: &Character, mesh: Arc<Mesh>, affine: Affine3) -> Instance {
        let color = self.tint(&mesh, character.table.color);
        let mut instance = Instance::new(mesh, affine, color);
        instance.material = character.table.material.at(&self.values);
        instance
    }

    /// A node's shape, were its frame at `affine`.
    pub fn shape_of(&self, id: JointId, affine: Affine3) -> Option<Instance> {
        let node = self.model.hierarchy().node(id)?;
        let (mesh, scale) = node.shape.as_ref()?.mesh(&self.values);
        let side = self.get(node.checker);
        let mesh = node.textured(mesh);
        let color = self.tint(&mesh, node.color);
        let mut instance = Instance::new(mesh, affine * Affine3::from_scale(scale), color);
        instance.material = node.material.at(&self.values);
        instance.checker = (side > 0.0)
            .then(|| Checker::new(side / anim_math::Vec2::new(scale.x, scale.z), color.scaled(CHECKER_SHADE)));
        Some(instance)
    }

    /// A default colour is for meshes that have none.
    pub fn tint(&self, mesh: &Mesh, color: Keyed<Color>) -> Color {
        let is_chosen =
            self.model.registry().is_given(color) || (0..3).any(|part| self.model.is_animated(color.id(part)));
        if is_chosen || !mesh.paint().is_some_and(Paint::has_colors) { self.get(color) } else { Color::WHITE }
    }

    /// The lights, with the usual ones where it has none.
    pub fn lights(&self) -> Vec<Light> {
        let mut lights: Vec<Light> = self.model.picture().lights.iter().map(|(_, light)| light.at(self)).collect();
        if lights.is_empty() {
            return vec![DEFAULT_SUN, DEFAULT_SKY];
        }
        if !lights.iter().any(|light| light.kind == LightKind::Ambient) {
            lights.push(FAINT_SKY);
        }
        lights
    }
}
