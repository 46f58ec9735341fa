"""Which turbines the last round of a farm left out."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise

from edge.logbook.entries import Inspection, Turbine
from edge.logbook.locating.jobs import SAME_JOB_S

ROUND_GAP_S = 90 * 86_400
"""A farm takes weeks to fly. After so long with no inspection, another round of it has begun."""


def left_out(turbines: Sequence[Turbine], inspections: Sequence[Inspection]) -> list[Turbine]:
    """Those on the list, and those that were once in one job with a turbine that has been flown again.

    The logbook may hold other farms, and nothing is said of theirs.
    """
    dated = sorted((one.started_utc_s, one.turbine) for one in inspections if one.started_utc_s)
    gaps = (later for (earlier, _), (later, _) in pairwise(dated) if later - earlier > ROUND_GAP_S)
    began_s = max(gaps, default=0)
    flown = {one.turbine for one in inspections if (one.started_utc_s or began_s) >= began_s}
    jobs_s = [utc_s for utc_s, turbine in dated if utc_s < began_s and turbine in flown]
    last_s = {turbine: utc_s for utc_s, turbine in dated}
    others = [one for one in turbines if one.id in flown]

    def was_skipped(turbine: Turbine) -> bool:
        is_of_farm = any(abs(last_s.get(turbine.id, 0) - utc_s) <= SAME_JOB_S for utc_s in jobs_s)
        return is_of_farm and all(_are_distinct(turbine, other) for other in others)

    return [one for one in turbines if one.id not in flown and (one.listed or was_skipped(one))]


def _are_distinct(one: Turbine, other: Turbine) -> bool:
    """With neither names nor positions to compare, they may be the same turbine."""
    return (one.named and other.named) or bool(one.position and other.position)
