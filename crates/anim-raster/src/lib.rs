//! A CPU rasterizer: a draw list in, an image out, with the same pixels on any thread count and instruction set.
//!
//! ```text
//! list --> shadow --> indirect --> visibility --> resolve --> transparent --> film --> image
//!          (a map for (probes of   (what is       (shading,   (sprites,       (lens, motion,
//!          each lamp) the sky)     nearest)       and rays)   smoke, lines)   bloom, tones)
//! ```
//!
//! Everything is sorted into the `bins` of small tiles, and each tile goes from `visibility` to `transparent` by itself.
//!
//! ```
//! use anim_math::Vec3;
//! use anim_raster::{Camera, Color, DrawList, Look, Particle, Quality, Renderer, Size, Swarm};
//!
//! let mut list = DrawList::new(Camera::looking_at(Vec3::Z * 5.0, Vec3::ZERO));
//! let orange = Particle::new(Vec3::ZERO, 1.0, Color::from_srgb8([255, 128, 0]));
//! list.swarms.push(Swarm::new(Look::Point { pixels: 4.0 }, vec![orange]));
//! let image = Renderer::new().render(&list, Size::new(64, 48)?, Quality::Final);
//! assert_eq!(image.pixel(32, 24), [255, 128, 0, 255]);
//! # Ok::<(), anim_raster::SizeError>(())
//! ```

mod bins;
mod camera;
mod canvas;
mod color;
mod film;
mod image;
mod indirect;
mod lanes;
mod list;
mod panorama;
mod projection;
mod quality;
mod rays;
mod renderer;
mod resolve;
mod rows;
mod shading;
mod shadow;
mod surface;
mod tile;
mod transparent;
mod visibility;

pub use anim_math::{Affine3, Mat3, Rotation, SimdLevel, Vec2, Vec3};
pub use anim_mesh::{Mesh, Texture};
pub use camera::{Camera, Lens};
pub use color::Color;
pub use image::{Image, ObjectMap, Size, SizeError};
pub use list::{
    Attenuation, Background, Blend, Checker, Cone, DrawList, Fog, Grade, Instance, Light, LightKind, Line, Look,
    ObjectId, Particle, Shadows, Sky, Sprite, SurfaceMaterial, Swarm, ToneMap,
};
pub use panorama::{Panorama, PanoramaError};
pub use quality::Quality;
pub use renderer::{Exposure, Renderer};
