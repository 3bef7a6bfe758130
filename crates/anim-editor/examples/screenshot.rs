//! The editor with no window: a key is pressed, and what would be on the screen is written as a PNG file.

use std::time::Duration;

use anim_editor::egui::{Event, Key, Modifiers, Pos2, RawInput, Rect, pos2};
use anim_editor::{App, Frame, Options};
use anim_raster::Size;
use anim_scene::edit::Editor;
use anim_scene::export::Still;

const SCENE: &str = "format = 1\nduration = 2\n[node.ring]\nshape = { kind = 'torus', radius = 1, tube = 0.3 }\n";

/// What a window does for each frame: it hands over its events and its size, and gets pixels back.
fn show(app: &mut App, events: Vec<Event>) -> Frame {
    let screen_rect = Some(Rect::from_min_max(Pos2::ZERO, pos2(960.0, 600.0)));
    app.frame(RawInput { events, screen_rect, ..RawInput::default() }, Size::clamped(960, 600))
}

fn press(key: Key) -> Event {
    Event::Key { key, physical_key: None, pressed: true, repeat: false, modifiers: Modifiers::NONE }
}

fn main() -> anim_scene::Result<()> {
    let mut app = App::new(Editor::from_text("ring.toml", SCENE)?, Options::default());
    // E brings up the panels, which take their places in the frame after.
    show(&mut app, vec![press(Key::E)]);
    let mut frame = show(&mut app, Vec::new());

    // The scene is drawn on another thread.
    while app.is_drawing() {
        std::thread::sleep(Duration::from_millis(10));
        frame = show(&mut app, Vec::new());
    }

    let path = std::env::temp_dir().join("editor_screenshot.png");
    Still::Png.write(&frame.image, &path)?;
    println!("wrote the window \"{}\" to {}", frame.title, path.display());
    Ok(())
}
