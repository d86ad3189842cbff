//! Faults: finding them, describing them, and deciding what to try next.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::{Duration, Instant};

use candela_device::{AcceleratorChoice, AcceleratorKind, DenoiseMethod, DeviceError, Exception, FaultKind};

use super::Event;
use super::builders::Builder;
use super::coordinator::Coordinator;
use crate::files::film::FAULTS_OF_A_DENOISER;
use crate::process::protocol::{Caution, Task};
use crate::process::watchdog::Verdict;
use crate::schedule::scheduler::{Cursor, SUSPECT_PARTS};
use crate::{DeviceChoice, Fault, Work};

/// This many faults with no progress between them end the retries on a device.
const MAX_STRIKES: u32 = 3;
/// How often the paths in flight are halved after memory runs out.
const SHRINKS_PER_FAULT: u32 = 2;
/// The driver's error for a card in exclusive mode that another process has.
const CARD_IS_TAKEN: i32 = 46;

#[derive(Default)]
pub(super) struct Recovery {
    /// When the first fault happened that no new samples have followed.
    pub detected_at: Option<Instant>,
    pub caution: Caution,
    strikes: u32,
    /// Of the neural denoiser that is in use.
    denoiser_faults: u32,
    last_fault: Cursor,
    furthest_fault: Cursor,
    saved_at_last_fault: Cursor,
    /// A bug raises the same exception in many pixels of every launch, and is listed once.
    listed_exceptions: HashSet<(String, u32, String)>,
}

impl Recovery {
    pub fn forgive(&mut self) {
        self.strikes = 0;
    }

    /// Grows with each strike, in case the hang was only a busy machine.
    pub fn patience(&self) -> f64 {
        f64::from(1 + self.strikes)
    }

    /// Makes the next try of the task a smaller one. The rows and samples of a launch are split in any case.
    fn learn(&mut self, kind: FaultKind, task: &Task) {
        const MOST_FRAME_SHRINKS: u32 = 9;
        let split = SUSPECT_PARTS.ilog2();
        if *task == Task::Develop {
            self.caution.frame_shrinks = (self.caution.frame_shrinks + split).min(MOST_FRAME_SHRINKS);
        }
        self.caution.shrinks += match (kind, task) {
            (FaultKind::OutOfMemory, _) => SHRINKS_PER_FAULT,
            // Splitting has not helped, so the kernels themselves must get shorter.
            (FaultKind::Hang, Task::Launch { .. }) if self.strikes > 1 => split,
            _ => 0,
        };
    }

    /// Counts a fault at `position`, with the film saved up to `saved`. True if another try is worthwhile.
    fn strike(&mut self, position: Cursor, saved: Cursor) -> bool {
        let has_saved_more = saved > self.saved_at_last_fault && position != self.last_fault;
        if self.strikes == 0 || position > self.furthest_fault || has_saved_more {
            (self.strikes, self.furthest_fault) = (0, position);
        }
        self.strikes += 1;
        (self.last_fault, self.saved_at_last_fault) = (position, saved);
        self.strikes < MAX_STRIKES
    }
}

impl Coordinator {
    pub fn check_for_hang(&mut self, time: Duration) {
        let Some(worker) = &mut self.worker else { return };
        match worker.judge_after(time) {
            Some(Verdict::Hung { seconds }) => {
                let error =
                    DeviceError::new(FaultKind::Hang, format!("no progress on the device in {seconds:.1} s"));
                let launch = worker.breadcrumb.read();
                self.recover(Some(DeviceError { launch, ..error }));
            }
            Some(Verdict::TooSlow) => self.replace_worker(),
            None => {}
        }
    }

    /// With no error, the worker has died without a word.
    pub fn recover(&mut self, error: Option<DeviceError>) {
        let Some(worker) = &self.worker else { return };
        self.recovery.detected_at.get_or_insert_with(Instant::now);
        let (kernel, task) = (worker.breadcrumb.read(), worker.task.clone());
        let network =
            worker.denoiser.filter(|&method| task == Task::Develop && method != DenoiseMethod::Builtin);
        let was_choosing = worker.is_on_a_card() && worker.accelerator.is_none();
        let is_injected = matches!(task, Task::Launch { injected: Some(_), .. });
        let lacks_room =
            |error: &DeviceError| error.kind == FaultKind::OutOfMemory || error.code == CARD_IS_TAKEN;
        // A worker can hold the card's memory for seconds after it has been killed.
        if error.as_ref().is_some_and(lacks_room) && !is_injected && self.crew.reaper.is_waiting() {
            log::info!("waiting for the last worker to let go of the device");
            self.dismiss_worker();
            self.crew.reaper.wait_for_all();
            return self.replace_worker();
        }
        let circumstances = self.circumstances_of_fault();
        let reached = self.film.as_ref().map(|film| film.tally.cursor).unwrap_or_default();
        self.dismiss_worker();
        let fault = circumstances(error.unwrap_or_else(|| self.crew.reaper.cause_of_death(kernel)).into());
        let (kind, launch) = (fault.kind, fault.launch.clone());
        let cause = fault.title();
        self.list(fault);
        // Another denoiser can always take over, so this is no reason to stop.
        if let Some(method) = network {
            self.recovery.denoiser_faults += 1;
            if self.recovery.denoiser_faults == FAULTS_OF_A_DENOISER {
                self.give_up_on_denoiser(method, &cause);
            }
            return self.replace_worker();
        }

        let saved = self.film.as_ref().map(|film| film.saved_cursor()).unwrap_or_default();
        let is_permanent = matches!(
            kind,
            FaultKind::NoDriver
                | FaultKind::OldDriver
                | FaultKind::DriverMismatch
                | FaultKind::NoDevice
                | FaultKind::NoOptix
        );
        let can_retry = self.recovery.strike(Cursor { pass_samples: 0, ..reached }, saved) && !is_permanent;
        if let Some(film) = &mut self.film {
            film.suspect = launch.or(film.suspect.take());
        }
        if let Some(scene) = self.stage.scene.as_mut().filter(|_| task == Task::BuildBvh) {
            scene.suits_device = false;
        }
        self.recovery.learn(kind, &task);
        let may_change_course = !self.options.attended || is_permanent || kind == FaultKind::OutOfMemory;
        // One fault in the self-test is enough.
        let has_failed_with_optix = match self.crew.accelerator() {
            AcceleratorChoice::Auto => was_choosing,
            choice => choice == AcceleratorChoice::OPTIX && !can_retry && may_change_course,
        };
        if has_failed_with_optix && self.options.accelerator == AcceleratorChoice::Auto {
            self.crew.trace_with(AcceleratorKind::Software);
            self.start_afresh("going on in software, since OptiX fails");
        } else if !can_retry {
            let may_take_the_cpu = self.options.device == DeviceChoice::Auto
                && self.options.accelerator != AcceleratorChoice::OPTIX
                && !self.crew.is_for_the_cpu();
            if !(may_take_the_cpu && may_change_course) {
                return self.stop();
            }
            self.crew.move_to(DeviceChoice::Cpu, AcceleratorChoice::SOFTWARE);
            self.start_afresh("going on with the CPU, since the card keeps failing");
        }
        self.replace_worker();
    }

    pub fn give_up_on_denoiser(&mut self, method: DenoiseMethod, cause: &str) {
        self.recovery.caution.failed_denoisers.insert(method);
        self.recovery.denoiser_faults = 0;
        self.events.push(Event::Notice(format!("{method} failed: {cause}. Another denoiser takes over")));
    }

    fn start_afresh(&mut self, notice: &str) {
        self.events.push(Event::Notice(notice.into()));
        self.recovery.caution = Caution::default();
        self.recovery.forgive();
    }

    /// For a failure in this process, which a new worker cannot cure.
    pub fn give_up(&mut self, error: DeviceError) {
        self.dismiss_worker();
        self.list(error.into());
        self.stop();
    }

    fn stop(&mut self) {
        self.recovery.detected_at = None;
        self.film.iter_mut().for_each(|film| film.clock = None);
        self.events.push(Event::Stopped);
    }

    pub fn recovered(&mut self) {
        if let Some(seconds) = self.recovery.detected_at.take().map(|since| since.elapsed().as_secs_f64()) {
            log::info!("recovered in {seconds:.3} s");
            self.events.push(Event::Recovered { seconds });
        }
    }

    pub fn list_exceptions(&mut self, exceptions: Vec<Exception>) {
        for exception in exceptions {
            let place = (exception.file.clone(), exception.line, exception.buffer.clone());
            let fault = self.circumstances_of_fault()(exception.into());
            if self.recovery.listed_exceptions.insert(place) || fault.injected.is_some() {
                self.list(fault);
            }
        }
    }

    fn list(&mut self, fault: Fault) {
        log::info!("fault: {}: {}", fault.title(), fault.message);
        self.events.push(Event::Fault(Arc::new(fault)));
    }

    /// Notes what is going on now, to be added to a fault once its cause is known.
    fn circumstances_of_fault(&self) -> impl FnOnce(Fault) -> Fault + use<> {
        let worker = self.worker.as_ref();
        let (launch, injected) = match worker.map(|worker| worker.task.clone()) {
            Some(Task::Launch { launch, injected }) => (Some(launch), injected),
            _ => (None, None),
        };
        let device = worker.and_then(|worker| worker.info.clone());
        let memory_at_start = worker.and_then(|worker| worker.memory_at_start);
        let memory_before = worker.and_then(|worker| worker.memory);
        let work = self.work().map(Arc::new);
        move |fault| Fault { launch, injected, device, memory_at_start, memory_before, work, ..fault }
    }

    fn work(&self) -> Option<Work> {
        let scene = self.stage.scene.as_ref()?;
        Some(Work {
            scene: scene.request.clone(),
            lighting: self.stage.lighting.as_ref()?.lighting.clone(),
            settings: self.film.as_ref()?.settings.clone(),
            validate: self.options.validate,
            accelerator: self.worker.as_ref().and_then(|worker| worker.accelerator).unwrap_or_default(),
            fast_bvh: scene.tree.as_ref()?.builder != Builder::Quality,
            triangles: Some(scene.summary.triangles),
            has_custom_kernels: self.crew.has_custom_kernels(),
            files: scene.summary.files.clone(),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// For each fault, given as (its sample, the sample saved): whether it is retried.
    fn verdicts<const N: usize>(faults: [(u32, u32); N]) -> [bool; N] {
        let mut recovery = Recovery::default();
        let at = |samples| Cursor { samples, ..Cursor::default() };
        faults.map(|(position, saved)| recovery.strike(at(position), at(saved)))
    }

    #[test]
    fn each_try_of_a_frame_or_a_launch_is_smaller() {
        let tries = |task: Task| {
            let mut recovery = Recovery::default();
            [(); 2].map(|()| {
                recovery.strike(Cursor::default(), Cursor::default());
                recovery.learn(FaultKind::Hang, &task);
                (recovery.caution.frame_shrinks, recovery.caution.shrinks)
            })
        };
        assert_eq!(tries(Task::Develop), [(3, 0), (6, 0)]);
        let launch = crate::Launch { samples: 0..1, rows: 0..4 };
        assert_eq!(tries(Task::Launch { launch, injected: None }), [(0, 0), (0, 3)]);
    }

    #[test]
    fn a_fault_at_the_same_place_stops_the_retries() {
        assert_eq!(verdicts([(8, 0), (8, 8), (8, 8)]), [true, true, false]);
    }

    #[test]
    fn faults_that_let_nothing_be_saved_stop_the_retries() {
        assert_eq!(verdicts([(9, 4), (5, 4), (7, 4)]), [true, true, false]);
    }

    #[test]
    fn faults_with_progress_between_them_never_do() {
        assert_eq!(verdicts([(1, 0), (2, 0), (3, 0), (4, 0)]), [true; 4]);
        assert_eq!(verdicts([(90, 0), (6, 4), (9, 8), (14, 12)]), [true; 4]);
    }
}
