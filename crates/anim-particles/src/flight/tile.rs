//! A working copy of the particles that go through steps together.

use std::ops::Range;

use anim_math::simd::{HalfBlock, OCTET, Octet, OctetMask, Vec3Octet};
use bytemuck::{Pod, Zeroable};
use fearless_simd::prelude::*;

use super::linear::Propagator;
use super::touch::Scratch;
use crate::chunks::{Rows, first_of_octet};
use crate::forces::{NoiseCache, Phase};
use crate::particles::column::{COUNT, MASS, POSITION, RADIUS, SOLVER, VELOCITY};
use crate::plan::{Disturbance, Plan};

/// The most octets in a tile. What a step touches of so many fits in 32 kB.
pub(super) const OCTETS: usize = 48;

/// An octet each of x, y and z, and of their velocities.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct State(pub(super) [HalfBlock; 6]);

impl State {
    #[inline(always)]
    pub(super) fn load<S: Simd>(&self, simd: S) -> Phase<S> {
        let [x, y, z, vx, vy, vz] = &self.0;
        Phase {
            position: Vec3Octet::load_halves(simd, [x, y, z]),
            velocity: Vec3Octet::load_halves(simd, [vx, vy, vz]),
        }
    }

    #[inline(always)]
    pub(super) fn store<S: Simd>(&mut self, phase: Phase<S>) {
        let [x, y, z, vx, vy, vz] = &mut self.0;
        phase.position.store_halves([x, y, z]);
        phase.velocity.store_halves([vx, vy, vz]);
    }
}

/// Copies one lane. The bits are moved as an integer, of which more can be stored in a cycle.
#[inline(always)]
pub(super) fn copy_lane(from: &HalfBlock, from_lane: usize, to: &mut HalfBlock, to_lane: usize) {
    let from: &[u32; OCTET] = bytemuck::cast_ref(from);
    bytemuck::cast_mut::<_, [u32; OCTET]>(to)[to_lane % OCTET] = from[from_lane % OCTET];
}

/// Which lanes of a tile are awake.
#[derive(Clone, Copy, Debug, Zeroable)]
pub(super) struct Awake {
    /// -1 in each lane that is awake, and else 0.
    lanes: [Flags; OCTETS],
    /// A bit for each octet in which any lane is.
    octets: u64,
}

#[derive(Clone, Copy, Debug, Zeroable)]
#[repr(C, align(32))]
struct Flags([i32; OCTET]);

impl Awake {
    #[inline(always)]
    pub(super) fn get<S: Simd>(&self, simd: S, octet: usize) -> OctetMask<S> {
        OctetMask::from_slice(simd, &self.lanes[octet].0)
    }

    #[inline(always)]
    pub(super) fn set<S: Simd>(&mut self, octet: usize, lanes: OctetMask<S>) {
        lanes.store_slice(&mut self.lanes[octet].0);
        self.octets = self.octets & !(1 << octet) | u64::from(lanes.any_true()) << octet;
    }

    #[inline(always)]
    pub(super) fn is_empty(&self) -> bool {
        self.octets == 0
    }

    /// The octets in which any lane is awake.
    #[inline(always)]
    pub(super) fn octets(&self) -> impl Iterator<Item = usize> + use<> {
        let mut bits = self.octets;
        std::iter::from_fn(move || {
            let place = (bits != 0).then(|| bits.trailing_zeros() as usize);
            bits &= bits.wrapping_sub(1);
            place
        })
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Tile {
    /// How many particles it holds.
    pub(super) len: usize,
    /// The row of the first in its system, where they come from one run of rows.
    pub(super) first_row: usize,
    /// The states as they were loaded, and before a step and after it by turns. An octet that sleeps is the same in the
    /// last two.
    pub(super) loaded: [State; OCTETS],
    pub(super) states: [[State; OCTETS]; 2],
    /// Which of `states` is the latest.
    pub(super) latest: usize,
    pub(super) awake: Awake,
    pub(super) masses: [HalfBlock; OCTETS],
    pub(super) radii: [HalfBlock; OCTETS],
    /// The length of a newborn's first step.
    pub(super) seconds: [HalfBlock; OCTETS],
    /// The acceleration at the start of a step, by every force but the air's.
    pub(super) drives: [[HalfBlock; 3]; OCTETS],
    pub(super) propagators: [Propagator; OCTETS],
    /// The noise caches for the first two turbulences of each octet; empty until forces are not linear.
    pub(super) caches: Vec<[NoiseCache; 2]>,
    pub(super) scratch: Scratch,
}

impl Tile {
    /// It is too large for the stack of a function that recurses.
    #[inline(never)]
    pub(super) fn boxed() -> Box<Self> {
        let (loaded, states, awake, masses, radii, seconds) = Zeroable::zeroed();
        let (drives, propagators, scratch) = Zeroable::zeroed();
        let caches = Vec::new();
        Box::new(Self {
            len: 0,
            first_row: 0,
            loaded,
            states,
            latest: 0,
            awake,
            masses,
            radii,
            seconds,
            drives,
            propagators,
            caches,
            scratch,
        })
    }

    #[inline(always)]
    pub(super) fn octets(&self) -> usize {
        self.len.div_ceil(OCTET).min(OCTETS)
    }

    /// The lanes of an octet that hold a particle.
    #[inline(always)]
    pub(super) fn used<S: Simd>(&self, simd: S, octet: usize) -> OctetMask<S> {
        first_of_octet(simd, self.len - octet * OCTET)
    }

    /// Copies some `octets` of `rows`, unless they are all asleep and out of reach of `disturbance`. Returns whether it
    /// did. The solver's column is 1 for a particle that sleeps.
    #[inline(always)]
    pub(super) fn load<S: Simd>(
        &mut self,
        simd: S,
        rows: &Rows<'_, COUNT>,
        octets: Range<usize>,
        disturbance: Disturbance,
    ) -> bool {
        self.len = (octets.len() - 1) * OCTET + rows.used_in_octet(octets.end - 1);
        self.first_row = rows.first_row(0) + octets.start * OCTET;
        self.awake.octets = 0;
        let mut is_disturbed = false;
        for (own, octet) in octets.clone().enumerate() {
            let used = self.used(simd, own);
            self.awake.set(own, used & rows.halves(SOLVER)[octet].load(simd).simd_eq(0.0));
            if disturbance != Disturbance::Nowhere && !is_disturbed {
                let position = rows.load_octet(simd, POSITION, octet);
                let radius = rows.halves(RADIUS)[octet].load(simd);
                is_disturbed = (used & disturbance.reaches(simd, position, radius)).any_true();
            }
        }
        if self.awake.is_empty() && !is_disturbed {
            return false;
        }
        for (own, octet) in octets.enumerate() {
            self.loaded[own].store(Phase {
                position: rows.load_octet(simd, POSITION, octet),
                velocity: rows.load_octet(simd, VELOCITY, octet),
            });
            self.masses[own] = rows.halves(MASS)[octet];
            self.radii[own] = rows.halves(RADIUS)[octet];
        }
        true
    }

    /// Gives each particle only the part of the step that is after its birth.
    pub(super) fn start_at(&mut self, births: &[f64], plan: &Plan) {
        let seconds = bytemuck::cast_slice_mut::<HalfBlock, f32>(&mut self.seconds);
        seconds.fill(plan.seconds);
        seconds
            .iter_mut()
            .zip(&births[..self.len])
            .for_each(|(own, birth)| *own = ((plan.end - birth) as f32).max(1e-12));
    }

    /// Copies it back to `rows`, from octet `first`.
    #[inline(always)]
    pub(super) fn store<S: Simd>(&self, simd: S, rows: &mut Rows<'_, COUNT>, first: usize, may_sleep: bool) {
        let zero = Octet::splat(simd, 0.0);
        let asleep = Octet::splat(simd, if may_sleep { 1.0 } else { 0.0 });
        for own in 0..self.octets() {
            let phase = self.states[self.latest][own].load(simd);
            rows.store_octet(POSITION, first + own, phase.position);
            rows.store_octet(VELOCITY, first + own, phase.velocity);
            rows.halves_mut(SOLVER)[first + own].store(self.awake.get(simd, own).select(zero, asleep));
        }
    }

    /// Adds copies of the rows with these `places` in `columns`, which are those up to the radius.
    #[inline(always)]
    pub(super) fn gather(&mut self, columns: &[&mut [HalfBlock]; RADIUS + 1], places: &[u32]) {
        let len = columns[0].len();
        assert!(columns.iter().all(|column| column.len() == len));
        for (own, place) in (self.len..).zip(places.iter().map(|&place| place as usize)) {
            for (from, to) in columns.iter().zip(&mut self.loaded[own / OCTET].0) {
                copy_lane(&from[place / OCTET], place, to, own);
            }
            copy_lane(&columns[MASS][place / OCTET], place, &mut self.masses[own / OCTET], own);
            copy_lane(&columns[RADIUS][place / OCTET], place, &mut self.radii[own / OCTET], own);
        }
        self.len += places.len();
    }

    #[inline(always)]
    pub(super) fn wake_all<S: Simd>(&mut self, simd: S) {
        self.awake.octets = 0;
        for octet in 0..self.octets() {
            self.awake.set(octet, self.used(simd, octet));
        }
    }

    /// Copies it back to the rows that it was gathered from.
    #[inline(always)]
    pub(super) fn scatter(&self, rows: &mut Rows<'_, COUNT>, places: &[u32]) {
        let [x, y, z, vx, vy, vz, .., asleep] = &mut rows.columns;
        const { assert!(SOLVER == COUNT - 1) };
        let asleep: &mut [u32] = bytemuck::cast_slice_mut(asleep);
        let mut columns =
            [x, y, z, vx, vy, vz].map(|column| &mut bytemuck::cast_slice_mut::<_, u32>(column)[..asleep.len()]);
        for ((state, flags), places) in self.states[self.latest].iter().zip(&self.awake.lanes).zip(places.chunks(OCTET))
        {
            for (lane, place) in (0..OCTET).zip(places.iter().map(|&place| place as usize)) {
                asleep[place] = 1f32.to_bits() & !flags.0[lane] as u32;
                columns.iter_mut().zip(&state.0).for_each(|(column, own)| column[place] = own.0[lane].to_bits());
            }
        }
    }
}
