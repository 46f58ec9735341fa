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
from edge.logbook.matching.comparer import Comparer
from edge.logbook.matching.group import Group, has_moved
from edge.logbook.matching.sightings import size_share
from edge.logbook.matching.surface import rotated, vector
from edge.logbook.matching.views import InspectionEvidence, PlaceInView, in_view
from edge.vision.finding import Look
from edge.vision.sides import defect_share

REAL_RATE = 2.0, 1.0
"""Two thirds on average."""
FALSE_RATE = 1.0, 2.0
LIKE_VIEW_DEGREES = 30
"""At 45, one rendered real defect in thirty became faint."""
STEP_DEGREES = 10
AS_FINE = 1.25
NEAR_RADII = 0.25
FEWEST_MISSES = 3
FAINT_BELOW = 0.5
SAME_SURROUNDINGS = 0.55
"""The registration that shows a picture to be of the same hub. Renders of other makes stayed below it."""
SUREST = 0.999

Pass = tuple[str, int, int]
"""One chance to raise a defect: a photo, or a hub for as long as a video follows it."""


class Score(NamedTuple):
    chance: float
    is_faint: bool
    """Several good looks contradict it."""


def shifted(chance: float, log_odds: float) -> float:
    if abs(log_odds) < 1e-3:
        return chance
    odds = min(SUREST, chance) / (1 - min(SUREST, chance)) * math.exp(log_odds)
    return round(odds / (1 + odds), 4)


def scores(
    groups: Sequence[Sequence[Sighting]], evidence: InspectionEvidence, comparer: Comparer
) -> list[Score]:
    raised: defaultdict[Pass, list[Sighting]] = defaultdict(list)
    for one in evidence.sightings:
        raised[_pass_of(one.input, one.look)].append(one)

    # A video has a look for each second, so the finest from each direction speaks for the others.
    finest = {
        (
            _pass_of(row.input, row.look),
            seen.yaw // STEP_DEGREES,
            seen.pitch // STEP_DEGREES,
            row.look.flags,
        ): row
        for row in sorted(evidence.looks, key=lambda row: -defect_share(row.look))
        if evidence.is_one_hub and row.look.conclusive and (seen := row.look.viewpoint)
    }

    def score(group: Group) -> Score:
        hits = {_pass_of(one.input, one.look) for one in group.sightings}
        misses = {
            own
            for (own, *_), row in finest.items()
            if own not in hits
            and evidence.hubs[group.best.id] >= 0
            and (view := in_view(group, row.look, evidence.sizes.get(row.input)))
            and _is_good(view)
            and not any(_covers(one, group) for one in raised[own])
        }
        looks = len(hits) - 1, len(misses)
        shift = _log_chance(*looks, REAL_RATE) - _log_chance(*looks, FALSE_RATE)
        chance = shifted(max(one.score for one in group.sightings), shift)
        is_doubted = len(misses) >= FEWEST_MISSES and chance < FAINT_BELOW
        return Score(chance, is_doubted and _are_of_its_hub(misses, group, evidence, comparer))

    return [score(Group(group)) for group in groups]


def _pass_of(input_id: str, look: Look | None) -> Pass:
    """Track 0 of a flight is a row of photos."""
    return (input_id, look.track_id, 0 if look.track_id else look.frame) if look else (input_id, 0, 0)


def _are_of_its_hub(
    misses: set[Pass], group: Group, evidence: InspectionEvidence, comparer: Comparer
) -> bool:
    """Photos with no position may be of several turbines, so there its surroundings must show in them."""
    if group.best.pose and group.best.pose.position:
        return True
    views = [
        entry for entry in evidence.pictures_of(group, 0) if _pass_of(entry[0].input, entry[1].look) in misses
    ]
    found = (
        comparer.presence(group, *entry)
        for entry in sorted(views, key=lambda entry: entry[1].degrees)[:FEWEST_MISSES]
    )
    return any(one and one.registration >= SAME_SURROUNDINGS for one in found)


def _is_good(view: PlaceInView) -> bool:
    """Much like a view that showed it, and as fine. A rotor that has moved may show another third."""
    shown = view.nearest.sighting
    if view.degrees > LIKE_VIEW_DEGREES or has_moved(view.nearest.turn, view.turn) or not shown.look:
        return False
    return defect_share(view.look) <= AS_FINE * defect_share(shown.look)


def _covers(sighting: Sighting, group: Group) -> bool:
    """A look that raised anything there does not contradict it, whichever entry holds that."""
    if not (sighting.place and group.place and sighting.viewpoint):
        return True
    place = rotated(vector(sighting.place), -group.turn_in(sighting.viewpoint))
    return math.dist(place, group.place) <= NEAR_RADII + size_share(sighting)


def _log_chance(hits: int, misses: int, rate: tuple[float, float]) -> float:
    def log_beta(one: float, other: float) -> float:
        return math.lgamma(one) + math.lgamma(other) - math.lgamma(one + other)

    return log_beta(rate[0] + hits, rate[1] + misses) - log_beta(*rate)
