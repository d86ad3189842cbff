//! Axis-aligned boxes.

use glam::{Vec3A, Vec3Swizzles};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Aabb {
    pub min: Vec3A,
    pub max: Vec3A,
}

impl Aabb {
    pub const EMPTY: Self = Self { min: Vec3A::INFINITY, max: Vec3A::NEG_INFINITY };

    #[inline]
    pub fn point(point: Vec3A) -> Self {
        Self { min: point, max: point }
    }

    #[inline]
    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    #[inline]
    pub fn including(self, point: Vec3A) -> Self {
        self.union(Self::point(point))
    }

    /// The intersection, except that a box which misses `limits` lands on their boundary: a miss by a
    /// rounding error must not lose geometry.
    #[inline]
    pub fn clamped_to(self, limits: Self) -> Self {
        let clamp = |corner: Vec3A| corner.max(limits.min).min(limits.max);
        Self { min: clamp(self.min), max: clamp(self.max) }
    }

    #[inline]
    pub fn padded(self, padding: f32) -> Self {
        Self { min: self.min - padding, max: self.max + padding }
    }

    #[inline]
    pub fn extent(self) -> Vec3A {
        self.max - self.min
    }

    #[inline]
    pub fn center(self) -> Vec3A {
        (self.min + self.max) * 0.5
    }

    /// Proportional to the chance that a random ray meets the box.
    #[inline]
    pub fn half_area(self) -> f32 {
        let extent = self.extent();
        extent.dot(extent.yzx())
    }

    /// The size that rounding errors in and around this box are proportional to.
    #[inline]
    pub fn magnitude(self) -> f32 {
        self.max.max(-self.min).max_element() + self.extent().max_element()
    }
}
