//! Undo and redo. A step keeps only the bytes that it changed, so there is no limit on their number.

#[derive(Debug, Default)]
pub(super) struct History {
    /// The text before the step that is under way.
    open: Option<String>,
    steps: Vec<Step>,
    /// How many of them are in the text.
    done: usize,
}

#[derive(Clone, Debug)]
struct Step {
    start: usize,
    old: String,
    new: String,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Way {
    Back,
    On,
}

impl History {
    /// Notes that the text has changed from `before`.
    pub(super) fn begin(&mut self, before: String) {
        self.open.get_or_insert(before);
    }

    pub(super) fn seal(&mut self, new: &str) {
        let Some(old) = self.open.take().filter(|old| old != new) else { return };
        let start = old.floor_char_boundary(old.bytes().zip(new.bytes()).take_while(|(old, new)| old == new).count());
        let tail = old[start..].chars().rev().zip(new[start..].chars().rev()).take_while(|(old, new)| old == new);
        let tail: usize = tail.map(|(letter, _)| letter.len_utf8()).sum();
        self.steps.truncate(self.done);
        self.steps.push(Step {
            start,
            old: old[start..old.len() - tail].to_owned(),
            new: new[start..new.len() - tail].to_owned(),
        });
        self.done += 1;
    }

    /// Backwards, and forwards.
    pub(super) fn has_steps(&self) -> (bool, bool) {
        (self.done > 0 || self.open.is_some(), self.done < self.steps.len() && self.open.is_none())
    }

    /// What `text` would be after a step.
    pub(super) fn peek(&self, way: Way, text: &str) -> Option<String> {
        let (start, from, to) = match way {
            Way::Back => self.steps[..self.done].last().map(|step| (step.start, &step.new, &step.old))?,
            Way::On => self.steps.get(self.done).map(|step| (step.start, &step.old, &step.new))?,
        };
        Some([&text[..start], to, &text[start + from.len()..]].concat())
    }

    /// The history of a sealed `text`, had every version of it gone through `rewrite`.
    pub(super) fn rewritten(&self, text: &str, rewrite: impl Fn(&str) -> String) -> Self {
        let mut old = Self { open: None, steps: self.steps.clone(), done: self.done };
        let mut new = Self::default();
        let mut text = text.to_owned();
        while let Some(earlier) = old.peek(Way::Back, &text) {
            text = earlier;
            old.done -= 1;
        }
        let mut done = 0;
        while let Some(later) = old.peek(Way::On, &text) {
            new.begin(rewrite(&text));
            new.seal(&rewrite(&later));
            text = later;
            old.done += 1;
            done = if old.done <= self.done { new.done } else { done };
        }
        Self { done, ..new }
    }

    /// Takes the step that [`History::peek`] showed.
    pub(super) fn step(&mut self, way: Way) {
        self.done = if matches!(way, Way::Back) { self.done - 1 } else { self.done + 1 };
    }
}
