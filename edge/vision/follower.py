"""Follow one hub through video: the last mask places the next window."""

from __future__ import annotations

from dataclasses import replace

from edge.imaging.box import Box
from edge.imaging.picture import Picture
from edge.vision.mask import HubMask
from edge.vision.segmenter import SAME_HUB_OVERLAP, Segmenter

KEEP_SCORE = 0.8
"""Lower than the score needed to start on a hub, so that the mask doesn't flicker."""
SEARCH_EVERY_FRAMES = 15
MAX_VIDEO_CANDIDATES = 2
WAIT_FRAMES = 8
"""For this long, a lost hub is waited for where it was, and a smaller one elsewhere is not taken for it."""
MUCH_LARGER = 2.0
COARSELY_SEEN_PER_PICTURE = 0.2
"""A hub of this share of the picture shows in the coarse search, which costs a quarter of the fine one."""


class Follower:
    """Starts on the largest hub and stays on it. Only a hub twice its size takes over."""

    def __init__(self, segmenter: Segmenter) -> None:
        self._segmenter = segmenter
        self._track_id = 0
        self.restart()

    def restart(self) -> None:
        """Forget the hub, after a cut or a gap in the video."""
        self._last: Box | None = None
        self._frames_lost = 0
        self._frames_followed = 0

    def step(self, picture: Picture) -> HubMask | None:
        hub = self._follow(picture, self._last) if self._last and self._segmenter.follows else None
        hub = hub or self._find(picture)
        if hub is None:
            self._frames_lost += 1
            if self._frames_lost > WAIT_FRAMES:
                self._last = None
            return None
        if not (self._last and hub.box.overlap(self._last)):
            self._track_id += 1
        self._last, self._frames_lost = hub.box, 0
        return replace(hub, track_id=self._track_id)

    def _follow(self, picture: Picture, last: Box) -> HubMask | None:
        hub = self._segmenter.outline(picture, last)
        if hub is None or hub.score < KEEP_SCORE:
            return None
        self._frames_followed += 1
        if self._frames_followed % SEARCH_EVERY_FRAMES:
            return hub
        # This may be a distant hub, taken while the near one was out of view.
        least_px = MUCH_LARGER * hub.box.long_side
        if least_px > picture.box.long_side:
            return hub
        is_plain = least_px > COARSELY_SEEN_PER_PICTURE * picture.box.long_side
        search = self._segmenter.search_coarse if is_plain else self._segmenter.search
        larger = [patch for patch in search(picture) if patch.box.long_side > least_px]
        rivals = self._segmenter.confirm(picture, larger, most=1)
        return next((rival for rival in rivals if rival.box.long_side > least_px), hub)

    def _find(self, picture: Picture) -> HubMask | None:
        segmenter, last = self._segmenter, self._last
        if segmenter.follows:
            search = segmenter.search_coarse if self._frames_lost % 2 else segmenter.search
            hubs = segmenter.confirm(picture, search(picture), MAX_VIDEO_CANDIDATES)
        else:
            hubs = segmenter.hubs(picture)
        if last:
            same = [hub for hub in hubs if hub.box.overlap(last) > SAME_HUB_OVERLAP]
            # After a jerk of the gimbal the hub is somewhere else, at the size it had.
            hubs = same or [hub for hub in hubs if hub.box.long_side > 0.8 * last.long_side]
        return hubs[0] if hubs else None
