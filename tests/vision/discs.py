"""Pictures in which the hub is whatever is red, and a runner that sees just that."""

import math

import cv2
import numpy as np

from edge.imaging.picture import PackedPicture
from edge.vision.geometry import GEOMETRY, GEOMETRY_GAIN
from edge.vision.segmenter import Segmenter


class RedRunner:
    def __init__(self, width, height):
        self.picture = np.zeros((height, width, 3), np.uint8)
        self.calls = 0

    def infer(self):
        self.calls += 1
        red = (self.picture[..., 2].astype(np.float32) - self.picture[..., 0]).clip(0) / 255
        lead = cv2.resize(red, None, fx=0.25, fy=0.25, interpolation=cv2.INTER_AREA) * 16 - 8
        return np.stack([np.zeros_like(lead), lead])


class GeometryRunner(RedRunner):
    """Roots are green, the nose is a little blue, and bare paint is hub wherever the last mask says so."""

    BARE_PAINT = 200

    def __init__(self, width, height, channels=3):
        super().__init__(width, height)
        self.picture = np.zeros((height, width, channels), np.uint8)

    def infer(self):
        classes = super().infer()
        cells = cv2.resize(self.picture / np.float32(255), classes.shape[:0:-1], interpolation=cv2.INTER_AREA)
        if cells.shape[2] == 4:
            is_bare = self.picture[::4, ::4, 0] == self.BARE_PAINT
            classes[1, is_bare] = cells[is_bare, 3] * 16 - 8
        is_hub = classes[1] > 0
        nose, hub = np.nonzero(is_hub & (cells[..., 0] > 0.1))[1], np.nonzero(is_hub)[1]
        yaw = math.copysign(math.pi / 3, nose.mean() - hub.mean()) if len(nose) else 0.0
        up = np.linspace(1, -1, len(cells))[:, None]
        known = {"yaw_cos": math.cos(yaw), "yaw_sin": math.sin(yaw), "up": up}
        geometry = [np.full_like(classes[0], GEOMETRY_GAIN) * known.get(name, 0) for name in GEOMETRY]
        return np.stack([*classes, (cells[..., 1] - cells[..., 0]) * 16 - 8, *geometry], dtype=np.float32)


def geometry_runners():
    sizes = {"find": (512, 288), "follow": (192, 192), "track": (128, 128, 4)}
    return {name: GeometryRunner(*size) for name, size in sizes.items()}


def red_runners():
    return {"find": RedRunner(512, 288), "follow": RedRunner(192, 192)}


def red_segmenter():
    return Segmenter(red_runners())


def discs(size, *circles):
    """A picture with a red disc for each (x, y, radius), and their mask."""
    mask = np.zeros(size[::-1], np.uint8)
    for x, y, radius in circles:
        cv2.circle(mask, (x, y), radius, 255, -1)
    pixels = np.zeros((*mask.shape, 3), np.uint8)
    pixels[..., 2] = mask
    return PackedPicture(pixels), mask


def iou(first, second):
    return np.count_nonzero(first & second) / np.count_nonzero(first | second)
