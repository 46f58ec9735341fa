"""Sets an inspection's defects against the turbine's earlier ones."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence

from msgspec.structs import replace

from edge.logbook.entries import Defect, Inspection, Sighting, Unseen
from edge.logbook.judging.coverage import is_whole
from edge.logbook.judging.defects import support
from edge.logbook.judging.reviews import ReviewState
from edge.logbook.matching.comparer import Comparer
from edge.logbook.matching.growth import growth
from edge.logbook.matching.pairing import SAME_PLACE_RADII, apart, pair
from edge.logbook.matching.scale import hub_diameter_px
from edge.logbook.matching.surface import WELL_FACED, facing, sure, turned, turns_between
from edge.vision.finding import Look
from edge.vision.geometry import Place

AS_FINE_RATIO = 1.25
SAME_SPOT_RADII = 0.25
"""So close, the kinds need not agree: other light can make a stain of lost paint."""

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


class Comparison:
    def __init__(
        self,
        defects: Sequence[Defect],
        reviews: Mapping[str, ReviewState],
        rotor_angle: float | None,
        earlier: Earlier,
        comparer: Comparer,
    ) -> None:
        self._defects, self._earlier, self._latest = defects, earlier, last_seen(earlier)
        self._matches = _corrected(defects, reviews, earlier, self._latest)
        self._turns: dict[str, list[float]] = {}
        """By earlier inspection: how far the rotor may have turned since."""
        by_inspection: defaultdict[str, list[Defect]] = defaultdict(list)
        for defect in self._latest.values():
            by_inspection[defect.inspection].append(defect)
        pairable = [one for one in defects if not _is_faint_repeat(one, defects)] if earlier else []
        for inspection, _ in reversed(earlier):
            taken = {match.history for match in self._matches.values() if match}
            held = by_inspection[inspection.id]
            pairing = pair(
                [one for one in pairable if one.id not in self._matches],
                [one for one in held if one.history not in taken and not _is_faint_repeat(one, held)],
                turns_between(inspection.rotor_angle, rotor_angle),
                comparer,
            )
            self._give_to_best_seen(pairing.earlier)
            self._turns[inspection.id] = pairing.turns

    def _give_to_best_seen(self, paired: Mapping[str, Defect]) -> None:
        for defect in self._defects:
            if defect.id in paired:
                free = (one for one in self._defects if not (one.id in paired or one.id in self._matches))
                best_seen = max([defect, *_repeats(defect, free)], key=support)
                self._matches[best_seen.id] = paired[defect.id]

    def defects(self, looks_of: Callable[[Inspection], Sequence[Look]]) -> list[Defect]:
        matched = {*self._matches, *(match.id for match in self._matches.values() if match)}
        unmatched = [one for one in (*self._defects, *self._latest.values()) if one.id not in matched]
        compared = []
        for defect in self._defects:
            if match := self._matches.get(defect.id):
                verdict = match.suggested_verdict if match.verdict == "unreviewed" else match.verdict
                change = growth(_with_repeats(match, unmatched), _with_repeats(defect, unmatched))
                defect = replace(
                    defect, history=match.history, earlier=match.id, change=change, suggested_verdict=verdict
                )
            elif defect.id in self._matches or self._is_new(defect, looks_of):
                defect = replace(defect, change="new")
            compared.append(defect)
        return compared

    def unseen(self, looks: Sequence[Look]) -> list[Unseen]:
        found = {match.history for match in self._matches.values() if match}
        return [
            Unseen(one.id, one.history, "no_longer_seen" if self._is_gone(one, looks) else "not_checked")
            for one in open_defects(self._earlier)
            if one.history not in found
        ]

    def _is_new(self, defect: Defect, looks_of: Callable[[Inspection], Sequence[Look]]) -> bool:
        """Only if an earlier inspection could have seen it."""
        if not (place := defect.place):
            return any(one.result == "nothing_found" and not held for one, held in self._earlier[-1:])
        if any(self._may_be_one(defect, one) for one in self._latest.values()):
            return False
        return any(
            _was_faced(turned(place, -turn), looks_of(inspection), defect.size_share)
            for inspection, _ in reversed(self._earlier)
            for turn in self._turns[inspection.id]
        )

    def _is_gone(self, earlier: Defect, looks: Sequence[Look]) -> bool:
        """Only if its place was looked at as finely as before, however the rotor may have turned."""
        then = [_fineness(one.look) for one in earlier.sightings if one.look]
        if not (earlier.place and then) or any(self._may_be_one(one, earlier) for one in self._defects):
            return False
        limit = AS_FINE_RATIO * max(then)
        return all(
            _was_faced(turned(earlier.place, turn), looks, limit) for turn in self._turns[earlier.inspection]
        )

    def _may_be_one(self, defect: Defect, earlier: Defect) -> bool:
        """They were not matched, but lie at one place, and no picture shows them to be two."""
        partner = self._matches.get(defect.id)
        if (defect.id in self._matches and not partner) or (partner and _are_beside(partner, earlier)):
            return False
        if any(self._matches.get(one.id) is earlier and _are_beside(one, defect) for one in self._defects):
            return False
        distances = [apart(defect, earlier, turn) for turn in self._turns[earlier.inspection]]
        if defect.kind != earlier.kind:
            return any(radii is not None and radii <= SAME_SPOT_RADII for radii in distances)
        return any(radii is None or radii <= SAME_PLACE_RADII for radii in distances)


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


def _are_beside(one: Defect, other: Defect) -> bool:
    pictures = {(sighting.input, sighting.frame) for sighting in one.sightings}
    return any((sighting.input, sighting.frame) in pictures for sighting in other.sightings)


def _repeats(defect: Defect, among: Iterable[Defect]) -> list[Defect]:
    """Other entries of its inspection that may be the same thing. Merging keeps them apart when unsure."""
    return [
        one
        for one in among
        if one is not defect
        and (radii := apart(one, defect, 0)) is not None
        and radii <= SAME_PLACE_RADII
        and not _are_beside(one, defect)
    ]


def _with_repeats(defect: Defect, unmatched: Iterable[Defect]) -> list[Sighting]:
    """A repeat that matches nothing may hold the view that shows the defect's whole size."""
    repeats = _repeats(defect, (one for one in unmatched if one.inspection == defect.inspection))
    return [sighting for one in (defect, *repeats) for sighting in one.sightings]


def _is_faint_repeat(defect: Defect, among: Iterable[Defect]) -> bool:
    """Its better-seen twin takes the true match, which would leave it to take a wrong one."""
    return support(defect) < WELL_FACED and any(support(one) > 1 for one in _repeats(defect, among))


def _fineness(look: Look) -> float:
    return look.smallest_defect_px / hub_diameter_px(look)


def _was_faced(place: Place, looks: Sequence[Look], fineness: float) -> bool:
    viewpoints = (sure(look.viewpoint) for look in looks if is_whole(look) and _fineness(look) <= fineness)
    return any(viewpoint and facing(place, viewpoint) >= WELL_FACED for viewpoint in viewpoints)
