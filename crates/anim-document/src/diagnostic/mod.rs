//! Errors and warnings that show where they come from.

mod source;

use std::fmt;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

pub use source::Source;

/// What kind of thing a [`Diagnostic`] reports.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Cause {
    /// Something odd that does not stop the work.
    Warning,
    /// A mistake in a file or a request, or input past a limit.
    Input,
    /// A file could not be read or written.
    Io,
    /// A simulation could not go on.
    Simulation,
    /// Its caller asked the work to stop.
    Cancelled,
}

/// An error or a warning. It displays as a compiler's does: the message, `file:line`, the source line and any help.
#[derive(Clone, Debug)]
pub struct Diagnostic(Box<Details>);

#[derive(Clone, Debug)]
struct Details {
    cause: Cause,
    message: String,
    excerpt: Option<Excerpt>,
    setting: Option<Arc<str>>,
    help: Option<String>,
}

#[derive(Clone, Debug)]
struct Excerpt {
    file: PathBuf,
    line: usize,
    text: String,
    marked: Range<usize>,
}

impl Diagnostic {
    /// A diagnostic that belongs to no place in a file.
    pub fn new(cause: Cause, message: impl fmt::Display) -> Self {
        Self(Box::new(Details { cause, message: message.to_string(), excerpt: None, setting: None, help: None }))
    }

    /// Adds advice.
    pub fn with_help(mut self, help: impl fmt::Display) -> Self {
        self.0.help = Some(help.to_string());
        self
    }

    /// What kind of thing it reports.
    pub fn cause(&self) -> Cause {
        self.0.cause
    }

    /// What is wrong, without the place or the advice.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// The file and the line, counted from 1.
    pub fn place(&self) -> Option<(&Path, usize)> {
        self.0.excerpt.as_ref().map(|excerpt| (excerpt.file.as_path(), excerpt.line))
    }

    /// That it cannot do an `action`, such as "read", to a file.
    pub fn io(action: &str, path: &Path, error: &dyn fmt::Display) -> Self {
        Self::new(Cause::Io, format!("cannot {action} `{}`: {error}", path.display()))
    }

    /// The same, as another kind of thing.
    pub fn caused_by(mut self, cause: Cause) -> Self {
        self.0.cause = cause;
        self
    }

    /// Gives it a place, unless it has one.
    pub fn at(mut self, origin: &Origin) -> Self {
        match origin {
            _ if self.0.excerpt.is_some() => {}
            Origin::File(source, span) => self.0.excerpt = Some(Excerpt::new(source, span.clone())),
            Origin::Setting(setting) => self.0.setting = Some(setting.clone()),
            Origin::Nowhere => {}
        }
        self
    }

    /// Names the word that was probably meant, or else lists what would do.
    pub fn suggesting<'a>(self, word: &str, known: impl IntoIterator<Item = &'a str>) -> Self {
        let known: Vec<&str> = known.into_iter().collect();
        let word: String = word.to_lowercase().chars().take(200).collect();
        let likeness = |other: &str| {
            let other: String = other.to_lowercase().chars().take(200).collect();
            let is_part = word.len().min(other.len()) > 2 && (other.contains(&word) || word.contains(&other));
            strsim::normalized_damerau_levenshtein(&word, &other) + if is_part { 0.35 } else { 0.0 }
        };
        match known.iter().rev().map(|other| (likeness(other), other)).max_by(|a, b| a.0.total_cmp(&b.0)) {
            Some((0.6.., nearest)) => self.with_help(format!("did you mean `{nearest}`?")),
            Some(_) if known.len() <= 24 => self.with_help(format!("the choices are `{}`", known.join("`, `"))),
            _ => self,
        }
    }
}

impl Excerpt {
    /// The line on which `span` starts; of a very long one, the part around there.
    fn new(source: &Source, span: Range<usize>) -> Self {
        let text = source.text.as_str();
        let start = text.floor_char_boundary(span.start);
        let line_start = text[..start].rfind('\n').map_or(0, |index| index + 1);
        let line_end = text[start..].find('\n').map_or(text.len(), |index| start + index);
        let from = text.floor_char_boundary(start.saturating_sub(300)).max(line_start);
        let to = text.floor_char_boundary(start + 300).min(line_end);
        Self {
            file: source.path.clone(),
            line: 1 + text[..start].matches('\n').count(),
            text: text[from..to].to_owned(),
            marked: start - from..text.floor_char_boundary(span.end).clamp(start, to) - from,
        }
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Details { cause, message, excerpt, setting, help } = &*self.0;
        let level = if *cause == Cause::Warning { Level::WARNING } else { Level::ERROR };
        let snippet = excerpt.as_ref().map(|Excerpt { file, line, text, marked }| {
            let marks = AnnotationKind::Primary.span(marked.clone());
            Snippet::source(text).path(file.display().to_string()).line_start(*line).annotation(marks)
        });
        let group = Group::with_title(level.primary_title(message))
            .elements(snippet)
            .elements(setting.as_ref().map(|setting| Level::NOTE.message(format!("in `--set {setting}`"))))
            .elements(help.as_ref().map(|help| Level::HELP.message(help)));
        formatter.write_str(&Renderer::plain().render(&[group]))
    }
}

impl std::error::Error for Diagnostic {}

/// Where a value was written.
#[derive(Clone, Debug, Default)]
pub enum Origin {
    /// Some bytes of a file.
    File(Arc<Source>, Range<usize>),
    /// A `PATH=VALUE` that overrides the file.
    Setting(Arc<str>),
    /// A default.
    #[default]
    Nowhere,
}

impl Origin {
    /// A mistake that is here.
    pub fn error(&self, message: impl fmt::Display) -> Diagnostic {
        Diagnostic::new(Cause::Input, message).at(self)
    }

    /// Something odd that is here.
    pub fn warning(&self, message: impl fmt::Display) -> Diagnostic {
        self.error(message).caused_by(Cause::Warning)
    }

    /// Whether the value was written at all, rather than left at its default.
    pub fn is_given(&self) -> bool {
        !matches!(self, Self::Nowhere)
    }

    /// A key for sorting into the file's order.
    pub fn offset(&self) -> (usize, usize) {
        if let Self::File(source, span) = self { (source.rank, span.start) } else { (usize::MAX, usize::MAX) }
    }

    /// Some bytes of the `text` that stands here, if it was written without escapes.
    pub fn within(&self, text: &str, part: Range<usize>) -> Self {
        let Self::File(source, span) = self else { return self.clone() };
        match source.text.get(span.clone()).and_then(|written| written.find(text)) {
            Some(offset) => {
                Self::File(source.clone(), span.start + offset + part.start..span.start + offset + part.end)
            }
            None => self.clone(),
        }
    }
}
