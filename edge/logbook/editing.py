"""All that an inspector can change. Each method makes one Edit, which `undo` takes back."""

from __future__ import annotations

import secrets
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from typing import Any

import cv2
from msgspec.structs import replace

from edge.errors import HubwatchError
from edge.imaging.box import Box
from edge.imaging.picture import PackedPicture, Picture
from edge.logbook.entries import Defect, HubPicture, HubSide, Sighting, Verdict
from edge.logbook.evidence import mark_in
from edge.logbook.importers.results import look_of
from edge.logbook.judging.contents import sighting_subject, stretches_of
from edge.logbook.judging.coverage import SIDES
from edge.logbook.matching.surface import place_in_view
from edge.logbook.storing.picture_files import decoded, original_file, picture_jpeg
from edge.logbook.storing.schema import (
    CLAIMS,
    DEFECT_SIGHTINGS,
    DEFECTS,
    EDITS,
    EVER_S,
    INPUTS,
    INSPECTIONS,
    LOOKS,
    MEMBERS,
    MOVES,
    PICTURES,
    SIGHTINGS,
    VERDICTS,
    Claim,
    Edit,
    Reassignment,
    SightingReview,
)
from edge.logbook.storing.store import LogbookStore
from edge.logbook.wording import in_words
from edge.video.photo import read_photo
from edge.vision.inspection.evidence import LARGEST_SIDE_PX, evidence_region

Span = tuple[str, float, float]
"""A subject, from and to."""


class NoteConflict(HubwatchError):
    """Another screen has changed the note since this one read it."""

    def __init__(self, defect: Defect) -> None:
        super().__init__("This note was changed on another screen. Read it, and save yours again.")
        self.defect = defect


def defect_of(store: LogbookStore, sighting_id: str) -> Defect | None:
    row = DEFECT_SIGHTINGS.get(store.database, sighting_id)
    return DEFECTS.get(store.database, row.defect) if row else None


def _gone(what: str) -> HubwatchError:
    return HubwatchError(f"There is no such {what}. Reload the page.")


class Editor:
    """Each edit is on the disk on return, or refused with no effect."""

    def __init__(self, store: LogbookStore, writing: Callable[[], AbstractContextManager[None]]) -> None:
        self._store, self._database, self._writing = store, store.database, writing

    def set_verdict(self, defect_id: str, verdict: Verdict) -> Edit:
        words = {"confirmed": "Confirmed", "dismissed": "Dismissed", "unreviewed": "Reopened"}[verdict]
        return self._review(defect_id, f"{words} a finding", verdict=verdict)

    def set_note(self, defect_id: str, note: str, revision: str) -> Edit:
        """`revision` is the `note_revision` that the writer saw."""
        with self._edit("Wrote a note") as edit:
            defect = self._defect(defect_id)
            if revision != defect.note_revision and note != defect.note:
                raise NoteConflict(defect)
            self._put_review(edit, defect.sightings, note=note)
        return edit

    def set_kind(self, defect_id: str, kind: str) -> Edit:
        return self._review(defect_id, f"Changed a kind to {in_words(kind).lower()}", kind=kind)

    def set_severity(self, defect_id: str, severity: int | None) -> Edit:
        if severity not in (None, 1, 2, 3, 4, 5):
            raise HubwatchError(f"A grade is from 1 to 5, not {severity}.")
        return self._review(defect_id, "Graded a defect", severity=severity or 0)

    def match(self, defect_id: str, earlier_id: str | None) -> Edit:
        """Says which earlier defect this one is. None: it is new."""
        with self._edit("Corrected a match") as edit:
            defect = self._defect(defect_id)
            if earlier_id:
                earlier = self._defect(earlier_id)
                then, now = (INSPECTIONS.get(self._database, one.inspection) for one in (earlier, defect))
                dates = [one.started_utc_s for one in (then, now) if one and one.started_utc_s]
                if earlier.turbine != defect.turbine or len(dates) < 2 or dates[0] >= dates[1]:
                    raise HubwatchError(
                        "Choose a defect from an earlier, dated inspection of the same turbine."
                    )
            self._put_review(edit, defect.sightings, follows=earlier_id or "")
        return edit

    def merge_defects(self, defect_ids: Sequence[str]) -> Edit:
        """Their notes are joined, and the gravest verdict and grade stay."""
        with self._edit("Merged defects") as edit:
            defects = [self._defect(one) for one in defect_ids]
            if len({one.id for one in defects}) < 2 or len({one.inspection for one in defects}) > 1:
                raise HubwatchError("Choose two or more defects of one inspection to merge.")
            verdicts = {one.verdict for one in defects}
            verdict = next(one for one in ("confirmed", "unreviewed", "dismissed") if one in verdicts)
            self._put_review(edit, [one for defect in defects for one in defect.sightings], verdict=verdict)
        return edit

    def split_defect(self, sighting_ids: Sequence[str]) -> Edit:
        """These sightings of one defect become another, which is yet to be reviewed."""
        with self._edit("Split a defect") as edit:
            defect = self._defect(sighting_ids[0] if sighting_ids else "")
            leaving = [one for one in defect.sightings if one.id in sighting_ids]
            staying = [one for one in defect.sightings if one.id not in sighting_ids]
            if not staying or len(leaving) < len(set(sighting_ids)):
                raise HubwatchError("Choose some, but not all, of one defect's sightings to split off.")
            self._put_review(
                edit, staying, verdict=defect.verdict, note=defect.note, severity=defect.severity
            )
            self._put_review(edit, leaving, verdict="unreviewed", note="", severity=0)
        return edit

    def draw_defect(self, picture_id: str, box: Box, kind: str) -> Edit:
        """`box` is in the picture's own size. The defect is confirmed, and its id is the edit's."""
        with self._edit("Drew a defect") as edit:
            if not (picture := PICTURES.get(self._database, picture_id)):
                raise _gone("picture")
            bounds = Box(0, 0, picture.width, picture.height)
            if not (box := box.intersect(bounds)).area:
                raise HubwatchError("Draw the box inside the picture.")
            region = evidence_region(box, bounds)
            clause = "WHERE input = ? AND at_s = ? ORDER BY slot"
            looks = [row.look for row in LOOKS.rows(self._database, clause, picture.input, picture.at_s)]
            scale = picture.pose.mm_per_px(picture.width, picture.height) if picture.pose else None
            look = next((one for one in looks if one.hub_box == picture.hub_box), look_of(picture, scale))
            source = INPUTS.get(self._database, picture.input)
            sighting = Sighting(
                id=edit.id,
                input=picture.input,
                at_s=picture.at_s,
                source=picture.source,
                kind=kind,
                score=1.0,
                box=box,
                relative_size=round(box.long_side / (picture.hub_box or bounds).long_side, 4),
                mark=mark_in(region, box),
                frame=picture.frame,
                video_time_s=picture.at_s
                if source and (source.kind, source.unit) == ("video", "seconds")
                else None,
                track_id=look.track_id if look else 0,
                picture=picture.id,
                place=place_in_view(box.centre, look) if look else None,
                look=look,
                pose=picture.pose,
                drawn_by=edit.id,
            )
            self._store.add(SIGHTINGS, sighting)
            self._store.add_jpeg(sighting.id, sighting.input, self._cut_out(picture, region))
            self._put_review(edit, [sighting], verdict="confirmed")
        return edit

    def tick_side(self, inspection_id: str, side: HubSide, seen: bool = True) -> Edit:
        if side not in SIDES:
            raise HubwatchError(f"The sides are {', '.join(SIDES)}.")
        return self._assure(inspection_id, f"{'Ticked' if seen else 'Unticked'} a side", side, seen)

    def confirm_one_hub(self, inspection_id: str, is_one: bool = True) -> Edit:
        """Answers the shortfall "other_hub"."""
        return self._assure(inspection_id, "Said whether it was one hub", "one_hub", is_one)

    def rename(self, inspection_id: str, name: str) -> Edit:
        """Gives the inspection to the turbine of that name, which may be new."""
        with self._edit(f"Named a turbine {name}") as edit:
            self._reassign(edit, self._spans(inspection_id), "rename", name=name)
        return edit

    def merge_inspections(self, inspection_id: str, into: str) -> Edit:
        with self._edit("Merged visits") as edit:
            if inspection_id == into:
                raise HubwatchError("Choose another visit to merge this one into.")
            self._reassign(edit, self._spans(inspection_id), "merge", into=into)
        return edit

    def delete_inspection(self, inspection_id: str) -> Edit:
        """Hides it with all that it holds so far."""
        with self._edit("Deleted a visit") as edit:
            self._reassign(edit, self._spans(inspection_id), "delete")
        return edit

    def move_pictures(self, picture_ids: Sequence[str], *, into: str | None = None, name: str = "") -> Edit:
        """Into an inspection, or to a named turbine. A frame takes the time up to the next picture."""
        with self._edit("Moved pictures") as edit:
            self._reassign(edit, [self._picture_span(one) for one in picture_ids], "move", into, name)
        return edit

    def move_defects(self, defect_ids: Sequence[str], *, into: str | None = None, name: str = "") -> Edit:
        """Into an inspection, or to the turbine of that name. Their pictures stay."""
        with self._edit("Moved findings") as edit:
            sightings = [one for defect_id in defect_ids for one in self._defect(defect_id).sightings]
            self._reassign(
                edit, [(sighting_subject(one.id), -EVER_S, EVER_S) for one in sightings], "move", into, name
            )
        return edit

    def set_aside(self, input_id: str) -> Edit:
        """Says that an unfinished file, which a Shortfall names, shows nothing that is needed."""
        with self._edit("Set a file aside") as edit:
            source = INPUTS.get(self._database, input_id)
            if not source or source.complete or source.kind == "flight":
                raise _gone("unfinished file")
            CLAIMS.put(self._database, Claim(edit.id, input_id, 0.0, "set_aside", True))
            self._store.touch(input_id)
        return edit

    def last_edit(self) -> Edit | None:
        """The newest that is not undone."""
        with self._writing():
            return next(
                iter(EDITS.select(self._database, "WHERE turns % 2 = 0 ORDER BY utc_s DESC LIMIT 1")), None
            )

    def undo(self, edit_id: str) -> Edit:
        """Any edit, not only the last. Undoing it twice does no more than once."""
        return self._turn(edit_id, undone=True)

    def redo(self, edit_id: str) -> Edit:
        return self._turn(edit_id, undone=False)

    def _turn(self, edit_id: str, undone: bool) -> Edit:
        with self._writing():
            if not (edit := EDITS.get(self._database, edit_id)):
                raise _gone("change")
            EDITS.put(self._database, edit := replace(edit, turns=edit.turns + (edit.turns % 2 != undone)))
            self._outdate(edit)
        return edit

    @contextmanager
    def _edit(self, words: str) -> Iterator[Edit]:
        with self._writing():
            (latest_s,) = self._database.execute("SELECT max(utc_s) FROM edits").fetchone()
            # Edits count in order of time, even if the clock is put back.
            edit = Edit(secrets.token_hex(8), max(time.time(), (latest_s or 0) + 0.001), words)
            EDITS.put(self._database, edit)
            yield edit
            self._outdate(edit)

    def _outdate(self, edit: Edit) -> None:
        store, database = self._store, self._database
        for review in VERDICTS.select(database, "WHERE edit = ?", edit.id):
            if row := DEFECT_SIGHTINGS.get(database, review.sighting):
                store.stale_inspections.add(row.inspection)
            elif sighting := SIGHTINGS.get(database, review.sighting):
                store.touch(sighting.input)
        for tick in CLAIMS.select(database, "WHERE edit = ?", edit.id):
            store.stale_inspections |= {
                one.inspection for one in MEMBERS.rows(database, "WHERE subject = ?", tick.subject)
            }
            store.touch(tick.subject)
        for move in MOVES.select(database, "WHERE edit = ?", edit.id):
            store.regroup = True
            moved = SIGHTINGS.get(database, move.subject.removeprefix(sighting_subject("")))
            store.touch(moved.input if moved else move.subject)
            if move.how == "delete" and move.subject.startswith("visit-"):
                store.touch_flights()

    def _defect(self, sighting_id: str) -> Defect:
        if not (defect := defect_of(self._store, sighting_id)):
            raise _gone("finding")
        return defect

    def _review(self, defect_id: str, words: str, **fields: Any) -> Edit:
        with self._edit(words) as edit:
            self._put_review(edit, self._defect(defect_id).sightings, **fields)
        return edit

    def _put_review(self, edit: Edit, sightings: Sequence[Sighting], **fields: Any) -> None:
        """What the inspector has treated as one defect stays one, whatever is imported later."""
        group = f"{edit.id}-{sightings[0].id}"
        for sighting in sightings:
            VERDICTS.put(self._database, SightingReview(edit.id, sighting.id, group=group, **fields))

    def _assure(self, inspection_id: str, words: str, claim: str, holds: bool) -> Edit:
        with self._edit(words) as edit:
            subject, at_s = self._anchor(inspection_id)
            CLAIMS.put(self._database, Claim(edit.id, subject, at_s, claim, holds))
        return edit

    def _spans(self, inspection_id: str) -> list[Span]:
        """Its visits, and then its inputs as far as they have come."""
        clause = "WHERE inspection = ? AND subject LIKE 'visit-%' ORDER BY subject"
        spans = [
            (one.subject, -EVER_S, EVER_S) for one in MEMBERS.rows(self._database, clause, inspection_id)
        ]
        for stretch in stretches_of(self._database, inspection_id):
            source = INPUTS.get(self._database, stretch.subject)
            last_s = source.last_s + 0.01 if source and source.kind == "flight" else EVER_S
            spans.append((stretch.subject, stretch.from_s, min(stretch.to_s, last_s)))
        if not spans:
            raise _gone("visit")
        return spans

    def _anchor(self, inspection_id: str) -> tuple[str, float]:
        subject, from_s, to_s = self._spans(inspection_id)[0]
        source = INPUTS.get(self._database, subject)
        if source and source.captured and from_s <= source.last_s:
            return subject, (max(from_s, source.first_s) + min(to_s, source.last_s)) / 2
        return subject, max(from_s, 0.0)

    def _picture_span(self, picture_id: str) -> Span:
        if not (picture := PICTURES.get(self._database, picture_id)):
            raise _gone("picture")
        query = "SELECT min(at_s), min(CASE WHEN at_s > ?2 THEN at_s END) FROM pictures WHERE input = ?1"
        first_s, next_s = self._database.execute(query, [picture.input, picture.at_s]).fetchone()
        source = INPUTS.get(self._database, picture.input)
        if source and source.kind == "flight":
            return picture.input, picture.at_s, min(next_s or EVER_S, picture.at_s + 10, source.last_s + 0.01)
        return picture.input, -EVER_S if picture.at_s == first_s else picture.at_s, next_s or EVER_S

    def _reassign(
        self, edit: Edit, spans: Sequence[Span], how: Any, into: str | None = None, name: str = ""
    ) -> None:
        name = " ".join(name.split())
        if how != "delete" and bool(into) == bool(name):
            raise HubwatchError("Give a turbine's name, or choose a visit.")
        beside, beside_s = self._anchor(into) if into else (None, 0.0)
        for span in spans:
            MOVES.put(self._database, Reassignment(edit.id, *span, how, name, beside, beside_s))

    def _cut_out(self, picture: HubPicture, region: Box) -> bytes:
        """From the original if it is at hand, and else from the reduced view."""
        original = original_file(self._store, picture) if picture.frame is None else None
        whole: Picture
        if original:
            whole = read_photo(original)
        elif (pixels := decoded(picture_jpeg(self._store, picture))) is not None:
            whole = PackedPicture(pixels)
        else:
            raise HubwatchError(f"The picture of {picture.source} is gone. Put its results folder back.")
        scale = whole.width / picture.width
        region = Box(
            *(max(least, round(value * scale)) for value, least in zip(region, (0, 0, 1, 1), strict=True))
        )
        return cv2.imencode(".jpg", whole.reduced(region.intersect(whole.box), LARGEST_SIDE_PX))[1].tobytes()
