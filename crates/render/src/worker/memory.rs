//! Refuses a render that cannot fit, before any of it is uploaded.

use candela_device::{
    Device, DeviceError, DeviceId, FaultKind, FilmLayout, PackedEnvironment, PackedScene, RenderSettings,
    Result, estimate_device_bytes,
};

use crate::format_bytes;

pub(super) fn check_memory(
    device: &Device,
    scene: &PackedScene,
    environment: Option<&PackedEnvironment>,
    settings: &RenderSettings,
) -> Result<()> {
    let mut needed = estimate_device_bytes(scene, environment, settings);
    if device.info().id == DeviceId::Cpu {
        // The scene is in this memory already, and the parent's two snapshots will join it.
        needed = needed.saturating_sub(scene.bytes()) + 2 * FilmLayout::of(settings).bytes() as u64;
    }
    let memory = device.memory()?;
    // What this process holds now belongs to the scene that is being replaced.
    let available = memory.free_bytes + memory.used_bytes;
    let sizes = format!(
        "the render needs at least {}, and {} is free",
        format_bytes(needed),
        format_bytes(available)
    );
    if needed > available {
        return Err(DeviceError::new(FaultKind::OutOfMemory, sizes));
    }
    log::info!("{sizes}");
    Ok(())
}
