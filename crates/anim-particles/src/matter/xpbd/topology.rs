//! The constraints that make a grid or a mesh behave as a sheet.

use anim_math::Vec3;
use anim_mesh::{Mesh, Triangle};

use super::Layout;

/// Holds `|sum(factor * position)|` at `rest`.
#[derive(Clone, Copy, Debug)]
pub(in crate::matter) struct Tie<const N: usize> {
    /// Its vertices, in rising order.
    pub(super) vertices: [u32; N],
    pub(super) factors: [f32; N],
    pub(super) rest: f32,
    /// Multiplies the material's stiffness, so that the sheet is alike at any resolution.
    pub(super) scale: f32,
}

#[derive(Clone, Debug)]
pub(in crate::matter) struct Topology {
    pub(in crate::matter) positions: Vec<Vec3>,
    pub(in crate::matter) triangles: Vec<[u32; 3]>,
    /// For each vertex, the one at the same place that stands for it. Only those are in triangles.
    pub(in crate::matter) welds: Vec<u32>,
    /// If so, its triangles are equal, and a straight line between two vertices stays in the sheet.
    pub(super) is_grid: bool,
    pub(super) layout: Layout,
    pub(super) stretch: Vec<Tie<2>>,
    /// Each lies along two threads in a row, and only pulls, so a pass carries a load twice as far (Müller 2008).
    pub(super) spans: Vec<Tie<2>>,
    pub(super) shear: Vec<Tie<2>>,
    pub(super) straights: Vec<Tie<3>>,
    pub(super) hinges: Vec<Tie<4>>,
}

impl Topology {
    /// Threads along the rows and the columns, which bend by their second differences. The mesh is a grid of `counts`.
    pub(in crate::matter) fn of_grid(mesh: &Mesh, counts: [u32; 2]) -> Self {
        let mut topology = Self { is_grid: true, ..Self::bare(mesh, Layout::of_grid(counts)) };
        let [across, down] = counts;
        let gaps = [1, across].map(|next| topology.positions[0].distance(topology.positions[next as usize]));
        for vertex in 0..across * down {
            let room = [across - 1 - vertex % across, down - 1 - vertex / across];
            for (axis, next) in [1, across].into_iter().enumerate() {
                let length = gaps[axis];
                let scale = gaps[1 - axis] / gaps[axis];
                if room[axis] >= 1 {
                    topology.stretch.push(topology.link([vertex, vertex + next], scale));
                }
                if room[axis] >= 2 {
                    let vertices = [vertex, vertex + next, vertex + 2 * next];
                    topology.spans.push(topology.link([vertices[0], vertices[2]], scale));
                    topology.straights.push(Tie {
                        vertices,
                        factors: [1.0, -2.0, 1.0],
                        rest: 0.0,
                        scale: scale / (length * length),
                    });
                }
            }
            if room[0] >= 1 && room[1] >= 1 {
                let diagonals = [[vertex, vertex + across + 1], [vertex + 1, vertex + across]];
                topology.shear.extend(diagonals.map(|ends| topology.link(ends, 1.0)));
            }
        }
        topology
    }

    /// A thread on each edge, and a hinge on each that is between two triangles.
    pub(in crate::matter) fn of_mesh(mesh: &Mesh) -> Self {
        let mut topology = Self::bare(mesh, Layout::whole(mesh.positions().len()));
        topology.welds = mesh.welds();
        topology.triangles = mesh.welded_triangles(&topology.welds);
        let sides =
            |&[a, b, c]: &[u32; 3]| [[a, b, c], [b, c, a], [c, a, b]].map(|[a, b, apex]| ([a.min(b), a.max(b)], apex));
        let mut sides: Vec<_> = topology.triangles.iter().flat_map(sides).collect();
        sides.sort_unstable();
        for edge in sides.chunk_by(|a, b| a.0 == b.0) {
            topology.stretch.push(topology.link(edge[0].0, 1.0));
            if let &[([a, b], c), (_, d)] = edge {
                topology.hinges.extend(topology.hinge([a, b, c, d]));
            }
        }
        topology
    }

    fn bare(mesh: &Mesh, layout: Layout) -> Self {
        let (positions, triangles) = (mesh.positions().to_vec(), mesh.triangles().to_vec());
        let (stretch, spans, shear, straights, hinges) = Default::default();
        let welds = (0..positions.len() as u32).collect();
        Self { positions, triangles, welds, is_grid: false, layout, stretch, spans, shear, straights, hinges }
    }

    fn link(&self, vertices: [u32; 2], scale: f32) -> Tie<2> {
        let [a, b] = vertices.map(|vertex| self.positions[vertex as usize]);
        Tie { vertices, factors: [1.0, -1.0], rest: a.distance(b), scale }
    }

    /// The edge's ends, then the two apexes. The factors are the cotangent weights of Bergou et al. (2006), and their
    /// sum keeps its length so that a curved sheet stays curved (Bouaziz et al. 2014).
    fn hinge(&self, vertices: [u32; 4]) -> Option<Tie<4>> {
        let [a, b, c, d] = vertices.map(|vertex| self.positions[vertex as usize]);
        let cotangent = |corner: Vec3, end: Vec3, apex: Vec3| {
            (end - corner).dot(apex - corner) / (end - corner).cross(apex - corner).length()
        };
        let [ac, ad, bc, bd] = [cotangent(a, b, c), cotangent(a, b, d), cotangent(b, a, c), cotangent(b, a, d)];
        let factors = [bc + bd, ac + ad, -ac - bc, -ad - bd];
        let rest = ((b - a) * factors[1] + (c - a) * factors[2] + (d - a) * factors[3]).length();
        // With the paper's 3, a strip of right triangles sags half as far as a beam of the same stiffness.
        let scale = 1.5 / (Triangle([a, b, c]).area() + Triangle([a, b, d]).area());
        let mut order = [0, 1, 2, 3];
        order.sort_unstable_by_key(|&index| vertices[index]);
        let is_sound = c != d && factors.iter().all(|factor| factor.abs() < 1e3) && scale.is_finite();
        is_sound.then(|| Tie {
            vertices: order.map(|index| vertices[index]),
            factors: order.map(|index| factors[index]),
            rest,
            scale,
        })
    }

    /// Each vertex's. None is far below the mean, as a very light vertex would pass on little force.
    pub(super) fn shares_of_area(&self) -> Vec<f32> {
        let mut areas = vec![0.0f64; self.positions.len()];
        for corners in &self.triangles {
            let triangle = Triangle(corners.map(|vertex| self.positions[vertex as usize]));
            // Equal to the bit, so that bundles repeat.
            let area = if self.is_grid { 1.0 } else { triangle.area() };
            corners.iter().for_each(|&vertex| areas[vertex as usize] += f64::from(area));
        }
        let mean = areas.iter().sum::<f64>() / (areas.len() - self.repeats().count()) as f64;
        areas.iter_mut().for_each(|area| *area = area.max(0.8 * mean));
        self.repeats().for_each(|[repeat, _]| areas[repeat as usize] = 1e-6 * mean);
        let total: f64 = areas.iter().sum();
        areas.into_iter().map(|area| (area / total) as f32).collect()
    }

    /// Each vertex that repeats an earlier one, with that one.
    pub(super) fn repeats(&self) -> impl Iterator<Item = [u32; 2]> {
        (0..).zip(&self.welds).map(|(vertex, &weld)| [vertex, weld]).filter(|own| own[0] != own[1])
    }

    pub(in crate::matter) fn row(&self, vertex: u32) -> u32 {
        self.layout.row(self.welds[vertex as usize]) as u32
    }

    /// The mean length of a thread.
    pub(in crate::matter) fn spacing(&self) -> f32 {
        (self.stretch.iter().map(|tie| f64::from(tie.rest)).sum::<f64>() / self.stretch.len().max(1) as f64) as f32
    }
}
