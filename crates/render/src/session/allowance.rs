//! Refuses a film before it starts, if the host could not hold it until it is saved.

use super::accumulation::Accumulation;
use crate::Saving;
use crate::files::host_memory::{self, Holder};

#[derive(Default)]
pub(super) struct Allowance {
    saving: Saving,
    /// Of the largest film that the host has been found to have room for.
    granted_bytes: usize,
}

impl Allowance {
    pub fn plan(&mut self, saving: Saving) {
        self.saving = saving;
    }

    pub fn grant(&mut self, film: &Accumulation, holder: Holder) -> Result<(), String> {
        let bytes = film.layout().bytes();
        if bytes > self.granted_bytes {
            let held = film.snapshot.as_ref().map_or(0, |_| bytes as u64);
            host_memory::check("rendering", &film.settings, self.saving.bytes(film.layout(), holder) - held)?;
            self.granted_bytes = bytes;
        }
        Ok(())
    }

    /// For memory that the system has refused all the same.
    pub fn shortage(&self, film: &Accumulation, holder: Holder) -> String {
        host_memory::shortage("rendering", &film.settings, self.saving.bytes(film.layout(), holder))
    }
}
