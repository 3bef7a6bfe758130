//! A CPU rasterizer: a draw list in, an image out, with the same pixels on any thread count and instruction set.
//!
//! Triangles and spheres are binned into tiles. Each tile finds what is nearest at every sample, shades each visible
//! surface once a pixel in linear light, and then blends what is see-through, from back to front.
//!
//! ```
//! use anim_math::Vec3;
//! use anim_raster::{Camera, Color, DrawList, Finish, Quality, Renderer, Size, Sphere};
//!
//! let mut list = DrawList::new(Camera::looking_at(Vec3::Z * 5.0, Vec3::ZERO));
//! list.spheres.push(Sphere::new(Vec3::ZERO, 1.0, Color::from_srgb8([255, 128, 0]), Finish::Unlit));
//! let image = Renderer::new().render(&list, Size::new(64, 48)?, Quality::Final);
//! assert_eq!(image.pixel(32, 24), [255, 128, 0, 255]);
//! # Ok::<(), anim_raster::SizeError>(())
//! ```

mod camera;
mod color;
mod draw_list;
mod image;
mod lighting;
mod renderer;
mod shadow;
mod sphere;
mod tile;
mod triangle;

pub use camera::Camera;
pub use color::Color;
pub use draw_list::{Checker, DrawList, Finish, Fog, Instance, Light, Sphere};
pub use image::{Image, Size, SizeError};
pub use renderer::{Quality, Renderer};
