"""Where a place on a typical hub lies in a picture, and how its surroundings slant from view to view."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from edge.logbook.entries import Sighting
from edge.logbook.matching.surface import Vector, normal, picture_axes, spun, towards_camera, vector
from edge.vision.finding import Look, ViewFlag
from edge.vision.geometry import NOSE_FORWARD, Viewpoint
from edge.vision.sides import hub_diameter_px, sure

Floats = NDArray[np.float64]
FRONT = Viewpoint(0, 0, 1)
EDGE_SHARE = 0.01

_FORWARD, _ANGLE = np.meshgrid([-0.7, 0, 0.4, 0.8, 1.1, 1.35, 1.5, 1.6], np.radians(np.arange(0, 360, 20)))
_RADIUS = np.sqrt(np.clip(1 - (_FORWARD.clip(0) / NOSE_FORWARD) ** 2, 0, 1))
_HUB = np.stack([_FORWARD, _RADIUS * np.sin(_ANGLE), _RADIUS * np.cos(_ANGLE)], -1).reshape(-1, 3)


def pixel_of(place: Vector, look: Look, size: tuple[int, int] | None) -> Floats | None:
    """Roughly, in a picture of that size. A side of the hub's box that the frame cuts tells nothing."""
    if not (viewpoint := sure(look.viewpoint)):
        return None
    axes, box = np.array(picture_axes(viewpoint)), look.hub_box
    flat = _HUB @ axes.T
    least, most, at = flat.min(axis=0), flat.max(axis=0), axes @ place
    low, high = np.array(box[:2], float), np.array((box.right, box.bottom), float)
    if ViewFlag.CUT_OFF in look.flags:
        if size is None:
            return None
        whole = (most - least) * hub_diameter_px(look) / 2
        is_low_cut, is_high_cut = (
            low <= EDGE_SHARE * np.array(size),
            high >= (1 - EDGE_SHARE) * np.array(size),
        )
        lacking = np.maximum(0, whole - (high - low)) / np.maximum(1, 1.0 * is_low_cut + is_high_cut)
        low, high = low - lacking * is_low_cut, high + lacking * is_high_cut
    return np.asarray(low + (at - least) / (most - least) * (high - low))


def slant(sighting: Sighting, viewpoint: Viewpoint | None, turn: float) -> Floats:
    """Takes a step in its picture to the same step in another view of a hub of the same size.

    `turn` is the rotor's, between the two. With no viewpoints, both are taken to be from the front.
    """
    own, other, place = sure(sighting.viewpoint), sure(viewpoint), sighting.place
    own, other, point = (own, other, vector(place)) if own and other and place else (FRONT, FRONT, (1, 0, 0))
    camera = np.array(towards_camera(own))
    # Both cameras saw it, so it faces them more than a typical hub's surface may.
    outward = normal(point) + 0.5 * camera + 0.5 * np.array(spun(towards_camera(other), -turn))
    steps = np.array(picture_axes(own))
    steps -= np.outer(steps @ outward, camera) / max(0.3, camera @ outward)
    return np.asarray(np.array([spun(axis, -turn) for axis in picture_axes(other)]) @ steps.T)
