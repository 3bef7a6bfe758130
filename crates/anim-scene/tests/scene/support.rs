use std::path::{Path, PathBuf};

use anim_math::Vec3;
use anim_particles::SnapshotParticle;
use anim_scene::export::{Conversion, Converted};
use anim_scene::{Diagnostic, Document, Player, Scene};
use anim_skeleton::Model;
use serde_json::{Value, json};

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
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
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

/// One pixel of that colour, as PNG.
pub(crate) fn png([red, green, blue]: [u8; 3]) -> Vec<u8> {
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, 1, 1);
    encoder.set_color(png::ColorType::Rgb);
    encoder.write_header().unwrap().write_image_data(&[red, green, blue]).unwrap();
    file
}

/// A glTF document with one triangle as mesh 0, whose accessors are `lists`, and its buffer, `data.bin`.
pub(crate) fn gltf(lists: &[(&str, &[f32])]) -> (Value, Vec<u8>) {
    let triangle: (&str, &[f32]) = ("VEC3", &[0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0]);
    let mut bytes = Vec::new();
    let mut accessors = Vec::new();
    for (shape, numbers) in [&triangle].into_iter().chain(lists) {
        let count = numbers.len() / shape.strip_prefix("VEC").map_or(1, |width| width.parse().unwrap());
        accessors.push(
            json!({ "bufferView": 0, "byteOffset": bytes.len(), "componentType": 5126, "type": shape, "count": count }),
        );
        bytes.extend(numbers.iter().flat_map(|number| number.to_le_bytes()));
    }
    let document = json!({
        "asset": { "version": "2.0" },
        "nodes": [{ "name": "a", "mesh": 0 }],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 } }] }],
        "accessors": accessors,
        "bufferViews": [{ "buffer": 0, "byteLength": bytes.len() }],
        "buffers": [{ "uri": "data.bin", "byteLength": bytes.len() }],
    });
    (document, bytes)
}

impl Folder {
    /// The scene of a bare `model.gltf`.
    pub(crate) fn gltf(&self, (document, bytes): &(Value, Vec<u8>)) -> Scene {
        self.write("data.bin", bytes);
        Scene::open(self.write("model.gltf", document.to_string())).unwrap()
    }

    /// Converts `scene` to `out.glb`, and reads that.
    pub(crate) fn glb(&self, scene: &Scene, conversion: &Conversion) -> (Model, Converted) {
        let converted = conversion.write(scene, &self.path("out.glb")).unwrap();
        let bytes = std::fs::read(self.path("out.glb")).unwrap();
        (Model::from_gltf(&bytes, |_| Err(std::io::ErrorKind::NotFound.into())).unwrap(), converted)
    }
}
