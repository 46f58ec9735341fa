"""Locations where a turbine is thought to stand, and which of them are one."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Sequence
from itertools import product

from msgspec import Struct

from edge.imaging.aims import PLACE_ERROR_M, Aim, moved, offset_m
from edge.imaging.pose import Position

SAME_PLACE_SIGMAS = 3.0
GRID_M = 500

_Spread = tuple[float, float, float]
"""A covariance or its inverse: east by east, east by north, north by north."""


class Location(Struct, frozen=True, omit_defaults=True):
    position: Position
    along_m: float = PLACE_ERROR_M
    across_m: float = PLACE_ERROR_M
    bearing: float = 0.0
    """The two are standard deviations, along this bearing and across it."""
    listed: str | None = None
    """The id of the listed turbine that stands there."""

    @classmethod
    def of(cls, aim: Aim) -> Location:
        if aim.bearing is None:
            return cls(aim.point, 22, 22)
        range_m = aim.likely_range_m
        along_m = (
            0.1 * range_m + 6 if aim.trusted_range_m else 0.35 * range_m + 6 if aim.range_in_hubs else 25
        )
        # Where the aircraft faces another way, either bearing may be the wrong one.
        apart = math.remainder(aim.bearing - (aim.second_bearing or aim.bearing), 360)
        return cls(aim.point, along_m, (0.08 + min(abs(apart), 60) / 150) * range_m + 7, aim.bearing)

    @property
    def spread(self) -> _Spread:
        east, north = math.sin(math.radians(self.bearing)), math.cos(math.radians(self.bearing))
        along, across = self.along_m**2, self.across_m**2
        return (
            along * east**2 + across * north**2,
            (along - across) * east * north,
            along * north**2 + across * east**2,
        )


def _inverse(xx: float, xy: float, yy: float) -> _Spread:
    determinant = xx * yy - xy**2
    return yy / determinant, -xy / determinant, xx / determinant


class Cluster:
    """The weighted least-squares fit of several locations."""

    def __init__(self, first: Location, *others: Location) -> None:
        self._origin, self._sums, self._count = first.position, [0.0] * 5, 0
        for location in first, *others:
            self.add(location)

    def add(self, location: Location) -> None:
        (xx, xy, yy), (east, north) = _inverse(*location.spread), offset_m(self._origin, location.position)
        terms = xx, xy, yy, xx * east + xy * north, xy * east + yy * north
        *weights, x, y = self._sums = [total + term for total, term in zip(self._sums, terms, strict=True)]
        xx, xy, yy = self._spread = _inverse(*weights)
        self._centre, self._count = (xx * x + xy * y, xy * x + yy * y), self._count + 1

    @property
    def position(self) -> Position:
        return moved(self._origin, *self._centre)

    @property
    def location(self) -> Location:
        """Rounded, so that it seldom changes while a flight goes on. Aims share their errors, so many are
        less sure than the fit says."""
        (xx, xy, yy), position = (math.sqrt(self._count) * one for one in self._spread), self.position
        middle, gap = (xx + yy) / 2, math.hypot((xx - yy) / 2, xy)
        along_m, across_m = (5 * max(2, round(math.sqrt(middle + one) / 5)) for one in (gap, -gap))
        bearing = 15 * round(math.degrees(math.atan2(2 * xy, yy - xx)) / 30) if along_m > across_m else 0
        return Location(
            Position(round(position.latitude, 4), round(position.longitude, 4)), along_m, across_m, bearing
        )

    def sigmas(self, location: Location) -> float:
        east, north = offset_m(self._origin, location.position)
        east, north = east - self._centre[0], north - self._centre[1]
        (xx, xy, yy), (own_xx, own_xy, own_yy) = location.spread, self._spread
        xx, xy, yy = _inverse(xx + own_xx + 36, xy + own_xy, yy + own_yy + 36)
        return math.sqrt(xx * east**2 + 2 * xy * east * north + yy * north**2)


def clusters_of(locations: Sequence[Location], one_within_m: float = 0) -> dict[Location, Cluster]:
    """For each location, the place that it shares with others. The surest are placed first."""
    grid: defaultdict[tuple[int, int], list[Cluster]] = defaultdict(list)
    places: dict[Location, Cluster] = {}
    for location in sorted(dict.fromkeys(locations), key=lambda one: one.along_m * one.across_m):
        column, row = (
            round(metres / GRID_M) for metres in offset_m(locations[0].position, location.position)
        )
        near = [one for x, y in product((-1, 0, 1), repeat=2) for one in grid.get((column + x, row + y), ())]
        sigmas, index = min(
            ((one.sigmas(location), at) for at, one in enumerate(near)), default=(math.inf, 0)
        )
        if sigmas <= SAME_PLACE_SIGMAS or (
            near and near[index].position.distance_m(location.position) < one_within_m
        ):
            places[location] = near[index]
            near[index].add(location)
        else:
            places[location] = Cluster(location)
            grid[column, row].append(places[location])
    return places
