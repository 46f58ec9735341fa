"""Turbines from flight records and logbooks. Any of them may repeat what another holds."""

from __future__ import annotations

import math
import sys
from collections import defaultdict
from collections.abc import Iterable

from edge.ground.logbook import Logbook, Review, aircraft_utc_s
from edge.ground.report.timeline import Timeline
from edge.ground.report.turbine import NO_VIDEO, Flagged, HubPicture, HubView, Turbine, outcome
from edge.ground.svg import svg_path
from edge.ground.visits import Visit, Visits
from edge.link.messages import FindingMessage, HealthMessage, MaskMessage, Message, PreviewMessage, State

SAME_INSPECTION_S = 12 * 3600
"""Visits of one name are one inspection if they start within this time. Last month's is another."""


class Flights:
    def __init__(self, logbooks: Iterable[Logbook]) -> None:
        # Of two copies of a logbook, the longer is the later, and has the last word.
        self._logbooks = sorted(logbooks, key=lambda logbook: -logbook.revision)
        self._by_visit: dict[str, Turbine] = {}
        self._timelines: defaultdict[str, Timeline] = defaultdict(Timeline)
        self._utc_zeros_s: dict[str, float] = {}
        self._counted_findings: defaultdict[str, dict[float, int]] = defaultdict(dict)
        self._findings: dict[str, tuple[FindingMessage, bytes]] = {}
        self._visits_of_boot: dict[str, list[Visits]] = {}
        for logbook in self._logbooks:
            for visit in logbook.visits.by_id.values():
                self._turbine_of(visit)
            for finding in logbook.findings.values():
                self._add_finding(finding, logbook.evidence(finding.id))

    def add(self, message: Message) -> None:
        if isinstance(message, FindingMessage):
            self._add_finding(message, message.evidence_jpeg)
            return
        self._note_clock(message)
        if isinstance(message, MaskMessage):
            name = sys.intern(outcome(message.flags, message.smallest_defect_px))
            self._timelines[message.boot].add(message.captured_s, name)
            if view := _hub_view(message):
                self._turbine_at(message.boot, message.captured_s).see(view)
        elif isinstance(message, HealthMessage):
            self._counted_findings[message.boot][message.sent_s] = message.findings
            if message.state not in (State.RUNNING, State.STOPPED):
                self._timelines[message.boot].add(message.sent_s, NO_VIDEO)
        elif isinstance(message, PreviewMessage):
            self._add_preview(message)

    def turbines(self) -> list[Turbine]:
        """Call once, after the last `add`."""
        for boot, timeline in self._timelines.items():
            for start_s, length_s, name in timeline.spans():
                self._turbine_at(boot, start_s).outcomes[name] += length_s
        for finding, evidence in sorted(self._findings.values(), key=lambda pair: pair[0].captured_s):
            self._turbine_at(finding.boot, finding.captured_s).findings.append(
                self._flagged(finding, evidence)
            )
        for boot in self._counted_findings:
            self._note_missing_findings(boot)
        return _merged(self._by_visit.values())

    def _note_clock(self, message: Message) -> None:
        if message.boot not in self._utc_zeros_s and (zero_s := aircraft_utc_s(message, 0.0)) is not None:
            self._utc_zeros_s[message.boot] = zero_s

    def _add_finding(self, finding: FindingMessage, evidence: bytes) -> None:
        self._note_clock(finding)
        if not self._findings.get(finding.id, (None, b""))[1]:
            self._findings[finding.id] = finding, evidence

    def _add_preview(self, preview: PreviewMessage) -> None:
        mask = preview.mask
        if (view := _hub_view(mask)) and (
            turbine := self._turbine_at(mask.boot, mask.captured_s)
        ).wants_picture(view):
            source = f"{mask.aircraft}, frame {mask.frame}"
            path = svg_path(mask.outline, mask.hub_box)
            turbine.best_picture = HubPicture(view, preview.jpeg, mask.width, mask.height, path, source)

    def _note_missing_findings(self, boot: str) -> None:
        """Health counts the boot's findings, so it tells between which two moments one was made."""
        held = {finding.seq for finding, _ in self._findings.values() if finding.boot == boot}
        counts = sorted(self._counted_findings[boot].items())
        for (before_s, before), (after_s, after) in zip([(counts[0][0], 0), *counts], counts, strict=False):
            if any(seq not in held for seq in range(before + 1, after + 1)):
                for step in range(101):
                    self._turbine_at(
                        boot, before_s + (after_s - before_s) * step / 100
                    ).findings_missing = True

    def _flagged(self, finding: FindingMessage, evidence: bytes) -> Flagged:
        reviews = [logbook.reviews[finding.id] for logbook in self._logbooks if finding.id in logbook.reviews]
        review = max(reviews, key=lambda review: review.utc_s, default=Review(finding.id))
        return Flagged(
            finding.id,
            finding.kind,
            finding.score,
            finding.box,
            finding.relative_size,
            evidence,
            source=finding.aircraft,
            frame=finding.frame,
            utc_s=self._utc_s(finding.boot, finding.captured_s),
            verdict=review.verdict,
            note=review.note,
        )

    def _visits_of(self, boot: str) -> list[Visits]:
        """Those of the stations that heard the boot. If none did, anyone's may match by UTC."""
        if boot not in self._visits_of_boot:
            everyone = [logbook.visits for logbook in self._logbooks] or [Visits()]
            self._visits_of_boot[boot] = [visits for visits in everyone if visits.places(boot)] or everyone
        return self._visits_of_boot[boot]

    def _aircraft_utc_s(self, boot: str, time_s: float) -> float | None:
        return self._utc_zeros_s[boot] + time_s if boot in self._utc_zeros_s else None

    def _utc_s(self, boot: str, time_s: float) -> float | None:
        return self._visits_of(boot)[0].utc_s(boot, time_s, self._aircraft_utc_s(boot, time_s))

    def _turbine_at(self, boot: str, time_s: float) -> Turbine:
        utc_s = self._aircraft_utc_s(boot, time_s)
        candidates = [visits.at(boot, time_s, utc_s) for visits in self._visits_of(boot)]
        turbine = self._turbine_of(next((visit for visit in candidates if visit.name), candidates[0]))
        if turbine.started_utc_s is None:
            turbine.started_utc_s = self._utc_s(boot, time_s)
        return turbine

    def _turbine_of(self, visit: Visit) -> Turbine:
        if visit.id not in self._by_visit:
            self._by_visit[visit.id] = Turbine(visit.name, started_utc_s=visit.started_utc_s)
        return self._by_visit[visit.id]


def _hub_view(mask: MaskMessage) -> HubView | None:
    return HubView(mask.hub_box.long_side, mask.flags, mask.smallest_defect_px) if mask.hub_box else None


def _merged(visits: Iterable[Turbine]) -> list[Turbine]:
    """In order of time. Unnamed time with no hub in it, such as the way between turbines, is left out."""
    visits = sorted(visits, key=lambda visit: visit.started_utc_s or math.inf)
    anything_named = any(visit.name for visit in visits)
    turbines: list[Turbine] = []
    latest: dict[str, Turbine] = {}
    unnamed = 0
    for visit in visits:
        earlier = latest.get(key := " ".join(visit.name.casefold().split()))
        if not visit.name:
            if (
                visit.findings
                or visit.findings_missing
                or visit.finest_view
                or (visit.total and not anything_named)
            ):
                unnamed += 1
                visit.name = f"Unnamed {unnamed}"
                turbines.append(visit)
        elif earlier and (visit.started_utc_s or 0) - (earlier.started_utc_s or 0) < SAME_INSPECTION_S:
            earlier.absorb(visit)
        else:
            turbines.append(visit)
            latest[key] = visit
    return turbines
