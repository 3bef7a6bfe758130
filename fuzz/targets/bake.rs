//! A bake with one file changed still plays. If the change is damage, which leaves the checksum wrong, it also gives
//! the right particles.

#![no_main]

use std::fs;
use std::path::PathBuf;
use std::sync::LazyLock;

use anim_particles::Snapshot;
use anim_scene::{Cache, Document, Player, Scene};
use xxhash_rust::xxh3::xxh3_128;

const SCENE: &str = r#"
    format = 1
    duration = 0.1
    particles.p = { radius = 0.05, collide = true, rolling_friction = 0.1, lifetime = 0.06 }
    emitter.e = { particles = "p", rate = 100, speed = 1, spread = 30 }
    strand.s = { segments = 3 }
"#;

/// The first line of a file, and then its checksum.
const HEADER: usize = "animator bake 2\n".len();
const CHECKSUM: usize = 16;

struct Bake {
    folder: tempfile::TempDir,
    scene: Scene,
    files: Vec<(PathBuf, Vec<u8>)>,
}

impl Bake {
    fn play(&self) -> anim_scene::Result<Vec<Vec<Snapshot>>> {
        let mut player = Player::with_cache(self.scene.clone(), &Cache::read_only(self.folder.path()))?;
        [0.095, 0.0, 1.0 / 30.0, 0.05].into_iter().map(|time| player.all_particles(time)).collect()
    }
}

static BAKE: LazyLock<(Bake, Vec<Vec<Snapshot>>)> = LazyLock::new(|| {
    let (folder, scene) =
        (tempfile::tempdir().unwrap(), Scene::compile(&Document::parse("a.toml", SCENE).unwrap()).unwrap());
    Player::with_cache(scene.clone(), &Cache::writable(folder.path(), 1 << 30)).unwrap().bake(|_| ()).unwrap();
    let mut paths: Vec<_> = fs::read_dir(folder.path()).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| path.extension().is_some_and(|own| own == "frame" || own == "checkpoint"));
    paths.sort();
    let bake =
        Bake { files: paths.into_iter().map(|path| (path.clone(), fs::read(path).unwrap())).collect(), folder, scene };
    let right = bake.play().unwrap();
    (bake, right)
});

fn patched(mut bytes: Vec<u8>, length: Option<u16>, patches: &[(u16, u8)]) -> Vec<u8> {
    bytes.resize(length.map_or(bytes.len(), usize::from).max(1), 0);
    let count = bytes.len();
    patches.iter().for_each(|&(place, byte)| bytes[usize::from(place) % count] = byte);
    bytes
}

libfuzzer_sys::fuzz_target!(|change: (u8, bool, Option<u16>, Vec<(u16, u8)>)| {
    let ((bake, right), (file, is_forged, length, patches)) = (&*BAKE, change);
    let (path, whole) = &bake.files[usize::from(file) % bake.files.len()];
    let changed = if is_forged {
        let contents = patched(zstd::decode_all(&whole[HEADER + CHECKSUM..]).unwrap(), length, &patches);
        let compressed = zstd::bulk::compress(&contents, 1).unwrap();
        let checksum = xxh3_128(&[path.file_name().unwrap().as_encoded_bytes(), &compressed].concat());
        [&whole[..HEADER], &checksum.to_le_bytes(), &compressed].concat()
    } else {
        patched(whole.clone(), length, &patches)
    };
    fs::write(path, changed).unwrap();
    let played = bake.play();
    fs::write(path, whole).unwrap();
    assert!(is_forged || played.is_ok_and(|played| played == *right));
});
