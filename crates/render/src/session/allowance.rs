//! Refuses a film before it starts, if the host could not hold it until it is saved.

use candela_document::{ImageFormat, ImageOptions};
use candela_settings::RenderSettings;

use super::accumulation::Accumulation;
use crate::Saving;
use crate::files::host_memory::{self, Holder};

#[derive(Default)]
pub(super) struct Allowance {
    saving: Saving,
    /// Of the largest film that the host has been found to have room for.
    granted_bytes: usize,
    /// What that film needs, if it was granted less in the hope of a single pass.
    bytes_in_passes: Option<u64>,
}

impl Allowance {
    pub fn plan(&mut self, saving: Saving) {
        self.saving = saving;
    }

    pub fn sole_image(&self, settings: &RenderSettings) -> Option<(ImageFormat, ImageOptions)> {
        self.saving.sole_image(settings)
    }

    pub fn grant(&mut self, film: &Accumulation, holder: Holder) -> Result<(), String> {
        let bytes = film.layout().bytes();
        if bytes > self.granted_bytes {
            let held = film.snapshot.as_ref().map_or(0, |_| bytes as u64);
            let (needed, spared) = (
                self.saving.bytes(film.layout(), holder),
                self.saving.spared_in_one_pass(&film.settings, holder),
            );
            host_memory::check("rendering", &film.settings, needed - held.max(spared))?;
            (self.granted_bytes, self.bytes_in_passes) = (bytes, (spared > 0).then_some(needed - held));
        }
        Ok(())
    }

    pub fn hopes_for_one_pass(&self) -> bool {
        self.bytes_in_passes.is_some()
    }

    /// For a paged film that turns out to take several passes.
    pub fn grant_whole(&mut self, film: &Accumulation) -> Result<(), String> {
        self.bytes_in_passes
            .take()
            .map_or(Ok(()), |bytes| host_memory::check("rendering", &film.settings, bytes))
    }

    /// For memory that the system has refused all the same.
    pub fn shortage(&self, film: &Accumulation, holder: Holder) -> String {
        host_memory::shortage("rendering", &film.settings, self.saving.bytes(film.layout(), holder))
    }
}
