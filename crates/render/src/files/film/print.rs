//! The pixels of a film's region, top row first.

use candela_device::{Care, Device, DeviceId, DeviceOptions, Negative, NoiseFilter, PrintForm, SharedMemory};
use glam::Vec4;

pub(super) enum Print {
    /// By a worker.
    Shared(SharedMemory),
    /// With its length in bytes. Shared memory is a file to the system, and a limit on files must not cost the picture.
    Own(Vec<Vec4>, usize),
}

impl Print {
    /// In this process, on the CPU.
    pub fn here(
        negative: Negative,
        form: PrintForm,
        mut filter: Option<NoiseFilter>,
    ) -> Result<Self, String> {
        let (bytes, filter) = (negative.print_bytes(form), filter.as_mut().map(|it| (it, Care::Final)));
        let mut memory = bytemuck::zeroed_vec::<Vec4>(bytes.div_ceil(size_of::<Vec4>()));
        let print = &mut bytemuck::cast_slice_mut(&mut memory)[..bytes];
        Device::open(DeviceOptions::new(DeviceId::Cpu))
            .and_then(|cpu| negative.develop(&cpu, filter, form, print))
            .map_err(|error| error.to_string())?;
        Ok(Self::Own(memory, bytes))
    }

    pub fn bytes(&self) -> &[u8] {
        match self {
            Self::Shared(memory) => memory.bytes(),
            Self::Own(memory, bytes) => &bytemuck::cast_slice(memory)[..*bytes],
        }
    }
}
