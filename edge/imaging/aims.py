"""Where on the ground a camera looked, and which aims are at the same turbine."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

from msgspec import Struct

from edge.imaging.pose import EARTH_RADIUS_M, FILM_DIAGONAL_MM, Pose, Position

METRES_A_DEGREE = math.radians(EARTH_RADIUS_M)
USUAL_HUB_M = 4.0
PLAUSIBLE_HUB_M = 0.5, 16.0
"""A range that makes the hub smaller or larger than this was taken to something else."""
LONGEST_RANGE_M = 400
USUAL_RANGE_M = 45.0
SAME_PLACE_SIGMAS = 3.0
GRID_M = 500


class Aim(Struct, frozen=True):
    """A guess at the turbine's place: so far from the camera along a bearing, with its uncertainty."""

    latitude: float
    longitude: float
    """Of the camera."""
    bearing: float | None
    range_m: float
    along_m: float
    across_m: float
    """Standard deviations, along the bearing and across it."""
    measured: bool = False

    @property
    def camera(self) -> Position:
        return Position(self.latitude, self.longitude)

    @property
    def direction(self) -> tuple[float, float]:
        """East and north."""
        angle = math.radians(self.bearing or 0)
        return math.sin(angle), math.cos(angle)

    @property
    def point(self) -> Position:
        east, north = self.direction
        return moved(self.camera, east * self.range_m, north * self.range_m)


def offset_m(origin: Position, to: Position) -> tuple[float, float]:
    """East and north."""
    east = ((to.longitude - origin.longitude + 180) % 360 - 180) * math.cos(math.radians(origin.latitude))
    return east * METRES_A_DEGREE, (to.latitude - origin.latitude) * METRES_A_DEGREE


def moved(origin: Position, east_m: float, north_m: float) -> Position:
    east = east_m / METRES_A_DEGREE / max(1e-6, math.cos(math.radians(origin.latitude)))
    longitude = (origin.longitude + east + 180) % 360 - 180
    return Position(round(origin.latitude + north_m / METRES_A_DEGREE, 7), round(longitude, 7))


def aim_of(pose: Pose, hub_share: float | None = None, hub_offset: float = 0.0) -> Aim | None:
    """By the rangefinder, else by the gimbal and the hub's apparent size, else by the aircraft's place."""
    camera = pose.position or pose.target
    if camera is None:
        return None
    field = FILM_DIAGONAL_MM / pose.focal_35mm if pose.focal_35mm else None
    hub_angle = hub_share * field if hub_share and field else None
    level = math.cos(math.radians(pose.gimbal_pitch or 0))
    bearing, range_m = pose.gimbal_yaw, pose.range_m and pose.range_m * level
    if pose.target:
        east, north = offset_m(camera, pose.target)
        bearing, range_m = math.degrees(math.atan2(east, north)), math.hypot(east, north)
    if bearing is None:
        return Aim(camera.latitude, camera.longitude, None, 0, 22, 22)
    bearing = round(bearing + math.degrees(math.atan(hub_offset * (field or 0))), 1)

    # The beam often passes the hub and strikes the ground far behind it.
    if range_m is not None and range_m <= LONGEST_RANGE_M:
        hub_m = (pose.range_m or range_m) * hub_angle if hub_angle else USUAL_HUB_M
        if PLAUSIBLE_HUB_M[0] <= hub_m <= PLAUSIBLE_HUB_M[1]:
            return Aim(camera.latitude, camera.longitude, bearing, round(range_m, 1), 9, 9, measured=True)
    range_m = round(level * min(USUAL_HUB_M / hub_angle if hub_angle else USUAL_RANGE_M, 1000), 1)
    along_m = 0.35 * range_m + 6 if hub_angle else 25
    return Aim(camera.latitude, camera.longitude, bearing, range_m, round(along_m), round(0.08 * range_m + 7))


@dataclass
class _Estimate:
    """A point in metres from some origin, as the sums of a weighted least-squares fit."""

    xx: float = 0
    xy: float = 0
    yy: float = 0
    x: float = 0
    y: float = 0

    def add(self, point: tuple[float, float], aim: Aim) -> None:
        xx, xy, yy = _inverse(*_spread(aim))
        self.xx, self.xy, self.yy = self.xx + xx, self.xy + xy, self.yy + yy
        self.x += xx * point[0] + xy * point[1]
        self.y += xy * point[0] + yy * point[1]

    def solve(self) -> tuple[tuple[float, float], tuple[float, float, float]]:
        xx, xy, yy = spread = _inverse(self.xx, self.xy, self.yy)
        return (xx * self.x + xy * self.y, xy * self.x + yy * self.y), spread


def _spread(aim: Aim) -> tuple[float, float, float]:
    (east, north), along, across = aim.direction, aim.along_m**2, aim.across_m**2
    return (
        along * east**2 + across * north**2,
        (along - across) * east * north,
        along * north**2 + across * east**2,
    )


def _inverse(xx: float, xy: float, yy: float) -> tuple[float, float, float]:
    determinant = xx * yy - xy**2
    return yy / determinant, -xy / determinant, xx / determinant


class AimedPlace:
    """Where several aims meet."""

    def __init__(self, first: Aim) -> None:
        self._origin, self._estimate = first.point, _Estimate()
        self.add(first)

    def add(self, aim: Aim) -> None:
        self._estimate.add(offset_m(self._origin, aim.point), aim)
        self._centre, self._spread = self._estimate.solve()

    @property
    def position(self) -> Position:
        return moved(self._origin, *self._centre)

    def sigmas(self, aim: Aim, point: Position) -> float:
        east, north = offset_m(self._origin, point)
        east, north = east - self._centre[0], north - self._centre[1]
        (xx, xy, yy), (own_xx, own_xy, own_yy) = _spread(aim), self._spread
        # Aims from one spot share their errors, so many of them are hardly surer than one.
        xx, xy, yy = _inverse(xx + own_xx + 36, xy + own_xy, yy + own_yy + 36)
        return math.sqrt(xx * east**2 + 2 * xy * east * north + yy * north**2)


def meeting_places(aims: Sequence[Aim]) -> list[AimedPlace]:
    """For each aim, the place that it shares with others. The surest aims are placed first."""
    grid: defaultdict[tuple[int, int], list[AimedPlace]] = defaultdict(list)
    places: dict[Aim, AimedPlace] = {}
    for aim in sorted(dict.fromkeys(aims), key=lambda aim: aim.along_m * aim.across_m):
        point = aim.point
        east, north = offset_m(aims[0].camera, point)
        column, row = round(east / GRID_M), round(north / GRID_M)
        near = [one for x, y in product((-1, 0, 1), repeat=2) for one in grid.get((column + x, row + y), ())]
        sigmas, index = min(
            ((one.sigmas(aim, point), at) for at, one in enumerate(near)), default=(math.inf, 0)
        )
        if sigmas <= SAME_PLACE_SIGMAS:
            places[aim] = near[index]
            near[index].add(aim)
        else:
            places[aim] = AimedPlace(aim)
            grid[column, row].append(places[aim])
    return [places[aim] for aim in aims]
