//! The commands of a render that is split up: `merge`, `farm`, and a farm's `task`.

use std::path::{Path, PathBuf};
use std::time::Instant;

use candela_render::farm::{self, Farm};
use candela_render::{Denoiser, ImageOptions, Job, Label, SessionOptions, check_image_path, is_stored_film};
use serde_json::json;

use super::render::{Order, check_divisible, job_and_size, render};
use crate::cli::{FarmArguments, MergeArguments, Step, TaskArguments};
use crate::terminal::{Exit, Failure, Outcome, print_json, say};

/// A turntable has enough frames to share out.
const PARTS_OF_A_STILL: u32 = 8;

pub fn merge(MergeArguments { parts, output, denoise, png_bits, json }: MergeArguments) -> Outcome {
    let options = |label: &Label| ImageOptions {
        denoiser: (denoise.or(label.is_denoiser_chosen.then_some(label.image.denoiser)))
            .unwrap_or(Denoiser::usual_for(&output)),
        sixteen_bits: png_bits.unwrap_or(label.image.sixteen_bits),
        layers: true,
    };
    merge_into(&output, &parts, options, json).map_err(Failure::bad_input)
}

fn merge_into(
    image: &Path,
    parts: &[PathBuf],
    options: impl Fn(&Label) -> ImageOptions,
    json: bool,
) -> Result<Exit, String> {
    check_image_path(image)?;
    if is_stored_film(image) {
        return Err(format!(
            "cannot write {}: it is a part or a checkpoint; give -o another name",
            image.display()
        ));
    }
    let merged = candela_render::merge(parts)?;
    let mut options = options(&merged.label);
    let mut warnings = Vec::from_iter(merged.gaps.iter().map(|gap| format!("no part holds samples {gap:?}")));
    if !merged.has_guides() {
        warnings.push(
            "there is no denoising and no layer, since no part holds the guides of the first samples".into(),
        );
        (options.denoiser, options.layers) = (Denoiser::Off, false);
    }
    warnings.iter().for_each(|warning| say(format_args!("warning: {warning}")));
    merged.film.save_image(image, merged.label.tone, options, &merged.label.object_names)?;
    say(format_args!("Wrote {}: {} spp from {} parts", image.display(), merged.samples, parts.len()));
    if json {
        print_json(
            &json!({ "spp": merged.samples, "parts": parts.len(), "gaps": merged.gaps, "warnings": warnings }),
        );
    }
    Ok(Exit::DONE)
}

pub fn farm(arguments: FarmArguments) -> Outcome {
    let FarmArguments { scene, engine, turntable: frames, .. } = &arguments;
    let folder = arguments.folder.clone().unwrap_or_else(|| {
        let mut name = scene.file_stem().unwrap_or_default().to_owned();
        name.push("-farm");
        name.into()
    });
    let image = arguments.output.clone().unwrap_or(folder.join("image.png"));
    let (job, size) = job_and_size(scene, &image, &arguments.job)?;
    check_divisible(&job, "a farm")?;
    if arguments.job.session_options()? != SessionOptions::default() || job.view != Default::default() {
        return Err(Failure::bad_usage(
            "a farm's nodes choose their own device, and take no flags for debugging",
        ));
    }
    let parts = arguments.parts.unwrap_or(if frames.is_some() { 1 } else { PARTS_OF_A_STILL });
    let job = Job { size: Some(size), ..job };
    let order = farm::Order { job, engine: *engine, folder: &folder, image: &image, frames: *frames, parts };
    let (farm, warnings) = Farm::write(order).map_err(Failure::bad_input)?;

    warnings.iter().for_each(|warning| say(format_args!("warning: {warning}")));
    let (file, renders, merges) = (folder.join(engine.file_name()), farm.render_tasks(), farm.merge_tasks());
    say(format_args!(
        "Wrote {}: {renders} to render, and then {merges} to merge. Nodes need its folder, and:",
        file.display()
    ));
    let assets =
        Vec::from_iter(farm.assets().map(|path| path.canonicalize().unwrap_or(path).display().to_string()));
    assets.iter().for_each(|asset| say(format_args!("  {asset}")));
    if arguments.json {
        let file = file.to_string_lossy();
        print_json(
            &json!({ "file": file, "render_tasks": renders, "merge_tasks": merges, "assets": assets, "warnings": warnings }),
        );
    }
    Ok(Exit::DONE)
}

pub fn task(TaskArguments { folder, step, number, json }: TaskArguments, started: Instant) -> Outcome {
    let farm = Farm::open(&folder).map_err(Failure::bad_input)?;
    let count = if step == Step::Render { farm.render_tasks() } else { farm.merge_tasks() };
    if number >= count {
        return Err(Failure::bad_usage(format_args!(
            "there is no task {number}: that step has 0 to {}",
            count - 1
        )));
    }
    if step == Step::Merge {
        let (parts, image) = farm.merge(number);
        return merge_into(&image, &parts, |_| farm.job.image, json).map_err(Failure::bad_input);
    }
    farm.check_assets().map_err(Failure::bad_input)?;
    let part = farm.part(number);
    check_image_path(&part.path).map_err(Failure::bad_input)?;
    let order = Order {
        size: farm.job.size.ok_or(Failure::bad_input("the job's project has no size"))?,
        expected_files: farm.expected_files(),
        job: farm.job,
        devices: vec![Default::default()],
        frames: vec![(part.turn, part.path)],
        part: Some(part.samples),
        is_denoiser_chosen: true,
        json,
        ..Order::default()
    };
    render(order, started)
}
