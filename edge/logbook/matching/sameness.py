"""The odds that two groups of sightings are one defect: a logistic model, fitted on renders."""

from __future__ import annotations

import math
from itertools import product
from operator import attrgetter, mul
from typing import NamedTuple

from edge.logbook.entries import Sighting
from edge.logbook.matching.comparer import Comparer
from edge.logbook.matching.group import Group
from edge.logbook.matching.surface import Vector, degrees_between, rotated

REACH_RADII = 1.0
"""Farther apart, they are two."""
LIKE_VIEW_DEGREES = 45
USUAL_CORRELATION = 0.45
PAIRS_COMPARED = 3
PLAINLY_ALIKE = 0.75


class Features(NamedTuple):
    constant: float
    apart: float
    """In hub radii."""
    apart_if_seen_well: float
    other_size: float
    same_kind: float
    like_view: float = 0.0
    """1 from the same direction, 0 where there is nothing to compare."""
    correlation: float = 0.0
    """Above the usual one."""
    correlation_if_like_view: float = 0.0
    shift: float = 0.0

    def with_pictures(self, correlation: float, degrees: float, shift: float) -> Features:
        like, excess = math.exp(-((degrees / LIKE_VIEW_DEGREES) ** 2)), correlation - USUAL_CORRELATION
        return Features(*self[:5], like, excess, excess * like, shift)


PLACED = Features(4.06, -11.26, -9.96, -2.19, 1.23, -0.58, 2.66, 1.99, -2.11)
UNPLACED = Features(-1.01, 1.2, -4.77, -1.95, 1.47, -0.37, 4.44, 1.63, -1.2)
"""The weights, as `python -m benchmarks.matching fit` prints them."""


def flat_place(sighting: Sighting) -> Vector:
    """For want of a place: where it lies in the hub's box, as if that were seen from the front."""
    x, y = sighting.box.centre
    if not sighting.look:
        radius_px = max(1, sighting.box.long_side) / max(1e-3, sighting.relative_size) / 2
        return 0, x / radius_px, -y / radius_px
    hub = sighting.look.hub_box
    return 0, 2 * (x - hub.centre[0]) / max(1, hub.long_side), 2 * (hub.centre[1] - y) / max(1, hub.long_side)


class Pair(NamedTuple):
    one: Sighting
    other: Sighting
    turn: float
    """The rotor's, between them."""
    degrees: float
    """Between their views."""


def like_views(one: Group, other: Group, about: float) -> list[Pair]:
    """A sighting of each, the best to compare first. `about` is the rotor's turn between the groups."""
    turn = one.turn_to(other, about)
    pairs = [
        Pair(
            first.sighting,
            second.sighting,
            turn + second.turn - first.turn,
            degrees_between(rotated(first.camera, turn), second.camera)
            if first.camera and second.camera
            else LIKE_VIEW_DEGREES,
        )
        for first, second in product(one.clearest, other.clearest)
    ]
    return sorted(pairs, key=attrgetter("degrees") if one.place and other.place else _flat_apart)


def _flat_apart(pair: Pair) -> float:
    return math.dist(rotated(flat_place(pair.one), pair.turn), flat_place(pair.other))


class Candidate:
    """Two groups that may be one. Their pictures are dear to compare, so that waits until it can matter."""

    def __init__(self, one: Group, other: Group, about: float) -> None:
        self._groups = one, other, about
        if one.place and other.place:
            self._weights = PLACED
            apart = math.dist(rotated(one.place, one.turn_to(other, about)), other.place)
        else:
            self._weights, apart = UNPLACED, _flat_apart(like_views(one, other, about)[0])
        seen, sizes = min(1, one.trust / 2, other.trust / 2), abs(one.log_size - other.log_size)
        self._features = Features(1, apart, apart * seen, sizes, not one.kinds.isdisjoint(other.kinds))
        self.by_place = self._log_odds(self._features)
        """The log odds without the pictures."""

    def log_odds(self, comparer: Comparer, floor: float) -> float:
        """The pictures are left out if the best of matches would not lift it over the floor."""
        if self._log_odds(self._features.with_pictures(1, 0, 0)) <= floor:
            return self.by_place
        return self._log_odds(self.features(comparer))

    def features(self, comparer: Comparer) -> Features:
        found, best = self._features, -1.0
        for pair in like_views(*self._groups)[:PAIRS_COMPARED]:
            alike = comparer.likeness(pair.one, pair.other, pair.turn) if best < PLAINLY_ALIKE else None
            if alike and alike.correlation > best:
                found, best = (
                    found.with_pictures(alike.correlation, pair.degrees, alike.shift),
                    alike.correlation,
                )
        return found

    def _log_odds(self, found: Features) -> float:
        return -math.inf if found.apart > REACH_RADII else sum(map(mul, self._weights, found))
