//! A plain traversal in double precision, which reads nodes with none of the builder's code.

use candela_bvh::Bvh;
use candela_shaders::abi::Triangle;
use glam::DVec3;
use proptest::test_runner::TestRng;

use super::scenes::random_point;

/// The distance, and the triangle's index.
type Hit = Option<(f64, u32)>;

#[derive(Debug)]
pub struct Ray {
    origin: DVec3,
    direction: DVec3,
}

fn corners(triangle: &Triangle) -> [DVec3; 3] {
    [triangle.a, triangle.b, triangle.c].map(|corner| corner.as_dvec3())
}

fn nearer(a: Hit, b: Hit) -> Hit {
    if a.is_some() && (b.is_none() || a < b) { a } else { b }
}

impl Ray {
    /// Aims at a point of the triangle, often one on an edge or at a corner.
    pub fn towards(triangle: &Triangle, rng: &mut TestRng) -> Self {
        let [a, b, c] = corners(triangle);
        let weights = random_point(rng).as_dvec3().max(DVec3::splat(1e-9));
        let target = (a * weights.x + b * weights.y + c * weights.z) / weights.element_sum();
        let direction = random_point(rng).as_dvec3();
        Self { origin: target - direction * (a.distance(b) + a.distance(c)), direction }
    }

    fn hit(&self, triangles: &[Triangle], index: u32) -> Hit {
        let [a, b, c] = corners(&triangles[index as usize]);
        let normal = (b - a).cross(c - a);
        let distance = normal.dot(a - self.origin) / normal.dot(self.direction);
        let point = self.origin + self.direction * distance;
        let inside = [(a, b), (b, c), (c, a)]
            .iter()
            .all(|&(from, to)| (to - from).cross(point - from).dot(normal) >= 0.0);
        // From much further than its own size, even double precision cannot resolve a triangle.
        let resolved = self.origin.length() < 1e6 * (a.length() + b.length() + c.length());
        (inside && resolved && distance >= 0.0 && distance.is_finite()).then_some((distance, index))
    }

    pub fn brute_force(&self, triangles: &[Triangle]) -> Hit {
        (0..triangles.len() as u32).map(|index| self.hit(triangles, index)).fold(None, nearer)
    }

    pub fn traverse(&self, bvh: &Bvh, triangles: &[Triangle]) -> Hit {
        let mut nearest: Hit = None;
        let mut pending = vec![0];
        while let Some(index) = pending.pop() {
            let node = &bvh.nodes[index as usize];
            let (inner_mask, leaf_mask) = (node.cell.x.to_bits() & 0xff, node.cell.y.to_bits() & 0xffff);
            let rank =
                |mask: u32, bit: usize| (mask >> bit & 1 == 1).then(|| (mask % (1 << bit)).count_ones());
            for slot in 0..8 {
                let (mut enter, mut exit) = (0.0, nearest.map_or(f64::INFINITY, |(distance, _)| distance));
                for (axis, planes) in [node.x, node.y, node.z].iter().enumerate() {
                    let [low, high] = [planes.low[slot], planes.high[slot]].map(|cells| {
                        let plane =
                            f64::from(node.origin[axis]) + f64::from(cells) * f64::from(node.cell[axis]);
                        (plane - self.origin[axis]) / self.direction[axis]
                    });
                    (enter, exit) = (low.min(high).max(enter), low.max(high).min(exit));
                }
                if enter > exit {
                    continue;
                }
                pending.extend(rank(inner_mask, slot).map(|rank| node.first_child + rank));
                for rank in [slot, 8 + slot].into_iter().filter_map(|bit| rank(leaf_mask, bit)) {
                    nearest =
                        nearer(nearest, self.hit(triangles, bvh.leaves[(node.first_leaf + rank) as usize]));
                }
            }
        }
        nearest
    }
}
