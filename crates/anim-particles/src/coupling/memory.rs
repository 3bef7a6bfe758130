//! What the coupling of one system carries from step to step.

use anim_math::Vec3;
use bytemuck::{Pod, Zeroable};

use crate::ParticleId;
use crate::checkpoint::{Reader, Writer};
use crate::population::Population;
use crate::vectors::VectorsMut;

/// A guess falls by this many times as much again as the force that it follows.
const UNLOADING: f32 = 2.0;

/// The share by which the load on a sleeping grain may change.
const FORBEARANCE: f32 = 0.3;

#[derive(Clone, Debug, Default)]
pub(super) struct Memory {
    /// In the order of their rows.
    pub(super) kept: Vec<Kept>,
    pub(super) strain: Strain,
}

/// The forces on one particle in its next trial.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Kept {
    id: ParticleId,
    /// Nonzero if it had a contact.
    has_contact: u64,
    pub(super) row: u32,
    /// That of its contacts, which is a guess and is taken back.
    pub(super) force: Vec3,
    /// The same as its own solver last had it, which for a grain that sleeps was some time ago.
    known: Vec3,
    /// That of a liquid round it, which is its due.
    pub(super) lift: Vec3,
}

/// How hard other things have lately pressed on woven matter.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Strain {
    /// The substeps in a second that it needs to bear that.
    pub(super) rate: f32,
    /// The sum of the forces' sizes, in newtons.
    pub(super) burden: f32,
    /// How fast it is pushing back what presses on it, in m/s.
    pub(super) recoil: f32,
}

impl Kept {
    pub(super) fn contact(id: ParticleId, row: u32, force: Vec3) -> Self {
        Self { id, row, has_contact: 1, force, known: force, lift: Vec3::ZERO }
    }

    pub(super) fn lift(id: ParticleId, row: u32, lift: Vec3) -> Self {
        Self { id, row, has_contact: 0, force: Vec3::ZERO, known: Vec3::ZERO, lift }
    }

    /// The next guess for a grain whose contacts have just given it `force`. A guess that lags behind a heavy body is a
    /// spring, which would throw the body back, so a load that falls is let go sooner.
    pub(super) fn unloaded_to(&self, force: Vec3) -> Vec3 {
        let fall = (self.force.length() / force.length() - 1.0).max(0.0);
        force * (1.0 - UNLOADING * fall).max(0.0)
    }

    /// The same for a grain that sleeps. It bears a little more or less without waking, or what rests on it would creep.
    pub(super) fn borne(self, force: Vec3) -> Self {
        Self {
            force: self.known + (force - self.known).clamp_length_max(FORBEARANCE * self.known.length()),
            lift: Vec3::ZERO,
            ..self
        }
    }

    /// That of a `row`, if it had a contact.
    pub(super) fn of(all: &[Self], row: u32) -> Option<&Self> {
        all.binary_search_by_key(&row, |kept| kept.row).ok().map(|place| &all[place]).filter(|own| own.has_contact != 0)
    }
}

impl Memory {
    /// Adds the kept forces to the system's accelerations. One whose particle has left its row is forgotten.
    pub(super) fn apply(&mut self, Population { particles, mutual, peak_load, .. }: &mut Population) {
        self.kept.retain(|kept| particles.ids().get(kept.row as usize) == Some(&kept.id));
        if !self.kept.is_empty() {
            mutual.resize(particles.len());
            let mut sums = VectorsMut::of(mutual, 0);
            for Kept { row, force, lift, .. } in &self.kept {
                let mass = particles.masses()[*row as usize];
                sums.add(*row as usize, (force + lift) / mass);
                *peak_load = peak_load.max(force.length() / mass);
            }
        }
    }

    /// Sorts the kept forces, and leaves one entry for each row.
    pub(super) fn tidy(&mut self) {
        self.kept.sort_by_key(|kept| kept.row);
        self.kept.dedup_by(|later, first| {
            let is_same = later.row == first.row;
            if is_same {
                first.lift += later.lift;
            }
            is_same
        });
    }

    pub(super) fn save(&self, writer: &mut Writer) {
        writer.list(&self.kept);
        writer.value(self.strain);
    }

    pub(super) fn restored(reader: &mut Reader<'_>) -> Option<Self> {
        Some(Self { kept: reader.list()?, strain: reader.value()? })
    }
}
