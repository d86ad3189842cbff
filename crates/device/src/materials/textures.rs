//! Textures: a record places one on a surface, a sampler filters an image, and each is stored once.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::Arc;

use bytemuck::Zeroable;
use candela_scene::{Image, Texture, TextureImages, Wrap};
use candela_shaders::abi::{
    NO_TEXTURE, SoftwareSampler, TextureRecord, UDIM_TILES_IN_ROW, WRAP_CLAMP, WRAP_MIRROR, WRAP_REPEAT,
};
use glam::{UVec2, Vec3};
use serde::{Deserialize, Serialize};

use super::hardware_textures::TextureObjects;
use super::images::{DeviceImages, ImageBlock, ImagePlace, ImageUse, image_of, place_images};
use super::mipmaps;
use super::texels::{self, LINEAR_FROM_SRGB8, PackedImage, Reading};
use crate::{Device, DeviceBuffer, Packer, Result, Section, SharedMemory};

const FIRST_UDIM_TILE: u16 = 1001;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) struct Sampler {
    /// Among the packed images.
    pub image: usize,
    /// `WRAP_*`, along u and v.
    pub wrap: [u32; 2],
    pub nearest: bool,
}

/// Distinct items, in the order of their first use.
struct Numbered<T> {
    items: Vec<T>,
    numbers: HashMap<T, usize>,
}

impl<T: Copy + Eq + Hash> Numbered<T> {
    fn new() -> Self {
        Self { items: Vec::new(), numbers: HashMap::new() }
    }

    fn number_of(&mut self, item: T) -> usize {
        *self.numbers.entry(item).or_insert_with(|| {
            self.items.push(item);
            self.items.len() - 1
        })
    }
}

/// Collects the textures that materials use.
pub(super) struct TextureList<'a> {
    scene_images: &'a [Image],
    images: Numbered<ImageUse>,
    samplers: Numbered<Sampler>,
    records: Vec<TextureRecord>,
    mean_colors: HashMap<u32, Vec3>,
}

impl<'a> TextureList<'a> {
    pub fn new(scene_images: &'a [Image]) -> Self {
        let (images, samplers) = (Numbered::new(), Numbered::new());
        Self { scene_images, images, samplers, records: Vec::new(), mean_colors: HashMap::new() }
    }

    pub fn add_scalar(&mut self, texture: &Option<Texture>) -> u32 {
        texture.as_ref().map_or(NO_TEXTURE, |map| {
            self.add(texture, Reading::Scalar(map.channel, map.levels.map(f32::to_bits)))
        })
    }

    /// With a mipmap, where one can serve.
    pub fn add_reducible(&mut self, texture: &Option<Texture>) -> u32 {
        let first = self.add(texture, Reading::Color);
        if let Some(Texture {
            images: TextureImages::Single(image),
            nearest: false,
            uses_second_uvs: false,
            wrap,
            ..
        }) = *texture
        {
            let levels = mipmaps::levels_of(&self.scene_images[image as usize]);
            (1..=levels).for_each(|level| self.add_record(Some(image), Reading::Reduced(level), wrap, false));
            self.records[first as usize].reductions = levels as u16;
        }
        first
    }

    /// Its width over its height.
    pub fn aspect_of(&self, image: u32) -> f32 {
        let Image { width, height, .. } = self.scene_images[image as usize];
        width as f32 / height as f32
    }

    /// Returns the number by which kernels know it.
    pub fn add(&mut self, texture: &Option<Texture>, reading: Reading) -> u32 {
        let Some(texture) = texture else { return NO_TEXTURE };
        let first = self.records.len();
        match &texture.images {
            TextureImages::Single(image) => {
                self.add_record(Some(*image), reading, texture.wrap, texture.nearest)
            }
            TextureImages::Udim(tiles) => {
                let place = |number: u16| u32::from(number.saturating_sub(FIRST_UDIM_TILE));
                // The last row is blank, and stands for all above it.
                let udim_rows = place(tiles[tiles.len() - 1].0) / UDIM_TILES_IN_ROW + 2;
                self.records.push(TextureRecord { udim_rows, ..TextureRecord::zeroed() });
                for wanted in 0..udim_rows * UDIM_TILES_IN_ROW {
                    let tile = tiles.binary_search_by_key(&wanted, |&(number, _)| place(number));
                    self.add_record(
                        tile.ok().map(|tile| tiles[tile].1),
                        reading,
                        [Wrap::Clamp; 2],
                        texture.nearest,
                    );
                }
            }
        }
        let (record, placement) = (&mut self.records[first], texture.texture_from_uv);
        (record.u_axis, record.v_axis) = (placement.matrix2.x_axis, placement.matrix2.y_axis);
        (record.origin, record.uses_second_uvs) = (placement.translation, texture.uses_second_uvs.into());
        first as u32
    }

    fn add_record(&mut self, scene_image: Option<u32>, reading: Reading, wrap: [Wrap; 2], nearest: bool) {
        let wrap = wrap.map(|wrap| match wrap {
            Wrap::Repeat => WRAP_REPEAT,
            Wrap::Clamp => WRAP_CLAMP,
            Wrap::Mirror => WRAP_MIRROR,
        });
        let image = self.images.number_of((scene_image, reading));
        let Image { width, height, .. } = *image_of(self.scene_images, (scene_image, reading));
        self.records.push(TextureRecord {
            sampler: self.samplers.number_of(Sampler { image, wrap, nearest }) as u64,
            texel_size: UVec2::new(width, height).as_vec2().recip(),
            ..TextureRecord::zeroed()
        });
    }

    pub fn mean_color(&mut self, texture: &Texture) -> Vec3 {
        let mut mean_of = |image: u32| {
            let compute = || texels::mean_color(&self.scene_images[image as usize]);
            *self.mean_colors.entry(image).or_insert_with(compute)
        };
        match &texture.images {
            TextureImages::Single(image) => mean_of(*image),
            TextureImages::Udim(tiles) => {
                tiles.iter().map(|&(_, image)| mean_of(image)).sum::<Vec3>() / tiles.len() as f32
            }
        }
    }

    pub fn pack(
        self,
        packer: &mut Packer,
        earlier: &[ImageBlock],
    ) -> Result<(PackedTextures, Vec<ImageBlock>)> {
        let (blocks, images) = place_images(self.scene_images, &self.images.items, earlier)?;
        Ok((
            PackedTextures { images, samplers: self.samplers.items, records: packer.add(self.records) },
            blocks,
        ))
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct PackedTextures {
    images: Vec<ImagePlace>,
    samplers: Vec<Sampler>,
    /// Each `sampler` is an index into `samplers`.
    records: Section<TextureRecord>,
}

pub(super) struct DeviceTextures {
    pub records: DeviceBuffer<TextureRecord>,
    pub software_samplers: DeviceBuffer<SoftwareSampler>,
    pub linear_from_srgb: DeviceBuffer<f32>,
    // What the records and samplers point to. The objects go before their images.
    _objects: TextureObjects,
    blocks: Vec<Arc<DeviceImages>>,
}

impl DeviceTextures {
    pub fn upload(
        device: &Device,
        packed: &PackedTextures,
        memory: &SharedMemory,
        blocks: &[ImageBlock],
        earlier: Option<&Self>,
    ) -> Result<Self> {
        let resident = earlier.map_or(&[][..], |earlier| &earlier.blocks);
        let blocks = blocks.iter().map(|block| DeviceImages::upload(device, block, resident));
        let blocks = blocks.collect::<Result<Vec<_>>>()?;
        let (mut objects, mut samplers) = (TextureObjects::new(device)?, Vec::new());
        for sampler in &packed.samplers {
            let ImagePlace { block, image } = packed.images[sampler.image];
            let PackedImage { width, height, format, .. } = blocks[block].block.header.images[image];
            match &blocks[block].hardware {
                Some(hardware) => objects.add(hardware, image, sampler, format)?,
                None => {
                    let (texels, [wrap_u, wrap_v]) = (blocks[block].texels[image].view(), sampler.wrap);
                    let nearest = sampler.nearest.into();
                    samplers.push(SoftwareSampler { texels, width, height, format, wrap_u, wrap_v, nearest });
                }
            }
        }
        let mut records = packed.records.of(memory).to_vec();
        if device.cuda().is_some() {
            records.iter_mut().for_each(|record| record.sampler = objects.get(record.sampler as usize));
        }
        let srgb_codes = if samplers.is_empty() { &[] } else { &LINEAR_FROM_SRGB8[..] };
        Ok(Self {
            records: device.upload("textures", &records)?,
            software_samplers: device.upload("samplers", &samplers)?,
            linear_from_srgb: device.upload("linear_from_srgb", srgb_codes)?,
            _objects: objects,
            blocks,
        })
    }
}
