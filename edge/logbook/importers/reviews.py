"""Finds the logbook in which results were reviewed, where it does not lie among them."""

from __future__ import annotations

import logging
from collections.abc import Sequence
from pathlib import Path

import msgspec

from edge.atomic import write_atomically
from edge.errors import HubwatchError
from edge.logbook.importers.files import find_importables
from edge.logbook.importers.results import path_text
from edge.logbook.storing.database import FILE_NAME, reading_logbook

log = logging.getLogger(__name__)

NOTE_FILE = "reviewed-in.json"


class ReviewNote(msgspec.Struct):
    station: str
    logbook: str
    format_version: int = 1


def note_review(results: Path, logbook: Path, station: str) -> None:
    """So that a report of these results alone knows that there is a review to find."""
    if logbook.resolve().parent != results:
        note, file = ReviewNote(station, path_text(logbook.resolve())), results / NOTE_FILE
        try:
            others = [one for one in _read(file) if one.station != station and one.logbook != note.logbook]
            write_atomically(file, msgspec.json.encode([*others, note]) + b"\n")
        except (OSError, HubwatchError) as error:
            log.warning("Cannot write in %s (%s), so give edge report %s too", results, error, logbook)


def logbooks_above(path: Path) -> list[Path]:
    """The nearest first."""
    return [file for parent in path.resolve().parents if (file := parent / FILE_NAME).is_file()]


def reviews_elsewhere(paths: Sequence[Path]) -> list[Path]:
    """Those that the paths do not hold: in a folder above, or where a note says. A missing one is refused."""
    importables = [find_importables(path) for path in paths]
    given = [file for found in importables for file in found.logbooks]
    folders = [folder for found in importables for folder in found.results]
    flights = [one for found in importables for one in (*found.segments, *found.journals)]
    evidence = [*(folder / FILE_NAME for folder in folders), *flights]
    logbooks = dict.fromkeys([*given, *(file for one in evidence for file in logbooks_above(one))])
    notes = [(folder / NOTE_FILE, note) for folder in folders for note in _read(folder / NOTE_FILE)]
    stations = {_station_of(file) for file in logbooks} if notes else set()
    for file, note in notes:
        if note.station not in stations:
            if not (Path(note.logbook).is_file() and _station_of(Path(note.logbook)) == note.station):
                raise HubwatchError(
                    f"{file.parent} was reviewed in {note.logbook}, which is no longer there. Give that "
                    f"logbook as another input, or delete {file} to report without the review."
                )
            logbooks[Path(note.logbook)] = None
            stations.add(note.station)
    return [file for file in logbooks if file not in given]


def _read(file: Path) -> list[ReviewNote]:
    try:
        return msgspec.json.decode(file.read_bytes(), type=list[ReviewNote]) if file.exists() else []
    except msgspec.DecodeError:
        raise HubwatchError(f"{file} is damaged. Give the logbook as another input, and delete it.") from None


def _station_of(file: Path) -> str | None:
    with reading_logbook(file, check=False) as database:
        is_kept = database.execute("SELECT 1 FROM sqlite_master WHERE name = 'station'").fetchone()
        return database.execute("SELECT id FROM station").fetchone()[0] if is_kept else None
