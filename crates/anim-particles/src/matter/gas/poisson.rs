//! The pressure equation, by conjugate gradients under a multigrid V-cycle (McAdams, Sifakis and Teran 2010).
//!
//! Pressure is zero outside the box, and no gradient crosses into a solid cell.

use super::lattice::{Lattice, Row, inner_product, update};

/// The solve ends when this share of the root-mean-square divergence is left.
const TOLERANCE: f64 = 2e-3;
const MOST_ITERATIONS: usize = 40;

/// The weight of Jacobi's smoother; the best for a seven-point stencil.
const RELAXATION: f32 = 6.0 / 7.0;

#[derive(Clone, Debug)]
struct Level {
    lattice: Lattice,
    /// 1 in a solid cell, and otherwise 0.
    solid: Vec<f32>,
    /// How many of a cell's sides are open; 0 in a solid.
    sides: Vec<f32>,
    /// The smoother's gain; 0 in a solid.
    gains: Vec<f32>,
    wanted: Vec<f32>,
    solution: Vec<f32>,
    spare: Vec<f32>,
}

/// Working memory only.
#[derive(Clone, Debug, Default)]
pub(super) struct Poisson {
    /// The finest first.
    levels: Vec<Level>,
    direction: Vec<f32>,
    pub(super) pressure: Vec<f32>,
}

impl Poisson {
    /// Makes ready for these `solid` cells.
    pub(super) fn prepare(&mut self, lattice: Lattice, solid: &[f32]) {
        if self.levels.first().is_some_and(|finest| finest.solid == solid) {
            return;
        }
        self.levels = vec![Level::new(lattice, solid.to_vec())];
        while let Some(fine) = self.levels.last().filter(|fine| fine.lattice.counts.iter().all(|&count| count > 2)) {
            let coarse = Lattice::new(fine.lattice.counts.map(|count| count.div_ceil(2)));
            let mut solid = coarse.zeros();
            gather(fine.lattice, &fine.gains, coarse, &mut solid, |gains| if gains == 0.0 { 1.0 } else { 0.0 });
            self.levels.push(Level::new(coarse, solid));
        }
        (self.direction, self.pressure) = (lattice.zeros(), lattice.zeros());
    }

    /// Finds the pressure whose outflow from each cell is what `wanted` writes for its row.
    pub(super) fn solve(&mut self, wanted: impl Fn(&Row, &mut [f32]) + Sync) {
        let finest = &mut self.levels[0];
        finest.lattice.rows(None, &mut finest.wanted, wanted);
        update(&mut finest.wanted, &finest.gains, |value, gain| if gain > 0.0 { value } else { 0.0 });
        self.pressure.fill(0.0);
        self.direction.fill(0.0);
        let start = inner_product(&finest.wanted, &finest.wanted);
        let mut last_fit = f64::INFINITY;
        let mut left = start;
        for _ in 0..MOST_ITERATIONS {
            if left <= start * TOLERANCE * TOLERANCE || left < 1e-20 {
                break;
            }
            cycle(&mut self.levels);
            let Level { lattice, sides, wanted: residual, solution, spare, .. } = &mut self.levels[0];
            let fit = inner_product(residual, solution);
            let carried = (fit / std::mem::replace(&mut last_fit, fit)) as f32;
            update(&mut self.direction, solution, |old, new| new + old * carried);
            lattice.rows(None, spare, |row, out| outflow(lattice, row, sides, &self.direction, out, |_, flow| flow));
            let length = (fit / inner_product(&self.direction, spare)) as f32;
            if !(length > 0.0 && length.is_finite()) {
                break;
            }
            update(&mut self.pressure, &self.direction, |pressure, direction| pressure + direction * length);
            update(residual, spare, |residual, flow| residual - flow * length);
            left = inner_product(residual, residual);
        }
    }
}

impl Level {
    fn new(lattice: Lattice, solid: Vec<f32>) -> Self {
        let mut sides = lattice.zeros();
        lattice.rows(None, &mut sides, |row, out| {
            for (cell, out) in row.cells.clone().zip(out) {
                let around = (0..3)
                    .map(|axis| lattice.stride(axis) as usize)
                    .map(|stride| solid[cell - stride] + solid[cell + stride]);
                *out = (6.0 - around.sum::<f32>()) * (1.0 - solid[cell]);
            }
        });
        let gains = sides.iter().map(|&sides| if sides > 0.0 { RELAXATION / sides } else { 0.0 }).collect();
        Self {
            lattice,
            solid,
            sides,
            gains,
            wanted: lattice.zeros(),
            solution: lattice.zeros(),
            spare: lattice.zeros(),
        }
    }

    fn smooth(&mut self) {
        let Self { lattice, sides, gains, wanted, solution, spare, .. } = self;
        lattice.rows(None, spare, |row, out| {
            let (own, wanted, gains) = (row.of(solution, 0), row.of(wanted, 0), row.of(gains, 0));
            outflow(lattice, row, sides, solution, out, |at, flow| own[at] + (wanted[at] - flow) * gains[at]);
        });
        std::mem::swap(solution, spare);
    }
}

/// Writes what `finish` makes of each cell's place in the row and the flow that `pressure` drives out of it.
#[inline(always)]
fn outflow(
    lattice: &Lattice,
    row: &Row,
    sides: &[f32],
    pressure: &[f32],
    out: &mut [f32],
    finish: impl Fn(usize, f32) -> f32,
) {
    let up = lattice.stride(1);
    let deep = lattice.stride(2);
    let out = &mut out[..row.cells.len()];
    let (own, sides) = (row.of(pressure, 0), row.of(sides, 0));
    let a = row.of(pressure, -1);
    let b = row.of(pressure, -up);
    let c = row.of(pressure, -deep);
    let d = row.of(pressure, 1);
    let e = row.of(pressure, up);
    let f = row.of(pressure, deep);
    for (at, out) in out.iter_mut().enumerate() {
        let flow = sides[at] * own[at] - ((a[at] + d[at]) + (b[at] + e[at]) + (c[at] + f[at]));
        *out = finish(at, if sides[at] > 0.0 { flow } else { 0.0 });
    }
}

/// Writes what `finish` makes of the sum over the eight fine cells of each coarse one.
fn gather(fine: Lattice, values: &[f32], coarse: Lattice, out: &mut [f32], finish: impl Fn(f32) -> f32 + Sync) {
    coarse.rows(None, out, |row, out| {
        let [_, y, z] = row.first.map(|at| 2 * at - 1);
        let [a, b, c, d] = [[y, z], [y + 1, z], [y, z + 1], [y + 1, z + 1]]
            .map(|[y, z]| values[fine.index([1, y, z])..][..2 * out.len()].as_chunks::<2>().0);
        for (at, out) in out.iter_mut().enumerate() {
            *out = finish([a[at], b[at], c[at], d[at]].iter().map(|pair| pair[0] + pair[1]).sum());
        }
    });
}

/// An approximate `solution` for the first level's `wanted`. It is symmetric, as conjugate gradients need.
fn cycle(levels: &mut [Level]) {
    let [level, coarser @ ..] = levels else { return };
    level.solution.copy_from_slice(&level.gains);
    update(&mut level.solution, &level.wanted, |gain, wanted| gain * wanted);
    level.smooth();
    if let Some(coarse) = coarser.first_mut() {
        let Level { lattice, sides, wanted, solution, spare, .. } = level;
        lattice.rows(None, spare, |row, out| {
            let wanted = row.of(wanted, 0);
            outflow(lattice, row, sides, solution, out, |at, flow| wanted[at] - flow);
        });
        gather(*lattice, spare, coarse.lattice, &mut coarse.wanted, |sum| sum * 0.5);
        cycle(coarser);
        let coarse = &coarser[0];
        lattice.rows(None, solution, |row, out| {
            let parents = &coarse.solution[coarse.lattice.index(row.first.map(|at| at.div_ceil(2)))..];
            for (at, (out, &sides)) in out.iter_mut().zip(row.of(sides, 0)).enumerate() {
                *out += if sides > 0.0 { parents[at / 2] } else { 0.0 };
            }
        });
    }
    (0..if coarser.is_empty() { 8 } else { 2 }).for_each(|_| level.smooth());
}
