//! The command line.

use std::ops::Range;
use std::path::{Path, PathBuf};

use anim_raster::Size;
use clap::error::{ContextKind, ContextValue, ErrorKind};
use clap::{Args, CommandFactory, Parser, Subcommand, ValueEnum};

const MOST_THREADS: i64 = 1024;

/// Keyframe, simulate and render animation, with no GPU.
///
/// FILE is a scene (.toml), or a .bvh or .obj file that is staged automatically.
#[derive(Parser)]
#[command(
    name = "animator",
    version,
    override_usage = "animator [OPTIONS] [FILE]\n       animator [OPTIONS] <COMMAND>"
)]
struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    options: Options,
}

#[derive(Args)]
#[command(next_help_heading = "Options of every command")]
pub(crate) struct Options {
    /// Override a value of the scene, such as node.arm.position.y=2.5; may be repeated
    #[arg(long, global = true, value_name = "PATH=VALUE", value_parser = setting)]
    pub(crate) set: Vec<String>,
    /// Threads to use; results are the same on any number [default: all cores]
    #[arg(long, global = true, value_name = "N", value_parser = threads)]
    pub(crate) threads: Option<usize>,
    /// Where the bake is kept [default: SCENE.cache]
    #[arg(long, global = true, value_name = "DIR")]
    pub(crate) cache: Option<PathBuf>,
    /// The most that `bake` and the window keep there, such as 500MB
    #[arg(long, global = true, value_name = "SIZE", default_value = "2GB", value_parser = bytes)]
    pub(crate) cache_size: u64,
}

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Play a scene in a window; the default command
    View(View),
    /// Render frames to a folder of PNGs, a GIF, or one PNG
    Render(Render),
    /// Check files for mistakes
    Check {
        #[arg(required = true, value_name = "FILE")]
        files: Vec<PathBuf>,
    },
    /// Summarise a file
    Info {
        file: PathBuf,
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Print numbers of a scene at some times, as CSV
    Sample {
        file: PathBuf,
        /// Such as camera.fov; a vector gives a column for each component
        #[arg(required = true, value_name = "PATH")]
        paths: Vec<String>,
        #[command(flatten)]
        times: Times,
    },
    /// Print each node's world position and rotation at some times, as CSV
    Pose {
        file: PathBuf,
        #[command(flatten)]
        times: Times,
    },
    /// Print the living particles at some times as CSV, or write them as PLY frames
    Particles(Particles),
    /// Simulate a whole scene into its cache
    Bake { file: PathBuf },
    /// Draw numbers of a scene against time, as SVG
    Plot(Plot),
    /// Print any motion as editable keys with handles
    Keys(Keys),
    /// Time the particle engine on this machine
    Bench {
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Print every table and key of a scene file
    Reference,
}

#[derive(Args, Default)]
pub(crate) struct View {
    /// The file to play [default: a built-in demo]
    pub(crate) file: Option<PathBuf>,
    /// How frames reach the screen
    #[arg(long, value_enum, default_value_t)]
    pub(crate) present: Present,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
pub(crate) enum Present {
    /// Through pixels if there is graphics hardware, and otherwise through softbuffer
    #[default]
    Auto,
    /// As a texture, through Vulkan, Metal, DirectX or OpenGL
    Pixels,
    /// As plain memory, through the window system
    Softbuffer,
}

#[derive(Args)]
pub(crate) struct Render {
    pub(crate) file: PathBuf,
    /// DIR/ (for 0000.png and so on), FILE.gif, or FILE.png with --at
    #[arg(short, long, value_name = "OUT")]
    pub(crate) output: PathBuf,
    /// The frames from A up to, but not including, B [default: all]
    #[arg(long, value_name = "A..B", value_parser = frame_range)]
    pub(crate) frames: Option<FrameRange>,
    /// The time of one picture, in seconds
    #[arg(long, value_name = "T", conflicts_with = "frames", allow_negative_numbers = true)]
    pub(crate) at: Option<f64>,
    /// In pixels [default: the scene's]
    #[arg(long, value_name = "WxH", value_parser = size)]
    pub(crate) size: Option<Size>,
}

#[derive(Args)]
pub(crate) struct Particles {
    pub(crate) file: PathBuf,
    /// The particle system; may be left out where there is one
    #[arg(long, value_name = "NAME")]
    pub(crate) system: Option<String>,
    #[command(flatten)]
    pub(crate) times: Times,
    /// Write frame_0000.ply and so on to this folder, instead of printing
    #[arg(short, long, value_name = "DIR", conflicts_with = "at")]
    pub(crate) output: Option<PathBuf>,
}

#[derive(Args)]
pub(crate) struct Plot {
    pub(crate) file: PathBuf,
    /// Such as node.ball.position.y; a vector gives a line for each component
    #[arg(required = true, value_name = "PATH")]
    pub(crate) paths: Vec<String>,
    /// The SVG file to write
    #[arg(short, long, value_name = "FILE.svg")]
    pub(crate) output: PathBuf,
    /// Flatten keyed curves adaptively, to within this much of their value
    #[arg(long, value_name = "ERROR")]
    pub(crate) flatness: Option<f64>,
    /// Flatten curves at this many even steps instead
    #[arg(long, value_name = "N", conflicts_with = "flatness", value_parser = clap::value_parser!(u32).range(1..))]
    pub(crate) steps: Option<u32>,
}

#[derive(Args)]
pub(crate) struct Keys {
    pub(crate) file: PathBuf,
    /// Such as node.Hips.rotation; a vector gives a table for each component
    #[arg(required = true, value_name = "PATH")]
    pub(crate) paths: Vec<String>,
    /// Fit the fewest keys that stay this close at every frame [default: convert the number's own keys exactly]
    #[arg(long, value_name = "ERROR")]
    pub(crate) tolerance: Option<f64>,
    /// Add keys at these times without changing the shape
    #[arg(long, value_name = "T,...", value_delimiter = ',', allow_hyphen_values = true)]
    pub(crate) insert: Vec<f64>,
}

/// With neither, every frame.
#[derive(Args)]
pub(crate) struct Times {
    /// Times in seconds
    #[arg(long, value_name = "T,...", value_delimiter = ',', allow_hyphen_values = true, value_parser = seconds)]
    pub(crate) at: Vec<f64>,
    /// Frame numbers, or ranges A..B that stop before B [default: every frame]
    #[arg(long, value_name = "F,...", value_delimiter = ',', value_parser = frame_range, conflicts_with = "at")]
    pub(crate) frames: Vec<FrameRange>,
}

/// Either end may be left to the scene.
#[derive(Clone, Copy, Default)]
pub(crate) struct FrameRange {
    start: u32,
    end: Option<u32>,
}

impl FrameRange {
    pub(crate) fn within(self, frames: u32) -> Range<u32> {
        self.start..self.end.unwrap_or(frames)
    }
}

/// Without a command, the arguments are those of `view`.
pub(crate) fn parse() -> (Command, Options) {
    let Arguments { command, options } = Arguments::try_parse().unwrap_or_else(|error| {
        let is_for_view = match (error.kind(), error.get(ContextKind::InvalidSubcommand)) {
            // A word that is no file is more likely a slip in a command.
            (_, Some(ContextValue::String(word))) => word.contains(['.', '/']) || Path::new(word).exists(),
            (ErrorKind::UnknownArgument, _) => {
                !std::env::args_os().any(|word| Arguments::command().find_subcommand(word).is_some())
            }
            _ => false,
        };
        if !is_for_view {
            error.exit();
        }
        Arguments::parse_from(["animator", "view"].map(Into::into).into_iter().chain(std::env::args_os().skip(1)))
    });
    (command.unwrap_or(Command::View(View::default())), options)
}

fn setting(text: &str) -> Result<String, &'static str> {
    if text.contains('=') { Ok(text.to_owned()) } else { Err("a setting is written PATH=VALUE") }
}

fn threads(text: &str) -> Result<usize, String> {
    let count = text.parse::<i64>().ok().filter(|count| (1..=MOST_THREADS).contains(count));
    count
        .map(|count| count as usize)
        .ok_or_else(|| format!("give a whole number from 1 to the limit of {MOST_THREADS}"))
}

fn seconds(text: &str) -> Result<f64, &'static str> {
    text.trim().parse().ok().filter(|time: &f64| time.is_finite()).ok_or("a time is a number of seconds, such as 1.5")
}

fn bytes(text: &str) -> Result<u64, &'static str> {
    let text = text.trim().to_uppercase();
    let text = text.trim_end_matches('B');
    let units = [("K", 1e3), ("M", 1e6), ("G", 1e9), ("T", 1e12), ("", 1.0)];
    let size = units
        .into_iter()
        .find_map(|(suffix, unit)| Some(text.strip_suffix(suffix)?.trim().parse::<f64>().ok()? * unit));
    size.filter(|size| *size >= 0.0).map(|size| size as u64).ok_or("a size is written as 500MB or 2GB")
}

fn size(text: &str) -> Result<Size, String> {
    let side = |side: &str| side.trim().parse::<u128>().ok().map(|pixels| u32::try_from(pixels).unwrap_or(u32::MAX));
    let sides = text.split_once(['x', 'X', '×']).and_then(|(width, height)| side(width).zip(side(height)));
    let (width, height) = sides.ok_or("a size is written as 1280x720")?;
    Size::new(width, height).map_err(|error| error.to_string())
}

fn frame_range(text: &str) -> Result<FrameRange, &'static str> {
    let number =
        |text: &str| text.trim().parse::<u32>().map_err(|_| "frames are written as 12, or as a range such as 10..20");
    let optional = |text: &str| if text.trim().is_empty() { Ok(None) } else { number(text).map(Some) };
    match text.split_once("..") {
        Some((start, end)) => Ok(FrameRange { start: optional(start)?.unwrap_or(0), end: optional(end)? }),
        None => number(text).map(|frame| FrameRange { start: frame, end: Some(frame.saturating_add(1)) }),
    }
}
