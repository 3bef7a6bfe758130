//! The command line.

mod values;

use std::ops::Range;
use std::path::{Path, PathBuf};

use anim_math::Vec3;
use anim_raster::Size;
use anim_scene::export::Still;
use clap::error::{ContextKind, ContextValue, ErrorKind};
use clap::{Args, CommandFactory, Parser, Subcommand, ValueEnum};

use values::{axis, bytes, frame_range, pair, rate, scale, seconds, setting, shard, size, threads};

/// Keyframe, simulate and render animation, with no GPU.
///
/// FILE is a scene (.toml), or a figure (.bvh, .glb, .gltf, .vrm, .fbx, .npy, .npz) or a mesh (.obj, .stl, .ply), which
/// is staged automatically.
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
    /// Which clip of a glTF or an FBX file plays [default: the first]
    #[arg(long, global = true, value_name = "NAME_OR_INDEX")]
    pub(crate) clip: Option<String>,
    /// What the joints of an .npy or .npz file are: a figure's file, or a body model [default: SMPL's]
    #[arg(long, global = true, value_name = "FILE")]
    pub(crate) skeleton: Option<PathBuf>,
    /// Let models take buffers and pictures from this folder too; may be repeated
    #[arg(long, global = true, value_name = "DIR")]
    pub(crate) allow_folder: Vec<PathBuf>,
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
    /// Render a scene or a film to a movie, a folder of frames, or one picture
    Render(Render),
    /// Join a folder of frames into a movie, and name any that are missing
    Join(Join),
    /// Write a small scene to start from
    New {
        #[arg(default_value = "scene.toml")]
        file: PathBuf,
    },
    /// List the examples, or unpack them
    Examples(Examples),
    /// Check files for mistakes, or their motion for flaws
    Check(Check),
    /// Summarise a file, or many with a row for each
    Info {
        #[arg(required = true, value_name = "FILE")]
        files: Vec<PathBuf>,
        /// Print JSON; for many files, one line each
        #[arg(long)]
        json: bool,
    },
    /// Write a file's motion as .bvh or .glb, or its posed meshes as .obj
    Convert(Convert),
    /// Print numbers of a scene at some times, as CSV
    Sample {
        file: PathBuf,
        /// Such as camera.fov; a vector gives a column for each component
        #[arg(required = true, value_name = "PATH")]
        paths: Vec<String>,
        #[command(flatten)]
        times: Times,
    },
    /// Print each node's position and rotation at some times as CSV, or write them for NumPy
    Pose(Pose),
    /// Print the living particles at some times as CSV, or write them as PLY frames
    Particles(Particles),
    /// Simulate a whole scene, or each scene of a film, into its cache
    Bake { file: PathBuf },
    /// Solve a scene's trajectories, jumpers, adjustments and aims into its cache
    Solve(Solve),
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
    /// Print the JSON Schema of scene files, for a text editor's completion
    Schema,
    /// Print the script that completes this program's commands in a shell
    Completions { shell: clap_complete::Shell },
    /// Print the manual page
    Man {
        /// Write it to this folder instead, with a page for each command
        #[arg(short, long, value_name = "DIR")]
        output: Option<PathBuf>,
    },
}

#[derive(Args)]
pub(crate) struct Examples {
    /// Unpack these, with the files that they need
    #[arg(value_name = "NAME")]
    pub(crate) names: Vec<String>,
    /// Unpack them here; without names, all of them [default: the current folder]
    #[arg(short, long, value_name = "DIR")]
    pub(crate) output: Option<PathBuf>,
}

#[derive(Args)]
pub(crate) struct Join {
    /// The folder that holds 0000.png and so on
    #[arg(value_name = "DIR")]
    pub(crate) folder: PathBuf,
    /// FILE.mp4, .webm, .gif or .apng
    #[arg(short, long, value_name = "OUT")]
    pub(crate) output: PathBuf,
    /// The scene or film of the frames, which gives their number, their rate and the sound
    #[arg(long, value_name = "FILE")]
    pub(crate) scene: Option<PathBuf>,
    /// Frames a second, without --scene
    #[arg(long, value_name = "N", default_value_t = 30.0, value_parser = rate, conflicts_with = "scene")]
    pub(crate) fps: f64,
    /// The frames from A up to, but not including, B [default: the scene's, or from the folder's first to its last]
    #[arg(long, value_name = "A..B", value_parser = frame_range)]
    pub(crate) frames: Option<FrameRange>,
    /// Join frames even if they are of different versions of the scene, or of different qualities
    #[arg(long)]
    pub(crate) allow_stale: bool,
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
    #[arg(required = true, value_name = "FILE")]
    pub(crate) files: Vec<PathBuf>,
    /// FILE.mp4, .webm, .gif or .apng; DIR/ for 0000.png and so on; or FILE.png or .bmp with --at, --sheet or --strobe
    #[arg(short, long, value_name = "OUT", required_unless_present = "out_dir", conflicts_with = "out_dir")]
    pub(crate) output: Option<PathBuf>,
    /// Make a contact sheet: N small pictures of each file
    #[arg(long, value_name = "N", requires = "output", conflicts_with = "at", value_parser = clap::value_parser!(u32).range(1..))]
    pub(crate) sheet: Option<u32>,
    /// The most pictures in a row of that
    #[arg(long, value_name = "N", requires = "sheet", conflicts_with = "at", default_value_t = 10, value_parser = clap::value_parser!(u32).range(1..))]
    pub(crate) columns: u32,
    /// Make one picture of N poses, which fade with their age
    #[arg(long, value_name = "N", conflicts_with_all = ["at", "sheet", "shard"], value_parser = clap::value_parser!(u32).range(1..=200))]
    pub(crate) strobe: Option<u32>,
    /// Show all the files at once, with labels
    #[arg(long, value_enum, value_name = "HOW", conflicts_with_all = ["sheet", "out_dir"])]
    pub(crate) compare: Option<Compare>,
    /// What the next of those is called; may be repeated [default: its file's name]
    #[arg(long, value_name = "TEXT", requires = "compare")]
    pub(crate) label: Vec<String>,
    #[command(flatten)]
    pub(crate) destination: Destination,
    /// The frames from A up to, but not including, B [default: all]
    #[arg(long, value_name = "A..B", value_parser = frame_range)]
    pub(crate) frames: Option<FrameRange>,
    /// Only the Ith of N equal runs of those, counted from 1, into a folder that N workers share
    #[arg(long, value_name = "I/N", value_parser = shard, conflicts_with_all = ["at", "sheet", "out_dir"])]
    pub(crate) shard: Option<Shard>,
    /// The time of one picture, in seconds
    #[arg(long, value_name = "T", conflicts_with = "frames", allow_negative_numbers = true)]
    pub(crate) at: Option<f64>,
    /// In pixels [default: the scene's; on a sheet, 320x180 each]
    #[arg(long, value_name = "WxH", value_parser = size)]
    pub(crate) size: Option<Size>,
    /// How well it is drawn
    #[arg(long, value_enum, default_value_t)]
    pub(crate) quality: Quality,
    /// The format of a folder's frames [default: png]
    #[arg(long, value_enum, value_name = "FORMAT")]
    pub(crate) frame_format: Option<FrameFormat>,
}

#[derive(Clone, Copy, Default, ValueEnum)]
pub(crate) enum Quality {
    /// As the window plays it: no anti-aliasing or motion blur, and plainer shadows
    Draft,
    #[default]
    Final,
}

impl From<Quality> for anim_raster::Quality {
    fn from(quality: Quality) -> Self {
        match quality {
            Quality::Draft => Self::Draft,
            Quality::Final => Self::Final,
        }
    }
}

#[derive(Clone, Copy, ValueEnum)]
pub(crate) enum FrameFormat {
    Png,
    Bmp,
}

impl From<FrameFormat> for Still {
    fn from(format: FrameFormat) -> Self {
        match format {
            FrameFormat::Png => Self::Png,
            FrameFormat::Bmp => Self::Bmp,
        }
    }
}

/// Where the outputs of many files go.
#[derive(Args)]
pub(crate) struct Destination {
    /// Write an output for each file here, with the same subfolders
    #[arg(long, value_name = "DIR", requires = "to")]
    pub(crate) out_dir: Option<PathBuf>,
    /// Their extension
    #[arg(long, value_name = "EXT", requires = "out_dir")]
    pub(crate) to: Option<String>,
    /// Pass over outputs and frames that are there already, unless they are out of date
    #[arg(long)]
    pub(crate) skip_existing: bool,
}

#[derive(Args)]
pub(crate) struct Check {
    #[arg(required = true, value_name = "FILE")]
    pub(crate) files: Vec<PathBuf>,
    /// List foot skate, floor penetration and jitter
    #[arg(long)]
    pub(crate) motion: bool,
    /// Also list a jump from the last frame to the first, for a clip that should loop
    #[arg(long = "loop", requires = "motion")]
    pub(crate) loops: bool,
    /// Print those as JSON, one line for each file
    #[arg(long, requires = "motion")]
    pub(crate) json: bool,
}

#[derive(Args)]
pub(crate) struct Pose {
    #[arg(required = true, value_name = "FILE")]
    pub(crate) files: Vec<PathBuf>,
    #[command(flatten)]
    pub(crate) times: Times,
    /// In each node's parent's frame, rather than the world's
    #[arg(long)]
    pub(crate) local: bool,
    /// Add a row for each end site, after the nodes
    #[arg(long)]
    pub(crate) end_sites: bool,
    /// Write FILE.csv, FILE.npy of times by nodes by x,y,z,qx,qy,qz,qw, or FILE.npz of named arrays
    #[arg(short, long, value_name = "OUT", conflicts_with = "out_dir")]
    pub(crate) output: Option<PathBuf>,
    #[command(flatten)]
    pub(crate) destination: Destination,
}

#[derive(Args)]
pub(crate) struct Convert {
    /// IN OUT; or with --out-dir, any files and folders to read
    #[arg(required = true, value_name = "FILE")]
    pub(crate) files: Vec<PathBuf>,
    /// Keep only the pose at this time, in seconds
    #[arg(long, value_name = "T", conflicts_with = "frames", allow_negative_numbers = true, value_parser = seconds)]
    pub(crate) at: Option<f64>,
    /// Keep only the frames from A up to, but not including, B
    #[arg(long, value_name = "A..B", value_parser = frame_range)]
    pub(crate) frames: Option<FrameRange>,
    /// Resample to this many frames a second
    #[arg(long, value_name = "N", value_parser = rate)]
    pub(crate) fps: Option<f64>,
    /// Multiply lengths by this; `metres` goes by the unit that `info` reports
    #[arg(long, value_name = "FACTOR", value_parser = scale)]
    pub(crate) scale: Option<Scale>,
    /// Make this axis up, such as y or z
    #[arg(long, value_name = "AXIS", allow_hyphen_values = true, value_parser = axis)]
    pub(crate) up: Option<Vec3>,
    /// Put the motion on the figure of this file
    #[arg(long, value_name = "FIGURE")]
    pub(crate) retarget: Option<PathBuf>,
    /// Have a joint of that figure follow one of the motion, or none; may be repeated
    #[arg(long, value_name = "JOINT=JOINT", requires = "retarget", value_parser = pair)]
    pub(crate) map: Vec<(String, String)>,
    /// Where the motion's skeleton stands upright: a time in it, or a file whose first frame does
    #[arg(long, value_name = "T_OR_FILE", requires = "retarget")]
    pub(crate) reference: Option<String>,
    /// Mend a capture; several may be given, with commas
    #[arg(long, value_name = "MEND", value_delimiter = ',', value_parser = anim_skeleton::Mend::WORDS.iter().map(|own| own.0).collect::<Vec<_>>())]
    pub(crate) mend: Vec<String>,
    /// Replace a file that is read-only, or that no conversion made; never one that is being read
    #[arg(long)]
    pub(crate) overwrite: bool,
    #[command(flatten)]
    pub(crate) destination: Destination,
}

#[derive(Clone, Copy)]
pub(crate) enum Scale {
    By(f32),
    Metres,
}

#[derive(Args)]
pub(crate) struct Particles {
    pub(crate) file: PathBuf,
    /// The particle system; may be left out where there is one
    #[arg(long, value_name = "NAME")]
    pub(crate) system: Option<String>,
    #[command(flatten)]
    pub(crate) times: Times,
    /// Also print radius, mass, and the spin wx, wy, wz in radians a second
    #[arg(long, conflicts_with = "output")]
    pub(crate) all_columns: bool,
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
pub(crate) struct Solve {
    pub(crate) file: PathBuf,
    /// Also write a copy of the scene that has the answers as editable keys
    #[arg(long, value_name = "SCENE")]
    pub(crate) keys: Option<PathBuf>,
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

/// One worker's part of the frames.
#[derive(Clone, Copy)]
pub(crate) struct Shard {
    /// The shard's number, counted from 0.
    index: u32,
    count: u32,
}

impl Shard {
    /// A run rather than every Nth frame, so that a worker simulates onwards from one checkpoint.
    pub(crate) fn of(self, frames: &Range<u32>) -> Range<u32> {
        let edge = |index: u32| frames.start + (frames.len() as u64 * u64::from(index) / u64::from(self.count)) as u32;
        edge(self.index)..edge(self.index + 1)
    }
}

/// Every command and option.
pub(crate) fn declaration() -> clap::Command {
    Arguments::command()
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

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
pub(crate) enum Compare {
    /// Each in a panel of its own
    Side,
    /// In one space, each in a colour
    Overlay,
}
