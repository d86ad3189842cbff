//! Reductions of a colour image, for rays whose beams are many texels wide. Each level is a quarter as wide as the last, so
//! that together they add a fifteenth to the image's texels.

use bytemuck::Pod;
use candela_scene::{Image, Pixels};
use candela_shaders::abi::{TEXELS_F32, TEXELS_U16};
use glam::{UVec2, Vec4};
use rayon::prelude::*;

use super::texels::{LINEAR_FROM_SRGB8, LINEAR_FROM_SRGB16, PackedImage};
use crate::{Packer, Section};

/// Any smaller, and the islands of an atlas would run into each other.
const LEAST_SIDE: u32 = 64;

pub(super) fn levels_of(image: &Image) -> u32 {
    (image.width.min(image.height) / LEAST_SIDE).max(1).ilog(4)
}

pub(super) fn size_at(image: &Image, level: u32) -> UVec2 {
    UVec2::new(image.width, image.height) >> (2 * level)
}

/// Averaged in linear light.
pub(super) fn reduced<'a>(image: &'a Image, level: u32, packer: &mut Packer<'a>) -> PackedImage {
    let size = size_at(image, level);
    let (of_8_bits, of_16_bits) = (&*LINEAR_FROM_SRGB8, &*LINEAR_FROM_SRGB16);
    let decode = move |code: u8| of_8_bits[usize::from(code)];
    let encode = |mean: Vec4| (mean * 65535.0 + 0.5).as_u16vec4().to_array();
    let texels = match &image.pixels {
        Pixels::Gray8(pixels) => {
            add_means(packer, image, size, move |at| Vec4::splat(decode(pixels[at])), encode)
        }
        Pixels::Rgba8(pixels) => {
            add_means(packer, image, size, move |at| pixels[at].map(decode).into(), encode)
        }
        Pixels::Rgba16(pixels) => {
            let linear = move |at: usize| {
                pixels[at].map(|code| f32::from(of_16_bits[usize::from(code)]) / 65535.0).into()
            };
            add_means(packer, image, size, linear, encode)
        }
        Pixels::RgbaF32(pixels) => {
            add_means(packer, image, size, |at| pixels[at].into(), |mean| mean.to_array())
        }
    };
    let format = if matches!(image.pixels, Pixels::RgbaF32(_)) { TEXELS_F32 } else { TEXELS_U16 };
    PackedImage { width: size.x, height: size.y, channels: 4, format, texels }
}

fn add_means<'a, Texel: Pod + Send>(
    packer: &mut Packer<'a>,
    image: &'a Image,
    size: UVec2,
    linear: impl Fn(usize) -> Vec4 + Send + Sync + 'a,
    encode: impl Fn(Vec4) -> Texel + Send + Sync + 'a,
) -> Section<u8> {
    let [width, height, columns, rows] =
        [image.width, image.height, size.x, size.y].map(|side| side as usize);
    packer.add_with(columns * rows * size_of::<Texel>(), move |bytes: &mut [u8]| {
        let texels: &mut [Texel] = bytemuck::cast_slice_mut(bytes);
        texels.par_chunks_mut(columns).enumerate().for_each(|(row, texels)| {
            let lines = row * height / rows..(row + 1) * height / rows;
            for (column, texel) in texels.iter_mut().enumerate() {
                let span = column * width / columns..(column + 1) * width / columns;
                let sum: Vec4 =
                    lines.clone().map(|y| span.clone().map(|x| linear(y * width + x)).sum::<Vec4>()).sum();
                *texel = encode(sum / (lines.len() * span.len()) as f32);
            }
        });
    })
}
