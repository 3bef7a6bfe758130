//! The surface of triangles, found again from each pixel's ray (Burns and Hunt 2013).

use anim_math::Vec3;
use anim_math::simd::{LANES, Lanes, Mask, Vec3Lanes, clamp_unit, min};
use fearless_simd::{prelude::*, u32x16};

use super::{Piece, SUBPIXELS, Sight, Triangle, Triangles};
use crate::lanes::{at_least, rest};
use crate::projection::Projection;
use crate::rows::{corners_to_columns, splat};
use crate::surface::{Crossing, Patch, Placed, Surface, cofactors};

/// A triangle of one mesh in each lane.
struct Facets<S: Simd> {
    /// Its first corner, and the edges from there to the second and to the third, in the view's frame.
    corner: Vec3Lanes<S>,
    sides: [Vec3Lanes<S>; 2],
    crossing: Crossing<Vec3Lanes<S>>,
    /// The unit normal on the side that is seen, in the eye's frame.
    face: Vec3Lanes<S>,
    normals: Normals<Vec3Lanes<S>>,
    indices: [u32; LANES],
}

#[derive(Clone, Copy)]
enum Normals<V> {
    /// One normal of unit length, on the side that is seen.
    Flat(Vec3),
    /// The normals at the corners, in the mesh's frame.
    Smooth([V; 3]),
}

/// The same for one triangle. It is kept while block after block shows that triangle.
pub(super) struct Facet {
    item: u32,
    index: u32,
    corner: Vec3,
    sides: [Vec3; 2],
    crossing: Crossing<Vec3>,
    face: Vec3,
    normals: Normals<Vec3>,
}

/// Finds the surface of `first`, and of the other `lanes` that show its mesh, where `rays` meet it. Says which those are.
#[inline(always)]
pub(super) fn find<S: Simd>(
    sight: &mut Sight<'_>,
    rays: Vec3Lanes<S>,
    shown: u32x16<S>,
    (first, lanes): (u32, Mask<S>),
    surface: &mut Surface<S>,
) -> Mask<S> {
    let simd = lanes.token();
    let triangle = sight.items.triangles[first as usize];
    let alike = lanes & shown.simd_eq(first);
    let projection = sight.view.projection;
    let placed = &sight.view.meshes[triangle.mesh as usize];
    let (facets, lanes) = if triangle.piece & Piece::CLIPPED != 0 || !(lanes & !alike).any_true() {
        let facet = match &mut sight.last {
            Some(facet) if facet.item == first => facet,
            last => last.insert(Facet::new(projection, placed, triangle.index, first)),
        };
        (facet.in_every_lane(simd), alike)
    } else {
        let (facets, taken) = gather(simd, sight, lanes.select(shown, u32x16::splat(simd, first)), triangle);
        (facets, lanes & taken)
    };

    let &Facets { corner, sides, ref crossing, face, ref normals, indices } = &facets;
    // Rounding may put a ray outside a sliver, or one that is seen edge on.
    let (exact, factor) = crossing.shares(rays);
    let second = clamp_unit(exact[0]);
    let shares = [second, min(at_least(exact[1], 0.0), rest(second))];
    let position = (corner + sides[0] * shares[0] + sides[1] * shares[1]).turned(&projection.to_eye);
    let normal = match *normals {
        Normals::Flat(normal) => Vec3Lanes::splat(simd, normal),
        Normals::Smooth([a, b, c]) => {
            let normal = (a + (b - a) * shares[0] + (c - a) * shares[1]).turned(&cofactors(placed.affine.matrix3));
            let length = normal.length() + 1e-30;
            normal * (Lanes::splat(simd, 1.0) / normal.dot(face).simd_lt(0.0).select(-length, length))
        }
    };

    let color = Vec3Lanes::splat(simd, placed.color.0);
    *surface = Surface { face, ..Surface::new(position, normal, color, placed.material(triangle.index)) };
    let is_final = sight.view.samples.count() > 1;
    if is_final || placed.mesh.paint().is_some() || placed.checker.is_some() {
        let patch = Patch { shares, steps: crossing.steps(exact, factor * (1.0 / projection.focal)), indices };
        if let Normals::Smooth(normals) = *normals {
            surface.curve(patch.squared_change(normals));
        }
        surface.dress(placed, &patch, lanes);
    }
    lanes
}

/// The whole triangles of the same mesh as `first`, and the lanes that have one. Their corners come from the tile's
/// records, which are in the cache.
#[inline(always)]
fn gather<S: Simd>(simd: S, sight: &Sight<'_>, shown: u32x16<S>, first: &Triangle) -> (Facets<S>, Mask<S>) {
    let projection = sight.view.projection;
    let placed = &sight.view.meshes[first.mesh as usize];
    let triangles = &sight.items.triangles[..];
    let mut records = [first; LANES];
    let last = triangles.len() as u32 - 1;
    records.iter_mut().zip(shown.min(last).as_array()).for_each(|(record, &item)| *record = triangles[item as usize]);
    let records = Triangles::load(simd, records);
    let is_whole = (records.piece & Piece::CLIPPED).simd_eq(0);
    let taken = shown.simd_le(last) & records.mesh.simd_eq(first.mesh) & is_whole;
    let indices = taken.select(records.index, u32x16::splat(simd, first.index)).to_array();
    let normals = corners_to_columns(simd, LANES, |lane| placed.mesh.normals(indices[lane] as usize));
    let mut corners = splat(simd, [Vec3::ZERO; 3]);
    let per_step = 1.0 / SUBPIXELS as f32;
    for (index, corner) in corners.iter_mut().enumerate() {
        let x = records.x[index].to_float::<Lanes<S>>() * per_step;
        let y = records.y[index].to_float::<Lanes<S>>() * per_step;
        *corner = projection.unproject([x, y], records.reversed_depth[index]);
    }
    let corner = corners[0];
    let sides = [corners[1] - corners[0], corners[2] - corners[0]];
    let face = sides[0].cross(sides[1]);
    let away = if projection.is_parallel { -face.z } else { face.dot(corner) };
    let length = face.length() + 1e-30;
    let face =
        (face * (Lanes::splat(simd, 1.0) / away.simd_gt(0.0).select(-length, length))).turned(&projection.to_eye);
    let crossing = Crossing::of_each(projection, corner, sides);
    (Facets { corner, sides, crossing, face, normals: Normals::Smooth(normals), indices }, taken)
}

impl Facet {
    #[inline(always)]
    fn new(projection: &Projection, placed: &Placed<'_>, index: u32, item: u32) -> Self {
        let to_view = projection.to_view * placed.affine;
        let [a, b, c] = placed.mesh.triangle(index as usize).0;
        let corner = to_view.transform_point3(a);
        let sides = [to_view.matrix3 * (b - a), to_view.matrix3 * (c - a)];
        let face = sides[0].cross(sides[1]).normalize_or_zero();
        let away = if projection.is_parallel { -face.z } else { face.dot(corner) };
        let face = projection.to_eye * if away > 0.0 { -face } else { face };
        let normals = match placed.mesh.normals(index as usize) {
            [a, b, c] if a == b && a == c => {
                let normal = (cofactors(placed.affine.matrix3) * a).normalize_or_zero();
                Normals::Flat(if normal.dot(face) < 0.0 { -normal } else { normal })
            }
            normals => Normals::Smooth(normals),
        };
        Self { item, index, corner, sides, crossing: Crossing::of_one(projection, corner, sides), face, normals }
    }

    #[inline(always)]
    fn in_every_lane<S: Simd>(&self, simd: S) -> Facets<S> {
        let [corner, to_second, to_third] = splat(simd, [self.corner, self.sides[0], self.sides[1]]);
        let normals = match self.normals {
            Normals::Flat(normal) => Normals::Flat(normal),
            Normals::Smooth(normals) => Normals::Smooth(splat(simd, normals)),
        };
        Facets {
            corner,
            sides: [to_second, to_third],
            crossing: self.crossing.in_every_lane(simd),
            face: Vec3Lanes::splat(simd, self.face),
            normals,
            indices: [self.index; LANES],
        }
    }
}
