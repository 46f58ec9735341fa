"""Finds whatever can be imported under a path. One bad file never stops the rest, unless it is a review."""

from __future__ import annotations

import logging
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from edge.batch.results import INPUTS_FILE, RESULTS_FILE
from edge.errors import HubwatchError
from edge.flight.record.reader import RecordLoss, find_segments, read_record
from edge.link.finding_files import list_finding_files, read_finding
from edge.logbook.entries import InputProblem
from edge.logbook.importers.logbooks import import_logbook
from edge.logbook.importers.messages import MessageBuffer
from edge.logbook.importers.results import import_results, path_text
from edge.logbook.locating.time_zones import share_time_zones
from edge.logbook.storing.database import FILE_NAME
from edge.logbook.storing.schema import IMPORTED, PROBLEMS, ImportedFile, Input
from edge.logbook.storing.store import LogbookStore
from edge.logbook.storing.table import short_id

log = logging.getLogger(__name__)

JOURNAL = "findings"


@dataclass
class Importables:
    logbooks: list[Path] = field(default_factory=list)
    segments: list[Path] = field(default_factory=list)
    journals: list[Path] = field(default_factory=list)
    results: list[Path] = field(default_factory=list)

    def __bool__(self) -> bool:
        return any(vars(self).values())


def find_importables(given: Path) -> Importables:
    """At any depth."""
    if not (path := given.resolve()).exists():
        raise HubwatchError(f"{given} does not exist. Give a folder of flight records, or of edge segment.")
    found = Importables(segments=[one for one in find_segments(path) if one.is_file()])
    for one in [path, *sorted(path.rglob("*"))]:
        if one.name == FILE_NAME or (one == path and one.suffix == ".sqlite"):
            found.logbooks.append(one)
        elif one.name == JOURNAL and one.is_dir():
            found.journals.append(one)
        elif one.name in (RESULTS_FILE, INPUTS_FILE) and found.results[-1:] != [one.parent]:
            found.results.append(one.parent)
    found.results = list(dict.fromkeys(found.results))
    return found


def import_all(store: LogbookStore, found: Importables) -> None:
    for path in found.logbooks:
        import_logbook(store, path)
    flights: list[str] = []
    for path in found.segments:
        with _noting_problems(store, path):
            is_on_board = any(one.parent in path.parents for one in found.journals)
            flights += _import_segment(store, path, is_on_board)
    store.keep_in_order(flights)
    for folder in found.journals:
        with _noting_problems(store, folder):
            for file in list_finding_files(folder):
                with _noting_problems(store, file.path):
                    (buffer := MessageBuffer()).add(read_finding(file.path))
                    buffer.write(store)
    for path in found.results:
        with _noting_problems(store, path):
            import_results(store, path)
    share_time_zones(store)


def _import_segment(store: LogbookStore, path: Path, is_on_board: bool) -> list[str]:
    """A record beside its journal is the aircraft's own, so no finding of that flight is still on board."""
    status = path.stat()
    imported = ImportedFile(short_id(path_text(path), status.st_size, status.st_mtime_ns, is_on_board))
    if IMPORTED.get(store.database, imported.stamp):
        return []
    buffer, losses = MessageBuffer(), list[RecordLoss]()
    try:
        for message in read_record(path, losses.append):
            buffer.add(message)
    finally:
        flights = buffer.write(store)
    if losses:
        raise HubwatchError(str(losses[0]))
    for flight in flights if is_on_board else ():
        store.add_input(Input(id=flight, kind="flight", complete=True))
    IMPORTED.put(store.database, imported)
    return flights


@contextmanager
def _noting_problems(store: LogbookStore, path: Path) -> Iterator[None]:
    PROBLEMS.delete(store.database, "WHERE path = ?", path_text(path))
    try:
        yield
    except (HubwatchError, OSError, OverflowError, sqlite3.DatabaseError, msgspec.DecodeError) as error:
        if not store.database.in_transaction:  # It is this logbook's own disk that failed.
            raise
        reason = str(error).encode(errors="replace").decode()
        log.warning("%s was not read in full: %s", path_text(path), reason)
        PROBLEMS.put(store.database, InputProblem(path_text(path), reason))
