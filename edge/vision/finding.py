"""What inspection says about a hub."""

from dataclasses import dataclass, field
from enum import Enum
from typing import Any, TypeVar

import msgspec

from edge.imaging.box import Box
from edge.imaging.pose import Pose
from edge.vision.geometry import Place, Viewpoint
from edge.vision.inspection.quality import Quality

Facts = TypeVar("Facts", bound="FindingFacts")


class FindingKind(str, Enum):
    CRACK = "crack"
    CORROSION = "corrosion"
    PAINT_LOSS = "paint_loss"
    STAIN = "stain"
    LIGHTNING = "lightning"
    MISSING_BOLT = "missing_bolt"
    BROKEN_SHELL = "broken_shell"


class ViewFlag(str, Enum):
    """A reason why the hub, or part of it, could not be inspected."""

    NO_HUB = "no_hub"
    CUT_OFF = "cut_off"
    TOO_SMALL = "too_small"
    BLURRED = "blurred"
    OVEREXPOSED = "overexposed"
    UNDEREXPOSED = "underexposed"
    THERMAL = "thermal"
    HAZY = "hazy"
    NOISY = "noisy"
    COMPRESSED = "compressed"
    UNSTEADY = "unsteady"


@dataclass(frozen=True)
class View:
    flags: tuple[ViewFlag, ...]
    smallest_defect_px: float | None
    """The smallest defect that could be seen, in source pixels. None: could not inspect."""
    quality: Quality | None = field(default=None, compare=False)
    """Of any hub in a daylight picture."""
    is_searched: bool = field(default=False, compare=False)
    """It is worth searching for fine marks, even if the view is too poor to clear the hub."""

    def inspected_if(self, inspecting: object) -> "View":
        return self if inspecting else View(self.flags, None)


class Look(msgspec.Struct, frozen=True, kw_only=True):
    """One hub in one picture that the defect network has been over, to the end."""

    track_id: int
    """Which hub. In a photo, its rank by size, from 0."""
    frame: int = 0
    hub_box: Box
    flags: tuple[str, ...] = ()
    """Values of ViewFlag. "cut_off": only part of the hub was looked at. Any other: not conclusive."""
    smallest_defect_px: float
    conclusive: bool
    """Whether a defect in this view would have been raised by now. In video that takes several looks."""
    viewpoint: Viewpoint | None = None
    hub_diameter_px: float | None = None
    """The whole spinner's, also where the frame cuts it off."""
    mm_per_px: float | None = None
    picture_size: tuple[int, int] | None = None
    """Width and height, so that a look with its pose tells how far off the hub is."""


class FindingFacts(msgspec.Struct, frozen=True, kw_only=True):
    """What is said of a finding wherever it goes. The link, results.jsonl and the logbook all extend this."""

    kind: str
    """A value of FindingKind. Readers also take those of a later release."""
    score: float
    box: Box
    relative_size: float
    """The box's long side over the hub's."""
    part: str = "spinner"
    """Or "root": at a blade's root, or the seam where it enters the hub."""
    place: Place | None = None
    look: Look | None = None
    """The one that `box` and the evidence are from."""

    def but(self: Facts, **changes: Any) -> Facts:
        return msgspec.structs.replace(self, **changes)

    def carried_as(self, layout: type[Facts], **more: Any) -> Facts:
        """Every field that both have goes along."""
        shared = set(self.__struct_fields__) & set(layout.__struct_fields__)
        return layout(**{name: getattr(self, name) for name in shared} | more)


class Finding(FindingFacts, frozen=True, kw_only=True):
    """A candidate for an inspector's review, as it looked in its sharpest sighting."""

    kind: FindingKind
    evidence_jpeg: bytes = b""
    frame: int = 0
    track_id: int = 0
    captured_s: float = 0.0
    """The frame's time on the monotonic clock."""
    pose: Pose | None = None

    def __repr__(self) -> str:
        return f"Finding(kind={self.kind!r}, score={self.score}, box={self.box}, frame={self.frame})"
