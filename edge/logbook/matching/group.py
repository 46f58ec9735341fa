"""Sightings that are taken for one defect, in a frame that turns with the rotor.

Where the hub network is wrong about the rotor's angle, it turns its places by as much. So two places are
compared after each has been turned back by its own picture's angle, which leaves a third less error.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

from edge.logbook.entries import Sighting
from edge.logbook.matching.sightings import clearest, size_share, trust
from edge.logbook.matching.surface import (
    BLADE_STEP,
    Vector,
    mean_rotor_angle,
    rotated,
    rotor_step,
    towards_camera,
    vector,
)
from edge.vision.finding import FindingKind
from edge.vision.geometry import Viewpoint
from edge.vision.sides import sure

GRAVE_KINDS = frozenset({FindingKind.CRACK.value, FindingKind.BROKEN_SHELL.value})
"""A sighting of these never goes into an entry of another kind."""
ROTOR_MOVED_DEGREES = 25
MOST_COMPARED = 24
SAME_BOX_IOU = 0.5


class PlacedSighting(NamedTuple):
    sighting: Sighting
    turn: float
    """How far the rotor has turned from the group's frame, in which a blade points up."""
    place: Vector | None
    camera: Vector | None
    """The direction towards it. Both are in the group's frame."""


class Group:
    def __init__(self, sightings: Sequence[Sighting]) -> None:
        self.sightings = sightings
        self.kinds = {one.kind for one in sightings}
        # A few, from all along it, speak for a large group.
        few = clearest(sightings[:: 1 + len(sightings) // MOST_COMPARED], MOST_COMPARED)
        self.rotor_angle = mean_rotor_angle(one.viewpoint for one in few)
        self.clearest: list[PlacedSighting] = []
        """The clearest first."""
        for one in few:
            self.clearest.append(self._placed(one))
        self.best = few[0]
        placed = [(one.place, trust(one.sighting)) for one in self.clearest if one.place]
        self.trust = sum(map(trust, few))
        self.place: Vector | None = None
        if placed:
            total = sum(weight for _, weight in placed)
            forward, right, up = (
                sum(at[axis] * weight for at, weight in placed) / total for axis in range(3)
            )
            self.place = forward, right, up
        self.log_size = fmean(math.log(size_share(one)) for one in few[:5])

    def is_beside(self, other: Group) -> bool:
        """Whether one picture shows both, apart. The same box twice is from a card inspected twice."""
        boxes = {(one.input, one.frame): one.box for one in self.sightings}
        shared = ((boxes.get((one.input, one.frame)), one.box) for one in other.sightings)
        return any(own and own.iou(box) < SAME_BOX_IOU for own, box in shared)

    def turn_in(self, viewpoint: Viewpoint | None, about: float = 0.0) -> float:
        """From the group's frame to a picture's, if the rotor has turned by about so much meanwhile."""
        expected = (self.rotor_angle or 0.0) + about
        if viewpoint is None or viewpoint.rotor_angle is None or self.rotor_angle is None:
            return expected
        return expected + rotor_step(expected, viewpoint.rotor_angle)

    def turn_to(self, other: Group, about: float = 0.0) -> float:
        """From this group's frame to the other's."""
        turn = (self.rotor_angle or 0.0) + about - (other.rotor_angle or 0.0)
        is_known = self.rotor_angle is not None and other.rotor_angle is not None
        return BLADE_STEP * math.floor(turn / BLADE_STEP + 0.5) if is_known else turn

    def _placed(self, sighting: Sighting) -> PlacedSighting:
        turn, viewpoint = self.turn_in(sighting.viewpoint), sure(sighting.viewpoint)
        if not (viewpoint and sighting.place):
            return PlacedSighting(sighting, turn, None, None)
        place = vector(sighting.place)
        first = next((one for one in self.clearest if one.place), None)
        if first and (anchor := first.place) and has_moved(first.turn, turn):
            turn = min(thirds(turn), key=lambda each: math.dist(rotated(place, -each), anchor))
        return PlacedSighting(
            sighting, turn, rotated(place, -turn), rotated(towards_camera(viewpoint), -turn)
        )


def thirds(turn: float) -> list[float]:
    """The blades look alike, so a rotor that has moved may have turned by any of three angles."""
    return [turn + blade * BLADE_STEP for blade in range(3)]


def has_moved(from_angle: float | None, to_angle: float | None) -> bool:
    if from_angle is None or to_angle is None:
        return False
    return abs(rotor_step(from_angle, to_angle)) > ROTOR_MOVED_DEGREES
