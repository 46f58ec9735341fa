"""View flags: whether a hub can be inspected as it shows, and if not, what the pilot must change."""

import math
from collections.abc import Collection, Sequence

from edge.imaging.box import Box
from edge.imaging.frame import Frame
from edge.vision.finding import View, ViewFlag
from edge.vision.inspection.haze import Levels
from edge.vision.inspection.quality import THUMBNAIL, Quality, measure_quality
from edge.vision.inspection.scanner import level_scales
from edge.vision.inspection.thermal import is_thermal
from edge.vision.mask import HubMask

# These limits lie where findings start to be missed: benchmarks/views.py measures that.
SMALLEST_HUB_PX = 96
WIDEST_BLUR_PX = 5.2
WIDEST_BLUR_OF_HUB = 0.008
DARKEST_PAINT = 45
MOST_CLIPPED = 0.22
THICKEST_VEIL = 0.45
LEAST_CONTRAST = 100
MOST_NOISE_OF_PAINT = 0.024
MOST_BLOCKINESS = 0.55
COARSEST_QUANTISER = 33
QUANTISERS_A_DOUBLING = 6
SMALLEST_DEFECT_PX = 24
"""As the network sees it, after a small hub has been enlarged."""
SMALLEST_DEFECT_IN_BLURS = 5

STILL_SEARCHED = {
    ViewFlag.CUT_OFF: math.inf,
    ViewFlag.BLURRED: 1.3,
    ViewFlag.OVEREXPOSED: 3.9,
    ViewFlag.HAZY: 2.0,
    ViewFlag.NOISY: 2.5,
    ViewFlag.COMPRESSED: math.inf,
}
"""Up to so many times its limit a view is no proof that the hub is sound, but a plain defect still shows."""

WEAKENING = ViewFlag.BLURRED, ViewFlag.NOISY, ViewFlag.COMPRESSED
WEAKENED_FROM = 0.7
MOST_ALLOWANCE = 0.7
"""Marks score lower from that share of those limits on. By the limit, so many log odds make up for it."""

CLEARING_MARGIN = 1.12
"""A raised flag clears only once the view is this much better than the limit."""
CLEARING_S = 0.3
MEASURE_EVERY_S = 0.19
"""Five times a second, whatever the frames' jitter."""


def view_of_hub(
    bounds: Box,
    hub: HubMask | None,
    quality: Quality | None,
    unusable: tuple[ViewFlag, ...],
    raised: Collection[ViewFlag] = (),
) -> View:
    """The view of one picture. `unusable` are the whole picture's flags, and `raised` those that stand."""
    if unusable or hub is None or quality is None:
        return View(unusable or (ViewFlag.NO_HUB,), None)
    excess = {
        flag: ratio
        for flag, ratio in _over_limits(bounds, hub, quality).items()
        if ratio * (CLEARING_MARGIN if flag in raised else 1) > 1
    }
    if any(ratio > STILL_SEARCHED.get(flag, 0) for flag, ratio in excess.items()):
        return View(tuple(excess), None, quality)
    return _searched(tuple(excess), hub, quality)


def _over_limits(bounds: Box, hub: HubMask, quality: Quality) -> dict[ViewFlag, float]:
    box, grain, levels = hub.box, quality.grain, quality.levels
    gap_px = min(box.x, box.y, bounds.right - box.right, bounds.bottom - box.bottom)
    return {
        ViewFlag.CUT_OFF: (2 + 0.005 * box.long_side) / max(gap_px, 1),
        ViewFlag.TOO_SMALL: SMALLEST_HUB_PX / box.long_side,
        ViewFlag.BLURRED: quality.blur_px / max(WIDEST_BLUR_PX, WIDEST_BLUR_OF_HUB * box.long_side),
        ViewFlag.OVEREXPOSED: quality.clipped_share / MOST_CLIPPED,
        ViewFlag.UNDEREXPOSED: DARKEST_PAINT / quality.paint_level,
        ViewFlag.HAZY: min(
            levels.veil / THICKEST_VEIL, LEAST_CONTRAST / max(levels.brightest - levels.darkest, 1)
        ),
        ViewFlag.NOISY: grain.noise / quality.paint_level / MOST_NOISE_OF_PAINT,
        ViewFlag.COMPRESSED: max(
            grain.blockiness / MOST_BLOCKINESS,
            2 ** (((quality.quantiser or 0) - COARSEST_QUANTISER) / QUANTISERS_A_DOUBLING),
        ),
    }


def _searched(flags: tuple[ViewFlag, ...], hub: HubMask, quality: Quality) -> View:
    is_good = flags in ((), (ViewFlag.CUT_OFF,))
    return View(flags, smallest_defect_px(hub, quality) if is_good else None, quality, is_searched=True)


def score_allowance(bounds: Box, hub: HubMask, quality: Quality) -> float:
    ratios = _over_limits(bounds, hub, quality)
    weakness = (max(ratios[flag] for flag in WEAKENING) - WEAKENED_FROM) / (1 - WEAKENED_FROM)
    return MOST_ALLOWANCE * min(1.0, max(0.0, weakness))


def smallest_defect_px(hub: HubMask, quality: Quality) -> float:
    sharp_px = SMALLEST_DEFECT_PX / level_scales(hub.box.long_side)[0]
    return float(round(max(sharp_px, SMALLEST_DEFECT_IN_BLURS * quality.blur_px)))


def views_of_photo(frame: Frame, hubs: Sequence[HubMask]) -> list[View]:
    """The view of each hub, or one that says why there is none."""
    subjects: Sequence[HubMask | None] = hubs or [None]
    return [view_of_hub(frame.picture.box, hub, *_measure(frame, hub)) for hub in subjects]


def _measure(frame: Frame, hub: HubMask | None) -> tuple[Quality | None, tuple[ViewFlag, ...]]:
    """The hub's quality, and any flags that rule out the whole picture."""
    picture = frame.picture
    quality = measure_quality(frame, hub) if hub else None
    if frame.is_thermal:
        return quality, (ViewFlag.THERMAL,)
    if hub and quality:
        ratios = _over_limits(picture.box, hub, quality)
        if max(ratios[ViewFlag.HAZY], ratios[ViewFlag.COMPRESSED]) > 1:  # These drain the colours too.
            return quality, ()
    if is_thermal(picture, hub.box if hub else None):
        return quality, (ViewFlag.THERMAL,)
    if not hub and Levels.of(picture.bgr(picture.box, THUMBNAIL)).brightest < DARKEST_PAINT:
        return None, (ViewFlag.UNDEREXPOSED, ViewFlag.NO_HUB)  # Pointing the camera would not help.
    return quality, ()


class ViewMeter:
    """The view of every frame of a video, reading pixels only now and then. A flag is raised at once, and
    cleared only when the view has been better for a while."""

    def __init__(self) -> None:
        self.restart()

    def restart(self) -> None:
        """After a cut: the next frame stands on its own."""
        self.measured = False
        """Whether the last frame's own pixels were read."""
        self.good_since_s = -math.inf
        """When the hub last could not be inspected."""
        self._quality: Quality | None = None
        self._unusable: tuple[ViewFlag, ...] = ()
        self._measured_s = -math.inf
        self._track_id: int | None = None
        self._was_following: int | None = None
        """The last frame's track, or 0 if it had no hub."""
        self._flagged_s: dict[ViewFlag, float] = {}

    def step(self, frame: Frame, hub: HubMask | None, time_s: float) -> View:
        is_new = hub is not None and (self._quality is None or hub.track_id != self._track_id)
        self.measured = is_new or time_s - self._measured_s >= MEASURE_EVERY_S
        if self.measured:
            self._quality, self._unusable = _measure(frame, hub)
            self._measured_s, self._track_id = time_s, hub.track_id if hub else None
        if self._was_following is not None and (not hub or hub.track_id != self._was_following):
            self._flagged_s[ViewFlag.UNSTEADY] = time_s
        self._was_following = hub.track_id if hub else 0
        standing = [flag for flag, when_s in self._flagged_s.items() if time_s - when_s < CLEARING_S]
        view = view_of_hub(frame.picture.box, hub, self._quality, self._unusable, standing)
        self._flagged_s |= {flag: time_s for flag in view.flags if flag is not ViewFlag.NO_HUB}
        if hub and view.quality and view.is_searched and not set(standing) <= set(view.flags):
            view = _searched(
                tuple(flag for flag in ViewFlag if flag in (*view.flags, *standing)), hub, view.quality
            )
        if view.smallest_defect_px is None:
            self.good_since_s = time_s
        return view
