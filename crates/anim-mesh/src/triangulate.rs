//! Ear clipping (Meisters 1975), for faces that may be concave.

use anim_math::Vec3;

/// Clipping is quadratic in the corners of a face.
pub(crate) const MOST_CORNERS: usize = 10_000;

/// Appends `corners.len() - 2` triangles that cover the face. One that crosses itself still gets that many.
pub(crate) fn triangulate(positions: &[Vec3], corners: &[u32], triangles: &mut Vec<[u32; 3]>) {
    if let &[a, b, c] = corners {
        return triangles.push([a, b, c]);
    }
    let point = |vertex: u32| positions[vertex as usize].as_dvec3() - positions[corners[0] as usize].as_dvec3();
    let normal = corners.windows(2).map(|edge| point(edge[0]).cross(point(edge[1]))).sum();
    let turn = |a: u32, b: u32, c: u32| (point(b) - point(a)).cross(point(c) - point(a)).dot(normal);
    let around = |ring: &[u32], place: usize| [ring.len() - 1, 0, 1].map(|offset| ring[(place + offset) % ring.len()]);

    let mut ring = corners.to_vec();
    // Only a corner that is not convex can lie inside an ear.
    let is_reflex = |&[a, b, c]: &[u32; 3]| turn(a, b, c) <= 0.0;
    let reflex: Vec<u32> =
        (0..ring.len()).map(|place| around(&ring, place)).filter(is_reflex).map(|[_, b, _]| b).collect();
    let is_ear = |[a, b, c]: [u32; 3]| {
        let is_inside = |&p: &u32| {
            turn(a, b, p) >= 0.0
                && turn(b, c, p) >= 0.0
                && turn(c, a, p) >= 0.0
                && [a, b, c].iter().all(|&v| point(v) != point(p))
        };
        turn(a, b, c) > 0.0 && !reflex.iter().any(is_inside)
    };
    let mut place = 1;
    let mut misses = 0;
    let mut patience = 64 * ring.len();
    while ring.len() > 3 {
        let ear = around(&ring, place);
        if misses >= ring.len() || patience == 0 || is_ear(ear) {
            triangles.push(ear);
            ring.remove(place);
            misses = 0;
        } else {
            place += 1;
            misses += 1;
            patience -= 1;
        }
        place %= ring.len();
    }
    triangles.push([ring[0], ring[1], ring[2]]);
}
