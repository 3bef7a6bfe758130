//! Texture coordinates for meshes that have none.

use std::f32::consts::{PI, TAU};
use std::sync::Arc;

use anim_math::{Vec2, Vec3};

use crate::{Material, Mesh, Paint, Slot, Texture, TextureMap, Triangle};

/// How a picture is laid on a mesh. It reads the right way round from outside.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Mapping {
    /// Once on each side of the box around the mesh. From above, its top is towards -Z.
    Box,
    /// Once around Y, as a label, with its middle towards +Z; and once on each flat end.
    Cylinder,
    /// Wraps the picture as a map of the world, by longitude and latitude.
    Globe,
}

impl Mesh {
    /// The same shape with one white material that has `texture`, repeated `repeats` times across and down. Its own
    /// texture coordinates are used if it has them, and otherwise `mapping`.
    pub fn with_texture(self, texture: Arc<Texture>, mapping: Mapping, repeats: Vec2) -> Self {
        let mut paint = self.coordinates(mapping, repeats);
        let mut material = Material::new(Vec3::ONE);
        if !texture.is_opaque() {
            material.alpha_mode = crate::AlphaMode::Blend;
        }
        material.maps.insert(Slot::Color, TextureMap::new(texture));
        paint.materials = vec![material];
        paint.choices.clear();
        self.with_paint(paint)
    }

    /// The same with those texture coordinates, and its own materials.
    pub fn with_coordinates(self, mapping: Mapping, repeats: Vec2) -> Self {
        let paint = self.coordinates(mapping, repeats);
        self.with_paint(paint)
    }

    fn coordinates(&self, mapping: Mapping, repeats: Vec2) -> Paint {
        let mut paint = self.paint().cloned().unwrap_or_default();
        if paint.coordinates.is_empty() {
            let center = self.bounds().center();
            let size = self.bounds().size().max(Vec3::splat(f32::MIN_POSITIVE));
            let in_unit_box = |index: usize| Triangle(self.triangle(index).0.map(|corner| (corner - center) / size));
            paint.coordinates =
                (0..self.triangles().len()).map(|index| mapping.coordinates(in_unit_box(index))).collect();
        }
        paint.coordinates.as_flattened_mut().iter_mut().for_each(|place| *place *= repeats);
        paint
    }
}

impl Mapping {
    fn coordinates(self, triangle: Triangle) -> [Vec2; 3] {
        let normal = triangle.normal_or_zero();
        if self == Self::Box || (self == Self::Cylinder && normal.y.abs() > 0.999) {
            return triangle.0.map(|Vec3 { x, y, z }| match normal.abs().max_position() {
                0 => Vec2::new(-z * normal.x.signum(), -y) + 0.5,
                1 => Vec2::new(x, z * normal.y.signum()) + 0.5,
                _ => Vec2::new(x * normal.z.signum(), -y) + 0.5,
            });
        }
        let longitude = |point: Vec3| libm::atan2f(point.x, point.z) / TAU + 0.5;
        let middle = longitude(triangle.0.into_iter().sum());
        triangle.0.map(|corner| {
            // A pole has no longitude of its own, and a corner on the seam has two.
            let across = if corner.x == 0.0 && corner.z == 0.0 { middle } else { longitude(corner) };
            let latitude = libm::atan2f(corner.y, corner.with_y(0.0).length()) / PI;
            Vec2::new(across + (middle - across).round(), 0.5 - if self == Self::Globe { latitude } else { corner.y })
        })
    }
}
