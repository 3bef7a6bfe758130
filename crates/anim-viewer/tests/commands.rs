//! The built program, from outside.

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

const SPRAY: &str = r#"format = 1
duration = 1
render.size = [64, 36]
node."=1+1" = { position = [0.1, 2, 3], rotation = [0, 0, 180] }
node.'a, "b"' = {}
particles.p = { radius = 0.1, collide = true }
emitter.e = { particles = "p", rate = 300, speed = 3, spread = 30 }
"#;

struct Shell(tempfile::TempDir);

impl Shell {
    fn new() -> Self {
        let shell = Self(tempfile::tempdir().unwrap());
        fs::write(shell.path("s.toml"), SPRAY).unwrap();
        shell
    }

    fn path(&self, name: &str) -> std::path::PathBuf {
        self.0.path().join(name)
    }

    fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_animator"));
        command.args(line.split_whitespace()).current_dir(self.0.path());
        command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY").env_remove("WAYLAND_SOCKET");
        command
    }

    /// Standard output if the status is 0, and otherwise standard error.
    #[track_caller]
    fn run(&self, line: &str, status: i32) -> String {
        let output = self.command(line).output().unwrap();
        assert_eq!(output.status.code(), Some(status), "{line}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(if status == 0 { output.stdout } else { output.stderr }).unwrap()
    }

    fn list(&self, folder: &str) -> Vec<String> {
        let mut names: Vec<_> = fs::read_dir(self.path(folder))
            .unwrap()
            .map(|file| file.unwrap().file_name().into_string().unwrap())
            .collect();
        names.sort();
        names
    }
}

#[test]
fn tables_are_csv_in_which_names_stay_text() {
    let shell = Shell::new();
    assert_eq!(
        shell.run("sample s.toml camera.fov camera.look_at.y --frames 15 --set camera.fov=25", 0),
        "time,camera.fov,camera.look_at.y\n0.5,25,1\n"
    );
    let pose = shell.run("pose s.toml --at 1", 0);
    assert!(
        pose.starts_with("time,node,x,y,z,qx,qy,qz,qw\n1,'=1+1,0.1,2,3,0,0,1,0")
            && pose.ends_with("\n1,\"a, \"\"b\"\"\",0,0,0,0,0,0,1\n")
    );
    assert_eq!(shell.run("particles s.toml --at 0.1,0.2", 0).lines().count(), 1 + 30 + 60);
    assert!(shell.run("info s.toml --json", 0).contains("\"frames\": 30"));
}

#[test]
fn frames_do_not_depend_on_the_range_the_threads_or_the_bake() {
    let shell = Shell::new();
    shell.run("render s.toml -o whole/ --threads 1", 0);
    assert_eq!(shell.list("."), ["s.toml", "whole"], "only `bake` writes a cache");
    shell.run("bake s.toml", 0);
    shell.run("render s.toml -o part/ --threads 3 --frames 20..22", 0);
    shell.run("render s.toml -o still.png --at 0.7", 0);
    assert_eq!(
        (shell.list("whole").len(), shell.list("part")),
        (30, vec!["0020.png".to_owned(), "0021.png".to_owned()])
    );
    let [whole, part, still, other] = ["whole/0021.png", "part/0021.png", "still.png", "part/0020.png"]
        .map(|name| fs::read(shell.path(name)).unwrap());
    assert!(whole == part && whole == still && whole != other && !shell.list("s.cache").is_empty());
    assert_eq!(png::Decoder::new(std::io::Cursor::new(still)).read_info().unwrap().info().size(), (64, 36));
}

#[test]
fn a_gif_has_the_right_length_at_any_rate() {
    let shell = Shell::new();
    for (fps, frames) in [(30, 30), (50, 50), (120, 40)] {
        shell.run(&format!("render s.toml -o movie.gif --set fps={fps}"), 0);
        let delays: Vec<u16> = gif::Decoder::new(File::open(shell.path("movie.gif")).unwrap())
            .unwrap()
            .into_iter()
            .map(|frame| frame.unwrap().delay)
            .collect();
        assert_eq!((delays.len(), delays.iter().sum::<u16>()), (frames, 100));
    }
}

#[test]
fn a_render_that_blows_up_keeps_the_old_file_and_names_the_remedy() {
    let shell = Shell::new();
    fs::write(shell.path("movie.gif"), "yesterday").unwrap();
    assert!(
        shell
            .run("render s.toml -o movie.gif --set force.air={kind='drag',linear=1e4}", 1)
            .contains("steps_per_second")
    );
    assert_eq!(
        (fs::read_to_string(shell.path("movie.gif")).unwrap().as_str(), shell.list(".").len()),
        ("yesterday", 2)
    );
}

#[test]
fn wrong_usage_is_2_and_bad_input_is_1() {
    let shell = Shell::new();
    for line in [
        "rendr",
        "render s.toml",
        "render s.toml -o a.png",
        "render s.toml -o a.gif --size 99999x9",
        "pose s.toml --at x",
    ] {
        shell.run(line, 2);
    }
    for line in [
        "check s.toml missing.toml",
        "pose s.toml --at 2",
        "render s.toml -o a.gif --frames 5..99",
        "sample s.toml nothing",
    ] {
        shell.run(line, 1);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn with_no_display_the_window_names_render() {
    assert!(Shell::new().run("", 1).contains("animator render"));
}

#[test]
fn a_closed_pipe_ends_a_command_silently() {
    let shell = Shell::new();
    let mut child = shell.command("particles s.toml").stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    BufReader::new(child.stdout.take().unwrap()).read_line(&mut String::new()).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty());
}

const SWAY: &str = include_str!("../../../examples/sway.bvh");

#[test]
fn convert_trims_and_rescales_and_never_writes_over_what_it_reads() {
    let shell = Shell::new();
    fs::write(shell.path("a.bvh"), SWAY).unwrap();
    shell.run("convert a.bvh b.bvh --frames 2..12 --scale 2", 0);
    let height =
        |line: &str| shell.run(line, 0).lines().nth(1).unwrap().split(',').nth(3).unwrap().parse::<f32>().unwrap();
    assert!((height("pose b.bvh --frames 9") - 2.0 * height("pose a.bvh --frames 11")).abs() < 1e-3);
    assert!(shell.run("pose b.bvh --frames 10", 1).contains("frame 10 is not"));
    for line in ["convert a.bvh ./a.bvh", "convert b.bvh a.bvh --retarget a.bvh"] {
        assert!(shell.run(line, 1).contains("over itself"));
    }
    assert_eq!(fs::read_to_string(shell.path("a.bvh")).unwrap(), SWAY);
    shell.run("convert a.bvh c.bvh --fps 0", 2);
}

#[test]
fn a_folder_is_mirrored_past_a_bad_file_and_can_be_resumed() {
    let shell = Shell::new();
    fs::create_dir_all(shell.path("in/deep")).unwrap();
    for (name, text) in [("in/a.bvh", SWAY), ("in/bad.bvh", &SWAY[..400]), ("in/deep/c.bvh", SWAY)] {
        fs::write(shell.path(name), text).unwrap();
    }
    assert!(shell.run("convert in --out-dir out --to glb", 1).contains("1 of 3 files failed: in/bad.bvh"));
    assert_eq!(
        (shell.list("out"), shell.list("out/deep")),
        (vec!["a.glb".into(), "deep".into()], vec!["c.glb".into()])
    );
    fs::write(shell.path("in/bad.bvh"), SWAY).unwrap();
    fs::write(shell.path("out/a.glb"), "kept").unwrap();
    shell.run("convert in --out-dir out --to glb --skip-existing", 0);
    assert_eq!((fs::read(shell.path("out/a.glb")).unwrap(), shell.list("out").len()), (b"kept".to_vec(), 3));
    assert_eq!(shell.run("info in", 0).lines().count(), 4);
    fs::copy(shell.path("out/bad.glb"), shell.path("in/a.glb")).unwrap();
    assert!(shell.run("pose in --out-dir out --to npy", 1).contains("`in/a.bvh` and `in/a.glb` would both"));
}
