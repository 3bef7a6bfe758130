//! Triangle meshes: primitives, OBJ, STL and PLY files, subdivision surfaces, and a tree for finding triangles near a place.
//!
//! ```
//! let tetrahedron = anim_mesh::parse_obj("v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4")?;
//! assert_eq!(tetrahedron.triangles().len(), 4);
//! # Ok::<(), anim_mesh::ObjError>(())
//! ```

mod blob;
mod fairing;
mod lathe;
mod mapping;
mod material;
mod measures;
mod mesh;
mod normals;
mod obj;
mod paint;
mod primitives;
#[cfg(feature = "scans")]
mod scan;
mod split;
mod subdivision;
mod texture;
mod tree;
mod triangle;
mod triangulate;

pub use anim_math::{Affine3, Bounds, Vec2, Vec3};
pub use lathe::Lathe;
pub use mapping::Mapping;
#[cfg(feature = "pictures")]
pub use material::SpecularGlossiness;
pub use material::{
    AlphaMode, Anisotropy, Clearcoat, Iridescence, Material, Phong, Sampler, Sheen, Slot, TextureMap, TextureMaps,
    TextureTransform, Volume,
};
pub use mesh::{Mesh, MeshError};
pub use normals::Normals;
pub use obj::{MaterialLibrary, Obj, ObjError, ObjFault, parse_obj, write_obj, write_obj_with_materials};
pub use paint::Paint;
#[cfg(feature = "scans")]
pub use scan::{ScanError, read_ply, read_stl};
pub use subdivision::{Crease, Scheme, Subdivision, SubdivisionError};
pub use texture::{Filter, Footprint, Texture, TextureError, Wrapping, linear_from_srgb};
pub use tree::TriangleTree;
pub use triangle::Triangle;
