//! Checkpoints, parts and farm jobs of every format. Those of format 1 are as version 0.1.0 wrote them.

use std::fs;

use exr::prelude::read_first_flat_layer_from_file;

use crate::splitting::assert_equal_but_for_rounding;
use crate::support::{Radiance, Studio, Test, tests};

pub const CPU_TESTS: &[Test] = tests![
    parts_of_format_1_merge_among_themselves_and_with_no_others,
    a_finished_checkpoint_of_format_1_gives_its_image,
    an_unfinished_checkpoint_of_format_1_is_kept_and_gives_what_it_has,
    a_film_of_format_2_merges_and_resumes,
    a_job_of_format_1_runs,
    a_job_of_format_1_checks_its_assets_as_it_listed_them,
    a_job_of_format_2_runs,
];

/// Samples 0..4 and 4..8 under `PART_V1_FLAGS`, and their image.
const PARTS_V1: [&[u8]; 2] =
    [include_bytes!("fixtures/film-v1.exr"), include_bytes!("fixtures/film-v1-second-part.exr")];
const MERGED_V1: &[u8] = include_bytes!("fixtures/film-v1-merged.exr");
const PART_V1_FLAGS: &str = "--size=8x6 --eye=0,3,6 --target=0,0,0 --layers";
/// Every pixel was clean after 16 samples.
const FINISHED_V1: &[u8] = include_bytes!("fixtures/film-v1-finished.exr");
const FINISHED_V1_IMAGE: &[u8] = include_bytes!("fixtures/film-v1-finished-image.exr");
const FINISHED_V1_FLAGS: &str = "--size=8x6 --transparent --ground --layers --noise=0.5 --spp=64";
/// 5 samples of 8, at `--size=8x6`.
const UNFINISHED_V1: &[u8] = include_bytes!("fixtures/film-v1-unfinished.exr");
const FILM_V2: &[u8] = include_bytes!("fixtures/film-v2.exr");
const FILM_V2_FLAGS: &str = "--size=8x6 --eye=0,3,6 --target=0,0,0 --transparent --ground --layers";

const JOB_V1: &str = include_str!("fixtures/job-v1.json");
/// Both are for `Studio::write_namesakes`, under this project.
const NAMESAKES_JOBS: [&str; 2] =
    [include_str!("fixtures/job-v1-namesakes.json"), include_str!("fixtures/job-v2.json")];
const NAMESAKES_PROJECT: &str = include_str!("fixtures/job-v1-shot.candela");

/// Every channel of `expected`, so alpha and the layers too.
#[track_caller]
fn assert_is_the_image(studio: &Studio, name: &str, expected: &[u8]) {
    studio.write("expected.exr", expected);
    let channels =
        |name| read_first_flat_layer_from_file(studio.path(name)).unwrap().layer_data.channel_data.list;
    let found = channels(name);
    for channel in channels("expected.exr") {
        let twin = found.iter().find(|other| other.name == channel.name).unwrap();
        for (a, b) in channel.sample_data.values_as_f32().zip(twin.sample_data.values_as_f32()) {
            assert!(a == b || (a - b).abs() < 1e-5, "{}: {b} is not {a}", channel.name);
        }
    }
}

fn parts_of_format_1_merge_among_themselves_and_with_no_others(studio: &Studio) {
    studio.write("a.exr", PARTS_V1[0]);
    studio.write("b.exr", PARTS_V1[1]);
    studio.run("merge -o merged.exr b.exr a.exr").exits(0);
    assert_is_the_image(studio, "merged.exr", MERGED_V1);
    studio.run("merge -o merged.png b.exr a.exr").exits(0);
    studio.render_parts(&["4..8"], PART_V1_FLAGS);
    studio
        .run("merge -o merged.exr 4..8.exr a.exr")
        .exits(1)
        .says("whose pictures differ")
        .says("render a.exr");
}

fn a_finished_checkpoint_of_format_1_gives_its_image(studio: &Studio) {
    studio.write("state", FINISHED_V1);
    let render = |more: &str| studio.render(&format!("{FINISHED_V1_FLAGS} --checkpoint=state {more}"));
    let json = render("").exits(0).says("that version's picture").json();
    assert!(json["spp"] == 16 && json["paths"] == 0 && json["complete"] == true, "{json}");
    assert_is_the_image(studio, "image.exr", FINISHED_V1_IMAGE);
    for (flags, difference) in [
        ("--seed=1", "--seed is 0, not 1"),
        ("--bounces=3", "--bounces is 8, not 3"),
        ("--eye=1,2,3", "the camera"),
    ] {
        render(flags).exits(1).says(difference);
    }
    studio.write("scene.mtl", "newmtl red\nKd 0 0 1\n");
    render("").exits(1).says("scene.mtl's contents differ");
    assert!(fs::read(studio.path("state")).unwrap() == FINISHED_V1);
}

fn an_unfinished_checkpoint_of_format_1_is_kept_and_gives_what_it_has(studio: &Studio) {
    studio.write("state", UNFINISHED_V1);
    studio.render("--size=8x6 --checkpoint=state").exits(1).says("`candela merge state -o IMAGE`");
    assert!(fs::read(studio.path("state")).unwrap() == UNFINISHED_V1 && !studio.path("image.exr").exists());
    assert_eq!(studio.run("merge state -o image.exr --json").exits(0).says("samples 5..8").json()["spp"], 5);
    assert_equal_but_for_rounding(&studio.take_image(), &Radiance::read(&studio.path("state")));
}

fn a_film_of_format_2_merges_and_resumes(studio: &Studio) {
    studio.write("state", FILM_V2);
    let shown = Radiance::read(&studio.path("state"));
    studio.run("merge state -o image.exr").exits(0);
    assert_equal_but_for_rounding(&studio.take_image(), &shown);
    assert_eq!(
        studio.render(&format!("{FILM_V2_FLAGS} --checkpoint=state")).exits(0).json()["resumed_spp"],
        8
    );
    assert_equal_but_for_rounding(&studio.take_image(), &shown);
}

fn a_job_of_format_1_runs(studio: &Studio) {
    studio.write(
        "job/shot.candela",
        "version = 1\n[model]\npath = '../scene.obj'\n[output]\nsize = [8, 6]\nsamples = 4\n",
    );
    studio.write("job/job.json", JOB_V1);
    for task in ["render 2", "render 3", "merge 1"] {
        studio.run(&format!("task job {task}")).exits(0);
    }
    assert_eq!(image::image_dimensions(studio.path("spin-0002.png")).unwrap(), (8, 6));
    studio.write("job/job.json", JOB_V1.replace("\"version\": 1", "\"version\": 99"));
    studio.run("task job render 0").exits(1).says("newer version");
}

fn runs_with_namesakes(studio: &Studio, job: &str) {
    studio.write_namesakes();
    studio.write("job/shot.candela", NAMESAKES_PROJECT);
    studio.write("job/job.json", job);
    for task in ["render 0", "render 1", "merge 0"] {
        studio.run(&format!("task job {task}")).exits(0);
    }
    assert_eq!(image::image_dimensions(studio.path("job/image.png")).unwrap(), (8, 6));
}

fn a_job_of_format_1_checks_its_assets_as_it_listed_them(studio: &Studio) {
    runs_with_namesakes(studio, NAMESAKES_JOBS[0]);
    studio.write("c/color.tga", "no picture");
    studio.run("task job render 0").exits(1).says("not the job's: color.tga's contents differ");
}

fn a_job_of_format_2_runs(studio: &Studio) {
    runs_with_namesakes(studio, NAMESAKES_JOBS[1]);
    fs::copy(studio.path("b/color.tga"), studio.path("c/color.tga")).unwrap();
    studio.run("task job render 0").exits(1).says("not the job's: c/color.tga's contents differ");
}
