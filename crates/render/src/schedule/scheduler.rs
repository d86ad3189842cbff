//! Cuts a render into launches. It calls no device: it is told how long each launch took.
//!
//! A pass adds a range of samples to every row, in one launch or in several bands of rows. Between
//! passes the film is level.

use std::ops::Range;

use serde::{Deserialize, Serialize};

/// A launch that faulted is repeated in this many parts, to save all that comes before the fault.
pub(crate) const SUSPECT_PARTS: u32 = 8;
const ROW_ALIGNMENT: u32 = 4;
const MAX_PASS_SAMPLES: u32 = 1024;
/// How much larger a band may be than the one before it, since its rows may be much dearer.
const BAND_GROWTH: f64 = 4.0;
/// Bounds a band of rows that have never been timed, in units of what fills the device.
const UNTIMED_BAND_FILLS: f64 = 16.0;
/// The share of its least work that even the slowest launch keeps.
const LOWEST_FLOOR: f64 = 1.0 / 64.0;
const PREVIEW_SECONDS: f64 = 0.015;
const MAX_PREVIEW_SCALE: u32 = 16;
/// A launch has hung when it shows no progress for this many times as long as all of it should take.
const HANG_FACTOR: f64 = 30.0;
const UNTIMED_SECONDS_PER_FILL: f64 = 0.04;
const MIN_HANG_SECONDS: f64 = 2.0;
const MIN_UNTIMED_HANG_SECONDS: f64 = 5.0;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Launch {
    pub samples: Range<u32>,
    pub rows: Range<u32>,
}

impl Launch {
    pub(crate) fn paths(&self, width: u32) -> f64 {
        self.samples.len() as f64 * self.rows.len() as f64 * f64::from(width)
    }

    /// With fewer rows where it would do more than one part of a launch that faulted.
    pub(crate) fn within_a_part_of(self, suspect: &Self) -> Self {
        let meet = |a: &Range<u32>, b: &Range<u32>| a.start < b.end && b.start < a.end;
        let part = (suspect.paths(1) / f64::from(SUSPECT_PARTS) / self.samples.len() as f64).ceil() as u32;
        let end = match meet(&self.samples, &suspect.samples) && meet(&self.rows, &suspect.rows) {
            true if self.rows.start < suspect.rows.start => suspect.rows.start,
            true => self.rows.start + part.next_multiple_of(ROW_ALIGNMENT),
            false => self.rows.end,
        };
        Self { rows: self.rows.start..end.min(self.rows.end), ..self }
    }
}

/// How far a film has come. Later cursors compare greater.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Cursor {
    /// What the rows from `row` down have had.
    pub samples: u32,
    pub row: u32,
    /// What the rows above `row` have had besides.
    pub pass_samples: u32,
}

impl Cursor {
    pub fn is_level(self) -> bool {
        self.row == 0
    }

    pub fn after(launch: &Launch, height: u32) -> Self {
        if launch.rows.end == height {
            return Self { samples: launch.samples.end, row: 0, pass_samples: 0 };
        }
        Self {
            samples: launch.samples.start,
            row: launch.rows.end,
            pass_samples: launch.samples.len() as u32,
        }
    }

    pub fn mean_samples(self, height: u32) -> f64 {
        f64::from(self.samples) + f64::from(self.pass_samples) * f64::from(self.row) / f64::from(height)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Pace {
    launch_seconds: f64,
    pass_seconds: f64,
    /// The least work in a launch, in units of what fills the device. Without a floor, a fixed cost per
    /// launch would make launches ever smaller.
    min_fills: f64,
    /// Where paths are so dear that the least work takes longer, that floor gives way.
    slow_launch_seconds: f64,
    /// The work in the first launch and in the first pass, when nothing has been timed.
    first_launch_fills: f64,
    first_pass_fills: f64,
    /// At the least.
    first_pass_samples: f64,
}

impl Pace {
    /// The user has just moved, and will probably move again.
    pub const MOVING: Self = Self {
        launch_seconds: 0.012,
        pass_seconds: 0.012,
        min_fills: 0.25,
        // A window can hold up each launch for seconds, however small it is.
        slow_launch_seconds: f64::INFINITY,
        first_launch_fills: 0.5,
        first_pass_fills: 0.0,
        first_pass_samples: 0.0,
    };
    /// On the CPU, an edit waits for the launch before it.
    pub const WATCHED: Self = Self { launch_seconds: 0.016, pass_seconds: 0.016, ..Self::MOVING };
    /// Many samples of few rows trace fastest, so a pass is longer than a launch.
    pub const UNATTENDED: Self = Self {
        launch_seconds: 0.1,
        pass_seconds: 1.0,
        min_fills: 1.0,
        slow_launch_seconds: 1.0,
        first_launch_fills: 4.0,
        first_pass_fills: 32.0,
        first_pass_samples: 0.0,
    };
    /// Each pass takes the whole film to the card and back.
    pub const PAGED: Self = Self { pass_seconds: 60.0, first_pass_fills: 2048.0, ..Self::UNATTENDED };
    pub const PAGED_IN_ONE_PASS: Self = Self { first_pass_samples: 64.0, ..Self::PAGED };
}

/// What the next launch has to fit.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Demand {
    pub size: [u32; 2],
    pub cursor: Cursor,
    pub pace: Pace,
    /// The paths that fill the device.
    pub fill: u64,
    /// A new pass ends at or before this sample.
    pub stop_sample: u32,
    pub seconds_left: Option<f64>,
}

#[derive(Debug, Default)]
pub(crate) struct Scheduler {
    latest: Option<Timing>,
    this_pass: Timing,
    whole_pass: Option<Timing>,
}

#[derive(Clone, Copy, Debug, Default)]
struct Timing {
    paths: f64,
    seconds: f64,
}

impl Timing {
    fn seconds_per_path(self) -> f64 {
        self.seconds.max(1e-9) / self.paths
    }
}

impl Scheduler {
    pub fn next(&self, demand: Demand) -> Launch {
        let Demand { cursor, size: [width, height], .. } = demand;
        let samples = if cursor.is_level() { self.pass_samples(demand) } else { cursor.pass_samples };
        let paths_per_row = f64::from(width) * f64::from(samples);
        let rows_left = height - cursor.row;
        let wanted_rows = (self.band_paths(demand) / paths_per_row).max(1.0);
        // Even bands leave no sliver at the bottom that would not fill the device.
        let bands = (f64::from(rows_left) / wanted_rows).round().max(1.0) as u32;
        let rows = rows_left.div_ceil(bands).next_multiple_of(ROW_ALIGNMENT).min(rows_left);
        Launch { samples: cursor.samples..cursor.samples + samples, rows: cursor.row..cursor.row + rows }
    }

    pub fn record(&mut self, launch: &Launch, [width, height]: [u32; 2], seconds: f64) {
        let paths = launch.paths(width);
        let before = if launch.rows.start == 0 { Timing::default() } else { self.this_pass };
        self.latest = Some(Timing { paths, seconds });
        self.this_pass = Timing { paths: before.paths + paths, seconds: before.seconds + seconds };
        if launch.rows.end == height {
            self.whole_pass = Some(self.this_pass);
        }
    }

    /// After this many seconds with no progress, the launch has hung.
    pub fn patience_seconds(&self, launch: &Launch, width: u32, fill: u64) -> f64 {
        // An untimed launch is small, unless it belongs to a pass that a faster device began.
        let untimed = UNTIMED_SECONDS_PER_FILL / fill as f64;
        let expected_seconds = self.dearest_seconds_per_path().unwrap_or(untimed) * launch.paths(width);
        let least = if self.whole_pass.is_some() { MIN_HANG_SECONDS } else { MIN_UNTIMED_HANG_SECONDS };
        least.max(HANG_FACTOR * expected_seconds)
    }

    /// By how much to divide each side so that one sample keeps up with the user's hand.
    pub fn preview_scale(&self, [width, height]: [u32; 2], fill: u64) -> u32 {
        let timed = self.whole_pass.map(|pass| PREVIEW_SECONDS / pass.seconds_per_path());
        let paths = timed.unwrap_or(fill as f64);
        ((f64::from(width) * f64::from(height) / paths).sqrt().ceil() as u32).clamp(1, MAX_PREVIEW_SCALE)
    }

    fn pass_samples(&self, demand: Demand) -> u32 {
        let Demand { pace, cursor, size: [width, height], .. } = demand;
        let (fill, pixels) = (demand.fill as f64, f64::from(width) * f64::from(height));
        let paths = match self.whole_pass.filter(|_| cursor.samples > 0) {
            // One sample shows whether there is time for more.
            None if demand.seconds_left.is_some() => 0.0,
            None => (pace.first_pass_fills * fill).max(pace.first_pass_samples * pixels),
            Some(pass) => {
                let paths = (pace.pass_seconds / pass.seconds_per_path()).max(pace.min_fills * fill);
                paths.min(demand.seconds_left.unwrap_or(f64::INFINITY) / pass.seconds_per_path())
            }
        };
        let samples = ((paths / pixels) as u32).clamp(1, MAX_PASS_SAMPLES);
        let samples_left = demand.stop_sample.saturating_sub(cursor.samples).max(1);
        // A power of two keeps a pixel's samples together in a warp.
        if samples >= samples_left { samples_left } else { 1 << samples.ilog2() }
    }

    fn band_paths(&self, Demand { pace, fill, .. }: Demand) -> f64 {
        let least = pace.min_fills * fill as f64;
        let (Some(latest), Some(seconds_per_path)) = (self.latest, self.dearest_seconds_per_path()) else {
            return pace.first_launch_fills * fill as f64;
        };
        let most = match self.whole_pass {
            Some(_) => f64::INFINITY,
            None => (BAND_GROWTH * latest.paths).min(UNTIMED_BAND_FILLS * fill as f64),
        };
        let least = (pace.slow_launch_seconds / seconds_per_path).clamp(least * LOWEST_FLOOR, least);
        (pace.launch_seconds / seconds_per_path).min(most).max(least)
    }

    fn dearest_seconds_per_path(&self) -> Option<f64> {
        self.latest.into_iter().chain(self.whole_pass).map(Timing::seconds_per_path).reduce(f64::max)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const FULL_HD: [u32; 2] = [1920, 1080];
    const CARD_FILL: u64 = 4_300_000;

    fn demand(size: [u32; 2], samples: u32, pace: Pace, fill: u64) -> Demand {
        Demand { size, cursor: Cursor::default(), pace, fill, stop_sample: samples, seconds_left: None }
    }

    /// Each launch of a whole render with its made-up duration, none of which may look like a hang.
    fn simulate(mut demand: Demand, seconds_of: impl Fn(&Launch) -> f64) -> Vec<(Launch, f64)> {
        let (mut scheduler, mut launches) = (Scheduler::default(), Vec::new());
        while !demand.cursor.is_level()
            || demand.cursor.samples < demand.stop_sample && demand.seconds_left.is_none_or(|left| left > 0.0)
        {
            let launch = scheduler.next(demand);
            let seconds = seconds_of(&launch);
            assert!(seconds < scheduler.patience_seconds(&launch, demand.size[0], demand.fill), "{launch:?}");
            scheduler.record(&launch, demand.size, seconds);
            demand.cursor = Cursor::after(&launch, demand.size[1]);
            demand.seconds_left = demand.seconds_left.map(|left| left - seconds);
            launches.push((launch, seconds));
        }
        launches
    }

    fn longest(launches: &[(Launch, f64)]) -> f64 {
        launches.iter().map(|(_, seconds)| *seconds).fold(0.0, f64::max)
    }

    #[test]
    fn a_short_job_on_a_card_is_one_pass_of_few_launches() {
        let launches = simulate(demand(FULL_HD, 64, Pace::UNATTENDED, CARD_FILL), |l| l.paths(1920) / 1e9);
        assert!(launches.len() <= 4, "{launches:?}");
        assert!(launches.iter().all(|(launch, _)| launch.samples == (0..64)));
    }

    #[test]
    fn launches_stay_far_below_the_watchdog_at_any_size() {
        for size in [FULL_HD, [7680, 4320], [32_768, 32_768]] {
            let launches = simulate(demand(size, 8, Pace::UNATTENDED, 500_000), |l| l.paths(size[0]) / 2e7);
            assert!(longest(&launches) < 0.2, "{size:?}");
        }
    }

    #[test]
    fn dear_rows_below_a_cheap_sky_do_not_look_like_a_hang() {
        let row_seconds = |row| if row < 540 { 1920.0 / 5e7 } else { 1920.0 / 1e6 };
        let seconds_of = |l: &Launch| l.rows.clone().map(row_seconds).sum::<f64>() * l.samples.len() as f64;
        assert!(longest(&simulate(demand(FULL_HD, 16, Pace::UNATTENDED, 16_384), seconds_of)) < 1.0);
    }

    #[test]
    fn launches_are_short_while_the_user_moves() {
        let launches = simulate(demand(FULL_HD, 32, Pace::MOVING, CARD_FILL), |l| l.paths(1920) / 4e8);
        assert_eq!(launches[0].0.samples, 0..1);
        assert!(longest(&launches) < 0.02);
    }

    #[test]
    fn a_fixed_cost_per_launch_does_not_shrink_launches_to_nothing() {
        let launches = simulate(demand(FULL_HD, 16, Pace::MOVING, CARD_FILL), |l| 0.02 + l.paths(1920) / 1e9);
        assert!(launches.len() <= 32, "{}", launches.len());
    }

    #[test]
    fn dear_paths_get_launches_that_do_not_fill_the_device() {
        let (mut scheduler, launch) = (Scheduler::default(), Launch { samples: 0..1, rows: 0..1080 });
        scheduler.record(&launch, FULL_HD, 10.0);
        let next = scheduler.next(demand(FULL_HD, 1, Pace::UNATTENDED, CARD_FILL));
        assert_eq!(next.rows, 0..108);
    }

    #[test]
    fn a_launch_that_faulted_is_split_by_rows_where_its_samples_cannot_be() {
        let suspect = Launch { samples: 8..24, rows: 100..356 };
        let rows = |samples, rows| Launch { samples, rows }.within_a_part_of(&suspect).rows;
        assert_eq!([0..300, 100..356, 352..500].map(|all| rows(8..24, all)), [0..100, 100..132, 352..384]);
        assert_eq!(rows(8..10, 100..500), 100..356, "an eighth of its samples");
        assert_eq!([rows(24..40, 100..500), rows(8..24, 356..500)], [100..500, 356..500]);
    }

    #[test]
    fn a_time_limit_is_met_within_one_sample() {
        let timed =
            Demand { seconds_left: Some(2.5), ..demand(FULL_HD, 1 << 20, Pace::UNATTENDED, CARD_FILL) };
        let seconds: f64 = simulate(timed, |l| l.paths(1920) / 2e8).iter().map(|(_, seconds)| seconds).sum();
        assert!((2.5..2.511).contains(&seconds), "{seconds}");
    }

    #[test]
    fn a_slow_device_gets_a_smaller_preview() {
        let scale_at = |paths_per_second: f64| {
            let (mut scheduler, launch) = (Scheduler::default(), Launch { samples: 0..1, rows: 0..1080 });
            scheduler.record(&launch, FULL_HD, launch.paths(1920) / paths_per_second);
            scheduler.preview_scale(FULL_HD, CARD_FILL)
        };
        assert_eq!([1e9, 2e7, 2e6, 1e3].map(scale_at), [1, 3, 9, 16]);
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: prop::test_runner::RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn every_row_gets_every_sample_once_and_in_order(
            size in [1..300u32, 1..300u32],
            samples in 1..70u32,
            fill in 1..100_000u64,
            pace in prop::sample::select(vec![Pace::MOVING, Pace::WATCHED, Pace::UNATTENDED]),
            seconds_per_path in 1e-9..1e-6f64,
        ) {
            let mut next_sample = vec![0; size[1] as usize];
            for (launch, _) in simulate(demand(size, samples, pace, fill), |l| l.paths(size[0]) * seconds_per_path) {
                prop_assert!(launch.rows.start % ROW_ALIGNMENT == 0);
                for row in launch.rows {
                    prop_assert_eq!(next_sample[row as usize], launch.samples.start);
                    next_sample[row as usize] = launch.samples.end;
                }
            }
            prop_assert!(next_sample.iter().all(|&next| next == samples));
        }
    }
}
