//! The doctor's checks of the devices.

use candela_device::{
    AcceleratorChoice, Device, DeviceError, DeviceId, DeviceOptions, Effort, FaultKind, FilmLayout,
    OutputMode, PackedBvh, Result, Tracer, cuda_device_count, probe_output_modes,
};
use candela_document::{Lighting, SceneRequest, format_bytes};
use candela_scene::{Camera, Progress, UpAxis};
use candela_settings::RenderSettings;
use glam::Vec3;

use super::link::tell;
use crate::faults::doctor::Check;
use crate::packing::{ModelPacker, Version, pack_lighting};
use crate::process::protocol::Report;

const SIZE: [u32; 2] = [64, 64];
const TIMED_SIZE: [u32; 2] = [1920, 1080];
const SAMPLES: u32 = 16;
/// Both devices draw the same samples, so they differ only where rounding sends a path another way.
const GREATEST_DIFFERENCE: f32 = 0.05;
/// One such path, through glass to a light, may outweigh all the other pixels.
const BRIGHTEST_COMPARED: f32 = 4.0;
const MOST_TESTED_BYTES: u64 = 8 << 30;
const CARD_CHECKS: [&str; 7] =
    ["empty-launch", "render", "memory", "watchdog", "speed-software", "optix", "speed-optix"];
const BAD_CARD_ADVICE: &str =
    "Undo any overclocking, check the card's cooling and power, and try another driver version.";
const BAD_MODE_ADVICE: &str = "Choose another mode with --output-buffer, or try another driver version.";
/// The driver's error for what this system does not offer.
const NOT_SUPPORTED: i32 = 801;

pub(super) fn run() {
    let say = |check| tell(&Report::Check(check));
    let open = |id| Device::open(DeviceOptions::new(id));
    let cpu = open(DeviceId::Cpu);
    let reference = cpu.clone().and_then(render);
    say(checked("cpu-render", |name| Ok(judge_reference(name, &cpu.clone()?, &reference.clone()?))));

    let mut first_card = None;
    for ordinal in 0..cuda_device_count().unwrap_or(0).max(1) {
        let named = |name: &str| if ordinal == 0 { name.into() } else { format!("{name}:{ordinal}") };
        let card = match open(DeviceId::Cuda(ordinal)) {
            Ok(card) => card,
            Err(error) => {
                say(Check::of_error(&named("driver"), &error));
                CARD_CHECKS
                    .iter()
                    .for_each(|name| say(Check::unavailable(&named(name), "needs an NVIDIA card")));
                continue;
            }
        };
        let [launch, rendering, memory, watchdog, software_speed, optix, optix_speed] =
            CARD_CHECKS.map(named);
        say(describe_driver(&named("driver"), &card));
        say(checked(&launch, |name| card.empty_launch().map(|()| Check::ok(name, "an empty kernel ran"))));
        say(checked(&rendering, |name| Ok(compare(name, &render(card.clone())?, &reference.clone()?))));
        say(checked(&memory, |name| test_memory(name, &card)));
        say(describe_watchdog(&watchdog, &card));
        say(checked(&software_speed, |name| time_rays(name, &card, AcceleratorChoice::SOFTWARE)));
        say(checked(&optix, |name| test_optix(name, &card)));
        say(checked(&optix_speed, |name| time_rays(name, &card, AcceleratorChoice::OPTIX)));
        first_card.get_or_insert(card);
    }
    let has_card = first_card.is_some();
    for (mode, outcome) in first_card.or(cpu.ok()).iter().flat_map(probe_output_modes) {
        let name = format!("output-{mode}");
        say(match outcome {
            Ok(detail) => Check::ok(&name, detail),
            Err(error) if error.code == NOT_SUPPORTED || !has_card && mode != OutputMode::Device => {
                Check::unavailable(&name, error.to_string())
            }
            Err(error) => Check::failed(&name, error.to_string(), BAD_MODE_ADVICE),
        });
    }
    tell(&Report::Idle { finished_film: None });
}

fn checked(name: &str, check: impl FnOnce(&str) -> Result<Check>) -> Check {
    check(name).unwrap_or_else(|error| Check::of_error(name, &error))
}

fn start_built_in_scene(tracer: &mut Tracer, size: [u32; 2]) -> Result<RenderSettings> {
    let aspect = size[0] as f32 / size[1] as f32;
    let other = |message| DeviceError::new(FaultKind::Other, message);
    let (_, Version { packed: scene, summary }) =
        ModelPacker::open(&SceneRequest::default(), &Progress::default()).map_err(other)?;
    let settings = RenderSettings::new(
        size,
        Camera::framing(summary.extent.bounds, UpAxis::Y, aspect).fitted(&summary.extent.outline, aspect),
    );
    tracer.set_scene(&scene)?;
    tracer.set_bvh(&PackedBvh::build(&scene, Effort::Quality, &Progress::default())?)?;
    tracer.set_environment(pack_lighting(&Lighting::Auto).map_err(other)?.as_ref())?;
    tracer.start(&settings).map(|()| settings)
}

fn render(device: Device) -> Result<Vec<Vec3>> {
    let mut tracer = Tracer::new(device);
    let settings = start_built_in_scene(&mut tracer, SIZE)?;
    tracer.launch(0..SAMPLES, 0..SIZE[1])?;
    let layout = FilmLayout::of(&settings);
    let mut film = vec![glam::Vec4::ZERO; layout.bytes().div_ceil(size_of::<glam::Vec4>())];
    let film = &mut bytemuck::cast_slice_mut(&mut film)[..layout.bytes()];
    tracer.snapshot()?.copy_to(film)?;
    Ok(layout.radiance(film).iter().map(|pixel| pixel.mean()).collect())
}

fn test_optix(name: &str, card: &Device) -> Result<Check> {
    Tracer::open(card.clone(), AcceleratorChoice::OPTIX)?.0.after_self_test()?;
    let cores = if Tracer::has_ray_tracing_cores(card)? { "has" } else { "has no" };
    Ok(Check::ok(name, format!("it finds the hits that the CPU finds; the card {cores} ray-tracing cores")))
}

fn time_rays(name: &str, card: &Device, accelerator: AcceleratorChoice) -> Result<Check> {
    let (mut tracer, _) = Tracer::open(card.clone(), accelerator)?;
    start_built_in_scene(&mut tracer, TIMED_SIZE)?;
    // The first launch wakes the card up.
    tracer.launch(0..SAMPLES, 0..TIMED_SIZE[1])?;
    card.start_timing();
    let launched = tracer.launch(SAMPLES..2 * SAMPLES, 0..TIMED_SIZE[1]);
    let (times, million_rays) = (card.take_times(), launched?.rays as f64 / 1e6);
    let seconds_in =
        |part| times.iter().filter(|it| it.kernel.contains(part)).map(|it| it.seconds).sum::<f64>();
    let [tracing, all] = ["trace", ""].map(|part| million_rays / seconds_in(part));
    Ok(Check::ok(name, format!("{tracing:.0} million rays a second in traversal, and {all:.0} with shading")))
}

fn judge_reference(name: &str, cpu: &Device, image: &[Vec3]) -> Check {
    if image.iter().all(|pixel| pixel.is_finite()) && image.iter().any(|pixel| *pixel != image[0]) {
        return Check::ok(name, format!("{} rendered the built-in scene", cpu.info().description));
    }
    Check::failed(name, "the built-in scene came out blank or not finite", "Build or install Candela again.")
}

fn compare(name: &str, image: &[Vec3], reference: &[Vec3]) -> Check {
    if !image.iter().all(|pixel| pixel.is_finite()) {
        return Check::failed(name, "a small render has pixels that are not finite", BAD_CARD_ADVICE);
    }
    let capped = |pixel: &Vec3| pixel.min(Vec3::splat(BRIGHTEST_COMPARED));
    let error: f32 =
        image.iter().zip(reference).map(|(a, b)| (capped(a) - capped(b)).abs().element_sum()).sum();
    let difference = error / reference.iter().map(|pixel| capped(pixel).element_sum()).sum::<f32>();
    let detail = format!("a small render differs from the CPU's by {:.3}%", 100.0 * difference);
    if difference <= GREATEST_DIFFERENCE {
        Check::ok(name, detail)
    } else {
        Check::failed(name, detail, BAD_CARD_ADVICE)
    }
}

fn test_memory(name: &str, card: &Device) -> Result<Check> {
    let bytes = (card.memory()?.free_bytes / 2).min(MOST_TESTED_BYTES);
    let wrong_words = card.test_memory(bytes)?;
    let detail = format!("{wrong_words} wrong words in a pattern test of {}", format_bytes(bytes));
    Ok(if wrong_words == 0 { Check::ok(name, detail) } else { Check::failed(name, detail, BAD_CARD_ADVICE) })
}

fn describe_driver(name: &str, card: &Device) -> Check {
    let info = card.info();
    let [cuda, ptx] =
        [&info.driver_version, &info.ptx_version].map(|version| version.as_deref().unwrap_or("?"));
    Check::ok(name, format!("{}: the driver has CUDA {cuda}, and takes PTX {ptx}", info.description))
}

fn describe_watchdog(name: &str, card: &Device) -> Check {
    match card.info().has_watchdog {
        true => Check::ok(name, "a display watchdog applies; launches are kept far shorter than its limit"),
        false => Check::ok(name, "no display watchdog applies"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::faults::doctor::CheckStatus;

    #[test]
    fn other_rounding_passes_and_a_wrong_picture_fails() {
        // Validation shades path by path, as a card does.
        let [reference, image] = [false, true].map(|validate| {
            let options = DeviceOptions { validate, ..DeviceOptions::new(DeviceId::Cpu) };
            render(Device::open(options).unwrap()).unwrap()
        });
        let with = |change: fn(&mut [Vec3])| {
            let mut image = image.clone();
            change(&mut image);
            compare("render", &image, &reference).status
        };
        assert_eq!(with(|_| {}), CheckStatus::Ok);
        assert_eq!(with(|image| image[7] = Vec3::splat(1e4)), CheckStatus::Ok);
        assert_eq!(with(|image| image.iter_mut().for_each(|pixel| *pixel *= 0.9)), CheckStatus::Failed);
        assert_eq!(with(|image| image[..512].fill(Vec3::ZERO)), CheckStatus::Failed);
        assert_eq!(with(|image| image[7] = Vec3::NAN), CheckStatus::Failed);
    }
}
