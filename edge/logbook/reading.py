"""All that the page and the report can ask of a logbook."""

from __future__ import annotations

import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import date
from pathlib import Path

import msgspec

from edge.errors import HubwatchError
from edge.link.messages import FindingMessage
from edge.link.outline import Outline
from edge.logbook.assessing.queue import (
    deleted_inspections,
    earlier_defects,
    log_of,
    look_alikes,
    open_after,
    ranked,
    worst_first,
)
from edge.logbook.assessing.reviews import given_values, reviews_of
from edge.logbook.assessing.rounds import left_out
from edge.logbook.editing.log import defect_of, history_of, inspection_of
from edge.logbook.entries import (
    Defect,
    DeletedInspection,
    EarlierDefect,
    HubPicture,
    InputProblem,
    Inspection,
    LoggedEdit,
    Requirements,
    ReviewedSighting,
    Turbine,
)
from edge.logbook.importers.messages import MessageBuffer
from edge.logbook.locating.farm import natural_order
from edge.logbook.locating.gaps import unfinished_files, unfinished_words
from edge.logbook.locating.namings import (
    Namings,
    flight_id,
)
from edge.logbook.matching.comparison import View
from edge.logbook.matching.lookalikes import LookAlikes
from edge.logbook.refresh import Refresh
from edge.logbook.storing import picture_files
from edge.logbook.storing.database import open_to_write
from edge.logbook.storing.schema import (
    DEFECTS,
    DRAFTS,
    INSPECTIONS,
    MEMBERS,
    PICTURES,
    PROBLEMS,
    SIGHTINGS,
    TURBINES,
)
from edge.logbook.storing.store import LogbookStore

MEMBER = "JOIN members ON members.inspection = inspections.id"


class LogbookReader:
    def __init__(self, path: Path | None) -> None:
        self.path, self.station = path, ""
        self.revision = 0
        """Counts changes to anything but an inspection's time, pictures and finest view."""
        self._lock = threading.RLock()
        self._heard = MessageBuffer()
        self._ranking = -1, LookAlikes([])
        self._views: dict[str, dict[str, View | None]] = {}
        self._not_given: set[str] = set()
        """The inputs that are known only from a review that was found elsewhere."""
        with self._faults("read"):
            self._database = open_to_write(path)
        self._store = LogbookStore(self._database, is_temporary=not path)

    @property
    def unsaved(self) -> list[FindingMessage]:
        """Findings that were heard while the disk failed. They are in no inspection yet."""
        with self._lock:
            return list({finding.id: finding for finding in self._heard.findings}.values())

    def requirements(self) -> Requirements:
        with self._reading():
            return self._store.requirements()

    def turbines(self) -> list[Turbine]:
        """In natural order, with the listed ones that were not flown."""
        with self._reading():
            return sorted(TURBINES.rows(self._database), key=lambda one: (natural_order(one.name), one.id))

    def hub_diameter_m(self, inspection: Inspection | None) -> float | None:
        """Its turbine's, from the farm's list."""
        with self._reading():
            turbine = inspection and TURBINES.get(self._database, inspection.turbine)
            return turbine.hub_diameter_m if turbine else None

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

    def not_flown(self, inspections: Sequence[Inspection]) -> list[Turbine]:
        """The turbines that the last round of these inspections left out."""
        return left_out(self.turbines(), inspections)

    def deleted(self) -> list[DeletedInspection]:
        with self._reading():
            return deleted_inspections(self._database)

    def inspection(self, inspection_id: str) -> Inspection | None:
        """The inspection that has this id, or had it before an edit or an import."""
        with self._reading():
            return inspection_of(self._database, inspection_id)

    def inspection_at(self, boot: str, at_s: float) -> Inspection | None:
        """The one that this moment of a flight belongs to."""
        clause = f"""{MEMBER} JOIN stretches USING (subject, from_s)
            WHERE subject = ?1 AND from_s <= ?2 AND ?2 < to_s"""
        with self._reading():
            return next(iter(INSPECTIONS.select(self._database, clause, flight_id(boot), at_s)), None)

    def open_inspection(self, utc_s: float) -> Inspection | None:
        """That of the naming which was last started at this station, unless it has ended or lapsed."""
        with self._reading():
            naming = Namings(self._database).open_now(self.station, utc_s)
            found = (
                INSPECTIONS.select(self._database, f"{MEMBER} WHERE subject = ?", naming.id) if naming else []
            )
            return found[0] if found else None

    def defects(self, inspection_id: str) -> list[Defect]:
        """Worst first, and the dismissed ones last."""
        return self._defects(inspection_id, faint=False)

    def faint(self, inspection_id: str) -> list[Defect]:
        return self._defects(inspection_id, faint=True)

    def _defects(self, inspection_id: str, faint: bool) -> list[Defect]:
        with self._reading():
            if self._ranking[0] != self.revision:
                self._ranking = self.revision, look_alikes(self._database)
            clause = "WHERE inspection = ? AND (faint = 'true') = ?"
            return ranked(DEFECTS.rows(self._database, clause, inspection_id, faint), self._ranking[1])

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

    def new_views(self, inspection: Inspection) -> dict[str, View | None]:
        """For each of its earlier defects, the best new view of that place. It opens pictures."""
        with self._reading():
            if not self._views.get(inspection.id, {}).keys() >= {one.defect for one in inspection.unseen}:
                # The comparer's notes are dropped, so a full disk is no fault.
                self._database.execute("BEGIN")
                try:
                    self._views[inspection.id] = Refresh(self._store).new_views(inspection)
                finally:
                    self._database.rollback()
            return self._views.get(inspection.id, {})

    def recorded_before(self, inspection_id: str) -> list[Defect]:
        """The turbine's earlier defects, each as it was last seen, to choose a match from."""
        clause = """JOIN inspections own ON own.id = ? JOIN inspections seen ON seen.id = inspection
            WHERE seen.turbine = own.turbine AND seen.rank < own.rank AND faint = 'false'
            ORDER BY seen.rank"""
        with self._reading():
            return worst_first(
                {one.record: one for one in DEFECTS.rows(self._database, clause, inspection_id)}.values()
            )

    def open_defects(self, turbine_id: str, before: Inspection | None = None) -> list[Defect]:
        """After its last inspection, or the last before this one. Each is as it was last seen."""
        earlier = self.inspections(turbine_id)[: before.rank if before else None]
        with self._reading():
            return open_after(self._database, earlier[-1]) if earlier else []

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
            clause = "WHERE verdict != 'unreviewed' AND component = 'hub' ORDER BY id"
            defects = DEFECTS.select(self._database, clause)
            reviews = reviews_of(self._database, (one for defect in defects for one in defect.sightings))
        # A dismissal that only carried over is the machine's word, and teaches nothing.
        for defect in (one for one in defects if "verdict" in given_values(reviews, one.sightings)):
            for sighting in defect.sightings:
                if jpeg := self.evidence(sighting.id):
                    yield ReviewedSighting(
                        sighting=sighting,
                        evidence_jpeg=jpeg,
                        kind=defect.kind,
                        verdict=defect.verdict,
                        defect=defect.record,
                        turbine=defect.turbine,
                    )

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
