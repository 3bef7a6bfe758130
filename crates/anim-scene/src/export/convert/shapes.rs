//! What a scene draws, as meshes that carry their own materials.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use anim_document::split_path;
use anim_math::{Affine3, Transform, Vec3};
use anim_mesh::{AlphaMode, Material, Mesh, Subdivision};
use anim_raster::{Instance, SurfaceMaterial};
use anim_skeleton::{Model, Part};

use super::morphs::{Changing, Deformation};
use super::{Job, Losses, Rig};
use crate::draw::surface_of;
use crate::{ParticleSystemId, Player, Result};

/// The most particles of a system that is kept in memory through time.
const SMALL_SYSTEM: usize = 256;
use anim_model::effects::{Kind, MatterKind, System};

/// Gives meshes the colour and the material that they are drawn with.
pub(super) struct Painter<'a> {
    job: &'a Job<'a>,
    /// Whether a bare file's meshes are to stay as they are.
    keeps_materials: bool,
    /// The painted meshes, by the address of each mesh, so that what shared one still does.
    painted: BTreeMap<*const Mesh, Vec<(Instance, Arc<Mesh>)>>,
}

impl<'a> Painter<'a> {
    /// Where the file has a format's own materials, or a format's own lack of them, `keeps_materials` leaves that so.
    pub(super) fn new(job: &'a Job<'a>, keeps_materials: bool) -> Self {
        let is_look =
            |path: &str| [".color.", ".emission.", ".roughness", ".specular"].iter().any(|key| path.contains(key));
        let is_restyled = job.scene.properties().any(|(_, own)| own.origin().is_given() && is_look(own.path()));
        Self { job, keeps_materials: keeps_materials && job.is_bare() && !is_restyled, painted: BTreeMap::new() }
    }

    pub(super) fn paint(&mut self, instance: &Instance, losses: &mut Losses) -> Arc<Mesh> {
        let known = self.painted.entry(Arc::as_ptr(&instance.mesh)).or_default();
        if let Some((_, mesh)) =
            known.last().filter(|(own, _)| (own.color, own.material) == (instance.color, instance.material))
        {
            return mesh.clone();
        }
        let mut paint = instance.mesh.paint().cloned().unwrap_or_default();
        if !self.keeps_materials {
            paint.materials.resize(paint.materials.len().max(1), Material::new(Vec3::ONE));
            paint.materials.iter_mut().for_each(|material| restyle(material, instance));
        }
        for material in &mut paint.materials {
            let assets = self.job.scene.assets();
            material
                .maps
                .retain(|_, map| assets.withheld(&map.texture).inspect(|path| losses.withhold(path)).is_none());
        }
        let mesh = Arc::new(Mesh::clone(&instance.mesh).with_paint(paint));
        known.push((instance.clone(), mesh.clone()));
        mesh
    }
}

fn restyle(material: &mut Material, Instance { mesh, color, material: drawn, .. }: &Instance) {
    material.color *= color.0;
    if drawn.emission.0 != Vec3::ZERO {
        let emission = material.emission * material.emission_strength + drawn.emission.0;
        material.emission_strength = emission.max_element().max(1.0);
        material.emission = emission / material.emission_strength;
    }
    material.metallic = drawn.metallic.unwrap_or(material.metallic);
    material.transmission = drawn.transmission.unwrap_or(material.transmission);
    material.ior = drawn.ior.unwrap_or(material.ior);
    let usual_roughness = if material.transmission > 0.0 { 0.0 } else { SurfaceMaterial::USUAL_ROUGHNESS };
    material.roughness = drawn.roughness.or(material.roughness).or(Some(usual_roughness));
    if drawn.opacity < 1.0 {
        material.opacity =
            drawn.opacity * if material.alpha_mode == AlphaMode::Opaque { 1.0 } else { material.opacity };
        material.alpha_mode = AlphaMode::Blend;
    }
    if drawn.transmission > Some(0.0) && (drawn.wetting.is_some() || mesh.is_nearly_closed()) {
        material.volume.thickness = mesh.bounds().size().min_element();
    }
    if let Some(attenuation) = drawn.attenuation {
        material.volume.attenuation_color = attenuation.color.0;
        material.volume.attenuation_distance = attenuation.distance;
    }
    material.is_unlit |= drawn.is_unlit;
    // glTF's dielectric mirrors as much as our default does.
    material.specular_color *= drawn.specular / SurfaceMaterial::default().specular;
}

/// Adds the nodes' shapes, the figures' meshes and the surfaces of matter to `model`, as they are at the start.
pub(super) fn add<'a>(
    job: &'a Job<'a>,
    rig: &mut Rig<'a>,
    model: &mut Model,
    losses: &mut Losses,
) -> Result<Vec<Deformation>> {
    let mut painter = Painter::new(job, !job.scene.hierarchy().characters.is_empty());
    let shapes = shapes(job, rig, &mut painter, losses)?;
    let figures = figures(job, rig, &mut painter, losses);
    let (parts, deformations): (Vec<_>, Vec<_>) =
        shapes.into_iter().chain(surfaces(job, rig, &mut painter, losses)?).unzip();
    model.parts = [parts, figures].concat();
    Ok(deformations.into_iter().flatten().collect())
}

/// A part, and how it changes if it does.
type Deformed = (Part, Option<Deformation>);

fn shapes(job: &Job<'_>, rig: &Rig<'_>, painter: &mut Painter<'_>, losses: &mut Losses) -> Result<Vec<Deformed>> {
    let keyed = job.scene.properties().filter(|(id, _)| job.scene.is_animated(*id));
    let paths = keyed.map(|(_, property)| split_path(property.path()));
    let reshaped: BTreeSet<String> = paths
        .filter(|keys| keys.len() > 2 && keys[0] == "node" && keys[2] == "shape")
        .map(|keys| keys[1].clone())
        .collect();
    let mut parts = Vec::new();
    for ((joint, own), &node) in rig.skeleton.ids().zip(rig.skeleton.joints()).zip(&rig.nodes) {
        let Some(mut instance) =
            rig.first.shape_of(node, Affine3::IDENTITY).filter(|_| rig.first.is_visible(node) || rig.shows(job, node))
        else {
            continue;
        };
        if let Some(skinned) = job.scene.skins()?.get(&node) {
            instance.mesh = skinned.mesh.clone();
            let mut part = skinned.clone();
            part.mesh = painter.paint(&instance, losses);
            parts.extend(
                Part::all_moved(&[part], |node| rig.joint_at(node), Affine3::IDENTITY)
                    .into_iter()
                    .map(|part| (part, None)),
            );
            continue;
        }
        let mesh = painter.paint(&instance, losses);
        let is_unit = instance.affine == Affine3::IDENTITY;
        let mut part = Part::new(joint, if is_unit { mesh } else { mesh.transformed(instance.affine).into() });
        let mesh_at = |time: f64| {
            let shape = job.scene.at(time)?.shape_of(node, Affine3::IDENTITY);
            Ok(shape.map(|shape| shape.mesh.transformed(shape.affine)))
        };
        let unit = rig.first.world(node).without_shear().scale.abs().max_element();
        let changing = reshaped
            .contains(job.scene.hierarchy().name_of(job.scene.hierarchy().original(node)))
            .then_some(Changing { name: &own.name, mesh_at, unit, is_keyed: true });
        let deformation = changing.map(|changing| changing.record(job, &mut part, losses)).transpose()?;
        parts.push((part, deformation.flatten()));
    }
    Ok(parts)
}

fn figures(job: &Job<'_>, rig: &Rig<'_>, painter: &mut Painter<'_>, losses: &mut Losses) -> Vec<Part> {
    let mut all = Vec::new();
    for character in &job.scene.hierarchy().characters {
        let refined = |(part, surface): (&Part, &Option<Subdivision>)| {
            surface.as_ref().map_or_else(|| part.clone(), |surface| part.subdivided(surface))
        };
        let mut parts: Vec<Part> = character.file.model.parts.iter().zip(&character.surfaces).map(refined).collect();
        parts.retain(|part| rig.shows(job, character.nodes[part.joint.index()]));
        for part in &mut parts {
            let weights = character.weights_of(part);
            // A single frame is a pose, and has no clip to hold it.
            for (morph, &weight) in part.morphs.iter_mut().zip(weights) {
                if job.count == 1 || !job.scene.is_animated(weight.id(0)) {
                    morph.weight = rig.first.get(weight);
                }
            }
            part.mesh = painter.paint(&rig.first.dressed(character, part.mesh.clone(), Affine3::IDENTITY), losses);
        }
        let unit = Affine3::from_scale(Vec3::splat(rig.first.get(character.table.scale)));
        all.extend(Part::all_moved(&parts, |joint| rig.joint_of(character, joint), unit));
    }
    all
}

/// Each is on a root of its own, since its points are in the world.
fn surfaces(job: &Job<'_>, rig: &mut Rig<'_>, painter: &mut Painter<'_>, losses: &mut Losses) -> Result<Vec<Deformed>> {
    let mut player = Player::new(job.scene.clone());
    let mut parts = Vec::new();
    let start = rig.first.clone();
    let is_held = |system: &System| system.appearance().is_none() && (job.count == 1 || keeps_its_faces(system));
    let all = || job.scene.effects().all();
    // Small systems are played together, as a pass for each would pose the scene again. Larger ones would not fit.
    let small = all().filter(|(_, system)| is_held(system) && system.initial_count() <= SMALL_SYSTEM);
    let small: Vec<ParticleSystemId> = small.map(|(id, _)| id).collect();
    let mut played = BTreeMap::new();
    for time in super::morphs::sample_times(job).into_iter().filter(|_| small.len() > 1) {
        played.insert(time.to_bits(), player.simulator().particles_of(&small, time)?);
    }
    for (id, system) in all() {
        let is_held = is_held(system);
        let mut surface_at = |time: f64| {
            let known = played.get(&time.to_bits()).zip(small.binary_search(&id).ok());
            let snapshot = known.map_or_else(|| player.particles(id, time), |(all, place)| Ok(all[place].clone()))?;
            Ok(surface_of(&start, system, &snapshot))
        };
        let first: Option<Instance> = if is_held { surface_at(job.start)? } else { None };
        let Some(first) = first.filter(|first| !first.mesh.triangles().is_empty()) else {
            losses.note_system(system);
            continue;
        };
        let name = &system.name.text;
        let joint = rig.follow(name, |_| Transform::IDENTITY);
        let mesh_at = |time: f64| surface_at(time).map(|surface| surface.map(|own| Arc::unwrap_or_clone(own.mesh)));
        let mut part = Part::new(joint, painter.paint(&first, losses));
        part.name.clone_from(name);
        let deformation = Changing { name, mesh_at, unit: 1.0, is_keyed: false }.record(job, &mut part, losses)?;
        parts.push((part, deformation));
    }
    Ok(parts)
}

fn keeps_its_faces(system: &System) -> bool {
    matches!(system.kind, Kind::Matter(MatterKind::Strand(..) | MatterKind::Cloth(..) | MatterKind::Soft(..)))
}
