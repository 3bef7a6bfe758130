//! The trees of meshes.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use anim_math::Vec3;
use anim_mesh::Mesh;
use rayon::prelude::*;

use super::tree::{LEAF, Tree};

/// A mesh, made ready for rays.
#[derive(Debug)]
pub(super) struct Shape {
    /// It is held so that no other mesh takes its address.
    mesh: Arc<Mesh>,
    pub(super) tree: Tree<Face>,
    volume: OnceLock<Option<f32>>,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Face {
    pub(super) corner: Vec3,
    /// From there to the second corner, and to the third.
    pub(super) sides: [Vec3; 2],
    /// The cross product of those.
    pub(super) normal: Vec3,
    pub(super) index: u32,
}

impl Shape {
    fn new(mesh: &Arc<Mesh>) -> Self {
        let boxes = (0..mesh.triangles().len()).map(|index| mesh.triangle(index).bounds());
        let face = |index: usize| {
            let [a, b, c] = mesh.triangle(index).0;
            Face { corner: a, sides: [b - a, c - a], normal: (b - a).cross(c - a), index: index as u32 }
        };
        Self { mesh: mesh.clone(), tree: Tree::new(boxes, LEAF, face), volume: OnceLock::new() }
    }

    /// What it holds, which is below zero if its faces point inwards. None if it is a sheet.
    pub(super) fn volume(&self) -> Option<f32> {
        *self.volume.get_or_init(|| self.mesh.is_nearly_closed().then(|| self.mesh.volume()))
    }
}

/// The shapes of the last picture's meshes, by their addresses.
#[derive(Debug, Default)]
pub(crate) struct Shapes(BTreeMap<usize, Arc<Shape>>);

impl Shapes {
    /// Makes those of `meshes` that it lacks, and drops all others.
    pub(super) fn keep_only<'a>(&mut self, meshes: impl Iterator<Item = &'a Arc<Mesh>>) {
        let wanted: BTreeMap<usize, &Arc<Mesh>> = meshes.map(|mesh| (Arc::as_ptr(mesh).addr(), mesh)).collect();
        self.0.retain(|address, _| wanted.contains_key(address));
        let missing: Vec<_> = wanted.into_iter().filter(|(address, _)| !self.0.contains_key(address)).collect();
        self.0.par_extend(missing.into_par_iter().map(|(address, mesh)| (address, Arc::new(Shape::new(mesh)))));
    }

    pub(super) fn of(&self, mesh: &Arc<Mesh>) -> Option<&Arc<Shape>> {
        self.0.get(&Arc::as_ptr(mesh).addr())
    }
}
