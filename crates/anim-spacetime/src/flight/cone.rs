//! A flight among planes, as a cone program for Clarabel.
//!
//! The unknowns are the position and velocity at each knot, in the flight's own size and duration, and then slacks, so
//! that a task which cannot be done still says by how much.

use anim_math::{DVec3, glam::DVec2};
use clarabel::algebra::CscMatrix;
use clarabel::solver::{DefaultSettings, DefaultSolver, IPSolver, SolverStatus, SupportedConeT};

use super::Flight;
use crate::{Constraint, Knots, SolveError, Violation, World};

/// What a unit of slack costs, as a multiple of what the flight does.
const DEPTH_PRICE: f64 = 3e3;
const THRUST_PRICE: f64 = 1e2;

/// At `time`, `normal · position` must be at least `offset`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Fence {
    pub(super) time: f64,
    pub(super) normal: DVec3,
    pub(super) offset: f64,
    pub(super) obstacle: usize,
    pub(super) is_endless: bool,
}

pub(super) struct Path {
    pub(super) knots: Knots,
    pub(super) effort: f64,
    /// The worst excess of thrust.
    pub(super) excess: Option<Violation>,
}

pub(super) struct Course<'a> {
    flight: &'a Flight,
    times: Vec<f64>,
    /// Each waypoint's knot.
    stops: Vec<usize>,
    /// Gravity in each step.
    gravities: Vec<DVec3>,
    pub(super) size: f64,
    duration: f64,
}

/// Rows `A x + s = b`, with `s` in a cone.
#[derive(Default)]
struct Rows {
    entries: Entries,
    sides: Vec<f64>,
}

#[derive(Default)]
struct Entries(Vec<(usize, usize, f64)>);

impl Entries {
    fn matrix(mut self, rows: usize, columns: usize) -> CscMatrix<f64> {
        self.0.sort_by_key(|&(row, column, _)| (column, row));
        let mut starts = vec![0; columns + 1];
        let mut indices = Vec::new();
        let mut values = Vec::new();
        for alike in self.0.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)) {
            starts[alike[0].1 + 1] += 1;
            indices.push(alike[0].0);
            values.push(alike.iter().map(|entry| entry.2).sum());
        }
        (0..columns).for_each(|column| starts[column + 1] += starts[column]);
        CscMatrix::new(rows, columns, starts, indices, values)
    }
}

impl Rows {
    fn add(&mut self, entries: impl IntoIterator<Item = (usize, f64)>, side: f64) {
        let row = self.sides.len();
        self.entries
            .0
            .extend(entries.into_iter().filter(|entry| entry.1 != 0.0).map(|(column, value)| (row, column, value)));
        self.sides.push(side);
    }
}

fn position(knot: usize, axis: usize) -> usize {
    6 * knot + axis
}

fn velocity(knot: usize, axis: usize) -> usize {
    6 * knot + 3 + axis
}

impl<'a> Course<'a> {
    pub(super) fn new(flight: &'a Flight, world: &dyn World) -> Self {
        let first = flight.waypoints[0];
        let mut times = vec![flight.waypoints[0].time];
        let mut stops = vec![0];
        for leg in flight.waypoints.windows(2) {
            let steps = flight.steps_in(leg);
            times.extend(
                (1..steps as usize)
                    .map(|step| leg[0].time + (leg[1].time - leg[0].time) * step as f64 / steps)
                    .chain([leg[1].time]),
            );
            stops.push(times.len() - 1);
        }
        let gravities = times.windows(2).map(|step| world.gravity(step[0].midpoint(step[1]))).collect();
        let duration = times[times.len() - 1] - first.time;
        let extents = flight.waypoints.iter().map(|own| {
            own.position.distance(first.position).max(0.1 * duration * own.velocity.unwrap_or_default().length())
        });
        let size = Some(extents.fold(flight.radius, f64::max)).filter(|&size| size > 1e-6).unwrap_or(1.0);
        Self { flight, times, stops, gravities, size, duration }
    }

    fn span(&self, step: usize) -> f64 {
        (self.times[step + 1] - self.times[step]) / self.duration
    }

    fn local(&self, point: DVec3) -> DVec3 {
        (point - self.flight.waypoints[0].position) / self.size
    }

    /// The unit of acceleration.
    fn pace(&self) -> f64 {
        self.size / (self.duration * self.duration)
    }

    /// `weight` times one component of the position at `time`.
    fn position_at(&self, time: f64, axis: usize, weight: f64) -> [(usize, f64); 3] {
        let step = self.times.partition_point(|&own| own <= time).clamp(1, self.times.len() - 1) - 1;
        let since = (time - self.times[step]) / self.duration;
        let bend = 0.5 * since * since / self.span(step);
        [
            (position(step, axis), weight),
            (velocity(step, axis), weight * (since - bend)),
            (velocity(step + 1, axis), weight * bend),
        ]
    }

    fn equalities(&self, vias: &[(f64, DVec3)]) -> Rows {
        let mut rows = Rows::default();
        for axis in 0..3 {
            for step in 0..self.gravities.len() {
                let rate = 1.0 / self.span(step);
                rows.add(
                    [
                        (position(step + 1, axis), rate),
                        (position(step, axis), -rate),
                        (velocity(step, axis), -0.5),
                        (velocity(step + 1, axis), -0.5),
                    ],
                    0.0,
                );
            }
            for (waypoint, &knot) in self.flight.waypoints.iter().zip(&self.stops) {
                rows.add([(position(knot, axis), 1.0)], self.local(waypoint.position)[axis]);
                waypoint
                    .velocity
                    .inspect(|own| rows.add([(velocity(knot, axis), 1.0)], own[axis] * self.duration / self.size));
            }
            vias.iter().for_each(|&(time, point)| rows.add(self.position_at(time, axis, 1.0), self.local(point)[axis]));
        }
        rows
    }

    /// The path that stays behind `fences`, and passes each of `vias` at its time.
    pub(super) fn solve(&self, fences: &[Fence], vias: &[(f64, DVec3)]) -> Result<Path, SolveError> {
        let free = self.solve_within(fences, vias, None)?;
        if free.excess.is_none() || !vias.is_empty() {
            Ok(free)
        } else {
            self.solve_within(fences, vias, Some(free.effort))
        }
    }

    /// The thrust limit is heeded if the effort without it is given.
    fn solve_within(
        &self,
        fences: &[Fence],
        vias: &[(f64, DVec3)],
        unlimited: Option<f64>,
    ) -> Result<Path, SolveError> {
        let steps = self.gravities.len();
        let newtons = self.flight.mass * self.pace();
        let mut rows = self.equalities(vias);
        let mut cones = vec![SupportedConeT::ZeroConeT(rows.sides.len())];
        let mut curvature = Entries::default();
        let mut slopes = vec![0.0; 6 * self.times.len()];
        // The cost is scaled by about that of hovering, and of starting and stopping.
        let usual = 12.0 + self.gravities[0].length_squared() / (self.pace() * self.pace());
        for (step, axis) in (0..steps).flat_map(|step| (0..3).map(move |axis| (step, axis))) {
            let [from, to] = [step, step + 1].map(|knot| velocity(knot, axis));
            let weight = 2.0 / (self.span(step) * usual);
            curvature.0.extend([(from, from, weight), (to, to, weight), (from, to, -weight)]);
            let pull = 2.0 * self.gravities[step][axis] / (self.pace() * usual);
            (slopes[from], slopes[to]) = (slopes[from] + pull, slopes[to] - pull);
        }
        for fence in fences {
            let along = (0..3).flat_map(|axis| self.position_at(fence.time, axis, -fence.normal[axis]));
            rows.add(
                along.chain([(slopes.len(), -1.0)]),
                (fence.normal.dot(self.flight.waypoints[0].position) - fence.offset) / self.size,
            );
            rows.add([(slopes.len(), -1.0)], 0.0);
            slopes.push(DEPTH_PRICE);
        }
        cones.extend((!fences.is_empty()).then_some(SupportedConeT::NonnegativeConeT(2 * fences.len())));
        if let Some(effort) = unlimited {
            let slack = slopes.len();
            let unit = (effort / self.duration).sqrt().max(self.flight.most_thrust) / newtons;
            slopes.push(THRUST_PRICE * unit * unit / usual);
            rows.add([(slack, -1.0)], 0.0);
            cones.push(SupportedConeT::NonnegativeConeT(1));
            for step in 0..steps {
                let rate = 1.0 / (self.span(step) * unit);
                rows.add([(slack, -1.0)], self.flight.most_thrust / (newtons * unit));
                (0..3).for_each(|axis| {
                    rows.add(
                        [(velocity(step + 1, axis), rate), (velocity(step, axis), -rate)],
                        self.gravities[step][axis] / (self.pace() * unit),
                    )
                });
                cones.push(SupportedConeT::SecondOrderConeT(4));
            }
        }
        let shape = [rows.sides.len(), slopes.len()];
        let settings = DefaultSettings { verbose: false, max_iter: 80, ..Default::default() };
        let curvature = curvature.matrix(shape[1], shape[1]);
        let matrix = rows.entries.matrix(shape[0], shape[1]);
        let mut solver = DefaultSolver::new(&curvature, &slopes, &matrix, &rows.sides, &cones, settings)
            .map_err(|_| SolveError::Numerical)?;
        solver.solve();
        matches!(solver.solution.status, SolverStatus::Solved | SolverStatus::AlmostSolved)
            .then(|| self.path(&solver.solution.x))
            .flatten()
            .ok_or(SolveError::Numerical)
    }

    /// None if it does not pass its waypoints. It is flown again from the thrust, so it obeys Newton's law exactly.
    fn path(&self, unknowns: &[f64]) -> Option<Path> {
        let flight = self.flight;
        let steps = self.gravities.len();
        let speed = |knot: usize| DVec3::from_slice(&unknowns[velocity(knot, 0)..]) * (self.size / self.duration);
        let seconds = |step: usize| self.times[step + 1] - self.times[step];
        let thrust =
            |step: usize| ((speed(step + 1) - speed(step)) / seconds(step) - self.gravities[step]) * flight.mass;
        let mut points = vec![flight.waypoints[0].position];
        for step in 0..steps {
            let reached = points[step] + (speed(step) + speed(step + 1)) * (0.5 * seconds(step));
            let wanted = self.stops.binary_search(&(step + 1)).map_or(reached, |stop| flight.waypoints[stop].position);
            points.push(Some(wanted).filter(|wanted| wanted.distance(reached) < 1e-4 * self.size)?);
        }
        let rows = (0..steps + 1).map(|knot| {
            (
                self.times[knot],
                [points[knot], speed(knot), thrust(knot.min(steps - 1))].map(|own| own.to_array()).concat(),
            )
        });
        let peak = (0..steps)
            .map(|step| DVec2::new(thrust(step).length(), self.times[step]))
            .max_by(|a, b| a.x.total_cmp(&b.x))?;
        let excess =
            Violation { constraint: Constraint::Thrust, part: None, time: peak.y, amount: peak.x - flight.most_thrust };
        Some(Path {
            knots: Knots::new(rows),
            effort: (0..steps).map(|step| thrust(step).length_squared() * seconds(step)).sum(),
            excess: (excess.amount > 1e-4 * (flight.most_thrust + flight.mass * self.pace())).then_some(excess),
        })
    }
}
