#!/usr/bin/env python3
"""Measures each denoiser's error in one scene, beside the best that Intel Open Image Denoise can do by itself.

All get the same samples. Needs numpy, OpenEXR, and OIDN in the folder that CANDELA_OIDN names.
conda-forge's build needs that folder in LD_LIBRARY_PATH too, since numpy loads an older C++ library first.
"""

import argparse
import ctypes
import os
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import OpenEXR
from numpy.typing import NDArray

Image = NDArray[np.float32]
OIDN_DEVICE_CPU, OIDN_FORMAT_FLOAT3, OIDN_QUALITY_HIGH = 1, 3, 6


def read(path: Path, names: tuple[str, ...] = ("R", "G", "B")) -> Image:
    channels = OpenEXR.File(str(path), separate_channels=True).channels()
    return np.stack([channels[name].pixels for name in names], axis=-1).astype(np.float32)


def oidn_filter(**images: Image) -> Image:
    """At high quality. Guides that come with a colour count as clean."""
    oidn = ctypes.CDLL(str(Path(os.environ["CANDELA_OIDN"], "libOpenImageDenoise.so.2")))
    oidn.oidnNewDevice.restype = oidn.oidnNewFilter.restype = ctypes.c_void_p
    device = ctypes.c_void_p(oidn.oidnNewDevice(OIDN_DEVICE_CPU))
    oidn.oidnCommitDevice(device)
    handle = ctypes.c_void_p(oidn.oidnNewFilter(device, b"RT"))
    output = np.empty_like(next(iter(images.values())))
    layout = [ctypes.c_size_t(value) for value in (output.shape[1], output.shape[0], 0, 0, 0)]
    for name, image in (images | {"output": output}).items():
        pixels = ctypes.c_void_p(image.ctypes.data)
        oidn.oidnSetSharedFilterImage(handle, name.encode(), pixels, OIDN_FORMAT_FLOAT3, *layout)
    for flag in (b"hdr", b"cleanAux"):
        oidn.oidnSetFilterBool(handle, flag, "color" in images)
    oidn.oidnSetFilterInt(handle, b"quality", OIDN_QUALITY_HIGH)
    oidn.oidnCommitFilter(handle)
    oidn.oidnExecuteFilter(handle)
    if code := oidn.oidnGetDeviceError(device, None):
        raise SystemExit(f"OIDN failed with error {code}")
    oidn.oidnReleaseFilter(handle)
    oidn.oidnReleaseDevice(device)
    return output


def oidn_at_its_best(layers: Path) -> Image:
    albedo = oidn_filter(albedo=read(layers, ("albedo.R", "albedo.G", "albedo.B")))
    normal = oidn_filter(normal=read(layers, ("normal.X", "normal.Y", "normal.Z")))
    return oidn_filter(color=read(layers), albedo=albedo, normal=normal)


def relative_error(image: Image, truth: Image) -> float:
    return float(((image - truth) ** 2 / (truth**2 + 0.01)).mean())


def compare(arguments: argparse.Namespace, folder: Path) -> None:
    def candela(*words: str | Path) -> None:
        subprocess.run([arguments.candela, *words], check=True, stdout=subprocess.DEVNULL)

    if not (reference := folder / "reference.exr").exists():
        candela("render", *arguments.scene, "--seed=99", f"--spp={arguments.reference_spp}", "-o", reference)
    truth = read(reference)
    for samples in arguments.spp:
        part, images = folder / f"part-{samples}.exr", {}
        if not part.exists():
            candela("render", *arguments.scene, "--layers", f"--spp={samples}", f"--samples=0..{samples}", "-o", part)
        for denoiser in ("off", *arguments.denoisers):
            candela("merge", part, f"--denoise={denoiser}", "-o", folder / f"{denoiser}-{samples}.exr")
            images[denoiser] = read(folder / f"{denoiser}-{samples}.exr")
        images["OIDN alone"] = oidn_at_its_best(folder / f"off-{samples}.exr")
        errors = (f"{name} {relative_error(image, truth):.3g}" for name, image in images.items())
        print(f"{samples} samples: {', '.join(errors)}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--spp", type=int, nargs="+", default=[16, 4096])
    parser.add_argument("--reference-spp", type=int, default=8192)
    parser.add_argument("--denoisers", nargs="+", default=["builtin", "oidn", "optix"])
    parser.add_argument("--keep", type=Path, help="a folder for the images; its renders are used again")
    parser.add_argument("candela", help="the binary")
    parser.add_argument("scene", nargs="+", help="after `--`: the scene, and flags for `candela render`")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = arguments.keep or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        compare(arguments, folder)


if __name__ == "__main__":
    main()
