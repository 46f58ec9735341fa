"""Pictures in which the hub is whatever is red, and a runner that sees just that."""

import cv2
import numpy as np

from edge.imaging.picture import PackedPicture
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
