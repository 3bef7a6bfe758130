use std::fs;

use crate::shell::Shell;

#[test]
fn each_example_unpacks_with_all_that_it_needs() {
    let shell = Shell::new();
    let list = shell.run("examples", 0);
    assert!(list.lines().count() > 30);
    for (name, summary) in list.lines().map(|line| line.split_once("  ").unwrap()) {
        assert!(summary.ends_with('.'), "{name} has no summary");
        shell.run(&format!("examples {name} -o {name}"), 0);
        match name {
            "slurm" => assert_eq!(shell.list(name), ["slurm.sh"]),
            "film" => drop(shell.run("info film/film/film.toml", 0)),
            _ => drop(shell.run(&format!("info {name}/{name}.toml"), 0)),
        }
    }
    assert_eq!(shell.list("dancer"), ["dancer.toml", "sway.bvh"]);
    assert!(shell.run("examples flga", 1).contains("did you mean `flag`?"));
}

#[test]
fn a_users_file_is_never_written_over() {
    let shell = Shell::new();
    shell.run("new", 0);
    assert_eq!(shell.run("sample scene.toml node.ball.position.x --at 1.5", 0), "time,node.ball.position.x\n1.5,0\n");
    shell.run("examples flag", 0);
    shell.run("examples flag", 0);
    for name in ["scene.toml", "sway.bvh"] {
        fs::write(shell.path(name), "mine").unwrap();
    }
    shell.run("new scene", 1);
    assert!(shell.run("examples dancer", 1).contains("sway.bvh"));
    assert_eq!(shell.list("."), ["flag.toml", "s.toml", "scene.toml", "sway.bvh"]);
    assert_eq!(["scene.toml", "sway.bvh"].map(|name| fs::read_to_string(shell.path(name)).unwrap()), ["mine"; 2]);
}

#[test]
fn completions_and_manual_pages_know_the_options() {
    let shell = Shell::new();
    for name in ["bash", "zsh", "fish", "powershell", "elvish"] {
        assert!(shell.run(&format!("completions {name}"), 0).contains("skip-existing"), "{name}");
    }
    assert!(shell.run("man", 0).contains(r"animator\-render(1)"));
    shell.run("man -o man1", 0);
    assert!(fs::read_to_string(shell.path("man1/animator-render.1")).unwrap().contains(r"\-\-shard"));
}
