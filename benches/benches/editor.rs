//! The time from a move of the pointer, which drags a key, to a finished frame that shows the edit. The scene has 200
//! curves of 200 keys, and the window is 1280 by 720.

use std::fmt::Write;
use std::time::Duration;

use anim_editor::{App, Options};
use anim_math::Random;
use anim_raster::Size;
use anim_scene::edit::Editor;
use criterion::Criterion;
use egui::{Event, Key, Modifiers, PointerButton, Pos2, RawInput, Rect, pos2};

/// Where the interface has the first node's row, "Show all", and a place among the curves.
const FIRST_NODE: Pos2 = pos2(28.0, 161.0);
const SHOW_ALL: Pos2 = pos2(40.0, 475.0);
const CURVES: Pos2 = pos2(480.0, 470.0);

/// Fifty boxes, each with four curves.
fn scene() -> String {
    let mut text = "format = 1\nduration = 20\n".to_owned();
    let mut random = Random::new(1);
    for node in 0..50 {
        let _ = writeln!(text, "[node.n{node}]\nshape = {{ kind = 'box', size = [0.2, 0.2, 0.2] }}");
        for number in ["position.x", "position.y", "position.z", "rotation.y"] {
            let mut value = 0.0;
            let mut next = |key: u32| {
                value = 0.95 * value + random.between(-0.5, 0.5);
                format!("  [{}, {value:.3}],\n", f64::from(key) / 10.0)
            };
            let _ = writeln!(
                text,
                "[curve.'node.n{node}.{number}']\nkind = 'catmull-rom'\nkeys = [\n{}]",
                (0..200).map(&mut next).collect::<String>()
            );
        }
    }
    text
}

struct Window(App);

impl Window {
    /// With the first node selected, and a new key held.
    fn holding_a_key(shows_all: bool) -> Self {
        let mut window =
            Self(App::new(Editor::from_text("many.toml", &scene()).expect("the scene is sound"), Options::default()));
        let press = |pos, pressed| Event::PointerButton {
            pos,
            button: PointerButton::Primary,
            pressed,
            modifiers: Modifiers::NONE,
        };
        let key =
            |key| Event::Key { key, physical_key: None, pressed: true, repeat: false, modifiers: Modifiers::NONE };
        let clicks = [FIRST_NODE]
            .into_iter()
            .chain(shows_all.then_some(SHOW_ALL))
            .flat_map(|at| [Event::PointerMoved(at), press(at, true), press(at, false)]);
        for event in [key(Key::E), key(Key::Home)]
            .into_iter()
            .chain(clicks)
            .chain([Event::PointerMoved(CURVES), press(CURVES, true)])
        {
            let next = window.frame(Some(event));
            window.finish_picture(next);
        }
        window
    }

    /// Says when the next is due.
    fn frame(&mut self, event: Option<Event>) -> Duration {
        let screen_rect = Some(Rect::from_min_max(Pos2::ZERO, pos2(1280.0, 720.0)));
        let input = RawInput { events: event.into_iter().collect(), screen_rect, ..RawInput::default() };
        self.0.frame(input, Size::clamped(1280, 720)).next_after
    }

    /// Waits, as the real window does, until the `next` frame is due or the drawing thread wakes it.
    fn finish_picture(&mut self, mut next: Duration) {
        let thread = std::thread::current();
        self.0.context().set_request_repaint_callback(move |_| {
            if std::thread::current().id() != thread.id() {
                thread.unpark();
            }
        });
        while self.0.is_drawing() {
            std::thread::park_timeout(next.min(Duration::from_millis(20)));
            next = self.frame(None);
        }
    }
}

fn main() {
    let mut criterion = Criterion::default().sample_size(20).configure_from_args();
    for (shown, shows_all) in [("4 shown", false), ("200 shown", true)] {
        for (what, waits) in [("curves", false), ("curves and picture", true)] {
            let mut window = None;
            let mut moves = 0u8;
            criterion.bench_function(&format!("drag/{shown}/{what}"), |bencher| {
                let window = window.get_or_insert_with(|| Window::holding_a_key(shows_all));
                bencher.iter(|| {
                    let version = window.0.editor().version();
                    moves = (moves + 1) % 40;
                    let next =
                        window.frame(Some(Event::PointerMoved(CURVES + egui::vec2(0.0, 10.0 + f32::from(moves)))));
                    assert_ne!(window.0.editor().version(), version, "the pointer holds no key");
                    if waits {
                        window.finish_picture(next);
                    }
                });
            });
        }
    }
    // Each move of a drag finds its place in the text. These two show why that is not done by a full parse.
    let text = scene();
    criterion.bench_function("places/scanner", |bencher| bencher.iter(|| anim_document::edits::entries(&text)));
    criterion.bench_function("places/toml_edit", |bencher| bencher.iter(|| toml_edit::Document::parse(text.as_str())));
    criterion.final_summary();
}
