"""What a report says of one turbine, whatever it was made from."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from edge.ground.logbook import Verdict
from edge.imaging.box import Box
from edge.imaging.pose import Position

WHOLE, PART, NO_VIDEO, NOT_RECORDED = "inspected", "partly_inspected", "no_video", "not_recorded"
"""Outcomes of a frame. The others are the view flag that stopped inspection."""
Unit = Literal["seconds", "frames", "photos"]
"""Raw H.264 has no times, and is counted in frames."""
SHORTEST_INSPECTION: dict[Unit, int] = {"seconds": 1, "frames": 30, "photos": 1}
"""In video a finding needs several sightings, so less proves nothing."""


def outcome(flags: Sequence[str], smallest_defect_px: float | None) -> str:
    if smallest_defect_px is None:
        return flags[0] if flags else "inspection_paused"
    return PART if flags else WHOLE


@dataclass(frozen=True)
class HubView:
    hub_px: int
    flags: Sequence[str]
    smallest_defect_px: float | None

    @property
    def merit(self) -> tuple[bool, int, float]:
        """Inspected, then unflagged, then showing the finest detail on the hub."""
        smallest_px = self.smallest_defect_px
        return smallest_px is not None, -len(self.flags), self.hub_px / (smallest_px or 1)


@dataclass(frozen=True)
class HubPicture:
    view: HubView
    jpeg: bytes
    width: int
    height: int
    outline: str
    """An SVG path in a picture of `width` by `height`."""
    source: str


@dataclass(frozen=True)
class Flagged:
    id: str
    kind: str
    score: float
    box: Box
    relative_size: float
    evidence_jpeg: bytes
    source: str
    """The aircraft, or the picture's name."""
    frame: int | None = None
    video_time_s: float | None = None
    utc_s: float | None = None
    position: Position | None = None
    verdict: Verdict = "unreviewed"
    note: str = ""


@dataclass
class Turbine:
    name: str
    unit: Unit = "seconds"
    started_utc_s: float | None = None
    position: Position | None = None
    outcomes: defaultdict[str, float] = field(default_factory=lambda: defaultdict(float))
    findings: list[Flagged] = field(default_factory=list)
    findings_missing: bool = False
    """The aircraft counted findings that are in none of the report's inputs."""
    finest_view: HubView | None = None
    best_picture: HubPicture | None = None

    def see(self, view: HubView) -> None:
        if not self.finest_view or view.merit > self.finest_view.merit:
            self.finest_view = view

    def wants_picture(self, view: HubView) -> bool:
        return not self.best_picture or view.merit > self.best_picture.view.merit

    def absorb(self, other: Turbine) -> None:
        """Add a later visit to the same turbine."""
        for name, amount in other.outcomes.items():
            self.outcomes[name] += amount
        self.findings += other.findings
        self.findings_missing |= other.findings_missing
        if other.finest_view:
            self.see(other.finest_view)
        if other.best_picture and self.wants_picture(other.best_picture.view):
            self.best_picture = other.best_picture

    def count(self, verdict: Verdict) -> int:
        return sum(finding.verdict == verdict for finding in self.findings)

    @property
    def total(self) -> float:
        return math.fsum(self.outcomes.values())

    @property
    def inspected(self) -> float:
        return self.outcomes.get(WHOLE, 0.0) + self.outcomes.get(PART, 0.0)

    @property
    def inspected_share(self) -> float:
        return self.inspected / self.total if self.total else 0.0

    @property
    def result(self) -> str:
        if self.count("confirmed"):
            return "findings_confirmed"
        if self.count("unreviewed"):
            return "findings_to_review"
        if self.findings_missing:
            return "findings_missing"
        if self.outcomes.get(WHOLE, 0.0) >= SHORTEST_INSPECTION[self.unit]:
            return "nothing_found"
        return "partly_inspected" if self.inspected >= SHORTEST_INSPECTION[self.unit] else "could_not_inspect"
