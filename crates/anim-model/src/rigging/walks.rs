//! Figures that follow a path or a ground.

use anim_math::{Affine3, Rotation, Transform};
use anim_skeleton::{Clip, Gait, Joint, Skeleton, Terrain};

use super::ground::{Ground, Trees};
use crate::Result;
use crate::frames::LocalPose;
use crate::hierarchy::{Character, Hierarchy};
use crate::property::{Reader, Values};

/// The fewest and the most seconds between the frames in which feet are looked at.
const FRAME_TIMES: [f64; 2] = [1.0 / 120.0, 1.0 / 24.0];

#[derive(Debug)]
pub(crate) struct Walk {
    /// The index of its figure.
    pub(crate) character: usize,
    pub(super) ground: Ground,
}

/// A figure's gait, with its skeleton in metres and with Y up.
#[derive(Clone, Debug)]
pub(crate) struct Stride {
    skeleton: Skeleton,
    gait: Option<Gait>,
}

/// Turns a root, which turns the whole figure.
fn turned(local: Transform, joint: &Joint, turn: Rotation) -> Transform {
    if joint.parent.is_some() || turn == Rotation::IDENTITY {
        return local;
    }
    Transform { translation: turn * local.translation, rotation: turn * local.rotation, ..local }
}

impl Stride {
    /// `performed` gives the figure's local pose at a time, in its file's units of `unit` metres.
    pub(crate) fn new(
        character: &Character,
        unit: f32,
        duration: f64,
        performed: impl Fn(f64) -> Result<Vec<Transform>>,
    ) -> Result<Self> {
        let converted = |local: Transform, joint: &Joint| {
            turned(Transform { translation: local.translation * unit, ..local }, joint, character.upright())
        };
        let mut skeleton = Skeleton::new();
        for joint in character.skeleton().joints() {
            let mut own = Joint::new(&joint.name, joint.parent, converted(joint.rest, joint));
            own.tip = joint.tip.map(|tip| tip * unit);
            skeleton.push(own);
        }
        let frame_time = character.performance.clip.frame_time().clamp(FRAME_TIMES[0], FRAME_TIMES[1]);
        let mut failure = None;
        let clip = Clip::record(&skeleton, frame_time, (duration / frame_time).ceil() as usize + 1, |time, pose| {
            let given = performed(time.min(duration)).map_err(|error| failure = Some(error)).unwrap_or_default();
            pose.iter_mut()
                .zip(given)
                .zip(skeleton.joints())
                .for_each(|((own, given), joint)| *own = converted(given, joint));
        });
        failure.map_or_else(|| Ok(Self { gait: Gait::new(&skeleton, &clip), skeleton }), Err)
    }
}

impl Walk {
    pub(super) fn read_all(hierarchy: &Hierarchy, reader: &mut Reader) -> Result<Vec<Self>> {
        let mut trees = Trees::new();
        let mut walks = Vec::new();
        for (index, character) in hierarchy.characters.iter().enumerate() {
            let mut ground = Ground::default();
            if let Some(name) = &character.table.ground {
                ground = Ground::new(
                    name.find("node", &reader.nodes)?,
                    hierarchy,
                    &Values::unanimated(&reader.registry),
                    &mut trees,
                );
                if ground.nodes().next().is_none() {
                    return Err(name
                        .origin
                        .error(format!("`{}` needs a `shape`, or a child with one, to be a ground", name.text)));
                }
            }
            if character.table.path.is_some() || character.table.ground.is_some() {
                walks.push(Self { character: index, ground });
            }
        }
        Ok(walks)
    }

    pub(crate) fn apply(
        &self,
        stride: &Stride,
        time: f64,
        hierarchy: &Hierarchy,
        pose: &mut LocalPose<'_>,
        values: &mut Values<'_>,
    ) {
        let Some(gait) = &stride.gait else { return };
        let character = &hierarchy.characters[self.character];
        let upright = character.upright();
        let joints = stride.skeleton.joints();
        let before: Vec<Transform> =
            character.nodes.iter().zip(joints).map(|(&node, joint)| turned(pose[node], joint, upright)).collect();
        let mut after = before.clone();
        let frame = pose.frame(character.stand).affine * Affine3::from_mat3(upright.inverse().to_matrix());
        let ground = self.ground.heights(frame, hierarchy, pose, values);
        gait.walk(
            &stride.skeleton,
            &mut after,
            character.acting_time(time),
            Terrain { path: character.table.path.as_deref(), ground: &ground },
        );
        for (index, &node) in character.nodes.iter().enumerate().filter(|&(index, _)| after[index] != before[index]) {
            let local = turned(after[index], &joints[index], upright.inverse());
            hierarchy.slide(node, local.translation, pose, values);
            hierarchy.turn(node, local.rotation, pose, values);
        }
    }
}
