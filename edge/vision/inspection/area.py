"""What is inspected: the hub, its blades' roots, and the seams between them."""

from __future__ import annotations

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from edge.imaging.box import Box
from edge.imaging.picture import Pixels, place
from edge.vision.geometry import Place
from edge.vision.mask import HubMask
from edge.vision.patches import draw_in_window

GRID_OF_HUB = 100
"""The area is drawn with this many cells along the hub. The widths below are in those cells."""
SEAM = 8
"""A gap up to twice this wide between the hub and a root is closed."""
SLACK = 2
"""The masks may fall this much short."""
BAND = 12
"""Where no root is known, so much round the hub stands in for them."""
RIM = 3
AT_SEAM = 5
AHEAD_OF_ROOTS = 0.85
"""In hub radii."""


@dataclass(frozen=True, eq=False)
class InspectedArea:
    box: Box
    """In source pixels, inside the picture."""
    grid: Pixels
    """Stretched over `box`, and not 0 on the area."""

    @classmethod
    def round_hub(cls, hub: HubMask, bounds: Box) -> InspectedArea:
        masks = [mask for mask in (hub, hub.roots) if mask]
        window, size = _window(masks, hub, BAND + 1)
        drawn = [draw_in_window(mask, window, size) for mask in masks]
        if hub.roots:
            joined = _within(~_within(drawn[0] | drawn[1], SEAM), SEAM - SLACK)
            return cls._clipped(window, ~joined, bounds)
        return cls._clipped(window, _within(drawn[0], BAND), bounds)

    @classmethod
    def within_hub(cls, hub: HubMask, bounds: Box) -> InspectedArea:
        """For a network with no check, which would take the ground at a loose mask's edge for rust."""
        window, size = _window([hub], hub, 1)
        return cls._clipped(window, ~_within(~draw_in_window(hub, window, size), RIM), bounds)

    @classmethod
    def _clipped(cls, window: Box, grid: Pixels, bounds: Box) -> InspectedArea:
        cells, step = Box(*cv2.boundingRect(grid)), window.width / grid.shape[1]
        x, y, width, height = (round(value * step) for value in cells)
        box = Box(window.x + x, window.y + y, width, height).intersect(bounds)
        return cls(box, cls(window, grid).cells(box, cells[2:]).view(np.uint8) if box.area else grid)

    def cells(self, window: Box, size: tuple[int, int]) -> NDArray[np.bool_]:
        """Which of (width, height) `size` cells over `window` have their middles on the area."""
        return draw_in_window(HubMask(self.box, np.uint8(255) * (self.grid > 0), 1.0), window, size) > 0

    def touches(self, box: Box) -> bool:
        return bool(self.grid[place(self.box, box, self.grid.shape[::-1])[1].slices].any())


def part_at(box: Box, where: Place | None, hub: HubMask) -> str:
    """Whether a box's middle is on the "spinner", or on a "root" or its seam."""
    if where and where.forward > AHEAD_OF_ROOTS:
        return "spinner"  # At the nose's outline, with a root behind it.
    reach = AT_SEAM * hub.box.long_side / GRID_OF_HUB
    near = Box.around(box.centre, 2 * reach + 1, 2 * reach + 1)
    if hub.roots:
        is_far_out = not hub.box.grown(round(SEAM / AT_SEAM * reach)).intersect(near).area
        return "root" if is_far_out or draw_in_window(hub.roots, near, (5, 5)).any() else "spinner"
    return "spinner" if draw_in_window(hub, near, (5, 5))[2, 2] else "root"


def _window(masks: list[HubMask], hub: HubMask, margin: int) -> tuple[Box, tuple[int, int]]:
    step = hub.box.long_side / GRID_OF_HUB
    window = Box.enclosing([mask.box for mask in masks]).grown(round(margin * step) + 1)
    return window, (round(window.width / step), round(window.height / step))


def _within(grid: Pixels, reach: int) -> Pixels:
    """255 within `reach` of a cell that is 255."""
    return np.uint8(255) * (cv2.distanceTransform(~grid, cv2.DIST_L2, 3) <= reach)
