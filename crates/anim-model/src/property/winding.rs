//! Which Euler angles stand for a quaternion that changes with time.

use std::fmt;
use std::ops::RangeInclusive;
use std::sync::OnceLock;

use anim_curves::unwrap_euler;
use anim_math::{DVec3, EulerOrder, Rotation};

const SAMPLES_PER_SECOND: f64 = 240.0;
const MOST_SAMPLES: f64 = 200_000.0;

/// Many triples of angles give one rotation. The right one is the one that the motion has reached without a jump, or a
/// curve on one angle would flip the node as another passed a quarter turn.
pub(crate) struct Winding {
    motion: Box<dyn Fn(f64) -> Rotation + Send + Sync>,
    order: EulerOrder,
    start: f64,
    interval: f64,
    count: usize,
    /// The angles in radians, from `start`; made when angles are first asked for.
    samples: OnceLock<Vec<[f64; 3]>>,
}

impl Winding {
    pub(crate) fn new(
        order: EulerOrder,
        times: RangeInclusive<f64>,
        motion: impl Fn(f64) -> Rotation + Send + Sync + 'static,
    ) -> Self {
        let start = *times.start();
        let length = times.end() - times.start();
        let count = (length * SAMPLES_PER_SECOND).ceil().min(MOST_SAMPLES);
        Self {
            motion: Box::new(motion),
            order,
            start,
            interval: length / count,
            count: count as usize,
            samples: OnceLock::new(),
        }
    }

    /// The Euler angles, in degrees. `rotation` is the motion's at `time`.
    pub(super) fn angles(&self, rotation: Rotation, time: f64) -> DVec3 {
        let middle = self.order.axes()[1];
        let samples = self.samples.get_or_init(|| {
            let at = |sample: usize| {
                (self.motion)(self.start + sample as f64 * self.interval).to_euler(self.order).to_array()
            };
            // The first is the triple that is nearest to no rotation.
            let mut samples: Vec<_> = [[0.0; 3]].into_iter().chain((0..=self.count).map(at)).collect();
            unwrap_euler(&mut samples, middle);
            samples.split_off(1)
        });
        let nearest = (((time - self.start) / self.interval).round() as usize).min(self.count);
        let mut pair = [samples[nearest], rotation.to_euler(self.order).to_array()];
        unwrap_euler(&mut pair, middle);
        DVec3::from(pair[1]).map(f64::to_degrees)
    }
}

impl fmt::Debug for Winding {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Winding").field("order", &self.order).finish_non_exhaustive()
    }
}
