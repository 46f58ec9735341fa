"""The logbook of hubwatch 0.1: one table of entries, in the order in which they happened."""

from __future__ import annotations

import msgspec
from msgspec import Struct

from edge.link.messages import FindingMessage
from edge.logbook.entries import Verdict
from edge.logbook.importers.messages import MessageBuffer
from edge.logbook.locating.namings import flight_id
from edge.logbook.storing.migrations import migrate
from edge.logbook.storing.migrations.m005_kinds import NAMED_FLIGHTS
from edge.logbook.storing.schema import (
    CLOCKS,
    EDITS,
    NAMINGS,
    STARTS,
    VERDICTS,
    Edit,
    FlightClock,
    Naming,
    NamingStart,
    SightingReview,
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
            NAMINGS.merge(
                database, Naming(key, station, entry.name, entry.started_utc_s, first, revision=number)
            )
        elif isinstance(entry, _OldMark):
            STARTS.merge(
                database, NamingStart(flight_id(entry.boot), entry.from_s, f"visit-{entry.visit_id}")
            )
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
            (buffer := MessageBuffer()).add(msgspec.structs.replace(entry.finding, evidence_jpeg=jpeg or b""))
            buffer.write(store)
    migrate(database, NAMED_FLIGHTS)
    database.execute("ALTER TABLE entries RENAME TO format_1")
    return station
