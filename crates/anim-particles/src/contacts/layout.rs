//! The order of the spheres and the packing of their pairs: all that the solver carries from substep to substep.

use anim_math::Block;
use anim_math::simd::{LANES, SimdLevel};
use fearless_simd::dispatch;

use super::batches::{BATCH_PAIRS, Batch, Pages};
use super::bodies::Bodies;
use super::pairs::{self, Substep};
use super::rebuild::Scratch;
use super::regions::{Region, every_other};
use super::survey::Survey;
use crate::checkpoint::{Reader, Writer};

#[derive(Clone, Debug, Default)]
pub(super) struct Layout {
    /// The first `region_count` are in use; the others keep their memory.
    pub(super) regions: Vec<Region>,
    pub(super) region_count: usize,
    pub(super) spare_pages: Pages,
    /// The index of the system in each slot.
    pub(super) owners: Vec<u32>,
    /// Of the small spheres.
    pub(super) radius: f32,
    /// In radii.
    pub(super) skin: f32,
    /// What the last pass over the pairs returned.
    pub(super) squeeze: f32,
    /// The substeps to a step that recent squeezes have called for.
    pub(super) caution: f32,
    /// The substeps since pairs were found.
    pub(super) age: u32,
    pub(super) arena: Arena,
    pub(super) scratch: Scratch,
}

/// Eleven numbers for each sphere. They are its body and its kick in a substep, and working memory in a rebuild.
#[derive(Clone, Debug, Default)]
pub(super) struct Arena(Vec<Block>);

impl Arena {
    const COLUMNS: usize = 11;

    /// Makes room for `spheres` and a block of padding in each column. The contents are then arbitrary.
    pub(super) fn make_room(&mut self, spheres: usize) {
        let blocks = (spheres.div_ceil(LANES) + 1) * Self::COLUMNS;
        if self.0.len() < blocks {
            let slack = if self.0.is_empty() { 0 } else { spheres / LANES / 8 * Self::COLUMNS };
            self.0 = Vec::new();
            self.0 = bytemuck::zeroed_vec(blocks + slack);
        }
    }

    /// Its columns, in runs of the given lengths.
    pub(super) fn split<const N: usize>(&mut self, columns: [usize; N]) -> [&mut [Block]; N] {
        let (blocks, mut rest) = (self.0.len() / Self::COLUMNS, &mut self.0[..]);
        columns.map(|count| rest.split_off_mut(..count * blocks).unwrap_or_default())
    }

    fn bodies<'a>(&'a mut self, owners: &'a [u32]) -> Bodies<'a> {
        let [records, kicks] = self.split([8, 3]);
        let (records, kicks) = (bytemuck::cast_slice_mut(records), bytemuck::cast_slice_mut(kicks));
        Bodies { records: &mut records[..owners.len()], kicks: &mut kicks[..owners.len()], owners }
    }
}

impl Layout {
    pub(super) fn bodies_mut(&mut self) -> Bodies<'_> {
        self.arena.bodies(&self.owners)
    }

    /// Whether pairs must be found again before a substep. One that is missed sinks in by at most a radius along
    /// an axis, and half as much again along a diagonal.
    pub(super) fn is_stale(&self, survey: &Survey, seconds: f32) -> bool {
        let (skin, drift) = (self.skin * self.radius, survey.drift());
        let on_a_diagonal = (survey.displacements.size() + survey.velocities.size() * seconds).length();
        let will_sink =
            drift + survey.speed() * seconds > skin + self.radius || on_a_diagonal > skin + 1.5 * self.radius;
        drift > skin || (drift > 0.0 && will_sink)
    }

    pub(super) fn solve(&mut self, level: SimdLevel, substep: &Substep<'_>) {
        self.age = self.age.saturating_add(1);
        let task = |region: &mut Region, bodies: Bodies<'_>| dispatch!(level.token(), simd => pairs::solve(simd, substep, &mut region.batches, bodies));
        let mut pass = |parity| {
            every_other(&mut self.regions[..self.region_count], parity, self.arena.bodies(&self.owners), &task)
        };
        self.squeeze = pass(0).max(pass(1));
    }

    pub(super) fn save(&self, writer: &mut Writer) {
        writer.value([self.radius, self.skin, self.squeeze, self.caution]);
        writer.value(self.age);
        writer.list(&self.owners);
        writer.value(self.region_count as u64);
        for region in &self.regions[..self.region_count] {
            writer.value([region.slots.end, region.batches.iter().count()].map(|number| number as u64));
            for (batch, len) in region.batches.iter() {
                writer.value(len as u32);
                writer.value(*batch);
            }
        }
    }

    pub(super) fn restored(reader: &mut Reader<'_>) -> Option<Self> {
        let ([radius, skin, squeeze, caution], age, owners) =
            (reader.value::<[f32; 4]>()?, reader.value()?, reader.list::<u32>()?);
        let mut layout = Self { owners, radius, skin, squeeze, caution, age, ..Self::default() };
        layout.arena.make_room(layout.owners.len());
        for _ in 0..reader.value::<u64>()? {
            let ([end, count], start) =
                (reader.value::<[u64; 2]>()?, layout.regions.last().map_or(0, |last| last.slots.end));
            let mut region = Region { slots: start..end as usize, ..Region::default() };
            for _ in 0..count {
                let len = reader.value::<u32>()? as usize;
                region.batches.push(&reader.value::<Batch>()?, len.min(BATCH_PAIRS), &layout.spare_pages);
            }
            layout.regions.push(region);
        }
        Some(Self { region_count: layout.regions.len(), ..layout })
    }
}
