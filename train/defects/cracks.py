"""Paints cracks. Most real ones are faint, long and nearly straight; unlike a seam, they waver and fade."""

import cv2
import numpy as np
from numpy.random import Generator

from edge.imaging.picture import Pixels
from train.defects.decal import Field, layered, log_uniform, noise, softened, wander

SUPERSAMPLING = 3


def crack(size: int, rng: Generator) -> Pixels:
    canvas = np.zeros((size * SUPERSAMPLING,) * 2, np.uint8)
    heading = np.exp(2j * np.pi * rng.random())
    if rng.random() < 0.14:
        width_px, darkness = _crazing(canvas, heading, rng), rng.uniform(0.4, 1)
    else:
        is_open = rng.random() < 0.3
        width_px = rng.uniform(1.2, max(2.5, size / 35)) if is_open else rng.uniform(0.8, 2)
        darkness = rng.uniform(0.6, 1) if is_open else log_uniform(rng, 0.22, 0.9)
        _branching(canvas, heading, width_px, rng)
    line = cv2.resize(canvas, (size, size), interpolation=cv2.INTER_AREA).astype(np.float32) / 255
    line *= np.clip(1 + rng.uniform(0.05, 0.3) * noise(size, rng, 4 + size // 14, 0.8), 0.2, 1.3)
    line = softened(line, rng.uniform(0.3, 0.8))
    halo = softened(line, rng.uniform(1.5, 3) + width_px / 2)
    grain = np.minimum(12 * halo, 1) * rng.standard_normal(line.shape, np.float32) * rng.choice([0, 0, 0.04])
    lip = np.roll(line, rng.integers(-2, 3, 2), (0, 1)) * rng.choice([0, 0, 0.6]) * rng.random()
    colour = rng.uniform(10, 70) * np.array([rng.uniform(0.7, 1.05), 1, rng.uniform(1, 1.25)])
    grime = halo * rng.choice([0, 0.9]) * rng.random()
    return layered(
        ((240,) * 3, lip - 3 * grain), (colour, darkness * grime + grain), (colour, darkness * line)
    )


def _branching(canvas: Pixels, heading: complex, width_px: float, rng: Generator) -> None:
    size = len(canvas) // SUPERSAMPLING
    trunk = (0.5 + 0.5j - 0.46 * heading) + heading * 0.92 * crooked_path(size, rng)
    draw_tapering(canvas, trunk, width_px, rng.uniform(0, 0.7))
    for _ in range(rng.choice([0, 0, 0, 0, 1, 1, 2, 3])):
        reach = heading * np.exp(1j * rng.choice([-1, 1]) * rng.uniform(0.25, 1.2)) * rng.uniform(0.1, 0.35)
        branch = trunk[int(rng.uniform(0.2, 0.7) * len(trunk))] + reach * crooked_path(size // 3, rng)
        draw_tapering(canvas, branch, 0.7 * width_px, 0.6)


def _crazing(canvas: Pixels, heading: complex, rng: Generator) -> float:
    """Gashes side by side, each pointed at both ends. Returns their width."""
    size = len(canvas) // SUPERSAMPLING
    width_px = rng.uniform(1.2, max(2, size / 22))
    for across in rng.uniform(-0.28, 0.28, rng.integers(2, 7)):
        length, along = rng.uniform(0.25, 0.7), np.linspace(-0.5, 0.5, 20)
        gash = length * (along + 1j * (rng.normal(0, 0.08) * along + 0.008 * wander(20, rng)))
        path = 0.5 + 0.5j + heading * (gash + rng.normal(0, 0.08) + 1j * across)
        draw_tapering(canvas, path, width_px * rng.uniform(0.5, 1), 1)
    return width_px


def crooked_path(size: int, rng: Generator) -> Field:
    """Points from 0 to 1 in the complex plane, with kinks a few pixels apart at this size."""
    count = int(np.clip(size / rng.uniform(2.5, 8), 6, 70))
    kinks, bends = log_uniform(rng, 0.1, 0.6), log_uniform(rng, 0.06, 0.35)
    turns = kinks * rng.normal(size=count) + bends * wander(count, rng)
    path = np.cumsum(np.r_[0, rng.uniform(0.4, 1.6, count) * np.exp(1j * np.clip(turns, -1.3, 1.3))])
    return path / path[-1]


def draw_tapering(canvas: Pixels, path: Field, width_px: float, taper: float) -> None:
    points = (np.c_[path.real, path.imag] * len(canvas)).astype(int).tolist()
    for index in range(len(points) - 1):
        width = SUPERSAMPLING * width_px * (1 - taper * abs(2 * index / len(points) - 1) ** 2)
        # OpenCV draws a thick line about one pixel wider than asked.
        cv2.line(canvas, points[index], points[index + 1], 255, max(1, round(width) - 1))
