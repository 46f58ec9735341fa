"""The odds that two groups of sightings are one defect: a logistic model, fitted on renders."""

from __future__ import annotations

import math
from itertools import product
from typing import NamedTuple

from edge.logbook.entries import Sighting
from edge.logbook.matching.comparer import Comparer
from edge.logbook.matching.group import Group
from edge.logbook.matching.sightings import trust
from edge.logbook.matching.surface import Vector, degrees_between, rotated

REACH_RADII = 1.0
"""Farther apart, they are two."""
COMPARED_RADII = 0.55
"""Farther apart by their places, no likeness could make up for it, so their pictures are not opened."""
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
    like_view: float
    """1 from the same direction, 0 where there is nothing to compare."""
    correlation: float
    correlation_if_like_view: float
    shift: float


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
    if one.place and other.place:
        trusts = {each.sighting.id: trust(each.sighting) for each in (*one.clearest, *other.clearest)}
        return sorted(
            pairs, key=lambda pair: pair.degrees - 30 * min(trusts[pair.one.id], trusts[pair.other.id])
        )
    return sorted(pairs, key=_flat_apart)


def _flat_apart(pair: Pair) -> float:
    return math.dist(rotated(flat_place(pair.one), pair.turn), flat_place(pair.other))


def features(one: Group, other: Group, about: float, comparer: Comparer) -> Features | None:
    """None if they lie too far apart."""
    if one.place and other.place:
        apart = math.dist(rotated(one.place, one.turn_to(other, about)), other.place)
    else:
        apart = _flat_apart(like_views(one, other, about)[0])
    if apart > REACH_RADII:
        return None
    pictured, best = (0.0, 0.0, 0.0, 0.0), -1.0
    is_near = apart <= COMPARED_RADII or not (one.place and other.place)
    for pair in like_views(one, other, about)[:PAIRS_COMPARED] if is_near else ():
        found = comparer.likeness(pair.one, pair.other, pair.turn) if best < PLAINLY_ALIKE else None
        if found and found.correlation > best:
            best, like = found.correlation, math.exp(-((pair.degrees / LIKE_VIEW_DEGREES) ** 2))
            excess = best - USUAL_CORRELATION
            pictured = like, excess, excess * like, found.shift
    seen = min(min(1, sum(trust(each.sighting) for each in group.clearest) / 2) for group in (one, other))
    same_kind = not one.kinds.isdisjoint(other.kinds)
    return Features(1, apart, apart * seen, abs(one.log_size - other.log_size), same_kind, *pictured)


def log_odds(one: Group, other: Group, about: float, comparer: Comparer) -> float:
    if (found := features(one, other, about, comparer)) is None:
        return -math.inf
    weights = PLACED if one.place and other.place else UNPLACED
    return math.fsum(weight * value for weight, value in zip(weights, found, strict=True))
