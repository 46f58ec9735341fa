"""How far the camera has panned between two frames."""

from __future__ import annotations

import cv2
import numpy as np
from numpy.typing import NDArray

from edge.imaging.picture import Picture

SIZE = (96, 54)
LEAST_PEAK = 0.2
"""Bare paint and its noise correlate by less than this, and then the camera is taken to be still."""
_TAPER = cv2.createHanningWindow(SIZE, cv2.CV_32F)


class PanMeter:
    def __init__(self) -> None:
        self._before: NDArray[np.float32] | None = None

    def forget(self) -> None:
        self._before = None

    def shift_px(self, picture: Picture) -> tuple[int, int]:
        """How far the scene has moved since the picture that was last given."""
        grey = picture.grey(picture.box, SIZE).astype(np.float32)
        before, self._before = self._before, (grey - grey.mean()) * _TAPER
        if before is None:
            return 0, 0
        (x, y), peak = cv2.phaseCorrelate(before, self._before)
        if not peak > LEAST_PEAK:
            return 0, 0
        return round(x * picture.width / SIZE[0]), round(y * picture.height / SIZE[1])
