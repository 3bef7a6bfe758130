//! Keys and clicks that come while an edit is being compiled. What they mean rests on the scene and the selection that the
//! edit will leave, so they wait their turn. The pointer's moves and the wheel do not, unless they come after those.

use std::collections::VecDeque;

use egui::{Event, Key, PointerButton};

#[derive(Default)]
pub(super) struct Typeahead {
    events: VecDeque<Event>,
}

impl Typeahead {
    pub(super) fn is_empty(&self) -> bool {
        self.events.is_empty()
    }

    /// Takes `new` events, and gives those for this frame. Each frame begins at most one thing, and none while the scene
    /// `is_behind`.
    pub(super) fn pass(&mut self, new: Vec<Event>, is_behind: bool) -> Vec<Event> {
        let mut is_repeat = false;
        for event in new {
            // A key that is held down must not go on acting long after it is let go.
            is_repeat = match event {
                Event::Key { key, pressed: true, .. } => self.holds_down(key),
                Event::Text(_) => is_repeat,
                _ => false,
            };
            self.events.extend((!is_repeat).then_some(event));
        }
        let mut beginnings = self.events.iter().enumerate().filter(|own| begins_something(own.1));
        let count = beginnings.nth(usize::from(!is_behind)).map_or(self.events.len(), |own| own.0);
        self.events.drain(..count).collect()
    }

    fn holds_down(&self, wanted: Key) -> bool {
        let state = |event: &Event| match *event {
            Event::Key { key, pressed, .. } if key == wanted => Some(pressed),
            _ => None,
        };
        self.events.iter().rev().find_map(state) == Some(true)
    }
}

/// The middle button only moves a view.
fn begins_something(event: &Event) -> bool {
    match event {
        Event::Key { pressed, .. } => *pressed,
        Event::PointerButton { button, pressed, .. } => *pressed && *button != PointerButton::Middle,
        _ => matches!(event, Event::Copy | Event::Cut | Event::Paste(_)),
    }
}
