//! Fits a render into the device's memory, or refuses it before any of it is uploaded.

use candela_device::{DeviceError, DeviceId, FaultKind, PackedEnvironment, PackedScene, Result, Tracer};
use candela_document::format_bytes;
use candela_settings::RenderSettings;

pub(super) fn check_memory(
    tracer: &Tracer,
    scene: &PackedScene,
    environment: Option<&PackedEnvironment>,
    settings: &RenderSettings,
) -> Result<()> {
    let (device, mut needed) = (tracer.device(), tracer.estimate_bytes(scene, environment, settings));
    if device.info().id == DeviceId::Cpu {
        // The scene is in this memory already.
        needed = needed.saturating_sub(scene.bytes());
    }
    let memory = device.memory()?;
    // What this process holds now belongs to the scene that is being replaced.
    let available = memory.free_bytes.saturating_add(memory.used_bytes);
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
