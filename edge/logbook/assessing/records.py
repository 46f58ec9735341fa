"""A defect through the years: its Defect in each inspection that saw it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from edge.logbook.assessing.reviews import Reviews, given_values
from edge.logbook.entries import Defect, Sighting


@dataclass(eq=False)
class Record:
    seen: list[Defect] = field(default_factory=list)
    """Oldest first."""
    ids: list[str] = field(default_factory=list)
    """Those that edits filed it under. It has none until it is touched, and two if two logbooks knew it."""
    stations: set[str] = field(default_factory=set)

    @property
    def sightings(self) -> list[Sighting]:
        return [one for defect in self.seen for one in defect.sightings]


class Records:
    """One turbine's, built up an inspection at a time."""

    def __init__(self) -> None:
        self._all: list[Record] = []
        self.of_defect: dict[str, Record] = {}
        self.by_id: dict[str, Record] = {}

    def __iter__(self) -> Iterator[Record]:
        return iter(self._all)

    def add(self, defects: Iterable[Defect], reviews: Reviews) -> None:
        for defect in defects:
            if not (record := self.of_defect.get(defect.earlier or "")):
                self._all.append(record := Record())
            record.seen.append(defect)
            self.of_defect[defect.id] = record
            record.stations |= stations_of(reviews, defect.sightings)
            for key in given_values(reviews, defect.sightings).get("record", ()):
                if self.by_id.setdefault(key, record) is record and key not in record.ids:
                    record.ids.append(key)


def stations_of(reviews: Reviews, sightings: Iterable[Sighting]) -> set[str]:
    return {station for one in sightings if one.id in reviews for station in reviews[one.id].stations}


def regrouped(
    sightings: Sequence[Sighting], proposed: Iterable[Sequence[Sighting]], reviews: Reviews
) -> list[list[Sighting]]:
    """The inspector's groups, laid over the machine's. The machine never sees them, so no verdict regroups.

    A sighting that no edit has filed goes where most of its proposed group went.
    """
    keys = {one.id: reviews[one.id].fields.get("record") for one in sightings if one.id in reviews}
    for group in proposed:
        held = [key for one in group if (key := keys.get(one.id))]
        usual = max(dict.fromkeys(held), key=held.count) if held else (group[0].id,)
        keys.update({one.id: keys.get(one.id) or usual for one in group})
    groups: dict[object, list[Sighting]] = {}
    for one in sightings:
        groups.setdefault(keys.get(one.id) or (one.id,), []).append(one)
    return list(groups.values())
