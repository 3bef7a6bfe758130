//! Contacts with the parts of rigid bodies, and of woven matter's edges and facets with colliders.

use std::collections::BTreeMap;
use std::ops::ControlFlow;

use anim_math::simd::{OCTET, set_bits};
use anim_math::{Bounds, Rotation, Vec3};

use super::bulges::{Bulges, Corner, Corners, EDGE_REACH, Touch, edge_thickness};
use super::contact::{Contact, Hub, Law};
use super::drops::{is_resolved, wet_law};
use super::geometry::{Margins, Near};
use super::party::{Party, Point, Role};
use super::rolling::{Rolling, SolidId, rolls};
use super::skins::{Fabric, agree_on_a_way_out, burial_depth};
use crate::box_tree::Boxes;
use crate::colliders::{Outline, Wall};
use crate::matter::{Facet, Hull, Skin};
use crate::population::{Context, Population};
use crate::{Affects, Material, RigidBody, Surface};

/// The share of its own travel by which a solid may stray from its path.
const STRAYING: f32 = 0.3;

/// A shape of a body, or a collider.
pub(super) struct Part<'a> {
    id: SolidId,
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
    facets: Vec<Facet>,
    corners: Corners,
}

impl<'a> Part<'a> {
    fn new(context: Context<'_>, id: SolidId, affects: &'a Affects, body: Option<(u32, &'a RigidBody)>) -> Self {
        let collider = id.collider(context);
        let surface = Surface::during(collider, [0.0, 1.0], context.seconds);
        Self {
            id,
            bounds: surface.bounds(),
            surface,
            material: collider.material,
            affects,
            body,
            seconds: context.seconds,
        }
    }

    pub(super) fn all(context: Context<'a>) -> impl Iterator<Item = Self> {
        (0..).zip(&context.surroundings.bodies).flat_map(move |(index, body): (u32, &RigidBody)| {
            (0..).zip(&body.parts).map(move |(part, own)| {
                Self::new(context, SolidId::Part { body: index, part }, &own.affects, Some((index, body)))
            })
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
        let margins = Margins { loose: point.margins.loose + STRAYING * self.surface.travel(), ..point.margins };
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
        let Scratch { facets, corners } = scratch;
        self.find_facets(fabric, facets);
        if facets.is_empty() {
            return;
        }
        let law = Law::Dry(Material { restitution: 0.0, ..self.material });
        let outline = self
            .surface
            .outline()
            .filter(|own| self.body.is_some() && is_curved(skin, skin.facets.longest_side, own) || is_sharp(skin, own));
        let reach = fabric.reach + skin.facets.farthest + self.surface.travel();
        let thickness = edge_thickness(skin);
        let bulges =
            Bulges { surface: &self.surface, fabric, thickness, reach: reach + 2.0 * skin.facets.longest_side };
        let first = contacts.len();
        corners.list(fabric.party.len(), facets, |row| {
            let point = fabric.point(row);
            let is_free = !skin.is_tied(row);
            let is_measured = is_free && (outline.is_some() || self.is_quick());
            let clearance = is_measured.then(|| self.surface.nearest(point.path.start, bulges.reach)).flatten();
            let is_far =
                self.is_quick() && clearance.is_none_or(|own| own.0 > reach + STRAYING * self.surface.travel());
            if self.body.is_some() && is_free && !is_far {
                self.meet_particle(law, &point, contacts);
            }
            Corner { row, path: point.path, clearance }
        });
        agree_on_a_way_out(skin, contacts, first);
        let Some(outline) = outline else { return };
        let is_free = self.body.is_some_and(|own| own.1.trial.is_some());
        let rolling = rolls(skin, &outline, is_free).then_some(Rolling { solid: self.id, thickness });
        let first = contacts.len();
        for &facet in &*facets {
            bulges.visit(facet, corners, outline.rounding, |Touch { rows, weights, near, velocity }| {
                let with_end = |own: Contact, end: usize| own.with(fabric.party.site(rows[end]), weights[end]);
                contacts.push(Contact { rolling, ..(0..3).fold(self.contact(law, &near, velocity), with_end) });
            });
        }
        // The threads round what runs through a sheet, as a pole does, have no way out.
        if contacts[first..].iter().any(|own| own.gap < -skin.radius - burial_depth(skin)) {
            contacts.truncate(first);
        }
    }

    /// Whether its distance is quick to find, and tells whether anything of it is near.
    fn is_quick(&self) -> bool {
        !self.surface.is_thin() && !self.surface.is_endless()
    }

    /// Lists the `facets` that may be near it.
    fn find_facets(&self, fabric: &Fabric<'_>, facets: &mut Vec<Facet>) {
        let tree = &fabric.skin.facets.tree;
        let reach = fabric.reach + self.surface.travel();
        let near = self.bounds.grown(fabric.reach);
        let is_near =
            |bounds: Bounds| self.surface.nearest(bounds.center(), reach + 0.5 * bounds.size().length()).is_some();
        let choose = |boxes: &Boxes, level: usize| {
            let lanes = boxes.overlapping(near);
            // It is quicker to measure the corners of a leaf's facets than the facets.
            if level > 0 && self.is_quick() { boxes.passing(lanes, is_near) } else { lanes }
        };
        facets.clear();
        tree.descend(choose, |leaf, lanes| {
            facets.extend(set_bits(lanes).map(|lane| tree.items()[leaf * OCTET + lane]));
            ControlFlow::Continue(())
        });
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

/// Whether a solid could bulge between the skin's particles as far as an edge of some `length`.
fn is_curved(skin: &Skin, length: f32, solid: &Outline) -> bool {
    length * length > 8.0 * solid.rounding * EDGE_REACH * skin.radius
}

/// The same for a collider. A strand heeds only one that could slip between its particles.
fn is_sharp(skin: &Skin, solid: &Outline) -> bool {
    is_curved(skin, skin.longest_edge, solid)
        && (!matches!(skin.hull, Hull::Strand { .. }) || solid.thickness < skin.longest_edge)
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
        Part::new(context, SolidId::Collider(outline.collider as u32), &collider.affects, None)
            .meet_fabric(fabric, scratch, contacts);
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
