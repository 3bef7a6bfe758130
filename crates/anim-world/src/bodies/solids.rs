//! Shapes as Rapier's colliders.

use anim_math::glam::Quat;
use anim_math::{Bounds, Rotation, Vec3};
use anim_particles::{Mesh, Shape};
use rapier3d::parry::transformation::vhacd::{VHACD, VHACDParameters};
use rapier3d::prelude::{CoefficientCombineRule, ColliderBuilder, MassProperties, Pose, SharedShape, TriMeshFlags};

/// A body is no thinner than this share of its size, or it would have no inertia.
const THINNEST: f32 = 1e-3;

/// A closed mesh that fills this share of its convex hull is taken for that.
const FULLNESS: f32 = 0.95;

/// The most faces of a hull that get props, and the most props of each.
const MOST_PROPPED_FACES: usize = 8;
const MOST_PROPS: usize = 4;

pub(super) fn builder(shape: SharedShape) -> ColliderBuilder {
    let mean = CoefficientCombineRule::GeometricMean;
    ColliderBuilder::new(shape).friction_combine_rule(mean).restitution_combine_rule(mean)
}

/// The vector from the middle of a scaled cylinder to an end, and its radius.
pub(super) fn round_solid([from, to]: [Vec3; 2], radius: f32, scale: Vec3) -> (Vec3, f32) {
    let across = (to - from).normalize_or(Vec3::Y).any_orthonormal_pair();
    let stretch = (across.0 * scale).length().max((across.1 * scale).length());
    ((to - from) * scale * 0.5, (radius * stretch).max(THINNEST * THINNEST))
}

/// Where the origin of what is made of a shape lies in its frame. A capsule and a mesh are made in place.
pub(super) fn origin(shape: &Shape) -> Vec3 {
    match shape {
        Shape::Plane { point, .. } | Shape::Sphere { center: point, .. } => *point,
        Shape::Cylinder { ends, .. } | Shape::Drum { ends, .. } => ends[0].midpoint(ends[1]),
        Shape::Box(bounds) | Shape::Room(bounds) => bounds.center(),
        _ => Vec3::ZERO,
    }
}

/// A convex solid, about its [`origin`].
pub(super) fn solid(shape: &Shape, scale: Vec3) -> SharedShape {
    let cuboid = |size: Vec3| {
        let [x, y, z] = (size.max(Vec3::splat(THINNEST * size.max_element().max(THINNEST))) * 0.5).to_array();
        SharedShape::cuboid(x, y, z)
    };
    let round = |radius: f32| (radius * scale.abs().max_element()).max(THINNEST * THINNEST);
    match shape {
        Shape::Sphere { radius, .. } => SharedShape::ball(round(*radius)),
        Shape::Capsule { ends, radius } => SharedShape::capsule(ends[0] * scale, ends[1] * scale, round(*radius)),
        Shape::Cylinder { ends, radius } => {
            let (half, radius) = round_solid(*ends, *radius, scale);
            let height = half.length().max(THINNEST * radius);
            // Parry loses the contact of two small cylinders that touch. With a rounded rim, their cores never do.
            let rim = (0.25 * height.min(radius)).min(0.02 * height.max(radius));
            let upright = SharedShape::round_cylinder(height - rim, radius - rim, rim);
            SharedShape::compound(vec![(along(half), upright)])
        }
        Shape::Box(bounds) => cuboid(bounds.size() * scale.abs()),
        Shape::Mesh(tree) => {
            let mesh = tree.mesh();
            let corners = mesh.triangles().as_flattened().iter();
            let points: Vec<Vec3> = corners.map(|&vertex| mesh.positions()[vertex as usize] * scale).collect();
            let size = Bounds::around(points.iter().copied()).size().max(Vec3::ZERO);
            hull(&points, size.max_element()).unwrap_or_else(|| cuboid(size))
        }
        _ => cuboid(Vec3::ZERO),
    }
}

/// The mass and inertia of a `solid` that was made of `shape`, at unit density. Parry would leave out a rounded rim.
pub(super) fn bulk_of(solid: &SharedShape, shape: &Shape, scale: Vec3) -> MassProperties {
    let Shape::Cylinder { ends, radius } = shape else { return solid.mass_properties(1.0) };
    let (half, radius) = round_solid(*ends, *radius, scale);
    MassProperties::from_cylinder(1.0, half.length().max(THINNEST * radius), radius).transform_by(&along(half))
}

/// What turns Y to `axis`.
fn along(axis: Vec3) -> Pose {
    Pose::from_parts(Vec3::ZERO, Quat::from_array(Rotation::between(Vec3::Y, axis.normalize_or(Vec3::Y)).to_xyzw()))
}

/// The convex hull of `points`. Parry flattens one that is thin, so each point is made a tetrahedron, as small a share of
/// `size` as gives it a volume.
fn hull(points: &[Vec3], size: f32) -> Option<SharedShape> {
    let thickened = |share: f32| {
        let nudges = [Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::Z].map(|way| way * share * THINNEST * size.max(THINNEST));
        let nudges = &nudges[..if share == 0.0 { 1 } else { 4 }];
        let points: Vec<Vec3> = points.iter().flat_map(|&own| nudges.iter().map(move |&nudge| own + nudge)).collect();
        let least = 0.1 * THINNEST * Bounds::around(points.iter().copied()).size().element_product();
        SharedShape::convex_hull(&points).filter(|own| own.mass_properties(1.0).mass() > least)
    };
    [0.0, 1.0, 2.0, 4.0, 16.0].into_iter().find_map(thickened)
}

/// A scale that is taken from a turning frame wavers in its last bits.
pub(super) fn rounded(scale: Vec3) -> Vec3 {
    scale.map(|own| f32::from_bits((own + 0.0).to_bits().wrapping_add(0x80) & !0xff))
}

/// Whether a mesh is as good as its convex hull: it is flat, or closed with no dent.
pub(super) fn is_convex(mesh: &Mesh) -> bool {
    let stretch = mesh.bounds().size().max(Vec3::splat(f32::MIN_POSITIVE)).recip();
    let Some(hull) = SharedShape::convex_hull(&scaled(mesh, stretch)) else { return true };
    let volume = hull.mass_properties(1.0).mass() / stretch.element_product();
    let is_flat = volume <= THINNEST * mesh.area() * mesh.area().sqrt() || volume.is_nan();
    is_flat || (mesh.open_edge().is_none() && mesh.volume().abs() > FULLNESS * volume)
}

fn scaled(mesh: &Mesh, scale: Vec3) -> Vec<Vec3> {
    mesh.positions().iter().map(|&point| point * scale).collect()
}

/// A mesh's own triangles, which stop things from both sides. Nothing trips on the edges between them.
pub(super) fn triangles(mesh: &Mesh, scale: Vec3) -> Option<SharedShape> {
    let flags = TriMeshFlags::DELETE_DEGENERATE_TRIANGLES | TriMeshFlags::FIX_INTERNAL_EDGES_TWO_SIDED;
    SharedShape::trimesh_with_flags(scaled(mesh, scale), mesh.triangles().to_vec(), flags).ok()
}

/// A mesh as convex pieces, by V-HACD (Mamou 2016).
pub(super) fn pieces(mesh: &Mesh, scale: Vec3) -> Option<SharedShape> {
    let points = scaled(mesh, scale);
    let size = Bounds::around(points.iter().copied()).size();
    if size.min_element() <= THINNEST * size.max_element() || mesh.triangles().is_empty() {
        return None;
    }
    let settings =
        VHACDParameters { resolution: 48, concavity: 0.004, max_convex_hulls: 128, ..VHACDParameters::default() };
    let cut = VHACD::decompose(&settings, &points, mesh.triangles(), true);
    let hulls: Vec<_> = cut
        .compute_primitive_intersections(&points, mesh.triangles())
        .iter()
        .filter(|own| !own.is_empty())
        .filter_map(|own| Some((Pose::IDENTITY, hull(own, size.max_element())?)))
        .collect();
    (!hulls.is_empty()).then(|| SharedShape::compound(hulls))
}

/// A `solid` with its props, if it needs any.
pub(super) fn propped(solid: SharedShape, centre: Vec3) -> SharedShape {
    let props = props(&solid, centre);
    match props.is_empty() {
        true => solid,
        false => SharedShape::compound([solid].into_iter().chain(props).map(|part| (Pose::IDENTITY, part)).collect()),
    }
}

/// Rapier stands a hull on only the first four corners of a face, so one with more would tip and sink. These pyramids
/// inside it stand on corners all round each such face.
fn props(solid: &SharedShape, apex: Vec3) -> Vec<SharedShape> {
    let Some(hull) = solid.as_convex_polyhedron() else { return Vec::new() };
    let rims = hull.faces().iter().map(|face| {
        &hull.vertices_adj_to_face()[face.first_vertex_or_edge as usize..][..face.num_vertices_or_edges as usize]
    });
    let mut rims: Vec<&[u32]> = rims.filter(|rim| rim.len() > 4).collect();
    rims.sort_by_key(|rim| std::cmp::Reverse(rim.len()));
    let under = |rim: &[u32]| -> Vec<SharedShape> {
        let count = rim.len().div_ceil(4).min(MOST_PROPS);
        let corner =
            |prop: usize, side: usize| hull.points()[rim[(side * count + prop) * rim.len() / (4 * count)] as usize];
        let pyramid = |prop| {
            SharedShape::convex_hull(&[apex, corner(prop, 0), corner(prop, 1), corner(prop, 2), corner(prop, 3)])
        };
        (0..count).filter_map(pyramid).collect()
    };
    rims.into_iter().take(MOST_PROPPED_FACES).flat_map(under).collect()
}
