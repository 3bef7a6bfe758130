//! The weights by which one level's points make the next's.

use std::f32::consts::TAU;

use super::level::Level;
use super::stencils::Stencils;
use super::{Crease, Scheme};

/// The sharpness of one level's edges and corners.
pub(super) struct Sharpness {
    pub(super) edges: Vec<f32>,
    /// Whether each vertex stays where it is.
    pub(super) corners: Vec<bool>,
}

fn worn(sharpness: f32) -> f32 {
    if sharpness >= Crease::SHARP { sharpness } else { (sharpness - 1.0).max(0.0) }
}

impl Sharpness {
    /// An edge that is not between two faces is sharp, and so is a vertex of only one face.
    pub(super) fn of_boundaries(cage: &Level) -> Self {
        let is_inner = |edge: usize| cage.sides.of(edge).len() == 2 && cage.edges[edge][0] != cage.edges[edge][1];
        Self {
            edges: (0..cage.edges.len()).map(|edge| if is_inner(edge) { 0.0 } else { Crease::SHARP }).collect(),
            corners: (0..cage.vertices).map(|vertex| cage.fans.of(vertex).len() < 2).collect(),
        }
    }

    pub(super) fn passed_on(&self, scheme: Scheme, parent: &Level, child: &Level) -> Self {
        let [of_edges, of_vertices] = parent.firsts(scheme);
        let edge = |(edge, &[low, high]): (usize, &[u32; 2])| match child.sides.of(edge).len() {
            2 if high >= of_vertices => worn(self.edges[(low - of_edges) as usize]),
            2 => 0.0,
            _ => Crease::SHARP,
        };
        let corners = std::iter::repeat_n(false, of_vertices as usize).chain(self.corners.iter().copied()).collect();
        Self { edges: child.edges.iter().enumerate().map(edge).collect(), corners }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Rule {
    Smooth,
    /// A crease along the edges to these two vertices.
    Crease([u32; 2]),
    Corner,
}

/// One step of refinement. Points are numbered from the level's first, and those of its faces follow its own.
struct Step<'a> {
    scheme: Scheme,
    level: &'a Level,
    sharpness: &'a Sharpness,
}

pub(super) fn add_stencils(scheme: Scheme, level: &Level, sharpness: &Sharpness, stencils: &mut Stencils) {
    let step = Step { scheme, level, sharpness };
    stencils.begin_level();
    for face in level.polygons.iter().filter(|_| scheme != Scheme::Loop) {
        face.iter().for_each(|&vertex| stencils.add(vertex, 1.0 / face.len() as f32));
        stencils.end_point();
    }
    stencils.end_pass();
    for edge in 0..level.edges.len() {
        step.edge(edge, stencils);
        stencils.end_point();
    }
    for vertex in 0..level.vertices {
        step.vertex(vertex, stencils);
        stencils.end_point();
    }
    stencils.end_pass();
}

impl Step<'_> {
    fn face_point(&self, corner: u32) -> u32 {
        self.level.vertices as u32 + self.level.face_of[corner as usize]
    }

    fn edge(&self, edge: usize, stencils: &mut Stencils) {
        let level = self.level;
        let is_loop = self.scheme == Scheme::Loop;
        let side = (1.0 - self.sharpness.edges[edge].min(1.0)) * if is_loop { 0.125 } else { 0.25 };
        level.edges[edge].into_iter().for_each(|end| stencils.add(end, 0.5 - side));
        for &corner in level.sides.of(edge) {
            stencils.add(
                if is_loop { level.corners[level.turned(corner as usize, -1)] } else { self.face_point(corner) },
                side,
            );
        }
    }

    fn neighbour(&self, vertex: usize, edge: u32) -> u32 {
        let [a, b] = self.level.edges[edge as usize];
        a ^ b ^ vertex as u32
    }

    fn rule(&self, vertex: usize, sharpness: impl Fn(f32) -> f32) -> Rule {
        let mut sharp =
            self.level.spokes.of(vertex).iter().filter(|&&edge| sharpness(self.sharpness.edges[edge as usize]) > 0.0);
        match [sharp.next(), sharp.next(), sharp.next()] {
            _ if self.sharpness.corners[vertex] => Rule::Corner,
            [_, None, _] => Rule::Smooth,
            [Some(&a), Some(&b), None] => Rule::Crease([a, b].map(|edge| self.neighbour(vertex, edge))),
            _ => Rule::Corner,
        }
    }

    /// Where creases wear off at this level, the rules before and after are blended by their mean sharpness.
    fn vertex(&self, vertex: usize, stencils: &mut Stencils) {
        let before = self.rule(vertex, |own| own);
        let after = self.rule(vertex, worn);
        let spokes = self.level.spokes.of(vertex).iter().map(|&edge| self.sharpness.edges[edge as usize]);
        let fading = spokes.filter(|&own| own > 0.0 && worn(own) == 0.0);
        let share = if before == after { 1.0 } else { fading.clone().sum::<f32>() / fading.count() as f32 };
        self.follow(before, vertex, share, stencils);
        self.follow(after, vertex, 1.0 - share, stencils);
    }

    fn follow(&self, rule: Rule, vertex: usize, share: f32, stencils: &mut Stencils) {
        let (spokes, fan) = (self.level.spokes.of(vertex), self.level.fans.of(vertex));
        let valence = spokes.len() as f32;
        let own = match rule {
            Rule::Corner => 1.0,
            Rule::Crease(ends) => {
                ends.into_iter().for_each(|end| stencils.add(end, 0.125 * share));
                0.75
            }
            Rule::Smooth if self.scheme == Scheme::Loop => {
                let root = 0.375 + 0.25 * libm::cosf(TAU / valence);
                spokes.iter().for_each(|&edge| {
                    stencils.add(self.neighbour(vertex, edge), (0.625 - root * root) / valence * share)
                });
                0.375 + root * root
            }
            Rule::Smooth => {
                spokes.iter().for_each(|&edge| stencils.add(self.neighbour(vertex, edge), share / (valence * valence)));
                fan.iter()
                    .for_each(|&corner| stencils.add(self.face_point(corner), share / (valence * fan.len() as f32)));
                1.0 - 2.0 / valence
            }
        };
        stencils.add(vertex as u32, own * share);
    }
}
