//! The surface of triangles, found again at each pixel (Burns and Hunt 2013).

use anim_math::simd::{LANES, Lanes, Mask, Vec3Lanes, clamp_unit, min};
use anim_math::{Mat3, Vec3};
use fearless_simd::{prelude::*, u32x16};
use fearless_simd_macros::simd;

use super::{Piece, SUBPIXELS, Sight, Triangle, Triangles};
use crate::lanes::{at_least, inverse, ones, rest};
use crate::projection::Projection;
use crate::rows::{each_of, normals_of, splat};
use crate::surface::{Crossing, Patch, Placed, Surface};

/// One triangle, which is kept while block after block shows it.
pub(super) struct Facet {
    item: u32,
    /// Its first corner, and the edges from there to the second and to the third, in the view's frame.
    corner: Vec3,
    sides: [Vec3; 2],
    crossing: Crossing,
    /// The unit normal on the side that is seen, in the eye's frame.
    face: Vec3,
    normals: Normals,
}

#[derive(Clone, Copy)]
enum Normals {
    /// One normal of unit length, on the side that is seen.
    Flat(Vec3),
    /// The normals at the corners, in the mesh's frame.
    Smooth([Vec3; 3]),
}

impl Sight<'_> {
    /// Finds the surface of `lanes`, which all show one `item`, where the rays through `places` meet its triangle.
    #[simd]
    pub(super) fn facet<S: Simd>(
        &mut self,
        simd: S,
        places: &[Lanes<S>; 2],
        item: u32,
        lanes: Mask<S>,
        surface: &mut Surface<S>,
    ) {
        let projection = self.view.projection;
        let triangle = self.items.triangles[item as usize];
        let placed = &self.view.meshes[triangle.mesh as usize];
        let needs_patch = self.needs_patch(placed);
        let facet = match &mut self.last {
            Some(facet) if facet.item == item => facet,
            last => last.insert(Facet::new(projection, placed, triangle.index, item)),
        };
        let (exact, factor) = facet.crossing.shares(projection.rays(*places));
        let shares = within(exact);
        let [corner, to_second, to_third] = splat(simd, [facet.corner, facet.sides[0], facet.sides[1]]);
        let position = (corner + to_second * shares[0] + to_third * shares[1]).turned(&projection.to_eye);
        let face = Vec3Lanes::splat(simd, facet.face);
        let normal = match facet.normals {
            Normals::Flat(normal) => Vec3Lanes::splat(simd, normal),
            Normals::Smooth(normals) => smooth(splat(simd, normals), shares, &placed.normal_matrix, face),
        };
        let color = Vec3Lanes::splat(simd, placed.color.0);
        *surface = Surface { face, ..Surface::new(position, normal, color, placed.material(triangle.index)) };
        if needs_patch {
            let steps = facet.crossing.steps(exact, factor * (1.0 / projection.focal));
            let patch = Patch { shares, steps, indices: [triangle.index; LANES] };
            if let Normals::Smooth(normals) = facet.normals {
                surface.curve(patch.squared_change(splat(simd, normals)));
            }
            surface.dress(placed, &patch, lanes);
        }
    }

    /// Finds the surface of those of `lanes` that show a whole triangle of the same mesh as `first`, and says which those
    /// are. It works in the image, from the tile's records, which are in the cache.
    #[simd]
    pub(super) fn facets<S: Simd>(
        &self,
        simd: S,
        places: &[Lanes<S>; 2],
        shown: &u32x16<S>,
        first: &Triangle,
        lanes: Mask<S>,
        surface: &mut Surface<S>,
    ) -> Mask<S> {
        let projection = self.view.projection;
        let placed = &self.view.meshes[first.mesh as usize];
        let last = self.items.triangles.len() as u32 - 1;
        let records =
            Triangles::load(simd, &each_of(&self.items.triangles, shown.min(last).as_array()).map(|&own| own));
        let is_whole = (records.piece & Piece::CLIPPED).simd_eq(0);
        let lanes = lanes & shown.simd_le(last) & records.mesh.simd_eq(first.mesh) & is_whole;
        let indices = lanes.select(records.index, u32x16::splat(simd, first.index)).to_array();

        // The reversed depth is linear across the image, and so is each corner's share of it (Heckbert and Moreton 1991).
        let (flat, [across, down]) = shares_in_the_image(&records, places);
        let [base, second, third] = records.reversed_depth;
        let rises = [second - base, third - base];
        let reversed_depth = base + rises[0] * flat[0] + rises[1] * flat[1];
        let rays = projection.rays(*places);
        let one = Lanes::splat(simd, 1.0);
        let depth = if projection.is_parallel { one } else { inverse(reversed_depth) };
        let slopes =
            [(rises[0] * across[0] + rises[1] * across[1]) * depth, (rises[0] * down[0] + rises[1] * down[1]) * depth];
        let mut face = Vec3Lanes { x: slopes[0] * -projection.focal, y: slopes[1] * projection.focal, z: one };
        let (position, weights) = if projection.is_parallel {
            (Vec3Lanes { z: reversed_depth, ..rays }, [one; 2])
        } else {
            face.z += face.x * rays.x + face.y * rays.y;
            (rays * depth, [second * depth, third * depth])
        };
        let shares = [flat[0] * weights[0], flat[1] * weights[1]];
        let face = face.normalized().turned(&projection.to_eye);

        let normals = normals_of(simd, placed.mesh, &indices);
        let normal = smooth(normals, shares, &placed.normal_matrix, face);
        let color = Vec3Lanes::splat(simd, placed.color.0);
        let position = position.turned(&projection.to_eye);
        *surface = Surface { face, ..Surface::new(position, normal, color, placed.material(first.index)) };
        if self.needs_patch(placed) {
            let mut steps = [across, down];
            for (step, slope) in steps.iter_mut().zip(slopes).filter(|_| !projection.is_parallel) {
                *step = [step[0] * weights[0] - shares[0] * slope, step[1] * weights[1] - shares[1] * slope];
            }
            let patch = Patch { shares, steps, indices };
            surface.curve(patch.squared_change(normals));
            surface.dress(placed, &patch, lanes);
        }
        lanes
    }

    /// A draft of a plain mesh has no use for what a pixel covers.
    #[inline(always)]
    fn needs_patch(&self, placed: &Placed<'_>) -> bool {
        self.view.samples.count() > 1 || placed.mesh.paint().is_some() || placed.checker.is_some()
    }
}

/// The shares of the second corner and the third at `places`, and their change to the next pixel across and the next down.
#[inline(always)]
fn shares_in_the_image<S: Simd>(
    Triangles { x, y, .. }: &Triangles<S>,
    places: &[Lanes<S>; 2],
) -> ([Lanes<S>; 2], [[Lanes<S>; 2]; 2]) {
    let [x1, x2]: [Lanes<S>; 2] = [(x[1] - x[0]).to_float(), (x[2] - x[0]).to_float()];
    let [y1, y2]: [Lanes<S>; 2] = [(y[1] - y[0]).to_float(), (y[2] - y[0]).to_float()];
    let area = x1 * y2 - x2 * y1;
    let scale = Lanes::splat(area.simd, SUBPIXELS as f32) / (area + ones(area.simd_eq(0.0)));
    let across = [y2 * scale, -y1 * scale];
    let down = [-x2 * scale, x1 * scale];
    let right = places[0] - x[0].to_float::<Lanes<S>>() * (1.0 / SUBPIXELS as f32);
    let below = places[1] - y[0].to_float::<Lanes<S>>() * (1.0 / SUBPIXELS as f32);
    (within([across[0] * right + down[0] * below, across[1] * right + down[1] * below]), [across, down])
}

/// Rounding may put a pixel outside a sliver, or a triangle that is seen edge on.
#[inline(always)]
fn within<S: Simd>([second, third]: [Lanes<S>; 2]) -> [Lanes<S>; 2] {
    let second = clamp_unit(second);
    [second, min(at_least(third, 0.0), rest(second))]
}

/// The unit normal between those of the corners, after a `turn`, on the side of the `face`.
#[inline(always)]
fn smooth<S: Simd>(
    [a, b, c]: [Vec3Lanes<S>; 3],
    shares: [Lanes<S>; 2],
    turn: &Mat3,
    face: Vec3Lanes<S>,
) -> Vec3Lanes<S> {
    let normal = (a + (b - a) * shares[0] + (c - a) * shares[1]).turned(turn);
    let length = normal.length() + 1e-30;
    normal * inverse(normal.dot(face).simd_lt(0.0).select(-length, length))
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
                let normal = (placed.normal_matrix * a).normalize_or_zero();
                Normals::Flat(if normal.dot(face) < 0.0 { -normal } else { normal })
            }
            normals => Normals::Smooth(normals),
        };
        Self { item, corner, sides, crossing: Crossing::new(projection, corner, sides), face, normals }
    }
}
