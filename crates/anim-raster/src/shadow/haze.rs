//! The shadow of particles that let light through, such as smoke.
//!
//! Each cell of a coarse map sums their optical thickness, and its first two moments in height towards the light. A
//! point is shaded by as much of the thickness as lies above it, if that is spread evenly with the same moments.

use anim_math::simd::{Lanes, Mask, Vec3Lanes, clamp_unit, max, set_lanes};
use anim_math::{Vec2, Vec3};
use anim_mesh::{Footprint, Wrapping};
use fearless_simd::prelude::*;
use rayon::prelude::*;

use crate::visibility::{View, is_solid};
use crate::{Blend, Look, Particle, Sprite, Swarm};

/// Texels of the shadow map along a cell.
const CELL: f32 = 4.0;

/// The least radius, in cells. A smaller particle is spread over this radius.
const SMALLEST_RADIUS: f32 = 1.5;

/// Rows of cells that a thread takes at once.
const BAND: usize = 32;

#[derive(Debug)]
pub(super) struct Haze {
    side: usize,
    /// The three sums.
    cells: Vec<Vec3>,
}

/// A particle, in cells.
struct Blot {
    center: Vec2,
    radius: f32,
    /// What it adds at its centre.
    sums: Vec3,
}

impl Haze {
    /// Draws the haze of the swarms that have particles `left` over from the solid map. None if nothing is in the
    /// light.
    pub(super) fn draw(view: &View<'_>, left: &[bool]) -> Option<Self> {
        let side = (view.projection.size.width() as f32 / CELL) as usize;
        let mut blots = Vec::new();
        for (swarm, _) in view.swarms.iter().zip(left).filter(|(_, left)| **left) {
            if swarm.material.casts_shadows && swarm.blend == Blend::Alpha {
                let density = density(&swarm.look);
                blots.par_extend(
                    swarm
                        .particles
                        .par_iter()
                        .with_min_len(4096)
                        .filter_map(|particle| Blot::new(view, swarm, particle, density)),
                );
            }
        }
        let mut cells = vec![Vec3::ZERO; if blots.is_empty() { return None } else { side * side }];
        cells.par_chunks_mut(side * BAND).enumerate().with_max_len(1).for_each(|(band, cells)| {
            let top = (band * BAND) as f32 - 1.0;
            let bottom = ((band + 1) * BAND) as f32;
            let near =
                blots.iter().filter(|blot| blot.center.y + blot.radius > top && blot.center.y - blot.radius < bottom);
            near.for_each(|blot| blot.add_to(cells, side, band * BAND));
        });
        Some(Self { side, cells })
    }

    /// The share of light that comes through to each of `lanes`, which are inside the map at `place` and `height`.
    #[inline(always)]
    pub(super) fn transmittance<S: Simd>(&self, place: Vec3Lanes<S>, height: Lanes<S>, lanes: Mask<S>) -> Lanes<S> {
        let x = place.x * (1.0 / CELL) - 0.5;
        let y = place.y * (1.0 / CELL) - 0.5;
        let zero = Lanes::splat(height.simd, 0.0);
        let mut sums = Vec3Lanes::splat(height.simd, Vec3::ZERO);
        for lane in set_lanes(lanes) {
            let (column, row) = (x[lane] as i32, y[lane] as i32);
            let cells = &self.cells[row as usize * self.side + column as usize..];
            let across = x[lane] - column as f32;
            let down = y[lane] - row as f32;
            let along = |start: usize| cells[start] + (cells[start + 1] - cells[start]) * across;
            let upper = along(0);
            let lower = along(self.side);
            sums.set_lane(lane, upper + (lower - upper) * down);
        }
        let inverse = (zero + 1.0) / (sums.x + 1e-20);
        let mean = sums.y * inverse;
        let half_depth = (max(sums.z * inverse - mean * mean, zero) * 3.0).sqrt();
        let thickness = sums.x * clamp_unit((mean - height) / (half_depth * 2.0 + 1e-20) + 0.5);
        // Slower than the exponential, which stands for the light that is scattered on inside.
        (zero + 1.0) / ((thickness * 0.25 + 1.0) * thickness + 1.0)
    }
}

/// How much a particle covers, against a blot of its radius. That covers a third of its disc, as a puff does.
fn density(look: &Look) -> f32 {
    match look {
        Look::Sprite(Sprite::Picture(texture)) => {
            let whole = Footprint { center: Vec2::splat(0.5), steps: [Vec2::X * 2.0, Vec2::Y * 2.0] };
            let shape = texture.size().min_element() / texture.size().max_element();
            12.0 / std::f32::consts::PI * shape * texture.premultiplied_at(whole, [Wrapping::Clamp; 2]).1
        }
        Look::Sprite(_) | Look::Volume { .. } => 1.0,
        _ => 3.0,
    }
}

impl Blot {
    fn new(view: &View<'_>, swarm: &Swarm, particle: &Particle, density: f32) -> Option<Self> {
        let center = view.projection.to_view.transform_point3(particle.center);
        let projected = view.projection.project(center);
        let height = center.z;
        let own = particle.radius * projected.scale / CELL;
        let radius = own.max(SMALLEST_RADIUS);
        let thickness = density * particle.opacity.min(1.0) * (own / radius) * (own / radius);
        let sums = Vec3::new(1.0, height, height * height + particle.radius * particle.radius / 3.0) * thickness;
        let is_seen =
            (projected.pixel - view.projection.center).abs().max_element() < view.projection.center.x + radius * CELL;
        let is_hazy = !is_solid(view, swarm, particle, projected.scale) && thickness > 0.0 && sums.is_finite();
        (is_seen && is_hazy && view.projection.is_in_front(center, particle.radius)).then_some(Self {
            center: projected.pixel / CELL - 0.5,
            radius,
            sums,
        })
    }

    /// `cells` are whole rows, from the row `top`.
    fn add_to(&self, cells: &mut [Vec3], side: usize, top: usize) {
        let low = self.center - self.radius + 1.0;
        let high = self.center + self.radius + 1.0;
        let inverse = 1.0 / (self.radius * self.radius);
        let columns = low.x as u16..(high.x as u16).min(side as u16);
        for row in (low.y as u16).max(top as u16)..(high.y as u16).min((top + cells.len() / side) as u16) {
            let cells = &mut cells[(usize::from(row) - top) * side..];
            for column in columns.clone() {
                let inside =
                    (1.0 - Vec2::new(column.into(), row.into()).distance_squared(self.center) * inverse).max(0.0);
                cells[usize::from(column)] += self.sums * (inside * inside);
            }
        }
    }
}
