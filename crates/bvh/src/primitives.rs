//! What a tree is built over, and how a triangle is cut by planes.

use candela_shaders::abi::Triangle;
use glam::{Vec3, Vec3A};

use crate::aabb::Aabb;

/// Traversal relies on every primitive's box being padded by this share of its magnitude.
pub(crate) const REQUIRED_PADDING: f32 = 1.0 / (1 << 20) as f32;
/// The surplus absorbs the rounding errors of slicing, and of the padding itself.
const PADDING: f32 = 1.5 * REQUIRED_PADDING;
/// Keeps the cells of a node's grid normal floats, even around a point at the origin.
const MIN_PADDING: f32 = 1e-30;

/// The input of a build.
#[derive(Clone, Copy)]
pub enum Primitives<'a> {
    Triangles(&'a [Triangle]),
    /// The lowest and the highest corner of each box.
    Boxes(&'a [(Vec3, Vec3)]),
}

impl Primitives<'_> {
    pub(crate) fn count(self) -> usize {
        match self {
            Self::Triangles(triangles) => triangles.len(),
            Self::Boxes(boxes) => boxes.len(),
        }
    }

    #[inline]
    pub(crate) fn bounds(self, index: u32) -> Aabb {
        match self {
            Self::Triangles(triangles) => {
                let Triangle { a, b, c, .. } = triangles[index as usize];
                Aabb::point(a.into()).including(b.into()).including(c.into())
            }
            Self::Boxes(boxes) => {
                let (min, max) = boxes[index as usize];
                Aabb::point(min.into()).including(max.into())
            }
        }
    }

    #[inline]
    pub(crate) fn padding(self, index: u32) -> f32 {
        self.bounds(index).magnitude() * PADDING + MIN_PADDING
    }
}

/// Bounds the parts of one triangle that lie between planes across one axis.
pub(crate) struct Slicer {
    /// In increasing order along `axis`.
    corners: [Vec3A; 3],
    positions: [f32; 3],
    axis: usize,
}

impl Slicer {
    #[inline]
    pub fn new(triangle: &Triangle, axis: usize) -> Self {
        let unsorted = [&triangle.a, &triangle.b, &triangle.c];
        let [a, b, c] = unsorted.map(|corner| corner.as_ref()[axis]);
        // Ranking needs no branches, which no processor could predict here.
        let [ab, ac, bc] = [a > b, a > c, b > c].map(usize::from);
        let mut slicer = Self { corners: [Vec3A::ZERO; 3], positions: [0.0; 3], axis };
        for (corner, rank) in unsorted.into_iter().zip([ab + ac, 1 - ab + bc, 2 - ac - bc]) {
            slicer.corners[rank] = Vec3A::from(*corner);
            slicer.positions[rank] = corner.as_ref()[axis];
        }
        slicer
    }

    /// Bounds the segment in which the plane at `position` meets the triangle.
    #[inline]
    pub fn section(&self, position: f32) -> Aabb {
        let on_edge = |from: usize, to: usize| {
            // The smallest float keeps an edge that lies in the plane from dividing zero by zero.
            let length = (self.positions[to] - self.positions[from]).max(f32::from_bits(1));
            let along =
                Vec3A::splat((position - self.positions[from]) / length).clamp(Vec3A::ZERO, Vec3A::ONE);
            self.corners[from] + (self.corners[to] - self.corners[from]) * along
        };
        let short_edge = usize::from(position >= self.positions[1]);
        Aabb::point(on_edge(0, 2)).including(on_edge(short_edge, short_edge + 1))
    }

    /// Bounds the part between two planes, given their positions and sections.
    #[inline]
    pub fn between(&self, (low, low_section): (f32, Aabb), (high, high_section): (f32, Aabb)) -> Aabb {
        let bounds = low_section.union(high_section);
        let mut bounds = if (low..=high).contains(&self.positions[1]) {
            bounds.including(self.corners[1])
        } else {
            bounds
        };
        if high >= self.positions[2] {
            bounds = bounds.including(self.corners[2]);
        }
        bounds
    }

    #[inline]
    pub fn plane(&self, position: f32) -> (f32, Aabb) {
        (position, self.section(position))
    }

    /// Cuts the piece of the triangle inside `piece` in two at `position`.
    pub fn cut(&self, piece: Aabb, position: f32) -> [Aabb; 2] {
        let (mut below, mut above) = (piece, piece);
        below.max[self.axis] = position;
        above.min[self.axis] = position;
        // The piece's ends are rounded, and a triangle almost in their plane reaches far within that error.
        let [a, b, c] = self.corners;
        let reach = piece.padded(Aabb::point(a).including(b).including(c).magnitude() * REQUIRED_PADDING);
        let [low, middle, high] =
            [reach.min[self.axis], position, reach.max[self.axis]].map(|at| self.plane(at));
        [self.between(low, middle).clamped_to(below), self.between(middle, high).clamped_to(above)]
    }
}
