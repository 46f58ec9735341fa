"""Describes one defect from its sightings and what the inspector said of them."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from statistics import median

import numpy as np

from edge.logbook.entries import Defect, Sighting, Verdict
from edge.logbook.reviews import ReviewState
from edge.logbook.scale import hub_diameter_px
from edge.logbook.schema import Occasion
from edge.logbook.surface import facing, place_words, sure, vector
from edge.logbook.table import short_id
from edge.vision.geometry import Place

BASE_SEVERITY = {"crack": 3, "corrosion": 2, "paint_loss": 2, "stain": 1}
AGREEING_RADII = 0.6
LARGE_MM = 300
LARGE_SHARE = 0.1


def size_share(sighting: Sighting) -> float:
    return (
        sighting.box.long_side / hub_diameter_px(sighting.look) if sighting.look else sighting.relative_size
    )


def squareness(sighting: Sighting) -> float:
    """How squarely it faced the camera, from 0 to 1."""
    viewpoint, place = sure(sighting.viewpoint), sighting.place
    return max(0.1, facing(place, viewpoint)) if viewpoint and place else 1.0


def clearest(sightings: Sequence[Sighting], count: int) -> list[Sighting]:
    return sorted(sightings, key=lambda one: -squareness(one) * math.sqrt(one.box.area))[:count]


def usual_place(sightings: Sequence[Sighting]) -> Place | None:
    """The middle of those that agree best: a few may be wrong, or from before the rotor turned."""
    placed = [(vector(one.place), squareness(one)) for one in clearest(sightings, 30) if one.place]
    if not placed:
        return None
    places, weights = map(np.array, zip(*placed, strict=True))
    agrees = np.linalg.norm(places[:, None] - places, axis=2) < AGREEING_RADII
    weights = weights * agrees[(agrees @ weights).argmax()]
    return Place(*(weights @ places / weights.sum()).round(2).tolist())


def suggested_severity(kind: str, part: str, size_mm: float | None, share: float) -> int:
    """By kind, one more if it is large, and one more for a crack at a blade's root."""
    is_large = size_mm >= LARGE_MM if size_mm else share >= LARGE_SHARE
    return BASE_SEVERITY.get(kind, 2) + is_large + (kind == "crack" and part == "root")


def describe(
    sightings: Sequence[Sighting],
    reviews: Mapping[str, ReviewState],
    occasion: Occasion,
    number: int,
    rotor_angle: float | None,
) -> Defect:
    """`sightings` are in order of time."""
    states = [reviews[one.id] for one in sightings]
    verdicts = {state.verdict for state in states}
    verdict: Verdict = (
        "confirmed" if "confirmed" in verdicts else "dismissed" if "dismissed" in verdicts else "unreviewed"
    )
    note = "\n".join(dict.fromkeys(state.note for state in states if state.note))
    scores: defaultdict[str, float] = defaultdict(float)
    for one in sightings:
        scores[one.kind] += one.score
    kind = next((state.kind for state in states if state.kind), max(scores, key=scores.__getitem__))
    part = Counter(one.part for one in sightings).most_common(1)[0][0]
    place = usual_place(sightings)
    sizes_mm = [size_mm for one in sightings if (size_mm := one.size_mm)]
    size_mm, share = (
        round(_size(sizes_mm), 1) if sizes_mm else None,
        _size([size_share(one) for one in sightings]),
    )
    return Defect(
        id=sightings[0].id,
        inspection=occasion.id,
        turbine=occasion.turbine,
        number=number,
        kind=kind,
        verdict=verdict,
        note=note,
        note_revision=short_id(note),
        severity=max(state.severity for state in states) or None,
        suggested_severity=suggested_severity(kind, part, size_mm, share),
        size_mm=size_mm,
        size_share=round(share, 4),
        part=part,
        place=place,
        place_words=place_words(place, part, rotor_angle),
        sightings=tuple(
            sorted(sightings, key=lambda one: (one.kind != kind, -one.score * one.box.long_side**0.25))
        ),
        history=sightings[0].id,
    )


def _size(sizes: list[float]) -> float:
    """A slanting view only ever shortens a defect, so the larger half speaks."""
    return median(sorted(sizes)[len(sizes) // 2 :])
