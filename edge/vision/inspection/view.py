"""View flags: whether a hub can be inspected as it shows, and if not, what the pilot must change."""

import math
from collections.abc import Collection, Sequence
from dataclasses import replace

from edge.imaging.box import Box
from edge.imaging.frame import Frame
from edge.vision.finding import View, ViewFlag
from edge.vision.inspection.quality import Quality, measure_quality
from edge.vision.inspection.scanner import level_scales
from edge.vision.inspection.thermal import is_thermal
from edge.vision.mask import HubMask

SMALLEST_HUB_PX = 96
WIDEST_BLUR_PX = 5.5
WIDEST_BLUR_OF_HUB = 0.008
DARKEST_PAINT = 45
CLIPPED_TO_FLAG = 0.5
CLIPPED_TO_REFUSE = 0.85
SMALLEST_DEFECT_PX = 24
"""As the network sees it, after a small hub has been enlarged."""
SMALLEST_DEFECT_IN_BLURS = 5

PARTIAL_FLAGS = frozenset({ViewFlag.CUT_OFF, ViewFlag.OVEREXPOSED})
"""With these alone, the rest of the hub is still inspected."""

CLEARING_MARGIN = 1.12
"""A raised flag clears only once the view is this much better than the limit."""
CLEARING_S = 0.3
MEASURE_EVERY_S = 0.19
"""Five times a second, whatever the frames' jitter."""


def judge_hub(
    bounds: Box,
    hub: HubMask | None,
    quality: Quality | None,
    thermal: bool,
    raised: Collection[ViewFlag] = (),
) -> View:
    """The view of one picture. `raised` are the flags that stand already."""
    if thermal:
        return View((ViewFlag.THERMAL,), None)
    if hub is None or quality is None:
        return View((ViewFlag.NO_HUB,), None)
    box = hub.box
    gap_px = min(box.x, box.y, bounds.right - box.right, bounds.bottom - box.bottom)
    over_limit = {
        ViewFlag.CUT_OFF: (2 + 0.005 * box.long_side) / max(gap_px, 1),
        ViewFlag.TOO_SMALL: SMALLEST_HUB_PX / box.long_side,
        ViewFlag.BLURRED: quality.blur_px / max(WIDEST_BLUR_PX, WIDEST_BLUR_OF_HUB * box.long_side),
        ViewFlag.OVEREXPOSED: quality.clipped_share / CLIPPED_TO_FLAG,
        ViewFlag.UNDEREXPOSED: DARKEST_PAINT / max(*quality.paint_bgr, 1),
    }
    flags = tuple(
        flag for flag, ratio in over_limit.items() if ratio * (CLEARING_MARGIN if flag in raised else 1) > 1
    )
    if not PARTIAL_FLAGS.issuperset(flags) or quality.clipped_share > CLIPPED_TO_REFUSE:
        return View(flags, None)
    sharp_px = SMALLEST_DEFECT_PX / level_scales(box.long_side)[0]
    return View(
        flags, float(round(max(sharp_px, SMALLEST_DEFECT_IN_BLURS * quality.blur_px))), quality.blur_px
    )


def judge_photo(frame: Frame, hubs: Sequence[HubMask]) -> list[View]:
    """The view of each hub, or one that says why there is none."""
    bounds, thermal = frame.picture.box, _is_thermal(frame)
    views = [judge_hub(bounds, hub, measure_quality(frame.picture, hub), thermal) for hub in hubs]
    return views or [judge_hub(bounds, None, None, thermal)]


def _is_thermal(frame: Frame) -> bool:
    return (frame.pose is not None and frame.pose.lens == "thermal") or is_thermal(frame.picture)


class ViewJudge:
    """Judges every frame of a video, reading pixels only now and then. A flag is raised at once, and
    cleared only when the view has been better for a while."""

    def __init__(self) -> None:
        self.restart()

    def restart(self) -> None:
        """After a cut: the next frame is judged on its own."""
        self.measured = False
        """Whether the last frame's own pixels were read."""
        self.good_since_s = -math.inf
        """When the hub last could not be inspected."""
        self._quality: Quality | None = None
        self._thermal = False
        self._measured_s = -math.inf
        self._track_id: int | None = None
        self._flagged_s: dict[ViewFlag, float] = {}

    def judge(self, frame: Frame, hub: HubMask | None, time_s: float) -> View:
        is_new = hub is not None and (self._quality is None or hub.track_id != self._track_id)
        self.measured = is_new or time_s - self._measured_s >= MEASURE_EVERY_S
        if self.measured:
            self._measured_s, self._thermal = time_s, _is_thermal(frame)
            self._quality = measure_quality(frame.picture, hub) if hub else None
            self._track_id = hub.track_id if hub else None
        standing = [flag for flag, when_s in self._flagged_s.items() if time_s - when_s < CLEARING_S]
        view = judge_hub(frame.picture.box, hub, self._quality, self._thermal, standing)
        self._flagged_s |= {flag: time_s for flag in view.flags if flag is not ViewFlag.NO_HUB}
        if hub and (lingering := [flag for flag in standing if flag not in view.flags]):
            is_partial = PARTIAL_FLAGS.issuperset(lingering)
            flags = tuple(flag for flag in ViewFlag if flag in (*view.flags, *lingering))
            view = replace(view, flags=flags).inspected_if(is_partial)
        if view.smallest_defect_px is None:
            self.good_since_s = time_s
        return view
