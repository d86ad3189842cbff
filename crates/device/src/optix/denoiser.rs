//! OptiX's neural denoiser, with albedo and normal as guides.

use std::ptr;
use std::sync::Arc;

use bytemuck::Zeroable;
use glam::Vec4;

use super::Context;
use super::sys::Handle;
use super::sys_denoiser::{self as sys, Image};
use crate::{DeviceBuffer, Result};

const NAME: &str = "denoise_optix";

pub struct OptixDenoiser {
    context: Arc<Context>,
    handle: Handle,
    /// The intensity, and then the average colour, of a middle grey picture. Every input has that level.
    level: DeviceBuffer<f32>,
    state: Option<DeviceBuffer<u8>>,
    scratch: Option<DeviceBuffer<u8>>,
    /// The size that the state is set up for, and the bytes of state and of scratch that it takes.
    set_up: Option<([u32; 2], [usize; 2])>,
}

fn image(pixels: &DeviceBuffer<Vec4>, [width, height]: [u32; 2]) -> Image {
    assert!(width as usize * height as usize <= pixels.len());
    let pixel_bytes = size_of::<Vec4>() as u32;
    let (address, row_bytes) = (pixels.view().address, width * pixel_bytes);
    Image { address, width, height, row_bytes, pixel_bytes, format: sys::THREE_FLOATS }
}

impl OptixDenoiser {
    pub fn new(context: Arc<Context>) -> Result<Self> {
        let (level, mut handle) = (context.device.allocate("denoiser_level", 4)?, ptr::null_mut());
        let options = sys::Options { has_albedo: 1, has_normal: 1, denoises_alpha: 0 };
        // SAFETY: it writes one handle.
        let status = unsafe {
            (context.functions.denoiser.create)(context.handle, sys::MODEL_AOV, &options, &mut handle)
        };
        context.check("optixDenoiserCreate", status)?;
        let this = Self { context, handle, level, state: None, scratch: None, set_up: None };
        this.measure_middle_grey().map(|()| this)
    }

    fn sizes(&self, [width, height]: [u32; 2]) -> Result<sys::Sizes> {
        let mut sizes = sys::Sizes::zeroed();
        // SAFETY: it writes one struct.
        let status =
            unsafe { (self.context.functions.denoiser.get_sizes)(self.handle, width, height, &mut sizes) };
        self.context.check("optixDenoiserComputeMemoryResources", status).map(|()| sizes)
    }

    fn measure_middle_grey(&self) -> Result<()> {
        const SIZE: [u32; 2] = [64, 64];
        let (device, functions, sizes) =
            (&self.context.device, &self.context.functions.denoiser, self.sizes(SIZE)?);
        let grey = device.upload("denoiser_color", &vec![Vec4::splat(0.18); (SIZE[0] * SIZE[1]) as usize])?;
        let bytes = sizes.scratch_for_intensity.max(sizes.scratch_for_average_color);
        let scratch = device.allocate_unwritten::<u8>("denoiser_scratch", bytes)?;
        for (call, measure, place) in [
            ("optixDenoiserComputeIntensity", functions.measure_intensity, 0..1),
            ("optixDenoiserComputeAverageColor", functions.measure_average_color, 1..4),
        ] {
            let (input, result) = (image(&grey, SIZE), self.level.part::<f32>(place).address);
            // SAFETY: the buffers have these sizes, and freeing one waits for the stream.
            self.context.queue((NAME, 1), call, |stream| unsafe {
                measure(self.handle, stream, &input, result, scratch.view().address, bytes)
            })?;
        }
        device.finish()
    }

    /// Only queues the work. The inputs are the colour, the albedo, and the normal in the camera's space.
    pub fn run(
        &mut self,
        size: [u32; 2],
        inputs: [&DeviceBuffer<Vec4>; 3],
        output: &DeviceBuffer<Vec4>,
    ) -> Result<()> {
        let kept = self.set_up.take().filter(|(old, _)| *old == size).map(|(_, bytes)| bytes);
        let asked = || self.sizes(size).map(|sizes| [sizes.state, sizes.scratch]);
        let bytes @ [state_bytes, scratch_bytes] = kept.map_or_else(asked, Ok)?;
        let Self { context, handle, .. } = self;
        let (device, functions, work) =
            (&context.device, &context.functions.denoiser, (NAME, size[0] * size[1]));
        let state = device.at_least(&mut self.state, "denoiser_state", state_bytes)?.view().address;
        let scratch = device.at_least(&mut self.scratch, "denoiser_scratch", scratch_bytes)?.view().address;
        if kept.is_none() {
            // SAFETY: both buffers are as large as OptiX asked.
            context.queue(work, "optixDenoiserSetup", |stream| unsafe {
                (functions.set_up)(
                    *handle,
                    stream,
                    size[0],
                    size[1],
                    state,
                    state_bytes,
                    scratch,
                    scratch_bytes,
                )
            })?;
        }
        self.set_up = Some((size, bytes));

        let [input, albedo, normal] = inputs.map(|pixels| image(pixels, size));
        let guides = sys::Guides { albedo, normal, ..Zeroable::zeroed() };
        let layer = sys::Layer { input, output: image(output, size), ..Zeroable::zeroed() };
        let [intensity, average_color] = [0..1, 1..4].map(|place| self.level.part::<f32>(place).address);
        let params = sys::Params { intensity, average_color, ..Zeroable::zeroed() };
        device.timed(NAME, || {
            // SAFETY: `image` has checked the buffers' sizes, and the state is set up for this size.
            context.queue(work, "optixDenoiserInvoke", |stream| unsafe {
                let invoke = functions.invoke;
                invoke(
                    *handle,
                    stream,
                    &params,
                    state,
                    state_bytes,
                    &guides,
                    &layer,
                    1,
                    0,
                    0,
                    scratch,
                    scratch_bytes,
                )
            })
        })
    }
}

impl Drop for OptixDenoiser {
    fn drop(&mut self) {
        let outcome = self.context.device.finish();
        // SAFETY: its work has ended, and nothing uses the handle again.
        let status = unsafe { (self.context.functions.denoiser.destroy)(self.handle) };
        if let Err(error) = outcome.and(self.context.check("optixDenoiserDestroy", status)) {
            log::debug!("closing the OptiX denoiser: {error}");
        }
    }
}
