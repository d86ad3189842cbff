//! Saves a film as EXR, PNG or JPEG.

use std::io::{Seek, Write};
use std::path::Path;

use candela_device::{FilmLayout, ToneMapping, tone_map_on_host};
use exr::prelude::{Blocks, Compression, Encoding, Image, LineOrder, SpecificChannels, Vec2, WritableImage};
use image::codecs::jpeg::JpegEncoder;
use image::codecs::png::PngEncoder;
use image::{ExtendedColorType, ImageEncoder};

use crate::atomic_file::{self, AnyResult, check_writable};

pub const IMAGE_EXTENSIONS: &[&str] = &["png", "exr", "jpg", "jpeg"];
const JPEG_QUALITY: u8 = 95;

enum Format {
    Exr,
    Png,
    Jpeg,
}

pub fn check_image_path(path: &Path) -> Result<(), String> {
    format_of(path)?;
    check_writable(path)
}

fn format_of(path: &Path) -> Result<Format, String> {
    match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
        Some("exr") => Ok(Format::Exr),
        Some("png") => Ok(Format::Png),
        Some("jpg" | "jpeg") => Ok(Format::Jpeg),
        _ => Err(format!("cannot write {}: the extension must be .exr, .png, .jpg or .jpeg", path.display())),
    }
}

pub(crate) fn save(path: &Path, layout: &FilmLayout, film: &[u8], tone: &ToneMapping) -> Result<(), String> {
    let format = format_of(path)?;
    atomic_file::write(path, |file| match format {
        Format::Exr => write_radiance(file, layout, film),
        Format::Png => write_colors(PngEncoder::new(file), layout, film, tone),
        Format::Jpeg => write_colors(JpegEncoder::new_with_quality(file, JPEG_QUALITY), layout, film, tone),
    })
}

fn write_radiance(file: impl Write + Seek, layout: &FilmLayout, film: &[u8]) -> AnyResult {
    let (pixels, width) = (layout.radiance(film), layout.width as usize);
    let channels = SpecificChannels::rgb(|Vec2(x, y): Vec2<usize>| {
        <(f32, f32, f32)>::from(pixels[y * width + x].mean())
    });
    // Scan lines in order make the same pixels the same bytes.
    let encoding = Encoding {
        compression: Compression::ZIP16,
        blocks: Blocks::ScanLines,
        line_order: LineOrder::Increasing,
    };
    Image::from_encoded_channels((width, layout.height as usize), encoding, channels)
        .write()
        .to_buffered(file)?;
    Ok(())
}

fn write_colors(
    encoder: impl ImageEncoder,
    layout: &FilmLayout,
    film: &[u8],
    tone: &ToneMapping,
) -> AnyResult {
    let rgb: Vec<u8> =
        tone_map_on_host(layout, film, tone)?.iter().flat_map(|&[r, g, b, _]| [r, g, b]).collect();
    Ok(encoder.write_image(&rgb, layout.width, layout.height, ExtendedColorType::Rgb8)?)
}
