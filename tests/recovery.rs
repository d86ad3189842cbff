//! Real faults, and what is left after them.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::time::Duration;

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use serde_json::Value;

use crate::support::{SCENE, Studio, Test, is_alive, signal, tests, wait_until};

pub const TESTS: &[Test] = tests![
    an_illegal_address_is_survived,
    a_misaligned_address_is_survived,
    a_hang_is_survived,
    running_out_of_memory_is_survived,
    bad_kernel_code_is_survived,
    a_bad_index_is_survived,
    a_fault_that_repeats_exits_3_with_the_samples_before_it,
    a_fault_in_every_first_sample_leaves_the_old_image,
    faults_in_a_row_change_no_bit,
    kill_9_at_random_moments_changes_no_bit,
    mixed_faults_change_no_bit_and_leave_nothing_behind,
    a_hung_worker_ends_with_its_parent,
    ctrl_c_does_not_wait_for_a_hung_launch,
    a_launch_of_one_sample_is_split_by_rows_on_retry,
    slow_work_is_no_hang,
];

pub const CPU_TESTS: &[Test] = tests![a_worker_cannot_write_to_the_scene];

const OPTIX_REFUSES_INPUT: i32 = 7200;

/// `codes` are the CPU's signal and the driver's error.
fn survives(studio: &Studio, injection: &str, kind: &str, codes: [i32; 2]) {
    let finished = studio.render(&format!("--inject={injection}@3")).exits(0);
    let [fault] = &finished.faults()[..] else { panic!("expected one fault:\n{}", finished.stderr) };
    let (kernel, code) = match (studio.device, studio.accelerator) {
        ("cpu", _) => ("render_paths", codes[0]),
        (_, "optix") if injection == "bad-ptx" => ("optix_trace", OPTIX_REFUSES_INPUT),
        (_, "optix") => ("optix_trace", codes[1]),
        _ => ("shade", codes[1]),
    };
    assert_eq!(
        (&fault["kind"], &fault["kernel"], &fault["code"]),
        (&kind.into(), &kernel.into(), &code.into())
    );
    assert_eq!(fault["launch"]["samples"]["start"], 3);
    assert!(fault["memory_before"]["total_bytes"].as_u64() > Some(0) && fault["recovery_seconds"].is_f64());
    assert_eq!(finished.json()["paths"], 48 * 36 * 8, "the failed launch is not counted");
    assert!(studio.take_image().has_the_bits_of(&studio.render_image("")));
}

fn an_illegal_address_is_survived(studio: &Studio) {
    survives(studio, "illegal-address", "illegal-address", [Signal::SIGSEGV as i32, 700]);
}

fn a_misaligned_address_is_survived(studio: &Studio) {
    survives(studio, "misaligned-address", "misaligned-address", [Signal::SIGBUS as i32, 716]);
}

fn a_hang_is_survived(studio: &Studio) {
    survives(studio, "hang", "hang", [0, 0]);
}

fn running_out_of_memory_is_survived(studio: &Studio) {
    survives(studio, "out-of-memory", "out-of-memory", [0, 2]);
}

fn bad_kernel_code_is_survived(studio: &Studio) {
    survives(studio, "bad-ptx", "bad-ptx", [Signal::SIGILL as i32, 218]);
}

fn a_bad_index_is_survived(studio: &Studio) {
    survives(studio, "bad-index", "illegal-address", [Signal::SIGSEGV as i32, 700]);
}

fn a_fault_that_repeats_exits_3_with_the_samples_before_it(studio: &Studio) {
    let five_samples = studio.render_image("--spp=5");
    for flags in ["--inject=illegal-address@5", "--inject=out-of-memory@5"] {
        let finished =
            studio.render(&format!("{flags} --inject-count=always")).exits(3).says("partial image");
        assert_eq!((finished.faults().len(), &finished.json()["spp"]), (3, &5.into()));
        assert!(studio.take_image().has_the_bits_of(&five_samples));
    }
    // With a card, `auto` goes on to the CPU and meets the same fault there.
    let finished =
        studio.render("--inject=bad-ptx@5 --inject-count=always --device=auto --accelerator=auto").exits(3);
    assert!(finished.json()["device"].as_str().unwrap().starts_with("cpu"));
}

fn a_fault_in_every_first_sample_leaves_the_old_image(studio: &Studio) {
    studio.write("image.exr", "an earlier render");
    studio.render("--inject=illegal-address@0 --inject-count=always").exits(3).says("no samples");
    assert_eq!(fs::read_to_string(studio.path("image.exr")).unwrap(), "an earlier render");
}

fn faults_in_a_row_change_no_bit(studio: &Studio) {
    assert_eq!(studio.render("--inject=illegal-address@2 --inject-count=5").exits(0).faults().len(), 5);
    assert!(studio.take_image().has_the_bits_of(&studio.render_image("")));
}

fn kill_9_at_random_moments_changes_no_bit(studio: &Studio) {
    // Many launches, so that a kill after one of the first few is sure to hit a running render.
    let on_cpu = format!("--size=128x96 --spp={}", 200 * std::thread::available_parallelism().unwrap().get());
    let work = if studio.device == "cpu" { &on_cpu } else { "--size=1280x720 --spp=6000" };
    let undisturbed = studio.render_image(work);
    for seed in 1..=2_u64 {
        let mut state = seed;
        let mut random = |below: u64| {
            state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
            (state >> 33) % below
        };
        let mut render = studio.start_render(work);
        for _ in 0..2 {
            let worker = render.next_worker();
            (0..random(3)).for_each(|_| render.wait_for_launch());
            std::thread::sleep(Duration::from_millis(random(20)));
            signal(worker, Signal::SIGKILL);
        }
        let faults = render.finish().exits(0).faults();
        assert!(
            faults.len() == 2 && faults.iter().all(|fault| fault["kind"] == "worker-crash"),
            "{faults:?}"
        );
        assert!(studio.take_image().has_the_bits_of(&undisturbed), "seed {seed}");
    }
}

/// `CANDELA_TEST_FAULTS` makes a soak of it.
fn mixed_faults_change_no_bit_and_leave_nothing_behind(studio: &Studio) {
    const GLANCES: usize = 6;
    let faults = std::env::var("CANDELA_TEST_FAULTS").map_or(30, |count| count.parse().unwrap());
    let work = format!("--size=320x240 --bounces=1 --spp={}", faults + 2);
    let mut render =
        studio.start_render(&format!("{work} --inject=mixed --inject-count={faults} --hang-timeout=0.5"));
    let process = Path::new("/proc").join(render.id().to_string());
    let has_gone = |worker: &i32| !Path::new(&format!("/proc/{worker}")).exists();
    let (mut workers, mut holdings) = (Vec::new(), Vec::new());
    for index in 0..faults {
        workers.push(render.next_worker());
        if index % 7 == 3 {
            // It may have faulted by itself already.
            kill(Pid::from_raw(workers[index]), Signal::SIGKILL).ok();
        }
        // The render goes on meanwhile, and must not end before the last look.
        if index + GLANCES < faults {
            let [files, threads] =
                ["fd", "task"].map(|list| fs::read_dir(process.join(list)).unwrap().count());
            let status = fs::read_to_string(process.join("status")).unwrap();
            let resident = status.lines().find_map(|line| line.strip_prefix("VmRSS:")).unwrap();
            let resident_kb: usize = resident.trim_end_matches("kB").trim().parse().unwrap();
            holdings.push([files, threads, workers.iter().filter(|it| !has_gone(it)).count(), resident_kb]);
        }
    }
    let finished = render.finish().exits(0);
    let kinds = BTreeSet::from_iter(finished.faults().iter().map(|fault| fault["kind"].to_string()));
    assert!(
        finished.faults().len() >= faults && kinds.len() >= 6 && workers.iter().all(has_gone),
        "{kinds:?}"
    );

    // Each look may catch a worker that is just ending, so the least of several counts.
    let least = |looks: &[[usize; 4]]| [0, 1, 2, 3].map(|i| looks.iter().map(|look| look[i]).min().unwrap());
    let [before, after] =
        [&holdings[GLANCES..], &holdings[holdings.len() - GLANCES..]].map(|it| least(&it[..GLANCES]));
    eprintln!("files, threads, workers and kB: {before:?} became {after:?}");
    // One film is 1,200 kB. Each fault's record is kept for the summary.
    let slack = [4, 4, 2, 5000 + 4 * faults];
    assert!((0..4).all(|i| after[i] <= before[i] + slack[i]));
    let (image, device_bytes) =
        (studio.take_image(), |json: Value| json["device_memory_bytes"].as_u64().unwrap());
    assert!(device_bytes(finished.json()) <= device_bytes(studio.render(&work).exits(0).json()) + 2_000_000);
    assert!(image.has_the_bits_of(&studio.take_image()));
}

fn a_hung_worker_ends_with_its_parent(studio: &Studio) {
    let mut render = studio.start_render("--inject=hang@1 --hang-timeout=off");
    let worker = render.next_worker();
    render.wait_for_launch();
    std::thread::sleep(Duration::from_millis(200));
    assert!(is_alive(worker));
    signal(render.id(), Signal::SIGKILL);
    wait_until("the worker ends", || !is_alive(worker));
}

fn ctrl_c_does_not_wait_for_a_hung_launch(studio: &Studio) {
    let mut render =
        studio.start_render("--spp=100 --inject=hang@5 --inject-count=always --hang-timeout=off");
    render.wait_for("..5 of rows ");
    std::thread::sleep(Duration::from_millis(300));
    render.press_ctrl_c().exits(130).says("Saving what there is").says("Hang");
}

fn a_launch_of_one_sample_is_split_by_rows_on_retry(studio: &Studio) {
    let finished = studio.render("--spp=4 --inject=illegal-address@3 --log-level=trace").exits(0);
    finished.says("samples 3..4 of rows 8..16").says("snapshot at sample 3, row 16");
    assert!(studio.take_image().has_the_bits_of(&studio.render_image("--spp=4")));
}

fn slow_work_is_no_hang(studio: &Studio) {
    // Near the tip of a cone, a ray meets the box of every sliver.
    const SLIVERS: u32 = 30_000;
    let angles = (0..SLIVERS).map(|corner| std::f32::consts::TAU * corner as f32 / SLIVERS as f32);
    let rim = String::from_iter(angles.map(|angle| format!("v {} 0 {}\n", angle.cos(), angle.sin())));
    let faces = String::from_iter(
        (0..SLIVERS).map(|face| format!("f 1 {} {}\n", 2 + (face + 1) % SLIVERS, 2 + face)),
    );
    studio.write(SCENE, format!("v 0 1 0\n{rim}{faces}"));
    let work = if studio.device == "cpu" { "--size=32x32 --spp=4" } else { "--size=1024x1024 --spp=8" };
    let view = "--eye=0,3,0.01 --target=0,1,0 --fov=0.01 --bvh=fast --denoise=builtin";
    assert!(studio.render(&format!("{work} {view} --hang-timeout=0.5")).exits(0).faults().is_empty());
}

fn a_worker_cannot_write_to_the_scene(studio: &Studio) {
    let mut render = studio.start_render("--spp=1000000");
    let worker = render.next_worker();
    render.wait_for_launch();
    let maps = fs::read_to_string(format!("/proc/{worker}/maps")).unwrap();
    let count =
        |access| maps.lines().filter(|map| map.contains("memfd:candela") && map.contains(access)).count();
    // It writes the breadcrumb, and a snapshot or two. It reads geometry, materials, the tree and the environment.
    assert!(count(" rw-s ") <= 3 && count(" r--s ") >= 4, "{maps}");
}
