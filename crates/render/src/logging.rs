//! The log: lines go to standard error, and the latest stay in memory for the window and for reports.

use std::collections::VecDeque;
use std::fmt;
use std::io::Write;
use std::sync::{LazyLock, Mutex, PoisonError};
use std::time::Instant;

use log::{Level, LevelFilter, Log, Metadata, Record};

const KEPT_LINES: usize = 2000;

static START: LazyLock<Instant> = LazyLock::new(Instant::now);
static LOGGER: Logger = Logger(Mutex::new(State { printed: LevelFilter::Warn, lines: VecDeque::new() }));

#[derive(Clone, Debug, PartialEq)]
pub struct LogLine {
    /// Since the program started.
    pub seconds: f64,
    pub level: Level,
    pub text: String,
}

impl fmt::Display for LogLine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "[{:8.3} {:<5}] {}", self.seconds, self.level, self.text)
    }
}

/// Does nothing but set the level in a program that has its own logger.
pub fn install(level: LevelFilter) {
    LazyLock::force(&START);
    log::set_logger(&LOGGER).ok();
    set_level(level);
}

/// Sets what is printed. Lines down to `info` are kept whatever the level, since a report needs them.
pub fn set_level(level: LevelFilter) {
    LOGGER.state().printed = level;
    log::set_max_level(level.max(LevelFilter::Info));
}

pub fn recent() -> Vec<LogLine> {
    LOGGER.state().lines.iter().cloned().collect()
}

/// Libraries' lines are of use only when something is wrong with them.
pub(crate) fn is_of_interest(metadata: &Metadata) -> bool {
    metadata.target().starts_with("candela") || metadata.level() == Level::Error
}

struct Logger(Mutex<State>);

struct State {
    printed: LevelFilter,
    lines: VecDeque<LogLine>,
}

impl Logger {
    fn state(&self) -> std::sync::MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Log for Logger {
    fn enabled(&self, metadata: &Metadata) -> bool {
        is_of_interest(metadata)
    }

    fn log(&self, record: &Record) {
        if !self.enabled(record.metadata()) {
            return;
        }
        let seconds = START.elapsed().as_secs_f64();
        let line = LogLine { seconds, level: record.level(), text: record.args().to_string() };
        let mut state = self.state();
        if line.level <= state.printed {
            writeln!(std::io::stderr(), "{line}").ok();
        }
        if state.lines.len() == KEPT_LINES {
            state.lines.pop_front();
        }
        state.lines.push_back(line);
    }

    fn flush(&self) {}
}
