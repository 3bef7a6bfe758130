//! The world as a chain with some width meets it.

use anim_math::DVec3;

use crate::{Clearance, World};

/// A normal with less Z than this is taken to lie in the plane.
const FLAT: f64 = 1e-3;

/// Each obstacle is met where it comes nearest within `half_width` of the point along Z.
pub(super) struct Slab<'a> {
    pub(super) world: &'a dyn World,
    pub(super) half_width: f64,
}

impl World for Slab<'_> {
    fn gravity(&self, time: f64) -> DVec3 {
        self.world.gravity(time)
    }

    fn clearances(&self, point: DVec3, time: f64, reach: f64, visit: &mut dyn FnMut(Clearance)) {
        self.world.clearances(point, time, reach + self.half_width, &mut |mut nearest| {
            let towards = DVec3::Z * -nearest.normal.z.signum() * self.half_width;
            if nearest.normal.z.abs() > FLAT && nearest.distance > 0.0 {
                for share in [0.5, 1.0] {
                    self.world.clearances(point + towards * share, time, reach, &mut |found| {
                        if found.obstacle == nearest.obstacle && found.distance < nearest.distance {
                            nearest = found;
                        }
                    });
                }
            }
            if nearest.distance < reach {
                visit(nearest);
            }
        });
    }
}
