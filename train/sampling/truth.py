"""What a window shows besides its classes: each cell's component, the blade roots and the hub's geometry."""

import math
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from edge.imaging.picture import Pixels
from edge.vision.geometry import EXTRAS, GEOMETRY_GAIN, MIRRORED
from train.sampling.stills import Still
from train.scenes.components import PLACE_LEVELS, Component

CELL_PX = 4
SMALLEST_HUB_CELLS = 12


class Truth(NamedTuple):
    components: Pixels
    """Component.NONE where it is not known."""
    extras: NDArray[np.float32]
    """Whether it is a root, then the GEOMETRY channels. NaN where they are not known."""


def truth_of(
    still: Still, matrix: NDArray[np.float64], coverage: Pixels, seen: Pixels, upright: bool
) -> Truth:
    """`matrix` takes the still's pixels to the window's, of which `seen` are within the frame."""
    middles = (slice(CELL_PX // 2, None, CELL_PX),) * 2
    on_hub = coverage[middles] > 127
    components = np.zeros(on_hub.shape, np.uint8)
    extras = np.full((EXTRAS, *on_hub.shape), np.nan, np.float32)
    geometry = extras[1:]
    if still.survey is not None:
        to_cells = matrix @ [[2, 0, 0.5], [0, 2, 0.5], [0, 0, 1]] - [0, 0, (CELL_PX - 1) / 2]
        survey = cv2.warpAffine(
            still.survey, to_cells / CELL_PX, on_hub.shape, None, cv2.INTER_NEAREST, cv2.BORDER_REPLICATE
        )
        components = survey[..., 0] & seen[middles]
        if len(still.hubs) <= 1:  # A neighbour's roots are not surveyed.
            extras[0] = components == Component.ROOT
        on_hub = (components == Component.HUB) | (components == Component.ROOT)
        geometry[5:] = (survey[..., 1:].transpose(2, 0, 1) - np.float32(128)) / PLACE_LEVELS
    if viewpoint := still.viewpoint:
        yaw, pitch = math.radians(viewpoint.yaw), math.radians(viewpoint.pitch)
        rotor = math.nan if viewpoint.rotor_angle is None else 3 * math.radians(viewpoint.rotor_angle)
        angles = math.cos(yaw), math.sin(yaw), math.sin(pitch), math.cos(rotor), math.sin(rotor)
        geometry[:5] = np.reshape(angles, (5, 1, 1))
    is_mirrored = np.linalg.det(matrix[:, :2]) < 0
    geometry *= GEOMETRY_GAIN * (MIRRORED[:, None, None] if is_mirrored else 1)
    geometry[:, ~on_hub if upright and on_hub.sum() >= SMALLEST_HUB_CELLS else slice(None)] = np.nan
    return Truth(components, extras)
