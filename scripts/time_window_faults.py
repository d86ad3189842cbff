#!/usr/bin/env python3
"""Times the window's recovery from illegal and misaligned addresses, in turn. Needs an X display and xdotool."""

import argparse
import json
import queue
import statistics
import subprocess
import threading
import time
from collections.abc import Callable
from typing import Any

Status = dict[str, Any]
PATIENCE_SECONDS = 30
FAULT_KEYS = ("alt+i", "alt+m")
# Guiding's last training, which slows the render, is over by this sample.
TRAINED_SAMPLES = 300
SPEED_SECONDS = (2.0, 2.5)


class Window:
    def __init__(self, command: list[str]) -> None:
        self.process = subprocess.Popen([*command, "--status-lines"], stdout=subprocess.PIPE)
        self.lines: queue.Queue[tuple[float, Status]] = queue.Queue()
        threading.Thread(target=self.listen, daemon=True).start()
        self.time, self.status = self.lines.get(timeout=PATIENCE_SECONDS)

    def listen(self) -> None:
        for line in self.process.stdout or ():
            self.lines.put((time.monotonic(), json.loads(line)))

    def wait_for(self, is_there: Callable[[Status], Any]) -> float:
        """Returns when the window had drawn it."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not is_there(self.status):
            self.time, self.status = self.lines.get(timeout=max(deadline - time.monotonic(), 0))
        return self.time

    def next_frame(self, after: float = 0.0) -> tuple[float, int]:
        self.wait_for(lambda _: self.time >= after)
        shown = self.status["frame"]
        return self.wait_for(lambda now: now["frame"] != shown), self.status["frame"]["samples"]

    def samples_a_second(self, start: float, end: float) -> float:
        (first_time, first), (last_time, last) = self.next_frame(start), self.next_frame(end)
        return (last - first) / (last_time - first_time)

    def recover_from(self, keys: str) -> tuple[float, float, float, float]:
        """The seconds until the panel, a new worker's frame and its first new samples, and the speed from 2 s on."""
        before = self.status
        start = time.monotonic()
        xdotool("key", keys)
        panel = self.wait_for(lambda now: len(now["faults"]) > len(before["faults"]) and now["failure_panel"])
        self.wait_for(lambda now: now["worker"] not in (None, before["worker"]))
        frame, kept = self.next_frame()
        more = self.wait_for(lambda now: now["frame"]["samples"] > kept)
        speed = self.samples_a_second(*(start + seconds for seconds in SPEED_SECONDS))
        return panel - start, frame - start, more - start, speed


def xdotool(*words: str) -> None:
    subprocess.run(["xdotool", *words], check=True)


def time_mode(command: list[str], mode: str, faults: int) -> None:
    window = Window([*command, f"--output-buffer={mode}", "--spp=1048576"])
    try:
        xdotool("windowfocus", "--sync", str(window.status["window"]))
        xdotool("key", "F12")
        window.wait_for(lambda now: now["developer_panel"] and now["frame"])
        window.wait_for(lambda now: now["mode"] == mode or mode in now["obstacles"])
        start = window.wait_for(lambda now: now["frame"] and now["frame"]["samples"] > TRAINED_SAMPLES)
        usual = window.samples_a_second(start, start + 1.5)
        *times, speeds = zip(*(window.recover_from(FAULT_KEYS[n % 2]) for n in range(faults)), strict=True)
    finally:
        window.process.kill()
    print(
        f"{mode}, and at last {window.status['mode']}, at {usual:.0f} samples a second; the median, and then each fault"
    )
    rows = zip(
        ("panel", "frame", "new samples", "share of the speed"),
        (*times, [speed / usual for speed in speeds]),
        strict=True,
    )
    for name, values in rows:
        print(f"  {name:20}{statistics.median(values):.2f}:", *(f"{value:.2f}" for value in values), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--modes", nargs="+", default=["device", "gl-interop", "zero-copy", "peer"])
    parser.add_argument("--faults", type=int, default=20)
    parser.add_argument("command", nargs="+", help="after `--`: the binary, a scene and flags")
    arguments = parser.parse_args()
    for mode in arguments.modes:
        time_mode(arguments.command, mode, arguments.faults)


if __name__ == "__main__":
    main()
