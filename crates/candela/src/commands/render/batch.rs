//! `--camera=all` and `--variant=all`: one render after another.

use std::path::Path;
use std::time::Instant;

use candela_document::{Job, Model, Shot};
use candela_render::Ledger;
use candela_scene::Progress;
use indicatif::FormattedDuration;

use super::summary::{BatchImage, Summary};
use super::{RenderPlan, job_and_size, render, render_noting};
use crate::cli::{JobArguments, RenderArguments};
use crate::terminal::{Exit, Failure, Outcome, print_json, say};

/// Those that the flags ask for, whose images have different names. None without `all`.
pub fn shots(
    job: &Job,
    flags: &JobArguments,
    image: &Path,
    frames: Option<u32>,
) -> Result<Option<Vec<Shot>>, Failure> {
    let wanted = flags.wants_all();
    if wanted == [false; 2] {
        return Ok(None);
    }
    let model = Model::open(&job.scene, &Progress::default()).map_err(Failure::bad_input)?;
    let cameras = job.named_cameras(model.summary(), 1.0).into_iter().map(|camera| camera.name).collect();
    let mut names = [cameras, job.variant_names(model.summary())];
    for ((names, is_wanted), kind) in names.iter_mut().zip(wanted).zip(["camera", "variant"]) {
        if !is_wanted {
            names.clear();
        } else if names.is_empty() {
            say(format_args!(
                "warning: --{kind}=all: the scene has no named {kind}, so the usual one is taken"
            ));
        }
    }
    Shot::check_count(names.iter().map(|names| names.len().max(1)).product(), frames)
        .map_err(Failure::bad_input)?;
    let shots = Shot::product(&names[0], &names[1]);
    Shot::files(&shots, image).map_err(Failure::bad_input)?;
    Ok(Some(shots))
}

pub fn render_all(arguments: &RenderArguments, started: Instant) -> Outcome {
    let RenderArguments { scene, more_models, output, job: flags, .. } = arguments;
    let (job, size) = job_and_size(scene, more_models, output, flags)?;
    let plan_of = |shot: &Shot| RenderPlan::of(arguments, flags.job_of(shot, &job), size, shot);
    let Some(shots) = shots(&job, flags, output, arguments.turntable)? else {
        return render(plan_of(&Shot::default())?, started);
    };
    if arguments.diagnosis.trace_pixel.is_some() {
        return Err(Failure::bad_usage("--trace-pixel takes one camera and one variant"));
    }
    shots.iter().try_for_each(|shot| plan_of(shot).map(drop))?;

    // A checkpoint knows by itself what is done.
    let mut ledger = arguments.checkpoint.checkpoint.is_none().then(|| Ledger::beside(output));
    let (mut whole, mut exit, mut rendered) = (Summary::default(), Exit::DONE, 0);
    let began = Instant::now();
    for (index, shot) in shots.iter().enumerate() {
        let (file, to_come) = (shot.path(output), (shots.len() - index) as u32);
        let left = began.elapsed().checked_div(rendered).map(|each| FormattedDuration(each * to_come));
        let left = left.map(|left| format!(", about {left} left")).unwrap_or_default();
        say(format_args!("[{}/{}] {}{left}", index + 1, shots.len(), file.display()));
        let summary;
        (exit, summary) = render_noting(plan_of(shot)?, started, ledger.as_mut())?;
        let was_done = summary.complete && !summary.saved;
        rendered += u32::from(!was_done);
        let file = file.to_string_lossy().into_owned();
        whole.follow_with(
            summary,
            BatchImage { file, shot: shot.clone(), complete: exit == Exit::DONE, was_done },
        );
        if exit != Exit::DONE {
            break;
        }
    }
    ledger.filter(|_| exit == Exit::DONE).into_iter().for_each(Ledger::remove);
    if arguments.json {
        print_json(&whole);
    }
    Ok(exit)
}
