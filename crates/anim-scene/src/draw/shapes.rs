//! Nodes' shapes and haloes, and figures' meshes and limbs.

use anim_math::{Affine3, Rotation, Transform, Vec3};
use anim_mesh::{Mesh, Paint};
use anim_raster::{Checker, Color, DrawList, Instance, Look, Particle, Sprite, Swarm};
use anim_skeleton::JointId;

use super::Subject;
use crate::State;
use crate::property::Keyed;
use crate::scene::Character;
use crate::tables::shape::CYLINDER;

/// How much darker every other square of a chequered shape is.
const CHECKER_SHADE: f32 = 0.72;

impl State<'_> {
    /// The nodes' shapes and the figures' meshes, each with its node.
    pub(crate) fn shapes(&self) -> impl Iterator<Item = (JointId, Instance)> {
        let hierarchy = &self.scene.parts.hierarchy;
        let parts = hierarchy.characters.iter().flat_map(move |character| {
            let (performance, unit) =
                (&character.performance, Affine3::from_scale(Vec3::splat(self.get(character.table.scale))));
            let time = performance.clip.locate(performance.clip_time(self.time));
            character.file.model.parts.iter().zip(&character.surfaces).map(move |(part, surface)| {
                let world = |joint: JointId| self.world[character.nodes[joint.index()].index()].affine * unit;
                let (mesh, affine) = part.posed(
                    world,
                    |target| performance.clip.weight(part.joint, target, time),
                    character.table.skinning,
                );
                let mesh = surface.as_ref().map_or(mesh.clone(), |surface| surface.mesh(mesh.positions()).into());
                let color = self.tint(&mesh, character.table.color);
                let mut instance = Instance::new(mesh, affine, color);
                instance.finish = character.table.finish.at(&self.values);
                (character.nodes[part.joint.index()], instance)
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
        let mesh = node.textured(mesh);
        let color = self.tint(&mesh, node.color);
        let mut instance = Instance::new(mesh, affine * Affine3::from_scale(scale), color);
        instance.finish = node.finish.at(&self.values);
        instance.checker = (side > 0.0)
            .then(|| Checker::new(side / anim_math::Vec2::new(scale.x, scale.z), color.scaled(CHECKER_SHADE)));
        Some(instance)
    }

    /// All the nodes' haloes, if there are any.
    pub(super) fn haloes(&self) -> Option<Swarm> {
        let hierarchy = &self.scene.parts.hierarchy;
        let glow = |id: JointId| {
            let halo = hierarchy.node(id)?.halo.as_ref()?;
            let color = self.get(halo.color).scaled(self.get(halo.intensity));
            // A glow reaches to twice its particle's radius.
            Some(Particle::new(self.point(Some(id), halo.position), self.get(halo.radius) / 2.0, color))
        };
        let glows: Vec<Particle> = hierarchy.skeleton.ids().filter_map(glow).collect();
        (!glows.is_empty()).then(|| Swarm::new(Look::Sprite(Sprite::Glow), glows))
    }

    /// A default colour is for meshes that have none.
    pub(crate) fn tint(&self, mesh: &Mesh, color: Keyed<Color>) -> Color {
        let is_chosen =
            self.scene.registry.is_given(color) || (0..3).any(|part| self.scene.is_animated(color.id(part)));
        if is_chosen || !mesh.paint().is_some_and(Paint::has_colors) { self.get(color) } else { Color::WHITE }
    }

    /// A figure's limbs are drawn where it has no meshes, or they are asked for.
    pub(super) fn shows_limbs(&self, character: &Character) -> bool {
        let thickness = character.table.thickness;
        let is_chosen = self.scene[thickness.id(0)].origin.is_given() || self.scene.is_animated(thickness.id(0));
        self.get(thickness) > 0.0 && (is_chosen || character.file.model.parts.is_empty())
    }

    /// Each limb as a cylinder between two balls.
    pub(super) fn draw_limbs(&self, list: &mut DrawList) {
        for character in &self.scene.parts.hierarchy.characters {
            let (color, thickness) = (self.get(character.table.color), self.get(character.table.thickness));
            let finish = character.table.finish.at(&self.values);
            for limb in character.limbs.iter().filter(|_| self.shows_limbs(character)) {
                let (node, ends, radius) = character.capsule(limb, self);
                let affine = self.world[node.index()].affine;
                let ([from, to], radius) =
                    (ends.map(|end| affine.transform_point3(end)), radius * thickness * affine.matrix3.x_axis.length());
                let mut balls =
                    Swarm::new(Look::Sphere, [from, to].map(|end| Particle::new(end, radius, color)).into());
                (balls.finish, balls.object) = (finish, Some(Subject::node(node)));
                if let Some(axis) = (to - from).try_normalize() {
                    let scale = Vec3::new(radius, from.distance(to), radius);
                    let place =
                        Transform { translation: from.midpoint(to), rotation: Rotation::between(Vec3::Y, axis), scale };
                    let mut rod = Instance::new(CYLINDER.clone(), place.to_affine(), color);
                    (rod.finish, rod.object) = (finish, balls.object);
                    list.meshes.push(rod);
                }
                list.swarms.push(balls);
            }
        }
    }
}
