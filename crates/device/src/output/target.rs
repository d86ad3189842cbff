//! What the window tells the worker about an output buffer.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::OutputMode;
use crate::{DeviceError, FaultKind, Result, SharedMemoryHandle};

/// One frame being shown, one waiting, and one being written.
pub(super) const SLOT_COUNT: usize = 3;

/// An output buffer, as another process can open it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct OutputTarget {
    /// Grows with each new buffer of a window.
    pub id: u64,
    pub mode: OutputMode,
    pub(super) layout: SlotLayout,
    pub(super) memory: TargetMemory,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum TargetMemory {
    Host(SharedMemoryHandle),
    Card { ordinal: u32, ipc_handle: Vec<u8> },
}

/// Where the frames lie in a buffer: RGBA8, tightly packed, each at the start of its slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct SlotLayout {
    pub slot_bytes: usize,
}

impl SlotLayout {
    /// CUDA shares device memory in blocks of this size, so a smaller buffer would expose its neighbours.
    const GRANULE_BYTES: usize = 2 << 20;

    /// Leaves room to grow, so that dragging the window's edge seldom needs a new buffer.
    pub fn holding(size: [u32; 2]) -> Self {
        Self { slot_bytes: frame_bytes(size).next_power_of_two().max(Self::GRANULE_BYTES) }
    }

    pub fn total_bytes(self) -> usize {
        self.slot_bytes * SLOT_COUNT
    }

    pub fn fits(self, size: [u32; 2]) -> bool {
        frame_bytes(size) <= self.slot_bytes
    }

    pub fn frame(self, slot: usize, size: [u32; 2]) -> Result<Range<usize>> {
        if slot >= SLOT_COUNT || !self.fits(size) {
            let [width, height] = size;
            let message = format!(
                "a {width}x{height} frame in slot {slot} lies outside {SLOT_COUNT} slots of {} bytes",
                self.slot_bytes
            );
            return Err(DeviceError::new(FaultKind::BadLaunch, message));
        }
        let start = slot * self.slot_bytes;
        Ok(start..start + frame_bytes(size))
    }
}

fn frame_bytes([width, height]: [u32; 2]) -> usize {
    width as usize * height as usize * 4
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: proptest::test_runner::RngSeed::Fixed(1),
            ..ProptestConfig::default()
        })]

        #[test]
        fn frames_stay_apart_and_inside_the_buffer(size in [1..8192u32, 1..8192u32]) {
            let layout = SlotLayout::holding(size);
            let mut end = 0;
            for slot in 0..SLOT_COUNT {
                let frame = layout.frame(slot, size).unwrap();
                prop_assert!(frame.start >= end);
                prop_assert_eq!(frame.len(), size[0] as usize * size[1] as usize * 4);
                end = frame.end;
            }
            prop_assert!(end <= layout.total_bytes());
            prop_assert!(layout.frame(SLOT_COUNT, size).is_err());
            prop_assert!(layout.frame(0, [size[0] + 1024, size[1] * 2 + 1024]).is_err());
        }
    }
}
