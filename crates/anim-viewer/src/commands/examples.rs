//! `new` and `examples`: files to start from, which the program holds.

use std::collections::BTreeSet;
use std::io::Write;
use std::path::Path;

use anim_document::write_file;

use crate::arguments::Examples;
use crate::failure::{Failure, Outcome, counted, say};

const NEW_SCENE: &str = include_str!("new.toml");

/// All of `examples/`, as the build script lists it.
const FILES: &[File] = include!(concat!(env!("OUT_DIR"), "/bundled.rs"));

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct File {
    /// Its path, with `/` after a folder.
    name: &'static str,
    bytes: &'static [u8],
}

impl File {
    /// The example that starts from this file: `flag` for `flag.toml`, and `film` for `film/film.toml`.
    fn example(&self) -> Option<&'static str> {
        let stem = self.name.strip_suffix(".toml").or(self.name.strip_suffix(".sh"))?;
        stem.split_once('/').map_or(Some(stem), |(folder, stem)| (folder == stem).then_some(folder))
    }

    fn text(&self) -> &'static str {
        std::str::from_utf8(self.bytes).unwrap_or_default()
    }

    /// The first sentence of the comment at its top.
    fn summary(&self) -> String {
        let lines = self.text().lines().skip_while(|line| line.starts_with("#!"));
        let comment = lines.map_while(|line| line.strip_prefix("# ")).collect::<Vec<_>>().join(" ") + " ";
        comment.split_inclusive(". ").next().unwrap_or_default().trim().to_owned()
    }

    /// Adds it to `files`, with the rest of its folder or else all that it names.
    fn gather(&'static self, files: &mut BTreeSet<&'static File>) {
        let is_needed = |other: &&File| match self.name.split_inclusive('/').next() {
            Some(folder) if folder.ends_with('/') => other.name.starts_with(folder),
            _ => self.text().contains(&format!("\"{}\"", other.name)),
        };
        if files.insert(self) {
            FILES.iter().filter(is_needed).for_each(|other| other.gather(files));
        }
    }
}

pub(super) fn new(path: &Path) -> Outcome {
    let path = if path.extension().is_some() { path.to_owned() } else { path.with_extension("toml") };
    if !path.extension().is_some_and(|own| own.eq_ignore_ascii_case("toml")) {
        return Err(Failure::Usage("a scene's name ends in `.toml`".to_owned()));
    }
    if path.symlink_metadata().is_ok() {
        return Err(Failure::new(format!("`{}` is there already; give another name", path.display())));
    }
    write_file(&path, NEW_SCENE.as_bytes())?;
    say(format_args!("wrote {}", path.display()));
    Ok(())
}

pub(super) fn examples(arguments: &Examples) -> Outcome {
    let all = || FILES.iter().filter_map(|file| Some((file.example()?, file)));
    if arguments.names.is_empty() && arguments.output.is_none() {
        let width = all().map(|(name, _)| name.len()).max().unwrap_or(0);
        all().try_for_each(|(name, file)| writeln!(std::io::stdout(), "{name:width$}  {}", file.summary()))?;
        say("`animator examples NAME` unpacks one here, and `animator examples -o DIR` all of them");
        return Ok(());
    }
    let mut files = if arguments.names.is_empty() { FILES.iter().collect() } else { BTreeSet::new() };
    for name in &arguments.names {
        let wanted = name.trim_end_matches(".toml").trim_end_matches(".sh");
        let (_, file) = all().find(|example| example.0 == wanted).ok_or_else(|| {
            let nearest = all().map(|example| example.0).min_by_key(|known| strsim::damerau_levenshtein(wanted, known));
            let help = match nearest.filter(|known| strsim::damerau_levenshtein(wanted, known) <= 2) {
                Some(nearest) => format!("did you mean `{nearest}`?"),
                None => "`animator examples` lists them".to_owned(),
            };
            Failure::new(format!("there is no example `{name}`; {help}"))
        })?;
        file.gather(&mut files);
    }
    unpack(&files, arguments.output.as_deref().unwrap_or(Path::new("")))
}

/// Writes nothing if that would replace a file that has been changed.
fn unpack(files: &BTreeSet<&File>, folder: &Path) -> Outcome {
    let mut absent = Vec::new();
    for file in files {
        let path = folder.join(file.name);
        let is_same = |own: std::fs::Metadata| own.is_file() && own.len() == file.bytes.len() as u64;
        if path.symlink_metadata().is_err() {
            absent.push((path, file.bytes));
        } else if !(path.metadata().is_ok_and(is_same) && std::fs::read(&path).is_ok_and(|own| own == file.bytes)) {
            let message = format!("`{}` is there already, and differs; unpack elsewhere with `-o DIR`", path.display());
            return Err(Failure::new(message));
        }
    }
    absent.iter().try_for_each(|(path, bytes)| write_file(path, bytes))?;
    absent.iter().for_each(|(path, _)| say(format_args!("wrote {}", path.display())));
    if absent.len() < files.len() {
        say(format_args!("kept {}, unchanged", counted(files.len() - absent.len(), "file")));
    }
    Ok(())
}
