//! What the parent makes of its worker's reports.

use std::sync::Arc;
use std::time::Instant;

use candela_device::{
    AcceleratorKind, DeviceError, DeviceInfo, FaultKind, SharedMemory, SharedMemoryHandle, WhySoftware,
};

use super::Event;
use super::accumulation::Snapshot;
use super::coordinator::Coordinator;
use super::supervision::Worker;
use crate::faults::advice;
use crate::process::protocol::{Band, Report, Shared, Tally, Task};
use crate::{Frame, HangTimeout, InjectionPlan};

impl Coordinator {
    pub fn hear(&mut self, serial: u64, report: Option<Report>) {
        let Some(worker) = self.worker.as_mut().filter(|worker| worker.serial == serial) else { return };
        let Some(report) = report else { return self.recover(None) };
        match report {
            Report::Opened { info, why_not_cuda } => {
                worker.info = Some(info.clone());
                self.opened(info, why_not_cuda);
            }
            Report::Accelerator { kind, why_software } => {
                worker.accelerator = Some(kind);
                self.accelerator_opened(kind, why_software);
            }
            Report::Mapped => worker.has_mapped(),
            Report::Memory(memory) => {
                worker.memory = Some(memory);
                worker.memory_at_start.get_or_insert(memory);
            }
            Report::Busy { task, patience_seconds } => self.busy(task, patience_seconds),
            Report::Idle { finished_film } => {
                worker.expect(Task::Other, None);
                self.idle(finished_film);
            }
            Report::BvhBuilt(stats) => {
                let tree = self.stage.scene.as_mut().and_then(|scene| scene.tree.as_mut());
                tree.filter(|tree| tree.packed.is_none())
                    .into_iter()
                    .for_each(|t| t.stats = Some(stats.clone()));
            }
            Report::Progress(tally) => self.progress(tally),
            Report::Snapshot { tally, buffer, band } => self.snapshot(tally, buffer, band),
            Report::SnapshotIsCurrent => {
                if let Some(deferred) = worker.owed.after_snapshot.pop_front() {
                    self.carry_out(deferred);
                }
            }
            Report::Frame(frame) => self.frame(frame),
            Report::Denoiser(method) => worker.denoiser = Some(method),
            Report::DenoiserFailed { method, cause } => self.give_up_on_denoiser(method, &cause),
            Report::Output { target, opened: Ok(()) } => self.events.push(Event::OutputOpened { target }),
            Report::Output { target, opened: Err(reason) } => {
                self.screen.drop_output(target);
                self.events.push(Event::OutputFailed { target, reason });
            }
            Report::Picked { ticket, picked } => self.events.push(Event::Picked { ticket, picked }),
            Report::KernelTimes(times) if self.options.attended => worker.kernel_times = times,
            Report::KernelTimes(times) => {
                times.into_iter().for_each(|time| time.add_to(&mut worker.kernel_times))
            }
            Report::Exceptions(exceptions) => self.list_exceptions(exceptions),
            Report::PixelTraced(trace) => {
                worker.owed.traces = worker.owed.traces.saturating_sub(1);
                self.events.push(Event::PixelTraced(trace));
            }
            Report::Kernels { loaded, log } => {
                let is_reload = std::mem::replace(&mut worker.has_compiled_kernels, true);
                // Samples from different kernels must not meet in one film.
                if self.crew.take_kernels(loaded, is_reload) {
                    let notice = "the last good kernels ended with their worker; the embedded ones start the film again";
                    self.events.extend((!loaded).then(|| Event::Notice(notice.into())));
                    self.restart_film();
                }
                self.events.push(Event::Kernels { loaded, log });
            }
            Report::Log { level, text } => log::log!(level, "worker: {text}"),
            Report::Failed(error) => self.recover(Some(error)),
            Report::Check(_) | Report::Printed => {}
        }
    }

    fn opened(&mut self, info: DeviceInfo, why_not_cuda: Option<DeviceError>) {
        log::info!("rendering on {}", info.description);
        self.crew.settle_on(info.id.into());
        self.events.extend(why_not_cuda.map(|why| {
            let advice = advice::of_driver_error(why.code).map(|known| format!(". {}", known.advice));
            Event::Notice(format!("rendering on the CPU: {why}{}", advice.unwrap_or_default()))
        }));
        self.events.push(Event::DeviceOpened(info));
    }

    fn accelerator_opened(&mut self, kind: AcceleratorKind, why_software: Option<WhySoftware>) {
        self.crew.trace_with(kind);
        match &why_software {
            Some(why @ WhySoftware::OptixFailed(_)) => {
                self.events.push(Event::Notice(format!("tracing in software, since {why}")));
            }
            Some(why) => log::info!("tracing in software, since {why}"),
            None => log::info!("the accelerator is {kind}"),
        }
        self.events.push(Event::AcceleratorOpened { kind, why_software });
    }

    fn busy(&mut self, task: Task, patience_seconds: f64) {
        /// While the card also draws, its driver can take 5 s to report a fault, which must not pass for a hang.
        const LEAST_ON_A_CARD: f64 = 10.0;
        let least =
            if self.worker.as_ref().is_some_and(Worker::is_on_a_card) { LEAST_ON_A_CARD } else { 0.0 };
        let patience_seconds = match (self.options.hang_timeout, &task) {
            (HangTimeout::Off, _) => f64::INFINITY,
            (HangTimeout::Seconds(seconds), Task::Launch { .. }) => seconds,
            _ => least.max(patience_seconds * self.recovery.patience()),
        };
        if let Task::Launch { injected, .. } = &task {
            if let Some(film) = &mut self.film {
                film.clock.get_or_insert_with(Instant::now);
            }
            if injected.is_some() {
                self.options.inject = self.options.inject.and_then(InjectionPlan::after_firing);
            }
        }
        self.worker.iter_mut().for_each(|worker| worker.expect(task.clone(), Some(patience_seconds)));
        self.hurry_worker();
    }

    fn idle(&mut self, finished_film: Option<u64>) {
        let Some(film) = &mut self.film else { return self.recovered() };
        let is_finished = finished_film == Some(film.tally.film);
        if is_finished && !film.finished {
            self.events.push(Event::Finished);
        }
        film.finished |= is_finished;
        if is_finished || self.standing.is_paused() {
            film.clock = None;
            self.recovered();
        }
        if is_finished {
            self.recovery.forgive();
        }
    }

    fn progress(&mut self, tally: Tally) {
        if let Some(film) = self.film.as_mut().filter(|film| film.tally.film == tally.film) {
            (film.tally, film.clock, film.finished) = (tally, Some(Instant::now()), false);
        }
        if tally.cursor.samples > 0 {
            self.screen.note_first_frame();
        }
        self.recovered();
    }

    fn snapshot(&mut self, tally: Tally, buffer: SharedMemoryHandle, band: Option<Band>) {
        let Some(worker) = &mut self.worker else { return };
        let Some(memory) = worker.snapshot_buffer.take_if(|lent| lent.handle() == buffer) else { return };
        log::debug!("snapshot at sample {}, row {}", tally.cursor.samples, tally.cursor.row);
        let spare = match (self.film.as_mut().filter(|film| film.tally.film == tally.film), band) {
            (Some(film), None) => film.keep(Snapshot { tally, memory }),
            (Some(_), Some(band)) => {
                return self.take_band(&band, memory, tally).unwrap_or_else(|error| self.give_up(error));
            }
            (None, _) => Some(memory),
        };
        if let Some(spare) = spare {
            worker.lend_snapshot_buffer(spare);
        }
    }

    fn take_band(&mut self, band: &Band, rows: Arc<SharedMemory>, tally: Tally) -> Result<(), DeviceError> {
        let (Some(worker), Some(film)) = (&mut self.worker, &mut self.film) else { return Ok(()) };
        let is_last_pass = tally.cursor.samples + tally.cursor.pass_samples == self.standing.limits().samples;
        if !is_last_pass {
            self.allowance.grant_whole(film).map_err(|why| DeviceError::new(FaultKind::OutOfMemory, why))?;
        }
        let whole = film.take_in(band, rows.bytes(), tally)?;
        worker.share(Shared::PagedFilm(whole.memory.handle(), whole.tally), whole.memory.clone());
        worker.lend_snapshot_buffer(rows);
        if is_last_pass {
            self.press_finished_rows(tally.cursor);
        }
        Ok(())
    }

    fn frame(&mut self, frame: Frame) {
        match self.screen.admit(&frame) {
            true => self.events.push(Event::Frame(frame)),
            false => self.release_slot(frame.target, frame.slot),
        }
    }
}
