//! End-to-end tests of the `candela` program and library.
//!
//! A test that needs a device is listed as `cpu::NAME` and as `cuda::NAME`, and some as `optix::NAME` too. With no
//! card, all but the first are ignored.
//! This binary can be copied to another machine: it finds the program through `CANDELA_BINARY`, or else in or
//! above its own folder.
#![allow(clippy::unwrap_used)]

mod accelerators;
mod bad_input;
mod compositing;
mod debugging;
mod denoising;
mod farms;
mod first_picture;
mod formats;
mod library;
mod materials;
mod mishaps;
mod paging;
mod pictures;
mod recovery;
mod rendering;
mod reports;
mod shots;
mod splitting;
mod stored_formats;
mod support;
mod window;

use libtest_mimic::{Arguments, Trial};
use support::{Studio, Test, has_card};

fn main() {
    candela::serve_as_worker_if_asked();
    let on_both = [
        rendering::TESTS,
        recovery::TESTS,
        debugging::TESTS,
        reports::TESTS,
        compositing::TESTS,
        pictures::TESTS,
        paging::TESTS,
        splitting::TESTS,
        library::TESTS,
        materials::TESTS,
    ]
    .concat();
    let on_cpu = [
        rendering::CPU_TESTS,
        accelerators::CPU_TESTS,
        bad_input::CPU_TESTS,
        reports::CPU_TESTS,
        first_picture::CPU_TESTS,
        compositing::CPU_TESTS,
        formats::CPU_TESTS,
        pictures::CPU_TESTS,
        denoising::CPU_TESTS,
        splitting::CPU_TESTS,
        stored_formats::CPU_TESTS,
        farms::CPU_TESTS,
        shots::CPU_TESTS,
        mishaps::CPU_TESTS,
        recovery::CPU_TESTS,
        library::CPU_TESTS,
        materials::CPU_TESTS,
    ]
    .concat();
    let mut trials: Vec<_> = on_both.iter().chain(&on_cpu).map(|&test| trial("cpu", test, true)).collect();
    trials.extend(on_both.iter().map(|&test| trial("cuda", test, has_card())));
    let has_optix = has_card() && candela_device::is_optix_installed();
    let with_optix = [rendering::TESTS, recovery::TESTS, debugging::TESTS, reports::TESTS].concat();
    trials.extend(
        with_optix.iter().chain(accelerators::OPTIX_TESTS).map(|&test| trial("optix", test, has_optix)),
    );
    let has_source = debugging::kernel_source().is_some();
    let has_nvrtc = std::env::var_os("CANDELA_NVRTC").is_some();
    trials.push(trial("cpu", debugging::RELOAD_TEST, has_source));
    trials.push(trial("cuda", debugging::RELOAD_TEST, has_source && has_nvrtc && has_card()));
    trials.push(trial("optix", debugging::RELOAD_TEST, has_source && has_nvrtc && has_optix));
    let has_oidn = std::env::var_os(denoising::OIDN_FOLDER).is_some();
    for (place, can_run) in
        [("cpu::oidn", has_oidn), ("cuda::oidn", has_oidn && has_card()), ("cuda", has_optix)]
    {
        let tests = denoising::NETWORK_TESTS.iter().chain(window::denoising::NETWORK_TESTS);
        trials.extend(tests.map(|&test| trial(place, test, can_run)));
    }
    let with_a_compiler = [
        mishaps::TESTS_WITH_A_COMPILER,
        denoising::TESTS_WITH_A_COMPILER,
        window::denoising::TESTS_WITH_A_COMPILER,
    ];
    let has_compiler = mishaps::has_compiler();
    trials.extend(with_a_compiler.concat().into_iter().map(|test| trial("cpu", test, has_compiler)));
    trials.extend(window::trials(has_optix));
    libtest_mimic::run(&Arguments::from_args(), trials).exit();
}

fn trial(place: &'static str, (name, test): Test, can_run: bool) -> Trial {
    let run = move || {
        test(&Studio::new(place));
        Ok(())
    };
    Trial::test(format!("{place}::{name}"), run).with_ignored_flag(!can_run)
}
