"""Defects painted on a training hub, so that the hub that most needs inspecting is still found."""

from functools import cache
from random import Random

import cv2
import numpy as np

from edge.imaging.picture import Pixels
from edge.vision.inspection.scanner import KINDS
from train.defects.decal import apply_decal, turned
from train.defects.painter import paint_decal
from train.sampling.camera import log_uniform

DECALS, DECAL_PX = 600, 48
DEFECT_OF_HUB = (0.15, 0.6)


def damage(pixels: Pixels, coverage: Pixels, random: Random) -> None:
    """Paints one defect in place, if any hub shows."""
    rows, columns = np.nonzero(coverage[::4, ::4] > 127)
    if len(rows):
        index, size_px = (
            random.randrange(len(rows)),
            4 * len(rows) ** 0.5 * log_uniform(random, *DEFECT_OF_HUB),
        )
        decal = turned(_decal(random.randrange(DECALS)), random.uniform(0, 360))
        decal = cv2.resize(decal, (max(2, round(size_px)),) * 2, interpolation=cv2.INTER_AREA)
        apply_decal(pixels, decal, (4.0 * columns[index], 4.0 * rows[index]), coverage)


@cache
def _decal(number: int) -> Pixels:
    return paint_decal(KINDS[number % len(KINDS)], DECAL_PX, np.random.default_rng(number))
