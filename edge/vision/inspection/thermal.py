"""Telling a thermal picture from a visible one by its colours, since the stream does not name its lens."""

import cv2
import numpy as np

from edge.imaging.box import Box
from edge.imaging.picture import Picture, Pixels

SAMPLE_SIZE = (48, 32)
HUE_SECTORS = 36
DARKEST, BRIGHTEST = 12, 245
"""Black bars and burnt-out sky have no colour in any picture."""
ONE_TINT_SHARE = 0.88
MOST_GREYS = 0.08


def is_thermal(picture: Picture, hub_box: Box | None = None) -> bool:
    """On a split screen or in an inset, what counts is the part that shows the hub."""
    regions = [picture.box]
    if hub_box:
        half = (picture.width + 1) // 2
        regions.append(Box(picture.width - half if hub_box.centre[0] > half else 0, 0, half, picture.height))
        regions.append(hub_box.grown(hub_box.long_side // 4).intersect(picture.box))
    samples = (picture.bgr(region, SAMPLE_SIZE) for region in regions)
    return any(_is_colourless(sample) or _is_false_colour(sample) for sample in samples)


def _is_colourless(sample: Pixels) -> bool:
    """White-hot and black-hot have one tint at every brightness, but for text and spots drawn over them.
    A colour camera tints even a white hub on a grey sky differently in light and in shade."""
    planes = cv2.cvtColor(sample, cv2.COLOR_BGR2YCrCb)
    lit = cv2.inRange(planes, (DARKEST, 0, 0), (BRIGHTEST, 255, 255))
    greyish = cv2.inRange(planes, (DARKEST, 124, 124), (BRIGHTEST, 132, 132))
    if cv2.countNonZero(greyish) <= 0.6 * cv2.countNonZero(lit):
        return False
    red, blue = np.median(planes[greyish > 0, 1:], axis=0)
    tinted = cv2.inRange(planes, (DARKEST, red - 1, blue - 1), (BRIGHTEST, red + 1, blue + 1))
    counts, alike = (cv2.calcHist([planes], [0], cells, [16], [0, 256]) for cells in (lit, tinted))
    shares = alike[counts >= 8] / counts[counts >= 8]
    return len(shares) >= 5 and bool(np.median(shares) > ONE_TINT_SHARE)


def _is_false_colour(sample: Pixels) -> bool:
    """Iron, rainbow and the like: vivid through many hues, with none of the greys of a turbine."""
    planes = cv2.cvtColor(sample, cv2.COLOR_BGR2HSV)
    if cv2.countNonZero(cv2.inRange(planes, (0, 0, 51), (180, 89, 234))) > MOST_GREYS * planes[..., 0].size:
        return False
    hue, saturation, value = cv2.split(planes)
    vivid = (saturation > 150) & (value > 80)
    # At an edge two colours mix into a third, which is no hue of the scene's.
    contrast = cv2.morphologyEx(sample, cv2.MORPH_GRADIENT, np.ones((2, 2), np.uint8))
    even = cv2.inRange(contrast, np.zeros(3), np.full(3, 60.0)) > 0
    sectors = np.bincount(hue[vivid & even] // (180 // HUE_SECTORS))
    return bool(vivid.mean() > 0.3 and (sectors > 0.001 * hue.size).sum() >= 6)
