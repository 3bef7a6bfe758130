//! The captures and meshes that a scene names, each read once.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use anim_mesh::Mesh;
use anim_skeleton::Bvh;

use super::Source;
use crate::diagnostic::Origin;
use crate::{Diagnostic, Result};

/// A file, and where the scene names it.
#[derive(Clone, Debug)]
pub(crate) struct FileName {
    pub(crate) path: PathBuf,
    pub(crate) origin: Origin,
}

impl FileName {
    pub(crate) fn read(&self) -> Result<Arc<Source>> {
        Source::read(&self.path).map_err(|error| error.at(&self.origin))
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Assets {
    captures: BTreeMap<PathBuf, Arc<Bvh>>,
    meshes: BTreeMap<PathBuf, Arc<Mesh>>,
    pub(crate) warnings: Vec<Diagnostic>,
}

impl Assets {
    pub(crate) fn capture(&mut self, file: &FileName) -> Result<Arc<Bvh>> {
        if !self.captures.contains_key(&file.path) {
            let source = file.read()?;
            let bvh = Bvh::parse(&source.text).map_err(|error| source.line(error.line).error(error.fault))?;
            self.warnings.extend(bvh.warnings().iter().map(|warning| source.line(warning.line()).warning(warning)));
            self.captures.insert(file.path.clone(), Arc::new(bvh));
        }
        Ok(self.captures[&file.path].clone())
    }

    pub(crate) fn mesh(&mut self, file: &FileName) -> Result<Arc<Mesh>> {
        if !self.meshes.contains_key(&file.path) {
            let source = file.read()?;
            let mesh =
                anim_mesh::parse_obj(&source.text).map_err(|error| source.line(error.line).error(error.fault))?;
            self.meshes.insert(file.path.clone(), Arc::new(mesh));
        }
        Ok(self.meshes[&file.path].clone())
    }
}
