"""A picture left in its decoder's planes: only what a stage asks for is converted, after it is reduced."""

import functools
from typing import NamedTuple

import cv2
import numpy as np

from edge.imaging.box import Box
from edge.imaging.picture import Picture, Pixels, resample

_RED_BLUE_WEIGHTS = {"bt601": (0.299, 0.114), "bt709": (0.2126, 0.0722), "bt2020": (0.2627, 0.0593)}
_FULL_RANGE = ((np.arange(256) - 16) * 255 / 219).round().clip(0, 255).astype(np.uint8)


class ColourSpace(NamedTuple):
    """The defaults are FFmpeg's for a stream that doesn't say."""

    matrix: str = "bt601"
    full_range: bool = False


class YuvPicture(Picture):
    """4:2:0. `chroma` is the U and V planes (I420), or one plane of UV pairs (NV12)."""

    def __init__(self, luma: Pixels, chroma: list[Pixels], colours: ColourSpace) -> None:
        self.luma, self._chroma, self._to_bgr = luma, chroma, _yuv_to_bgr(colours)
        self.height, self.width = luma.shape
        self._is_full_range = colours.full_range

    def bgr(self, region: Box, size: tuple[int, int]) -> Pixels:
        rows = slice(region.y // 2, (region.bottom + 1) // 2)
        columns = slice(region.x // 2, (region.right + 1) // 2)
        luma, chroma = self.luma[region.slices], [plane[rows, columns] for plane in self._chroma]
        if region.area > 2 * size[0] * size[1]:
            return self._convert([resample(plane, size) for plane in (luma, *chroma)])
        # Enlarging would show the half sample by which an odd region shifts the colours.
        inner = Box(region.x % 2, region.y % 2, region.width, region.height)
        doubled = [cv2.resize(plane, None, fx=2, fy=2)[inner.slices] for plane in chroma]
        return resample(self._convert([luma, *doubled]), size)

    def with_colours(self, colours: ColourSpace) -> "YuvPicture":
        return YuvPicture(self.luma, self._chroma, colours)

    def grey(self, region: Box, size: tuple[int, int]) -> Pixels:
        luma = resample(self.luma[region.slices], size)
        return luma if self._is_full_range else cv2.LUT(luma, _FULL_RANGE)

    def _convert(self, planes: list[Pixels]) -> Pixels:
        return cv2.transform(cv2.merge(planes), self._to_bgr)


@functools.cache
def _yuv_to_bgr(colours: ColourSpace) -> Pixels:
    red, blue = _RED_BLUE_WEIGHTS[colours.matrix]
    luma = np.array([blue, 1 - red - blue, red])
    to_yuv = np.stack([luma, ([1, 0, 0] - luma) / (2 - 2 * blue), ([0, 0, 1] - luma) / (2 - 2 * red)])
    spans, black = ([255, 255, 255], 0) if colours.full_range else ([219, 224, 224], 16)
    matrix = np.linalg.inv(to_yuv) * 255 / spans
    return np.column_stack([matrix, -matrix @ [black, 128, 128]])
