//! Figures from NumPy's arrays: joints' positions or rotations, SMPL's parameters, and the poses that we write.

mod body_model;
mod columns;
mod content;
mod numbers;

use anim_document::{FileName, ModelKind};
use anim_math::{Rotation, Transform, Vec3};
use anim_media::array::Archive;
use anim_skeleton::{Layout, Model};

pub use columns::{Columns, POSES_MARK, PoseNote};
use content::{Content, Motion, Root};

use super::Assets;
use crate::{Cause, Diagnostic, Result};

/// A fit whose joints miss by more than this share of the longest bone, in the mean, gets a warning.
const MOST_MISS: f32 = 0.025;

const NAME_A_SKELETON: &str =
    "give `parents` in an `.npz`, or name a figure's file with the same joints in the same order as its `skeleton`";

fn refusal(file: &FileName, cause: &str) -> Diagnostic {
    file.unreadable(&cause).caused_by(Cause::Input)
}

/// Each joint at its place at rest with its rotation, but for the first root, which travels.
fn on_own_bones(layout: &Layout, rotations: &[Rotation], root: &Root) -> Vec<Transform> {
    let rest: Vec<Transform> = layout.joints().map(|joint| joint.rest).collect();
    let first_root = layout.joints().position(|joint| joint.parent.is_none()).unwrap_or_default();
    let mut transforms: Vec<Transform> =
        rotations.iter().zip(rest.iter().cycle()).map(|(&rotation, rest)| Transform { rotation, ..*rest }).collect();
    let roots = transforms[first_root..].iter_mut().step_by(rest.len());
    match root {
        Root::At(places) => roots.zip(places).for_each(|(own, &place)| own.translation = place),
        Root::MovedBy(shifts) => roots.zip(shifts).for_each(|(own, &shift)| own.translation += shift),
    }
    transforms
}

impl Assets {
    pub(super) fn arrays(&mut self, file: &FileName, bytes: &[u8], skeleton: Option<&FileName>) -> Result<Model> {
        let content = if bytes.starts_with(b"PK") { Content::of_npz(bytes) } else { Content::of_npy(bytes) };
        let content = content.map_err(|cause| refusal(file, &cause))?;
        let (layout, rig) = self.layout(&content, file, skeleton)?;
        let is_smpl = skeleton.is_none() && content.layout.is_none();
        let frame_time = 1.0 / content.fps;
        let of_local = |mut transforms: Vec<Transform>| {
            let at_rest: Vec<Vec3> = layout.joints().map(|joint| joint.rest.scale).collect();
            let scales = if content.scales.is_empty() { &at_rest } else { &content.scales };
            transforms.iter_mut().zip(scales.iter().cycle()).for_each(|(own, &scale)| own.scale = scale);
            let mut model = layout.of_local(&transforms, frame_time);
            // The joints are the skeleton's own, so its meshes follow them.
            if let Some(rig) = rig {
                (model.parts, model.unit, model.up, model.copyright) = (rig.parts, rig.unit, rig.up, rig.copyright);
            }
            model
        };
        let mut model = match content.motion {
            Motion::Positions(positions) if is_smpl && layout.sees_a_mirror_image(&positions) => {
                let warning = "its left is on its right, as in a mirror; if two axes were swapped, negate one of them";
                self.warn(file, &[warning.to_owned()]);
                self.fitted(&layout.clone().mirrored(), &positions, frame_time, file)
            }
            Motion::Positions(positions) => self.fitted(&layout, &positions, frame_time, file),
            Motion::World(transforms) => layout.of_world(&transforms, frame_time),
            Motion::Local(transforms) => of_local(transforms),
            Motion::Turns(_, _) if !layout.has_shape() => {
                return Err(refusal(file, "it has rotations, and nothing gives the lengths of its bones")
                    .with_help("give it `offsets`, or a `skeleton`"));
            }
            Motion::Turns(rotations, root) => of_local(on_own_bones(&layout, &rotations, &root)),
        };
        model.up = content.up.or(model.up);
        model.unit = content.unit.or(model.unit);
        Ok(model)
    }

    fn fitted(&mut self, layout: &Layout, positions: &[Vec3], frame_time: f64, file: &FileName) -> Model {
        let fitted = layout.fit(positions, frame_time);
        let [mean, worst] = fitted.misses;
        if mean > MOST_MISS * fitted.longest {
            let warning = format!(
                "bones change length, so the fitted joints are {mean:.3} from their places in the mean, and {worst:.3} at worst"
            );
            self.warn(file, &[warning]);
        }
        fitted.model
    }

    /// What the columns of an array are, and the model that they come from, if any.
    fn layout(
        &mut self,
        content: &Content,
        file: &FileName,
        skeleton: Option<&FileName>,
    ) -> Result<(Layout, Option<Model>)> {
        let count = content.joints;
        let smpl = || {
            let cause = format!("it has {count} joints, and only SMPL's 22, 24, 52 and 55 are known");
            Layout::smpl(count).ok_or_else(|| refusal(file, &cause).with_help(NAME_A_SKELETON))
        };
        let Some(skeleton) = skeleton else {
            let layout = content.layout.clone().map_or_else(smpl, Ok)?;
            if content.names.as_ref().is_some_and(|names| !layout.joints().map(|joint| &joint.name).eq(names)) {
                return Err(refusal(file, "its `names` are not SMPL's, so it needs `parents` too"));
            }
            return Ok((layout, None));
        };
        if skeleton.path.extension().is_some_and(|own| own.eq_ignore_ascii_case("pkl")) {
            return Err(
                refusal(skeleton, "it is a pickle, which could run any code").with_help("give the model's `.npz`")
            );
        }
        let bytes = (ModelKind::of(&skeleton.path) == Some(ModelKind::Npz)).then(|| skeleton.bytes()).transpose()?;
        if let Some(mut archive) =
            bytes.as_deref().and_then(|bytes| Archive::open(bytes).ok()).filter(body_model::is_one)
        {
            let shaped = body_model::shaped(smpl()?, &mut archive, &content.betas);
            return Ok((shaped.map_err(|cause| refusal(skeleton, &cause))?, None));
        }
        let rig = self.figure(skeleton, None)?.model.clone();
        let own = Layout::of_model(&rig);
        let counts = [own.joints().len(), own.clone().with_end_sites().joints().len()];
        match counts.iter().position(|&own| own == count) {
            Some(0) => Ok((own, Some(rig))),
            Some(_) => Ok((own.with_end_sites(), None)),
            None => Err(refusal(
                file,
                &format!("it has {count} joints, and `{}` has {}", skeleton.path.display(), counts[0]),
            )),
        }
    }
}
