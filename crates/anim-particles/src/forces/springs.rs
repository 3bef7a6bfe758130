//! Springs between any particles, by Hooke's law with a damper (Witkin and Baraff 2001):
//!
//! ```text
//! f = (k (|d| - L) + c u·n) n
//! ```
//!
//! `f` acts on one end and `-f` on the other. `d` runs to the other end, `n` is its direction, and `u` is that end's
//! relative velocity. `k`, `c` and `L` are the stiffness, the damping and the rest length. `k` and `c` are held to
//! what is stable in a step. On matter, which takes the force for a whole step, `d` is taken a step ahead, as `d + u dt`.

use std::fmt;
use std::sync::Arc;

use anim_math::{Content, Vec3};

use super::Member;
use crate::{ParticleId, SystemId};

/// Springs of one stiffness. They act only while both ends are alive, and in systems that the force affects.
///
/// A spring that is too stiff for the step is softened to the stiffest that is stable: about `m / (n dt²)`, where `m` is
/// the lighter end's mass and `n` the number of springs on it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Springs {
    /// What they join.
    pub ties: Ties,
    /// Where the ties that have only one particle end.
    pub point: Vec3,
    /// The rest length of the ties that have no length of their own.
    pub length: f32,
    /// The spring constant, in N/m.
    pub stiffness: f32,
    /// The damping along each spring, in N s/m.
    pub damping: f32,
}

anim_math::content!(struct Springs { ties, point, length, stiffness, damping });

impl Springs {
    /// Springs with no damping.
    pub fn new(ties: Ties, stiffness: f32) -> Self {
        Self { ties, point: Vec3::ZERO, length: 0.0, stiffness, damping: 0.0 }
    }
}

/// One of some [`Springs`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Tie {
    /// One end.
    pub from: (SystemId, ParticleId),
    /// The other; none for the springs' point.
    pub to: Option<(SystemId, ParticleId)>,
    /// Its length at rest; none for the springs' own.
    pub length: Option<f32>,
}

impl Tie {
    /// A spring from a particle to another, or to the springs' point. With no `length` it has the springs' own.
    pub const fn new(from: (SystemId, ParticleId), to: Option<(SystemId, ParticleId)>, length: Option<f32>) -> Self {
        Self { from, to, length }
    }
}

/// A list of [`Tie`]s that is cheap to copy from step to step.
#[derive(Clone)]
pub struct Ties(Arc<Indexed>);

impl Content for Ties {
    fn append_to(&self, bytes: &mut Vec<u8>) {
        self.0.digest.append_to(bytes);
    }
}

struct Indexed {
    /// Each particle that is tied, in order, with the number of its ties.
    ends: Vec<((SystemId, ParticleId), f32)>,
    /// The ties, by places in `ends`.
    ties: Vec<(usize, Option<usize>, Option<f32>)>,
    digest: u64,
}

impl Ties {
    /// Indexes a list.
    pub fn new(ties: &[Tie]) -> Self {
        let mut all: Vec<_> = ties.iter().flat_map(|tie| [Some(tie.from), tie.to]).flatten().collect();
        all.sort_unstable();
        let ends: Vec<_> = all.chunk_by(|a, b| a == b).map(|alike| (alike[0], alike.len() as f32)).collect();
        let place = |end: (SystemId, ParticleId)| ends.partition_point(|other| other.0 < end);
        let indexed = ties.iter().map(|tie| (place(tie.from), tie.to.map(place), tie.length)).collect();
        let digest = (&ends, &indexed).content_hash() as u64;
        Self(Arc::new(Indexed { ends, ties: indexed, digest }))
    }
}

/// Short, but different for different lists.
impl fmt::Debug for Ties {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Ties({}, {:016x})", self.0.ties.len(), self.0.digest)
    }
}

impl Springs {
    /// Writes the springs' accelerations, for steps of `seconds`.
    pub(crate) fn accelerate(&self, crowd: &[Member], seconds: f32, accelerations: &mut [Vec3]) {
        let Indexed { ends, ties, .. } = &*self.ties.0;
        let mut members = vec![None; ends.len()];
        for (index, member) in crowd.iter().enumerate() {
            if let Ok(place) = ends.binary_search_by_key(&(member.system, member.id), |end| end.0) {
                members[place] = Some(index);
            }
        }
        accelerations.fill(Vec3::ZERO);
        for &(from, to, length) in ties {
            let (Some(a), b @ (None | Some(Some(_)))) = (members[from], to.map(|to| members[to])) else { continue };
            let b = b.flatten();
            let own = &crowd[a];
            let (position, velocity, give) = b.zip(to).map_or((self.point, Vec3::ZERO, 0.0), |(b, to)| {
                (crowd[b].position, crowd[b].velocity, ends[to].1 / crowd[b].mass)
            });
            let most = 1.0 / ((give + ends[from].1 / own.mass) * seconds);
            // A pull that is held through substeps would gain energy, unless it is that of the step's end.
            let (lead, share) =
                if own.is_matter || b.is_some_and(|b| crowd[b].is_matter) { (seconds, 1.0) } else { (0.0, 2.0) };
            let (way, distance) = (position - own.position + (velocity - own.velocity) * lead).normalize_and_length();
            let stretch = self.stiffness.min(share * most / seconds) * (distance - length.unwrap_or(self.length));
            let pull = way * (stretch + self.damping.min(0.7 * most) * (velocity - own.velocity).dot(way));
            if distance > 0.0 {
                accelerations[a] += pull / own.mass;
                b.into_iter().for_each(|b| accelerations[b] -= pull / crowd[b].mass);
            }
        }
    }
}
