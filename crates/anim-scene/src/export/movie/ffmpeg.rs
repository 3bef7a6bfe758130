//! MP4 and WebM, by piping raw frames to the `ffmpeg` on the `PATH`. No shell is involved.

use std::ffi::OsString;
use std::fmt::Display;
use std::fs::File;
use std::io::{ErrorKind, Read, Seek, SeekFrom, Write};
use std::path::Path;
use std::process::{Command, Stdio};

use super::{Format, Job};
use crate::export::atomic::Unfinished;
use crate::tables::render::Sound;
use crate::{Diagnostic, Result};

const ALTERNATIVES: &str = "`.gif`, `.apng` and a folder such as `frames/` need no ffmpeg";

/// Formats that hold their own sound. A playlist could make ffmpeg open other files.
const SOUND_FORMATS: &str = "wav,flac,mp3,ogg,aac,aiff,caf,mov,matroska";

pub(super) fn write(job: Job<'_>) -> Result<()> {
    let (path, frames) = (job.path, job.movie.frames.clone());
    let failed = |cause: &dyn Display| Diagnostic::io("write", path, cause).with_help(ALTERNATIVES);
    let (unfinished, mut log) = (Unfinished::beside(path)?, tempfile::tempfile().map_err(|error| failed(&error))?);
    let mut command = command(&job, unfinished.path());
    command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(log.try_clone().map_err(|error| failed(&error))?);
    let mut pipe = unfinished.start_writer(&mut command).map_err(|error| match error.kind() {
        ErrorKind::NotFound => failed(&"it needs ffmpeg, which is not on the PATH"),
        _ => failed(&format_args!("ffmpeg cannot be started: {error}")),
    })?;

    let mut has_stopped = false;
    let streamed = job.stream(
        frames,
        |frame| frame.image,
        |image| {
            let written = pipe.iter_mut().try_for_each(|pipe| pipe.write_all(image.pixels().as_flattened()));
            written.inspect_err(|_| has_stopped = true).map_err(|error| failed(&error))
        },
    );
    drop(pipe);
    if streamed.is_err() && !has_stopped {
        return streamed;
    }
    let status = unfinished.wait_for_writer().map_err(|error| failed(&error))?;
    let is_empty = unfinished.path().metadata().is_ok_and(|file| file.len() == 0);
    if has_stopped || is_empty || !status.success() {
        let how = if status.success() { "it stopped early".to_owned() } else { status.to_string() };
        return Err(failed(&format_args!("ffmpeg failed ({how}){}", last_words(&mut log))));
    }
    unfinished.finish()
}

fn command(job: &Job<'_>, output: &Path) -> Command {
    let (movie, fps, mut command) = (job.movie, job.reel.fps, Command::new("ffmpeg"));
    command.args("-hide_banner -nostdin -loglevel error -y -f rawvideo -pixel_format rgba".split(' '));
    command.args(["-video_size", &movie.size.to_string(), "-framerate", &fps.to_string(), "-i", "pipe:0"]);
    if let Some(sound) = &job.reel.sound {
        let span = [movie.frames.start, movie.frames.end, job.reel.frames].map(|frame| job.reel.time_of(frame));
        command
            .args(["-protocol_whitelist", "file", "-format_whitelist", SOUND_FORMATS, "-i"])
            .arg(as_file(&sound.file.path));
        command.args([
            "-map",
            "0:v",
            "-map",
            "1:a:0",
            "-af",
            &sound_filters(sound, span),
            "-ac",
            "2",
            "-ar",
            "48000",
            "-b:a",
            "192k",
        ]);
    }
    // Chroma is stored at half size, so the sides must be even. Players take HD to be BT.709, so all is made and marked so.
    command
        .args(["-vf", "pad=ceil(iw/2)*2:ceil(ih/2)*2:color=black@0,scale=out_color_matrix=bt709:flags=accurate_rnd"]);
    command.args("-colorspace bt709 -color_primaries bt709 -color_trc iec61966-2-1 -color_range tv".split(' '));
    command.args(["-pix_fmt", if job.has_alpha { "yuva420p" } else { "yuv420p" }]);
    // The encoder is ffmpeg's choice, since not every build has x264. `-q:v` is for those that do not know `-crf`.
    let encoding = match movie.format {
        Format::WebM => "-crf 24 -b:v 0 -row-mt 1 -cpu-used 4 -f webm",
        _ => "-crf 17 -q:v 2 -movflags +faststart -f mp4",
    };
    command
        .args(["-threads", &rayon::current_num_threads().min(16).to_string()])
        .args(encoding.split(' '))
        .arg(as_file(output));
    command
}

/// Lays the sound along the whole film, whose length is `duration`, and keeps the part from `start` to `end`.
fn sound_filters(sound: &Sound, [start, end, duration]: [f64; 3]) -> String {
    let (skipped, delay) = ((-sound.start).max(0.0), sound.start.clamp(0.0, end) * 1000.0);
    // Padded before it is trimmed, so that there is something left however short it is.
    let mut filters = format!(
        "asetpts=N/SR/TB,apad,atrim=start={skipped:.6},asetpts=N/SR/TB,adelay={delay:.3}:all=1,volume={}",
        sound.volume
    );
    if sound.fade_out > 1e-3 {
        let seconds = sound.fade_out.min(duration);
        filters += &format!(",afade=t=out:st={:.6}:d={seconds:.6}", duration - seconds);
    }
    filters + &format!(",atrim=start={start:.6}:end={end:.6},asetpts=N/SR/TB")
}

/// So that no name is taken for an option or a protocol.
fn as_file(path: &Path) -> OsString {
    let mut name = OsString::from("file:");
    name.push(path);
    name
}

/// The last few lines of the log, each after a line break.
fn last_words(log: &mut File) -> String {
    let mut bytes = Vec::new();
    let _ = log
        .seek(SeekFrom::End(-2000))
        .or_else(|_| log.seek(SeekFrom::Start(0)))
        .and_then(|_| log.read_to_end(&mut bytes));
    let text = String::from_utf8_lossy(&bytes);
    let lines: Vec<&str> = text.lines().filter(|line| !line.trim().is_empty()).collect();
    lines[lines.len().saturating_sub(4)..].iter().flat_map(|line| ["\n", line]).collect()
}
