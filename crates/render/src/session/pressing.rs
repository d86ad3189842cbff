//! Keeps a `Press` at work behind the last pass of a paged film.

use std::sync::Arc;
use std::thread::JoinHandle;

use candela_device::{DeviceError, FaultKind};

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
    /// After a band has brought the film this far.
    pub fn press_finished_rows(&mut self, cursor: Cursor) -> Result<(), DeviceError> {
        let Some(film) = &mut self.film else { return Ok(()) };
        let Some((format, options)) = self.allowance.sole_image(&film.settings) else { return Ok(()) };
        if cursor.samples + cursor.pass_samples != self.standing.limits().samples {
            return self
                .allowance
                .grant_whole(film)
                .map_err(|why| DeviceError::new(FaultKind::OutOfMemory, why));
        }
        let (layout, tone) = (film.layout(), self.standing.development().tone);
        let pressing = film.pressing.get_or_insert_with(|| Pressing {
            press: Press::new(layout, form_for(format, options, tone), options.denoiser, tone.exposure_stops)
                .into(),
            strips_given: 0,
            thread: None,
        });
        let (press, strips) = (pressing.press.clone(), pressing.press.strips_above(cursor.row));
        if strips > std::mem::replace(&mut pressing.strips_given, strips)
            && let Some((saved, pressing)) = film.saved().zip(film.pressing.as_mut())
        {
            // The render waits for a slow denoiser, or finished rows would pile up.
            pressing.thread.take().map(JoinHandle::join);
            let developer = self.savers.developer(self.crew.device(), self.recovery.caution.failed_denoisers);
            pressing.thread = Some(std::thread::spawn(move || press.run(&developer, &saved, strips)));
        }
        Ok(())
    }
}
