"""Defects painted on a training hub, so that the hub that most needs inspecting is still found."""

from functools import cache

import cv2
import numpy as np

from edge.imaging.picture import Pixels
from edge.vision.inspection.scanner import KINDS
from train.defects.decal import apply_decal, turned
from train.defects.painter import paint_decal
from train.sampling.stills import hub_points, hub_side_px
from train.scenes.chance import Chance

DECALS, DECAL_PX = 600, 48
DECAL_OF_HUB = (0.15, 0.6)


def damage(pixels: Pixels, coverage: Pixels, chance: Chance) -> None:
    """Paints one defect in place, if any hub shows."""
    points = hub_points(coverage)
    if len(points):
        x, y = points[chance.randrange(len(points))]
        size_px = hub_side_px(points) * chance.log_uniform(*DECAL_OF_HUB)
        decal = turned(_decal(chance.randrange(DECALS)), chance.uniform(0, 360))
        decal = cv2.resize(decal, (max(2, round(size_px)),) * 2, interpolation=cv2.INTER_AREA)
        apply_decal(pixels, decal, (x, y), coverage)


@cache
def _decal(number: int) -> Pixels:
    return paint_decal(KINDS[number % len(KINDS)], DECAL_PX, np.random.default_rng(number))
