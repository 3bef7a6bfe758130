//! The broad phase: trees of the bodies' parts, the sheets and the strands, which every particle and skin is looked up in.

use std::ops::{ControlFlow, Range};

use anim_math::simd::{OCTET, set_lanes};
use fearless_simd::{dispatch, prelude::*};
use fearless_simd_macros::simd;
use rayon::prelude::*;

use super::contact::Contact;
use super::drops;
use super::party::{Party, Point, Role};
use super::skins::{self, Fabric};
use super::solids::{self, Part};
use crate::box_tree::BoxTree;
use crate::matter::Hull;
use crate::population::Context;

/// Particles to a parallel task.
const CHUNK: usize = 1024;

/// A strand in a tighter bundle than this meets only some of the others, so that work stays linear.
const MOST_STRANDS: usize = 32;

/// All that can be met in a step.
struct Targets<'a> {
    parts: BoxTree<Part<'a>>,
    sheets: BoxTree<Fabric<'a>>,
    strands: BoxTree<Fabric<'a>>,
}

impl<'a> Targets<'a> {
    fn new(context: Context<'_>, parties: &'a [Party<'a>], parts: impl Iterator<Item = Part<'a>>) -> Self {
        let (strands, sheets): (Vec<_>, Vec<_>) = parties
            .iter()
            .filter_map(|party| Fabric::of(context, party))
            .partition(|own| matches!(own.skin.hull, Hull::Strand { .. }));
        Self {
            parts: BoxTree::new(parts, |part| part.bounds),
            sheets: BoxTree::new(sheets, |own| own.bounds),
            strands: BoxTree::new(strands, |own| own.bounds),
        }
    }

    /// The contacts of each particle of a system that is on trial.
    fn of_particles(&self, context: Context<'_>, party: &Party<'_>) -> Vec<Vec<Contact>> {
        let meets_strands = party.role.is_granular();
        let material = skins::material_of(context, party);
        let list = |chunk: usize| {
            let mut contacts = Vec::new();
            let rows = chunk * CHUNK..party.len().min((chunk + 1) * CHUNK);
            for row in dispatch!(context.level.token(), simd => near_any(simd, party, rows, self)) {
                let point = Point::of(party, row);
                let bounds = point.path.bounds().grown(point.radius + point.margins.loose);
                self.parts.each_in(bounds, |part| part.meet_point(&point, &mut contacts));
                let mut meet = |fabric: &Fabric<'_>| fabric.meet_point(&point, material, &mut contacts);
                self.sheets.each_in(bounds, &mut meet);
                if meets_strands {
                    self.strands.each_in(bounds, meet);
                }
            }
            contacts
        };
        let is_alone =
            self.parts.items().is_empty() && self.sheets.items().is_empty() && self.strands.items().is_empty();
        let chunks = if is_alone { 0 } else { party.len().div_ceil(CHUNK) };
        (0..chunks).into_par_iter().map(list).collect()
    }

    /// The contacts of a skin's particles and edges.
    fn of_fabric(&self, context: Context<'_>, fabric: &Fabric<'_>) -> Vec<Contact> {
        let mut contacts = Vec::new();
        let mut scratch = solids::Scratch::default();
        self.parts.each_in(fabric.bounds, |part| part.meet_fabric(fabric, &mut scratch, &mut contacts));
        self.sheets.each_in(fabric.bounds, |sheet| sheet.meet_fabric(fabric, &mut contacts));
        if let Hull::Strand { root } = fabric.skin.hull {
            let mut seen = 0;
            let visit = |other: &Fabric<'_>| {
                let is_hair = root.is_some() && other.skin.hull == fabric.skin.hull;
                if !is_hair && other.party.population.id < fabric.party.population.id {
                    other.meet_fabric(fabric, &mut contacts);
                }
                seen += 1;
                if seen < MOST_STRANDS { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
            };
            self.strands.search(|bounds| bounds.overlaps(fabric.bounds), visit);
        }
        solids::meet_colliders(context, fabric, &mut scratch, &mut contacts);
        contacts
    }
}

/// Those of a party's `rows`, which start at an octet, that may meet one of the `targets`.
#[simd]
fn near_any<S: Simd>(simd: S, party: &Party<'_>, rows: Range<usize>, targets: &Targets<'_>) -> Vec<u32> {
    let mut near = Vec::new();
    for first in rows.clone().step_by(OCTET) {
        let reaches = party.reaches(simd, first / OCTET);
        let mut lanes = targets.parts.may_overlap(simd, reaches) | targets.sheets.may_overlap(simd, reaches);
        if party.role.is_granular() {
            lanes |= targets.strands.may_overlap(simd, reaches);
        }
        near.extend(set_lanes(lanes).map(|lane| first + lane).filter(|row| rows.contains(row)).map(|row| row as u32));
    }
    near
}

/// The contacts of everything but effects, in several lists. Unless `are_several`, woven matter has only its colliders and its ties.
pub(super) fn of_matter(context: Context<'_>, parties: &[Party<'_>], are_several: bool) -> Vec<Vec<Contact>> {
    let mut lists = Vec::new();
    let mut contacts = Vec::new();
    if are_several {
        let targets = Targets::new(context, parties, Part::all(context));
        let on_trial = parties.par_iter().filter(|party| party.role == Role::Liquid || party.role.is_granular());
        let fabrics = targets.sheets.items().par_iter().chain(targets.strands.items());
        let of_particles = on_trial.flat_map_iter(|party| targets.of_particles(context, party));
        lists = of_particles.chain(fabrics.map(|own| targets.of_fabric(context, own))).collect();
        drops::meet_all(parties, &mut contacts);
    } else if let Some(only) = parties
        .first()
        .filter(|own| solids::has_sharp_colliders(own.population))
        .and_then(|party| Fabric::of(context, party))
    {
        solids::meet_colliders(context, &only, &mut solids::Scratch::default(), &mut contacts);
    }
    solids::list_ties(context, parties, &mut contacts);
    lists.push(contacts);
    lists
}

pub(super) fn of_effects(context: Context<'_>, parties: &[Party<'_>]) -> Vec<Vec<Contact>> {
    let targets = Targets::new(context, parties, std::iter::empty());
    let effects = parties.iter().filter(|party| party.role == Role::Effect);
    effects.flat_map(|party| targets.of_particles(context, party)).collect()
}
