"""Pilots often name a turbine once its hub is in view. The naming then starts when the hub did."""

from __future__ import annotations

from collections.abc import Callable
from itertools import groupby, pairwise

from edge.logbook.locating.namings import NamingSteps
from edge.logbook.locating.timeline import SETTLING_S
from edge.logbook.storing.schema import EVER_S, Naming

PARTING_S = 5
"""A hub that is gone this soon after a naming may as well be the last turbine's."""


def started_on_arrival(
    steps: NamingSteps,
    spells: list[tuple[int, int]],
    tracks: dict[int, int],
    was_flown: Callable[[Naming], bool],
) -> tuple[NamingSteps, list[tuple[float, str | None]]]:
    """Also gives, from each moment on, the other naming that the time may belong to.

    `tracks` has the hub that was followed in each second. `was_flown` is of an earlier battery.
    """
    runs = (list(seconds) for _, seconds in groupby(sorted(tracks), tracks.get))
    followed = [(seconds[0], seconds[-1]) for seconds in runs]
    earlier = steps[:1]
    unsure: list[tuple[float, str | None]] = [(-EVER_S, None)]
    for (named_s, naming), (next_s, _) in pairwise([*steps[1:], (EVER_S, None)]):
        (before_s, before), at_s = earlier[-1], named_s
        is_live = bool(naming and naming.started_utc_s)  # In a replay, there is time to choose the moment.
        # With no telemetry, only the change of track parts turbines that stand close.
        for hubs in (spells, followed) if naming else ():
            since = [hub for hub in hubs if hub[1] > before_s and hub[0] < named_s]
            if not since or since[-1][0] <= before_s or since[-1][1] + 1 < named_s:
                continue
            first_s, last_s = since[-1]
            stayed_s = min(last_s, next_s) - named_s
            if before and len(since) == 1 and not (is_live and stayed_s >= PARTING_S and was_flown(before)):
                continue  # It is the only hub that the naming before has had.
            has_stayed = stayed_s > min(named_s - first_s, SETTLING_S)
            is_its_only_hub = is_live and not any(named_s < hub[0] < next_s for hub in hubs)
            is_moved = has_stayed or is_its_only_hub
            is_sure = hubs is spells and (has_stayed or (is_its_only_hub and stayed_s >= PARTING_S))
            if before and naming and not is_sure:
                unsure += [(first_s, before.id if is_moved else naming.id), (last_s + 1, None)]
            at_s = first_s if is_moved else named_s
            break
        earlier.append((at_s, naming))
    return earlier, sorted(unsure, key=lambda step: step[0])
