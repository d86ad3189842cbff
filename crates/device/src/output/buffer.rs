//! The window's end of the output buffer.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;
use std::time::{Duration, Instant};

use glow::HasContext;

use super::card::{expect_peer_access, unsupported};
use super::display_card::{DisplayCard, Wake};
use super::mode::NEEDS_CUDA;
use super::slots::Slots;
use super::target::SlotLayout;
use super::texture::FrameTexture;
use super::{OutputChoice, OutputMode, OutputTarget};
use crate::{DeviceId, Result};

/// A mode's present time is the median of this many frames.
const TIMED_FRAMES: usize = 31;

#[derive(Clone, Debug, PartialEq)]
pub struct ModeStatus {
    pub mode: OutputMode,
    /// Why it cannot work here.
    pub obstacle: Option<String>,
    /// The median over its latest frames, if it has shown any.
    pub present_time: Option<Duration>,
}

/// Owns the memory that frames cross in, and the texture that they end in.
///
/// The film lives elsewhere, so no change here loses a sample.
pub struct OutputBuffer {
    gl: Arc<glow::Context>,
    wake: Wake,
    texture: FrameTexture,
    /// Takes the texture's place once the window has left OpenGL.
    host_frame: Option<HostFrame>,
    /// Oldest first. All but the last wait for the worker to let go of them.
    buffers: Vec<Slots>,
    display_card: DisplayCard,
    device: Option<DeviceId>,
    obstacles: HashMap<OutputMode, String>,
    present_times: HashMap<OutputMode, VecDeque<Duration>>,
    last_id: u64,
}

#[derive(Default)]
struct HostFrame {
    size: [u32; 2],
    pixels: Vec<[u8; 4]>,
}

impl OutputBuffer {
    /// `wake` is called, from another thread, when `update` has something new to do.
    ///
    /// # Safety
    /// `gl` must stay current on this thread until the output buffer has been dropped.
    pub unsafe fn new(gl: Arc<glow::Context>, wake: impl Fn() + Send + Sync + 'static) -> Result<Self> {
        Ok(Self {
            texture: FrameTexture::new(&gl)?,
            host_frame: None,
            gl,
            wake: Arc::new(wake),
            buffers: Vec::new(),
            display_card: DisplayCard::default(),
            device: None,
            obstacles: HashMap::new(),
            present_times: HashMap::new(),
            last_id: 0,
        })
    }

    pub fn texture(&self) -> glow::Texture {
        self.texture.texture
    }

    /// From now on frames end in `host_frame`, and give OpenGL no work.
    pub fn leave_gl(&mut self) {
        self.host_frame = Some(HostFrame::default());
    }

    pub fn host_frame(&self) -> Option<([u32; 2], &[[u8; 4]])> {
        self.host_frame.as_ref().filter(|it| !it.pixels.is_empty()).map(|it| (it.size, &it.pixels[..]))
    }

    pub fn status(&self) -> [ModeStatus; 4] {
        OutputMode::ALL.map(|mode| {
            let mut times = Vec::from_iter(self.present_times.get(&mode).into_iter().flatten().copied());
            times.sort();
            let present_time = times.get(times.len() / 2).copied();
            ModeStatus { mode, obstacle: self.obstacles.get(&mode).cloned(), present_time }
        })
    }

    /// Returns a target to send to the worker if a new buffer was needed for frames up to `size`.
    pub fn update(
        &mut self,
        choice: OutputChoice,
        device: DeviceId,
        size: [u32; 2],
    ) -> Result<Option<OutputTarget>> {
        if self.device.replace(device) != Some(device) {
            self.obstacles.clear();
            self.present_times.clear();
        }
        let display_ordinal = self.find_obstacles(device);
        // While a better mode is being prepared, `device` stands in, since it costs nothing to set up.
        let mut preparing = false;
        for mode in choice.candidates() {
            if self.obstacles.contains_key(&mode) || (preparing && mode != OutputMode::Device) {
                continue;
            }
            let newest = self.buffers.last().map(|slots| &slots.target);
            if newest.is_some_and(|target| target.mode == mode && target.layout.fits(size)) {
                return Ok(None);
            }
            match self.allocate(mode, SlotLayout::holding(size), display_ordinal) {
                None => preparing = true,
                Some(Err(error)) => self.rule_out(mode, error.to_string()),
                Some(Ok(slots)) => {
                    log::debug!("output buffer {} uses {mode}", slots.target.id);
                    let target = slots.target.clone();
                    self.buffers.push(slots);
                    return Ok(Some(target));
                }
            }
        }
        Err(unsupported(self.obstacles.get(&OutputMode::Device).cloned().unwrap_or_default()))
    }

    /// Copies a frame into the texture; its slot can be released afterwards. Returns the mode that it
    /// came by and the time that it took, or nothing if it failed: the next `update` then changes mode.
    pub fn present(&mut self, target: u64, slot: usize, size: [u32; 2]) -> Option<(OutputMode, Duration)> {
        let slots = self.buffers.iter().find(|slots| slots.target.id == target)?;
        if self.host_frame.is_none() {
            // SAFETY: the GL context is current. What the window drew last is no part of this frame's time.
            unsafe { self.gl.finish() };
        }
        let (mode, start) = (slots.target.mode, Instant::now());
        let outcome = match &mut self.host_frame {
            Some(frame) => slots.host_bytes(slot, size)?.map(|bytes| {
                bytemuck::cast_slice(bytes).clone_into(&mut frame.pixels);
                frame.size = size;
            }),
            None => slots.present(slot, size, &mut self.texture),
        };
        if let Err(error) = outcome {
            self.rule_out(mode, error.to_string());
            return None;
        }
        let elapsed = start.elapsed();
        let times = self.present_times.entry(mode).or_default();
        times.push_front(elapsed);
        times.truncate(TIMED_FRAMES);
        Some((mode, elapsed))
    }

    /// The worker has opened `target`, and so has let go of the buffers before it.
    pub fn opened(&mut self, target: u64) {
        self.buffers.retain(|slots| slots.target.id >= target);
    }

    /// The worker has let go of the buffers before `target`, but could not open that one.
    pub fn refused(&mut self, target: u64, reason: String) {
        if let Some(newest) = self.buffers.last().filter(|slots| slots.target.id == target) {
            self.rule_out(newest.target.mode, reason);
        }
        self.buffers.retain(|slots| slots.target.id > target);
    }

    fn rule_out(&mut self, mode: OutputMode, reason: String) {
        log::warn!("the output mode {mode} cannot work: {reason}");
        self.obstacles.insert(mode, reason);
    }

    /// Notes what can be known without trying a mode. Returns the display's card, once that is known.
    fn find_obstacles(&mut self, device: DeviceId) -> Option<u32> {
        let mut note = |modes: &[OutputMode], reason: String| {
            self.obstacles.extend(modes.iter().map(|&mode| (mode, reason.clone())));
        };
        let DeviceId::Cuda(renderer) = device else {
            note(&[OutputMode::GlInterop, OutputMode::ZeroCopy, OutputMode::Peer], NEEDS_CUDA.to_owned());
            return None;
        };
        if self.host_frame.is_some() {
            note(&[OutputMode::GlInterop, OutputMode::Peer], "the window draws without OpenGL".into());
            return None;
        }
        let display = self.display_card.ordinal(&self.gl, &self.wake)?;
        let display = display
            .map_err(|error| note(&[OutputMode::GlInterop, OutputMode::Peer], error.to_string()))
            .ok()?;
        if display != renderer {
            note(
                &[OutputMode::GlInterop],
                format!("OpenGL runs on cuda:{display}, and cuda:{renderer} renders"),
            );
        }
        if let Err(error) = expect_peer_access(renderer, display) {
            note(&[OutputMode::Peer], error.to_string());
        }
        Some(display)
    }

    /// Nothing, while the context that the mode needs is still being made.
    fn allocate(
        &mut self,
        mode: OutputMode,
        layout: SlotLayout,
        display_ordinal: Option<u32>,
    ) -> Option<Result<Slots>> {
        let id = self.last_id + 1;
        let slots = match mode.is_on_card() {
            false => Slots::on_host(id, mode, layout),
            true => (self.display_card.context(display_ordinal?, &self.wake)?)
                .and_then(|context| Slots::on_card(id, mode, layout, &self.gl, &context)),
        };
        self.last_id = id;
        Some(slots)
    }
}
