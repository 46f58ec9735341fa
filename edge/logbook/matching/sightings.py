"""How well a sighting shows its defect, and the size and place that several agree on."""

from __future__ import annotations

import math
from collections.abc import Sequence
from statistics import median

import numpy as np

from edge.logbook.entries import Sighting
from edge.logbook.matching.surface import facing, vector
from edge.vision.finding import ViewFlag
from edge.vision.geometry import Place
from edge.vision.sides import hub_diameter_px, sure

AGREEING_RADII = 0.6


def hub_px(sighting: Sighting) -> float:
    """The hub's diameter in its picture."""
    if sighting.look:
        return hub_diameter_px(sighting.look)
    return max(1, sighting.box.long_side) / max(1e-4, sighting.relative_size)


def size_share(sighting: Sighting) -> float:
    return max(1, sighting.box.long_side) / hub_px(sighting)


def is_clipped(sighting: Sighting) -> bool:
    """Whether it runs off the picture, which is the only thing that cuts its evidence short."""
    x, y, width, height = sighting.mark
    return min(x, y, 1 - x - width, 1 - y - height) < 0.01


def trust(sighting: Sighting) -> float:
    """How much its place and size count, from 0 to 1: less at a slant, or on a hub that the frame cuts."""
    viewpoint, place = sure(sighting.viewpoint), sighting.place
    squareness = max(0.1, facing(place, viewpoint)) if viewpoint and place else 1.0
    return squareness * (0.7 if sighting.look and ViewFlag.CUT_OFF in sighting.look.flags else 1)


def box_sizes(sightings: Sequence[Sighting], in_mm: bool) -> list[tuple[float, float]]:
    """Its box's width and height in the views that show it best. In millimetres, or hub diameters."""
    scaled = [(one, scale) for one in sightings if (scale := one.mm_per_px if in_mm else 1 / hub_px(one))]
    best = max((trust(one) for one, _ in scaled), default=0)
    return [
        (one.box.width * scale, one.box.height * scale) for one, scale in scaled if trust(one) >= 0.6 * best
    ]


def upper_median(sizes: list[float]) -> float:
    """A slanting view only ever shortens a defect, so the larger half speaks."""
    return median(sorted(sizes)[len(sizes) // 2 :] or [0])


def clearest(sightings: Sequence[Sighting], count: int) -> list[Sighting]:
    return sorted(sightings, key=lambda one: -trust(one) * math.sqrt(hub_px(one)))[:count]


def usual_place(sightings: Sequence[Sighting]) -> Place | None:
    """The middle of those that agree best: a few may be wrong, or from before the rotor turned."""
    placed = [(vector(one.place), trust(one)) for one in clearest(sightings, 30) if one.place]
    if not placed:
        return None
    places, weights = map(np.array, zip(*placed, strict=True))
    agrees = np.linalg.norm(places[:, None] - places, axis=2) < AGREEING_RADII
    weights = weights * agrees[(agrees @ weights).argmax()]
    return Place(*(weights @ places / weights.sum()).round(2).tolist())
