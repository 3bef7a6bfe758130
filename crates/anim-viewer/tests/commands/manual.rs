//! The commands of the manual, run as they are written.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Command;

use crate::shell::Shell;

/// Stands in for the program on the `PATH`. Pictures are made small, and a file for the window is only checked.
const WRAPPER: &str = r#"#!/bin/sh
case $1 in
render) exec "$PROGRAM" "$@" --size 48x27 --quality draft ;;
*.*) exec "$PROGRAM" check "$@" ;;
*) exec "$PROGRAM" "$@" ;;
esac
"#;

/// Building is the work of `.ci/install`, and the cluster that of `.ci/slurm`.
fn is_tried_elsewhere(line: &str) -> bool {
    line.starts_with("cargo ") || line.contains("slurm.sh")
}

fn needs_what_is_missing(block: &str) -> bool {
    let is_missing = |program: &str| Command::new(program).arg("--version").output().is_err();
    (block.contains(".mp4") && is_missing("ffmpeg")) || (block.contains("parallel ") && is_missing("parallel"))
}

/// Runs a page's blocks in order, beside a copy of the examples, and returns how many there were.
fn follow(page: &Path) -> usize {
    let shell = Shell::new();
    let text = fs::read_to_string(page).unwrap();
    let mut count = 0;
    shell.run("examples -o examples", 0);
    fs::write(shell.path("examples/animator"), WRAPPER).unwrap();
    fs::set_permissions(shell.path("examples/animator"), fs::Permissions::from_mode(0o755)).unwrap();
    let path = format!("{}:{}", shell.path("examples").display(), std::env::var("PATH").unwrap());
    for (language, block) in text.split("```").skip(1).step_by(2).filter_map(|block| block.split_once('\n')) {
        if language == "toml" && page.ends_with("tutorial.md") {
            let scene = fs::read_to_string(shell.path("scene.toml")).unwrap();
            fs::write(shell.path("scene.toml"), scene + block).unwrap();
        } else if language == "sh" && !needs_what_is_missing(block) {
            let script = Vec::from_iter(block.lines().filter(|line| !is_tried_elsewhere(line))).join("\n");
            let mut command = Command::new("sh");
            command.args(["-ec", &script]).current_dir(shell.path(".")).env("HOME", shell.path("."));
            let output = command.env("PATH", &path).env("PROGRAM", env!("CARGO_BIN_EXE_animator")).output().unwrap();
            let messages = String::from_utf8_lossy(&output.stderr);
            assert!(output.status.success() && !messages.contains("warning: "), "{page:?}:\n{script}\n{messages}");
            count += 1;
        }
    }
    count
}

#[test]
fn every_command_in_the_manual_works() {
    let repository = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let pages = fs::read_dir(repository.join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let pages =
        pages.chain([repository.join("README.md")]).filter(|page| page.extension().is_some_and(|own| own == "md"));
    assert!(pages.map(|page| follow(&page)).sum::<usize>() >= 10);
}
