//! The lists of contacts, which are kept from step to step.
//!
//! The regions' pairs stay good while their spheres keep within a margin of where they were listed. A sphere that
//! strays, or is born, is *loose*: its pairs alone are found again for each segment, by `loose`. When loose spheres have
//! cost as much as sorting everything would, `rebuild` does that.

use anim_math::Vec3;
use anim_math::simd::{Octet, SimdLevel, Vec3Octet, max, min, set_bits};
use fearless_simd::prelude::*;

use super::batches::{Batches, Pages};
use super::history::History;
use super::motion_bounds::{Flow, MotionBounds};
use super::neighbours::{Finder, Neighbours};
use super::records::{Body, BodyOf, Path, PathOf};
use super::regions::Region;
use super::spheres::Spheres;
use super::walls::WallContact;
use crate::checkpoint::{Reader, Writer};
use crate::population::Population;

/// A sphere's margin, as a share of its radius.
pub(super) const MARGIN: f32 = 0.18;

/// A path is cut off at this many fat radii each way from its middle.
pub(super) const LONGEST_HALF_TRAVEL: f32 = 64.0;

/// What finding a loose sphere's pairs costs, in spheres of a rebuild.
const LOOSE_COST: usize = 10;

#[derive(Clone, Debug, Default)]
pub(super) struct Lists {
    /// The first `region_count` are in use; the others keep their memory.
    pub(super) regions: Vec<Region>,
    pub(super) region_count: usize,
    /// The pairs with a loose sphere. Its slots count from the first of all.
    pub(super) loose: Region,
    /// The walls of each chunk, block by block.
    pub(super) walls: Vec<Vec<WallContact>>,
    pub(super) pages: Pages,
    /// The path for which each sphere of the regions was listed.
    pub(super) paths: Vec<Path>,
    pub(super) neighbours: Neighbours,
    /// How far those spheres have moved together since.
    pub(super) drift: Vec3,
    /// The radius that a tenth of the spheres are below; never zero.
    pub(super) small_radius: f32,
    /// What loose spheres have cost since the last rebuild, in spheres of a rebuild.
    pub(super) debt: u64,
    pub(super) scratch: Scratch,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Scratch {
    pub(super) history: History,
    /// A number for each slot.
    pub(super) numbers: Vec<u32>,
    pub(super) wall_ends: Vec<u32>,
    pub(super) finder: Finder,
    pub(super) loose_slots: Vec<u32>,
    pub(super) loose_paths: Vec<Path>,
}

/// How spheres' paths are drawn for a segment.
#[derive(Clone, Copy)]
pub(super) struct Forecast {
    pub(super) half_seconds: f32,
    /// The velocity of the frame in which they are drawn.
    pub(super) frame_velocity: Vec3,
    pub(super) small_radius: f32,
}

impl Forecast {
    #[inline(always)]
    pub(super) fn center(&self, body: &Body) -> Vec3 {
        body.position + body.velocity * self.half_seconds
    }

    #[inline(always)]
    pub(super) fn path(&self, body: &Body) -> Path {
        let margin = MARGIN * body.radius.max(self.small_radius).min(3.0 * self.small_radius);
        let fat_radius = body.radius + margin;
        let half_travel = ((body.velocity - self.frame_velocity) * self.half_seconds)
            .clamp_length_max(LONGEST_HALF_TRAVEL * fat_radius);
        Path { center: self.center(body), fat_radius, half_travel, margin }
    }

    /// The same for eight bodies.
    #[inline(always)]
    pub(super) fn paths<S: Simd>(&self, simd: S, bodies: &BodyOf<Octet<S>>) -> PathOf<Octet<S>> {
        let small_radius = Octet::splat(simd, self.small_radius);
        let margin = min(max(bodies.radius, small_radius), small_radius * 3.0) * MARGIN;
        let fat_radius = bodies.radius + margin;
        let half_travel = (bodies.velocity - Vec3Octet::splat(simd, self.frame_velocity)) * self.half_seconds;
        PathOf {
            center: bodies.position + bodies.velocity * self.half_seconds,
            fat_radius,
            half_travel: half_travel.shortened(fat_radius * LONGEST_HALF_TRAVEL),
            margin,
        }
    }
}

/// All that the lists are made from, for a segment.
pub(super) struct Update<'a> {
    pub(super) level: SimdLevel,
    pub(super) spheres: &'a mut Spheres,
    pub(super) systems: &'a mut [Population],
    pub(super) flow: &'a Flow,
    pub(super) seconds: f32,
}

impl Lists {
    /// Makes them hold every pair that may touch in the segment.
    pub(super) fn update(&mut self, update: Update<'_>, bounds: &MotionBounds, has_rolling: bool) {
        if bounds.leaving == 0 && bounds.awake_loose == 0 && has_rolling == self.pages.has_rolling {
            return;
        }
        let whole = bounds.alive as u64;
        let cost = (LOOSE_COST * bounds.loose) as u64 + if bounds.leaving > 0 { whole / 32 } else { 0 };
        self.debt += cost;
        if 2 * cost > whole
            || self.debt > whole
            || has_rolling != self.pages.has_rolling
            || !self.relist_loose(update.level, update.spheres, update.flow, update.seconds)
        {
            self.rebuild(update, has_rolling);
        }
    }

    /// Leaves only a `share` of every kept force. Hard grains store no energy, but these would spring apart when their
    /// load went.
    pub(super) fn relieve(&mut self, spheres: &mut Spheres, share: f32) {
        for region in self.regions[..self.region_count].iter_mut().chain([&mut self.loose]) {
            for index in 0..region.batches.len() {
                let mut batch = region.batches.get(index);
                set_bits(*batch.live).for_each(|pair| batch.set_forces(pair, batch.forces(pair).times(share)));
            }
        }
        self.walls.iter_mut().flatten().for_each(|wall| wall.relieve(share));
        spheres
            .blocks
            .iter_mut()
            .flat_map(|block| &mut block.warm_start)
            .flat_map(|own| &mut own.0)
            .for_each(|own| *own *= share);
        spheres.rotors.iter_mut().for_each(|rotor| rotor.gain *= share);
    }

    pub(super) fn save(&self, writer: &mut Writer) {
        writer.value(self.drift.extend(self.small_radius).to_array());
        writer.value([self.debt, self.pages.has_rolling.into(), self.region_count as u64, self.walls.len() as u64]);
        writer.list(&self.paths);
        self.neighbours.save(writer);
        self.loose.batches.save(writer);
        for region in &self.regions[..self.region_count] {
            writer.value([region.slots.start, region.slots.end].map(|slot| slot as u64));
            region.batches.save(writer);
        }
        self.walls.iter().for_each(|walls| writer.list(walls));
    }

    pub(super) fn restored(reader: &mut Reader<'_>) -> Option<Self> {
        let [x, y, z, small_radius] = reader.value::<[f32; 4]>()?;
        let [debt, has_rolling, region_count, chunks] = reader.value::<[u64; 4]>()?;
        let mut lists =
            Self { drift: Vec3::new(x, y, z), small_radius, debt, paths: reader.list()?, ..Self::default() };
        lists.pages.has_rolling = has_rolling != 0;
        lists.neighbours = Neighbours::restored(reader)?;
        lists.loose.batches = Batches::restored(reader)?;
        for _ in 0..region_count {
            let [start, end] = reader.value::<[u64; 2]>()?.map(|slot| slot as usize);
            lists.regions.push(Region { slots: start..end, batches: Batches::restored(reader)?, waiting: Vec::new() });
        }
        lists.region_count = lists.regions.len();
        lists.walls = (0..chunks).map(|_| reader.list()).collect::<Option<_>>()?;
        Some(lists)
    }
}
