//! The kinds of TIFF that the image crate refuses or misreads: with a palette, a spare channel, grey and alpha,
//! grey or half floats, or YCbCr.

use std::io::Cursor;

use glam::Vec3;
use tiff::decoder::{Decoder, DecodingResult, Limits};
use tiff::tags::{ByteOrder, Tag};

use super::{Image, Pixels, check_size, clean};
use crate::error::Fault;

// Values of PhotometricInterpretation.
const GREY: u16 = 1;
const RGB: u16 = 2;
const PALETTE: u16 = 3;
const YCBCR: u16 = 6;

/// None for any other kind.
pub(super) fn decode_unusual(name: &str, bytes: &mut [u8]) -> Result<Option<Image>, Fault> {
    let mut decoder = Decoder::new(Cursor::new(&*bytes)).map_err(Fault::invalid)?;
    let (width, height) = decoder.dimensions().map_err(Fault::invalid)?;
    check_size(width as usize, height as usize)?;
    let mut values = |tag| decoder.find_tag_unsigned_vec::<u16>(tag).ok().flatten().unwrap_or_default();
    let palette = values(Tag::ColorMap);
    let [meaning, bits, channels, planes, format, extra] = [
        Tag::PhotometricInterpretation,
        Tag::BitsPerSample,
        Tag::SamplesPerPixel,
        Tag::PlanarConfiguration,
        Tag::SampleFormat,
        Tag::ExtraSamples,
    ]
    .map(|tag| values(tag).first().copied().unwrap_or(0));
    let (channels, is_float, has_alpha) = (usize::from(channels.max(1)), format == 3, extra != 0);
    let is_unusual = match meaning {
        GREY => channels > 1 || is_float,
        RGB => channels > 3 + usize::from(has_alpha) || is_float && bits == 16,
        PALETTE => bits == 8 && palette.len() == 3 * 256,
        YCBCR => bits == 8,
        _ => false,
    };
    let colors = if matches!(meaning, RGB | YCBCR) { 3 } else { 1 };
    if !is_unusual || planes == 2 || bits < 8 || !(colors..=8).contains(&channels) {
        return Ok(None);
    }

    if meaning != YCBCR {
        let order = decoder.byte_order();
        relabel_as_grey(bytes, order);
    }
    let decoder = Decoder::new(Cursor::new(&*bytes)).map_err(Fault::invalid)?;
    let layout = Layout { channels, colors, has_alpha: has_alpha && channels > colors };
    let floats = |samples: &[f32]| Pixels::RgbaF32(layout.spread(samples, 1.0).map(clean).collect());
    let pixels = match decoder.with_limits(Limits::unlimited()).read_image().map_err(Fault::invalid)? {
        DecodingResult::U8(samples) => {
            let to_rgb = |[a, b, c, alpha]: [u8; 4]| {
                let [red, green, blue] = match meaning {
                    PALETTE => [0, 256, 512].map(|first| (palette[first + usize::from(a)] >> 8) as u8),
                    YCBCR => rgb_from_ycbcr(a, b, c),
                    _ => [a, b, c],
                };
                [red, green, blue, alpha]
            };
            Pixels::Rgba8(layout.spread(&samples, u8::MAX).map(to_rgb).collect())
        }
        DecodingResult::U16(samples) => Pixels::Rgba16(layout.spread(&samples, u16::MAX).collect()),
        DecodingResult::F16(samples) => floats(&Vec::from_iter(samples.into_iter().map(f32::from))),
        DecodingResult::F32(samples) => floats(&samples),
        _ => return Err(Fault::invalid("its samples are not of 8 or 16 bits, nor floats of 16 or 32")),
    };
    let image = Image { name: name.to_owned(), width, height, pixels };
    let is_whole = match &image.pixels {
        Pixels::Gray8(pixels) => pixels.len(),
        Pixels::Rgba8(pixels) => pixels.len(),
        Pixels::Rgba16(pixels) => pixels.len(),
        Pixels::RgbaF32(pixels) => pixels.len(),
    } == image.pixel_count();
    is_whole
        .then_some(Some(image))
        .ok_or(Fault::invalid("its channels are laid out in a way that is not read"))
}

/// The tiff crate hands over all the channels of a grey image as they are stored.
fn relabel_as_grey(bytes: &mut [u8], order: ByteOrder) -> Option<()> {
    let is_little = order == ByteOrder::LittleEndian;
    let short = |value: u16| if is_little { value.to_le_bytes() } else { value.to_be_bytes() };
    let offset = *bytes.get(4..)?.first_chunk().filter(|_| bytes[2..4] == short(42))?;
    let directory = if is_little { u32::from_le_bytes(offset) } else { u32::from_be_bytes(offset) };
    let entries = bytes.get_mut(directory as usize + 2..)?.as_chunks_mut::<12>().0;
    let entry =
        entries.iter_mut().find(|entry| entry[..2] == short(Tag::PhotometricInterpretation.to_u16()))?;
    entry[8..10].copy_from_slice(&short(GREY));
    Some(())
}

struct Layout {
    channels: usize,
    colors: usize,
    has_alpha: bool,
}

impl Layout {
    fn spread<T: Copy>(&self, samples: &[T], opaque: T) -> impl Iterator<Item = [T; 4]> {
        samples.chunks_exact(self.channels).map(move |pixel| {
            let color = |channel: usize| pixel[channel % self.colors];
            [color(0), color(1), color(2), if self.has_alpha { pixel[self.colors] } else { opaque }]
        })
    }
}

/// Rec. 601 at full range, as JPEG has it.
fn rgb_from_ycbcr(luma: u8, blue: u8, red: u8) -> [u8; 3] {
    let [blue, red] = [blue, red].map(|difference| f32::from(difference) - 128.0);
    let color = f32::from(luma) + Vec3::new(0.0, -0.344, 1.772) * blue + Vec3::new(1.402, -0.714, 0.0) * red;
    color.round().to_array().map(|channel| channel as u8)
}
