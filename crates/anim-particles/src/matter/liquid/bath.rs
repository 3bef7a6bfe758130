//! The step of liquids that meet and have one spacing. Their particles are sorted into one order, of "places".

use anim_math::{Block, Columns, Vec3};

use super::cells::Cells;
use super::density::{self, FAR, Patch, Site};
use super::neighbours::{self, SEARCH};
use super::pressure::Scratch;
use super::{Solver, layering, tension, viscosity};
use crate::chunks::{Rows, in_chunks};
use crate::colliders::Obstacles;
use crate::grid::Grid;
use crate::matter::step::{Moves, Step};
use crate::quads::{Quad, quad};
use crate::vectors::Vectors;
use crate::{Fluid, MOST_MATTER_PARTICLES, Particles, SimulationError};

/// The spacings that the fastest particle may travel in a substep.
const FARTHEST_MOVE: f32 = 1.0;

/// Gradients are fixed through a substep, which lets particles clump under pressure unless it is shorter than a
/// spacing over this times the root of pressure over density.
const STIFFENING: f32 = 2.6;

/// The rate at which a peak of pressure is forgotten, in 1/s.
const FORGETTING: f32 = 3.0;

/// The most substeps in a second.
const FASTEST_RATE: f32 = 8000.0;

/// Pressure holds a particle at its radius from a wall. The collider itself stops it at this share of that.
const LAST_RESORT: f32 = 0.9;

/// The pulls of surface tension for each `sqrt(ρ s³ / σ)` seconds, and the fewest in a second.
const RIPPLING: f32 = 6.0;
const SLOWEST_RIPPLING: f32 = 30.0;

/// The blocks of particles to a parallel task that only moves them.
const CHUNK: usize = 128;

/// One liquid of a bath.
pub(crate) struct Member<'a> {
    pub(crate) solver: &'a mut Solver,
    pub(crate) step: Step<'a>,
    pub(crate) particles: &'a mut Particles,
}

#[derive(Clone, Debug)]
pub(super) struct Bath {
    /// Of each member.
    obstacles: Vec<Obstacles>,
    /// By place: the member; the position and the lightness.
    owners: Vec<u32>,
    points: Vec<Quad>,
    /// The positions by member, and by place.
    unsorted: Columns,
    sorted: Columns,
    grid: Grid,
    cells: Cells,
    spares: [Vec<Block>; 2],
    patches: Vec<Patch>,
    scratch: Scratch,
}

impl Default for Bath {
    fn default() -> Self {
        Self {
            obstacles: Vec::new(),
            owners: Vec::new(),
            points: Vec::new(),
            unsorted: Columns::new(3),
            sorted: Columns::new(3),
            grid: Grid::default(),
            cells: Cells::default(),
            spares: Default::default(),
            patches: Vec::new(),
            scratch: Scratch::default(),
        }
    }
}

/// What the members are made of in one step.
struct Blend {
    spacing: f32,
    least_density: f32,
    /// The highest, and each member's share of that.
    viscosity: f32,
    shares: Vec<f32>,
    /// Each member's surface tension over the least density and the square of the spacing, in m/s².
    tensions: Vec<f32>,
    /// The pulls that those need in a second.
    rippling: f32,
}

impl Blend {
    fn of(members: &[Member<'_>]) -> Self {
        let spacing = members[0].solver.spacing;
        let fluids = || members.iter().map(|own| Fluid::in_step(own.step.substance()));
        let least_density = members.iter().map(|own| own.solver.density).fold(f32::INFINITY, f32::min);
        let viscosity = fluids().map(|own| own.viscosity).fold(0.0, f32::max);
        // Ripples that would need more substeps are softened.
        let most = spacing * (FASTEST_RATE / RIPPLING) * (FASTEST_RATE / RIPPLING);
        let tension = |own: Fluid| (own.surface_tension.max(0.0) / (least_density * spacing * spacing)).min(most);
        let tensions: Vec<f32> = fluids().map(tension).collect();
        Self {
            spacing,
            least_density,
            viscosity,
            shares: fluids().map(|own| own.viscosity.max(0.0) / viscosity).collect(),
            rippling: RIPPLING * (tensions.iter().copied().fold(0.0, f32::max) / spacing).sqrt(),
            tensions,
        }
    }
}

/// Returns the substeps.
pub(crate) fn step(members: &mut [Member<'_>]) -> Result<u32, SimulationError> {
    for Member { solver, step, particles } in &mut *members {
        if particles.len() > MOST_MATTER_PARTICLES {
            return Err(SimulationError::TooMuchLiquid { system: step.system });
        }
        solver.origins.clear();
        solver.origins.extend(0..particles.len() as u32);
        solver.scatter_newborn(particles);
    }
    if members.iter().all(|own| own.particles.is_empty()) {
        return Ok(0);
    }
    let mut bath = std::mem::take(&mut members[0].solver.bath);
    let outcome = bath.step(members);
    members[0].solver.bath = bath;
    outcome
}

/// Decides how many substeps to take. The leader keeps what that needs from step to step.
fn substeps(members: &mut [Member<'_>], blend: &Blend) -> u32 {
    let squares = members.iter().flat_map(|own| {
        let velocities = Vectors(own.particles.velocities());
        (0..own.particles.len()).map(move |row| velocities.at(row).length_squared())
    });
    let fastest = squares.fold(0.0, f32::max).sqrt();
    let Member { solver: leader, step, .. } = &mut members[0];
    let rate = (fastest / FARTHEST_MOVE).max(STIFFENING * leader.load.sqrt()) / blend.spacing;
    let rate = rate.max(blend.rippling).min(FASTEST_RATE);
    // Each change of the count jolts the liquid, so it falls only with room to spare.
    let [least, ample] = [1.0, 1.2].map(|margin| (margin * rate * step.plan.seconds).ceil().max(1.0));
    leader.substeps = leader.substeps.max(least).min(ample);
    leader.substeps as u32
}

impl Bath {
    fn step(&mut self, members: &mut [Member<'_>]) -> Result<u32, SimulationError> {
        let Step { level, number, plan, .. } = members[0].step;
        let blend = Blend::of(members);
        let spacing = blend.spacing;
        let count = substeps(members, &blend);
        let seconds = plan.seconds / count as f32;
        let thickness = blend.viscosity * seconds / (spacing * spacing);
        // Surface tension is slow, and pulls for this many substeps at a time.
        let period = (1.0 / (blend.rippling.max(SLOWEST_RIPPLING) * seconds)).max(1.0) as i64;
        self.obstacles.resize_with(members.len(), Obstacles::default);
        for substep in 0..count {
            for (Member { solver, step, particles }, obstacles) in members.iter_mut().zip(&mut self.obstacles) {
                solver.kick(step, particles, seconds);
                step.check_finite(particles)?;
                step.prepare(obstacles, substep, count);
            }
            // What comes into reach in one substep has almost no weight yet, so a search serves for two.
            let served = if substep % 2 == 0 { (count - substep).min(2) } else { 0 };
            if served > 0 {
                self.sort(members);
                neighbours::find(level, &self.cells, Vectors::of(&self.sorted, 0), SEARCH * spacing, &mut self.patches);
            }
            self.gather(members, blend.least_density);
            let site = Site { points: &self.points, owners: &self.owners, obstacles: &self.obstacles, spacing };
            density::measure(level, &site, &mut self.patches);

            if blend.rippling > 0.0 && (number * i64::from(count) + i64::from(substep)) % period == 0 {
                let strength = |place: usize| blend.tensions[self.owners[place] as usize] * (period as f32 * seconds);
                tension::pull(&self.patches, &self.points, strength, &mut self.scratch.free);
            }
            // A thin liquid is smoothed for two substeps at a time.
            let amount = if viscosity::is_thin(2.0 * thickness) { served as f32 * thickness } else { thickness };
            if amount > 0.0 {
                if members.len() > 1 {
                    viscosity::mingle(&mut self.patches, &self.points, &self.owners, &blend.shares);
                }
                viscosity::thicken(level, &self.patches, &self.points, amount, &mut self.scratch);
            }
            self.scratch.press(level, &self.patches, self.owners.len(), spacing / seconds);
            if members.iter().any(|own| own.solver.density != blend.least_density) {
                layering::shear(
                    &self.patches,
                    &self.points,
                    -plan.fields[0].gravity.normalize_or_zero(),
                    &mut self.scratch,
                );
            }
            self.integrate(members, seconds);
        }
        let pressure = self.scratch.highest_pressure() * spacing / seconds;
        let leader = &mut members[0].solver;
        leader.load = pressure.max(leader.load / (1.0 + FORGETTING * plan.seconds));
        members.iter().try_for_each(|own| own.step.check_finite(own.particles)).map(|()| count)
    }

    /// Gives every particle its place, in the order of the grid's cells, and puts each member's rows in that order.
    fn sort(&mut self, members: &mut [Member<'_>]) {
        let count = members.iter().map(|own| own.particles.len()).sum();
        self.unsorted.resize(count);
        self.sorted.resize(count);
        let mut firsts = Vec::new();
        let mut first = 0;
        for Member { solver, particles, .. } in &mut *members {
            for (column, own) in self.unsorted.columns_mut().zip(particles.positions()) {
                column[first..][..own.len()].copy_from_slice(own);
            }
            firsts.push(first as u32);
            first += particles.len();
            solver.places.clear();
        }
        let positions = Vectors::of(&self.unsorted, 0);
        self.grid.build(count, |index| positions.at(index), SEARCH * members[0].solver.spacing);
        let Self { sorted, cells, grid, owners, spares, .. } = self;
        let order = grid.order();
        let prepare_search = || {
            for (column, own) in sorted.columns_mut().zip(positions.0) {
                column.iter_mut().zip(order).for_each(|(to, &index)| *to = own[index as usize]);
            }
            cells.list(grid);
        };
        rayon::join(prepare_search, || reorder(members, order, &firsts, owners, spares));
    }

    /// Copies the members' positions and velocities to their places.
    fn gather(&mut self, members: &[Member<'_>], least_density: f32) {
        let vacant = neighbours::vacant(self.owners.len());
        for list in [&mut self.points, &mut self.scratch.free, &mut self.scratch.pressed] {
            list.resize(vacant + 1, Quad::default());
            list[self.owners.len()..].fill(Quad::default());
        }
        self.points[vacant] = FAR;
        let copy = |member: &Member<'_>, [x, y, z]: [&[f32]; 3], number: f32, to: &mut [Quad]| {
            for (&place, ((&x, &y), &z)) in member.solver.places.iter().zip(x.iter().zip(y).zip(z)) {
                to[place as usize] = quad(Vec3::new(x, y, z), number);
            }
        };
        for own in members {
            rayon::join(
                || copy(own, own.particles.positions(), least_density / own.solver.density, &mut self.points),
                || copy(own, own.particles.velocities(), 0.0, &mut self.scratch.free),
            );
        }
    }

    /// Moves the particles at their new velocities.
    fn integrate(&self, members: &mut [Member<'_>], seconds: f32) {
        for (Member { solver, step, particles }, obstacles) in members.iter_mut().zip(&self.obstacles) {
            solver.vectors.resize(particles.len());
            let task = |(mut motion, mut starts): (Rows<'_, 6>, Rows<'_, 3>)| {
                let places = &solver.places[motion.first_row(0)..];
                let [x, y, z, vx, vy, vz] = motion.values();
                for (axis, ((positions, velocities), starts)) in
                    [(x, vx), (y, vy), (z, vz)].into_iter().zip(starts.values()).enumerate()
                {
                    let new = places.iter().map(|&place| self.scratch.pressed[place as usize][axis]);
                    velocities.iter_mut().zip(new).for_each(|(velocity, new)| *velocity = new);
                    starts.copy_from_slice(positions);
                    positions
                        .iter_mut()
                        .zip(velocities)
                        .for_each(|(position, velocity)| *position += *velocity * seconds);
                }
            };
            in_chunks((Rows::of(&mut particles.table), Rows::of(&mut solver.vectors)), CHUNK, &task, &|(), ()| ());
            let moves = Moves { obstacles, starts: &solver.vectors, seconds, reach: LAST_RESORT, weights: None };
            step.collide(&moves, particles);
        }
    }
}

/// Puts each member's rows in the `order` of the bath, in which they were counted from its one of `firsts`.
fn reorder(
    members: &mut [Member<'_>],
    order: &[u32],
    firsts: &[u32],
    owners: &mut Vec<u32>,
    spares: &mut [Vec<Block>; 2],
) {
    owners.clear();
    if let [only] = members {
        owners.resize(order.len(), 0);
        only.solver.places.extend(0..order.len() as u32);
    } else {
        owners.extend(order.iter().map(|index| firsts.partition_point(|first| first <= index) as u32 - 1));
        (0..).zip(&*owners).for_each(|(place, &owner)| members[owner as usize].solver.places.push(place));
    }
    for (Member { solver, particles, .. }, first) in members.iter_mut().zip(firsts) {
        let rows: Vec<u32> = solver.places.iter().map(|&place| order[place as usize] - first).collect();
        spares.iter_mut().for_each(|spare| spare.resize(spare.len().max(rows.len() / 8 + 1), Block::default()));
        particles.reorder(&rows, spares.each_mut().map(|spare| &mut spare[..]));
        solver.origins = rows.iter().map(|&row| solver.origins[row as usize]).collect();
    }
}
