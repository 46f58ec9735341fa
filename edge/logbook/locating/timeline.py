"""How an input's time was spent, and when a hub came into view."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence

import numpy as np

from edge.logbook.storing.schema import BITS_A_SECOND, FRAMES, FrameBits, Input
from edge.logbook.storing.table import Database
from edge.vision.finding import ViewFlag
from edge.vision.sides import OTHER_HUB_AFTER_S

WHOLE, PART, NO_VIDEO, NOT_RECORDED = "inspected", "partly_inspected", "no_video", "not_recorded"
"""Outcomes of a frame. The others are the view flag that stopped inspection."""
AWAY = frozenset({ViewFlag.NO_HUB.value, ViewFlag.TOO_SMALL.value})
NOT_AT_HUB = AWAY | {NO_VIDEO, ViewFlag.THERMAL.value}
LONGEST_STEP_S = 1.5
"""A frame speaks for the time until the next one, unless that is longer than this."""
SETTLING_S = 20
"""For so long after naming the next turbine, a pilot may still be looking at the last."""


def outcome_of(flags: Sequence[str], smallest_defect_px: float | None) -> str:
    if smallest_defect_px is None:
        # A hub that is only cut off is still inspected, so that is never the reason.
        ranks = {ViewFlag.TOO_SMALL.value: 0, ViewFlag.CUT_OFF.value: 2}
        return min(flags, key=lambda flag: ranks.get(flag, 1), default="inspection_paused")
    return PART if flags else WHOLE


def read_frames(database: Database, source: Input, from_s: float, to_s: float) -> list[FrameBits]:
    """With the seconds just before and after, which tell how long a hole at either end is."""
    if from_s <= source.first_s and source.last_s < to_s:
        return FRAMES.select(database, "WHERE input = ? ORDER BY at_s", source.id)
    before = "coalesce((SELECT max(at_s) FROM frames WHERE input = ?1 AND at_s < ?2), ?2)"
    after = "coalesce((SELECT min(at_s) FROM frames WHERE input = ?1 AND at_s > ?3), ?3)"
    clause = f"WHERE input = ?1 AND at_s BETWEEN {before} AND {after} ORDER BY at_s"
    return FRAMES.select(database, clause, source.id, math.floor(from_s), math.floor(to_s))


def spent(
    frames: Sequence[FrameBits], from_s: float, to_s: float
) -> tuple[dict[str, float], dict[str, float]]:
    """Seconds and pictures by outcome. Where two outcomes share a moment, the better counts."""
    if not frames:
        return {}, {}
    names = sorted({row.outcome for row in frames}, key=lambda name: (name != WHOLE, name != PART, name))
    rows, bits = np.nonzero(np.array([row.bits for row in frames])[:, None] >> np.arange(BITS_A_SECOND) & 1)
    moments = np.array([row.at_s for row in frames])[rows] * BITS_A_SECOND + bits
    kinds = np.array([names.index(row.outcome) for row in frames])[rows]
    order = np.argsort(kinds, kind="stable")
    moments, first = np.unique(moments[order], return_index=True)
    times_s, kinds = moments / BITS_A_SECOND, kinds[order][first]

    counts = np.bincount(kinds[(from_s <= times_s) & (times_s < to_s)], minlength=len(names))
    is_outage = kinds == (names.index(NO_VIDEO) if NO_VIDEO in names else -1)
    is_hole = (np.diff(times_s) > LONGEST_STEP_S) & ~(is_outage[:-1] & is_outage[1:])
    lengths_s = np.diff(np.clip(times_s, from_s, to_s))
    seconds = np.bincount(np.where(is_hole, len(names), kinds[:-1]), lengths_s, len(names) + 1)
    return _by_name([*names, NOT_RECORDED], seconds.tolist()), _by_name(names, counts.tolist())


def _by_name(names: Iterable[str], amounts: Iterable[float]) -> dict[str, float]:
    return {name: amount for name, amount in zip(names, amounts, strict=True) if amount}


def hub_spells(frames: Sequence[FrameBits], across_outages: bool = False) -> list[tuple[int, int]]:
    """The first and last second of each spell at a hub. Between two, there was time to reach another.

    With `across_outages`, a hub that the aircraft followed all through an outage is still the same.
    """
    tracks: dict[int, int] = {row.at_s: row.track_id for row in frames if row.outcome not in NOT_AT_HUB}
    spells: list[tuple[int, int]] = []
    for second, track in sorted(tracks.items()):
        last_s = spells[-1][1] if spells else -math.inf
        is_followed = across_outages and track and spells and track == tracks[spells[-1][1]]
        goes_on = second - last_s < OTHER_HUB_AFTER_S or (
            is_followed and not _was_away(frames, last_s, second)
        )
        spells.append((spells.pop()[0] if goes_on else second, second))
    return spells


def _was_away(frames: Sequence[FrameBits], from_s: float, to_s: float) -> bool:
    return (
        len({row.at_s for row in frames if from_s < row.at_s < to_s and row.outcome in AWAY})
        >= OTHER_HUB_AFTER_S
    )
