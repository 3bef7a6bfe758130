//! The kinds of curve, each a way from keys to pieces.

mod control_points;
mod hermite;
mod mask;
mod smooth;
mod subdivision;

pub(crate) use hermite::{c2, catmull_rom_slope, clamped_slope};
pub use mask::{Mask, MaskError};
pub(crate) use smooth::{Arms, solve_smooth_keys};

use crate::CurveError;
use crate::channel::Channel;
use crate::keys::{Points, Timeline};
use crate::piece::Piece;

/// How a curve is made from its keys. Every kind is a function of time, however the keys crowd.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Kind {
    /// Holds each key's value until the next.
    Step,
    /// Straight lines between keys.
    Linear,
    /// The keys are control points in the (time, value) plane, in groups 0-3, 3-6 and so on; C0 between groups.
    /// Points left over are joined by lines.
    Bezier,
    /// The uniform cubic B-spline of the (time, value) points: C2, and inside their convex hull. Where the curve
    /// holds, its end points are tripled, so that it reaches them.
    BSpline,
    /// Cubic Hermite in time, C1, with each key's slope that of the line between its neighbours.
    CatmullRom {
        /// Slopes are scaled by one minus this: 0 is the classic curve, and 1 stops at every key.
        tension: f64,
    },
    /// The C2 cubic spline through the keys: natural ends, or periodic where it repeats.
    C2,
    /// PCHIP: through the keys, C1, and never outside the two keys on either side.
    Monotone,
    /// Splits and averages the keys, pushes the points to their limit positions, and joins them by lines.
    Subdivision {
        /// How points are averaged.
        mask: Mask,
        /// How often; each level doubles the points.
        levels: u32,
    },
}

impl Kind {
    /// Catmull-Rom with no tension.
    pub const CATMULL_ROM: Self = Self::CatmullRom { tension: 0.0 };

    pub(crate) fn check(&self, timeline: &Timeline) -> Result<(), CurveError> {
        match *self {
            Self::CatmullRom { tension } if !(-100.0..=100.0).contains(&tension) => {
                Err(CurveError::BadTension { tension })
            }
            Self::Subdivision { ref mask, levels } => subdivision::check_size(timeline.times.len(), mask, levels),
            _ => Ok(()),
        }
    }

    pub(crate) fn channel(&self, points: &Points) -> Channel {
        let pairs = points.keys.windows(2);
        let pieces = match self {
            Self::Step => pairs.map(|pair| Piece::hold(pair[0], pair[1].time)).collect(),
            Self::Linear => pairs.map(|pair| Piece::line(pair[0], pair[1])).collect(),
            Self::Bezier => control_points::bezier(points),
            Self::BSpline => control_points::b_spline(points),
            Self::CatmullRom { tension } => hermite::catmull_rom(points, *tension),
            Self::C2 => hermite::c2(points, [None; 2]),
            Self::Monotone => hermite::monotone(points),
            Self::Subdivision { mask, levels } => return subdivision::channel(points, mask, *levels),
        };
        Channel::new(pieces, points)
    }
}
