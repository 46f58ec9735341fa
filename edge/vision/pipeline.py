"""The one pipeline: segment, follow, measure the view, inspect. It alone says what was inspected."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from time import perf_counter

from edge.imaging.frame import Frame
from edge.imaging.picture import Picture, Pixels
from edge.imaging.pose import Pose
from edge.runtime.model import Model
from edge.vision.finding import Finding, Look, View, ViewFlag
from edge.vision.follower import Follower
from edge.vision.geometry import Viewpoint
from edge.vision.inspection.detector import Detector
from edge.vision.inspection.looking import HubInView, LookResult
from edge.vision.inspection.scanner import Mark
from edge.vision.inspection.size import mm_per_px
from edge.vision.inspection.video import VideoInspector
from edge.vision.inspection.view import ViewMeter, views_of_photo
from edge.vision.mask import HubMask, Parts, union
from edge.vision.roll import RollFollower, roll_of, with_roll
from edge.vision.segmenter import Segmenter

FORGET_HUB_AFTER_S = 2.0
"""A hub that shows after this long without one may be another turbine's."""
USUAL_FRAME_S = 1 / 30


@dataclass(eq=False, repr=False)
class FrameResult:
    frame: Frame
    hubs: list[HubMask]
    """Every hub in a photo, largest first, or the one that a video follows."""
    view: View
    """Of the first hub. No other answers for it."""
    parts: Parts | None = None
    finished: list[LookResult] = field(default_factory=list)
    """In video, the looks that ended at this frame. Each names its own frame, which may be an earlier one,
    and replaces any earlier look at that frame."""
    marks: list[Mark] = field(default_factory=list)
    """In a photo, all that the defect network offered, before any threshold."""

    @property
    def hub(self) -> HubMask | None:
        return self.hubs[0] if self.hubs else None

    @cached_property
    def mask(self) -> Pixels:
        """Of the picture's size: 255 on every hub, and 0 elsewhere."""
        return union(self.hubs, self.frame.picture)

    @property
    def inspected(self) -> bool:
        """False: that there are no findings says nothing about the hub, and `flags` tells why."""
        return self.view.smallest_defect_px is not None

    @property
    def flags(self) -> list[str]:
        return [flag.value for flag in self.view.flags]

    @property
    def viewpoint(self) -> Viewpoint | None:
        return self.hub.viewpoint if self.hub else None

    @property
    def mm_per_px(self) -> float | None:
        return mm_per_px(self.frame, self.hub) if self.hub else None

    @property
    def looks(self) -> list[Look]:
        return [one.look for one in self.finished]

    @property
    def findings(self) -> list[Finding]:
        return [finding for one in self.finished for finding in one.findings]

    def __repr__(self) -> str:
        view = f"hub={self.hub and self.hub.box}, inspected={self.inspected}, flags={self.flags}"
        return f"FrameResult({view}, findings={self.findings})"


@dataclass(frozen=True)
class Pipeline:
    segmenter: Segmenter
    detector: Detector | None
    classes: Sequence[str] = ()

    @classmethod
    def of(cls, model: Model) -> Pipeline:
        return cls(Segmenter(model.runners, model.hub_class), Detector.of(model), model.classes)

    def photo(self, picture: Picture, pose: Pose | None = None) -> FrameResult:
        return self.still(Frame(0, picture, 0.0, pose=pose))

    def still(self, frame: Frame, inspecting: bool = True) -> FrameResult:
        """Segment and inspect a frame on its own, as a photo."""
        detector, picture = self.detector if inspecting and not frame.is_thermal else None, frame.picture
        rotors = {
            hub: detector.rotor(picture, hub) if detector else None for hub in self.segmenter.hubs(picture)
        }
        rotors = {hub: rotor for hub, rotor in rotors.items() if not rotor or rotor.is_hub}
        hubs = [replace(hub, track_id=rank) for rank, hub in enumerate(rotors)]
        roll = roll_of(frame, hubs[0], self.segmenter) if hubs else 0.0
        hubs = [with_roll(hub, roll) for hub in hubs]
        views = views_of_photo(frame, hubs)
        result = FrameResult(
            frame, hubs, views[0].inspected_if(detector), self.segmenter.parts(picture, self.classes)
        )
        for hub, view, rotor in zip(hubs, views, rotors.values(), strict=False):
            if detector and (seen := HubInView.of(frame, hub, view)):
                marks, look = seen.marks(detector, rotor), seen.look(conclusive=seen.is_good)
                findings = [seen.finding(mark, look) for mark in marks if detector.is_convincing(mark)]
                if seen.is_searched or findings:
                    result.finished.append(seen.finished(look, findings))
                    result.marks += marks
        return result

    def video(self, frames: Iterable[Frame]) -> Iterator[FrameResult]:
        """A recording, timed by its own clock. If it breaks off, its findings come before the error."""
        run, result, time_s = VideoRun(self), None, 0.0
        try:
            for frame in frames:
                if result:  # Each is held back, because only the last learns what the end raises.
                    step_s = frame.position_s - result.frame.position_s
                    time_s += step_s if step_s > 0 else USUAL_FRAME_S
                    earlier, result = result, None
                    yield earlier
                result = self.still(frame) if frame.is_photo else run.segment(frame, time_s)
                result.finished += run.inspect(time_s)
                if not frame.is_photo and run.refuses(result.hub):
                    result.hubs, result.view = [], View((ViewFlag.NO_HUB,), None)
        finally:
            if result:
                result.finished += run.inspect()
                yield result


class VideoRun:
    """One video in progress. One thread may call `segment` while another is in `inspect`."""

    def __init__(self, pipeline: Pipeline) -> None:
        self._pipeline = pipeline
        self._follower, self._views = Follower(pipeline.segmenter), ViewMeter()
        self._inspector = VideoInspector(pipeline.detector) if pipeline.detector else None
        self._roll = RollFollower(pipeline.segmenter)
        self._hub_seen_s = math.inf
        self.view_s = 0.0
        """How long the last frame's view took to measure."""

    def segment(self, frame: Frame, time_s: float, inspecting: bool = True) -> FrameResult:
        """`time_s` is the frame's time on any clock that runs forward at the video's pace."""
        if frame.restart:
            self._views.restart()
        if frame.restart or time_s - self._hub_seen_s > FORGET_HUB_AFTER_S:
            self._follower.restart()
            self._hub_seen_s = math.inf
        refused_track = self._inspector.refused_track if self._inspector else None
        followed = self._follower.step(frame.picture, time_s, refused_track)
        followed = followed and self._roll.step(frame, followed, time_s)
        parts = self._pipeline.segmenter.parts(frame.picture, self._pipeline.classes)
        started_s = perf_counter()
        view = self._views.step(frame, followed, time_s).inspected_if(inspecting and self._inspector)
        self.view_s = perf_counter() - started_s
        if followed:
            self._hub_seen_s = time_s
            # Only a frame that was measured itself is inspected, so the looks keep that pace.
            if self._inspector and self._views.measured and (seen := HubInView.of(frame, followed, view)):
                self._inspector.offer(seen, time_s, self._views.good_since_s)
        if self.refuses(followed):
            return FrameResult(frame, [], View((ViewFlag.NO_HUB,), None), parts)
        return FrameResult(frame, [followed] if followed else [], view, parts)

    def refuses(self, hub: HubMask | None) -> bool:
        """The look at the whole rotor has found that this is none."""
        return bool(hub and self._inspector and hub.track_id == self._inspector.refused_track)

    def inspect(self, now_s: float = math.inf) -> list[LookResult]:
        """Inspect the frames that wait. Leave out `now_s` once the video has ended."""
        return self._inspector.work(now_s) if self._inspector else []

    def abandon(self) -> list[LookResult]:
        """With no time to inspect anything more, raise what has been seen."""
        return self._inspector.end_burst() if self._inspector else []
