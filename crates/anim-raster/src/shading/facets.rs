//! The surface of triangles, found again from each pixel's ray (Burns and Hunt 2013).

use anim_math::simd::{LANES, Lanes, Mask, Vec3Lanes, clamp_unit, max, min};
use anim_math::{Mat3, Vec3};
use fearless_simd::{prelude::*, u32x16};

use super::pattern::Pixel;
use super::{Sight, Surface};
use crate::placed::Placed;
use crate::projection::Projection;
use crate::rows::corners_to_columns;
use crate::visibility::{SUBPIXELS, Triangle, Triangles};

/// A triangle of one mesh in each lane, in the camera's frame.
struct Facets<S: Simd> {
    corner: Vec3Lanes<S>,
    /// The edges from there to the second corner, and to the third.
    sides: [Vec3Lanes<S>; 2],
    crossing: Crossing<Vec3Lanes<S>>,
    normals: Normals<Vec3Lanes<S>>,
    indices: [u32; LANES],
}

#[derive(Clone, Copy)]
enum Normals<V> {
    /// One normal of unit length, on the side that is seen.
    Flat(Vec3),
    /// The normals at the corners in the mesh's frame, and what turns them to the camera's.
    Smooth([V; 3], Mat3),
}

/// The same for one triangle. It is kept while block after block shows that triangle.
pub(super) struct Facet {
    item: u32,
    index: u32,
    corner: Vec3,
    sides: [Vec3; 2],
    crossing: Crossing<Vec3>,
    normals: Normals<Vec3>,
}

/// Where rays meet the planes of triangles, as the shares of the second corner and the third (Möller and Trumbore 1997).
struct Crossing<V> {
    /// A ray's dot products with these are in the proportions of the second share, the third, and 1.
    second: V,
    third: V,
    whole: V,
}

/// The surface of `first`, and of the other `lanes` that show its mesh.
#[inline(always)]
pub(super) fn surface<S: Simd>(
    simd: S,
    sight: &Sight<'_, S>,
    shown: u32x16<S>,
    (first, lanes): (u32, Mask<S>),
    last: &mut Option<Facet>,
) -> (Surface<S>, Mask<S>) {
    let triangle = sight.items.triangles[first as usize];
    let alike = lanes & shown.simd_eq(first);
    let placed = &sight.view.meshes[triangle.mesh as usize];
    let (facets, lanes) = if triangle.is_cut == 1 || !(lanes & !alike).any_true() {
        let facet = match last {
            Some(facet) if facet.item == first => facet,
            _ => last.insert(Facet::new(sight.view.projection, placed, triangle.index, first)),
        };
        (facet.in_every_lane(simd), alike)
    } else {
        let (facets, taken) = gather(simd, sight, lanes.select(shown, u32x16::splat(simd, first)), triangle);
        (facets, lanes & taken)
    };

    let &Facets { corner, sides, ref crossing, ref normals, .. } = &facets;
    let zero = Lanes::splat(simd, 0.0);
    // Rounding may put a ray outside a sliver, or one that is seen edge on.
    let (exact, inverse) = crossing.shares(sight.rays);
    let second = clamp_unit(exact[0]);
    let shares = [second, min(max(exact[1], zero), -second + 1.0)];
    let position = corner + sides[0] * shares[0] + sides[1] * shares[1];
    let normal = match *normals {
        Normals::Flat(normal) => Vec3Lanes::splat(simd, normal),
        Normals::Smooth([a, b, c], turn) => {
            let normal = (a + (b - a) * shares[0] + (c - a) * shares[1]).turned(&turn).normalized();
            let faces_away = (normal.dot(crossing.whole) * corner.dot(crossing.whole)).simd_gt(0.0);
            normal * faces_away.select(zero - 1.0, zero + 1.0)
        }
    };

    let mut surface = Surface::new(position, normal, Vec3Lanes::splat(simd, placed.color.0), placed.material);
    let paint = placed.mesh.paint().filter(|paint| paint.has_colors());
    if paint.is_some() || placed.checker.is_some() {
        let pixel = Pixel {
            shares,
            steps: crossing.steps(exact, inverse * (1.0 / sight.view.projection.focal)),
            indices: facets.indices,
        };
        if let Some(checker) = placed.checker {
            surface.color += Vec3Lanes::splat(simd, checker.color.0 - placed.color.0) * pixel.checker(placed, checker);
        }
        if let Some(paint) = paint {
            pixel.paint(placed, paint, lanes, &mut surface);
        }
    }
    (surface, lanes)
}

#[inline(always)]
pub(super) fn splat<S: Simd>(simd: S, [a, b, c]: [Vec3; 3]) -> [Vec3Lanes<S>; 3] {
    [Vec3Lanes::splat(simd, a), Vec3Lanes::splat(simd, b), Vec3Lanes::splat(simd, c)]
}

/// The whole triangles of the same mesh as `first`, and the lanes that have one. Their corners come from the tile's
/// records, which are in the cache.
#[inline(always)]
fn gather<S: Simd>(simd: S, sight: &Sight<'_, S>, shown: u32x16<S>, first: &Triangle) -> (Facets<S>, Mask<S>) {
    let placed = &sight.view.meshes[first.mesh as usize];
    let triangles = &sight.items.triangles[..];
    let mut records = [first; LANES];
    let last = triangles.len() as u32 - 1;
    records.iter_mut().zip(shown.min(last).as_array()).for_each(|(record, &item)| *record = triangles[item as usize]);
    let records = Triangles::load(simd, records);
    let taken = shown.simd_le(last) & records.mesh.simd_eq(first.mesh) & records.is_cut.simd_eq(0);
    let indices = taken.select(records.index, u32x16::splat(simd, first.index)).to_array();
    let own_normals = corners_to_columns(simd, LANES, |lane| placed.mesh.normals(indices[lane] as usize));
    let mut corners = splat(simd, [Vec3::ZERO; 3]);
    let per_step = 1.0 / SUBPIXELS as f32;
    for (index, corner) in corners.iter_mut().enumerate() {
        let (x, y) = (records.x[index], records.y[index]);
        let ray =
            sight.view.projection.rays([x.to_float::<Lanes<S>>() * per_step, y.to_float::<Lanes<S>>() * per_step]);
        *corner = ray * (Lanes::splat(simd, 1.0) / records.reversed_depth[index]);
    }
    let corner = corners[0];
    let sides = [corners[1] - corners[0], corners[2] - corners[0]];
    let crossing =
        Crossing { second: sides[1].cross(corner), third: corner.cross(sides[0]), whole: sides[0].cross(sides[1]) };
    let normals =
        Normals::Smooth(own_normals, cofactors(sight.view.projection.to_view.matrix3 * placed.affine.matrix3));
    (Facets { corner, sides, crossing, normals, indices }, taken)
}

/// These turn normals as the inverse transpose does, and exist for a flattened mesh too.
#[inline(always)]
fn cofactors(Mat3 { x_axis: x, y_axis: y, z_axis: z }: Mat3) -> Mat3 {
    Mat3::from_cols(y.cross(z), z.cross(x), x.cross(y))
}

impl Facet {
    #[inline(always)]
    fn new(projection: &Projection, placed: &Placed<'_>, index: u32, item: u32) -> Self {
        let to_view = projection.to_view * placed.affine;
        let [a, b, c] = placed.mesh.triangle(index as usize).0;
        let corner = to_view.transform_point3(a);
        let sides = [to_view.matrix3 * (b - a), to_view.matrix3 * (c - a)];
        let crossing =
            Crossing { second: sides[1].cross(corner), third: corner.cross(sides[0]), whole: sides[0].cross(sides[1]) };
        let normals = match (placed.mesh.normals(index as usize), cofactors(to_view.matrix3)) {
            ([a, b, c], turn) if a == b && a == c => {
                let normal = (turn * a).normalize_or_zero();
                Normals::Flat(if normal.dot(crossing.whole) * corner.dot(crossing.whole) > 0.0 {
                    -normal
                } else {
                    normal
                })
            }
            (normals, turn) => Normals::Smooth(normals, turn),
        };
        Self { item, index, corner, sides, crossing, normals }
    }

    #[inline(always)]
    fn in_every_lane<S: Simd>(&self, simd: S) -> Facets<S> {
        let [corner, to_second, to_third] = splat(simd, [self.corner, self.sides[0], self.sides[1]]);
        let [second, third, whole] = splat(simd, [self.crossing.second, self.crossing.third, self.crossing.whole]);
        let normals = match self.normals {
            Normals::Flat(normal) => Normals::Flat(normal),
            Normals::Smooth(normals, turn) => Normals::Smooth(splat(simd, normals), turn),
        };
        Facets {
            corner,
            sides: [to_second, to_third],
            crossing: Crossing { second, third, whole },
            normals,
            indices: [self.index; LANES],
        }
    }
}

impl<S: Simd> Crossing<Vec3Lanes<S>> {
    /// The barycentric coordinates of the rays' hits, with the factor that made them.
    #[inline(always)]
    fn shares(&self, rays: Vec3Lanes<S>) -> ([Lanes<S>; 2], Lanes<S>) {
        let inverse = Lanes::splat(rays.x.simd, 1.0) / rays.dot(self.whole);
        ([rays.dot(self.second) * inverse, rays.dot(self.third) * inverse], inverse)
    }

    /// How the `shares` change from each pixel to the next across, and to the next down. `scale` is their factor over
    /// the focal length.
    #[inline(always)]
    fn steps(&self, shares: [Lanes<S>; 2], scale: Lanes<S>) -> [[Lanes<S>; 2]; 2] {
        let second = (self.second - self.whole * shares[0]) * scale;
        let third = (self.third - self.whole * shares[1]) * scale;
        [[second.x, third.x], [-second.y, -third.y]]
    }
}
