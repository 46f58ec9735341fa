"""Paints defects from noise and random walks. Down in a decal is the way that liquids run."""

import cv2
import numpy as np
from numpy.random import Generator

from edge.errors import HubwatchError
from edge.imaging.picture import Pixels
from edge.vision.finding import FindingKind
from train.defects.cracks import SUPERSAMPLING, crack, crooked_path, draw_tapering
from train.defects.decal import Field, layered, log_uniform, noise, softened, wander

BARE_TINTS = (
    (1, 1, 1),
    (1, 1, 1),
    (0.92, 0.98, 1),
    (0.8, 0.93, 1),
    (0.68, 0.86, 1),
    (0.58, 0.8, 1),
    (0.92, 1, 0.86),
    (0.85, 1, 0.95),
    (1, 0.98, 0.92),
)
"""Primer and metal, then filler and brown laminate, then green laminate and zinc."""


def paint_decal(kind: FindingKind, size_px: int, rng: Generator) -> Pixels:
    """One defect that spans most of a square BGRA decal."""
    if kind not in _PAINTERS:
        raise HubwatchError(f"a {kind.value} cannot be painted: choose another kind of defect")
    return _PAINTERS[kind][rng.integers(len(_PAINTERS[kind]))](size_px, rng)


def rust_patch(size: int, rng: Generator) -> Pixels:
    """Mottled brown with an orange bloom, often bleeding downwards."""
    depth = _blotch(size, rng, raggedness=rng.uniform(0.05, 0.45))
    grain, (orange, brown) = noise(size, rng, 6, 0.8), _rust_colours(rng)
    bloom = np.clip(depth * rng.uniform(1.5, 12) + 0.4, 0, 1)
    return layered(
        (orange, _runs(bloom, rng) * rng.choice([0, 0.6])),
        (orange, bloom * (rng.uniform(0.45, 1) + 0.14 * grain)),
        (brown, np.clip((depth - rng.uniform(0, 0.5) + 0.2 * grain) * 5, 0, rng.uniform(0.4, 1))),
    )


def rusty_fitting(size: int, rng: Generator) -> Pixels:
    """A bolt or an eye gone dark brown, in an orange halo that trails off."""
    orange, brown = _rust_colours(rng)
    core = np.clip(_blotch(size, rng, 0.15, radius=rng.uniform(0.08, 0.24)) * 5 + 0.5, 0, 1)
    core = np.roll(core, -size // 8, axis=0)
    halo = softened(np.maximum(core, _runs(core, rng) * rng.uniform(0.3, 1)), size * rng.uniform(0.02, 0.07))
    mottle = 1 + 0.15 * noise(size, rng, 6, 0.7)
    return layered(
        (orange, halo * mottle * rng.uniform(0.7, 1.6)), (brown * rng.uniform(0.3, 1), core * mottle)
    )


def chip(size: int, rng: Generator) -> Pixels:
    """Gelcoat broken away in one piece: a crisp, often dark edge round primer or laminate."""
    if rng.random() < 0.45:
        bare = _shard(size, rng)
    else:
        bare = np.clip(_blotch(size, rng, raggedness=rng.uniform(0.08, 0.45)) * size / 2 + 0.5, 0, 1)
    return _bared(bare, rng, level=rng.uniform(45, 205))


def flaking(size: int, rng: Generator) -> Pixels:
    """Paint worn or peeled in islands, streaks or pits, often only a little darker than what is left."""
    grain = noise(size, rng, int(log_uniform(rng, 4, max(6, size / 4))), rng.uniform(0.4, 0.8))
    grain = cv2.resize(grain[: max(2, round(size / rng.choice([1, 1, 2, 4])))], (size, size))
    depth = _blotch(size, rng, 0.1, radius=0.44)
    worn = np.minimum(grain + 1.6 * depth - rng.uniform(0.1, 0.9), 8 * depth + 1)
    return _bared(np.clip(worn * rng.uniform(2, 6) + 0.5, 0, 1), rng, level=rng.uniform(90, 180))


def oil(size: int, rng: Generator) -> Pixels:
    """Dark, translucent and soft-edged, usually with runs."""
    running = rng.random() < 0.65
    depth = _blotch(size, rng, rng.uniform(0.06, 0.3), roughness=0.5, radius=0.26 if running else 0.38)
    pool = np.clip(depth * rng.uniform(1.3, 4) + 0.35, 0, 1)
    if running:
        pool = np.roll(pool, -size // 7, axis=0) * (np.arange(size) < 0.8 * size)[:, None]
        pool = np.maximum(pool, _runs(pool, rng))
    pool = softened(pool, 0.5 + size / 150) * (1 + rng.uniform(0.03, 0.2) * noise(size, rng, 6, 0.7))
    return layered((_grease_colour(rng), pool * rng.uniform(0.4, 0.95)))


def smear(size: int, rng: Generator) -> Pixels:
    """A film of old grease and dust, drawn out into streaks by the rotor's turning."""
    depth = np.clip(_blotch(size, rng, 0.2, radius=0.46) * rng.uniform(1.5, 5) + 0.2, 0, 1)
    streaks = noise(size, rng, int(rng.integers(6, 20)), 0.8)[: max(2, size // int(rng.integers(2, 12)))]
    film = rng.uniform(0.25, 0.65) + rng.uniform(0.08, 0.25) * cv2.resize(streaks, (size, size))
    specks = np.clip(noise(size, rng, max(4, size // 5), 0.7) - rng.uniform(1, 3), 0, 1)
    colour = _grease_colour(rng)
    return layered((colour * rng.uniform(1, 1.8), depth * film), (colour, depth * specks))


def leak(size: int, rng: Generator, colour: Field | None = None) -> Pixels:
    """Grease that wells from a seam along the decal's middle row, and is flung out from it."""
    x = np.linspace(-1, 1, size, dtype=np.float32)
    y = x[:, None] + rng.normal(0, 0.06) * x * x
    amount = np.clip(0.6 + 0.5 * wander(size, rng, int(rng.integers(3, 9)), 0.6), 0.05, 2) * (1 - x**4)
    bead = amount * np.exp(-((y / (rng.uniform(0.03, 0.13) * amount + 2 / size)) ** 2))
    spikes = np.exp(rng.uniform(0.3, 0.8) * wander(size, rng, int(rng.integers(6, 24)), 0.8))
    reach = log_uniform(rng, 0.06, 0.45) * amount * spikes + 0.01
    flung = np.minimum(amount, 1) * np.exp(-np.abs(y) / np.where(y > 0, reach, reach * rng.uniform(0.1, 0.8)))
    mottle = (1 + 0.15 * noise(size, rng, 8, 0.7)) * np.clip(4 * (1 - np.abs(y)), 0, 1)
    colour = _grease_colour(rng) if colour is None else colour
    return layered(
        (colour * rng.uniform(1, 1.5), softened(flung * mottle, 0.6) * rng.uniform(0.45, 1.1)),
        (colour * 0.7, bead * mottle * rng.uniform(0.4, 1.1)),
    )


def rusty_seam(size: int, rng: Generator) -> Pixels:
    return leak(size, rng, _rust_colours(rng)[0] * rng.uniform(0.65, 0.9))


def burn(size: int, rng: Generator) -> Pixels:
    """A lightning strike: a charred, frayed hole in a star of soot, with scorched tracks leading away."""
    depth = _blotch(size, rng, rng.uniform(0.15, 0.35), 0.8, radius=rng.uniform(0.1, 0.3))
    char = np.clip(depth * 4 + 0.5, 0, 1)
    x = np.linspace(-1, 1, size, dtype=np.float32)
    bearing = ((np.arctan2(x[:, None], x) / (2 * np.pi) + 0.5) * 127).astype(int)
    rays, radius = 1 + rng.uniform(0.05, 0.25) * wander(128, rng, 12, 0.8)[bearing], np.hypot(x[:, None], x)
    soot = softened(char, size * rng.uniform(0.05, 0.11))
    soot = (soot / (soot.max() + 1e-6)) ** (0.7 / np.maximum(rays, 0.3) ** 2) * np.clip(
        4 * (1 - radius), 0, 1
    )
    tracks, fibres = np.zeros((2, size * SUPERSAMPLING, size * SUPERSAMPLING), np.uint8)
    for _ in range(rng.choice([0, 0, 2, 4, 7])):
        reach = rng.uniform(0.25, 0.48) * np.exp(2j * np.pi * rng.random())
        draw_tapering(tracks, 0.5 + 0.5j + reach * crooked_path(size // 2, rng), 0.8 + size / 90, 0.7)
    for _ in range(rng.choice([0, 6, 20])):
        start, reach = (0.5 + 0.5j) + rng.normal(0, 0.08, 2) @ [1, 1j], rng.normal(0, 0.07, 2) @ [1, 1j]
        draw_tapering(fibres, start + reach * crooked_path(12, rng), 0.7, 0.3)
    tracked, frayed = (
        cv2.resize(each, (size, size), interpolation=cv2.INTER_AREA) / 255 for each in (tracks, fibres)
    )
    return layered(
        ((45, 85, 125), np.sqrt(soot) * soot * rng.uniform(0, 1)),
        ((22, 24, 26), soot * rng.uniform(0.6, 1.1) + 0.6 * tracked),
        ((10, 11, 13), char * (0.92 + 0.1 * noise(size, rng, 10, 0.9))),
        ((120, 145, 160), frayed * char * rng.uniform(0.3, 0.9)),
    )


def _bared(bare: Field, rng: Generator, level: float) -> Pixels:
    size = len(bare)
    texture = 1 + rng.uniform(0.01, 0.14) * noise(size, rng, 4, rng.uniform(0.5, 1))
    under = np.clip(noise(size, rng, 3) * 2 - rng.uniform(0, 4), 0, 1) * bare
    tints = np.array(BARE_TINTS, np.float32)[rng.integers(len(BARE_TINTS), size=2)]
    edge = np.clip(bare - softened(bare, rng.uniform(0.7, 1 + size / 50)), 0, 1)
    edge *= np.clip(2.2 + noise(size, rng, 4), 0, 4) * rng.choice([0, 0.3, 1, 1])
    lifted = np.clip(np.roll(bare, rng.integers(-2, 3, 2), (0, 1)) - bare, 0, 1)
    return layered(
        ((245,) * 3, lifted * rng.choice([0, 0.7]) * rng.random()),
        (level * texture[..., None] * tints[0], bare),
        (level * rng.uniform(0.6, 1.2) * tints[1], under),
        ((25, 28, 32), edge * min(1, 1.8 - level / 150) * rng.uniform(0.4, 1)),
    )


def _shard(size: int, rng: Generator) -> Field:
    """An angular outline."""
    corners = np.sort(rng.uniform(0, 2 * np.pi, rng.integers(6, 14)))
    points = rng.uniform(0.35, 1, len(corners)) * np.exp(1j * corners)
    points = np.concatenate(
        [np.linspace(a, b, 5)[:-1] for a, b in zip(points, np.roll(points, -1), strict=True)]
    )
    points += rng.normal(0, rng.uniform(0.01, 0.04), (len(points), 2)) @ [1, 1j]
    points = (points.real + 1j * rng.uniform(0.5, 1) * points.imag) * np.exp(2j * np.pi * rng.random())
    points -= points.mean()
    outline = (np.c_[points.real, points.imag] * 0.46 / np.abs(points).max() + 0.5) * size * 8
    canvas = cv2.fillPoly(np.zeros((size, size), np.uint8), [outline.astype(np.int32)], 255, cv2.LINE_AA, 3)
    return canvas.astype(np.float32) / 255


def _rust_colours(rng: Generator) -> tuple[Field, Field]:
    """Orange and brown."""
    orange, brown = (
        np.array([rng.uniform(0.25, 0.65) * green, green, 1]) for green in rng.uniform(0.45, 0.7, 2)
    )
    return rng.uniform(120, 205) * orange, rng.uniform(50, 140) * brown


def _grease_colour(rng: Generator) -> Field:
    brownness = rng.random()
    return rng.uniform(15, 80) * np.array([1 - 0.6 * brownness, 1 - rng.uniform(0.05, 0.3) * brownness, 1])


def _blotch(
    size: int, rng: Generator, raggedness: float, roughness: float = 0.7, radius: float = 0.38
) -> Field:
    """About 1 in the middle of an uneven patch, 0 at its edge and negative beyond."""
    x = np.linspace(-0.5, 0.5, size, dtype=np.float32)
    y = x[:, None]
    angle, slimness = float(rng.uniform(0, np.pi)), log_uniform(rng, 1, 2.8)
    cos, sin = float(np.cos(angle)), float(np.sin(angle))
    depth = 1 - np.hypot(x * cos + y * sin, slimness * (y * cos - x * sin)) / radius
    return np.minimum(depth + raggedness * noise(size, rng, 5, roughness), 6 * (0.44 - np.hypot(x, y)))


def _runs(source: Field, rng: Generator) -> Field:
    """Streaks below `source` that fade out before the decal ends."""
    size = len(source)
    ends = np.clip(0.8 + 0.18 * wander(size, rng, int(rng.integers(6, 14)), 0.5), 0.4, 0.98)
    left = (ends - np.linspace(0, 1, size)[:, None]) * 4
    return (np.maximum.accumulate(source, axis=0) ** 2 * np.clip(left, 0, 0.85)).astype(np.float32)


_PAINTERS = {
    FindingKind.CRACK: (crack,),
    FindingKind.CORROSION: (rust_patch, rust_patch, rusty_fitting),
    FindingKind.PAINT_LOSS: (chip, flaking),
    FindingKind.STAIN: (oil, smear),
    FindingKind.LIGHTNING: (burn,),
}
SEAM_PAINTERS = {FindingKind.STAIN: leak, FindingKind.CORROSION: rusty_seam}
"""Their decals belong on a seam, along the middle row."""
