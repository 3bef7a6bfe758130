//! Shapes as Rapier's colliders.

use anim_math::Vec3;
use anim_particles::Shape;
use rapier3d::prelude::{CoefficientCombineRule, Collider, ColliderBuilder, Pose, SharedShape};

/// A body is no thinner than this share of its size, or it would have no inertia.
const THINNEST: f32 = 1e-3;

/// The most faces of a hull that get props, and the most props of each.
const MOST_PROPPED_FACES: usize = 8;
const MOST_PROPS: usize = 4;

pub(super) fn builder(shape: SharedShape) -> ColliderBuilder {
    let mean = CoefficientCombineRule::GeometricMean;
    ColliderBuilder::new(shape).friction_combine_rule(mean).restitution_combine_rule(mean)
}

/// A convex solid.
pub(super) fn solid(shape: &Shape, scale: Vec3) -> SharedShape {
    let cuboid = |size: Vec3| {
        let [x, y, z] = (size.max(Vec3::splat(THINNEST * size.max_element().max(THINNEST))) * 0.5).to_array();
        SharedShape::cuboid(x, y, z)
    };
    let round = |radius: f32| (radius * scale.abs().max_element()).max(THINNEST * THINNEST);
    match shape {
        Shape::Sphere { radius, .. } => SharedShape::ball(round(*radius)),
        Shape::Capsule { ends, radius } => SharedShape::capsule(ends[0] * scale, ends[1] * scale, round(*radius)),
        Shape::Box(bounds) => cuboid(bounds.size() * scale.abs()),
        Shape::Mesh(tree) => {
            let (mesh, size) = (tree.mesh(), tree.mesh().bounds().size() * scale.abs());
            // Each point is made a small tetrahedron, so that even a flat mesh has a hull.
            let nudges =
                [Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::Z].map(|way| way * THINNEST * size.max_element().max(THINNEST));
            let nudges = &nudges[..if mesh.volume().abs() > 1e-6 * mesh.area() * mesh.area().sqrt() { 1 } else { 4 }];
            let points =
                mesh.triangles().as_flattened().iter().map(|&vertex| mesh.positions()[vertex as usize] * scale);
            let points: Vec<Vec3> = points.flat_map(|point| nudges.iter().map(move |&nudge| point + nudge)).collect();
            let is_sound = size.min_element() > THINNEST * size.max_element() || nudges.len() > 1;
            is_sound
                .then(|| SharedShape::convex_hull(&points))
                .flatten()
                .unwrap_or_else(|| cuboid(size.max(Vec3::ZERO)))
        }
        _ => cuboid(Vec3::ZERO),
    }
}

pub(super) fn of_body(shape: &Shape, scale: Vec3, mass: f32) -> Collider {
    let solid = solid(shape, scale);
    let mut inertia = solid.mass_properties(1.0);
    inertia.set_mass(mass, true);
    let props = props(&solid, inertia.local_com);
    let whole = match props.is_empty() {
        true => solid,
        false => SharedShape::compound([solid].into_iter().chain(props).map(|part| (Pose::IDENTITY, part)).collect()),
    };
    builder(whole).mass_properties(inertia).build()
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
