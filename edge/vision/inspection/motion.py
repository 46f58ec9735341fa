"""Where the hub's surface has moved to between two inspected frames."""

from __future__ import annotations

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from edge.imaging.box import Box
from edge.imaging.picture import Picture, Pixels
from edge.vision.mask import HubMask

SIDE_PX = 160
FEWEST_CORNERS = 6

Motion = NDArray[Any]
"""A 3 x 3 matrix that takes source pixels of one frame to those of another."""


@dataclass(frozen=True, eq=False)
class Snapshot:
    """The hub at a standard size, which takes out most of an approach or a zoom."""

    grey: Pixels
    inside: Pixels
    to_source: Motion

    @classmethod
    def of(cls, picture: Picture, hub: HubMask) -> Snapshot:
        window = Box.around(hub.box.centre, hub.box.long_side, hub.box.long_side)
        bgr = np.empty((SIDE_PX, SIDE_PX, 3), np.uint8)
        picture.cut(window, bgr)
        grey = cv2.cvtColor(bgr, cv2.COLOR_BGR2GRAY)
        step = window.width / SIDE_PX
        width, height = (max(1, int(side / step)) for side in hub.box[2:])
        inside = np.zeros_like(grey)
        inside[Box((SIDE_PX - width) // 2, (SIDE_PX - height) // 2, width, height).slices] = hub.pixels(
            (width, height)
        )
        to_source = np.array([[step, 0, window.x], [0, step, window.y], [0, 0, 1]])
        return cls(grey, inside, to_source)

    @lru_cache(2)  # noqa: B019 (The tracks and what is recalled ask for the same.)
    def motion_to(self, later: Snapshot) -> Motion:
        """From the two outlines, corrected by optical flow where there are corners to follow."""
        correction = np.eye(3)
        corners = cv2.goodFeaturesToTrack(self.grey, 60, 0.01, 7, mask=self.inside)
        if corners is not None and len(corners) >= FEWEST_CORNERS:
            moved, status, _ = cv2.calcOpticalFlowPyrLK(
                self.grey, later.grey, corners, corners.copy(), winSize=(15, 15), maxLevel=2
            )
            found = status.ravel() > 0
            if found.sum() >= FEWEST_CORNERS:
                fit, agreeing = cv2.estimateAffinePartial2D(corners[found], moved[found])
                if fit is not None and agreeing.sum() >= max(FEWEST_CORNERS, 0.4 * len(corners)):
                    correction[:2] = fit
        return later.to_source @ correction @ np.linalg.inv(self.to_source)


def growth_of(motion: Motion) -> float:
    return float(np.hypot(*motion[0, :2]))


def carried(box: Box, motion: Motion) -> Box:
    x, y, _ = motion @ (*box.centre, 1)
    growth = growth_of(motion)
    return Box.around((float(x), float(y)), max(1, box.width * growth), max(1, box.height * growth))
