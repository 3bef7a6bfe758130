//! One step of one system, made ready for the kernels.

use anim_math::Bounds;
use anim_math::simd::{Octet, OctetMask, Vec3Octet};
use bytemuck::{Pod, Zeroable};
use fearless_simd::prelude::*;

use crate::acting::acting_on;
use crate::checkpoint::{Reader, Writer};
use crate::colliders::{Obstacles, within};
use crate::forces::Field;
use crate::{Force, Substance, Surroundings, SystemId, Vec3};

#[derive(Clone, Debug, Default)]
pub(crate) struct Plan {
    /// The force fields at the start, the middle and the end.
    pub(crate) fields: [Field; 3],
    pub(crate) obstacles: Obstacles,
    /// What its matter is made of, if that is stated.
    pub(crate) substance: Option<Substance>,
    pub(crate) end: f64,
    pub(crate) seconds: f32,
    /// Whether every force is linear, and none is between particles.
    pub(crate) is_linear: bool,
    pub(crate) disturbance: Disturbance,
}

/// Where a step differs from the one before, so that what sleeps there must wake.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Disturbance {
    Nowhere,
    /// Only solids have changed.
    Within(Bounds),
    #[default]
    Everywhere,
}

impl Disturbance {
    pub(crate) fn and(self, other: Self) -> Self {
        match (self, other) {
            (Self::Within(one), Self::Within(other)) => Self::Within(one.union(other)),
            (Self::Nowhere, only) | (only, Self::Nowhere) => only,
            _ => Self::Everywhere,
        }
    }

    /// Which of some spheres that stand still it may move.
    #[inline(always)]
    pub(crate) fn reaches<S: Simd>(self, simd: S, position: Vec3Octet<S>, radius: Octet<S>) -> OctetMask<S> {
        match self {
            Self::Within(bounds) => {
                let rounding = (position.x.abs() + position.y.abs() + position.z.abs() + 1.0) * 2e-5;
                within(bounds, position, radius * 1.1 + rounding)
            }
            _ => OctetMask::splat(simd, self == Self::Everywhere),
        }
    }
}

/// The times of a step, and whose it is.
pub(crate) struct Turn {
    pub(crate) system: SystemId,
    pub(crate) is_matter: bool,
    pub(crate) may_sleep: bool,
    /// The start and the end.
    pub(crate) times: [f64; 2],
    pub(crate) seconds: f32,
}

impl Plan {
    pub(crate) fn has_linear_drag(&self) -> bool {
        self.fields.iter().any(|field| field.air.linear != 0.0)
    }

    /// `precedent` describes the step before, and is left describing this one.
    pub(crate) fn prepare(&mut self, surroundings: &Surroundings, turn: &Turn, precedent: &mut Precedent) {
        let Turn { system, is_matter, may_sleep, times: [start, end], seconds } = *turn;
        for (sample, time) in [start, start.midpoint(end), end].into_iter().enumerate() {
            let forces = acting_on(&surroundings.forces, system).map(|force| &force.0[sample]);
            // Each kind of matter meets the air in its own way.
            self.fields[sample].prepare(forces.filter(|force| !(is_matter && matches!(force, Force::Drag(_)))), time);
        }
        surroundings.prepare(&mut self.obstacles, system, [0.0, 1.0], seconds);
        if is_matter {
            self.obstacles.deaden();
        }
        let is_coupled = acting_on(&surroundings.forces, system).any(|force| force.0[0].is_mutual());
        self.is_linear = !is_coupled && self.fields.iter().all(Field::is_linear);
        self.substance = None;
        self.end = end;
        self.seconds = seconds;

        let Precedent { last, next } = precedent;
        let material = surroundings.material(system);
        next.numbers.clear();
        next.numbers.extend([material.restitution, material.friction, material.rolling_friction]);
        next.numbers.extend(self.obstacles.endless_numbers().chain((is_coupled || !may_sleep).then_some(f32::NAN)));
        self.fields.iter().for_each(|field| field.describe(start, &mut next.numbers));
        next.solids.clear();
        next.solids.extend(self.obstacles.solid_digests().map(|(digest, Bounds { min, max })| Footprint {
            digest,
            min,
            max,
        }));
        self.disturbance = next.differences(last);
        std::mem::swap(last, next);
    }
}

/// What acted on a system in its last step.
#[derive(Clone, Debug, Default)]
pub(crate) struct Precedent {
    last: Description,
    /// Working memory.
    next: Description,
}

#[derive(Clone, Debug, Default)]
struct Description {
    /// The numbers of all that reaches everywhere. NaN stands for what cannot be compared.
    numbers: Vec<f32>,
    solids: Vec<Footprint>,
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
struct Footprint {
    digest: u64,
    min: Vec3,
    max: Vec3,
}

impl Description {
    fn differences(&self, other: &Self) -> Disturbance {
        if self.numbers != other.numbers {
            return Disturbance::Everywhere;
        }
        let places = 0..self.solids.len().max(other.solids.len());
        let pairs = places.map(|place| [self.solids.get(place), other.solids.get(place)]);
        let changed = pairs.filter(|[own, other]| own.map(|own| own.digest) != other.map(|other| other.digest));
        let boxes = changed.flatten().flatten().map(|solid| Bounds { min: solid.min, max: solid.max });
        boxes.reduce(Bounds::union).map_or(Disturbance::Nowhere, Disturbance::Within)
    }
}

impl Precedent {
    pub(crate) fn save(&self, writer: &mut Writer) {
        writer.list(&self.last.numbers);
        writer.list(&self.last.solids);
    }

    pub(crate) fn restored(reader: &mut Reader<'_>) -> Option<Self> {
        Some(Self { last: Description { numbers: reader.list()?, solids: reader.list()? }, ..Self::default() })
    }
}
