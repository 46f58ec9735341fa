"""Work that was lost or never done: findings that were not delivered, and files not read to their end."""

from __future__ import annotations

from bisect import bisect_left
from itertools import accumulate

from edge.logbook.storing.schema import CLAIMS, COUNTS, EVER_S, INPUTS, Input, not_undone
from edge.logbook.storing.table import Database

RAISED_WITHIN_S = 2.0
"""A finding is raised a little after the frame that it shows."""


def undelivered_spans(database: Database, flight: Input) -> list[tuple[float, float]]:
    """The times in which the aircraft raised findings that the logbook lacks."""
    counts = COUNTS.select(database, "WHERE input = ? ORDER BY findings", flight.id)
    query = "SELECT seq FROM sightings WHERE input = ? AND seq IS NOT NULL ORDER BY seq"
    held = [seq for (seq,) in database.execute(query, [flight.id])]
    firsts_s = list(accumulate((count.first_s for count in reversed(counts)), min))[::-1]
    spans, before, before_s = [], 0, -EVER_S
    for count, first_s in zip(counts, firsts_s, strict=True):
        if bisect_left(held, count.findings + 1) - bisect_left(held, before + 1) < count.findings - before:
            spans.append((min(before_s, first_s) - RAISED_WITHIN_S, first_s))
        before, before_s = count.findings, max(before_s, count.last_s)
    return spans


def is_superseded(database: Database, source: Input) -> bool:
    """Whether an unfinished file has since been read: on resuming, or from a better copy."""
    query = """
        SELECT other.input FROM copies own JOIN copies other ON other.{0} = own.{0} WHERE own.input = ?1
        AND other.input != ?1 AND (SELECT complete = 'true' OR (?2 AND first_s <= last_s)
                                   FROM inputs WHERE id = other.input)"""
    if database.execute("SELECT 1 FROM sightings WHERE input = ?", [source.id]).fetchone():
        return False
    either = f"{query.format('entry')} UNION ALL {query.format('stamp')}"
    return bool(database.execute(either, [source.id, not source.captured]).fetchone())


def unfinished_words(file: Input) -> str:
    reason = (file.reason or "the run stopped before its end. Run edge segment again").rstrip(".")
    return (
        f"{reason}."
        if file.name.rpartition("/")[2] in reason
        else f"{file.name} was not inspected in full: {reason}."
    )


def unfinished_files(database: Database) -> list[Input]:
    files = INPUTS.select(database, "WHERE complete = 'false' AND kind != 'flight' ORDER BY folder, name, id")
    aside = {row.subject for row in CLAIMS.rows(database, not_undone("claims", "claim = 'set_aside'"))}
    return [file for file in files if file.id not in aside and not is_superseded(database, file)]
