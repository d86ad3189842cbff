mod tiff;

use std::io::{BufRead, BufReader, Cursor, Read, Seek, SeekFrom};
use std::path::Path;

use exr::prelude::{ReadChannels, ReadLayers, ReadSpecificChannel};
use glam::{Vec3, Vec4};
use image::codecs::hdr::HdrDecoder;
use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader};

use crate::error::Fault;
use crate::progress::Cancellable;
use crate::{Progress, files, limits};

/// A decoded texture file, top row first. Its use decides whether it holds sRGB or linear values.
#[derive(Clone, Debug)]
pub struct Image {
    /// The file's base name.
    pub name: String,
    pub width: u32,
    pub height: u32,
    pub pixels: Pixels,
}

#[derive(Clone, Debug)]
pub enum Pixels {
    Gray8(Vec<u8>),
    Rgba8(Vec<[u8; 4]>),
    Rgba16(Vec<[u16; 4]>),
    /// Always linear, and finite.
    RgbaF32(Vec<[f32; 4]>),
}

impl Image {
    pub(crate) fn read(path: &Path, progress: &Progress) -> Result<Self, Fault> {
        Self::decode(files::base_name(path), files::open(path)?, progress)
    }

    /// The content decides the format. The name's extension counts only for TGA, which has no signature.
    pub(crate) fn decode(name: String, bytes: impl Read + Seek, progress: &Progress) -> Result<Self, Fault> {
        let mut reader = ImageReader::new(BufReader::with_capacity(1 << 16, Cancellable(bytes, progress)));
        if let Ok(format) = ImageFormat::from_path(&name) {
            reader.set_format(format);
        }
        let reader = reader.with_guessed_format()?;
        let (format, mut file) = (reader.format(), reader.into_inner());
        let mut bytes = Vec::new();
        match format.ok_or(Fault::invalid("this is no image of a format that Candela reads"))? {
            ImageFormat::OpenExr => decode_exr(name, file),
            // Some programs sign their files "#?RGBE".
            ImageFormat::Hdr => Self::of(name, HdrDecoder::new_nonstrict(file).map_err(Fault::invalid)?),
            ImageFormat::Tiff => {
                file.read_to_end(&mut bytes)?;
                let unusual = tiff::decode_unusual(&name, &mut bytes)?;
                unusual.map_or_else(|| Self::decode_as(ImageFormat::Tiff, name, Cursor::new(bytes)), Ok)
            }
            ImageFormat::Jpeg => {
                file.read_to_end(&mut bytes)?;
                if is_cut_short_jpeg(&bytes) {
                    return Err(Fault::invalid("the JPEG file is cut short"));
                }
                Self::decode_as(ImageFormat::Jpeg, name, Cursor::new(bytes))
            }
            format => Self::decode_as(format, name, file),
        }
    }

    fn decode_as(format: ImageFormat, name: String, bytes: impl BufRead + Seek) -> Result<Self, Fault> {
        let mut reader = ImageReader::with_format(bytes, format);
        let mut allowed = image::Limits::no_limits();
        allowed.max_alloc = Some(limits::IMAGE_PIXELS * size_of::<[f32; 4]>() as u64);
        reader.limits(allowed);
        Self::of(name, reader.into_decoder().map_err(Fault::invalid)?)
    }

    fn of(name: String, decoder: impl ImageDecoder) -> Result<Self, Fault> {
        let (width, height) = decoder.dimensions();
        check_size(width as usize, height as usize)?;
        let pixels = match DynamicImage::from_decoder(decoder).map_err(Fault::invalid)? {
            DynamicImage::ImageLuma8(gray) => Pixels::Gray8(gray.into_raw()),
            decoded => match decoded.color().bytes_per_pixel() / decoded.color().channel_count() {
                1 => Pixels::Rgba8(in_fours(decoded.into_rgba8().into_raw())),
                2 => Pixels::Rgba16(in_fours(decoded.into_rgba16().into_raw())),
                _ => Pixels::RgbaF32(
                    in_fours(decoded.into_rgba32f().into_raw()).into_iter().map(clean).collect(),
                ),
            },
        };
        Ok(Self { name, width, height, pixels })
    }

    pub(crate) fn pixel_count(&self) -> usize {
        self.width as usize * self.height as usize
    }

    /// As stored, with whole numbers scaled to 0..1.
    pub(crate) fn pixel(&self, index: usize) -> Vec4 {
        match &self.pixels {
            Pixels::Gray8(pixels) => Vec3::splat(f32::from(pixels[index]) / 255.0).extend(1.0),
            Pixels::Rgba8(pixels) => Vec4::from(pixels[index].map(f32::from)) / 255.0,
            Pixels::Rgba16(pixels) => Vec4::from(pixels[index].map(f32::from)) / 65535.0,
            Pixels::RgbaF32(pixels) => pixels[index].into(),
        }
    }
}

/// The decoder would fill the rest with grey.
fn is_cut_short_jpeg(bytes: &[u8]) -> bool {
    const START_OF_SCAN: u8 = 0xda;
    const END_OF_IMAGE: [u8; 2] = [0xff, 0xd9];
    // The segments before the scan may hold a thumbnail, with an end of its own.
    let mut rest = bytes.get(2..).unwrap_or_default();
    while let [0xff, marker @ 0xc0..=0xfe, high, low, ..] = *rest
        && marker != START_OF_SCAN
    {
        rest = rest.get(2 + usize::from(u16::from_be_bytes([high, low]))..).unwrap_or_default();
    }
    memchr::memmem::find(rest, &END_OF_IMAGE).is_none()
}

fn in_fours<T: bytemuck::Pod>(samples: Vec<T>) -> Vec<[T; 4]> {
    bytemuck::try_cast_vec(samples).unwrap_or_else(|(_, samples)| samples.as_chunks().0.to_vec())
}

fn check_size(width: usize, height: usize) -> Result<(), Fault> {
    let (side, pixels) = (limits::IMAGE_SIDE, limits::IMAGE_PIXELS);
    if width == 0 || height == 0 {
        return Err(Fault::invalid("the image has no pixels"));
    }
    if width.max(height) > side as usize || (width * height) as u64 > pixels {
        let cause = format!("{width}x{height} is past the limit of {side} pixels a side and {pixels} in all");
        return Err(Fault::Invalid(cause));
    }
    Ok(())
}

/// Lossy compression leaves slightly negative pixels, and a sun that overflowed 16-bit floats is infinite.
fn clean(pixel: [f32; 4]) -> [f32; 4] {
    const LARGEST_HALF: f32 = 65504.0;
    pixel.map(|value| match value {
        f32::INFINITY => LARGEST_HALF,
        _ if value > 0.0 => value.min(limits::RADIANCE),
        _ => 0.0,
    })
}

fn decode_exr(name: String, mut bytes: impl BufRead + Seek) -> Result<Image, Fault> {
    let headers = exr::meta::MetaData::read_from_buffered(&mut bytes, false).map_err(Fault::invalid)?.headers;
    for header in &headers {
        check_size(header.layer_size.width(), header.layer_size.height())?;
    }
    let channels: Vec<String> = headers
        .iter()
        .flat_map(|header| &header.channels.list)
        .map(|channel| channel.name.to_string())
        .collect();
    let is_gray = !channels.iter().any(|name| name == "G");
    let first =
        if is_gray { channels.iter().find(|name| *name != "A").map_or("Y", String::as_str) } else { "R" };
    let others = ["G", "B", "A"];
    if others.contains(&first) || !first.is_ascii() {
        return Err(Fault::invalid("the image has neither R, G and B channels nor a grey one"));
    }
    bytes.seek(SeekFrom::Start(0))?;
    let layer = exr::prelude::read()
        .no_deep_data()
        .largest_resolution_level()
        .specific_channels()
        .required(first)
        .optional(others[0], 0.0_f32)
        .optional(others[1], 0.0_f32)
        .optional(others[2], 1.0_f32)
        .collect_pixels(
            |size, _| (size.width(), vec![[0.0; 4]; size.area()]),
            move |(width, pixels), at, (red, green, blue, alpha): (f32, f32, f32, f32)| {
                let pixel = if is_gray { [red, red, red, alpha] } else { [red, green, blue, alpha] };
                pixels[at.y() * *width + at.x()] = clean(pixel);
            },
        )
        .first_valid_layer()
        .all_attributes()
        .from_buffered(bytes)
        .map_err(Fault::invalid)?
        .layer_data;
    let (width, height) = (layer.size.width() as u32, layer.size.height() as u32);
    Ok(Image { name, width, height, pixels: Pixels::RgbaF32(layer.channel_data.pixels.1) })
}

pub(crate) fn linear_from_srgb(color: Vec3) -> Vec3 {
    color.map(|value| if value <= 0.04045 { value / 12.92 } else { ((value + 0.055) / 1.055).powf(2.4) })
}
