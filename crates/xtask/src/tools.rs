//! Programs that the chores need, installed on first use.

use std::path::PathBuf;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

/// It writes PTX 8.0, which drivers from 525 on compile.
pub const NVRTC_WHEEL: &str = "nvidia-cuda-nvrtc-cu12==12.0.140";

/// The kernels' native build needs GCC.
pub const WINDOWS_TARGET: &str = "x86_64-pc-windows-gnu";

const OIDN_PACKAGE: &str = "openimagedenoise=2.5.1";

const WINDOW_TEST_PACKAGES: &str = "xvfb xdotool x11-apps libgl1 libegl1 libglx-mesa0 libgl1-mesa-dri \
                                    libxkbcommon-x11-0 libxcursor1 libxi6 libx11-xcb1";

pub fn run(command: &mut Command) -> Result<()> {
    let status = command.status().with_context(|| format!("cannot start {command:?}"))?;
    ensure!(status.success(), "{command:?} failed");
    Ok(())
}

pub fn output(command: &mut Command) -> Result<String> {
    let output =
        command.stderr(Stdio::inherit()).output().with_context(|| format!("cannot start {command:?}"))?;
    ensure!(output.status.success(), "{command:?} failed");
    Ok(String::from_utf8(output.stdout)?)
}

pub fn cargo() -> Command {
    Command::new(std::env::var_os("CARGO").unwrap_or("cargo".into()))
}

fn succeeds(program: &str, arguments: &[&str]) -> bool {
    let status = Command::new(program).args(arguments).stdout(Stdio::null()).stderr(Stdio::null()).status();
    status.is_ok_and(|status| status.success())
}

/// The folder that holds NVRTC's libraries.
pub fn pinned_nvrtc() -> Result<PathBuf> {
    let site = std::path::absolute("target/nvrtc")?;
    let libraries = site.join("nvidia/cuda_nvrtc/lib");
    if !libraries.join("libnvrtc.so.12").exists() {
        if !succeeds("python3", &["-m", "pip", "--version"]) {
            install_debian_packages("python3-pip")?;
        }
        let pip = ["-m", "pip", "install", "--quiet", "--upgrade", NVRTC_WHEEL, "--target"];
        run(Command::new("python3").args(pip).arg(&site))?;
    }
    Ok(libraries)
}

/// The folder that holds Intel Open Image Denoise. None on a machine with no micromamba to install it.
pub fn oidn() -> Result<Option<PathBuf>> {
    let prefix = std::path::absolute("target/oidn")?;
    if !prefix.join("lib/libOpenImageDenoise.so.2").exists() {
        if !succeeds("micromamba", &["--version"]) {
            eprintln!("There is no micromamba to install Intel Open Image Denoise.");
            return Ok(None);
        }
        let create = ["create", "--quiet", "--yes", "--channel", "conda-forge", OIDN_PACKAGE, "--prefix"];
        run(Command::new("micromamba").args(create).arg(&prefix))?;
    }
    Ok(Some(prefix.join("lib")))
}

pub fn install_window_test_packages() -> Result<()> {
    if succeeds("apt-get", &["--version"]) {
        return install_debian_packages(WINDOW_TEST_PACKAGES);
    }
    eprintln!("This system has no apt-get. The window tests need its equivalents of: {WINDOW_TEST_PACKAGES}");
    Ok(())
}

pub fn install_windows_target() -> Result<()> {
    install_debian_packages("g++-mingw-w64-x86-64-win32")?;
    run(Command::new("rustup").args(["target", "add", WINDOWS_TARGET]))
}

pub fn install_debian_packages(packages: &str) -> Result<()> {
    let packages: Vec<_> = packages.split_whitespace().collect();
    if succeeds("dpkg", &[&["--status"], &packages[..]].concat()) {
        return Ok(());
    }
    let is_root = Command::new("id").arg("-u").output()?.stdout == b"0\n";
    let apt = || {
        let mut command = Command::new(if is_root { "env" } else { "sudo" });
        command.args(["DEBIAN_FRONTEND=noninteractive", "apt-get", "--quiet", "--yes"]);
        command
    };
    run(apt().arg("update"))?;
    run(apt().args(["install", "--no-install-recommends"]).args(packages))
}
