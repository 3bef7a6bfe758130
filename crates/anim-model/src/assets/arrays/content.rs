//! What an `.npy` or an `.npz` file holds, by its shape or by the names of its arrays.

use anim_math::{Rotation, Transform, Vec3};
use anim_media::array::{Archive, Values, read_npy};
use anim_skeleton::Layout;

use super::columns::{Columns, PoseNote};
use super::numbers::{Checked, Numbers, read, rotation};

/// Frames a second where a file does not say, as in HumanML3D.
const USUAL_FPS: f64 = 20.0;

/// What datasets call their rate.
const RATES: [&str; 5] = ["fps", "mocap_framerate", "mocap_frame_rate", "framerate", "frame_rate"];

/// Frame after frame of a value for each joint.
pub(super) enum Motion {
    Positions(Vec<Vec3>),
    World(Vec<Transform>),
    Local(Vec<Transform>),
    /// Local rotations, on a skeleton's own bones.
    Turns(Vec<Rotation>, Root),
}

/// Where the root is in each frame.
pub(super) enum Root {
    At(Vec<Vec3>),
    /// From its place at rest; none if it stays there.
    MovedBy(Vec<Vec3>),
}

impl Root {
    fn read(archive: &mut Archive<'_>, frames: usize) -> Checked<Self> {
        Ok(match (Numbers::read(archive, &["root_positions"])?, Numbers::read(archive, &["trans", "transl"])?) {
            (Some(places), _) => Self::At(places.vectors(&[frames])?),
            (None, Some(shifts)) => Self::MovedBy(shifts.vectors(&[frames])?),
            (None, None) => Self::MovedBy(Vec::new()),
        })
    }
}

pub(super) struct Content {
    pub(super) motion: Motion,
    pub(super) joints: usize,
    pub(super) fps: f64,
    /// The joints, if the file has those.
    pub(super) layout: Option<Layout>,
    /// Their names, if it has only those.
    pub(super) names: Option<Vec<String>>,
    /// The shape of a body model.
    pub(super) betas: Vec<f32>,
    pub(super) up: Option<Vec3>,
    /// The metres in its unit.
    pub(super) unit: Option<f32>,
    /// Each joint's own scale: for one frame, for all, or for none.
    pub(super) scales: Vec<Vec3>,
}

impl Content {
    fn new(motion: Motion, joints: usize) -> Self {
        Self {
            motion,
            joints,
            fps: USUAL_FPS,
            layout: None,
            names: None,
            betas: Vec::new(),
            up: None,
            unit: None,
            scales: Vec::new(),
        }
    }

    pub(super) fn of_npy(bytes: &[u8]) -> Checked<Self> {
        let (array, note) = read_npy(bytes).map_err(|error| error.to_string())?;
        let numbers = Numbers::of("it", array)?;
        if numbers.shape.last() != Some(&7) {
            let shape = numbers.frames_and_joints(3)?;
            return Ok(Self::new(Motion::Positions(numbers.vectors(&shape)?), shape[1]));
        }
        let [_, joints] = numbers.frames_and_joints(7)?;
        let transform = |(index, row): (usize, &[f32])| {
            let rotation = rotation(&row[3..])
                .ok_or_else(|| format!("it holds no rotation at {:?}", [index / joints, index % joints]))?;
            Ok(Transform { translation: Vec3::from_slice(row), rotation, scale: Vec3::ONE })
        };
        let transforms = numbers.values.chunks(7).enumerate().map(transform).collect::<Checked<_>>()?;
        let Some(PoseNote { columns, up, unit, scales }) = PoseNote::from_text(note) else {
            return Ok(Self::new(Motion::World(transforms), joints));
        };
        let Columns { names, parents, fps, is_local } = columns;
        let motion = if is_local { Motion::Local(transforms) } else { Motion::World(transforms) };
        let layout = Some(layout(names, &parents, joints)?);
        Self { fps, layout, up: Some(up), unit, scales, ..Self::new(motion, joints) }.checked()
    }

    pub(super) fn of_npz(bytes: &[u8]) -> Checked<Self> {
        let archive = &mut Archive::open(bytes).map_err(|error| error.to_string())?;
        let mut content = match smpl_poses(archive)? {
            Some(poses) => Self::of_smpl(poses, archive)?,
            None => Self::of_joints(archive)?,
        };
        content.fps = one_number(archive, &RATES)?.unwrap_or(USUAL_FPS);
        content.unit = one_number(archive, &["unit"])?.map(|unit| unit as f32);
        content.up = Numbers::read(archive, &["up"])?.map(|up| up.vectors(&[])).transpose()?.map(|up| up[0]);
        if let Some(scales) = Numbers::read(archive, &["scales"])? {
            content.scales = scales.vectors(&[scales.values.len() / (3 * content.joints), content.joints])?;
        }
        content.names = match read(archive, &["names"])?.map(|own| own.1.values) {
            Some(Values::Texts(names)) if names.len() == content.joints => Some(names),
            Some(_) => return Err(format!("`names` must be {} texts, one for each joint", content.joints)),
            None => None,
        };
        if let Some((_, parents)) = read(archive, &["parents"])? {
            let Values::Integers(parents) = parents.values else {
                return Err("`parents` must be whole numbers".to_owned());
            };
            let names = content
                .names
                .take()
                .unwrap_or_else(|| (0..content.joints).map(|joint| format!("joint{joint}")).collect());
            let layout = layout(names, &parents, content.joints)?;
            let offsets =
                Numbers::read(archive, &["offsets"])?.map(|own| own.vectors(&[content.joints])).transpose()?;
            content.layout = Some(offsets.iter().fold(layout, |layout, offsets| layout.with_offsets(offsets)));
        }
        content.checked()
    }

    fn checked(self) -> Checked<Self> {
        if !(1e-3..=1e6).contains(&self.fps) {
            return Err(format!("its rate is {}, and has limits of 0.001 and 1000000", self.fps));
        }
        if self.up.is_some_and(|up| !Vec3::AXES.contains(&up.abs())) {
            return Err("`up` must be an axis, such as [0, 0, 1]".to_owned());
        }
        if self.unit.is_some_and(|unit| !(1e-9..=1e9).contains(&unit)) {
            return Err("`unit` has limits of 1e-9 and 1e9".to_owned());
        }
        let count = match &self.motion {
            Motion::Local(transforms) => transforms.len(),
            Motion::Turns(rotations, _) => rotations.len(),
            Motion::Positions(_) | Motion::World(_) => return Ok(self),
        };
        if ![0, self.joints, count].contains(&self.scales.len()) || !self.scales.iter().all(|own| own.is_finite()) {
            return Err("`scales` must be finite, and be for one frame or for all".to_owned());
        }
        Ok(self)
    }

    fn of_smpl(mut poses: Numbers, archive: &mut Archive<'_>) -> Checked<Self> {
        let (frames, joints) = match poses.shape[..] {
            [frames @ (1..), numbers] if numbers % 3 == 0 && Layout::SMPL_COUNTS.contains(&(numbers / 3)) => {
                (frames, numbers / 3)
            }
            [frames @ (1..), joints, 3] if Layout::SMPL_COUNTS.contains(&joints) => (frames, joints),
            _ => return Err(poses.misshapen("[frames] of 66, 72, 156 or 165")),
        };
        poses.shape = vec![frames, joints, 3];
        let betas = Numbers::read(archive, &["betas"])?;
        // Where each frame has its own, the first frame's are taken.
        let betas = betas.map(|own| own.values.into_iter().take(own.shape.last().copied().unwrap_or(1)).collect());
        let motion = Motion::Turns(poses.rotations()?.1, Root::read(archive, frames)?);
        Ok(Self { betas: betas.unwrap_or_default(), ..Self::new(motion, joints) })
    }

    fn of_joints(archive: &mut Archive<'_>) -> Checked<Self> {
        let joined = |positions: Vec<Vec3>, rotations: Vec<Rotation>| {
            positions
                .into_iter()
                .zip(rotations)
                .map(|(translation, rotation)| Transform { translation, rotation, scale: Vec3::ONE })
                .collect()
        };
        if let Some(rotations) = Numbers::read(archive, &["local_rotations"])? {
            let (shape @ [frames, joints], rotations) = rotations.rotations()?;
            let motion = match Numbers::read(archive, &["local_positions"])? {
                Some(positions) => Motion::Local(joined(positions.vectors(&shape)?, rotations)),
                None => Motion::Turns(rotations, Root::read(archive, frames)?),
            };
            return Ok(Self::new(motion, joints));
        }
        let Some(positions) = Numbers::read(archive, &["positions", "joints"])? else {
            let names: Vec<String> = archive.names().into_iter().take(20).collect();
            return Err(format!("it has no `positions`, `local_rotations` or `poses`; its arrays are {names:?}"));
        };
        let shape = positions.frames_and_joints(3)?;
        let motion = match Numbers::read(archive, &["rotations"])?.map(|own| own.rotations()).transpose()? {
            Some((shape, rotations)) => Motion::World(joined(positions.vectors(&shape)?, rotations)),
            None => Motion::Positions(positions.vectors(&shape)?),
        };
        Ok(Self::new(motion, shape[1]))
    }
}

/// The first of `names` that the archive has.
fn one_number(archive: &mut Archive<'_>, names: &[&str]) -> Checked<Option<f64>> {
    let Some((name, array)) = read(archive, names)? else { return Ok(None) };
    let Some(&[number]) = array.into_doubles().as_deref() else { return Err(format!("{name} must be one number")) };
    Ok(Some(number))
}

/// SMPL's `poses`, or the same from the parts in which its own code takes them.
fn smpl_poses(archive: &mut Archive<'_>) -> Checked<Option<Numbers>> {
    if let Some(poses) = Numbers::read(archive, &["poses"])? {
        return Ok(Some(poses));
    }
    let Some(body) = Numbers::read(archive, &["body_pose", "pose_body"])? else { return Ok(None) };
    let root = Numbers::read(archive, &["global_orient", "root_orient"])?;
    let mut poses = root.ok_or("it has a body's pose, and no `global_orient`")?.beside(&body)?;
    let hands = [Numbers::read(archive, &["left_hand_pose"])?, Numbers::read(archive, &["right_hand_pose"])?];
    // Fewer numbers than three for each of 15 joints are weights of a model's own poses.
    let is_whole = |hand: &Numbers| hand.values.len() == 45 * poses.shape[0];
    if let [Some(left), Some(right)] = hands.map(|hand| hand.filter(is_whole))
        && poses.shape[1] == 66
    {
        poses = poses.beside(&left)?.beside(&right)?;
    }
    Ok(Some(poses))
}

fn layout(names: Vec<String>, parents: &[i64], joints: usize) -> Checked<Layout> {
    if [names.len(), parents.len()] != [joints; 2] {
        return Err(format!("it has {} `parents` for {joints} joints", parents.len()));
    }
    let pairs: Vec<_> = names.into_iter().zip(parents.iter().map(|&parent| usize::try_from(parent).ok())).collect();
    Layout::new(&pairs).map_err(|error| error.to_string())
}
