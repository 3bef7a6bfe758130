//! What the gas does by itself: it carries its velocity and heat along, and flows round solids without compressing.

use anim_math::Vec3;

use super::GasField;
use super::lattice::Lattice;

/// The velocity at the centre of a cell.
#[inline(always)]
pub(super) fn centre_velocity(lattice: &Lattice, velocities: &[Vec<f32>; 3], cell: usize) -> Vec3 {
    let along = |axis: usize| 0.5 * (velocities[axis][cell] + velocities[axis][cell + lattice.stride(axis) as usize]);
    Vec3::new(along(0), along(1), along(2))
}

impl GasField {
    /// Semi-Lagrangian advection (Stam 1999). Air that comes in from outside is at the usual temperature.
    pub(super) fn advect(&mut self, seconds: f32, cooling: f32) {
        let Self { lattice, velocities, temperatures, work, gas } = self;
        let reach = seconds / gas.cell;
        let kept = 1.0 / (1.0 + cooling * seconds);
        let counts = lattice.counts;
        work.spares.iter_mut().for_each(|spare| spare.resize(temperatures.len(), 0.0));
        work.cells.resize(temperatures.len(), (Vec3::ZERO, 0.0));
        lattice.rows(None, &mut work.cells, |row, out| {
            row.cells
                .clone()
                .zip(out)
                .for_each(|(cell, out)| out.0 = centre_velocity(lattice, velocities, cell) * reach);
        });
        let moves = &work.cells;
        let [spares @ .., heat] = &mut work.spares;
        let last = Vec3::from(counts.map(|count| count as f32));
        lattice.rows(None, heat, |row, out| {
            for (at, (out, own)) in out.iter_mut().zip(row.of(moves, 0)).enumerate() {
                let from = row.place(at) - own.0;
                let outside = (Vec3::ONE - from).max(from - last).max_element().clamp(0.0, 1.0);
                let heat = lattice.sample(temperatures, None, from) * kept * (1.0 - outside);
                // Numbers that have faded to nearly nothing are slow to compute with.
                *out = if heat.abs() < 1e-6 { 0.0 } else { heat };
            }
        });
        let mut carry = |axis: usize| {
            let stride = lattice.stride(axis) as usize;
            let old = &velocities[axis];
            lattice.rows(Some(axis), &mut spares[axis], |row, out| {
                for (at, (cell, out)) in row.cells.clone().zip(out).enumerate() {
                    let place = row.place(at);
                    let below = if place[axis] > 1.0 { cell - stride } else { cell };
                    let above = if place[axis] > last[axis] { below } else { cell };
                    *out = lattice.sample(
                        old,
                        Some(axis),
                        place - (moves[below].0 + moves[above].0 + Vec3::AXES[axis]) * 0.5,
                    );
                }
            });
        };
        (0..3).for_each(&mut carry);
        velocities
            .iter_mut()
            .chain([temperatures])
            .zip(&mut work.spares)
            .for_each(|(old, new)| std::mem::swap(old, new));
    }

    /// Gives the faces of solid cells their collider's velocity, and takes the divergence out of the rest.
    pub(super) fn project(&mut self) {
        let Self { lattice, velocities, work, gas, .. } = self;
        let obstacles = &work.obstacles;
        let least = 0.5 * gas.cell;
        work.solid.resize(work.cells.len(), 0.0);
        lattice.rows(None, &mut work.cells, |row, out| {
            let ends = [0, out.len() - 1].map(|at| gas.origin + row.place(at) * gas.cell);
            out.fill((Vec3::ZERO, 0.0));
            for (at, out) in out.iter_mut().enumerate().filter(|_| obstacles.may_reach(ends, least)) {
                obstacles.visit_walls(gas.origin + row.place(at) * gas.cell, least, |wall| {
                    // A mesh has no inside, so it fills the cells that it passes through.
                    *out = if wall.distance < 0.0 || wall.is_thin { (wall.velocity, 1.0) } else { *out };
                });
            }
        });
        let walls = &work.cells;
        lattice.rows(None, &mut work.solid, |row, out| {
            out.iter_mut().zip(row.of(walls, 0)).for_each(|(out, wall)| *out = wall.1)
        });
        let solid = &work.solid;
        for (axis, faces) in velocities.iter_mut().enumerate() {
            lattice.rows(Some(axis), faces, |row, out| {
                let below = -lattice.stride(axis);
                for (at, (own, other)) in row.of(solid, 0).iter().zip(row.of(solid, below)).enumerate() {
                    if own + other > 0.0 {
                        out[at] = row.of(walls, if *own > 0.0 { 0 } else { below })[at].0[axis];
                    }
                }
            });
        }

        work.poisson.prepare(*lattice, solid);
        work.poisson.solve(|row, out| {
            out.fill(0.0);
            for (axis, faces) in velocities.iter().enumerate() {
                let flows = row.of(faces, 0).iter().zip(row.of(faces, lattice.stride(axis)));
                out.iter_mut().zip(flows).for_each(|(out, (inflow, outflow))| *out += inflow - outflow);
            }
        });
        let pressure = &work.poisson.pressure;
        for (axis, faces) in velocities.iter_mut().enumerate() {
            lattice.rows(Some(axis), faces, |row, out| {
                let [own, other] =
                    [0, -lattice.stride(axis)].map(|offset| row.of(pressure, offset).iter().zip(row.of(solid, offset)));
                for (out, (own, other)) in out.iter_mut().zip(own.zip(other)) {
                    *out -= if own.1 + other.1 > 0.0 { 0.0 } else { own.0 - other.0 };
                }
            });
        }
    }
}
