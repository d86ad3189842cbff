//! Tells the session's handle how things stand.

use std::sync::PoisonError;

use super::accumulation::Accumulation;
use super::coordinator::Coordinator;
use super::{Activity, Outlet, Published, Status};

impl Coordinator {
    pub fn publish(&mut self, outlet: &Outlet) {
        let new = Published { status: self.status(), loading: self.stage.progress().cloned() };
        let headline = |p: &Published| {
            (p.status.activity, p.status.memory.used_bytes, p.status.worker_process, p.loading.is_some())
        };
        let mut published = outlet.published.lock().unwrap_or_else(PoisonError::into_inner);
        let has_news = !self.events.is_empty()
            || headline(&new) != headline(&published)
            || new.status.bvh != published.status.bvh
            || new.status.kernel_times != published.status.kernel_times;
        *published = new;
        drop(published);
        self.events.drain(..).for_each(|event| drop(outlet.events.send(event)));
        if has_news {
            (outlet.wake)();
        }
    }

    fn status(&self) -> Status {
        let (worker, film) = (self.worker.as_ref(), self.film.as_ref());
        let activity = match film {
            _ if worker.is_none() => Activity::Stopped,
            _ if self.recovery.detected_at.is_some() => Activity::Recovering,
            Some(film) if film.finished => Activity::Finished,
            _ if !self.worker_has_film() => Activity::Waiting,
            _ if self.standing.is_paused() => Activity::Paused,
            _ => Activity::Rendering,
        };
        let tally = film.map(|film| film.tally).unwrap_or_default();
        let done = film.map_or(0.0, |film| film.fraction_done(self.standing.limits()));
        let per_second = |count: u64| if tally.seconds > 0.0 { count as f64 / tally.seconds } else { 0.0 };
        Status {
            activity,
            loading: None,
            samples: film.map_or(0, Accumulation::samples),
            fraction_done: done as f32,
            render_seconds: tally.seconds,
            seconds_left: (done > 0.0).then(|| tally.seconds * (1.0 - done) / done),
            paths: tally.paths,
            rays: tally.rays,
            paths_per_second: per_second(tally.paths),
            rays_per_second: per_second(tally.rays),
            memory: worker.and_then(|worker| worker.memory).unwrap_or_default(),
            device: worker.and_then(|worker| worker.info.clone()),
            denoiser: worker.and_then(|worker| worker.denoiser),
            bvh: self.stage.scene.as_ref().and_then(|scene| scene.tree.as_ref()?.stats.clone()),
            validate: self.options.validate,
            worker_process: worker.map(|worker| worker.process.id()),
            first_frame_at: self.screen.first_frame_at(),
            last_frame_at: self.screen.last_frame_at(),
            kernel_times: worker.map(|worker| worker.kernel_times.clone()).unwrap_or_default(),
        }
    }
}
