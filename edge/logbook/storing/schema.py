"""The logbook's tables. `at_s` is on an input's own clock: the aircraft's monotonic one, or the video's."""

from __future__ import annotations

import math
from typing import Any, Literal

from msgspec import Struct
from msgspec.structs import asdict, replace

from edge.imaging.box import Box
from edge.imaging.pose import Pose
from edge.logbook.entries import (
    Change,
    Component,
    Defect,
    HubPicture,
    InputProblem,
    Inspection,
    Shortfall,
    Sighting,
    Turbine,
    Unit,
    Verdict,
)
from edge.logbook.locating.locations import Location
from edge.logbook.storing.table import Table, either
from edge.vision.finding import Look

EVER_S = 1e12
"""Later than any moment."""
BITS_A_SECOND = 60
UNTIMED_FPS = 30
"""Frames that have no times are laid out at this rate."""


# Facts, as they were imported.


class Input(Struct, frozen=True, kw_only=True):
    """A run of the daemon, a photo or a video. A file's id comes from its content."""

    id: str
    kind: Literal["flight", "photo", "video"]
    name: str = ""
    """The aircraft's name, or the file's path within the card."""
    folder: str = ""
    """The results folder that it was found in."""
    unit: Unit = "seconds"
    complete: bool = False
    """A file was read to its end. Of a flight, every finding is known to be counted."""
    reason: str | None = None
    route: tuple[Pose, ...] = ()
    """Of an incomplete file: where it looked."""
    neighbours: tuple[str, ...] = ()
    """Of an incomplete file with no position: the files taken just before and after it."""
    shot: str | None = None
    zero_utc_s: float | None = None
    """When `at_s` was 0, by the aircraft's or camera's own clock."""
    first_s: float = EVER_S
    last_s: float = -EVER_S
    has_no_looks: bool = False
    """It is from hubwatch 0.1, whose looks `format_1.add_looks` makes up as its pictures come."""
    made_with: str | None = None
    kinds: tuple[str, ...] = ()
    """Those of defect that it was searched for. Releases up to 0.3 did not say."""
    camera_clock_s: float | None = None
    """What a camera's clock that names no time zone read when `at_s` was 0, taken as UTC."""
    is_zone_guessed: bool = False
    given: int = 0
    """Counts the inputs in the order in which they were given, which is all that orders undated ones."""

    @property
    def captured(self) -> bool:
        return self.first_s <= self.last_s


def _fuller_input(one: Input, other: Input) -> Input:
    def least(values: list[Any]) -> Any:
        return min((value for value in values if value not in (None, "")), default=values[0])

    pair = asdict(one), asdict(other)
    folder, name = min(
        (one.folder, one.name), (other.folder, other.name), key=lambda at: (not at[1], len(at[0]), at)
    )
    # A file's stored time stays, whichever office imports it again, until a guessed zone becomes known.
    timed = min(one, other, key=lambda row: (row.zero_utc_s is None, row.is_zone_guessed))
    return replace(
        one,
        **{field: least([each[field] for each in pair]) for field in ("reason", "shot", "made_with")},
        zero_utc_s=least([one.zero_utc_s, other.zero_utc_s]) if one.kind == "flight" else timed.zero_utc_s,
        camera_clock_s=timed.camera_clock_s,
        is_zone_guessed=timed.is_zone_guessed,
        folder=folder,
        name=name,
        unit=min(one.unit, other.unit),
        complete=one.complete or other.complete,
        route=max(one.route, other.route, key=lambda route: (len(route), str(route))),
        neighbours=tuple(sorted({*one.neighbours, *other.neighbours})),
        kinds=tuple(sorted({*one.kinds, *other.kinds})),
        first_s=min(one.first_s, other.first_s),
        last_s=max(one.last_s, other.last_s),
        has_no_looks=one.has_no_looks or other.has_no_looks,
    )


class InputCopy(Struct, frozen=True):
    """Where a file's results lie. `entry` and `stamp` tie it to the same file before it was read."""

    input: str
    folder: str
    entry: str
    stamp: str | None
    original: str | None


class PictureFiles(Struct, frozen=True):
    input: str
    picture: str
    folder: str
    view: str | None
    mask: str


class FrameBits(Struct, frozen=True):
    """Which sixtieths of one second had a frame of this outcome. Hearing a frame twice sets the same bit."""

    input: str
    at_s: int
    outcome: str
    track_id: int
    bits: int


class CameraPose(Struct, frozen=True):
    """One for each second."""

    input: str
    at_s: int
    pose: Pose
    hub_share: float | None
    """The hub's size over the picture's diagonal."""
    hub_offset: float
    """How far right of the picture's centre it lies, over the diagonal."""

    @classmethod
    def of(
        cls, input_id: str, at_s: float, pose: Pose | None, hub_box: Box | None, size: tuple[int, int] | None
    ) -> CameraPose | None:
        """None unless the pose has a position. `size` is the picture's."""
        if not (pose and (pose.position or pose.target)):
            return None
        if not (hub_box and size and min(size) > 0):
            return cls(input_id, math.floor(at_s), pose, None, 0.0)
        diagonal = math.hypot(*size)
        share, offset = hub_box.long_side / diagonal, (hub_box.centre[0] - size[0] / 2) / diagonal
        return cls(input_id, math.floor(at_s), pose, round(share, 4), round(offset, 3))

    @classmethod
    def of_look(cls, input_id: str, at_s: float, pose: Pose | None, look: Look | None) -> CameraPose | None:
        return cls.of(
            input_id, at_s, pose, look.hub_box if look else None, look.picture_size if look else None
        )


class StoredLook(Struct, frozen=True):
    """The finest look of each second, hub and direction."""

    input: str
    at_s: float
    slot: str
    look: Look
    gimbal: tuple[float, float] | None = None
    """Its yaw and pitch, where they point at the hub."""


def _finer_look(one: StoredLook, other: StoredLook) -> StoredLook:
    ranks = [
        (row.look.smallest_defect_px / max(1, row.look.hub_box.long_side), row.at_s) for row in (one, other)
    ]
    return either(one, other) if ranks[0] == ranks[1] else one if ranks[0] < ranks[1] else other


def _better_picture(one: HubPicture, other: HubPicture) -> HubPicture:
    ranks = [(row.has_jpeg, row.merit, -row.at_s) for row in (one, other)]
    return either(one, other) if ranks[0] == ranks[1] else one if ranks[0] > ranks[1] else other


class FindingCount(Struct, frozen=True):
    """The first and last moment at which the aircraft said that it had raised so many."""

    input: str
    findings: int
    first_s: float
    last_s: float


class StoredJpeg(Struct, frozen=True):
    """A sighting's evidence, or a preview."""

    id: str
    jpeg: bytes


class Naming(Struct, frozen=True):
    """The pilot's word that a turbine is being flown from now on. An inspection may hold several."""

    id: str
    """It begins with "visit-", which stored edits refer to."""
    station: str
    name: str
    started_utc_s: float | None
    """On the station's clock. None unless it was started live."""
    number: int
    """Counts the station's namings and clocks, since its wall clock can step."""
    revision: int = 0


class NamingStart(Struct, frozen=True):
    """From this moment on, the flight's frames belong to the naming."""

    input: str
    at_s: float
    naming: str


class FlightClock(Struct, frozen=True):
    """The station's time at which a flight's monotonic clock read zero."""

    input: str
    station: str
    aircraft: str
    zero_utc_s: float
    number: int


class Setting(Struct, frozen=True):
    name: str
    value: str
    """JSON."""
    utc_s: float


class ImportedFile(Struct, frozen=True):
    stamp: str


INPUTS = Table("inputs", Input, "id", "folder", "given", merge=_fuller_input)
COPIES = Table("copies", InputCopy, "input, folder, entry", "entry", "stamp")
PICTURE_FILES = Table("picture_files", PictureFiles, "picture, folder")
FRAMES = Table(
    "frames",
    FrameBits,
    "input, at_s, outcome, track_id",
    merge=lambda one, other: replace(one, bits=one.bits | other.bits),
)
POSES = Table(
    "poses",
    CameraPose,
    "input, at_s",
    merge=lambda *pair: max(pair, key=lambda row: (row.hub_share or 0, str(row))),
)
LOOKS = Table("looks", StoredLook, "input, slot", merge=_finer_look)
PICTURES = Table("pictures", HubPicture, "id", "input", merge=_better_picture)
SIGHTINGS = Table("sightings", Sighting, "id", "input")
COUNTS = Table(
    "counts",
    FindingCount,
    "input, findings",
    merge=lambda one, other: replace(
        one, first_s=min(one.first_s, other.first_s), last_s=max(one.last_s, other.last_s)
    ),
)
JPEGS = Table("jpegs", StoredJpeg, "id")
NAMINGS = Table(
    "namings", Naming, "id", merge=lambda *pair: max(pair, key=lambda row: (row.revision, row.name))
)
STARTS = Table("naming_starts", NamingStart, "input, naming")
CLOCKS = Table(
    "clocks", FlightClock, "input, station", merge=lambda *pair: max(pair, key=lambda row: row.number)
)
SETTINGS = Table(
    "settings", Setting, "name", merge=lambda *pair: max(pair, key=lambda row: (row.utc_s, row.value))
)
PROBLEMS = Table("problems", InputProblem, "path")
IMPORTED = Table("imported", ImportedFile, "stamp")


# The inspector's work. It is anchored to facts, never to what is worked out, so no import can lose it.


class Edit(Struct, frozen=True):
    id: str
    utc_s: float
    words: str
    """What was done, such as "Dismissed a crack"."""
    turns: int = 0
    """How often it was undone or redone. Odd: it is undone."""
    station: str = ""
    """The logbook that it was made in."""


class SightingReview(Struct, frozen=True):
    """What one edit said of one sighting. None leaves a field as it was."""

    edit: str
    sighting: str
    verdict: Verdict | None = None
    note: str | None = None
    kind: str | None = None
    severity: int | None = None
    """0 takes the grade away."""
    record: str | None = None
    """Files the sighting under this defect. Only another edit takes it out again."""
    is_first: int | None = None
    """1: the defect is none of the earlier inspections'."""
    action: str | None = None
    component: Component | None = None
    place: str | None = None
    change: Change | None = None
    was_shown: bool = False
    """It was the one that the inspector had before them, so in a split the review goes with it."""


class DefectRef(Struct, frozen=True, kw_only=True):
    """A ref that was given out. No row is ever deleted, so none is given twice."""

    record: str
    ref: str
    number: int
    turbine: str
    sighting: str
    """The one that it was given for. It leads to the defect until an edit files its sightings."""
    issued: int
    """Counts the rows. Where two defects become one, the earlier ref stays."""
    is_kept: bool
    """False in a temporary logbook."""
    is_named: bool
    """False where the turbine's name was made up. Such a name can pass to another, so the ref is replaced."""


class FormerInspection(Struct, frozen=True):
    """Where an inspection began. Its id changes with that, while an edit may still be on its way."""

    id: str
    subject: str
    from_s: float


class Reassignment(Struct, frozen=True):
    """Gives part of an input, a naming or a sighting to a named turbine, or to another's inspection."""

    edit: str
    subject: str
    from_s: float
    to_s: float
    how: Literal["rename", "merge", "move", "delete", "split", "date"]
    name: str = ""
    beside: str | None = None
    beside_s: float = 0.0
    utc_s: float | None = None
    """The date that "date" gives, or that a deleted inspection had."""


class Claim(Struct, frozen=True):
    """The inspector's word on the inspection that holds this moment, or on a file.

    A side's name: it was seen. "one_hub", "set_aside". "checked SIDE", about a picture. An EarlierState,
    about a sighting.
    """

    edit: str
    subject: str
    at_s: float
    claim: str
    holds: bool
    about: str = ""


EDITS = Table("edits", Edit, "id", "utc_s", merge=lambda *pair: max(pair, key=lambda row: row.turns))
VERDICTS = Table("verdicts", SightingReview, "edit, sighting", "sighting")
REFS = Table("refs", DefectRef, "record, ref", "ref", "turbine", "sighting", "issued")
FORMER_INSPECTIONS = Table("former_inspections", FormerInspection, "id")
MOVES = Table("moves", Reassignment, "edit, subject, from_s", "subject")
CLAIMS = Table("claims", Claim, "edit, subject, at_s", "subject")


def not_undone(table: str, condition: str = "true") -> str:
    """The clause for those of a table's rows whose edit is not undone, oldest first."""
    join = f"JOIN edits ON edits.id = {table}.edit"
    return f"{join} WHERE edits.turns % 2 = 0 AND {condition} ORDER BY edits.utc_s, edits.id"


# What is worked out from the two.


class RuleVersion(Struct, frozen=True):
    """What the derived tables were worked out with."""

    rule: str
    version: str


class Stretch(Struct, frozen=True, kw_only=True):
    """A span of one input that shows one turbine. A naming, and a sighting that was moved, have one too."""

    subject: str
    from_s: float = -EVER_S
    to_s: float = EVER_S
    kind: Literal["flight", "photo", "video", "naming", "sighting"]
    name: str = ""
    """The file's."""
    folder: str = ""
    naming: str | None = None
    rival_naming: str | None = None
    """Another that it may belong to, where the pilot named a turbine with a hub in view."""
    location: Location | None = None
    """Where its turbine stands."""
    rivals: tuple[Location, ...] = ()
    """Other turbines that it may show."""
    rangefinder_hits: tuple[Location, ...] = ()
    """Those that only the rangefinder speaks for."""
    at_hub: bool = False
    is_leaving: bool = False
    """The pilot typed a name with this turbine in view, and soon left it."""
    has_findings: bool = False
    has_findings_behind: bool = False
    rivals_behind: tuple[Location, ...] = ()
    """These two are of a photo's smaller hubs."""
    given: int = 0
    hub: str = ""
    """Equal for stretches that, for want of any position, are taken for one hub."""
    shot: str | None = None
    utc_s: float | None = None
    notable: bool = True
    """False for a flight's time with no hub in it."""


class Membership(Struct, frozen=True):
    subject: str
    from_s: float
    inspection: str


class InspectionDraft(Struct, frozen=True):
    """An inspection before it is assessed."""

    id: str
    turbine: str
    started_utc_s: float | None
    doubts: tuple[str, ...]
    shortfalls: tuple[Shortfall, ...]
    """Where a doubt keeps it from "nothing found"."""
    signature: str
    """Of all that it is made of."""
    rank: float
    """Sorts inspections: its time, or else just after that of all that was given before it."""
    flown_utc_s: tuple[int, ...]
    """The quarters of an hour in which it was flown, which give its days in any time zone."""


class StoredComparison(Struct, frozen=True):
    """What two pictures showed when one was laid over the other."""

    key: str
    answer: bytes


class DefectSighting(Struct, frozen=True):
    sighting: str
    defect: str
    inspection: str


RULES = Table("rules", RuleVersion, "rule")
STRETCHES = Table("stretches", Stretch, "subject, from_s")
MEMBERS = Table("members", Membership, "subject, from_s", "inspection")
DRAFTS = Table("drafts", InspectionDraft, "id", "turbine")
TURBINES = Table("turbines", Turbine, "id")
INSPECTIONS = Table("inspections", Inspection, "id", "turbine")
DEFECTS = Table("defects", Defect, "id", "inspection", "record")
DEFECT_SIGHTINGS = Table("defect_sightings", DefectSighting, "sighting", "inspection")


COMPARISONS = Table("comparisons", StoredComparison, "key")
BY_INPUT: list[Table[Any]] = [COPIES, PICTURE_FILES, FRAMES, POSES, LOOKS, SIGHTINGS, COUNTS, STARTS, CLOCKS]
"""Facts whose `input` names the Input that they are about."""
OTHER_RECORDS: list[Table[Any]] = [NAMINGS, SETTINGS, PROBLEMS, IMPORTED, EDITS, VERDICTS, MOVES, CLAIMS]
DERIVED: list[Table[Any]] = [
    RULES,
    COMPARISONS,
    STRETCHES,
    MEMBERS,
    DRAFTS,
    TURBINES,
    INSPECTIONS,
    DEFECTS,
    DEFECT_SIGHTINGS,
]
STORED: list[Table[Any]] = [INPUTS, PICTURES, JPEGS, *BY_INPUT, *OTHER_RECORDS, REFS, FORMER_INSPECTIONS]
