//! From a film file to a film.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anim_document::{FileName, Item, check_format};
use anim_raster::Size;

use super::title::Title;
use super::{Film, Shot};
use crate::{Cache, Document, Player, Result, Scene};
use anim_model::assets::read_font;
use anim_model::property::Reader;
use anim_model::tables::film as table;
use anim_model::tables::render::Sound;
use anim_model::tables::settings::MOST_FRAMES;

const MOST_SHOTS: usize = 1000;

/// A title card's default length, in seconds.
const USUAL_CARD: f64 = 2.0;

impl Film {
    /// Checks a [film file](Document::is_film) and its scenes. Each shot reads what is valid of its scene's bake,
    /// which is beside the scene or, if there is a `cache`, in a folder under that.
    pub fn compile(document: &Document, cache: Option<&Path>) -> Result<Self> {
        let root = &document.root;
        let mut reader = Reader::of(document, Default::default());
        check_format(root)?;
        let settings: table::Film = reader.table_with(root, "", &["format", "shot", "sound"])?;
        let font = read_font(settings.font.as_ref())?;
        let sound = Sound::of(root, &mut reader)?;
        let listed = root.get("shot").ok_or_else(|| root.origin.error("a film needs a `[[shot]]`"))?;
        let items = listed.list("shot", "a list of tables, each headed `[[shot]]`")?;
        if !(1..=MOST_SHOTS).contains(&items.len()) {
            return Err(listed.origin.error(format!("a film needs at least 1 shot, and has a limit of {MOST_SHOTS}")));
        }

        // The end of the film so far, and how much of that only its last shot is in.
        let mut shots = Vec::<Shot>::new();
        let mut end = 0.0;
        let mut room = 0.0;
        for (index, item) in items.iter().enumerate() {
            let table: table::Shot = reader.table(item, &format!("shot.{index}"))?;
            let mut shot =
                Shot::read(&table, item, document, |file| bake_folder(&table, file, &document.folder, cache))?;
            if let Some(dissolve) = item.get("dissolve").filter(|_| index == 0 && table.dissolve > 0.0) {
                return Err(dissolve
                    .origin
                    .error("the first shot has none to dissolve from")
                    .with_help("give it a `fade_in`"));
            }
            for (key, seconds, most) in [
                ("dissolve", table.dissolve, shot.length.min(room)),
                ("fade_in", table.fade_in, shot.length),
                ("fade_out", table.fade_out, shot.length),
            ] {
                if seconds > most + 1e-6 {
                    return Err(item
                        .get(key)
                        .unwrap_or(item)
                        .origin
                        .error(format!("`{key}` is {seconds} s, but there is room for only {most:.3} s")));
                }
            }
            reader.warnings.extend(shot.player.iter().flat_map(|player| player.scene().warnings()).cloned());
            if let Some(file) = table.scene.as_ref().filter(|_| sound.is_none() && shot.has_sound()) {
                reader.warnings.push(
                    file.origin
                        .warning("this scene's sound is left out")
                        .with_help("a film has one `[sound]` of its own"),
                );
            }
            (shot.start, shot.title) = (end - table.dissolve, Title::of(&table, &font, &mut reader.warnings));
            end = shot.start + shot.length;
            room = shot.length - table.dissolve;
            shots.push(shot);
        }
        if end * settings.fps > MOST_FRAMES {
            return Err(listed.origin.error(format!("the film is past the limit of {MOST_FRAMES} frames")));
        }
        let size = Size::clamped(settings.size[0], settings.size[1]);
        // Scenes count by their tables, and not by their bytes.
        let scenes: BTreeSet<&PathBuf> = shots.iter().filter_map(|shot| shot.file.as_ref()).collect();
        reader.files.retain(|file| !scenes.contains(file));
        Ok(Self {
            tables: document.digest(),
            inputs: reader.inputs(document),
            shots,
            fps: settings.fps,
            size,
            noun: "film",
            is_transparent: false,
            sound,
            warnings: reader.warnings,
            comparison: None,
        })
    }
}

impl Shot {
    /// All but its start and its title. `item` is what `table` was read from.
    fn read(table: &table::Shot, item: &Item, film: &Document, bake_folder: impl Fn(&Path) -> PathBuf) -> Result<Self> {
        let error = |key: &str, message: String| item.get(key).unwrap_or(item).origin.error(message);
        let shot =
            Self { background: table.background, fade_in: table.fade_in, fade_out: table.fade_out, ..Self::default() };
        let Some(file) = &table.scene else {
            return match ["from", "to", "camera", "set"].into_iter().find(|key| item.get(key).is_some()) {
                Some(key) => Err(error(key, format!("`{key}` needs a `scene`"))),
                None => Ok(Self { length: table.duration.unwrap_or(USUAL_CARD), ..shot }),
            };
        };
        let scene = open(file, table, film).map_err(|error| error.at(&file.origin))?;
        let (key, to) = match (table.to, table.duration) {
            (Some(_), Some(_)) => {
                return Err(error("duration", "a shot takes `to` or `duration`, but not both".to_owned()));
            }
            (_, Some(duration)) => ("duration", table.from + duration),
            (to, _) => ("to", to.unwrap_or(scene.duration())),
        };
        let to = scene.checked_time(to).map_err(|refusal| error(key, refusal.message().to_owned()))?;
        if table.from >= to {
            return Err(error(
                "from",
                format!("the shot starts at {} s, which is not before its end at {to} s", table.from),
            ));
        }
        let camera = table.camera.as_ref().map(|name| scene.picture().cameras.named(name).cloned()).transpose()?;
        let bake = bake_folder(&file.path);
        let player = Player::with_cache(scene, &Cache::read_only(&bake))?;
        Ok(Self {
            player: Some(player),
            file: Some(file.path.clone()),
            bake: Some(bake),
            from: table.from,
            length: to - table.from,
            camera,
            ..shot
        })
    }

    fn has_sound(&self) -> bool {
        self.player.as_ref().is_some_and(|player| player.scene().picture().sound.is_some())
    }
}

fn open(file: &FileName, table: &table::Shot, film: &Document) -> Result<Scene> {
    let mut document = Document::open(&file.path)?;
    document.allowed_folders.clone_from(&film.allowed_folders);
    if document.is_film() {
        return Err(file.origin.error("a shot is of a scene, but this is a film"));
    }
    table.set.iter().flatten().try_for_each(|setting| document.set_from(&setting.text, &setting.origin))?;
    Scene::compile(&document)
}

/// A bake drops what is not its own scene's, so each scene has a folder, and so has each way of changing it with `set`.
fn bake_folder(table: &table::Shot, scene: &Path, film_folder: &Path, cache: Option<&Path>) -> PathBuf {
    let name = scene.strip_prefix(film_folder).unwrap_or(scene).to_string_lossy().replace('\\', "/");
    let settings = table.set.iter().flatten().map(|setting| setting.text.as_str());
    let identity: Vec<&str> = [name.as_str()].into_iter().chain(settings).collect();
    let own = format!("shot-{:016x}", anim_math::hash_bytes(identity.join("\0").as_bytes()));
    match cache {
        Some(cache) => cache.join(own),
        None if identity.len() > 1 => Cache::folder_for(scene).join(own),
        None => Cache::folder_for(scene),
    }
}
