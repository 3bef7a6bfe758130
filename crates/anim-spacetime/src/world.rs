//! What a motion takes place in.

use anim_math::DVec3;

/// Gravity and obstacles.
pub trait World {
    /// Gravity, in m/s².
    fn gravity(&self, time: f64) -> DVec3;

    /// Calls `visit` for each obstacle that is within `reach` of `point` at `time`.
    fn clearances(&self, point: DVec3, time: f64, reach: f64, visit: &mut dyn FnMut(Clearance));
}

/// How far a point is from an obstacle.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Clearance {
    /// Any number that is always the same for that obstacle.
    pub obstacle: usize,
    /// Below zero inside.
    pub distance: f64,
    /// The unit vector along which the distance grows.
    pub normal: DVec3,
    /// Whether it is a half-space, which there is no way round.
    pub is_endless: bool,
}

impl Clearance {
    /// The clearance from an obstacle that there is a way round.
    pub const fn new(obstacle: usize, distance: f64, normal: DVec3) -> Self {
        Self { obstacle, distance, normal, is_endless: false }
    }
}

/// A world with no obstacles.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct OpenSpace {
    /// Gravity, in m/s².
    pub gravity: DVec3,
}

impl OpenSpace {
    /// Open space with steady `gravity`, in m/s².
    pub const fn new(gravity: DVec3) -> Self {
        Self { gravity }
    }
}

impl World for OpenSpace {
    fn gravity(&self, _: f64) -> DVec3 {
        self.gravity
    }

    fn clearances(&self, _: DVec3, _: f64, _: f64, _: &mut dyn FnMut(Clearance)) {}
}

/// The nearest of the obstacles within `reach` that are `wanted`.
pub(crate) fn nearest(
    world: &dyn World,
    (point, time): (DVec3, f64),
    reach: f64,
    wanted: impl Fn(&Clearance) -> bool,
) -> Option<Clearance> {
    let mut best: Option<Clearance> = None;
    world.clearances(point, time, reach, &mut |found| {
        if wanted(&found) && best.is_none_or(|best| found.distance < best.distance) {
            best = Some(found);
        }
    });
    best
}
