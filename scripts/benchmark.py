#!/usr/bin/env python3
"""Measures the figures in docs/performance.md, other than the race with Mitsuba.

SCENES holds the folders `sponza`, `white-room`, `staircase` and `dragon`, each with an OBJ and a `scene.json` that
gives its camera, and `environments/noon_grass_1k.hdr`. The part `agreement` takes every such folder, and needs
numpy and mitsuba.
"""

import argparse
import json
import os
import statistics
import tempfile
import time
from array import array
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from subprocess import PIPE, Popen
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

Report = dict[str, Any]
# The path tracer alone, with no pass for guides.
PLAIN = "--denoise=off"


@dataclass
class Bench:
    candela: str
    device: str
    scenes: Path
    scratch: Path

    def scene(self, name: str) -> list[str]:
        """The file, its camera and its light."""
        about = json.loads((self.scenes / name / "scene.json").read_text())
        camera = about["camera"]
        flags = [f"--{key}={','.join(map(str, camera[key]))}" for key in ("eye", "target", "up")]
        sky = "none" if about["emissive_triangles"] else self.scenes / "environments/noon_grass_1k.hdr"
        return [str(self.scenes / name / about["obj"]), *flags, f"--fov={camera['fov_y_degrees']}", f"--env={sky}"]

    def render(self, *arguments: str, variables: dict[str, str] | None = None) -> Report:
        image = str(self.scratch / "image.jpg")
        return self.run("render", "-o", image, *arguments, f"--device={self.device}", variables=variables)

    def radiance(self, name: str, *flags: str) -> "NDArray[np.float64]":
        import mitsuba
        import numpy as np

        mi: Any = mitsuba
        mi.set_variant("scalar_rgb")
        path = str(self.scratch / "image.exr")
        self.render(*self.scene(name), "-o", path, *flags)
        return np.array(mi.Bitmap(path), np.float64)

    def run(self, *arguments: str, variables: dict[str, str] | None = None) -> Report:
        """The JSON report, with `wall_seconds` and the peak of `host_bytes` in the program and its worker."""
        command = [self.candela, *arguments, "--json"]
        start, peak = time.perf_counter(), 0
        log, environment = self.scratch / "log", os.environ | (variables or {})
        with log.open("w") as errors, Popen(command, stdout=PIPE, stderr=errors, env=environment) as process:
            while process.poll() is None:
                peak = max(peak, resident_bytes(process.pid))
                time.sleep(0.01)
            if process.returncode != 0:
                raise SystemExit(f"{command} failed:\n{log.read_text()}")
            report: Report = json.loads(process.communicate()[0])
        return report | {"wall_seconds": time.perf_counter() - start, "host_bytes": peak}


def resident_bytes(pid: int) -> int:
    """Of a process and its children. Memory that they share counts in each that has touched it."""
    total = 0
    for stat in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError):
            fields = stat.read_text().rpartition(")")[2].split()
            if str(pid) in (stat.parent.name, fields[1]):
                total += int(fields[21]) * os.sysconf("SC_PAGESIZE")
    return total


def speed(report: Report) -> float:
    return float(report["paths"] / report["render_seconds"] / 1e6)


def materials(bench: Bench) -> None:
    for name in ("sponza", "white-room"):
        real, clay = (speed(bench.render(*bench.scene(name), "--spp=128", PLAIN, *more)) for more in ([], ["--clay"]))
        print(f"{name}: {real:.1f} Mpaths/s with materials, {clay:.1f} in clay: {real / clay:.0%}")


def builders(bench: Bench) -> None:
    for name in ("dragon", "sponza", "white-room"):
        for builder in ("quality", "fast"):
            report = bench.render(*bench.scene(name), "--spp=256", PLAIN, "--clay", f"--bvh={builder}")
            triangles, tree = report["triangles"], report["bvh"]
            print(
                f"{name}, {builder}: {tree['seconds'] * 1e9 / triangles:.1f} ms per million triangles, "
                f"{speed(report):.1f} Mpaths/s, {report['rays'] / report['render_seconds'] / 1e9:.2f} Grays/s"
            )


def read_dragon(bench: Bench) -> tuple[list[list[str]], list[list[int]]]:
    lines = [line.split() for line in Path(bench.scene("dragon")[0]).read_text().splitlines()]
    faces = [[int(word) for word in line[1:]] for line in lines if line[:1] == ["f"]]
    return [line[1:4] for line in lines if line[:1] == ["v"]], faces


def loading(bench: Bench) -> None:
    vertices, faces = read_dragon(bench)
    larger = bench.scratch / "ten-dragons.obj"
    relative_faces = "".join(f"f {' '.join(str(index - len(vertices) - 1) for index in face)}\n" for face in faces)
    with larger.open("w") as file:
        for copy in range(10):
            file.writelines(f"v {x} {y} {float(z) + 0.12 * copy:.6f}\n" for x, y, z in vertices)
            file.write(relative_faces)
    for path in (bench.scene("dragon")[0], str(larger)):
        for report in (bench.render(path, "--spp=1") for _ in range(3)):
            print(
                f"{report['triangles']} triangles: loaded in {report['load_seconds']:.2f} s, first frame at "
                f"{report['first_frame_seconds']:.2f} s, saved at {report['wall_seconds']:.2f} s, "
                f"{report['host_bytes'] / 1e6:.0f} MB of host memory"
            )


def write_thousand_dragons(bench: Bench) -> Path:
    vertices, faces = read_dragon(bench)
    points = array("f", (float(word) for vertex in vertices for word in vertex))
    indices = array("I", (index - 1 for face in faces for index in face))
    (bench.scratch / "dragon.bin").write_bytes(points.tobytes() + indices.tobytes())
    bounds = {"min": [min(points[axis::3]) for axis in range(3)], "max": [max(points[axis::3]) for axis in range(3)]}
    document = {
        "asset": {"version": "2.0"},
        "buffers": [{"uri": "dragon.bin", "byteLength": 4 * (len(points) + len(indices))}],
        "bufferViews": [
            {"buffer": 0, "byteLength": 4 * len(points)},
            {"buffer": 0, "byteOffset": 4 * len(points), "byteLength": 4 * len(indices)},
        ],
        "accessors": [
            {"bufferView": 0, "componentType": 5126, "count": len(vertices), "type": "VEC3"} | bounds,
            {"bufferView": 1, "componentType": 5125, "count": len(indices), "type": "SCALAR"},
        ],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "indices": 1}]}],
        "nodes": [{"mesh": 0, "translation": [0.25 * (n % 25), 0, 0.15 * (n // 25)]} for n in range(1000)],
        "scenes": [{"nodes": list(range(1000))}],
    }
    path = bench.scratch / "thousand-dragons.gltf"
    path.write_text(json.dumps(document))
    return path


def memory(bench: Bench) -> None:
    def device_bytes(*arguments: str) -> int:
        return int(bench.render(*arguments)["device_memory_bytes"])

    # Against one triangle, so that what does not depend on the scene drops out.
    one_triangle = bench.scratch / "triangle.obj"
    one_triangle.write_text("v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
    small = ["--size=64x64", "--spp=8", "--env=none", "--bvh=quality"]
    fixed = device_bytes(str(one_triangle), *small)
    for name in ("dragon", "sponza", "white-room"):
        report = bench.render(*bench.scene(name), *small, "--clay")
        print(f"{name}: {(report['device_memory_bytes'] - fixed) / report['triangles']:.0f} bytes per triangle")
    print(f"1,000 dragons: {(device_bytes(str(write_thousand_dragons(bench)), *small) - fixed) / 1e6:.0f} MB")
    print(f"Sponza at 7680x4320: {device_bytes(*bench.scene('sponza'), '--size=7680x4320', '--spp=8') / 1e6:.0f} MB")


def recovery(bench: Bench) -> None:
    sponza = bench.scene("sponza")
    for kind in ("illegal-address", "misaligned-address", "hang"):
        [fault] = bench.render(*sponza, "--spp=96", f"--inject={kind}@64")["faults"]
        print(f"{kind}: the next frame came {fault['recovery_seconds']:.2f} s after it was found")
    choices = [{}, {"CANDELA_NO_SNAPSHOTS": "1"}]
    runs = [
        [speed(bench.render(*sponza, "--spp=512", PLAIN, variables=choice)) for choice in choices] for _ in range(2)
    ]
    ready, unready = map(statistics.mean, zip(*runs, strict=True))
    print(f"{ready:.1f} Mpaths/s with snapshots and {unready:.1f} without: they cost {1 - ready / unready:.1%}")


def checkpoints(bench: Bench) -> None:
    """At one a second, since the default interval would need hours to show a difference."""
    path = bench.scratch / "checkpoint"
    plain = bench.render(*bench.scene("sponza"), "--spp=1024")
    kept = bench.render(*bench.scene("sponza"), "--spp=1024", f"--checkpoint={path}", "--checkpoint-every=1")
    for key in ("render_seconds", "wall_seconds"):
        print(f"{key}: {plain[key]:.2f} without and {kept[key]:.2f} with a checkpoint every second")
    print(f"The file has {path.stat().st_size / 1e6:.0f} MB")


def tasks(bench: Bench) -> None:
    """A farm's tasks take the first card, whatever --device says."""
    folder = str(bench.scratch / "farm")
    bench.run("farm", *bench.scene("sponza"), "--engine=slurm", f"--folder={folder}", "--spp=64", "--parts=4")
    for number in range(4):
        report = bench.run("task", folder, "render", str(number))
        print(f"A render task took {report['wall_seconds'] - report['render_seconds']:.2f} s beside its samples")
    parts = sorted(map(str, Path(folder).glob("parts/*.exr")))
    for count in (1, 4):
        report = bench.run("merge", "-o", str(bench.scratch / "image.png"), *parts[:count])
        print(f"Merging {count} into a denoised PNG took {report['wall_seconds']:.2f} s")


def merging(bench: Bench) -> None:
    parts = [str(bench.scratch / f"{number}.exr") for number in range(64)]
    for number, part in enumerate(parts):
        bench.render(*bench.scene("sponza"), "--size=960x540", f"--samples={number}..{number + 1}", "-o", part)
    for count in (4, 64):
        report = bench.run("merge", "-o", str(bench.scratch / "image.exr"), *parts[:count])
        print(f"{count} parts: {report['host_bytes'] / 1e6:.0f} MB, {report['wall_seconds']:.2f} s")


def poster(bench: Bench) -> None:
    report = bench.render(bench.scene("dragon")[0], "--size=16384x16384", "--spp=16")
    print(
        f"16384x16384: {report['device_memory_bytes'] / 1e6:.0f} MB on the device, {report['host_bytes'] / 1e9:.0f} GB "
        f"on the host, {report['render_seconds']:.1f} s of rendering, {report['wall_seconds']:.0f} s in all"
    )


def relative_error(pixels: "NDArray[np.float64]", truth: "NDArray[np.float64]") -> float:
    return float(((pixels - truth) ** 2 / (truth**2 + 0.01)).mean())


def agreement(bench: Bench) -> None:
    """With its own materials, a scene must differ less between the device and the CPU than between two seeds."""
    flags, differing = ["--size=320x180", "--spp=16", PLAIN], []
    for name in sorted(path.parent.name for path in bench.scenes.glob("*/scene.json")):
        own, reseeded = (bench.radiance(name, *flags, f"--seed={seed}") for seed in (1, 2))
        cpu = replace(bench, device="cpu").radiance(name, *flags, "--seed=1")
        share, brightness = relative_error(cpu, own) / relative_error(reseeded, own), cpu.mean() / own.mean()
        print(f"{name}: the CPU differs by {share:.1%} of the noise, and is {brightness:.4f} times as bright")
        if not (share < 1 and abs(brightness - 1) < 0.01):
            differing.append(name)
    if differing:
        raise SystemExit(f"the two devices disagree on {', '.join(differing)}")


def main() -> None:
    timings = (materials, builders, loading, memory, recovery, checkpoints, tasks, merging, poster)
    parts: dict[str, Callable[[Bench], None]] = {part.__name__: part for part in (*timings, agreement)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("candela", help="the binary")
    parser.add_argument("scenes", type=Path)
    parser.add_argument("--only", nargs="+", choices=parts, default=list(parts))
    parser.add_argument("--device", default="cuda")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for name in arguments.only:
            print(f"# {name}", flush=True)
            parts[name](Bench(arguments.candela, arguments.device, arguments.scenes, Path(scratch)))


if __name__ == "__main__":
    main()
