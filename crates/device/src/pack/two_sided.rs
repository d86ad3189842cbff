//! Parts the two copies of a face that is written once for each side, as SketchUp does. Left in one plane, they
//! would show through each other.
//!
//! The copies may be cut into different triangles, so they are found by the edges that they share.

use candela_shaders::abi::Triangle;
use glam::Vec3;
use rayon::prelude::*;

use super::duplicates::hash_of;

/// In a mesh of about unit size: well over the rounding of a hit's distance.
const LIFT: f32 = 2e-6;
/// Faces count as lying in one plane if they are within about this many radians.
const SAME_DIRECTION: f32 = 1.0 / 512.0;

/// An edge's ends, and the direction in which its triangle lies.
type Hinge = [[u32; 3]; 3];

/// With whether the triangle runs along it backwards.
fn hinge(triangle: &Triangle, edge: usize) -> (Hinge, bool) {
    let [from, to, apex] = [0, 1, 2].map(|step| [triangle.a, triangle.b, triangle.c][(edge + step) % 3]);
    let bits = |vector: Vec3| (vector + 0.0).to_array().map(f32::to_bits);
    let is_backwards = bits(from) > bits(to);
    let (start, end) = if is_backwards { (to, from) } else { (from, to) };
    let inwards = (apex - start).reject_from(end - start).normalize_or_zero();
    ([bits(start), bits(end), bits((inwards / SAME_DIRECTION).round())], is_backwards)
}

/// Moves each such triangle a little towards its own front.
pub(super) fn part_two_sided_faces(triangles: &mut [Triangle]) {
    let hinge_of = |key: u64| hinge(&triangles[key as u32 as usize / 3], key as u32 as usize % 3);
    let key = |edge: u32| u64::from(hash_of(hinge_of(edge.into()).0)) << 32 | u64::from(edge);
    let mut keys: Vec<_> = (0..3 * triangles.len() as u32).into_par_iter().map(key).collect();
    keys.par_sort_unstable();
    let mut doubled = Vec::new();
    for alike in keys.chunk_by(|a, b| a >> 32 == b >> 32).filter(|alike| alike.len() > 1) {
        let mut edges: Vec<_> = alike.iter().map(|&key| (hinge_of(key), key as u32 / 3)).collect();
        edges.sort_unstable();
        let hinges = edges.chunk_by(|((a, _), _), ((b, _), _)| a == b);
        let run_both_ways = hinges.filter(|edges| edges[0].0 != edges[edges.len() - 1].0);
        doubled.extend(run_both_ways.flatten().map(|&(_, triangle)| triangle));
    }
    doubled.par_sort_unstable();
    doubled.dedup();
    for index in doubled {
        let Triangle { a, b, c, .. } = &mut triangles[index as usize];
        let size = a.distance(*b).max(a.distance(*c));
        let lift = (*b - *a).cross(*c - *a).normalize_or_zero() * LIFT.min(size / 16.0);
        [a, b, c].into_iter().for_each(|corner| *corner += lift);
    }
}
