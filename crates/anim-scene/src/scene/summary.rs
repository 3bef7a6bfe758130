//! What a scene holds, in figures.

use anim_document::ModelKind;
use anim_math::{Bounds, Vec3};
use anim_skeleton::{Clip, Flaw, JointId, Plants, PositionChannels, Rig, Skeleton, find_flaws, likely_unit};

use crate::{Result, Scene};
use anim_model::hierarchy::Character;
use anim_model::tables::curve::{Driver, Motion};

/// What a scene holds. Automatic staging is no part of it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Summary {
    /// Nodes, joints included.
    pub nodes: usize,
    /// The joints of all figures, without end sites.
    pub joints: usize,
    /// The figures, in the order of the file.
    pub figures: Vec<FigureSummary>,
    /// The triangles of all shapes.
    pub triangles: usize,
    /// Around all shapes and joints at time 0.
    pub bounds: Bounds,
    /// The curves, in the order of the file.
    pub curves: Vec<CurveSummary>,
    /// The systems, in the order of the file.
    pub systems: Vec<SystemSummary>,
}

/// One figure.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct FigureSummary {
    /// Its name.
    pub name: String,
    /// The skeleton as its file has it.
    pub skeleton: Skeleton,
    /// Each joint's channels: a BVH file's own, or which of `translation`, `rotation` and `scale` move.
    pub channels: Vec<Vec<&'static str>>,
    /// What a BVH file's position channels are taken to mean.
    pub positions: Option<PositionChannels>,
    /// The file's up axis.
    pub up: Vec3,
    /// The metres in a unit of its file: its `scale` if that is given, or what an FBX file says, or for a BVH file or an array, a
    /// guess from the size of a person.
    pub unit: Option<f32>,
    /// The names of its file's clips; empty for one that has none.
    pub clips: Vec<String>,
}

impl FigureSummary {
    fn of(character: &Character, state: &crate::State<'_>) -> Self {
        let skeleton = character.skeleton();
        let bvh = character.file.bvh.as_ref();
        let scale = character.table.scale;
        let mut channels = vec![Vec::new(); skeleton.joints().len()];
        let moved = skeleton.ids().zip(&character.moves).filter(|_| bvh.is_none()).flat_map(|(joint, moves)| {
            ["translation", "rotation", "scale"]
                .into_iter()
                .zip(moves)
                .filter(|(_, moves)| **moves)
                .map(move |(name, _)| (joint, name))
        });
        bvh.iter()
            .flat_map(|bvh| bvh.channels())
            .chain(moved)
            .for_each(|(joint, name)| channels[joint.index()].push(name));
        let given = state.model[scale.id(0)].origin().is_given().then(|| state.get(scale));
        let is_unitless = bvh.is_some() || ModelKind::of(&character.table.file.path).is_some_and(ModelKind::is_array);
        let guess = || likely_unit(skeleton, &character.performance.clip).filter(|_| is_unitless);
        Self {
            name: character.name.text.clone(),
            skeleton: skeleton.clone(),
            channels,
            positions: bvh.map(|bvh| character.table.take.positions.unwrap_or_else(|| bvh.position_channels())),
            up: character.up(),
            unit: given.or(character.file.model.unit).or_else(guess),
            clips: character.file.model.clips.iter().map(|clip| clip.name().to_owned()).collect(),
        }
    }
}

/// One `[curve]` table.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CurveSummary {
    /// What it drives.
    pub path: String,
    /// Its kind, as the file names it.
    pub kind: String,
    /// How many keys it has; for a fit, how many it came to.
    pub keys: Option<usize>,
    /// A subdivision curve's mask.
    pub mask: Option<anim_curves::Mask>,
}

/// One system of particles or other matter.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SystemSummary {
    /// Its name.
    pub name: String,
    /// The group of its table, such as `particles` or `cloth`.
    pub kind: &'static str,
    /// How many particles it starts with.
    pub initial: usize,
    /// Whether they collide with each other.
    pub collides: bool,
}

impl Scene {
    /// The flaws in each figure's motion as the scene shows it, each with the name of its joint.
    pub fn flaws(&self) -> Result<Vec<(String, Flaw)>> {
        let hierarchy = self.hierarchy();
        let mut found = Vec::new();
        for character in &hierarchy.characters {
            let clip = self.shown_clip(character)?;
            let named = |flaw: Flaw| {
                (hierarchy.skeleton.joints()[character.nodes[flaw.joint.index()].index()].name.clone(), flaw)
            };
            found.extend(find_flaws(character.skeleton(), &clip, character.up()).into_iter().map(named));
        }
        Ok(found)
    }

    /// Each foot of each figure: its ankle's node, and the frames in which it is planted.
    pub fn plants(&self) -> Result<Vec<(JointId, Plants)>> {
        let mut found = Vec::new();
        for character in &self.hierarchy().characters {
            let clip = self.shown_clip(character)?;
            let rig = Rig::new(character.skeleton(), &clip).with_parts(&character.file.model.parts);
            found
                .extend(rig.plants(character.up()).into_iter().map(|foot| (character.nodes[foot.joint.index()], foot)));
        }
        Ok(found)
    }

    fn shown_clip(&self, character: &Character) -> Result<Clip> {
        let sampling = super::Sampling {
            start: 0.0,
            frame_time: 1.0 / self.fps(),
            frames: self.frames() as usize,
            keeps_steps: false,
        };
        sampling.record(self, character.skeleton(), |state, pose| {
            pose.iter_mut().zip(&character.nodes).for_each(|(local, node)| *local = state.local(*node));
        })
    }

    /// Counts what it holds.
    pub fn summary(&self) -> Result<Summary> {
        let state = self.at(0.0)?;
        let hierarchy = self.hierarchy();
        let joints = hierarchy.characters.iter().flat_map(|character| &character.nodes);
        let mut bounds = Bounds::around(joints.clone().map(|id| state.world(*id).position()));
        let mut triangles = 0;
        for (_, instance) in state.shapes() {
            let corners = instance
                .mesh
                .triangles()
                .as_flattened()
                .iter()
                .map(|&vertex| instance.mesh.positions()[vertex as usize]);
            bounds = bounds.union(Bounds::around(corners.map(|corner| instance.affine.transform_point3(corner))));
            triangles += instance.mesh.triangles().len();
        }
        let curves = self.animator().animations.iter().map(|animation| CurveSummary {
            path: animation.path.clone(),
            kind: animation.kind.clone(),
            keys: match &animation.motion {
                Motion::Rotation(_, times) => Some(times.len()),
                Motion::Numbers(drivers) => drivers
                    .iter()
                    .filter_map(|driver| if let Driver::Keys(_, keys) = driver { Some(keys.len()) } else { None })
                    .max(),
            },
            mask: animation.mask.clone(),
        });
        let clock = self.settings().clock();
        let first = self.at(clock.time_of(clock.first_step))?;
        let systems = self.effects().systems.iter().map(|system| {
            Ok(SystemSummary {
                name: system.name.text.clone(),
                initial: system.start_count(&first, self.settings().seed)?,
                collides: system.collides(),
                kind: system.group,
            })
        });
        Ok(Summary {
            nodes: hierarchy.listed.len(),
            joints: joints.count(),
            figures: hierarchy.characters.iter().map(|character| FigureSummary::of(character, &state)).collect(),
            triangles,
            bounds,
            curves: curves.collect(),
            systems: systems.collect::<Result<_>>()?,
        })
    }
}
