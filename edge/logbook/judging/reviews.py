"""What the inspector's standing edits say of each sighting."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

from edge.logbook.entries import Verdict
from edge.logbook.storing.schema import VERDICTS, standing
from edge.logbook.storing.table import Database

FIELDS = "verdict", "note", "kind", "severity", "group", "follows"


@dataclass
class ReviewState:
    verdict: Verdict = "unreviewed"
    note: str = ""
    kind: str | None = None
    severity: int = 0
    group: str | None = None
    follows: str | None = None


def review_states(database: Database, sighting_ids: Iterable[str]) -> dict[str, ReviewState]:
    """Field by field the last edit counts, so two stations' work adds up."""
    states = {sighting_id: ReviewState() for sighting_id in sighting_ids}
    for sighting_id, state in states.items():
        for review in VERDICTS.rows(database, standing("verdicts", "sighting = ?"), sighting_id):
            for name in FIELDS:
                if (value := getattr(review, name)) is not None:
                    setattr(state, name, value)
    return states
