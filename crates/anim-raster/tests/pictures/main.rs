//! Pictures against projective geometry and the laws of light.

mod film;
mod geometry;
mod glass;
mod light;
mod particles;
mod same_pixels;
mod sky;
mod support;
mod surfaces;
