"""All that the logbook holds of one inspection, read from its stretches."""

from __future__ import annotations

import math
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Sequence

from msgspec.structs import replace

from edge.logbook.entries import HubPicture, Sighting, Turbine, Unit
from edge.logbook.gaps import undelivered_spans
from edge.logbook.gimbal import steadied
from edge.logbook.scale import mm_per_px
from edge.logbook.schema import (
    EDITS,
    EVER_S,
    INPUTS,
    LOOKS,
    PICTURES,
    SIGHTINGS,
    STRETCHES,
    TICKS,
    FrameTicks,
    Input,
    StoredLook,
    Stretch,
    standing,
)
from edge.logbook.table import Database
from edge.logbook.timeline import NOT_AT_HUB, NOT_RECORDED, WHOLE, hub_arrivals, read_frames, spent
from edge.logbook.visits import Visits
from edge.vision.finding import Look

LEFT_FOR_GOOD_S = 60
"""A flight that falls silent so long after its last hub has been on its way home."""
GLIMPSE_S = 3
OLD_FRAMES_TO_A_LOOK = 30
WITHIN = "WHERE input = ? AND at_s >= ? AND at_s < ? ORDER BY at_s"


def sighting_subject(sighting_id: str) -> str:
    return f"sighting-{sighting_id}"


def stretches_of(database: Database, inspection_id: str) -> list[Stretch]:
    """In order of time, and without its visits'."""
    clause = "JOIN members USING (subject, from_s) WHERE inspection = ? ORDER BY utc_s, name, subject, from_s"
    return STRETCHES.select(database, clause, inspection_id)


def is_undone(database: Database, sighting: Sighting) -> bool:
    edit = EDITS.get(database, sighting.drawn_by) if sighting.drawn_by else None
    return bool(edit and edit.turns % 2)


class Material:
    def __init__(self, database: Database, inspection_id: str, turbine: Turbine, visits: Visits) -> None:
        self._database, self._visits, self.turbine = database, visits, turbine
        self.inputs: dict[str, Input] = {}
        self.pictures: list[HubPicture] = []
        self.sightings: list[Sighting] = []
        self.looks_by_hub: dict[int, list[Look]] = defaultdict(list)
        """Apart wherever nothing shows that two looks are of the same hub."""
        self.hub_of_sighting: dict[str, int] = {}
        self.amounts: defaultdict[Unit, Counter[str]] = defaultdict(Counter)
        self.has_undelivered = self.has_unheard_end = self.has_unlooked_hub = False
        self.unplaced_folders: set[str] = set()
        self._hub = 0
        self._looks: list[tuple[int, StoredLook]] = []
        stretches = stretches_of(database, inspection_id)
        self.ticks = self._ticks(inspection_id, stretches)

        runs: list[Stretch] = []
        for stretch in stretches:
            last = runs[-1] if runs else None
            if last and (last.subject, last.to_s, last.visit, last.aim is None) == (
                stretch.subject,
                stretch.from_s,
                stretch.visit,
                stretch.aim is None,
            ):
                runs[-1] = replace(last, to_s=stretch.to_s)
            else:
                runs.append(stretch)
        for stretch in runs:
            if stretch.kind == "sighting":
                self._add_moved(stretch)
            elif source := INPUTS.get(database, stretch.subject):
                self._add(source, stretch)
        for (hub, _), look in zip(self._looks, steadied([row for _, row in self._looks]), strict=True):
            self.looks_by_hub[hub].append(look)

    @property
    def looks(self) -> list[Look]:
        return [look for looks in self.looks_by_hub.values() for look in looks]

    def _ticks(self, inspection_id: str, stretches: Sequence[Stretch]) -> set[str]:
        clause = standing("ticks", "subject IN (SELECT subject FROM members WHERE inspection = ?)")
        claims = {
            tick.claim: tick.holds
            for tick in TICKS.rows(self._database, clause, inspection_id)
            if tick.subject in self._visits.by_id
            or any(one.subject == tick.subject and one.from_s <= tick.at_s < one.to_s for one in stretches)
        }
        return {claim for claim, holds in claims.items() if holds}

    def _add_moved(self, stretch: Stretch) -> None:
        sighting = SIGHTINGS.get(self._database, stretch.subject.removeprefix(sighting_subject("")))
        if sighting and (source := INPUTS.get(self._database, sighting.input)):
            self._add_sighting(source, sighting, hub=0)

    def _add_sighting(self, source: Input, sighting: Sighting, hub: int) -> None:
        if not is_undone(self._database, sighting):
            zero_utc_s = self._visits.zero_utc_s(source)
            scale = mm_per_px(sighting.look, self.turbine.hub_diameter_m)
            utc_s = None if zero_utc_s is None else zero_utc_s + sighting.at_s
            self.sightings.append(replace(sighting, utc_s=utc_s, mm_per_px=scale))
            self.hub_of_sighting[sighting.id] = hub

    def _add(self, source: Input, stretch: Stretch) -> None:
        database, span = self._database, (source.id, stretch.from_s, stretch.to_s)
        self.inputs[source.id] = source
        if source.folder and not stretch.aim:
            self.unplaced_folders.add(source.folder)
        pictures = PICTURES.select(database, WITHIN + ", id", *span)
        self.pictures += pictures

        frames = read_frames(database, source, stretch.from_s, stretch.to_s)
        seconds, counts = spent(frames, stretch.from_s, stretch.to_s)
        if source.kind == "video":  # No frame is skipped, so a hole is a slow video's.
            seconds.pop(NOT_RECORDED, None)
        self.amounts[source.unit].update(seconds if source.unit == "seconds" else counts)
        frames = [row for row in frames if stretch.from_s < row.at_s + 1 and row.at_s < stretch.to_s]

        # Only telemetry, or the inspector, can say that the hub which came back is the one that left.
        is_tied = source.kind == "photo" or stretch.aim is not None or "one_hub" in self.ticks
        arrivals = [] if is_tied else hub_arrivals(frames, across_outages=True)
        first_hub, self._hub = self._hub, self._hub + len(arrivals)

        def hub_at(at_s: float) -> int:
            return 0 if is_tied else first_hub + bisect_right(arrivals, at_s)

        others = set()
        for sighting in SIGHTINGS.select(database, WITHIN + ", seq, id", *span):
            if STRETCHES.get(database, sighting_subject(sighting.id), -EVER_S):
                others.add(sighting.track_id)
            else:
                is_behind = source.kind == "photo" and sighting.track_id
                self._add_sighting(
                    source, sighting, -sighting.track_id if is_behind else hub_at(sighting.at_s)
                )
        looks = LOOKS.select(database, WITHIN + ", slot", *span)
        if source.has_no_looks and not looks:
            looks = _old_looks(source, pictures, counts.get(WHOLE, 0))
        self._looks += [
            (hub_at(row.at_s), row)
            for row in looks
            if row.look.track_id not in others and not (source.kind == "photo" and row.look.track_id)
        ]

        if not is_tied and not source.has_no_looks:
            self.has_unlooked_hub |= _has_unlooked_hub(frames, {row.look.track_id for row in looks})
        if source.kind == "flight":
            spans = undelivered_spans(database, source)
            self.has_undelivered |= any(
                start < stretch.to_s and stretch.from_s <= end for start, end in spans
            )
            last_hub_s = max((row.at_s for row in frames if row.outcome not in NOT_AT_HUB), default=-math.inf)
            is_last = not source.complete and source.last_s < stretch.to_s
            self.has_unheard_end |= is_last and source.last_s - last_hub_s < LEFT_FOR_GOOD_S


def _has_unlooked_hub(frames: Sequence[FrameTicks], looked_at: set[int]) -> bool:
    """Whether a hub was followed from near, for more than a glimpse, and never looked at."""
    seconds = {(row.track_id, row.at_s) for row in frames if row.outcome not in NOT_AT_HUB}
    return any(
        count > GLIMPSE_S and track not in looked_at
        for track, count in Counter(t for t, _ in seconds).items()
    )


def _old_looks(source: Input, pictures: Sequence[HubPicture], good_frames: float) -> list[StoredLook]:
    """hubwatch 0.1 told of no looks. It did inspect each good photo, and a second of good video."""
    is_enough = source.kind == "photo" or good_frames >= OLD_FRAMES_TO_A_LOOK
    return [
        StoredLook(
            source.id,
            picture.at_s,
            "",
            Look(
                track_id=0,
                hub_box=picture.hub_box,
                flags=picture.flags,
                smallest_defect_px=picture.smallest_defect_px,
                conclusive=is_enough,
            ),
        )
        for picture in pictures
        if picture.hub_box and picture.smallest_defect_px
    ]
