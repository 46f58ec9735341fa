"""Turns what hubwatch 0.1 wrote into today's rows. Its logbook was one table of entries, in order of time."""

from __future__ import annotations

import msgspec
from msgspec import Struct

from edge.batch.results import InputFile
from edge.link.messages import FindingMessage
from edge.logbook.entries import Verdict
from edge.logbook.importers.messages import MessageTally
from edge.logbook.locating.visits import flight_id
from edge.logbook.storing.schema import (
    CLOCKS,
    COPIES,
    EDITS,
    FRAMES,
    INPUTS,
    LOOKS,
    PICTURE_FILES,
    PICTURES,
    POSES,
    STARTS,
    VERDICTS,
    VISITS,
    Edit,
    FlightClock,
    Input,
    SightingReview,
    Visit,
    VisitStart,
)
from edge.logbook.storing.store import LogbookStore
from edge.logbook.storing.table import short_id


class _OldVisit(Struct, tag="visit"):
    id: str
    name: str = ""
    started_utc_s: float | None = None


class _OldMark(Struct, tag="mark"):
    boot: str
    from_s: float
    visit_id: str


class _OldClock(Struct, tag="clock"):
    aircraft: str
    boot: str
    zero_utc_s: float


class _OldReview(Struct, tag="review"):
    finding_id: str
    verdict: Verdict = "unreviewed"
    note: str = ""
    utc_s: float = 0.0


class _OldFinding(Struct, tag="found"):
    finding: FindingMessage


_OLD_ENTRIES = msgspec.json.Decoder(_OldVisit | _OldMark | _OldClock | _OldReview | _OldFinding)


def import_format_1(store: LogbookStore) -> str | None:
    """Gives the station's id, which comes from its first entry and so is the same in a copy."""
    database, station, numbers = store.database, None, dict[str, int]()
    for number, text, jpeg in database.execute("SELECT id, entry, jpeg FROM entries ORDER BY id"):
        station, entry = station or short_id(text), _OLD_ENTRIES.decode(text)
        if isinstance(entry, _OldVisit):
            key = entry.id if entry.id.startswith(flight_id("")) else f"visit-{entry.id}"
            first = numbers.setdefault(key, number)
            VISITS.merge(
                database, Visit(key, station, entry.name, entry.started_utc_s, first, revision=number)
            )
        elif isinstance(entry, _OldMark):
            STARTS.merge(database, VisitStart(flight_id(entry.boot), entry.from_s, f"visit-{entry.visit_id}"))
        elif isinstance(entry, _OldClock):
            CLOCKS.merge(
                database,
                FlightClock(flight_id(entry.boot), station, entry.aircraft, entry.zero_utc_s, number),
            )
        elif isinstance(entry, _OldReview):
            edit = Edit(short_id(text), entry.utc_s, "Reviewed a finding", station=station)
            EDITS.merge(database, edit)
            VERDICTS.merge(
                database,
                SightingReview(
                    edit.id,
                    entry.finding_id,
                    entry.verdict,
                    entry.note,
                    record=entry.finding_id,
                    was_shown=True,
                ),
            )
        else:
            (tally := MessageTally()).add(msgspec.structs.replace(entry.finding, evidence_jpeg=jpeg or b""))
            tally.write(store)
    database.execute("ALTER TABLE entries RENAME TO format_1")
    return station


def hand_over(store: LogbookStore, entry: InputFile, source: Input) -> None:
    """hubwatch 0.1 knew no file by its content, so a file that is inspected again gets another id.

    It takes the old one's place, with its sightings and all that the inspector said of it.
    """
    database = store.database
    clause = "WHERE has_no_looks = 'true' AND (id = ? OR id IN (SELECT input FROM copies WHERE entry = ?))"
    keys = short_id(entry.replaces, entry.pictures), short_id(source.folder, entry.number, entry.source)
    for old in INPUTS.select(database, clause, *keys):
        for statement in (
            "UPDATE sightings SET input = ?2, picture = replace(picture, ?1, ?2) WHERE input = ?1",
            "UPDATE OR REPLACE moves SET subject = ?2 WHERE subject = ?1",
            "UPDATE moves SET beside = ?2 WHERE beside = ?1",
            "UPDATE OR REPLACE claims SET subject = ?2, about = replace(about, ?1, ?2) WHERE subject = ?1",
        ):
            database.execute(statement, [old.id, source.id])
        for table in COPIES, FRAMES, LOOKS, PICTURE_FILES, PICTURES, POSES:
            table.delete(database, "WHERE input = ?", old.id)
        INPUTS.delete(database, "WHERE id = ?", old.id)
        store.touch(old.id)
        store.touch(source.id)
