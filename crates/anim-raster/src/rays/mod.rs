//! What rays meet: meshes and spheres, in view or not. Rays go sixteen at a time, in the eye's frame.
//!
//! Each mesh has a tree in its own frame, which is kept from one picture to the next. Above those are two groups: the
//! solids, which are also rasterized, and the layers, through which something shows.

mod hit;
mod medium;
mod shape;
mod surfaces;
mod tree;
mod walk;
mod wetting;

use std::sync::Arc;

use anim_math::simd::{Lanes, Vec3Lanes};
use anim_math::{Affine3, Bounds, Mat3, Vec3};
use fearless_simd::prelude::*;

pub(crate) use hit::{Hits, MISS, Purpose, Rays};
pub(crate) use medium::Media;
pub(crate) use shape::Shapes;

use crate::surface::{Coverage, Placed};
use crate::visibility::View;
use crate::{Blend, Look, ObjectId, Swarm};
use medium::Medium;
use shape::{Face, Shape};
use tree::{LEAF, Tree};

/// All that rays can meet. A thing is one of the view's meshes, or past those one of its swarms.
pub(crate) struct World<'a> {
    pub(crate) view: View<'a>,
    pub(crate) solids: Group,
    pub(crate) layers: Group,
    /// What each thing has inside.
    media: Vec<Medium>,
    /// The farthest from its surface that any of those wets a thing.
    most_wetting: f32,
}

pub(crate) struct Group {
    meshes: Tree<Member>,
    spheres: Tree<Sphere>,
    is_of_layers: bool,
}

/// A mesh in its place.
struct Member {
    shape: Arc<Shape>,
    /// If it is a liquid, those of its faces that touch nothing.
    free_surface: Option<Box<Tree<Face>>>,
    to_own: Affine3,
    thing: u32,
    casts_shadows: bool,
    /// Whether a ray that meets any of its triangles stops there.
    is_plain: bool,
}

#[derive(Clone, Copy)]
struct Sphere {
    center: Vec3,
    radius: f32,
    thing: u32,
    particle: u32,
}

impl<'a> World<'a> {
    /// Without `has_solids`, rays meet only the layers.
    pub(crate) fn new(view: &View<'a>, shapes: &mut Shapes, has_solids: bool) -> Self {
        let has = |placed: &Placed<'_>, layers: bool| {
            placed.materials().iter().any(|material| (material.coverage == Coverage::Layer) == layers)
        };
        shapes.keep_only(view.meshes.iter().filter(|placed| has_solids || has(placed, true)).map(|placed| placed.mesh));
        let group = |layers: bool| {
            let is_wanted = has_solids || layers;
            let meshes = (0..).zip(view.meshes).filter(|(_, placed)| is_wanted && has(placed, layers));
            let is_round = |swarm: &Swarm| matches!(swarm.look, Look::Sphere) && swarm.blend == Blend::Alpha;
            let swarms = (view.meshes.len() as u32..).zip(view.swarms);
            let swarms = swarms.filter(|(_, swarm)| is_wanted && is_round(swarm) && swarm.is_glass() == layers);
            Group {
                meshes: members(meshes, shapes, view.projection.eye, layers),
                spheres: spheres(swarms, view.projection.eye),
                is_of_layers: layers,
            }
        };
        let of_meshes = view.meshes.iter().map(|placed| Medium::of_mesh(placed, shapes));
        let of_swarms =
            view.swarms.iter().zip(view.swarm_materials).map(|(swarm, material)| Medium::of_swarm(swarm, material));
        let mut world = Self {
            view: *view,
            solids: group(false),
            layers: group(true),
            most_wetting: view.meshes.iter().filter_map(|placed| placed.given.wetting).fold(0.0, f32::max),
            media: of_meshes.chain(of_swarms).collect(),
        };
        if has_solids {
            world.wet();
        }
        world
    }

    pub(crate) fn object(&self, thing: u32) -> Option<ObjectId> {
        let View { meshes, swarms, .. } = self.view;
        meshes.get(thing as usize).map_or_else(|| swarms[thing as usize - meshes.len()].object, |placed| placed.object)
    }

    /// How far from a surface a ray must start so as not to meet it again: more than the rounding of a position, and of
    /// a corner to the rasterizer's grid.
    #[inline(always)]
    pub(crate) fn margin<S: Simd>(&self, position: Vec3Lanes<S>) -> Lanes<S> {
        let projection = self.view.projection;
        let distance = position.length();
        distance * 2e-5 + projection.footprint(distance) * (1.0 / 64.0) + projection.eye.abs().max_element() * 1e-6
    }
}

impl Group {
    pub(crate) fn is_empty(&self) -> bool {
        self.meshes.things.is_empty() && self.spheres.things.is_empty()
    }
}

fn members<'a>(
    meshes: impl Iterator<Item = (u32, &'a Placed<'a>)>,
    shapes: &Shapes,
    eye: Vec3,
    layers: bool,
) -> Tree<Member> {
    let placed = |(thing, placed): (u32, &'a Placed<'a>)| {
        let affine =
            Affine3 { matrix3: thickened(placed.affine.matrix3), translation: placed.affine.translation - eye };
        let bounds = shapes.of(placed.mesh)?.tree.bounds()?.transformed(&affine);
        Some((thing, placed, affine.inverse(), bounds)).filter(|member| member.2.is_finite())
    };
    let meshes: Vec<_> = meshes.filter_map(placed).collect();
    Tree::new(meshes.iter().map(|member| member.3), 1, |index| {
        let (thing, placed, to_own, _) = meshes[index];
        let coverage = if layers { Coverage::Layer } else { Coverage::Opaque };
        Member {
            shape: shapes.of(placed.mesh).expect("it has given its bounds").clone(),
            free_surface: None,
            to_own,
            thing,
            casts_shadows: placed.given.casts_shadows,
            is_plain: placed.materials().iter().all(|material| material.coverage == coverage && !material.is_one_sided),
        }
    })
}

/// A map that flattens a mesh has no inverse, so it is given a little depth.
fn thickened(matrix: Mat3) -> Mat3 {
    let axis = |axis: usize| {
        let across = matrix.col((axis + 1) % 3).cross(matrix.col((axis + 2) % 3));
        let least = 1e-7 * across.length().sqrt();
        if matrix.col(axis).length() < least { across.normalize_or_zero() * least } else { matrix.col(axis) }
    };
    Mat3::from_cols(axis(0), axis(1), axis(2))
}

fn spheres<'a>(swarms: impl Iterator<Item = (u32, &'a Swarm)>, eye: Vec3) -> Tree<Sphere> {
    let mut spheres = Vec::new();
    for (thing, swarm) in swarms {
        let solid = (0..).zip(&swarm.particles).filter(|(_, own)| own.opacity >= 1.0 && own.radius > 0.0);
        spheres.extend(solid.map(|(particle, own)| Sphere {
            center: own.center - eye,
            radius: own.radius,
            thing,
            particle,
        }));
    }
    let boxes =
        spheres.iter().map(|sphere| Bounds { min: sphere.center - sphere.radius, max: sphere.center + sphere.radius });
    Tree::new(boxes, LEAF, |index| spheres[index])
}
