"""From which side a hub is seen, and where on it a pixel lies."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import msgspec
import numpy as np
from numpy.typing import NDArray

from edge.imaging.box import Box
from edge.imaging.picture import Pixels

GEOMETRY = ("yaw_cos", "yaw_sin", "pitch_sin", "rotor_cos", "rotor_sin", "forward", "right", "up")
"""The channels that follow the classes in the output of a network that knows a hub's geometry."""
GEOMETRY_GAIN = 4.0
"""They are this much larger than their values, to be of a size with the logits beside them."""
MIRRORED = np.array([-1 if name in ("yaw_sin", "rotor_sin", "right") else 1 for name in GEOMETRY], np.float32)
"""What each is multiplied by in a mirror."""
EXTRAS = 1 + len(GEOMETRY)
"""The blade roots' logit comes first, between the classes and GEOMETRY."""
NOSE_FORWARD = 1.6
"""Every nose is scaled to this length, so that a place means the same on every make."""
SURE_OF_ROTOR = 0.5
FEWEST_CELLS = 12


class Viewpoint(msgspec.Struct, frozen=True):
    yaw: float
    """Degrees: 0 with the nose pointing at the camera, +90 with it pointing to the picture's right."""
    pitch: float
    """Degrees, positive with the camera above the hub."""
    confidence: float
    """From 0 to 1. It falls where the picture would fit several yaws."""
    rotor_angle: float | None = None
    """Degrees from straight up to the first blade, clockwise as seen from the front: 0 to 120."""
    roll: float | None = None
    """Degrees by which the camera is rolled, from -180 to 180. The other angles take it to be level."""


class Place(msgspec.Struct, frozen=True):
    """A point on a hub or a blade's root, in hub radii from where the blades' axes meet.

    The axes are the turbine's, as seen from the front, and do not turn with the rotor.
    """

    forward: float
    """Towards the nose, whose tip is at NOSE_FORWARD."""
    right: float
    up: float


class _Cells(NamedTuple):
    x: NDArray[np.float64]
    y: NDArray[np.float64]
    places: NDArray[np.float32]


@dataclass(frozen=True, eq=False)
class PlaceMap:
    """The place that each cell of a network's window shows."""

    places: NDArray[np.float32]
    """Forward, right and up, each rows x columns, times GEOMETRY_GAIN."""
    cells: Pixels
    """Not 0 where the hub or a root shows."""
    window: Box

    def place(self, box: Box) -> Place | None:
        """Of the middle of a box in source pixels, from the nearest cells."""
        x, y, places = self._cells()
        if not len(x):
            return None
        apart = np.hypot(x - box.centre[0], y - box.centre[1]) * self.cells.shape[1] / self.window.width
        weights = np.exp(apart.min() ** 2 - apart**2)
        return Place(*(round(float(value), 2) for value in weights @ places / weights.sum()))

    def diameter_px(self, viewpoint: Viewpoint) -> float | None:
        """The whole spinner's diameter, however little of it is in the frame."""
        x, y, places = self._cells()
        if len(x) < FEWEST_CELLS:
            return None
        yaw, pitch = math.radians(viewpoint.yaw), math.radians(viewpoint.pitch)
        rightward = math.sin(yaw), math.cos(yaw), 0
        downward = math.sin(pitch) * math.cos(yaw), -math.sin(pitch) * math.sin(yaw), -math.cos(pitch)
        spread = (places @ np.array([rightward, downward]).T).var(axis=0).sum()
        return 2 * math.sqrt((x.var() + y.var()) / spread) if spread else None

    def _cells(self) -> _Cells:
        rows, columns = np.nonzero(self.cells)
        x = self.window.x + (columns + 0.5) * self.window.width / self.cells.shape[1]
        y = self.window.y + (rows + 0.5) * self.window.height / self.cells.shape[0]
        return _Cells(x, y, self.places[:, rows, columns].T / GEOMETRY_GAIN)


def viewpoint_of(geometry: NDArray[np.float32], cells: Pixels) -> Viewpoint:
    """From the GEOMETRY channels, averaged where `cells` is not 0."""
    yaw_cos, yaw_sin, pitch_sin, rotor_cos, rotor_sin = (
        cv2.mean(channel, cells)[0] / GEOMETRY_GAIN for channel in geometry[:5]
    )
    rotor_angle = round(math.degrees(math.atan2(rotor_sin, rotor_cos)) / 3) % 120
    return Viewpoint(
        round(math.degrees(math.atan2(yaw_sin, yaw_cos)), 1),
        round(math.degrees(math.asin(min(1, max(-1, pitch_sin)))), 1),
        round(min(1.0, math.hypot(yaw_cos, yaw_sin)), 2),
        float(rotor_angle) if math.hypot(rotor_cos, rotor_sin) > SURE_OF_ROTOR else None,
    )
