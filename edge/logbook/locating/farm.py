"""The farm's listed turbines, and their names."""

from __future__ import annotations

import math
import re
import unicodedata
from collections.abc import Callable, Sequence

import numpy as np
from msgspec.structs import replace

from edge.imaging.aims import METRES_A_DEGREE
from edge.imaging.pose import Position
from edge.logbook.entries import Turbine
from edge.logbook.storing.table import short_id

FARTHEST_M = 700
MISTAKES: dict[str, Callable[[float, float], tuple[float, float]]] = {
    "": lambda latitude, longitude: (latitude, longitude),
    "latitude and longitude swapped": lambda latitude, longitude: (longitude, latitude),
    "east for west": lambda latitude, longitude: (latitude, -longitude),
    "north for south": lambda latitude, longitude: (-latitude, longitude),
    "no minus signs": lambda latitude, longitude: (-latitude, -longitude),
}
"""What a list can have wrong and still be read, with the correction of each."""


def turbine_id(name: str) -> str:
    """The same whatever the letter case, spaces, hyphens or leading zeros: "WTG 07" is "wtg-7"."""
    words = re.findall(r"\d+|[^\d\s_-]+", unicodedata.normalize("NFKC", name).casefold())
    return short_id([word.lstrip("0") or "0" for word in words] or name)


def natural_order(name: str) -> list[tuple[int, str]]:
    """A sort key that puts T2 before T10."""
    parts = re.split(r"([0-9]+)", name.casefold())
    return [
        (len(part.lstrip("0")), part.lstrip("0")) if index % 2 else (0, part)
        for index, part in enumerate(parts)
    ]


class Farm:
    def __init__(self, turbines: Sequence[Turbine]) -> None:
        self.by_id = {turbine.id: turbine for turbine in turbines}
        self._placed = [(turbine.id, turbine.position) for turbine in turbines if turbine.position]
        self._latitudes = np.array([position.latitude for _, position in self._placed])
        self._longitudes = np.array([position.longitude for _, position in self._placed])

    def near(self, cameras: Sequence[Position], within_m: float = FARTHEST_M) -> dict[str, Position]:
        """By id, the turbines that a camera at one of these places could be inspecting."""
        is_near = np.zeros(len(self._placed), bool)
        for latitude, longitude in {(round(one.latitude, 3), round(one.longitude, 3)) for one in cameras}:
            east = ((self._longitudes - longitude + 180) % 360 - 180) * math.cos(math.radians(latitude))
            is_near |= np.hypot(east, self._latitudes - latitude) * METRES_A_DEGREE <= within_m
        return dict(self._placed[at] for at in np.flatnonzero(is_near))

    def corrected(self, mistake: str) -> Farm:
        """As the list should have been written, if it has this one of MISTAKES."""
        correct = MISTAKES[mistake]
        return Farm(
            [
                replace(
                    one,
                    position=one.position
                    and Position(*correct(one.position.latitude, one.position.longitude)),
                )
                for one in self.by_id.values()
            ]
        )

    def mistake(self, cameras: Sequence[Position]) -> str | None:
        """The first of MISTAKES that puts a turbine near a camera. None: the cameras do not tell."""
        return next((one for one in MISTAKES if self.corrected(one).near(cameras)), None)
