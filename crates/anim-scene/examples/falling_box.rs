//! A scene from text: one value is overridden, a number is read through time, and the whole is written as a GIF.

use std::ops::ControlFlow;

use anim_raster::Size;
use anim_scene::export::{Format, Movie};
use anim_scene::{Document, Film, Player, Scene};

const TEXT: &str = r#"
format = 1
duration = 1

[node.box]
shape = { kind = "box", size = [0.5, 0.5, 0.5] }

[curve."node.box.position.y"]
kind = "catmull-rom"
keys = [[0, 2], [0.6, 0.25], [0.8, 0.5], [1, 0.25]]
"#;

fn main() -> anim_scene::Result<()> {
    // The path names the text in messages, and is where any files that it names are looked for.
    let mut document = Document::parse("falling_box.toml", TEXT)?;
    document.set("fps=20")?;
    let scene = Scene::compile(&document)?;

    let height = scene.property("node.box.position.y")?;
    for time in [0.0, 0.3, 0.6, 0.8, 1.0] {
        println!("{time:.1} s: the box is {:.2} m up", scene.at(time)?.number(height));
    }

    // The scene has no camera or light, so it has the usual ones.
    let mut film = Film::from(Player::new(scene));
    let mut movie = Movie::new(&film, Format::Gif);
    movie.size = Size::clamped(320, 180);
    let path = std::env::temp_dir().join("falling_box.gif");
    movie.write(&mut film, &path, |_| ControlFlow::Continue(()))?;
    println!("wrote {} frames to {}", film.frames(), path.display());
    Ok(())
}
