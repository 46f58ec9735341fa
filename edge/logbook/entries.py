"""What the logbook tells its readers. Every type here encodes as JSON with msgspec."""

from __future__ import annotations

import math
from typing import Literal

from msgspec import Struct

from edge.imaging.box import Box
from edge.imaging.pose import Pose, Position
from edge.link.outline import Outline
from edge.logbook.wording import GRADE_WORDS
from edge.vision.finding import FindingFacts
from edge.vision.geometry import Place, Viewpoint
from edge.vision.sides import SMALLEST_DEFECT_SHARE, HubSide, hub_diameter_px

Verdict = Literal["unreviewed", "confirmed", "dismissed"]
Change = Literal["new", "grown", "unchanged"]
Component = Literal["hub", "blade", "nacelle", "tower"]
EarlierState = Literal["not_checked", "no_longer_seen", "repaired"]
"""Only an inspector says either of the last two, and they close a defect."""
DefectState = Literal["open", "dismissed", "no_longer_seen", "repaired"]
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

    @property
    def hub_px(self) -> float:
        """The hub's diameter in its picture."""
        return hub_diameter_px(self.look) if self.look else self.box.long_side / (self.relative_size or 1)

    @property
    def region(self) -> tuple[float, float, float, float]:
        """What the evidence shows, in the same pixels as `box`."""
        box, (x, y, across, down) = self.box, self.mark
        width, height = box.width / (across or 1), box.height / (down or 1)
        return round(box.x - x * width, 1), round(box.y - y * height, 1), round(width, 1), round(height, 1)


class Proposal(Struct, frozen=True, kw_only=True):
    """What the machine makes of a defect, before the inspector's word is laid over it."""

    kind: str
    place: Place | None
    place_words: str | None
    faint: bool = False
    change: Change | None = None


class Defect(Struct, frozen=True, kw_only=True):
    """One physical thing, as one inspection saw it."""

    id: str
    """That of its first sighting. The logbook's methods take any of its sightings' ids for it."""
    inspection: str
    utc_s: float | None
    """When that began."""
    turbine: str
    sightings: tuple[Sighting, ...]
    """The best one first."""
    score: float
    size_mm: float | None
    size_share: float | None
    """Its long side over the hub's diameter."""
    part: str
    proposal: Proposal
    signature: bytes = b""
    """How it looks, in brief, to tell its look-alikes by."""
    earlier: str | None = None
    """The Defect that it was in the last inspection that saw it."""

    # From the register.
    record: str = ""
    """Like its `ref` and `number`, this id is the same in each inspection that saw it."""
    ref: str = ""
    ref_is_provisional: bool = False
    """No logbook's file holds the ref, or its turbine has no name yet."""
    number: int = 0
    """The ref's, for markers."""
    kind: str = ""
    verdict: Verdict = "unreviewed"
    suggested_verdict: Verdict | None = None
    """The last one that it had in an earlier inspection."""
    state: DefectState = "open"
    came_back: bool = False
    """It was dismissed, and has since been seen much more clearly."""
    faint: bool = False
    """Other looks contradict it, so it counts for nothing until the inspector promotes it."""
    note: str = ""
    note_revision: str = ""
    """Give it back to `Editor.set_note`."""
    action: str = ""
    severity: int | None = None
    """The inspector's grade, from 1 (cosmetic) to 5 (critical)."""
    suggested_severity: int = 1
    lapsed_severity: int | None = None
    """The grade that the inspector gave while it looked like a milder kind. It waits to be graded again."""
    component: Component = "hub"
    place: Place | None = None
    place_words: str | None = None
    change: Change | None = None
    change_suggested: bool = False

    @property
    def best(self) -> Sighting:
        return self.sightings[0]

    @property
    def grade(self) -> int:
        return self.severity or self.suggested_severity

    @property
    def recommended_action(self) -> str:
        return self.action or GRADE_WORDS[self.grade][1]

    @property
    def is_open(self) -> bool:
        return self.state == "open" and not self.faint

    @property
    def waits(self) -> bool:
        return self.is_open and (self.verdict == "unreviewed" or bool(self.lapsed_severity))


class Unseen(Struct, frozen=True):
    """A defect that was open when an inspection began, and that it did not find again."""

    defect: str
    record: str
    state: EarlierState
    answered: bool = False
    """Whether the inspector has given the state."""


class EarlierDefect(Struct, frozen=True):
    """An Unseen in full."""

    defect: Defect
    """As it was last seen, but closed if the inspector has closed it since."""
    state: EarlierState = "not_checked"
    answered: bool = False


class SidePicture(Struct, frozen=True):
    """What the inspector looks at to sign a side off."""

    side: HubSide
    picture: str | None
    """None where no picture is known to show the side. Then the inspector may choose any."""
    checked: bool = False


class Inspection(Struct, frozen=True, kw_only=True):
    """One turbine in one job."""

    id: str
    turbine: str
    name: str
    """The turbine's."""
    named: bool
    started_utc_s: float | None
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
    made_with: tuple[str, ...] = ()
    """The releases and bundles that inspected it."""
    kinds: tuple[str, ...] = ()
    """Those of defect that all of it was searched for. Empty where an input does not say."""
    side_pictures: tuple[SidePicture, ...] = ()
    """One for each required side."""

    # From the register.
    result: InspectionResult = "could_not_inspect"
    """It and the worst grade count the open defects of earlier inspections too."""
    worst_grade: int | None = None
    worst_grade_suggested: bool = False
    rank: int = 0
    """Its place among its turbine's inspections, from 0."""
    is_latest: bool = True
    confirmed: int = 0
    unreviewed: int = 0
    dismissed: int = 0
    ungraded: int = 0
    """Confirmed, with no grade."""
    new: int = 0
    grown: int = 0
    changes_suggested: int = 0
    """Of the new and the grown, those that the inspector has not agreed to."""
    unseen: tuple[Unseen, ...] = ()

    @property
    def earlier_open(self) -> int:
        return sum(one.state == "not_checked" for one in self.unseen)

    @property
    def earlier_unanswered(self) -> int:
        return sum(not one.answered for one in self.unseen)

    @property
    def checked_by_inspector(self) -> bool:
        return bool(self.side_pictures) and all(one.checked for one in self.side_pictures)

    @property
    def is_green(self) -> bool:
        """The detector misses too much to clear a turbine alone, so green is earned and then signed."""
        return self.result == "nothing_found" and self.checked_by_inspector

    @property
    def status(self) -> str:
        """The result as it is shown: a key of STATUS_WORDS."""
        return "not_signed_off" if self.result == "nothing_found" and not self.is_green else self.result

    @property
    def sides_to_check(self) -> list[SidePicture]:
        """Those that were or may have been seen. Where no picture is known to show one, any may be chosen."""
        seen = {one.side for one in self.coverage if one.state != "not_seen" or self.can_tick}
        return [one for one in self.side_pictures if one.side in seen and self.views]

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


class LoggedEdit(Struct, frozen=True):
    """One step of a defect's history. None: the edit left that as it was."""

    utc_s: float
    words: str
    verdict: Verdict | None = None
    severity: int | None = None
    note: str | None = None
    action: str | None = None


class DeletedInspection(Struct, frozen=True):
    edit: str
    """Undo it to restore the inspection."""
    name: str
    utc_s: float | None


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
