"""View flags: whether a hub can be inspected as it shows, and if not, what the pilot must change."""

from collections.abc import Collection

from edge.imaging.box import Box
from edge.imaging.picture import Picture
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
SETTLING_FRAMES = 8
MEASURE_EVERY_FRAMES = 6
THERMAL_EVERY_FRAMES = 12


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
    return View(flags, float(round(max(sharp_px, SMALLEST_DEFECT_IN_BLURS * quality.blur_px))))


class ViewJudge:
    """Judges every frame of a video. Pixels are read only now and then, and flags do not flicker."""

    def __init__(self) -> None:
        self.restart()

    def restart(self) -> None:
        """After a cut: the next frame is judged on its own."""
        self._view: View | None = None
        self._quality: Quality | None = None
        self._thermal = False
        self._frames = 0
        self._disagreeing_frames = 0

    def judge(self, picture: Picture, mask: HubMask | None) -> View:
        if self._frames % THERMAL_EVERY_FRAMES == 0:
            self._thermal = is_thermal(picture)
        if mask is None:
            self._quality = None
        elif self._quality is None or self._frames % MEASURE_EVERY_FRAMES == MEASURE_EVERY_FRAMES // 2:
            self._quality = measure_quality(picture, mask)
        self._frames += 1

        now = judge_hub(
            picture.box, mask, self._quality, self._thermal, self._view.flags if self._view else ()
        )
        self._disagreeing_frames += 1
        if self._view is None or now.flags == self._view.flags or self._disagreeing_frames >= SETTLING_FRAMES:
            self._view, self._disagreeing_frames = now, 0
        return self._view
