"""Sets an inspection's defects against the turbine's earlier ones."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from edge.logbook.entries import Change, Defect, Inspection, Unseen
from edge.logbook.reviews import ReviewState
from edge.logbook.scale import hub_diameter_px
from edge.logbook.surface import BLADE_STEP, facing, sure, turned, vector
from edge.vision.finding import Look

SAME_PLACE_RADII = 0.6
GROWN_RATIO = 1.25
WELL_FACED = 0.4
AS_FINE_RATIO = 1.25

Earlier = Sequence[tuple[Inspection, Sequence[Defect]]]
"""Oldest first."""


def last_seen(earlier: Earlier) -> dict[str, Defect]:
    """Each history's latest defect."""
    return {defect.history: defect for _, defects in earlier for defect in defects}


def open_defects(earlier: Earlier) -> list[Defect]:
    """Those that are neither dismissed nor gone."""
    gone: set[str] = set()
    for inspection, defects in earlier:
        gone |= {one.history for one in inspection.unseen if one.state == "no_longer_seen"}
        gone -= {defect.history for defect in defects}
    return [
        one
        for history, one in last_seen(earlier).items()
        if history not in gone and one.verdict != "dismissed"
    ]


def compare(
    defects: Sequence[Defect],
    reviews: Mapping[str, ReviewState],
    looks: Sequence[Look],
    rotor_angle: float | None,
    earlier: Earlier,
) -> tuple[list[Defect], list[Unseen]]:
    latest = last_seen(earlier)
    matches = _corrected(defects, reviews, earlier, latest)
    by_inspection: defaultdict[str, list[Defect]] = defaultdict(list)
    for defect in latest.values():
        by_inspection[defect.inspection].append(defect)

    turns: dict[str, list[float]] = {}
    for inspection, _ in reversed(earlier):
        taken = {match.history for match in matches.values() if match}
        free = [one for one in by_inspection[inspection.id] if one.history not in taken]
        unmatched = [one for one in defects if one.id not in matches]
        tried = {turn: _pairs(unmatched, free, turn) for turn in _turns(inspection.rotor_angle, rotor_angle)}
        best = max(tried, key=lambda turn: tried[turn][0])
        matches |= tried[best][1]
        turns[inspection.id] = [best] if tried[best][1] else list(tried)

    was_inspected = any(inspection.sides_seen for inspection, _ in earlier)
    compared = []
    for defect in defects:
        if match := matches.get(defect.id):
            suggested = None if match.verdict == "unreviewed" else match.verdict
            defect = replace(
                defect,
                history=match.history,
                earlier=match.id,
                change=_growth(match, defect),
                suggested_verdict=suggested or match.suggested_verdict,
            )
        elif defect.id in matches or (was_inspected and (defect.place or not latest)):
            defect = replace(defect, change="new")
        compared.append(defect)
    found = {defect.history for defect in compared}
    unseen = [
        Unseen(
            one.id,
            one.history,
            "no_longer_seen" if _was_checked(one, turns[one.inspection], looks) else "not_checked",
        )
        for one in open_defects(earlier)
        if one.history not in found
    ]
    return compared, unseen


def _corrected(
    defects: Sequence[Defect],
    reviews: Mapping[str, ReviewState],
    earlier: Earlier,
    latest: Mapping[str, Defect],
) -> dict[str, Defect | None]:
    histories = {one.id: defect.history for _, held in earlier for defect in held for one in defect.sightings}
    matches: dict[str, Defect | None] = {}
    for defect in defects:
        for follows in (reviews[one.id].follows for one in defect.sightings):
            if follows == "" or follows in histories:
                matches[defect.id] = latest[histories[follows]] if follows else None
    return matches


def _turns(earlier_angle: float | None, angle: float | None) -> list[float]:
    """The blades look alike, so the rotor may have turned by any of three angles."""
    if earlier_angle is None or angle is None:
        return list(range(0, 360, 15))
    return [angle - earlier_angle + blade * BLADE_STEP for blade in range(3)]


def _pairs(
    defects: Sequence[Defect], earlier: Sequence[Defect], turn: float
) -> tuple[float, dict[str, Defect]]:
    distances = sorted(
        (math.dist(vector(one.place), vector(turned(other.place, turn))), one.id, index)
        for one in defects
        for index, other in enumerate(earlier)
        if one.place and other.place and one.kind == other.kind
    )
    fit, pairs = 0.0, dict[str, Defect]()
    for apart, defect_id, index in distances:
        if apart <= SAME_PLACE_RADII and defect_id not in pairs and earlier[index] not in pairs.values():
            pairs[defect_id] = earlier[index]
            fit += 1 - apart / SAME_PLACE_RADII
    return fit, pairs


def _growth(before: Defect, now: Defect) -> Change:
    sizes = (
        (before.size_mm, now.size_mm)
        if before.size_mm and now.size_mm
        else (before.size_share, now.size_share)
    )
    return "grown" if sizes[1] >= GROWN_RATIO * sizes[0] else "unchanged"


def _was_checked(defect: Defect, turns: Sequence[float], looks: Sequence[Look]) -> bool:
    """Whether its place was looked at as finely as when it was found, however the rotor may have turned."""
    then = [one.look.smallest_defect_px / hub_diameter_px(one.look) for one in defect.sightings if one.look]
    if not (defect.place and then):
        return False
    viewpoints = [
        viewpoint
        for look in looks
        if look.conclusive and not look.flags and (viewpoint := sure(look.viewpoint))
        if look.smallest_defect_px / hub_diameter_px(look) <= AS_FINE_RATIO * max(then)
    ]
    return all(
        any(facing(turned(defect.place, turn), one) >= WELL_FACED for one in viewpoints) for turn in turns
    )
