//! A system as the others see it in one step.

use anim_math::simd::{OCTET, Octet, Vec3Octet};
use anim_math::{Bounds, Columns, Vec3};
use fearless_simd::prelude::*;

use super::geometry::Margins;
use crate::chunks::{halves, vector_at};
use crate::matter::{Skin, Solver};
use crate::particles::column::{POSITION, RADIUS};
use crate::population::Population;
use crate::vectors::Vectors;

/// A liquid's particle touches a body this many spacings from its centre. It is over a half, since a body adds nothing
/// to the density, and the particles beside it pack more tightly.
const WETTING: f32 = 0.65;

/// A mesh has no inside, so even a point must stay this many metres clear of it.
const LEAST_RADIUS: f32 = 1e-4;

/// A particle's tight margin as a share of its radius, and what its loose one gains as a share of its travel.
const TIGHT: f32 = 0.15;
const STRAYING: f32 = 0.3;

/// One particle.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Site {
    pub(super) system: u32,
    pub(super) row: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    Woven,
    Liquid,
    Grains,
    Free,
    Effect,
    Gas,
}

impl Role {
    pub(super) fn of(population: &Population) -> Self {
        match &population.matter {
            Some(Solver::Woven(_)) => Self::Woven,
            Some(Solver::Liquid(_)) => Self::Liquid,
            Some(Solver::Gas(_)) => Self::Gas,
            None if population.system.is_effect => Self::Effect,
            None if population.system.collides => Self::Grains,
            None => Self::Free,
        }
    }

    /// Whether its particles press on each other, so that its trials must know of the forces from outside.
    pub(super) fn is_warm_started(self) -> bool {
        matches!(self, Self::Liquid | Self::Grains)
    }

    /// Whether it is of separate particles that have a mass.
    pub(super) fn is_granular(self) -> bool {
        matches!(self, Self::Grains | Self::Free)
    }
}

/// How a particle's path through the step is known.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Timing {
    /// The step is still to be taken, and is guessed from its velocity.
    Ahead,
    /// The step has been taken, from a start that was noted.
    Recorded,
    /// The step has been taken, and is traced back along its velocity.
    Traced,
}

/// A straight path through a step.
#[derive(Clone, Copy, Debug)]
pub(super) struct Path {
    pub(super) start: Vec3,
    pub(super) travel: Vec3,
}

impl Path {
    #[inline]
    pub(super) fn at(self, share: f32) -> Vec3 {
        self.start + self.travel * share
    }

    #[inline]
    pub(super) fn bounds(self) -> Bounds {
        Bounds::around([self.start, self.start + self.travel])
    }
}

pub(super) struct Party<'a> {
    pub(super) population: &'a Population,
    pub(super) role: Role,
    pub(super) timing: Timing,
    pub(super) seconds: f32,
    positions: Vectors<'a>,
    velocities: Vectors<'a>,
    starts: [Vectors<'a>; 2],
    start_table: &'a Columns,
    /// Where rows have changed in the step.
    origins: Option<&'a [u32]>,
}

impl<'a> Party<'a> {
    /// `woven` is the timing of woven matter.
    pub(super) fn new(population: &'a Population, starts: &'a Columns, woven: Timing, seconds: f32) -> Self {
        let role = Role::of(population);
        let timing = match role {
            Role::Woven => woven,
            Role::Liquid | Role::Grains => Timing::Recorded,
            Role::Free | Role::Effect | Role::Gas => Timing::Traced,
        };
        Self {
            population,
            role,
            timing,
            seconds,
            positions: Vectors(population.particles.positions()),
            velocities: Vectors(population.particles.velocities()),
            starts: [0, 3].map(|first| Vectors::of(starts, first)),
            start_table: starts,
            origins: population.liquid().map(|liquid| &liquid.origins[..]),
        }
    }

    pub(super) fn len(&self) -> usize {
        self.population.particles.len()
    }

    pub(super) fn site(&self, row: u32) -> Site {
        Site { system: self.population.id.0, row }
    }

    pub(super) fn skin(&self) -> Option<&'a Skin> {
        self.population.woven().map(|woven| woven.skin())
    }

    /// The row that a particle had at the start of the step.
    #[inline]
    pub(super) fn origin(&self, row: u32) -> u32 {
        self.origins.map_or(row, |origins| origins[row as usize])
    }

    /// The reverse of that, if any rows have changed.
    pub(super) fn rows_by_origin(&self) -> Option<Vec<u32>> {
        let origins = self.origins?;
        let mut rows = vec![0; origins.len()];
        (0..).zip(origins).for_each(|(row, &origin)| rows[origin as usize] = row);
        Some(rows)
    }

    /// For each particle of an `octet`, the middle and the half size of a box that holds all that its [`Point`] could meet.
    #[inline(always)]
    pub(super) fn reaches<S: Simd>(&self, simd: S, octet: usize) -> [Vec3Octet<S>; 2] {
        let table = &self.population.particles.table;
        let travel = if self.timing == Timing::Recorded && self.origins.is_none() {
            vector_at(simd, table, POSITION, octet) - vector_at(simd, self.start_table, 0, octet)
        } else {
            Vec3Octet::from_fn(
                simd,
                #[inline(always)]
                |lane| self.path((octet * OCTET + lane).min(self.len() - 1) as u32).travel,
            )
        };
        let middle =
            vector_at(simd, table, POSITION, octet) + travel * if self.timing == Timing::Ahead { 0.5 } else { -0.5 };
        let radius = match self.population.liquid() {
            Some(_) => Octet::splat(simd, self.radius(0)),
            None => halves(table, RADIUS)[octet].load(simd),
        };
        let travel = Vec3Octet { x: travel.x.abs(), y: travel.y.abs(), z: travel.z.abs() };
        let rounding = (middle.x.abs() + middle.y.abs() + middle.z.abs()) * 1e-6;
        let reach =
            (radius + LEAST_RADIUS) * (1.0 + 2.0 * TIGHT) + (travel.x + travel.y + travel.z) * STRAYING + rounding;
        [middle, travel * 0.5 + Vec3Octet { x: reach, y: reach, z: reach }]
    }

    #[inline]
    pub(super) fn path(&self, row: u32) -> Path {
        let now = self.positions.at(row as usize);
        if self.timing == Timing::Recorded {
            let start = self.starts[0].at(self.origin(row) as usize);
            return Path { start, travel: now - start };
        }
        let travel = self.velocities.at(row as usize) * self.seconds;
        Path { start: if self.timing == Timing::Ahead { now } else { now - travel }, travel }
    }

    /// Its velocity at the start and at the end of the step.
    #[inline]
    pub(super) fn velocities(&self, row: u32) -> [Vec3; 2] {
        let now = self.velocities.at(row as usize);
        [if self.timing == Timing::Recorded { self.starts[1].at(self.origin(row) as usize) } else { now }, now]
    }

    /// How far from its centre a particle touches things of other solvers.
    #[inline]
    pub(super) fn radius(&self, row: u32) -> f32 {
        self.population
            .liquid()
            .map_or_else(|| self.population.particles.radii()[row as usize], |own| WETTING * own.spacing)
    }

    pub(super) fn inverse_mass(&self, row: u32) -> f32 {
        match self.population.woven() {
            Some(woven) => woven.inverse_masses()[row as usize],
            None => 1.0 / self.population.particles.masses()[row as usize],
        }
    }

    /// A box that holds every path.
    pub(super) fn bounds(&self) -> Bounds {
        (0..self.len() as u32).map(|row| self.path(row).bounds()).fold(Bounds::EMPTY, Bounds::union)
    }
}

/// A particle, as it is looked up.
pub(super) struct Point<'a> {
    pub(super) party: &'a Party<'a>,
    pub(super) row: u32,
    pub(super) path: Path,
    pub(super) radius: f32,
    pub(super) margins: Margins,
}

impl<'a> Point<'a> {
    #[inline]
    pub(super) fn of(party: &'a Party<'a>, row: u32) -> Self {
        let path = party.path(row);
        let radius = party.radius(row).max(LEAST_RADIUS);
        let tight = TIGHT * radius;
        let margins = Margins { tight, loose: 2.0 * tight + STRAYING * path.travel.abs().element_sum() };
        Self { party, row, path, radius, margins }
    }
}
