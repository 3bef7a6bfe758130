//! A scene's nodes and meshes as one model with one clip.

use std::sync::Arc;

use anim_math::{Affine3, Transform, Vec3};
use anim_mesh::{Material, Mesh};
use anim_raster::{Color, Finish};
use anim_skeleton::{Clip, Joint, JointId, Model, Part, Skeleton};

use crate::scene::Role;
use crate::{Cause, Diagnostic, Result, Scene, State};

/// Frames times joints in a recording.
const MOST_KEYS: usize = 100_000_000;

impl Scene {
    /// A clip of `frames` from the time `start`, whose poses `take` makes from the scene's.
    pub(crate) fn record(
        &self,
        skeleton: &Skeleton,
        start: f64,
        fps: f64,
        frames: usize,
        take: impl Fn(&State<'_>, &mut [Transform]),
    ) -> Result<Clip> {
        if frames.saturating_mul(skeleton.joints().len().max(1)) > MOST_KEYS {
            return Err(Diagnostic::new(
                Cause::Input,
                format!("the motion is past the limit of {MOST_KEYS} joints times frames"),
            ));
        }
        let mut outcome = Ok(());
        let clip = Clip::record(skeleton, 1.0 / fps, frames, |time, pose| {
            if outcome.is_ok() {
                outcome = self.at(start + time).map(|state| take(&state, pose));
            }
        });
        outcome.map(|()| clip)
    }

    /// Every node as a joint, with its motion in those frames, and every shape as it is at the start.
    pub(super) fn to_model(&self, start: f64, fps: f64, frames: usize) -> Result<Model> {
        let (hierarchy, first) = (&self.parts.hierarchy, self.at(start)?);
        // The frame that a figure stands in is no node, and is folded into the figure's roots.
        let stand = |id: JointId| {
            hierarchy.skeleton.joints()[id.index()]
                .parent
                .filter(|parent| matches!(hierarchy.roles[parent.index()], Role::Stand { .. }))
        };
        let local = |state: &State<'_>, id: JointId| match (
            stand(id).map(|stand| state.pose[stand.index()]),
            state.pose[id.index()],
        ) {
            (Some(stand), own) => Transform {
                translation: stand.transform_point(own.translation),
                rotation: stand.rotation * own.rotation,
                ..own
            },
            (None, own) => own,
        };
        let (mut skeleton, mut joints, mut nodes) = (Skeleton::new(), vec![None; hierarchy.roles.len()], Vec::new());
        let (mut tips, mut rests) = (vec![None; hierarchy.roles.len()], vec![None; hierarchy.roles.len()]);
        for (joint, id) in
            hierarchy.characters.iter().flat_map(|character| character.skeleton().joints().iter().zip(&character.nodes))
        {
            tips[id.index()] = joint.tip.map(|tip| tip * hierarchy.unit(*id, &first.values));
            // A single frame is a pose, and has no clip to hold it.
            rests[id.index()] = (frames > 1).then_some(joint.rest.rotation);
        }
        for (id, own) in hierarchy.skeleton.ids().zip(hierarchy.skeleton.joints()) {
            joints[id.index()] = own.parent.and_then(|parent| joints[parent.index()]);
            if hierarchy.node(id).is_some() {
                let mut joint = Joint::new(&own.name, joints[id.index()], local(&first, id));
                (joint.order, joint.tip) = (own.order, tips[id.index()]);
                if let Some(rest) = rests[id.index()] {
                    joint.rest.rotation = stand(id).map_or(rest, |stand| first.pose[stand.index()].rotation * rest);
                }
                joints[id.index()] = Some(skeleton.push(joint));
                nodes.push(id);
            }
        }
        let mut clip = self.record(&skeleton, start, fps, frames, |state, pose| {
            pose.iter_mut().zip(&nodes).for_each(|(own, &id)| *own = local(state, id));
        })?;

        let mut parts = Vec::new();
        for (joint, instance) in
            skeleton.ids().zip(&nodes).filter_map(|(joint, &id)| Some((joint, first.shape_of(id, Affine3::IDENTITY)?)))
        {
            parts.push(
                Part::new(joint, tinted(&instance.mesh, instance.color, instance.finish))
                    .moved(|joint| joint, instance.affine),
            );
        }
        for (character, part) in hierarchy
            .characters
            .iter()
            .flat_map(|character| character.file.model.parts.iter().map(move |part| (character, part)))
        {
            let joint_of = |joint: JointId| joints[character.nodes[joint.index()].index()].unwrap_or(joint);
            let mut own = part.moved(joint_of, Affine3::from_scale(Vec3::splat(first.get(character.table.scale))));
            own.mesh = tinted(
                &own.mesh,
                first.tint(&own.mesh, character.table.color),
                character.table.finish.at(&first.values),
            );
            let played = &character.performance;
            let weights = |target: usize| {
                let at = |frame: usize| {
                    played.clip.weight(
                        part.joint,
                        target,
                        played.clip.locate(played.clip_time(start + frame as f64 / fps)),
                    )
                };
                (0..frames).filter_map(at).collect()
            };
            if !part.morphs.is_empty() {
                clip = clip.with_weights(own.joint, (0..part.morphs.len()).map(weights).collect());
            }
            parts.push(own);
        }
        let name = hierarchy.characters.first().map_or("", |character| character.performance.clip.name());
        let mut model = Model::new(skeleton, vec![clip.with_name(name)]);
        model.parts = parts;
        Ok(model)
    }
}

fn tinted(mesh: &Mesh, Color(color): Color, finish: Finish) -> Arc<Mesh> {
    let mut paint = mesh.paint().cloned().unwrap_or_default();
    paint.materials.resize(paint.materials.len().max(1), Material::new(Vec3::ONE));
    for material in &mut paint.materials {
        (material.color, material.emission) = (material.color * color, material.emission + finish.emission.0);
        material.roughness = finish.roughness.or(material.roughness).or(Some(Finish::USUAL_ROUGHNESS));
    }
    Arc::new(mesh.clone().with_paint(paint))
}
