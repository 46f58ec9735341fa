"""Turns the results and flights of hubwatch 0.1 into today's rows, so that nothing else need know of them."""

from __future__ import annotations

from edge.batch.results import InputFile
from edge.logbook.locating.timeline import WHOLE
from edge.logbook.storing.schema import (
    COPIES,
    EVER_S,
    FRAMES,
    INPUTS,
    LOOKS,
    PICTURE_FILES,
    PICTURES,
    POSES,
    Input,
    StoredLook,
)
from edge.logbook.storing.store import LogbookStore
from edge.logbook.storing.table import short_id
from edge.vision.finding import Look

FRAMES_TO_A_LOOK = 30
AROUND_S = 5


def add_looks(store: LogbookStore, input_id: str, from_s: float = -EVER_S) -> None:
    """hubwatch 0.1 told of no looks. It did inspect each good photo, and a second of good video."""
    database = store.database
    if not (source := INPUTS.get(database, input_id)) or not source.has_no_looks:
        return
    near = "WHERE input = ? AND outcome = ? AND at_s BETWEEN ? AND ?"
    for picture in PICTURES.select(database, "WHERE input = ? AND at_s >= ?", input_id, from_s - AROUND_S):
        if picture.hub_box and picture.smallest_defect_px:
            frames = FRAMES.select(
                database, near, input_id, WHOLE, picture.at_s - AROUND_S, picture.at_s + AROUND_S
            )
            nearest = min(frames, key=lambda row: abs(row.at_s + 0.5 - picture.at_s), default=None)
            track_id = nearest.track_id if nearest else 0
            followed = sum(row.bits.bit_count() for row in frames if row.track_id == track_id)
            look = Look(
                track_id=track_id,
                hub_box=picture.hub_box,
                flags=picture.flags,
                smallest_defect_px=picture.smallest_defect_px,
                conclusive=source.kind == "photo" or followed >= FRAMES_TO_A_LOOK,
            )
            store.add(
                LOOKS,
                StoredLook(input_id, picture.at_s, f"{picture.id} {track_id} {look.conclusive}", look),
                picture.at_s,
            )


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
