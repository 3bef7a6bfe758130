//! A scene: its model, and what has been solved and simulated of that.

mod sampling;
mod sound;
mod summary;

use std::ops::Deref;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use anim_model::tables::camera::Camera;
use anim_model::{Model, Results};
use anim_playback::Playback;
use anim_raster::{DrawList, ObjectId, Size};

pub(crate) use sampling::Sampling;
pub use sound::Soundtrack;
pub use summary::{CurveSummary, FigureSummary, Summary, SystemSummary};

use crate::draw::{self, Simulated, Staging, Subject};
use crate::{Cache, Document, PropertyId, Result, Solved, State};

/// A scene that is ready to be evaluated at any time. What it shows depends on that time alone.
///
/// All that its text decides, such as its duration and its numbers, is told by its [`Model`].
#[derive(Clone, Debug)]
pub struct Scene {
    playback: Playback,
    /// The staging of a bare capture or mesh, once a picture has been asked for.
    staging: Arc<OnceLock<Staging>>,
}

impl Deref for Scene {
    type Target = Model;

    fn deref(&self) -> &Model {
        self.playback.model()
    }
}

impl From<Playback> for Scene {
    fn from(playback: Playback) -> Self {
        Self { playback, staging: Arc::default() }
    }
}

impl From<Model> for Scene {
    fn from(model: Model) -> Self {
        Playback::new(model).into()
    }
}

impl Scene {
    /// Checks a document, and reads the files that it names.
    pub fn compile(document: &Document) -> Result<Self> {
        Model::compile(document).map(Self::from)
    }

    /// Opens and compiles a file.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::compile(&Document::open(path)?)
    }

    /// The same scene, which looks in `cache` for its solved and its rigid bodies' motion, and adds those if it may.
    pub fn with_cache(self, cache: &Cache) -> Self {
        Self { playback: self.playback.with_cache(Some(cache)), ..self }
    }

    /// The same scene with its playback changed, as by [`Playback::previewing`].
    pub fn map_playback(self, change: impl FnOnce(Playback) -> Playback) -> Self {
        Self { playback: change(self.playback), ..self }
    }

    /// What solves it and simulates its rigid bodies.
    pub fn playback(&self) -> &Playback {
        &self.playback
    }

    /// The scene at `time`, which may be outside its duration. Its tasks are solved and its rigid bodies simulated,
    /// once. It fails where an expression has no finite value, a task cannot be done, or a simulation blows up.
    pub fn at(&self, time: f64) -> Result<State<'_>> {
        self.playback.at(time)
    }

    /// Solves its trajectories, jumpers, adjustments and aims, unless that has been done, and says what each came to.
    /// `on_progress` is told a table, and in words how it still fails. Anything else solves them when it needs to.
    pub fn solve(&self, on_progress: impl FnMut(&str, Option<String>)) -> Result<Vec<Solved>> {
        self.playback.solve(on_progress)
    }

    /// Changes a keyable number's own value, clamped to its range, without reading the document again. This is what a
    /// slider calls. Anything else is left as it is.
    pub fn set(&mut self, id: PropertyId, value: f64) {
        self.model_mut().set(id, value);
    }

    /// The same scene, with each key held until the next.
    pub fn stepped(&self) -> Self {
        Self::from(Model::stepped(self))
    }

    /// The metres in a unit of its poses, unless it is a bare file that does not say.
    pub(crate) fn stated_unit(&self) -> Option<f32> {
        match self.hierarchy().characters.first().filter(|_| self.is_bare()) {
            Some(figure) if !self[figure.table.scale.id(0)].origin().is_given() => figure.file.model.unit,
            // A `scale` that is given has made metres already.
            _ => Some(1.0),
        }
    }

    /// How it is staged, if it is bare.
    pub(crate) fn staging(&self) -> Option<&Staging> {
        self.is_bare().then(|| self.staging.get_or_init(|| Staging::new(&[(&self.playback, 1.0)])))
    }

    pub(crate) fn restage(&mut self, staging: Staging) {
        self.staging = Arc::new(staging.into());
    }

    pub(crate) fn model_mut(&mut self) -> &mut Model {
        self.playback.model_mut()
    }

    /// Everything that is seen at the instant `time`, with what it is given as `simulated`. That may be of an earlier
    /// version of the scene, or nothing, so a picture need not wait for a simulation.
    pub fn draw_list(&self, time: f64, size: Size, simulated: &Simulated) -> Result<DrawList> {
        self.seen_by(self.picture().cameras.at(time), time, size, simulated)
    }

    pub(crate) fn seen_by(&self, camera: &Camera, time: f64, size: Size, simulated: &Simulated) -> Result<DrawList> {
        let (mut list, state) = self.unstaged(camera, time, size, simulated)?;
        if let Some(staging) = self.staging() {
            staging.dress(&mut list, &state, camera, size);
        }
        Ok(list)
    }

    /// The same with no automatic staging, and the state that it is of.
    pub(crate) fn unstaged(
        &self,
        camera: &Camera,
        time: f64,
        size: Size,
        simulated: &Simulated,
    ) -> Result<(DrawList, State<'_>)> {
        let results = Results { bodies: simulated.bodies.clone(), ..self.playback.solved()? };
        let state = self.pose(self.checked_time(time)?, &results)?;
        Ok((draw::list(&state, camera, size, &simulated.particles)?, state))
    }

    /// What an id in one of its draw lists stands for.
    pub fn subject(&self, id: ObjectId) -> Option<Subject<'_>> {
        Subject::of(self, id)
    }
}
