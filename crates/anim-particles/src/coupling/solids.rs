//! Contacts with the parts of rigid bodies, and of woven matter's edges and facets with colliders.
//!
//! A solid reaches between a skin's particles only where it is sharply curved. There the nearest points are found by
//! projecting on to each in turn.

use std::collections::BTreeMap;
use std::ops::ControlFlow;

use anim_math::{Bounds, Rotation, Vec3};

use super::contact::{Contact, Hub, Law};
use super::drops::{is_resolved, wet_law};
use super::geometry::{Margins, Near, in_triangle, weighted};
use super::party::{Party, Point, Role};
use super::skins::{BURIED, Fabric, agree_on_a_way_out};
use crate::colliders::{Outline, Wall};
use crate::matter::{Hull, Skin};
use crate::population::{Context, Population};
use crate::{Affects, Collider, Material, RigidBody, Surface};

/// The share of a skin's radius at which its edges and facets touch a solid. Smooth solids then meet only its particles.
const EDGE_REACH: f32 = 0.5;

const PROJECTIONS: usize = 5;

/// A shape of a body, or a collider.
pub(super) struct Part<'a> {
    surface: Surface,
    material: Material,
    affects: &'a Affects,
    /// With its place in the surroundings.
    body: Option<(u32, &'a RigidBody)>,
    pub(super) bounds: Bounds,
    seconds: f32,
}

/// Working memory for one skin.
#[derive(Default)]
pub(super) struct Scratch {
    facets: Vec<usize>,
    /// For each row, one more than its place in `clearances`, or zero.
    places: Vec<u32>,
    /// A row, its distance to the solid in hand and its way out.
    clearances: Vec<(u32, Option<(f32, Vec3)>)>,
}

impl<'a> Part<'a> {
    fn new(
        context: Context<'_>,
        collider: &Collider,
        affects: &'a Affects,
        body: Option<(u32, &'a RigidBody)>,
    ) -> Self {
        let surface = Surface::during(collider, [0.0, 1.0], context.seconds);
        Self { bounds: surface.bounds(), surface, material: collider.material, affects, body, seconds: context.seconds }
    }

    pub(super) fn all(context: Context<'a>) -> impl Iterator<Item = Self> {
        (0..).zip(&context.surroundings.bodies).flat_map(move |(index, body): (u32, &RigidBody)| {
            body.parts.iter().map(move |part| Self::new(context, &part.what, &part.affects, Some((index, body))))
        })
    }

    /// A contact, with no ends yet, at a `point` of its surface that has `velocity`.
    fn contact(&self, law: Law, near: &Near<Vec3>, velocity: Vec3) -> Contact {
        carried(Contact::new(Hub::Fixed, law, near.normal, near.gap), self.body, near.place, velocity, self.seconds)
    }

    pub(super) fn meet_point(&self, point: &Point<'_>, contacts: &mut Vec<Contact>) {
        let population = point.party.population;
        if self.affects.includes(population.id) && self.body.is_none_or(|own| is_resolved(own.1, population)) {
            self.meet_particle(wet_law(point.party).unwrap_or(Law::Dry(self.material)), point, contacts);
        }
    }

    fn meet_particle(&self, law: Law, point: &Point<'_>, contacts: &mut Vec<Contact>) {
        let margins = Margins { loose: point.margins.loose + 0.3 * self.surface.travel(), ..point.margins };
        let reach = point.radius + margins.loose + point.path.travel.length() + self.surface.travel();
        let lie = |position: Vec3, wall: &Wall| Near {
            gap: wall.distance - point.radius,
            normal: wall.normal,
            closing: (wall.velocity * self.seconds - point.path.travel).dot(wall.normal),
            place: (position - wall.normal * wall.distance, wall.velocity),
        };
        let mut is_nearest = !self.surface.is_endless();
        self.surface.each_wall(point.path.start, reach, |wall| {
            let first = lie(point.path.start, &wall);
            let later = |share: f32| {
                let position = point.path.at(share) - wall.velocity * (self.seconds * share);
                if share == 0.0 {
                    Some(first)
                } else {
                    Some(lie(position, &self.surface.nearest_wall(position, reach)?))
                }
            };
            let found = if std::mem::take(&mut is_nearest) {
                margins.approach(later)
            } else {
                Some(first).filter(|own| margins.admit(own))
            };
            if let Some(Near { gap, normal, closing, place: (place, velocity) }) = found {
                contacts.push(
                    self.contact(law, &Near { gap, normal, closing, place }, velocity)
                        .with(point.party.site(point.row), 1.0),
                );
            }
        });
    }

    /// A collider meets only the edges and facets, since the skin's own solver has its particles.
    pub(super) fn meet_fabric(&self, fabric: &Fabric<'_>, scratch: &mut Scratch, contacts: &mut Vec<Contact>) {
        let skin = fabric.skin;
        let mut ties = skin.ties.iter().filter(|tie| self.body.is_some_and(|own| own.1.anchors.contains(&tie.anchor)));
        if !self.affects.includes(fabric.party.population.id) || ties.any(|tie| tie.is_embedded) {
            return;
        }
        let reach = fabric.reach + self.surface.travel();
        let near = self.bounds.grown(fabric.reach);
        let is_quick = !self.surface.is_thin() && !self.surface.is_endless();
        let is_near = |bounds: Bounds| {
            bounds.overlaps(near)
                && (!is_quick || self.surface.nearest(bounds.center(), reach + 0.5 * bounds.size().length()).is_some())
        };
        scratch.facets.clear();
        skin.tree.search(is_near, |facet| {
            scratch.facets.push(facet);
            ControlFlow::Continue(())
        });
        if scratch.facets.is_empty() {
            return;
        }
        scratch.places.resize(fabric.party.len(), 0);
        let law = Law::Dry(Material { restitution: 0.0, ..self.material });
        let outline =
            self.surface.outline().filter(|own| self.body.is_some() && is_curved(skin, own) || is_sharp(skin, own));
        let first = contacts.len();
        for row in scratch.facets.iter().flat_map(|&facet| skin.facets[facet].rows) {
            if scratch.places[row as usize] == 0 {
                let clearance = outline
                    .and_then(|_| self.surface.nearest(fabric.party.path(row).start, reach + 2.0 * skin.longest_edge));
                scratch.clearances.push((row, clearance.filter(|_| !skin.is_tied(row))));
                scratch.places[row as usize] = scratch.clearances.len() as u32;
                if self.body.is_some() && !skin.is_tied(row) {
                    self.meet_particle(law, &fabric.point(row), contacts);
                }
            }
        }
        agree_on_a_way_out(skin, contacts, first);
        if let Some(outline) = outline {
            let first = contacts.len();
            for facet in scratch.facets.iter().map(|&facet| skin.facets[facet]) {
                let whole = (facet.rows[1] != facet.rows[2]).then_some(facet.rows);
                let pieces = facet.edges().map(|[from, to]| [from, to, to]).chain(whole);
                contacts.extend(pieces.filter_map(|rows| self.between(fabric, scratch, rows, outline.rounding, law)));
            }
            // The threads round what runs through a sheet, as a pole does, have no way out.
            if contacts[first..].iter().any(|own| own.gap < -skin.radius - BURIED * skin.spacing) {
                contacts.truncate(first);
            }
        }
        scratch.clearances.drain(..).for_each(|(row, _)| scratch.places[row as usize] = 0);
    }

    /// Its contact with the inside of an edge or a facet, if it bulges between the corners.
    fn between(
        &self,
        fabric: &Fabric<'_>,
        scratch: &Scratch,
        rows: [u32; 3],
        rounding: f32,
        law: Law,
    ) -> Option<Contact> {
        let [a, b, c] = rows.map(|row| scratch.clearances[scratch.places[row as usize] as usize - 1].1);
        let ends = [a?, b?, c?];
        let paths = rows.map(|row| fabric.party.path(row));
        let corners = paths.map(|path| path.start);
        let radius = EDGE_REACH * fabric.skin.radius;
        // The distance is convex near a bulge, so it is above the tangent at each corner.
        let bulge = |[from, to]: [usize; 2]| 0.25 * (ends[to].1 - ends[from].1).dot(corners[to] - corners[from]);
        let is_edge = rows[1] == rows[2];
        if [[0, 1], [1, 2], [2, 0]].into_iter().all(|side| bulge(side) < radius) {
            return None;
        }
        let reach = fabric.reach + self.surface.travel() + 2.0 * fabric.skin.longest_edge;
        let mut weights = if is_edge { Vec3::new(0.5, 0.5, 0.0) } else { Vec3::splat(1.0 / 3.0) };
        for _ in 0..PROJECTIONS {
            let position = weighted(corners, weights);
            let (distance, normal) = self.surface.nearest(position, reach)?;
            let before =
                std::mem::replace(&mut weights, in_triangle(corners, position - normal * (distance + rounding)));
            if is_edge {
                weights = Vec3::new(weights.x, weights.y + weights.z, 0.0);
            }
            if weights.x.min(weights.y).min(if is_edge { 1.0 } else { weights.z }) <= 0.0 {
                return None;
            } else if weights.abs_diff_eq(before, 0.01) {
                break;
            }
        }
        let position = weighted(corners, weights);
        let wall = self.surface.nearest_wall(position, reach)?;
        let closing =
            (wall.velocity * self.seconds - weighted(paths.map(|path| path.travel), weights)).dot(wall.normal);
        let near = Near {
            gap: wall.distance - radius,
            normal: wall.normal,
            closing,
            place: position - wall.normal * wall.distance,
        };
        // A pin may lie inside a collider, and its edges must not be dragged out.
        let is_buried = ends.iter().any(|end| end.0 < 0.0);
        let contact = self.contact(law, &near, wall.velocity);
        (fabric.margins.admit(&near) && !is_buried)
            .then(|| (0..3).fold(contact, |own, corner| own.with(fabric.party.site(rows[corner]), weights[corner])))
    }
}

/// Makes `body` the hub of a contact at a `point` that has `velocity`, if it can be moved.
fn carried(
    mut contact: Contact,
    body: Option<(u32, &RigidBody)>,
    point: Vec3,
    velocity: Vec3,
    seconds: f32,
) -> Contact {
    contact.surface_velocity = velocity;
    if let Some((index, trial)) = body.and_then(|(index, body)| Some((index, body.trial.as_ref()?))) {
        contact.hub = Hub::Body(index);
        contact.arm = point - trial.center;
        // What is left is the motion of the part on its body.
        let chord =
            trial.travel.linear + (Rotation::from_scaled_axis(trial.travel.angular) * contact.arm - contact.arm);
        contact.surface_velocity -= chord / seconds;
    }
    contact
}

/// Whether a solid could bulge between the skin's particles as far as its edges.
fn is_curved(skin: &Skin, solid: &Outline) -> bool {
    skin.longest_edge * skin.longest_edge > 8.0 * solid.rounding * EDGE_REACH * skin.radius
}

/// The same for a collider. A strand heeds only one that could slip between its particles.
fn is_sharp(skin: &Skin, solid: &Outline) -> bool {
    is_curved(skin, solid) && (!matches!(skin.hull, Hull::Strand { .. }) || solid.thickness < skin.longest_edge)
}

pub(super) fn has_sharp_colliders(population: &Population) -> bool {
    population
        .woven()
        .is_some_and(|woven| population.plans[0].obstacles.outlines().any(|own| is_sharp(woven.skin(), &own)))
}

pub(super) fn meet_colliders(
    context: Context<'_>,
    fabric: &Fabric<'_>,
    scratch: &mut Scratch,
    contacts: &mut Vec<Contact>,
) {
    let outlines = fabric.party.population.plans[0].obstacles.outlines();
    for outline in outlines.filter(|own| is_sharp(fabric.skin, own) && own.bounds.overlaps(fabric.bounds)) {
        let collider = &context.surroundings.colliders[outline.collider];
        Part::new(context, &collider.what, &collider.affects, None).meet_fabric(fabric, scratch, contacts);
    }
}

pub(super) fn list_ties(context: Context<'_>, parties: &[Party<'_>], contacts: &mut Vec<Contact>) {
    let bodies = (0..).zip(&context.surroundings.bodies);
    let carriers: BTreeMap<_, _> =
        bodies.flat_map(|own| own.1.anchors.iter().map(move |&anchor| (anchor, own))).collect();
    for party in parties.iter().filter(|party| party.role == Role::Woven) {
        for tie in party.skin().into_iter().flat_map(|skin| &skin.ties) {
            let [start, _, end] =
                context.surroundings.anchor(Some(tie.anchor)).0.map(|frame| frame.transform_point(tie.point));
            let contact = Contact::new(Hub::Fixed, Law::Tie(party.path(tie.row).start - start), Vec3::Y, 0.0);
            let body = carriers.get(&tie.anchor).copied();
            let contact = carried(contact, body, start, (end - start) / context.seconds, context.seconds);
            contacts.push(contact.with(party.site(tie.row), 1.0));
        }
    }
}
