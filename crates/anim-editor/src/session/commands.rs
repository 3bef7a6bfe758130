//! Carrying commands out without keeping the interface waiting.
//!
//! Most are over at once. One that has the whole text compiled is waited for only briefly, and then joins a [`Backlog`], with
//! whatever is asked after it. One that is known to be slow is [`Pending`], and lets other edits pass it.

use std::collections::{BTreeSet, VecDeque};
use std::time::Duration;

use anim_scene::edit::{Command, Edit, Template};
use anim_scene::{Cause, Diagnostic};

use super::{Revision, Session};
use crate::errand::Errand;
use crate::outline::outline;

/// A wait that is shorter than this is not seen.
const PATIENCE: Duration = Duration::from_millis(40);

const BUSY: &str = "Wait for the last command to end.";

/// A command that another thread is working out.
pub(super) struct Pending {
    command: Command,
    from: Revision,
    errand: Errand<Result<Edit, Diagnostic>>,
}

pub(crate) struct Backlog {
    /// How long the interface waits for a text to be compiled.
    pub(crate) patience: Duration,
    compiling: Option<(Job, Errand<Result<Edit, Diagnostic>>)>,
    /// It is empty unless something is being compiled.
    waiting: VecDeque<Job>,
}

impl Default for Backlog {
    fn default() -> Self {
        Self { patience: PATIENCE, compiling: None, waiting: VecDeque::new() }
    }
}

impl Backlog {
    /// Whether `command` writes a list or a table whole, which a step that has ended is yet to change.
    fn has_earlier_list(&self, command: &Command) -> bool {
        let Command::Set { path, value } = command else { return false };
        let jobs = self.compiling.iter().map(|own| &own.0).chain(&self.waiting);
        let mut sealed = jobs.rev().skip_while(|job| !matches!(job, Job::Seal));
        value.starts_with(['[', '{'])
            && sealed.any(|job| matches!(job, Job::Command(Command::Set { path: own, .. }, _) if own == path))
    }

    pub(super) fn clear(&mut self) {
        self.compiling = None;
        self.waiting.clear();
    }
}

enum Job {
    /// With the [choices](Session::choices) that had been made when it was asked for.
    Command(Command, u64),
    Undo,
    Redo,
    Seal,
}

impl Session {
    /// Returns false, and shows why, if it is known to have failed.
    pub(crate) fn apply(&mut self, command: &Command) -> bool {
        if self.is_behind() && (rests_on_keys(command) || self.backlog.has_earlier_list(command)) {
            self.message = Some(BUSY.to_owned());
            return false;
        }
        self.submit(Job::Command(command.clone(), self.choices))
    }

    /// The same for a change to a curve's keys that the caller must see at once.
    pub(crate) fn apply_now(&mut self, command: &Command) -> Result<(), Diagnostic> {
        if self.is_behind() {
            return Err(Diagnostic::new(Cause::Input, BUSY));
        }
        self.editor.apply(command).map(drop)
    }

    pub(crate) fn undo(&mut self) {
        self.submit(Job::Undo);
    }

    pub(crate) fn redo(&mut self) {
        self.submit(Job::Redo);
    }

    /// Ends the step that is under way.
    pub(crate) fn seal(&mut self) {
        self.submit(Job::Seal);
    }

    /// Whether the scene does not yet show all the commands that have been applied.
    pub(crate) fn is_behind(&self) -> bool {
        self.backlog.compiling.is_some()
    }

    /// Takes what has been compiled, and goes on with what waits for that.
    pub(crate) fn go_on(&mut self) {
        self.go_on_within(Duration::ZERO);
    }

    /// Waits until it is not behind, as before a save.
    pub(crate) fn catch_up(&mut self) {
        while self.is_behind() {
            self.go_on_within(Duration::MAX);
        }
    }

    fn submit(&mut self, job: Job) -> bool {
        if !self.is_behind() {
            return self.begin(job, self.backlog.patience);
        }
        self.backlog.waiting.pop_back_if(|last| match (&*last, &job) {
            (Job::Command(old, _), Job::Command(new, _)) => supersedes(new, old),
            (last, job) => matches!((last, job), (Job::Seal, Job::Seal)),
        });
        self.backlog.waiting.push_back(job);
        true
    }

    fn begin(&mut self, job: Job, patience: Duration) -> bool {
        let edit = match &job {
            Job::Command(command, _) => Some(self.editor.draft(command)),
            Job::Undo => self.editor.draft_undo().map(Ok),
            Job::Redo => self.editor.draft_redo().map(Ok),
            Job::Seal => {
                self.editor.seal();
                None
            }
        };
        match edit {
            Some(Ok(edit)) if edit.needs_compiling() => {
                let errand = Errand::start(&self.waker, || edit.compiled());
                if let Some(edit) = errand.finished_within(patience) {
                    return self.finish(&job, edit);
                }
                self.backlog.compiling = Some((job, errand));
                true
            }
            edit => edit.is_none_or(|edit| self.finish(&job, edit)),
        }
    }

    fn go_on_within(&mut self, patience: Duration) {
        let Some((job, errand)) = self.backlog.compiling.take() else { return };
        match errand.finished_within(patience) {
            Some(edit) => _ = self.finish(&job, edit),
            // An endless wait ends empty only if the thread has died.
            None if patience == Duration::MAX => {}
            None => return self.backlog.compiling = Some((job, errand)),
        }
        while !self.is_behind()
            && let Some(job) = self.backlog.waiting.pop_front()
        {
            self.begin(job, Duration::ZERO);
        }
    }

    /// Applies a command that may be slow, without waiting for it.
    pub(crate) fn start(&mut self, command: Command) {
        if self.pending.is_some() {
            return self.message = Some("Wait for the last command, or cancel it.".to_owned());
        }
        let editor = self.editor.detached();
        let own = command.clone();
        let errand = Errand::start(&self.waker, move || editor.prepare(&own));
        self.pending = Some(Pending { command, from: self.revision(), errand });
    }

    pub(crate) fn is_working(&self) -> bool {
        self.pending.is_some()
    }

    pub(crate) fn cancel(&mut self) {
        self.pending = None;
    }

    /// Takes a slow command's result as a step of its own. If the scene has changed meanwhile, it starts again.
    pub(crate) fn collect(&mut self) {
        let ready = self.pending.as_ref().filter(|_| !self.is_behind());
        let Some(edit) = ready.and_then(|pending| pending.errand.finished()) else { return };
        match self.pending.take() {
            Some(Pending { command, from, .. }) if from != self.revision() => self.start(command),
            Some(Pending { command, .. }) => {
                self.editor.seal();
                self.finish(&Job::Command(command, self.choices), edit);
                self.editor.seal();
            }
            None => {}
        }
    }

    /// What a command adds is selected, unless something else has been since.
    fn finish(&mut self, job: &Job, edit: Result<Edit, Diagnostic>) -> bool {
        let adding = match job {
            Job::Command(_, choices) if *choices != self.choices => None,
            Job::Command(Command::Add { template, .. }, _) => Some(Some(*template)),
            Job::Command(Command::Import { .. } | Command::Paste { .. }, _) => Some(None),
            _ => None,
        };
        let before = adding.map(|_| outline(&self.editor).into_iter().map(|item| item.table).collect());
        let outcome = edit.and_then(|edit| self.editor.commit(edit));
        let Some(warning) = self.report(outcome) else { return false };
        self.message = warning.map(|warning| warning.to_string());
        before.inspect(|before| self.choose_new(before, adding.flatten()));
        true
    }

    /// Selects the chief of the tables that were not there `before`.
    fn choose_new(&mut self, before: &BTreeSet<String>, template: Option<Template>) {
        let mut new = outline(&self.editor);
        new.retain(|item| !before.contains(&item.table) && !item.is_joint);
        if let Some(template) = template {
            // Of all that came with it, the one that is named for it is the one to place.
            let is_named =
                |name: &str| name.trim_end_matches(|letter: char| letter.is_ascii_digit()) == template.name();
            new.sort_by_key(|item| {
                (item.group != "node" || !is_named(&item.name), item.group != template.group(), !is_named(&item.name))
            });
            new.truncate(1);
        }
        let depth = new.iter().filter(|item| ["node", "figure"].contains(&item.group)).map(|item| item.depth).min();
        new.retain(|item| depth.is_none_or(|depth| ["node", "figure"].contains(&item.group) && item.depth == depth));
        if !new.is_empty() {
            self.choose_all(new.into_iter().map(|item| item.table));
        }
    }
}

/// Whether a command was worked out from keys as they are now, and so would undo a change to them that is still to come.
fn rests_on_keys(command: &Command) -> bool {
    match command {
        Command::All(commands) => commands.iter().any(rests_on_keys),
        _ => matches!(command, Command::SetKeys { .. }),
    }
}

/// Whether `new` leaves nothing of `old`, as each move of a drag does of the one before.
fn supersedes(new: &Command, old: &Command) -> bool {
    use Command::*;
    match (new, old) {
        (All(new), All(old)) => new.len() == old.len() && new.iter().zip(old).all(|(new, old)| supersedes(new, old)),
        (Set { path, .. }, Set { path: other, .. }) => path == other,
        (SetNumbers { numbers, time, .. }, SetNumbers { numbers: others, time: then, .. }) => {
            time == then && numbers.iter().map(|own| &own.0).eq(others.iter().map(|own| &own.0))
        }
        (Pose { postures, time, .. }, Pose { postures: others, time: then, .. }) => {
            time == then && postures.iter().map(|own| &own.table).eq(others.iter().map(|own| &own.table))
        }
        (Reach { table, time, .. }, Reach { table: other, time: then, .. })
        | (MovePoints { table, time, .. }, MovePoints { table: other, time: then, .. }) => {
            (table, time) == (other, then)
        }
        _ => false,
    }
}
