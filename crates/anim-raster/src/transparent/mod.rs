//! All that lets through some of what is behind it: sprites, streaks, lines, and faint or tiny particles. Each tile
//! sorts its own by their centres, and blends them from back to front.

mod blend;
mod set_up;
mod shapes;

use anim_math::{Vec2, Vec3};

pub(crate) use blend::blend;

use crate::Line;
use crate::bins::Bins;
use crate::tile::Rect;
use crate::visibility::View;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Overlay {
    shape: Shape,
    /// The centre, in the camera's frame.
    center: Vec3,
    pixel: Vec2,
    /// The radius, in pixels.
    radius: f32,
    /// Its reversed depth at `pixel`, and at the other end of a stroke.
    reversed_depth: [f32; 2],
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
pub(crate) fn bin(overlays: &mut Bins<Overlay>, view: &View<'_>, left: &[bool], lines: &[Line]) {
    let particles = view.swarms.iter().zip(left).map(|(swarm, &left)| if left { swarm.particles.len() } else { 0 });
    overlays.fill(view.projection.size, &particles.chain([lines.len()]).collect::<Vec<_>>(), |group, range, bins| {
        for index in range {
            let overlay = match view.swarms.get(group) {
                Some(swarm) => Overlay::of_particle(view, swarm, &swarm.particles[index], group as u32),
                None => Overlay::of_line(view.projection, &lines[index], (group + index) as u32),
            };
            if let Some(overlay) = overlay {
                bins.push(overlay.rect, overlay);
            }
        }
    });
}
