//! Finds the card that draws the window and makes a context there, without holding up the window.

use std::sync::Arc;
use std::sync::mpsc::{self, Receiver};

use super::card::CardContext;
use super::interop::{card_driving_gl, expect_nvidia_gl};
use crate::Result;
use crate::cuda::driver::load;

pub(super) type Wake = Arc<dyn Fn() + Send + Sync>;

/// Each step starts when it is first asked for, and answers `None` until it is done.
#[derive(Default)]
pub(super) struct DisplayCard {
    driver: Background<()>,
    ordinal: Option<Result<u32>>,
    context: Background<Arc<CardContext>>,
}

impl DisplayCard {
    pub fn ordinal(&mut self, gl: &glow::Context, wake: &Wake) -> Option<Result<u32>> {
        if self.ordinal.is_none() {
            let loaded = match expect_nvidia_gl(gl) {
                Ok(()) => self.driver.poll(wake, load)?,
                Err(reason) => Err(reason),
            };
            // Only the thread that holds the GL context can ask this.
            self.ordinal = Some(loaded.and_then(|()| card_driving_gl(gl)));
        }
        self.ordinal.clone()
    }

    pub fn context(&mut self, ordinal: u32, wake: &Wake) -> Option<Result<Arc<CardContext>>> {
        self.context.poll(wake, move || CardContext::create(ordinal))
    }
}

#[derive(Default)]
enum Background<T> {
    #[default]
    NotStarted,
    Running(Receiver<Result<T>>),
    Done(Result<T>),
}

impl<T: Clone + Send + 'static> Background<T> {
    fn poll(&mut self, wake: &Wake, work: impl FnOnce() -> Result<T> + Send + 'static) -> Option<Result<T>> {
        match self {
            Self::NotStarted => {
                let ((sender, receiver), wake) = (mpsc::channel(), wake.clone());
                std::thread::spawn(move || {
                    if sender.send(work()).is_ok() {
                        wake();
                    }
                });
                *self = Self::Running(receiver);
                None
            }
            Self::Running(receiver) => {
                let result = receiver.try_recv().ok()?;
                *self = Self::Done(result.clone());
                Some(result)
            }
            Self::Done(result) => Some(result.clone()),
        }
    }
}
