//! The window's denoiser.

use super::assert_looks_the_same;
use super::driver::fault_count;
use crate::support::{Studio, Test, tests};

/// For a place that has a neural denoiser.
pub const NETWORK_TESTS: &[Test] = tests![window_shows_what_it_saves_and_what_render_does];

pub const TESTS_WITH_A_COMPILER: &[Test] = tests![window_outlives_a_denoiser_that_fails_or_crashes];

const SMALL: &str = "--size=160x120 --spp=8";

fn window_shows_what_it_saves_and_what_render_does(studio: &Studio) {
    let mut window = studio.open(SMALL);
    window.wait_until_finished(8);
    assert!(window.status["denoiser"] == "oidn" || window.status["denoiser"] == "optix", "{}", window.status);
    let shown = window.picture("denoised");
    window.enter_path("ctrl+shift+e", &studio.path("saved.png"));
    window.wait_for("the image", |status| {
        status["notice"].as_str().is_some_and(|text| text.contains("saved.png"))
    });
    window.quit();
    assert_looks_the_same(&shown, &image::open(studio.path("saved.png")).unwrap().into_rgb8());
    assert_looks_the_same(&shown, &studio.render_png(&studio.window_arguments(SMALL)));
    assert!(shown != studio.render_png(&studio.window_arguments(&format!("{SMALL} --denoise=builtin"))));
}

fn window_outlives_a_denoiser_that_fails_or_crashes(studio: &Studio) {
    let by_the_builtin = studio.render_png(&studio.window_arguments(SMALL));
    for (error, execute, faults) in [("unsupported hardware", "", 0), ("", "abort();", 2)] {
        studio.install_broken_oidn(error, execute);
        let mut window = studio.open(SMALL);
        window.wait_until_finished(8);
        assert_eq!(
            (fault_count(&window.status), window.status["denoiser"].as_str()),
            (faults, Some("builtin"))
        );
        assert!(window.status["notice"].as_str().is_some_and(|text| text.contains("Open Image Denoise")));
        window.press("Escape");
        window.wait_for("the panel to close", |status| status["failure_panel"] == false);
        assert_looks_the_same(&window.picture("stand-in"), &by_the_builtin);
        window.quit();
    }
}
