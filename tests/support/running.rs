//! A render that is still going on, followed through its log.

use std::io::{BufRead, BufReader, Read};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};
use std::{fs, thread};

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;

use super::Finished;

/// Only ever reached when a test fails.
const TIMEOUT: Duration = Duration::from_secs(300);

pub struct Running {
    child: Child,
    lines: Receiver<String>,
    stderr: String,
}

impl Running {
    pub fn start(mut command: Command) -> Self {
        let mut child =
            command.process_group(0).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let (sender, lines) = mpsc::channel();
        let stderr = BufReader::new(child.stderr.take().unwrap());
        thread::spawn(move || stderr.lines().map_while(Result::ok).try_for_each(|line| sender.send(line)));
        Self { child, lines, stderr: String::new() }
    }

    pub fn id(&self) -> i32 {
        self.child.id() as i32
    }

    /// Returns what follows the words in the next line that holds them.
    #[track_caller]
    pub fn wait_for(&mut self, words: &str) -> String {
        let deadline = Instant::now() + TIMEOUT;
        while let Ok(line) = self.lines.recv_timeout(deadline.saturating_duration_since(Instant::now())) {
            self.stderr += &format!("{line}\n");
            if let Some((_, rest)) = line.split_once(words) {
                return rest.to_owned();
            }
        }
        panic!("{words:?} never came after:\n{}", self.stderr);
    }

    pub fn next_worker(&mut self) -> i32 {
        self.wait_for("started worker ").parse().unwrap()
    }

    pub fn wait_for_launch(&mut self) {
        self.wait_for(" of rows ");
    }

    /// Signals the whole process group, as a terminal does.
    pub fn press_ctrl_c(self) -> Finished {
        signal(-self.id(), Signal::SIGINT);
        self.finish()
    }

    pub fn finish(mut self) -> Finished {
        let mut stdout = String::new();
        self.child.stdout.take().unwrap().read_to_string(&mut stdout).unwrap();
        let status = self.child.wait().unwrap().code();
        let stderr = self.lines.iter().fold(self.stderr.clone(), |text, line| text + &line + "\n");
        Finished { status, stdout, stderr }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
    }
}

pub fn signal(process: i32, signal: Signal) {
    kill(Pid::from_raw(process), signal).unwrap();
}

/// A zombie is not alive.
pub fn is_alive(process: i32) -> bool {
    fs::read_to_string(format!("/proc/{process}/status")).is_ok_and(|status| !status.contains("(zombie)"))
}

#[track_caller]
pub fn wait_until(what: &str, is_so: impl Fn() -> bool) {
    let started = Instant::now();
    while !is_so() {
        assert!(started.elapsed() < TIMEOUT, "it never happened that {what}");
        thread::sleep(Duration::from_millis(10));
    }
}
