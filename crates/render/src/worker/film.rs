//! The worker's account of the film on its device: how far it is, and where its next pass must end.

use std::time::{Duration, Instant};

use candela_device::{FilmLayout, LaunchReport, SharedMemory};
use candela_document::Limits;
use candela_settings::RenderSettings;

use super::paging::Paging;
use crate::Launch;
use crate::process::protocol::{Band, FilmBrief, Tally};
use crate::schedule::scheduler::{Cursor, SUSPECT_PARTS};

/// Clean pixels retire only at multiples of this sample, so that timing cannot change the image.
const NOISE_CHECK_SAMPLES: u32 = 16;
/// For this long after an edit, the user counts as moving.
pub(super) const MOVING_TIME: Duration = Duration::from_millis(500);

pub(super) struct Film {
    pub brief: FilmBrief,
    pub size: [u32; 2],
    pub bytes: usize,
    pub tally: Tally,
    /// One sample at a lower resolution, which the film at full size will follow.
    pub is_preview: bool,
    /// Its first frame comes so soon that a newer brief waits for it. Otherwise a moving user sees nothing.
    pub is_quick: bool,
    pub follows_a_move: bool,
    /// What the parent has.
    pub saved: Cursor,
    pub paging: Option<Paging>,
    /// With paging: what the device holds of the last launch.
    pub band: Option<Band>,
    created: Instant,
    /// While the film is running, the moment up to which `tally.seconds` counts.
    clock: Option<Instant>,
}

impl Film {
    pub fn new(brief: FilmBrief, settings: &RenderSettings) -> Self {
        let layout = FilmLayout::of(settings);
        Self {
            size: [layout.width, layout.height],
            bytes: layout.bytes(),
            tally: brief.tally,
            is_preview: settings.size != brief.settings.size,
            is_quick: false,
            follows_a_move: false,
            saved: brief.tally.cursor,
            paging: None,
            band: None,
            created: Instant::now(),
            clock: None,
            brief,
        }
    }

    pub fn pixels(&self) -> u64 {
        u64::from(self.size[0]) * u64::from(self.size[1])
    }

    /// A launch counts retired pixels among its paths. Over a whole pass, taking off their share is exact.
    pub fn count(&mut self, report: &LaunchReport) {
        let retired_share = self.tally.retired_pixels as f64 / self.pixels() as f64;
        self.tally.paths += report.paths - (report.paths as f64 * retired_share).round() as u64;
        self.tally.rays += report.rays;
    }

    pub fn age(&self) -> Duration {
        self.created.elapsed()
    }

    pub fn is_running(&self) -> bool {
        self.clock.is_some()
    }

    pub fn run_clock_from(&mut self, moment: Instant) {
        self.clock.get_or_insert(moment);
    }

    pub fn read_clock(&mut self) {
        let now = Instant::now();
        self.tally.seconds += self.clock.replace(now).map_or(0.0, |since| (now - since).as_secs_f64());
    }

    pub fn stop_clock(&mut self) {
        self.clock = None;
    }

    pub fn owes_first_frame(&self) -> bool {
        self.is_quick && self.tally.cursor.samples == 0
    }

    pub fn is_saved(&self) -> bool {
        self.is_preview || self.saved == self.tally.cursor
    }

    /// The next launch may well fault again, or will replace the band.
    pub fn must_be_saved(&self) -> bool {
        let cursor = self.tally.cursor;
        let comes_next = |suspect: &Launch| {
            suspect.samples.contains(&cursor.samples)
                && (cursor.is_level() || suspect.rows.contains(&cursor.row))
        };
        (self.paging.is_some() || self.brief.suspect.as_ref().is_some_and(comes_next)) && !self.is_saved()
    }

    pub fn waits_for_the_parent(&self) -> bool {
        self.must_be_saved()
            || self.paging.as_ref().is_some_and(|paging| !paging.is_ready_at(self.tally.cursor))
    }

    pub fn hear_of_paged_film(&mut self, film: SharedMemory, tally: Tally) {
        if let Some(paging) = self.paging.as_mut().filter(|_| tally.film == self.tally.film) {
            paging.hear_of(film, tally.cursor);
            self.tally.retired_pixels = tally.retired_pixels;
        }
    }

    /// With no more rows than a band holds.
    pub fn fitting(&self, launch: Launch) -> Launch {
        let most = self.paging.as_ref().map_or(u32::MAX, |paging| launch.rows.start + paging.band_rows);
        Launch { rows: launch.rows.start..launch.rows.end.min(most), ..launch }
    }

    pub fn has_reached(&self, limits: Limits) -> bool {
        let Tally { cursor, seconds, retired_pixels, .. } = self.tally;
        let clean = retired_pixels == self.pixels();
        let is_out_of_time = limits.seconds.is_some_and(|limit| seconds >= limit);
        let is_enough = self.is_preview || clean || is_out_of_time || cursor.samples >= limits.samples;
        is_enough && cursor.is_level() && cursor.samples > 0
    }

    /// Some of its pixels may stop before others.
    pub fn is_adaptive(&self) -> bool {
        self.brief.settings.noise_threshold.is_some() || self.brief.settings.region.is_some()
    }

    /// The pixels outside a region get one sample, so that the window can show what is there.
    pub fn is_time_to_retire(&self) -> bool {
        let (cursor, settings) = (self.tally.cursor, &self.brief.settings);
        let is_noise_check =
            settings.noise_threshold.is_some() && cursor.samples.is_multiple_of(NOISE_CHECK_SAMPLES);
        let is_region_start = settings.region.is_some() && cursor.samples == 1;
        cursor.is_level() && !self.is_preview && (is_noise_check || is_region_start)
    }

    /// The next sample at which the film must be level.
    pub fn stop_sample(&self, limits: Limits) -> u32 {
        let now = self.tally.cursor.samples;
        let noise_check = (now + 1).next_multiple_of(NOISE_CHECK_SAMPLES);
        let suspect = self.brief.suspect.as_ref().map(|launch| &launch.samples).filter(|s| now < s.end);
        let stops = [
            (self.is_preview || now == 0 && self.brief.settings.region.is_some()).then_some(1),
            self.brief.settings.noise_threshold.map(|_| noise_check),
            suspect.map(|samples| match now < samples.start {
                true => samples.start,
                false => now + (samples.end - samples.start).div_ceil(SUSPECT_PARTS),
            }),
        ];
        stops.into_iter().flatten().fold(limits.samples, u32::min)
    }
}
