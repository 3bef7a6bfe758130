//! The time from a move of the pointer to a finished frame that shows the edit, in a window of 1280 by 720. It drags a key
//! in a scene of 200 curves of 200 keys, and turns a joint of a figure. `ANIMATOR_FIGURE` may name the figure's file.

use std::fmt::Write;
use std::time::Duration;

use anim_editor::{App, Options};
use anim_math::Random;
use anim_raster::Size;
use anim_scene::edit::Editor;
use criterion::Criterion;
use egui::{Event, Key, Modifiers, PointerButton, Pos2, RawInput, Rect, pos2};

/// Where the interface has the first node's row, a figure's seventh joint, "Show all", a place among the curves, and the
/// outer ring of a gizmo in the middle of the picture.
const FIRST_NODE: Pos2 = pos2(28.0, 145.0);
const JOINT: Pos2 = pos2(75.0, 292.0);
const SHOW_ALL: Pos2 = pos2(36.0, 507.0);
const CURVES: Pos2 = pos2(480.0, 520.0);
const RING: Pos2 = pos2(495.0, 225.0);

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

fn button(pos: Pos2, pressed: bool) -> Event {
    Event::PointerButton { pos, button: PointerButton::Primary, pressed, modifiers: Modifiers::NONE }
}

fn click(at: Pos2) -> Vec<Event> {
    vec![Event::PointerMoved(at), button(at, true), button(at, false)]
}

fn key(key: Key, modifiers: Modifiers) -> Vec<Event> {
    vec![Event::Key { key, physical_key: None, pressed: true, repeat: false, modifiers }]
}

struct Window {
    app: App,
    /// Where the pointer went down.
    held: Pos2,
    moves: u8,
}

impl Window {
    /// With the first node selected, and a new key held.
    fn holding_a_key(shows_all: bool) -> Self {
        let editor = Editor::from_text("many.toml", &scene()).expect("the scene is sound");
        let all = if shows_all { click(SHOW_ALL) } else { Vec::new() };
        Self::after(editor, [key(Key::D, Modifiers::SHIFT), click(FIRST_NODE), all].concat(), CURVES)
    }

    /// With a joint in the middle of the picture, and its gizmo held.
    fn holding_a_joint() -> Self {
        let own = concat!(env!("CARGO_MANIFEST_DIR"), "/../examples/stride.bvh");
        let file = toml_edit::Value::from(std::env::var("ANIMATOR_FIGURE").as_deref().unwrap_or(own));
        let text = format!("format = 1\nduration = 4\nfigure.it = {{ file = {file}, scale = 0.01 }}");
        let editor = Editor::from_text("figure.toml", &text).expect("the figure opens");
        let keys = [Key::Period, Key::R].map(|own| key(own, Modifiers::NONE)).concat();
        Self::after(editor, [click(FIRST_NODE), click(JOINT), keys].concat(), RING)
    }

    fn after(editor: Editor, events: Vec<Event>, held: Pos2) -> Self {
        let mut window = Self { app: App::new(editor, Options::default()), held, moves: 0 };
        let start = [Key::E, Key::Home].map(|own| key(own, Modifiers::NONE)).concat();
        for event in [start, events, vec![Event::PointerMoved(held), button(held, true)]].concat() {
            window.frame(Some(event));
            let next = window.frame(None);
            window.finish_picture(next);
        }
        window
    }

    /// Says when the next frame is due.
    fn drag(&mut self) -> Duration {
        let version = self.app.editor().version();
        self.moves = (self.moves + 1) % 40;
        let next = self.frame(Some(Event::PointerMoved(self.held + egui::vec2(0.0, 10.0 + f32::from(self.moves)))));
        assert_ne!(self.app.editor().version(), version, "the pointer holds nothing");
        next
    }

    /// Says when the next is due.
    fn frame(&mut self, event: Option<Event>) -> Duration {
        let screen_rect = Some(Rect::from_min_max(Pos2::ZERO, pos2(1280.0, 720.0)));
        let input = RawInput { events: event.into_iter().collect(), screen_rect, ..RawInput::default() };
        self.app.frame(input, Size::clamped(1280, 720)).next_after
    }

    /// Waits, as the real window does, until the `next` frame is due or the drawing thread wakes it.
    fn finish_picture(&mut self, mut next: Duration) {
        let thread = std::thread::current();
        self.app.context().set_request_repaint_callback(move |_| {
            if std::thread::current().id() != thread.id() {
                thread.unpark();
            }
        });
        while self.app.is_drawing() {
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
            criterion.bench_function(&format!("drag/{shown}/{what}"), |bencher| {
                let window = window.get_or_insert_with(|| Window::holding_a_key(shows_all));
                bencher.iter(|| {
                    let next = window.drag();
                    waits.then(|| window.finish_picture(next))
                });
            });
        }
    }
    let mut window = None;
    criterion.bench_function("drag/joint and picture", |bencher| {
        let window = window.get_or_insert_with(Window::holding_a_joint);
        bencher.iter(|| {
            let next = window.drag();
            window.finish_picture(next);
        });
    });
    // Each move of a drag finds its place in the text. These two show why that is not done by a full parse.
    let text = scene();
    criterion.bench_function("places/scanner", |bencher| bencher.iter(|| anim_document::edits::entries(&text)));
    criterion.bench_function("places/toml_edit", |bencher| bencher.iter(|| toml_edit::Document::parse(text.as_str())));
    criterion.final_summary();
}
