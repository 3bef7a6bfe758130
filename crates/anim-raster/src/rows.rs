//! Between sixteen records of four numbers, and four vectors of lanes.
//!
//! Shuffling whole registers is quicker than storing each number alone, since a vector cannot be loaded until all such
//! stores are done.

use anim_math::Vec3;
use anim_math::simd::{LANES, Lanes, OCTET, Octet, Vec3Lanes, prefetch, transpose};
use anim_mesh::{Mesh, Normals};
use fearless_simd::{f32x4, prelude::*, u32x16};

/// Each number of the `row` of every lane.
#[inline(always)]
pub(crate) fn to_columns<S: Simd>(simd: S, row: impl Fn(usize) -> [f32; 4]) -> [Lanes<S>; 4] {
    let [a, b, c, d] = octet_to_columns(simd, 0, &row);
    let [e, f, g, h] = octet_to_columns(simd, OCTET, &row);
    [a.combine(e), b.combine(f), c.combine(g), d.combine(h)]
}

#[inline(always)]
fn octet_to_columns<S: Simd>(simd: S, first: usize, row: &impl Fn(usize) -> [f32; 4]) -> [Octet<S>; 4] {
    let mut pairs = [Octet::splat(simd, 0.0); 4];
    for (lane, pair) in (first..).zip(&mut pairs) {
        *pair = f32x4::load_array(simd, row(lane)).combine(f32x4::load_array(simd, row(lane + 4)));
    }
    transpose(simd, pairs)
}

/// The reverse of [`to_columns`].
#[inline(always)]
pub(crate) fn to_rows<S: Simd>([x, y, z, w]: [Lanes<S>; 4]) -> [[f32; 4]; LANES] {
    let simd = x.simd;
    let [x, y, z, w] = [x.split(), y.split(), z.split(), w.split()];
    let mut rows = [[0.0; 4]; LANES];
    for (first, columns) in [(0, [x.0, y.0, z.0, w.0]), (OCTET, [x.1, y.1, z.1, w.1])] {
        for (lane, pair) in (first..).zip(transpose(simd, columns)) {
            let (low, high) = pair.split();
            low.store_array(&mut rows[lane]);
            high.store_array(&mut rows[lane + 4]);
        }
    }
    rows
}

/// The `vectors` at the three `corners` of each lane.
#[inline(always)]
pub(crate) fn corners_to_columns<S: Simd>(
    simd: S,
    vectors: &[Vec3],
    corners: &[&[u32; 3]; LANES],
) -> [Vec3Lanes<S>; 3] {
    // A row takes the first number of the next vector along, so the last needs a copy.
    let numbers: &[f32] = bytemuck::cast_slice(vectors);
    let last = vectors.last().map_or([0.0; 4], |last| last.extend(0.0).to_array());
    [
        corner_to_columns(simd, numbers, &last, corners, 0),
        corner_to_columns(simd, numbers, &last, corners, 1),
        corner_to_columns(simd, numbers, &last, corners, 2),
    ]
}

#[inline(always)]
fn corner_to_columns<S: Simd>(
    simd: S,
    numbers: &[f32],
    last: &[f32; 4],
    corners: &[&[u32; 3]; LANES],
    corner: usize,
) -> Vec3Lanes<S> {
    let [x, y, z, _] = to_columns(
        simd,
        #[inline(always)]
        |lane| {
            let first = 3 * corners[lane][corner] as usize;
            *numbers.get(first..first + 4).and_then(<[f32]>::as_array).unwrap_or(last)
        },
    );
    Vec3Lanes { x, y, z }
}

/// The one of `items` that each lane has the index of.
#[inline(always)]
pub(crate) fn each_of<'a, T>(items: &'a [T], indices: &[u32; LANES]) -> [&'a T; LANES] {
    let mut found = [&items[indices[0] as usize]; LANES];
    for (own, &index) in found.iter_mut().zip(indices) {
        *own = &items[index as usize];
    }
    found
}

/// Up to sixteen `items`. The lanes that are left over have the last again.
#[inline(always)]
pub(crate) fn in_lanes<T>(items: &[T]) -> [&T; LANES] {
    match items.first_chunk::<LANES>() {
        Some(whole) => whole.each_ref(),
        None => std::array::from_fn(|lane| &items[lane.min(items.len() - 1)]),
    }
}

#[inline(always)]
fn are_alike<S: Simd>(simd: S, indices: &[u32; LANES]) -> bool {
    u32x16::load_array_ref(simd, indices).simd_eq(indices[0]).all_true()
}

/// The corners of the triangle that each lane has the index of. Often that is one triangle.
#[inline(always)]
pub(crate) fn corners_of<S: Simd>(simd: S, mesh: &Mesh, indices: &[u32; LANES]) -> [Vec3Lanes<S>; 3] {
    if are_alike(simd, indices) {
        splat(simd, mesh.triangle(indices[0] as usize).0)
    } else {
        corners_to_columns(simd, mesh.positions(), &each_of(mesh.triangles(), indices))
    }
}

/// The normals at those corners.
#[inline(always)]
pub(crate) fn normals_of<S: Simd>(simd: S, mesh: &Mesh, indices: &[u32; LANES]) -> [Vec3Lanes<S>; 3] {
    match mesh.normal_table() {
        _ if are_alike(simd, indices) => splat(simd, mesh.normals(indices[0] as usize)),
        Normals::Shared { vectors, corners } => corners_to_columns(simd, vectors, &each_of(corners, indices)),
        Normals::Own(normals) => {
            let all = each_of(bytemuck::cast_slice::<_, [f32; 9]>(normals), indices);
            let row = |lane: usize, first: usize| *all[lane][first..].first_chunk().expect("it is within the nine");
            let [ax, ay, az, bx] = to_columns(
                simd,
                #[inline(always)]
                |lane| row(lane, 0),
            );
            let [by, bz, cx, cy] = to_columns(
                simd,
                #[inline(always)]
                |lane| row(lane, 4),
            );
            let [.., cz] = to_columns(
                simd,
                #[inline(always)]
                |lane| row(lane, 5),
            );
            [Vec3Lanes { x: ax, y: ay, z: az }, Vec3Lanes { x: bx, y: by, z: bz }, Vec3Lanes { x: cx, y: cy, z: cz }]
        }
    }
}

/// Has the first of what [`normals_of`] will read of a triangle brought into the cache.
#[inline(always)]
pub(crate) fn prefetch_normals<S: Simd>(simd: S, mesh: &Mesh, index: u32) {
    match mesh.normal_table() {
        Normals::Shared { corners, .. } => prefetch(simd, corners.as_ptr().wrapping_add(index as usize)),
        Normals::Own(normals) => {
            let first = normals.as_ptr().wrapping_add(index as usize).cast::<f32>();
            prefetch(simd, first);
            prefetch(simd, first.wrapping_add(8));
        }
    }
}

/// The same for what that leads to.
#[inline(always)]
pub(crate) fn prefetch_shared_normals<S: Simd>(simd: S, mesh: &Mesh, index: u32) {
    if let Normals::Shared { vectors, corners } = mesh.normal_table() {
        corners[index as usize].into_iter().for_each(|own| prefetch(simd, vectors.as_ptr().wrapping_add(own as usize)));
    }
}

#[inline(always)]
pub(crate) fn splat<S: Simd>(simd: S, [a, b, c]: [Vec3; 3]) -> [Vec3Lanes<S>; 3] {
    [Vec3Lanes::splat(simd, a), Vec3Lanes::splat(simd, b), Vec3Lanes::splat(simd, c)]
}

#[cfg(test)]
mod plain {
    use anim_math::Random;
    use anim_math::simd::SimdLevel;
    use fearless_simd::dispatch;

    use super::*;

    #[test]
    fn each_lane_has_its_own_triangle() {
        let mut random = Random::new(1);
        let own = Mesh::torus(1.0, 0.3);
        let shared = own.clone().with_normals(own.positions());
        let tetrahedron = Mesh::from_polygons(
            vec![Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::Z],
            [[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]],
        );
        for mesh in [own, shared, tetrahedron.unwrap()] {
            let indices = [(); LANES].map(|()| (random.unit() * mesh.triangles().len() as f32) as u32);
            for level in SimdLevel::available() {
                dispatch!(level.token(), simd => {
                    let [corners, normals] = [corners_of(simd, &mesh, &indices), normals_of(simd, &mesh, &indices)];
                    let rows = to_rows([corners[0].x, corners[0].y, corners[0].z, corners[1].x]);
                    for (lane, index) in indices.into_iter().map(|index| index as usize).enumerate() {
                        let want = mesh.triangle(index).0;
                        assert_eq!(corners.map(|own| own.lane(lane)), want);
                        assert_eq!(normals.map(|own| own.lane(lane)), mesh.normals(index));
                        assert_eq!(rows[lane], want[0].extend(want[1].x).to_array());
                    }
                });
            }
        }
    }
}
