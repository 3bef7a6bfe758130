//! Contacts with the facets and the edges of woven matter.

use std::cell::Cell;
use std::ops::ControlFlow;

use anim_math::{Bounds, Columns, DVec3, SimdLevel, Vec3};

use super::contact::{Contact, Hub, Law};
use super::geometry::{Margins, Near, in_triangle, weighted};
use super::party::{Party, Point, Role, Timing};
use super::sweeps::{Passing, Spot, Sweep};
use crate::Material;
use crate::matter::{Facet, Hull, Skin, Solver, Travel};
use crate::population::{Context, Population};
use crate::vectors::Vectors;

/// How woven matter meets other matter.
const FABRIC: Law = Law::Dry(Material::bouncing(0.0).with_friction(FRICTION));
const FRICTION: f32 = 0.5;

/// The share of the distance at which they touch by which a particle may be pressed into a facet.
const LAST_RESORT: f32 = 0.5;

/// A soft body's particle is deep inside another at this share of its spacing.
const DEEP: f32 = 0.25;

/// A skin is deep in a solid at this share of its spacing, and ways out agree within this cosine.
const BURIED: f32 = 0.25;
const AGREEMENT: f32 = 0.9;

/// Things at one place part along this, or against it.
const ANY_WAY: Vec3 = Vec3::new(0.28, 0.96, 0.0);

/// Sweeps the facets of a woven system from its `starts` to its positions, or with none from there along its velocities.
pub(super) fn sweep(context: Context<'_>, population: &mut Population, starts: Option<&Columns>) {
    let positions = Vectors(population.particles.positions());
    let ahead = Travel::At { velocities: Vectors(population.particles.velocities()), seconds: context.seconds };
    let (starts, travel) = starts.map_or((positions, ahead), |starts| (Vectors::of(starts, 0), Travel::To(positions)));
    if let Some(Solver::Woven(woven)) = &mut population.matter {
        woven.skin_mut().facets.sweep(context.level, starts, travel);
    }
}

/// How the particles of a system meet woven matter.
pub(super) fn material_of(context: Context<'_>, party: &Party<'_>) -> Law {
    let own = context.surroundings.material(party.population.id);
    let restitution = if party.role == Role::Effect { own.restitution } else { 0.0 };
    let dry = Law::Dry(Material::bouncing(restitution).with_friction((own.friction * FRICTION).sqrt()));
    super::drops::wet_law(party).unwrap_or(dry)
}

/// A woven system whose facets have been swept.
pub(super) struct Fabric<'a> {
    pub(super) party: &'a Party<'a>,
    pub(super) skin: &'a Skin,
    pub(super) margins: Margins,
    level: SimdLevel,
    /// How far from its facets' paths it may touch something.
    pub(super) reach: f32,
    pub(super) bounds: Bounds,
}

impl<'a> Fabric<'a> {
    pub(super) fn of(context: Context<'_>, party: &'a Party<'a>) -> Option<Self> {
        let skin = party.skin()?;
        let tight = 0.25 * skin.radius + 1e-4;
        let loose = tight + (0.1 * skin.spacing).min(skin.radius + 2e-3) + 0.5 * skin.facets.farthest.min(skin.spacing);
        let reach = skin.radius + loose;
        let bounds = skin.facets.tree.bounds().grown(reach);
        Some(Self { party, skin, margins: Margins { tight, loose }, level: context.level, reach, bounds })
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
        let way_apart = |across| self.way_apart(across, point.party);
        self.sweep(point.radius, point.margins, &way_apart).particle(point.path, &mut |near| {
            contacts.push(Contact { last_resort: -LAST_RESORT * thickness, ..self.contact(point, law, near) });
        });
    }

    /// A search for what has a `radius` and `margins` of its own.
    fn sweep<'b>(&'b self, radius: f32, margins: Margins, way_apart: &'b dyn Fn(Vec3) -> Vec3) -> Sweep<'b> {
        Sweep {
            level: self.level,
            facets: &self.skin.facets,
            thickness: radius + self.skin.radius,
            margins: margins.and(self.margins),
            coincident: 1e-4 * self.skin.spacing,
            way_apart,
        }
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
        let apart = other.facets.tree.bounds().center() - self.skin.facets.tree.bounds().center();
        let side = if point.party.population.id < self.party.population.id { -1.0 } else { 1.0 };
        let normal = if apart.length() > 1e-3 * other.spacing { apart.normalize() } else { ANY_WAY * side };
        Contact { is_entangled: true, ..self.contact(point, law, Near { gap: 0.0, normal, ..way_out }) }
    }

    /// The way in which things at one place part. It is along `across`, and the opposite of what the `other` system would choose.
    fn way_apart(&self, across: Vec3, other: &Party<'_>) -> Vec3 {
        let way = across.normalize_or(ANY_WAY);
        let is_first = other.population.id < self.party.population.id || other.role != Role::Woven;
        let sign = if let Hull::Closed { outwards } = self.skin.hull {
            outwards
        } else {
            way.dot(ANY_WAY).signum() * if is_first { 1.0 } else { -1.0 }
        };
        way * sign
    }

    /// If the skin is closed and holds `position`, the nearest way out.
    fn way_out(&self, position: Vec3, radius: f32) -> Option<Near<Spot>> {
        let Hull::Closed { outwards } = self.skin.hull else { return None };
        if !self.holds(position) {
            return None;
        }
        let best = Cell::new(f32::INFINITY);
        let mut found = None;
        let visit = |&facet: &Facet| {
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
        self.skin.facets.tree.search(|bounds| bounds.distance_squared(position) < best.get(), visit);
        found
    }

    /// Whether a closed skin holds `position`, by the winding of its facets about a ray along X.
    pub(super) fn holds(&self, position: Vec3) -> bool {
        if self.skin.facets.tree.bounds().distance_squared(position) > 0.0 {
            return false;
        }
        let mut winding = 0;
        self.skin.facets.tree.each_in(Bounds { min: position, max: position.with_x(f32::MAX) }, |facet| {
            let [a, b, c] = facet.rows.map(|row| (self.party.path(row).start - position).as_dvec3());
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
        let near = self.bounds.grown(other.reach + other.skin.facets.farthest);
        let first = contacts.len();
        for &row in other.skin.corners.iter().take_while(|_| !is_strand) {
            if near.distance_squared(other.party.path(row).start) == 0.0 {
                self.meet_point(&other.point(row), FABRIC, contacts);
            }
        }
        if !matches!(other.skin.hull, Hull::Closed { .. }) {
            agree_on_a_way_out(other.skin, contacts, first);
        }
        let way_apart = |across| self.way_apart(across, other.party);
        let sweep = self.sweep(other.skin.radius, other.margins, &way_apart);
        for &rim in &other.skin.rim {
            sweep.edge(rim.map(|row| other.party.path(row)), &mut |near| {
                let Passing { rows, shares: [first, second] } = near.place;
                // A rim's end on a sheet is a particle, which has its own contact.
                if is_strand || (first > 0.0 && first < 1.0 && second > 0.0 && second < 1.0) {
                    let contact = Contact::new(Hub::None, FABRIC, near.normal, near.gap)
                        .with(other.party.site(rim[0]), 1.0 - first)
                        .with(other.party.site(rim[1]), first);
                    contacts.push(
                        contact.with(self.party.site(rows[0]), second - 1.0).with(self.party.site(rows[1]), -second),
                    );
                }
            });
        }
    }
}

/// How deep in a solid a skin runs through it. A long edge that slides round a solid sinks further into it.
pub(super) fn burial_depth(skin: &Skin) -> f32 {
    BURIED * skin.spacing * (skin.facets.longest_side / skin.longest_edge).max(1.0)
}

/// If a skin runs deep through a solid, drops those of the `contacts` from `first` on that would push it another way than most.
/// They would stretch it round the solid, from which it would then snap.
pub(super) fn agree_on_a_way_out(skin: &Skin, contacts: &mut Vec<Contact>, first: usize) {
    if contacts[first..].iter().any(|own| own.gap < -2.0 * skin.radius - burial_depth(skin)) {
        let way = contacts[first..].iter().map(|own| own.normal * -own.gap.min(0.0)).sum::<Vec3>().normalize_or_zero();
        let agrees = |own: &Contact| own.gap > -0.5 * skin.radius || own.normal.dot(way) > AGREEMENT;
        let own = contacts.split_off(first);
        contacts.extend(own.into_iter().filter(agrees));
    }
}
