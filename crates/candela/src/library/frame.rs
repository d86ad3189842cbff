//! A render's pixels.

use std::path::Path;
use std::sync::Arc;

use candela_device::Care;
use candela_document::{ImageOptions, SceneSummary};
use candela_render::{Developer, HostFilm};
use candela_settings::{Development, ToneMapping};

use super::Error;

/// The image after some number of samples. Rows go from the top. Clones share their memory.
///
/// Pixels are denoised and tone-mapped when they are read, so a frame that you ignore costs little.
#[derive(Clone, Debug)]
pub struct Frame {
    pub(super) film: Arc<HostFilm>,
    pub(super) developer: Arc<Developer>,
    pub(super) care: Care,
    pub(super) tone: ToneMapping,
    pub(super) options: ImageOptions,
    pub(super) scene: Arc<SceneSummary>,
}

impl Frame {
    /// Width and height.
    pub fn size(&self) -> [u32; 2] {
        let tile = self.film.settings.film_tile();
        [tile.width, tile.height]
    }

    /// How many every pixel has had.
    pub fn samples(&self) -> u32 {
        self.film.reach()
    }

    /// Linear Rec. 709 with premultiplied alpha, and no exposure or tone curve.
    pub fn radiance(&self) -> Result<Vec<[f32; 4]>, Error> {
        let radiance = self.film.radiance(&self.developer, self.options.denoiser, self.care);
        Ok(radiance.map_err(Error::Output)?.into_iter().map(Into::into).collect())
    }

    /// Tone-mapped sRGB with straight alpha, ready for a texture.
    pub fn rgba8(&self) -> Result<Vec<[u8; 4]>, Error> {
        let development =
            Development { tone: self.tone, denoiser: self.options.denoiser, outlined_object: None };
        Ok(self.film.picture(&self.developer, development, self.care).map_err(Error::Output)?.pixels)
    }

    /// Writes an EXR, PNG or JPEG, by the extension. An earlier file is replaced only when the new one is whole.
    ///
    /// A read-only file, a checkpoint and a part are never replaced.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        let names = self.scene.catalog.object_names();
        self.film.check_memory_to_save(path.as_ref(), self.options).map_err(Error::Output)?;
        let saved = self.film.save_image(&self.developer, path.as_ref(), self.tone, self.options, &names);
        saved
            .map_err(Error::Output)?
            .warning(path.as_ref().display())
            .inspect(|warning| log::warn!("{warning}"));
        Ok(())
    }
}
