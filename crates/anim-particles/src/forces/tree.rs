//! Gravitation by a tree (Barnes and Hut 1986) with quadrupoles, walked once for each group of neighbours (Barnes 1990).

use anim_math::simd::SimdLevel;
use anim_math::{Bounds, Vec3};
use rayon::prelude::*;

use super::Gravitation;
use super::gravitation::Sources;
use super::mutual::Member;

const LEAF_SIZE: usize = 24;
const GROUP_SIZE: usize = 128;

/// A cell counts as one body from farther than its reach divided by this. A thin disc, whose errors do not
/// cancel, is what keeps it so low.
const OPENING: f32 = 0.58;

#[derive(Clone, Debug, Default)]
pub(super) struct Tree {
    /// In the order of the leaves.
    bodies: Vec<Body>,
    /// Depth first, so that a cell's first child follows it.
    cells: Vec<Cell>,
    groups: Vec<Group>,
}

#[derive(Clone, Copy, Debug)]
struct Body {
    position: Vec3,
    mass: f32,
    member: u32,
}

#[derive(Clone, Copy, Debug, Default)]
struct Cell {
    clump: Clump,
    /// The squared distance within which it must be opened.
    too_near: f32,
    /// The cell after this one's subtree.
    skip: u32,
    /// A leaf's bodies; empty in a branch.
    bodies: (u32, u32),
}

/// Some mass, as it looks from far away.
#[derive(Clone, Copy, Debug, Default)]
struct Clump {
    center: Vec3,
    mass: f32,
    /// The means of xx, yy and zz about the centre.
    squares: Vec3,
    /// The means of xy, yz and zx.
    products: Vec3,
}

impl Clump {
    fn of(parts: impl Iterator<Item = Self> + Clone) -> Self {
        let mass: f32 = parts.clone().map(|part| part.mass).sum();
        let origin = parts.clone().next().map_or(Vec3::ZERO, |part| part.center);
        let center = origin + parts.clone().map(|part| (part.center - origin) * (part.mass / mass)).sum::<Vec3>();
        parts.fold(Self { center, mass, ..Self::default() }, |mut whole, part| {
            let (offset, share) = (part.center - center, part.mass / mass);
            whole.squares += (part.squares + offset * offset) * share;
            whole.products += (part.products + offset * Vec3::new(offset.y, offset.z, offset.x)) * share;
            whole
        })
    }
}

#[derive(Clone, Debug)]
struct Group {
    bounds: Bounds,
    bodies: std::ops::Range<usize>,
    pulls: [Vec3; GROUP_SIZE],
}

impl Tree {
    pub(super) fn accelerate(
        &mut self,
        level: SimdLevel,
        law: &Gravitation,
        crowd: &[Member],
        accelerations: &mut [Vec3],
    ) {
        self.bodies.clear();
        self.bodies.extend((0..).zip(crowd).map(|(member, &Member { position, mass, .. })| Body {
            position,
            mass,
            member,
        }));
        self.cells.clear();
        self.groups.clear();
        self.build(0..crowd.len(), false);

        let Self { bodies, cells, groups } = self;
        groups.par_iter_mut().with_min_len(8).for_each_init(Sources::default, |sources, group| {
            collect_sources(cells, bodies, group.bounds, sources);
            let targets = &mut group.pulls[..group.bodies.len()];
            targets.iter_mut().zip(&bodies[group.bodies.clone()]).for_each(|(target, body)| *target = body.position);
            sources.pull(level, law.softening, targets);
        });
        for group in groups {
            for (&pull, body) in group.pulls.iter().zip(&bodies[group.bodies.clone()]) {
                accelerations[body.member as usize] = pull * law.g;
            }
        }
    }

    /// Halves the longest side of the bodies' box, again and again.
    fn build(&mut self, range: std::ops::Range<usize>, is_in_group: bool) -> Clump {
        let (index, bodies) = (self.cells.len(), &mut self.bodies[range.clone()]);
        let bounds = Bounds::around(bodies.iter().map(|body| body.position));
        let starts_group = !is_in_group && bodies.len() <= GROUP_SIZE;
        if starts_group {
            self.groups.push(Group { bounds, bodies: range.clone(), pulls: [Vec3::ZERO; GROUP_SIZE] });
        }
        self.cells.push(Cell::default());

        let mut cell = Cell::default();
        if bodies.len() <= LEAF_SIZE {
            cell.clump = Clump::of(bodies.iter().map(|body| Clump {
                center: body.position,
                mass: body.mass,
                ..Clump::default()
            }));
            cell.bodies = (range.start as u32, range.end as u32);
        } else {
            let cut = range.start + partition(bodies, bounds);
            let halves = [range.start..cut, cut..range.end].map(|half| self.build(half, is_in_group || starts_group));
            cell.clump = Clump::of(halves.into_iter());
        }
        let reach = (cell.clump.center - bounds.min).max(bounds.max - cell.clump.center);
        cell.too_near = reach.length_squared() / (OPENING * OPENING);
        cell.skip = self.cells.len() as u32;
        self.cells[index] = cell;
        cell.clump
    }
}

/// Puts the bodies of the lower half first and counts them. Bodies at one point are cut in two anyway.
fn partition(bodies: &mut [Body], bounds: Bounds) -> usize {
    let (axis, mut lower) = (bounds.size().max_position(), 0);
    let middle = bounds.center()[axis];
    for index in 0..bodies.len() {
        let is_lower = bodies[index].position[axis] < middle;
        bodies.swap(lower, index);
        lower += usize::from(is_lower);
    }
    if lower == 0 || lower == bodies.len() { bodies.len() / 2 } else { lower }
}

fn collect_sources(cells: &[Cell], bodies: &[Body], targets: Bounds, sources: &mut Sources) {
    sources.points.clear();
    sources.clumps.clear();
    let mut index = 0;
    while let Some(cell) = cells.get(index) {
        if targets.distance_squared(cell.clump.center) >= cell.too_near {
            let Clump { center: c, mass, squares: s, products: p } = cell.clump;
            sources.clumps.push([c.x, c.y, c.z, mass, s.x, s.y, s.z, p.x, p.y, p.z]);
            index = cell.skip as usize;
        } else {
            bodies[cell.bodies.0 as usize..cell.bodies.1 as usize]
                .iter()
                .for_each(|body| sources.points.push([body.position.x, body.position.y, body.position.z, body.mass]));
            index += 1;
        }
    }
}
