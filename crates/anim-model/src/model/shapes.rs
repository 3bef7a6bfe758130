//! The meshes of a scene at one time.

use std::sync::Arc;

use anim_math::{Affine3, Vec3};
use anim_mesh::{Mesh, Paint, TriangleTree};
use anim_raster::{Checker, Color, Instance};
use anim_skeleton::{JointId, Part};

use super::State;
use crate::hierarchy::Character;
use crate::property::Keyed;
use crate::tables::material::SurfaceMaterial;

/// How much darker every other square of a chequered shape is.
const CHECKER_SHADE: f32 = 0.72;

impl State<'_> {
    /// The nodes' shapes and the figures' meshes that are visible, each with its node.
    pub fn shapes(&self) -> impl Iterator<Item = (JointId, Instance)> {
        let hierarchy = self.model.hierarchy();
        let parts = hierarchy.characters.iter().flat_map(move |character| {
            let shown = character
                .file
                .model
                .parts
                .iter()
                .zip(&character.surfaces)
                .filter(|(part, _)| self.is_visible(character.nodes[part.joint.index()]));
            shown.flat_map(move |(part, surface)| {
                let (mesh, affine) = self.posed(character, part);
                let mesh = surface.as_ref().map_or(mesh.clone(), |surface| surface.mesh(mesh.positions()).into());
                let node = character.nodes[part.joint.index()];
                part.copies(affine).map(move |affine| (node, self.dressed(character, mesh.clone(), affine)))
            })
        });
        let shown = hierarchy.skeleton.ids().filter(|&id| self.is_visible(id));
        shown
            .filter_map(|id| Some((id, self.skinned(id).or_else(|| self.shape_of(id, self.world(id).affine))?)))
            .chain(parts)
    }

    /// The bone that most moves the point where a ray first meets the skinned meshes of `node`.
    pub fn bone_under(&self, node: JointId, origin: Vec3, way: Vec3) -> Option<JointId> {
        let mut nearest = None::<(f32, JointId)>;
        let mut meet = |part: &Part, mesh: Arc<Mesh>, node_of: &dyn Fn(JointId) -> JointId| {
            let Some((distance, vertex)) = first_vertex_met(&mesh, origin, way) else { return };
            let bone = part.bound_vertices().nth(vertex).map(|(joint, _)| (distance, node_of(joint)));
            nearest = nearest.filter(|known| known.0 < distance).or(bone);
        };
        if let Some(part) = self.model.skins().ok()?.get(&node) {
            meet(part, self.skinned(node)?.mesh, &|joint| joint);
        }
        if let Some(character) = self.model.hierarchy().character_of(node) {
            let parts = character.file.model.parts.iter();
            for part in parts.filter(|part| part.skin.is_some() && character.nodes[part.joint.index()] == node) {
                meet(part, self.posed(character, part).0, &|joint| character.nodes[joint.index()]);
            }
        }
        nearest.map(|found| found.1)
    }

    fn posed(&self, character: &Character, part: &Part) -> (Arc<Mesh>, Affine3) {
        let unit = Affine3::from_scale(Vec3::splat(self.get(character.table.scale)));
        part.posed(
            |joint| self.world(character.nodes[joint.index()]).affine * unit,
            |target| character.weights_of(part).get(target).map(|&own| self.get(own)),
            character.table.skinning,
        )
    }

    /// A node's shape as its `skin` bends it, if it has one.
    fn skinned(&self, id: JointId) -> Option<Instance> {
        let skinning = self.model.hierarchy().node(id)?.skin.as_ref()?.skinning;
        let mut instance = self.shape_of(id, Affine3::IDENTITY)?;
        (instance.mesh, instance.affine) =
            self.model.skins().ok()?.get(&id)?.posed(|bone| self.world(bone).affine, |_| None, skinning);
        Some(instance)
    }

    /// One of a figure's meshes, in the figure's colour and material.
    pub fn dressed(&self, character: &Character, mesh: Arc<Mesh>, affine: Affine3) -> Instance {
        let color = self.color_of(&mesh, character.table.color, &character.table.material);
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
        let color = self.color_of(&mesh, node.color, &node.material);
        let mut instance = Instance::new(mesh, affine * Affine3::from_scale(scale), color);
        instance.material = node.material.at(&self.values);
        instance.checker = (side > 0.0)
            .then(|| Checker::new(side / anim_math::Vec2::new(scale.x, scale.z), color.scaled(CHECKER_SHADE)));
        Some(instance)
    }

    /// A default colour is for meshes that have none.
    fn tint(&self, mesh: &Mesh, color: Keyed<Color>) -> Color {
        if self.is_chosen(color) || !mesh.paint().is_some_and(Paint::has_colors) {
            self.get(color)
        } else {
            Color::WHITE
        }
    }

    /// Whether a colour is given or keyed, and not left at its default.
    pub fn is_chosen(&self, color: Keyed<Color>) -> bool {
        self.model.registry().is_given(color) || (0..3).any(|part| self.model.is_animated(color.id(part)))
    }

    /// The colour of a `mesh` with this `material`. Glass is clear by default.
    pub fn color_of(&self, mesh: &Mesh, color: Keyed<Color>, material: &SurfaceMaterial) -> Color {
        let clear = material.transmission.filter(|_| !self.is_chosen(color)).map_or(0.0, |share| self.get(share));
        Color(self.tint(mesh, color).0.lerp(Vec3::ONE, clear))
    }

    /// The mesh of a node's round shape with more sides, for where it is seen from close up.
    pub fn finer_mesh(&self, id: JointId) -> Option<Arc<Mesh>> {
        let node = self.model.hierarchy().node(id).filter(|node| node.skin.is_none())?;
        Some(node.textured(node.shape.as_ref()?.finer_mesh(&self.values)?))
    }
}

/// How many times `way` a ray goes before it meets a mesh, and the vertex that is nearest to there.
fn first_vertex_met(mesh: &Arc<Mesh>, origin: Vec3, way: Vec3) -> Option<(f32, usize)> {
    let mut first = f32::INFINITY;
    TriangleTree::new(mesh.clone()).cross(origin, way, 0.0..=f32::MAX, |share, _| first = first.min(share));
    let distances = mesh.positions().iter().map(|position| position.distance_squared(origin + way * first));
    let (vertex, _) = distances.enumerate().filter(|_| first.is_finite()).min_by(|a, b| a.1.total_cmp(&b.1))?;
    Some((first, vertex))
}
