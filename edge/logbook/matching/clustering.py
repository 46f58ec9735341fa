"""Which of an inspection's sightings are one defect. Pairs join in rounds, until none is likely."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from functools import cache

import numpy as np

from edge.logbook.entries import Sighting
from edge.logbook.matching.comparer import Comparer
from edge.logbook.matching.group import GRAVE_KINDS, Group, has_moved, thirds
from edge.logbook.matching.sameness import Candidate, flat_place
from edge.logbook.matching.surface import rotated
from edge.logbook.matching.views import InspectionEvidence

LOG_ODDS_FLOORS = 4.0, 2.0, 0.0
"""Sure pairs join first, so that doubtful ones are weighed with all their sightings."""
OTHER_HUB_LOG_ODDS = -4.0
"""Where it may be another turbine's hub, only a clear match of the pictures joins two."""
WINDOW = 200
"""So many groups before and after each are searched, which keeps the time in step with their number."""
NEAREST = 5


def merged(evidence: InspectionEvidence, comparer: Comparer) -> list[list[Sighting]]:
    """Each group's sightings are in their given order."""
    sightings, hubs = evidence.sightings, evidence.hubs
    order = {one.id: index for index, one in enumerate(sightings)}

    @cache
    def are_one(one: Group, other: Group, floor: float) -> bool:
        if one.kinds & GRAVE_KINDS != other.kinds & GRAVE_KINDS or one.is_beside(other):
            return False
        on, other_on = ({hubs[each.id] for each in group.sightings} for group in (one, other))
        if on.isdisjoint(other_on) and min(on | other_on) < 0:
            return False
        turns = thirds(0) if has_moved(one.rotor_angle, other.rotor_angle) else [0]
        prior = OTHER_HUB_LOG_ODDS * on.isdisjoint(other_on) - math.log(len(turns))
        least = floor - prior
        return any(Candidate(one, other, turn).log_odds(comparer, least) > least for turn in turns)

    groups = [Group([one]) for one in sightings]
    for floor in LOG_ODDS_FLOORS:
        count = 0
        while 1 < len(groups) != count:
            count, kept = len(groups), {group: group for group in groups}
            for one, other in _near_pairs(groups):
                if kept.get(one) is one and kept.get(other) is other and are_one(one, other, floor):
                    both = [*one.sightings, *kept.pop(other).sightings]
                    kept[one] = Group(sorted(both, key=lambda each: order[each.id]))
            groups = list(kept.values())
    return [list(group.sightings) for group in groups]


def _near_pairs(groups: Sequence[Group]) -> Iterator[tuple[Group, Group]]:
    """Each group with the few that are nearest in place, size and view. The nearest pair is first."""
    places = np.array([[rotated(one.place or (math.nan,) * 3, turn) for turn in thirds(0)] for one in groups])
    flat_places, sizes = (
        np.array([flat_place(one.best) for one in groups]),
        np.array([one.log_size for one in groups]),
    )
    pairs = {}
    for index in range(len(groups)):
        near = slice(max(0, index - WINDOW), index + WINDOW)
        by_place = np.linalg.norm(places[near] - places[index, 0], axis=2).min(axis=1)
        by_flat_place = np.linalg.norm(flat_places[near] - flat_places[index], axis=1)
        costs = np.where(np.isnan(by_place), by_flat_place, by_place)
        costs += 0.2 * (by_flat_place + abs(sizes[near] - sizes[index]))
        for at in costs.argsort()[: NEAREST + 1].tolist():
            if (other := near.start + at) != index:
                pairs[min(index, other), max(index, other)] = costs[at]
    return ((groups[one], groups[other]) for one, other in sorted(pairs, key=pairs.__getitem__))
