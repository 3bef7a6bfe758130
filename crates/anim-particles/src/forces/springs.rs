//! Springs between any particles.

use std::fmt;
use std::sync::Arc;

use anim_math::{Vec3, hash_bytes};

use super::mutual::Member;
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
    /// Of the ties that have no length of their own.
    pub length: f32,
    /// In N/m.
    pub stiffness: f32,
    /// Along each, in N s/m.
    pub damping: f32,
}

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
    /// At rest; none for the springs' own.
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

struct Indexed {
    /// Each particle that is tied, in order, with the number of its ties.
    ends: Vec<((SystemId, ParticleId), f32)>,
    /// By places in `ends`.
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
        Self(Arc::new(Indexed { ends, ties: indexed, digest: hash_bytes(format!("{ties:?}").as_bytes()) }))
    }
}

/// Short, but different for different lists.
impl fmt::Debug for Ties {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Ties({}, {:016x})", self.0.ties.len(), self.0.digest)
    }
}

impl Springs {
    /// For steps of `seconds`.
    pub(super) fn accelerate(&self, crowd: &[Member], seconds: f32, accelerations: &mut [Vec3]) {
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
            let (b, own) = (b.flatten(), &crowd[a]);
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
