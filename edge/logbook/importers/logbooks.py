"""Another logbook: a second station's, or a copy of this one."""

from __future__ import annotations

from contextlib import closing
from pathlib import Path

from edge.logbook.assessing.refs import take_refs
from edge.logbook.importers.messages import add_sighting
from edge.logbook.storing.database import format_of, open_to_write, reading_logbook
from edge.logbook.storing.migrations import FORMAT
from edge.logbook.storing.schema import (
    BY_INPUT,
    INPUTS,
    OTHER_RECORDS,
    PICTURES,
    SIGHTINGS,
)
from edge.logbook.storing.store import LogbookStore
from edge.logbook.storing.table import Database
from edge.logbook.upgrading import upgrade


def import_logbook(store: LogbookStore, path: Path) -> None:
    """An older one is upgraded in a temporary copy."""
    with reading_logbook(path) as other, closing(open_to_write(None)) as copy:
        if is_older := format_of(other, path) < FORMAT:
            other.backup(copy)
            upgrade(LogbookStore(copy), path)
        _take(store, copy if is_older else other)


def _take(store: LogbookStore, other: Database) -> None:
    theirs = LogbookStore(other)
    for source in INPUTS.rows(other, "ORDER BY given"):
        store.add_input(source)
    for picture in PICTURES.rows(other):
        store.add_picture(picture, theirs.jpeg(picture.id))
    for table in BY_INPUT:
        for row in table.rows(other):
            if table is SIGHTINGS:
                add_sighting(store, row, theirs.jpeg(row.id))
            else:
                store.add(table, row)
    for table in OTHER_RECORDS:
        for row in table.rows(other):
            store.everything |= table.merge(store.database, row)
    take_refs(store.database, other)
