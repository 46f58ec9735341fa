"""What the aircraft sends: each message is one JSON object that starts with its topic.

Fields, topics, flags, kinds and states may be added within a format, so readers pass over what they
don't know, and words are typed as `str`. They compare equal to the members of the project's enums.
"""

from __future__ import annotations

from enum import Enum
from typing import Annotated, Any, ClassVar

import msgspec
import numpy as np
from msgspec import UNSET, Meta, UnsetType

from edge.errors import HubwatchError
from edge.formats import check_format
from edge.imaging.box import Box
from edge.imaging.picture import Pixels
from edge.imaging.pose import Pose
from edge.link.outline import Outline, check_outline, fill_outline
from edge.vision.finding import FindingFacts, Look
from edge.vision.geometry import Viewpoint

FORMAT = 1
MAX_SIDE = 16384
MAX_FRAME_PIXELS = 2**27
MAX_PARTS = 32

Format = Annotated[int, Meta(ge=1, le=FORMAT)]
Aircraft = Annotated[str, Meta(max_length=64)]
Side = Annotated[int, Meta(ge=1, le=MAX_SIDE)]
Count = Annotated[int, Meta(ge=0, le=2**53)]
Seconds = Annotated[float, Meta(ge=-1e11, le=1e11)]
Boot = Annotated[str, Meta(pattern=r"^[0-9A-Za-z_]*$(?!\n)", max_length=32)]
"""Safe in a file name."""


class State(str, Enum):
    """What the daemon is doing. Masks come only while it is RUNNING."""

    STARTING = "starting"
    RUNNING = "running"
    NO_VIDEO = "no_video"
    DAMAGED_VIDEO = "damaged_video"
    FROZEN_VIDEO = "frozen_video"
    STOPPED = "stopped"


class Header(msgspec.Struct, frozen=True, kw_only=True, tag_field="topic"):
    """Filled in by the Publisher."""

    format: Format = FORMAT
    aircraft: Aircraft = ""
    boot: Boot = ""
    """Random, and new each time the daemon starts."""
    seq: Count = 0
    """Counts this topic's messages in this boot from 1."""
    sent_s: Seconds = 0.0
    """On the aircraft's monotonic clock."""
    utc_s: Seconds | None = None
    """The same moment as Unix time, if the aircraft's clock is synchronised."""

    @property
    def topic(self) -> str:
        return str(self.__struct_config__.tag)


class Part(msgspec.Struct, frozen=True):
    """All that is in view of one class."""

    name: str
    box: Box
    outline: Outline


class MaskMessage(Header, frozen=True, kw_only=True, tag="mask"):
    """One for each frame that was looked at, with or without a hub."""

    frame: Count
    width: Side
    height: Side
    age_ms: Annotated[float, Meta(ge=0, le=1e14)] = 0.0
    """From the frame's arrival on board to `sent_s`."""
    hub_box: Box | None = None
    track_id: int | None = None
    score: float | None = None
    flags: tuple[str, ...] = ()
    """Values of ViewFlag."""
    smallest_defect_px: float | None = None
    """None: could not inspect."""
    outline: Outline = ()
    preview: Count = 0
    """The `seq` of the newest preview that can be fetched."""
    parts: Annotated[tuple[Part, ...], Meta(max_length=MAX_PARTS)] | UnsetType = UNSET
    """Only from a network with several classes."""
    roots: Part | None = None
    """The blades' roots, which are inspected with the hub."""
    viewpoint: Viewpoint | None = None
    pose: Pose | None = None
    findings: Count = 0
    """Raised in this boot so far."""

    def __post_init__(self) -> None:
        if self.width * self.height > MAX_FRAME_PIXELS:
            raise ValueError(f"a frame of {self.width}x{self.height} is too large")
        self._check(self.outline, self.hub_box)
        for part in filter(None, (*(self.parts or ()), self.roots)):
            self._check(part.outline, part.box)

    def _check(self, outline: Outline, box: Box | None) -> None:
        if box and not (box.area and box.intersect(Box(0, 0, self.width, self.height)) == box):
            raise ValueError("a box is not within the frame")
        check_outline(outline, box)

    @property
    def captured_s(self) -> float:
        return self.sent_s - self.age_ms / 1000

    def shape(self, part: Part | None = None) -> tuple[Outline, Box | None]:
        """The hub's outline and box, or those of `roots` or one of `parts`."""
        return (part.outline, part.box) if part else (self.outline, self.hub_box)

    def pixels(self, part: Part | None = None) -> Pixels:
        """The whole frame's mask of the hub, or of `roots` or one of `parts`: 0 or 255."""
        canvas = np.zeros((self.height, self.width), np.uint8)
        outline, box = self.shape(part)
        if box:
            canvas[box.slices] = fill_outline(outline, box)
        return canvas


class FindingMessage(FindingFacts, frozen=True, kw_only=True, tag_field="topic", tag="finding"):
    """The header stays that of the boot which made the finding, however late it is fetched."""

    # Header's fields again, since a Struct can have only one base.
    topic: ClassVar[str] = "finding"
    format: Format = FORMAT
    aircraft: Aircraft = ""
    boot: Boot = ""
    seq: Count = 0
    sent_s: Seconds = 0.0
    utc_s: Seconds | None = None

    id: str = ""
    """BOOT-SEQ."""
    frame: Count
    track_id: Count
    captured_s: Seconds
    saved: bool = False
    """False: the aircraft held it in memory alone."""
    evidence_jpeg: bytes = b""
    """Empty in the announcement on the feed."""
    pose: Pose | None = None

    def __post_init__(self) -> None:
        _check_size(self.box)
        if self.look:
            _check_size(self.look.hub_box)


class LookMessage(Header, frozen=True, kw_only=True, tag="look"):
    """The defect networks have been over a frame. It does not count until `findings` are held."""

    look: Look
    captured_s: Seconds
    pose: Pose | None = None
    findings: Count = 0
    """Raised in this boot, up to and including this look."""

    def __post_init__(self) -> None:
        _check_size(self.look.hub_box)


def _check_size(box: Box) -> None:
    if max(map(abs, box)) > 2 * MAX_SIDE:
        raise ValueError("the box is larger than any frame")


class HealthMessage(Header, frozen=True, kw_only=True, tag="health"):
    state: str
    """A value of State."""
    detail: str = ""
    """The state's cause, in words."""
    status_line: str = ""
    """For the pilot's controller: ASCII, under 255 bytes."""
    video: str = ""
    """A value of VideoState, which tells one kind of missing video from another."""
    decoder: str = ""
    fps: float = 0.0
    stage_ms: dict[str, float] = {}
    frames: int = 0
    dropped_frames: int = 0
    damaged_frames: int = 0
    backend: str = ""
    precision: str = ""
    model: str = ""
    kinds: tuple[str, ...] = ()
    """Those of defect that the model searches for."""
    release: str = ""
    """The version of hubwatch on board."""
    temperature_c: float | None = None
    power_w: float | None = None
    throttled: bool | None = None
    disk_free_mb: int | None = None
    recording: bool = False
    shed: tuple[str, ...] = ()
    """What has given way to heat or overload: "preview", "inspection"."""
    warnings: tuple[str, ...] = ()
    """In words: a fallback of the backend, a full disk."""
    findings: int = 0
    """Made in this boot. This count and the next two are filled in by the Publisher."""
    undelivered_findings: int = 0
    unsaved_findings: int = 0


class PreviewMessage(Header, frozen=True, kw_only=True, tag="preview"):
    mask: MaskMessage
    """Of the very frame that `jpeg` shows, in that frame's pixels."""
    jpeg: bytes

    @property
    def captured_s(self) -> float:
        return self.mask.captured_s


Message = MaskMessage | FindingMessage | LookMessage | HealthMessage | PreviewMessage
Stamped = Header | FindingMessage
encode = msgspec.json.encode


class BadMessage(HubwatchError):
    """Bytes that this release cannot read."""


class NewerFormat(BadMessage):
    pass


class UnknownTopic(BadMessage):
    pass


class _Envelope(msgspec.Struct):
    topic: str = ""
    format: int = FORMAT


_MESSAGES = msgspec.json.Decoder(Message)


def decode(data: bytes, decoder: msgspec.json.Decoder[Any] = _MESSAGES) -> Any:
    """A checked Message, or whatever else `decoder` reads."""
    try:
        try:
            return decoder.decode(data)
        except msgspec.ValidationError as error:
            envelope = msgspec.json.decode(data, type=_Envelope)
            check_format("this message", envelope.format, FORMAT, NewerFormat)
            if str(error).endswith("`$.topic`"):
                raise UnknownTopic(f"unknown topic {envelope.topic[:40]!r}") from None
            raise
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise BadMessage(f"malformed message: {str(error)[:200]}") from None
