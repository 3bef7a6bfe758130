//! The last word on which side of a sheet a grain or a drop is.
//!
//! Contacts are linear through a step, and cloth that is whipped about or pinched between grains can leave them behind.
//! So each particle's path is tested against the paths of the facets, and one that has gone through is put back
//! (Bridson, Fedkiw and Anderson 2002).

use anim_math::{Columns, Vec3};
use rayon::prelude::*;

use super::geometry::weighted;
use super::party::{Party, Path, Role, Timing};
use super::{nudged, skins};
use crate::contacts::ContactSolver;
use crate::matter::{Facet, Hull, Skin};
use crate::particles::Nudge;
use crate::population::{Context, Population};

/// A particle is put back at this share of the distance at which it touches. In a fold that is tried again, each time
/// at this share of the last.
const CLEARANCE: f32 = 0.25;
const MOST_TRIES: usize = 4;

/// The halvings of the step in which the moment of a crossing is found.
const HALVINGS: usize = 10;

/// Facets overlap by this share of their size, so that nothing slips between two.
const OVERLAP: f32 = 0.02;

/// Where a particle has gone through a facet.
#[derive(Clone, Copy)]
struct Crossing {
    /// The share of the step.
    share: f32,
    rows: [u32; 3],
    weights: Vec3,
    /// At the end of the step, towards the side that the particle came from.
    normal: Vec3,
}

/// `starts` are each system's.
pub(super) fn undo(context: Context<'_>, systems: &mut [Population], starts: &[Columns], grains: &mut ContactSolver) {
    let on_trial: Vec<usize> = (0..systems.len()).filter(|&own| Role::of(&systems[own]).is_warm_started()).collect();
    for sheet in (0..systems.len()).take_while(|_| !on_trial.is_empty()) {
        if systems[sheet].woven().is_none_or(|woven| woven.skin().hull != Hull::Sheet) {
            continue;
        }
        skins::sweep(context, &mut systems[sheet], Some(&starts[sheet]));
        for &other in &on_trial {
            let [cloth, loose] =
                [sheet, other].map(|own| Party::new(&systems[own], &starts[own], Timing::Recorded, context.seconds));
            let Some(skin) = cloth.skin().filter(|_| cloth.population.meets(loose.population)) else { continue };
            let rows = (0..loose.len() as u32).into_par_iter().with_min_len(1024);
            let found: Vec<_> = rows
                .filter_map(|row| Some((row, way_back(&cloth, skin, loose.path(row), loose.radius(row))?)))
                .collect();
            for (row, (shift, crossing)) in found {
                let Ok([cloth, loose]) = systems.get_disjoint_mut([sheet, other]) else { continue };
                let kick = stop(cloth, loose, row as usize, &crossing);
                nudged(loose, grains, row as usize, Nudge { shift, kick, ..Nudge::default() });
            }
        }
    }
}

/// If a particle has crossed the sheet, the move that takes it back.
#[inline]
fn way_back(sheet: &Party<'_>, skin: &Skin, taken: Path, radius: f32) -> Option<(Vec3, Crossing)> {
    let mut path = taken;
    let mut clearance = radius + skin.radius;
    let mut last = None;
    for _ in 0..MOST_TRIES {
        let Some(crossing) = first_crossing(sheet, skin, path) else { break };
        clearance *= CLEARANCE;
        let spot = weighted(crossing.rows.map(|row| sheet.path(row).at(1.0)), crossing.weights);
        path.travel = spot + crossing.normal * clearance - path.start;
        last = Some(crossing);
    }
    last.map(|crossing| (path.travel - taken.travel, crossing))
}

#[inline]
fn first_crossing(sheet: &Party<'_>, skin: &Skin, path: Path) -> Option<Crossing> {
    let mut first: Option<Crossing> = None;
    let bounds = path.bounds().grown(OVERLAP * skin.spacing);
    skin.facets.tree.each_in(bounds, |&Facet { rows, .. }| {
        let found = crossing(rows, rows.map(|row| sheet.path(row)), path);
        first = found.filter(|own| first.is_none_or(|first| own.share < first.share)).or(first);
    });
    first
}

fn crossing(rows: [u32; 3], facet: [Path; 3], point: Path) -> Option<Crossing> {
    let corners = |share: f32| facet.map(|own| (own.start - point.start) + (own.travel - point.travel) * share);
    let across = |[a, b, c]: [Vec3; 3]| (b - a).cross(c - a);
    let is_in_front = |share: f32| across(corners(share)).dot(corners(share)[0]) < 0.0;
    let side = is_in_front(0.0);
    if side == is_in_front(1.0) {
        return None;
    }
    let mut share = 0.0;
    for halving in 1..=HALVINGS {
        let later = share + 1.0 / (1 << halving) as f32;
        share = if is_in_front(later) == side { later } else { share };
    }
    let [a, b, c] = corners(share);
    let normal = across([a, b, c]);
    let weights =
        Vec3::new(b.cross(c).dot(normal), c.cross(a).dot(normal), a.cross(b).dot(normal)) / normal.length_squared();
    let normal = across(corners(1.0)).try_normalize()? * if side { 1.0 } else { -1.0 };
    let inner = weights.max(Vec3::splat(2.0 * OVERLAP));
    weights.cmpge(Vec3::splat(-OVERLAP)).all().then(|| Crossing {
        share,
        rows,
        weights: inner / inner.element_sum(),
        normal,
    })
}

/// Gives the `sheet` its part of the impulse that ends their approach, and returns the change in the particle's velocity.
fn stop(sheet: &mut Population, loose: &Population, row: usize, crossing: &Crossing) -> Vec3 {
    let Crossing { rows, weights, normal, .. } = *crossing;
    let Some(woven) = sheet.woven() else { return Vec3::ZERO };
    let shares = weights * Vec3::from(rows.map(|row| woven.inverse_masses()[row as usize]));
    let particle = loose.particles.at(row);
    let velocity = weighted(rows.map(|row| sheet.particles.at(row as usize).velocity), weights);
    let closing = (velocity - particle.velocity).dot(normal).max(0.0);
    let impulse = normal * (closing / (1.0 / particle.mass + shares.dot(weights)));
    for (row, share) in rows.into_iter().zip(shares.to_array()) {
        sheet.particles.nudge(row as usize, Nudge { kick: -impulse * share, ..Nudge::default() });
    }
    impulse / particle.mass
}
