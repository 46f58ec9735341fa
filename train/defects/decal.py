"""Decals: square BGRA pictures, coloured as they would look on white paint of level PAINT_LEVEL."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

from edge.imaging.box import Box
from edge.imaging.picture import Pixels
from edge.vision.inspection.scanner import PAINT_LEVEL

Field = NDArray[Any]
"""A float32 square."""


def noise(size: int, rng: np.random.Generator, cells: int = 4, roughness: float = 0.6) -> Field:
    """Fractal noise with a standard deviation of 1, whose coarsest grain is `cells` across."""
    field: cv2.typing.MatLike = rng.standard_normal((cells, cells), np.float32)
    weight = 1.0
    while len(field) < size:
        side, weight = min(size, 2 * len(field)), weight * roughness
        field = cv2.resize(field, (side, side), interpolation=cv2.INTER_CUBIC)
        field = field + weight * rng.standard_normal((side, side), np.float32)
    field = cv2.resize(field, (size, size))
    return (field - field.mean()) / field.std()


def layered(*layers: tuple[ArrayLike, Field]) -> Pixels:
    """A decal of (BGR colour, opacity) layers, lowest first. A colour is one triple or one a pixel."""
    opacity = np.zeros((*layers[0][1].shape, 1), np.float32)
    weighted = np.zeros((*layers[0][1].shape, 3), np.float32)
    for colour, cover in layers:
        cover = np.clip(cover, 0, 1, dtype=np.float32)[..., None]
        weighted += (np.asarray(colour, np.float32) - weighted) * cover
        opacity += (1 - opacity) * cover
    return np.clip(np.dstack([weighted / (opacity + 1e-6), 255 * opacity]), 0, 255).astype(np.uint8)


def apply_decal(bgr: Pixels, decal: Pixels, centre: tuple[float, float], surface: Pixels) -> Pixels:
    """Tint `bgr` in place where the mask `surface` is set, keeping its shading. Returns how much each
    pixel changed."""
    change = np.zeros(surface.shape, np.uint8)
    whole = Box.around(centre, *decal.shape[:2])
    region = whole.intersect(Box(0, 0, surface.shape[1], surface.shape[0]))
    if region.area:
        part = decal[region._replace(x=region.x - whole.x, y=region.y - whole.y).slices].astype(np.float32)
        opacity = (part[..., 3] * surface[region.slices] / 255**2)[..., None]
        before = bgr[region.slices]
        after = cv2.convertScaleAbs(before * (1 + opacity * (part[..., :3] / PAINT_LEVEL - 1)))
        change[region.slices] = cv2.cvtColor(cv2.absdiff(before, after), cv2.COLOR_BGR2GRAY)
        before[:] = after
    return change
