//! The surface of triangles, found again from each pixel's ray (Burns and Hunt 2013).

use anim_math::simd::{LANES, Lanes, Mask, Vec3Lanes, clamp_unit, max, set_lanes};
use anim_math::{Block, Mat3, Vec2, Vec3};
use anim_mesh::{Footprint, Paint};
use fearless_simd::{prelude::*, u32x16};

use super::{Sight, Surface};
use crate::placed::Placed;
use crate::solids::{SUBPIXELS, Triangle};
use crate::{Checker, Finish};

/// A triangle of one mesh in each lane.
struct Facets<S: Simd> {
    /// In the camera's frame.
    corners: [Vec3Lanes<S>; 3],
    /// In the mesh's.
    normals: [Vec3Lanes<S>; 3],
    indices: [u32; LANES],
}

/// Where rays meet the planes of triangles, as the shares of the second corner and the third (Möller and Trumbore 1997).
struct Crossing<S: Simd> {
    /// A ray's dot products with these are in the proportions of the second share, the third, and 1.
    second: Vec3Lanes<S>,
    third: Vec3Lanes<S>,
    whole: Vec3Lanes<S>,
}

/// The surface of `first`, and of the other `lanes` that show its mesh.
#[inline(always)]
pub(super) fn surface<S: Simd>(
    simd: S,
    sight: &Sight<'_, S>,
    shown: u32x16<S>,
    (first, lanes): (u32, Mask<S>),
) -> (Surface<S>, Mask<S>) {
    let (triangle, alike) = (sight.items.triangles[first as usize], lanes & shown.simd_eq(first));
    let placed = &sight.view.meshes[triangle.mesh as usize];
    let to_view = sight.view.lens.to_view * placed.affine;
    let (facets, lanes) = if triangle.is_cut || !(lanes & !alike).any_true() {
        let corners = placed.mesh.triangle(triangle.index as usize).0.map(|corner| to_view.transform_point3(corner));
        let normals = placed.mesh.normals()[triangle.index as usize];
        (
            Facets { corners: splat(simd, corners), normals: splat(simd, normals), indices: [triangle.index; LANES] },
            alike,
        )
    } else {
        let (facets, taken) = gather(simd, sight, shown.as_array(), triangle);
        (facets, lanes & taken)
    };

    let ([a, b, c], zero) = (facets.corners, Lanes::splat(simd, 0.0));
    let (sides, crossing) = ([b - a, c - a], Crossing::new(a, [b - a, c - a]));
    // A pixel whose centre is just outside shows the edge.
    let exact = crossing.shares(sight.rays);
    let (second, third) = (clamp_unit(exact[0]), clamp_unit(exact[1]));
    let excess = (zero + 1.0) / max(second + third, zero + 1.0);
    let shares = [second * excess, third * excess];
    let position = a + sides[0] * shares[0] + sides[1] * shares[1];

    let [x, y, z] = [0, 1, 2].map(|axis| to_view.matrix3.col(axis));
    // The cofactors turn normals as the inverse transpose does, and exist for a flattened mesh too.
    let (cofactors, [n0, n1, n2]) = (Mat3::from_cols(y.cross(z), z.cross(x), x.cross(y)), facets.normals);
    let normal = (n0 + (n1 - n0) * shares[0] + (n2 - n0) * shares[1]).turned(&cofactors).normalized();
    let faces_away = (normal.dot(crossing.whole) * position.dot(crossing.whole)).simd_gt(0.0);
    let normal = normal * faces_away.select(zero - 1.0, zero + 1.0);

    let mut surface = Surface::new(position, normal, Vec3Lanes::splat(simd, placed.color.0), placed.finish);
    let paint = placed.mesh.paint().filter(|paint| paint.has_colors());
    if paint.is_some() || placed.checker.is_some() {
        let pixel = Pixel {
            shares,
            steps: crossing.steps(sight.rays, exact, 1.0 / sight.view.lens.focal),
            indices: facets.indices,
        };
        if let Some(checker) = placed.checker {
            surface.color +=
                Vec3Lanes::splat(simd, checker.color.0 - placed.color.0) * pixel.checker(placed, checker, lanes);
        }
        if let Some(paint) = paint {
            pixel.paint(placed, paint, lanes, &mut surface);
        }
    }
    (surface, lanes)
}

#[inline(always)]
fn splat<S: Simd>(simd: S, [a, b, c]: [Vec3; 3]) -> [Vec3Lanes<S>; 3] {
    [Vec3Lanes::splat(simd, a), Vec3Lanes::splat(simd, b), Vec3Lanes::splat(simd, c)]
}

#[inline(always)]
fn load<S: Simd>(simd: S, [a, b, c]: &[[Block; 3]; 3]) -> [Vec3Lanes<S>; 3] {
    [Vec3Lanes::load(simd, a.each_ref()), Vec3Lanes::load(simd, b.each_ref()), Vec3Lanes::load(simd, c.each_ref())]
}

#[inline(always)]
fn set_lane(columns: &mut [[Block; 3]; 3], lane: usize, vectors: &[Vec3; 3]) {
    for ([x, y, z], vector) in columns.iter_mut().zip(vectors) {
        (x.0[lane], y.0[lane], z.0[lane]) = (*vector).into();
    }
}

/// The whole triangles of the same mesh as `first`, and the lanes that have one. Their corners come from the tile's
/// records, which are in the cache.
#[inline(always)]
fn gather<S: Simd>(simd: S, sight: &Sight<'_, S>, shown: &[u32; LANES], first: &Triangle) -> (Facets<S>, Mask<S>) {
    let (normals, mut taken) = (sight.view.meshes[first.mesh as usize].mesh.normals(), 0);
    let (mut places, mut nearness) = ([[[0; LANES]; 2]; 3], [Block::default(); 3]);
    let (mut own_normals, mut indices) = ([[Block::default(); 3]; 3], [0; LANES]);
    for lane in 0..LANES {
        let own = sight
            .items
            .triangles
            .get(shown[lane] as usize)
            .copied()
            .filter(|own| (own.mesh == first.mesh) & !own.is_cut);
        let triangle = own.unwrap_or(first);
        (taken, indices[lane]) = (taken | u64::from(own.is_some()) << lane, triangle.index);
        for corner in 0..3 {
            (places[corner][0][lane], places[corner][1][lane]) = (triangle.x[corner], triangle.y[corner]);
            nearness[corner].0[lane] = triangle.nearness[corner];
        }
    }
    for (lane, &index) in indices.iter().enumerate() {
        set_lane(&mut own_normals, lane, &normals[index as usize]);
    }
    let (mut corners, per_step) = (splat(simd, [Vec3::ZERO; 3]), 1.0 / SUBPIXELS as f32);
    for (corner, ([x, y], nearness)) in corners.iter_mut().zip(places.iter().zip(&nearness)) {
        let (x, y) = (fearless_simd::i32x16::load_array_ref(simd, x), fearless_simd::i32x16::load_array_ref(simd, y));
        let ray = sight.view.lens.rays([x.to_float::<Lanes<S>>() * per_step, y.to_float::<Lanes<S>>() * per_step]);
        *corner = ray * (Lanes::splat(simd, 1.0) / nearness.load(simd));
    }
    (Facets { corners, normals: load(simd, &own_normals), indices }, Mask::from_bitmask(simd, taken))
}

impl<S: Simd> Crossing<S> {
    #[inline(always)]
    fn new(corner: Vec3Lanes<S>, [to_second, to_third]: [Vec3Lanes<S>; 2]) -> Self {
        Self { second: to_third.cross(corner), third: corner.cross(to_second), whole: to_second.cross(to_third) }
    }

    #[inline(always)]
    fn shares(&self, rays: Vec3Lanes<S>) -> [Lanes<S>; 2] {
        let inverse = Lanes::splat(rays.x.simd, 1.0) / rays.dot(self.whole);
        [rays.dot(self.second) * inverse, rays.dot(self.third) * inverse]
    }

    /// How the `shares` change from each pixel to the next across, and to the next down.
    #[inline(always)]
    fn steps(&self, rays: Vec3Lanes<S>, shares: [Lanes<S>; 2], per_pixel: f32) -> [[Lanes<S>; 2]; 2] {
        let scale = Lanes::splat(rays.x.simd, per_pixel) / rays.dot(self.whole);
        let (second, third) =
            ((self.second - self.whole * shares[0]) * scale, (self.third - self.whole * shares[1]) * scale);
        [[second.x, third.x], [-second.y, -third.y]]
    }
}

/// What each pixel covers of its triangle.
struct Pixel<S: Simd> {
    shares: [Lanes<S>; 2],
    steps: [[Lanes<S>; 2]; 2],
    indices: [u32; LANES],
}

impl<S: Simd> Pixel<S> {
    #[inline(always)]
    fn paint(&self, placed: &Placed<'_>, paint: &Paint, lanes: Mask<S>, surface: &mut Surface<S>) {
        for lane in set_lanes(lanes) {
            let (index, pair) =
                (self.indices[lane] as usize, |[second, third]: &[Lanes<S>; 2]| Vec2::new(second[lane], third[lane]));
            let shares = Footprint { center: pair(&self.shares), steps: [pair(&self.steps[0]), pair(&self.steps[1])] };
            surface.color.set_lane(
                lane,
                surface.color.lane(lane) * paint.color_at(index, placed.mesh.triangles()[index], shares),
            );
            if let Some(material) = paint.material(index) {
                surface.emission.set_lane(lane, placed.finish.emission.0 + material.emission);
                surface.roughness[lane] =
                    placed.finish.roughness.or(material.roughness).unwrap_or(Finish::USUAL_ROUGHNESS);
            }
        }
    }

    /// The share of each pixel that is of the checker's colour.
    #[inline(always)]
    fn checker(&self, placed: &Placed<'_>, checker: &Checker, lanes: Mask<S>) -> Lanes<S> {
        let simd = self.shares[0].simd;
        let [a, b, c] = if u32x16::load_array_ref(simd, &self.indices).simd_eq(self.indices[0]).all_true() {
            splat(simd, placed.mesh.triangle(self.indices[0] as usize).0)
        } else {
            let mut corners = [[Block::default(); 3]; 3];
            for lane in set_lanes(lanes) {
                set_lane(&mut corners, lane, &placed.mesh.triangle(self.indices[lane] as usize).0);
            }
            load(simd, &corners)
        };
        let (mut product, [across, down]) = (Lanes::splat(simd, -0.5), self.steps);
        for (axis, per_metre) in [(0, 1.0 / checker.size.x), (2, 1.0 / checker.size.y)] {
            let (start, second, third) =
                (a.along(axis) * per_metre, (b - a).along(axis) * per_metre, (c - a).along(axis) * per_metre);
            let width = max((second * across[0] + third * across[1]).abs(), (second * down[0] + third * down[1]).abs());
            product *= stripes(start + second * self.shares[0] + third * self.shares[1], width + 1e-3);
        }
        clamp_unit(product + 0.5)
    }
}

/// The mean over `width` of a wave that is 1 and -1 by turns.
#[inline(always)]
fn stripes<S: Simd>(place: Lanes<S>, width: Lanes<S>) -> Lanes<S> {
    // Brought near zero first, so that a narrow width is not lost in rounding.
    let place = place * 0.5 - (place * 0.5).floor();
    let (low, high) = (place - width * 0.25, place + width * 0.25);
    ((low - low.floor() - 0.5).abs() - (high - high.floor() - 0.5).abs()) * 2.0 / width
}
