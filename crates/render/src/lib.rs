//! Turns samples into images: the scheduler, the worker process, recovery, reports and image files.
//!
//! Internal to Candela: this crate has no stable API.

mod advice;
mod atomic_file;
pub mod doctor;
mod fault;
mod first_view;
mod image_file;
mod job;
mod loading;
pub mod logging;
mod options;
mod own_light;
mod process;
mod protocol;
pub mod report;
mod scheduler;
mod session;
mod units;
mod worker;

pub use atomic_file::check_writable;
pub use fault::{Fault, Work};
pub use image_file::{IMAGE_EXTENSIONS, check_image_path};
pub use job::{CameraRequest, Job, Lighting, Limits, MAX_SAMPLES, SceneRequest, SceneSummary};
pub use options::{BvhPolicy, DeviceChoice, HangTimeout, InjectionPlan, SessionOptions};
pub use scheduler::Launch;
pub use session::{Activity, Command, Event, Frame, Loading, Session, Status};
pub use units::format_bytes;
pub use worker::serve_if_asked;
