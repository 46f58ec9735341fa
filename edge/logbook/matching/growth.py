"""Whether a defect has grown between two inspections."""

from __future__ import annotations

from collections.abc import Sequence
from statistics import median

from edge.logbook.entries import Change, Sighting
from edge.logbook.judging.defects import is_clipped, sides, squareness, upper
from edge.logbook.matching.surface import WELL_FACED

GROWN_RATIO = 1.2


def growth(before: Sequence[Sighting], now: Sequence[Sighting]) -> Change | None:
    """None where it looks larger, but the earlier views were poor, or one of them showed it as large."""
    in_mm = all(any(one.mm_per_px for one in sightings) for sightings in (before, now))
    earlier, later = _lengths(before, in_mm), _lengths(now, in_mm)
    if upper(later) < GROWN_RATIO * upper(earlier):
        return "unchanged"
    was_clear = any(squareness(one) >= WELL_FACED and not is_clipped(one) for one in before)
    return "grown" if was_clear and median(later) > max(earlier) else None


def _lengths(sightings: Sequence[Sighting], in_mm: bool) -> list[float]:
    """Between a box's long side and its diagonal, which changes less when the defect is turned."""
    return [(width**4 + height**4) ** 0.25 for width, height in sides(sightings, in_mm)]
