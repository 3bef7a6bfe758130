//! What each command does. Data goes to standard output, and everything else to standard error.

mod bake;
mod batch;
mod bench;
mod check;
mod convert;
mod curves;
mod destination;
mod examples;
mod info;
mod join;
mod pose;
mod render;
mod retargeting;
mod sheet;
mod shell;
mod solve;
mod tables;

use std::io::Write;
use std::path::{Path, PathBuf};

use anim_document::ModelKind;
use anim_scene::{Cache, Document, Film, Player, PropertyId, Scene};

use crate::arguments::{Command, Options};
use crate::failure::{Failure, Outcome, say, warn};

pub(crate) fn run(command: Command, options: &Options) -> Outcome {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(options.threads.unwrap_or(0));
    // The window's own thread must stay free for events. Any other command's thread is one of the workers.
    let pool = if matches!(command, Command::View(_)) { pool } else { pool.use_current_thread() };
    pool.build_global().map_err(|error| Failure::new(format!("cannot start the threads: {error}")))?;
    #[cfg(unix)]
    crate::signals::tidy_up_when_stopped();
    if let Some(folder) = options.allow_folder.iter().find(|folder| !folder.is_dir()) {
        return Err(Failure::new(format!("there is no folder `{}` to allow", folder.display())));
    }
    match command {
        #[cfg(feature = "window")]
        Command::View(view) => crate::window::view(&view, options),
        #[cfg(not(feature = "window"))]
        Command::View(_) => {
            Err(Failure::new("this build has no window; `animator render FILE -o movie.gif` needs none"))
        }
        Command::Render(render) => render::render(&render, options),
        Command::Join(join) => join::join(&join, options),
        Command::New { file } => examples::new(&file),
        Command::Examples(arguments) => examples::examples(&arguments),
        Command::Check(check) => check::check(&check, options),
        Command::Convert(convert) => convert::convert(&convert, options),
        Command::Info { files, json } => info::info(&files, json, options),
        Command::Sample { file, paths, times } => tables::sample(&options.open(&file)?, &paths, &times),
        Command::Pose(pose) => pose::pose(&pose, options),
        Command::Particles(particles) => tables::particles(&particles, options),
        Command::Bake { file } => bake::bake(&file, options),
        Command::Solve(solve) => solve::solve(&solve, options),
        Command::Plot(plot) => curves::plot(&options.open(&plot.file)?, &plot),
        Command::Keys(keys) => curves::keys(&options.open(&keys.file)?, &keys),
        Command::Bench { json } => bench::bench(json),
        Command::Reference => Ok(std::io::stdout().write_all(anim_scene::reference().as_bytes())?),
        Command::Schema => Ok(std::io::stdout().write_all(anim_scene::schema().as_bytes())?),
        Command::Completions { shell } => shell::completions(shell),
        Command::Man { output } => shell::man(output.as_deref()),
    }
}

impl Options {
    pub(crate) fn open(&self, file: &Path) -> Outcome<Scene> {
        Ok(self.compile(self.document(file)?)?.with_cache(&Cache::read_only(self.cache_folder(file))))
    }

    fn document(&self, file: &Path) -> Outcome<Document> {
        let mut document = Document::open(file)?;
        self.allow_folder.iter().for_each(|folder| document.allow_folder(folder));
        Ok(document)
    }

    /// Opens as [`Options::film`], but with no warnings and no bake, for a look at what a file is made from.
    fn quiet_film(&self, file: &Path) -> Outcome<Film> {
        let mut document = self.document(file)?;
        self.figure_settings(&document)
            .into_iter()
            .flatten()
            .flatten()
            .chain(self.set.clone())
            .collect::<Vec<_>>()
            .iter()
            .try_for_each(|setting| document.set(setting))?;
        Ok(if document.is_film() {
            Film::compile(&document, None)?
        } else {
            Player::new(Scene::compile(&document)?).into()
        })
    }

    /// The files that opening `file` would read, or as many as can be told.
    fn inputs_of(&self, file: &Path) -> Vec<PathBuf> {
        let stands_alone = |kind| {
            matches!(kind, ModelKind::Bvh | ModelKind::Stl | ModelKind::Ply)
                || (kind.is_array() && self.skeleton.is_none())
        };
        let names_others = !ModelKind::of(file).is_some_and(stands_alone);
        let film = names_others.then(|| self.quiet_film(file).ok()).flatten();
        film.map_or_else(|| vec![file.to_owned()], |film| film.inputs().map(Path::to_owned).collect())
    }

    /// Applies the settings, and shows any warnings.
    pub(crate) fn compile(&self, document: Document) -> Outcome<Scene> {
        let scene = Scene::compile(&self.applied_to(document)?)?;
        warn(scene.warnings());
        Ok(scene)
    }

    /// A film file's shots, or the whole of any other file.
    fn film(&self, file: &Path) -> Outcome<Film> {
        match Opened::at(file, self)? {
            Opened::Film(film) => Ok(*film),
            Opened::Scene(scene) => Ok(Player::with_cache(scene, &Cache::read_only(self.cache_folder(file)))?.into()),
        }
    }

    /// What `--clip` and `--skeleton` set, where they are given.
    fn figure_settings(&self, document: &Document) -> [Option<Vec<String>>; 2] {
        [
            self.clip.as_ref().map(|clip| document.clip_settings(clip)),
            self.skeleton.as_ref().map(|file| document.skeleton_settings(file)),
        ]
    }

    /// Those, with a warning for each that sets nothing, and then what `--set` sets.
    pub(crate) fn settings(&self, document: &Document) -> Vec<String> {
        let settings = self.figure_settings(document);
        for (own, purpose) in
            settings.iter().zip(["`--clip` is for glTF and FBX figures", "`--skeleton` is for arrays"])
        {
            if own.as_ref().is_some_and(Vec::is_empty) {
                say(format_args!("warning: {purpose}, and `{}` has none", document.path.display()));
            }
        }
        settings.into_iter().flatten().flatten().chain(self.set.iter().cloned()).collect()
    }

    fn applied_to(&self, mut document: Document) -> Outcome<Document> {
        self.settings(&document).iter().try_for_each(|setting| document.set(setting))?;
        Ok(document)
    }

    pub(crate) fn cache_folder(&self, file: &Path) -> PathBuf {
        self.cache.clone().unwrap_or_else(|| Cache::folder_for(file))
    }

    /// A player that reads the file's bake, and writes nothing.
    fn player(&self, file: &Path) -> Outcome<Player> {
        Ok(Player::with_cache(self.open(file)?, &Cache::read_only(self.cache_folder(file)))?)
    }
}

/// A file for a command that takes films too.
enum Opened {
    Scene(Scene),
    Film(Box<Film>),
}

impl Opened {
    fn at(file: &Path, options: &Options) -> Outcome<Self> {
        let document = options.document(file)?;
        if !document.is_film() {
            return options.compile(document).map(Self::Scene);
        }
        let film = Film::compile(&options.applied_to(document)?, options.cache.as_deref())?;
        warn(film.warnings());
        Ok(Self::Film(Box::new(film)))
    }
}

/// Every number that `paths` name.
fn numbers(scene: &Scene, paths: &[String]) -> Outcome<Vec<PropertyId>> {
    Ok(paths.iter().map(|path| scene.components(path)).collect::<Result<Vec<_>, _>>()?.concat())
}
