//! Makes files and pictures of the last snapshot, on other threads.

use std::path::PathBuf;
use std::sync::Arc;

use candela_device::Negative;

use super::coordinator::Coordinator;
use super::{Event, Input};
use crate::{ImageOptions, Picture, image_file};

pub(super) enum Print {
    File(PathBuf, ImageOptions),
    Clipboard,
}

impl Coordinator {
    pub fn print(&mut self, print: Print) {
        let development = self.development;
        let catalog =
            self.stage.scene.as_ref().map(|scene| scene.summary.catalog.clone()).unwrap_or_default();
        let film = self.film.as_ref().and_then(|film| {
            Some((film.settings.clone(), Arc::clone(&film.snapshot.as_ref()?.memory), film.layout().bytes()))
        });
        self.in_background(move || {
            let negative =
                film.as_ref().ok_or("there are no samples yet").map(|(settings, memory, bytes)| Negative {
                    settings,
                    film: &memory.bytes()[..*bytes],
                    development,
                    clean_subject: None,
                });
            match print {
                Print::Clipboard => {
                    Event::Picture(negative.map_err(String::from).and_then(|it| Picture::of(&it)))
                }
                Print::File(path, options) => {
                    let negative =
                        negative.map_err(|cause| format!("{} was not written: {cause}", path.display()));
                    Event::Saved(
                        negative.and_then(|it| image_file::save(&path, it, options, &catalog)).map(|()| path),
                    )
                }
            }
        });
    }

    pub fn in_background(&mut self, work: impl FnOnce() -> Event + Send + 'static) {
        let inputs = self.inputs.clone();
        self.savers.retain(|saver| !saver.is_finished());
        self.savers.push(std::thread::spawn(move || drop(inputs.send(Input::Done(work())))));
    }
}
