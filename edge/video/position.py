"""The numbers in a camera's tags, without those that only stand for "unknown"."""

import math

from edge.imaging.pose import Position

HEIGHTS_M = -1000, 10_000
ANGLES = -360, 360
FOCAL_35MM = 5, 10_000


def number_within(value: object, lowest: float, highest: float) -> float | None:
    try:
        number = float(value.replace(",", ".") if isinstance(value, str) else value)  # type: ignore[arg-type]
    except (TypeError, ValueError, ZeroDivisionError):
        number = math.nan
    return number if lowest <= number <= highest else None


def gps_fix(
    latitude: object, longitude: object, height_m: object = None, altitude_m: object = None
) -> Position | None:
    north, east = number_within(latitude, -90, 90), number_within(longitude, -180, 180)
    if north is None or east is None or not (north or east):  # DJI writes 0, 0 until it has a fix.
        return None
    heights = number_within(height_m, *HEIGHTS_M), number_within(altitude_m, *HEIGHTS_M)
    return Position(round(north, 8), round(east, 8), *heights)


def zoomed_focal(focal_35mm: object, digital_zoom: object) -> float | None:
    """A ratio of 0 means that there was no digital zoom."""
    focal = number_within(focal_35mm, *FOCAL_35MM)
    return focal and round(focal * (number_within(digital_zoom, 1, 50) or 1), 2)
