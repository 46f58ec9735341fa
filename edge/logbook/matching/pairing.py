"""Pairs the defects of two inspections, between which the rotor may have turned."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

from edge.logbook.entries import Defect
from edge.logbook.judging.defects import support, trust
from edge.logbook.matching.comparer import Comparer
from edge.logbook.matching.likeness import Likeness
from edge.logbook.matching.surface import turned, vector

SAME_PLACE_RADII = 0.5
NEAR_RADII = 0.9
"""For those whose evidence matches too."""
SIZE_RATIO = 2.5
GLIMPSE = 0.25
UNLIKE, ALIKE, ALIKE_UNPLACED = 0.45, 0.55, 0.6
PLAIN = 0.5
"""The most that a match of two plain marks counts for."""
CLEARLY_BETTER = 0.3
MOST_CANDIDATES = 8


class Pairing(NamedTuple):
    earlier: dict[str, Defect]
    """By the later defect's id."""
    turns: list[float]
    """The turns of the rotor that fit about as well as any."""


def apart(defect: Defect, earlier: Defect, turn: float) -> float | None:
    if not (defect.place and earlier.place):
        return None
    return math.dist(vector(defect.place), vector(turned(earlier.place, turn)))


def pair(
    defects: Sequence[Defect], earlier: Sequence[Defect], turns: Sequence[float], comparer: Comparer
) -> Pairing:
    candidates = [
        (one, other, comparer.best_turned(other.sightings, one.sightings))
        for one in defects
        for other in _nearest(one, earlier, turns)
    ]
    totals, pairings = dict.fromkeys(turns, 0.0), {turn: dict[str, Defect]() for turn in turns}
    for turn, pairs in pairings.items():
        taken: set[str] = set()
        fits = [(_fit(*candidate, turn), *candidate[:2]) for candidate in candidates]
        for fit, one, other in sorted(fits, key=lambda entry: -entry[0]):
            if fit > 0 and one.id not in pairs and other.id not in taken:
                pairs[one.id] = other
                taken.add(other.id)
                totals[turn] += fit
    best = max(turns, key=totals.__getitem__)
    return Pairing(pairings[best], [turn for turn in turns if totals[turn] > totals[best] - CLEARLY_BETTER])


def _nearest(defect: Defect, earlier: Sequence[Defect], turns: Sequence[float]) -> list[Defect]:
    least = {one.id: min(apart(defect, one, turn) or 0 for turn in turns) for one in earlier}
    near = [one for one in earlier if least[one.id] <= NEAR_RADII]
    return sorted(near, key=lambda one: (least[one.id], abs(one.size_share - defect.size_share)))[
        :MOST_CANDIDATES
    ]


def _fit(defect: Defect, earlier: Defect, likeness: Likeness, turn: float) -> float:
    """0 if they are not the same."""
    correlation = likeness.correlation if likeness.is_distinctive else min(likeness.correlation, PLAIN)
    radii = apart(defect, earlier, turn)
    if radii is None:
        return 4 * (correlation - UNLIKE) if correlation >= ALIKE_UNPLACED else 0.0
    if correlation < ALIKE:
        smaller, larger = sorted(one.size_share for one in (defect, earlier))
        is_glimpse = any(max(map(trust, one.sightings)) < GLIMPSE for one in (defect, earlier))
        is_same_sort = any(
            one.kind == other.kind for one in defect.sightings[:9] for other in earlier.sightings[:9]
        )
        if radii > SAME_PLACE_RADII or is_glimpse or larger > SIZE_RATIO * smaller:
            return 0.0
        if defect.kind != earlier.kind and not is_same_sort:
            return 0.0
    # Of two entries for one defect, the better seen is the one to compare.
    seen = min(3.0, support(defect), support(earlier))
    closeness = math.exp(-((radii / SAME_PLACE_RADII) ** 2)) * (radii <= NEAR_RADII)
    return closeness * (1 - radii / NEAR_RADII + 4 * max(0.0, correlation - UNLIKE)) * (1 + seen) / 4
