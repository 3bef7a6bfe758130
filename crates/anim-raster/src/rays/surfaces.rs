//! The surfaces that rays have met.

use anim_math::simd::{Lanes, Mask, Vec3Lanes, clamp_unit};
use anim_math::{Affine3, Vec3};
use fearless_simd::{prelude::*, u32x16};
use fearless_simd_macros::simd;

use super::{Hits, Rays, World};
use crate::Swarm;
use crate::lanes::{at_least, first_of, inverse};
use crate::rows::{corners_of, normals_of, to_columns};
use crate::surface::{Patch, Placed, Surface};

impl World<'_> {
    /// The surfaces of `hits`, of which there is at least one. The rays are `width` across there.
    #[inline(always)]
    pub(crate) fn surface<S: Simd>(&self, simd: S, rays: &Rays<S>, hits: &Hits<S>, width: Lanes<S>) -> Surface<S> {
        let (mut surface, taken) = self.some_of(simd, rays, hits, width, hits.lanes());
        let mut left = hits.lanes() & !taken;
        while left.any_true() {
            let (more, taken) = self.some_of(simd, rays, hits, width, left);
            surface.take(taken, &more);
            left &= !taken;
        }
        surface
    }

    /// The surface of those of `lanes` that have met the same thing as the first, and which those are.
    #[simd]
    fn some_of<S: Simd>(
        &self,
        simd: S,
        rays: &Rays<S>,
        hits: &Hits<S>,
        width: Lanes<S>,
        lanes: Mask<S>,
    ) -> (Surface<S>, Mask<S>) {
        let first = first_of(lanes);
        let thing = hits.thing[first] as usize;
        let lanes = lanes & hits.thing.simd_eq(thing as u32);
        let indices = lanes.select(hits.index, u32x16::splat(simd, hits.index[first]));
        let surface = match self.view.meshes.get(thing) {
            Some(placed) => self.triangles(placed, indices, lanes, rays, hits, width),
            None => self.spheres(thing - self.view.meshes.len(), indices, rays, hits, width),
        };
        (surface, lanes)
    }

    #[inline(always)]
    fn triangles<S: Simd>(
        &self,
        placed: &Placed<'_>,
        indices: u32x16<S>,
        lanes: Mask<S>,
        rays: &Rays<S>,
        hits: &Hits<S>,
        width: Lanes<S>,
    ) -> Surface<S> {
        let simd = lanes.token();
        let indices = indices.to_array();
        let [a, b, c] = corners_of(simd, placed.mesh, &indices);
        let sides = [(b - a).turned(&placed.affine.matrix3), (c - a).turned(&placed.affine.matrix3)];
        let across = sides[0].cross(sides[1]);
        let per_area = inverse(across.length() + 1e-30);
        let lean = across.dot(rays.direction) * per_area;
        let is_away = lean.simd_gt(0.0);
        let face = across * is_away.select(-per_area, per_area);
        let shares = [clamp_unit(hits.shares[0]), clamp_unit(hits.shares[1])];
        let normals @ [first, second, third] = normals_of(simd, placed.mesh, &indices);
        let normal = first + (second - first) * shares[0] + (third - first) * shares[1];
        let normal = normal.turned(&placed.normal_matrix).normalized();
        let normal = Vec3Lanes::select(normal.dot(face).simd_lt(0.0), normal * -1.0, normal);

        // The point is put back in the triangle's plane, from which a long ray strays by rounding.
        let to_eye = Affine3 { translation: placed.affine.translation - self.view.projection.eye, ..placed.affine };
        let position = rays.origin + rays.direction * hits.distance;
        let position = position - face * (position - a.transformed(&to_eye)).dot(face);

        // A ray's footprint is as wide as the ray across its way, and longer along it. Few texels are spent on that length.
        let sideways = Vec3Lanes::select(lean.abs().simd_lt(0.999), face.cross(rays.direction), sides[0]).normalized();
        let ways = [sideways * width, sideways.cross(face) * (width / at_least(lean.abs(), 0.4))];
        let gradients =
            [sides[1].cross(across) * (per_area * per_area), across.cross(sides[0]) * (per_area * per_area)];
        let steps = [
            [ways[0].dot(gradients[0]), ways[0].dot(gradients[1])],
            [ways[1].dot(gradients[0]), ways[1].dot(gradients[1])],
        ];
        let patch = Patch { shares, steps, indices };
        let color = Vec3Lanes::splat(simd, placed.color.0);
        let mut surface = Surface { face, ..Surface::new(position, normal, color, placed.material(indices[0])) };
        surface.curve(patch.squared_change(normals));
        surface.dress(placed, &patch, lanes);
        surface
    }

    #[inline(always)]
    fn spheres<S: Simd>(
        &self,
        swarm: usize,
        indices: u32x16<S>,
        rays: &Rays<S>,
        hits: &Hits<S>,
        width: Lanes<S>,
    ) -> Surface<S> {
        let simd = width.simd;
        let indices = indices.to_array();
        let Swarm { particles, .. } = &self.view.swarms[swarm];
        let particle = |lane: usize| &particles[indices[lane] as usize];
        let row = |vector: Vec3, last: f32| vector.extend(last).to_array();
        let [x, y, z, radius] =
            to_columns(simd, |lane| row(particle(lane).center - self.view.projection.eye, particle(lane).radius));
        let center = Vec3Lanes { x, y, z };
        let [x, y, z, _] = to_columns(simd, |lane| row(particle(lane).color.0, 0.0));
        let outwards = (rays.origin + rays.direction * hits.distance - center).normalized();
        let backs = outwards.dot(rays.direction).simd_gt(0.0);
        let normal = Vec3Lanes::select(backs, outwards * -1.0, outwards);
        let mut surface =
            Surface::new(center + outwards * radius, normal, Vec3Lanes { x, y, z }, &self.view.swarm_materials[swarm]);
        surface.curve((width / radius) * (width / radius));
        surface
    }
}
