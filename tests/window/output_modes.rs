//! The four ways from the worker to the screen.

use nix::sys::signal::Signal;

use super::assert_looks_the_same;
use super::display::Display;
use super::driver::{Window, fault_count, shown_samples};
use super::faults::survive;
use crate::support::{Finished, SCENE, Studio, Test, signal, tests};

/// These need a card that also draws the window.
pub const TESTS: &[Test] = tests![
    window_switches_modes_and_loses_no_sample,
    window_shows_the_same_pixels_in_every_mode,
    window_survives_faults_in_device_mode,
    window_survives_faults_in_gl_interop_mode,
    window_survives_faults_in_zero_copy_mode,
    window_survives_faults_in_peer_mode,
];

pub const CPU_TESTS: &[Test] = tests![
    window_leaves_a_mode_that_cannot_work_for_device,
    window_benchmark_times_what_works_and_explains_the_rest,
    window_benchmark_times_moves_and_edits,
    window_looks_the_same_without_opengl,
];

/// In the order of the developer panel's number keys.
const MODES: [&str; 4] = ["device", "gl-interop", "zero-copy", "peer"];
/// Replaces the scene and its flags in the test of same pixels, with an absolute path.
const SCENE_ARGUMENTS: &str = "CANDELA_TEST_SCENE";
const SAMPLES: u64 = 64;

fn switch_to(window: &mut Window, mode: &str) {
    if window.status["developer_panel"] == false {
        window.press("F12");
        window.wait_for("the developer panel", |status| status["developer_panel"] == true);
    }
    let key = MODES.iter().position(|&name| name == mode).unwrap() + 1;
    window.press(&key.to_string());
    wait_for_mode(window, mode);
}

fn wait_for_mode(window: &mut Window, mode: &str) {
    window.wait_for(&format!("a frame by {mode}"), |status| {
        assert!(status["obstacles"][mode].is_null(), "{mode} cannot work: {}", status["obstacles"][mode]);
        status["mode"] == mode
    });
}

fn window_switches_modes_and_loses_no_sample(studio: &Studio) {
    let mut window = studio.open_endless();
    // It is what auto picks.
    wait_for_mode(&mut window, "gl-interop");
    window.wait_for_samples(1);
    let (start, worker) = (window.history.len() - 1, window.worker());
    for mode in MODES.iter().chain(MODES.iter().rev()) {
        switch_to(&mut window, mode);
        window.wait_for_samples(shown_samples(&window.status) + 1);
    }
    let lines = &window.history[start..];
    assert!(lines.is_sorted_by_key(shown_samples));
    assert!(lines.iter().all(|line| line["generation"] == lines[0]["generation"]));
    assert_eq!((window.worker(), fault_count(&window.status)), (worker, 0));
    window.quit();
}

fn window_shows_the_same_pixels_in_every_mode(studio: &Studio) {
    let scene = std::env::var(SCENE_ARGUMENTS).unwrap_or(format!("{SCENE} --size=637x355"));
    let arguments = format!("{scene} --device={} --spp={SAMPLES}", studio.device);
    let mut window = Window::open(studio.command(&arguments));
    window.wait_until_finished(SAMPLES);
    let pictures = MODES.map(|mode| {
        // With another view up first, a mode that presents nothing cannot pass on the old texture.
        window.restart_by(|window| window.press("Left"));
        window.wait_until_finished(SAMPLES);
        let other_view = window.picture("other-view");
        switch_to(&mut window, mode);
        window.restart_by(|window| window.press("Home"));
        window.wait_until_finished(SAMPLES);
        assert_eq!(window.status["mode"], mode);
        let picture = window.picture(&format!("mode-{mode}"));
        assert!(picture != other_view, "{mode} shows no new frame");
        picture
    });
    window.quit();
    for (mode, picture) in MODES.iter().zip(&pictures) {
        assert!(*picture == pictures[0], "{mode} differs from device");
    }
    assert_looks_the_same(&pictures[0], &studio.render_png(&arguments));
}

fn window_survives_faults_in_device_mode(studio: &Studio) {
    survives_faults_in(studio, "device");
}

fn window_survives_faults_in_gl_interop_mode(studio: &Studio) {
    survives_faults_in(studio, "gl-interop");
}

fn window_survives_faults_in_zero_copy_mode(studio: &Studio) {
    survives_faults_in(studio, "zero-copy");
}

fn window_survives_faults_in_peer_mode(studio: &Studio) {
    survives_faults_in(studio, "peer");
}

fn survives_faults_in(studio: &Studio, mode: &str) {
    let mut window = studio.open_endless();
    window.wait_for_samples(1);
    switch_to(&mut window, mode);
    let faults = [
        ("", "worker-crash"),
        ("alt+h", "hang"),
        ("alt+i", "illegal-address"),
        ("alt+m", "misaligned-address"),
    ];
    for (keys, kind) in faults {
        window.wait_for_samples(shown_samples(&window.status) + 1);
        survive(&mut window, |window| match keys {
            "" => signal(window.worker(), Signal::SIGKILL),
            keys => window.press(keys),
        });
        assert_eq!(window.status["faults"][fault_count(&window.status) - 1]["kind"], kind);
        assert_eq!(window.status["mode"], mode);
        eprintln!("{mode} has survived {kind}");
    }
    window.screenshot(&format!("faults-{mode}"));
    window.quit();
}

fn window_leaves_a_mode_that_cannot_work_for_device(studio: &Studio) {
    let mut window = studio.open("--size=160x120 --spp=4 --output-buffer=gl-interop");
    window.wait_until_finished(4);
    assert_eq!(window.status["mode"], "device");
    assert!(window.status["obstacles"]["gl-interop"].is_string());
    assert!(window.status["notice"].as_str().is_some_and(|text| text.contains("needs a CUDA card")));
    window.quit();
}

fn window_looks_the_same_without_opengl(studio: &Studio) {
    let [(with, picture), (without, same_picture)] =
        [None, Some(("CANDELA_DRAW_WITHOUT_GL", "1"))].map(|variable| {
            let mut command = studio.command(&studio.window_arguments("--size=160x120 --spp=4"));
            command.envs(variable);
            let mut window = Window::open(command);
            window.wait_until_finished(4);
            let shots = (window.screenshot(&format!("gl-{}", variable.is_none())), window.picture("either"));
            window.quit();
            shots
        });
    assert!(picture == same_picture);
    // The status bar has timings.
    let differing = with.iter().zip(without.iter()).filter(|(a, b)| a.abs_diff(**b) > 4).count();
    assert!(differing < with.len() / 300, "{differing} channels differ");
}

fn window_benchmark_times_what_works_and_explains_the_rest(studio: &Studio) {
    let mut command = studio.command(&studio.window_arguments("--size=64x48 --benchmark-present"));
    let display = Display::take();
    let report = Finished::from(display.confine(&mut command).output().unwrap()).exits(0).json();
    let modes = &report["modes"];
    assert!(modes[0]["paused_ms"]["median"].is_f64() && modes[0]["busy_ms"]["median"].is_f64(), "{report}");
    assert!(
        (1..4).all(|index| modes[index]["mode"] == MODES[index] && modes[index]["unavailable"].is_string())
    );
}

fn window_benchmark_times_moves_and_edits(studio: &Studio) {
    let mut command = studio.command(&studio.window_arguments("--size=64x48 --benchmark-latency"));
    let display = Display::take();
    let report = Finished::from(display.confine(&mut command).output().unwrap()).exits(0).json();
    for input in ["camera", "material", "lamp", "move", "hide"] {
        let p95 = |key: &str| report[input][key]["p95"].as_f64().unwrap();
        assert!(p95("without_swaps_ms") <= p95("with_swaps_ms"), "{report}");
    }
    assert!(report["rebuilt_bvh"] == false && report["denoiser_ms"]["median"].is_f64(), "{report}");
}
