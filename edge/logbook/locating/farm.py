"""The farm's listed turbines, and which of them a camera was aimed at."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Sequence

import numpy as np

from edge.imaging.aims import METRES_A_DEGREE, Aim
from edge.logbook.entries import Turbine
from edge.logbook.storing.table import short_id

MEASURED_MISS_M = 70
"""A blade's length, since the beam may strike one, and lists are often some metres out."""
UNAIMED_RANGE_M = 200
FARTHEST_M = 1500
RIVAL_MARGIN = 1.0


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
        placed = [(turbine.id, turbine.position) for turbine in turbines if turbine.position]
        self._ids = [listed for listed, _ in placed]
        self._latitudes = np.array([position.latitude for _, position in placed])
        self._longitudes = np.array([position.longitude for _, position in placed])

    def aimed_at(self, aim: Aim | None) -> tuple[str | None, str | None]:
        """The turbine, and any other that fits nearly as well."""
        if not (aim and self._ids):
            return None, None
        east = ((self._longitudes - aim.longitude + 180) % 360 - 180) * np.cos(np.radians(aim.latitude))
        east, north = east * METRES_A_DEGREE, (self._latitudes - aim.latitude) * METRES_A_DEGREE
        towards_east, towards_north = aim.direction
        along, across = (
            east * towards_east + north * towards_north,
            east * towards_north - north * towards_east,
        )
        range_m = np.hypot(east, north)
        if aim.measured:
            miss_m = np.hypot(along - aim.range_m, across)
            costs = np.where(miss_m <= MEASURED_MISS_M, (miss_m / 20) ** 2, np.inf)
        elif aim.bearing is None:
            costs = np.where(range_m <= UNAIMED_RANGE_M, 4 * np.log(range_m + 10), np.inf)
        else:
            sideways = np.abs(across) / (12 + 0.12 * np.abs(along))
            # A guessed range is out by a factor, and of two turbines in line the nearer is meant.
            factor = np.log((range_m + 15) / (aim.range_m + 15)) / (1.2 * aim.along_m / (aim.range_m + 15))
            fits = (sideways < 3) & (along > -15) & (range_m < min(FARTHEST_M, 400 + 3 * aim.range_m))
            costs = np.where(fits, sideways**2 + factor**2, np.inf)
        best, *others = np.argsort(costs, kind="stable")[:2].tolist()
        if np.isinf(costs[best]):
            return None, None
        is_rivalled = others and costs[others[0]] - costs[best] < RIVAL_MARGIN
        return self._ids[best], self._ids[others[0]] if is_rivalled else None
