"""What the inspector works through, and what they have done so far."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from edge.logbook.entries import Defect, DeletedInspection, EarlierDefect, Inspection, LoggedEdit
from edge.logbook.matching.lookalikes import Entry, LookAlikes
from edge.logbook.storing.schema import (
    DEFECTS,
    EDITS,
    MOVES,
    VERDICTS,
    not_undone,
)
from edge.logbook.storing.table import Database, among, listed

MOST_LOOK_ALIKES = 2000


def _urgency(defect: Defect) -> tuple[bool, int, float, str]:
    return defect.state != "open", -defect.grade, -defect.score, defect.id


def worst_first(defects: Iterable[Defect]) -> list[Defect]:
    return sorted(defects, key=_urgency)


def earlier_defects(database: Database, inspection: Inspection) -> list[EarlierDefect]:
    found = [
        EarlierDefect(
            defect if one.state == "not_checked" else replace(defect, state=one.state),
            one.state,
            one.answered,
        )
        for one in inspection.unseen
        if (defect := DEFECTS.get(database, one.defect))
    ]
    return sorted(found, key=lambda one: _urgency(one.defect))


def still_open(found: Iterable[Defect], earlier: Iterable[EarlierDefect]) -> list[Defect]:
    """A turbine's open defects after an inspection, each as it was last seen."""
    return worst_first(one for one in (*found, *(each.defect for each in earlier)) if one.is_open)


def open_after(database: Database, inspection: Inspection) -> list[Defect]:
    found = DEFECTS.rows(database, "WHERE inspection = ?", inspection.id)
    return still_open(found, earlier_defects(database, inspection))


def look_alikes(database: Database) -> LookAlikes:
    query = "SELECT id, turbine, inspection, signature, verdict FROM defects ORDER BY rowid DESC LIMIT ?"
    return LookAlikes(map(Entry._make, database.execute(query, [MOST_LOOK_ALIKES])))


def ranked(defects: Iterable[Defect], alikes: LookAlikes) -> list[Defect]:
    """Verdicts on look-alikes count as the queue is read, so that a verdict writes only its own turbine."""
    return worst_first(
        replace(
            one,
            score=alikes.score(
                Entry(one.id, one.turbine, one.inspection, one.signature, one.verdict), one.score
            ),
        )
        for one in defects
    )


def log_of(database: Database, history: Sequence[Defect]) -> list[LoggedEdit]:
    sightings = listed(one.id for defect in history for one in defect.sightings)
    rows = VERDICTS.rows(database, not_undone("verdicts", among("sighting")), sightings)
    # A step that only filed an earlier year's sightings tells nothing of what was said.
    reviews = {row.edit: row for row in sorted(rows, key=lambda row: row.was_shown)}
    steps = [
        LoggedEdit(edit.utc_s, edit.words, row.verdict, row.severity or None, row.note, row.action)
        for row in reviews.values()
        if (edit := EDITS.get(database, row.edit))
    ]
    return sorted(steps, key=lambda one: one.utc_s)


def deleted_inspections(database: Database) -> list[DeletedInspection]:
    """The last deleted first."""
    moves = {one.edit: one for one in MOVES.rows(database, not_undone("moves", "how = 'delete'"))}
    return [DeletedInspection(one.edit, one.name or "Unnamed", one.utc_s) for one in reversed(moves.values())]
