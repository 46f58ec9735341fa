"""Describes one defect from its sightings and what the inspector said of them."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from statistics import median

import numpy as np

from edge.logbook.entries import Defect, Sighting, Verdict
from edge.logbook.judging.reviews import ReviewState
from edge.logbook.matching.scale import hub_diameter_px
from edge.logbook.matching.surface import facing, place_words, sure, vector
from edge.logbook.storing.schema import InspectionDraft
from edge.logbook.storing.table import short_id
from edge.vision.finding import ViewFlag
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


def is_clipped(sighting: Sighting) -> bool:
    """Whether it runs off the picture, which is the only thing that cuts its evidence short."""
    x, y, width, height = sighting.mark
    return min(x, y, 1 - x - width, 1 - y - height) < 0.01


def trust(sighting: Sighting) -> float:
    """How much its place and size count, from 0 to 1."""
    is_cut_off = sighting.look is not None and ViewFlag.CUT_OFF in sighting.look.flags
    return squareness(sighting) * (0.2 if is_clipped(sighting) else 0.7 if is_cut_off else 1)


def sides(sightings: Sequence[Sighting], in_mm: bool) -> list[tuple[float, float]]:
    """Its box's width and height in the views that show it best. In millimetres, or hub diameters."""
    scaled = [
        (one, scale)
        for one in sightings
        if (scale := one.mm_per_px if in_mm else size_share(one) / max(1, one.box.long_side))
    ]
    best = max((trust(one) for one, _ in scaled), default=0)
    return [
        (one.box.width * scale, one.box.height * scale) for one, scale in scaled if trust(one) >= 0.6 * best
    ]


def support(defect: Defect) -> float:
    """How well it was seen."""
    return sum(map(trust, defect.sightings))


def clearest(sightings: Sequence[Sighting], count: int) -> list[Sighting]:
    return sorted(sightings, key=lambda one: -trust(one) * math.sqrt(one.box.area))[:count]


def usual_place(sightings: Sequence[Sighting]) -> Place | None:
    """The middle of those that agree best: a few may be wrong, or from before the rotor turned."""
    placed = [(vector(one.place), trust(one)) for one in clearest(sightings, 30) if one.place]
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
    draft: InspectionDraft,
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
    long_mm, share = (upper(list(map(max, sides(sightings, in_mm)))) for in_mm in (True, False))
    size_mm = round(long_mm, 1) or None
    return Defect(
        id=sightings[0].id,
        inspection=draft.id,
        turbine=draft.turbine,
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
            sorted(
                sightings,
                key=lambda one: (one.kind != kind, -one.score * (trust(one) * one.box.long_side) ** 0.25),
            )
        ),
        history=sightings[0].id,
    )


def upper(sizes: list[float]) -> float:
    """A slanting view only ever shortens a defect, so the larger half speaks."""
    return median(sorted(sizes)[len(sizes) // 2 :] or [0])
