//! Systems as particles or as surfaces, and nodes' haloes.

use anim_math::{Affine3, Vec3};
use anim_mesh::Mesh;
use anim_particles::{Snapshot, SnapshotParticle, Surface};
use anim_raster::{Color, DrawList, Instance, Look, ObjectId, Particle, Sprite, Swarm};
use anim_skeleton::JointId;

use super::{glow, liquids};
use crate::{Result, State};
use anim_model::effects::{Kind, MatterKind, System};
use anim_model::property::Keyed;
use anim_model::tables::material::SurfaceMaterial;
use anim_model::tables::matter::LiquidLook;

/// The most triangles of one system's meshes in one picture.
const MOST_TRIANGLES: usize = 200_000_000;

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
        (Kind::Matter(MatterKind::Gas(table, _)), Some(appearance)) => {
            let mut swarm = appearance.swarm(snapshot, &state.values, state.time, zoom, state.get(table.radius));
            swarm.glows = glow::of_gas(&snapshot.temperatures, state.get(table.glow));
            swarm
        }
        (_, Some(appearance)) => {
            let radius = system.particles().map_or(0.0, |table| state.get(table.radius));
            appearance.swarm(snapshot, &state.values, state.time, zoom, radius)
        }
        (Kind::Matter(MatterKind::Liquid(table, _)), _) => {
            let drop = |own: &SnapshotParticle| {
                let mut drop = Particle::new(own.position, own.radius, state.get(table.color));
                drop.opacity = state.get(table.material.opacity);
                drop
            };
            let mut swarm = Swarm::new(Look::Sphere, snapshot.particles.iter().map(drop).collect());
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
        let color = state.color_of(&mesh, color, material);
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
            liquids::surface(state, system, table, &snapshot.particles, sheets)
        }
        MatterKind::Liquid(..) | MatterKind::Gas(..) => return None,
    })
}

/// All the nodes' haloes, if there are any.
pub(super) fn haloes(state: &State<'_>) -> Option<Swarm> {
    let hierarchy = state.model.hierarchy();
    let glow = |id: JointId| {
        let halo = hierarchy.node(id)?.halo.as_ref().filter(|_| state.is_visible(id))?;
        let color = state.get(halo.color).scaled(state.get(halo.intensity));
        // A glow reaches to twice its particle's radius.
        Some(Particle::new(state.point(Some(id), halo.position), state.get(halo.radius) / 2.0, color))
    };
    let glows: Vec<Particle> = hierarchy.skeleton.ids().filter_map(glow).collect();
    (!glows.is_empty()).then(|| Swarm::new(Look::Sprite(Sprite::Glow), glows))
}
