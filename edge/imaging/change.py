"""What has changed between two small grey pictures of one scene, allowing for drift."""

import cv2
import numpy as np

from edge.imaging.picture import Pixels

_NEIGHBOURS = np.ones((3, 3), np.uint8)


def change_since(earlier: Pixels, now: Pixels, drift_cells: int = 1) -> Pixels:
    """By how many levels each cell is darker, or brighter, than all that lay within `drift_cells` of it."""
    darkest = cv2.erode(earlier, _NEIGHBOURS, iterations=drift_cells)
    brightest = cv2.dilate(earlier, _NEIGHBOURS, iterations=drift_cells)
    return cv2.max(cv2.subtract(darkest, now), cv2.subtract(now, brightest))
