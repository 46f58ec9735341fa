"""The link's messages, whether heard live or read from a record or a journal."""

from __future__ import annotations

import io
import math
from contextlib import suppress

from msgspec.structs import replace
from PIL import Image

from edge.link.messages import (
    FindingMessage,
    HealthMessage,
    LookMessage,
    MaskMessage,
    Message,
    PreviewMessage,
    State,
)
from edge.logbook.entries import HubPicture, Sighting
from edge.logbook.evidence import mark_in, region_by_shape
from edge.logbook.importers.format_1 import add_looks
from edge.logbook.importers.frames import FrameBuffer
from edge.logbook.importers.plausible import plausible, plausible_sighting
from edge.logbook.locating.namings import flight_id
from edge.logbook.locating.time_zones import EARLIEST_UTC_S
from edge.logbook.locating.timeline import NO_VIDEO, outcome_of
from edge.logbook.storing.schema import COUNTS, EVER_S, JPEGS, PICTURES, SIGHTINGS, FindingCount, Input
from edge.logbook.storing.store import LogbookStore

PREVIEW_EVERY_S = 5


def sighting_of(finding: FindingMessage) -> Sighting:
    size = 0, 0
    with suppress(OSError, ValueError, Image.DecompressionBombError):
        size = Image.open(io.BytesIO(finding.evidence_jpeg)).size
    return finding.carried_as(
        Sighting,
        id=finding.id or f"{finding.boot}-{finding.seq}",
        input=flight_id(finding.boot),
        at_s=finding.captured_s,
        source=finding.aircraft,
        mark=mark_in(region_by_shape(finding.box, *size), finding.box),
        utc_s=None,
    )


class _FlightBuffer:
    def __init__(self, first: Message) -> None:
        self.input = Input(id=flight_id(first.boot), kind="flight", name=first.aircraft)
        self.frames = FrameBuffer(self.input.id)
        self.findings: list[FindingMessage] = []
        self._previews: dict[str, tuple[HubPicture, bytes]] = {}
        self._counts: dict[int, tuple[float, float]] = {}
        self._first_s, self._last_s, self._zero_utc_s = EVER_S, -EVER_S, math.inf

    def add(self, message: Message) -> None:
        at_s = message.sent_s if isinstance(message, HealthMessage) else message.captured_s
        self._first_s, self._last_s = min(self._first_s, at_s), max(self._last_s, at_s)
        pose = plausible(getattr(message, "pose", None))
        for utc_s, moment_s in (message.utc_s, message.sent_s), (pose and pose.utc_s, at_s):
            if utc_s and utc_s > EARLIEST_UTC_S:
                self._zero_utc_s = min(self._zero_utc_s, round(utc_s - moment_s, 1))

        if isinstance(message, MaskMessage):
            self.frames.add_frame(
                at_s, outcome_of(message.flags, message.smallest_defect_px), message.track_id
            )
            self.frames.add_pose(at_s, message.pose, message.hub_box, message.width, message.height)
            if message.findings:  # hubwatch 0.1 gave no count here, which reads as 0.
                self._count(message.findings, message.sent_s)
        elif isinstance(message, LookMessage):
            self.frames.add_look(at_s, message.look, message.pose)
            self.frames.add_fetched(at_s, message.look, message.pose, message.look.track_id)
            self._count(message.findings, at_s)
        elif isinstance(message, FindingMessage):
            self.findings.append(message)
            self.frames.add_fetched(at_s, message.look, message.pose, message.track_id)
            self._count(message.seq, message.sent_s)
        elif isinstance(message, HealthMessage):
            self._add_health(message)
        elif isinstance(message, PreviewMessage):
            self._add_preview(message)

    def _count(self, findings: int, at_s: float) -> None:
        first_s, last_s = self._counts.get(findings, (at_s, at_s))
        self._counts[findings] = min(first_s, at_s), max(last_s, at_s)

    def _add_health(self, health: HealthMessage) -> None:
        self._count(min(max(0, health.findings), 2**53), health.sent_s)
        if health.state not in (State.RUNNING, State.STOPPED):
            self.frames.add_frame(health.sent_s, NO_VIDEO)
        made_with = f"hubwatch {health.release or '0.1'}, {health.model}" if health.model else None
        self.input = replace(
            self.input,
            complete=self.input.complete or health.state == State.STOPPED,
            has_no_looks=self.input.has_no_looks or not health.release,
            kinds=tuple(sorted({*self.input.kinds, *health.kinds})),
            made_with=min(filter(None, (made_with, self.input.made_with)), default=None),
        )

    def _add_preview(self, preview: PreviewMessage) -> None:
        mask = preview.mask
        if mask.hub_box and preview.jpeg:
            picture = HubPicture(
                id=f"{self.input.id}-{math.floor(mask.captured_s / PREVIEW_EVERY_S)}",
                input=self.input.id,
                at_s=mask.captured_s,
                source=mask.aircraft,
                frame=mask.frame,
                width=mask.width,
                height=mask.height,
                hub_box=mask.hub_box,
                flags=mask.flags,
                smallest_defect_px=mask.smallest_defect_px,
                viewpoint=plausible(mask.viewpoint),
                pose=plausible(mask.pose),
                outline=mask.outline,
            )
            held = self._previews.get(picture.id)
            if not held or PICTURES.settle(held[0], picture) is picture:
                self._previews[picture.id] = picture, preview.jpeg

    def write(self, store: LogbookStore) -> None:
        zero_utc_s = self._zero_utc_s if math.isfinite(self._zero_utc_s) else None
        store.add_input(
            replace(self.input, first_s=self._first_s, last_s=self._last_s, zero_utc_s=zero_utc_s)
        )
        self.frames.write(store)
        for findings, (first_s, last_s) in self._counts.items():
            is_new = not COUNTS.get(store.database, self.input.id, findings)
            store.add(
                COUNTS, FindingCount(self.input.id, findings, first_s, last_s), -EVER_S if is_new else first_s
            )
        for picture, jpeg in self._previews.values():
            store.add_picture(picture, jpeg)
        add_looks(store, self.input.id, self._first_s)
        for finding in self.findings:
            add_sighting(store, sighting_of(finding), finding.evidence_jpeg)


def add_sighting(store: LogbookStore, sighting: Sighting, jpeg: bytes) -> None:
    """A finding is announced without its evidence, so the copy that has it prevails."""
    has_evidence = bool(JPEGS.get(store.database, sighting.id))
    if jpeg and not has_evidence:
        SIGHTINGS.delete(store.database, "WHERE id = ?", sighting.id)
    if jpeg or not has_evidence:
        store.add(SIGHTINGS, plausible_sighting(sighting))
        store.add_jpeg(sighting.id, sighting.input, jpeg)


class MessageBuffer:
    """Holds messages in brief until they are written."""

    def __init__(self) -> None:
        self._flights: dict[str, _FlightBuffer] = {}

    def __bool__(self) -> bool:
        return bool(self._flights)

    @property
    def findings(self) -> list[FindingMessage]:
        return [finding for flight in self._flights.values() for finding in flight.findings]

    def add(self, message: Message) -> None:
        if message.boot not in self._flights:
            self._flights[message.boot] = _FlightBuffer(message)
        self._flights[message.boot].add(message)

    def write(self, store: LogbookStore) -> list[str]:
        """Gives the flights' ids."""
        for flight in self._flights.values():
            flight.write(store)
        return [flight.input.id for flight in self._flights.values()]
