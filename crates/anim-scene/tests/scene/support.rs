use std::path::{Path, PathBuf};

use anim_math::Vec3;
use anim_particles::SnapshotParticle;
use anim_scene::{Diagnostic, Document, Player, Scene};

pub(crate) const HEADER: &str = "format = 1\nduration = 4\n";

/// A folder with a scene and the files that it names.
pub(crate) struct Folder(tempfile::TempDir);

impl Folder {
    pub(crate) fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub(crate) fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> PathBuf {
        std::fs::write(self.path(name), contents).unwrap();
        self.path(name)
    }

    /// The scene of `body`, which starts on line 3.
    pub(crate) fn compile(&self, body: &str, settings: &[&str]) -> Result<Scene, Diagnostic> {
        let mut document = Document::open(self.write("scene.toml", format!("{HEADER}{body}")))?;
        settings.iter().try_for_each(|setting| document.set(setting))?;
        Scene::compile(&document)
    }

    #[track_caller]
    pub(crate) fn scene(&self, body: &str) -> Scene {
        self.compile(body, &[]).unwrap_or_else(|error| panic!("{error}"))
    }
}

#[track_caller]
pub(crate) fn scene(body: &str) -> Scene {
    Folder::new().scene(body)
}

/// Those in `folder` and its subfolders.
pub(crate) fn files(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let paths = std::fs::read_dir(folder).unwrap().map(|file| file.unwrap().path());
    let paths = paths.flat_map(|path| if path.is_dir() { files(&path, extension) } else { vec![path] });
    paths.filter(|path| path.extension().is_some_and(|own| own == extension)).collect()
}

pub(crate) fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

#[track_caller]
pub(crate) fn assert_number(scene: &Scene, path: &str, time: f64, want: f64) {
    let got = scene.at(time).unwrap().number(scene.property(path).unwrap());
    assert!((got - want).abs() < 1e-4, "{path} at {time} is {got}, want {want}");
}

#[track_caller]
pub(crate) fn assert_close(got: Vec3, want: impl Into<Vec3>, tolerance: f32) {
    let want = want.into();
    assert!(got.abs_diff_eq(want, tolerance), "got {got}, want {want}");
}

#[track_caller]
pub(crate) fn assert_node_at(scene: &Scene, name: &str, time: f64, want: [f32; 3]) {
    assert_close(scene.at(time).unwrap().nodes().find(|node| node.0 == name).unwrap().1.position(), want, 1e-4);
}

/// Those of the system called `p`.
pub(crate) fn particles(scene: &Scene, time: f64) -> Vec<SnapshotParticle> {
    Player::new(scene.clone()).particles(scene.system(Some("p")).unwrap(), time).unwrap().particles
}
