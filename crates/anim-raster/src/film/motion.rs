//! Motion blur within one instant of an exposure: each pixel is the mean of what passes over it, so that the instants join.
//!
//! What passes is looked for along the pixel's own motion, and along the quickest nearby (McGuire and others 2012).

use anim_math::simd::{LANES, Lanes, Mask};
use anim_math::{Vec2, Vec3};
use fearless_simd::{dispatch, prelude::*};
use fearless_simd_macros::simd;
use rayon::prelude::*;

use super::{Frame, PLANES};
use crate::rays::{Hits, Purpose, Rays, World};
use crate::visibility::Later;

/// The longest smear, as a share of the picture's height, and the most places along it that are looked at.
const LONGEST: f32 = 0.25;
const MOST_STEPS: usize = 48;

/// A smear of fewer pixels does not show.
const SHORTEST: f32 = 0.75;

/// How what a pixel shows moves in the image, and how far away it is.
#[derive(Clone, Copy, Default)]
struct Flow {
    travel: Vec2,
    distance: f32,
}

struct Flows {
    width: usize,
    flows: Vec<Flow>,
}

/// Makes `smeared` what `frame` is over the seconds up to `later`. Returns false, and does not, if nothing moves.
pub(crate) fn smear(frame: &Frame, world: &World<'_>, later: &Later, smeared: &mut Frame) -> bool {
    let size = frame.size();
    let width = frame.width;
    let mut flows = vec![Flow::default(); size.area()];
    flows.par_chunks_mut(width).enumerate().for_each(|(y, row)| {
        dispatch!(world.view.level.token(), simd => measure(simd, world, later, y, row));
    });
    let quicker = |a: Vec2, b: Vec2| if b.length_squared() > a.length_squared() { b } else { a };
    let longest = flows.iter().map(|flow| flow.travel).fold(Vec2::ZERO, quicker).length();
    if longest < SHORTEST {
        return false;
    }
    let side = (0.5 * longest) as usize + 4;
    let across = width.div_ceil(side);
    let mut quickest = vec![Vec2::ZERO; across * (size.height() as usize).div_ceil(side)];
    for (y, row) in flows.chunks(width).enumerate() {
        for (most, part) in quickest[y / side * across..].iter_mut().zip(row.chunks(side)) {
            *most = part.iter().map(|flow| flow.travel).fold(*most, quicker);
        }
    }
    let nearby = |column: usize, row: usize| {
        let rows = quickest.chunks(across).take(row + 2).skip(row.saturating_sub(1));
        rows.flat_map(|cells| &cells[column.saturating_sub(1)..(column + 2).min(across)])
            .copied()
            .fold(Vec2::ZERO, quicker)
    };
    let flows = Flows { width, flows };
    smeared.fit(size, false);
    smeared.bands(1).into_par_iter().enumerate().for_each(|(y, mut planes)| {
        for column in 0..across {
            let travel = nearby(column, y / side);
            for x in column * side..((column + 1) * side).min(width) {
                let pixel = if travel.length() < SHORTEST {
                    frame.pixel(y * width + x)
                } else {
                    flows.mean(frame, [x, y], travel)
                };
                planes.iter_mut().zip(pixel).for_each(|(plane, value)| plane[x] = value);
            }
        }
    });
    true
}

/// Finds the flows of one `row`, by a ray through each pixel.
#[simd]
fn measure<S: Simd>(simd: S, world: &World<'_>, later: &Later, y: usize, row: &mut [Flow]) {
    let view = &world.view;
    let longest = LONGEST * view.projection.size.height() as f32;
    let y = y as f32 + 0.5;
    for (left, flows) in (0..).step_by(LANES).zip(row.chunks_mut(LANES)) {
        let x = Lanes::from_fn(simd, |lane| (left + lane) as f32 + 0.5);
        let sightlines = view.projection.sightlines([x, Lanes::splat(simd, y)]);
        let direction = sightlines.direction;
        let rays = Rays { origin: sightlines.origin + direction * view.projection.near.unwrap_or(0.0), direction };
        let mut hits = Hits::unbounded(Mask::splat(simd, true));
        for group in [&world.solids, &world.layers] {
            world.cast(simd, group, &rays, Purpose::Seeing, &mut hits);
        }
        for (lane, flow) in flows.iter_mut().enumerate() {
            let distance = hits.distance[lane];
            let thing = hits.thing[lane] as usize;
            let index = hits.index[lane] as usize;
            let moved = match (view.meshes.get(thing), view.swarms.get(thing.wrapping_sub(view.meshes.len()))) {
                (Some(placed), _) => {
                    let shares = [hits.shares[0][lane], hits.shares[1][lane]];
                    let point = |[a, b, c]: [Vec3; 3]| a + (b - a) * shares[0] + (c - a) * shares[1];
                    let (mesh, affine) = placed.later;
                    affine.transform_point3(point(mesh.triangle(index).0))
                        - placed.affine.transform_point3(point(placed.mesh.triangle(index).0))
                }
                (_, Some(swarm)) => swarm.particles[index].velocity * later.seconds,
                // The background is far away, or with parallel rays it is fixed to the picture.
                _ if view.projection.is_parallel => Vec3::NAN,
                _ => Vec3::ZERO,
            };
            let point = rays.origin.lane(lane) + direction.lane(lane) * distance.min(1e12) + moved;
            let seen = later.projection.to_view.matrix3 * (point + (view.projection.eye - later.projection.eye));
            let travel = later.projection.project(seen).pixel - Vec2::new(x[lane], y);
            let is_sound = seen.z < 0.0 && travel.is_finite();
            *flow = Flow { travel: if is_sound { travel.clamp_length_max(longest) } else { Vec2::ZERO }, distance };
        }
    }
}

impl Flows {
    /// The index of the pixel at a place, or of the nearest.
    #[inline]
    fn index(&self, place: Vec2) -> usize {
        (place.y as usize).min(self.flows.len() / self.width - 1) * self.width + (place.x as usize).min(self.width - 1)
    }

    /// The mean of what passes over a pixel, near which nothing goes further than `quickest`.
    fn mean(&self, frame: &Frame, [x, y]: [usize; 2], quickest: Vec2) -> [f32; PLANES] {
        let center = Vec2::new(x as f32, y as f32) + 0.5;
        let own = self.flows[y * self.width + x];
        let steps = (quickest.length() as usize + 2).min(MOST_STEPS);
        let mut sum = [0.0; PLANES];
        for step in 0..steps {
            let time = (step as f32 + 0.5) / steps as f32 - 0.5;
            // Where this pixel's own thing has left it, what that hid is taken to be like what is there.
            let mut shown = self.index(center - own.travel * time);
            let lands =
                |index: usize, travel: Vec2| (self.flows[index].travel - travel).length_squared() * time * time < 1.0;
            let mut nearest = if lands(shown, own.travel) { self.flows[shown].distance } else { f32::MAX };
            if nearest == f32::MAX && self.flows[shown].distance < own.distance {
                (shown, nearest) = (y * self.width + x, own.distance);
            }
            let guess = self.flows[self.index(center - quickest * time)].travel;
            let other = self.index(center - guess * time);
            if lands(other, guess) && self.flows[other].distance < nearest {
                shown = other;
            }
            sum.iter_mut().zip(frame.pixel(shown)).for_each(|(sum, part)| *sum += part);
        }
        sum.map(|sum| sum / steps as f32)
    }
}
