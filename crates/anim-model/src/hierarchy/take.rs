//! One motion of a file, made a figure's own: chosen, trimmed, retargeted and mended.

use std::collections::BTreeMap;
use std::sync::Arc;

use anim_document::{FileName, ModelKind, Name, Origin};
use anim_math::{Transform, Vec3};
use anim_skeleton::{Clip, Fit, Joint, JointId, Mend, Retarget, Rig, Skeleton};

use crate::Result;
use crate::assets::FigureFile;
use crate::property::Reader;
use crate::tables::figure::{ClipChoice, Figure, Reference, Take};

/// Frames times joints in an edited clip.
const MOST_KEYS: f64 = 5e7;

/// A bone that strays by more degrees than this gets a warning.
const MOST_STRAY: f32 = 25.0;

/// How another skeleton's motion was put on a figure.
#[derive(Debug)]
pub struct Retargeting {
    /// The file of the motion.
    pub source: Arc<FigureFile>,
    /// Its joints are those of the two files.
    pub fit: Fit,
}

/// A figure's own file, and where the scene names the figure.
#[derive(Clone, Copy)]
pub(super) struct Performer<'a> {
    pub(super) file: &'a Arc<FigureFile>,
    pub(super) table: &'a Figure,
    pub(super) origin: &'a Origin,
}

impl Performer<'_> {
    pub(super) fn up(&self, clip: &Clip) -> Vec3 {
        self.table.up.unwrap_or_else(|| self.file.up(clip))
    }

    /// A clip of an `other` file or of its own, on its own skeleton.
    pub(super) fn take(
        &self,
        other: Option<&FileName>,
        take: &Take,
        reader: &mut Reader,
    ) -> Result<(Clip, Option<Retargeting>)> {
        let is_array = ModelKind::of(&other.unwrap_or(&self.table.file).path).is_some_and(ModelKind::is_array);
        if let Some(skeleton) = take.skeleton.as_ref().filter(|_| !is_array) {
            let error = skeleton.origin.error("`skeleton` is for a motion that is an `.npy` or an `.npz` file");
            return Err(error.with_help("to put a motion on another figure, give that as `file`, and this as `motion`"));
        }
        let other = other
            .filter(|other| other.path != self.table.file.path)
            .map(|other| reader.assets.figure(other, take.skeleton.as_ref()))
            .transpose()?;
        let source = other.as_ref().unwrap_or(self.file);
        let skeleton = &source.model.skeleton;
        let mut whole = chosen_clip(source, Some(take))?;
        if let Some(frame_time) = take.frame_time {
            whole = whole.with_frame_time(frame_time);
        }
        if take.trim.is_some() || other.is_some() || take.mend.is_some() || self.table.path.is_some() {
            self.check_length(whole.duration(), &whole)?;
        }
        let reference = take.reference.as_ref().map(|own| self.reference(own, skeleton, &whole, reader)).transpose()?;
        let clip = match take.trim {
            Some([from, _]) if from > whole.duration() => {
                return Err(self
                    .origin
                    .error(format!("`trim` starts after the motion ends, at {} s", whole.duration())));
            }
            Some([from, to]) => whole.resampled(skeleton, from..=to.min(whole.duration()), whole.frame_time()),
            None => whole,
        };
        if take.map.is_none() && are_alike(skeleton, &self.file.model.skeleton) {
            return Ok((self.mended(clip, take, reader), None));
        }
        let rig = Rig::new(skeleton, &clip).with_parts(&source.model.parts);
        let (clip, fit) =
            self.retargeted(reference.as_ref().map_or(rig, |pose| rig.with_reference(pose)), source, take)?;
        self.warn_of(&fit, reader);
        Ok((self.mended(clip, take, reader), Some(Retargeting { source: source.clone(), fit })))
    }

    fn reference(
        &self,
        reference: &Reference,
        skeleton: &Skeleton,
        clip: &Clip,
        reader: &mut Reader,
    ) -> Result<Vec<Transform>> {
        match reference {
            Reference::Time(time) if *time > clip.duration() + 1e-6 => {
                Err(self.origin.error(format!("`reference` is after the motion ends, at {} s", clip.duration())))
            }
            Reference::Time(time) => Ok(clip.pose(skeleton, *time)),
            Reference::File(name) => {
                let file = reader.assets.figure(name, None)?;
                let standing = chosen_clip(&file, None)?.pose(&file.model.skeleton, 0.0);
                let by_name: BTreeMap<&str, Transform> =
                    file.model.skeleton.joints().iter().map(|joint| joint.name.as_str()).zip(standing).collect();
                let known = skeleton.joints().iter().filter(|joint| by_name.contains_key(joint.name.as_str())).count();
                if 2 * known <= skeleton.joints().len() {
                    return Err(name.origin.error(
                        "a `reference` must have the motion's own skeleton, and this lacks most of its joints",
                    ));
                }
                let posed = |(joint, own): (&Joint, Transform)| {
                    by_name.get(joint.name.as_str()).map_or(own, |given| Transform { rotation: given.rotation, ..own })
                };
                Ok(skeleton.joints().iter().zip(clip.pose(skeleton, 0.0)).map(posed).collect())
            }
        }
    }

    fn retargeted(&self, rig: Rig<'_>, source: &FigureFile, take: &Take) -> Result<(Clip, Fit)> {
        let own = &self.file.model;
        let stance = chosen_clip(self.file, None)?;
        let mut retarget = Retarget::new(rig, Rig::new(&own.skeleton, &stance).with_parts(&own.parts));
        let the_other_way = |error: crate::Diagnostic, name: &Name| match source.joint(&name.text) {
            Some(_) => error.with_help("that is a joint of the motion, and the figure's joint comes first in a map"),
            None => error,
        };
        for (target, followed) in take.map.iter().flatten() {
            retarget.assign(
                joint(self.file, target).map_err(|error| the_other_way(error, target))?,
                (!followed.text.is_empty()).then(|| joint(source, followed)).transpose()?,
            );
        }
        retarget.clip_and_fit().map_err(|error| self.origin.error(error).with_help(PAIR_THEM))
    }

    fn warn_of(&self, fit: &Fit, reader: &mut Reader) {
        let stray = fit.worst.filter(|worst| worst.1.to_degrees() > MOST_STRAY).map(|(joint, radians)| {
            let name = &self.file.model.skeleton.joints()[joint.index()].name;
            (
                format!("`{name}` points up to {:.0} degrees away from the motion's bone", radians.to_degrees()),
                PAIR_THEM,
            )
        });
        let doubts = fit.doubts.iter().map(|doubt| {
            let help = match doubt {
                anim_skeleton::Doubt::SourceNeverStands => {
                    "give `reference`, or `convert`'s `--reference`, a time or a file in which it does"
                }
                anim_skeleton::Doubt::TargetNeverStands => "use a file of the figure in a T-pose or an A-pose",
                _ => PAIR_THEM,
            };
            (doubt.to_string(), help)
        });
        let warning = |(doubt, help)| self.origin.warning(format!("retargeting is unsure: {doubt}")).with_help(help);
        reader.warnings.extend(doubts.chain(stray).map(warning));
    }

    fn mended(&self, mut clip: Clip, take: &Take, reader: &mut Reader) -> Clip {
        let skeleton = &self.file.model.skeleton;
        if take.mend.is_none() && self.table.path.is_none() {
            return clip;
        }
        let up = self.up(&clip);
        let mends = take.mend.as_deref().unwrap_or_default();
        // Bending legs and lifting the body may leave a little jitter of their own.
        let again = mends.first().filter(|&&first| {
            first == Mend::Jitter && mends.iter().any(|own| [Mend::Floor, Mend::Skate].contains(own))
        });
        for &mend in mends.iter().chain(again) {
            match clip.mended(skeleton, mend, up) {
                Some(mended) => clip = mended,
                None => {
                    reader.warnings.push(self.origin.warning("its feet are not mended, since no legs could be found"))
                }
            }
        }
        // A path is walked at the pace of the feet.
        let needs_travel = self.table.path.is_some() && clip.is_on_the_spot(skeleton, up);
        needs_travel.then(|| clip.mended(skeleton, Mend::Skate, up)).flatten().unwrap_or(clip)
    }

    pub(super) fn check_length(&self, seconds: f64, clip: &Clip) -> Result<()> {
        let keys = seconds / clip.frame_time() * self.file.model.skeleton.joints().len().max(1) as f64;
        if keys <= MOST_KEYS {
            Ok(())
        } else {
            Err(self.origin.error(format!("the edited motion is past the limit of {MOST_KEYS} joints times frames")))
        }
    }
}

const PAIR_THEM: &str = "pair the joints with `map = { FIGURES_JOINT = \"MOTIONS_JOINT\" }`, or `convert`'s `--map`";

/// Whether a clip of the one is a clip of the other, as it is.
fn are_alike(first: &Skeleton, second: &Skeleton) -> bool {
    let is_alike = |(a, b): (&Joint, &Joint)| {
        (&a.name, a.parent) == (&b.name, b.parent) && (a.parent.is_none() || a.rest == b.rest)
    };
    first.joints().len() == second.joints().len() && first.joints().iter().zip(second.joints()).all(is_alike)
}

/// A file with no motion gives one frame of its rest pose.
fn chosen_clip(file: &FigureFile, take: Option<&Take>) -> Result<Clip> {
    let model = &file.model;
    let rest = || Clip::record(&model.skeleton, 1.0 / 30.0, 1, |_, _| ());
    match (&file.bvh, take.and_then(|take| take.clip.as_ref())) {
        (_, Some(ClipChoice::Rest)) => Ok(rest()),
        (Some(_), Some(ClipChoice::Named(name))) => {
            Err(name.origin.error("a BVH file has one motion, and no clips to choose from"))
        }
        (Some(bvh), None) => {
            Ok(bvh.clip(take.and_then(|take| take.positions).unwrap_or_else(|| bvh.position_channels())))
        }
        (None, Some(ClipChoice::Named(Name { text, origin }))) => model.clip(text).cloned().ok_or_else(|| {
            let error =
                origin.error(format!("there is no clip `{text}`: the file has {}, numbered from 0", model.clips.len()));
            error.suggesting(text, model.clips.iter().map(Clip::name).filter(|name| !name.is_empty()))
        }),
        (None, None) => Ok(model.clips.first().cloned().unwrap_or_else(rest)),
    }
}

pub(super) fn joint(file: &FigureFile, name: &Name) -> Result<JointId> {
    let skeleton = &file.model.skeleton;
    let names =
        || skeleton.joints().iter().map(|joint| joint.name.clone()).zip(skeleton.ids()).collect::<BTreeMap<_, _>>();
    file.joint(&name.text).map_or_else(|| name.find("joint", &names()), Ok)
}
