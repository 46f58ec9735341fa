"""What the station must not forget: findings, visits and verdicts, as a list that only grows."""

from __future__ import annotations

import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

import msgspec

from edge.errors import HubwatchError
from edge.formats import check_format
from edge.ground.visits import Clock, Mark, Visit, Visits
from edge.link.messages import FindingMessage, Header

FORMAT = 1
FILE_NAME = "logbook.sqlite"

Verdict = Literal["unreviewed", "confirmed", "dismissed"]


class Review(msgspec.Struct, frozen=True, tag="review"):
    finding_id: str
    verdict: Verdict = "unreviewed"
    note: str = ""
    utc_s: float = msgspec.field(default_factory=time.time)


class Found(msgspec.Struct, frozen=True, tag="found"):
    finding: FindingMessage
    """Without its evidence, which stays on the disk."""


Entry = Visit | Mark | Clock | Review | Found
_ENTRIES = msgspec.json.Decoder(Entry)


def aircraft_utc_s(message: Header, captured_s: float) -> float | None:
    """A moment of the message's boot by the aircraft's wall clock, if it trusted that."""
    return None if message.utc_s is None else message.utc_s - message.sent_s + captured_s


class Logbook:
    """One thread at a time. A report may read the file while the station writes it."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.visits = Visits()
        self.findings: dict[str, FindingMessage] = {}
        self.reviews: dict[str, Review] = {}
        self.revision = 0
        self.problem: str | None = None
        self._rows: dict[str, int] = {}
        self._unsaved: list[Entry] = []
        self._unsaved_evidence: dict[str, bytes] = {}
        with self._faults("read"):
            self._database = sqlite3.connect(path, timeout=0.5, check_same_thread=False)
            self._check_format()
            for row, text in self._database.execute("SELECT id, entry FROM entries ORDER BY id").fetchall():
                self._apply(entry := _ENTRIES.decode(text))
                if isinstance(entry, Found):
                    self._rows[entry.finding.id] = row

    def close(self) -> None:
        self._database.close()

    def write(self, *entries: Entry) -> None:
        """For what the operator does: it is on the disk on return, or refused with no effect."""
        self._insert([*self._unsaved, *entries])
        for entry in entries:
            self._apply(entry)

    def keep(self, *entries: Entry) -> None:
        """For what the aircraft says: it takes effect even if the disk fails, and `save` tries again."""
        for entry in entries:
            self._apply(entry)
        self._unsaved += entries
        self.save()

    def keep_finding(self, finding: FindingMessage) -> None:
        self._unsaved_evidence[finding.id] = finding.evidence_jpeg
        self.keep(Found(msgspec.structs.replace(finding, evidence_jpeg=b"")))

    def save(self) -> None:
        try:
            if self._unsaved:
                self._insert(self._unsaved)
        except HubwatchError as error:
            self.problem = str(error)

    def evidence(self, finding_id: str) -> bytes:
        if finding_id not in self._rows:
            return self._unsaved_evidence.get(finding_id, b"")
        with self._faults("read"):
            query = "SELECT jpeg FROM entries WHERE id = ?"
            return self._database.execute(query, [self._rows[finding_id]]).fetchone()[0]

    def visit_of(self, finding: FindingMessage) -> Visit:
        return self.visits.at(finding.boot, finding.captured_s, aircraft_utc_s(finding, finding.captured_s))

    def cursors(self) -> dict[str, int]:
        """For each boot, how many findings are held without a gap. A replay can leave gaps."""
        held: dict[str, int] = {}
        for boot, seq in sorted((finding.boot, finding.seq) for finding in self.findings.values()):
            if seq == held.get(boot, 0) + 1:
                held[boot] = seq
        return held

    def _apply(self, entry: Entry) -> None:
        self.revision += 1
        if isinstance(entry, Found):
            self.findings[entry.finding.id] = entry.finding
        elif isinstance(entry, Review):
            self.reviews[entry.finding_id] = entry
        else:
            self.visits.apply(entry)

    def _insert(self, entries: list[Entry]) -> None:
        rows = {}
        with self._faults("write"), self._database as database:
            for entry in entries:
                finding_id = entry.finding.id if isinstance(entry, Found) else None
                jpeg = None if finding_id is None else self._unsaved_evidence[finding_id]
                values = msgspec.json.encode(entry).decode(), jpeg
                row = database.execute("INSERT INTO entries (entry, jpeg) VALUES (?, ?)", values).lastrowid
                if finding_id is not None and row:
                    rows[finding_id] = row
        self._rows |= rows
        self._unsaved, self._unsaved_evidence, self.problem = [], {}, None

    def _check_format(self) -> None:
        (version,) = self._database.execute("PRAGMA user_version").fetchone()
        check_format(self.path, version, FORMAT)
        if version == 0:
            self._database.executescript(
                "BEGIN; CREATE TABLE entries (id INTEGER PRIMARY KEY, entry TEXT NOT NULL, jpeg BLOB);"
                f"PRAGMA user_version = {FORMAT}; COMMIT"
            )

    @contextmanager
    def _faults(self, verb: str) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, msgspec.DecodeError) as error:
            raise HubwatchError(
                f"Cannot {verb} {self.path}: {error}. Check the file and its disk."
            ) from error
