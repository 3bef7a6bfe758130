//! A liquid's surface, and what it is made of.

use anim_math::{Affine3, Vec3};
use anim_mesh::{Mesh, TriangleTree};
use anim_model::effects::{Kind, MatterKind, System};
use anim_model::tables::matter::Liquid;
use anim_particles::{Collider, Material, Shape, Snapshot, SnapshotParticle, Surface};
use anim_raster::{Attenuation, Color, Instance};

use super::systems::surface_of;
use crate::State;

const WATER_IOR: f32 = 1.333;

/// A liquid that no light passes through is this rough, unless its table says.
const WET_ROUGHNESS: f32 = 0.2;

/// A liquid's surface is this many spacings short of a wall, so that the two are not drawn in one plane. It wets what is
/// within this many.
const WALL_GAP: f32 = 0.03;
const WETTING: f32 = 0.7;

/// A colour that a liquid is given is what this many spacings of it leave of white. Plain water takes this many times as long.
const TINT_DEPTH: f32 = 20.0;
const PLAIN_CLARITY: f32 = 8.0;

/// That of a liquid with a colour, so that the colour shows against a dark background too.
const USUAL_CLOUDINESS: f32 = 0.15;

/// The surface of a liquid's `particles`, which stays on its side of `sheets`.
pub(super) fn surface(
    state: &State<'_>,
    system: &System,
    table: &Liquid,
    particles: &[SnapshotParticle],
    sheets: &[Surface],
) -> Instance {
    let spacing = table.spacing as f32;
    let color = state.get(table.color);
    let mut material = table.material.at(&state.values);
    let transmission = if material.is_unlit { 0.0 } else { *material.transmission.get_or_insert(1.0) };
    let is_tinted = state.is_chosen(table.color) || material.attenuation.is_some();
    let usual_depth = spacing * TINT_DEPTH * if is_tinted { 1.0 } else { PLAIN_CLARITY };
    let depth = table.material.attenuation_distance.map_or(usual_depth, |distance| state.get(distance));
    let mut attenuation = Attenuation::new(material.attenuation.map_or(color, |given| given.color), depth);
    let usual_cloudiness = if state.is_chosen(table.color) { USUAL_CLOUDINESS } else { 0.0 };
    attenuation.cloudiness = table.cloudiness.map_or(usual_cloudiness, |cloudiness| state.get(cloudiness));
    material.attenuation = Some(attenuation);
    material.ior.get_or_insert(WATER_IOR);
    material.roughness.get_or_insert(WET_ROUGHNESS * (1.0 - transmission));
    material.wetting = Some(WETTING * spacing);
    let skin = skin_of(state, system, particles, spacing, sheets);
    let mut instance =
        Instance::new(skin.into(), Affine3::IDENTITY, Color(color.0.lerp(Vec3::ONE, transmission * transmission)));
    instance.material = material;
    instance
}

/// Every cloth as a wall for liquids, if there are any. `particles` are by system.
pub(super) fn sheets(state: &State<'_>, particles: &[Snapshot]) -> Vec<Surface> {
    let systems = &state.model.effects().systems;
    let is_wet = systems.iter().any(|own| matches!(own.kind, Kind::Matter(MatterKind::Liquid(..))));
    let cloths =
        systems.iter().zip(particles).filter(|own| is_wet && matches!(own.0.kind, Kind::Matter(MatterKind::Cloth(..))));
    let wall = |(system, snapshot)| {
        let tree = TriangleTree::new(surface_of(state, system, snapshot)?.mesh);
        Some(Surface::of(&Collider::new(Shape::Mesh(tree.into()), Material::default())))
    };
    cloths.filter_map(wall).collect()
}

/// A liquid's surface, which stays on its side of the walls. It would otherwise stand a little beyond its particles' radii.
fn skin_of(
    state: &State<'_>,
    system: &System,
    particles: &[SnapshotParticle],
    spacing: f32,
    sheets: &[Surface],
) -> Mesh {
    let (points, velocities): (Vec<Vec3>, Vec<Vec3>) = particles.iter().map(|own| (own.position, own.velocity)).unzip();
    let walls = state.model.system(Some(&system.name.text)).and_then(|id| state.walls_of(id)).unwrap_or_default();
    let reach = 4.0 * spacing;
    let walls: Vec<_> = walls.iter().chain(sheets).map(|wall| (wall.bounds(), wall)).collect();
    Mesh::around_confined_points(&points, &velocities, spacing, |point, [mut vertex, mut normal]| {
        let inside = points[point];
        for (_, wall) in walls.iter().filter(|own| own.0.distance_squared(inside) < reach * reach) {
            // A wall that curves round the liquid is nearer than its plane, so it is measured again from beside the vertex.
            let mut probe = inside;
            for _ in 0..2 {
                let from = probe;
                for (_, distance, away) in wall.clearances(from, reach).filter(|face| face.1 > 0.0) {
                    let beyond = (from - vertex).dot(away) - (distance - WALL_GAP * spacing);
                    if beyond > 0.0 {
                        vertex += away * beyond;
                        normal = (normal - away).normalize_or(-away);
                        probe = vertex + away * distance.min(0.5 * spacing);
                    }
                }
                if probe == from {
                    break;
                }
            }
        }
        [vertex, normal]
    })
}
