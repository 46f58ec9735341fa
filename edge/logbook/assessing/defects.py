"""Proposes an inspection's defects: their sightings, their size and place, and which earlier one each is."""

from __future__ import annotations

import dataclasses
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import partial

from msgspec.structs import replace

from edge.logbook.assessing.records import Records, regrouped, stations_of
from edge.logbook.assessing.reviews import Review, Reviews, given_values
from edge.logbook.entries import Defect, Inspection, Proposal, Sighting, Unseen
from edge.logbook.matching.clustering import merged
from edge.logbook.matching.comparer import Comparer
from edge.logbook.matching.comparison import Comparison, EarlierInspection, View
from edge.logbook.matching.group import GRAVE_KINDS
from edge.logbook.matching.lookalikes import signature
from edge.logbook.matching.scoring import scores
from edge.logbook.matching.sightings import box_sizes, trust, upper_median, usual_place
from edge.logbook.matching.surface import place_words
from edge.logbook.matching.views import InspectionEvidence


def proposed_defects(
    inspection: Inspection, evidence: InspectionEvidence, reviews: Reviews, comparer: Comparer
) -> list[Defect]:
    """A drawn box is the inspector's own, so the machine merges nothing with it."""
    found = dataclasses.replace(evidence, sightings=[one for one in evidence.sightings if not one.drawn_by])
    groups = regrouped(evidence.sightings, merged(found, comparer), reviews)
    return [
        _describe(group, inspection, *score, signature(group, comparer))
        for group, score in zip(groups, scores(groups, evidence, comparer), strict=True)
    ]


def _describe(
    sightings: Sequence[Sighting], inspection: Inspection, score: float, is_faint: bool, looks: bytes
) -> Defect:
    """`sightings` are in order of time."""
    kinds: defaultdict[str, float] = defaultdict(float)
    for one in sightings:
        kinds[one.kind] += one.score
    kind = max(kinds, key=lambda one: (one in GRAVE_KINDS, kinds[one]))
    part = Counter(one.part for one in sightings).most_common(1)[0][0]
    place = usual_place(sightings)
    # A box that was drawn on a picture with no hub has nothing to be measured against.
    scaled = [one for one in sightings if one.look or not one.drawn_by]
    long_mm, share = (upper_median(list(map(max, box_sizes(scaled, in_mm)))) for in_mm in (True, False))
    best_first = sorted(
        sightings,
        key=lambda one: (
            not one.drawn_by,
            one.kind != kind,
            -one.score * (trust(one) * one.box.long_side) ** 0.25,
        ),
    )
    return Defect(
        id=sightings[0].id,
        inspection=inspection.id,
        utc_s=inspection.started_utc_s,
        turbine=inspection.turbine,
        sightings=tuple(best_first),
        score=1.0 if best_first[0].drawn_by else round(score, 3),
        size_mm=round(long_mm, 1) or None,
        size_share=round(share, 4) or None,
        part=part,
        signature=looks,
        proposal=Proposal(
            kind=kind,
            place=place,
            place_words=place_words(place, part, inspection.rotor_angle),
            # Looks that raised nothing are too weak a reason to keep a crack from the inspector.
            faint=is_faint and kind not in GRAVE_KINDS,
        ),
    )


class Matcher:
    """Sets a turbine's inspections, one after another, against those before them."""

    def __init__(self, evidence_of: Callable[[str], InspectionEvidence], comparer: Comparer) -> None:
        self._evidence_of, self._comparer = evidence_of, comparer
        self.inspections: list[tuple[Inspection, Sequence[Defect]]] = []
        self.records = Records()
        self.reviews: dict[str, Review] = {}

    def add(self, inspection: Inspection, defects: Sequence[Defect], reviews: Reviews) -> None:
        self.inspections.append((inspection, defects))
        self.reviews |= reviews
        self.records.add(defects, reviews)

    def matched(self, inspection: Inspection, defects: Sequence[Defect], reviews: Reviews) -> list[Defect]:
        """For the inspection that comes next."""
        if not (self.inspections and defects):
            return list(defects)
        last_seen = self._last_seen(len(self.inspections))
        given: dict[int, str | None] = {}
        for index, defect in enumerate(defects):
            words = given_values(reviews, defect.sightings)
            known = self.records.by_id.get(words.get("record", [""])[0])
            if known and known.seen[-1].id not in given.values():
                given[index] = known.seen[-1].id
            elif known or any(words.get("is_first", ())):
                given[index] = None
        comparison = self._comparison(inspection, defects, last_seen, given)

        matched = []
        for index, defect in enumerate(defects):
            then = last_seen[match[0]][match[1]].id if (match := comparison.match(index)) else None
            # Only a person joins two defects that were both reviewed, unless that was in different logbooks.
            stations = self.records.of_defect[then].stations if then and index not in given else set()
            if not stations & stations_of(reviews, defect.sightings):
                change = None if defect.proposal.faint else comparison.change(index)
                defect = replace(defect, earlier=then, proposal=replace(defect.proposal, change=change))
            matched.append(defect)
        return matched

    def new_views(self, rank: int, unseen: Sequence[Unseen]) -> dict[str, View | None]:
        """An inspection's best view of the place of each earlier defect that it did not find again."""
        (inspection, defects), last_seen = self.inspections[rank], self._last_seen(rank)
        given: dict[int, str | None] = {at: one.earlier for at, one in enumerate(defects) if one.earlier}
        comparison = self._comparison(inspection, defects, last_seen, given)
        places = {self.records.of_defect[key]: place for key, place in _places(last_seen).items()}
        return {
            one.defect: comparison.best_view(*places[self.records.of_defect[one.defect]]) for one in unseen
        }

    def _last_seen(self, rank: int) -> list[list[Defect]]:
        """For each inspection before this one, the defects that no later one saw again."""
        before = [defects for _, defects in self.inspections[:rank]]
        seen_again = {one.earlier for defects in before for one in defects}
        return [[one for one in defects if one.id not in seen_again] for defects in before]

    def _comparison(
        self,
        inspection: Inspection,
        defects: Sequence[Defect],
        last_seen: Sequence[Sequence[Defect]],
        given: Mapping[int, str | None],
    ) -> Comparison:
        places = _places(last_seen)
        earlier = [
            EarlierInspection([one.sightings for one in held], partial(self._evidence_of, then.id))
            for (then, _), held in zip(self.inspections, last_seen, strict=False)
        ]
        matches = {index: places[key] if key else None for index, key in given.items()}
        groups = [one.sightings for one in defects]
        return Comparison(groups, self._evidence_of(inspection.id), earlier, matches, self._comparer)


def _places(last_seen: Sequence[Sequence[Defect]]) -> dict[str, tuple[int, int]]:
    return {one.id: (rank, at) for rank, defects in enumerate(last_seen) for at, one in enumerate(defects)}
