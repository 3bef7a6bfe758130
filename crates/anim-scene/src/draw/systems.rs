//! Systems as particles or as surfaces.

use anim_math::{Affine3, Vec3};
use anim_mesh::Mesh;
use anim_particles::Snapshot;
use anim_raster::{Color, DrawList, Instance, Look, ObjectId, Particle, Swarm};

use crate::property::Keyed;
use crate::simulate::{Kind, Stuff, System};
use crate::tables::finish::Finish;
use crate::tables::matter::LiquidLook;
use crate::{Result, State};

/// Of one system's meshes in one picture.
const MOST_TRIANGLES: usize = 200_000_000;

/// A liquid is glossier than other things, unless its table says.
const WET_ROUGHNESS: f32 = 0.2;

impl State<'_> {
    /// `zoom` is the picture's size over the scene's own.
    pub(super) fn draw_system(
        &self,
        system: &System,
        snapshot: &Snapshot,
        (object, zoom): (ObjectId, f32),
        list: &mut DrawList,
    ) -> Result<()> {
        if let Some(mut instance) = self.surface_of(system, snapshot) {
            instance.object = Some(object);
            list.meshes.push(instance);
            return Ok(());
        }
        let mut swarm = match (&system.kind, system.appearance()) {
            (_, Some(appearance)) => appearance.swarm(snapshot, &self.values, self.time, zoom),
            (Kind::Matter(Stuff::Liquid(table, _)), _) => {
                let drops = snapshot
                    .particles
                    .iter()
                    .map(|drop| Particle::new(drop.position, drop.radius, self.get(table.color)));
                let mut swarm = Swarm::new(Look::Sphere, drops.collect());
                swarm.finish = table.finish.at(&self.values);
                swarm
            }
            _ => return Ok(()),
        };
        if matches!(&swarm.look, Look::Mesh(mesh) if mesh.triangles().len() * swarm.particles.len() > MOST_TRIANGLES) {
            let (name, time) = (&system.name.text, self.time);
            let message =
                format!("the meshes of `{name}` are past the limit of {MOST_TRIANGLES} triangles at {time:.3} s");
            return Err(system.name.origin.error(message));
        }
        swarm.object = Some(object);
        list.swarms.push(swarm);
        Ok(())
    }

    /// None for a system that is drawn as particles. With no particles yet, cloth and soft bodies are as they start.
    pub(crate) fn surface_of(&self, system: &System, snapshot: &Snapshot) -> Option<Instance> {
        let Kind::Matter(stuff) = &system.kind else { return None };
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
        let instance = |mesh: Mesh, color: Keyed<Color>, finish: &Finish| {
            let color = self.tint(&mesh, color);
            let mut instance = Instance::new(mesh.into(), Affine3::IDENTITY, color);
            instance.finish = finish.at(&self.values);
            instance
        };
        Some(match stuff {
            Stuff::Strand(table, _) => {
                let frame = self.frame(table.node);
                let root = frame.affine.transform_point3(table.position);
                let straight =
                    [root, root + frame.rotation * table.direction.normalize_or_zero() * table.length as f32];
                instance(
                    Mesh::tube(if points.is_empty() { &straight } else { &points }, table.radius as f32),
                    table.color,
                    &table.finish,
                )
            }
            Stuff::Cloth(table, sheet) => instance(
                moved(&sheet.mesh, self.frame(table.node).affine, &sheet.surface),
                table.skin.color,
                &table.skin.finish,
            ),
            Stuff::Soft(table, body, surface) => {
                instance(moved(body.mesh(), Affine3::IDENTITY, surface), table.skin.color, &table.skin.finish)
            }
            Stuff::Liquid(table, _) if table.look == LiquidLook::Surface => {
                let mut liquid =
                    instance(Mesh::around_points(&points, table.spacing as f32), table.color, &table.finish);
                liquid.finish.roughness.get_or_insert(WET_ROUGHNESS);
                liquid
            }
            Stuff::Liquid(..) | Stuff::Gas(..) => return None,
        })
    }
}
