//! Contacts with the facets and the edges of woven matter.

use std::cell::Cell;
use std::ops::ControlFlow;

use anim_math::{Bounds, Columns, DVec3, Vec3};

use super::contact::{Contact, Hub, Law};
use super::geometry::{Margins, Near, between_segments, in_triangle, weighted};
use super::party::{Party, Path, Point, Role, Timing};
use crate::Material;
use crate::matter::{Facet, Hull, Skin, Solver};
use crate::population::{Context, Population};
use crate::vectors::Vectors;

/// How woven matter meets other matter.
const FABRIC: Law = Law::Dry(Material::bouncing(0.0).with_friction(FRICTION));
const FRICTION: f32 = 0.5;

/// A particle rests on at most this many facets of one skin, beside the nearest.
const MOST_FACETS: usize = 3;

/// The share of the distance at which they touch by which a particle may be pressed into a facet.
const LAST_RESORT: f32 = 0.5;

/// A soft body's particle is deep inside another at this share of its spacing.
const DEEP: f32 = 0.25;

/// A skin is deep in a solid at this share of its spacing, and ways out agree within this cosine.
pub(super) const BURIED: f32 = 0.25;
const AGREEMENT: f32 = 0.9;

/// Things at one place part along this, or against it.
const ANY_WAY: Vec3 = Vec3::new(0.28, 0.96, 0.0);

/// Fits the tree of a woven system to its positions, or to its `starts`.
pub(super) fn refit(population: &mut Population, starts: Option<&Columns>) {
    let positions = starts.map_or(Vectors(population.particles.positions()), |starts| Vectors::of(starts, 0));
    if let Some(Solver::Woven(woven)) = &mut population.matter {
        let Skin { tree, facets, .. } = woven.skin_mut();
        tree.refit(|facet| Bounds::around(facets[facet].rows.map(|row| positions.at(row as usize))));
    }
}

/// Fits it to the paths from its `starts` to its positions.
pub(super) fn refit_to_paths(population: &mut Population, starts: &Columns) {
    let ends = [Vectors::of(starts, 0), Vectors(population.particles.positions())];
    if let Some(Solver::Woven(woven)) = &mut population.matter {
        let Skin { tree, facets, .. } = woven.skin_mut();
        let around =
            |facet: usize, end: Vectors<'_>| Bounds::around(facets[facet].rows.map(|row| end.at(row as usize)));
        tree.refit(|facet| around(facet, ends[0]).union(around(facet, ends[1])));
    }
}

/// How the particles of a system meet woven matter.
pub(super) fn material_of(context: Context<'_>, party: &Party<'_>) -> Law {
    let own = context.surroundings.material(party.population.id);
    let restitution = if party.role == Role::Effect { own.restitution } else { 0.0 };
    let dry = Law::Dry(Material::bouncing(restitution).with_friction((own.friction * FRICTION).sqrt()));
    super::drops::wet_law(party).unwrap_or(dry)
}

/// A woven system whose tree has been fitted to the start of the step.
pub(super) struct Fabric<'a> {
    pub(super) party: &'a Party<'a>,
    pub(super) skin: &'a Skin,
    pub(super) margins: Margins,
    /// How far from its tree's boxes it may touch something in the step.
    pub(super) reach: f32,
    pub(super) bounds: Bounds,
}

/// A place on a facet.
#[derive(Clone, Copy)]
struct Spot {
    facet: Facet,
    weights: Vec3,
}

impl<'a> Fabric<'a> {
    pub(super) fn of(party: &'a Party<'a>) -> Option<Self> {
        let skin = party.skin()?;
        let fastest =
            skin.corners.iter().map(|&row| party.path(row).travel.length_squared()).fold(0.0, f32::max).sqrt();
        let tight = 0.25 * skin.radius + 1e-4;
        let loose = tight + (0.1 * skin.spacing).min(skin.radius + 2e-3) + 0.5 * fastest.min(skin.spacing);
        let reach = skin.radius + loose + fastest;
        Some(Self { party, skin, margins: Margins { tight, loose }, reach, bounds: skin.tree.bounds().grown(reach) })
    }

    pub(super) fn point(&self, row: u32) -> Point<'a> {
        Point { party: self.party, row, path: self.party.path(row), radius: self.skin.radius, margins: self.margins }
    }

    pub(super) fn meet_point(&self, point: &Point<'_>, law: Law, contacts: &mut Vec<Contact>) {
        if !point.party.population.meets(self.party.population) {
            return;
        }
        if let Some(way_out) = self.way_out(point.path.start, point.radius) {
            return contacts.push(self.contact_from_inside(point, law, way_out));
        }
        let thickness = point.radius + self.skin.radius;
        let mut add =
            |near| contacts.push(Contact { last_resort: -LAST_RESORT * thickness, ..self.contact(point, law, near) });
        let margins = point.margins.and(self.margins);
        let bounds = point.path.bounds().grown(point.radius + point.margins.loose + self.reach);
        let mut nearest: Option<Near<Spot>> = None;
        let mut faces = 0;
        self.skin.tree.each_in(bounds, |facet| {
            let facet = self.skin.facets[facet];
            let paths = facet.rows.map(|row| self.party.path(row));
            // Most facets are beyond an edge and farther than the nearest so far, whatever their motion.
            if nearest.is_some_and(|own| is_aside(paths, point.path, (own.gap + thickness).max(0.0))) {
                return;
            }
            let Some(near) = margins.approach(|share| Some(self.lie(point, facet, paths, share))) else { return };
            if near.place.weights.min_element() > 0.0 && faces < MOST_FACETS {
                faces += 1;
                add(near);
            }
            // The edge of a facet beyond a nearer one would trip what slides over it.
            if nearest.is_none_or(|own| near.gap < own.gap) {
                nearest = Some(near);
            }
        });
        nearest
            .filter(|near| near.place.weights.min_element() <= 0.0 || faces == MOST_FACETS)
            .into_iter()
            .for_each(add);
    }

    fn contact(
        &self,
        point: &Point<'_>,
        law: Law,
        Near { gap, normal, place: Spot { facet, weights }, .. }: Near<Spot>,
    ) -> Contact {
        let mut contact = Contact::new(Hub::None, law, normal, gap).with(point.party.site(point.row), 1.0);
        if self.party.timing != Timing::Recorded {
            return (0..3).fold(contact, |own, corner| own.with(self.party.site(facet.rows[corner]), -weights[corner]));
        }
        contact.hub = Hub::Fixed;
        contact.surface_velocity =
            weighted(facet.rows.map(|row| self.party.path(row).travel), weights) / self.party.seconds;
        contact
    }

    /// Two soft bodies that are deep inside each other part along the line between their middles.
    fn contact_from_inside(&self, point: &Point<'_>, law: Law, way_out: Near<Spot>) -> Contact {
        let is_deep = |own: &&Skin| matches!(own.hull, Hull::Closed { .. }) && way_out.gap < -DEEP * own.spacing;
        let Some(other) = point.party.skin().filter(is_deep) else { return self.contact(point, law, way_out) };
        let apart = other.tree.bounds().center() - self.skin.tree.bounds().center();
        let side = if point.party.population.id < self.party.population.id { -1.0 } else { 1.0 };
        let normal = if apart.length() > 1e-3 * other.spacing { apart.normalize() } else { ANY_WAY * side };
        Contact { is_entangled: true, ..self.contact(point, law, Near { gap: 0.0, normal, ..way_out }) }
    }

    #[inline]
    fn lie(&self, point: &Point<'_>, facet: Facet, paths: [Path; 3], share: f32) -> Near<Spot> {
        let corners = paths.map(|path| path.at(share));
        let position = point.path.at(share);
        let weights = in_triangle(corners, position);
        let offset = position - weighted(corners, weights);
        let across = (corners[1] - corners[0]).cross(corners[2] - corners[0]);
        let (normal, distance) = self.direction(offset, across, point.party);
        let closing = (weighted(paths.map(|path| path.travel), weights) - point.path.travel).dot(normal);
        Near { gap: distance - point.radius - self.skin.radius, normal, closing, place: Spot { facet, weights } }
    }

    /// The direction and the length of `offset`. If it has none, the direction is along `across`, and the opposite of
    /// what the `other` system would choose.
    #[inline]
    fn direction(&self, offset: Vec3, across: Vec3, other: &Party<'_>) -> (Vec3, f32) {
        let length = offset.length();
        if length > 1e-4 * self.skin.spacing {
            return (offset / length, length);
        }
        let way = across.normalize_or(ANY_WAY);
        let is_first = other.population.id < self.party.population.id || other.role != Role::Woven;
        let sign = if let Hull::Closed { outwards } = self.skin.hull {
            outwards
        } else {
            way.dot(ANY_WAY).signum() * if is_first { 1.0 } else { -1.0 }
        };
        (way * sign, length)
    }

    /// If the skin is closed and holds `position`, the nearest way out.
    fn way_out(&self, position: Vec3, radius: f32) -> Option<Near<Spot>> {
        let Hull::Closed { outwards } = self.skin.hull else { return None };
        if !self.holds(position) {
            return None;
        }
        let best = Cell::new(f32::INFINITY);
        let mut found = None;
        let visit = |facet: usize| {
            let facet = self.skin.facets[facet];
            let corners = facet.rows.map(|row| self.party.path(row).start);
            let weights = in_triangle(corners, position);
            let distance = weighted(corners, weights).distance_squared(position);
            if distance < best.get() {
                best.set(distance);
                let normal = (corners[1] - corners[0]).cross(corners[2] - corners[0]).normalize_or(ANY_WAY) * outwards;
                let gap = -distance.sqrt() - radius - self.skin.radius;
                found = Some(Near { gap, normal, closing: 0.0, place: Spot { facet, weights } });
            }
            ControlFlow::Continue(())
        };
        self.skin.tree.search(|bounds| bounds.distance_squared(position) < best.get(), visit);
        found
    }

    /// Whether a closed skin holds `position`, by the winding of its facets about a ray along X.
    pub(super) fn holds(&self, position: Vec3) -> bool {
        if self.skin.tree.bounds().distance_squared(position) > 0.0 {
            return false;
        }
        let mut winding = 0;
        self.skin.tree.each_in(Bounds { min: position, max: position.with_x(f32::MAX) }, |facet| {
            let [a, b, c] = self.skin.facets[facet].rows.map(|row| (self.party.path(row).start - position).as_dvec3());
            // An edge that the ray meets exactly counts for one of its two facets.
            let side = |from: DVec3, to: DVec3| {
                let area = from.cross(to).x;
                (area, if area == 0.0 { (from.y, from.z) < (to.y, to.z) } else { area > 0.0 })
            };
            let sides = [side(b, c), side(c, a), side(a, b)];
            let ahead = sides[0].0 * a.x + sides[1].0 * b.x + sides[2].0 * c.x;
            if sides.iter().all(|own| own.1 == sides[0].1) && ahead != 0.0 && (ahead > 0.0) == sides[0].1 {
                winding += if sides[0].1 { 1 } else { -1 };
            }
        });
        winding != 0
    }

    /// Lists the contacts of the `other`'s particles with its facets, and of the other's rim with its edges.
    pub(super) fn meet_fabric(&self, other: &Fabric<'_>, contacts: &mut Vec<Contact>) {
        if !other.party.population.meets(self.party.population) {
            return;
        }
        let is_strand = matches!(self.skin.hull, Hull::Strand { .. });
        let near = self.bounds.grown(other.reach);
        let first = contacts.len();
        for &row in other.skin.corners.iter().take_while(|_| !is_strand) {
            if near.distance_squared(other.party.path(row).start) == 0.0 {
                self.meet_point(&other.point(row), FABRIC, contacts);
            }
        }
        if !matches!(other.skin.hull, Hull::Closed { .. }) {
            agree_on_a_way_out(other.skin, contacts, first);
        }
        let margins = self.margins.and(other.margins);
        for &rim in &other.skin.rim {
            let own = rim.map(|row| other.party.path(row));
            let bounds =
                own[0].bounds().union(own[1].bounds()).grown(other.skin.radius + other.margins.loose + self.reach);
            self.skin.tree.each_in(bounds, |facet| {
                for edge in self.skin.facets[facet].edges() {
                    let theirs = edge.map(|row| self.party.path(row));
                    let Some(near) = margins.approach(|share| Some(self.cross(other, own, theirs, share))) else {
                        continue;
                    };
                    let [first, second] = near.place;
                    // A rim's end on a sheet is a particle, which has its own contact.
                    if is_strand || (first > 0.0 && first < 1.0 && second > 0.0 && second < 1.0) {
                        let contact = Contact::new(Hub::None, FABRIC, near.normal, near.gap);
                        let contact =
                            contact.with(other.party.site(rim[0]), 1.0 - first).with(other.party.site(rim[1]), first);
                        contacts.push(
                            contact
                                .with(self.party.site(edge[0]), second - 1.0)
                                .with(self.party.site(edge[1]), -second),
                        );
                    }
                }
            });
        }
    }

    /// How an edge of the `other` lies to one of its own.
    #[inline]
    fn cross(&self, other: &Fabric<'_>, theirs: [Path; 2], own: [Path; 2], share: f32) -> Near<[f32; 2]> {
        let [first, second] = [theirs, own].map(|ends| ends.map(|path| path.at(share)));
        let place = between_segments(first, second);
        let mix = |[from, to]: [Vec3; 2], share: f32| from + (to - from) * share;
        let across = (first[1] - first[0]).cross(second[1] - second[0]);
        let (normal, distance) = self.direction(mix(first, place[0]) - mix(second, place[1]), across, other.party);
        let travel = |ends: [Path; 2], share: f32| mix(ends.map(|path| path.travel), share);
        let closing = (travel(own, place[1]) - travel(theirs, place[0])).dot(normal);
        Near { gap: distance - self.skin.radius - other.skin.radius, normal, closing, place }
    }
}

/// If a skin runs deep through a solid, drops those of the `contacts` from `first` on that would push it another way than most.
/// They would stretch it round the solid, from which it would then snap.
pub(super) fn agree_on_a_way_out(skin: &Skin, contacts: &mut Vec<Contact>, first: usize) {
    if contacts[first..].iter().any(|own| own.gap < -2.0 * skin.radius - BURIED * skin.spacing) {
        let way = contacts[first..].iter().map(|own| own.normal * -own.gap.min(0.0)).sum::<Vec3>().normalize_or_zero();
        let agrees = |own: &Contact| own.gap > -0.5 * skin.radius || own.normal.dot(way) > AGREEMENT;
        let own = contacts.split_off(first);
        contacts.extend(own.into_iter().filter(agrees));
    }
}

/// Whether a point stays beyond one edge of a facet, and starts farther than `distance` from it. The test is of the
/// plane through that edge that stands on the facet, and of the facet's own.
#[inline]
fn is_aside(facet: [Path; 3], point: Path, distance: f32) -> bool {
    let [a, b, c] = facet.map(|path| path.start - point.start);
    let normal = (b - a).cross(c - a);
    let height = normal.dot(a) * normal.dot(a) / normal.length_squared();
    let travel = facet.iter().map(|path| (path.travel - point.travel).length_squared()).fold(0.0, f32::max);
    [[a, b], [b, c], [c, a]].into_iter().any(|[from, to]| {
        let outwards = (to - from).cross(normal);
        let beyond = -from.dot(outwards);
        let squared = beyond * beyond / outwards.length_squared();
        beyond > 0.0 && squared > travel && squared + height > distance * distance
    })
}
