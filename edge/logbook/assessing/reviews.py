"""What the inspector's edits, unless undone, say of each sighting, and of each inspection."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from edge.logbook.entries import Sighting
from edge.logbook.storing.schema import CLAIMS, Claim, not_undone
from edge.logbook.storing.table import Database, among, listed

FIELDS = "record", "is_first", "verdict", "note", "kind", "severity", "action", "component", "place", "change"


@dataclass
class Review:
    fields: dict[str, Any] = field(default_factory=dict)
    """Those of SightingReview that were ever set."""
    stations: set[str] = field(default_factory=set)
    edits: set[str] = field(default_factory=set)


Reviews = Mapping[str, Review]
"""By sighting. One that nobody has touched has none."""


def reviews_of(database: Database, sightings: Iterable[Sighting]) -> dict[str, Review]:
    """Field by field the last edit counts, so two stations' work adds up."""
    clause = not_undone("verdicts", among("sighting"))
    query = f"SELECT sighting, station, edit, {', '.join(FIELDS)} FROM verdicts {clause}"
    reviews: dict[str, Review] = {}
    for sighting, station, edit, *values in database.execute(query, [listed(one.id for one in sightings)]):
        review = reviews.get(sighting) or reviews.setdefault(sighting, Review())
        review.stations.add(station)
        review.edits.add(edit)
        review.fields.update(pair for pair in zip(FIELDS, values, strict=True) if pair[1] is not None)
    return reviews


def given_values(reviews: Reviews, sightings: Iterable[Sighting]) -> dict[str, list[Any]]:
    """Each field's values, once each. Sightings differ where defects were merged."""
    values: dict[str, list[Any]] = {}
    for sighting in sightings:
        for name, value in reviews[sighting.id].fields.items() if sighting.id in reviews else ():
            if value not in values.setdefault(name, []):
                values[name].append(value)
    return values


def claims_of(database: Database, inspection_id: str) -> list[Claim]:
    """Oldest first. A naming has no stretch, so a claim on one holds at any moment."""
    within = "inspection = ? AND (to_s IS NULL OR (from_s <= at_s AND at_s < to_s))"
    join = "JOIN members USING (subject) LEFT JOIN stretches USING (subject, from_s)"
    return CLAIMS.select(database, f"{join} {not_undone('claims', within)}", inspection_id)
