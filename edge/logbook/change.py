"""Sets an inspection's defects against the turbine's earlier ones."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from edge.logbook.comparer import Comparer
from edge.logbook.entries import Change, Defect, Inspection, Unseen
from edge.logbook.likeness import Likeness
from edge.logbook.reviews import ReviewState
from edge.logbook.scale import hub_diameter_px
from edge.logbook.surface import facing, sure, turned, turns_between, vector
from edge.vision.finding import Look

SAME_PLACE_RADII = 0.45
NEAR_RADII = 0.9
UNLIKE = 0.45
PLAIN = 0.5
"""The most that a match of two plain marks counts for."""
ALIKE = 0.55
ALIKE_UNPLACED = 0.6
CLEARLY_BETTER = 0.3
MOST_CANDIDATES = 8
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
    comparer: Comparer,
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
        possible = turns_between(inspection.rotor_angle, rotor_angle)
        alike = {
            (one.id, other.id): comparer.best_turned(other.sightings, one.sightings)
            for one in unmatched
            for other in _candidates(one, free, possible)
        }
        tried = {turn: _pairs(unmatched, free, turn, alike) for turn in possible}
        best = max(tried, key=lambda turn: tried[turn][0])
        matches |= tried[best][1]
        # A match near the axis fits every turn, and so settles none.
        turns[inspection.id] = [turn for turn in tried if tried[turn][0] > tried[best][0] - CLEARLY_BETTER]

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


def _apart(defect: Defect, earlier: Defect, turn: float) -> float | None:
    return (
        math.dist(vector(defect.place), vector(turned(earlier.place, turn)))
        if defect.place and earlier.place
        else None
    )


def _candidates(defect: Defect, earlier: Sequence[Defect], turns: Sequence[float]) -> list[Defect]:
    nearest = {one.id: min(_apart(defect, one, turn) or 0 for turn in turns) for one in earlier}
    near = [one for one in earlier if nearest[one.id] <= NEAR_RADII]
    return sorted(near, key=lambda one: (nearest[one.id], abs(one.size_share - defect.size_share)))[
        :MOST_CANDIDATES
    ]


def _pairs(
    defects: Sequence[Defect],
    earlier: Sequence[Defect],
    turn: float,
    alike: Mapping[tuple[str, str], Likeness],
) -> tuple[float, dict[str, Defect]]:
    """The matches if the rotor has turned so far, and how well they fit."""
    by_id, fits = {one.id: one for one in (*defects, *earlier)}, []
    for (now, then), likeness in alike.items():
        correlation = likeness.correlation if likeness.is_distinctive else min(likeness.correlation, PLAIN)
        apart, is_alike = _apart(by_id[now], by_id[then], turn), correlation >= ALIKE
        if apart is None:
            is_match, apart = correlation >= ALIKE_UNPLACED, NEAR_RADII
        else:
            is_match = apart <= (
                NEAR_RADII if is_alike else SAME_PLACE_RADII * (by_id[now].kind == by_id[then].kind)
            )
        if is_match:
            fits.append((1 - apart / NEAR_RADII + 4 * max(0.0, correlation - UNLIKE), now, then))
    total, pairs = 0.0, dict[str, str]()
    for fit, now, then in sorted(fits, reverse=True):
        if now not in pairs and then not in pairs.values():
            pairs[now], total = then, total + fit
    return total, {now: by_id[then] for now, then in pairs.items()}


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
