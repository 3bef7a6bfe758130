//! From a scene at a time to a draw list, and to a picture.

mod lines;
mod picture;
mod shapes;
mod staging;
mod systems;

use anim_math::Vec3;
use anim_particles::Snapshot;
use anim_raster::{
    Background, Color, DrawList, Exposure, Image, Light, LightKind, ObjectId, Quality, Renderer, Shadows, Size,
};
use anim_skeleton::JointId;

pub(crate) use picture::Picture;
pub(crate) use staging::Staging;

use crate::document::{join_path, split_path};
use crate::scene::Depth;
use crate::tables::camera::Camera;
use crate::tables::light::USUAL_SOFTNESS;
use crate::{ParticleSystemId, Player, Result, Scene, Simulated, State};

/// The light of a scene that has none, and the fill of one that has no ambient light.
const DEFAULT_SUN: Light =
    Light::new(LightKind::Sun { direction: Vec3::new(-0.55, -1.0, -0.5) }, Color(Vec3::new(0.86, 0.82, 0.75)))
        .with_shadows(Shadows::with_softness(USUAL_SOFTNESS.to_radians() as f32));
const DEFAULT_SKY: Light = Light::new(LightKind::Ambient, Color(Vec3::new(0.3, 0.33, 0.38)));
const FAINT_SKY: Light = Light::new(LightKind::Ambient, Color(Vec3::new(0.11, 0.12, 0.14)));

/// What picking found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Subject<'a> {
    /// The shape of the node with this name, or a limb or mesh that hangs from it.
    Node(&'a str),
    /// One of a system's particles.
    Particles(ParticleSystemId),
}

/// Nodes have the even ids, and systems the odd ones.
impl Subject<'_> {
    fn node(id: JointId) -> ObjectId {
        ObjectId(2 * id.index() as u32)
    }

    fn system(ParticleSystemId(index): ParticleSystemId) -> ObjectId {
        ObjectId(2 * index as u32 + 1)
    }
}

impl Scene {
    /// What an id in one of its draw lists stands for.
    pub fn subject(&self, ObjectId(id): ObjectId) -> Option<Subject<'_>> {
        let index = id as usize / 2;
        if id % 2 == 1 {
            return (index < self.parts.effects.systems.len()).then_some(Subject::Particles(ParticleSystemId(index)));
        }
        self.parts.hierarchy.skeleton.joints().get(index).map(|joint| Subject::Node(&joint.name))
    }

    /// The path of the table that an id stands for: `node.NAME`, `cloth.NAME` and so on.
    #[doc(hidden)]
    pub fn table_of(&self, id: ObjectId) -> Option<String> {
        Some(match self.subject(id)? {
            Subject::Node(name) => join_path("node", name),
            Subject::Particles(system) => {
                join_path(self.parts.effects.systems[system.0].group, &self.parts.effects.systems[system.0].name.text)
            }
        })
    }

    /// The ids of a node or a figure and of all that hangs from it, lowest first; or that of some matter's surface.
    #[doc(hidden)]
    pub fn objects_under(&self, table: &str) -> Vec<ObjectId> {
        let (skeleton, top) = (&self.parts.hierarchy.skeleton, self.frame_of(&split_path(table)));
        let mut are_under = vec![false; skeleton.joints().len()];
        for (id, joint) in skeleton.ids().zip(skeleton.joints()) {
            are_under[id.index()] = Some(id) == top || joint.parent.is_some_and(|parent| are_under[parent.index()]);
        }
        let systems = (0..).zip(&self.parts.effects.systems).filter(|(_, system)| system.appearance().is_none());
        let own = systems
            .filter(|(_, system)| join_path(system.group, &system.name.text) == table)
            .map(|(id, _)| Subject::system(ParticleSystemId(id)));
        skeleton.ids().filter(|id| are_under[id.index()]).map(Subject::node).chain(own).collect()
    }
}

/// How a picture is taken.
#[derive(Clone, Copy)]
pub(crate) struct Take<'a> {
    pub(crate) size: Size,
    pub(crate) quality: Quality,
    /// Seconds from one frame to the next, of which the shutter is open for a share.
    pub(crate) frame_time: f64,
    /// In place of the scene's cuts.
    pub(crate) camera: Option<&'a Camera>,
    /// Whether a scene that asks to be transparent is.
    pub(crate) may_be_transparent: bool,
}

impl Player {
    /// Everything that is seen at the instant `time`, on the scene's background even if it is to be transparent.
    /// Automatic staging frames it, and lines and points are scaled, for pictures of `size`.
    pub fn draw_list(&mut self, time: f64, size: Size) -> Result<DrawList> {
        let parts = self.scene().parts.clone();
        self.seen_by(parts.picture.cameras.at(time), time, size)
    }

    /// The picture of `time`. A draft has no motion blur.
    pub(crate) fn picture(&mut self, renderer: &mut Renderer, time: f64, take: Take<'_>) -> Result<Image> {
        let (time, parts) = (self.scene().checked_time(time)?, self.scene().parts.clone());
        // Chosen once, so that no frame is blurred across a cut.
        let (camera, render) = (take.camera.unwrap_or(parts.picture.cameras.at(time)), &parts.picture.render);
        let (open, duration) =
            (f64::from(self.scene().at(time)?.get(render.shutter)) / 360.0 * take.frame_time, self.scene().duration());
        let mut list_at = |time: f64| {
            let mut list = self.seen_by(camera, time.clamp(0.0, duration), take.size)?;
            if render.transparent && take.may_be_transparent {
                list.background = Background::Transparent;
            }
            Ok::<_, crate::Diagnostic>(list)
        };
        if open == 0.0 || take.quality == Quality::Draft {
            return Ok(renderer.render(&list_at(time)?, take.size, take.quality));
        }
        let mut exposure = Exposure::new(take.size);
        // It opens at the frame's time, so that a step which is keyed on a frame is not seen twice.
        for sample in 0..render.shutter_samples {
            let instant = time + open * (f64::from(sample) + 0.5) / f64::from(render.shutter_samples);
            renderer.expose(&list_at(instant)?, &mut exposure, take.quality);
        }
        Ok(exposure.develop())
    }

    fn seen_by(&mut self, camera: &Camera, time: f64, size: Size) -> Result<DrawList> {
        let simulated = self.simulated(time)?;
        self.scene().seen_by(camera, time, size, &simulated)
    }
}

impl Scene {
    /// As [`Player::draw_list`], with what it is given as `simulated`. That may be of an earlier version of the
    /// scene, or nothing, so a picture need not wait for a simulation.
    #[doc(hidden)]
    pub fn draw_list(&self, time: f64, size: Size, simulated: &Simulated) -> Result<DrawList> {
        self.seen_by(self.parts.picture.cameras.at(time), time, size, simulated)
    }

    fn seen_by(&self, camera: &Camera, time: f64, size: Size, simulated: &Simulated) -> Result<DrawList> {
        let time = self.checked_time(time)?;
        let depth = if simulated.bodies.is_empty() { Depth::Solved } else { Depth::Simulated };
        let (state, systems) = (self.posed_with(time, depth, &simulated.bodies)?, (0..).map(ParticleSystemId));
        let (parts, zoom) = (&self.parts, size.height() as f32 / self.size().height() as f32);

        let mut list = DrawList::new(camera.at(&state));
        (list.background, list.fog) =
            (parts.picture.render.background(&state.values), parts.picture.render.fog(&state.values));
        list.lights = state.lights();
        for (node, mut instance) in state.shapes() {
            instance.object = Some(Subject::node(node));
            list.meshes.push(instance);
        }
        state.draw_limbs(&mut list);
        list.swarms.extend(state.haloes());
        let (none, snapshots) = (Snapshot::default(), &simulated.particles);
        for (id, system) in systems.zip(&parts.effects.systems) {
            state.draw_system(system, snapshots.get(id.0).unwrap_or(&none), (Subject::system(id), zoom), &mut list)?;
        }
        for table in &parts.picture.lines {
            list.lines.extend(state.lines(table, zoom)?);
        }
        if let Some(staging) = &parts.staging {
            staging.get_or_init(|| Staging::new(self)).dress(&mut list, &state, camera, size);
        }
        Ok(list)
    }
}

impl State<'_> {
    fn lights(&self) -> Vec<Light> {
        let mut lights: Vec<Light> = self.scene.parts.picture.lights.iter().map(|light| light.at(self)).collect();
        if lights.is_empty() {
            return vec![DEFAULT_SUN, DEFAULT_SKY];
        }
        if !lights.iter().any(|light| light.kind == LightKind::Ambient) {
            lights.push(FAINT_SKY);
        }
        lights
    }
}
