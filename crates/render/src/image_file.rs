//! Saves a film as EXR, PNG or JPEG.

use std::io::{Seek, Write};
use std::path::Path;

use candela_device::{Development, Guide, Negative, Oidn, Tile};
use exr::prelude::{
    AnyChannel, AnyChannels, AttributeValue, Blocks, Compression, Encoding, FlatSamples, Image, Layer,
    LayerAttributes, LineOrder, Text, WritableImage,
};
use glam::Vec4;
use image::codecs::jpeg::JpegEncoder;
use image::codecs::png::PngEncoder;
use image::{ExtendedColorType, ImageEncoder};
use serde::{Deserialize, Serialize};

use crate::atomic_file::{self, AnyResult, check_writable};

pub const IMAGE_EXTENSIONS: &[&str] = &["png", "exr", "jpg", "jpeg"];
const JPEG_QUALITY: u8 = 95;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ImageOptions {
    pub denoiser: Denoiser,
    /// Of a PNG.
    pub sixteen_bits: bool,
    /// Of an EXR: albedo, normal, depth and object.
    pub layers: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Denoiser {
    Off,
    Builtin,
    Oidn,
    /// Intel Open Image Denoise if it is installed, and otherwise the built-in one.
    #[default]
    Auto,
}

impl Denoiser {
    /// For an image whose denoiser neither a flag nor a project has chosen.
    pub fn usual_for(image: &Path) -> Self {
        if ImageFormat::of(image) == Ok(ImageFormat::Exr) { Self::Off } else { Self::Auto }
    }

    /// None for the built-in one, or for none at all.
    pub fn library(self) -> Result<Option<&'static Oidn>, String> {
        match self {
            Self::Off | Self::Builtin => Ok(None),
            Self::Oidn => Oidn::get().map(Some),
            Self::Auto => Ok(Oidn::get().ok()),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ImageFormat {
    Exr,
    Png,
    Jpeg,
}

impl ImageFormat {
    pub fn of(path: &Path) -> Result<Self, String> {
        match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("exr") => Ok(Self::Exr),
            Some("png") => Ok(Self::Png),
            Some("jpg" | "jpeg") => Ok(Self::Jpeg),
            _ => Err(format!(
                "cannot write {}: the extension must be .exr, .png, .jpg or .jpeg",
                path.display()
            )),
        }
    }
}

pub fn check_image_path(path: &Path) -> Result<(), String> {
    ImageFormat::of(path)?;
    check_writable(path)
}

/// sRGB with straight alpha, top row first.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Picture {
    pub size: [u32; 2],
    pub pixels: Vec<[u8; 4]>,
}

impl Picture {
    pub(crate) fn of(negative: &Negative) -> Result<Self, String> {
        let pixels = cropped(negative, negative.colors().map_err(|error| error.to_string())?);
        Ok(Self { size: size_of_image(negative), pixels })
    }
}

pub(crate) fn save(
    path: &Path,
    negative: Negative,
    options: ImageOptions,
    object_names: &[String],
) -> Result<(), String> {
    let format = ImageFormat::of(path)?;
    let library = options.denoiser.library()?.filter(|_| negative.guide(0).is_some());
    let clean_subject = library.map(|oidn| oidn.denoise(&negative)).transpose()?;
    let development = Development { denoise: options.denoiser != Denoiser::Off, ..negative.development };
    let negative = &Negative { development, clean_subject: clean_subject.as_deref(), ..negative };
    let ([width, height], has_alpha) = (size_of_image(negative), negative.settings.backdrop.transparent);
    let channels = if has_alpha { 4 } else { 3 };
    atomic_file::write(path, |file| {
        match format {
            ImageFormat::Exr => write_exr(file, negative, options.layers.then_some(object_names))?,
            ImageFormat::Png if options.sixteen_bits => {
                let colors = cropped(negative, negative.fine_colors()?);
                let codes = |color: &Vec4| (color * 65535.0 + 0.5).to_array().map(|code| code as u16);
                let words =
                    Vec::from_iter(colors.iter().flat_map(|color| codes(color).into_iter().take(channels)));
                let kind = if has_alpha { ExtendedColorType::Rgba16 } else { ExtendedColorType::Rgb16 };
                PngEncoder::new(file).write_image(bytemuck::cast_slice(&words), width, height, kind)?;
            }
            ImageFormat::Png => {
                let pixels = Picture::of(negative)?.pixels;
                let bytes =
                    Vec::from_iter(pixels.into_iter().flat_map(|color| color.into_iter().take(channels)));
                let kind = if has_alpha { ExtendedColorType::Rgba8 } else { ExtendedColorType::Rgb8 };
                PngEncoder::new(file).write_image(&bytes, width, height, kind)?;
            }
            ImageFormat::Jpeg => {
                let bytes = Vec::from_iter(Picture::of(negative)?.pixels.into_iter().flat_map(over_white));
                let encoder = JpegEncoder::new_with_quality(file, JPEG_QUALITY);
                encoder.write_image(&bytes, width, height, ExtendedColorType::Rgb8)?;
            }
        }
        Ok(())
    })
}

fn over_white([r, g, b, alpha]: [u8; 4]) -> [u8; 3] {
    [r, g, b].map(|code| 255 - ((u32::from(255 - code) * u32::from(alpha) + 127) / 255) as u8)
}

fn size_of_image(negative: &Negative) -> [u32; 2] {
    let tile = negative.settings.region.unwrap_or(negative.settings.film_tile());
    [tile.width, tile.height]
}

/// A window's film covers more than its region.
fn cropped<T: Copy>(negative: &Negative, pixels: Vec<T>) -> Vec<T> {
    let Some(Tile { x, y, width, height }) = negative.settings.region else { return pixels };
    let rows = pixels.chunks(negative.layout().width as usize).skip(y as usize).take(height as usize);
    rows.flat_map(|row| &row[x as usize..][..width as usize]).copied().collect()
}

fn floats<T>(name: &str, pixels: &[T], value: impl Fn(&T) -> f32) -> AnyChannel<FlatSamples> {
    AnyChannel::new(name, FlatSamples::F32(pixels.iter().map(value).collect()))
}

pub(crate) fn radiance_channels(negative: &Negative) -> AnyResult<Vec<AnyChannel<FlatSamples>>> {
    let names = &["R", "G", "B", "A"][..if negative.settings.backdrop.transparent { 4 } else { 3 }];
    let radiance = cropped(negative, negative.radiance()?);
    Ok(names.iter().enumerate().map(|(index, name)| floats(name, &radiance, |color| color[index])).collect())
}

/// With the objects' names, it has layers.
fn write_exr(file: impl Write + Seek, negative: &Negative, object_names: Option<&[String]>) -> AnyResult {
    let mut channels = radiance_channels(negative)?;
    let mut attributes = LayerAttributes::default();
    let all_guides = || (0..negative.layout().pixel_count()).map(|pixel| negative.guide(pixel)).collect();
    if let Some((names, guides)) = object_names.and_then(|names| Some(names).zip(all_guides())) {
        let guides: Vec<Guide> = cropped(negative, guides);
        for (index, (color, axis)) in [("R", "X"), ("G", "Y"), ("B", "Z")].into_iter().enumerate() {
            channels.push(floats(&format!("albedo.{color}"), &guides, |guide| guide.albedo[index]));
            channels.push(floats(&format!("normal.{axis}"), &guides, |guide| guide.normal[index]));
        }
        channels.push(floats("Z", &guides, |guide| guide.depth));
        channels
            .push(AnyChannel::new("id", FlatSamples::U32(guides.iter().map(|guide| guide.object).collect())));
        let names = names.iter().map(|name| Text::from_slice_unchecked(name.as_bytes()));
        attributes.other.insert("objectNames".into(), AttributeValue::TextVector(names.collect()));
    }
    write_channels(file, size_of_image(negative), channels, attributes, Compression::ZIP16)
}

pub(crate) fn write_channels(
    file: impl Write + Seek,
    size: [u32; 2],
    channels: Vec<AnyChannel<FlatSamples>>,
    attributes: LayerAttributes,
    compression: Compression,
) -> AnyResult {
    // Scan lines in order make the same pixels the same bytes.
    let encoding = Encoding { compression, blocks: Blocks::ScanLines, line_order: LineOrder::Increasing };
    let [width, height] = size.map(|side| side as usize);
    let layer = Layer::new((width, height), attributes, encoding, AnyChannels::sort(channels.into()));
    Ok(Image::from_layer(layer).write().to_buffered(file)?)
}
