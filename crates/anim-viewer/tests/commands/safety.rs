//! No work is lost, and nothing out of date is used.

use std::fs;

use crate::shell::Shell;

const SWAY: &str = include_str!("../../../../examples/sway.bvh");

fn read(shell: &Shell, name: &str) -> Vec<u8> {
    fs::read(shell.path(name)).unwrap()
}

/// Standard error of a command that succeeds.
fn said(shell: &Shell, line: &str) -> String {
    let output = shell.command(line).output().unwrap();
    assert!(output.status.success(), "{line}: {output:?}");
    String::from_utf8(output.stderr).unwrap()
}

#[test]
fn nothing_that_a_scene_reads_is_written_over_by_any_name() {
    let shell = Shell::new();
    shell.run("render s.toml -o f/ --frames 0", 0);
    shell.run("render s.toml -o wood.png --at 0", 0);
    let scene = "format = 1\nduration = 0.1\nrender.size = [8, 8]\nfigure.f.file = 'shot.bvh'\nparticles.p.initial = 'start.csv'\n\
        node.a = { shape.kind = 'box', texture = 'wood.png' }\nnode.b = { shape.kind = 'box', texture = 'f/0000.png' }\n\
        node.c.shape = { kind = 'mesh', file = 'm.obj' }";
    let mesh = "mtllib b.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nusemtl m\nf 1 2 3";
    for (name, text) in [
        ("shot.toml", scene),
        ("shot.bvh", SWAY),
        ("start.csv", "x,y,z\n0,0,0"),
        ("m.obj", mesh),
        ("b.mtl", "newmtl m"),
    ] {
        fs::write(shell.path(name), text).unwrap();
    }
    fs::write(shell.path("film.toml"), "format = 1\nshot = [{ scene = 'shot.toml' }]").unwrap();
    fs::copy(shell.path("s.toml"), shell.path("wood.toml")).unwrap();
    fs::hard_link(shell.path("shot.bvh"), shell.path("link.bvh")).unwrap();
    for (line, file) in [
        ("convert shot.toml --out-dir . --to bvh --overwrite", "shot.bvh"),
        ("convert shot.toml link.bvh --overwrite", "link.bvh"),
        ("convert shot.toml b.obj --overwrite", "b.mtl"),
        ("render film.toml --at 0 -o f/../wood.png", "wood.png"),
        ("render shot.toml -o wood.png --sheet 1", "wood.png"),
        ("render wood.toml shot.toml --at 0 --out-dir . --to png", "wood.png"),
        ("render shot.toml -o f/", "f/0000.png"),
        ("pose shot.toml -o start.csv", "start.csv"),
        ("solve shot.toml --keys shot.bvh", "shot.bvh"),
        ("solve shot.toml --keys shot.toml", "shot.toml"),
    ] {
        let before = read(&shell, file);
        assert!(shell.run(line, 1).contains("is being read") && read(&shell, file) == before, "{line}");
    }
}

#[test]
fn convert_replaces_its_own_output_but_no_original_unless_it_is_told_to() {
    let shell = Shell::new();
    fs::write(shell.path("a.bvh"), SWAY).unwrap();
    fs::write(shell.path("box.toml"), "format = 1\nduration = 1\nnode.a.shape.kind = 'box'").unwrap();
    for (line, file) in
        [("convert a.bvh b.bvh", "b.bvh"), ("convert a.bvh b.glb", "b.glb"), ("convert box.toml b.obj", "b.mtl")]
    {
        fs::write(shell.path(file), SWAY).unwrap();
        assert!(shell.run(line, 1).contains("--overwrite") && read(&shell, file) == SWAY.as_bytes());
        shell.run(&format!("{line} --overwrite"), 0);
        shell.run(&format!("{line} --scale 2"), 0);
    }
    shell.run("render s.toml -o a.gif --frames 0", 0);
    for (line, file) in [("convert a.bvh b.bvh", "b.bvh"), ("render s.toml -o a.gif", "a.gif")] {
        let mut permissions = fs::metadata(shell.path(file)).unwrap().permissions();
        permissions.set_readonly(true);
        fs::set_permissions(shell.path(file), permissions).unwrap();
        assert!(shell.run(line, 1).contains("read-only"));
    }
    shell.run("convert a.bvh b.bvh --overwrite", 0);
}

#[test]
fn a_converted_file_that_was_edited_or_that_a_wildcard_matched_is_not_replaced() {
    let shell = Shell::new();
    fs::create_dir(shell.path("in")).unwrap();
    ["in/a.bvh", "in/b.bvh"].iter().for_each(|name| fs::write(shell.path(name), SWAY).unwrap());
    for _ in 0..2 {
        shell.run("convert in --out-dir in --to glb", 0);
        shell.run("convert in/a.glb in/copy.glb", 0);
        fs::remove_file(shell.path("in/copy.glb")).unwrap();
    }
    assert!(shell.run("convert in/a.glb in/b.glb", 1).contains("--overwrite"));
    ["", "--scale 2"].iter().for_each(|more| _ = shell.run(&format!("convert in/a.glb in/c.glb {more}"), 0));

    shell.run("convert in/a.bvh e.bvh", 0);
    fs::write(shell.path("e.bvh"), fs::read_to_string(shell.path("e.bvh")).unwrap().replace("LeftHand", "Hook"))
        .unwrap();
    assert!(shell.run("convert in/a.bvh e.bvh", 1).contains("--overwrite"));
}

#[test]
fn an_obj_that_has_lost_its_library_or_a_picture_is_made_again() {
    let shell = Shell::new();
    shell.run("render s.toml -o wood.png --at 0", 0);
    fs::write(shell.path("s.toml"), "format = 1\nduration = 1\nnode.a = { shape.kind = 'box', texture = 'wood.png' }")
        .unwrap();
    shell.run("convert s.toml out/a.obj", 0);
    for name in shell.list("out") {
        fs::remove_file(shell.path("out").join(name)).unwrap();
        shell.run("convert s.toml out/a.obj --skip-existing", 0);
        assert_eq!(shell.list("out").len(), 3);
    }
}

#[test]
fn skip_existing_keeps_what_is_up_to_date_and_makes_the_rest_again() {
    let shell = Shell::new();
    let scene = "format = 1\nduration = 0.1\nrender.size = [8, 8]\nfigure.f.file = 'a.bvh'\nnode.a.shape.kind = 'box'";
    let commands = ["convert --to bvh", "convert --to glb", "convert --to obj", "pose --to csv", "pose --to npy"];
    for command in commands.into_iter().chain([
        "render --to gif",
        "render --to apng",
        "render --at 0 --to png",
        "render --at 0 --to bmp",
    ]) {
        fs::write(shell.path("a.bvh"), SWAY).unwrap();
        fs::write(shell.path("a.toml"), scene).unwrap();
        let is_kept = |more: &str| {
            said(&shell, &format!("{command} a.toml --out-dir out --skip-existing {more}")).contains("1 were there")
        };
        assert!(!is_kept("") && is_kept(""), "{command}");
        fs::write(shell.path("a.toml"), format!("# A comment changes nothing.\n{scene}")).unwrap();
        assert!(is_kept(""), "{command}");
        fs::write(shell.path("a.bvh"), SWAY.replacen("OFFSET 0", "OFFSET 1", 3)).unwrap();
        assert!(!is_kept("") && !is_kept("--set node.a.position.x=1"), "{command}");
    }
}

#[test]
fn frames_of_another_scene_or_quality_are_neither_kept_nor_joined() {
    let shell = Shell::new();
    let short = "s.toml --set duration=0.2";
    shell.run("render s.toml -o f/", 0);
    shell.run("particles s.toml -o ply/", 0);
    assert!(shell.run(&format!("join f -o m.gif --scene {short}"), 1).contains("0 to 5"));
    shell.run(&format!("render {short} -o f/ --frames 0..4 --quality draft"), 0);
    assert!(shell.run("join f -o m.gif", 1).contains("--allow-stale"));
    shell.run("join f -o m.gif --allow-stale", 0);
    for shard in [2, 1] {
        shell.run(&format!("render {short} -o f/ --skip-existing --shard {shard}/2"), 0);
    }
    shell.run(&format!("join f -o m.gif --scene {short}"), 0);
    shell.run(&format!("render {short} -o whole.gif"), 0);
    shell.run(&format!("particles {short} -o ply/"), 0);
    assert!(read(&shell, "m.gif") == read(&shell, "whole.gif"));
    assert_eq!(["f", "f/outdated", "ply", "ply/outdated"].map(|folder| shell.list(folder).len()), [7, 24, 7, 24]);
}

#[test]
fn a_frame_that_was_retouched_is_kept_and_one_past_the_end_is_not_joined() {
    let shell = Shell::new();
    shell.run("render s.toml -o f/", 0);
    for name in ["f/0003.png", "f/0030.png"] {
        let encoder = png::Encoder::new(fs::File::create(shell.path(name)).unwrap(), 64, 36);
        encoder.write_header().unwrap().write_image_data(&[7; 64 * 36]).unwrap();
    }
    assert!(said(&shell, "render s.toml -o f/ --skip-existing").contains("keeping 1 frame"));
    assert!(read(&shell, "f/0003.png") == read(&shell, "f/0030.png"));
    assert!(said(&shell, "join f -o m.gif").contains("from 30 frames"));
}

#[test]
fn solve_writes_a_setting_whose_name_has_an_equals_sign() {
    let shell = Shell::new();
    let scene = "format = 1\nduration = 1\nnode.jet = {}\nnode.'=1+1'.position = [0.1, 2, 3]\n\
        trajectory.hop = { node = 'jet', waypoints = [{ time = 0, position = [0, 0, 0] }, { time = 1, position = [1, 0, 0] }] }";
    fs::write(shell.path("s.toml"), scene).unwrap();
    shell.run("solve s.toml --keys keyed.toml --set node.\"=1+1\".position.y=7", 0);
    assert!(shell.run("pose keyed.toml --at 0", 0).contains("'=1+1,0.1,7,3,"));
}

#[test]
#[cfg(unix)]
fn two_renders_to_one_name_leave_each_other_alone() {
    let shell = Shell::new();
    let mut long =
        shell.command("render s.toml -o a.gif --set duration=1e5 --set emitter.e.rate=0 --threads 1").spawn().unwrap();
    while shell.list(".").len() < 2 && long.try_wait().unwrap().is_none() {
        std::thread::yield_now();
    }
    shell.run("render s.toml -o a.gif --frames 0..2", 0);
    let count = shell.list(".").len();
    long.kill().and_then(|()| long.wait()).unwrap();
    assert_eq!(count, 3);
}

#[test]
#[cfg(target_os = "linux")]
fn running_out_of_memory_is_an_error_that_names_the_system() {
    let shell = Shell::new();
    fs::write(shell.path("s.toml"), "format = 1\nduration = 1\nparticles.crowd = {}\nemitter.e = { particles = 'crowd', bursts = [[0, 100000000]] }").unwrap();
    let script = r#"ulimit -v 2000000 && exec "$0" particles s.toml --at 0.1 --threads 1"#;
    let output = std::process::Command::new("sh")
        .args(["-c", script, env!("CARGO_BIN_EXE_animator")])
        .current_dir(shell.path("."))
        .output()
        .unwrap();
    let said = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.code() == Some(1) && said.contains("`crowd`") && said.contains("memory"), "{said}");
}
