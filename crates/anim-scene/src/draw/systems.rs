//! Systems as particles or as surfaces, and nodes' haloes.

use anim_math::{Affine3, Vec3};
use anim_mesh::{Mesh, TriangleTree};
use anim_particles::{Collider, Material, Shape, Snapshot, SnapshotParticle, Surface};
use anim_raster::{Color, DrawList, Instance, Look, ObjectId, Particle, Sprite, Swarm};
use anim_skeleton::JointId;

use crate::{Result, State};
use anim_model::effects::{Kind, MatterKind, System};
use anim_model::property::Keyed;
use anim_model::tables::material::SurfaceMaterial;
use anim_model::tables::matter::LiquidLook;

/// The most triangles of one system's meshes in one picture.
const MOST_TRIANGLES: usize = 200_000_000;

/// A liquid is glossier than other things, unless its table says.
const WET_ROUGHNESS: f32 = 0.2;

/// A liquid's surface is this many spacings short of a wall, so that the two are not drawn in one plane.
const WALL_GAP: f32 = 0.03;

/// `zoom` is the picture's size over the scene's own.
pub(super) fn draw_system(
    state: &State<'_>,
    system: &System,
    snapshot: &Snapshot,
    sheets: &[Surface],
    object: ObjectId,
    zoom: f32,
    list: &mut DrawList,
) -> Result<()> {
    if let Some(mut instance) = confined_surface_of(state, system, snapshot, sheets) {
        instance.object = Some(object);
        list.meshes.push(instance);
        return Ok(());
    }
    let mut swarm = match (&system.kind, system.appearance()) {
        (_, Some(appearance)) => appearance.swarm(snapshot, &state.values, state.time, zoom),
        (Kind::Matter(MatterKind::Liquid(table, _)), _) => {
            let drops =
                snapshot.particles.iter().map(|drop| Particle::new(drop.position, drop.radius, state.get(table.color)));
            let mut swarm = Swarm::new(Look::Sphere, drops.collect());
            swarm.material = table.material.at(&state.values);
            swarm
        }
        _ => return Ok(()),
    };
    if matches!(&swarm.look, Look::Mesh(mesh) if mesh.triangles().len() * swarm.particles.len() > MOST_TRIANGLES) {
        let name = &system.name.text;
        let time = state.time;
        let message = format!("the meshes of `{name}` are past the limit of {MOST_TRIANGLES} triangles at {time:.3} s");
        return Err(system.name.origin.error(message));
    }
    swarm.object = Some(object);
    list.swarms.push(swarm);
    Ok(())
}

/// None for a system that is drawn as particles. With no particles yet, cloth and soft bodies are as they start.
pub(crate) fn surface_of(state: &State<'_>, system: &System, snapshot: &Snapshot) -> Option<Instance> {
    confined_surface_of(state, system, snapshot, &[])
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

fn confined_surface_of(
    state: &State<'_>,
    system: &System,
    snapshot: &Snapshot,
    sheets: &[Surface],
) -> Option<Instance> {
    let Kind::Matter(matter) = &system.kind else { return None };
    let points: Vec<Vec3> = snapshot.particles.iter().map(|particle| particle.position).collect();
    let moved = |rest: &Mesh, frame: Affine3, surface: &Option<anim_mesh::Subdivision>| {
        let is_simulated = points.len() == rest.positions().len();
        let points = if is_simulated {
            points.clone()
        } else {
            rest.positions().iter().map(|&point| frame.transform_point3(point)).collect()
        };
        surface.as_ref().map(|surface| surface.mesh(&points)).unwrap_or_else(|| rest.smoothly_moved(points))
    };
    let instance = |mesh: Mesh, color: Keyed<Color>, material: &SurfaceMaterial| {
        let color = state.tint(&mesh, color);
        let mut instance = Instance::new(mesh.into(), Affine3::IDENTITY, color);
        instance.material = material.at(&state.values);
        instance
    };
    Some(match matter {
        MatterKind::Strand(table, _) => {
            let frame = state.frame(table.node);
            let root = frame.affine.transform_point3(table.position);
            let straight = [root, root + frame.rotation * table.direction.normalize_or_zero() * table.length as f32];
            instance(
                Mesh::tube(if points.is_empty() { &straight } else { &points }, table.radius as f32),
                table.color,
                &table.material,
            )
        }
        MatterKind::Cloth(table, sheet) => instance(
            moved(&sheet.mesh, state.frame(table.node).affine, &sheet.surface),
            table.skin.color,
            &table.skin.material,
        ),
        MatterKind::Soft(table, body, surface) => {
            instance(moved(body.mesh(), Affine3::IDENTITY, surface), table.skin.color, &table.skin.material)
        }
        MatterKind::Liquid(table, _) if table.look == LiquidLook::Surface => {
            let mut liquid = instance(
                skin_of(state, system, &snapshot.particles, table.spacing as f32, sheets),
                table.color,
                &table.material,
            );
            liquid.material.roughness.get_or_insert(WET_ROUGHNESS);
            liquid
        }
        MatterKind::Liquid(..) | MatterKind::Gas(..) => return None,
    })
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

/// All the nodes' haloes, if there are any.
pub(super) fn haloes(state: &State<'_>) -> Option<Swarm> {
    let hierarchy = state.model.hierarchy();
    let glow = |id: JointId| {
        let halo = hierarchy.node(id)?.halo.as_ref()?;
        let color = state.get(halo.color).scaled(state.get(halo.intensity));
        // A glow reaches to twice its particle's radius.
        Some(Particle::new(state.point(Some(id), halo.position), state.get(halo.radius) / 2.0, color))
    };
    let glows: Vec<Particle> = hierarchy.skeleton.ids().filter_map(glow).collect();
    (!glows.is_empty()).then(|| Swarm::new(Look::Sprite(Sprite::Glow), glows))
}
