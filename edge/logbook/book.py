"""The logbook: import into it, read from it, and change it through `edit`."""

from __future__ import annotations

import sqlite3
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import date
from itertools import pairwise
from pathlib import Path

import msgspec

from edge.errors import HubwatchError
from edge.link.messages import FindingMessage, HealthMessage, MaskMessage, Message
from edge.link.outline import Outline
from edge.logbook.editing import Editor
from edge.logbook.editing.log import defect_of, history_of
from edge.logbook.entries import (
    Defect,
    DeletedVisit,
    EarlierDefect,
    HubPicture,
    InputProblem,
    Inspection,
    LoggedEdit,
    Requirements,
    ReviewedSighting,
    Turbine,
)
from edge.logbook.importers.files import find_importables, import_all
from edge.logbook.importers.messages import MessageTally
from edge.logbook.importers.reviews import note_review, reviews_elsewhere
from edge.logbook.judging.queue import (
    deleted_visits,
    earlier_defects,
    log_of,
    look_alikes,
    ranked,
    worst_first,
)
from edge.logbook.locating.farm import natural_order
from edge.logbook.locating.gaps import unfinished_files, unfinished_words
from edge.logbook.locating.visits import (
    CLOCK_STEP_S,
    Visits,
    flight_id,
    hear_clock,
    start_visit,
    start_visit_at,
)
from edge.logbook.matching.proposals import LookAlikes
from edge.logbook.refresh import Refresh
from edge.logbook.storing import picture_files
from edge.logbook.storing.database import open_to_write, reading_logbook
from edge.logbook.storing.schema import (
    CLOCKS,
    DEFECTS,
    DRAFTS,
    INSPECTIONS,
    MEMBERS,
    PICTURES,
    PROBLEMS,
    SETTINGS,
    SIGHTINGS,
    STORED,
    TURBINES,
    Input,
    Setting,
)
from edge.logbook.storing.store import LogbookStore
from edge.logbook.upgrading import forget_derived, is_current, keep_copy, upgrade

MEMBER = "JOIN members ON members.inspection = inspections.id"
ROUND_GAP_S = 90 * 86_400
"""A farm takes weeks to fly. After so long with no inspection, another round of it has begun."""


def _round_began(dates: Sequence[float]) -> float:
    gaps = (later for earlier, later in pairwise(sorted(dates)) if later - earlier > ROUND_GAP_S)
    return max(gaps, default=0)


class Logbook:
    """Any thread may call it, and another process may import its file meanwhile."""

    def __init__(self, path: Path | None = None) -> None:
        """With no path it is temporary. An older logbook is upgraded, and a copy of it kept beside it."""
        self.path = path
        self.revision = 0
        """Counts changes to anything but an inspection's time, pictures and finest view."""
        self.problem: str | None = None
        """Why what was heard is not being saved."""
        self._lock = threading.RLock()
        self._heard = MessageTally()
        self._clocks: dict[str, tuple[str, float]] = {}
        self._unsaved_clocks: set[str] = set()
        self._delivered: dict[str, str] = {}
        self._ranking = -1, LookAlikes([])
        self._not_given: set[str] = set()
        with self._faults("read"):
            self._database = open_to_write(path)
            self._store = LogbookStore(self._database, is_temporary=not path)
            try:
                self._prepare()
            except BaseException:
                self._database.close()
                raise
        self.edit = Editor(self._store, self._editing)

    @classmethod
    def of(cls, paths: Sequence[Path], farm: Sequence[Turbine] | None = None) -> Logbook:
        """A temporary logbook of all that lies under these paths, and of their review. No file changes."""
        logbook = cls()
        try:
            if elsewhere := reviews_elsewhere(paths):
                logbook.add(elsewhere)
                logbook._store.offered.clear()
            held = {one.subject for one in MEMBERS.rows(logbook._database)}
            logbook.add(paths, farm)
            logbook._not_given = held - logbook._store.offered
        except BaseException:
            logbook.close()
            raise
        return logbook

    def __enter__(self) -> Logbook:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        with self._lock:
            self.save()
            self._database.close()

    # Importing

    def add(self, paths: Sequence[Path], farm: Sequence[Turbine] | None = None) -> None:
        """Import records, journals, results and logbooks, at any depth. `problems` lists the bad ones."""
        importables = [find_importables(path) for path in paths]
        for path, found in zip(paths, importables, strict=True):
            if not found:
                raise HubwatchError(f"{path} holds no flight record, logbook or results of edge segment.")
            found.logbooks = [one for one in found.logbooks if not self.path or one != self.path.resolve()]
        with self._lock:
            if not self.path:
                self._begin_as_copy(importables[0].logbooks if importables else [])
            with self._writing():
                for found in importables:
                    import_all(self._store, found)
                if farm is not None:
                    self._set("farm", list(farm))
        for folder in (folder for found in importables for folder in found.results):
            if self.path:
                note_review(folder, self.path, self.station)

    def set_farm(self, turbines: Sequence[Turbine]) -> None:
        """From `farm_list.read_farm_list`. It is kept until another is given."""
        with self._writing():
            self._set("farm", list(turbines))

    def set_requirements(self, requirements: Requirements) -> None:
        """They are kept too, so that a report judges as the station did."""
        with self._writing():
            self._set("requirements", requirements)

    def hear(self, message: Message, captured_utc_s: float | None = None) -> None:
        """Take a message from the link or a replay. If the disk fails, see `problem` and `unsaved`.

        `captured_utc_s` is the station's time of a live message's frame, or of live health.
        """
        with self._lock:
            is_finding = isinstance(message, FindingMessage)
            self._heard.add(message)
            is_news = False
            if captured_utc_s is not None and isinstance(message, MaskMessage | HealthMessage):
                is_news = self._hear_live(message, captured_utc_s)
            if is_finding or is_news or isinstance(message, HealthMessage):
                self._save(in_passing=not (is_finding or is_news))
            self.revision += is_finding and self.problem is not None

    def save(self) -> None:
        """Write what has been heard. `hear` does so at each finding and each health, so once a second."""
        self._save(in_passing=False)

    def _save(self, in_passing: bool) -> None:
        with self._lock:
            if not (self._heard or self._store.uncut):
                return
            try:
                with self._writing(in_passing):
                    self._write_heard()
            except HubwatchError as error:
                self.problem = str(error)
            else:
                self._heard, self._unsaved_clocks, self._delivered, self.problem = (
                    MessageTally(),
                    set(),
                    {},
                    None,
                )

    def start_visit(self, name: str, utc_s: float) -> None:
        """An empty name ends the visit. The open visit's own name does nothing, as after a double tap."""
        with self._editing():
            visit = Visits(self._database).open_now(self.station, utc_s)
            current = self.open_visit(utc_s)
            if not (visit and current and name == visit.name == current.name):
                start_visit(self._store, self.station, name, utc_s)

    def start_visit_at(
        self, name: str, boot: str, at_s: float, later: Mapping[str, float] | None = None
    ) -> None:
        """The same at a moment of a replay. `later` has that moment on each following boot's clock."""
        with self._editing():
            starts_s = {flight_id(boot): at_s} | {
                flight_id(one): moment_s
                for one, moment_s in (later or {}).items()
                if not CLOCKS.select(self._database, "WHERE input = ?", flight_id(one))
            }
            start_visit_at(self._store, self.station, name, starts_s)

    def cursors(self) -> dict[str, int]:
        """For each boot, how many findings are held without a gap, with their evidence."""
        held: dict[str, int] = {}
        query = (
            "SELECT input, seq FROM sightings JOIN jpegs USING (id) WHERE seq IS NOT NULL ORDER BY input, seq"
        )
        with self._reading():
            for flight, seq in self._database.execute(query):
                boot = flight.removeprefix(flight_id(""))
                if seq == held.get(boot, 0) + 1:
                    held[boot] = seq
        return held

    @property
    def unsaved(self) -> list[FindingMessage]:
        """Findings that were heard while the disk failed. They are in no inspection yet."""
        with self._lock:
            return list({finding.id: finding for finding in self._heard.findings}.values())

    # Reading

    def requirements(self) -> Requirements:
        with self._reading():
            return self._store.requirements()

    def turbines(self) -> list[Turbine]:
        """In natural order, with the listed ones that were not flown."""
        with self._reading():
            return sorted(TURBINES.rows(self._database), key=lambda one: (natural_order(one.name), one.id))

    def inspections(self, turbine_id: str | None = None, day: date | None = None) -> list[Inspection]:
        """In order of time. `day` is in this computer's time zone, and keeps those of unknown date."""
        query = ("WHERE turbine = ?", turbine_id) if turbine_id else ()
        with self._reading():
            drafts = {one.id: one for one in DRAFTS.rows(self._database, *query)}
            found = INSPECTIONS.select(self._database, *query)
        if day:
            days = {key: set(map(date.fromtimestamp, one.flown_utc_s)) for key, one in drafts.items()}
            found = [one for one in found if day in (days[one.id] or {day})]
        return sorted(found, key=lambda one: (drafts[one.id].rank, natural_order(one.name), one.id))

    def reported(self, day: date | None = None) -> list[Inspection]:
        """Those that a report covers. A review that was found elsewhere only adds to what was given."""
        with self._reading():
            given = {
                one.inspection for one in MEMBERS.rows(self._database) if one.subject not in self._not_given
            }
        return [one for one in self.inspections(day=day) if one.id in given]

    def not_flown(self, day: date | None = None) -> list[Turbine]:
        """The listed turbines that the reported round of the farm left out."""
        reported = self.reported(day)
        dates = [one.started_utc_s for one in reported if one.started_utc_s]
        began_s = _round_began(dates)
        flown = {one.turbine for one in reported if (one.started_utc_s or began_s) >= began_s}
        return [turbine for turbine in self.turbines() if turbine.listed and turbine.id not in flown]

    def deleted(self) -> list[DeletedVisit]:
        with self._reading():
            return deleted_visits(self._database)

    def would_merge(self, inspection_id: str, name: str) -> Inspection | None:
        with self._reading():
            return self.edit.would_merge(inspection_id, name)

    def inspection(self, inspection_id: str) -> Inspection | None:
        with self._reading():
            return INSPECTIONS.get(self._database, inspection_id)

    def inspection_at(self, boot: str, at_s: float) -> Inspection | None:
        """The one that this moment of a flight belongs to."""
        clause = f"""{MEMBER} JOIN stretches USING (subject, from_s)
            WHERE subject = ?1 AND from_s <= ?2 AND ?2 < to_s"""
        with self._reading():
            return next(iter(INSPECTIONS.select(self._database, clause, flight_id(boot), at_s)), None)

    def open_visit(self, utc_s: float) -> Inspection | None:
        """That of the visit which was last started at this station, unless it has ended or lapsed."""
        with self._reading():
            visit = Visits(self._database).open_now(self.station, utc_s)
            found = (
                INSPECTIONS.select(self._database, f"{MEMBER} WHERE subject = ?", visit.id) if visit else []
            )
            return found[0] if found else None

    def defects(self, inspection_id: str) -> list[Defect]:
        """Worst first, and the dismissed ones last."""
        return [one for one in self._defects(inspection_id) if not one.faint]

    def faint(self, inspection_id: str) -> list[Defect]:
        return [one for one in self._defects(inspection_id) if one.faint]

    def _defects(self, inspection_id: str) -> list[Defect]:
        with self._reading():
            if self._ranking[0] != self.revision:
                self._ranking = self.revision, look_alikes(self._database)
            return ranked(
                DEFECTS.rows(self._database, "WHERE inspection = ?", inspection_id), self._ranking[1]
            )

    def defect(self, defect_id: str) -> Defect | None:
        with self._reading():
            return defect_of(self._store, defect_id)

    def history(self, defect: Defect) -> list[Defect]:
        """The same defect in each inspection that saw it, oldest first."""
        with self._reading():
            return history_of(self._database, defect)

    def log(self, defect: Defect) -> list[LoggedEdit]:
        """What inspectors have done to it in any inspection, oldest first."""
        with self._reading():
            return log_of(self._database, history_of(self._database, defect))

    def earlier_defects(self, inspection_id: str) -> list[EarlierDefect]:
        """Those that were open when it began, and that it did not find again. Worst first."""
        with self._reading():
            inspection = INSPECTIONS.get(self._database, inspection_id)
            return earlier_defects(self._database, inspection) if inspection else []

    def recorded_before(self, inspection_id: str) -> list[Defect]:
        """The turbine's earlier defects, each as it was last seen, to choose a match from."""
        clause = """JOIN inspections own ON own.id = ? JOIN inspections seen ON seen.id = inspection
            WHERE seen.turbine = own.turbine AND seen.rank < own.rank AND faint = 'false'
            ORDER BY seen.rank"""
        with self._reading():
            return worst_first(
                {one.history: one for one in DEFECTS.rows(self._database, clause, inspection_id)}.values()
            )

    def open_defects(self, turbine_id: str, before: Inspection | None = None) -> list[Defect]:
        """After its last inspection, or the last before this one. Each is as it was last seen."""
        earlier = self.inspections(turbine_id)[: before.rank if before else None]
        if not earlier:
            return []
        unseen = [one.defect for one in self.earlier_defects(earlier[-1].id) if one.state == "not_checked"]
        return worst_first([*unseen, *(one for one in self.defects(earlier[-1].id) if one.is_open)])

    def pictures(self, inspection_id: str) -> list[HubPicture]:
        """Every photo, and a frame every few seconds, in order of time."""
        clause = """JOIN stretches ON subject = input AND from_s <= at_s AND at_s < to_s
            JOIN members USING (subject, from_s) WHERE inspection = ? ORDER BY utc_s, name, subject, at_s"""
        with self._reading():
            return PICTURES.select(self._database, clause, inspection_id)

    def picture(self, picture_id: str) -> HubPicture | None:
        with self._reading():
            return PICTURES.get(self._database, picture_id)

    def picture_jpeg(self, picture: HubPicture) -> bytes:
        """Reduced. Empty if it has none, or its results folder is gone."""
        with self._reading():
            return picture_files.picture_jpeg(self._store, picture)

    def picture_outline(self, picture: HubPicture) -> Outline:
        with self._reading():
            return picture_files.picture_outline(self._store, picture)

    def original(self, picture: HubPicture) -> Path | None:
        """The full photo or video, if it is still where it was read."""
        with self._reading():
            return picture_files.original_file(self._store, picture)

    def evidence(self, sighting_id: str) -> bytes:
        with self._reading():
            stored = self._store.jpeg(sighting_id) if SIGHTINGS.get(self._database, sighting_id) else b""
            return stored or next((one.evidence_jpeg for one in self.unsaved if one.id == sighting_id), b"")

    def problems(self) -> list[InputProblem]:
        with self._reading():
            unfinished = [
                InputProblem(file.name, unfinished_words(file)) for file in unfinished_files(self._database)
            ]
            return PROBLEMS.select(self._database, "ORDER BY path") + unfinished

    def reviewed_sightings(self) -> Iterator[ReviewedSighting]:
        """Those of every confirmed, dismissed and drawn defect, to learn from."""
        with self._reading():
            defects = DEFECTS.select(self._database, "WHERE verdict != 'unreviewed' ORDER BY id")
        for defect in defects:
            for sighting in defect.sightings:
                if jpeg := self.evidence(sighting.id):
                    yield ReviewedSighting(
                        sighting=sighting,
                        evidence_jpeg=jpeg,
                        kind=defect.kind,
                        verdict=defect.verdict,
                        defect=defect.history,
                        turbine=defect.turbine,
                    )

    def _prepare(self) -> None:
        database = self._database
        is_up_to_date = is_current(database, self.path)
        if self.path:
            keep_copy(database, self.path)
            database.execute("PRAGMA journal_mode = WAL")
        if not is_up_to_date:
            with self._writing():
                upgrade(self._store, self.path)
                forget_derived(self._store)
        self.station = self._store.station

    def _begin_as_copy(self, paths: list[Path]) -> None:
        """Copying a large logbook is far quicker than importing it and working it out again."""
        is_empty = not any(self._database.execute(f"SELECT 1 FROM {one.name}").fetchone() for one in STORED)
        if paths and is_empty:
            with reading_logbook(paths.pop(0)) as other:
                other.backup(self._database)
                self._prepare()
            self.revision += 1

    def _set(self, name: str, value: object) -> None:
        held, text = SETTINGS.get(self._database, name), msgspec.json.encode(value).decode()
        if not held or held.value != text:
            SETTINGS.put(
                self._database, Setting(name, text, max(time.time(), held.utc_s + 0.001 if held else 0))
            )
            self._store.everything = True

    def _hear_live(self, message: MaskMessage | HealthMessage, captured_utc_s: float) -> bool:
        """Gives whether the flight is new, or a clock has stepped."""
        flight = flight_id(message.boot)
        if isinstance(message, HealthMessage) and not message.undelivered_findings:
            self._delivered[message.aircraft] = flight
        zero_utc_s = captured_utc_s - (
            message.captured_s if isinstance(message, MaskMessage) else message.sent_s
        )
        if flight in self._clocks and abs(zero_utc_s - self._clocks[flight][1]) <= CLOCK_STEP_S:
            return False
        self._clocks[flight] = message.aircraft, zero_utc_s
        self._unsaved_clocks.add(flight)
        return True

    def _write_heard(self) -> None:
        self._heard.write(self._store)
        for flight in self._unsaved_clocks:
            hear_clock(self._store, self.station, flight, *self._clocks[flight])
        # An aircraft with nothing left to deliver holds no finding of its earlier flights.
        earlier = """JOIN inputs ON id = input
            WHERE aircraft = ? AND input != ? AND station = ? AND complete = 'false'"""
        for aircraft, flight in self._delivered.items():
            for clock in CLOCKS.select(self._database, earlier, aircraft, flight, self.station):
                self._store.add_input(Input(id=clock.input, kind="flight", complete=True))

    @contextmanager
    def _editing(self) -> Iterator[None]:
        with self._lock:
            self.save()
            with self._writing():
                yield

    @contextmanager
    def _writing(self, in_passing: bool = False) -> Iterator[None]:
        """One transaction, at whose end all that went stale has been worked out again."""
        with self._lock, self._faults("write"):
            self._database.execute("BEGIN IMMEDIATE")
            try:
                yield
                (refresh := Refresh(self._store)).run(in_passing)
                self._database.execute("COMMIT")
                self.revision += refresh.changed_listing
            finally:
                self._database.rollback()
                self._store.settled()

    @contextmanager
    def _reading(self) -> Iterator[None]:
        with self._lock, self._faults("read"):
            yield

    @contextmanager
    def _faults(self, verb: str) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, msgspec.DecodeError) as error:
            where = self.path or "a temporary logbook"
            raise HubwatchError(f"Cannot {verb} {where}: {error}. Check the file and its disk.") from error
