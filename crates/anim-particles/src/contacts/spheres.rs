//! The spheres of all colliding systems. Each has a slot, which it keeps until they are sorted again. A
//! block is an octet of slots.

use anim_math::Vec3;
use anim_math::simd::{HalfBlock, OCTET, Octet, OctetMask, Vec3Octet};
use bytemuck::{Pod, Zeroable};
use fearless_simd::{prelude::*, u32x8};

use super::records::{Body, Rotor};
use crate::checkpoint::{Reader, Writer};
use crate::pool::resize_gently;

/// Every list is a whole number of blocks long.
#[derive(Clone, Debug, Default)]
pub(super) struct Spheres {
    /// The slots that have been given out. Some may have been vacated since.
    pub(super) count: usize,
    pub(super) bodies: Vec<Body>,
    /// Empty unless a system spins.
    pub(super) rotors: Vec<Rotor>,
    pub(super) blocks: Vec<BlockState>,
    pub(super) status: Vec<Status>,
    pub(super) rest: Vec<Rest>,
    pub(super) knocks: Vec<Knock>,
    /// The index of each one's system.
    pub(super) owners: Vec<u32>,
}

/// What has happened to a sphere in this substep.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Knock {
    /// The last round in which it was knocked hard, counted from 1; else 0.
    pub(super) round: u8,
    /// When it was last struck, in 256ths of the substep; 0 if it has not been. Before then it was not where its
    /// velocity now says.
    pub(super) time: u8,
}

/// What only the passes over the spheres need of a block.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub(super) struct BlockState {
    /// The acceleration by forces.
    pub(super) external: [HalfBlock; 3],
    /// The acceleration by the forces that its contacts keep. During a substep `h`, the predicted velocity over `h`
    /// is taken off, so that adding the solved velocity over `h` brings it up to date.
    pub(super) warm_start: [HalfBlock; 3],
    /// The seconds for which it has been still.
    pub(super) still_for: HalfBlock,
    /// A projection of where it was when it became still.
    pub(super) still_at: HalfBlock,
}

/// Each mask has a bit for each lane of a block.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Status {
    pub(super) alive: u8,
    /// Those whose pairs are not in the regions' lists.
    pub(super) loose: u8,
    /// Those that have died or strayed, and whose pairs are still in those lists.
    pub(super) leaving: u8,
    /// Those that were deflected in this substep.
    pub(super) deflected: u8,
    /// Nonzero if the systems' rows are out of date.
    moved: u8,
}

/// Whether a block sleeps. Each flag has a byte to itself, so that a row of pairs can read and write those of its
/// spheres without waiting for one another.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Rest {
    asleep: u8,
    /// Nonzero if a contact may have changed its load.
    watched: u8,
}

impl Rest {
    #[inline(always)]
    pub(super) fn is_asleep(self) -> bool {
        self.asleep != 0
    }

    #[inline(always)]
    pub(super) fn set_asleep(&mut self, is_asleep: bool) {
        self.asleep = is_asleep.into();
    }

    #[inline(always)]
    pub(super) fn set_watched(&mut self, is_watched: bool) {
        self.watched = is_watched.into();
    }

    /// Whether it is awake or watched.
    #[inline(always)]
    pub(super) fn needs_work(self) -> bool {
        (self.asleep == 0) | (self.watched != 0)
    }

    /// How many of `blocks` sleep.
    #[inline(always)]
    pub(super) fn sleepers(blocks: &[Self]) -> usize {
        blocks.iter().map(|own| u32::from(own.asleep)).sum::<u32>() as usize
    }

    #[inline(always)]
    pub(super) fn any_need_work(blocks: &[Self]) -> bool {
        blocks.iter().fold(false, |any, own| any | own.needs_work())
    }
}

impl Status {
    /// A block that has just been filled with `count` spheres from anywhere.
    pub(super) fn sorted(count: usize) -> Self {
        Self { alive: ((1u32 << count) - 1) as u8, loose: 0, leaving: 0, deflected: 0, moved: 1 }
    }

    #[inline(always)]
    pub(super) fn has_moved(self) -> bool {
        self.moved != 0
    }

    #[inline(always)]
    pub(super) fn set_moved(&mut self, has_moved: bool) {
        self.moved = has_moved.into();
    }

    #[inline(always)]
    pub(super) fn alive_lanes<S: Simd>(self, simd: S) -> OctetMask<S> {
        OctetMask::from_bitmask(simd, self.alive.into())
    }
}

impl BlockState {
    #[inline(always)]
    pub(super) fn external<S: Simd>(&self, simd: S) -> Vec3Octet<S> {
        Vec3Octet::load_halves(simd, [&self.external[0], &self.external[1], &self.external[2]])
    }

    #[inline(always)]
    pub(super) fn set_external<S: Simd>(&mut self, acceleration: Vec3Octet<S>) {
        let [x, y, z] = &mut self.external;
        acceleration.store_halves([x, y, z]);
    }

    #[inline(always)]
    pub(super) fn warm_start<S: Simd>(&self, simd: S) -> Vec3Octet<S> {
        Vec3Octet::load_halves(simd, [&self.warm_start[0], &self.warm_start[1], &self.warm_start[2]])
    }

    #[inline(always)]
    pub(super) fn set_warm_start<S: Simd>(&mut self, acceleration: Vec3Octet<S>) {
        let [x, y, z] = &mut self.warm_start;
        acceleration.store_halves([x, y, z]);
    }

    /// Starts the wait for sleep again in some lanes.
    #[inline(always)]
    pub(super) fn stir<S: Simd>(&mut self, simd: S, lanes: OctetMask<S>) {
        self.still_for.store_where(lanes, Octet::splat(simd, 0.0));
    }
}

/// What fills a slot that no sphere has.
pub(super) const VACANT: Body = Body { position: Vec3::ZERO, radius: 0.0, velocity: Vec3::ZERO, inverse_mass: 1.0 };

impl Spheres {
    /// New slots are vacant.
    pub(super) fn resize(&mut self, count: usize, spins: bool) {
        let blocks = count.div_ceil(OCTET);
        resize_gently(&mut self.bodies, blocks * OCTET, VACANT);
        resize_gently(&mut self.rotors, if spins { blocks * OCTET } else { 0 }, Rotor::default());
        resize_gently(&mut self.blocks, blocks, BlockState::default());
        resize_gently(&mut self.status, blocks, Status::default());
        resize_gently(&mut self.rest, blocks, Rest::default());
        resize_gently(&mut self.knocks, blocks * OCTET, Knock::default());
        resize_gently(&mut self.owners, blocks * OCTET, 0);
        self.count = count;
    }

    pub(super) fn spins(&self) -> bool {
        !self.rotors.is_empty()
    }

    #[inline(always)]
    pub(super) fn is_alive(&self, slot: usize) -> bool {
        self.status[slot / OCTET].alive >> (slot % OCTET) & 1 == 1
    }

    pub(super) fn all(&mut self) -> Span<'_> {
        let Self { bodies, rotors, blocks, status, rest, knocks, owners, .. } = self;
        Span { first: 0, bodies, rotors, blocks, status, rest, knocks, owners }
    }

    pub(super) fn save(&self, writer: &mut Writer) {
        writer.value(self.count as u64);
        writer.list(&self.bodies);
        writer.list(&self.rotors);
        writer.list(&self.blocks);
        writer.list(&self.status);
        writer.list(&self.rest);
        writer.list(&self.owners);
    }

    pub(super) fn restored(reader: &mut Reader<'_>) -> Option<Self> {
        let count = reader.value::<u64>()? as usize;
        let bodies: Vec<Body> = reader.list()?;
        let knocks = vec![Knock::default(); bodies.len()];
        Some(Self {
            count,
            bodies,
            rotors: reader.list()?,
            blocks: reader.list()?,
            status: reader.list()?,
            rest: reader.list()?,
            owners: reader.list()?,
            knocks,
        })
    }
}

/// A run of whole blocks of [`Spheres`], for one thread. Slots count from its start.
pub(super) struct Span<'a> {
    /// Its first slot among all.
    pub(super) first: usize,
    pub(super) bodies: &'a mut [Body],
    pub(super) rotors: &'a mut [Rotor],
    pub(super) blocks: &'a mut [BlockState],
    pub(super) status: &'a mut [Status],
    pub(super) rest: &'a mut [Rest],
    pub(super) knocks: &'a mut [Knock],
    pub(super) owners: &'a [u32],
}

/// Something for each of a run of slots.
pub(super) trait Split: Sized + Send {
    /// `slots` is a whole number of blocks.
    fn split(self, slots: usize) -> (Self, Self);
}

impl Split for Span<'_> {
    fn split(self, slots: usize) -> (Self, Self) {
        debug_assert!(slots.is_multiple_of(OCTET));
        let bodies = self.bodies.split_at_mut(slots);
        let rotors = self.rotors.split_at_mut(slots.min(self.rotors.len()));
        let blocks = self.blocks.split_at_mut(slots / OCTET);
        let status = self.status.split_at_mut(slots / OCTET);
        let rest = self.rest.split_at_mut(slots / OCTET);
        let knocks = self.knocks.split_at_mut(slots);
        let owners = self.owners.split_at(slots);
        let first = self.first;
        (
            Self {
                first,
                bodies: bodies.0,
                rotors: rotors.0,
                blocks: blocks.0,
                status: status.0,
                rest: rest.0,
                knocks: knocks.0,
                owners: owners.0,
            },
            Self {
                first: first + slots,
                bodies: bodies.1,
                rotors: rotors.1,
                blocks: blocks.1,
                status: status.1,
                rest: rest.1,
                knocks: knocks.1,
                owners: owners.1,
            },
        )
    }
}

impl Span<'_> {
    /// Changes the acceleration that a sphere is expected to have from its contacts.
    #[inline(always)]
    pub(super) fn add_warm_start(&mut self, slot: usize, acceleration: Vec3) {
        for (column, own) in self.blocks[slot / OCTET].warm_start.iter_mut().zip(acceleration.to_array()) {
            column.0[slot % OCTET] += own;
        }
    }

    /// Starts a kept `force` on a sphere, or with the opposite sign ends it.
    #[inline(always)]
    pub(super) fn add_force(&mut self, slot: usize, force: Vec3) {
        self.add_warm_start(slot, force * self.bodies[slot].inverse_mass);
    }

    /// A sphere that has none cannot turn.
    #[inline(always)]
    pub(super) fn rotor(&self, slot: usize) -> Rotor {
        self.rotors.get(slot).copied().unwrap_or_default()
    }

    /// The living lanes of a block that belong to a system.
    #[inline(always)]
    pub(super) fn lanes_of<S: Simd>(&self, simd: S, block: usize, system: u32) -> OctetMask<S> {
        let owners = u32x8::from_slice(simd, &self.owners[block * OCTET..][..OCTET]);
        owners.simd_eq(system) & self.status[block].alive_lanes(simd)
    }
}
