"""Times from a camera's clock, which names its time zone in some files and not in others."""

from __future__ import annotations

from bisect import bisect_left
from contextlib import suppress
from datetime import datetime, timezone

from msgspec.structs import replace

from edge.imaging.pose import Pose
from edge.logbook.storing.schema import INPUTS, Input
from edge.logbook.storing.store import LogbookStore

EARLIEST_UTC_S = 1.2e9
"""A clock that reads earlier was never set."""
SAME_ZONE_S = 7 * 86_400
WIDEST_OFFSET_S = 15 * 3600


def timed(source: Input, pose: Pose | None, at_s: float = 0.0) -> Input:
    """By its first pose that has a time. With no zone, this computer's stands in until a file names one."""
    if source.zero_utc_s is not None or pose is None:
        return source
    utc_s, clock_s = pose.utc_s, None
    with suppress(ValueError, OverflowError, OSError):
        clock = datetime.fromisoformat(pose.local_time or "")
        utc_s, clock_s = utc_s or clock.timestamp(), clock.replace(tzinfo=timezone.utc).timestamp() - at_s
    if not (utc_s and EARLIEST_UTC_S < utc_s < 1e11):
        return source
    return replace(source, zero_utc_s=utc_s - at_s, camera_clock_s=clock_s, is_zone_guessed=not pose.utc_s)


def share_time_zones(store: LogbookStore) -> None:
    """A file that names no zone takes that of the file nearest in time that does."""
    query = """SELECT camera_clock_s, zero_utc_s - camera_clock_s FROM inputs
        WHERE is_zone_guessed = 'false' AND abs(zero_utc_s - camera_clock_s) < ? ORDER BY 1, 2"""
    if not (stated := store.database.execute(query, [WIDEST_OFFSET_S]).fetchall()):
        return
    for source in INPUTS.select(store.database, "WHERE is_zone_guessed = 'true'"):
        own_s = source.camera_clock_s or 0.0
        at = bisect_left(stated, (own_s,))
        apart_s, offset_s = min(
            (abs(clock_s - own_s), offset_s) for clock_s, offset_s in stated[max(0, at - 1) : at + 1]
        )
        if apart_s <= SAME_ZONE_S:
            store.add_input(replace(source, zero_utc_s=own_s + offset_s, is_zone_guessed=False))
