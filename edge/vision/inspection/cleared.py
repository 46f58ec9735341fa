"""The places of a large hub that video has scanned in full detail, and found nothing on.

A place stays cleared only while it looks as it did, and shows no more finely.
"""

from __future__ import annotations

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from edge.imaging.box import Box
from edge.imaging.change import change_since
from edge.imaging.picture import Pixels
from edge.vision.inspection.motion import Motion

KEPT_S = 3.0
QUIET_CHANCE = 0.15
"""Half of what is proposed, so that a mark which was nearly proposed gets more tries."""
MUCH_FINER = 1.25
SAME_LEVELS = 5
_QUIET, _SUSPECT = 1, 2
"""A cell that was not scanned has 0."""


@dataclass
class _Scan:
    grey: Pixels
    states: Pixels
    to_source: Motion
    time_s: float
    blur_px: float
    """As it would be in the latest frame."""


class Cleared:
    def __init__(self) -> None:
        self.scans: list[_Scan] = []
        self._time_s = self._blur_px = 0.0

    def move(self, motion: Motion) -> None:
        for scan in self.scans:
            scan.to_source = motion @ scan.to_source
            scan.blur_px *= float(np.hypot(*motion[0, :2]))

    def start_look(self, time_s: float, blur_px: float) -> None:
        self._time_s, self._blur_px = time_s, blur_px
        self.scans = [
            scan
            for scan in self.scans
            if time_s - scan.time_s < KEPT_S and scan.blur_px < MUCH_FINER * blur_px
        ]

    def cells(self, window: Box, grey: Pixels) -> NDArray[np.bool_]:
        """Which are cleared. `grey` is `window` with one pixel for each cell."""
        cleared, to_cells = np.zeros(grey.shape, bool), np.linalg.inv(_to_source(window, grey))
        for scan in self.scans:
            earlier, state = (
                cv2.warpAffine(cells, (to_cells @ scan.to_source)[:2], grey.shape[::-1], None, *options)
                for cells, options in (
                    (scan.grey, (cv2.INTER_LINEAR, cv2.BORDER_REPLICATE)),
                    (scan.states, (cv2.INTER_NEAREST, cv2.BORDER_CONSTANT)),
                )
            )
            cleared |= (state == _QUIET) & (change_since(earlier, grey) <= SAME_LEVELS)
            cleared &= state != _SUSPECT
        return cleared

    def add(self, window: Box, grey: Pixels, chances: NDArray[np.float32]) -> None:
        """`chances` are of any damage, and NaN where this look did not scan."""
        states = np.select([chances <= QUIET_CHANCE, chances > QUIET_CHANCE], [_QUIET, _SUSPECT])
        self.scans.append(
            _Scan(grey, states.astype(np.uint8), _to_source(window, grey), self._time_s, self._blur_px)
        )


def _to_source(window: Box, cells: Pixels) -> Motion:
    step = window.width / cells.shape[1]
    return np.array([[step, 0, window.x + step / 2], [0, step, window.y + step / 2], [0, 0, 1]])
