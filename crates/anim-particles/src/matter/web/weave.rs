//! The constraints that make a grid or a mesh behave as a sheet.

use anim_math::Vec3;
use anim_mesh::{Mesh, Triangle};

use super::Layout;

/// Holds `|sum(factor * position)|` at `rest`.
#[derive(Clone, Copy, Debug)]
pub(in crate::matter) struct Tie<const N: usize> {
    /// In rising order.
    pub(super) vertices: [u32; N],
    pub(super) factors: [f32; N],
    pub(super) rest: f32,
    /// Multiplies the material's stiffness, so that the sheet is alike at any resolution.
    pub(super) scale: f32,
}

#[derive(Clone, Debug)]
pub(in crate::matter) struct Weave {
    pub(in crate::matter) positions: Vec<Vec3>,
    pub(in crate::matter) triangles: Vec<[u32; 3]>,
    /// If so, its triangles are equal, and a straight line between two vertices stays in the sheet.
    pub(super) is_grid: bool,
    pub(super) layout: Layout,
    pub(super) stretch: Vec<Tie<2>>,
    pub(super) shear: Vec<Tie<2>>,
    pub(super) straights: Vec<Tie<3>>,
    pub(super) hinges: Vec<Tie<4>>,
}

impl Weave {
    /// Threads along the rows and the columns, which bend by their second differences. The mesh is a grid of `counts`.
    pub(in crate::matter) fn of_grid(mesh: &Mesh, counts: [u32; 2]) -> Self {
        let (mut weave, [across, down]) = (Self { is_grid: true, ..Self::bare(mesh, Layout::of_grid(counts)) }, counts);
        let gaps = [1, across].map(|next| weave.positions[0].distance(weave.positions[next as usize]));
        for vertex in 0..across * down {
            let room = [across - 1 - vertex % across, down - 1 - vertex / across];
            for (axis, next) in [1, across].into_iter().enumerate() {
                let (length, scale) = (gaps[axis], gaps[1 - axis] / gaps[axis]);
                if room[axis] >= 1 {
                    weave.stretch.push(weave.link([vertex, vertex + next], scale));
                }
                if room[axis] >= 2 {
                    let vertices = [vertex, vertex + next, vertex + 2 * next];
                    weave.straights.push(Tie {
                        vertices,
                        factors: [1.0, -2.0, 1.0],
                        rest: 0.0,
                        scale: scale / (length * length),
                    });
                }
            }
            if room[0] >= 1 && room[1] >= 1 {
                let diagonals = [[vertex, vertex + across + 1], [vertex + 1, vertex + across]];
                weave.shear.extend(diagonals.map(|ends| weave.link(ends, 1.0)));
            }
        }
        weave
    }

    /// A thread on each edge, and a hinge on each that is between two triangles.
    pub(in crate::matter) fn of_mesh(mesh: &Mesh) -> Self {
        let mut weave = Self::bare(mesh, Layout::whole(mesh.positions().len()));
        let sides =
            |&[a, b, c]: &[u32; 3]| [[a, b, c], [b, c, a], [c, a, b]].map(|[a, b, apex]| ([a.min(b), a.max(b)], apex));
        let mut sides: Vec<_> =
            mesh.triangles().iter().flat_map(sides).filter(|(ends, _)| ends[0] != ends[1]).collect();
        sides.sort_unstable();
        for edge in sides.chunk_by(|a, b| a.0 == b.0) {
            weave.stretch.push(weave.link(edge[0].0, 1.0));
            if let &[([a, b], c), (_, d)] = edge {
                weave.hinges.extend(weave.hinge([a, b, c, d]));
            }
        }
        weave
    }

    fn bare(mesh: &Mesh, layout: Layout) -> Self {
        let (positions, triangles) = (mesh.positions().to_vec(), mesh.triangles().to_vec());
        let (stretch, shear, straights, hinges) = Default::default();
        Self { positions, triangles, is_grid: false, layout, stretch, shear, straights, hinges }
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
        let scale = 3.0 / (Triangle([a, b, c]).area() + Triangle([a, b, d]).area());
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
        let mean = areas.iter().sum::<f64>() / areas.len() as f64;
        areas.iter_mut().for_each(|area| *area = area.max(0.8 * mean));
        let total: f64 = areas.iter().sum();
        areas.into_iter().map(|area| (area / total) as f32).collect()
    }

    /// The mean length of a thread.
    pub(in crate::matter) fn spacing(&self) -> f32 {
        (self.stretch.iter().map(|tie| f64::from(tie.rest)).sum::<f64>() / self.stretch.len().max(1) as f64) as f32
    }
}
