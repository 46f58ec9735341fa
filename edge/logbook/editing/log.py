"""The list of edits: each is one transaction, can be undone, and is safe to send twice."""

from __future__ import annotations

import re
import secrets
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import wraps
from typing import Concatenate, ParamSpec, TypeVar

from msgspec.structs import replace

from edge.errors import HubwatchError
from edge.logbook.assessing.contents import sighting_subject, stretches_of
from edge.logbook.assessing.queue import open_after
from edge.logbook.entries import (
    Defect,
    HubPicture,
    Inspection,
)
from edge.logbook.locating.namings import naming_id
from edge.logbook.storing.schema import (
    CLAIMS,
    DEFECT_SIGHTINGS,
    DEFECTS,
    EDITS,
    EVER_S,
    FORMER_INSPECTIONS,
    INPUTS,
    INSPECTIONS,
    MEMBERS,
    MOVES,
    NAMINGS,
    PICTURES,
    SIGHTINGS,
    VERDICTS,
    Claim,
    Edit,
    Reassignment,
)
from edge.logbook.storing.store import LogbookStore
from edge.logbook.storing.table import Database

Span = tuple[str, float, float]
"""A subject, from and to."""


def defect_of(store: LogbookStore, sighting_id: str) -> Defect | None:
    row = DEFECT_SIGHTINGS.get(store.database, sighting_id)
    return DEFECTS.get(store.database, row.defect) if row else None


def inspection_of(database: Database, inspection_id: str) -> Inspection | None:
    """Also by an id that it had earlier."""
    found = INSPECTIONS.get(database, inspection_id)
    if not found and (former := FORMER_INSPECTIONS.get(database, inspection_id)):
        clause = "JOIN members ON inspection = id WHERE subject = ?1 ORDER BY from_s > ?2, abs(from_s - ?2)"
        found = next(INSPECTIONS.rows(database, clause, former.subject, former.from_s), None)
    return found


def history_of(database: Database, defect: Defect) -> list[Defect]:
    clause = """JOIN inspections ON inspections.id = inspection
        WHERE record = ? AND defects.turbine = ? ORDER BY rank"""
    return DEFECTS.select(database, clause, defect.record, defect.turbine)


def gone(what: str) -> HubwatchError:
    return HubwatchError(f"There is no such {what}. Reload the page.")


Log = TypeVar("Log", bound="EditLog")
Given = ParamSpec("Given")


def makes_edit(method: Callable[Concatenate[Log, Given], str]) -> Callable[Concatenate[Log, Given], Edit]:
    """The method writes its rows under `self._edit`, and says what it did, all in one transaction."""

    @wraps(method)
    def make(self: Log, /, *arguments: Given.args, **keywords: Given.kwargs) -> Edit:
        edit_id = getattr(self._chosen, "id", None) or secrets.token_hex(8)
        with self._writing():
            if made := EDITS.get(self._database, edit_id):
                return made
            (latest_s,) = self._database.execute("SELECT max(utc_s) FROM edits").fetchone()
            # Edits count in order of time, even if the clock is put back.
            utc_s = max(time.time(), (latest_s or 0) + 0.001)
            self._edit = Edit(edit_id, utc_s, "", station=self._store.station)
            self._regroups = True
            edit = replace(self._edit, words=method(self, *arguments, **keywords))
            EDITS.put(self._database, edit)
            if self._regroups:
                self._outdate(edit)
        return edit

    return make


class EditLog:
    def __init__(self, store: LogbookStore, writing: Callable[[], AbstractContextManager[None]]) -> None:
        self._store, self._database, self._writing = store, store.database, writing
        self._chosen = threading.local()
        self._edit = Edit("", 0.0, "")
        self._regroups = True

    @contextmanager
    def once(self, edit_id: str) -> Iterator[None]:
        """The edit that is made within gets this id. If the logbook has that one, nothing is done again."""
        if not re.fullmatch(r"[0-9A-Za-z_-]{8,64}", edit_id):
            raise HubwatchError("An edit's id has 8 to 64 letters, digits, hyphens or underscores.")
        self._chosen.id = edit_id
        try:
            yield
        finally:
            self._chosen.id = None

    def undo(self, edit_id: str) -> Edit:
        """Any edit, not only the last. Undoing it twice does no more than once."""
        return self._turn(edit_id, undone=True)

    def redo(self, edit_id: str) -> Edit:
        return self._turn(edit_id, undone=False)

    def _turn(self, edit_id: str, undone: bool) -> Edit:
        with self._writing():
            if not (edit := EDITS.get(self._database, edit_id)):
                raise gone("change")
            EDITS.put(self._database, edit := replace(edit, turns=edit.turns + (edit.turns % 2 != undone)))
            self._outdate(edit)
        return edit

    def _only_reviewed(self, turbine_id: str) -> None:
        """The edit changes nothing that the machine goes by, so its proposals stand."""
        self._regroups = False
        self._store.reviewed.add(turbine_id)

    def _outdate(self, edit: Edit) -> None:
        store, database = self._store, self._database
        for review in VERDICTS.select(database, "WHERE edit = ?", edit.id):
            if row := DEFECT_SIGHTINGS.get(database, review.sighting):
                store.stale_inspections.add(row.inspection)
            elif sighting := SIGHTINGS.get(database, review.sighting):
                store.touch(sighting.input)
                self._outdate_holders(sighting_subject(sighting.id))
        for claim in CLAIMS.select(database, "WHERE edit = ?", edit.id):
            self._outdate_holders(claim.subject)
            store.touch(claim.subject)
        if edit.turns and NAMINGS.get(database, naming_id(edit.id)):
            store.touch_flights()
        for move in MOVES.select(database, "WHERE edit = ?", edit.id):
            store.regroup = True
            moved = SIGHTINGS.get(database, move.subject.removeprefix(sighting_subject("")))
            store.touch(moved.input if moved else move.subject)
            if move.how == "delete" and move.subject.startswith("visit-"):
                store.touch_flights()
            if move.how == "delete" and not edit.turns % 2:
                self._check_deletable(move)
        # No edit changes what a photo shows, and to locate one again is to locate its whole card.
        for input_id in list(store.stale_from_s):
            if (source := INPUTS.get(database, input_id)) and source.kind == "photo" and source.complete:
                del store.stale_from_s[input_id]
                self._outdate_holders(input_id)

    def _outdate_holders(self, subject: str) -> None:
        holders = MEMBERS.rows(self._database, "WHERE subject = ?", subject)
        self._store.stale_inspections.update(one.inspection for one in holders)

    def _check_deletable(self, move: Reassignment) -> None:
        """Deleting would close a confirmed defect unasked, and could turn its turbine green."""
        clause = """JOIN members USING (inspection) JOIN stretches USING (subject, from_s)
            WHERE subject = ? AND to_s > ? AND from_s < ? AND verdict = 'confirmed'"""
        for defect in DEFECTS.select(self._database, clause, move.subject, move.from_s, move.to_s):
            (last,) = INSPECTIONS.select(
                self._database, "WHERE turbine = ? AND is_latest = 'true'", defect.turbine
            )
            if defect.record in {one.record for one in open_after(self._database, last)}:
                raise HubwatchError(
                    f"{defect.ref} was confirmed in this inspection, and is still open. "
                    "Close, dismiss or move each such defect, and then delete the inspection."
                )

    def _defect(self, sighting_id: str) -> Defect:
        if not (defect := defect_of(self._store, sighting_id)):
            raise gone("defect")
        return defect

    def _inspection(self, inspection_id: str) -> Inspection:
        if not (found := inspection_of(self._database, inspection_id)):
            raise gone("inspection")
        return found

    def _picture(self, picture_id: str) -> HubPicture:
        if not (picture := PICTURES.get(self._database, picture_id)):
            raise gone("picture")
        return picture

    def _claim(self, inspection_id: str, claim: str, holds: bool) -> None:
        CLAIMS.put(self._database, Claim(self._edit.id, *self._anchor(inspection_id), claim, holds))

    def _spans(self, inspection_id: str) -> list[Span]:
        """Its namings, and then its inputs as far as they have come."""
        inspection_id = self._inspection(inspection_id).id
        clause = "WHERE inspection = ? AND subject LIKE 'visit-%' ORDER BY subject"
        spans = [
            (one.subject, -EVER_S, EVER_S) for one in MEMBERS.rows(self._database, clause, inspection_id)
        ]
        for stretch in stretches_of(self._database, inspection_id):
            source = INPUTS.get(self._database, stretch.subject)
            last_s = source.last_s + 0.01 if source and source.kind == "flight" else EVER_S
            spans.append((stretch.subject, stretch.from_s, min(stretch.to_s, last_s)))
        return spans

    def _anchor(self, inspection_id: str) -> tuple[str, float]:
        return self._moment_in(self._spans(inspection_id)[0])

    def _moment_in(self, span: Span) -> tuple[str, float]:
        subject, from_s, to_s = span
        source = INPUTS.get(self._database, subject)
        if source and source.captured and from_s <= source.last_s:
            return subject, (max(from_s, source.first_s) + min(to_s, source.last_s)) / 2
        return subject, max(from_s, 0.0)
