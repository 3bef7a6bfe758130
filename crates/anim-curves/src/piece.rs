//! One cubic piece of a curve. Every kind compiles to a run of these.

use crate::Key;

/// A cubic Bézier in the (time, value) plane whose time never runs backwards.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(align(64))]
pub(crate) struct Piece {
    pub(crate) start: f64,
    pub(crate) end: f64,
    pub(crate) cubic: Cubic,
    pub(crate) timing: Timing,
}

impl Piece {
    /// `rises` are the value from the first key to its handle, and from the second key's handle to that key.
    pub(crate) fn with_handles(from: Key, to: Key, timing: Timing, rises: [f64; 2]) -> Self {
        Self { start: from.time, end: to.time, cubic: Cubic::new(from.value, to.value, rises), timing }
    }

    pub(crate) fn bezier([from, first, second, to]: [Key; 4]) -> Self {
        let span = to.time - from.time;
        let timing = Timing::new([(first.time - from.time) / span, (to.time - second.time) / span]);
        Self::with_handles(from, to, timing, [first.value - from.value, to.value - second.value])
    }

    pub(crate) fn hermite(from: Key, to: Key, slopes: [f64; 2]) -> Self {
        Self::with_handles(from, to, Timing::EVEN, slopes.map(|slope| slope * (to.time - from.time) / 3.0))
    }

    pub(crate) fn line(from: Key, to: Key) -> Self {
        let cubic = Cubic([from.value, to.value - from.value, 0.0, 0.0]);
        Self { start: from.time, end: to.time, cubic, timing: Timing::EVEN }
    }

    pub(crate) fn hold(from: Key, until: f64) -> Self {
        Self::line(from, Key::new(until, from.value))
    }

    pub(crate) fn control_points(&self) -> [Key; 4] {
        let span = self.end - self.start;
        let [leaving, arriving] = self.timing.0;
        let times = [self.start, self.start + leaving * span, self.end - arriving * span, self.end];
        let from = self.cubic.value(0.0);
        let to = self.cubic.value(1.0);
        let rises = self.cubic.rises();
        let values = [from, from + rises[0], to - rises[1], to];
        std::array::from_fn(|index| Key::new(times[index], values[index]))
    }

    /// The piece played backwards, reflected about the time `pivot`.
    pub(crate) fn mirrored(&self, pivot: f64) -> Self {
        let [a, b, c, d] = self.cubic.0;
        Self {
            start: 2.0 * pivot - self.end,
            end: 2.0 * pivot - self.start,
            cubic: Cubic([a + b + c + d, -(b + 2.0 * c + 3.0 * d), c + 3.0 * d, -d]),
            timing: Timing([self.timing.0[1], self.timing.0[0]]),
        }
    }

    /// The Bézier parameter at `time`.
    pub(crate) fn parameter(&self, time: f64) -> f64 {
        self.timing.parameter(clamp_share((time - self.start) / (self.end - self.start)))
    }
}

/// De Casteljau's construction: the control points on each side of `parameter`.
pub(crate) fn split(points: [Key; 4], parameter: f64) -> [[Key; 4]; 2] {
    let mix =
        |a: Key, b: Key| Key::new(a.time + (b.time - a.time) * parameter, a.value + (b.value - a.value) * parameter);
    let [a, b, c, d] = points;
    let ab = mix(a, b);
    let bc = mix(b, c);
    let cd = mix(c, d);
    let abc = mix(ab, bc);
    let bcd = mix(bc, cd);
    let middle = mix(abc, bcd);
    [[a, ab, abc, middle], [middle, bcd, cd, d]]
}

/// Clamps to the range 0 to 1, and takes NaN to 0.
#[inline(always)]
pub(crate) fn clamp_share(share: f64) -> f64 {
    let share = if share > 0.0 { share } else { 0.0 };
    if share < 1.0 { share } else { 1.0 }
}

/// A polynomial's coefficients, the constant first.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Cubic(pub(crate) [f64; 4]);

impl Cubic {
    fn new(from: f64, to: f64, [leaving, arriving]: [f64; 2]) -> Self {
        let change = to - from;
        Self([
            from,
            3.0 * leaving,
            3.0 * (change - 2.0 * leaving - arriving),
            3.0 * (leaving + arriving) - 2.0 * change,
        ])
    }

    pub(crate) fn rises(self) -> [f64; 2] {
        [self.derivative(0.0) / 3.0, self.derivative(1.0) / 3.0]
    }

    #[inline(always)]
    pub(crate) fn value(self, at: f64) -> f64 {
        let [a, b, c, d] = self.0;
        a + at * (b + at * (c + at * d))
    }

    pub(crate) fn derivative(self, at: f64) -> f64 {
        let [_, b, c, d] = self.0;
        b + at * (2.0 * c + at * 3.0 * d)
    }

    pub(crate) fn second_derivative(self, at: f64) -> f64 {
        2.0 * self.0[2] + at * 6.0 * self.0[3]
    }
}

/// The lengths in time of a piece's two handles, as shares of the piece.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Timing(pub(crate) [f64; 2]);

impl Timing {
    /// Time is linear in the parameter, so the value is a plain cubic in time.
    pub(crate) const EVEN: Self = Self([1.0 / 3.0; 2]);

    pub(crate) fn new(lengths: [f64; 2]) -> Self {
        let is_even = lengths.iter().all(|length| (length - 1.0 / 3.0).abs() < 1e-13);
        if is_even { Self::EVEN } else { Self(lengths.map(|length| length.max(0.0))) }
    }

    /// The factor, at most 1, by which both handles must shrink for time to keep running forwards.
    ///
    /// The derivative of time has Bernstein coefficients (a, 1 - a - c, c), and keeps its sign exactly when the
    /// middle one is at least -sqrt(a c).
    pub(crate) fn shortening(self) -> f64 {
        let [a, c] = self.0;
        1.0 / (a + c - (a * c).sqrt()).max(1.0)
    }

    /// The share of the piece's time, as a function of the parameter.
    pub(crate) fn cubic(self) -> Cubic {
        Cubic::new(0.0, 1.0, self.0)
    }

    /// The parameter at which `share` of the piece's time has passed.
    #[inline]
    pub(crate) fn parameter(self, share: f64) -> f64 {
        if self == Self::EVEN || share == 0.0 || share == 1.0 { share } else { self.solve(share) }
    }

    /// Newton's method, kept inside a shrinking bracket.
    fn solve(self, share: f64) -> f64 {
        let time = self.cubic();
        let mut low = 0.0;
        let mut high = 1.0;
        let mut guess = share;
        for _ in 0..80 {
            let miss = time.value(guess) - share;
            if miss.abs() <= 2.0 * f64::EPSILON * share {
                break;
            }
            *(if miss < 0.0 { &mut low } else { &mut high }) = guess;
            let newton = guess - miss / time.derivative(guess);
            if (newton - guess).abs() <= f64::EPSILON {
                break;
            }
            guess = if newton > low && newton < high { newton } else { 0.5 * (low + high) };
        }
        guess
    }
}
