"""How blurred a hub is in its worst direction, from a few of its edges at full resolution."""

import math

import cv2
import numpy as np

from edge.imaging.box import Box
from edge.imaging.picture import Picture, Pixels

DIRECTIONS = ((1, 0), (1, 1), (0, 1), (-1, 1))
EDGES = 3
"""For each direction. The sharpest counts, since the others may be soft shadows."""
EDGES_APART_CELLS = 4
LINES = 7
"""Averaged along an edge, which takes out noise, and edges that face another way."""


def measure_blur_px(picture: Picture, box: Box, thumbnail: Pixels, near_hub: Pixels) -> float:
    """How many source pixels a sharp edge is spread over. `thumbnail` is `box` in grey.

    Paint is smooth, so only edges say anything. Motion spreads only those that face it.
    """
    cell_x, cell_y = box.width / thumbnail.shape[1], box.height / thumbnail.shape[0]
    length = max(32, round(4 * max(cell_x, cell_y)))
    slope_x, slope_y = (slope.astype(np.float32) for slope in cv2.spatialGradient(thumbnail))
    worst_px = 0.0
    for dx, dy in DIRECTIONS:
        facing = np.abs(dx * slope_x + dy * slope_y) - np.abs(dx * slope_y - dy * slope_x)
        unused, sharpest_px = near_hub.copy(), math.inf
        for _ in range(EDGES):
            x, y = cv2.minMaxLoc(facing, unused)[3]
            if x < 0 or sharpest_px <= worst_px:
                break
            cv2.circle(unused, (x, y), EDGES_APART_CELLS, (0,), -1)
            centre = int(box.x + (x + 0.5) * cell_x), int(box.y + (y + 0.5) * cell_y)
            sharpest_px = min(sharpest_px, _edge_width_px(picture, centre, (dx, dy), length))
        worst_px = max(worst_px, sharpest_px)
    return worst_px


def _edge_width_px(
    picture: Picture, centre: tuple[int, int], direction: tuple[int, int], length: int
) -> float:
    """An edge's height over its steepest step."""
    dx, dy = direction
    region = Box.around(centre, abs(dx) * length + LINES + 1, abs(dy) * length + LINES + 1)
    region = region.intersect(picture.box)
    patch = picture.grey(region, region[2:])
    x = centre[0] - region.x - dx * (length // 2) + dy * (LINES // 2)
    y = centre[1] - region.y - dy * (length // 2) - dx * (LINES // 2)
    lines = cv2.warpAffine(
        patch,
        np.array([[dx, -dy, x], [dy, dx, y]], np.float32),
        (length, LINES),
        flags=cv2.INTER_NEAREST | cv2.WARP_INVERSE_MAP,
        borderMode=cv2.BORDER_REPLICATE,
    )
    profile = cv2.reduce(lines, 0, cv2.REDUCE_SUM, dtype=cv2.CV_32F)
    lowest, highest = cv2.minMaxLoc(profile)[:2]
    steepest = cv2.norm(profile[:, 1:], profile[:, :-1], cv2.NORM_INF)
    return math.hypot(dx, dy) * (highest - lowest) / steepest if steepest else length
