//! Subdivision surfaces, with the rules of OpenSubdiv: uniform creases, and boundaries that keep edges and corners.
//!
//! `level` refines the topology, once. `rules` turns that and the creases into stencils, and after that a moving cage
//! costs only their product with its points.

mod level;
mod rules;
mod shading;
mod stencils;

use std::sync::Arc;

use anim_math::Vec3;

use crate::{Mesh, Paint};
use level::Level;
use rules::Sharpness;
use shading::Shading;
use stencils::Stencils;

/// The most faces that subdividing may make.
const MOST_REFINED_FACES: usize = 4_000_000;

/// How faces are split and smoothed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Scheme {
    /// Catmull and Clark (1978): any polygon becomes quadrilaterals.
    #[default]
    CatmullClark,
    /// Loop (1987): a triangle becomes four. Other polygons are first cut into triangles.
    Loop,
}

/// An edge of a cage that is kept sharp (DeRose, Kass and Truong 1998).
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Crease {
    /// Its vertices, either way round.
    pub edge: [u32; 2],
    /// For how many levels it stays sharp; a fraction blends. [`Crease::SHARP`] is for ever.
    pub sharpness: f32,
}

impl Crease {
    /// The sharpness that never wears off.
    pub const SHARP: f32 = 10.0;

    /// One between the two vertices of `edge`.
    pub const fn new(edge: [u32; 2], sharpness: f32) -> Self {
        Self { edge, sharpness }
    }
}

/// Why a mesh cannot be subdivided as asked. Vertices and creases are counted from 0.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message describes its variant")]
pub enum SubdivisionError {
    #[error("it would have {faces:.3e} faces, which is past the limit of {MOST_REFINED_FACES}")]
    TooManyFaces { faces: f64 },
    #[error("crease {crease} is on an edge that the cage does not have")]
    NoSuchEdge { crease: usize },
    #[error("the cage has no vertex {vertex} to be a corner")]
    NoSuchVertex { vertex: u32 },
}

/// What depends on the cage's faces alone.
#[derive(Debug)]
struct Topology {
    scheme: Scheme,
    /// The cage's first.
    levels: Vec<Level>,
    /// The vertex that stands for each of the cage's.
    welds: Vec<u32>,
    triangles: Arc<[[u32; 3]]>,
    /// The paint, with the cage's own tints.
    paint: Option<Paint>,
}

/// Turns any positions of a cage into its refined surface. An edge with more than two faces is taken to be sharp.
///
/// ```
/// use anim_math::Vec3;
/// use anim_mesh::{Mesh, Scheme, Subdivision};
///
/// let cube = Mesh::cuboid(Vec3::splat(2.0));
/// let rounded = Subdivision::new(&cube, Scheme::CatmullClark, 2)?.mesh(cube.positions());
/// assert_eq!(rounded.positions().len(), 98);
/// # Ok::<(), anim_mesh::SubdivisionError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Subdivision {
    topology: Arc<Topology>,
    stencils: Arc<Stencils>,
    shading: Arc<Shading>,
    paint: Option<Arc<Paint>>,
}

impl Subdivision {
    /// Refines the faces of `cage` so many `levels` times, with no creases. Materials and vertex colours are carried
    /// along, and texture coordinates are spread linearly over each face.
    pub fn new(cage: &Mesh, scheme: Scheme, levels: u32) -> Result<Self, SubdivisionError> {
        Self::of(cage, scheme, levels, (0..cage.positions().len() as u32).collect())
    }

    /// The same, but with vertices that are at one place taken as one, as a glTF mesh needs at its texture's seams.
    pub fn welded(cage: &Mesh, scheme: Scheme, levels: u32) -> Result<Self, SubdivisionError> {
        let place = |&vertex: &u32| (cage.positions()[vertex as usize] + 0.0).to_array().map(f32::to_bits);
        let mut order: Vec<u32> = (0..cage.positions().len() as u32).collect();
        let mut welds = order.clone();
        order.sort_by_key(place);
        for alike in order.chunk_by(|a, b| place(a) == place(b)) {
            alike.iter().for_each(|&vertex| welds[vertex as usize] = alike[0]);
        }
        Self::of(cage, scheme, levels, welds)
    }

    fn of(cage: &Mesh, scheme: Scheme, levels: u32, welds: Vec<u32>) -> Result<Self, SubdivisionError> {
        let faces: Vec<&[u32]> = if scheme == Scheme::Loop || levels == 0 {
            cage.triangles().iter().map(|own| &own[..]).collect()
        } else {
            cage.faces().collect()
        };
        let first = if scheme == Scheme::Loop { 4 * faces.len() } else { faces.iter().map(|face| face.len()).sum() };
        let count = first.max(1) as f64 * libm::exp2(2.0 * (f64::from(levels) - 1.0));
        if levels > 0 && count > MOST_REFINED_FACES as f64 {
            return Err(SubdivisionError::TooManyFaces { faces: count });
        }
        let mut all =
            vec![Level::new(welds.len(), faces.iter().map(|face| face.iter().map(|&vertex| welds[vertex as usize])))];
        for level in 0..levels as usize {
            all.push(all[level].refined(scheme));
        }
        let paint = cage.paint().map(|paint| shading::refined_paint(cage, paint, &faces, scheme, &all));
        let triangles = all[all.len() - 1]
            .triangle_corners()
            .map(|corners| corners.map(|corner| all[all.len() - 1].corners[corner]))
            .collect();
        Self::weigh(Arc::new(Topology { scheme, levels: all, welds, triangles, paint }), &[], &[])
    }

    /// The same surface with these creases in place of any that it had, and these vertices as fixed `corners`. It
    /// works out the stencils again, but not the topology.
    pub fn with_creases(&self, creases: &[Crease], corners: &[u32]) -> Result<Self, SubdivisionError> {
        Self::weigh(self.topology.clone(), creases, corners)
    }

    fn weigh(topology: Arc<Topology>, creases: &[Crease], corners: &[u32]) -> Result<Self, SubdivisionError> {
        let cage = &topology.levels[0];
        let weld = |vertex: u32| topology.welds.get(vertex as usize).copied();
        let mut sharpness = Sharpness::of_boundaries(cage);
        let mut stencils = Stencils::new(cage.vertices);
        for (index, Crease { edge: [a, b], sharpness: own }) in creases.iter().enumerate() {
            let edge = weld(*a)
                .zip(weld(*b))
                .and_then(|ends| cage.edge(ends.into()))
                .ok_or(SubdivisionError::NoSuchEdge { crease: index })?;
            sharpness.edges[edge] = sharpness.edges[edge].max(own.min(Crease::SHARP));
        }
        for &vertex in corners {
            sharpness.corners[weld(vertex).ok_or(SubdivisionError::NoSuchVertex { vertex })? as usize] = true;
        }
        for pair in topology.levels.windows(2) {
            rules::add_stencils(topology.scheme, &pair[0], &sharpness, &mut stencils);
            sharpness = sharpness.passed_on(topology.scheme, &pair[0], &pair[1]);
        }
        let paint = topology.paint.clone().map(|paint| {
            let spread = |values: Vec<Vec3>| {
                if values.is_empty() {
                    values
                } else {
                    stencils.apply(values.into_iter().chain(std::iter::repeat(Vec3::ONE)))
                }
            };
            let opacities = spread(paint.opacities.iter().copied().map(Vec3::splat).collect());
            let opacities = opacities.into_iter().map(|opacity| opacity.x).collect();
            Arc::new(Paint { tints: spread(paint.tints), opacities, ..paint })
        });
        let shading = Shading::new(&topology.levels[topology.levels.len() - 1], &sharpness).into();
        Ok(Self { topology, stencils: stencils.into(), shading, paint })
    }

    /// The refined points, for these positions of the cage's vertices. Panics if there are too few.
    pub fn points(&self, cage: &[Vec3]) -> Vec<Vec3> {
        let mut points = self.stencils.apply(cage[..self.topology.welds.len()].iter().copied());
        // The cage's own vertices come last. One that was welded away is in no face, and would be left off the surface.
        let welds = &self.topology.welds;
        let count = points.len();
        let own = &mut points[count - welds.len()..];
        welds.iter().enumerate().for_each(|(vertex, &weld)| own[vertex] = own[weld as usize]);
        points
    }

    /// The refined surface, shaded smoothly but for what is still creased. Panics if there are too few positions.
    pub fn mesh(&self, cage: &[Vec3]) -> Mesh {
        let points = self.points(cage);
        let Topology { levels, triangles, .. } = &*self.topology;
        let last = &levels[levels.len() - 1];
        let normals = self.shading.normals(&points);
        Mesh::from_parts(points, triangles.clone(), normals).sharing(self.paint.clone(), last.polygons.clone())
    }
}
