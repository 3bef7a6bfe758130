//! Spheres that collide with each other.
//!
//! A step is cut into small substeps, each with one Gauss-Seidel pass over the contacts (Macklin and others 2019). Each
//! contact keeps its force from substep to substep, and that is what holds a pile up and gives it static friction.
//! Overlap is removed by moving spheres, never by giving them speed. The spheres and their contacts stay packed from
//! step to step, and the systems' columns only get a copy.
//!
//! A *segment* is the time for which contacts are listed: the whole step, unless the spheres are very fast.
//!
//! | files | their part |
//! |---|---|
//! | `law` | the equations of one contact |
//! | `pairs`, `impacts`, `walls` | the contacts of a substep: eight pairs at a time, fast pairs, and colliders |
//! | `integrate`, `sleep` | the work for each sphere |
//! | `substeps` | the substep controller |
//! | `spheres`, `records`, `exchange` | the packed spheres, and their way to and from the systems' rows |
//! | `lists`, `batches`, `regions` | the listed contacts, and how threads share them |
//! | `motion_bounds` | what has changed before a segment |
//! | `deflected`, `loose`, `rebuild` | listing the pairs of a few spheres again, in a segment or before it, or of all |
//! | `neighbours`, `packing`, `history` | the broad phase, the colouring, and the old pairs' forces |

mod batches;
mod deflected;
mod exchange;
mod history;
mod impacts;
mod integrate;
mod law;
mod lists;
mod loose;
mod motion_bounds;
mod neighbours;
mod packing;
mod pairs;
#[cfg(test)]
mod plain;
mod rebuild;
mod records;
mod regions;
mod sleep;
mod spheres;
mod substeps;
mod walls;

use anim_math::simd::SimdLevel;
use fearless_simd::dispatch;

use crate::checkpoint::{Reader, Writer};
use crate::colliders::Obstacles;
use crate::particles::Nudge;
use crate::plan::Disturbance;
use crate::pool::Pool;
use crate::population::Population;
use crate::touches::RowTouch;
use crate::{Material, SimulationError, Surroundings};
use batches::Batches;
use deflected::Remainder;
use integrate::{Ending, Prediction, Segment};
use lists::{Lists, Update};
use motion_bounds::{Baseline, Flow, MotionBounds};
use regions::{CHUNK, Merge, Region, each_chunk, every_other};
use spheres::{Rest, Span, Spheres};
use substeps::{Controller, Strain, Substep};
use walls::WallContact;

/// In a segment, nine spheres in ten move at most this many radii against the rest.
const LONGEST_TRAVEL: f32 = 6.0;

/// The most segments that speed alone calls for in a 240th of a second.
const MOST_SEGMENTS: f32 = 16.0;

/// The share of a load from another solver that counts as weight.
const LOAD_SHARE: f32 = 0.05;

#[derive(Clone, Debug, Default)]
pub(crate) struct ContactSolver {
    spheres: Spheres,
    lists: Lists,
    controller: Controller,
    /// The material and the colliders of each system, by its index.
    materials: Vec<Material>,
    obstacles: Vec<Obstacles>,
    /// This segment's touches, by slot.
    touches: Pool<RowTouch>,
    spare_walls: Pool<Vec<WallContact>>,
    substeps_taken: u64,
}

/// What is the same for a whole step.
#[derive(Clone, Copy)]
struct Step<'a> {
    level: SimdLevel,
    surroundings: &'a Surroundings,
    seconds: f32,
}

impl ContactSolver {
    /// Takes the colliding systems through the first step of their plans.
    pub(crate) fn step(
        &mut self,
        level: SimdLevel,
        surroundings: &Surroundings,
        systems: &mut [Population],
    ) -> Result<(), SimulationError> {
        let Some(seconds) = colliding(systems).next().map(|population| population.plans[0].seconds) else {
            return Ok(());
        };
        let has_changes = exchange::take_changes(&mut self.spheres, systems);
        let is_disturbed = colliding(systems).any(|population| population.plans[0].disturbance != Disturbance::Nowhere);
        let is_asleep = Rest::sleepers(&self.spheres.rest) == self.spheres.rest.len();
        if self.spheres.count == 0 || (is_asleep && !has_changes && !is_disturbed) {
            return Ok(());
        }
        self.materials.clear();
        self.materials.extend(systems.iter().map(|population| surroundings.material(population.id)));
        self.obstacles.resize_with(systems.len(), Obstacles::default);
        self.lists.walls.resize_with(self.lists.walls.len().max(self.spheres.bodies.len().div_ceil(CHUNK)), Vec::new);

        let gravities = colliding(systems).map(|population| population.plans[0].fields[0].gravity);
        let gravity = gravities.max_by(|a, b| a.length_squared().total_cmp(&b.length_squared())).unwrap_or_default();
        if let Some(share) = self.controller.begin_step(gravity) {
            self.lists.relieve(&mut self.spheres, share);
        }
        let step = Step { level, surroundings, seconds };
        let mut start = 0.0;
        while start < 1.0 {
            let flow = Flow::of(&self.spheres, self.has_sleepers());
            let (shares, bounds) = self.plan_segment(step, start, &flow, systems);
            if self.list_contacts(step, shares, &flow, &bounds, systems) {
                self.take_segment(step, shares, &flow, bounds.alive, systems)?;
            }
            start = shares[1];
            exchange::deliver_touches(&mut self.touches, &self.spheres, systems, &mut self.lists.scratch.numbers);
        }
        if self.spheres.spins() {
            exchange::write_back(level, &mut self.spheres, systems, Some(seconds));
        }
        Ok(())
    }

    /// Brings the systems' positions and velocities up to date. Until then, steps leave them as they were.
    pub(crate) fn publish(&mut self, level: SimdLevel, systems: &mut [Population]) {
        exchange::write_back(level, &mut self.spheres, systems, None);
    }

    /// Moves the sphere of a row that is up to date, unless it sleeps and that is too slight. Returns whether it did.
    pub(crate) fn nudge(&mut self, population: &Population, row: usize, nudge: Nudge) -> bool {
        exchange::nudge(&mut self.spheres, population, row, nudge)
    }

    fn has_sleepers(&self) -> bool {
        Rest::sleepers(&self.spheres.rest) > 0
    }

    /// Makes each colliding system's colliders ready for the time between two shares of the step.
    fn prepare_obstacles(&mut self, step: Step<'_>, shares: [f32; 2], systems: &mut [Population]) {
        for population in colliding(systems) {
            let seconds = step.seconds * (shares[1] - shares[0]);
            step.surroundings.prepare(&mut self.obstacles[population.id.index()], population.id, shares, seconds);
        }
    }

    /// Chooses the shares of the step between which the next segment runs, and bounds the spheres' motion for it.
    fn plan_segment(
        &mut self,
        step: Step<'_>,
        start: f32,
        flow: &Flow,
        systems: &mut [Population],
    ) -> ([f32; 2], MotionBounds) {
        let rest = step.seconds * (1.0 - start);
        let shares = |segments: f32| [start, if segments <= 1.0 { 1.0 } else { start + (1.0 - start) / segments }];
        let for_speed = ((flow.agitation / LONGEST_TRAVEL).min(MOST_SEGMENTS * 240.0) * rest - 0.05).ceil();
        let segments = self.controller.segments(rest).max(for_speed);
        let bounds = self.bound_motion(step, shares(segments), flow, systems);
        self.controller.brace(bounds.coming.common_closing(bounds.alive, rest / segments));
        self.controller.brace(bounds.heavy_speed_squared.sqrt() / flow.small_radius);
        // What a collider carries along is in no danger from it.
        let walls = self.obstacles.iter().filter(|own| !own.is_empty()).map(|own| own.travel() * segments / rest);
        if let Some(wall_speed) = walls.reduce(f32::max).filter(|_| self.controller.is_dense()) {
            self.controller.brace((flow.dense_speed - wall_speed) / flow.small_radius);
        }
        match self.controller.segments(rest) {
            more if more > segments => (shares(more), self.bound_motion(step, shares(more), flow, systems)),
            _ => (shares(segments), bounds),
        }
    }

    /// Wakes what is disturbed, and finds what will stray or strike a collider between two shares of the step.
    fn bound_motion(
        &mut self,
        step: Step<'_>,
        shares: [f32; 2],
        flow: &Flow,
        systems: &mut [Population],
    ) -> MotionBounds {
        let seconds = step.seconds * (shares[1] - shares[0]);
        self.prepare_obstacles(step, shares, systems);
        if !self.has_sleepers() {
            self.lists.drift = motion_bounds::drift(&self.spheres, &self.lists.paths, 0.5 * seconds);
        }
        let segment = Segment { systems, obstacles: &self.obstacles, seconds };
        let baseline =
            Baseline { segment, is_first: shares[0] == 0.0, paths: &self.lists.paths, drift: self.lists.drift, flow };
        let task = |span: Span<'_>, _: &mut _| dispatch!(step.level.token(), simd => motion_bounds::measure(simd, &baseline, span));
        each_chunk(self.spheres.all(), &mut self.lists.walls, &task)
    }

    /// Lists the pairs for a segment, and returns whether any sphere can move in it.
    fn list_contacts(
        &mut self,
        step: Step<'_>,
        shares: [f32; 2],
        flow: &Flow,
        bounds: &MotionBounds,
        systems: &mut [Population],
    ) -> bool {
        let level = step.level;
        let seconds = step.seconds * (shares[1] - shares[0]);
        let has_rolling =
            colliding(systems).any(|own| own.system.spins && self.materials[own.id.index()].rolling_friction > 0.0);
        self.lists.update(Update { level, spheres: &mut self.spheres, systems, flow, seconds }, bounds, has_rolling);
        Rest::any_need_work(&self.spheres.rest)
    }

    fn take_segment(
        &mut self,
        step: Step<'_>,
        shares: [f32; 2],
        flow: &Flow,
        alive: usize,
        systems: &mut [Population],
    ) -> Result<(), SimulationError> {
        let level = step.level;
        let segment_seconds = step.seconds * (shares[1] - shares[0]);
        let mut left = self.controller.substeps(segment_seconds);
        let mut seconds = segment_seconds / left;
        exchange::bring_mutual(&mut self.spheres, systems);
        let segment = Segment { systems, obstacles: &self.obstacles, seconds: segment_seconds };
        let prediction = Prediction { seconds, growth: seconds / self.controller.last_seconds.max(1e-9) };
        let task = |span: Span<'_>, walls: &mut _| dispatch!(level.token(), simd => integrate::begin_segment(simd, segment, prediction, span, walls, &self.spare_walls));
        let acceleration =
            without_loads(each_chunk(self.spheres.all(), &mut self.lists.walls, &task).0.sqrt(), systems);

        let first = colliding(systems).next().map(|population| self.materials[population.id.index()]);
        let common = first.filter(|&first| colliding(systems).all(|own| self.materials[own.id.index()] == first));
        let reports_resting = colliding(systems).any(|population| population.system.records_loads);
        let reports = colliding(systems).any(|population| population.reports_touches);
        let mut elapsed = 0.0;
        let mut on_walls = Strain::default();
        while left > 0.0 {
            left -= 1.0;
            let share = |elapsed: f32| shares[0] + elapsed / step.seconds;
            self.prepare_obstacles(
                step,
                [share(elapsed), if left == 0.0 { shares[1] } else { share(elapsed + seconds) }],
                systems,
            );
            let rest = if left > 0.0 { segment_seconds - elapsed - seconds } else { 0.0 };
            let substep = Substep {
                seconds,
                later: rest,
                resting_speed: 2.0 * acceleration * seconds,
                least_radius: 0.5 * self.lists.small_radius,
                has_sleepers: self.has_sleepers(),
                common,
                materials: &self.materials,
            };
            let strain = solve_pairs(level, &substep, &mut self.lists, &mut self.spheres);
            self.controller.observe(&strain.merge(on_walls), alive, seconds);
            if strain.loaded > 0 || strain.impacts > 0 || substep.has_sleepers {
                self.controller.bear(acceleration, self.lists.small_radius);
            }

            // What is left of the segment is cut finer as soon as there is need.
            let next = (left > 0.0).then(|| {
                left = left.max(self.controller.substeps(rest));
                Prediction { seconds: rest / left, growth: rest / left / seconds }
            });
            let segment = Segment { systems, obstacles: &self.obstacles, seconds: segment_seconds };
            let ending = Ending {
                segment,
                substep: &substep,
                elapsed,
                next,
                touches: reports.then_some(&self.touches),
                reports_resting,
            };
            let task = |span: Span<'_>, walls: &mut Vec<_>| dispatch!(level.token(), simd => integrate::end_substep(simd, &ending, span, walls));
            let outcome = each_chunk(self.spheres.all(), &mut self.lists.walls, &task);
            if let Some(population) = outcome.blown_up.map(|system| &systems[system as usize]) {
                return Err(SimulationError::BlowUp { system: population.id, time: population.plans[0].end });
            }
            on_walls = outcome.strain;
            elapsed += seconds;
            if strain.has_deflected {
                let since_middle = elapsed - 0.5 * segment_seconds;
                let remainder = Remainder { seconds: rest, since_middle, frame_velocity: flow.middle_velocity };
                self.lists.list_deflected(level, &mut self.spheres, remainder);
            }
            seconds = next.map_or(seconds, |next| next.seconds);
            self.substeps_taken += 1;
        }
        Ok(())
    }

    pub(crate) fn substeps_taken(&self) -> u64 {
        self.substeps_taken
    }

    pub(crate) fn save(&self, writer: &mut Writer) {
        writer.value(self.controller);
        self.spheres.save(writer);
        self.lists.save(writer);
    }

    pub(crate) fn restored(reader: &mut Reader<'_>) -> Option<Self> {
        let controller = reader.value()?;
        Some(Self {
            controller,
            spheres: Spheres::restored(reader)?,
            lists: Lists::restored(reader)?,
            ..Self::default()
        })
    }
}

fn colliding(systems: &mut [Population]) -> impl Iterator<Item = &mut Population> {
    systems.iter_mut().filter(|population| population.system.collides)
}

/// The greatest `acceleration` of any sphere, as far as it is every sphere's. A body's weight is on a few, which may be pressed
/// as far as any one pair may.
fn without_loads(acceleration: f32, systems: &mut [Population]) -> f32 {
    let load = colliding(systems).map(|own| own.peak_load).fold(0.0, f32::max);
    let gravity = colliding(systems).map(|own| own.plans[0].fields[0].gravity.length()).fold(0.0, f32::max);
    (acceleration - (1.0 - LOAD_SHARE) * load).max(gravity.min(acceleration))
}

/// One pass over all pairs, and more over those that a hard knock has reached.
fn solve_pairs(level: SimdLevel, substep: &Substep<'_>, lists: &mut Lists, spheres: &mut Spheres) -> Strain {
    let mut round = |task: &(dyn Fn(&mut Batches, Span<'_>) -> Strain + Sync)| {
        let on_region = |region: &mut Region, span: Span<'_>| task(&mut region.batches, span);
        let loose =
            if lists.loose.batches.len() > 0 { on_region(&mut lists.loose, spheres.all()) } else { Strain::default() };
        let even = every_other(&mut lists.regions[..lists.region_count], 0, spheres.all(), &on_region);
        let odd = every_other(&mut lists.regions[..lists.region_count], 1, spheres.all(), &on_region);
        loose.merge(even).merge(odd)
    };
    let mut strain =
        round(&|batches, span| dispatch!(level.token(), simd => pairs::solve(simd, substep, batches, span)));
    let mut hard_knocks = strain.hard_knocks;
    for number in 2..=impacts::MOST_ROUNDS {
        if hard_knocks == 0 {
            break;
        }
        let more = round(&|batches, span| impacts::follow_up(substep, batches, span, number));
        strain.has_deflected |= more.has_deflected;
        hard_knocks = more.hard_knocks;
    }
    strain
}
