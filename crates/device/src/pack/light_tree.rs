//! Builds the tree that picks emitters (after Conty Estevez and Kulla 2018).

use std::f32::consts::PI;

use bytemuck::Zeroable;
use candela_shaders::abi::{EMITTER_POINT, EMITTER_TWO_SIDED, Emitter, LightNode};
use glam::Vec3;

const BINS: usize = 12;
/// Below this depth, emitters are simply halved, which bounds the depth for any input.
const MAX_UNBALANCED_DEPTH: u32 = 32;
const PARALLEL_EMITTERS: usize = 4096;

struct Item {
    emitter: Emitter,
    corners: [Vec3; 3],
    normal: Vec3,
    /// Half the angle of the cone around the normal in which all directions count as normals.
    spread: f32,
    intensity: f32,
}

impl Item {
    fn new(emitter: Emitter) -> Self {
        let Emitter { a, b, c, .. } = emitter;
        let brightness = emitter.radiance.element_sum() / 3.0;
        if emitter.kind == EMITTER_POINT {
            return Self {
                emitter,
                corners: [a; 3],
                normal: b,
                spread: c.x.max(-1.0).acos(),
                intensity: brightness,
            };
        }
        let area = (b - a).as_dvec3().cross((c - a).as_dvec3()) / 2.0;
        let mut normal = area.normalize_or_zero().as_vec3();
        // Opposite normals are the same to a two-sided emitter, so they are made to agree.
        if emitter.kind == EMITTER_TWO_SIDED && normal.dot(Vec3::new(0.3, 0.8, 0.52)) < 0.0 {
            normal = -normal;
        }
        Self {
            emitter,
            corners: [a, b, c],
            normal,
            spread: 0.0,
            intensity: brightness * area.length() as f32,
        }
    }

    /// What the emitters can be sorted by: three coordinates of position, and three of the normal.
    fn key(&self, axis: usize) -> f32 {
        if axis < 3 { self.corners.iter().map(|corner| corner[axis]).sum() } else { self.normal[axis - 3] }
    }
}

#[derive(Clone, Copy)]
struct Cluster {
    min: Vec3,
    max: Vec3,
    weighted_normal: Vec3,
    intensity: f32,
}

impl Cluster {
    const EMPTY: Self = Self { min: Vec3::MAX, max: Vec3::MIN, weighted_normal: Vec3::ZERO, intensity: 0.0 };

    fn of(item: &Item) -> Self {
        let [a, b, c] = item.corners;
        let weighted_normal = item.normal * item.intensity;
        Self { min: a.min(b).min(c), max: a.max(b).max(c), weighted_normal, intensity: item.intensity }
    }

    fn join(self, other: Self) -> Self {
        Self {
            min: self.min.min(other.min),
            max: self.max.max(other.max),
            weighted_normal: self.weighted_normal + other.weighted_normal,
            intensity: self.intensity + other.intensity,
        }
    }

    /// Intensity times size times the solid angle lit, which grows fourfold as the normals disagree.
    /// Infinite or NaN for an empty cluster.
    fn cost(self) -> f32 {
        (4.0 * self.intensity - 3.0 * self.weighted_normal.length()) * (self.max - self.min).length_squared()
    }
}

/// Returns the emitters in the order of the leaves, without those that give no light, and the nodes.
pub fn build(emitters: Vec<Emitter>) -> (Vec<Emitter>, Vec<LightNode>) {
    let mut items: Vec<_> = emitters.into_iter().map(Item::new).filter(|item| item.intensity > 0.0).collect();
    let mut nodes = vec![LightNode::zeroed(); (2 * items.len()).saturating_sub(1)];
    if let Some((root, below)) = nodes.split_first_mut() {
        *root = build_node(&mut items, 0, below, 1, 0);
    }
    (items.into_iter().map(|item| item.emitter).collect(), nodes)
}

/// `below` takes the node's descendants, and starts at node number `first_below`.
fn build_node(
    items: &mut [Item],
    first_emitter: usize,
    below: &mut [LightNode],
    first_below: usize,
    depth: u32,
) -> LightNode {
    let node = LightNode { first_emitter: first_emitter as u32, ..bound(items) };
    let [left, right, below @ ..] = below else { return node };
    let is_large = items.len() > PARALLEL_EMITTERS;
    let middle =
        (depth < MAX_UNBALANCED_DEPTH).then(|| partition(items)).flatten().unwrap_or(items.len() / 2);
    let (left_items, right_items) = items.split_at_mut(middle);
    let (below_left, below_right) = below.split_at_mut(2 * middle - 2);
    let mut build_left =
        || *left = build_node(left_items, first_emitter, below_left, first_below + 2, depth + 1);
    let mut build_right = || {
        *right =
            build_node(right_items, first_emitter + middle, below_right, first_below + 2 * middle, depth + 1)
    };
    if is_large {
        rayon::join(build_left, build_right);
    } else {
        build_left();
        build_right();
    }
    LightNode { first_child: first_below as u32, ..node }
}

fn bound(items: &[Item]) -> LightNode {
    let cluster = items.iter().map(Cluster::of).fold(Cluster::EMPTY, Cluster::join);
    let center = (cluster.min + cluster.max) / 2.0;
    let corners = items.iter().flat_map(|item| item.corners);
    let axis = cluster.weighted_normal.as_dvec3().normalize_or(glam::DVec3::Y).as_vec3();
    let is_two_sided = items.iter().any(|item| item.emitter.kind == EMITTER_TWO_SIDED);
    let angle = |item: &Item| {
        let cosine = if is_two_sided { item.normal.dot(axis).abs() } else { item.normal.dot(axis) };
        item.normal.cross(axis).length().atan2(cosine) + item.spread
    };
    let spread = items.iter().map(angle).fold(0.0, f32::max).min(PI);
    LightNode {
        center,
        radius_squared: corners.map(|corner| corner.distance_squared(center)).fold(0.0, f32::max),
        axis,
        intensity: cluster.intensity,
        cos_spread: spread.cos(),
        sin_spread: spread.sin().copysign(if is_two_sided { -1.0 } else { 1.0 }),
        first_child: 0,
        first_emitter: 0,
    }
}

/// Moves the items of the cheapest split apart, and returns where the second group starts.
fn partition(items: &mut [Item]) -> Option<usize> {
    let binning = |axis| {
        let keys = items.iter().map(|item| item.key(axis));
        let (low, high) = keys.fold((f32::MAX, f32::MIN), |(low, high), key| (key.min(low), key.max(high)));
        move |item: &Item| (((item.key(axis) - low) / (high - low) * BINS as f32) as usize).min(BINS - 1)
    };
    let mut best = None;
    let mut best_cost = f32::INFINITY;
    for bin_of in (0..6).map(binning) {
        let mut bins = [Cluster::EMPTY; BINS];
        for item in items.iter() {
            bins[bin_of(item)] = bins[bin_of(item)].join(Cluster::of(item));
        }
        let mut from_here = bins;
        (0..BINS - 1).rev().for_each(|bin| from_here[bin] = bins[bin].join(from_here[bin + 1]));
        let mut before = Cluster::EMPTY;
        for boundary in 1..BINS {
            before = before.join(bins[boundary - 1]);
            let cost = before.cost() + from_here[boundary].cost();
            if cost < best_cost {
                (best, best_cost) = (Some((bin_of, boundary)), cost);
            }
        }
    }
    let (bin_of, boundary) = best?;
    let mut middle = 0;
    for index in 0..items.len() {
        if bin_of(&items[index]) < boundary {
            items.swap(index, middle);
            middle += 1;
        }
    }
    (0 < middle && middle < items.len()).then_some(middle)
}
