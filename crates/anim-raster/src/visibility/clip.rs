//! Cutting a triangle to what a projection can take (Sutherland and Hodgman 1974).

use anim_math::{DVec3, Vec3};

use super::triangle::GUARD;
use crate::projection::Projection;

/// The part of a triangle in the view's frame that is past the near plane and within the guard. It is empty if a
/// corner is not finite. Corners that are kept keep their bits, and an edge is cut at the same point from either side.
pub(super) fn to_projection(projection: &Projection, corners: [Vec3; 3]) -> Vec<Vec3> {
    let reach = f64::from(GUARD / projection.focal);
    let sides = [DVec3::X, DVec3::NEG_X, DVec3::Y, DVec3::NEG_Y]
        .map(|side| if projection.is_parallel { (side, reach) } else { (side.with_z(-reach), 0.0) });
    let near = projection.near.map(|near| (DVec3::NEG_Z, -f64::from(near)));
    let is_finite = corners.iter().all(|corner| corner.is_finite());
    let mut polygon: Vec<DVec3> = corners.iter().filter(|_| is_finite).map(|corner| corner.as_dvec3()).collect();
    for (normal, offset) in near.into_iter().chain(sides) {
        let height = |point: DVec3| normal.dot(point) + offset;
        let mut kept = Vec::new();
        for (&from, &to) in polygon.iter().zip(polygon.iter().cycle().skip(1)) {
            kept.extend((height(from) >= 0.0).then_some(from));
            if (height(from) >= 0.0) != (height(to) >= 0.0) {
                let (inside, outside) = if height(from) >= 0.0 { (from, to) } else { (to, from) };
                kept.push(inside + (outside - inside) * (height(inside) / (height(inside) - height(outside))));
            }
        }
        polygon = kept;
    }
    // Rounding in a cut of a huge triangle may leave a corner short of the near plane.
    let nearest = projection.near.map_or(f32::MAX, |near| -near);
    polygon.into_iter().map(|corner| corner.as_vec3().with_z((corner.z as f32).min(nearest))).collect()
}
