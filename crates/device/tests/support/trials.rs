//! Lists each test once for the CPU and once for a card. Without a card, the second is ignored.

use std::process::ExitCode;

use candela_device::{DeviceId, cuda_device_count};
use libtest_mimic::{Arguments, Trial};

pub fn run_on_each_device<T: Copy + Send + 'static>(tests: &[(&str, T)], run: fn(T, DeviceId)) -> ExitCode {
    let has_card = cuda_device_count().is_ok_and(|count| count > 0);
    let trials = [("cpu", DeviceId::Cpu), ("cuda", DeviceId::Cuda(0))].into_iter().flat_map(|(place, id)| {
        tests.iter().map(move |&(name, test)| {
            let trial = Trial::test(format!("{place}::{name}"), move || {
                run(test, id);
                Ok(())
            });
            trial.with_ignored_flag(id != DeviceId::Cpu && !has_card)
        })
    });
    libtest_mimic::run(&Arguments::from_args(), trials.collect()).exit_code()
}
