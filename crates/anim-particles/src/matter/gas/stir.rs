//! What drives the gas: heaters, buoyancy, the forces of its surroundings, and vorticity confinement.

use anim_math::Vec3;
use anim_math::simd::{HalfBlock, OCTET, Octet, Vec3Octet};
use fearless_simd::{dispatch, prelude::*};
use fearless_simd_macros::simd;

use super::GasField;
use super::flow::centre_velocity;
use crate::Force;
use crate::acting::acting_on;
use crate::forces::{Field, NoiseCache, Probe};
use crate::matter::step::Step;

/// The temperature of the air around, in kelvins.
const AMBIENT: f32 = 293.0;

impl GasField {
    pub(super) fn heat(&mut self, step: &Step<'_>) {
        let Self { lattice, velocities, temperatures, gas, .. } = self;
        for heater in acting_on(&step.surroundings.heaters, step.system) {
            // It always reaches a cell's centre, and fades out over one more cell.
            let centre = (heater.position - gas.origin) / gas.cell;
            let radius = (heater.radius / gas.cell).max(0.87) + 0.5;
            let hold = |faces: Option<usize>, values: &mut [f32], wanted: f32| {
                let centre = centre + faces.map_or(Vec3::ZERO, |axis| Vec3::AXES[axis] * 0.5);
                lattice.rows(faces, values, |row, out| {
                    let is_near = (row.place(0) - centre).with_x(0.0).length() < radius;
                    for (at, out) in out.iter_mut().enumerate().take_while(|_| is_near) {
                        *out += (wanted - *out) * (radius - row.place(at).distance(centre)).clamp(0.0, 1.0);
                    }
                });
            };
            hold(None, temperatures, heater.temperature);
            if let Some(velocity) = heater.velocity {
                velocities.iter_mut().enumerate().for_each(|(axis, faces)| hold(Some(axis), faces, velocity[axis]));
            }
        }
    }

    pub(super) fn push(&mut self, step: &Step<'_>, seconds: f32, vorticity: f32) {
        let Self { lattice, velocities, temperatures, work, gas } = self;
        let forces = || acting_on(&step.surroundings.forces, step.system).map(|force| &force.0[1]);
        // The weight of the air is borne by its pressure, so gravity acts only on differences of density.
        let gravity: Vec3 =
            forces().filter_map(|force| if let Force::Gravity(own) = force { Some(own) } else { None }).sum();
        let mut field = Field::default();
        let air = step.air();
        field.prepare(forces().filter(|force| !matches!(force, Force::Gravity(_) | Force::Drag(_))), step.plan.end);

        work.pushes.resize(temperatures.len(), Vec3::ZERO);
        lattice.rows(None, &mut work.pushes, |row, out| {
            row.cells.clone().zip(out).for_each(|(cell, out)| *out = centre_velocity(lattice, velocities, cell));
        });
        let centres = &work.pushes;
        let strides = [0, 1, 2].map(|axis| lattice.stride(axis) as usize);
        let last = Vec3::from(lattice.counts.map(|count| count as f32));
        let is_within = |place: Vec3, margin: f32| place.min(last + 1.0 - place).min_element() > margin;
        // The curl, times the side of a cell.
        lattice.rows(None, &mut work.cells, |row, out| {
            for (at, (cell, out)) in row.cells.clone().zip(out).enumerate() {
                let [x, y, z] = strides.map(|stride| (centres[cell + stride] - centres[cell - stride]) * 0.5);
                let curl =
                    if is_within(row.place(at), 1.0) { Vec3::new(y.z - z.y, z.x - x.z, x.y - y.x) } else { Vec3::ZERO };
                *out = (curl, curl.length());
            }
        });
        let curls = &work.cells;
        let feed = vorticity.clamp(0.0, 0.5 / seconds);
        lattice.rows(None, &mut work.pushes, |row, out| {
            let mut outside = [HalfBlock::default(); 3];
            for (at, cell) in row.cells.clone().enumerate() {
                if at % OCTET == 0 && !field.is_linear() {
                    let first = gas.origin + row.place(at) * gas.cell;
                    outside = dispatch!(step.level.token(), simd => sample(simd, &field, first, gas.cell, &out[at..]));
                }
                let inwards = Vec3::from(strides.map(|stride| curls[cell + stride].1 - curls[cell - stride].1));
                let swirl = inwards.cross(curls[cell].0) * (feed / (inwards.length() + 1e-9));
                let blown = air.as_ref().map_or(Vec3::ZERO, |air| air.pull(out[at], 1.0, 1.0, seconds));
                let others = Vec3::from(outside.each_ref().map(|block| block.0[at % OCTET]));
                out[at] = (swirl + blown + others - gravity * (temperatures[cell] / AMBIENT)) * seconds;
            }
        });
        for (axis, faces) in velocities.iter_mut().enumerate() {
            lattice.rows(Some(axis), faces, |row, out| {
                let pushes = row.of(&work.pushes, 0).iter().zip(row.of(&work.pushes, -lattice.stride(axis)));
                for (at, (out, (own, other))) in out.iter_mut().zip(pushes).enumerate() {
                    let along = row.place(at)[axis];
                    *out += (own[axis] + other[axis]) * if along > 1.0 && along <= last[axis] { 0.5 } else { 1.0 };
                }
            });
        }
    }
}

/// The field's acceleration of cells that are `apart` along X from `first`, and have the first of `velocities`.
#[simd]
fn sample<S: Simd>(simd: S, field: &Field, first: Vec3, apart: f32, velocities: &[Vec3]) -> [HalfBlock; 3] {
    let zero = Vec3Octet::splat(simd, Vec3::ZERO);
    let used = velocities.len().min(OCTET);
    let mut probe = Probe { position: zero, velocity: zero, mass: Octet::splat(simd, 1.0), used };
    for (lane, &velocity) in velocities[..used].iter().enumerate() {
        probe.position.set_lane(lane, first + Vec3::X * (apart * lane as f32));
        probe.velocity.set_lane(lane, velocity);
    }
    let mut blocks = [HalfBlock::default(); 3];
    field.drive(simd, &probe, &mut [NoiseCache::EMPTY]).store_halves(blocks.each_mut());
    blocks
}
