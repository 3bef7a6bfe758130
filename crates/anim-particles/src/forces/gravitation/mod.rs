//! Mutual gravitation with Plummer's softening (Aarseth 1963), summed exactly or by a tree (Barnes and Hut 1986):
//!
//! ```text
//! a[i] = G sum(m[j] r / (|r|² + ε²)^1.5),  with r = x[j] - x[i]
//! ```
//!
//! `G` is the gravitational constant, and `ε` the softening length.
//!
//! | file | its part |
//! |---|---|
//! | `all_pairs` | the exact sum |
//! | `tree` | sorts bodies into cells, and sums up each cell |
//! | `walk` | chooses the cells and bodies that pull on a group, and how coarse they may be |
//! | `pull` | what those add up to |

mod all_pairs;
mod pull;
mod tree;
mod walk;

use anim_math::simd::SimdLevel;
use anim_math::{Bounds, Vec3};

use super::Member;
use all_pairs::AllPairs;
use tree::Tree;

/// `a_i = g sum m_j r / (|r|² + softening²)^1.5`, over all the particles that it affects.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Gravitation {
    /// The gravitational constant, in m³/(kg s²).
    pub g: f32,
    /// Within about this distance, the pull fades to nothing.
    pub softening: f32,
    /// How the sum is taken.
    pub method: GravitationMethod,
}

anim_math::content!(struct Gravitation { g, softening, method });

impl Gravitation {
    /// Gravitation by whichever method is quicker.
    pub fn new(g: f32, softening: f32) -> Self {
        Self { g, softening, method: GravitationMethod::Auto }
    }

    /// The same by a given method.
    pub fn by(self, method: GravitationMethod) -> Self {
        Self { method, ..self }
    }
}

/// How [`Gravitation`] is summed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum GravitationMethod {
    /// All pairs up to 4,000 particles, and the tree above that.
    #[default]
    Auto,
    /// All pairs: exact, in O(n²).
    Direct,
    /// Distant groups count as one body: a median error below 0.5%, in O(n log n).
    Tree,
}

anim_math::content!(
    enum GravitationMethod {
        Auto,
        Direct,
        Tree,
    }
);

/// `Auto` uses the tree for more bodies than this.
const MOST_FOR_ALL_PAIRS: usize = 4000;

/// Stands in for a softening of zero. With masses of at most 1, a body's pull on itself is then zero and not NaN.
const LEAST_SOFTENING: f32 = 1e-10;

/// A particle, with its mass as a share of the heaviest's.
#[derive(Clone, Copy, Debug, Default)]
struct Body {
    position: Vec3,
    mass: f32,
    /// Its place in the crowd.
    member: u32,
}

/// Working memory only.
#[derive(Clone, Debug, Default)]
pub(crate) struct GravitationSolver {
    bodies: Vec<Body>,
    /// The acceleration of each of `bodies`, for a `g` of 1.
    pulls: Vec<Vec3>,
    all_pairs: AllPairs,
    tree: Tree,
}

impl GravitationSolver {
    pub(crate) fn accelerate(
        &mut self,
        level: SimdLevel,
        law: &Gravitation,
        crowd: &[Member],
        accelerations: &mut [Vec3],
    ) {
        if crowd.is_empty() {
            return;
        }
        let heaviest = crowd.iter().fold(0.0, |most, member| if member.mass > most { member.mass } else { most });
        let scale = length_scale(crowd);
        let body = |(member, &Member { position, mass, .. })| Body {
            position: position * scale,
            mass: mass / heaviest,
            member,
        };
        self.bodies.clear();
        self.bodies.extend((0..).zip(crowd).map(body));
        self.pulls.resize(crowd.len(), Vec3::ZERO);

        let softening = (law.softening.abs() * scale).max(LEAST_SOFTENING);
        let uses_tree = match law.method {
            GravitationMethod::Auto => crowd.len() > MOST_FOR_ALL_PAIRS,
            GravitationMethod::Direct => false,
            GravitationMethod::Tree => true,
        };
        if uses_tree {
            let cells = self.tree.build(&mut self.bodies);
            walk::accelerate(level, cells, &self.bodies, softening * softening, &mut self.pulls);
        } else {
            self.all_pairs.accelerate(level, &self.bodies, softening * softening, &mut self.pulls);
        }
        let factor = (f64::from(law.g) * f64::from(heaviest) * f64::from(scale * scale)) as f32;
        for (body, &pull) in self.bodies.iter().zip(&self.pulls) {
            accelerations[body.member as usize] = pull * factor;
        }
    }
}

/// A power of two that keeps the cube of an astronomical distance within the range of `f32`.
fn length_scale(crowd: &[Member]) -> f32 {
    let size = Bounds::around(crowd.iter().map(|member| member.position)).size().max_element();
    libm::scalbnf(1.0, 20 - libm::ilogbf(size).clamp(20, 80))
}
