//! A scene's nodes as one skeleton, and its motion as clips of that.

use std::cell::RefCell;
use std::collections::BTreeMap;

use anim_math::Transform;
use anim_model::hierarchy::{Character, Role};
use anim_skeleton::{Clip, Joint, JointId, Skeleton};

use super::{Deformation, Job, Losses};
use crate::scene::Sampling;
use crate::{Result, State};

/// Gives the place of a joint that is no node of the scene.
type Follower<'a> = Box<dyn Fn(&State<'_>) -> Transform + 'a>;

/// The skeleton of a written file.
pub(super) struct Rig<'a> {
    pub(super) skeleton: Skeleton,
    /// The scene's node for each of its first joints.
    pub(super) nodes: Vec<JointId>,
    /// The joint of each of the scene's nodes.
    joints: Vec<Option<JointId>>,
    /// What each joint after those follows.
    followers: Vec<Follower<'a>>,
    pub(super) first: State<'a>,
}

/// The frame that a figure stands in, if `node` is one of its roots. That is no node, and is folded into the roots.
fn stand_of(state: &State<'_>, node: JointId) -> Transform {
    let hierarchy = state.model.hierarchy();
    let parent = hierarchy.skeleton.joints()[node.index()].parent;
    let stand = parent.filter(|parent| matches!(hierarchy.roles[parent.index()], Role::Stand { .. }));
    stand.map_or(Transform::IDENTITY, |stand| state.local(stand))
}

fn on_its_stand(state: &State<'_>, node: JointId, own: Transform) -> Transform {
    match stand_of(state, node) {
        stand if stand == Transform::IDENTITY => own,
        stand => Transform {
            translation: stand.transform_point(own.translation),
            rotation: stand.rotation * own.rotation,
            ..own
        },
    }
}

impl<'a> Rig<'a> {
    pub(super) fn of_nodes(job: &Job<'a>) -> Result<Self> {
        let hierarchy = job.scene.hierarchy();
        let first = job.scene.at(job.start)?;
        let mut rests = first.locals().to_vec();
        let mut tips = vec![None; first.locals().len()];
        for character in &hierarchy.characters {
            let unit = first.get(character.table.scale);
            for (joint, node) in character.skeleton().joints().iter().zip(&character.nodes) {
                tips[node.index()] = joint.tip.map(|tip| tip * unit);
                // A single frame is a pose, and has no clip to hold it.
                if job.count > 1 {
                    rests[node.index()].rotation = joint.rest.rotation;
                }
                // A file's clips take from its rest pose what they do not move.
                if job.count > 1 && !character.file.model.clips.is_empty() {
                    rests[node.index()] = Transform { translation: joint.rest.translation * unit, ..joint.rest };
                }
            }
        }
        let mut skeleton = Skeleton::new();
        let mut joints = vec![None; rests.len()];
        let mut nodes = Vec::new();
        for (id, own) in hierarchy.skeleton.ids().zip(hierarchy.skeleton.joints()) {
            joints[id.index()] = own.parent.and_then(|parent| joints[parent.index()]);
            if hierarchy.node(id).is_some() {
                let mut joint = Joint::new(&own.name, joints[id.index()], on_its_stand(&first, id, rests[id.index()]));
                (joint.order, joint.tip) = (own.order, tips[id.index()]);
                joints[id.index()] = Some(skeleton.push(joint));
                nodes.push(id);
            }
        }
        Ok(Self { skeleton, nodes, joints, followers: Vec::new(), first })
    }

    /// Adds a root that is wherever `place` says.
    pub(super) fn follow(&mut self, name: &str, place: impl Fn(&State<'_>) -> Transform + 'a) -> JointId {
        let joint = self.skeleton.push(Joint::new(name, None, place(&self.first)));
        self.followers.push(Box::new(place));
        joint
    }

    /// The joint that stands for one of a figure's own.
    pub(super) fn joint_of(&self, character: &Character, joint: JointId) -> JointId {
        self.joint_at(character.nodes[joint.index()])
    }

    /// The joint that stands for a node of the scene.
    pub(super) fn joint_at(&self, node: JointId) -> JointId {
        self.joints[node.index()].unwrap_or(node)
    }

    /// Whether a node may be seen in what is written.
    pub(super) fn shows(&self, job: &Job<'_>, node: JointId) -> bool {
        let hierarchy = job.scene.hierarchy();
        hierarchy.skeleton.ancestry(node).all(|frame| {
            let visible = hierarchy.place_of(&hierarchy.roles[frame.index()]).visible;
            self.first.get(visible) > 0.0 || (job.count > 1 && job.scene.is_animated(visible.id(0)))
        })
    }

    pub(super) fn record(&self, job: &Job<'_>, keeps_steps: bool) -> Result<Clip> {
        let sampling = Sampling { start: job.start, frame_time: job.frame_time, frames: job.count, keeps_steps };
        sampling.record(job.scene, &self.skeleton, |state, pose| {
            let nodes = self.nodes.iter().map(|&node| on_its_stand(state, node, state.local(node)));
            let places = nodes.chain(self.followers.iter().map(|place| place(state)));
            pose.iter_mut().zip(places).for_each(|(own, place)| *own = place);
        })
    }

    /// The scene's motion, and then the other clips of its figures' files.
    pub(super) fn clips(&self, job: &Job<'_>, deformations: &[Deformation], losses: &mut Losses) -> Result<Vec<Clip>> {
        let mut clips = vec![self.motion(job, deformations)?];
        let characters = &job.scene.hierarchy().characters;
        let is_whole = job.conversion.at.is_none() && job.count > 1 && job.frames.len() == job.scene.frames() as usize;
        for character in characters {
            if !is_whole || (job.is_bare() && character.table.take.clip.is_some()) {
                losses.note_other_clips("the clips that are not played", character);
                continue;
            }
            for (name, clip) in character.other_clips() {
                let name = if characters.len() > 1 { format!("{}/{name}", character.name.text) } else { name };
                clips.push(self.transplanted(character, clip).with_name(name));
            }
        }
        if clips.len() > 1 && job.conversion.fps.is_some() {
            losses.warn("only the clip that is played is resampled, and the others keep their keys".to_owned());
        }
        Ok(clips)
    }

    fn motion(&self, job: &Job<'_>, deformations: &[Deformation]) -> Result<Clip> {
        let characters = &job.scene.hierarchy().characters;
        let mut clip = self.record(job, true)?;
        if let [character] = &characters[..]
            && job.is_bare()
            && job.conversion.fps.is_none()
            && job.count > 1
            && character.own_clip().is_some()
            && !job.scene.animator().animations.iter().any(|animation| animation.path.contains(".morph."))
        {
            // Where the scene only plays a clip, that clip's own keys are exact between frames too.
            let original = self.transplanted(character, &character.performance.clip);
            if self.agree(&original, &clip) {
                return Ok(original);
            }
        }
        for character in characters.iter().filter(|_| job.count > 1) {
            let parts = character.file.model.parts.chunk_by(|a, b| a.joint == b.joint).map(|parts| &parts[0]);
            for part in
                parts.filter(|part| character.weights_of(part).iter().any(|own| job.scene.is_animated(own.id(0))))
            {
                // One pose serves all of the targets. Where it fails, so has the recording.
                let known = RefCell::new(BTreeMap::new());
                let at = |time: f64| {
                    let state = self.first.again(job.start + time);
                    character
                        .weights_of(part)
                        .iter()
                        .map(|&own| state.as_ref().unwrap_or(&self.first).get(own))
                        .collect::<Vec<f32>>()
                };
                let weight = |target: usize, time: f64| {
                    known.borrow_mut().entry(time.to_bits()).or_insert_with(|| at(time))[target]
                };
                clip = clip.with_recorded_weights(self.joint_of(character, part.joint), part.morphs.len(), weight);
            }
        }
        for Deformation { joint, keys, targets, .. } in deformations {
            clip = clip.with_shape_keys(*joint, *targets, keys);
        }
        Ok(clip.with_name(if let [only] = &characters[..] { only.performance.clip.name() } else { "" }))
    }

    fn transplanted(&self, character: &Character, clip: &Clip) -> Clip {
        let stand = character.nodes.first().map_or(Transform::IDENTITY, |&root| stand_of(&self.first, root));
        let unit = self.first.get(character.table.scale);
        clip.transplanted([character.skeleton(), &self.skeleton], |joint| self.joint_of(character, joint), unit, stand)
    }

    /// Whether two clips have the same poses at their frames, but for the rounding of Euler angles.
    fn agree(&self, a: &Clip, b: &Clip) -> bool {
        let is_near = |(a, b): (Transform, Transform)| {
            a.translation.distance(b.translation) <= 1e-4 * a.translation.length() + 1e-7
                && a.scale.distance(b.scale) <= 1e-4 * a.scale.length()
                && a.rotation.angle_to(b.rotation) < 2e-3
        };
        let agree_at =
            |time: f64| a.pose(&self.skeleton, time).into_iter().zip(b.pose(&self.skeleton, time)).all(is_near);
        a.frames() == b.frames() && (0..b.frames()).all(|frame| agree_at(frame as f64 * b.frame_time()))
    }
}
