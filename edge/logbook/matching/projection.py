"""Where a place on a typical hub lies in a picture, and how its surroundings slant from view to view."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from edge.logbook.entries import Defect, HubPicture, Sighting
from edge.logbook.importers.results import look_of
from edge.logbook.matching.surface import (
    Vector,
    cosine,
    facing,
    normal,
    picture_axes,
    rotated,
    towards_camera,
    vector,
)
from edge.vision.finding import Look, ViewFlag
from edge.vision.geometry import NOSE_FORWARD, Place, Viewpoint
from edge.vision.sides import hub_diameter_px, sure

Floats = NDArray[np.float64]
FRONT = Viewpoint(0, 0, 1)
EDGE_SHARE = 0.01


def _typical_hub(rings: int, step_degrees: int) -> Floats:
    forward, angle = np.meshgrid(
        np.linspace(-0.7, NOSE_FORWARD, rings), np.radians(np.arange(0, 360, step_degrees))
    )
    radius = np.sqrt(np.clip(1 - (forward.clip(0) / NOSE_FORWARD) ** 2, 0, 1))
    return np.stack([forward, radius * np.sin(angle), radius * np.cos(angle)], -1).reshape(-1, 3)


_COARSE_HUB = _typical_hub(12, 20)


def pixel_of(place: Vector | Floats, look: Look, size: tuple[int, int] | None) -> Floats | None:
    """Roughly, in a picture of that size. A side of the hub's box that the frame cuts tells nothing."""
    if not (viewpoint := sure(look.viewpoint)):
        return None
    axes, box = np.array(picture_axes(viewpoint)).T, look.hub_box
    flat = _COARSE_HUB @ axes
    least, most = flat.min(axis=0), flat.max(axis=0)
    low, high = np.array(box[:2], float), np.array((box.right, box.bottom), float)
    if ViewFlag.CUT_OFF in look.flags:
        if size is None:
            return None
        cut_low, cut_high = 1.0 * (low / size <= EDGE_SHARE), 1.0 * (high / size >= 1 - EDGE_SHARE)
        lacking = np.maximum(0, (most - least) * hub_diameter_px(look) / 2 - (high - low))
        lacking /= np.maximum(1, cut_low + cut_high)
        low, high = low - lacking * cut_low, high + lacking * cut_high
    return np.asarray(low + (np.asarray(place) @ axes - least) / (most - least) * (high - low))


def place_in_view(pixel: tuple[float, float], look: Look) -> Place | None:
    """A rough place for a box that the network gave none."""
    if not (viewpoint := sure(look.viewpoint)):
        return None
    camera = towards_camera(viewpoint)
    points = np.array([one for one in _typical_hub(47, 5).tolist() if cosine(normal(one), camera) > -0.05])
    if (pixels := pixel_of(points, look, None)) is None:
        return None
    return Place(*points[np.linalg.norm(pixels - pixel, axis=1).argmin()].round(2).tolist())


def marker_in(picture: HubPicture, defect: Defect) -> tuple[float, float] | None:
    """Where to mark a defect on a picture: at its box if it was found there, else roughly, by its place."""
    for one in defect.sightings:
        if (one.input, one.frame) == (picture.input, picture.frame):
            return one.box.centre
    look, viewpoint, place = look_of(picture, None), sure(picture.viewpoint), defect.place
    if not (look and viewpoint and place) or facing(place, viewpoint) < 0.1:
        return None
    pixel = pixel_of(vector(place), look, None)
    return None if pixel is None else (float(pixel[0]), float(pixel[1]))


def slant(sighting: Sighting, viewpoint: Viewpoint | None, turn: float) -> Floats:
    """Takes a step in its picture to the same step in another view of a hub of the same size.

    `turn` is the rotor's, between the two. With no viewpoints, both are taken to be from the front.
    """
    own, other, place = sure(sighting.viewpoint), sure(viewpoint), sighting.place
    own, other, point = (own, other, vector(place)) if own and other and place else (FRONT, FRONT, (1, 0, 0))
    camera = np.array(towards_camera(own))
    # Both cameras saw it, so it faces them more than a typical hub's surface may.
    outward = normal(point) + 0.5 * camera + 0.5 * np.array(rotated(towards_camera(other), -turn))
    steps = np.array(picture_axes(own))
    steps -= np.outer(steps @ outward, camera) / max(0.3, camera @ outward)
    return np.asarray(np.array([rotated(axis, -turn) for axis in picture_axes(other)]) @ steps.T)
