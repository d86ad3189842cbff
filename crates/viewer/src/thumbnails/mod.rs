//! Small renders of materials and environments. One thread makes them on the CPU, so the card stays the picture's.

mod cache;
mod photographer;

use std::collections::VecDeque;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::Duration;

use candela_render::Picture;

use self::cache::Cache;
use self::photographer::Photographer;
use crate::subject::Subject;

/// After this long with nothing to do, the workers end and their memory is free.
const IDLE_TIME: Duration = Duration::from_secs(3);

#[derive(Clone, Default, PartialEq)]
struct Order {
    subjects: Vec<Subject>,
    may_render: bool,
}

/// Its thread ends by itself once this is dropped, so nothing ever waits for it.
pub struct Thumbnailer {
    orders: Sender<Order>,
    last: Order,
}

impl Thumbnailer {
    /// `deliver` is called from another thread. A subject that cannot be rendered comes with no picture.
    pub fn start(deliver: impl Fn(Subject, Option<Picture>) + Send + 'static) -> Self {
        let (orders, queue) = mpsc::channel();
        std::thread::spawn(move || serve(&queue, &deliver));
        Self { orders, last: Order::default() }
    }

    /// Takes the place of the last order. Those on disk come even while it may not render.
    pub fn order(&mut self, subjects: &[Subject], may_render: bool) {
        let may_render = may_render && !subjects.is_empty();
        if (&self.last.subjects[..], self.last.may_render) != (subjects, may_render) {
            self.last = Order { subjects: subjects.into(), may_render };
            self.orders.send(self.last.clone()).ok();
        }
    }
}

fn serve(orders: &Receiver<Order>, deliver: &dyn Fn(Subject, Option<Picture>)) {
    let (cache, mut photographer) = (Cache::of_user(), None);
    let (mut waiting, mut may_render) = (VecDeque::new(), false);
    loop {
        let has_work = may_render && !waiting.is_empty();
        let patience = match photographer {
            _ if has_work => Duration::ZERO,
            Some(_) => IDLE_TIME,
            None => Duration::MAX,
        };
        match orders.recv_timeout(patience) {
            Ok(order) => {
                let order = orders.try_iter().last().unwrap_or(order);
                (waiting, may_render) = (order.subjects.into(), order.may_render);
                waiting.retain(|subject| {
                    cache.read(subject).map(|it| deliver(subject.clone(), Some(it))).is_none()
                });
            }
            Err(RecvTimeoutError::Disconnected) => return,
            Err(RecvTimeoutError::Timeout) => {
                let Some(subject) = waiting.pop_front_if(|_| may_render) else {
                    photographer = None;
                    continue;
                };
                // Named first, since a texture may be saved again while it renders.
                let file = cache.file_of(&subject);
                let picture = photographer.get_or_insert_with(Photographer::start).shoot(&subject);
                match &picture {
                    Ok(picture) => file.into_iter().for_each(|file| cache::write(&file, picture)),
                    Err(error) => {
                        log::warn!("a thumbnail is left out: {error}");
                        photographer = None;
                    }
                }
                deliver(subject, picture.ok());
            }
        }
    }
}
