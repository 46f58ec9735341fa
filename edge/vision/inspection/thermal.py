"""Telling a thermal picture from a visible one by its colours, since the stream does not name its lens."""

import cv2
import numpy as np

from edge.imaging.picture import Picture, Pixels

SAMPLE_SIZE = (48, 32)
HUE_SECTORS = 36


def is_thermal(picture: Picture) -> bool:
    sample = picture.bgr(picture.box, SAMPLE_SIZE)
    return _is_colourless(sample) or _is_false_colour(sample)


def _is_colourless(sample: Pixels) -> bool:
    """White-hot and black-hot. A colour camera tints even a white hub on a grey sky by a few levels."""
    planes = cv2.cvtColor(sample, cv2.COLOR_BGR2YCrCb)
    neutral = cv2.inRange(planes, np.array([0, 127, 127]), np.array([255, 129, 129]))
    return bool(cv2.countNonZero(neutral) > 0.99 * neutral.size and np.ptp(planes[..., 0]) > 40)


def _is_false_colour(sample: Pixels) -> bool:
    """Iron, rainbow and the like: vivid through many hues, with none of the greys of a turbine."""
    hue, saturation, value = cv2.split(cv2.cvtColor(sample, cv2.COLOR_BGR2HSV))
    greys = (saturation < 90) & (value > 50) & (value < 235)
    if greys.mean() > 0.04:
        return False
    vivid = (saturation > 150) & (value > 80)
    # At an edge two colours mix into a third, which is no hue of the scene's.
    contrast = cv2.morphologyEx(sample, cv2.MORPH_GRADIENT, np.ones((2, 2), np.uint8))
    even = cv2.inRange(contrast, np.zeros(3), np.full(3, 60.0)) > 0
    sectors = np.bincount(hue[vivid & even] // (180 // HUE_SECTORS))
    return bool(vivid.mean() > 0.3 and (sectors > 0.001 * hue.size).sum() >= 6)
