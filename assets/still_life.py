#!/usr/bin/env python3
"""Writes still-life.obj, the built-in scene, beside this script. Units are metres; Y is up."""

from collections.abc import Callable
from itertools import pairwise
from math import cos, pi, radians, sin
from pathlib import Path

Point = tuple[float, float, float]
Profile = list[tuple[float, float]]

lines = [
    "# Candela's built-in scene, written by still_life.py",
    "mtllib still-life.mtl",
]


def add_grid(name: str, material: str, rows: list[list[Point]], closed: bool) -> None:
    """Joins rows of points with smooth quads. Points that coincide become one vertex."""
    texts = [[" ".join(f"{round(c, 5) + 0.0:g}" for c in point) for point in row] for row in rows]
    vertices = list(dict.fromkeys(text for row in texts for text in row))
    index = {text: number - len(vertices) for number, text in enumerate(vertices)}
    lines.extend([f"o {name}", f"usemtl {material}", "s 1", *(f"v {text}" for text in vertices)])
    width = len(rows[0])
    for low, high in pairwise(texts):
        for left in range(width if closed else width - 1):
            right = (left + 1) % width
            corners = dict.fromkeys([low[left], low[right], high[right], high[left]])
            lines.append("f " + " ".join(str(index[corner]) for corner in corners))


def rounded(profile: Profile, passes: int = 2) -> Profile:
    """Chaikin's corner cutting, which keeps both ends."""
    for _ in range(passes):
        cuts = [
            (a[0] + (b[0] - a[0]) * t, a[1] + (b[1] - a[1]) * t) for a, b in pairwise(profile) for t in (0.25, 0.75)
        ]
        profile = [profile[0], *cuts[1:-1], profile[-1]]
    return profile


def lathe(name: str, material: str, at: Point, profile: Profile, sides: int = 40) -> None:
    """Turns (radius, height) pairs about the vertical; the surface faces to the right of their path."""
    angles = [2 * pi * side / sides for side in range(sides)]
    rows = [[(at[0] + r * sin(a), at[1] + y, at[2] + r * cos(a)) for a in angles] for r, y in profile]
    add_grid(name, material, rows, closed=True)


def ball(name: str, material: str, at: Point, radius: float, rings: int = 20) -> None:
    angles = [pi * ring / rings for ring in range(rings + 1)]
    lathe(
        name,
        material,
        at,
        [(radius * sin(a), radius * (1 - cos(a))) for a in angles],
        2 * rings,
    )


def disc(radius: float, height: float, bevel: float) -> Profile:
    """A cylinder with bevels, whose extra rings keep the flat faces' normals flat."""
    inner = radius - bevel
    lower = [
        (0.0, 0.0),
        (inner - bevel, 0.0),
        (inner, 0.0),
        (radius, bevel),
        (radius, 1.5 * bevel),
    ]
    return lower + [(r, height - y) for r, y in reversed(lower)]


def sheet(
    name: str,
    material: str,
    size: tuple[int, int],
    point: Callable[[float, float], Point],
) -> None:
    rows = [[point(u / size[0], v / size[1]) for u in range(size[0] + 1)] for v in range(size[1] + 1)]
    add_grid(name, material, rows, closed=False)


def place(right: float, up: float, near: float) -> Point:
    """From the axes of the default three-quarter view to the file's."""
    turn = radians(32)
    return (
        right * cos(turn) + near * sin(turn),
        up,
        near * cos(turn) - right * sin(turn),
    )


def curtain(u: float, v: float) -> Point:
    angle = radians(-78 + 156 * u)
    folds = sin(2 * pi * 13 * u + 1.3 * sin(9 * u) + 0.8 * v * sin(23 * u))
    radius = 0.385 + (0.014 - 0.006 * v) * folds
    return place(radius * sin(angle), 0.36 * v, -radius * cos(angle))


def main() -> None:
    lathe("Table", "Stone", (0, -0.03, 0), disc(0.42, 0.03, 0.003), 96)
    sheet("Curtain", "Velvet", (156, 3), curtain)

    vase = [
        (0.0, 0.0),
        (0.045, 0.0),
        (0.048, 0.004),
        (0.095, 0.09),
        (0.085, 0.17),
        (0.022, 0.215),
    ]
    vase += [(0.02, 0.27), (0.04, 0.298), (0.032, 0.3), (0.012, 0.27), (0.0, 0.2)]
    lathe("Vase", "Red lacquer", place(-0.06, 0, -0.12), rounded(vase), 48)

    goblet = [
        (0.0, 0.0),
        (0.04, 0.0),
        (0.042, 0.005),
        (0.005, 0.008),
        (0.004, 0.07),
        (0.006, 0.085),
    ]
    goblet += [
        (0.056, 0.115),
        (0.042, 0.2),
        (0.039, 0.215),
        (0.037, 0.215),
        (0.04, 0.2),
        (0.052, 0.117),
    ]
    lathe(
        "Goblet",
        "Glass",
        place(-0.22, 0.0002, 0.04),
        rounded([*goblet, (0.01, 0.093), (0.0, 0.093)]),
        32,
    )

    bowl = [
        (0.0, 0.0),
        (0.04, 0.0),
        (0.085, 0.02),
        (0.098, 0.056),
        (0.093, 0.056),
        (0.08, 0.024),
    ]
    lathe(
        "Bowl",
        "Porcelain",
        place(0.2, 0, 0.13),
        rounded([*bowl, (0.04, 0.006), (0.0, 0.006)]),
    )
    ball("Orange", "Orange", place(0.172, 0.01, 0.145), 0.037, 12)
    ball("Lime", "Lime", place(0.237, 0.012, 0.125), 0.031, 12)

    lathe("Lamp base", "Brass", place(0.16, 0, -0.11), disc(0.055, 0.014, 0.002))
    lathe("Lamp stem", "Brass", place(0.16, 0.014, -0.11), disc(0.008, 0.13, 0.001), 16)
    ball("Lamp", "Lamp", place(0.16, 0.14, -0.11), 0.048, 14)

    ball("Copper ball", "Copper", place(-0.085, 0, 0.17), 0.055)
    ball("Glass ball", "Blue glass", place(0.035, 0.0002, 0.25), 0.036, 16)
    ball("Steel ball", "Steel", place(-0.19, 0, 0.255), 0.021, 10)
    Path(__file__).with_name("still-life.obj").write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    main()
