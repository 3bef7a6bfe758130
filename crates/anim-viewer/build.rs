//! Lists the example files, so that the program can hold them.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

const EXTENSIONS: [&str; 5] = ["toml", "bvh", "obj", "png", "sh"];

fn main() -> io::Result<()> {
    let variable = |name: &str| PathBuf::from(env::var_os(name).expect("cargo sets it"));
    // `bundled` is a link that `cargo package` follows. A checkout on Windows may have a plain file in its place.
    let places = ["bundled", "../../examples"].map(|place| variable("CARGO_MANIFEST_DIR").join(place));
    let folder = places.iter().find(|place| place.is_dir()).ok_or(io::ErrorKind::NotFound)?;
    println!("cargo::rerun-if-changed={}", folder.display());
    let mut list = String::new();
    list_files(folder, "", &mut list)?;
    fs::write(variable("OUT_DIR").join("bundled.rs"), format!("&[\n{list}]\n"))
}

fn list_files(folder: &Path, prefix: &str, list: &mut String) -> io::Result<()> {
    let mut paths = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    paths.sort();
    for path in paths {
        let name = format!("{prefix}{}", path.file_name().unwrap_or_default().display());
        match path.extension() {
            None if path.is_dir() => list_files(&path, &format!("{name}/"), list)?,
            Some(own) if EXTENSIONS.iter().any(|known| own == *known) => {
                let _ = writeln!(list, "File {{ name: {name:?}, bytes: include_bytes!({path:?}) }},");
            }
            _ => {}
        }
    }
    Ok(())
}
