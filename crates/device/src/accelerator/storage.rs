//! Trees on a device, and their way there in pieces.

use bytemuck::Pod;
use candela_shaders::abi::{BvhNode, Triangle};

use crate::pack::PackedBvh;
use crate::{Device, DeviceBuffer, Result};

/// A few milliseconds' worth.
const PIECE_BYTES: usize = 8 << 20;

pub(super) struct Storage {
    pub nodes: DeviceBuffer<BvhNode>,
    pub triangles: DeviceBuffer<Triangle>,
}

impl Storage {
    pub fn upload(device: &Device, PackedBvh { header, memory }: &PackedBvh) -> Result<Self> {
        Ok(Self {
            nodes: device.upload_hot_section("nodes", memory, header.nodes)?,
            triangles: device.upload_hot_section("leaf_triangles", memory, header.triangles)?,
        })
    }
}

/// The trees of ten million triangles take a quarter of a second to upload, which an edit must not wait for.
pub(super) struct Delivery {
    pub trees: PackedBvh,
    storage: Storage,
    /// How many nodes and triangles have arrived.
    sent: [usize; 2],
}

impl Delivery {
    pub fn start(device: &Device, trees: &PackedBvh) -> Result<Self> {
        let nodes = device.allocate_unwritten("nodes", trees.header.nodes.len())?;
        let triangles = device.allocate_unwritten("leaf_triangles", trees.header.triangles.len())?;
        Ok(Self { trees: trees.clone(), storage: Storage { nodes, triangles }, sent: [0; 2] })
    }

    /// True once all has arrived.
    pub fn send_piece(&mut self) -> Result<bool> {
        fn send<T: Pod>(all: &[T], to: &DeviceBuffer<T>, sent: &mut usize) -> Result<bool> {
            let end = all.len().min(*sent + PIECE_BYTES / size_of::<T>());
            to.write(*sent, &all[*sent..end])?;
            *sent = end;
            Ok(end == all.len())
        }
        let Self { trees: PackedBvh { header, memory }, storage, sent: [nodes, triangles] } = self;
        Ok(send(header.nodes.of(memory), &storage.nodes, nodes)?
            && send(header.triangles.of(memory), &storage.triangles, triangles)?)
    }

    pub fn finish(mut self) -> Result<Storage> {
        while !self.send_piece()? {}
        Ok(self.storage)
    }
}
