//! From the items that a tile's samples name to their surfaces.
//!
//! A block's lanes need not show the same thing, so a picture of tiny triangles is still shaded sixteen pixels at a time.

use anim_math::simd::{Lanes, Mask, Vec3Lanes};
use fearless_simd::{prelude::*, u32x16};
use fearless_simd_macros::simd;

use super::facets::Facet;
use super::{Ball, Items, Piece, Spheres, View};
use crate::ObjectId;
use crate::lanes::{at_least, first_of, inverse, rest};
use crate::projection::Projection;
use crate::rows::each_of;
use crate::surface::{Material, Surface};

/// A tile whose solids have been drawn.
pub(crate) struct Sight<'a> {
    pub(super) view: &'a View<'a>,
    pub(super) items: &'a Items<'a>,
    pub(super) last: Option<Facet>,
}

impl<'a> Sight<'a> {
    pub(crate) fn new(view: &'a View<'a>, items: &'a Items<'a>) -> Self {
        Self { view, items, last: None }
    }

    /// The id of an item.
    pub(crate) fn object(&self, item: u32) -> Option<ObjectId> {
        let Items { triangles, balls, .. } = self.items;
        match triangles.get(item as usize) {
            Some(triangle) => self.view.meshes[triangle.mesh as usize].object,
            None => self.view.swarms[balls.get(item as usize - triangles.len())?.swarm as usize].object,
        }
    }

    /// Sets `surface` to those of the items that `lanes` show at `places` in the image, gathered a mesh or a swarm at a
    /// time. It is written in place because a copy of it costs as much as plain shading does.
    #[inline(always)]
    pub(crate) fn find<S: Simd>(
        &mut self,
        places: [Lanes<S>; 2],
        shown: u32x16<S>,
        lanes: Mask<S>,
        surface: &mut Surface<S>,
    ) {
        let mut left = lanes & !self.some_of(&places, shown, lanes, surface);
        if !left.any_true() {
            return;
        }
        let mut more = Surface::none(lanes.token());
        while left.any_true() {
            let taken = self.some_of(&places, shown, left, &mut more);
            surface.take(taken, &more);
            left &= !taken;
        }
    }

    /// Finds the surface of the first of `lanes` and of as many of the others as go with it, and says which those are.
    #[inline(always)]
    fn some_of<S: Simd>(
        &mut self,
        places: &[Lanes<S>; 2],
        shown: u32x16<S>,
        lanes: Mask<S>,
        surface: &mut Surface<S>,
    ) -> Mask<S> {
        let simd = lanes.token();
        let first = shown[first_of(lanes)];
        let shown = lanes.select(shown, u32x16::splat(simd, first));
        let alike = shown.simd_eq(first);
        match self.items.triangles.get(first as usize) {
            None => self.balls(simd, places, &shown, first, lanes, surface),
            Some(triangle) if triangle.piece & Piece::CLIPPED == 0 && !alike.all_true() => {
                self.facets(simd, places, &shown, triangle, lanes, surface)
            }
            Some(_) => {
                self.facet(simd, places, first, lanes & alike, surface);
                lanes & alike
            }
        }
    }

    /// Those of `lanes` that show the same swarm as the item `first`.
    #[simd]
    fn balls<S: Simd>(
        &self,
        simd: S,
        places: &[Lanes<S>; 2],
        shown: &u32x16<S>,
        first: u32,
        lanes: Mask<S>,
        surface: &mut Surface<S>,
    ) -> Mask<S> {
        let projection = self.view.projection;
        let start = self.items.triangles.len() as u32;
        let lanes = lanes & shown.simd_ge(start);
        let indices = (lanes.select(*shown, u32x16::splat(simd, first)) - start).to_array();
        let balls = each_of(&self.items.balls, &indices).map(|&own| own);
        let first = self.items.balls[(first - start) as usize];
        let spheres = Ball::spheres(simd, &balls);
        let (color, swarms) = Ball::looks(simd, &balls);
        let material = &self.view.swarm_materials[first.swarm as usize];
        if first.radius < 0.0 {
            *surface = Surface::unlit(spheres.center.turned(&projection.to_eye), color, material);
        } else {
            *surface = spheres.surface(projection, projection.rays(*places), color, material);
        }
        lanes & swarms.simd_eq(first.swarm)
    }
}

impl<S: Simd> Spheres<S> {
    /// Where `rays` meet them. A ray that passes by takes the point of the outline that it is nearest to.
    #[inline(always)]
    pub(crate) fn surface(
        self,
        projection: &Projection,
        rays: Vec3Lanes<S>,
        color: Vec3Lanes<S>,
        material: &Material<'_>,
    ) -> Surface<S> {
        let Self { center, radius } = self;
        let zero = Lanes::splat(radius.simd, 0.0);
        let (direction, nearest) = if projection.is_parallel {
            (Vec3Lanes { x: zero, y: zero, ..rays }, Vec3Lanes { z: center.z, ..rays })
        } else {
            let direction = rays.normalized();
            (direction, direction * direction.dot(center))
        };
        let per_metre = inverse(radius);
        let miss = (nearest - center) * per_metre;
        let squared = miss.dot(miss);
        let normal = miss * inverse(at_least(squared, 1.0).sqrt()) - direction * at_least(rest(squared), 0.0).sqrt();
        let position = (center + normal * radius).turned(&projection.to_eye);
        let mut surface = Surface::new(position, normal.turned(&projection.to_eye), color, material);
        let turn = projection.footprint(-center.z) * per_metre;
        surface.curve(turn * turn);
        surface
    }
}
