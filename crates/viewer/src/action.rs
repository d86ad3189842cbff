//! What the panels ask for.

use std::path::PathBuf;

use candela_device::Injection;

use crate::controls::Controls;
use crate::path_prompt::Purpose;

#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    Adjust(Box<Controls>),
    /// Opens the path prompt, and the desktop's file dialog beside it.
    Browse(Purpose),
    UsePath(Purpose, PathBuf),
    ReloadScene,
    CancelLoading,
    DismissError,
    Retry,
    TracePixel {
        pixel: [u32; 2],
        sample: u32,
    },
    Inject(Injection),
    MeasureOutputModes,
    RunDoctor,
    Quit,
}
