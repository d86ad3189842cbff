//! A film too large for the device stays with its owner in host memory, and each launch borrows the rows that it adds to.

use std::ops::Range;

use super::{LaunchReport, Tracer};
use crate::{DeviceError, FaultKind, FilmLayout, Result, Tile};

const LARGEST_BAND_BYTES: usize = 256 << 20;

/// The rows that the device holds at a time, if it cannot hold all.
pub(super) fn band_of(layout: FilmLayout, limit_bytes: usize) -> Option<FilmLayout> {
    let rows = limit_bytes.min(LARGEST_BAND_BYTES) / layout.with_height(1).bytes().max(1);
    (layout.bytes() > limit_bytes).then(|| layout.with_height(rows.max(1) as u32))
}

impl Tracer {
    /// For the films that are started from now on. A paged film gives no frames.
    pub fn page_films_over(&mut self, bytes: usize) {
        self.film_limit_bytes = bytes;
    }

    /// The most rows that a launch may have, if the film is paged.
    pub fn band_rows(&self) -> Option<u32> {
        Some(self.film.as_ref()?.band?.height)
    }

    /// Adds to a copy of these rows of `whole`, or to blank ones. Until the next launch, a snapshot holds that copy.
    pub fn launch_paged(
        &mut self,
        samples: Range<u32>,
        rows: Range<u32>,
        whole: Option<&[u8]>,
    ) -> Result<LaunchReport> {
        let (mut job, film) = (self.begin_launch(samples.start)?, self.film()?);
        let (tile, band) = (film.settings.film_tile(), film.layout.with_height(rows.len() as u32));
        if film.band.is_none_or(|most| band.height > most.height) || rows.end > tile.height {
            return Err(DeviceError::new(
                FaultKind::BadLaunch,
                format!("rows {rows:?} are no band of the film"),
            ));
        }
        match whole {
            Some(whole) => film
                .layout
                .rows_by_layer(&rows)
                .try_for_each(|(in_film, in_band)| film.bytes.write(in_band.start, &whole[in_film]))?,
            None => film.bytes.zero_part(0..band.bytes())?,
        }
        job.film = band.view(&film.bytes, [tile.x, tile.y + rows.start]);
        self.device.watch_film(Tile { y: tile.y + rows.start, height: band.height, ..tile })?;
        let report = self.launch_rows(job, samples, 0..band.height, None)?.unwrap_or_default();
        self.device.watch_film(tile)?;
        self.film.iter_mut().for_each(|film| film.held = band);
        Ok(report)
    }
}
