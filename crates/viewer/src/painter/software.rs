//! Draws the window with no help from a GPU.

use std::collections::HashMap;
use std::error::Error;
use std::num::NonZeroU32;
use std::sync::Arc;

use egui::epaint::{ClippedPrimitive, ImageDelta};
use egui::{Color32, ImageData, TextureId};
use rayon::{ThreadPool, ThreadPoolBuilder};
use softbuffer::{Context, SoftBufferError, Surface};
use winit::window::Window;

use super::raster::{Canvas, Texture};

/// Copies of egui's textures. It sends each only once, so they are kept from the start.
#[derive(Default)]
pub struct Textures(HashMap<TextureId, ([usize; 2], Vec<[u8; 4]>)>);

impl Textures {
    pub fn set(&mut self, id: TextureId, delta: &ImageDelta) {
        let ImageData::Color(image) = &delta.image;
        let texels = Vec::from_iter(image.pixels().iter().map(Color32::to_array));
        match (delta.pos, self.0.get_mut(&id)) {
            (Some([left, top]), Some(([width, _], whole))) => {
                for (row, patch) in
                    whole.chunks_mut(*width).skip(top).zip(texels.chunks(image.width().max(1)))
                {
                    row[left..][..patch.len()].copy_from_slice(patch);
                }
            }
            _ => drop(self.0.insert(id, (image.resolution(), texels))),
        }
    }

    pub fn free(&mut self, id: TextureId) {
        self.0.remove(&id);
    }

    pub fn get(&self, id: TextureId) -> Option<Texture<'_>> {
        self.0.get(&id).map(|(size, texels)| Texture { size: *size, texels })
    }
}

pub struct SoftwareSurface {
    surface: Surface<Arc<Window>, Arc<Window>>,
    /// In the common pool, a draw would wait for the long tasks of a model that is loading.
    threads: ThreadPool,
}

impl SoftwareSurface {
    pub fn open(window: &Arc<Window>) -> Result<Self, Box<dyn Error>> {
        let surface = Surface::new(&Context::new(window.clone())?, window.clone())?;
        Ok(Self { surface, threads: ThreadPoolBuilder::new().build()? })
    }

    pub fn show<'t>(
        &mut self,
        backdrop: Color32,
        pixels_per_point: f32,
        primitives: &[ClippedPrimitive],
        texture_of: impl Fn(TextureId) -> Option<Texture<'t>> + Sync,
    ) -> Result<(), SoftBufferError> {
        let size = self.surface.window().inner_size();
        let Some((width, height)) = NonZeroU32::new(size.width).zip(NonZeroU32::new(size.height)) else {
            return Ok(());
        };
        self.surface.resize(width, height)?;
        let mut buffer = self.surface.buffer_mut()?;
        let canvas = Canvas { pixels: &mut buffer, width: size.width as usize, pixels_per_point };
        self.threads.install(|| canvas.paint(backdrop, primitives, &texture_of));
        buffer.present()
    }
}
