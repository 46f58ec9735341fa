"""Trims a mark's box to the pixels that differ from the paint round it.

The network's cells add a margin of several pixels, which makes a small defect large and hides its growth.
"""

import cv2
import numpy as np

from edge.imaging.box import Box
from edge.imaging.picture import Picture
from edge.vision.inspection.scanner import CELL_PX

MARK_PX = 32
CONTEXT_IN_MARKS = 2.5
PAINT_WINDOW_PX = 45
"""A median over this much passes the mark by, and keeps straight edges, such as the hub's outline."""
BLACK = np.float32(10)
SHARE_OF_STRONG, TIMES_GRAIN, FAINTEST = 0.3, 3, 0.015
FEWEST_PIXELS = 8
MOST_TRIMMED = 0.1
"""Of the long side, or one cell if that is more. Further in, the network may see what is too faint here."""


def trimmed(box: Box, picture: Picture) -> Box:
    side, scale = CONTEXT_IN_MARKS * box.long_side, MARK_PX / box.long_side
    region = Box.around(box.centre, side, side).intersect(picture.box)
    pixels = picture.bgr(region, (max(1, round(region.width * scale)), max(1, round(region.height * scale))))
    gains = cv2.log((pixels + BLACK) / (cv2.medianBlur(pixels, PAINT_WINDOW_PX) + BLACK))
    grey = gains.mean(axis=2, keepdims=True)
    contrast = np.abs(grey[..., 0]) + np.abs(gains - grey).sum(axis=2)
    cells = Box(*(round(value * scale) for value in (box.x - region.x, box.y - region.y, *box[2:])))
    inside = contrast[cells.slices]
    if inside.size < FEWEST_PIXELS:
        return box
    strong, grain = np.percentile(inside, 90), np.median(contrast)
    marked = inside > max(SHARE_OF_STRONG * strong, TIMES_GRAIN * grain, FAINTEST)
    if np.count_nonzero(marked) < FEWEST_PIXELS:
        return box
    x, y, width, height = (round(value / scale) for value in cv2.boundingRect(marked.view(np.uint8)))
    most_px = min(max(CELL_PX, round(MOST_TRIMMED * box.long_side)), (min(box[2:]) - 1) // 2)
    return Box.enclosing([Box(box.x + x, box.y + y, width, height), box.grown(-most_px)]).intersect(box)
