//! All that lets through some of what is behind it: sprites, streaks, lines, and faint or tiny particles. Each tile
//! sorts its own by their centres, and blends them from back to front.

mod blend;
mod set_up;
mod shapes;

use anim_math::{Vec2, Vec3};

pub(crate) use blend::blend;

use crate::Line;
use crate::bins::Bins;
use crate::solids::View;
use crate::tile::Rect;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Veil {
    shape: Shape,
    /// In the camera's frame.
    center: Vec3,
    pixel: Vec2,
    /// In pixels.
    radius: f32,
    /// Its nearness at `pixel`, and at the other end of a stroke.
    nearness: [f32; 2],
    /// In the image: the unit vector to a sprite's top, or the way to the other end of a stroke.
    axis: Vec2,
    color: Vec3,
    opacity: f32,
    /// Its swarm, or past those its line.
    source: u32,
    rect: Rect,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Shape {
    Square,
    Sphere,
    /// A sphere or a flake that is too small to show its shape.
    Speck,
    Soft,
    Glow,
    Flame,
    Snow,
    Picture,
    Streak,
    Line,
}

/// Bins the `lines`, and whatever is `left` of each swarm once its solids are binned.
pub(crate) fn bin(veils: &mut Bins<Veil>, view: &View<'_>, left: &[bool], lines: &[Line]) {
    let particles = view.swarms.iter().zip(left).map(|(swarm, &left)| if left { swarm.particles.len() } else { 0 });
    veils.fill(view.lens.size, &particles.chain([lines.len()]).collect::<Vec<_>>(), |group, range, bins| {
        for index in range {
            let veil = match view.swarms.get(group) {
                Some(swarm) => Veil::of_particle(view, swarm, &swarm.particles[index], group as u32),
                None => Veil::of_line(view.lens, &lines[index], (group + index) as u32),
            };
            if let Some(veil) = veil {
                bins.push(veil.rect, veil);
            }
        }
    });
}
