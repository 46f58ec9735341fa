"""Paints defects from noise and random walks. Down in a decal is the way that liquids run."""

import cv2
import numpy as np
from numpy.random import Generator

from edge.imaging.picture import Pixels
from edge.vision.finding import FindingKind
from train.defects.decal import Field, layered, noise

SUPERSAMPLING = 4


def paint_decal(kind: FindingKind, size_px: int, rng: Generator) -> Pixels:
    """One defect that spans most of a square BGRA decal."""
    return _PAINTERS[kind](size_px, rng)


def crack(size: int, rng: Generator, width_px: float | None = None) -> Pixels:
    """A jagged line that tapers, sometimes with branches. `width_px` is its widest."""
    width_px = width_px or rng.uniform(0.9, max(2.2, size / 28))
    canvas = np.zeros((size * SUPERSAMPLING,) * 2, np.uint8)
    heading = np.exp(2j * np.pi * rng.random())
    trunk = (0.5 + 0.5j - 0.44 * heading) + heading * 0.88 * _jagged(size, rng)
    _draw_tapering(canvas, trunk, width_px, rng.uniform(0, 0.6))
    for _ in range(rng.choice([0, 0, 1, 1, 2, 3])):
        reach = heading * np.exp(1j * rng.choice([-1, 1]) * rng.uniform(0.4, 1.2)) * rng.uniform(0.12, 0.35)
        branch = trunk[int(rng.uniform(0.2, 0.7) * len(trunk))] + reach * _jagged(size // 3, rng)
        _draw_tapering(canvas, branch, 0.7 * width_px, 0.6)
    line = cv2.resize(canvas, (size, size), interpolation=cv2.INTER_AREA).astype(np.float32) / 255
    grime = cv2.GaussianBlur(line, (0, 0), 1 + width_px) * rng.choice([0, 0.7]) * rng.random()
    colour = rng.uniform(10, 70) * np.array([rng.uniform(0.8, 1.05), 1, rng.uniform(1, 1.15)])
    return layered((colour, grime), (colour, line * rng.uniform(0.75, 1)))


def corrosion(size: int, rng: Generator) -> Pixels:
    """Mottled brown with an orange bloom, often bleeding downwards."""
    depth = _blotch(size, rng, raggedness=rng.uniform(0.05, 0.35))
    grain = noise(size, rng, 6, 0.8)
    orange = rng.uniform(120, 205) * np.array([rng.uniform(0.1, 0.42), rng.uniform(0.45, 0.7), 1])
    brown = rng.uniform(50, 140) * np.array([rng.uniform(0.12, 0.45), rng.uniform(0.4, 0.6), 1])
    bloom = np.clip(depth * rng.uniform(2.5, 12) + 0.4, 0, 1)
    return layered(
        (orange, _runs(bloom, rng) * rng.choice([0, 0.6])),
        (orange, bloom * (rng.uniform(0.6, 1) + 0.12 * grain)),
        (brown, np.clip((depth - rng.uniform(0, 0.4) + 0.15 * grain) * 5, 0, rng.uniform(0.5, 1))),
    )


def paint_loss(size: int, rng: Generator) -> Pixels:
    """Flakes with crisp, ragged edges, down to primer, laminate or metal."""
    depth = _blotch(size, rng, raggedness=rng.uniform(0.1, 0.45))
    bare = np.clip(depth * size / 2 + 0.5, 0, 1)
    tint = [(1, 1, 1), (1, 1, 1), (0.78, 0.93, 1), (0.88, 0.97, 1), (1, 0.98, 0.93), (0.9, 1, 0.92)]
    level = rng.uniform(65, 150) * (1 + rng.uniform(0.01, 0.14) * noise(size, rng, 5, 0.8))
    rim = np.clip(bare - np.roll(bare, rng.integers(-1, 2, 2), (0, 1)), 0, 1)
    return layered((level[..., None] * rng.choice(tint), bare), ((50, 50, 50), rim * rng.uniform(0, 0.5)))


def stain(size: int, rng: Generator) -> Pixels:
    """Oil or grease: dark, translucent and soft-edged, usually with runs."""
    running = rng.random() < 0.65
    depth = _blotch(size, rng, rng.uniform(0.03, 0.22), roughness=0.4, radius=0.26 if running else 0.38)
    pool = np.clip(depth * rng.uniform(1.3, 4) + 0.35, 0, 1)
    if running:
        pool = np.roll(pool, -size // 7, axis=0) * (np.arange(size) < 0.8 * size)[:, None]
        pool = np.maximum(pool, _runs(pool, rng))
    colour = rng.uniform(15, 75) * np.array([rng.uniform(0.45, 1), rng.uniform(0.85, 1), 1])
    return layered((colour, cv2.GaussianBlur(pool, (0, 0), 0.5 + size / 120) * rng.uniform(0.45, 0.95)))


def _jagged(size: int, rng: Generator) -> Field:
    """Points from 0 to 1 in the complex plane, with kinks a few pixels apart at this size."""
    count = int(np.clip(size / rng.uniform(3, 9), 5, 60))
    turns = rng.uniform(0.4, 0.75) * rng.normal(size=count) + np.cumsum(rng.normal(0, 0.12, count))
    path = np.cumsum(np.r_[0, rng.uniform(0.4, 1.6, count) * np.exp(1j * np.clip(turns, -1.3, 1.3))])
    return path / path[-1]


def _draw_tapering(canvas: Pixels, path: Field, width_px: float, taper: float) -> None:
    points = (np.c_[path.real, path.imag] * len(canvas)).astype(int).tolist()
    for index in range(len(points) - 1):
        width = SUPERSAMPLING * width_px * (1 - taper * abs(2 * index / len(points) - 1) ** 2)
        # OpenCV draws a thick line about one pixel wider than asked.
        cv2.line(canvas, points[index], points[index + 1], 255, max(1, round(width) - 1))


def _blotch(
    size: int, rng: Generator, raggedness: float, roughness: float = 0.7, radius: float = 0.38
) -> Field:
    """About 1 in the middle of an uneven patch, 0 at its edge and negative beyond."""
    x = np.linspace(-0.5, 0.5, size, dtype=np.float32)
    y = x[:, None]
    angle, slimness = float(rng.uniform(0, np.pi)), float(rng.uniform(1, 2.3))
    cos, sin = float(np.cos(angle)), float(np.sin(angle))
    depth = 1 - np.hypot(x * cos + y * sin, slimness * (y * cos - x * sin)) / radius
    return np.minimum(depth + raggedness * noise(size, rng, 5, roughness), 6 * (0.44 - np.hypot(x, y)))


def _runs(source: Field, rng: Generator) -> Field:
    """Streaks below `source` that fade out before the decal ends."""
    size = len(source)
    ends = np.clip(0.8 + 0.18 * noise(size, rng, int(rng.integers(6, 14)), 0.5)[0], 0.4, 0.98)
    left = (ends - np.linspace(0, 1, size)[:, None]) * 4
    return (np.maximum.accumulate(source, axis=0) ** 2 * np.clip(left, 0, 0.85)).astype(np.float32)


_PAINTERS = {
    FindingKind.CRACK: crack,
    FindingKind.CORROSION: corrosion,
    FindingKind.PAINT_LOSS: paint_loss,
    FindingKind.STAIN: stain,
}
