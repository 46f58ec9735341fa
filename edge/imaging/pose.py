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
    focal_35mm: float | None = None
    """The 35 mm equivalent focal length over the picture's diagonal, digital zoom included."""
    range_m: float | None = None
    """To whatever is at the picture's centre."""
    target: Position | None = None
    """Where the rangefinder's beam struck."""
    lens: str | None = None
    """One of "zoom", "wide", "thermal" and "screen"."""

    def mm_per_px(self, width: int, height: int) -> float | None:
        """At the rangefinder's distance, in a picture of this size."""
        if not (self.range_m and self.focal_35mm):
            return None
        return 1000 * self.range_m * FILM_DIAGONAL_MM / (self.focal_35mm * math.hypot(width, height))
