//! A binary tree of cells, each with the mass and the second moments of its bodies.

use std::ops::Range;

use anim_math::simd::LANES;
use anim_math::{Bounds, Vec3};

use super::Body;

/// A subtree with at most this many bodies is a group. Each of its leaves but the last holds exactly one block.
pub(super) const GROUP_SIZE: usize = 8 * LANES;

/// Fewer bodies than this are not worth another thread.
const TASK_SIZE: usize = 2048;

/// Cells are stored depth first, so a branch's first child follows it.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Cell {
    pub(super) clump: Clump,
    /// The squared distance from the clump's centre to the farthest corner of its bodies' box.
    pub(super) reach_squared: f32,
    /// How many cells its subtree has, itself included.
    pub(super) size: u32,
    bodies: (u32, u32),
}

impl Cell {
    #[inline]
    pub(super) fn bodies(&self) -> Range<usize> {
        self.bodies.0 as usize..self.bodies.1 as usize
    }
}

/// The subtrees of the branch that `cells` starts with.
pub(super) fn children(cells: &[Cell]) -> (&[Cell], &[Cell]) {
    cells[1..].split_at(cells[1].size as usize)
}

/// Some mass, as it looks from far away.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Clump {
    pub(super) center: Vec3,
    pub(super) mass: f32,
    /// The means of xx, yy and zz about the centre.
    pub(super) squares: Vec3,
    /// The means of xy, yz and zx.
    pub(super) products: Vec3,
}

impl Clump {
    fn of(parts: impl Iterator<Item = Self> + Clone) -> Self {
        let mass: f32 = parts.clone().map(|part| part.mass).sum();
        let share = |part: &Self| part.mass / mass.max(f32::MIN_POSITIVE);
        let origin = parts.clone().next().map_or(Vec3::ZERO, |part| part.center);
        let center = origin + parts.clone().map(|part| (part.center - origin) * share(&part)).sum::<Vec3>();
        parts.fold(Self { center, mass, ..Self::default() }, |mut whole, part| {
            let offset = part.center - center;
            whole.squares += (part.squares + offset * offset) * share(&part);
            whole.products += (part.products + offset * Vec3::new(offset.y, offset.z, offset.x)) * share(&part);
            whole
        })
    }
}

/// Bodies are sorted first, which counts the cells; then threads can fill one array of them side by side.
#[derive(Clone, Debug, Default)]
pub(super) struct Tree {
    forks: Vec<Fork>,
    cells: Vec<Cell>,
}

/// What a branch's first child holds.
#[derive(Clone, Copy, Debug, Default)]
struct Fork {
    bodies: u32,
    cells: u32,
}

/// A first child's fork is kept beside its last body and any other beside its first, so that no two share a place
/// (Karras 2012).
#[derive(Clone, Copy)]
enum Side {
    First,
    Second,
}

impl Side {
    fn place(self, bodies: usize) -> usize {
        match self {
            Self::First => bodies - 1,
            Self::Second => 0,
        }
    }
}

impl Tree {
    /// Puts `bodies`, of which there is at least one, in the order of the leaves.
    pub(super) fn build(&mut self, bodies: &mut [Body]) -> &[Cell] {
        self.forks.resize(bodies.len(), Fork::default());
        let count = sort(bodies, &mut self.forks, Side::Second) as usize;
        if self.cells.len() < count {
            self.cells.resize(count + count / 8, Cell::default());
        }
        fill(&mut self.cells[..count], bodies, &self.forks, 0, Side::Second);
        &self.cells[..count]
    }
}

fn join<R: Send>(bodies: usize, first: impl FnOnce() -> R + Send, second: impl FnOnce() -> R + Send) -> (R, R) {
    if bodies < TASK_SIZE { (first(), second()) } else { rayon::join(first, second) }
}

fn bounds(bodies: &[Body]) -> Bounds {
    Bounds::around(bodies.iter().map(|body| body.position))
}

/// Cuts across the longest side of the bodies' box, again and again, and returns the number of cells.
fn sort(bodies: &mut [Body], forks: &mut [Fork], side: Side) -> u32 {
    let count = bodies.len();
    if count <= LANES {
        return 1;
    }
    let cut = if count > GROUP_SIZE { cut_at_middle(bodies) } else { cut_between_blocks(bodies) };
    let (halves, own) = (bodies.split_at_mut(cut), forks.split_at_mut(cut));
    let (first, second) = join(count, || sort(halves.0, own.0, Side::First), || sort(halves.1, own.1, Side::Second));
    forks[side.place(count)] = Fork { bodies: cut as u32, cells: first };
    1 + first + second
}

/// Puts the bodies of the lower half first and counts them. Bodies at one point are cut in two anyway.
fn cut_at_middle(bodies: &mut [Body]) -> usize {
    let bounds = bounds(bodies);
    let axis = bounds.size().max_position();
    let mut lower = 0;
    let middle = bounds.center()[axis];
    for index in 0..bodies.len() {
        let is_lower = bodies[index].position.as_ref()[axis] < middle;
        bodies.swap(lower, index);
        lower += usize::from(is_lower);
    }
    if lower == 0 || lower == bodies.len() { bodies.len() / 2 } else { lower }
}

/// Sorts the bodies along the longest side, and counts those of half their blocks.
fn cut_between_blocks(bodies: &mut [Body]) -> usize {
    let bounds = bounds(bodies);
    let axis = bounds.size().max_position();
    // No two keys are equal, so every sorting algorithm gives the same order.
    let mut keys = [0u32; GROUP_SIZE];
    let mut unsorted = [Body::default(); GROUP_SIZE];
    for (index, (key, body)) in (0..).zip(keys.iter_mut().zip(&*bodies)) {
        *key = (body.position[axis] - bounds.min[axis]).abs().to_bits() / GROUP_SIZE as u32 * GROUP_SIZE as u32 + index;
    }
    keys[..bodies.len()].sort_unstable();
    unsorted[..bodies.len()].copy_from_slice(bodies);
    bodies.iter_mut().zip(keys).for_each(|(body, key)| *body = unsorted[key as usize % GROUP_SIZE]);
    bodies.len().div_ceil(LANES) / 2 * LANES
}

/// Fills the subtree of `bodies`, which start at `start` of all, and returns their box.
fn fill(cells: &mut [Cell], bodies: &[Body], forks: &[Fork], start: u32, side: Side) -> Bounds {
    let (clump, bounds) = if cells.len() == 1 {
        let point = |body: &Body| Clump { center: body.position, mass: body.mass, ..Clump::default() };
        (Clump::of(bodies.iter().map(point)), bounds(bodies))
    } else {
        let fork = forks[side.place(bodies.len())];
        let halves = bodies.split_at(fork.bodies as usize);
        let forks = forks.split_at(fork.bodies as usize);
        let (first, second) = cells[1..].split_at_mut(fork.cells as usize);
        let boxes = join(
            bodies.len(),
            || fill(first, halves.0, forks.0, start, Side::First),
            || fill(second, halves.1, forks.1, start + fork.bodies, Side::Second),
        );
        (Clump::of([first[0].clump, second[0].clump].into_iter()), boxes.0.union(boxes.1))
    };
    let reach_squared = (clump.center - bounds.min).max(bounds.max - clump.center).length_squared();
    cells[0] = Cell { clump, reach_squared, size: cells.len() as u32, bodies: (start, start + bodies.len() as u32) };
    bounds
}
