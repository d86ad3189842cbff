//! The program's commands. All but `render` are a few lines over a library call.

mod manual;
mod materials;
mod render;
mod split;

use candela_document::{Job, Project, SceneRequest};
use candela_render::doctor::{self, CheckStatus};
use candela_render::report::{self, ReplayOptions, Replayed};
use candela_scene::Progress;
use candela_viewer::{Benchmark, ViewerError, ViewerOptions};
pub use manual::{completions, man_pages};
pub use materials::materials;
pub use render::render_all;
use serde_json::json;
pub use split::{farm, merge, task};

use crate::cli::{InspectArguments, ReplayArguments, WindowArguments};
use crate::terminal::{Exit, Failure, FaultRecord, Outcome, print, print_json};

pub fn window(arguments: WindowArguments) -> Outcome {
    if arguments.job.device.devices().len() > 1 {
        return Err(Failure::bad_usage("the window takes one device; `candela render` takes several"));
    }
    if arguments.job.wants_all().contains(&true) {
        return Err(Failure::bad_usage(
            "the window shows one camera and one variant; `candela render` takes all",
        ));
    }
    let benchmarks = [
        (arguments.benchmark_present, Benchmark::Present),
        (arguments.benchmark_latency, Benchmark::Latency),
    ];
    let options = ViewerOptions {
        session: arguments.job.session_options()?,
        project: arguments.job.project(arguments.scene.as_deref(), &arguments.more_models, Job::default())?,
        project_path: arguments.scene.filter(|path| Project::is_project(path)),
        every_pixel: arguments.job.has_size(),
        output: arguments.job.device.output_buffer,
        benchmark: benchmarks.into_iter().find_map(|(is_asked, benchmark)| is_asked.then_some(benchmark)),
        status_lines: arguments.status_lines,
    };
    candela_viewer::run(options).map(|()| Exit::DONE).map_err(|error| match error {
        ViewerError::Device(message) => Failure { exit: Exit::DEVICE_FAILURE, message },
        ViewerError::BadUsage(message) => Failure::bad_usage(message),
        error => Failure::bad_input(error),
    })
}

pub fn inspect(arguments: InspectArguments) -> Outcome {
    let mut request = match Project::is_project(&arguments.scene) {
        true => Project::load(&arguments.scene).map_err(Failure::bad_input)?.job.scene,
        false => SceneRequest { path: Some(arguments.scene), ..SceneRequest::default() },
    };
    request.texture_folders.extend(arguments.texture_folder);
    arguments.variant.iter().for_each(|name| request.choose_variant(name));
    let mut scene = request.read(&Progress::default()).map_err(Failure::bad_input)?;
    candela_document::aim_cameras(&mut scene);
    candela_document::name_cameras_and_lights(&mut scene);
    let inspection = candela_scene::inspect(&scene);
    if arguments.json {
        print_json(&inspection)
    } else {
        print(inspection)
    }
    Ok(Exit::DONE)
}

pub fn doctor(json: bool) -> Outcome {
    let mut checks = doctor::run();
    checks.push(doctor::gl_check(candela_viewer::probe_gl()));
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
        accelerator: arguments.accelerator,
        validate: arguments.validate,
        scene: arguments.scene,
        lighting: arguments.env,
        kernels: arguments.kernels,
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
