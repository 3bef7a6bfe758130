use std::fs;
use std::io::{BufRead, BufReader};
use std::process::Stdio;

use crate::shell::Shell;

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

const SWAY: &str = include_str!("../../../../examples/sway.bvh");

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
