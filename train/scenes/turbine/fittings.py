"""Hardware that a sound hub carries. Each is built flat, on z = 0, to be draped over the shell."""

from __future__ import annotations

import math
from collections.abc import Callable

import numpy as np

from train.scenes.chance import Chance
from train.scenes.mesh import Shell, bars, loft, tube
from train.scenes.outlines import neat_outline, superellipse
from train.scenes.skin import DARK, Skin, random_ink

Fitting = Callable[[Chance, np.ndarray], list[Shell]]
"""Takes the colour of the hub's paint."""


def steel(chance: Chance, paint: np.ndarray) -> Skin:
    """Painted over, galvanised, black or in a warning colour."""
    kind = chance.pick({"paint": 4, "zinc": 4, "black": 2, "bright": 0.7})
    if kind == "bright":
        return Skin(chance.choice((random_ink(chance), np.array([30, 200, 230], np.float32))))
    levels = {"paint": (0.85, 1.02), "zinc": (0.35, 0.75), "black": (0.08, 0.3)}[kind]
    return Skin(chance.tint(paint, 0.025) * chance.uniform(*levels))


def at_height(path: np.ndarray, height: float | np.ndarray) -> np.ndarray:
    """Points from complex ones."""
    return np.stack([path.real, path.imag, height + 0 * path.real], axis=-1)


def plate(outline: np.ndarray, height: float, skin: Skin) -> Shell:
    steps = ((1, -0.01), (1, height), (1, height), (0.75, height), (0.4, height), (0.01, height))
    return loft(np.stack([at_height(outline * share, z) for share, z in steps]), skin, facing=(0, 0, 1))


def bolts(places: np.ndarray, chance: Chance, skin: Skin) -> Shell:
    half = chance.log_uniform(0.005, 0.02)
    return bars(
        at_height(places, -0.01), at_height(places, half * chance.uniform(1, 4) + 0.01), (half, half), skin
    )


def hatch(chance: Chance, paint: np.ndarray) -> list[Shell]:
    outline, height = neat_outline(chance) * chance.uniform(0.12, 0.38), chance.log_uniform(0.004, 0.03)
    metal, lid = steel(chance, paint), Skin(chance.tint(paint, 0.01) * chance.triangular(0.7, 1.05, 1))
    seal = Skin(paint * chance.uniform(0.1, 0.8))
    parts = [
        plate(outline, height, lid),
        tube(at_height(outline * 1.02, 0), chance.log_uniform(0.002, 0.014), seal),
    ]
    if chance.odds(0.6):
        hinges = outline[[21, 27]]
        reach, half = chance.uniform(0.02, 0.07), chance.uniform(0.008, 0.022)
        parts.append(
            bars(at_height(hinges - reach, height), at_height(hinges + reach, height), (half, half), metal)
        )
    if chance.odds(0.6):
        parts += [
            part.moved(offset=(0.6 * outline[0].real, 0, height)) for part in handle(chance, paint, 0.5)
        ]
    if chance.odds(0.5):
        parts.append(
            bolts(outline[:: chance.choice((2, 4, 6, 12))] * chance.choice((0.87, 1.13)), chance, metal)
        )
    return parts


def handle(chance: Chance, paint: np.ndarray, scale: float = 1.0) -> list[Shell]:
    """A lifting eye, a hook, a step or a grip."""
    angles = np.linspace(-0.3, chance.choice((math.pi + 0.3, math.pi + 0.3, 2.2)), 12)
    arc = superellipse(angles, chance.choice((2, 2, 6)))
    wide, tall = scale * chance.log_uniform(0.025, 0.16), scale * chance.log_uniform(0.03, 0.13)
    metal = steel(chance, paint)
    parts = [tube(np.c_[0 * arc.real, wide * arc.real, tall * arc.imag], chance.uniform(0.004, 0.015), metal)]
    if chance.odds(0.5):
        foot = 1j * neat_outline(chance, 17) * wide * chance.uniform(1.2, 1.8)
        parts += [plate(foot, 0.008, steel(chance, paint)), bolts(0.8 * foot[2::4], chance, metal)]
    return parts


def rail(chance: Chance, paint: np.ndarray) -> list[Shell]:
    """On posts, or flat on the shell as a cable or a lightning strap is."""
    along, metal = np.linspace(-1, 1, 17), steel(chance, paint)
    bends = chance.gauss(0, 0.25) * along**2 + chance.odds(0.3) * chance.gauss(0, 0.15) * np.sin(4 * along)
    path = (along + 1j * bends) * chance.uniform(0.2, 0.7)
    height, radius = chance.choice((0.008, chance.uniform(0.04, 0.16))), chance.log_uniform(0.003, 0.016)
    posts = path[:: chance.choice((4, 8, 16))]
    holders = bars(at_height(posts, -0.01), at_height(posts, height + radius), (1.4 * radius,) * 2, metal)
    return [tube(at_height(path, height), radius, metal), holders]


def bolt_ring(chance: Chance, paint: np.ndarray) -> list[Shell]:
    count = chance.choice((1, 2, 3, 4, 6, 8, 12, 20, 32))
    ring = np.exp(1j * np.linspace(0, math.tau, count + 1)[:-1]) * (0.02 + count**0.7 * 0.03)
    if chance.odds(0.35):
        ring = np.linspace(-1, 1, count) * (0.03 + 0.02 * count) + 0j
    return [bolts(ring, chance, steel(chance, paint))]


def vent(chance: Chance, paint: np.ndarray) -> list[Shell]:
    outline = neat_outline(chance, 25) * chance.log_uniform(0.025, 0.2)
    parts = [plate(outline, 0.003, Skin(DARK * chance.uniform(0.6, 3.5)))]
    if chance.odds(0.6):
        slats = outline[1 : 12 : chance.choice((1, 2))]
        parts.append(
            bars(at_height(slats, 0.008), at_height(slats.conj(), 0.008), (0.005, 0.005), Skin(paint))
        )
    return [*parts, tube(at_height(outline, 0.003), chance.uniform(0.002, 0.012), steel(chance, paint))]


def label(chance: Chance, paint: np.ndarray) -> list[Shell]:
    skin = Skin(chance.choice((paint, paint, steel(chance, paint).colour, random_ink(chance))), 6, 30)
    skin.lettering(chance.choice(([0.4], [0.25, 0.45], [0.15, 0.3, 0.45])), 0.14, (0.1, 0.9), chance)
    half = chance.log_uniform(0.05, 0.25)
    grid = np.linspace(-half, half, 6)[:, None] + 1j * np.linspace(-half, half, 6) * chance.uniform(0.4, 1)
    return [loft(at_height(grid, 0.003), skin, facing=(0, 0, 1))]


def gear(chance: Chance, paint: np.ndarray) -> list[Shell]:
    """A lamp, a sensor, a bracket or a drive: a few blocks, drums and rods."""
    parts, size = [], chance.log_uniform(0.03, 0.14)
    for _ in range(chance.randint(1, 5)):
        start = chance.arrays().normal(0, size / 2, 3) * (1, 1, 0) + (0, 0, size / 4)
        end = start + np.eye(3)[chance.randrange(3)] * size * chance.uniform(0.5, 2)
        half, metal = size * chance.log_uniform(0.06, 0.55), steel(chance, paint)
        is_block = chance.odds(0.5)
        parts.append(bars(start, end, (half, half), metal) if is_block else tube([start, end], half, metal))
    return parts


FITTINGS: dict[Fitting, float] = {
    hatch: 3,
    handle: 4,
    rail: 2,
    bolt_ring: 2.5,
    vent: 1.5,
    label: 1.2,
    gear: 2,
}
