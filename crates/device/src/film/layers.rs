//! The film as bytes: named layers, one after the other. Snapshots hold it so, and so does the device.

use std::ops::Range;
use std::sync::Arc;

pub use candela_shaders::abi::FilmPixel;
use candela_shaders::abi::{Film, GuidePixel, MattePixel, NoisePixel, TintPixel};
use rayon::prelude::*;

use self::Word::{Float, Integer};
use crate::{DeviceBuffer, RenderSettings, Result, Tile, View};

/// Something that a film sums for each pixel. The layout, a stored film's channels and merging all follow from these.
#[derive(Clone, Copy, Debug)]
pub struct Layer {
    /// In `Layer::ALL`.
    index: usize,
    /// A stored channel is called `LAYER.CHANNEL`, so neither name may change.
    pub name: &'static str,
    /// One pixel's 32-bit words, in the order in which they lie.
    pub channels: &'static [(&'static str, Word)],
    /// The first format of stored films that holds it.
    pub since_format: u32,
    is_wanted_by: fn(&RenderSettings) -> bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Word {
    Float,
    Integer,
}

/// Each entry also names the pixel that the kernels write, which its channels must fill.
macro_rules! layers {
    ($($(#[$comment:meta])* $layer:ident: $pixel:ty = { $($field:ident: $value:expr,)* })*) => {
        #[allow(clippy::upper_case_acronyms)]
        enum Index { $($layer),* }

        impl Layer {
            $($(#[$comment])* pub const $layer: Self = Self { index: Index::$layer as usize, $($field: $value),* };)*

            /// In the order in which they lie.
            pub const ALL: [Self; [$(Index::$layer),*].len()] = [$(Self::$layer),*];
        }

        const _: () = {
            let mut alignment = 16;
            $(
                assert!(size_of::<$pixel>() == Layer::$layer.pixel_bytes(), "every word needs a channel");
                assert!(align_of::<$pixel>() <= alignment, "a layer would not be aligned after the one before it");
                alignment = align_of::<$pixel>();
            )*
            assert!(alignment >= size_of::<u32>());
        };
    };
}

layers! {
    RADIANCE: FilmPixel = {
        name: "sum",
        channels: &[("R", Float), ("G", Float), ("B", Float), ("samples", Integer)],
        since_format: 1,
        is_wanted_by: |_| true,
    }
    /// These add up too. A pair of 16-bit sums cannot carry, since only the first 64 samples have guides, and only
    /// sample 0 has a depth and an object.
    GUIDES: GuidePixel = {
        name: "guides",
        channels: &[
            ("emittedR", Float), ("emittedG", Float), ("emittedB", Float),
            ("albedoRG", Integer), ("albedoBnormalX", Integer), ("normalYZ", Integer),
            ("depth", Float), ("object", Integer),
        ],
        since_format: 1,
        is_wanted_by: |it| it.guide_layers && it.view == View::Light,
    }
    /// The variance, for adaptive sampling and for the denoiser.
    NOISE: NoisePixel = {
        name: "noise",
        channels: &[("squares", Float), ("retired", Integer)],
        since_format: 1,
        is_wanted_by: |it| it.guide_layers || it.noise_threshold.is_some() || it.region.is_some(),
    }
    /// The background and the ground's shadow.
    MATTE: MattePixel = {
        name: "matte",
        channels: &[
            ("backgroundR", Float), ("backgroundG", Float), ("backgroundB", Float),
            ("misses", Integer), ("light", Float), ("blocked", Float),
        ],
        since_format: 1,
        is_wanted_by: has_backdrop,
    }
    /// What glass does to those two.
    TINT: TintPixel = {
        name: "tint",
        channels: &[
            ("seeThroughR", Float), ("seeThroughG", Float), ("seeThroughB", Float),
            ("onGroundR", Float), ("onGroundG", Float), ("onGroundB", Float),
        ],
        since_format: 2,
        is_wanted_by: has_backdrop,
    }
}

fn has_backdrop(settings: &RenderSettings) -> bool {
    (settings.backdrop.ground || settings.backdrop.transparent) && settings.view == View::Light
}

impl Layer {
    const fn pixel_bytes(&self) -> usize {
        size_of::<u32>() * self.channels.len()
    }

    pub fn stored_channels(self) -> impl Iterator<Item = (String, Word)> {
        self.channels.iter().map(move |&(channel, word)| (format!("{}.{channel}", self.name), word))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FilmLayout {
    pub width: u32,
    pub height: u32,
    has_layer: [bool; Layer::ALL.len()],
}

impl FilmLayout {
    pub fn of(settings: &RenderSettings) -> Self {
        let Tile { width, height, .. } = settings.film_tile();
        Self { width, height, has_layer: Layer::ALL.map(|layer| (layer.is_wanted_by)(settings)) }
    }

    /// Those that the film has.
    pub fn layers(self) -> impl Iterator<Item = Layer> {
        Layer::ALL.into_iter().filter(move |layer| self.has_layer[layer.index])
    }

    pub(crate) fn with_height(self, height: u32) -> Self {
        Self { height, ..self }
    }

    pub(crate) fn with_size(self, [width, height]: [u32; 2]) -> Self {
        Self { width, height, ..self }
    }

    pub fn pixel_count(&self) -> usize {
        self.width as usize * self.height as usize
    }

    /// 0 when the film lacks the layer.
    pub(crate) fn bytes_per_pixel(&self, layer: Layer) -> usize {
        usize::from(self.has_layer[layer.index]) * layer.pixel_bytes()
    }

    /// Where a layer's bytes lie; empty when the film lacks it.
    pub fn layer(&self, layer: Layer) -> Range<usize> {
        let bytes = |layer| self.pixel_count() * self.bytes_per_pixel(layer);
        let start = Layer::ALL.into_iter().take(layer.index).map(bytes).sum();
        start..start + bytes(layer)
    }

    pub fn bytes(&self) -> usize {
        self.pixel_count() * self.layers().map(|layer| layer.pixel_bytes()).sum::<usize>()
    }

    /// Where each layer has these rows, and where it has them in a film of only those.
    pub fn rows_by_layer(
        self,
        rows: &Range<u32>,
    ) -> impl Iterator<Item = (Range<usize>, Range<usize>)> + use<> {
        let (above, band) = (self.with_height(rows.start), self.with_height(rows.len() as u32));
        self.layers().map(move |layer| {
            let start = self.layer(layer).start + above.layer(layer).len();
            (start..start + band.layer(layer).len(), band.layer(layer))
        })
    }

    /// `band` is a film of only these rows.
    pub fn put_rows(self, film: &mut [u8], rows: &Range<u32>, band: &[u8]) {
        const PIECE_BYTES: usize = 1 << 20;
        for (in_film, in_band) in self.rows_by_layer(rows) {
            let pieces = film[in_film].par_chunks_mut(PIECE_BYTES).zip(band[in_band].par_chunks(PIECE_BYTES));
            pieces.for_each(|(to, from)| to.copy_from_slice(from));
        }
    }

    /// Of two films with no sample in common.
    pub fn add(&self, sum: &mut [u8], film: &[u8]) {
        for layer in self.layers() {
            let sum: &mut [u32] = bytemuck::cast_slice_mut(&mut sum[self.layer(layer)]);
            let (film, count) =
                (bytemuck::cast_slice::<_, u32>(&film[self.layer(layer)]), layer.channels.len());
            sum.par_chunks_mut(count).zip(film.par_chunks(count)).for_each(|(sum, pixel)| {
                for ((sum, &more), (_, word)) in sum.iter_mut().zip(pixel).zip(layer.channels) {
                    *sum = match word {
                        Float => (f32::from_bits(*sum) + f32::from_bits(more)).to_bits(),
                        Integer => sum.wrapping_add(more),
                    };
                }
            });
        }
    }

    /// A larger film is not held twice on the device. Launches wait while it is fetched.
    pub(crate) fn snapshot_bytes(&self) -> usize {
        const LARGEST_COPY: usize = 512 << 20;
        if self.bytes() <= LARGEST_COPY { self.bytes() } else { 0 }
    }

    /// By rows from the top. `film` must be aligned to 16 bytes, as shared memory is.
    pub fn radiance<'a>(&self, film: &'a [u8]) -> &'a [FilmPixel] {
        bytemuck::cast_slice(&film[self.layer(Layer::RADIANCE)])
    }

    /// `[x, y]` is where the film's first pixel lies in the image.
    pub(crate) fn view(&self, bytes: &DeviceBuffer<u8>, [x, y]: [u32; 2]) -> Film {
        Film {
            radiance: bytes.part(self.layer(Layer::RADIANCE)),
            noise: bytes.part(self.layer(Layer::NOISE)),
            guides: bytes.part(self.layer(Layer::GUIDES)),
            matte: bytes.part(self.layer(Layer::MATTE)),
            tints: bytes.part(self.layer(Layer::TINT)),
            x,
            y,
            width: self.width,
            height: self.height,
        }
    }
}

/// The film at one moment, still on the device. Of a paged film, the rows of the last launch.
pub struct FilmSnapshot {
    pub(crate) buffer: Arc<DeviceBuffer<u8>>,
    pub bytes: usize,
    /// It is the film itself, so no launch may run until it has been fetched.
    pub is_live: bool,
}

impl FilmSnapshot {
    /// Meant for another thread. Fills the start of `film`.
    pub fn copy_to(&self, film: &mut [u8]) -> Result<()> {
        self.buffer.read_without_waiting(0, &mut film[..self.bytes])
    }
}
