//! What a render's surroundings do to it: hangups, lost disks, too little memory, and libraries that fail.

use std::fs;
use std::process::Command;

use nix::sys::signal::Signal;

use crate::support::{Finished, Radiance, Running, Studio, Test, signal, tests};

pub const CPU_TESTS: &[Test] = tests![
    a_hangup_saves_the_image_and_under_nohup_does_nothing,
    what_cannot_be_written_at_the_end_is_saved_elsewhere,
    an_image_too_large_for_memory_is_refused_with_the_sizes,
];

/// They build libraries that stand in for other people's.
pub const TESTS_WITH_A_COMPILER: &[Test] =
    tests![a_drivers_errors_get_their_own_advice_and_unknown_ones_their_number,];

pub fn has_compiler() -> bool {
    Command::new("c++").arg("--version").output().is_ok()
}

impl Studio {
    /// The program as the last words of a shell's script.
    fn command_after(&self, script: &str, arguments: &str) -> Command {
        let (inner, mut shell) = (self.command(arguments), Command::new("sh"));
        shell.args(["-c", &format!("{script} \"$@\""), "sh"]).arg(inner.get_program()).args(inner.get_args());
        shell
            .current_dir(self.path(""))
            .envs(inner.get_envs().filter_map(|(name, value)| Some((name, value?))));
        shell
    }

    pub fn build_library(&self, name: &str, functions: &str) {
        self.write("mock.cpp", format!("#include <stdlib.h>\nextern \"C\" {{\n{functions}\n}}\n"));
        let mut compiler = Command::new("c++");
        compiler.current_dir(self.path("")).args(["-shared", "-fPIC", "mock.cpp", "-o", name]);
        Finished::from(compiler.output().unwrap()).exits(0);
    }
}

fn a_hangup_saves_the_image_and_under_nohup_does_nothing(studio: &Studio) {
    let hang_up = |script: &str| {
        let arguments = studio.render_arguments("--spp=1000000 --log-level=trace");
        let mut render = Running::start(studio.command_after(script, &arguments));
        render.wait_for("snapshot at sample");
        signal(-render.id(), Signal::SIGHUP);
        render
    };
    // The tests may themselves run under `nohup`.
    let stopped = hang_up("exec env --default-signal=HUP").finish().exits(130).says("partial image");
    assert!(stopped.faults().is_empty());
    let mut render = hang_up("exec nohup");
    (0..3).for_each(|_| drop(render.wait_for("snapshot at sample")));
    assert!(render.press_ctrl_c().exits(130).faults().is_empty());
}

fn what_cannot_be_written_at_the_end_is_saved_elsewhere(studio: &Studio) {
    fs::create_dir(studio.path("disk")).unwrap();
    // The render waits in its last sample until the watchdog ends that.
    let flags = "-o disk/shot.exr --checkpoint=disk/state --inject=hang@7";
    let mut render = studio.start_render(flags);
    render.wait_for("..7 of rows ");
    fs::remove_dir_all(studio.path("disk")).unwrap();
    let finished =
        render.finish().exits(1).says("cannot write disk/shot.exr").says("cannot write disk/state");
    let place_of = |name: &str| {
        let mut places = finished
            .stderr
            .lines()
            .filter_map(|line| line.split_once("It is saved as ")?.1.strip_suffix(" instead"));
        places.find(|place| place.contains(name)).unwrap().to_owned()
    };
    assert!(Radiance::read(place_of("shot-rescued-").as_ref()).has_the_bits_of(&studio.render_image("")));
    fs::rename(place_of("state-rescued-"), studio.path("state")).unwrap();
    assert_eq!(studio.render("--checkpoint=state").exits(0).json()["resumed_spp"], 8);
}

fn an_image_too_large_for_memory_is_refused_with_the_sizes(studio: &Studio) {
    for flags in ["", "-o image.png --checkpoint=state", "--samples=0..1", "--device=cpu,cpu"] {
        let arguments = studio.render_arguments(&format!("--size=32768x32768 {flags}"));
        let output = studio.command_after("ulimit -v 40000000; exec", &arguments).output().unwrap();
        let refused = Finished::from(output).exits(3).says("a 32768x32768 image needs").says(" is free");
        assert!(!refused.stderr.contains("doctor") && refused.json()["paths"] == 0, "{}", refused.stderr);
        assert!(refused.faults().iter().all(|fault| fault["kind"] == "out-of-memory"));
    }
}

fn a_drivers_errors_get_their_own_advice_and_unknown_ones_their_number(studio: &Studio) {
    studio.build_library(
        "libcuda.so",
        "int cuDriverGetVersion(int* version) { *version = 99000; return 0; }\n\
         int cuInit(unsigned) { return atoi(getenv(\"MOCK_STATUS\")); }\n\
         int cuGetErrorName(int, const char** name) { *name = \"CUDA_ERROR_MOCK\"; return 0; }",
    );
    let run = |code: i32, arguments: &str| {
        let mut command = studio.command(arguments);
        Finished::from(
            command
                .env("LD_LIBRARY_PATH", studio.path(""))
                .env("MOCK_STATUS", code.to_string())
                .output()
                .unwrap(),
        )
    };
    for (code, advice) in
        [(221, "libnvidia-ptxjitcompiler"), (802, "nvidia-fabricmanager"), (804, "cuda-compat")]
    {
        assert_eq!(
            run(code, &studio.render_arguments("--device=cuda")).exits(3).says(advice).faults().len(),
            1
        );
        run(code, &studio.render_arguments("--device=auto")).exits(0).says(advice);
    }
    assert!(run(802, "doctor").exits(3).stdout.contains("nvidia-fabricmanager"));
    for code in [36, 54_321, -7] {
        assert_eq!(run(code, &studio.render_arguments("--device=cuda")).exits(3).faults()[0]["code"], code);
    }
}
