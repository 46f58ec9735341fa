"""A folder that `edge segment` wrote."""

from __future__ import annotations

import logging
import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import groupby
from pathlib import Path

from msgspec.structs import replace

from edge.batch.results import InputFile, InputState, Result, read_folder
from edge.imaging.box import Box
from edge.logbook.entries import HubPicture, Sighting
from edge.logbook.evidence import mark_in
from edge.logbook.importers.format_1 import add_looks, hand_over
from edge.logbook.importers.frames import FrameBuffer
from edge.logbook.importers.messages import add_sighting
from edge.logbook.importers.plausible import plausible
from edge.logbook.locating.farm import natural_order
from edge.logbook.locating.grouping import CAMERA_FOLDER
from edge.logbook.locating.time_zones import timed
from edge.logbook.locating.timeline import outcome_of
from edge.logbook.storing.schema import (
    COPIES,
    INPUTS,
    PICTURE_FILES,
    SIGHTINGS,
    UNTIMED_FPS,
    Input,
    InputCopy,
    PictureFiles,
)
from edge.logbook.storing.store import LogbookStore
from edge.logbook.storing.table import short_id
from edge.vision.finding import Look
from edge.vision.inspection.evidence import evidence_region

log = logging.getLogger(__name__)


def path_text(path: Path) -> str:
    """Valid text, whatever bytes the disk holds, with the slashes that every system reads."""
    return os.fsencode(path.as_posix()).decode(errors="replace")


def file_stamp(name: str, size: int, modified_ns: int) -> str | None:
    return short_id(path_text(Path(name)), size, modified_ns) if modified_ns else None


def read_within(folder: Path, name: str) -> bytes:
    """A report gets sent on, so no file from outside the folder may get into it."""
    with suppress(OSError, ValueError):
        path = (folder / name).resolve()
        if path.is_relative_to(folder.resolve()) and path.is_file():
            return path.read_bytes()
    return b""


def import_results(store: LogbookStore, path: Path) -> None:
    folder, where = read_folder(path), path_text(path)
    entries = sorted(
        (entry for entry in folder.inputs if entry.number and entry.state != InputState.SKIPPED),
        key=lambda entry: natural_order(entry.name),
    )
    sources = {entry.number: _input(entry, where) for entry in entries}
    for number, lines in groupby(folder.all_lines(), key=lambda line: line[1] and line[1].number):
        if number is not None and number in sources:
            sources[number] = _add_results(store, path, sources[number], (result for result, _ in lines))
    _note_unlisted(store, where, folder.inputs, list(sources.values()))
    for entry, neighbours in zip(entries, _neighbours(entries, list(sources.values())), strict=True):
        store.add_input(source := replace(sources[entry.number], neighbours=neighbours))
        if not entry.run:
            add_looks(store, source.id)
        elif entry.pictures:
            hand_over(store, entry, source)
        stamp = file_stamp(Path(entry.name).name, entry.size, entry.modified_ns)
        store.add(
            COPIES, InputCopy(source.id, where, short_id(where, entry.number, entry.name), stamp, entry.path)
        )


def _note_unlisted(
    store: LogbookStore, folder: str, entries: Sequence[InputFile], sources: Sequence[Input]
) -> None:
    """A run that died before listing its files may lack pictures of any turbine, until it is run again."""
    now = f"unlisted-{short_id(folder, max((entry.run for entry in entries), default=0))}"
    for earlier in INPUTS.select(store.database, "WHERE folder = ? AND id LIKE 'unlisted-%'", folder):
        if earlier.id != now or all(entry.number for entry in entries):
            store.add_input(replace(earlier, complete=True))
    for entry in entries:
        if not entry.number:
            store.add_input(
                replace(_input(entry, folder), id=now, neighbours=tuple(sorted({one.id for one in sources})))
            )


def _input(entry: InputFile, folder: str) -> Input:
    if entry.digest:
        # hubwatch 0.1 gave no digest, and one made from a video's first frame may not be unique.
        input_id = short_id(entry.digest, 0 if entry.run or not entry.pictures else entry.pictures)
    else:
        input_id = short_id(entry.name, entry.size, entry.modified_ns)
    source = Input(
        id=input_id,
        kind="video" if entry.is_video else "photo",
        name=entry.name,
        folder=folder,
        unit="seconds" if entry.is_video else "photos",
        complete=not entry.is_missing,
        reason=entry.reason,
        route=tuple(filter(plausible, entry.route or filter(None, [entry.pose]))) if entry.is_missing else (),
        shot=entry.shot,
        made_with=f"hubwatch {entry.release}, {entry.bundle}" if entry.release else None,
        kinds=tuple(sorted(entry.kinds)),
    )
    return timed(source, entry.pose)


def _neighbours(entries: Sequence[InputFile], sources: Sequence[Input]) -> list[tuple[str, ...]]:
    """For each unfinished file that has no position, the nearest before and after it that have a row."""
    is_lost = [
        entry.is_missing and not any(pose.position for pose in source.route)
        for entry, source in zip(entries, sources, strict=True)
    ]
    before, after = (
        _nearest(is_lost, order) for order in (range(len(entries)), reversed(range(len(entries))))
    )
    folders = [_own_folder(entry) for entry in entries]
    found = []
    for index in range(len(entries)):
        near = [one[index] for one in (before, after) if index in one]
        # Pilots who sort a card into folders give each turbine its own.
        beside = [one for one in near if folders[one] == folders[index]]
        found.append(tuple(sorted({sources[one].id for one in beside or near})))
    return found


def _nearest(is_lost: Sequence[bool], order: Iterable[int]) -> dict[int, int]:
    nearest, last = {}, None
    for index in order:
        if not is_lost[index]:
            last = index
        elif last is not None:
            nearest[index] = last
    return nearest


def _own_folder(entry: InputFile) -> list[str]:
    return [part for part in entry.name.split("/")[:-1] if not CAMERA_FOLDER.fullmatch(part)]


def _add_results(store: LogbookStore, folder: Path, source: Input, results: Iterable[Result]) -> Input:
    buffer, first_s, last_s = FrameBuffer(source.id), source.first_s, source.last_s
    for result in results:
        at_s = (result.frame or 0) / UNTIMED_FPS if result.time_s is None else result.time_s
        first_s, last_s = min(first_s, at_s), max(last_s, at_s)
        source = timed(source, result.pose, at_s)
        flags = tuple(flag.value for flag in result.flags)
        buffer.add_frame(at_s, outcome_of(flags, result.smallest_defect_px), result.track_id)
        buffer.add_pose(at_s, result.pose, result.hub_box, result.width, result.height)
        for look in result.looks:
            buffer.add_look(at_s, look, result.pose)
        if result.frame is None or result.view or result.findings:
            _add_picture(store, folder, source, result, at_s, flags)
    buffer.write(store)
    return replace(
        source,
        unit="frames" if result.frame is not None and result.time_s is None else source.unit,
        first_s=first_s,
        last_s=last_s,
        has_no_looks=not result.run,
    )


def _add_picture(
    store: LogbookStore, folder: Path, source: Input, result: Result, at_s: float, flags: tuple[str, ...]
) -> None:
    picture = HubPicture(
        id=f"{source.id}-{result.frame or 0}",
        input=source.id,
        at_s=at_s,
        source=result.source,
        frame=result.frame,
        width=result.width,
        height=result.height,
        hub_box=result.hub_box,
        flags=flags,
        smallest_defect_px=result.smallest_defect_px,
        viewpoint=result.viewpoint,
        pose=result.pose,
        has_jpeg=bool(result.view),
    )
    store.add(PICTURE_FILES, PictureFiles(source.id, picture.id, source.folder, result.view, result.mask))
    store.add_picture(picture)
    for finding in result.findings:
        look = finding.look or look_of(picture, result.mm_per_px)
        sighting = finding.carried_as(
            Sighting,
            id=short_id(picture.id, finding.kind, finding.box),
            input=source.id,
            at_s=at_s,
            source=result.source,
            mark=mark_in(evidence_region(finding.box, Box(0, 0, result.width, result.height)), finding.box),
            frame=result.frame,
            video_time_s=result.time_s,
            track_id=finding.look.track_id if finding.look else result.track_id or 0,
            picture=picture.id,
            look=look,
            pose=result.pose,
        )
        if SIGHTINGS.get(store.database, sighting.id) != sighting or not store.jpeg(sighting.id):
            if not (jpeg := read_within(folder, finding.evidence)):
                log.warning("%s is not in %s, so its finding has no evidence", finding.evidence, folder)
            add_sighting(store, sighting, jpeg)


def look_of(picture: HubPicture, mm_per_px: float | None) -> Look | None:
    """For a box that came with no look of its own. It tells the scale, and clears no side."""
    if not picture.hub_box:
        return None
    return Look(
        track_id=0,
        frame=picture.frame or 0,
        hub_box=picture.hub_box,
        flags=picture.flags,
        smallest_defect_px=picture.smallest_defect_px or 0.0,
        conclusive=False,
        viewpoint=picture.viewpoint,
        mm_per_px=mm_per_px,
    )
