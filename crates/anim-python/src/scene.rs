//! A scene, a film or a comparison. It never changes: each change makes another.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use anim_document::write_file;
use anim_model::tables::figure::AXES;
use anim_scene::export::{Conversion, Format, Movie, Poses, Still};
use anim_scene::{Arrangement, Cache, Document, Protected, Result};
use numpy::{PyArray1, PyArrayMethods};
use pyo3::prelude::*;

use crate::answers::{Contents, Fit, Mesh, Particles, Table};
use crate::arrays::{Block, Rows, pixels};
use crate::recipe::{Recipe, Source};
use crate::studio::{Look, Opened, Studio};
use crate::worker::{Worker, lock, run};
use crate::{raise, refusal};

/// Frames times joints in a motion that is resampled.
const MOST_KEYS: f64 = 5e7;

#[pyclass(frozen, module = "animator._native")]
pub(crate) struct Scene {
    recipe: Arc<Recipe>,
    /// None after an interruption, which cancels its simulations for good.
    opened: Mutex<Option<Arc<Opened>>>,
    #[pyo3(get)]
    duration: f64,
    #[pyo3(get)]
    fps: f64,
    #[pyo3(get)]
    frames: u32,
    #[pyo3(get)]
    size: (u32, u32),
    #[pyo3(get)]
    warnings: Vec<String>,
}

/// Every frame's, or those given.
fn checked_times(scene: &anim_scene::Scene, times: Option<Vec<f64>>) -> Result<Vec<f64>> {
    match times {
        Some(times) => times.into_iter().map(|time| scene.checked_time(time)).collect(),
        None => Ok((0..scene.frames()).map(|frame| scene.time_of(frame)).collect()),
    }
}

impl Scene {
    fn new<R: Into<Recipe>>(python: Python<'_>, make: impl FnOnce() -> Result<R> + Send + 'static) -> PyResult<Self> {
        let open = move || {
            let mut recipe = make()?.into();
            let film = recipe.open()?;
            Ok(Self {
                recipe: Arc::new(recipe),
                duration: film.duration(),
                fps: film.fps(),
                frames: film.frames(),
                size: (film.size().width(), film.size().height()),
                warnings: film
                    .warnings()
                    .iter()
                    .map(|own| own.to_string().trim_start_matches("warning: ").to_owned())
                    .collect(),
                opened: Mutex::new(Some(Opened::new(film))),
            })
        };
        run(python, || (), |worker| worker.install(open))
    }

    fn opened(&self, python: Python<'_>) -> PyResult<Arc<Opened>> {
        if let Some(opened) = lock(&self.opened).clone() {
            return Ok(opened);
        }
        let mut recipe = Recipe::clone(&self.recipe);
        let film = run(python, || (), move |worker| worker.install(|| recipe.open()))?;
        Ok(lock(&self.opened).insert(Opened::new(film)).clone())
    }

    fn with<T: Send + 'static>(
        &self,
        python: Python<'_>,
        work: impl FnOnce(&mut Studio, &Worker) -> Result<T> + Send + 'static,
    ) -> PyResult<T> {
        let opened = self.opened(python)?;
        let cancel =
            || lock(&self.opened).take().iter().flat_map(|own| &own.scenes).for_each(|own| own.playback().cancel());
        run(python, cancel, move |worker| {
            let studio = &mut *lock(&opened.studio);
            worker.install(|| work(studio, worker))
        })
    }

    pub(crate) fn scene(&self, python: Python<'_>) -> PyResult<anim_scene::Scene> {
        self.with(python, |studio, _| studio.scene().cloned())
    }

    fn source(&self) -> PyResult<Source> {
        self.recipe.source().map_err(raise)
    }

    fn derived(
        &self,
        python: Python<'_>,
        make: impl FnOnce(Source, &anim_scene::Scene) -> Result<Source> + Send + 'static,
    ) -> PyResult<Self> {
        let source = self.source()?;
        let scene = self.scene(python)?;
        Self::new(python, move || make(source, &scene))
    }
}

#[pymethods]
impl Scene {
    /// With `text`, nothing is read at `path`.
    #[staticmethod]
    fn open(
        python: Python<'_>,
        path: PathBuf,
        text: Option<String>,
        figures: (Option<String>, Option<PathBuf>),
        settings: Vec<String>,
        folders: Vec<PathBuf>,
    ) -> PyResult<Self> {
        Self::new(python, move || {
            let mut document =
                text.as_ref().map_or_else(|| Document::open(&path), |text| Document::parse(&path, text))?;
            folders.iter().for_each(|folder| document.allow_folder(folder));
            let (clip, skeleton) = figures;
            let chosen = [
                clip.map(|clip| document.clip_settings(&clip)),
                skeleton.map(|file| document.skeleton_settings(&file)),
            ];
            if chosen.iter().flatten().any(Vec::is_empty) {
                return Err(refusal(format!(
                    "`clip` is for glTF and FBX figures and `skeleton` for arrays, and `{}` has none",
                    path.display()
                )));
            }
            chosen.iter().flatten().flatten().chain(&settings).try_for_each(|setting| document.set(setting))?;
            Ok(Source { cache: text.is_none().then(|| Cache::folder_for(&path)), ..Source::new(document) })
        })
    }

    #[staticmethod]
    fn of_arrays(python: Python<'_>, archive: &[u8], skeleton: Option<PathBuf>) -> PyResult<Self> {
        let archive = archive.to_vec();
        Self::new(python, move || Source::of_arrays(&archive, skeleton.as_deref()))
    }

    #[staticmethod]
    fn comparing(python: Python<'_>, scenes: Vec<(String, PyRef<'_, Self>)>, is_overlaid: bool) -> PyResult<Self> {
        let sources = scenes.into_iter().map(|(label, scene)| Ok((label, scene.source()?))).collect::<PyResult<_>>()?;
        Self::new(python, move || {
            Ok(Recipe::Comparison(sources, if is_overlaid { Arrangement::Overlaid } else { Arrangement::SideBySide }))
        })
    }

    fn with_settings(&self, python: Python<'_>, settings: Vec<String>) -> PyResult<Self> {
        let mut source = self.source()?;
        Self::new(python, move || settings.iter().try_for_each(|setting| source.document.set(setting)).map(|()| source))
    }

    fn mended(&self, python: Python<'_>, words: Vec<String>) -> PyResult<Self> {
        self.derived(python, move |source, scene| {
            let mut held = source.held(scene, |_, clip| Ok(clip.clone()))?;
            held.document.mend(&words).map(|()| held)
        })
    }

    /// With no `fps`, it keeps its frames.
    fn resampled(&self, python: Python<'_>, fps: Option<f64>) -> PyResult<Self> {
        self.derived(python, move |source, scene| {
            source.held(scene, |figure, clip| match fps {
                None => Ok(clip.clone()),
                Some(fps)
                    if (1e-3..=1e6).contains(&fps)
                        && fps * clip.duration() * figure.nodes.len() as f64 <= MOST_KEYS =>
                {
                    Ok(clip.resampled(figure.skeleton(), 0.0..=clip.duration(), 1.0 / fps))
                }
                Some(_) => Err(refusal(format!(
                    "the frame rate has limits of 0.001 and 1000000, and a motion of {MOST_KEYS} joints times frames"
                ))),
            })
        })
    }

    fn retargeted(
        &self,
        python: Python<'_>,
        target: &Self,
        map: Vec<(String, String)>,
        reference: Option<String>,
    ) -> PyResult<Self> {
        let target = target.source()?;
        self.derived(python, move |_, scene| {
            let mut result = Source::retargeted(scene, target, &map)?;
            reference.iter().try_for_each(|own| result.document.refer_to(own)).map(|()| result)
        })
    }

    fn fit(&self, python: Python<'_>) -> PyResult<Option<Fit>> {
        Ok(self.scene(python)?.hierarchy().characters.iter().find_map(|figure| Fit::of(figure)))
    }

    fn contents(&self, python: Python<'_>) -> PyResult<Contents> {
        self.with(python, |studio, _| Contents::of(studio.scene()?))
    }

    fn numbers<'py>(&self, python: Python<'py>, path: String, times: Option<Vec<f64>>) -> PyResult<Rows<'py, f64>> {
        let (numbers, shape) = self.with(python, move |studio, worker| {
            let scene = studio.scene()?;
            let ids = scene.components(&path)?;
            let times = checked_times(scene, times)?;
            let mut numbers = Vec::new();
            for &time in times.iter().take_while(|_| worker.may_go_on()) {
                let state = scene.at(time)?;
                numbers.extend(ids.iter().map(|&id| state.number(id) + 0.0));
            }
            Ok((numbers, [times.len(), ids.len()]))
        })?;
        PyArray1::from_vec(python, numbers).reshape(shape)
    }

    fn poses<'py>(
        &self,
        python: Python<'py>,
        times: Option<Vec<f64>>,
        is_local: bool,
        has_end_sites: bool,
    ) -> PyResult<Table<'py>> {
        let poses = Poses { is_local, has_end_sites };
        let (table, columns, times) = self.with(python, move |studio, _| {
            let scene = studio.scene()?;
            let times = checked_times(scene, times)?;
            Ok((poses.table(scene, &times, |_| ())?, poses.columns(scene, &times), times))
        })?;
        Ok(Table {
            rows: PyArray1::from_vec(python, table.into_flattened()).reshape([times.len(), columns.names.len(), 7])?,
            times: PyArray1::from_vec(python, times),
            names: columns.names,
            parents: PyArray1::from_vec(python, columns.parents),
        })
    }

    fn plants(&self, python: Python<'_>) -> PyResult<Vec<(String, Vec<[usize; 2]>)>> {
        self.with(python, |studio, _| {
            let scene = studio.scene()?;
            let feet = scene.plants()?.into_iter();
            Ok(feet
                .map(|(node, foot)| {
                    (
                        scene.hierarchy().name_of(node).to_owned(),
                        foot.frames.iter().map(|run| [run.start, run.end]).collect(),
                    )
                })
                .collect())
        })
    }

    fn particles<'py>(&self, python: Python<'py>, time: f64, system: Option<String>) -> PyResult<Particles<'py>> {
        let snapshot = self.with(python, move |studio, _| {
            let system = studio.scene()?.system(system.as_deref())?;
            studio.player()?.particles(system, time)
        })?;
        Particles::of(python, &snapshot)
    }

    fn meshes<'py>(&self, python: Python<'py>, time: f64) -> PyResult<Vec<Mesh<'py>>> {
        let meshes = self.with(python, move |studio, _| studio.player()?.meshes(time))?;
        meshes.into_iter().map(|(name, instance)| Mesh::of(python, name, &instance)).collect()
    }

    fn picture<'py>(&self, python: Python<'py>, time: f64, look: Look) -> PyResult<Block<'py, u8>> {
        let image = self.with(python, move |Studio { film, renderer }, _| {
            let (size, quality) = look.of(film.size())?;
            film.picture(renderer, time, size, quality)
        })?;
        pixels(python, &image)
    }

    fn strobe<'py>(&self, python: Python<'py>, count: u32, frames: [u32; 2], look: Look) -> PyResult<Block<'py, u8>> {
        let image = self.with(python, move |Studio { film, .. }, _| {
            let (size, quality) = look.of(film.strobe_size())?;
            film.strobe(&(frames[0]..frames[1]), count, size, quality)
        })?;
        pixels(python, &image)
    }

    /// A path with no extension is a folder of frames.
    fn write_movie(&self, python: Python<'_>, path: PathBuf, frames: [u32; 2], look: Look) -> PyResult<()> {
        self.with(python, move |Studio { film, .. }, worker| {
            let format = path
                .extension()
                .map_or(Some(Format::Frames(Still::Png)), |own| Format::of_extension(&own.to_string_lossy()));
            let mut movie = Movie::new(
                film,
                format.ok_or_else(|| refusal("a movie is a folder, or ends in `.mp4`, `.webm`, `.gif` or `.apng`"))?,
            );
            (movie.size, movie.quality) = look.of(film.size())?;
            movie.frames = frames[0]..frames[1];
            movie
                .write(
                    film,
                    &path,
                    |_| if worker.may_go_on() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) },
                )
                .map(drop)
        })
    }

    /// Says what the file does not keep.
    fn write(
        &self,
        python: Python<'_>,
        path: PathBuf,
        at: Option<f64>,
        scale: Option<f32>,
        up: Option<String>,
        overwrites: bool,
    ) -> PyResult<Vec<String>> {
        self.with(python, move |studio, _| {
            let scene = studio.scene()?;
            if let Some(kind) = anim_document::ModelKind::of(&path).filter(|kind| kind.is_array()) {
                if scale.is_some() || up.is_some() {
                    return Err(refusal("`scale` and `up` are not for arrays"));
                }
                return write_poses(scene, at, (&path, kind), overwrites).map(|()| Vec::new());
            }
            let axis = |word: String| {
                AXES.iter()
                    .find(|own| own.0 == word)
                    .map(|own| own.1)
                    .ok_or_else(|| refusal("`up` is an axis, such as `y` or `-z`"))
            };
            let mut conversion = Conversion::default();
            conversion.at = at;
            conversion.scale = scale;
            conversion.up = up.map(axis).transpose()?;
            conversion.overwrites = overwrites;
            Ok(conversion.write(scene, &path)?.warnings)
        })
    }
}

fn write_poses(
    scene: &anim_scene::Scene,
    at: Option<f64>,
    (path, kind): (&Path, anim_document::ModelKind),
    overwrites: bool,
) -> Result<()> {
    Protected::new(scene.inputs()).check(path)?;
    Poses::check_place(path, overwrites)?;
    let times = checked_times(scene, at.map(|time| vec![time]))?;
    write_file(path, &Poses::default().array(scene, &times, kind, |_| ())?)
}
