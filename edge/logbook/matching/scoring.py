"""One score for a defect, from every look at its place.

The detector raises a real defect in most good looks, and a false mark in few. How often differs from mark
to mark, so each rate is a beta distribution, and many looks of one flight never add up to certainty.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from edge.logbook.entries import Sighting
from edge.logbook.matching.group import Group, has_moved
from edge.logbook.matching.inspected import InspectionEvidence, PlaceInView, in_view
from edge.logbook.matching.sightings import size_share
from edge.logbook.matching.surface import spun, vector
from edge.vision.finding import Look
from edge.vision.sides import defect_share

REAL_RATE = 2.0, 1.0
"""Two thirds on average."""
FALSE_RATE = 1.0, 2.0
LIKE_VIEW_DEGREES = 30
AS_FINE = 1.25
NEAR_RADII = 0.25
FEWEST_MISSES = 3
FAINT_BELOW = 0.5
SUREST = 0.999

Pass = tuple[str, int, int]
"""One chance to raise a defect: a photo, or a hub for as long as a video follows it."""


class Score(NamedTuple):
    chance: float
    is_faint: bool
    """Several good looks contradict it."""


def log_odds_of(chance: float) -> float:
    chance = min(SUREST, max(1 - SUREST, chance))
    return math.log(chance / (1 - chance))


def chance_of(log_odds: float) -> float:
    return round((1 + math.tanh(log_odds / 2)) / 2, 4)


def scores(groups: Sequence[Sequence[Sighting]], evidence: InspectionEvidence) -> list[Score]:
    raised: defaultdict[Pass, list[Sighting]] = defaultdict(list)
    for one in evidence.sightings:
        raised[_pass_of(one.input, one.look)].append(one)
    return [_score(Group(group), evidence, raised) for group in groups]


def _score(group: Group, evidence: InspectionEvidence, raised: dict[Pass, list[Sighting]]) -> Score:
    hits = {_pass_of(one.input, one.look) for one in group.sightings}
    misses: set[Pass] = set()
    # Where there may be several hubs, a look at another says nothing of this one.
    is_one_hub = evidence.hubs.get(group.best.id, 0) == 0 and max(evidence.hubs.values(), default=0) <= 0
    for row in evidence.looks if is_one_hub else ():
        look, own = row.look, _pass_of(row.input, row.look)
        if own in hits or own in misses or not look.conclusive:
            continue
        view = in_view(group, look, evidence.sizes.get(row.input))
        if view and _is_good(view, group) and not any(_covers(one, group, view) for one in raised[own]):
            misses.add(own)
    own_chance = max(one.score for one in group.sightings)
    if len(hits) + len(misses) == 1:
        return Score(own_chance, False)
    looks = len(hits) - 1, len(misses)
    chance = chance_of(
        log_odds_of(own_chance) + _log_chance(*looks, REAL_RATE) - _log_chance(*looks, FALSE_RATE)
    )
    return Score(chance, len(misses) >= FEWEST_MISSES and chance < FAINT_BELOW)


def _pass_of(input_id: str, look: Look | None) -> Pass:
    """Track 0 of a flight is a row of photos."""
    return (input_id, look.track_id, 0 if look.track_id else look.frame) if look else (input_id, 0, 0)


def _is_good(view: PlaceInView, group: Group) -> bool:
    """Much like a view that showed it, and as fine. A rotor that has moved may show another third."""
    shown = view.member.sighting
    if view.degrees > LIKE_VIEW_DEGREES or has_moved(view.member.turn, view.turn) or not shown.look:
        return False
    return defect_share(view.look) <= AS_FINE * defect_share(shown.look)


def _covers(sighting: Sighting, group: Group, view: PlaceInView) -> bool:
    """A look that raised anything there does not contradict it, whichever entry holds that."""
    if not (sighting.place and group.place and sighting.viewpoint):
        return True
    place = spun(vector(sighting.place), -group.turn_in(sighting.viewpoint))
    return math.dist(place, group.place) <= NEAR_RADII + size_share(sighting)


def _log_chance(hits: int, misses: int, rate: tuple[float, float]) -> float:
    def log_beta(one: float, other: float) -> float:
        return math.lgamma(one) + math.lgamma(other) - math.lgamma(one + other)

    return log_beta(rate[0] + hits, rate[1] + misses) - log_beta(*rate)
