"""A picture in the layout its decoder gave, from which each stage converts only the pixels it needs."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import Any

import cv2
from numpy.typing import NDArray

from edge.imaging.box import Box

Pixels = NDArray[Any]
"""A uint8 array: height x width, or height x width x channels."""

OUTSIDE_GREY = 114


def resample(pixels: Pixels, size: tuple[int, int]) -> Pixels:
    """Resize to (width, height), with a cost that follows the output's size, not the input's.

    Each output pixel averages 4, 16 or 64 input pixels. So no thin line is lost up to an eightfold
    reduction, at a fraction of the cost of INTER_AREA, which OpenCV vectorises only for exact halving.
    """
    reduction = min(pixels.shape[1] / size[0], pixels.shape[0] / size[1])
    halvings = int(reduction > 2) + int(reduction > 6)
    pixels = cv2.resize(pixels, (size[0] << halvings, size[1] << halvings))
    for _ in range(halvings):
        pixels = cv2.resize(pixels, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    return pixels


class Picture(ABC):
    width: int
    height: int

    @property
    def box(self) -> Box:
        return Box(0, 0, self.width, self.height)

    @abstractmethod
    def bgr(self, region: Box, size: tuple[int, int]) -> Pixels:
        """A new BGR array of (width, height) `size` that shows `region`, which lies inside the picture."""

    def grey(self, region: Box, size: tuple[int, int]) -> Pixels:
        """The same in grey."""
        return cv2.cvtColor(self.bgr(region, size), cv2.COLOR_BGR2GRAY)

    def reduced(self, region: Box, longest_px: int) -> Pixels:
        """`region` in BGR, made smaller if it is longer than `longest_px`."""
        scale = min(1.0, longest_px / region.long_side)
        return self.bgr(region, (max(1, round(region.width * scale)), max(1, round(region.height * scale))))

    def cut(self, window: Box, out: Pixels) -> None:
        """Fill `out` with `window`, grey where it leaves the picture: the preprocessing of every network."""
        region, target = place(window, self.box, (out.shape[1], out.shape[0]))
        if target.area < out.shape[0] * out.shape[1]:
            out.fill(OUTSIDE_GREY)
        if target.area:
            out[target.slices] = self.bgr(region, target[2:])


def place(window: Box, bounds: Box, size: tuple[int, int]) -> tuple[Box, Box]:
    """The part of `window` within `bounds`, and where it lands when the window is scaled to `size`."""
    region = window.intersect(bounds)
    scale_x, scale_y = size[0] / window.width, size[1] / window.height
    left, top = round((region.x - window.x) * scale_x), round((region.y - window.y) * scale_y)
    right, bottom = round((region.right - window.x) * scale_x), round((region.bottom - window.y) * scale_y)
    return region, Box(left, top, right - left, bottom - top)


class PackedPicture(Picture):
    """BGR, as OpenCV decodes, or BGRx, as the Jetson's converter gives."""

    def __init__(self, pixels: Pixels) -> None:
        self.pixels = pixels
        self.height, self.width = pixels.shape[:2]

    def bgr(self, region: Box, size: tuple[int, int]) -> Pixels:
        pixels = resample(self.pixels[region.slices], size)
        return pixels if pixels.shape[2] == 3 else cv2.cvtColor(pixels, cv2.COLOR_BGRA2BGR)

    def grey(self, region: Box, size: tuple[int, int]) -> Pixels:
        pixels = self.pixels[region.slices]
        return cv2.cvtColor(pixels if size == region[2:] else resample(pixels, size), cv2.COLOR_BGR2GRAY)
