//! Starts workers, and tells them whatever they do not yet know.

use candela_device::{DeviceError, FaultKind};

use super::Event;
use super::coordinator::Coordinator;
use super::supervision::Deferred;
use crate::files::host_memory::Holder;
use crate::process::protocol::{Instruction, Shared};

impl Coordinator {
    pub fn replace_worker(&mut self) {
        self.dismiss_worker();
        match self.crew.start_worker(&self.options, self.recovery.caution) {
            Ok(worker) => self.worker = Some(worker),
            Err(error) => {
                let message = format!("cannot start a worker process: {error}");
                return self.give_up(DeviceError::new(FaultKind::Other, message));
            }
        }
        let standing = self.standing.for_a_new_worker().into_iter();
        let others = [self.options.inject.map(Instruction::Inject), self.screen.for_a_new_worker()];
        standing.chain(others.into_iter().flatten()).for_each(|instruction| self.instruct(instruction));
    }

    /// Ends the worker without waiting, and settles what it still owed.
    pub fn dismiss_worker(&mut self) {
        let Some(worker) = self.worker.take() else { return };
        self.crew.reaper.end(worker.process);
        if let Some(film) = &mut self.film {
            film.fall_back_to_snapshot();
        }
        for deferred in worker.owed.after_snapshot {
            if let Deferred::Print(print) = deferred {
                self.print(print);
            }
        }
        for _ in 0..worker.owed.traces {
            self.events.push(Event::PixelTraced(Err("the worker ended before it traced the pixel".into())));
        }
    }

    pub fn brief_worker(&mut self) {
        if let Err(shortage) = self.send_what_is_new() {
            self.give_up(DeviceError::new(FaultKind::OutOfMemory, shortage));
        }
    }

    fn send_what_is_new(&mut self) -> Result<(), String> {
        let Some(worker) = self.worker.as_mut().filter(|worker| worker.info.is_some()) else { return Ok(()) };
        if std::mem::replace(&mut worker.log_level, log::max_level()) != worker.log_level {
            worker.send(Instruction::LogLevel(worker.log_level));
        }
        let (Some(scene), Some(lighting), Some(film)) = (&self.stage.scene, &self.stage.lighting, &self.film)
        else {
            return Ok(());
        };
        let Some(tree) = &scene.tree else { return Ok(()) };
        let (layout, holder) =
            (film.layout(), Holder { is_a_card: worker.is_on_a_card(), can_page: !self.options.attended });
        self.allowance.grant(film, holder)?;
        let is_new = |given: &mut u64, serial| std::mem::replace(given, serial) != serial;
        if is_new(&mut worker.given.scene, scene.serial) {
            worker.share(Shared::Scene(scene.packed.handle()), scene.packed.clone());
        }
        if is_new(&mut worker.given.tree, tree.serial) {
            match &tree.packed {
                Some(bvh) => worker.share(Shared::Bvh(bvh.handle()), bvh.clone()),
                None => worker.send(Instruction::BuildBvh),
            }
        }
        let environment = self.stage.environment();
        if is_new(&mut worker.given.lighting, environment.map_or(0, |_| lighting.serial)) {
            worker
                .share(Shared::Environment(environment.map(|packed| packed.handle())), environment.cloned());
        }
        if worker.snapshot_buffer.as_ref().is_none_or(|buffer| buffer.bytes().len() < layout.bytes()) {
            let refusal = |error| format!("{}: {error}", self.allowance.shortage(film, holder));
            worker.lend_snapshot_buffer(film.new_buffer().map_err(refusal)?);
        }
        if is_new(&mut worker.given.film, film.tally.film) {
            if let Some(snapshot) = &film.snapshot {
                worker.share(Shared::Accumulation(snapshot.memory.handle()), snapshot.memory.clone());
            }
            worker.send(Instruction::Render(Box::new(
                film.brief(scene.revision, self.allowance.hopes_for_one_pass()),
            )));
        }
        Ok(())
    }
}
