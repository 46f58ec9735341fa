"""A mask as a few hundred bytes: the rings that bound it, as steps from corner to corner."""

from itertools import accumulate

import cv2
import numpy as np

from edge.imaging.box import Box
from edge.imaging.picture import Pixels
from edge.vision.mask import HubMask

Outline = tuple[tuple[int, ...], ...]
"""Rings of dx, dy, dx, dy... in source pixels. Each ring's first step starts at the box's top left pixel.
Pixels on a ring are hub, and so are those inside an odd number of rings."""

MAX_POINTS = 2048
MAX_RINGS = 64
MAX_LENGTH_PX = 2**20
GRID_SIDE = 192
"""A longer side is traced in so many cells, so the cost doesn't follow the hub's size."""
TOLERANCES = 0.05, 0.036, 0.026, 0.018, 0.012
"""How far a ring may stray, as shares of area over perimeter. The first that is faithful enough is used."""
MAX_LOSS = 0.01
"""The IoU that simplifying may cost."""
SKETCH_SIDE, SKETCH_RINGS, SKETCH_TOLERANCE_CELLS = 64, 4, 1.5


def trace_outline(mask: HubMask, most_points: int = MAX_POINTS) -> Outline:
    box = mask.box
    columns, rows = min(box.width, GRID_SIDE), min(box.height, GRID_SIDE)
    return _stretched(
        _within_limit(_simple_rings(mask.pixels((columns, rows))), most_points), box, columns, rows
    )


def sketch_outline(mask: HubMask) -> Outline:
    """A few corners for each of the largest pieces, at a fraction of the bytes and the time."""
    box = mask.box
    columns, rows = min(box.width, SKETCH_SIDE), min(box.height, SKETCH_SIDE)
    rings = cv2.findContours(mask.pixels((columns, rows)), cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]
    largest = sorted(rings, key=cv2.contourArea)[-SKETCH_RINGS:]
    corners = [cv2.approxPolyDP(ring, SKETCH_TOLERANCE_CELLS, closed=True) for ring in largest]
    return _stretched(_within_limit(corners, MAX_POINTS), box, columns, rows)


def _stretched(rings: list[Pixels], box: Box, columns: int, rows: int) -> Outline:
    # Rings join the centres of edge cells. Stretched to the box's edge pixels, they don't shrink the hub.
    scale = (box.width - 1) / max(columns - 1, 1), (box.height - 1) / max(rows - 1, 1)
    return tuple(_steps(np.rint(ring * scale).astype(int).ravel()) for ring in rings)


def _simple_rings(cells: Pixels) -> list[Pixels]:
    exact = list(cv2.findContours(cells, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0])
    if not 0 < len(exact) <= MAX_RINGS:
        return exact
    area = cv2.countNonZero(cells)
    depth = area / max(_perimeter(exact), 1)
    for tolerance in TOLERANCES:
        rings = [cv2.approxPolyDP(ring, tolerance * depth, closed=True) for ring in exact]
        if cv2.countNonZero(cv2.fillPoly(np.zeros_like(cells), rings, (255,)) ^ cells) <= MAX_LOSS * area:
            return rings
    return exact


def _within_limit(rings: list[Pixels], most_points: int) -> list[Pixels]:
    """Past the limits a mask loses its specks, then its finest corners, and then, being noise, its shape."""
    rings = sorted(rings, key=len)[-MAX_RINGS:]
    if sum(map(len, rings)) > most_points:
        rings = [cv2.approxPolyDP(ring, 1.0, closed=True) for ring in rings]
    if sum(map(len, rings)) > most_points or _perimeter(rings) > 32 * GRID_SIDE:
        return [cv2.convexHull(np.concatenate(rings))]
    return rings


def _perimeter(rings: list[Pixels]) -> float:
    return sum(cv2.arcLength(ring, closed=True) for ring in rings)


def _steps(corners: Pixels) -> tuple[int, ...]:
    corners[2:] -= corners[:-2].copy()
    return tuple(corners.tolist())


def check_outline(outline: Outline, box: Box | None) -> None:
    if len(outline) > MAX_RINGS or sum(map(len, outline)) > 2 * MAX_POINTS:
        raise ValueError(f"an outline has at most {MAX_RINGS} rings and {MAX_POINTS} points")
    if sum(sum(map(abs, ring[2:])) for ring in outline) > MAX_LENGTH_PX:
        raise ValueError("the outline is too long")
    for ring in outline:
        if not box or not ring or len(ring) % 2:
            raise ValueError("a ring needs a box and pairs of numbers")
        for steps, side in (ring[::2], box.width), (ring[1::2], box.height):
            places = list(accumulate(steps))
            if min(places) < 0 or max(places) >= side:
                raise ValueError("a ring leaves its box")


def ring_points(outline: Outline, origin: tuple[int, int] = (0, 0)) -> list[Pixels]:
    """Each ring as N x 2 points (x, y). With the box's corner as `origin` they are the frame's pixels."""
    return [(np.reshape(ring, (-1, 2)).cumsum(axis=0) + origin).astype(np.int32) for ring in outline]


def fill_outline(outline: Outline, box: Box) -> Pixels:
    """The part of the mask within `box`, 0 or 255."""
    pixels = np.zeros((box.height, box.width), np.uint8)
    return cv2.fillPoly(pixels, ring_points(outline), (255,)) if outline else pixels
