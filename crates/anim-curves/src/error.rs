//! Why keys do not make a curve.

/// The largest time or value, and the smallest gap between keys. Every finite `f32` passes, and no slope or second
/// derivative overflows.
pub(crate) const LARGEST: f64 = 1e40;

/// The most points that subdivision or flattening may make.
pub(crate) const MOST_POINTS: usize = 1 << 22;

/// Why a curve cannot be built or edited. A `key` is an index into the keys as they were given.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message describes its variant")]
pub enum CurveError {
    #[error("there are no keys")]
    NoKeys,
    #[error("a key holds a number that is not finite, or is past the limit of {LARGEST:e}")]
    NotFinite { key: usize },
    #[error("two keys are at time {time}")]
    SameTime { key: usize, time: f64 },
    #[error("the period is {period}; it must be a positive time below {LARGEST:e}")]
    BadPeriod { period: f64 },
    #[error("the keys span {span} s, which is more than the period of {period} s")]
    LongerThanPeriod { span: f64, period: f64 },
    #[error("a handle points the wrong way in time")]
    BackwardHandle { key: usize },
    #[error("a quaternion of zero length is no rotation")]
    ZeroQuaternion { key: usize },
    #[error("there is no key number {key}")]
    NoSuchKey { key: usize },
    #[error("the tension is {tension}; it must be between -100 and 100")]
    BadTension { tension: f64 },
    #[error("the tolerance is {tolerance}; it must be above 0")]
    BadTolerance { tolerance: f64 },
    #[error("times must be finite, and a range must not end before it starts")]
    BadRange,
    #[error("that takes more than the limit of {MOST_POINTS} points")]
    TooManyPoints,
}

impl CurveError {
    /// The key at fault, where there is one.
    pub fn key(&self) -> Option<usize> {
        match *self {
            Self::NotFinite { key }
            | Self::SameTime { key, .. }
            | Self::BackwardHandle { key }
            | Self::ZeroQuaternion { key } => Some(key),
            _ => None,
        }
    }
}
