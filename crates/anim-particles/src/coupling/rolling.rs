//! Contacts that follow an edge or a facet as it rolls round a ball.
//!
//! A contact holds one point of a facet. A facet that is about as large as the ball would pivot on that point and sink in
//! beside it, so the point is found again after each substep. Any later, the lag would set the facet rocking.

use anim_math::Vec3;

use super::bulges::{Nearest, Piece};
use super::contact::{Contact, Hub, Movement};
use super::geometry::weighted;
use super::node::{Clock, Node};
use crate::colliders::Outline;
use crate::matter::{Hull, Skin};
use crate::population::Context;
use crate::{Collider, Screw, Surface};

/// A collider is heeded once a thread is drawn out to this many times its length. Nothing weighs on it until then.
const DRAWN_OUT: f32 = 1.5;

/// A point is kept if the new one faces another way, beyond this cosine. The piece has then gone past the middle.
const SAME_SIDE: f32 = 0.5;

/// A collider, or a shape of a body, by its place in the surroundings.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum SolidId {
    Collider(u32),
    Part { body: u32, part: u32 },
}

impl SolidId {
    pub(super) fn collider(self, context: Context<'_>) -> &Collider {
        match self {
            Self::Collider(index) => &context.surroundings.colliders[index as usize].what,
            Self::Part { body, part } => &context.surroundings.bodies[body as usize].parts[part as usize].what,
        }
    }
}

/// What a contact rolls on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Rolling {
    pub(super) solid: SolidId,
    /// The distance at which the piece touches it.
    pub(super) thickness: f32,
}

/// Where a body has got to in the step. For a collider it is all zero.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Progress {
    pub(super) movement: Movement,
    pub(super) center: Vec3,
    /// How far it is from its trial, which its shapes follow.
    pub(super) straying: Screw,
}

/// Whether a skin's pieces roll on a `solid`. On a flat face the nearest point leaps about, and is better left.
pub(super) fn rolls(skin: &Skin, solid: &Outline, is_free: bool) -> bool {
    let length = skin.facets.longest_side;
    let is_pressed = is_free || length > DRAWN_OUT * skin.longest_edge;
    is_pressed
        && !matches!(skin.hull, Hull::Strand { .. })
        && solid.thickness < (4.0 * solid.rounding).min(2.0 * length)
}

/// Moves those of one hub's `contacts` that roll to where their pieces are now nearest to their solids.
pub(super) fn follow(context: Context<'_>, contacts: &mut [Contact], nodes: &[Node], hub: &Progress, clock: Clock) {
    for contacts in contacts.chunk_by_mut(|a, b| a.rolling == b.rolling) {
        let Some(Rolling { solid, thickness }) = contacts[0].rolling else { continue };
        let surface = Surface::during(solid.collider(context), [clock.elapsed / clock.step; 2], 1.0);
        let Some(outline) = surface.outline() else { continue };
        for contact in contacts.iter_mut().filter(|own| !own.ends().iter().any(|end| end.is_backed)) {
            let last = contact.ends().len() - 1;
            let points = [0, 1, last].map(|end| nodes[contact.ends[end].node as usize].position());
            let piece =
                Piece { corners: points.map(|own| own - hub.straying.at(own - hub.center)), is_edge: last == 1 };
            let guess = Vec3::from([0, 1, 2].map(|end| contact.ends[end].weight));
            let found = piece.nearest(&surface, outline.rounding, outline.thickness, guess);
            let Some(Nearest { weights, wall }) = found.filter(|own| own.wall.normal.dot(contact.normal) > SAME_SIDE)
            else {
                continue;
            };
            contact.ends_mut().iter_mut().zip(weights.to_array()).for_each(|(end, weight)| end.weight = weight);
            contact.normal = wall.normal;
            if matches!(contact.hub, Hub::Body(_)) {
                contact.arm = weighted(points, weights) - wall.normal * wall.distance - hub.center;
            }
            contact.set_gap(wall.distance - thickness, nodes, &hub.movement, clock);
        }
    }
}
