//! One allocation of frame slots, as the window holds it.

use std::sync::Arc;

use super::card::{CardContext, CardMemory, unsupported};
use super::interop::PixelBuffer;
use super::target::{SlotLayout, TargetMemory};
use super::texture::{FrameTexture, Pixels};
use super::{OutputMode, OutputTarget};
use crate::{Result, SharedMemory};

pub(super) struct Slots {
    pub target: OutputTarget,
    storage: Storage,
}

enum Storage {
    Host(SharedMemory),
    Card { memory: CardMemory, pixel_buffer: PixelBuffer },
}

impl Slots {
    pub fn on_host(id: u64, mode: OutputMode, layout: SlotLayout) -> Result<Self> {
        let shared = SharedMemory::create(layout.total_bytes())
            .map_err(|error| unsupported(format!("cannot make shared memory for frames: {error}")))?;
        let memory = TargetMemory::Host(shared.handle());
        Ok(Self { target: OutputTarget { id, mode, layout, memory }, storage: Storage::Host(shared) })
    }

    pub fn on_card(
        id: u64,
        mode: OutputMode,
        layout: SlotLayout,
        gl: &Arc<glow::Context>,
        context: &Arc<CardContext>,
    ) -> Result<Self> {
        let memory = CardMemory::allocate(context, layout.total_bytes())?;
        let pixel_buffer = PixelBuffer::new(gl, context, layout.slot_bytes)?;
        let exported = TargetMemory::Card { ordinal: context.ordinal, ipc_handle: memory.export()? };
        Ok(Self {
            target: OutputTarget { id, mode, layout, memory: exported },
            storage: Storage::Card { memory, pixel_buffer },
        })
    }

    /// None if the slots are on a card.
    pub fn host_bytes(&self, slot: usize, size: [u32; 2]) -> Option<Result<&[u8]>> {
        let Storage::Host(memory) = &self.storage else { return None };
        Some(self.target.layout.frame(slot, size).map(|frame| &memory.bytes()[frame]))
    }

    pub fn present(&self, slot: usize, size: [u32; 2], texture: &mut FrameTexture) -> Result<()> {
        let frame = self.target.layout.frame(slot, size)?;
        let pixels = match &self.storage {
            Storage::Host(memory) => Pixels::Host(&memory.bytes()[frame]),
            Storage::Card { memory, pixel_buffer } => {
                pixel_buffer.fill(memory.address + frame.start as u64, frame.len())?;
                Pixels::Buffer(pixel_buffer.buffer)
            }
        };
        // SAFETY: `frame` spans exactly a frame of this size, and the pixel buffer holds a whole slot.
        unsafe { texture.upload(size, pixels) }
    }
}
