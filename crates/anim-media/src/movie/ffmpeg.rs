//! MP4 and WebM, by piping raw frames to the `ffmpeg` on the `PATH`. No shell is involved.

use std::ffi::OsString;
use std::fmt::Display;
use std::fs::File;
use std::io::{ErrorKind, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::process::{ChildStdin, Command, Stdio};

use anim_document::{Diagnostic, Result, Unfinished};

use super::container;
use crate::{Picture, Video};

const ALTERNATIVES: &str = "`.gif`, `.apng` and a folder such as `frames/` need no ffmpeg";

/// Formats that hold their own sound. A playlist could make ffmpeg open other files.
const SOUND_FORMATS: &str = "wav,flac,mp3,ogg,aac,aiff,caf,mov,matroska";

/// What ffmpeg writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Container {
    /// H.264 and AAC, with no transparency.
    Mp4,
    /// VP9 and Opus.
    WebM,
}

/// A sound file, laid along a film of which a movie may be only a part. Times are the film's, in seconds.
#[derive(Clone, Debug, PartialEq)]
pub struct SoundCue<'a> {
    /// The file.
    pub path: &'a Path,
    /// When that begins. Below 0, its first seconds are left out.
    pub start: f64,
    /// Multiplies its amplitude.
    pub volume: f64,
    /// How long it takes to die away at the end of the film.
    pub fade_out: f64,
    /// The length of the film.
    pub duration: f64,
    /// The movie's part of it.
    pub part: std::ops::Range<f64>,
}

/// Writes a movie beside its place. If it is dropped, ffmpeg is stopped and nothing is left.
pub struct FfmpegEncoder {
    pipe: Option<ChildStdin>,
    unfinished: Unfinished,
    log: File,
    path: PathBuf,
    container: Container,
    comment: String,
}

impl FfmpegEncoder {
    /// Starts ffmpeg, with so many `threads`.
    pub fn new(
        path: &Path,
        container: Container,
        video: &Video,
        sound: Option<&SoundCue<'_>>,
        threads: usize,
    ) -> Result<Self> {
        let unfinished = Unfinished::beside(path)?;
        let log = tempfile::tempfile().map_err(|error| failed(path, &error))?;
        let mut command = command(container, video, sound);
        command.args(["-threads", &threads.min(16).to_string()]).arg(as_file(unfinished.path()));
        command
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(log.try_clone().map_err(|error| failed(path, &error))?);
        let pipe = unfinished.start_writer(&mut command).map_err(|error| match error.kind() {
            ErrorKind::NotFound => failed(path, &"it needs ffmpeg, which is not on the PATH"),
            _ => failed(path, &format_args!("ffmpeg cannot be started: {error}")),
        })?;
        Ok(Self { pipe, unfinished, log, path: path.to_owned(), container, comment: video.comment.clone() })
    }

    /// Hands over the next frame. If ffmpeg has stopped, the error has its last words.
    pub fn push(&mut self, picture: Picture<'_>) -> Result<()> {
        let written = self.pipe.iter_mut().try_for_each(|pipe| pipe.write_all(picture.pixels.as_flattened()));
        written.or_else(|_| self.wait(|_| false))
    }

    /// Puts the movie in its place, if it is whole.
    pub fn finish(mut self) -> Result<()> {
        let is_whole =
            if self.container == Container::Mp4 { container::is_whole_mp4 } else { container::is_whole_webm };
        self.wait(|file| is_whole(file).unwrap_or(false))?;
        let file = self.unfinished.file();
        if self.container == Container::Mp4 {
            container::append_to_mp4(file, &self.comment).map_err(|error| failed(&self.path, &error))?;
        }
        // A network's disk may report that it is full only now.
        file.sync_all().map_err(|error| failed(&self.path, &error))?;
        self.unfinished.finish()
    }

    fn wait(&mut self, is_whole: impl FnOnce(&File) -> bool) -> Result<()> {
        self.pipe = None;
        let status = self.unfinished.wait_for_writer().map_err(|error| failed(&self.path, &error))?;
        if status.success() && is_whole(self.unfinished.file()) {
            return Ok(());
        }
        let how = if status.success() { "it did not write the whole file".to_owned() } else { status.to_string() };
        Err(failed(&self.path, &format_args!("ffmpeg failed ({how}){}", last_words(&mut self.log))))
    }
}

fn failed(path: &Path, cause: &dyn Display) -> Diagnostic {
    Diagnostic::io("write", path, cause).with_help(ALTERNATIVES)
}

/// All but its output.
fn command(container: Container, video: &Video, sound: Option<&SoundCue<'_>>) -> Command {
    let mut command = Command::new("ffmpeg");
    let size = format!("{}x{}", video.width, video.height);
    command.args("-hide_banner -nostdin -loglevel error -y -f rawvideo -pixel_format rgba".split(' '));
    command.args(["-video_size", &size, "-framerate", &video.fps.to_string(), "-i", "pipe:0"]);
    if let Some(sound) = sound {
        command
            .args(["-protocol_whitelist", "file", "-format_whitelist", SOUND_FORMATS, "-i"])
            .arg(as_file(sound.path));
        command.args([
            "-map",
            "0:v",
            "-map",
            "1:a:0",
            "-af",
            &sound_filters(sound),
            "-ac",
            "2",
            "-ar",
            "48000",
            "-b:a",
            "192k",
        ]);
    }
    // Chroma is stored at half size, so the sides must be even. An odd one's last pixels are repeated.
    let padding = match [video.width % 2, video.height % 2] {
        [0, 0] => String::new(),
        [right, bottom] => {
            format!("format=gbrap,pad=iw+{right}:ih+{bottom},fillborders=right={right}:bottom={bottom}:mode=smear,")
        }
    };
    // Players take HD to be BT.709, so all is made and marked so.
    // Later versions of ffmpeg take the marks from the frames, and earlier ones from the options.
    command.args([
        "-vf",
        &format!(
            "{padding}scale=out_color_matrix=bt709:out_range=tv:flags=accurate_rnd,\
             format={},setparams=colorspace=bt709:color_primaries=bt709:color_trc=iec61966-2-1:range=tv",
            if video.has_alpha { "yuva420p" } else { "yuv420p" }
        ),
    ]);
    command.args("-colorspace bt709 -color_primaries bt709 -color_trc iec61966-2-1 -color_range tv".split(' '));
    let encoding = if container == Container::WebM {
        command.args(["-metadata", &format!("comment={}", video.comment)]);
        "-crf 24 -b:v 0 -row-mt 1 -cpu-used 4 -f webm".to_owned()
    } else {
        // The `colr` box marks the colours whatever the encoder.
        format!(
            "{} -movflags +faststart+write_colr -f mp4",
            mp4_encoder(f64::from(video.width) * f64::from(video.height) * video.fps)
        )
    };
    command.args(encoding.split(' '));
    command
}

/// The options for the best encoder that this ffmpeg has. One without the GPL's parts has no x264.
fn mp4_encoder(pixels_a_second: f64) -> String {
    let listed = Command::new("ffmpeg").args(["-hide_banner", "-encoders"]).stdin(Stdio::null()).output();
    let listed = listed.map(|output| String::from_utf8_lossy(&output.stdout).into_owned()).unwrap_or_default();
    let has = |encoder: &str| listed.lines().any(|line| line.split_whitespace().nth(1) == Some(encoder));
    // These have no mode of constant quality. This rate leaves them about as much detail.
    let rate = (0.4 * pixels_a_second).clamp(1e6, 1.5e8) as u64;
    match ["libx264", "libopenh264", "h264_videotoolbox", "h264_mf"].into_iter().find(|encoder| has(encoder)) {
        Some("libx264") => "-c:v libx264 -crf 17".to_owned(),
        Some(encoder) => format!("-c:v {encoder} -b:v {rate}"),
        None => "-c:v mpeg4 -q:v 2".to_owned(),
    }
}

/// Lays the sound along the whole film, and keeps the movie's part.
fn sound_filters(sound: &SoundCue<'_>) -> String {
    let std::ops::Range { start, end } = sound.part.clone();
    let duration = sound.duration;
    let skipped = (-sound.start).max(0.0);
    let delay = sound.start.clamp(0.0, end) * 1000.0;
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
