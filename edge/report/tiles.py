"""Evidence as square tiles, with the place of its box and a scale bar. Several can share one scale."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from edge.imaging.picture import Pixels, resample
from edge.logbook.book import Logbook
from edge.logbook.entries import Sighting
from edge.logbook.storing.picture_files import decoded
from edge.vision.inspection.evidence import CONTEXT_IN_MARKS

BACKGROUND = 59, 50, 41
LONGEST_BAR = 0.45


class Tile(NamedTuple):
    jpeg: bytes
    mark: tuple[float, float, float, float]
    """The box's x, y, width and height, as shares of the tile's side."""
    side_mm: float | None

    @property
    def bar_mm(self) -> float | None:
        return self.side_mm and round_length(LONGEST_BAR * self.side_mm)


def round_length(most: float) -> float:
    """For a scale bar: 1, 2 or 5 times a power of ten."""
    power = 10.0 ** math.floor(math.log10(most))
    return max(step * power for step in (1, 2, 5) if step * power <= most or step == 1)


def encoded(pixels: Pixels, quality: int) -> bytes:
    options = [cv2.IMWRITE_JPEG_QUALITY, quality, cv2.IMWRITE_JPEG_OPTIMIZE, 1]
    return cv2.imencode(".jpg", pixels, options)[1].tobytes()


def tiles(logbook: Logbook, sightings: Sequence[Sighting], most_px: int, quality: int) -> list[Tile | None]:
    """At one scale: in millimetres where all of them have those, and else by the size of the hub."""
    in_mm = all(one.mm_per_px for one in sightings)
    scales = [one.mm_per_px if in_mm and one.mm_per_px else 1 / one.hub_px for one in sightings]
    pairs = list(zip(sightings, scales, strict=True))
    side = max(
        max(CONTEXT_IN_MARKS * one.box.long_side * scale for one, scale in pairs),
        min(max(one.region[2:]) * scale for one, scale in pairs),
    )
    return [
        _tile(logbook.evidence(one.id), one, side / scale, most_px, quality, side if in_mm else None)
        for one, scale in pairs
    ]


def _tile(
    jpeg: bytes, sighting: Sighting, side_px: float, most_px: int, quality: int, side_mm: float | None
) -> Tile | None:
    """`side_px` source pixels round the box. What the evidence does not reach is left dark."""
    if (evidence := decoded(jpeg)) is None:
        return None
    width, height = sighting.region[2:]
    side = max(16, min(most_px, round(side_px * evidence.shape[1] / width)))
    zoom = side / side_px
    size = max(1, round(width * zoom)), max(1, round(height * zoom))
    x, y, across, down = (share * size[axis % 2] for axis, share in enumerate(sighting.mark))
    left, top = round(side / 2 - x - across / 2), round(side / 2 - y - down / 2)
    if size[0] < evidence.shape[1]:  # A warp alone would skip pixels, and with them a thin crack.
        evidence = resample(evidence, size)
    move = np.array([[size[0] / evidence.shape[1], 0, left], [0, size[1] / evidence.shape[0], top]])
    pixels = np.asarray(cv2.warpAffine(evidence, move, (side, side), borderValue=BACKGROUND), np.uint8)
    mark = (left + x) / side, (top + y) / side, across / side, down / side
    return Tile(encoded(pixels, quality), mark, side_mm)
