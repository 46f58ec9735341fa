"""One hub in one frame, taken to the defect network: the only place where a Look is made."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from functools import cached_property

from edge.imaging.frame import Frame
from edge.imaging.pose import Pose
from edge.vision.finding import Finding, FindingKind, Look, View
from edge.vision.inspection.detector import Detector
from edge.vision.inspection.evidence import finding_of
from edge.vision.inspection.haze import dehazed
from edge.vision.inspection.motion import Snapshot
from edge.vision.inspection.quality import Quality
from edge.vision.inspection.recall import Recall
from edge.vision.inspection.rotor import RotorLook
from edge.vision.inspection.scanner import Mark
from edge.vision.inspection.size import diameter_px, mm_per_px
from edge.vision.inspection.trimming import trimmed
from edge.vision.inspection.view import score_allowance, smallest_defect_px
from edge.vision.mask import HubMask

SHARP_PX = 2.5
"""No camera's edges are narrower."""
FINER = 1.1
MUCH_LARGER = 1.4
MUCH_TURNED = 20
"""Degrees. Under half of what one side of a hub spans."""


@dataclass(frozen=True)
class LookResult:
    look: Look
    captured_s: float
    pose: Pose | None
    findings: tuple[Finding, ...] = ()
    """What this look raised. In video, each may be from an earlier frame that showed it better."""


@dataclass(frozen=True, eq=False)
class HubInView:
    """A hub in a daylight picture, whose quality has been measured."""

    frame: Frame
    hub: HubMask
    flags: tuple[str, ...]
    quality: Quality
    is_good: bool
    """Finding nothing in it would mean something."""
    is_searched: bool
    """For fine marks. A poorer view can show only gross damage."""

    @classmethod
    def of(cls, frame: Frame, hub: HubMask, view: View) -> HubInView | None:
        if view.quality is None:
            return None
        flags = tuple(flag.value for flag in view.flags)
        return cls(frame, hub, flags, view.quality, view.smallest_defect_px is not None, view.is_searched)

    @cached_property
    def snapshot(self) -> Snapshot:
        return Snapshot.of(self.frame.picture, self.hub)

    @property
    def blur_px(self) -> float:
        return max(self.quality.blur_px, SHARP_PX)

    @property
    def detail(self) -> float:
        """Larger for a view that shows more of the hub, or shows it more finely."""
        return self.hub.box.area**0.5 / self.blur_px

    def adds_nothing_to(self, earlier: HubInView, drift_cells: int) -> bool:
        """It shows the same part of the same hub, and no more finely."""
        return (
            (self.hub.track_id, self.flags) == (earlier.hub.track_id, earlier.flags)
            and self.hub.box.long_side < FINER * earlier.hub.box.long_side
            and self.detail < FINER**2 * earlier.detail
            and self.quality.shows_the_same(earlier.quality, drift_cells)
        )

    def is_far_from(self, earlier: HubInView) -> bool:
        """So much nearer, better or further round that the judge should be asked again."""
        now, then = self.hub.viewpoint, earlier.hub.viewpoint
        turned = (
            math.hypot(math.remainder(now.yaw - then.yaw, 360), now.pitch - then.pitch) if now and then else 0
        )
        return (
            self.is_searched > earlier.is_searched
            or turned > MUCH_TURNED
            or self.hub.box.long_side > MUCH_LARGER * earlier.hub.box.long_side
        )

    def marks(self, detector: Detector, rotor: RotorLook | None, recall: Recall | None = None) -> list[Mark]:
        """Gross and fine, each thing once."""
        gross = rotor.marks if rotor else []
        if not self.is_searched:
            return detector.merged(gross)
        picture, hub, quality = self.frame.picture, self.hub, self.quality
        allowance = score_allowance(picture.box, hub, quality)
        return detector.merged(
            gross + detector.marks(dehazed(picture, quality.levels), hub, allowance, recall)
        )

    def look(self, conclusive: bool) -> Look:
        return Look(
            track_id=self.hub.track_id,
            frame=self.frame.index,
            hub_box=self.hub.box,
            flags=self.flags,
            smallest_defect_px=smallest_defect_px(self.hub, self.quality),
            conclusive=conclusive,
            viewpoint=self.hub.viewpoint,
            hub_diameter_px=diameter_px(self.hub),
            mm_per_px=mm_per_px(self.frame, self.hub),
            picture_size=(self.frame.picture.width, self.frame.picture.height),
        )

    def finding(self, mark: Mark, look: Look) -> Finding:
        frame, hub = self.frame, self.hub
        if mark.kind is not FindingKind.MISSING_BOLT:
            mark = replace(mark, box=trimmed(mark.box, frame.picture))
        return finding_of(mark, frame.picture, hub).but(
            frame=frame.index,
            track_id=hub.track_id,
            captured_s=frame.captured_s,
            look=look,
            pose=frame.pose,
        )

    def finished(self, look: Look, findings: list[Finding]) -> LookResult:
        return LookResult(look, self.frame.captured_s, self.frame.pose, tuple(findings))
