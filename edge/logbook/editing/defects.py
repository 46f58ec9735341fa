"""An inspector's edits of defects. Each files the sightings that it touches under the defect's record."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from edge.errors import HubwatchError
from edge.imaging.box import Box
from edge.logbook.assessing.reviews import given_values, reviews_of
from edge.logbook.editing.drawing import add_drawn
from edge.logbook.editing.log import EditLog, history_of, makes_edit
from edge.logbook.entries import (
    Change,
    Component,
    Defect,
    EarlierState,
    Sighting,
    Verdict,
)
from edge.logbook.storing.schema import (
    CLAIMS,
    REFS,
    VERDICTS,
    Claim,
    Edit,
    SightingReview,
    not_undone,
)
from edge.logbook.storing.table import among, listed
from edge.logbook.wording import in_words

VERDICT_WORDS = {"confirmed": "Confirmed", "dismissed": "Dismissed", "unreviewed": "Reopened"}
STATE_WORDS = {
    "not_checked": "Left a defect open",
    "no_longer_seen": "Marked a defect as no longer seen",
    "repaired": "Marked a defect as repaired",
}
CLEARED: dict[str, Any] = {
    "verdict": "unreviewed",
    "note": "",
    "kind": "",
    "severity": 0,
    "action": "",
    "place": "",
    "component": "hub",
}


class NoteConflict(HubwatchError):
    """Another screen has changed the note since this one read it."""

    def __init__(self, defect: Defect) -> None:
        super().__init__("This note was changed on another screen. Read it, and save yours again.")
        self.defect = defect


class DefectEdits(EditLog):
    def set_verdict(self, defect_id: str, verdict: Verdict) -> Edit:
        """Any verdict, even "unreviewed", promotes a faint mark."""
        return self.set_verdicts([defect_id], verdict)

    @makes_edit
    def set_verdicts(self, defect_ids: Sequence[str], verdict: Verdict) -> str:
        for defect_id in defect_ids:
            self._review(defect_id, verdict=verdict)
        how_many = "a defect" if len(defect_ids) == 1 else f"{len(defect_ids)} defects"
        return f"{VERDICT_WORDS[verdict]} {how_many}"

    @makes_edit
    def set_note(self, defect_id: str, note: str, revision: str) -> str:
        """`revision` is the `note_revision` that the writer saw."""
        defect = self._defect(defect_id)
        if revision != defect.note_revision and note != defect.note:
            raise NoteConflict(defect)
        self._review(defect_id, note=note)
        return "Wrote a note"

    @makes_edit
    def set_kind(self, defect_id: str, kind: str) -> str:
        self._review(defect_id, kind=kind)
        return f"Changed a kind to {in_words(kind).lower()}"

    @makes_edit
    def set_severity(self, defect_id: str, severity: int | None) -> str:
        if severity not in (None, 1, 2, 3, 4, 5):
            raise HubwatchError(f"A grade is from 1 to 5, not {severity}.")
        self._review(defect_id, severity=severity or 0)
        return "Graded a defect"

    @makes_edit
    def set_action(self, defect_id: str, action: str) -> str:
        """With none, the grade's usual action is recommended."""
        self._review(defect_id, action=action.strip())
        return "Recommended an action"

    @makes_edit
    def set_place(self, defect_id: str, component: Component, place: str) -> str:
        self._review(defect_id, component=component, place=place.strip())
        return "Said where a defect is"

    @makes_edit
    def set_change(self, defect_id: str, change: Change) -> str:
        self._review(defect_id, change=change)
        return f"Called a defect {change}"

    @makes_edit
    def set_state(self, defect_id: str, inspection_id: str, state: EarlierState) -> str:
        """It holds from that inspection on, until the defect is seen again."""
        defect, inspection = self._defect(defect_id), self._inspection(inspection_id)
        if defect.turbine != inspection.turbine or self._inspection(defect.inspection).rank > inspection.rank:
            raise HubwatchError("Choose a defect from this or an earlier inspection of the same turbine.")
        self._review(defect_id)
        # At its start, middle and end, so that it outlasts a split, or pictures that are moved away.
        spans = self._spans(inspection.id)
        for span in spans[0], spans[len(spans) // 2], spans[-1]:
            CLAIMS.put(
                self._database, Claim(self._edit.id, *self._moment_in(span), state, True, defect.best.id)
            )
        return STATE_WORDS[state]

    @makes_edit
    def draw_defect(
        self,
        picture_id: str,
        box: Box,
        kind: str,
        component: Component = "hub",
        place: str = "",
        earlier_id: str | None = None,
    ) -> str:
        """`box` is in the picture's own size. The defect is confirmed, and its id is the edit's."""
        picture, record = self._picture(picture_id), self._edit.id
        fields: dict[str, Any] = {"component": component, "place": place.strip()}
        if earlier_id:
            record = self._file_history(self._defect(earlier_id))
            fields = fields if component != "hub" or place else {}
        drawn = add_drawn(self._store, self._edit.id, picture, box, kind, is_on_hub=component == "hub")
        self._file([drawn], record, shown=drawn, verdict="confirmed", kind=kind, **fields)
        return "Drew a defect"

    @makes_edit
    def match(self, defect_id: str, earlier_id: str | None) -> str:
        """Says which earlier defect this one is. None: it is none of them."""
        defect, earlier = self._defect(defect_id), self._defect(earlier_id) if earlier_id else None
        history = self._history(defect)
        before, onwards = history[: history.index(defect)], history[history.index(defect) :]
        if earlier and (
            earlier.turbine != defect.turbine
            or self._inspection(earlier.inspection).rank >= self._inspection(defect.inspection).rank
        ):
            raise HubwatchError("Choose a defect from an earlier inspection of the same turbine.")
        if earlier:
            self._file(_sightings(before), defect.record)
            self._file(_sightings(onwards), self._file_history(earlier), is_first=0)
        else:
            was_first = not before or self._reviewed_first(defect, _sightings(history)) in _sightings(onwards)
            self._file(_sightings(before), self._edit.id if was_first else defect.record)
            self._file(_sightings(onwards), record := defect.record if was_first else self._edit.id)
            self._file(defect.sightings, record, is_first=1)
        return "Corrected a match"

    @makes_edit
    def merge_defects(self, defect_ids: Sequence[str]) -> str:
        """Their notes are joined, the gravest verdict and grade stay, and so does the ref longest in use."""
        defects = [self._defect(one) for one in defect_ids]
        if len({one.id for one in defects}) < 2 or len({one.inspection for one in defects}) > 1:
            raise HubwatchError("Choose two or more defects of one inspection to merge.")
        kept = min(
            defects,
            key=lambda one: (not one.earlier, one.verdict != "confirmed", not one.severity, one.number),
        )
        for defect in defects:
            self._file(_sightings(self._history(defect)), kept.record)
            self._file(defect.sightings, kept.record, verdict=defect.verdict)
        return "Merged defects"

    @makes_edit
    def split_defect(self, sighting_ids: Sequence[str]) -> str:
        """These sightings part from the rest. The ref and the review go with the one first reviewed."""
        defect = self._defect(sighting_ids[0] if sighting_ids else "")
        leaving = [one for one in defect.sightings if one.id in sighting_ids]
        staying = [one for one in defect.sightings if one.id not in sighting_ids]
        if not staying or len(leaving) < len(set(sighting_ids)):
            raise HubwatchError("Choose some, but not all, of one defect's sightings to split off.")
        if self._reviewed_first(defect, defect.sightings) in leaving:
            leaving, staying = staying, leaving
        self._file_history(defect)
        self._file(leaving, self._edit.id, **({} if self._shown(leaving) else CLEARED))
        return "Split a defect"

    def _shown(self, sightings: Sequence[Sighting]) -> list[SightingReview]:
        clause = not_undone("verdicts", f"was_shown = 'true' AND {among('sighting')}")
        return VERDICTS.select(self._database, clause, listed(one.id for one in sightings))

    def _reviewed_first(self, defect: Defect, sightings: Sequence[Sighting]) -> Sighting | None:
        """Failing that, the one that the ref was given for."""
        ids = [row.sighting for row in self._shown(sightings) if row.record == defect.record]
        ids += [row.sighting for row in REFS.select(self._database, "WHERE record = ?", defect.record)]
        return next((one for key in ids for one in sightings if one.id == key), None)

    def _history(self, defect: Defect) -> list[Defect]:
        return history_of(self._database, defect)

    def _review(self, defect_id: str, **fields: Any) -> None:
        defect = self._defect(defect_id)
        self._file(defect.sightings, self._file_history(defect), shown=defect.best, **fields)
        self._only_reviewed(defect.turbine)

    def _file_history(self, defect: Defect) -> str:
        """What the inspector has seen as one defect up to here stays one. Gives its record's id."""
        history = self._history(defect)
        earlier = _sightings(history[: history.index(defect)])
        reviews = reviews_of(self._database, earlier)
        loose = [one for one in earlier if given_values(reviews, [one]).get("record") != [defect.record]]
        self._file([*loose, *defect.sightings], defect.record)
        return defect.record

    def _file(
        self, sightings: Sequence[Sighting], record: str, shown: Sighting | None = None, **fields: Any
    ) -> None:
        for one in sightings:
            review = SightingReview(self._edit.id, one.id, record=record, was_shown=one is shown, **fields)
            VERDICTS.put(self._database, review)


def _sightings(defects: Sequence[Defect]) -> list[Sighting]:
    return [one for defect in defects for one in defect.sightings]
