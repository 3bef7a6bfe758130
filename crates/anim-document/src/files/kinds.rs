//! The kinds of file that hold a figure or a mesh.

use std::path::Path;

/// The format of a figure or a mesh.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "each is named for its format")]
pub enum ModelKind {
    Bvh,
    /// VRM too.
    Gltf,
    Fbx,
    Npy,
    Npz,
    Obj,
    Stl,
    Ply,
}

impl ModelKind {
    /// The extensions of scenes, of figures and of meshes, in that order.
    pub const OPENED: &[&str] = &["toml", "bvh", "glb", "gltf", "vrm", "fbx", "npy", "npz", "obj", "stl", "ply"];
    /// Those of figures and meshes.
    pub const ALL: &[&str] = Self::OPENED.split_at(1).1;
    /// Those of figures.
    pub const FIGURES: &[&str] = Self::ALL.split_at(7).0;
    /// Those of meshes.
    pub const MESHES: &[&str] = Self::ALL.split_at(7).1;

    /// That of a file, by its extension.
    pub fn of(path: impl AsRef<Path>) -> Option<Self> {
        Some(match path.as_ref().extension()?.to_str()?.to_lowercase().as_str() {
            "bvh" => Self::Bvh,
            "glb" | "gltf" | "vrm" => Self::Gltf,
            "fbx" => Self::Fbx,
            "npy" => Self::Npy,
            "npz" => Self::Npz,
            "obj" => Self::Obj,
            "stl" => Self::Stl,
            "ply" => Self::Ply,
            _ => return None,
        })
    }

    /// Whether it holds one mesh, and no joints.
    pub fn is_mesh(self) -> bool {
        matches!(self, Self::Obj | Self::Stl | Self::Ply)
    }

    /// Whether it is NumPy's.
    pub fn is_array(self) -> bool {
        matches!(self, Self::Npy | Self::Npz)
    }

    /// Whether it may hold several motions.
    pub fn has_clips(self) -> bool {
        matches!(self, Self::Gltf | Self::Fbx)
    }
}
