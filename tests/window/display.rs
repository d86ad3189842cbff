//! An X server to open windows on, and the tools that press keys and take screenshots there.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::sync::{Mutex, MutexGuard, PoisonError};

use image::{Rgb, RgbImage};
use nix::sys::signal::Signal;

use crate::support::signal;

/// Names a display to use instead of a new Xvfb, such as one whose OpenGL runs on the card.
pub const GIVEN_DISPLAY: &str = "CANDELA_TEST_DISPLAY";

/// A display has one keyboard focus and one pointer.
static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());

pub struct Display {
    pub name: String,
    server: Option<Child>,
    _turn: MutexGuard<'static, ()>,
}

impl Display {
    pub fn take() -> Self {
        let _turn = ONE_AT_A_TIME.lock().unwrap_or_else(PoisonError::into_inner);
        if let Ok(name) = std::env::var(GIVEN_DISPLAY) {
            return Self { name, server: None, _turn };
        }
        let mut server = Command::new("Xvfb")
            .args(["-displayfd", "1", "-screen", "0", "1280x720x24", "-nolisten", "tcp", "-noreset"])
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .expect("Xvfb is installed");
        let mut number = String::new();
        BufReader::new(server.stdout.take().unwrap()).read_line(&mut number).unwrap();
        let display = Self { name: format!(":{}", number.trim()), server: Some(server), _turn };
        assert!(!number.is_empty(), "Xvfb did not start");
        display
    }

    /// Keeps a program on this display, and away from the desktop of whoever runs the tests.
    pub fn confine<'a>(&self, command: &'a mut Command) -> &'a mut Command {
        command.env("DISPLAY", &self.name).env_remove("WAYLAND_DISPLAY");
        command.env("DBUS_SESSION_BUS_ADDRESS", "disabled:").env("WINIT_X11_SCALE_FACTOR", "1")
    }

    pub fn run(&self, tool: &str, arguments: &[&str]) -> Vec<u8> {
        let output = self.confine(&mut Command::new(tool)).args(arguments).output();
        let output = output.unwrap_or_else(|error| panic!("{tool} does not run: {error}"));
        assert!(output.status.success(), "{tool} {arguments:?}: {}", String::from_utf8_lossy(&output.stderr));
        output.stdout
    }

    pub fn screenshot(&self, window: &str) -> RgbImage {
        let dump = self.run("xwd", &["-silent", "-nobdrs", "-id", window]);
        // The header is the big-endian words of XWDFile.h, and the pixels end the file.
        let (words, _) = dump.as_chunks::<4>();
        let [width, height, byte_order, bits_per_pixel, bytes_per_line] =
            [4, 5, 7, 11, 12].map(|index| u32::from_be_bytes(words[index]));
        assert_eq!(byte_order, 0, "the server is little-endian");
        let pixels = &dump[dump.len() - (height * bytes_per_line) as usize..];
        RgbImage::from_fn(width, height, |x, y| {
            let blue = (y * bytes_per_line + x * bits_per_pixel / 8) as usize;
            Rgb([pixels[blue + 2], pixels[blue + 1], pixels[blue]])
        })
    }
}

impl Drop for Display {
    fn drop(&mut self) {
        if let Some(server) = &mut self.server {
            // Asked politely, it removes its socket.
            signal(server.id() as i32, Signal::SIGTERM);
            server.wait().unwrap();
        }
    }
}
