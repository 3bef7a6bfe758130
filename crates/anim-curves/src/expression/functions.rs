//! What an expression can call.

use Function::{Noise, One, Three, Two};

#[derive(Clone, Copy, Debug)]
pub(super) enum Function {
    One(fn(f64) -> f64),
    Two(fn(f64, f64) -> f64),
    Three(fn(f64, f64, f64) -> f64),
    /// Whether a second argument picks one of many independent noises.
    Noise {
        has_stream: bool,
    },
}

pub(super) const FUNCTIONS: &[(&str, Function)] = &[
    ("sin(x)", One(libm::sin)),
    ("cos(x)", One(libm::cos)),
    ("tan(x)", One(libm::tan)),
    ("asin(x)", One(libm::asin)),
    ("acos(x)", One(libm::acos)),
    ("atan(x)", One(libm::atan)),
    ("atan2(y, x)", Two(libm::atan2)),
    ("sinh(x)", One(libm::sinh)),
    ("cosh(x)", One(libm::cosh)),
    ("tanh(x)", One(libm::tanh)),
    ("radians(degrees)", One(f64::to_radians)),
    ("degrees(radians)", One(f64::to_degrees)),
    ("sqrt(x)", One(f64::sqrt)),
    ("hypot(x, y)", Two(libm::hypot)),
    ("pow(x, y)", Two(libm::pow)),
    ("exp(x)", One(libm::exp)),
    ("ln(x)", One(libm::log)),
    ("log(x)", One(libm::log)),
    ("log2(x)", One(libm::log2)),
    ("log10(x)", One(libm::log10)),
    ("abs(x)", One(f64::abs)),
    ("sign(x)", One(|x| if x == 0.0 { 0.0 } else { x.signum() })),
    ("floor(x)", One(f64::floor)),
    ("ceil(x)", One(f64::ceil)),
    ("round(x)", One(f64::round)),
    ("fract(x)", One(|x| x - x.floor())),
    ("mod(x, y)", Two(modulo)),
    ("min(a, b)", Two(min)),
    ("max(a, b)", Two(max)),
    ("clamp(x, low, high)", Three(|x, low, high| min(max(x, low), high))),
    ("mix(a, b, share)", Three(mix)),
    ("lerp(a, b, share)", Three(mix)),
    ("step(edge, x)", Two(|edge, x| f64::from(x >= edge))),
    ("smoothstep(from, to, x)", Three(smoothstep)),
    ("if(condition, a, b)", Three(|condition, a, b| if condition != 0.0 { a } else { b })),
    ("noise(x)", Noise { has_stream: false }),
    ("noise(x, stream)", Noise { has_stream: true }),
];

impl Function {
    pub(super) fn arity(self) -> usize {
        match self {
            One(_) | Noise { has_stream: false } => 1,
            Two(_) | Noise { has_stream: true } => 2,
            Three(_) => 3,
        }
    }

    pub(super) fn apply(self, arguments: &[f64], seed: u64) -> f64 {
        match self {
            One(function) => function(arguments[0]),
            Two(function) => function(arguments[0], arguments[1]),
            Three(function) => function(arguments[0], arguments[1], arguments[2]),
            Noise { has_stream } => noise(arguments[0], if has_stream { arguments[1] } else { 0.0 }, seed),
        }
    }
}

pub(super) fn modulo(x: f64, y: f64) -> f64 {
    x - y * (x / y).floor()
}

// `f64::min` may return either zero, and hides NaN.
fn min(a: f64, b: f64) -> f64 {
    if b < a || b.is_nan() { b } else { a }
}

fn max(a: f64, b: f64) -> f64 {
    -min(-a, -b)
}

fn mix(a: f64, b: f64, share: f64) -> f64 {
    a + (b - a) * share
}

fn smoothstep(from: f64, to: f64, x: f64) -> f64 {
    let share = if from == to { f64::from(x >= to) } else { ((x - from) / (to - from)).clamp(0.0, 1.0) };
    share * share * (3.0 - 2.0 * share)
}

/// A cubic B-spline of random values at the whole numbers: C2, and between -1 and 1.
fn noise(x: f64, stream: f64, seed: u64) -> f64 {
    let cell = x.floor();
    let key = scramble(scramble(seed) ^ (stream + 0.0).to_bits());
    let [a, b, c, d] = [-1, 0, 1, 2].map(|offset| {
        let bits = scramble(key.wrapping_add((cell as i64).wrapping_add(offset) as u64));
        (bits >> 11) as f64 / (1u64 << 52) as f64 - 1.0
    });
    let u = x - cell;
    (a + 4.0 * b + c + u * (3.0 * (c - a) + u * (3.0 * (a - 2.0 * b + c) + u * (d - a + 3.0 * (b - c))))) / 6.0
}

/// The finaliser of MurmurHash3.
fn scramble(bits: u64) -> u64 {
    let multipliers = [0xff51_afd7_ed55_8ccd, 0xc4ce_b9fe_1a85_ec53];
    let bits = multipliers.into_iter().fold(!bits, |bits: u64, factor| (bits ^ bits >> 33).wrapping_mul(factor));
    bits ^ bits >> 33
}
