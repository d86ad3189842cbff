//! Places a wide node's children in its slots, so that traversal meets the near ones first.
//!
//! Two slots are ordered by the ray's sign along one axis: that of the highest bit in which they differ. So the
//! slots form a tree that splits by z, then y, then x, and the best of all 40,320 placements is found by trying
//! the 70 ways to split by z.

use glam::Vec3A;

use crate::aabb::Aabb;
use crate::node::WIDTH;

/// Entry `[a][b]` says, for each axis, how much is gained if `b` is placed beyond `a` along it.
type Gains = [[Vec3A; WIDTH]; WIDTH];

/// The child in each slot. Only the first `inner.len()` children matter, as leaves are tested in no order.
pub(crate) fn assign_slots(inner: &[Aabb]) -> [usize; WIDTH] {
    let mut best = (f32::NEG_INFINITY, std::array::from_fn(|slot| slot));
    if inner.len() < 2 {
        return best.1;
    }
    let mut gains: Gains = [[Vec3A::ZERO; WIDTH]; WIDTH];
    for b in 0..inner.len() {
        for a in 0..b {
            gains[a][b] = gain(inner[a], inner[b]);
            gains[b][a] = -gains[a][b];
        }
    }
    // Gains within one half cancel, so a child's gain from being in the lower half is the same for any split.
    let gain_in_lower_half = gains.map(|row| row.iter().map(|gain| gain.z).sum::<f32>());
    for lower in (0..=u8::MAX).filter(|half| half.count_ones() == 4 && half & 1 == 1) {
        let [first, second] = [lower, !lower].map(members);
        let across: f32 = first.iter().map(|&child| gain_in_lower_half[child]).sum();
        let [first, second] = [first, second].map(|half| arrange_half(half, &gains));
        let total = across.abs() + first.0 + second.0;
        if total > best.0 {
            let halves = if across >= 0.0 { [first.1, second.1] } else { [second.1, first.1] };
            best = (total, bytemuck::cast(halves));
        }
    }
    best.1
}

/// Roughly the share of rays that meet both boxes, times how well each axis's sign tells which comes first.
fn gain(a: Aabb, b: Aabb) -> Vec3A {
    let offset = b.center() - a.center();
    let meet_both = a.half_area() * (b.half_area() / a.union(b).half_area());
    offset / (offset.abs() + (a.extent() + b.extent()) * 0.25) * meet_both
}

fn members(mut set: u8) -> [usize; 4] {
    [(); 4].map(|()| {
        let member = set.trailing_zeros() as usize;
        set &= set - 1;
        member
    })
}

/// The best order of four children by y and then x, and its gain.
fn arrange_half([a, b, c, d]: [usize; 4], gains: &Gains) -> (f32, [usize; 4]) {
    let mut best = (f32::NEG_INFINITY, [a, b, c, d]);
    for [a, b, c, d] in [[a, b, c, d], [a, c, b, d], [a, d, b, c]] {
        let across = gains[a][c].y + gains[a][d].y + gains[b][c].y + gains[b][d].y;
        let total = across.abs() + gains[a][b].x.abs() + gains[c][d].x.abs();
        if total > best.0 {
            let by_x = |a: usize, b: usize| if gains[a][b].x >= 0.0 { [a, b] } else { [b, a] };
            let rows = if across >= 0.0 { [by_x(a, b), by_x(c, d)] } else { [by_x(c, d), by_x(a, b)] };
            best = (total, bytemuck::cast(rows));
        }
    }
    best
}
