//! Real faults, as the window shows them.

use image::Rgb;
use nix::sys::signal::Signal;

use super::driver::{Window, fault_count, shown_samples};
use super::{RED, share_of_colour};
use crate::support::{Studio, Test, signal, tests};

pub const TESTS: &[Test] = tests![
    window_shows_the_panel_after_a_crash_and_goes_on,
    window_keeps_the_last_frame_when_a_fault_repeats,
    window_paints_the_bad_pixel_under_validation,
];

pub const OPTIX_TESTS: &[Test] = tests![window_switches_the_accelerator_and_keeps_its_samples];

/// Causes a fault in a running render, and waits until a new worker has brought that render further.
pub fn survive(window: &mut Window, cause: impl FnOnce(&Window)) {
    let (before, worker) = (window.status.clone(), window.worker());
    cause(window);
    window.wait_for("the fault", |status| fault_count(status) > fault_count(&before));
    assert_eq!(window.status["failure_panel"], true);
    assert!(shown_samples(&window.status) > 0, "the last good frame is gone");
    let samples = shown_samples(&window.status).max(shown_samples(&before));
    window.wait_for("a new worker's samples", |status| {
        status["worker"].as_i64().is_some_and(|new| new != i64::from(worker))
            && shown_samples(status) > samples
    });
    assert_eq!(window.status["generation"], before["generation"]);
}

fn close_panel(window: &mut Window) {
    window.press("Escape");
    window.wait_for("the panel to close", |status| status["failure_panel"] == false);
}

fn window_shows_the_panel_after_a_crash_and_goes_on(studio: &Studio) {
    let mut window = studio.open_endless();
    window.wait_for_samples(8);
    let before = window.screenshot("before-crash");
    survive(&mut window, |window| signal(window.worker(), Signal::SIGKILL));
    assert_eq!(window.status["faults"][0]["kind"], "worker-crash");
    window.wait_for("the note of the recovery", |status| status["widgets"]["Details"].is_array());
    window.click("Details");
    window.wait_for("the whole panel", |status| status["widgets"]["Copy as text"].is_array());
    // The panel's title bar lies across the window's top right corner.
    let after = window.screenshot("crash");
    let row = (60..300).map(|inset| after.width() - inset);
    assert!(row.filter(|&x| after.get_pixel(x, 70) != before.get_pixel(x, 70)).count() > 220);
    window.quit();
}

fn window_keeps_the_last_frame_when_a_fault_repeats(studio: &Studio) {
    let mut window = studio.open("--size=160x120 --spp=16 --inject=illegal-address@8 --inject-count=always");
    window.wait_for("the stop", |status| status["activity"] == "stopped" && status["failure_panel"] == true);
    assert_eq!(window.status["faults"][0]["kind"], "illegal-address");
    window.screenshot("stopped");
    close_panel(&mut window);
    assert!((1..=8).contains(&shown_samples(&window.status)));
    assert!(share_of_colour(&window.picture("last-good-frame"), RED) > 0.02);

    window.press("Left");
    window.enter_path("ctrl+shift+e", &studio.path("kept.png"));
    window.wait_for("the image to be saved", |status| {
        status["notice"].as_str().is_some_and(|text| text.contains("kept.png"))
    });
    assert!(share_of_colour(&image::open(studio.path("kept.png")).unwrap().into_rgb8(), RED) > 0.02);

    let faults = fault_count(&window.status);
    window.press("ctrl+r");
    window.wait_for("the retry to fail too", |status| {
        fault_count(status) > faults && status["activity"] == "stopped"
    });
    window.quit();
}

fn window_paints_the_bad_pixel_under_validation(studio: &Studio) {
    let mut window = studio.open("--size=160x120 --spp=8 --validate --inject=bad-index@2");
    window.wait_until_finished(8);
    let fault = window.status["faults"][0].clone();
    assert_eq!(fault["kind"], "bad-index");
    window.screenshot("bad-index");
    close_panel(&mut window);
    let [x, y]: [u32; 2] = serde_json::from_value(fault["exception"]["pixel"].clone()).unwrap();
    let picture = window.picture("bad-colour");
    let painted = picture.enumerate_pixels().filter(|(.., pixel)| **pixel == Rgb([255, 0, 255]));
    assert_eq!(Vec::from_iter(painted.map(|(x, y, _)| [x, y])), [[x, y]]);
    window.quit();
}

fn window_switches_the_accelerator_and_keeps_its_samples(studio: &Studio) {
    let mut window = studio.open_endless();
    window.wait_for_samples(8);
    window.press("F12");
    for (label, accelerator) in [("Software", "software"), ("OptiX", "optix")] {
        let before = window.status.clone();
        window.click(label);
        window.wait_for("the other accelerator", |status| status["accelerator"] == accelerator);
        let samples = shown_samples(&window.status);
        assert!(samples >= shown_samples(&before));
        window.wait_for("its samples", |status| shown_samples(status) > samples);
        assert_eq!((&window.status["generation"], fault_count(&window.status)), (&before["generation"], 0));
    }
    window.screenshot("optix");
    window.quit();
}
