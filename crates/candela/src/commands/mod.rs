//! The program's commands. All but `render` are a few lines over a library call.

mod progress;
mod render;

use candela_render::doctor::{self, CheckStatus};
use candela_render::report::{self, ReplayOptions, Replayed};
use candela_scene::{LoadOptions, Progress};
pub use render::render;
use serde_json::json;

use crate::cli::{InspectArguments, ReplayArguments, WindowArguments};
use crate::terminal::{Exit, Failure, FaultRecord, Outcome, print, print_json};

pub fn window(_arguments: WindowArguments) -> Outcome {
    Err(Failure::bad_usage("this build has no window; use `candela render`"))
}

pub fn inspect(arguments: InspectArguments) -> Outcome {
    let options = LoadOptions { texture_folders: arguments.texture_folder, ..LoadOptions::default() };
    let scene =
        candela_scene::load(&arguments.scene, &options, &Progress::default()).map_err(Failure::bad_input)?;
    let inspection = candela_scene::inspect(&scene);
    if arguments.json {
        print_json(&inspection)
    } else {
        print(inspection)
    }
    Ok(Exit::DONE)
}

pub fn doctor(json: bool) -> Outcome {
    let checks = doctor::run();
    if json {
        print_json(&json!({ "checks": checks }))
    } else {
        checks.iter().for_each(print)
    }
    let has_failed = checks.iter().any(|check| check.status == CheckStatus::Failed);
    Ok(if has_failed { Exit::DEVICE_FAILURE } else { Exit::DONE })
}

pub fn replay(arguments: ReplayArguments) -> Outcome {
    let options = ReplayOptions {
        report: arguments.report,
        device: arguments.device,
        validate: arguments.validate,
        scene: arguments.scene,
        lighting: arguments.env,
        without_injection: arguments.no_inject,
        in_process: arguments.in_process,
        hang_timeout: arguments.hang_timeout,
    };
    let (device, launch, faults) = match report::replay(&options).map_err(Failure::bad_input)? {
        Replayed::Told(status) => return Ok(Exit(status)),
        Replayed::Ran { device, launch, faults } => (device.map(|device| device.description), launch, faults),
    };
    let exit = if faults.is_empty() { Exit::DONE } else { Exit::DEVICE_FAILURE };
    if arguments.json {
        let faults: Vec<_> = faults.into_iter().map(FaultRecord::from).collect();
        print_json(&json!({ "device": device, "launch": launch, "faults": faults }));
    } else if faults.is_empty() {
        let device = device.unwrap_or_default();
        print(format_args!(
            "Samples {:?} of rows {:?} ran with no fault on {device}",
            launch.samples, launch.rows
        ));
    } else {
        faults.iter().for_each(print);
    }
    Ok(exit)
}
