//! What a strand, a cloth or a soft body shows to other things: the facets between its particles, and its ties.

use std::collections::{BTreeMap, BTreeSet};

use anim_math::Vec3;

use super::{AnchorId, Facet, Facets};
use crate::Particles;
use crate::vectors::Vectors;

/// What kind of thing a skin covers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Hull {
    /// Strands of one anchor are a head of hair, and pass through each other.
    Strand {
        root: Option<AnchorId>,
    },
    Sheet,
    /// `outwards` is 1 if its faces point out, and otherwise -1.
    Closed {
        outwards: f32,
    },
}

/// Holds a particle to a point of an anchor, and pulls on the rigid body that carries the anchor.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Tie {
    pub(crate) row: u32,
    pub(crate) anchor: AnchorId,
    /// In the anchor's frame.
    pub(crate) point: Vec3,
    /// Whether the skin passes through that body.
    pub(crate) is_embedded: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Skin {
    pub(crate) hull: Hull,
    pub(crate) facets: Facets,
    /// The rows that are corners of facets.
    pub(crate) corners: Vec<u32>,
    /// The edges that have a triangle on at most one side.
    pub(crate) rim: Vec<[u32; 2]>,
    /// How far from its facets it touches things.
    pub(crate) radius: f32,
    /// The mean and the greatest length of an edge at rest.
    pub(crate) spacing: f32,
    pub(crate) longest_edge: f32,
    /// In the order of their rows.
    pub(crate) ties: Vec<Tie>,
}

impl Skin {
    pub(super) fn new(hull: Hull, triangles: &[[u32; 3]], mut ties: Vec<Tie>, particles: &Particles) -> Self {
        let positions = Vectors(particles.positions());
        let mut uses = BTreeMap::<[u32; 2], u32>::new();
        let mut facet = |rows: [u32; 3]| {
            let mut own_sides = 0;
            for side in 0..if rows[1] == rows[2] { 1 } else { 3 } {
                let [from, to] = [rows[side], rows[(side + 1) % 3]];
                let count = uses.entry([from.min(to), from.max(to)]).or_default();
                own_sides |= u8::from(*count == 0) << side;
                *count += 1;
            }
            Facet { rows, own_sides }
        };
        let facets: Vec<Facet> = triangles.iter().map(|&rows| facet(rows)).collect();
        let lengths = || uses.keys().map(|&[from, to]| positions.at(from as usize).distance(positions.at(to as usize)));
        ties.sort_by_key(|tie| tie.row);
        Self {
            hull,
            corners: triangles.as_flattened().iter().copied().collect::<BTreeSet<_>>().into_iter().collect(),
            rim: uses.iter().filter(|own| *own.1 == 1).map(|own| *own.0).collect(),
            radius: particles.radii().first().copied().unwrap_or(0.0),
            spacing: (lengths().map(f64::from).sum::<f64>() / uses.len().max(1) as f64) as f32,
            longest_edge: lengths().fold(0.0, f32::max),
            facets: Facets::new(facets, positions),
            ties,
        }
    }

    pub(crate) fn is_tied(&self, row: u32) -> bool {
        self.ties.binary_search_by_key(&row, |tie| tie.row).is_ok()
    }
}
