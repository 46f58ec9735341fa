"""Noise and the blocks that compression leaves, from the middle of a hub at full resolution."""

from typing import NamedTuple

import cv2
import numpy as np

from edge.imaging.box import Box
from edge.imaging.picture import Picture

PATCH_PX = 256
BLOCK_PX = 8
LARGEST_KINK = 16
"""In grey levels. Up to this, so that seams weigh no more than the borders of blocks."""
USUAL_KINK = 3
"""Keeps faint blocks on the smoothest paint from counting."""
_KINK = np.array([[1], [-2], [1]], np.float32)
_SIGMA_PER_MEDIAN = 1.48 / 6


class Grain(NamedTuple):
    noise: float = 0.0
    """Its standard deviation, in grey levels."""
    blockiness: float = 0.0
    """By what share the picture has more kinks on a grid of blocks, wherever that starts, than off it."""


def measure_grain(picture: Picture, hub_box: Box) -> Grain:
    region = Box.around(hub_box.centre, PATCH_PX, PATCH_PX).intersect(hub_box)
    if min(region[2:]) < 4 * BLOCK_PX:
        return Grain()
    grey = picture.grey(region, region[2:])
    down, across = (cv2.filter2D(rows, cv2.CV_16S, _KINK) for rows in (grey, cv2.transpose(grey)))
    ripple = cv2.convertScaleAbs(cv2.filter2D(down[::2], -1, _KINK.T))
    median = cv2.calcHist([ripple], [0], None, [256], [0, 256]).cumsum().searchsorted(ripple.size / 2)
    on_grid = off_grid = 0.0
    for kinks in down, across:
        whole_blocks = cv2.convertScaleAbs(kinks[1 : 1 + (len(kinks) - 2) // BLOCK_PX * BLOCK_PX])
        limited = cv2.threshold(whole_blocks, LARGEST_KINK, 0, cv2.THRESH_TRUNC)[1]
        means = cv2.reduce(limited, 1, cv2.REDUCE_AVG, dtype=cv2.CV_32F)
        phases = sorted(means.reshape(-1, BLOCK_PX).mean(axis=0).tolist())
        on_grid, off_grid = on_grid + phases[-1] / 2, off_grid + (phases[3] + phases[4]) / 4
    return Grain(float(median) * _SIGMA_PER_MEDIAN, (on_grid - off_grid) / (off_grid + USUAL_KINK))
