//! How much of each pixel a flat shape covers.

use anim_math::simd::{Lanes, Vec3Lanes, clamp_unit, max, min, set_lanes};
use anim_math::{Vec2, Vec3};
use anim_mesh::{Footprint, Texture, Wrapping};
use fearless_simd::prelude::*;

use super::{Overlay, Shape};
use crate::tile::{BLOCKS_DOWN, Tile};

/// Linear light that is already multiplied by its alpha.
pub(super) struct Rgba<S: Simd> {
    pub(super) color: Vec3Lanes<S>,
    pub(super) alpha: Lanes<S>,
}

const ROOT_3: f32 = 1.732_050_8;

impl Overlay {
    /// The cover of pixels at `x` and `y` from its own, by a shape that is neither a sphere, a stroke nor a picture.
    #[inline(always)]
    pub(super) fn cover<S: Simd>(&self, [x, y]: [Lanes<S>; 2]) -> Lanes<S> {
        let radius = self.radius;
        let zero = Lanes::splat(x.simd, 0.0);
        let inside = max((x * x + y * y) * (-1.0 / (radius * radius)) + 1.0, zero);
        match self.shape {
            Shape::Square => overlap(x, radius) * overlap(y, radius),
            Shape::Soft => inside * inside,
            Shape::Glow => inside * inside * (inside * inside * (inside * inside) * 1.25 + 0.25),
            Shape::Flame => flame(self.upright([x, y])),
            Shape::Snow => clamp_unit((-flake(self.upright([x, y])) + (0.06 + 0.25 / radius)) * radius + 0.5),
            // Its edge is one pixel wide in the square of the distance, which keeps the disc's area.
            _ => clamp_unit((x * x + y * y - radius * radius) * (-0.5 / radius) + 0.5),
        }
    }

    /// Maps offsets from pixels to radii, to its own right and up.
    #[inline(always)]
    fn upright<S: Simd>(&self, [x, y]: [Lanes<S>; 2]) -> [Lanes<S>; 2] {
        let up = self.axis / self.radius;
        [y * up.x - x * up.y, x * up.x + y * up.y]
    }

    /// A stroke's cover of pixels at `x` and `y` from its head, and how far along it each is, from 0 to 1. `length` is
    /// that of its axis.
    #[inline(always)]
    pub(super) fn stroke<S: Simd>(&self, [x, y]: [Lanes<S>; 2], length: f32) -> (Lanes<S>, Lanes<S>) {
        let axis = self.axis;
        let exact = (x * axis.x + y * axis.y) * (1.0 / (length * length));
        let along = clamp_unit(exact);
        if self.shape == Shape::Line && self.opacity < 1.0 {
            // Round ends would overlap those of the next line of a path, and show as beads.
            let across = overlap((x * axis.y - y * axis.x) * (1.0 / length), self.radius);
            return (across * overlap((exact - 0.5) * length, 0.5 * length), along);
        }
        let x = x - along * axis.x;
        let y = y - along * axis.y;
        let cover = clamp_unit(-(x * x + y * y).sqrt() + (self.radius + 0.5));
        let fade = if self.shape == Shape::Streak { length / (length + 2.0 * self.radius) } else { 0.0 };
        (cover * (along * -fade + 1.0), along)
    }

    /// For each row of a tile's blocks, a bit for each that a stroke may touch.
    #[inline(always)]
    pub(super) fn blocks_passed<S: Simd>(&self, simd: S, tile: &Tile) -> [u16; BLOCKS_DOWN as usize] {
        let middle = Vec2::from(tile.origin.map(|pixel| pixel as f32 + 2.0)) - self.pixel;
        let across = Lanes::from_fn(simd, |column| 4.0 * column as f32) * self.axis.y + middle.perp_dot(self.axis);
        let reach = (self.radius + 1.0) * self.axis.length() + 1.5 * self.axis.abs().element_sum();
        let mut rows = [0; BLOCKS_DOWN as usize];
        for (row, bits) in rows.iter_mut().enumerate() {
            *bits = (across - 4.0 * row as f32 * self.axis.x).abs().simd_le(reach).to_bitmask() as u16;
        }
        rows
    }

    /// A picture's colour at pixels at `x` and `y` from its centre, times its opacity there.
    #[inline(always)]
    pub(super) fn picture<S: Simd>(&self, texture: &Texture, [x, y]: [Lanes<S>; 2]) -> Rgba<S> {
        let [right, up] = self.upright([x, y]);
        let half = texture.size() / texture.size().max_element();
        let edge = overlap(right * self.radius, half.x * self.radius) * overlap(up * self.radius, half.y * self.radius);
        let across = right * (0.5 / half.x) + 0.5;
        let down = up * (-0.5 / half.y) + 0.5;
        let step = 0.5 / (half * self.radius);
        let mut pixels = Rgba { color: Vec3Lanes::splat(x.simd, Vec3::ZERO), alpha: Lanes::splat(x.simd, 0.0) };
        for lane in set_lanes(edge.simd_gt(0.0)) {
            let footprint =
                Footprint { center: Vec2::new(across[lane], down[lane]), steps: [step.with_y(0.0), step.with_x(0.0)] };
            let (color, alpha) = texture.premultiplied_at(footprint, [Wrapping::Clamp; 2]);
            pixels.color.set_lane(lane, color);
            pixels.alpha[lane] = alpha;
        }
        Rgba { color: pixels.color * edge, alpha: pixels.alpha * edge }
    }
}

/// How much of a pixel at `offset` is within `half` of zero.
#[inline(always)]
fn overlap<S: Simd>(offset: Lanes<S>, half: f32) -> Lanes<S> {
    clamp_unit(min(-offset.abs() + (half + 0.5), Lanes::splat(offset.simd, 2.0 * half)))
}

/// A drop that is round below and pointed above, and brightest low down.
#[inline(always)]
fn flame<S: Simd>([right, up]: [Lanes<S>; 2]) -> Lanes<S> {
    let height = clamp_unit(up * 0.5 + 0.5);
    // The square of its half width, which is 1/4 at a third of its height.
    let width = height * (-height + 1.0) * (-height + 1.0) * (27.0 / 16.0);
    let inside = clamp_unit((width - right * right) * 4.0);
    inside * (inside * 0.6 + 0.4)
}

/// The distance to a flake of six arms, each with two pairs of branches.
#[inline(always)]
fn flake<S: Simd>([right, up]: [Lanes<S>; 2]) -> Lanes<S> {
    // Folded into the twelfth of the flake that is beside the upright arm.
    let (right, up) = (right.abs(), up.abs());
    let past = max(right * (0.5 * ROOT_3) - up * 0.5, Lanes::splat(up.simd, 0.0));
    let right = (right - past * ROOT_3).abs();
    let up = up + past;
    let mut least = Lanes::splat(up.simd, 1.0);
    for (start, way) in [(0.0, Vec2::new(0.0, 0.9)), (0.34, Vec2::new(0.2, 0.15)), (0.6, Vec2::new(0.19, 0.14))] {
        let along = clamp_unit((right * way.x + (up - start) * way.y) * (1.0 / way.length_squared()));
        let x = right - along * way.x;
        let y = up - start - along * way.y;
        least = min(least, x * x + y * y);
    }
    least.sqrt()
}
