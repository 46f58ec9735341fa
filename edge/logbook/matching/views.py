"""What one inspection saw, and which of its views show a place on the hub."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from edge.logbook.entries import HubPicture, Sighting
from edge.logbook.importers.results import look_of
from edge.logbook.matching.group import Group, PlacedSighting
from edge.logbook.matching.projection import Floats, pixel_of, slant
from edge.logbook.matching.sightings import hub_px
from edge.logbook.matching.surface import (
    cosine,
    degrees_between,
    mean_rotor_angle,
    normal,
    rotated,
    towards_camera,
)
from edge.logbook.storing.schema import StoredLook
from edge.vision.finding import Look
from edge.vision.sides import hub_diameter_px, sure

LEAST_FACING = 0.2
MARGIN_RADII = 0.2
"""A place must lie so far inside the frame, since it is known only roughly."""


class PlaceInView(NamedTuple):
    look: Look
    turn: float
    """From the group's frame to this view's."""
    pixel: Floats
    facing: float
    nearest: PlacedSighting
    """The sighting whose view is most like it."""
    degrees: float
    """Between those two views."""

    @property
    def warp(self) -> Floats:
        """Takes a step in that sighting's picture to the same step in this view."""
        sighting, turn = self.nearest.sighting, self.turn - self.nearest.turn
        return slant(sighting, self.look.viewpoint, turn) * hub_diameter_px(self.look) / hub_px(sighting)


@dataclass(frozen=True)
class InspectionEvidence:
    sightings: Sequence[Sighting]
    looks: Sequence[StoredLook]
    """Only those whose findings are all among the sightings."""
    pictures: Sequence[HubPicture]
    hubs: Mapping[str, int]
    """Numbers each sighting's hub, where there may be several. It is below 0 for a smaller one in a photo."""
    is_one_hub: bool = True
    """Whether the looks are all of one hub, as far as anything tells."""

    @cached_property
    def rotor_angle(self) -> float | None:
        viewpoints = [row.look.viewpoint for row in self.looks]
        return mean_rotor_angle(viewpoints or (one.viewpoint for one in self.pictures or self.sightings))

    @cached_property
    def sizes(self) -> dict[str, tuple[int, int]]:
        """Of each input's pictures."""
        return {one.input: (one.width, one.height) for one in self.pictures}

    @cached_property
    def _shown(self) -> list[tuple[HubPicture, Look]]:
        looks = {(row.input, row.look.frame): row.look for row in self.looks}
        return [
            (one, look)
            for one in self.pictures
            if one.has_jpeg and (look := looks.get((one.input, one.frame or 0)) or look_of(one, None))
        ]

    def pictures_of(self, group: Group, about: float) -> list[tuple[HubPicture, PlaceInView]]:
        """Those that show its place, if the rotor has turned by about so much since."""
        return [
            (picture, view)
            for picture, look in self._shown
            if (view := in_view(group, look, (picture.width, picture.height), about))
        ]


def in_view(group: Group, look: Look, size: tuple[int, int] | None, about: float = 0.0) -> PlaceInView | None:
    """None unless the group's place faces the camera and lies in the frame."""
    if not (group.place and (viewpoint := sure(look.viewpoint))):
        return None
    turn = group.turn_in(viewpoint, about)
    camera = rotated(towards_camera(viewpoint), -turn)
    if (facing := cosine(normal(group.place), camera)) < LEAST_FACING:
        return None
    pixel, margin = pixel_of(rotated(group.place, turn), look, size), MARGIN_RADII * hub_diameter_px(look) / 2
    if pixel is None or not all(
        margin <= at <= side - margin for at, side in zip(pixel, size or (math.inf,) * 2, strict=True)
    ):
        return None
    angles = [(degrees_between(one.camera, camera), one) for one in group.clearest if one.camera]
    degrees, nearest = min(angles, key=lambda entry: entry[0])
    return PlaceInView(look, turn, pixel, facing, nearest, degrees)
