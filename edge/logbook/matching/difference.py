"""What differs between two inspections' pictures of one place, once they are registered.

The hub's geometry lays them within a quarter of its radius of each other, and the edges round the mark do
better only half of the time. So a mark is searched for wherever its surroundings nearly fit.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import cv2
import numpy as np

from edge.imaging.box import Box
from edge.logbook.matching.projection import Floats
from edge.logbook.matching.registration import Crop, Patch, edges

WINDOW_PX = 80
WINDOW_RADII = 1.3
WINDOW_IN_MARKS = 2.6
SEARCH_RADII = 0.45
GEOMETRY_WEIGHT = 0.15
"""The correlation that is given up at the search's edge."""
MISFIT_WEIGHT = 4.0
"""What a worse fit of the surroundings takes from the mark's."""
MARK_PX = 28
MARKED_SHARE = 0.5
"""From this share of its strength, a pixel counts as part of the mark."""


class Presence(NamedTuple):
    registration: float
    """How well the mark's surroundings fit the other picture, from 0 to 1."""
    likeness: float
    """How well the mark itself fits anywhere near, in pattern and strength, from 0 to 1."""
    marking: float
    """How marked the paint is there, against the mark itself."""
    centre: tuple[float, float]
    """Where its middle lies in the other picture."""


def presence(own: Crop, box: Box, radius_px: float, other: Crop, guess: Floats, warp: Floats) -> Presence:
    """`warp` takes a step in the mark's picture to one in the other, where it lies near `guess`."""
    step = max(WINDOW_RADII * radius_px, WINDOW_IN_MARKS * box.long_side) / WINDOW_PX
    search = max(1, round(SEARCH_RADII * radius_px / step))
    near = own.patch(box.centre, step * np.eye(2), WINDOW_PX)
    wide = other.patch(guess, step * warp, WINDOW_PX + 2 * search)
    mark = Box.around((WINDOW_PX / 2,) * 2, box.width / step + 4, box.height / step + 4)

    bell = cv2.getGaussianKernel(WINDOW_PX, WINDOW_PX / 3.5, cv2.CV_32F)
    weights = np.asarray(bell @ bell.T / bell.max() ** 2, np.float32)
    weights[mark.slices] = 0
    # Beyond its own picture there is nothing to register by.
    x, y, width, height = own.region
    across, down = np.array(box.centre)[:, None] + step * (np.arange(WINDOW_PX) - WINDOW_PX / 2)
    weights *= np.outer((y <= down) & (down <= y + height), (x <= across) & (across <= x + width))
    products, own_power, power = _sums(edges(near), edges(wide), weights)
    correlations = products / np.sqrt((own_power + 1) * (power + 1))
    shifts = np.mgrid[-search : search + 1, -search : search + 1][::-1]
    fits = correlations - GEOMETRY_WEIGHT * (shifts**2).sum(axis=0) / search**2

    weights = np.zeros_like(weights)
    weights[mark.slices] = 1
    products, own_power, power = _sums(_contrast(near, mark), _contrast(wide, mark), weights)
    misfits = MISFIT_WEIGHT * (fits.max() - fits)
    likenesses = 2 * products / (own_power + power + 1e-6) - misfits
    registered, found = (
        np.unravel_index(each.argmax(), fits.shape) for each in (fits, fits + likenesses.clip(0))
    )
    x, y = (guess + step * warp @ shifts[:, found[0], found[1]]).tolist()
    marking = np.sqrt(power[registered] / (own_power + 1e-6))
    return Presence(float(correlations[registered]), float(likenesses.max()), float(marking), (x, y))


def spread(own: Crop, box: Box, other: Crop, other_box: Box, warp: Floats) -> float:
    """How many times as far the mark spreads as in the other picture, within the same window of both."""
    step, side = box.long_side / MARK_PX, 64
    middle = side / 2, side / 2
    window = Box.around(middle, box.width / step + 4, box.height / step + 4)
    width, height = np.sqrt(np.linalg.pinv(step * warp) ** 2 @ np.square(other_box[2:])).clip(0, side - 2)

    def area(patch: Patch, mark: Box) -> float:
        """Against the strength of the mark itself, which other light changes."""
        strength = np.linalg.norm(_contrast(patch, window), axis=2)
        shares = strength[window.slices] / (np.percentile(strength[mark.slices], 98) + 1e-6)
        return np.count_nonzero(shares > MARKED_SHARE) + 1e-6

    now = area(own.patch(box.centre, step * np.eye(2), side), window)
    before = area(other.patch(other_box.centre, step * warp, side), Box.around(middle, width + 2, height + 2))
    return math.sqrt(now / before)


def _sums(template: Patch, image: Patch, weights: Patch) -> tuple[Patch, float, Patch]:
    """The weighted sums of their product and of each one's square, for each shift of the template."""
    weighted = template * weights[..., None]
    products = cv2.matchTemplate(image, weighted, cv2.TM_CCORR)
    power = cv2.matchTemplate((image**2).sum(axis=2), weights, cv2.TM_CCORR)
    return np.asarray(products), float((weighted * template).sum()), np.asarray(power).clip(0)


def _contrast(patch: Patch, mark: Box) -> Patch:
    """In each colour, against the paint round it, of which the median takes in more than of the mark."""
    levels = 45  # To a unit of log light, which fills a byte.
    paint = cv2.medianBlur((patch * levels).astype(np.uint8), round(1.4 * mark.long_side) | 1)
    return np.asarray(cv2.GaussianBlur(patch - (paint + np.float32(0.5)) / levels, (0, 0), 1), np.float32)
