//! A scene's meshes at one time, as an OBJ file with its materials and their pictures.

use std::collections::BTreeMap;
use std::path::Path;

use super::shapes::Painter;
use super::{Converted, Job, Losses, Output, contents, refused};
use crate::{Diagnostic, Player, Result};

const PICTURE_PREFIX: &str = "texture-";

/// Whether the `bytes` at `path` are an OBJ file of ours whose library, or a picture of that, is gone.
pub(super) fn lacks_a_file(path: &Path, bytes: &[u8]) -> bool {
    let first_statement = bytes.split(|&byte| byte == b'\n').find(|line| !line.starts_with(b"#"));
    let is_gone = |word: &str| word.starts_with(PICTURE_PREFIX) && !path.with_file_name(word).exists();
    first_statement.is_some_and(|line| line.starts_with(b"mtllib "))
        && contents(&path.with_extension("mtl"))
            .is_none_or(|mtl| String::from_utf8_lossy(&mtl).split_whitespace().any(is_gone))
}

impl Job<'_> {
    /// The OBJ file comes last, so that it never names a file that is not there.
    pub(super) fn obj(&self, path: &Path) -> Result<(Vec<Output>, Converted)> {
        let failed = |error: std::io::Error| Diagnostic::io("write", path, &error);
        let mut shapes = Player::new(self.scene.clone()).meshes(self.start)?;
        let mut losses = Losses::in_obj(self);
        for system in &self.scene.effects().systems {
            if system.appearance().is_some() || !shapes.iter().any(|shape| shape.0 == system.name.text) {
                losses.note_system(system);
            }
        }
        if shapes.is_empty() {
            return Err(refused("there is no mesh to write").with_help("a skeleton goes to `.bvh` or `.glb`"));
        }
        let mut painter = Painter::new(self, true);
        shapes.iter_mut().for_each(|(_, shape)| shape.mesh = painter.paint(shape, &mut losses));

        let mut header = format!("# {}\n", self.stamp);
        self.copyright()
            .lines()
            .for_each(|line| header += &format!("# {}\n", line.trim_end_matches('\\').replace('\r', " ")));
        let library_path = path.with_extension("mtl");
        let mut obj = header.clone().into_bytes();
        let meshes = shapes.iter().map(|(name, shape)| (name.as_str(), &*shape.mesh, self.change() * shape.affine));
        let library_name = library_path.file_name().unwrap_or_default().to_string_lossy();
        let library = anim_mesh::write_obj_with_materials(&mut obj, meshes, &library_name).map_err(failed)?;
        losses.of_materials(library.losses());

        let mut mtl = header.into_bytes();
        let mut pictures = BTreeMap::new();
        let written = library.write(&mut mtl, |texture| {
            let (name, _) = pictures.entry(texture.digest()).or_insert_with(|| {
                let (file, kind) = texture.portable_file();
                // Named for its contents, so that it takes no other picture's place.
                (
                    format!(
                        "{PICTURE_PREFIX}{:016x}.{}",
                        texture.digest(),
                        if kind == "image/png" { "png" } else { "jpg" }
                    ),
                    file.into_owned(),
                )
            });
            String::clone(name)
        });
        written.map_err(failed)?;
        let mut outputs: Vec<_> = pictures
            .into_values()
            .map(|(name, bytes)| Output { path: path.with_file_name(name), bytes, is_stamped: false })
            .collect();
        outputs.extend((!library.is_empty()).then(|| Output {
            path: library_path.clone(),
            bytes: mtl,
            is_stamped: true,
        }));
        outputs.push(Output { path: path.to_owned(), bytes: obj, is_stamped: true });
        Ok((outputs, Converted { frames: 1, warnings: losses.into_warnings(), ..Converted::default() }))
    }
}
