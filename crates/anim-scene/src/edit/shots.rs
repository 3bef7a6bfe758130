//! Editing a film file: its settings, and the order and the lengths of its shots.

use std::ops::Range;
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use anim_document::{edits, split_path};
use anim_raster::{Image, Quality, Renderer, Size};

use super::draft::Draft;
use super::{Command, refusal};
use crate::{Document, Film, Result, Scene};

const HEADER: &str = "[[shot]]";

/// The film of an [`Editor`](super::Editor).
#[derive(Debug)]
pub struct OpenFilm {
    strips: Vec<Strip>,
    pub(super) inputs: Vec<PathBuf>,
    /// Only drawing waits for this.
    film: Mutex<Film>,
}

/// A shot on a timeline. Times are in seconds.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Strip {
    /// The film's time at which it starts.
    pub start: f64,
    /// Its length.
    pub duration: f64,
    /// The scene's time at which it starts.
    pub from: f64,
    /// Its scene's file and length. A card has none.
    pub scene: Option<(PathBuf, f64)>,
    /// The names of its scene's cameras.
    pub cameras: Vec<String>,
}

impl OpenFilm {
    /// With an empty scene of the same length, rate and size.
    pub(super) fn of(document: &Document) -> Result<(Self, Scene)> {
        let film = Film::compile(document, None)?;
        let [duration, fps] = [film.duration(), film.fps()].map(edits::number);
        let size = edits::list_of([film.size().width(), film.size().height()].map(f64::from));
        let text = format!("format = 1\nduration = {duration}\nfps = {fps}\nrender.size = {size}\n");
        let sound = document.root.get("sound").map(|sound| format!("sound = {}\n", sound.to_toml()));
        let scene = Scene::compile(&Document::parse(&document.path, &(text + &sound.unwrap_or_default()))?)?;
        let strips = film.shots().map(|shot| Strip {
            start: shot.start,
            duration: shot.duration,
            from: shot.from,
            scene: shot.file.zip(shot.scene).map(|(file, scene)| (file.to_owned(), scene.duration())),
            cameras: shot
                .scene
                .iter()
                .flat_map(|scene| scene.picture().cameras.all())
                .map(|own| own.0.to_owned())
                .collect(),
        });
        let strips = strips.collect();
        Ok((Self { strips, inputs: film.inputs().map(PathBuf::from).collect(), film: Mutex::new(film) }, scene))
    }

    /// Its shots, in order.
    pub fn strips(&self) -> &[Strip] {
        &self.strips
    }

    /// The same as [`Film::picture`].
    pub fn picture(&self, renderer: &mut Renderer, time: f64, size: Size, quality: Quality) -> Result<Image> {
        self.film.lock().unwrap_or_else(PoisonError::into_inner).picture(renderer, time, size, quality)
    }
}

/// The text of each shot, apart from the rest of its file.
struct Shots {
    /// Each a table under a header with the comments just above it, or else an inline table.
    texts: Vec<String>,
    /// Where the tables under headers were.
    places: Vec<Range<usize>>,
}

impl Shots {
    fn of(text: &str) -> Result<Self> {
        let entries = edits::entries(text);
        let mut places = Vec::<Range<usize>>::new();
        for entry in entries.iter().filter(|entry| entry.path[0] == "shot") {
            let end = text[entry.span.end..].find(['\r', '\n']).map_or(text.len(), |end| entry.span.end + end);
            match (&entry.value, places.last_mut()) {
                (Some(list), _) if entry.path.len() == 1 => {
                    let texts = edits::items(text, list).into_iter().map(|item| text[item].to_owned()).collect();
                    return Ok(Self { texts, places });
                }
                (Some(_), Some(last)) => last.end = last.end.max(end),
                _ => {
                    let above =
                        text[..entry.span.start].split_inclusive('\n').rev().take_while(|line| line.starts_with('#'));
                    places.push(entry.span.start - above.map(str::len).sum::<usize>()..end);
                }
            }
        }
        if places.is_empty() {
            return Err(refusal("this film's shots come from a file that it includes"));
        }
        Ok(Self { texts: places.iter().map(|place| text[place.clone()].to_owned()).collect(), places })
    }

    fn checked(&self, index: usize) -> Result<usize> {
        if index < self.texts.len() { Ok(index) } else { Err(refusal(format!("the film has no shot {index}"))) }
    }

    /// Gives a key of a shot a value, or takes it away. For that, the shot is made a file with one named table.
    fn set(&mut self, index: usize, key: &str, value: Option<&str>) {
        let own = &mut self.texts[index];
        let header =
            edits::entries(if self.places.is_empty() { "" } else { own }).first().map(|entry| entry.span.clone());
        let (header, name) = header.map_or((0..0, "shot.it = "), |header| (header, "[shot.it]"));
        let written = own[header.clone()].to_owned();
        own.replace_range(header.clone(), name);
        let path = ["shot", "it", key].map(str::to_owned);
        match value {
            Some(value) => edits::set(own, &path, value),
            None => edits::remove(own, &path),
        }
        own.replace_range(header.start..header.start + name.len(), &written);
        own.truncate(own.trim_end().len());
    }

    fn value(&self, index: usize, key: &str) -> Option<String> {
        let text =
            if self.places.is_empty() { format!("it = {}", self.texts[index]) } else { self.texts[index].clone() };
        edits::entries(&text)
            .into_iter()
            .find(|entry| entry.path[1..] == [key])?
            .value
            .map(|value| text[value].to_owned())
    }

    fn write(mut self, text: &mut String) {
        // The first shot has none to dissolve from.
        if let Some(seconds) = self.texts.first().and_then(|_| self.value(0, "dissolve")) {
            self.set(0, "dissolve", None);
            self.set(0, "fade_in", Some(&self.value(0, "fade_in").unwrap_or(seconds)));
        }
        if self.places.is_empty() {
            return edits::set_list(text, &["shot".to_owned()], &self.texts);
        }
        let line_end = if text.contains("\r\n") { "\r\n" } else { "\n" };
        for (index, place) in self.places.iter().enumerate().rev() {
            let own = self.texts.split_off(index.min(self.texts.len())).join(&line_end.repeat(2));
            let start = if own.is_empty() { text[..place.start].trim_end().len() } else { place.start };
            text.replace_range(start..place.end, &own.replace("\r\n", "\n").replace('\n', line_end));
        }
    }
}

impl Draft<'_> {
    /// Carries out a command on a film.
    pub(super) fn cut(&mut self, command: &Command) -> Result<()> {
        let mut shots = Shots::of(&self.text)?;
        let key_of = |path: &str| match &split_path(path)[..] {
            [group, index, key] if group == "shot" => Some((index.parse::<usize>().ok()?, key.clone())),
            _ => None,
        };
        match command {
            Command::All(commands) => return commands.iter().try_for_each(|command| self.cut(command)),
            Command::SetFile { path, file } => {
                return self.cut(&Command::Set { path: path.clone(), value: self.name_of_file(file) });
            }
            Command::Set { path, value } => match key_of(path) {
                Some((index, key)) => shots.set(shots.checked(index)?, &key, Some(value)),
                None => {
                    self.set(&split_path(path), value);
                    return Ok(());
                }
            },
            Command::Reset { path } => match key_of(path) {
                Some((index, key)) => shots.set(shots.checked(index)?, &key, None),
                None => return self.reset(&split_path(path)),
            },
            Command::MoveShot { from, to } => {
                let to = shots.checked(*to)?;
                let shot = shots.texts.remove(shots.checked(*from)?);
                shots.texts.insert(to, shot);
            }
            Command::AddShot { place, scene } => {
                let place = shots.texts.len().min(*place);
                shots.texts.insert(place, if shots.places.is_empty() { "{}" } else { HEADER }.to_owned());
                match scene {
                    Some(file) => shots.set(place, "scene", Some(&self.name_of_file(file))),
                    None => shots.set(place, "title", Some("\"Title\"")),
                }
            }
            Command::Delete { tables, .. } => {
                let mut places = 0..;
                shots.texts.retain(|_| !tables.contains(&format!("shot.{}", places.next().unwrap_or(0))));
                if shots.texts.is_empty() {
                    return Err(refusal("a film needs at least 1 shot"));
                }
            }
            _ => {
                return Err(
                    refusal("a film has only shots to change").with_help("open a shot's scene with a double click")
                );
            }
        }
        self.touch(&["shot".to_owned()]);
        shots.write(&mut self.text);
        Ok(())
    }
}
