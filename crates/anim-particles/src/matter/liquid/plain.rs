//! The liquid's neighbours, densities, viscosity and pressure a pair at a time, to test the kernels against.

use std::f32::consts::FRAC_1_PI;

use anim_math::simd::{HalfBlock, OCTET, SimdLevel};
use anim_math::{Random, Vec3};
use fearless_simd::dispatch;

use super::cells::Cells;
use super::density::{self, FAR, Site};
use super::neighbours::{self, SEARCH};
use super::pressure::{MOST_RELIEF, Relaxation, push, relax};
use super::viscosity;
use crate::colliders::Obstacles;
use crate::grid::Grid;
use crate::quads::{Quad, quad};
use crate::vectors::Vectors;

const COUNT: usize = 200;

/// The cubic spline, and how steeply it falls, at a distance in spacings.
fn kernel(q: f32) -> [f32; 2] {
    let slope = if q < 2.0 / 3.0 {
        1.0
    } else if q < 1.0 {
        3.0 * q - 2.25 * q * q
    } else {
        0.75 * (2.0 - q) * (2.0 - q)
    };
    let value = if q < 1.0 { 1.0 - 1.5 * q * q + 0.75 * q * q * q } else { 0.25 * (2.0 - q) * (2.0 - q) * (2.0 - q) };
    [value * FRAC_1_PI, slope * FRAC_1_PI]
}

/// Each neighbour of a particle, with the kernel and its gradient there, by brute force.
fn around(points: &[Vec3], row: usize) -> impl Iterator<Item = (usize, f32, Vec3)> {
    let near = (0..COUNT).filter(move |&other| other != row && points[other].distance(points[row]) < SEARCH);
    near.map(move |other| {
        let (way, distance) = (points[other] - points[row]).normalize_and_length();
        (other, kernel(distance)[0], way * kernel(distance)[1])
    })
}

#[test]
fn the_passes_give_the_sums_over_every_pair() {
    let mut random = Random::new(1);
    let scattered: Vec<Vec3> = (0..COUNT).map(|_| random.in_cube() * 3.0).collect();
    let mut grid = Grid::default();
    grid.build(COUNT, |row| scattered[row], SEARCH);
    let mut cells = Cells::default();
    cells.list(&grid);
    let points: Vec<Vec3> = grid.order().iter().map(|&row| scattered[row as usize]).collect();
    let columns = [0, 1, 2].map(|axis| points.iter().map(|point| point[axis]).collect::<Vec<_>>());
    let lightness: Vec<f32> = (0..COUNT).map(|_| 0.5 + 0.5 * random.unit()).collect();
    let velocities: Vec<Vec3> = (0..COUNT).map(|_| random.in_cube()).collect();
    let pressures: Vec<f32> = (0..COUNT).map(|_| random.unit()).chain([0.0; OCTET]).collect();
    let rows: Vec<Quad> = points.iter().zip(&lightness).map(|(&point, &own)| quad(point, own)).chain([FAR]).collect();
    let free: Vec<Quad> = velocities.iter().map(|&own| quad(own, 0.0)).chain([Quad::default()]).collect();

    for level in SimdLevel::available() {
        let mut patches = Vec::new();
        neighbours::find(level, &cells, Vectors(columns.each_ref().map(Vec::as_slice)), SEARCH, &mut patches);
        let site = Site { points: &rows, owners: &[0; COUNT], obstacles: &[Obstacles::default()], spacing: 1.0 };
        density::measure(level, &site, &mut patches);
        let [mut smoothed, mut pushed] = [[Quad::default(); COUNT]; 2];
        let mut relaxed: Vec<HalfBlock> = bytemuck::pod_collect_to_vec(&pressures);
        let pass = Relaxation { speed: 2.0, momentum: 0.0, gain: 0.5 };
        dispatch!(level.token(), simd => {
            viscosity::smooth(simd, &patches[0], 0, &free, 0.01, &mut smoothed);
            push(simd, &patches[0], 0, &free, &pressures, &mut pushed);
            relax(simd, &patches[0], 0, &free, pass, (&mut relaxed, &mut [HalfBlock::default(); COUNT / OCTET]));
        });

        for (row, &velocity) in velocities.iter().enumerate() {
            let near = || around(&points, row);
            let excess = kernel(0.0)[0] + near().map(|own| own.1).sum::<f32>() - 1.0;
            assert!((patches[0].drops[row / OCTET].excess.0[row % OCTET] - excess).abs() < 1e-5);

            let weight =
                |other: usize, gradient: Vec3| (2.0 * gradient.length() / points[other].distance(points[row])).min(0.9);
            let pull: Vec3 = near().map(|(other, _, own)| (velocities[other] - velocity) * weight(other, own)).sum();
            assert!(Vec3::from_slice(&smoothed[row]).abs_diff_eq(velocity + pull * 0.01, 1e-5));

            let force: Vec3 = near().map(|(other, _, gradient)| gradient * (pressures[row] + pressures[other])).sum();
            assert!(Vec3::from_slice(&pushed[row]).abs_diff_eq(velocity - force * lightness[row], 1e-5));

            let rate: f32 = near().map(|(other, _, gradient)| gradient.dot(velocity - velocities[other])).sum();
            let squares = near().map(|own| own.2.length_squared() * lightness[own.0]).sum::<f32>()
                + near().map(|own| own.2).sum::<Vec3>().length_squared() * lightness[row];
            let residual = rate + excess.min(MOST_RELIEF * (1.0 + excess)) * 2.0;
            let want = pressures[row] + 0.5 * residual / (excess.max(1.0) * squares).max(0.1 * lightness[row]);
            assert!((relaxed[row / OCTET].0[row % OCTET] - want.max(0.0)).abs() < 1e-4);
        }
    }
}
