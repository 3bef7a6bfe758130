//! What is laid over the surfaces: sprites, streaks, lines, clouds, and faint or tiny particles. Each tile
//! sorts its own by their centres, and blends them from back to front.

mod blend;
mod cloud;
mod density;
mod set_up;
mod shapes;

use anim_math::{Vec2, Vec3};

pub(crate) use blend::blend;
pub(crate) use cloud::Cloud;

use crate::bins::Bins;
use crate::tile::{Rect, TILE};
use crate::visibility::{Later, View, is_solid};
use crate::{Line, Look, Particle, Swarm};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Overlay {
    shape: Shape,
    /// The centre, in the view's frame.
    center: Vec3,
    pixel: Vec2,
    /// The radius, in pixels.
    radius: f32,
    /// Its reversed depth at `pixel`, and at the other end of a stroke or the back of a slab.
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
    /// The part of a cloud that is between two depths.
    Slab,
}

impl Overlay {
    /// Whether it may touch the tile at `origin`.
    pub(crate) fn touches(&self, origin: [u32; 2]) -> bool {
        (0..2).all(|axis| self.rect.cells(axis, TILE[axis]).contains(&(origin[axis] / TILE[axis])))
    }
}

/// Bins the `lines`, and whatever is `left` of each swarm once its solids are binned.
pub(crate) fn bin(overlays: &mut Bins<Overlay>, view: &View<'_>, left: &[bool], lines: &[Line]) {
    let particles = view.swarms.iter().zip(left).map(|(swarm, &left)| if left { swarm.particles.len() } else { 0 });
    overlays.fill(view.projection.size, &particles.chain([lines.len()]).collect::<Vec<_>>(), |group, range, bins| {
        for index in range {
            let mut push = |overlay: Option<Overlay>| overlay.into_iter().for_each(|own| bins.push(own.rect, own));
            match (view.swarms.get(group), view.later) {
                (Some(swarm), None) => push(Overlay::of_particle(view, swarm, &swarm.particles[index], group as u32)),
                (Some(swarm), Some(later)) => {
                    trail(view, later, swarm, &swarm.particles[index])
                        .for_each(|copy| push(Overlay::of_particle(view, swarm, &copy, group as u32)));
                }
                (None, _) => push(Overlay::of_line(view.projection, &lines[index], (group + index) as u32)),
            }
        }
    });
}

/// Fainter copies of a moving particle along its way, close enough to join up. A solid one is smeared with the picture.
fn trail(view: &View<'_>, later: &Later, swarm: &Swarm, particle: &Particle) -> impl Iterator<Item = Particle> {
    const MOST_COPIES: f32 = 32.0;
    let seen = view.projection.project(view.projection.to_view.transform_point3(particle.center));
    let way = particle.velocity * later.seconds;
    let radius = if let Look::Point { pixels } = swarm.look { 0.5 * pixels } else { particle.radius * seen.scale };
    let radii = way.length() * seen.scale / radius.max(1.0);
    let is_smeared = radii > 1.0 && !is_solid(view, swarm, particle, seen.scale);
    let copies = if is_smeared { radii.ceil().min(MOST_COPIES) } else { 1.0 };
    let particle = Particle { opacity: particle.opacity.min(1.0) / copies, ..*particle };
    (0..copies as u32)
        .map(move |copy| Particle { center: particle.center + way * ((copy as f32 + 0.5) / copies - 0.5), ..particle })
}
