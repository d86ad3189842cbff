//! Keeps a `Press` at work behind the last pass of a paged film.

use std::sync::Arc;
use std::thread::JoinHandle;

use super::coordinator::Coordinator;
use crate::files::film::Press;
use crate::files::image_file::form_for;
use crate::schedule::scheduler::Cursor;

pub(super) struct Pressing {
    pub press: Arc<Press>,
    strips_given: usize,
    thread: Option<JoinHandle<()>>,
}

impl Coordinator {
    /// After a band of the last pass has brought the film this far.
    pub fn press_finished_rows(&mut self, cursor: Cursor) {
        let Some(film) = &mut self.film else { return };
        let Some((format, options)) = self.allowance.sole_image(&film.settings) else { return };
        let (layout, tone) = (film.layout(), self.standing.development().tone);
        let pressing = film.pressing.get_or_insert_with(|| {
            let developer = self.savers.developer(self.crew.device(), self.recovery.caution.failed_denoisers);
            let press = Press::new(
                developer,
                layout,
                form_for(format, options, tone),
                options.denoiser,
                tone.exposure_stops,
            );
            Pressing { press: press.into(), strips_given: 0, thread: None }
        });
        let (press, strips) = (pressing.press.clone(), pressing.press.strips_above(cursor.row));
        if strips > std::mem::replace(&mut pressing.strips_given, strips)
            && let Some((saved, pressing)) = film.saved().zip(film.pressing.as_mut())
        {
            // The render waits for a slow denoiser, or finished rows would pile up.
            pressing.thread.take().map(JoinHandle::join);
            pressing.thread = Some(std::thread::spawn(move || press.run(&saved, strips)));
        }
    }
}
