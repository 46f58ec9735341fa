"""Lays out a plan of the farm from its turbines' positions. It has no background, so it needs no internet."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from edge.imaging.aims import METRES_A_DEGREE
from edge.imaging.box import Box
from edge.report.contents import Chapter
from edge.report.tiles import round_length

WIDTH, HEIGHT, MARGIN = 420, 280, 44
NARROWEST_M = 200
LETTER_WIDTH, LINE_HEIGHT = 7, 12


class MapDot(NamedTuple):
    chapter: Chapter
    x: float
    y: float
    label: Box | None
    """Where its name fits, if anywhere."""


class FarmMap(NamedTuple):
    dots: list[MapDot]
    radius: int
    bar_m: float
    bar_width: float
    width: int = WIDTH
    height: int = HEIGHT


def farm_map(worst_first: Sequence[Chapter]) -> FarmMap | None:
    """North is up. Where names would overlap, the worst turbines keep theirs."""
    placed = [(chapter, chapter.position) for chapter in worst_first if chapter.position]
    if len(placed) < 2:
        return None
    origin = placed[0][1]
    east_m = METRES_A_DEGREE * math.cos(math.radians(origin.latitude))
    easts = [math.remainder(position.longitude - origin.longitude, 360) * east_m for _, position in placed]
    souths = [(origin.latitude - position.latitude) * METRES_A_DEGREE for _, position in placed]
    scale = min(
        (side - 2 * MARGIN) / max(NARROWEST_M, max(values) - min(values))
        for side, values in ((WIDTH, easts), (HEIGHT, souths))
    )
    xs, ys = (
        [round(side / 2 + scale * (value - middle), 1) for value in values]
        for side, values in ((WIDTH, easts), (HEIGHT, souths))
        for middle in [(min(values) + max(values)) / 2]
    )
    radius = 7 if len(placed) <= 40 else 4
    taken = np.zeros((HEIGHT, WIDTH), bool)
    for point in zip(xs, ys, strict=True):
        taken[Box.around(point, 2 * radius, 2 * radius).slices] = True
    dots = [
        MapDot(chapter, x, y, _take_label(x, y, radius + 2, LETTER_WIDTH * len(chapter.turbine.name), taken))
        for (chapter, _), x, y in zip(placed, xs, ys, strict=True)
    ]
    bar_m = round_length(WIDTH / 4 / scale)
    return FarmMap(dots, radius, bar_m, round(bar_m * scale, 1))


def _take_label(x: float, y: float, gap: int, width: int, taken: NDArray[np.bool_]) -> Box | None:
    across, down = gap + width / 2, gap + LINE_HEIGHT / 2
    for centre in (x, y + down), (x, y - down), (x + across, y), (x - across, y):
        box = Box.around(centre, width, LINE_HEIGHT)
        if box.x >= 0 and box.right <= WIDTH and not taken[box.slices].any():
            taken[box.slices] = True
            return box
    return None
