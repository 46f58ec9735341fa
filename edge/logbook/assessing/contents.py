"""All that the logbook holds of one inspection, read from its stretches."""

from __future__ import annotations

import math
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cached_property

from msgspec.structs import replace

from edge.logbook.assessing.reviews import claims_of
from edge.logbook.entries import HubPicture, Sighting, Turbine, Unit
from edge.logbook.locating.gaps import undelivered_spans
from edge.logbook.locating.gimbal import steadied
from edge.logbook.locating.namings import Namings
from edge.logbook.locating.timeline import (
    NOT_AT_HUB,
    NOT_RECORDED,
    SETTLING_S,
    hub_spells,
    read_frames,
    spent,
)
from edge.logbook.matching.scale import measured_diameter_m, mm_per_px
from edge.logbook.matching.views import InspectionEvidence
from edge.logbook.storing.schema import (
    EDITS,
    EVER_S,
    INPUTS,
    LOOKS,
    PICTURES,
    SIGHTINGS,
    STARTS,
    STRETCHES,
    FrameBits,
    Input,
    StoredLook,
    Stretch,
)
from edge.logbook.storing.table import Database
from edge.vision.finding import Look

LEFT_FOR_GOOD_S = 60
"""A flight that falls silent so long after its last hub has been on its way home."""
GLIMPSE_S = 3
WITHIN = "WHERE input = ? AND at_s >= ? AND at_s < ? ORDER BY at_s"


def sighting_subject(sighting_id: str) -> str:
    return f"sighting-{sighting_id}"


def stretches_of(database: Database, inspection_id: str) -> list[Stretch]:
    """In order of time, and without its namings'."""
    clause = "JOIN members USING (subject, from_s) WHERE inspection = ? ORDER BY utc_s, name, subject, from_s"
    return STRETCHES.select(database, clause, inspection_id)


def is_undone(database: Database, sighting: Sighting) -> bool:
    edit = EDITS.get(database, sighting.drawn_by) if sighting.drawn_by else None
    return bool(edit and edit.turns % 2)


class InspectionContents:
    def __init__(self, database: Database, inspection_id: str, turbine: Turbine, namings: Namings) -> None:
        self._database, self._namings = database, namings
        self.inputs: dict[str, Input] = {}
        self.pictures: list[HubPicture] = []
        self.sightings: list[Sighting] = []
        self.looks_by_hub: defaultdict[int, list[Look]] = defaultdict(list)
        """Apart wherever nothing shows that two looks are of the same hub."""
        self.hub_of_sighting: dict[str, int] = {}
        """Negative for a smaller hub in a photo."""
        self.amounts: defaultdict[Unit, Counter[str]] = defaultdict(Counter)
        self.has_undelivered = self.has_unheard_end = self.has_unlooked_hub = self.has_strayed = False
        self.unplaced_folders: set[str] = set()
        self._hub = 0
        self._flight_of_naming: dict[str | None, str] = {}
        self._looks: list[tuple[int, StoredLook]] = []
        self._counted: list[StoredLook] = []
        stretches = stretches_of(database, inspection_id)
        holds = {one.claim: one.holds for one in claims_of(database, inspection_id)}
        self.claims = {claim for claim in holds if holds[claim]}
        for stretch in _joined(stretches):
            if stretch.kind == "sighting":
                self._add_moved(stretch)
            elif source := INPUTS.get(database, stretch.subject):
                self._add(source, stretch)
        self._count_looks()
        self.hub_diameter_m = measured_diameter_m(self.looks, turbine.hub_diameter_m)
        self.sightings = [
            replace(
                one,
                mm_per_px=mm_per_px(
                    one.look, self.hub_diameter_m if self.hub_of_sighting[one.id] >= 0 else None
                ),
            )
            for one in self.sightings
        ]

    @property
    def looks(self) -> list[Look]:
        return [look for looks in self.looks_by_hub.values() for look in looks]

    @cached_property
    def evidence(self) -> InspectionEvidence:
        """A look that shows nothing counts against a defect only if no finding can be missing."""
        looks = [] if self.has_undelivered or self.has_unheard_end else self._counted
        is_one_hub = len(self.looks_by_hub) <= 1
        return InspectionEvidence(self.sightings, looks, self.pictures, self.hub_of_sighting, is_one_hub)

    def _count_looks(self) -> None:
        """A defect is raised once for each track, so a look counts only with its track's findings."""
        own = {sighting.id for sighting in self.sightings}
        query = "SELECT id, track_id FROM sightings WHERE input = ? AND drawn_by IS NULL"
        strayed = {
            (source.id, track_id)
            for source in self.inputs.values()
            for sighting_id, track_id in self._database.execute(query, [source.id])
            # Track 0 of a flight is a row of photos, each of which stands alone.
            if sighting_id not in own and (track_id or source.kind == "photo")
        }
        counted = [(hub, row) for hub, row in self._looks if (row.input, row.look.track_id) not in strayed]
        self.has_strayed = len(counted) < len(self._looks)
        for (hub, row), look in zip(counted, steadied([row for _, row in counted]), strict=True):
            self._counted.append(replace(row, look=look))
            self.looks_by_hub[hub].append(look)

    def _add_moved(self, stretch: Stretch) -> None:
        sighting = SIGHTINGS.get(self._database, stretch.subject.removeprefix(sighting_subject("")))
        if sighting and (source := INPUTS.get(self._database, sighting.input)):
            self._add_sighting(source, sighting, hub=0)

    def _add_sighting(self, source: Input, sighting: Sighting, hub: int) -> None:
        if not is_undone(self._database, sighting):
            zero_utc_s = self._namings.zero_utc_s(source)
            utc_s = None if zero_utc_s is None else zero_utc_s + sighting.at_s
            self.sightings.append(replace(sighting, utc_s=utc_s))
            self.hub_of_sighting[sighting.id] = hub

    def _add(self, source: Input, stretch: Stretch) -> None:
        database, span = self._database, (source.id, stretch.from_s, stretch.to_s)
        self.inputs[source.id] = source
        if source.folder and not stretch.location:
            self.unplaced_folders.add(source.folder)
        pictures = PICTURES.select(database, WITHIN + ", id", *span)
        self.pictures += pictures

        frames = read_frames(database, source, stretch.from_s, stretch.to_s)
        seconds, counts = spent(frames, stretch.from_s, stretch.to_s)
        if source.kind == "video":  # No frame is skipped, so a hole is a slow video's.
            seconds.pop(NOT_RECORDED, None)
        self.amounts[source.unit].update(seconds if source.unit == "seconds" else counts)
        was_at_hub = any(
            stretch.from_s - 2 <= row.at_s <= stretch.from_s - 1 and row.outcome not in NOT_AT_HUB
            for row in frames
        )
        frames = [row for row in frames if stretch.from_s < row.at_s + 1 and row.at_s < stretch.to_s]

        looks = LOOKS.select(database, WITHIN + ", slot", *span)
        if source.kind == "flight":
            self._note_losses(source, stretch, frames, looks)

        # Only telemetry, or the inspector, can say that the hub which came back is the one that left.
        is_tied = source.kind == "photo" or stretch.location is not None or "one_hub" in self.claims
        spells = [] if is_tied else hub_spells(frames, across_outages=True)
        if was_at_hub and spells[1:] and spells[0][1] < stretch.from_s + SETTLING_S:
            left_s = spells.pop(0)[1] + 1  # The last turbine was still in view.
            looks, frames = (
                [one for one in looks if one.at_s >= left_s],
                [one for one in frames if one.at_s >= left_s],
            )
        if spells and source.kind == "flight":
            # The batteries were swapped, and the naming left open.
            self._hub += self._flight_of_naming.get(stretch.naming, source.id) != source.id
            self._flight_of_naming[stretch.naming] = source.id
        arrivals, first_hub = [first_s for first_s, _ in spells[1:]], 0 if is_tied else self._hub
        self._hub += len(arrivals)
        for hub, (first_s, last_s) in enumerate(spells, first_hub):
            if last_s - first_s >= GLIMPSE_S:
                self.looks_by_hub.setdefault(hub, [])
        if not is_tied:
            self.has_unlooked_hub |= _has_unlooked_hub(frames, looks)

        sightings = SIGHTINGS.rows(database, WITHIN, *span)
        for sighting in sorted(sightings, key=lambda one: (one.at_s, one.seq or 0, one.box, one.id)):
            if not STRETCHES.get(database, sighting_subject(sighting.id), -EVER_S):
                is_behind = source.kind == "photo" and sighting.track_id
                hub = -sighting.track_id if is_behind else first_hub + bisect_right(arrivals, sighting.at_s)
                self._add_sighting(source, sighting, hub)
        self._looks += [
            (first_hub + bisect_right(arrivals, row.at_s), row)
            for row in looks
            if not (source.kind == "photo" and row.look.track_id)
        ]

    def _note_losses(
        self, flight: Input, stretch: Stretch, frames: Sequence[FrameBits], looks: Sequence[StoredLook]
    ) -> None:
        if spans := undelivered_spans(self._database, flight):
            # The hub may have been followed, and its defects raised, since before the naming.
            query = "SELECT min(at_s) FROM frames WHERE input = ? AND track_id = ?"
            first = min(looks, key=lambda row: row.at_s).look.track_id if looks else 0
            (followed_s,) = self._database.execute(query, [flight.id, first or None]).fetchone()
            from_s = stretch.from_s if followed_s is None else min(followed_s, stretch.from_s)
            self.has_undelivered |= any(start < stretch.to_s and from_s <= end for start, end in spans)
        last_hub_s = max((row.at_s for row in frames if row.outcome not in NOT_AT_HUB), default=-math.inf)
        last_hub_s = max([last_hub_s, *(row.at_s for row in looks)])
        ending = "WHERE input = ? AND at_s BETWEEN ? AND ?", flight.id, last_hub_s, flight.last_s
        is_last = (
            not flight.complete
            and flight.last_s < stretch.to_s
            and not STARTS.select(self._database, *ending)
        )
        self.has_unheard_end |= is_last and flight.last_s - last_hub_s < LEFT_FOR_GOOD_S


def _joined(stretches: Sequence[Stretch]) -> list[Stretch]:
    runs: list[Stretch] = []
    for one in stretches:
        last = runs[-1] if runs else one
        if (last.subject, last.to_s, last.naming, not last.location) == (
            one.subject,
            one.from_s,
            one.naming,
            not one.location,
        ):
            runs[-1] = replace(last, to_s=one.to_s)
        else:
            runs.append(one)
    return runs


def _has_unlooked_hub(frames: Sequence[FrameBits], looks: Sequence[StoredLook]) -> bool:
    """Whether a hub was followed from near, for more than a glimpse, and never inspected."""
    seconds = Counter(
        track for track, _ in {(row.track_id, row.at_s) for row in frames if row.outcome not in NOT_AT_HUB}
    )
    inspected = {row.look.track_id for row in looks if row.look.conclusive}
    return any(count > GLIMPSE_S and track not in inspected for track, count in seconds.items())
