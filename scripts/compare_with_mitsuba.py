#!/usr/bin/env python3
"""Checks that a mirror, glass, a texture, a cloudy body, a subsurface and haze each match Mitsuba 3 within noise.

Both renderers draw each scene with several seeds. The seeds give the noise of every block of pixels, and
the two means must differ by no more than that noise explains. Needs numpy and mitsuba.
"""

import argparse
import math
import subprocess
import sys
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import mitsuba
import numpy as np
from numpy.typing import NDArray

mi: Any = mitsuba
Image = NDArray[np.float64]
Point = tuple[float, float, float]

WIDTH, HEIGHT, BLOCK = 96, 72, 8
SEEDS = 16
# Of the room's box, as the haze takes them.
MIDDLE, DIAGONAL = (0.0, 1.5, 0.5), math.sqrt(6**2 + 3**2 + 5**2)
EYE, TARGET, FOV = (0.4, 1.6, 3.6), (0.0, 0.65, 0.0), 35
LAMP_RADIANCE = (5.0, 4.5, 4.0)
# Limits on Welch's t. For noise alone, its root mean square over the blocks is about 1.04.
MAX_RMS_T, MAX_BLOCK_T, MAX_IMAGE_T = 1.4, 6.5, 4.5
# Texture units filter in fixed point, which shows once the noise is smaller than this.
PRECISION = 0.0005


@dataclass
class Surface:
    mtl: str
    mitsuba: dict[str, Any]
    # Keys of the project's table for this material, and the optical depth of the haze around it.
    keys: str = ""
    haze: float = 0.0


@dataclass
class Part:
    name: str
    triangles: list[list[Point]]
    surface: Surface


def lambert(color: Point) -> Surface:
    diffuse = {"type": "diffuse", "reflectance": {"type": "rgb", "value": color}}
    return Surface("Kd {} {} {}".format(*color), {"bsdf": {"type": "twosided", "bsdf": diffuse}})


def lamp() -> Surface:
    black = lambert((0, 0, 0))
    emitter = {"type": "area", "radiance": {"type": "rgb", "value": LAMP_RADIANCE}}
    return Surface(black.mtl + "\nKe {} {} {}".format(*LAMP_RADIANCE), black.mitsuba | {"emitter": emitter})


def medium(extinction: Point, albedo: Point, anisotropy: float) -> dict[str, Any]:
    shares = [channel / max(extinction) for channel in extinction]
    colors = {"sigma_t": {"type": "rgb", "value": shares}, "albedo": {"type": "rgb", "value": albedo}}
    return {"type": "homogeneous", "scale": max(extinction), "phase": {"type": "hg", "g": anisotropy}} | colors


def filled(keys: str, ior: float, interior: dict[str, Any]) -> Surface:
    bsdf = {"type": "dielectric", "int_ior": ior, "ext_ior": 1.0}
    keys = f'from = "OpenPBR"\nspecular_roughness = 0\nspecular_ior = {ior}\n{keys}'
    return Surface("Kd 1 1 1", {"bsdf": bsdf, "interior": interior}, keys)


def subsurface(color: Point, radii: Point, ior: float) -> Surface:
    """Mitsuba gets the albedo that `scattering_albedo` in the kernels finds for the colour."""
    back = 1 - (1 - (ior - 1) / (4.08567 + 1.00071 * ior)) / ior**2
    s = np.linspace(1, 0, 4096)
    shown = (1 - back) * (1 - s) / (1 + 2.1 * s) / (1 - back * (1 - s) / (1 + 1.15 * s))
    red, green, blue = (float(1 - np.interp(channel, shown, s) ** 2) for channel in color)
    keys = f"subsurface_weight = 1\nsubsurface_color = {list(color)}\nsubsurface_radius_scale = {list(radii)}"
    return filled(keys, ior, medium((1 / radii[0], 1 / radii[1], 1 / radii[2]), (red, green, blue), 0.0))


def subjects(folder: Path) -> dict[str, Surface]:
    # Few texels of strong contrast, so that filtering, sRGB decoding and wrapping all show.
    texture = folder / "texture.png"
    mi.Bitmap(np.random.default_rng(1).integers(0, 256, (5, 7, 3), dtype=np.uint8)).write(str(texture))
    painted = {"type": "diffuse", "reflectance": {"type": "bitmap", "filename": str(texture)}}
    return {
        "mirror": Surface("Kd 1 1 1\nPm 1\nPr 0", {"bsdf": {"type": "conductor", "material": "none"}}),
        "glass": Surface(
            "illum 7\nNi 1.5\nPr 0\nKd 1 1 1", {"bsdf": {"type": "dielectric", "int_ior": 1.5, "ext_ior": 1.0}}
        ),
        "textured": Surface(f"map_Kd {texture.name}", {"bsdf": {"type": "twosided", "bsdf": painted}}),
        "cloudy": filled(
            f"transmission_weight = 1\ntransmission_depth = 1\ntransmission_color = {[math.exp(-t) for t in (2, 3, 4)]}\n"
            "transmission_scatter = [1.9, 2.4, 2.0]\ntransmission_scatter_anisotropy = 0.3",
            1.33,
            medium((2, 3, 4), (0.95, 0.8, 0.5), 0.3),
        ),
        "subsurface": subsurface((0.8, 0.55, 0.3), (0.2, 0.15, 0.1), 1.4),
        "haze": replace(lambert((0.6, 0.6, 0.6)), haze=0.4),
    }


def quad(a: Point, b: Point, c: Point, d: Point) -> list[list[Point]]:
    return [[a, b, c], [a, c, d]]


def faceted_ball(rings: int = 8, radius: float = 0.75) -> list[list[Point]]:
    def at(ring: int, sector: int) -> Point:
        polar, azimuth = math.pi * ring / rings, math.pi * (sector % (2 * rings)) / rings
        across = radius * math.sin(polar) if 0 < ring < rings else 0.0
        return across * math.sin(azimuth), radius * (1.02 + math.cos(polar)), across * math.cos(azimuth)

    cells = [(ring, sector) for ring in range(rings) for sector in range(2 * rings)]
    triangles = [t for r, s in cells for t in quad(at(r, s), at(r + 1, s), at(r + 1, s + 1), at(r, s + 1))]
    return [triangle for triangle in triangles if len(set(triangle)) == 3]


def room(subject: Surface) -> list[Part]:
    return [
        Part("floor", quad((-3, 0, 3), (3, 0, 3), (3, 0, -2), (-3, 0, -2)), lambert((0.7, 0.7, 0.7))),
        Part("back", quad((-3, 0, -2), (3, 0, -2), (3, 3, -2), (-3, 3, -2)), lambert((0.2, 0.4, 0.7))),
        Part("side", quad((-2, 0, 3), (-2, 0, -2), (-2, 3, -2), (-2, 3, 3)), lambert((0.7, 0.2, 0.1))),
        Part("lamp", quad((-1.5, 3, -1), (1.5, 3, -1), (1.5, 3, 2), (-1.5, 3, 2)), lamp()),
        Part("ball", faceted_ball(), subject),
    ]


def obj_text(parts: list[Part]) -> str:
    lines, count = ["mtllib scene.mtl"], 0
    for part in parts:
        lines.append(f"usemtl {part.name}")
        for triangle in part.triangles:
            lines += [f"v {x:.7f} {y:.7f} {z:.7f}\nvt {x + 0.3 * z:.7f} {y - 0.2:.7f}" for x, y, z in triangle]
            lines.append("f " + " ".join(f"{count + corner}/{count + corner}" for corner in (1, 2, 3)))
            count += 3
    return "\n".join(lines) + "\n"


def render_with_candela(parts: list[Part], folder: Path, args: argparse.Namespace) -> Image:
    (folder / "scene.obj").write_text(obj_text(parts))
    (folder / "scene.mtl").write_text("".join(f"newmtl {part.name}\n{part.surface.mtl}\n" for part in parts))
    output = folder / "image.exr"
    subject = parts[-1]
    (folder / "scene.candela").write_text(
        f'version = 3\n[model]\npath = "scene.obj"\nup_axis = "y"\n[materials.{subject.name}]\n{subject.surface.keys}\n'
    )
    command = [args.candela, "render", str(folder / "scene.candela"), "-o", str(output), f"--device={args.device}"]
    command += ["--eye={},{},{}".format(*EYE), "--target={},{},{}".format(*TARGET), "--up=0,1,0", f"--fov={FOV}"]
    command += [f"--size={WIDTH}x{HEIGHT}", f"--spp={args.spp}", f"--haze={subject.surface.haze}", "--env=none"]
    command += ["--flat", "--one-sided-lights", "--filter=box", "--clamp=off", "--denoise=off"]
    command += ["--ground=off", f"--integrator={args.integrator}"]
    images = []
    for seed in range(SEEDS):
        run = subprocess.run([*command, f"--seed={seed}"], capture_output=True, text=True, check=False)
        if run.returncode != 0:
            sys.exit(f"candela exited with {run.returncode}:\n{run.stderr}")
        images.append(np.array(mi.Bitmap(str(output)), dtype=np.float64)[..., :3])
    return np.array(images)


def render_with_mitsuba(parts: list[Part], folder: Path, args: argparse.Namespace) -> Image:
    description: dict[str, Any] = {
        "type": "scene",
        "integrator": {"type": "volpathmis", "max_depth": -1},
        "sensor": {
            "type": "perspective",
            "fov": FOV,
            "fov_axis": "y",
            "to_world": mi.ScalarTransform4f().look_at(EYE, TARGET, (0, 1, 0)),
            "film": {"type": "hdrfilm", "width": WIDTH, "height": HEIGHT, "rfilter": {"type": "box"}},
        },
    }
    if haze := parts[-1].surface.haze:
        density = haze / DIAGONAL
        description["air"] = medium((density, density, density), (1, 1, 1), 0.4)
        air = {"type": "ref", "id": "air"}
        description["sensor"]["medium"] = air
        ball = {"type": "sphere", "center": MIDDLE, "radius": 2.5 * DIAGONAL}
        description["haze"] = ball | {"bsdf": {"type": "null"}, "interior": air}
    for part in parts:
        path = folder / f"{part.name}.obj"
        path.write_text(obj_text([part]))
        description[part.name] = {"type": "obj", "filename": str(path), "face_normals": True} | part.surface.mitsuba
    scene = mi.load_dict(description)
    return np.array([mi.render(scene, spp=args.spp, seed=seed) for seed in range(SEEDS)], dtype=np.float64)


def welch_t(ours: Image, theirs: Image) -> Image:
    """The first axis runs over seeds."""
    variance = (ours.var(axis=0, ddof=1) + theirs.var(axis=0, ddof=1)) / SEEDS
    floor = PRECISION * theirs.mean(axis=0) + 1e-9
    return np.asarray((ours.mean(axis=0) - theirs.mean(axis=0)) / np.sqrt(variance + floor**2))


def compare(ours: Image, theirs: Image) -> tuple[bool, str]:
    shape = (SEEDS, HEIGHT // BLOCK, BLOCK, WIDTH // BLOCK, BLOCK, 3)
    blocks = welch_t(ours.reshape(shape).mean(axis=(2, 4)), theirs.reshape(shape).mean(axis=(2, 4)))
    whole = float(abs(welch_t(ours.mean(axis=(1, 2)), theirs.mean(axis=(1, 2)))).max())
    rms, worst = float(np.sqrt((blocks**2).mean())), float(abs(blocks).max())
    agrees = rms < MAX_RMS_T and worst < MAX_BLOCK_T and whole < MAX_IMAGE_T
    ratio = ours.mean() / theirs.mean()
    return agrees, f"brightness ratio {ratio:.4f}; t of blocks: rms {rms:.2f}, worst {worst:.1f}; of image {whole:.1f}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("candela", help="the binary")
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--spp", type=int, default=32, help="for each seed")
    parser.add_argument("--integrator", default="auto")
    parser.add_argument("--only", nargs="+", help="the names of some subjects")
    args = parser.parse_args()
    mi.set_variant("scalar_rgb")
    failures = 0
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for subject, surface in subjects(folder).items():
            if args.only and subject not in args.only:
                continue
            ours = render_with_candela(room(surface), folder, args)
            theirs = render_with_mitsuba(room(surface), folder, args)
            agrees, figures = compare(ours, theirs)
            # A match means little if an image 2% too bright would match as well.
            is_sharp = not compare(ours * 1.02, theirs)[0]
            verdict = "DIFFERS" if not agrees else "matches" if is_sharp else "TOO NOISY TO TELL"
            print(f"{subject:11}{verdict}: {figures}", flush=True)
            failures += not (agrees and is_sharp)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
