//! A film too large for the device. The parent holds its only copy, and takes each launch's rows into that.

use candela_device::{Result, SharedMemory, Tracer};

use crate::files::host_memory::LARGEST_UNPAGED_FILM;
use crate::schedule::scheduler::Cursor;

/// Takes the place of the limit, so that tests can page a small film.
const LIMIT_VARIABLE: &str = "CANDELA_PAGE_FILMS_OVER";

/// For a render that shows no frames.
pub(super) fn page_large_films(tracer: &mut Tracer) -> Result<()> {
    let usual = LARGEST_UNPAGED_FILM.min(tracer.device().memory()?.total_bytes / 2);
    let given = std::env::var(LIMIT_VARIABLE).ok().and_then(|bytes| bytes.parse().ok());
    tracer.page_films_over(given.unwrap_or(usual as usize));
    Ok(())
}

pub(super) struct Paging {
    pub band_rows: u32,
    /// The parent's film, read-only. None in a first pass, when reading it would only bring in pages of zeros.
    source: Option<SharedMemory>,
    /// How far that has come.
    taken_in: Cursor,
}

impl Paging {
    pub fn new(band_rows: u32, source: Option<SharedMemory>, cursor: Cursor) -> Self {
        Self { band_rows, source, taken_in: cursor }
    }

    pub fn source(&self) -> Option<&[u8]> {
        self.source.as_ref().map(SharedMemory::bytes)
    }

    /// Within a pass, the next rows are as they were. A new pass reads what the last has written.
    pub fn is_ready_at(&self, cursor: Cursor) -> bool {
        !cursor.is_level() || self.taken_in == cursor
    }

    /// The parent moves its film when a checkpoint is still being written from the old place.
    pub fn hear_of(&mut self, film: SharedMemory, cursor: Cursor) {
        self.taken_in = cursor;
        if self.source.as_ref().map_or(cursor.is_level(), |source| source.handle() != film.handle()) {
            self.source = Some(film);
        }
    }
}
