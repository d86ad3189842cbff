#!/usr/bin/env python3
"""Checks Candela's pictures with other people's tools.

Each tone curve must match its reference within 1 of 255: sRGB as OpenColorIO has it, AgX as OpenColorIO evaluates
the constants that Filament and three.js publish, and PBR Neutral by the formulas of Khronos' specification.
OpenImageIO's `oiiotool` must find an EXR's layers. Needs numpy, opencolorio and oiiotool.
"""

import argparse
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import PyOpenColorIO
from numpy.typing import NDArray

ocio: Any = PyOpenColorIO
Colors = NDArray[np.float32]

SIDE = 192
LAYERS = ["R", "G", "B", "A", "Z", "albedo.R", "albedo.G", "albedo.B", "id", "normal.X", "normal.Y", "normal.Z"]
# By columns.
WIDE = [0.6274, 0.0691, 0.0164, 0.3293, 0.9195, 0.0880, 0.0433, 0.0113, 0.8956]
INSET = [0.85662715, 0.13731897, 0.11189821, 0.09512124, 0.76124199, 0.07679942, 0.04825161, 0.10143904, 0.81130237]
OUTSET = [
    1.12710058,
    -0.14132976,
    -0.14132976,
    -0.11060664,
    1.1578237,
    -0.11060664,
    -0.01649394,
    -0.01649394,
    1.2519364,
]
NARROW = [1.6605, -0.1246, -0.0182, -0.5876, 1.1329, -0.1006, -0.0728, -0.0083, 1.1187]
SIGMOID = [15.5, -40.14, 31.96, -6.868, 0.4298, 0.1191, -0.00232]


def applied(colors: Colors, *conversion: object) -> Colors:
    """Takes a transform, or the names of two colour spaces."""
    result = np.ascontiguousarray(colors, np.float32).copy()
    processor = ocio.Config.CreateFromBuiltinConfig("cg-config-latest").getProcessor(*conversion)
    processor.getOptimizedCPUProcessor(ocio.OPTIMIZATION_NONE).applyRGB(result)
    return result


def srgb(colors: Colors) -> Colors:
    return applied(np.clip(colors, 0, 1), "lin_rec709_srgb", "srgb_tx")


def agx(colors: Colors) -> Colors:
    def matrix(columns: list[float]) -> object:
        whole = np.eye(4)
        whole[:3, :3] = np.reshape(columns, (3, 3)).T
        return ocio.MatrixTransform(whole.flatten().tolist())

    contrast = ocio.Lut1DTransform()
    contrast.setData(np.repeat(np.polyval(SIGMOID, np.linspace(0, 1, 4096)), 3).astype(np.float32))
    stops = ocio.AllocationTransform(ocio.ALLOCATION_LG2, [-12.47393, 4.026069])
    steps = [matrix(WIDE), matrix(INSET), stops, contrast, matrix(OUTSET), ocio.ExponentTransform([2.2, 2.2, 2.2, 1])]
    return srgb(applied(colors, ocio.GroupTransform([*steps, matrix(NARROW)])))


def neutral(colors: Colors) -> Colors:
    f90, k_s, k_d = 0.04, 0.76, 0.15
    x = colors.min(-1, keepdims=True)
    offset = colors - np.where(x <= 2 * f90, x - x * x / (4 * f90), f90)
    p = np.maximum(offset.max(-1, keepdims=True), k_s)
    p_n = 1 - (1 - k_s) ** 2 / (p + 1 - 2 * k_s)
    g = 1 / (k_d * (p - p_n) + 1)
    return srgb(offset * p_n / p * g + p_n * (1 - g))


def read(path: Path) -> Colors:
    dump = subprocess.run(["oiiotool", "--dumpdata", path], check=True, capture_output=True, text=True).stdout
    pixels = [line.split(":")[1].split()[:3] for line in dump.splitlines() if "Pixel (" in line]
    return np.array(pixels, np.float32)


def write_colorful_sky(path: Path) -> None:
    """Blocks of every hue and saturation, over 20 stops."""
    random = np.random.default_rng(1)
    blocks = random.random((64, 128, 3)) ** 3 * 2.0 ** random.uniform(-12, 8, (64, 128, 1))
    texels = blocks.repeat(4, 0).repeat(4, 1).astype("<f4")
    path.with_suffix(".pfm").write_bytes(b"PF\n512 256\n-1.0\n" + texels.tobytes())
    subprocess.run(["oiiotool", path.with_suffix(".pfm"), "-d", "float", "-o", path], check=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("candela", help="the binary")
    candela = parser.parse_args().candela
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "speck.obj").write_text("v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
        write_colorful_sky(folder / "sky.exr")

        def render(name: str, *flags: str) -> Path:
            view = ["--eye=0,0,20", "--target=0,0,0", "--fov=120", f"--size={SIDE}x{SIDE}", "--spp=1", "--denoise=off"]
            scene = [str(folder / "speck.obj"), f"--env={folder / 'sky.exr'}"]
            subprocess.run([candela, "render", *scene, *view, *flags, "-o", folder / name], check=True)
            return folder / name

        radiance, is_right = read(render("plain.exr")), True
        curves: list[Callable[[Colors], Colors]] = [agx, neutral, srgb]
        for curve in curves:
            codes = read(render("curve.png", f"--tone={curve.__name__}"))
            worst = np.abs(codes - 255 * curve(radiance)).max()
            print(f"{curve.__name__}: at most {worst:.2f} of 255 from the reference, over {len(codes)} colours")
            is_right &= bool(worst <= 1)

        layered = render("layers.exr", "--layers", "--transparent")
        about = subprocess.run(["oiiotool", "--info", "-v", layered], check=True, capture_output=True, text=True)
        [channels] = [line.split(":")[1] for line in about.stdout.splitlines() if "channel list" in line]
        print(f"oiiotool lists:{channels}")
        is_right &= sorted(channel.split()[0] for channel in channels.split(",")) == sorted(LAYERS)
    sys.exit(0 if is_right else 1)


if __name__ == "__main__":
    main()
