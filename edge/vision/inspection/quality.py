"""Measures how well a hub shows, from a thumbnail of it and four small patches at full resolution."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from edge.imaging.box import Box
from edge.imaging.picture import Picture, Pixels
from edge.vision.mask import HubMask

THUMBNAIL = (48, 48)
CLIPPED_LEVEL = 250
DIRECTIONS = ((1, 0), (1, 1), (0, 1), (-1, 1))
LINES = 5


@dataclass(frozen=True)
class Quality:
    blur_px: float
    """How many source pixels a sharp edge is spread over."""
    clipped_share: float
    paint_bgr: tuple[float, ...]
    """The colour of the hub's lit paint."""


def measure_quality(picture: Picture, hub: HubMask) -> Quality:
    thumbnail, inside = _thumbnail(picture, hub)
    grey = cv2.cvtColor(thumbnail, cv2.COLOR_BGR2GRAY)
    return Quality(
        blur_px=_blur_px(picture, hub.box, grey, cv2.dilate(inside, np.ones((3, 3), np.uint8))),
        clipped_share=np.count_nonzero(inside[grey >= CLIPPED_LEVEL]) / cv2.countNonZero(inside),
        paint_bgr=lit_paint(thumbnail, inside),
    )


def paint_of(picture: Picture, hub: HubMask) -> tuple[float, ...]:
    return lit_paint(*_thumbnail(picture, hub))


def _thumbnail(picture: Picture, hub: HubMask) -> tuple[Pixels, Pixels]:
    inside = hub.pixels(THUMBNAIL)
    if not cv2.countNonZero(inside):
        inside.fill(255)
    return picture.bgr(hub.box, THUMBNAIL), inside


def lit_paint(bgr: Pixels, inside: Pixels) -> tuple[float, ...]:
    """The mean colour of the pixels within `inside` that are at least as bright as their average."""
    grey = cv2.cvtColor(bgr, cv2.COLOR_BGR2GRAY)
    bright = cv2.threshold(grey, cv2.mean(grey, inside)[0] - 1, 255, cv2.THRESH_BINARY)[1]
    return tuple(cv2.mean(bgr, bright & inside)[:3])


def _blur_px(picture: Picture, box: Box, thumbnail: Pixels, near_hub: Pixels) -> float:
    """The width of the strongest edge that faces each of four directions.

    Paint is smooth, so only edges say anything. The second widest counts: motion spreads edges in
    three of the directions, while one edge may simply be a soft shadow.
    """
    cell_x, cell_y = box.width / THUMBNAIL[0], box.height / THUMBNAIL[1]
    side = max(40, round(4 * max(cell_x, cell_y)))
    slope_x, slope_y = (slope.astype(np.float32) for slope in cv2.spatialGradient(thumbnail))
    widths = []
    for dx, dy in DIRECTIONS:
        facing = np.abs(dx * slope_x + dy * slope_y) - np.abs(dx * slope_y - dy * slope_x)
        x, y = cv2.minMaxLoc(facing, near_hub)[3]
        around = Box.around((box.x + (x + 0.5) * cell_x, box.y + (y + 0.5) * cell_y), side, side)
        region = around.intersect(picture.box)
        patch = cv2.cvtColor(picture.bgr(region, region[2:]), cv2.COLOR_BGR2GRAY)
        centre = around.x - region.x + side // 2, around.y - region.y + side // 2
        widths.append(_edge_width_px(patch, centre, (dx, dy), side))
    return sorted(widths)[-2]


def _edge_width_px(patch: Pixels, centre: tuple[int, int], direction: tuple[int, int], length: int) -> float:
    """An edge's height over its steepest step, along a few lines that cross it."""
    dx, dy = direction
    start = (
        centre[0] - dx * (length // 2) + dy * (LINES // 2),
        centre[1] - dy * (length // 2) - dx * (LINES // 2),
    )
    lines = cv2.warpAffine(
        patch,
        np.array([[dx, -dy, start[0]], [dy, dx, start[1]]], np.float32),
        (length, LINES),
        flags=cv2.INTER_NEAREST | cv2.WARP_INVERSE_MAP,
        borderMode=cv2.BORDER_REPLICATE,
    )
    height = int(np.ptp(lines, axis=1).max())
    steepest = int(cv2.absdiff(lines[:, 1:], lines[:, :-1]).max())
    return math.hypot(dx, dy) * height / steepest if steepest else length
