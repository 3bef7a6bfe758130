//! Pictures against projective geometry and the laws of light.

mod geometry;
mod light;
mod particles;
mod same_pixels;
mod support;
mod surfaces;
