"""Haze, a dirty lens and flare all leave nothing dark. Most of what that hides can be brought back."""

from __future__ import annotations

from typing import NamedTuple

import cv2
import numpy as np

from edge.imaging.box import Box
from edge.imaging.picture import Picture, Pixels

EXTREME_SHARE = 0.001
CLEAR_VEIL = 0.12
"""A hub in clear air has about this much, or less."""


class Levels(NamedTuple):
    """Of any colour, so that a deep blue sky is no haze."""

    darkest: int
    brightest: int

    @classmethod
    def of(cls, bgr: Pixels) -> Levels:
        counts = cv2.calcHist([bgr.reshape(len(bgr), -1)], [0], None, [256], [0, 256]).cumsum()
        return cls(*counts.searchsorted([EXTREME_SHARE * bgr.size, (1 - EXTREME_SHARE) * bgr.size]).tolist())

    @property
    def veil(self) -> float:
        return self.darkest / max(self.brightest, 1)


def dehazed(picture: Picture, levels: Levels) -> Picture:
    return _Dehazed(picture, levels) if CLEAR_VEIL < levels.veil < 1 else picture


class _Dehazed(Picture):
    def __init__(self, picture: Picture, levels: Levels) -> None:
        self._picture, self.width, self.height = picture, picture.width, picture.height
        black = (levels.darkest - CLEAR_VEIL * levels.brightest) / (1 - CLEAR_VEIL)
        stretched = (np.arange(256) - black) * levels.brightest / (levels.brightest - black)
        self._table = stretched.round().clip(0, 255).astype(np.uint8)

    def bgr(self, region: Box, size: tuple[int, int]) -> Pixels:
        return cv2.LUT(self._picture.bgr(region, size), self._table)
