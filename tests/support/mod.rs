//! What the tests share: the program, a folder with a small scene, and ways to read the results.

mod running;

use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::LazyLock;
use std::{env, fs};

pub use running::{Running, is_alive, signal, wait_until};
use serde_json::Value;
use tempfile::TempDir;

pub type Test = (&'static str, fn(&Studio));

/// Lists functions as tests under their own names.
macro_rules! tests {
    ($($test:ident),* $(,)?) => { &[$((stringify!($test), $test)),*] };
}
pub(crate) use tests;

pub const SCENE: &str = "scene.obj";

pub fn candela() -> Command {
    static PROGRAM: LazyLock<PathBuf> = LazyLock::new(|| {
        let this = env::current_exe().unwrap();
        let nearby =
            || this.ancestors().skip(1).take(2).map(|folder| folder.join("candela")).find(|p| p.is_file());
        let named = env::var_os("CANDELA_BINARY").or(env::var_os("CARGO_BIN_EXE_candela"));
        let program = named.map(PathBuf::from).or_else(nearby);
        std::path::absolute(program.expect("set CANDELA_BINARY to the candela program")).unwrap()
    });
    Command::new(&*PROGRAM)
}

pub fn has_card() -> bool {
    static HAS_CARD: LazyLock<bool> =
        LazyLock::new(|| candela_device::cuda_device_count().is_ok_and(|n| n > 0));
    *HAS_CARD
}

/// A device, and a folder that holds `SCENE`: a red pyramid on a grey floor, with no light of its own.
pub struct Studio {
    pub device: &'static str,
    pub accelerator: &'static str,
    pub has_oidn: bool,
    folder: TempDir,
}

impl Studio {
    /// `place` is a device, or `optix`. With `::oidn` after it, the program gets the tests' own copy of that.
    pub fn new(place: &'static str) -> Self {
        let (place, has_oidn) = place.strip_suffix("::oidn").map_or((place, false), |device| (device, true));
        let (device, accelerator) = if place == "optix" { ("cuda", place) } else { (place, "software") };
        let studio = Self { device, accelerator, has_oidn, folder: tempfile::tempdir().unwrap() };
        studio.write("scene.mtl", "newmtl red\nKd 0.8 0.1 0.1\nnewmtl grey\nKd 0.5 0.5 0.5\n");
        studio.write(
            SCENE,
            "mtllib scene.mtl\n\
             v -2 0 -2\nv -2 0 2\nv 2 0 2\nv 2 0 -2\nusemtl grey\nf 1 2 3 4\n\
             v -1 0 -1\nv -1 0 1\nv 1 0 1\nv 1 0 -1\nv 0 2 0\nusemtl red\nf 5 6 9\nf 6 7 9\nf 7 8 9\nf 8 5 9\n",
        );
        studio
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
    }

    /// The program in this folder, with arguments that hold no spaces.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = candela();
        command.current_dir(&self.folder).args(arguments.split_whitespace());
        // Away from the settings, the autosaves and the denoiser of whoever runs the tests.
        for (name, folder) in
            [("CONFIG", ".config"), ("DATA", ".local/share"), ("STATE", ".local/state"), ("CACHE", ".cache")]
        {
            command.env(format!("XDG_{name}_HOME"), self.path("home").join(folder));
        }
        // Mesa complains if its cache's folder has no parent.
        command.env("MESA_SHADER_CACHE_DIR", env::temp_dir());
        if !self.has_oidn {
            command.env(crate::denoising::OIDN_FOLDER, self.path("home"));
        }
        command
    }

    pub fn run(&self, arguments: &str) -> Finished {
        self.command(arguments).output().unwrap().into()
    }

    /// A small render into `image.exr`, unless the flags say otherwise.
    pub fn render_arguments(&self, flags: &str) -> String {
        let Self { device, accelerator, .. } = self;
        let place = format!("--device={device} --accelerator={accelerator}");
        format!("render {SCENE} -o image.exr --json {place} --size=48x36 --spp=8 {flags}")
    }

    pub fn render(&self, flags: &str) -> Finished {
        self.run(&self.render_arguments(flags))
    }

    pub fn start_render(&self, flags: &str) -> Running {
        Running::start(self.command(&self.render_arguments(&format!("--log-level=trace {flags}"))))
    }

    pub fn render_image(&self, flags: &str) -> Radiance {
        self.render(flags).exits(0);
        self.take_image()
    }

    /// Reads `image.exr` and removes it, so that it cannot pass for the next render's.
    pub fn take_image(&self) -> Radiance {
        let image = Radiance::read(&self.path("image.exr"));
        fs::remove_file(self.path("image.exr")).unwrap();
        image
    }
}

pub struct Finished {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl From<Output> for Finished {
    fn from(output: Output) -> Self {
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self { status: output.status.code(), stdout, stderr }
    }
}

impl Finished {
    #[track_caller]
    pub fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, Some(status), "{}{}", self.stdout, self.stderr);
        assert!(!self.stderr.contains("panicked"), "{}", self.stderr);
        self
    }

    #[track_caller]
    pub fn says(self, words: &str) -> Self {
        assert!(self.stderr.contains(words), "{words:?} is not in:\n{}", self.stderr);
        self
    }

    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap()
    }

    pub fn faults(&self) -> Vec<Value> {
        self.json()["faults"].as_array().unwrap().clone()
    }
}

pub struct Radiance {
    pub width: usize,
    pub pixels: Vec<[f32; 3]>,
}

impl Radiance {
    pub fn read(path: &Path) -> Self {
        let image = exr::prelude::read_first_rgba_layer_from_file(
            path,
            |size, _| Self { width: size.width(), pixels: vec![[0.0; 3]; size.area()] },
            |image: &mut Self, at, (r, g, b, _): (f32, f32, f32, f32)| {
                image.pixels[at.y() * image.width + at.x()] = [r, g, b];
            },
        );
        image.unwrap().layer_data.channel_data.pixels
    }

    pub fn at(&self, x: usize, y: usize) -> [f32; 3] {
        self.pixels[y * self.width + x]
    }

    pub fn mean(&self) -> f32 {
        self.pixels.iter().flatten().sum::<f32>() / (3 * self.pixels.len()) as f32
    }

    /// The sum of the squared differences.
    pub fn distance_to(&self, other: &Self) -> f32 {
        self.pixels.iter().flatten().zip(other.pixels.iter().flatten()).map(|(a, b)| (a - b).powi(2)).sum()
    }

    pub fn has_the_bits_of(&self, other: &Self) -> bool {
        let bits =
            |image: &Self| image.pixels.iter().flatten().map(|value| value.to_bits()).collect::<Vec<_>>();
        self.width == other.width && bits(self) == bits(other)
    }
}
