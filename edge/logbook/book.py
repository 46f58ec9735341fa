"""The logbook: import into it, read from it, and change it through `edit`."""

from __future__ import annotations

import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

import msgspec

from edge.errors import HubwatchError
from edge.link.messages import FindingMessage, HealthMessage, MaskMessage, Message
from edge.logbook.editing import Editor
from edge.logbook.entries import (
    Requirements,
    Turbine,
)
from edge.logbook.importers.files import find_importables, import_all
from edge.logbook.importers.messages import MessageBuffer
from edge.logbook.importers.reviews import note_review, reviews_elsewhere
from edge.logbook.locating.namings import (
    CLOCK_STEP_S,
    Namings,
    flight_id,
    hear_clock,
)
from edge.logbook.reading import LogbookReader
from edge.logbook.refresh import Refresh
from edge.logbook.storing.database import reading_logbook
from edge.logbook.storing.schema import (
    CLOCKS,
    IMPORTED,
    MEMBERS,
    SETTINGS,
    STORED,
    Edit,
    Input,
    Setting,
)
from edge.logbook.upgrading import forget_derived, is_current, keep_copy, upgrade


class Logbook(LogbookReader):
    """Any thread may call it, and another process may import its file meanwhile."""

    def __init__(self, path: Path | None = None) -> None:
        """With no path it is temporary. An older logbook is upgraded, and a copy of it kept beside it."""
        super().__init__(path)
        self.problem: str | None = None
        """Why what was heard is not being saved."""
        self._clocks: dict[str, tuple[str, float]] = {}
        self._unsaved_clocks: set[str] = set()
        self._delivered: dict[str, str] = {}
        with self._faults("read"):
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
                IMPORTED.delete(
                    logbook._database, ""
                )  # Or a record that it has read would not count as given.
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
        """They are kept too, so that a report gives the results that the station did."""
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
                self._save(may_lag=not (is_finding or is_news))
            self.revision += is_finding and self.problem is not None

    def save(self) -> None:
        """Write what has been heard. `hear` does so at each finding and each health, so once a second."""
        self._save(may_lag=False)

    def _save(self, may_lag: bool) -> None:
        with self._lock:
            if not (self._heard or self._store.uncut):
                return
            try:
                with self._writing(may_lag):
                    self._write_heard()
            except HubwatchError as error:
                self.problem = str(error)
            else:
                self._heard, self._unsaved_clocks, self._delivered, self.problem = (
                    MessageBuffer(),
                    set(),
                    {},
                    None,
                )

    def start_inspection(self, name: str, utc_s: float) -> Edit | None:
        """An empty name ends the naming. The open naming's own name does nothing, as after a double tap."""
        with self._reading():
            self.save()
            naming, current = (
                Namings(self._database).open_now(self.station, utc_s),
                self.open_inspection(utc_s),
            )
            is_open = naming and current and name == naming.name == current.name
            return None if is_open else self.edit.start_inspection(name, utc_s)

    def start_inspection_at(
        self, name: str, boot: str, at_s: float, later: Mapping[str, float] | None = None
    ) -> Edit:
        """The same at a moment of a replay. `later` has that moment on each following boot's clock."""
        with self._reading():
            starts_s = {flight_id(boot): at_s} | {
                flight_id(one): moment_s
                for one, moment_s in (later or {}).items()
                if not CLOCKS.select(self._database, "WHERE input = ?", flight_id(one))
            }
            return self.edit.start_inspection(name, starts_s)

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
    def _writing(self, may_lag: bool = False) -> Iterator[None]:
        """One transaction, at whose end all that went stale has been worked out again."""
        with self._lock, self._faults("write"):
            self._database.execute("BEGIN IMMEDIATE")
            try:
                yield
                (refresh := Refresh(self._store)).run(may_lag)
                self._database.execute("COMMIT")
                self.revision += refresh.changed_listing
                self._views = {key: one for key, one in self._views.items() if key not in refresh.proposed}
            finally:
                self._database.rollback()
                self._store.settled()
