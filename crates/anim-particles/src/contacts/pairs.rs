//! One pass over a list of pairs, eight at a time. `law` has the equations, and the same for a single contact.

use anim_math::Vec3;
use anim_math::simd::{OCTET, Octet, OctetMask, Vec3Octet, max, min, set_bits};
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::batches::{Batch, Batches, ROWS, RowSpheres};
use super::impacts::{self, HARD_KNOCK};
use super::law::TINY;
use super::records::{BodyOf, RotorOf, Row as _};
use super::spheres::{Rest, Span};
use super::substeps::{Strain, Substep};

/// Overlap up to this share of the smaller radius is never corrected, so that a pile comes to rest.
const SLOP: f32 = 0.002;

/// A kept force acts as a spring, and its pair overlaps by about this share of the deflection `P h / m`. Correcting that
/// would lift a pile at every squeeze, and so keep it shaking.
const ELASTIC_SHARE: f32 = 0.7;

/// Overlap beyond this share of the smaller radius is corrected whatever the force.
const MOST_DEFLECTION: f32 = 0.04;

/// A force that changes by more than this share in a substep is a blow, not a load.
const STEADY: f32 = 0.03;

/// The share of a blow's deflection that counts. It is over before the spheres have sunk that far, and a few blows
/// should not shorten every sphere's substeps.
const BLOW: f32 = 0.25;

/// Up to this ratio of masses, the force of a pair follows its load closely.
const EASY_MASS_RATIO: f32 = 16.0;

/// The share of the rest that is removed in a substep.
const CORRECTION_SHARE: f32 = 0.3;

/// The fastest that overlap is removed, in m/s.
const CORRECTION_SPEED: f32 = 0.5;

/// What is known of a row of pairs, from one stage to the next.
#[derive(Clone, Copy)]
struct Row<S: Simd> {
    /// Its place in its batch.
    index: usize,
    first: BodyOf<Octet<S>>,
    second: BodyOf<Octet<S>>,
    rotors: [RotorOf<Octet<S>>; 2],
    distance: Octet<S>,
    inverse_distance: Octet<S>,
    /// The effective masses along the normal and across it.
    mass: Octet<S>,
    sliding_mass: Octet<S>,
    normal: Vec3Octet<S>,
    normal_impulse: Octet<S>,
    friction_limit: Octet<S>,
    /// The impulse that would stop the pair sliding, and its length.
    sticking: Vec3Octet<S>,
    sticking_length: Octet<S>,
    /// How far the two are to be moved apart, times the effective mass.
    correction: Octet<S>,
}

/// A [`Strain`] in the making.
struct Sums<S: Simd> {
    loaded: u32,
    deflection: Octet<S>,
    deepest: Octet<S>,
}

/// A bit for each pair that needs more than this pass.
#[derive(Default)]
struct Exceptions {
    strikes: u32,
    hard_knocks: u32,
}

/// Solves the rows of `batches` in which a sphere is awake. Those that sleep in such a row may be pushed, and are
/// watched.
pub(super) fn solve<S: Simd>(simd: S, substep: &Substep<'_>, batches: &mut Batches, span: Span<'_>) -> Strain {
    if span.rotors.is_empty() {
        pass::<S, false>(simd, substep, batches, span)
    } else {
        pass::<S, true>(simd, substep, batches, span)
    }
}

/// A pair is a long chain of operations that wait for each other. So each stage is a loop over a batch's rows, and
/// ends with the square roots and divisions that the next one needs.
#[simd]
fn pass<S: Simd, const SPINS: bool>(
    simd: S,
    substep: &Substep<'_>,
    batches: &mut Batches,
    mut span: Span<'_>,
) -> Strain {
    let mut strain = Strain::default();
    let sleepers = if substep.has_sleepers { Rest::sleepers(span.rest) } else { 0 };
    if sleepers == span.rest.len() {
        return strain;
    }
    let zero = Octet::splat(simd, 0.0);
    let mut sums = Sums { loaded: 0, deflection: zero, deepest: zero };
    let mut rows = [Row::zero(simd); ROWS];
    for index in 0..batches.len() {
        let mut batch = batches.get(index);
        let mut count = 0;
        for index in 0..batch.rows().min(ROWS) {
            let slots = batch.pairs.row(index);
            let asleep = if sleepers == 0 { 0 } else { count_asleep(slots, &span) };
            if asleep < 2 * OCTET && rows[count % ROWS].gather::<SPINS>(simd, substep.seconds, &span, &batch, index) {
                count += 1;
                if asleep > 0 {
                    slots.iter().for_each(|slots| {
                        slots.iter().for_each(|&slot| span.rest[slot as usize / OCTET].set_watched(true))
                    });
                }
            }
        }
        if count == 0 {
            continue;
        }
        let rows = &mut rows[..count.min(ROWS)];
        let mut exceptions = Exceptions::default();
        for row in rows.iter_mut() {
            row.find_normal(span.first, batch.pairs.row(row.index % ROWS));
        }
        for row in rows.iter_mut() {
            row.press::<SPINS>(substep, &span, &batch, row.index % ROWS, &mut sums, &mut exceptions);
        }
        for row in rows.iter() {
            row.apply::<SPINS>(substep, &mut span, &mut batch, row.index % ROWS);
        }
        for pair in set_bits(exceptions.hard_knocks & !exceptions.strikes & *batch.live) {
            batch.pairs.slots(pair).into_iter().for_each(|slot| span.knocks[slot].round = 1);
            strain.hard_knocks += 1;
        }
        for pair in set_bits(exceptions.strikes & *batch.live) {
            impacts::strike(substep, &mut batch, pair, &mut span, 1, &mut strain);
        }
    }
    Strain {
        loaded: sums.loaded,
        deflection: sums.deflection.to_array().iter().sum(),
        deepest: sums.deepest.reduce_max(),
        ..strain
    }
}

#[inline(always)]
fn count_asleep([firsts, seconds]: RowSpheres<'_>, span: &Span<'_>) -> usize {
    let mut count = 0;
    for &slot in firsts.iter().chain(seconds) {
        count += usize::from(span.rest[slot as usize / OCTET].is_asleep());
    }
    count
}

impl<S: Simd> Row<S> {
    #[inline(always)]
    fn zero(simd: S) -> Self {
        let body = BodyOf::zero(simd);
        let (zero, vector) = (body.radius, body.position);
        Self {
            index: 0,
            first: body,
            second: body,
            rotors: [RotorOf::zero(simd); 2],
            distance: zero,
            inverse_distance: zero,
            mass: zero,
            sliding_mass: zero,
            normal: vector,
            normal_impulse: zero,
            friction_limit: zero,
            sticking: vector,
            sticking_length: zero,
            correction: zero,
        }
    }

    /// Returns whether any pair keeps a force, overlaps or is about to touch. If not, there is nothing more to do.
    #[inline(always)]
    fn gather<const SPINS: bool>(
        &mut self,
        simd: S,
        seconds: f32,
        span: &Span<'_>,
        batch: &Batch<'_>,
        index: usize,
    ) -> bool {
        let slots = batch.pairs.row(index);
        let first = BodyOf::gather(simd, span.bodies, slots[0]);
        let second = BodyOf::gather(simd, span.bodies, slots[1]);
        let apart = second.position - first.position;
        let squared = apart.dot(apart);
        let force = batch.pairs.force.row(simd, index);
        if (force.x.abs() + force.y.abs() + force.z.abs()).simd_eq(0.0).all_true() {
            let zero = Octet::splat(simd, 0.0);
            // This is the distance now, times the least that it will be along the present normal.
            let ahead = max(squared + min(apart.dot(second.velocity - first.velocity) * seconds, zero), zero);
            let reach = first.radius + second.radius;
            if (ahead * ahead).simd_gt(reach * reach * squared).all_true() {
                return false;
            }
        }
        let one = Octet::splat(simd, 1.0);
        self.index = index;
        self.first = first;
        self.second = second;
        self.distance = squared.sqrt();
        let inverse_mass = self.first.inverse_mass + self.second.inverse_mass;
        self.mass = one / inverse_mass;
        if SPINS {
            self.rotors = [RotorOf::gather(simd, span.rotors, slots[0]), RotorOf::gather(simd, span.rotors, slots[1])];
            self.sliding_mass = one / (inverse_mass + (self.rotors[0].mobility + self.rotors[1].mobility));
        }
        true
    }

    #[inline(always)]
    fn find_normal(&mut self, first_slot: usize, [firsts, seconds]: RowSpheres<'_>) {
        let one = Octet::splat(self.mass.simd, 1.0);
        self.inverse_distance = one / self.distance;
        self.normal = (self.second.position - self.first.position) * self.inverse_distance;
        for lane in set_bits(self.distance.simd_lt(1e-15).to_bitmask() as u32) {
            self.inverse_distance[lane] = 0.0;
            (self.normal.x[lane], self.normal.y[lane], self.normal.z[lane]) =
                any_direction(first_slot as u32 + firsts[lane], first_slot as u32 + seconds[lane]).into();
        }
    }

    /// Finds the impulse that would stop each pair, less what lets it close its gap.
    #[inline(always)]
    fn press<const SPINS: bool>(
        &mut self,
        substep: &Substep<'_>,
        span: &Span<'_>,
        batch: &Batch<'_>,
        row: usize,
        sums: &mut Sums<S>,
        exceptions: &mut Exceptions,
    ) {
        let Self { first, second, normal, mass, .. } = *self;
        let simd = mass.simd;
        let seconds = substep.seconds;
        let zero = Octet::splat(simd, 0.0);
        let mut relative = second.velocity - first.velocity;
        let closing = -relative.dot(normal);
        let gap = self.distance - (first.radius + second.radius);
        let old = batch.pairs.force.row(simd, row) * seconds;
        let old_normal = old.dot(normal);
        let excess = closing - max(gap, zero) * (1.0 / seconds);
        let normal_impulse = max(old_normal + excess * mass, zero);

        let live = OctetMask::from_bitmask(simd, u64::from(*batch.live >> (row * OCTET) & 0xff));
        let is_strike = old_normal.simd_eq(zero) & excess.simd_gt(zero) & closing.simd_gt(substep.resting_speed);
        self.normal_impulse = (live & !is_strike).select(normal_impulse, zero);
        self.friction_limit =
            substep.coefficient(simd, span, batch.pairs.row(row), |own| own.friction) * self.normal_impulse;
        self.sticking = if SPINS {
            relative -= (self.rotors[0].rim_velocity + self.rotors[1].rim_velocity).cross(normal);
            old - relative * self.sliding_mass - normal * (old_normal + closing * self.sliding_mass)
        } else {
            old - relative * mass - normal * (old_normal + closing * mass)
        };
        self.sticking_length = self.sticking.length();

        let smaller = min(first.radius, second.radius);
        let deflection = self.normal_impulse * (first.inverse_mass + second.inverse_mass) * seconds;
        let overlap = -gap - smaller * SLOP - min(deflection * ELASTIC_SHARE, smaller * MOST_DEFLECTION);
        let correction = min(max(overlap * CORRECTION_SHARE, zero), zero + CORRECTION_SPEED * seconds) * mass;
        self.correction = live.select(correction, zero);

        let is_steady = (self.normal_impulse - old_normal).abs().simd_le(self.normal_impulse * STEADY);
        let mut expected = deflection;
        let mut lasting = is_steady.select(deflection, deflection * BLOW);
        let inverse_mass = first.inverse_mass + second.inverse_mass;
        let heavier = min(first.inverse_mass, second.inverse_mass);
        let is_lopsided = inverse_mass.simd_gt(heavier * EASY_MASS_RATIO) & deflection.simd_gt(zero);
        if is_lopsided.any_true() {
            // A pair is only as stiff as its lighter sphere, and the heavier would sink in before its force had built
            // up.
            let weight = inverse_mass / heavier * (0.5 * substep.resting_speed * seconds);
            expected = max(is_lopsided.select(weight, zero), expected);
            lasting = is_lopsided.select(expected, lasting);
        }
        let per_radius = (zero + 1.0) / max(smaller, zero + substep.least_radius);
        let share = expected * per_radius;
        sums.loaded += (share.simd_gt(zero).to_bitmask() as u32).count_ones();
        sums.deflection += share;
        sums.deepest = max(lasting * per_radius, sums.deepest);
        exceptions.strikes |= (is_strike.to_bitmask() as u32) << (row * OCTET);
        exceptions.hard_knocks |=
            (excess.simd_gt(smaller * (HARD_KNOCK / seconds)).to_bitmask() as u32) << (row * OCTET);
    }

    /// Gives the spheres the change in impulse, moves them apart, and keeps the new force.
    #[inline(always)]
    fn apply<const SPINS: bool>(&self, substep: &Substep<'_>, span: &mut Span<'_>, batch: &mut Batch<'_>, row: usize) {
        let Self { mut first, mut second, normal, .. } = *self;
        let simd = self.mass.simd;
        let seconds = substep.seconds;
        // Where there is neither friction nor sliding the share is NaN, and the minimum is 1.
        let share = min(self.friction_limit / self.sticking_length, Octet::splat(simd, 1.0));
        let impulse = normal * self.normal_impulse + self.sticking * share;
        let change = impulse - batch.pairs.force.row(simd, row) * seconds;
        batch.pairs.force.set_row(row, impulse * (1.0 / seconds));
        let [firsts, seconds] = batch.pairs.row(row);
        first.velocity -= change * first.inverse_mass;
        second.velocity += change * second.inverse_mass;
        first.scatter_half::<1>(simd, span.bodies, firsts);
        second.scatter_half::<1>(simd, span.bodies, seconds);
        if self.correction.simd_gt(0.0).any_true() {
            let correction = normal * self.correction;
            first.position -= correction * first.inverse_mass;
            second.position += correction * second.inverse_mass;
            first.scatter_half::<0>(simd, span.bodies, firsts);
            second.scatter_half::<0>(simd, span.bodies, seconds);
        }
        if SPINS {
            self.turn(substep, span, batch, row, [impulse, change]);
        }
    }

    /// Gives the spheres the torque of the friction, and then resists their rolling.
    #[inline(always)]
    fn turn(
        &self,
        substep: &Substep<'_>,
        span: &mut Span<'_>,
        batch: &mut Batch<'_>,
        row: usize,
        [impulse, change]: [Vec3Octet<S>; 2],
    ) {
        let simd = self.mass.simd;
        let [mut first, mut second] = self.rotors;
        let whole = impulse.cross(self.normal);
        // The kept force's torque was predicted about the last substep's normal.
        let turned = (self.second.velocity - self.first.velocity) * (self.inverse_distance * substep.seconds);
        let turn = (change - turned * (impulse - change).dot(self.normal)).cross(self.normal);
        first.rim_velocity += turn * first.mobility;
        first.gain += whole * first.mobility;
        second.rim_velocity += turn * second.mobility;
        second.gain += whole * second.mobility;
        if let Some(kept) = &mut batch.rolling {
            let zero = Octet::splat(simd, 0.0);
            let lever = min(self.first.radius, self.second.radius);
            let shares = [lever * first.inverse_radius, lever * second.inverse_radius];
            let mobilities = [first.mobility * shares[0], second.mobility * shares[1]];
            let turning = second.rim_velocity * shares[1] - first.rim_velocity * shares[0];
            let mobility = mobilities[0] * shares[0] + mobilities[1] * shares[1];
            let limit =
                substep.coefficient(simd, span, batch.pairs.row(row), |own| own.rolling_friction) * self.normal_impulse;
            let old = kept.row(simd, row) * substep.seconds;
            let stopping = old - turning * ((zero + 1.0) / max(mobility, zero + TINY));
            let rolling = stopping.shortened(mobility.simd_gt(TINY).select(limit, zero));
            kept.set_row(row, rolling * (1.0 / substep.seconds));
            first.rim_velocity -= (rolling - old) * mobilities[0];
            first.gain -= rolling * mobilities[0];
            second.rim_velocity += (rolling - old) * mobilities[1];
            second.gain += rolling * mobilities[1];
        }
        let [firsts, seconds] = batch.pairs.row(row);
        first.scatter(simd, span.rotors, firsts);
        second.scatter(simd, span.rotors, seconds);
    }
}

/// A way for two spheres at one point to part.
#[cold]
fn any_direction(first: u32, second: u32) -> Vec3 {
    anim_math::Random::new(u64::from(first) << 32 | u64::from(second)).in_cone(-1.0)
}
