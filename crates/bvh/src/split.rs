//! Finds where to divide a set of references, by the binned surface area heuristic (Wald 2007) and by
//! spatial splits (Stich, Friedrich and Dietrich 2009).

use candela_shaders::abi::Triangle;
use glam::Vec3A;
use rayon::prelude::*;

use crate::aabb::Aabb;
use crate::binary::Node;
use crate::primitives::Slicer;

/// References binned by one task.
const CHUNK: usize = 8192;

/// Equal bins along each axis of a box.
#[derive(Clone, Copy)]
pub(crate) struct Grid {
    origin: Vec3A,
    bins_per_unit: Vec3A,
    bin_size: Vec3A,
    last_bin: f32,
}

impl Grid {
    fn new(bounds: Aabb, bins: usize) -> Self {
        let bins_per_unit = bins as f32 / bounds.extent();
        Self {
            origin: bounds.min,
            bins_per_unit: Vec3A::select(bins_per_unit.cmplt(Vec3A::INFINITY), bins_per_unit, Vec3A::ZERO),
            bin_size: bounds.extent() / bins as f32,
            last_bin: (bins - 1) as f32,
        }
    }

    #[inline]
    fn coordinates(&self, point: Vec3A) -> Vec3A {
        (point - self.origin) * self.bins_per_unit
    }

    #[inline]
    fn bins_at(&self, coordinates: Vec3A) -> [usize; 3] {
        coordinates.min(Vec3A::splat(self.last_bin)).to_array().map(|bin| usize::from(bin as u8))
    }

    #[inline]
    fn plane_below(&self, bin: usize, axis: usize) -> f32 {
        self.origin[axis] + self.bin_size[axis] * bin as f32
    }
}

/// A plane between two bins, and what it would leave on either side.
#[derive(Clone, Copy)]
pub(crate) struct Split {
    pub cost: f32,
    pub axis: usize,
    pub bounds: [Aabb; 2],
    pub counts: [u32; 2],
    grid: Grid,
    first_bin_above: usize,
}

impl Split {
    pub fn position(&self) -> f32 {
        self.grid.plane_below(self.first_bin_above, self.axis)
    }

    #[inline]
    pub fn is_below(&self, point: Vec3A) -> bool {
        self.grid.coordinates(point)[self.axis] < self.first_bin_above as f32
    }

    /// The half area of the space that both sides claim.
    pub fn overlap(&self) -> f32 {
        let [below, above] = self.bounds;
        let shared = Aabb { min: below.min.max(above.min), max: below.max.min(above.max) };
        if shared.min.cmple(shared.max).all() { shared.half_area() } else { 0.0 }
    }
}

struct Bins<const N: usize> {
    bounds: [[Aabb; N]; 3],
    /// How many references start in each bin, and how many end there.
    counts: [[[u32; 2]; N]; 3],
}

impl<const N: usize> Bins<N> {
    const EMPTY: Self = Self { bounds: [[Aabb::EMPTY; N]; 3], counts: [[[0; 2]; N]; 3] };

    #[inline]
    fn fill(references: &[Node], add: impl Fn(&mut Self, &Node) + Sync) -> Self {
        let fill_chunk = |chunk: &[Node]| {
            let mut bins = Self::EMPTY;
            chunk.iter().for_each(|reference| add(&mut bins, reference));
            bins
        };
        if references.len() <= 2 * CHUNK {
            return fill_chunk(references);
        }
        // Boxed, because rayon keeps several results in each frame of its recursion.
        let chunks = references.par_chunks(CHUNK).map(|chunk| Box::new(fill_chunk(chunk)));
        *chunks.reduce(|| Box::new(Self::EMPTY), |bins, other| bins.merge(&other))
    }

    fn merge(mut self: Box<Self>, other: &Self) -> Box<Self> {
        for axis in 0..3 {
            for bin in 0..N {
                self.grow(axis, bin, other.bounds[axis][bin]);
                self.counts[axis][bin][0] += other.counts[axis][bin][0];
                self.counts[axis][bin][1] += other.counts[axis][bin][1];
            }
        }
        self
    }

    #[inline]
    fn grow(&mut self, axis: usize, bin: usize, bounds: Aabb) {
        self.bounds[axis][bin] = self.bounds[axis][bin].union(bounds);
    }

    #[inline]
    fn count(&mut self, axis: usize, first_bin: usize, last_bin: usize) {
        self.counts[axis][first_bin][0] += 1;
        self.counts[axis][last_bin][1] += 1;
    }

    /// The cheapest plane that leaves something on both sides, and at most `capacity` references in all.
    fn cheapest_split(&self, grid: Grid, capacity: usize) -> Option<Split> {
        let mut cheapest = None;
        let mut lowest_cost = f32::INFINITY;
        let mut above = [(Aabb::EMPTY, 0); N];
        for axis in 0..3 {
            let (mut bounds, mut count) = (Aabb::EMPTY, 0);
            for bin in (1..N).rev() {
                bounds = bounds.union(self.bounds[axis][bin]);
                count += self.counts[axis][bin][1];
                above[bin] = (bounds, count);
            }
            (bounds, count) = (Aabb::EMPTY, 0);
            for (bin, &(bounds_above, count_above)) in above.iter().enumerate().skip(1) {
                bounds = bounds.union(self.bounds[axis][bin - 1]);
                count += self.counts[axis][bin - 1][0];
                // An empty side costs infinity times zero, which is never the lowest.
                let cost = bounds.half_area() * count as f32 + bounds_above.half_area() * count_above as f32;
                if cost < lowest_cost && (count + count_above) as usize <= capacity {
                    lowest_cost = cost;
                    cheapest = Some((axis, bin, [bounds, bounds_above], [count, count_above]));
                }
            }
        }
        let (axis, first_bin_above, bounds, counts) = cheapest?;
        Some(Split { cost: lowest_cost, axis, bounds, counts, grid, first_bin_above })
    }
}

/// The best way to divide whole references by their centres, which lie in `centers`.
pub(crate) fn find_object_split(references: &[Node], centers: Aabb) -> Option<Split> {
    match references.len() {
        0..=4 => bin_objects::<4>(references, centers),
        5..=16 => bin_objects::<8>(references, centers),
        17..=128 => bin_objects::<16>(references, centers),
        _ => bin_objects::<32>(references, centers),
    }
}

// Not inlined, so that the bins stay out of the builder's recursive frames.
#[inline(never)]
fn bin_objects<const N: usize>(references: &[Node], centers: Aabb) -> Option<Split> {
    let grid = Grid::new(centers, N);
    let bins = Bins::<N>::fill(references, |bins, reference| {
        let bounds = reference.bounds();
        for (axis, bin) in grid.bins_at(grid.coordinates(bounds.center())).into_iter().enumerate() {
            bins.grow(axis, bin, bounds);
            bins.count(axis, bin, bin);
        }
    });
    bins.cheapest_split(grid, references.len())
}

/// The best plane through `bounds` if the triangles that cross it are cut, giving up to `capacity` pieces.
pub(crate) fn find_spatial_split(
    references: &[Node],
    triangles: &[Triangle],
    bounds: Aabb,
    capacity: usize,
) -> Option<Split> {
    match references.len() {
        0..=16 => bin_pieces::<8>(references, triangles, bounds, capacity),
        17..=256 => bin_pieces::<16>(references, triangles, bounds, capacity),
        _ => bin_pieces::<32>(references, triangles, bounds, capacity),
    }
}

#[inline(never)]
fn bin_pieces<const N: usize>(
    references: &[Node],
    triangles: &[Triangle],
    bounds: Aabb,
    capacity: usize,
) -> Option<Split> {
    // A reference that only touches a plane does not cross it.
    const TOUCH_IN_BINS: f32 = 1e-4;
    let grid = Grid::new(bounds, N);
    let bins = Bins::<N>::fill(references, |bins, reference| {
        let piece = reference.bounds();
        let first_bins = grid.bins_at(grid.coordinates(piece.min) + TOUCH_IN_BINS);
        let last_bins = grid.bins_at(grid.coordinates(piece.max) - TOUCH_IN_BINS);
        for axis in 0..3 {
            let (first, last) = (first_bins[axis], last_bins[axis].max(first_bins[axis]));
            bins.count(axis, first, last);
            if last - first <= 1 {
                // For a reference this small, cutting its box is a good enough estimate, and far cheaper.
                let on_axis = Vec3A::AXES[axis].cmpeq(Vec3A::ONE);
                let [below, above] = [first + 1, last].map(|bin| Vec3A::splat(grid.plane_below(bin, axis)));
                let max = Vec3A::select(on_axis, piece.max.min(below), piece.max);
                let min = Vec3A::select(on_axis, piece.min.max(above), piece.min);
                bins.grow(axis, first, Aabb { max, ..piece });
                bins.grow(axis, last, Aabb { min, ..piece });
                continue;
            }
            let slicer = Slicer::new(&triangles[reference.primitive() as usize], axis);
            let mut low = slicer.plane(piece.min[axis]);
            for bin in first..=last {
                let high =
                    slicer.plane(if bin == last { piece.max[axis] } else { grid.plane_below(bin + 1, axis) });
                bins.grow(axis, bin, slicer.between(low, high).clamped_to(piece));
                low = high;
            }
        }
    });
    bins.cheapest_split(grid, capacity).filter(|split| !split.counts.contains(&0))
}
