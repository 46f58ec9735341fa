"""Where the camera was and where it looked. Whatever is not known is None."""

from __future__ import annotations

import math

import msgspec

EARTH_RADIUS_M = 6_371_000
FILM_DIAGONAL_MM = 43.27


class Position(msgspec.Struct, frozen=True):
    """In WGS 84 degrees."""

    latitude: float
    longitude: float
    height_m: float | None = None
    """Above the take-off point."""
    altitude_m: float | None = None
    """Above sea level, as the camera tagged it."""

    def distance_m(self, other: Position) -> float:
        """Over the ground; good for the few kilometres of a wind farm."""
        east = ((other.longitude - self.longitude + 180) % 360 - 180) * math.cos(math.radians(self.latitude))
        return EARTH_RADIUS_M * math.radians(math.hypot(other.latitude - self.latitude, east))


class Pose(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    position: Position | None = None
    """The aircraft's place, not the hub's."""
    utc_s: float | None = None
    local_time: str | None = None
    """The camera's own clock, as YYYY-MM-DDThh:mm:ss. It names no time zone."""
    gimbal_yaw: float | None = None
    """Degrees clockwise from north."""
    gimbal_pitch: float | None = None
    """Degrees; -90 is straight down."""
    gimbal_roll: float | None = None
    aircraft_yaw: float | None = None
    """The way the aircraft faces, in degrees clockwise from north."""
    focal_35mm: float | None = None
    """The 35 mm equivalent focal length over the picture's diagonal, digital zoom included."""
    range_m: float | None = None
    """To whatever is at the picture's centre."""
    target: Position | None = None
    """Where the rangefinder's beam struck."""
    lens: str | None = None
    """One of "zoom", "wide", "thermal" and "screen", or "visible" where a file's name tells no more."""

    @property
    def has_gimbal(self) -> bool:
        """Some cameras write 0.00 for every angle."""
        return self.gimbal_yaw is not None and (
            self.gimbal_yaw,
            self.gimbal_pitch,
            self.gimbal_roll or 0,
        ) != (0, 0, 0)

    @property
    def roll(self) -> float | None:
        """From -180 to 180."""
        is_known = self.has_gimbal or self.gimbal_yaw is None
        return math.remainder(self.gimbal_roll, 360) if is_known and self.gimbal_roll is not None else None

    @property
    def is_flipped(self) -> bool:
        """DJI at times turns both roll and yaw by 180 degrees. The picture may be either way up."""
        return abs(self.roll or 0) > 135

    @property
    def bearings(self) -> list[float]:
        """Where the camera may have pointed, the likeliest first."""
        yaw, facing = self.gimbal_yaw, [] if self.aircraft_yaw is None else [self.aircraft_yaw]
        if yaw is None or not self.has_gimbal:
            return facing
        if not self.is_flipped:
            return [yaw, *facing]
        is_turned = not facing or abs(math.remainder(yaw - facing[0], 360)) > 90
        return [math.remainder(yaw + 180 * is_turned, 360), *(facing or [yaw])]

    def mm_per_px(self, width: int, height: int) -> float | None:
        """At the rangefinder's distance, in a picture of this size."""
        if not (self.range_m and self.focal_35mm):
            return None
        return 1000 * self.range_m * FILM_DIAGONAL_MM / (self.focal_35mm * math.hypot(width, height))
