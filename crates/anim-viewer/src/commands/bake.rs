//! `bake`.

use std::path::Path;

use anim_scene::{Cache, Player};

use super::Opened;
use crate::arguments::Options;
use crate::failure::{Outcome, say};
use crate::progress;

pub(super) fn bake(file: &Path, options: &Options) -> Outcome {
    let opened = Opened::at(file, options)?;
    let bar = progress::bar("baking", 1000);
    let on_progress = |share: f64| bar.set_position((share * 1000.0) as u64);
    let (is_simulated, baked, place) = match opened {
        Opened::Scene(scene) => {
            let is_simulated = scene.is_simulated();
            let folder = options.cache_folder(file);
            let mut player = Player::with_cache(scene, &Cache::writable(&folder, options.cache_size))?;
            (is_simulated, player.bake(on_progress)?, folder.display().to_string())
        }
        Opened::Film(mut film) => {
            let is_simulated = film.shots().filter_map(|shot| shot.scene).any(|scene| scene.is_simulated());
            let place = options.cache.as_ref().map_or("each scene's cache".to_owned(), |own| own.display().to_string());
            (is_simulated, film.bake(options.cache_size, on_progress)?, place)
        }
    };
    drop(bar);
    say(match baked.size {
        _ if !is_simulated => "the scene simulates nothing, so there is nothing to bake".to_owned(),
        0 => "warning: nothing fits in the cache; raise `--cache-size`".to_owned(),
        size => {
            let thinned = if baked.is_thinned { "; some frames are left out, to fit `--cache-size`" } else { "" };
            format!("baked to {place} ({:.1} MB){thinned}", size as f64 / 1e6)
        }
    });
    Ok(())
}
