//! From a scene at a time to a draw list.

mod staging;

use anim_math::{Affine3, Rotation, Transform, Vec3};
use anim_raster::{Checker, Color, DrawList, Finish, Fog, Instance, Light, Size, Sphere};
use rayon::prelude::*;

pub(crate) use staging::Staging;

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
        list.meshes.extend(state.shapes());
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
    /// The nodes' shapes.
    pub(crate) fn shapes(&self) -> impl Iterator<Item = Instance> {
        self.scene.parts.hierarchy.roles.iter().zip(&self.world).filter_map(|(role, placement)| {
            let node = role.node()?;
            let ((mesh, scale), color) = (node.shape.as_ref()?.mesh(&self.values), self.get(node.color));
            let mut instance = Instance::new(mesh, placement.affine * Affine3::from_scale(scale), color);
            instance.unlit = node.unlit;
            let side = self.get(node.checker);
            instance.checker = (side > 0.0).then(|| Checker {
                size: side / anim_math::Vec2::new(scale.x, scale.z),
                color: color.scaled(CHECKER_SHADE),
            });
            Some(instance)
        })
    }

    /// Each limb as a cylinder between two balls.
    fn draw_figures(&self, list: &mut DrawList) {
        for character in &self.scene.parts.hierarchy.characters {
            let (color, thickness) = (self.get(character.table.color), self.get(character.table.thickness));
            for limb in character.limbs.iter().filter(|_| thickness > 0.0) {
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
