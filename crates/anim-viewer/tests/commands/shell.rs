use std::fs;
use std::process::Command;

const SPRAY: &str = r#"format = 1
duration = 1
render.size = [64, 36]
node."=1+1" = { position = [0.1, 2, 3], rotation = [0, 0, 180] }
node.'a, "b"' = {}
particles.p = { radius = 0.1, collide = true }
emitter.e = { particles = "p", rate = 300, speed = 3, spread = 30 }
"#;

pub(crate) struct Shell(tempfile::TempDir);

impl Shell {
    pub(crate) fn new() -> Self {
        let shell = Self(tempfile::tempdir().unwrap());
        fs::write(shell.path("s.toml"), SPRAY).unwrap();
        shell
    }

    pub(crate) fn path(&self, name: &str) -> std::path::PathBuf {
        self.0.path().join(name)
    }

    pub(crate) fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_animator"));
        command.args(line.split_whitespace()).current_dir(self.0.path());
        command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY").env_remove("WAYLAND_SOCKET");
        command
    }

    /// Standard output if the status is 0, and otherwise standard error.
    #[track_caller]
    pub(crate) fn run(&self, line: &str, status: i32) -> String {
        let output = self.command(line).output().unwrap();
        assert_eq!(output.status.code(), Some(status), "{line}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(if status == 0 { output.stdout } else { output.stderr }).unwrap()
    }

    pub(crate) fn list(&self, folder: &str) -> Vec<String> {
        let mut names: Vec<_> = fs::read_dir(self.path(folder))
            .unwrap()
            .map(|file| file.unwrap().file_name().into_string().unwrap())
            .collect();
        names.sort();
        names
    }
}
