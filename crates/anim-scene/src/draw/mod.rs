//! From a scene at a time to a draw list.

mod staging;

use anim_math::{Affine3, Rotation, Transform, Vec3};
use anim_mesh::Mesh;
use anim_raster::{Checker, Color, DrawList, Finish, Fog, Instance, Light, Size, Sphere};
use anim_skeleton::JointId;
use rayon::prelude::*;

pub(crate) use staging::Staging;

use crate::property::Keyed;
use crate::scene::Character;
use crate::tables::shape::CYLINDER;
use crate::{ParticleSystemId, Player, Result, State};

/// The light of a scene that has none, and the fill of one that has no ambient light.
const DEFAULT_SUN: Light = Light::Sun {
    direction: Vec3::new(-0.55, -1.0, -0.5),
    color: Color(Vec3::new(0.86, 0.82, 0.75)),
    casts_shadows: true,
};
const DEFAULT_SKY: Color = Color(Vec3::new(0.3, 0.33, 0.38));
const FAINT_SKY: Color = Color(Vec3::new(0.11, 0.12, 0.14));

/// How much darker every other square of a chequered shape is.
const CHECKER_SHADE: f32 = 0.72;

impl Player {
    /// Everything that is seen at `time`. Automatic staging frames it for pictures of `size`.
    pub fn draw_list(&mut self, time: f64, size: Size) -> Result<DrawList> {
        let time = self.scene().checked_time(time)?;
        let systems =
            (0..self.scene().parts.effects.systems.len()).map(|system| self.particles(ParticleSystemId(system), time));
        let snapshots = systems.collect::<Result<Vec<_>>>()?;
        let (scene, state) = (self.scene(), self.scene().at(time)?);
        let parts = &scene.parts;

        let mut list = DrawList::new(parts.camera.at(&state.values));
        list.background = state.get(parts.render.background);
        list.fog = parts.render.fog.map(|fog| state.get(fog)).map(|fog| Fog { start: *fog.start(), end: *fog.end() });
        list.lights = parts.lights.iter().map(|light| light.at(&state)).collect();
        if list.lights.is_empty() {
            list.lights = vec![DEFAULT_SUN, Light::Ambient(DEFAULT_SKY)];
        } else if !list.lights.iter().any(|light| matches!(light, Light::Ambient(_))) {
            list.lights.push(Light::Ambient(FAINT_SKY));
        }
        list.meshes.extend(state.shapes().map(|(_, instance)| instance));
        state.draw_figures(&mut list);
        for (system, snapshot) in parts.effects.systems.iter().zip(&snapshots) {
            list.spheres.par_extend(
                snapshot.particles.par_iter().with_min_len(8192).map(system.table.appearance(&state.values, time)),
            );
        }
        if let Some(staging) = &parts.staging {
            staging.get_or_init(|| Staging::new(scene)).dress(&mut list, &state, size);
        }
        Ok(list)
    }
}

impl State<'_> {
    /// The nodes' shapes and the figures' meshes, each with its node.
    pub(crate) fn shapes(&self) -> impl Iterator<Item = (JointId, Instance)> {
        let hierarchy = &self.scene.parts.hierarchy;
        let parts = hierarchy.characters.iter().flat_map(move |character| {
            let (performance, unit) =
                (&character.performance, Affine3::from_scale(Vec3::splat(self.get(character.table.scale))));
            let time = performance.clip.locate(performance.clip_time(self.time));
            character.file.model.parts.iter().map(move |part| {
                let world = |joint: JointId| self.world[character.nodes[joint.index()].index()].affine * unit;
                let (mesh, affine) = part.posed(
                    world,
                    |target| performance.clip.weight(part.joint, target, time),
                    character.table.skinning,
                );
                let color = self.tint(&mesh, character.table.color);
                (character.nodes[part.joint.index()], Instance::new(mesh, affine, color))
            })
        });
        hierarchy
            .skeleton
            .ids()
            .filter_map(|id| Some((id, self.shape_of(id, self.world[id.index()].affine)?)))
            .chain(parts)
    }

    /// A node's shape, were its frame at `affine`.
    pub(crate) fn shape_of(&self, id: JointId, affine: Affine3) -> Option<Instance> {
        let node = self.scene.parts.hierarchy.node(id)?;
        let ((mesh, scale), side) = (node.shape.as_ref()?.mesh(&self.values), self.get(node.checker));
        let color = self.tint(&mesh, node.color);
        let mut instance = Instance::new(mesh, affine * Affine3::from_scale(scale), color);
        instance.unlit = node.unlit;
        instance.checker = (side > 0.0).then(|| Checker {
            size: side / anim_math::Vec2::new(scale.x, scale.z),
            color: color.scaled(CHECKER_SHADE),
        });
        Some(instance)
    }

    /// A default colour is for meshes that have none.
    pub(crate) fn tint(&self, mesh: &Mesh, color: Keyed<Color>) -> Color {
        let is_chosen =
            self.scene.registry.is_given(color) || (0..3).any(|part| self.scene.is_animated(color.id(part)));
        if is_chosen || mesh.paint().is_none() { self.get(color) } else { Color::WHITE }
    }

    /// A figure's limbs are drawn where it has no meshes, or they are asked for.
    fn shows_limbs(&self, character: &Character) -> bool {
        let thickness = character.table.thickness;
        let is_chosen = self.scene[thickness.id(0)].origin.is_given() || self.scene.is_animated(thickness.id(0));
        self.get(thickness) > 0.0 && (is_chosen || character.file.model.parts.is_empty())
    }

    /// Each limb as a cylinder between two balls.
    fn draw_figures(&self, list: &mut DrawList) {
        for character in &self.scene.parts.hierarchy.characters {
            let (color, thickness) = (self.get(character.table.color), self.get(character.table.thickness));
            for limb in character.limbs.iter().filter(|_| self.shows_limbs(character)) {
                let (node, ends, radius) = character.capsule(limb, self);
                let affine = self.world[node.index()].affine;
                let ([from, to], radius) =
                    (ends.map(|end| affine.transform_point3(end)), radius * thickness * affine.matrix3.x_axis.length());
                list.spheres.extend([from, to].map(|end| Sphere::new(end, radius, color, Finish::Lit)));
                if let Some(axis) = (to - from).try_normalize() {
                    let scale = Vec3::new(radius, from.distance(to), radius);
                    let place =
                        Transform { translation: from.midpoint(to), rotation: Rotation::between(Vec3::Y, axis), scale };
                    list.meshes.push(Instance::new(CYLINDER.clone(), place.to_affine(), color));
                }
            }
        }
    }
}
