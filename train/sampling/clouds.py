"""A cloud just behind the hub's outline, where it could pass for a nose."""

from functools import cache

import cv2
import numpy as np
from numpy.typing import NDArray

from edge.imaging.picture import Pixels
from train.sampling.stills import hub_points, hub_side_px
from train.scenes.chance import Chance
from train.scenes.skin import blend

CLOUDS, CLOUD_PX = 300, 64


def with_cloud(backdrop: Pixels, coverage: Pixels, chance: Chance) -> Pixels:
    points = hub_points(coverage)
    if not len(points):
        return backdrop
    hub_px = hub_side_px(points)
    x, y = (value + chance.gauss(0, 0.4 * hub_px) for value in points[chance.randrange(len(points))])
    across = hub_px * chance.log_uniform(1, 3) / CLOUD_PX
    down = across * chance.uniform(0.5, 1)
    matrix = np.array([[across, 0, x - across * CLOUD_PX / 2], [0, down, y - down * CLOUD_PX / 2]])
    cover, shade = cv2.split(cv2.warpAffine(_cloud(chance.randrange(CLOUDS)), matrix, coverage.shape))
    grey = cv2.convertScaleAbs(shade, alpha=chance.uniform(170, 265))
    return blend(backdrop, cv2.cvtColor(grey, cv2.COLOR_GRAY2BGR), cover)


@cache
def _cloud(number: int) -> NDArray[np.float32]:
    """Its cover and its brightness, each up to 1."""
    chance, size = Chance(f"cloud {number}"), (CLOUD_PX, CLOUD_PX)
    y, x = np.indices(size, np.float32) * 2 / CLOUD_PX - 1
    reach = np.hypot(x, y)
    density = 0.6 - reach + chance.noise(size, (4, 4), 4) * chance.uniform(0.04, 0.14)
    cover = np.clip(density * chance.log_uniform(3, 20), 0, 1) * (reach < 1)
    shade = 0.9 - y * chance.uniform(0, 0.3) + chance.noise(size, (4, 4), 3) * chance.uniform(0.01, 0.06)
    return np.dstack([cover, shade]).astype(np.float32)
