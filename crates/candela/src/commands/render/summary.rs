//! What `render` says at its end.

use std::path::Path;

use candela_device::{AcceleratorKind, BvhStats, FaultKind, KernelTime, PixelTrace};
use candela_document::{ImageFormat, Shot};
use candela_scene::UpAxis;
use candela_settings::Denoiser;
use serde::Serialize;

use crate::terminal::{Exit, FaultRecord, print, say};

/// What `--json` prints.
#[derive(Default, Serialize)]
pub struct Summary {
    pub device: String,
    /// With several devices, the first one's.
    pub accelerator: Option<AcceleratorKind>,
    pub size: [u32; 2],
    pub spp: u32,
    pub resumed_spp: u32,
    /// Whether clean pixels may have stopped short of `spp`.
    #[serde(skip)]
    pub is_adaptive: bool,
    pub complete: bool,
    pub saved: bool,
    /// Of a turntable: how many were written.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub frames: Option<u32>,
    pub triangles: u64,
    pub up_axis: UpAxis,
    pub exposure_stops: f32,
    pub load_seconds: f64,
    pub build_seconds: f64,
    pub render_seconds: f64,
    pub denoiser: Denoiser,
    pub denoise_seconds: f64,
    pub first_frame_seconds: Option<f64>,
    pub paths: u64,
    pub rays: u64,
    pub bvh: Option<BvhStats>,
    pub device_memory_bytes: u64,
    pub warnings: Vec<String>,
    pub faults: Vec<FaultRecord>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub kernel_times: Vec<KernelTime>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pixel_trace: Option<PixelTrace>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub images: Vec<BatchImage>,
}

/// One shot of `--camera=all` or `--variant=all`.
#[derive(Serialize)]
pub struct BatchImage {
    pub file: String,
    #[serde(flatten)]
    pub shot: Shot,
    pub complete: bool,
    /// By an earlier run.
    pub was_done: bool,
}

impl Summary {
    /// The figures become those of the batch's next image, and the lists grow.
    pub fn follow_with(&mut self, mut next: Self, image: BatchImage) {
        next.warnings.retain(|warning| !self.warnings.contains(warning));
        let earlier = std::mem::replace(self, next);
        self.warnings.splice(..0, earlier.warnings);
        self.faults.splice(..0, earlier.faults);
        self.images = earlier.images;
        self.images.push(image);
    }

    /// Takes in another device's work on the same image.
    pub fn join(&mut self, other: Self) {
        let devices = [&self.device[..], &other.device].into_iter().filter(|device| !device.is_empty());
        self.device = Vec::from_iter(devices).join(" + ");
        self.accelerator = self.accelerator.or(other.accelerator);
        self.device_memory_bytes = self.device_memory_bytes.max(other.device_memory_bytes);
        self.faults.extend(other.faults);
        self.warnings.extend(other.warnings);
    }

    pub fn tell(&self, exit: Exit, image: &Path) {
        let Self { size: [width, height], spp, render_seconds, device, exposure_stops, .. } = self;
        let is_exposed = *exposure_stops != 0.0 && ImageFormat::of(image) != Ok(ImageFormat::Exr);
        let exposure = if is_exposed { format!(", exposure {exposure_stops:+}") } else { String::new() };
        if let Some(frames) = self.frames.filter(|_| self.saved) {
            let noun = if frames == 1 { "frame" } else { "frames" };
            say(format_args!(
                "Wrote {frames} {noun}, up to {}: {width}x{height} on {device}{exposure}",
                image.display()
            ));
        } else if self.saved {
            let partial = if self.complete { "" } else { "the partial image " };
            let most = if self.is_adaptive { "up to " } else { "" };
            let image = image.display();
            say(format_args!(
                "Wrote {partial}{image}: {width}x{height}, {most}{spp} spp in {render_seconds:.2} s on {device}{exposure}"
            ));
        }
        if let Some(last) = self.faults.last().filter(|_| exit == Exit::DEVICE_FAILURE) {
            let sizes =
                (last.fault.kind == FaultKind::OutOfMemory).then(|| format!(": {}", last.fault.message));
            say(format_args!(
                "error: the render cannot go on: {}{}",
                last.fault.title(),
                sizes.unwrap_or_default()
            ));
        }
    }

    /// What `--json` would have held.
    pub fn print_details(&self) {
        self.pixel_trace.iter().for_each(print);
        for KernelTime { kernel, launches, seconds } in &self.kernel_times {
            print(format_args!("{kernel:<26} {launches:>8} launches {:>10.2} ms", seconds * 1e3));
        }
    }
}
