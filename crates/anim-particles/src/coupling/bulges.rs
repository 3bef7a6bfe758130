//! Where a solid reaches between a skin's particles, which it does only where it is sharply curved. The nearest points are
//! found by projecting on to each in turn.

use anim_math::Vec3;

use super::geometry::{Near, in_triangle, weighted};
use super::party::Path;
use super::skins::Fabric;
use crate::Surface;
use crate::colliders::Wall;
use crate::matter::{Facet, Skin};

/// The share of a skin's radius at which its edges and facets touch a solid. Smooth solids then meet only its particles.
pub(super) const EDGE_REACH: f32 = 0.5;

/// The distance at which they touch. Threads that are drawn out to several times their length whip about, and would cut
/// through a corner between steps, so theirs is up to three times as much.
pub(super) fn edge_thickness(skin: &Skin) -> f32 {
    EDGE_REACH * skin.radius * (skin.facets.longest_side / skin.longest_edge - 1.0).clamp(1.0, 3.0)
}

const PROJECTIONS: usize = 5;

/// A particle of a facet that is near the solid.
pub(super) struct Corner {
    pub(super) row: u32,
    pub(super) path: Path,
    /// Its distance to the solid and its way out, unless it is far or tied.
    pub(super) clearance: Option<(f32, Vec3)>,
}

#[derive(Default)]
pub(super) struct Corners {
    all: Vec<Corner>,
    /// For each row, one more than its place among those, or zero.
    places: Vec<u32>,
}

impl Corners {
    /// Makes each corner of some `facets` once, in a skin of so many `rows`.
    pub(super) fn list(&mut self, rows: usize, facets: &[Facet], mut make: impl FnMut(u32) -> Corner) {
        self.all.drain(..).for_each(|corner| self.places[corner.row as usize] = 0);
        self.places.resize(rows, 0);
        for &row in facets.iter().flat_map(|facet| &facet.rows) {
            if self.places[row as usize] == 0 {
                self.all.push(make(row));
                self.places[row as usize] = self.all.len() as u32;
            }
        }
    }

    #[inline]
    fn at(&self, row: u32) -> &Corner {
        &self.all[self.places[row as usize] as usize - 1]
    }
}

/// Where the solid is near the inside of an edge or a facet.
pub(super) struct Touch {
    pub(super) rows: [u32; 3],
    pub(super) weights: Vec3,
    /// With the solid's point, which has the `velocity`.
    pub(super) near: Near<Vec3>,
    pub(super) velocity: Vec3,
}

/// A facet, or an edge, whose last corner then comes twice.
pub(super) struct Piece {
    pub(super) corners: [Vec3; 3],
    pub(super) is_edge: bool,
}

/// Where a piece is nearest to a solid, or deepest in it.
pub(super) struct Nearest {
    pub(super) weights: Vec3,
    pub(super) wall: Wall,
}

impl Piece {
    /// Starts from a guess at the `weights`. None if the point is on its border.
    #[inline]
    pub(super) fn nearest(&self, solid: &Surface, rounding: f32, reach: f32, mut weights: Vec3) -> Option<Nearest> {
        for _ in 0..PROJECTIONS {
            let position = weighted(self.corners, weights);
            let (distance, normal) = solid.nearest(position, reach)?;
            let before =
                std::mem::replace(&mut weights, in_triangle(self.corners, position - normal * (distance + rounding)));
            if self.is_edge {
                weights = Vec3::new(weights.x, weights.y + weights.z, 0.0);
            }
            if weights.x.min(weights.y).min(if self.is_edge { 1.0 } else { weights.z }) <= 0.0 {
                return None;
            } else if weights.abs_diff_eq(before, 0.01) {
                break;
            }
        }
        Some(Nearest { weights, wall: solid.nearest_wall(weighted(self.corners, weights), reach)? })
    }
}

/// One solid and one skin.
pub(super) struct Bulges<'a> {
    pub(super) surface: &'a Surface,
    pub(super) fabric: &'a Fabric<'a>,
    /// How far the solid is looked for.
    pub(super) reach: f32,
    /// The distance at which an edge or a facet touches it.
    pub(super) thickness: f32,
}

impl Bulges<'_> {
    /// Shows `visit` the touches of a `facet` and of its own edges. The solid's corners have at least the radius `rounding`.
    #[inline]
    pub(super) fn visit(&self, facet: Facet, corners: &Corners, rounding: f32, mut visit: impl FnMut(Touch)) {
        let [a, b, c] = [corners.at(facet.rows[0]), corners.at(facet.rows[1]), corners.at(facet.rows[2])];
        let bulges = [bulge(a, b), bulge(b, c), bulge(c, a)];
        let least = EDGE_REACH * self.fabric.skin.radius;
        if bulges.iter().all(|&own| own < least) {
            return;
        }
        let mut meet = |ends: [&Corner; 3], bulge: f32| {
            if self.may_reach(ends, bulge) {
                self.touch(ends, rounding).into_iter().for_each(&mut visit);
            }
        };
        for (side, ends) in [[a, b, b], [b, c, c], [c, a, a]].into_iter().enumerate() {
            if facet.owns(side) && bulges[side] >= least {
                meet(ends, bulges[side]);
            }
        }
        if b.row != c.row {
            meet([a, b, c], bulges.iter().map(|own| own.max(0.0)).sum());
        }
    }

    /// Whether what lies between some `ends` could be listed, if the solid comes a `bulge` nearer to it than to them.
    fn may_reach(&self, ends: [&Corner; 3], bulge: f32) -> bool {
        let mut least = f32::INFINITY;
        let mut farthest = 0.0f32;
        for corner in ends {
            let Some((distance, _)) = corner.clearance else { return false };
            least = least.min(distance);
            farthest = farthest.max(corner.path.travel.length_squared());
        }
        let gap = least - bulge - self.thickness;
        // A pin may lie inside a collider, and its edges must not be dragged out.
        least >= 0.0 && gap - farthest.sqrt() - self.surface.travel() < self.fabric.margins.loose
    }

    /// That of a facet, or of an edge, whose last end then comes twice.
    fn touch(&self, [a, b, c]: [&Corner; 3], rounding: f32) -> Option<Touch> {
        let corners = [a.path.start, b.path.start, c.path.start];
        let is_edge = b.row == c.row;
        let middle = if is_edge { Vec3::new(0.5, 0.5, 0.0) } else { Vec3::splat(1.0 / 3.0) };
        let Nearest { weights, wall } =
            Piece { corners, is_edge }.nearest(self.surface, rounding, self.reach, middle)?;
        let position = weighted(corners, weights);
        let travel = weighted([a.path.travel, b.path.travel, c.path.travel], weights);
        let near = Near {
            gap: wall.distance - self.thickness,
            normal: wall.normal,
            closing: (wall.velocity * self.fabric.party.seconds - travel).dot(wall.normal),
            place: position - wall.normal * wall.distance,
        };
        let touch = Touch { rows: [a.row, b.row, c.row], weights, near, velocity: wall.velocity };
        self.fabric.margins.admit(&near).then_some(touch)
    }
}

/// The most by which a solid could be nearer to an edge than to its ends. The distance is convex near a bulge, so it is above
/// the tangent at each end.
#[inline]
fn bulge(from: &Corner, to: &Corner) -> f32 {
    let turn = from.clearance.zip(to.clearance).map_or(Vec3::ZERO, |(from, to)| to.1 - from.1);
    0.25 * turn.dot(to.path.start - from.path.start)
}
