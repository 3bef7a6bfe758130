//! Axis-aligned boxes.

use glam::{Affine3, Vec3};

/// An axis-aligned box, its faces included.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    /// The lowest corner.
    pub min: Vec3,
    /// The highest corner.
    pub max: Vec3,
}

impl Bounds {
    /// Holds nothing, and changes nothing in a union.
    pub const EMPTY: Self = Self { min: Vec3::INFINITY, max: Vec3::NEG_INFINITY };

    /// The smallest box that holds `points`.
    #[inline]
    pub fn around(points: impl IntoIterator<Item = Vec3>) -> Self {
        points.into_iter().fold(Self::EMPTY, |bounds, point| bounds.union(Self { min: point, max: point }))
    }

    /// Whether it holds no point.
    #[inline]
    pub fn is_empty(self) -> bool {
        !self.min.cmple(self.max).all()
    }

    /// The smallest box that holds both.
    #[inline]
    pub fn union(self, other: Self) -> Self {
        Self { min: other.min.min(self.min), max: other.max.max(self.max) }
    }

    /// Whether the two share a point.
    #[inline]
    pub fn overlaps(self, other: Self) -> bool {
        (self.min.cmple(other.max) & other.min.cmple(self.max)).all()
    }

    /// The box with every face moved out by `margin`.
    #[inline]
    pub fn grown(self, margin: f32) -> Self {
        Self { min: self.min - margin, max: self.max + margin }
    }

    /// The middle.
    #[inline]
    pub fn center(self) -> Vec3 {
        (self.min + self.max) * 0.5
    }

    /// The length of each side.
    #[inline]
    pub fn size(self) -> Vec3 {
        self.max - self.min
    }

    /// The squared distance to `point`; zero inside.
    #[inline]
    pub fn distance_squared(self, point: Vec3) -> f32 {
        (self.min - point).max(point - self.max).max(Vec3::ZERO).length_squared()
    }

    /// The eight corners.
    pub fn corners(self) -> [Vec3; 8] {
        let side = |corner: usize, axis: usize| if corner >> axis & 1 == 0 { self.min[axis] } else { self.max[axis] };
        std::array::from_fn(|corner| Vec3::new(side(corner, 0), side(corner, 1), side(corner, 2)))
    }

    /// The smallest box that holds this one after `affine`.
    pub fn transformed(self, affine: &Affine3) -> Self {
        if self.is_empty() { self } else { Self::around(self.corners().map(|corner| affine.transform_point3(corner))) }
    }
}
