//! Writes and reads the compressed node.

use candela_shaders::abi::{BvhNode, BvhPlanes};
use glam::{DVec3, Vec3A};

use crate::aabb::Aabb;
use crate::collapse::{Child, Content};

pub(crate) const WIDTH: usize = 8;
/// Traversal relies on every plane lying this many cells outside its child.
pub(crate) const REQUIRED_MARGIN: f32 = 1.0 / 64.0;
/// The surplus absorbs the rounding errors of quantising.
const MARGIN: f32 = REQUIRED_MARGIN + 1.0 / 1024.0;

/// Compresses the children of a node that spans `bounds`. The caller fills in the two indices.
pub(crate) fn encode(bounds: Aabb, children: &[Option<Child>; WIDTH]) -> BvhNode {
    let (mut inner_mask, mut leaf_mask) = (0, 0);
    for (slot, child) in children.iter().enumerate() {
        match child.map(|child| child.content) {
            Some(Content::Inner(_)) => inner_mask |= 1 << slot,
            Some(Content::Leaf(_, None)) => leaf_mask |= 1 << slot,
            Some(Content::Leaf(_, Some(_))) => leaf_mask |= 0x101 << slot,
            None => {}
        }
    }
    let origin = bounds.min - (bounds.extent() * (2.0 * MARGIN / 255.0) + bounds.min.abs() * f32::EPSILON);
    let mut cell = (bounds.max - origin) / (255.0 - 2.0 * MARGIN);
    cell.x = round_up_to_low_bits(cell.x, inner_mask, 8);
    cell.y = round_up_to_low_bits(cell.y, leaf_mask, 16);

    let mut planes = [BvhPlanes { low: [u8::MAX; WIDTH], high: [0; WIDTH] }; 3];
    for (slot, child) in children.iter().enumerate() {
        let Some(Child { bounds, .. }) = child else { continue };
        let low: Vec3A = (bounds.min - origin) / cell - MARGIN;
        let high: Vec3A = (bounds.max - origin) / cell + (MARGIN + 1.0);
        for (axis, planes) in planes.iter_mut().enumerate() {
            planes.low[slot] = low[axis] as u8;
            planes.high[slot] = high[axis] as u8;
        }
    }
    let [x, y, z] = planes;
    BvhNode { origin: origin.into(), cell: cell.into(), first_child: 0, first_leaf: 0, x, y, z }
}

/// The smallest float from `value` up whose lowest `count` bits are `bits`.
fn round_up_to_low_bits(value: f32, bits: u32, count: u32) -> f32 {
    f32::from_bits(value.to_bits() + (bits.wrapping_sub(value.to_bits()) & ((1 << count) - 1)))
}

/// One slot of a compressed node, decoded.
pub(crate) struct Slot {
    pub low: DVec3,
    pub high: DVec3,
    /// The index of the node that it holds.
    pub child: Option<usize>,
    /// The leaf entries that it holds.
    pub entries: [Option<usize>; 2],
}

impl Slot {
    pub fn decode(node: &BvhNode, slot: usize) -> Self {
        let index = |first: u32, mask: f32, bit: usize| {
            let below = mask.to_bits() & ((1 << bit) - 1);
            (mask.to_bits() >> bit & 1 == 1).then(|| first as usize + below.count_ones() as usize)
        };
        let corner = |cells: [u8; 3]| {
            node.origin.as_dvec3() + DVec3::from_array(cells.map(f64::from)) * node.cell.as_dvec3()
        };
        let planes = [&node.x, &node.y, &node.z];
        Self {
            low: corner(planes.map(|planes| planes.low[slot])),
            high: corner(planes.map(|planes| planes.high[slot])),
            child: index(node.first_child, node.cell.x, slot),
            entries: [slot, WIDTH + slot].map(|bit| index(node.first_leaf, node.cell.y, bit)),
        }
    }

    /// The slots of `node` that hold something.
    pub fn occupied(node: &BvhNode) -> impl Iterator<Item = Self> {
        (0..WIDTH)
            .map(|slot| Self::decode(node, slot))
            .filter(|slot| slot.child.is_some() || slot.entries != [None; 2])
    }
}
