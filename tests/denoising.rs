//! Which denoiser a render takes, and what happens when one fails.

use crate::support::{Finished, Studio, Test, tests};

/// For a place that has a neural denoiser.
pub const NETWORK_TESTS: &[Test] = tests![the_default_is_a_network_and_outlasts_a_fault_bit_for_bit];

pub const CPU_TESTS: &[Test] = tests![a_missing_denoiser_is_refused_by_name_and_passed_over_by_auto];

pub const TESTS_WITH_A_COMPILER: &[Test] = tests![the_image_outlives_a_denoiser_that_fails_or_crashes];

pub const OIDN_FOLDER: &str = "CANDELA_OIDN";

impl Studio {
    /// Puts a library in OIDN's place that reports this error, unless it is empty, and does that in place of denoising.
    pub fn install_broken_oidn(&self, error: &str, execute: &str) {
        let idle = "NewDevice NewCUDADevice CommitDevice ReleaseDevice NewFilter SetSharedFilterImage SetFilterBool \
                    SetFilterInt SetFilterFloat SetFilterProgressMonitorFunction CommitFilter ReleaseFilter";
        let idle =
            String::from_iter(idle.split(' ').map(|name| format!("void* oidn{name}() {{ return 0; }}\n")));
        let failing = format!(
            "void oidnExecuteFilter() {{ {execute} }}\n\
             int oidnGetDeviceError(void*, const char** text) {{ *text = \"{error}\"; return **text ? 5 : 0; }}"
        );
        std::fs::create_dir_all(self.path("home")).unwrap();
        self.build_library("home/libOpenImageDenoise.so.2", &(failing + &idle));
    }
}

fn assert_denoiser(finished: &Finished, name: &str) {
    let json = finished.json();
    assert_eq!(
        (json["denoiser"].as_str(), json["denoise_seconds"] != 0.0),
        (Some(name), name != "off"),
        "{json}"
    );
}

fn a_missing_denoiser_is_refused_by_name_and_passed_over_by_auto(studio: &Studio) {
    studio.render("--denoise=oidn").exits(1).says("Open Image Denoise 2 is not installed");
    if !candela_device::is_optix_installed() {
        studio.render("--denoise=optix").exits(1).says("needs an NVIDIA card");
    }
    assert_denoiser(&studio.render("").exits(0), "off");
    let finished = studio.render("--denoise=auto").exits(0);
    assert_denoiser(&finished, "builtin");
    assert_eq!(finished.json()["warnings"], serde_json::json!([]));
    assert!(studio.take_image().has_the_bits_of(&studio.render_image("--denoise=builtin")));
}

fn the_default_is_a_network_and_outlasts_a_fault_bit_for_bit(studio: &Studio) {
    let (flags, name) =
        ("--size=128x96 --filter=box --spp=2", if studio.has_oidn { "oidn" } else { "optix" });
    let finished = studio.render(&format!("{flags} --denoise={name}")).exits(0);
    assert_denoiser(&finished, name);
    assert_eq!(finished.json()["warnings"], serde_json::json!([]));
    let (clean, truth) = (studio.take_image(), studio.render_image(&format!("{flags} --spp=512 --seed=1")));
    let errors = [truth.distance_to(&clean), truth.distance_to(&studio.render_image(flags))];
    assert!(2.0 * errors[0] < errors[1], "{errors:?}");

    let auto = studio.render(&format!("{flags} --denoise=auto --inject=illegal-address")).exits(0).json();
    // With an OIDN that runs only on the CPU, a card takes OptiX.
    assert!(auto["denoiser"] == name || studio.device == "cuda" && auto["denoiser"] == "optix", "{auto}");
    assert_eq!(studio.take_image().has_the_bits_of(&clean), auto["denoiser"] == name);
}

fn the_image_outlives_a_denoiser_that_fails_or_crashes(studio: &Studio) {
    let by_the_builtin = studio.render_image("--denoise=builtin");
    for (error, execute, denoiser, cause) in [
        ("unsupported hardware", "", "oidn", "unsupported hardware"),
        ("", "abort();", "auto", "SIGABRT"),
        ("", "", "auto", "in a test picture"),
    ] {
        studio.install_broken_oidn(error, execute);
        let finished = studio.render(&format!("--denoise={denoiser}")).exits(0);
        assert_denoiser(
            &finished.says(cause).says("image.exr is denoised by the built-in filter"),
            "builtin",
        );
        assert!(studio.take_image().has_the_bits_of(&by_the_builtin));
    }
    studio.write("home/libOpenImageDenoise.so.2", "cut short");
    assert_denoiser(&studio.render("--denoise=auto").exits(0).says("does not load"), "builtin");
}
