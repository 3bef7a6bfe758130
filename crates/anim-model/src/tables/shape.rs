//! The shapes that nodes carry.

use std::sync::{Arc, LazyLock};

use anim_document::{FileName, Item};
use anim_math::{Affine3, Vec2, Vec3};
use anim_mesh::{Lathe, Mapping, Mesh, MeshError};

use super::cage::{Cage, CageKeys};
use super::text::Text;
use super::turned::Turned;
use crate::Result;
use crate::property::{
    Declared, Field, FieldDoc, Keyed, Place, Quantity, Reader, Section, Takes, Values, declare, declare_kinds, file,
    number, numbers, optional, raw, read_numbers, required, table, vector,
};

declare_kinds! {
    enum ShapeKind {
        "box" => Box(Cuboid),
        "sphere" => Sphere(Sphere),
        "cylinder" => Cylinder(Upright),
        "cone" => Cone(Upright),
        "capsule" => Capsule(Capsule),
        "torus" => Torus(Torus),
        "plane" => Plane(Plane),
        "lathe" => Lathe(Turned),
        "text" => Text(Text),
        "mesh" => Mesh(GivenMesh),
    }
}

declare! {
    struct ShapeKeys {
        /// The point of the shape that is at its node's origin, and so that it turns about.
        pivot: Option<Vec3> = optional(required()),
        ..cage: CageKeys,
        ..kind: ShapeKind,
    }

    struct Cuboid {
        /// The length of each side.
        size: Keyed<Vec3> = vector([1.0, 1.0, 1.0]).at_least(0.0),
    }

    struct Sphere {
        /// Its radius.
        radius: Keyed<f32> = number(0.5).at_least(0.0),
    }

    struct Upright {
        /// The radius of its base.
        radius: Keyed<f32> = number(0.5).at_least(0.0),
        /// Along Y.
        height: Keyed<f32> = number(1.0).at_least(0.0),
    }

    struct Capsule {
        /// Its radius.
        radius: Keyed<f32> = number(0.25).at_least(0.0),
        /// Along Y, between the centres of its round ends.
        length: Keyed<f32> = number(1.0).at_least(0.0),
    }

    struct Torus {
        /// From Y to the middle of the tube.
        radius: Keyed<f32> = number(0.5).at_least(0.0),
        /// The tube's radius.
        tube: Keyed<f32> = number(0.15).at_least(0.0),
    }

    struct Plane {
        /// Along X and Z.
        size: Keyed<Vec2> = numbers([100.0, 100.0]).at_least(0.0),
    }

    struct MeshKeys {
        /// An OBJ, STL or PLY file.
        file: Option<FileName> = optional(file()),
        /// Instead of a file, the points.
        vertices: Option<Vec<Vec3>> = optional(raw("a list of `[x, y, z]`", read_vertices)),
        /// With `vertices`, each face's corners, anticlockwise, numbered from 0.
        faces: Option<Vec<Vec<u32>>> = optional(raw("a list of lists", read_faces)),
    }
}

fn read_vertices(item: &Item, key: &str) -> Result<Vec<Vec3>> {
    let vertex = |item| Ok(Vec3::from_numbers(&read_numbers(item, key, Vec3::COMPONENTS, &required())?));
    item.list(key, "a list of `[x, y, z]`")?.iter().map(vertex).collect()
}

fn read_faces(item: &Item, key: &str) -> Result<Vec<Vec<u32>>> {
    let expected = "a list of lists of vertex numbers";
    let face = |face: &Item| face.list(key, expected)?.iter().map(|corner| corner.count(key)).collect();
    item.list(key, expected)?.iter().map(face).collect()
}

/// The mesh that a table gives, if it gives one.
#[derive(Clone, Debug)]
pub struct MaybeMesh(pub(crate) Option<Arc<Mesh>>);

impl Declared for MaybeMesh {
    fn keys(table: &Item, keys: &mut Vec<&'static str>) -> Result<()> {
        MeshKeys::keys(table, keys)
    }

    fn read(table: &Item, path: &str, reader: &mut Reader) -> Result<Self> {
        match MeshKeys::read(table, path, reader)? {
            MeshKeys { file: None, vertices: None, faces: None } => Ok(Self(None)),
            MeshKeys { file: Some(file), vertices: None, faces: None } => Ok(Self(Some(reader.assets.mesh(&file)?))),
            MeshKeys { file: None, vertices: Some(vertices), faces: Some(faces) } => {
                let mesh = Mesh::from_polygons(vertices, faces).map_err(|error| {
                    let (MeshError::NoSuchVertex { face, .. } | MeshError::CornerCount { face, .. }) = error else {
                        return table.origin.error(error);
                    };
                    let listed = table.get("faces").and_then(|faces| faces.list("", "").ok()?.get(face));
                    listed.unwrap_or(table).origin.error(error)
                });
                Ok(Self(Some(Arc::new(mesh?))))
            }
            _ => Err(table.origin.error(NEEDS_A_MESH)),
        }
    }

    fn describe(section: &mut Section) {
        MeshKeys::describe(section);
    }
}

const NEEDS_A_MESH: &str = "a mesh needs either `file`, or `vertices` and `faces`";

/// A mesh from a file, or from lists of vertices and faces.
#[derive(Clone, Debug)]
pub struct GivenMesh(Arc<Mesh>);

impl Declared for GivenMesh {
    fn keys(table: &Item, keys: &mut Vec<&'static str>) -> Result<()> {
        MaybeMesh::keys(table, keys)
    }

    fn read(table: &Item, path: &str, reader: &mut Reader) -> Result<Self> {
        MaybeMesh::read(table, path, reader)?.0.map(Self).ok_or_else(|| table.origin.error(NEEDS_A_MESH))
    }

    fn describe(section: &mut Section) {
        MaybeMesh::describe(section);
    }
}

/// A `shape` table.
#[derive(Clone, Debug)]
pub struct Shape {
    pub(crate) kind: ShapeKind,
    pub(crate) pivot: Vec3,
    /// If it is subdivided.
    pub cage: Option<Arc<Cage>>,
}

pub(crate) struct ShapeField;

pub(crate) const fn shape() -> ShapeField {
    ShapeField
}

impl Field<Shape> for ShapeField {
    fn read(&self, item: Option<&Item>, place: &Place<'_>, reader: &mut Reader) -> Result<Shape> {
        // A table of `vertices` moves some of a cage's, whatever kind of shape made them.
        let (item, path, mut plain) = (place.require(item)?, place.path(), place.require(item)?.clone());
        plain.entries.retain(|entry| entry.key != "vertices" || !entry.item.is_table());
        let ShapeKeys { pivot, cage, kind } = reader.table(&plain, &path)?;
        let shape = Shape { kind, pivot: pivot.unwrap_or_default(), cage: None };
        let rest =
            cage.smoothing.subdivide.map_or(CUBE.clone(), |_| shape.uncaged(&Values::unanimated(&reader.registry)));
        let mapping = place.table.get("texture").map(|_| shape.mapping());
        Ok(Shape { cage: Cage::read(cage, rest, mapping, (item, &path), reader)?.map(Arc::new), ..shape })
    }

    fn describe(&self) -> FieldDoc {
        let mut field = Field::<ShapeKeys>::describe(&table("a [shape](#shapes)"));
        if let Takes::Table(section) = &mut field.takes {
            section.loose_keys.push("vertices");
        }
        field
    }
}

impl Shape {
    /// A mesh, and the scale that makes it this shape.
    pub(crate) fn mesh(&self, values: &Values<'_>) -> (Arc<Mesh>, Vec3) {
        match &self.cage {
            Some(cage) => (cage.surface(self.cage_points(values), values), Vec3::ONE),
            None if self.is_plain() => self.kind.mesh(values),
            None => (self.uncaged(values), Vec3::ONE),
        }
    }

    /// Whether it is its kind's mesh as that is.
    fn is_plain(&self) -> bool {
        self.cage.is_none() && self.pivot == Vec3::ZERO
    }

    /// Its kind's mesh, at its size and about its pivot.
    fn uncaged(&self, values: &Values<'_>) -> Arc<Mesh> {
        let mesh = self.kind.scaled_mesh(values);
        if self.pivot == Vec3::ZERO { mesh } else { Arc::new(mesh.transformed(Affine3::from_translation(-self.pivot))) }
    }

    /// What could stand for [`Shape::mesh`] with more sides, if it is round.
    pub(crate) fn finer_mesh(&self, values: &Values<'_>) -> Option<Arc<Mesh>> {
        static FINE: LazyLock<[Arc<Mesh>; 3]> = LazyLock::new(|| {
            [Lathe::FINE.sphere(1.0), Lathe::FINE.cylinder(1.0, 1.0), Lathe::FINE.cone(1.0, 1.0)].map(Arc::new)
        });
        Some(match &self.kind {
            _ if !self.is_plain() => return None,
            ShapeKind::Sphere(_) => FINE[0].clone(),
            ShapeKind::Cylinder(_) => FINE[1].clone(),
            ShapeKind::Cone(_) => FINE[2].clone(),
            ShapeKind::Capsule(shape) => Lathe::FINE.capsule(values.get(shape.radius), values.get(shape.length)).into(),
            ShapeKind::Torus(shape) => Lathe::FINE.torus(values.get(shape.radius), values.get(shape.tube)).into(),
            ShapeKind::Lathe(shape) => shape.profile.fine(),
            ShapeKind::Box(_) | ShapeKind::Plane(_) | ShapeKind::Text(_) | ShapeKind::Mesh(_) => return None,
        })
    }

    /// Empty unless it is subdivided.
    pub fn cage_points(&self, values: &Values<'_>) -> Vec<Vec3> {
        self.cage.as_ref().map(|cage| cage.points(&self.uncaged(values), values)).unwrap_or_default()
    }

    /// [`Shape::mesh`] with its scale applied.
    pub(crate) fn scaled_mesh(&self, values: &Values<'_>) -> Arc<Mesh> {
        if self.cage.is_some() { self.mesh(values).0 } else { self.uncaged(values) }
    }

    /// The scale of [`Shape::mesh`], without making a mesh.
    pub(crate) fn scale(&self, values: &Values<'_>) -> Vec3 {
        if self.is_plain() { self.kind.scale(values) } else { Vec3::ONE }
    }

    /// How a texture is laid on it.
    pub(crate) fn mapping(&self) -> Mapping {
        self.kind.mapping()
    }
}

static CUBE: LazyLock<Arc<Mesh>> = LazyLock::new(|| Arc::new(Mesh::cuboid(Vec3::ONE)));
static SPHERE: LazyLock<Arc<Mesh>> = LazyLock::new(|| Arc::new(Mesh::sphere(1.0)));
static CONE: LazyLock<Arc<Mesh>> = LazyLock::new(|| Arc::new(Mesh::cone(1.0, 1.0)));
static SQUARE: LazyLock<Arc<Mesh>> = LazyLock::new(|| Arc::new(Mesh::plane(Vec2::ONE)));
/// A cylinder of radius and height 1, which every cylinder is a scaled copy of.
pub static CYLINDER: LazyLock<Arc<Mesh>> = LazyLock::new(|| Arc::new(Mesh::cylinder(1.0, 1.0)));

impl ShapeKind {
    fn mesh(&self, values: &Values<'_>) -> (Arc<Mesh>, Vec3) {
        let upright = |shape: &Upright| Vec3::splat(values.get(shape.radius)).with_y(values.get(shape.height));
        match self {
            Self::Box(cuboid) => (CUBE.clone(), values.get(cuboid.size)),
            Self::Sphere(sphere) => (SPHERE.clone(), Vec3::splat(values.get(sphere.radius))),
            Self::Cylinder(cylinder) => (CYLINDER.clone(), upright(cylinder)),
            Self::Cone(cone) => (CONE.clone(), upright(cone)),
            Self::Capsule(shape) => {
                (Arc::new(Mesh::capsule(values.get(shape.radius), values.get(shape.length))), Vec3::ONE)
            }
            Self::Torus(shape) => (Arc::new(Mesh::torus(values.get(shape.radius), values.get(shape.tube))), Vec3::ONE),
            Self::Plane(plane) => (SQUARE.clone(), Vec3::new(values.get(plane.size).x, 1.0, values.get(plane.size).y)),
            Self::Lathe(shape) => (shape.profile.usual.clone(), Vec3::ONE),
            Self::Text(text) => text.mesh(values),
            Self::Mesh(GivenMesh(mesh)) => (mesh.clone(), Vec3::ONE),
        }
    }

    fn scaled_mesh(&self, values: &Values<'_>) -> Arc<Mesh> {
        match self.mesh(values) {
            (mesh, Vec3::ONE) => mesh,
            (mesh, scale) => {
                Arc::new(mesh.with_positions(mesh.positions().iter().map(|&point| point * scale).collect()))
            }
        }
    }

    fn mapping(&self) -> Mapping {
        match self {
            Self::Sphere(_) => Mapping::Globe,
            Self::Cylinder(_) | Self::Cone(_) | Self::Capsule(_) | Self::Torus(_) | Self::Lathe(_) => Mapping::Cylinder,
            Self::Box(_) | Self::Plane(_) | Self::Text(_) | Self::Mesh(_) => Mapping::Box,
        }
    }

    fn scale(&self, values: &Values<'_>) -> Vec3 {
        if matches!(self, Self::Capsule(_) | Self::Torus(_)) { Vec3::ONE } else { self.mesh(values).1 }
    }
}
