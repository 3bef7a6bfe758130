//! A figure as rigid bodies: which joints become bodies, and how far each may turn.
//!
//! A rig says nothing of anatomy, so the limits come from its motion. A joint may go some way beyond wherever that takes
//! it. A knee or an elbow is known by its name, and is a hinge about the axis on which the motion bends it.

use std::collections::BTreeMap;
use std::f32::consts::PI;

use anim_math::{Bounds, Rotation, Transform, Vec3};
use anim_skeleton::JointId;
use anim_world::Freedom;

use super::{Member, Part};
use crate::Result;
use crate::hierarchy::{Character, Hierarchy, Limb};
use crate::property::Reader;
use crate::tables::body::{Body, Ragdoll};

/// A joint whose limbs are shorter than this share of the figure's size is part of the body before it.
const SHORTEST: f32 = 0.06;

/// In kg/m³. It is below a person's, since the capsules overlap.
const DENSITY: f64 = 850.0;

/// A capsule is not fitted to fewer than this.
const FEWEST_VERTICES: usize = 6;

/// No body has less than this share of the mass.
const LIGHTEST: f32 = 0.015;

/// How far beyond its motion a joint may twist and swing, a hinge may wobble, and a hinge may bend; in degrees.
const TWIST: f32 = 15.0;
const SWING: f32 = 30.0;
const WOBBLE: f32 = 3.0;
const BEND: f32 = 140.0;

/// The times at which the motion is sampled.
const SAMPLES: u32 = 48;

/// Parts of the names of joints that are hinges, and of those that only look like them.
const HINGES: [&str; 8] = ["knee", "elbow", "forearm", "lowerarm", "lowarm", "shin", "calf", "leg"];
const BALLS: [&str; 4] = ["upleg", "upperleg", "thigh", "twist"];

/// How a limb is held to the one before it, at its own origin.
#[derive(Clone, Debug)]
pub(crate) struct Articulation {
    /// The node of the body before it.
    pub(crate) holder: JointId,
    /// The joint's axes in the limb's frame.
    pub(crate) axes: Rotation,
    /// The limb's rotation in its parent node's frame, in the middle of its range.
    pub(crate) middle: Rotation,
    pub(crate) freedom: [Freedom; 3],
    pub(crate) damping: f32,
}

/// The bodies of every ragdoll, by their nodes.
pub(super) fn limbs_of_all(hierarchy: &Hierarchy, reader: &Reader) -> Result<BTreeMap<JointId, Member>> {
    let mut all = BTreeMap::new();
    for (figure, character) in hierarchy.characters.iter().enumerate() {
        let Some(ragdoll) = &character.table.ragdoll else { continue };
        let unit = reader.registry.properties[character.table.scale.id(0).0].value;
        let members = limbs_of(figure, character, ragdoll, unit);
        if members.is_empty() {
            return Err(character
                .name
                .origin
                .error(format!("`{}` has no limbs to make a ragdoll of", character.name.text)));
        }
        all.extend(members.into_iter().map(|member| (member.node, member)));
    }
    Ok(all)
}

/// Each joint's capsules: one round the vertices that follow it, or else its bones.
fn capsules_of(character: &Character) -> Vec<Vec<Limb>> {
    let count = character.skeleton().joints().len();
    let mut capsules = vec![Vec::new(); count];
    character.limbs.iter().for_each(|limb| capsules[limb.joint()].push(*limb));
    let mut vertices = vec![Vec::new(); count];
    for (joint, vertex) in character.file.model.parts.iter().flat_map(|part| part.bound_vertices()) {
        vertices[joint.index()].push(vertex);
    }
    for (joint, points) in vertices.iter().enumerate().filter(|own| own.1.len() >= FEWEST_VERTICES) {
        capsules[joint] = vec![Limb::around(joint, points)];
    }
    capsules
}

/// `unit` is the figure's scale.
fn limbs_of(figure: usize, character: &Character, ragdoll: &Ragdoll, unit: f64) -> Vec<Member> {
    let skeleton = character.skeleton();
    let length = character.performance.clip.duration().max(ragdoll.release);
    let times = (0..=SAMPLES).map(|sample| length * f64::from(sample) / f64::from(SAMPLES)).chain([ragdoll.release]);
    let poses: Vec<Vec<Transform>> = times.map(|time| character.performance.pose(skeleton, time, &[])).collect();
    let mut world = Vec::new();
    skeleton.place(&poses[0], &mut world);
    let own_limbs = capsules_of(character);
    // A limb's length and radius in the file's world.
    let measure = |limb: Limb| {
        let stretch = world[limb.joint()].affine.matrix3.x_axis.length();
        [limb.length(&poses[0]) * stretch, limb.radius() * stretch]
    };
    let size = Bounds::around(character.limbs.iter().map(|limb| world[limb.joint()].position())).size().max_element();

    let mut members = Vec::<Member>::new();
    let mut volumes = Vec::<f32>::new();
    let mut owners = Vec::<Option<usize>>::new();
    for (index, (joint, limbs)) in skeleton.joints().iter().zip(&own_limbs).enumerate() {
        let above = joint.parent.and_then(|parent| owners[parent.index()]);
        let longest = limbs.iter().copied().max_by(|&a, &b| measure(a)[0].total_cmp(&measure(b)[0]));
        let is_long = |&limb: &Limb| above.is_none() || measure(limb)[0] + 2.0 * measure(limb)[1] >= SHORTEST * size;
        owners.push(above);
        if let Some(longest) = longest.filter(is_long) {
            let turns: Vec<Rotation> = poses.iter().map(|pose| pose[index].rotation).collect();
            let bone = longest.end(&poses[0]).normalize_or(Vec3::Y);
            let straight = Some(joint.rest.rotation).filter(|_| is_hinge(&joint.name));
            let articulation = above.map(|above| articulate(members[above].node, &turns, bone, straight, ragdoll));
            owners[index] = Some(members.len());
            let (node, table) = (character.nodes[index], body_of(ragdoll));
            members.push(Member { node, table, release: None, figure: Some(figure), parts: Vec::new(), articulation });
            volumes.push(0.0);
        }
        for (&limb, owner) in limbs.iter().filter_map(|limb| Some((limb, owners[index]?))) {
            let [length, radius] = measure(limb);
            members[owner].parts.push(Part::Limb { figure, limb });
            volumes[owner] += PI * radius * radius * (length + 4.0 / 3.0 * radius);
        }
    }
    let least = (LIGHTEST * volumes.iter().sum::<f32>()).max(f32::MIN_POSITIVE);
    let total: f32 = volumes.iter().map(|volume| volume.max(least)).sum();
    let own_mass = DENSITY * f64::from(volumes.iter().sum::<f32>()) * (unit * unit * unit).abs();
    let mass = ragdoll.mass.unwrap_or(own_mass.clamp(1e-9, 1e12));
    members
        .iter_mut()
        .zip(volumes)
        .for_each(|(member, volume)| member.table.mass = mass * f64::from(volume.max(least) / total));
    members
}

fn body_of(Ragdoll { release, velocity, spin_damping, stops_particles, surface, .. }: &Ragdoll) -> Body {
    Body {
        mass: 0.0,
        keyed: false,
        release: Some(*release),
        velocity: *velocity,
        spin: Vec3::ZERO,
        spin_damping: *spin_damping,
        stops_particles: *stops_particles,
        surface: surface.clone(),
    }
}

fn is_hinge(name: &str) -> bool {
    let name: String = name.to_lowercase().chars().filter(char::is_ascii_alphabetic).collect();
    HINGES.iter().any(|word| name.contains(word)) && !BALLS.iter().any(|word| name.contains(word))
}

/// `turns` are the joint's rotations through its motion, and `straight` that at rest if it is a hinge.
fn articulate(
    holder: JointId,
    turns: &[Rotation],
    bone: Vec3,
    straight: Option<Rotation>,
    ragdoll: &Ragdoll,
) -> Articulation {
    let from = |origin: Rotation| turns.iter().map(move |&turn| (origin.inverse() * turn).to_scaled_axis());
    let bends = straight.map(|straight| (straight, from(straight).sum::<Vec3>().reject_from_normalized(bone)));
    let hinge = bends.filter(|own| own.1.length() > WOBBLE.to_radians() * turns.len() as f32);
    let (axis, middle, margins) = match hinge.map(|(straight, bend)| (straight, bend.normalize())) {
        Some((straight, axis)) => {
            (axis, straight * Rotation::from_axis_angle(axis, 0.5 * BEND.to_radians()), Vec3::new(0.0, WOBBLE, WOBBLE))
        }
        None => {
            let middle = turns[0] * Rotation::from_scaled_axis(Bounds::around(from(turns[0])).center());
            (bone, middle, Vec3::new(TWIST, SWING, SWING))
        }
    };
    let axes = Rotation::between(Vec3::X, axis);
    let least = if hinge.is_some() { Vec3::X * (0.5 * BEND.to_radians()) } else { Vec3::ZERO };
    let seen = Bounds::around(from(middle).map(|turn| axes.inverse() * turn).chain([least, -least]));
    let limits = |axis: usize| {
        let [low, high] = [seen.min[axis] - margins[axis].to_radians(), seen.max[axis] + margins[axis].to_radians()];
        Freedom::Limited(low.max(-3.0)..=high.min(3.0))
    };
    Articulation { holder, axes, middle, freedom: [0, 1, 2].map(limits), damping: ragdoll.damping as f32 }
}
