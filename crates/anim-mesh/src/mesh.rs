//! The mesh type.

use std::fmt;
use std::sync::{Arc, OnceLock};

use anim_math::{Affine3, Bounds, Vec3, hash_bytes};

use crate::normals::{Normals, corner_normals, flat_normals, smooth_normals};
use crate::triangulate::{MOST_CORNERS, triangulate};
use crate::{Paint, Triangle};

/// Triangles that share vertices, with a shading normal at each corner.
#[derive(Clone)]
pub struct Mesh {
    positions: Vec<Vec3>,
    triangles: Arc<[[u32; 3]]>,
    normals: Normals,
    is_flat: bool,
    bounds: OnceLock<Bounds>,
    digest: OnceLock<u64>,
    paint: Option<Arc<Paint>>,
    /// None where the faces are the triangles.
    polygons: Option<Arc<Polygons>>,
}

/// The faces that a mesh's triangles were cut from, in order. One of `n` corners became `n - 2` of them.
#[derive(Debug, Default)]
pub(crate) struct Polygons {
    pub(crate) corners: Vec<u32>,
    /// Where each face's corners end.
    pub(crate) ends: Vec<u32>,
}

impl Polygons {
    pub(crate) fn new<F: IntoIterator<Item = u32>>(faces: impl IntoIterator<Item = F>) -> Self {
        let mut polygons = Self::default();
        faces.into_iter().for_each(|face| polygons.push(face));
        polygons
    }

    fn push(&mut self, face: impl IntoIterator<Item = u32>) {
        self.corners.extend(face);
        self.ends.push(self.corners.len() as u32);
    }

    #[inline]
    pub(crate) fn range(&self, face: usize) -> std::ops::Range<usize> {
        face.checked_sub(1).map_or(0, |before| self.ends[before] as usize)..self.ends[face] as usize
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &[u32]> {
        (0..self.ends.len()).map(|face| &self.corners[self.range(face)])
    }
}

/// Why polygons do not make a [`Mesh`]. Vertices and faces are counted from 0.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message describes its variant")]
pub enum MeshError {
    #[error("vertex {vertex} is not finite")]
    NotFinite { vertex: usize },
    #[error("a face names vertex {vertex}, but there are {count} vertices, numbered from 0")]
    NoSuchVertex { face: usize, vertex: u32, count: usize },
    #[error("a face needs at least 3 corners, and has a limit of {MOST_CORNERS}; this one has {corners}")]
    CornerCount { face: usize, corners: usize },
}

impl Mesh {
    /// A mesh from faces that list their vertices anticlockwise. A face may be concave. Shading is smooth across
    /// edges that bend by less than 40 degrees.
    pub fn from_polygons<F: AsRef<[u32]>>(
        positions: Vec<Vec3>,
        faces: impl IntoIterator<Item = F>,
    ) -> Result<Self, MeshError> {
        if let Some(vertex) = positions.iter().position(|position| !position.is_finite()) {
            return Err(MeshError::NotFinite { vertex });
        }
        let mut triangles = Vec::new();
        let mut polygons = Polygons::default();
        for (face, corners) in faces.into_iter().enumerate() {
            let corners = corners.as_ref();
            let count = positions.len();
            if !(3..=MOST_CORNERS).contains(&corners.len()) {
                return Err(MeshError::CornerCount { face, corners: corners.len() });
            }
            if let Some(&vertex) = corners.iter().find(|&&vertex| vertex as usize >= count) {
                return Err(MeshError::NoSuchVertex { face, vertex, count });
            }
            triangulate(&positions, corners, &mut triangles);
            polygons.push(corners.iter().copied());
        }
        Ok(Self::from_valid_triangles(positions, triangles).cut_from(polygons))
    }

    pub(crate) fn cut_from(self, polygons: Polygons) -> Self {
        Self { polygons: (polygons.ends.len() != self.triangles.len()).then(|| polygons.into()), ..self }
    }

    pub(crate) fn sharing(self, paint: Option<Arc<Paint>>, polygons: Arc<Polygons>) -> Self {
        Self { paint, polygons: Some(polygons), ..self }
    }

    /// Each face's vertices, as they were before it was cut into triangles.
    pub fn faces(&self) -> impl Iterator<Item = &[u32]> {
        let triangles = self.triangles.iter().take_while(|_| self.polygons.is_none());
        self.polygons.iter().flat_map(|polygons| polygons.iter()).chain(triangles.map(|corners| &corners[..]))
    }

    pub(crate) fn from_valid_triangles(positions: Vec<Vec3>, triangles: Vec<[u32; 3]>) -> Self {
        let normals = corner_normals(&positions, &triangles);
        Self::from_parts(positions, triangles.into(), normals)
    }

    /// One that is shaded smoothly across every edge.
    pub(crate) fn smooth(positions: Vec<Vec3>, triangles: Arc<[[u32; 3]]>) -> Self {
        let normals = smooth_normals(&positions, &triangles);
        Self::from_parts(positions, triangles, normals)
    }

    pub(crate) fn from_parts(positions: Vec<Vec3>, triangles: Arc<[[u32; 3]]>, normals: Normals) -> Self {
        Self {
            positions,
            triangles,
            normals,
            is_flat: false,
            bounds: OnceLock::new(),
            digest: OnceLock::new(),
            paint: None,
            polygons: None,
        }
    }

    /// The same as [`Mesh::with_positions`], but shaded smoothly across every edge, which is several times quicker.
    pub fn smoothly_moved(&self, positions: Vec<Vec3>) -> Self {
        assert_eq!(positions.len(), self.positions.len(), "a deformed mesh keeps its vertices");
        Self {
            paint: self.paint.clone(),
            polygons: self.polygons.clone(),
            ..Self::smooth(positions, self.triangles.clone())
        }
    }

    /// The same faces and paint on other vertices. Panics unless there are as many as before.
    pub fn with_positions(&self, positions: Vec<Vec3>) -> Self {
        assert_eq!(positions.len(), self.positions.len(), "a deformed mesh keeps its vertices");
        let normals = if self.is_flat { flat_normals } else { corner_normals }(&positions, &self.triangles);
        self.reshaped(positions, normals)
    }

    /// The same with its positions and its normals mapped by `affine`, which must not mirror it.
    pub fn transformed(&self, affine: Affine3) -> Self {
        // The cofactors take normals to normals, and exist where the inverse does not.
        let [x, y, z] = [0, 1, 2].map(|axis| affine.matrix3.col(axis));
        let cofactors = anim_math::Mat3::from_cols(y.cross(z), z.cross(x), x.cross(y));
        let mut normals = self.normals.clone();
        let vectors = match &mut normals {
            Normals::Own(corners) => corners.as_flattened_mut(),
            Normals::Shared { vectors, .. } => vectors,
        };
        vectors.iter_mut().for_each(|normal| *normal = (cofactors * *normal).normalize_or(*normal));
        self.reshaped(self.positions.iter().map(|&position| affine.transform_point3(position)).collect(), normals)
    }

    fn reshaped(&self, positions: Vec<Vec3>, normals: Normals) -> Self {
        Self {
            is_flat: self.is_flat,
            paint: self.paint.clone(),
            polygons: self.polygons.clone(),
            ..Self::from_parts(positions, self.triangles.clone(), normals)
        }
    }

    /// The same with each triangle shaded as a plane, now and after [`Mesh::with_positions`].
    pub fn flat(self) -> Self {
        Self { normals: flat_normals(&self.positions, &self.triangles), is_flat: true, ..self }
    }

    /// Whether it was made [flat](Mesh::flat), and has been given no normals since.
    pub fn is_flat(&self) -> bool {
        self.is_flat
    }

    /// The same, shaded by a normal for each vertex. One that is missing or zero is left as it was.
    pub fn with_normals(mut self, normals: &[Vec3]) -> Self {
        if normals.is_empty() {
            return self;
        }
        self.is_flat = false;
        let given = |vertex: u32| normals.get(vertex as usize).and_then(|normal| normal.try_normalize());
        // A soup has nothing to share.
        if self.positions.len() < 2 * self.triangles.len()
            && let Some(vectors) = (0..self.positions.len() as u32).map(given).collect()
        {
            return Self { normals: Normals::Shared { vectors, corners: self.triangles.clone() }, ..self };
        }
        let of_triangle = |(index, corners): (usize, &[u32; 3])| {
            let own = self.normals.of(index);
            [0, 1, 2].map(|corner| given(corners[corner]).unwrap_or(own[corner]))
        };
        self.normals = Normals::Own(self.triangles.iter().enumerate().map(of_triangle).collect());
        self
    }

    /// The same with colours.
    pub fn with_paint(self, paint: Paint) -> Self {
        Self { paint: Some(Arc::new(paint)), ..self }
    }

    /// Its own colours, if it has any.
    pub fn paint(&self) -> Option<&Paint> {
        self.paint.as_deref()
    }

    /// The vertices.
    pub fn positions(&self) -> &[Vec3] {
        &self.positions
    }

    /// Each triangle's vertices, by index.
    pub fn triangles(&self) -> &[[u32; 3]] {
        &self.triangles
    }

    /// The unit normals at the corners of one triangle. Panics if there is no such triangle.
    #[inline(always)]
    pub fn normals(&self, triangle: usize) -> [Vec3; 3] {
        self.normals.of(triangle)
    }

    /// The same for all of them, as they are kept.
    #[inline(always)]
    pub fn normal_table(&self) -> &Normals {
        &self.normals
    }

    /// The corners of one triangle. Panics if there is no such triangle.
    #[inline]
    pub fn triangle(&self, index: usize) -> Triangle {
        Triangle(self.triangles[index].map(|vertex| self.positions[vertex as usize]))
    }

    /// The box around the vertices that faces use.
    pub fn bounds(&self) -> Bounds {
        *self.bounds.get_or_init(|| {
            Bounds::around(self.triangles.as_flattened().iter().map(|&vertex| self.positions[vertex as usize]))
        })
    }
}

impl PartialEq for Mesh {
    fn eq(&self, other: &Self) -> bool {
        (&self.positions, &self.triangles, &self.paint) == (&other.positions, &other.triangles, &other.paint)
            && (0..self.triangles.len()).all(|triangle| self.normals(triangle) == other.normals(triangle))
    }
}

impl Mesh {
    /// A hash of its positions and triangles, which is worked out once.
    pub fn digest(&self) -> u64 {
        *self.digest.get_or_init(|| {
            hash_bytes(bytemuck::cast_slice(&self.positions)) ^ hash_bytes(bytemuck::cast_slice(&self.triangles))
        })
    }
}

/// Its shape alone counts, and not its normals or its paint.
impl anim_math::Content for Mesh {
    fn append_to(&self, bytes: &mut Vec<u8>) {
        self.digest().append_to(bytes);
    }
}

/// Short.
impl fmt::Debug for Mesh {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Mesh({} triangles, {:016x})", self.triangles.len(), self.digest())
    }
}
