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


def log_uniform(rng: np.random.Generator, low: float, high: float) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def noise(size: int, rng: np.random.Generator, cells: int = 4, roughness: float = 0.6) -> Field:
    """Fractal noise with a standard deviation of 1, whose coarsest grain is `cells` across."""
    field: cv2.typing.MatLike = rng.standard_normal((cells, cells), np.float32)
    weight = 1.0
    while 2 * len(field) < size:
        side, weight = 2 * len(field), weight * roughness
        field = cv2.resize(field, (side, side), interpolation=cv2.INTER_CUBIC)
        field = field + weight * rng.standard_normal((side, side), np.float32)
    field = cv2.resize(field, (size, size))
    return (field - field.mean()) / field.std()


def wander(count: int, rng: np.random.Generator, cells: int = 4, roughness: float = 0.6) -> Field:
    """The same along a line."""
    along, line, weight = np.linspace(0, 1, count), np.zeros(count), 1.0
    while weight == 1 or cells < count:
        line += weight * np.interp(along, np.linspace(0, 1, cells), rng.normal(size=cells))
        cells, weight = 2 * cells, weight * roughness
    return ((line - line.mean()) / line.std()).astype(np.float32)


def softened(field: Field, sigma_px: float) -> Field:
    return cv2.GaussianBlur(field, (0, 0), sigma_px)


def layered(*layers: tuple[ArrayLike, Field]) -> Pixels:
    """A decal of (BGR colour, opacity) layers, lowest first. A colour is one triple or one a pixel."""
    opacity = np.zeros(layers[0][1].shape, np.float32)
    weighted = np.zeros((3, *opacity.shape), np.float32)
    for colour, cover in layers:
        cover, planes = np.clip(cover, 0, 1, dtype=np.float32), np.asarray(colour, np.float32)
        planes = planes[:, None, None] if planes.ndim == 1 else planes.transpose(2, 0, 1)
        weighted += (planes - weighted) * cover
        opacity += (1 - opacity) * cover
    return cv2.convertScaleAbs(cv2.merge([*np.maximum(weighted, 0) / (opacity + 1e-6), 255 * opacity]))


def turned(decal: Pixels, degrees: float, scale: float = 1.0) -> Pixels:
    """Anticlockwise, on a square large enough for the corners."""
    side, middle = round(1.2 * scale * len(decal)), (len(decal) - 1) / 2
    matrix = cv2.getRotationMatrix2D((middle, middle), degrees, scale)
    matrix = matrix + np.array([0, 0, (side - len(decal)) / 2])
    return cv2.warpAffine(decal, matrix, (side, side), borderValue=(PAINT_LEVEL,) * 3 + (0,))


def apply_decal(
    bgr: Pixels, decal: Pixels, centre: tuple[float, float], surface: Pixels, strength: float = 1.0
) -> Pixels:
    """Tint `bgr` in place where the mask `surface` is set, keeping its shading. Returns how much each
    pixel changed."""
    change = np.zeros(surface.shape, np.uint8)
    whole = Box.around(centre, *decal.shape[:2])
    region = whole.intersect(Box(0, 0, surface.shape[1], surface.shape[0]))
    if region.area:
        part = decal[region._replace(x=region.x - whole.x, y=region.y - whole.y).slices]
        opacity = cv2.multiply(
            part[..., 3], surface[region.slices], scale=strength / 255**2, dtype=cv2.CV_32F
        )
        before = bgr[region.slices]
        covered = cv2.multiply(before, cv2.cvtColor(part, cv2.COLOR_BGRA2BGR), scale=1 / PAINT_LEVEL)
        after = cv2.blendLinear(covered, before, opacity, 1 - opacity)
        change[region.slices] = cv2.cvtColor(cv2.absdiff(before, after), cv2.COLOR_BGR2GRAY)
        before[:] = after
    return change
