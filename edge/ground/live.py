"""What the pilot is told at this moment. Silence is never shown as all clear."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Generic, Literal, TypeVar

import msgspec

from edge.link.inbox import FRESH_S
from edge.link.messages import HealthMessage, LookMessage, MaskMessage, Message, PreviewMessage, State
from edge.logbook.assessing.coverage import is_too_coarse
from edge.logbook.entries import Requirements
from edge.logbook.matching.scale import mm_per_px
from edge.logbook.svg import svg_path
from edge.logbook.wording import in_words, remedy
from edge.video.status import VideoState
from edge.vision.finding import Look
from edge.vision.sides import defect_share, is_rolled

LINK_LOST_S = 1.5
"""Health comes once a second."""
VIDEO_LOST_S = 1.6
"""A little longer, so that a lost link is not first announced as lost video."""
TOO_OLD_S = 3.0
PREVIEW_SHOWN_S = 2.0
HEALTH_SHOWN_S = 3.0
SCALE_HOLDS_S = 5.0

M = TypeVar("M")


class Banner(msgspec.Struct, frozen=True):
    level: Literal["good", "advice", "alarm", "waiting", "done"]
    title: str
    detail: str = ""


class LivePicture(msgspec.Struct, frozen=True):
    key: str
    jpeg: bytes
    width: int
    height: int
    outline: str
    roots: str
    """These two are SVG paths in the frame's pixels."""
    caption: str


@dataclass(frozen=True)
class Heard(Generic[M]):
    message: M
    heard_s: float
    arrival_age_s: float

    def age_s(self, now_s: float) -> float:
        return self.arrival_age_s + now_s - self.heard_s


class Live:
    """The newest message of each kind. Times are on the station's monotonic clock, or a replay's."""

    def __init__(self) -> None:
        self.heard_s: float | None = None
        self.mask: Heard[MaskMessage] | None = None
        self._preview: Heard[PreviewMessage] | None = None
        self._health: Heard[HealthMessage] | None = None
        self._look: LookMessage | None = None

    def hear(self, message: Message, age_s: float | None, now_s: float) -> None:
        age_s = math.inf if age_s is None else age_s
        self.heard_s = now_s
        if isinstance(message, MaskMessage):
            self.mask = Heard(message, now_s, age_s)
        elif isinstance(message, PreviewMessage):
            self._preview = Heard(message, now_s, age_s)
        elif isinstance(message, HealthMessage):
            self._health = Heard(message, now_s, age_s)
        elif isinstance(message, LookMessage):
            self._look = message

    def health(self, now_s: float) -> HealthMessage | None:
        return (
            self._health.message if self._health and now_s - self._health.heard_s < HEALTH_SHOWN_S else None
        )

    @property
    def has_ended(self) -> bool:
        """Whether the aircraft has said that it stopped, or that its video file is over."""
        health = self._health and self._health.message
        return bool(health and (health.state == State.STOPPED or health.video == VideoState.ENDED))

    def link_fault(self, now_s: float, problem: str | None) -> Banner | None:
        if self.heard_s is None:
            return (
                Banner("alarm", "NO LINK", problem)
                if problem
                else Banner(
                    "waiting", "Waiting for the aircraft", "Switch it on, and check the link's address."
                )
            )
        if (silence_s := now_s - self.heard_s) < LINK_LOST_S:
            return None
        if self._health and self._health.message.state == State.STOPPED:
            return Banner(
                "alarm", "AIRCRAFT FEED STOPPED", "hubwatch was stopped on board, or its video file ended."
            )
        return Banner(
            "alarm", "LINK LOST", problem or f"Nothing heard for {silence_s:.0f} s. Findings wait on board."
        )

    def video_fault(self, now_s: float) -> Banner | None:
        mask, health = self.mask, self._health
        if health and health.message.state != State.RUNNING and not (mask and mask.heard_s >= health.heard_s):
            state, detail = health.message.state, health.message.detail
            if state == State.STARTING:
                return Banner("waiting", "Starting up", detail)
            if state == State.STOPPED:
                return Banner("alarm", "AIRCRAFT FEED STOPPED", detail)
            return Banner("alarm", "VIDEO LOST", detail or in_words(state))
        if not mask:
            return Banner("waiting", "Waiting for video")
        if (gap_s := now_s - mask.heard_s) > VIDEO_LOST_S:
            return Banner("alarm", "VIDEO LOST", f"The link is up, but no frame has come for {gap_s:.0f} s.")
        if math.isinf(age_s := mask.age_s(now_s)):
            return Banner("waiting", "Measuring the link's delay")
        if age_s > TOO_OLD_S:
            return Banner("alarm", "PICTURE TOO OLD", f"It is {age_s:.0f} s behind the camera.")
        return Banner("advice", "Picture delayed", f"It is {age_s:.1f} s old.") if age_s > FRESH_S else None

    def picture(self, now_s: float) -> LivePicture | None:
        """A preview under its own frame's outline; without one, the newest outline alone."""
        if self._preview and self._preview.age_s(now_s) < PREVIEW_SHOWN_S:
            mask, jpeg = self._preview.message.mask, self._preview.message.jpeg
            caption = "Preview delayed" if self._preview.age_s(now_s) > FRESH_S else ""
        elif self.mask:
            mask, jpeg, caption = self.mask.message, b"", "No preview: outline only"
        else:
            return None
        key = f"{mask.boot}-{mask.seq}-{mask.frame}-{caption}"
        roots = svg_path(*mask.shape(mask.roots)) if mask.roots else ""
        return LivePicture(key, jpeg, mask.width, mask.height, svg_path(*mask.shape()), roots, caption)

    def last_picture(self) -> LivePicture | None:
        """For after the end."""
        picture = self.picture(self._preview.heard_s if self._preview else 0.0)
        return picture and msgspec.structs.replace(picture, key="last", caption="The last picture")

    def view_banner(self, requirements: Requirements, hub_diameter_m: float | None) -> Banner:
        """Of the newest mask, where neither the link nor the video has a fault."""
        assert self.mask
        mask = self.mask.message
        title = " · ".join(map(in_words, mask.flags))
        advice = "".join(f" {text}." for text in map(remedy, mask.flags) if text)
        if mask.smallest_defect_px is None or not mask.hub_box:
            return Banner("advice", title or "Inspection paused", f"Could not inspect.{advice}")
        if mask.flags:
            return Banner("advice", title, f"Inspecting part of the hub.{advice}")
        if is_rolled(mask.viewpoint):
            return Banner("advice", "Picture rolled", "It counts for no side. Level the camera.")
        look = self._look_at(mask)
        scale = mm_per_px(look, hub_diameter_m)
        size = f"{look.smallest_defect_px * scale:.0f} mm" if scale else f"{look.smallest_defect_px:.0f} px"
        if is_too_coarse(look, requirements, hub_diameter_m):
            shown = f"{size}, or {defect_share(look):.1%} of the hub"
            return Banner("advice", "Zoom in", f"Too coarse: nothing under {shown}, would show.")
        return Banner("good", "Inspecting the hub", f"Defects of {size} and larger can be seen.")

    def _look_at(self, mask: MaskMessage) -> Look:
        """The newest of this hub, or until there is one, what the mask promises."""
        assert mask.hub_box and mask.smallest_defect_px is not None
        told = self._look
        is_recent = told and told.boot == mask.boot and mask.sent_s - told.captured_s < SCALE_HOLDS_S
        if told and is_recent and told.look.track_id == mask.track_id:
            return told.look
        return Look(
            track_id=0, hub_box=mask.hub_box, smallest_defect_px=mask.smallest_defect_px, conclusive=False
        )
