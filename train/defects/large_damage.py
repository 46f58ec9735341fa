"""Paints damage that is too large for a patch: holes set into a hub, and grease flung along a blade."""

from __future__ import annotations

import cv2
import numpy as np
from numpy.random import Generator

from edge.imaging.box import Box
from edge.imaging.picture import Pixels
from edge.vision.inspection.quality import lit_paint
from edge.vision.inspection.scanner import PAINT_LEVEL
from train.defects.decal import Field, layered, log_uniform, noise, softened, wander
from train.defects.renders import Render
from train.scenes.chance import Chance
from train.scenes.components import Component
from train.scenes.outlines import lost_panel, neat_hole, neat_outline, torn_hole
from train.scenes.turbine.assembly import LAMINATES

SMALLEST_LIFTED_PX = 30


def drawn_hole(size: int, texture: Pixels, rng: Generator, is_neat: bool = False) -> Pixels:
    """A BGRA patch: a torn outline round `texture`, in deep shade. Only that tells it from a neat one."""
    chance = Chance(rng.random())
    outline = (
        _neat_opening(chance) if is_neat else torn_hole(chance) if rng.random() < 0.8 else lost_panel(chance)
    )
    gone = cv2.resize(outline, (size, size)) / np.float32(255)
    gone = np.rot90(gone, int(rng.integers(4))).copy()
    inside = cv2.resize(texture, (size, size), interpolation=cv2.INTER_AREA).astype(np.float32)
    grey = inside.mean(axis=2, keepdims=True)
    inside = (grey + (inside - grey) * rng.uniform(0, 0.8)) / (grey.mean() + 1)
    inside = inside ** rng.choice([0.15, 0.6, 1, 1.5]) * log_uniform(rng, 8, 75)
    sun = np.roll(gone, rng.integers(-size // 5, size // 5 + 1, 2), (0, 1))[..., None]
    rim = (
        softened(gone, 0.4 + size * rng.uniform(0.005, 0.03))
        * (2.5 + noise(size, rng, 8) * (not is_neat))
        * rng.choice([0, 1])
    )
    laminate = np.array(LAMINATES[rng.integers(len(LAMINATES))]) * rng.uniform(0.5, 1.1)
    return layered(
        (laminate, rim), (np.minimum(inside * (1 + rng.choice([0, 0.8]) * (sun - 0.5)), 220), gone)
    )


def _neat_opening(chance: Chance) -> Pixels:
    """A manhole, or the crescent between two round parts."""
    if chance.odds(0.5):
        return neat_hole(neat_outline(chance) * chance.uniform(0.3, 0.6))
    oval = np.exp(1j * np.linspace(0, 2 * np.pi, 49))
    oval = oval.real * chance.uniform(0.4, 1) + 1j * oval.imag
    return cv2.subtract(
        neat_hole(oval), neat_hole(oval * chance.uniform(0.85, 1.1) + chance.uniform(0.15, 0.5))
    )


def weathered_band(size: int, rng: Generator) -> Pixels:
    """A decal of tape or a sleeve round a blade, at some distance below the decal's middle row."""
    out, start = np.linspace(-1, 1, size, dtype=np.float32)[:, None], rng.uniform(0.15, 0.6)
    across = out.T
    bent = out + rng.normal(0, 0.3) * across**2
    band = ((bent > start) & (bent < start + rng.uniform(0.05, 0.25)) & (abs(across) < 0.5)).astype(
        np.float32
    )
    grain = cv2.resize(noise(size, rng, 12, 0.9)[:, : size // 6 + 2], (size, size))
    colour = rng.uniform(60, 150) * np.array([rng.uniform(0.6, 1), rng.uniform(0.85, 1), 1])
    return layered((colour, band * (rng.uniform(0.5, 0.9) + rng.uniform(0.03, 0.15) * grain)))


def lifted_hole(render: Render) -> Pixels | None:
    """A rendered break as a BGRA patch, as it would look in paint of level PAINT_LEVEL."""
    box = Box(*cv2.boundingRect(render.broken))
    if render.plan.break_kind not in ("hole", "panel") or render.broken.sum() < SMALLEST_LIFTED_PX**2 / 2:
        return None
    paint = max(*lit_paint(render.bgr, (render.components == Component.HUB).view(np.uint8)), 1)
    bgr = cv2.convertScaleAbs(render.bgr, alpha=PAINT_LEVEL / paint)
    if cv2.mean(bgr, render.broken)[1] > 0.6 * PAINT_LEVEL:  # Haze has hidden it.
        return None
    whole = np.pad(np.dstack([bgr, 255 * render.broken]), ((box.long_side,) * 2,) * 2 + ((0, 0),))
    x, y = box.centre
    return whole[Box.around((x + box.long_side, y + box.long_side), *(box.long_side + 2,) * 2).slices]


def set_in(bgr: Pixels, hole: Pixels, hub: Pixels, rng: Generator) -> Pixels:
    """Covers part of the mask `hub` in place. Returns how far each pixel is covered, from 0 to 1."""
    depth = cv2.distanceTransform(np.pad(hub[1:-1, 1:-1], 1), cv2.DIST_L2, 3)
    y, x = rng.choice(np.argwhere(depth >= min(0.3 * len(hole), 0.8 * depth.max())))
    shift = np.array([[1, 0, x - len(hole) // 2], [0, 1, y - len(hole) // 2]], np.float32)
    placed = cv2.warpAffine(hole, shift, hub.shape[::-1])
    cover = placed[..., 3] * (hub > 0) / np.float32(255)
    lit = cv2.transform(placed[..., :3].copy(), np.diag(lit_paint(bgr, hub)) / PAINT_LEVEL)
    bgr[:] = cv2.blendLinear(lit, bgr, cover, 1 - cover)
    return cover


def flung_grease(size: int, rng: Generator) -> Pixels:
    """A decal of what runs down from a seam along its middle row: a film, streaks or thin lines."""
    across = np.linspace(-1, 1, size, dtype=np.float32)
    out, reach, half = across[:, None], rng.uniform(0.3, 0.95), log_uniform(rng, 0.07, 0.45)
    ends = reach * np.clip(
        1 + rng.uniform(0.05, 0.4) * wander(size, rng, int(rng.integers(8, 40)), 0.8), 0.1, 1.05
    )
    fade = np.clip(1 - out / ends, 0, 1) ** rng.uniform(0.3, 1.2) * np.clip(
        1 + out / rng.uniform(0.01, 0.12), 0, 1
    )
    fan = np.clip((half * (1 + rng.uniform(-0.5, 1.5) * out) - abs(across)) * rng.uniform(8, 40), 0, 1)
    streaks = cv2.resize(
        noise(size, rng, int(rng.integers(8, 50)), 0.8)[: size // rng.choice([3, 12, 30]) + 2], (size, size)
    )
    film = fade * fan * np.clip(1 + rng.uniform(0.1, 0.9) * streaks, 0, 2)
    brownness, has_lines = rng.random(), rng.random() < 0.35
    colour = rng.uniform(15, 110) * np.array([1 - 0.65 * brownness, 1 - 0.25 * brownness, 1])
    lines = _thin_lines(size, reach, half, rng) * fade**0.3 if has_lines else 0 * film
    return layered(
        (colour, film * log_uniform(rng, 0.2, 1) * (0.4 if has_lines else 1)), (colour * 0.5, lines)
    )


def _thin_lines(size: int, reach: float, half: float, rng: Generator) -> Field:
    canvas, along = np.zeros((2 * size, 2 * size), np.uint8), np.linspace(0, 1, 12)
    for _ in range(round(log_uniform(rng, 4, 45))):
        sideways = rng.uniform(-half, half) + rng.normal(0, 0.1) * along + rng.normal(0, 0.05) * along**2
        path = (np.c_[sideways, reach * rng.uniform(0.3, 1) * along] + 1) * size
        cv2.polylines(
            canvas, [path.astype(np.int32)], False, (int(rng.integers(110, 255)),), int(rng.integers(1, 4))
        )
    return cv2.resize(canvas, (size, size), interpolation=cv2.INTER_AREA) / np.float32(255)
