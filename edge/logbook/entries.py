"""What the logbook tells its readers. Every type here encodes as JSON with msgspec."""

from __future__ import annotations

import math
from typing import Literal

from msgspec import Struct

from edge.imaging.box import Box
from edge.imaging.pose import Pose, Position
from edge.link.outline import Outline
from edge.vision.finding import FindingFacts
from edge.vision.geometry import Place, Viewpoint
from edge.vision.sides import SMALLEST_DEFECT_SHARE, HubSide

Verdict = Literal["unreviewed", "confirmed", "dismissed"]
Change = Literal["new", "grown", "unchanged"]
Unit = Literal["seconds", "frames", "photos"]
"""Raw H.264 has no times, and is counted in frames."""
InspectionResult = Literal[
    "findings_confirmed",
    "findings_to_review",
    "findings_missing",
    "could_not_inspect",
    "partly_inspected",
    "nothing_found",
    "not_flown",
]
"""Worst first. "not_flown" is for a listed turbine that has no inspection."""


class Turbine(Struct, frozen=True, kw_only=True):
    id: str
    name: str
    named: bool = True
    """False where the name is made up, such as "Unnamed 2"."""
    listed: bool = False
    """Whether it is in the farm's list."""
    position: Position | None = None
    """From the list, or else where the camera looked."""
    hub_diameter_m: float | None = None


class Requirements(Struct, frozen=True, kw_only=True):
    """What "nothing found" needs beyond the front and both sides."""

    more_sides: tuple[HubSide, ...] = ()
    smallest_defect_mm: float | None = None
    """Every required side must be seen at least this finely."""
    smallest_defect_share: float = SMALLEST_DEFECT_SHARE
    """The same as a share of the hub's diameter, which needs no range. 0 is no limit."""


class SideCoverage(Struct, frozen=True, kw_only=True):
    side: HubSide
    required: bool
    state: Literal["seen", "ticked", "too_coarse", "partly_seen", "not_seen"]
    smallest_defect_mm: float | None = None
    smallest_defect_share: float | None = None
    advice: str = ""
    """What the pilot should do, such as "Left side not seen". Empty once the side is done."""

    @property
    def done(self) -> bool:
        return self.state in ("seen", "ticked")


class Shortfall(Struct, frozen=True):
    """One thing that keeps an inspection from "nothing found"."""

    cause: Literal[
        "findings", "input", "unheard_end", "view", "side", "other_hub", "strayed", "doubt", "neighbour"
    ]
    text: str
    """A whole sentence, with what to do about it."""
    input: str | None = None


class HubPicture(Struct, frozen=True, kw_only=True):
    """A photo, a video's frame or a live preview. `Logbook.picture_jpeg` gives its pixels."""

    id: str
    input: str
    at_s: float
    """Into the video or the aircraft's run; 0 for a photo."""
    source: str
    """The file's name, or the aircraft's."""
    frame: int | None = None
    width: int
    height: int
    """Boxes and outlines are in this size, though the JPEG may be smaller."""
    hub_box: Box | None = None
    flags: tuple[str, ...] = ()
    smallest_defect_px: float | None = None
    viewpoint: Viewpoint | None = None
    pose: Pose | None = None
    outline: Outline = ()
    """Of a preview. `Logbook.picture_outline` serves for every picture."""
    has_jpeg: bool = True

    @property
    def merit(self) -> tuple[bool, bool, int, float]:
        """A hub, then inspected, then unflagged, then showing the finest detail on the hub."""
        smallest_px, hub_px = self.smallest_defect_px, self.hub_box.long_side if self.hub_box else 0
        return bool(hub_px), smallest_px is not None, -len(self.flags), hub_px / (smallest_px or 1)


class Sighting(FindingFacts, frozen=True, kw_only=True):
    """One finding, or one box that an inspector drew. `Logbook.evidence` gives its JPEG."""

    id: str
    input: str
    at_s: float
    source: str
    """The file's name, or the aircraft's."""
    mark: tuple[float, float, float, float]
    """Where `box` lies in the evidence: x, y, width and height, as shares of the evidence's size."""
    frame: int | None = None
    video_time_s: float | None = None
    track_id: int = 0
    seq: int | None = None
    """Of a live finding, within the aircraft's run."""
    picture: str | None = None
    """The HubPicture that `box` is in. A live finding has none."""
    pose: Pose | None = None
    drawn_by: str | None = None
    """The edit that drew it."""
    utc_s: float | None = None
    mm_per_px: float | None = None
    """This and `utc_s` are filled in for the sightings of a Defect."""

    @property
    def viewpoint(self) -> Viewpoint | None:
        return self.look.viewpoint if self.look else None

    @property
    def size_mm(self) -> float | None:
        return self.mm_per_px and round(self.mm_per_px * self.box.long_side, 1)


class Defect(Struct, frozen=True, kw_only=True):
    """One physical thing, as one inspection saw it."""

    id: str
    """That of its first sighting. The logbook's methods take any of its sightings' ids for it."""
    inspection: str
    turbine: str
    number: int
    """From 1 within its inspection, for markers."""
    kind: str
    verdict: Verdict
    note: str
    note_revision: str
    """Give it back to `Logbook.set_note`."""
    severity: int | None
    """The inspector's grade, from 1 (cosmetic) to 5 (critical)."""
    suggested_severity: int
    size_mm: float | None
    size_share: float
    """Its long side over the hub's diameter."""
    part: str
    place: Place | None
    place_words: str | None
    sightings: tuple[Sighting, ...]
    """The best one first."""
    history: str
    """The same for this defect in each of the turbine's inspections."""
    change: Change | None = None
    earlier: str | None = None
    """The Defect that it was in the last inspection that saw it."""
    suggested_verdict: Verdict | None = None
    """The verdict that it had then."""

    @property
    def best(self) -> Sighting:
        return self.sightings[0]


class Unseen(Struct, frozen=True):
    """An earlier defect that an inspection did not find again."""

    defect: str
    history: str
    state: Literal["no_longer_seen", "not_checked"]


class Inspection(Struct, frozen=True, kw_only=True):
    """One turbine in one job."""

    id: str
    turbine: str
    name: str
    """The turbine's."""
    named: bool
    started_utc_s: float | None
    result: InspectionResult
    shortfalls: tuple[Shortfall, ...]
    """All that keeps it from "nothing found", whatever its defects."""
    doubts: tuple[str, ...]
    """Sentences, where the pictures may be of another turbine or of several."""
    coverage: tuple[SideCoverage, ...]
    """All five sides."""
    can_tick: bool
    """Whether it has looks with no viewpoint, so that ticks count."""
    unit: Unit
    outcomes: dict[str, float]
    """How its time, frames or photos were spent, in `unit`."""
    photos: int
    """How many, also where `unit` counts its video."""
    hub_px: int | None
    smallest_defect_px: float | None
    smallest_defect_mm: float | None
    """These three are of the finest view."""
    position: Position | None
    """The aircraft's, at the best picture."""
    views: tuple[HubPicture, ...]
    """The best picture, then the best of each other side."""
    rotor_angle: float | None
    confirmed: int
    unreviewed: int
    dismissed: int
    unseen: tuple[Unseen, ...] = ()
    made_with: tuple[str, ...] = ()
    """The releases and bundles that inspected it."""

    @property
    def sides_seen(self) -> list[HubSide]:
        return [side.side for side in self.coverage if side.done]

    @property
    def advice(self) -> list[str]:
        """What the pilot should do next."""
        return [side.advice for side in self.coverage if side.required and not side.done]

    @property
    def findings_missing(self) -> bool:
        return any(shortfall.cause == "findings" for shortfall in self.shortfalls)

    @property
    def total(self) -> float:
        return math.fsum(self.outcomes.values())

    @property
    def inspected(self) -> float:
        return self.outcomes.get("inspected", 0.0) + self.outcomes.get("partly_inspected", 0.0)

    @property
    def inspected_share(self) -> float:
        return self.inspected / self.total if self.total else 0.0


class InputProblem(Struct, frozen=True):
    """A file that could not be imported, or that `edge segment` did not read to its end."""

    path: str
    reason: str


class ReviewedSighting(Struct, frozen=True, kw_only=True):
    """What a model can learn from."""

    sighting: Sighting
    evidence_jpeg: bytes
    kind: str
    """The inspector's."""
    verdict: Verdict
    defect: str
    turbine: str
