//! Starts workers, and tells them whatever they do not yet know.

use std::io;

use candela_device::{DeviceError, FaultKind};

use super::Event;
use super::coordinator::{Coordinator, Deferred};
use super::supervision::Worker;
use crate::protocol::{Order, Shared};

impl Coordinator {
    pub fn replace_worker(&mut self) {
        self.dismiss_worker();
        match Worker::start(&self.options, self.device, self.recovery.shrinks, self.inputs.clone()) {
            Ok(worker) => self.worker = Some(worker),
            Err(error) => return self.give_up(system_fault("cannot start a worker process", &error)),
        }
        self.order(Order::Limits(self.limits));
        self.order(Order::Paused(self.paused));
        self.order(Order::Develop(self.development));
        self.order(Order::Profile(self.profiling));
        if let Some(plan) = self.options.inject {
            self.order(Order::Inject(plan));
        }
        if let Some(target) = self.output.clone() {
            self.order(Order::Output { target, held_slots: self.held_slots.clone() });
        }
    }

    /// Ends the worker without waiting, and settles what it still owed.
    pub fn dismiss_worker(&mut self) {
        let Some(worker) = self.worker.take() else { return };
        self.reaper.end(worker.process);
        if let Some(film) = &mut self.film {
            film.fall_back_to_snapshot();
        }
        for deferred in std::mem::take(&mut self.after_snapshot) {
            if let Deferred::Print(print) = deferred {
                self.print(print);
            }
        }
        for _ in 0..std::mem::take(&mut self.awaited_traces) {
            self.events.push(Event::PixelTraced(Err("the worker ended before it traced the pixel".into())));
        }
    }

    pub fn brief_worker(&mut self) {
        if let Err(error) = self.send_what_is_new() {
            self.give_up(system_fault("cannot make a buffer for the image", &error));
        }
    }

    fn send_what_is_new(&mut self) -> io::Result<()> {
        let Some(worker) = self.worker.as_mut().filter(|worker| worker.info.is_some()) else { return Ok(()) };
        if std::mem::replace(&mut worker.log_level, log::max_level()) != worker.log_level {
            worker.send(Order::LogLevel(worker.log_level));
        }
        let (Some(scene), Some(lighting), Some(film)) = (&self.stage.scene, &self.stage.lighting, &self.film)
        else {
            return Ok(());
        };
        let Some(tree) = &scene.tree else { return Ok(()) };
        let is_new = |given: &mut u64, serial| std::mem::replace(given, serial) != serial;
        if is_new(&mut worker.given.scene, scene.serial) {
            worker.share(Shared::Scene(scene.packed.handle()), scene.packed.clone());
        }
        if is_new(&mut worker.given.tree, tree.serial) {
            match &tree.packed {
                Some(bvh) => worker.share(Shared::Bvh(bvh.handle()), bvh.clone()),
                None => worker.send(Order::BuildBvh),
            }
        }
        let environment = self.stage.environment();
        if is_new(&mut worker.given.lighting, environment.map_or(0, |_| lighting.serial)) {
            worker
                .share(Shared::Environment(environment.map(|packed| packed.handle())), environment.cloned());
        }
        if worker.snapshot_buffer.as_ref().is_none_or(|buffer| buffer.bytes().len() < film.layout().bytes()) {
            worker.lend_snapshot_buffer(film.new_buffer()?);
        }
        if is_new(&mut worker.given.film, film.tally.film) {
            if let Some(snapshot) = &film.snapshot {
                worker.share(Shared::Accumulation(snapshot.memory.handle()), snapshot.memory.clone());
            }
            worker.send(Order::Render(Box::new(film.order(scene.revision))));
        }
        Ok(())
    }
}

fn system_fault(what: &str, error: &io::Error) -> DeviceError {
    DeviceError::new(FaultKind::Other, format!("{what}: {error}"))
}
