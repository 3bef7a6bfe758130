//! Triangles, rasterized in homogeneous coordinates (Olano and Greer 1997).
//!
//! No vertex is divided by its depth, so a triangle that passes behind the camera needs no cutting: the near plane is
//! one more test at each sample. Two triangles that share an edge compute it with opposite signs and the same bits, so
//! no sample falls between them.

use anim_math::glam::DVec2;
use anim_math::simd::{Lanes, Vec3Lanes, max};
use anim_math::{Affine3, DVec3, Vec2, Vec3};
use fearless_simd::prelude::*;
use rayon::prelude::*;

use crate::camera::Lens;
use crate::lighting::Surface;
use crate::tile::{Rect, Tile, pixel_centers};
use crate::{Instance, Size};

/// A vertex in a picture's or a shadow map's coordinates.
#[derive(Clone, Copy)]
pub(crate) struct Vertex {
    /// The pixel position times the depth, and the depth.
    pub(crate) homogeneous: DVec3,
    /// Its nearness times its depth.
    pub(crate) nearness: f64,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Triangle {
    /// Each corner's weight over the depth, as a function of (x, y, 1). All are positive inside.
    weights: [DVec3; 3],
    nearness: DVec3,
    pub(crate) rect: Rect,
    instance: u32,
    index: u32,
}

/// Sets up the triangles that can be seen, in the order of the list. Depths below `near` cannot.
pub(crate) fn set_up(
    instances: &[Instance],
    size: Size,
    near: f32,
    project: impl Fn(Vec3) -> Vertex + Sync,
    triangles: &mut Vec<Triangle>,
) {
    let project = &project;
    let all = instances.par_iter().enumerate().flat_map(|(instance, Instance { mesh, affine, .. })| {
        (0..mesh.triangles().len()).into_par_iter().with_min_len(2048).filter_map(move |index| {
            let corners = mesh.triangle(index).0.map(|corner| project(affine.transform_point3(corner)));
            Triangle::new(corners, size, near.into(), [instance as u32, index as u32])
        })
    });
    triangles.clear();
    triangles.par_extend(all);
}

impl Triangle {
    fn new(corners: [Vertex; 3], size: Size, near: f64, [instance, index]: [u32; 2]) -> Option<Self> {
        let [a, b, c] = corners.map(|corner| corner.homogeneous);
        let (mut low, mut high) = (DVec2::INFINITY, DVec2::NEG_INFINITY);
        for (from, to) in [(a, b), (b, c), (c, a)] {
            let crossing =
                ((from.z < near) != (to.z < near)).then(|| from + (to - from) * ((near - from.z) / (to.z - from.z)));
            for point in (from.z >= near).then_some(from).into_iter().chain(crossing) {
                let pixel = point.truncate() / point.z;
                (low, high) = (low.min(pixel), high.max(pixel));
            }
        }
        let rect = Rect::covering(low.as_vec2(), high.as_vec2(), size)?;
        let edges = [b.cross(c), c.cross(a), a.cross(b)];
        let volume = edges[0].dot(a);
        let nearness = (0..3).map(|corner| edges[corner] * corners[corner].nearness).sum::<DVec3>() / volume;
        nearness.is_finite().then(|| Self {
            weights: edges.map(|edge| edge * volume.signum()),
            nearness,
            rect,
            instance,
            index,
        })
    }

    /// Draws it into `tile`, except where its nearness is above `nearest`.
    #[inline(always)]
    pub(crate) fn rasterize<S: Simd>(&self, simd: S, tile: &mut Tile, item: u32, nearest: f32) {
        let (edges, nearness) =
            (self.weights.map(|edge| Plane::in_tile(edge, tile)), Plane::in_tile(self.nearness, tile));
        for block in tile.blocks_in(self.rect) {
            let [x, y] = pixel_centers(simd, block);
            for (sample, offset) in tile.samples.iter().enumerate() {
                let at = [x + offset.x, y + offset.y];
                let inside = edges[0].at(at).simd_ge(0.0) & edges[1].at(at).simd_ge(0.0) & edges[2].at(at).simd_ge(0.0);
                let nearness = nearness.at(at);
                tile.offer((block, sample), inside & nearness.simd_le(nearest), nearness, item);
            }
        }
    }

    pub(crate) fn instance(&self) -> usize {
        self.instance as usize
    }

    /// What a block's pixels show of it. A pixel whose centre is just outside shows the edge.
    #[inline(always)]
    pub(crate) fn surface<S: Simd>(
        &self,
        simd: S,
        placed: &PlacedInstance<'_>,
        lens: &Lens,
        tile: &Tile,
        block: usize,
    ) -> Surface<S> {
        let (at, zero, instance) = (pixel_centers(simd, block), Lanes::splat(simd, 0.0), placed.instance);
        let [a, b, c] = self.weights.map(|edge| Plane::in_tile(edge, tile));
        let (a, b, c) = (max(a.at(at), zero), max(b.at(at), zero), max(c.at(at), zero));
        let scale = Lanes::splat(simd, 1.0) / (a + b + c + 1e-30);
        let weights = [b * scale, c * scale];

        let local = instance.mesh.triangle(self.index as usize).0;
        let corners = local.map(|corner| placed.to_view.transform_point3(corner));
        let flat = (corners[1] - corners[0]).cross(corners[2] - corners[0]).normalize_or(Vec3::Z);
        let flat = if flat.dot(corners[0]) > 0.0 { -flat } else { flat };
        let normals = instance.mesh.normals()[self.index as usize].map(|normal| {
            let normal = (placed.normals_to_view * normal).normalize_or(flat);
            if normal.dot(flat) < 0.0 { -normal } else { normal }
        });
        let (position, normal) = (blend(simd, corners, weights), blend(simd, normals, weights));

        let mut color = Vec3Lanes::splat(simd, instance.color.0);
        if let Some(paint) = instance.mesh.paint() {
            let (index, mut own) = (self.index as usize, color);
            for (lane, shares) in
                weights[0].to_array().into_iter().zip(weights[1].to_array()).map(<[f32; 2]>::from).enumerate()
            {
                own.set_lane(lane, instance.color.0 * paint.color_at(index, instance.mesh.triangles()[index], shares));
            }
            color = own;
        }
        if let Some(checker) = instance.checker {
            // The width of a pixel on the surface, in metres.
            let slant = position.length() / max(position.dot(Vec3Lanes::splat(simd, flat)).abs(), zero + 1e-20);
            let (blur, place) = (position.z.abs() * slant.sqrt() / lens.focal, blend(simd, local, weights));
            let squares_per_metre = Vec2::ONE / (checker.size * placed.stretch);
            let across = stripes(place.x / checker.size.x, blur * squares_per_metre.x + 1e-4);
            let along = stripes(place.z / checker.size.y, blur * squares_per_metre.y + 1e-4);
            let share = -(across * along) * 0.5 + 0.5;
            color += Vec3Lanes::splat(simd, checker.color.0 - instance.color.0) * share;
        }
        Surface { position, normal: normal * (Lanes::splat(simd, 1.0) / normal.length()), color }
    }
}

/// An instance in the camera's frame.
pub(crate) struct PlacedInstance<'a> {
    pub(crate) instance: &'a Instance,
    to_view: Affine3,
    normals_to_view: anim_math::Mat3,
    /// Along its own X and Z.
    stretch: Vec2,
}

impl<'a> PlacedInstance<'a> {
    pub(crate) fn new(instance: &'a Instance, lens: &Lens) -> Self {
        let to_view = lens.to_view * instance.affine;
        let [x, y, z] = [0, 1, 2].map(|axis| to_view.matrix3.col(axis));
        // The cofactors turn normals as the inverse transpose does, and exist for a flattened mesh too.
        let normals_to_view = anim_math::Mat3::from_cols(y.cross(z), z.cross(x), x.cross(y));
        Self { instance, to_view, normals_to_view, stretch: Vec2::new(x.length(), z.length()) }
    }
}

#[inline(always)]
fn blend<S: Simd>(simd: S, [a, b, c]: [Vec3; 3], weights: [Lanes<S>; 2]) -> Vec3Lanes<S> {
    Vec3Lanes::splat(simd, a) + Vec3Lanes::splat(simd, b - a) * weights[0] + Vec3Lanes::splat(simd, c - a) * weights[1]
}

/// The mean over `width` of a wave that is 1 and -1 by turns.
#[inline(always)]
fn stripes<S: Simd>(place: Lanes<S>, width: Lanes<S>) -> Lanes<S> {
    let (low, high) = ((place - width * 0.5) * 0.5, (place + width * 0.5) * 0.5);
    ((low - low.floor() - 0.5).abs() - (high - high.floor() - 0.5).abs()) * 2.0 / width
}

/// A linear function of the position in a tile. Moving the origin there in `f64` keeps `f32` enough for the rest.
#[derive(Clone, Copy)]
struct Plane(Vec3);

impl Plane {
    #[inline(always)]
    fn in_tile(plane: DVec3, tile: &Tile) -> Self {
        Self(
            plane.with_z(plane.x * f64::from(tile.origin[0]) + plane.y * f64::from(tile.origin[1]) + plane.z).as_vec3(),
        )
    }

    #[inline(always)]
    fn at<S: Simd>(self, [x, y]: [Lanes<S>; 2]) -> Lanes<S> {
        x * self.0.x + y * self.0.y + self.0.z
    }
}
