"""What one picture's readings say of where its turbine stands. Any one of them may be wrong."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from edge.imaging.pose import EARTH_RADIUS_M, FILM_DIAGONAL_MM, Pose, Position

METRES_A_DEGREE = math.radians(EARTH_RADIUS_M)
USUAL_HUB_M = 4.0
PLAUSIBLE_HUB_M = 0.5, 16.0
"""A range that makes the hub smaller or larger than this was taken to something else."""
USUAL_RANGE_M = 45.0
LONGEST_RANGE_M = 400
PLACE_ERROR_M = 10
"""Of the list and the aircraft's position, and the hub's reach from its tower."""
UNLIKELY = 3.5
"""A misfit this much greater rules a place out: odds of 30 to 1."""

Floats = NDArray[np.float64]


class Aim(NamedTuple):
    camera: Position
    bearing: float | None = None
    """Of the hub, clockwise from north."""
    second_bearing: float | None = None
    """Where to look if that is wrong: the way the aircraft faces."""
    range_m: float | None = None
    """The rangefinder's, over the ground."""
    range_in_hubs: float | None = None
    """The same in hub diameters, from the hub's apparent size."""

    @property
    def trusted_range_m(self) -> float | None:
        """None where the hub's size rules it out: the beam often passes the hub, and strikes far behind."""
        if not (self.range_m and self.range_in_hubs):
            return self.range_m
        distances_m = np.array([self.range_m, USUAL_HUB_M * self.range_in_hubs])
        by_range, by_size = _distance_misfits(distances_m, self.range_in_hubs)
        return self.range_m if by_range - by_size < UNLIKELY else None

    @property
    def likely_range_m(self) -> float:
        by_size_m = self.range_in_hubs and min(USUAL_HUB_M * self.range_in_hubs, 1000)
        return 0.0 if self.bearing is None else self.trusted_range_m or by_size_m or USUAL_RANGE_M

    @property
    def point(self) -> Position:
        """Where the turbine stands if the readings are right."""
        angle, range_m = math.radians(self.bearing or 0), self.likely_range_m
        return moved(self.camera, range_m * math.sin(angle), range_m * math.cos(angle))


def offset_m(origin: Position, to: Position) -> tuple[float, float]:
    """East and north."""
    east = ((to.longitude - origin.longitude + 180) % 360 - 180) * math.cos(math.radians(origin.latitude))
    return east * METRES_A_DEGREE, (to.latitude - origin.latitude) * METRES_A_DEGREE


def moved(origin: Position, east_m: float, north_m: float) -> Position:
    east = east_m / METRES_A_DEGREE / max(1e-6, math.cos(math.radians(origin.latitude)))
    longitude = (origin.longitude + east + 180) % 360 - 180
    return Position(round(origin.latitude + north_m / METRES_A_DEGREE, 7), round(longitude, 7))


def aim_of(pose: Pose, hub_share: float | None = None, hub_offset: float = 0.0) -> Aim | None:
    """The hub's size, and how far right of the centre it lies, are shares of the picture's diagonal."""
    if (camera := pose.position or pose.target) is None:
        return None
    field = FILM_DIAGONAL_MM / pose.focal_35mm if pose.focal_35mm else 0.0
    level = max(0.1, math.cos(math.radians(pose.gimbal_pitch or 0)))
    bearings, range_m = pose.bearings, pose.range_m and pose.range_m * level
    if pose.position and pose.target and (pose.gimbal_yaw is None or not range_m):
        # The camera works the target out from these two readings, so it is no third.
        east, north = offset_m(camera, pose.target)
        bearings, range_m = [math.degrees(math.atan2(east, north)), *bearings], math.hypot(east, north)
    elif not pose.position:
        return Aim(camera)
    aside = math.degrees(math.atan(hub_offset * field))
    return Aim(
        camera,
        bearings[0] + aside if bearings else None,
        bearings[1] + aside if bearings[1:] else None,
        range_m if range_m and range_m <= LONGEST_RANGE_M else None,
        level / (hub_share * field) if hub_share and field else None,
    )


def misfits(aims: Sequence[Aim], places: Sequence[Position], hubs_m: Sequence[float | None] = ()) -> Floats:
    """Aims x places: minus the log of how likely the readings are, if the turbine stands there.

    Each reading is either right or wrong in one of the known ways, so none can rule a place out alone.
    """
    rows = [(aim.camera.latitude, aim.camera.longitude, *aim[1:]) for aim in aims]
    latitude, longitude, bearing, second, range_m, in_hubs = np.array(rows, float).T[..., None]
    to_latitude, to_longitude = np.array([(place.latitude, place.longitude) for place in places]).T
    east = ((to_longitude - longitude + 180) % 360 - 180) * np.cos(np.radians(latitude)) * METRES_A_DEGREE
    north = (to_latitude - latitude) * METRES_A_DEGREE
    apart_m, towards = np.hypot(east, north), np.degrees(np.arctan2(east, north))

    off, second_off = ((angle - towards + 180) % 360 - 180 for angle in (bearing, second))
    spread = np.hypot(6, np.degrees(np.arctan2(PLACE_ERROR_M, apart_m)))
    # Gimbals are known to be 40 degrees out.
    by_bearing = 6 / spread * _bell(off, spread) + 0.15 * _bell(off, np.hypot(spread, 32)) + 0.001
    by_bearing += 0.08 * np.nan_to_num(_bell(second_off, np.hypot(spread, 15)))

    # A beam that misses strikes further on far more often than nearer.
    by_range = _bell(range_m - apart_m, PLACE_ERROR_M + 0.05 * apart_m) + np.where(
        range_m > apart_m, 0.05, 0.01
    )

    by_distance = _distance_misfits(apart_m, in_hubs, np.array(hubs_m or [None], float))
    return by_distance - np.nansum(np.log([by_bearing, by_range]), axis=0)


def _distance_misfits(
    apart_m: Floats, in_hubs: Floats | float, listed_m: Floats | float = math.nan
) -> Floats:
    """Without the rangefinder. `listed_m` is the hub's diameter, and what is unknown is NaN."""
    # Pilots keep some tens of metres from a hub.
    by_position = _bell(np.log(np.maximum(apart_m, 60) / 60), 0.8) / (1 + (apart_m / 30) ** 2) + 1e-30
    hub_m, hub_spread = np.nan_to_num(listed_m, nan=USUAL_HUB_M), np.where(np.isnan(listed_m), 0.45, 0.3)
    by_size = _bell(np.log((in_hubs * hub_m + PLACE_ERROR_M) / (apart_m + PLACE_ERROR_M)), hub_spread) + 0.01
    return -np.nansum(np.log([by_position, by_size]), axis=0)


def _bell(error: Floats, spread: Floats | float) -> Floats:
    return np.exp(-0.5 * (error / spread) ** 2)


def same_turbine(one: Aim, other: Aim) -> bool:
    """Whether some one place fits both nearly as well as each one's own does."""
    start, (east, north) = one.point, offset_m(one.point, other.point)
    fits = misfits(
        [one, other], [moved(start, share * east, share * north) for share in np.linspace(0, 1, 9)]
    )
    return bool(fits.sum(axis=0).min() - fits.min(axis=1).sum() < UNLIKELY)
