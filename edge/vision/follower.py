"""Follow one hub through video: the last mask places the next window."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from edge.imaging.change import change_since
from edge.imaging.picture import Picture
from edge.vision.carry import Carrier
from edge.vision.mask import HubMask
from edge.vision.pan import PanMeter
from edge.vision.patches import Patch
from edge.vision.segmenter import SAME_HUB_OVERLAP, Segmenter

KEEP_SCORE = 0.8
"""Lower than the score needed to start on a hub, so that the mask doesn't flicker."""
CLOSE_UP_PER_PICTURE = 0.4
"""Of its area. A hub that the frame cuts off is a close-up if its box is larger, and otherwise a sliver."""
CLOSE_UP_SCORE = 0.92
SLIVER_SCORE = 0.97
"""Strictest, since a band round a blade looks just the same at the frame's edge."""
RIVALS_EVERY_S = 0.99
SEARCH_EVERY_S = 0.22
"""With no hub in view. The fine and the coarse search take turns, each at this interval."""
MAX_VIDEO_CANDIDATES = 2
WAIT_S = 0.28
"""For this long, a lost hub is waited for where it was, and a smaller one elsewhere is not taken for it."""
MUCH_LARGER = 2.0
COARSELY_SEEN_PER_PICTURE = 0.2
"""A hub of this share of the picture shows in the coarse search, which costs a quarter of the fine one."""
STILL_SEARCH_EVERY_S = 1.0
SAMPLE_SIZE = 160, 90
"""The smallest hub takes two of these cells."""
SAME_LEVELS = 6


class _Search:
    """Runs when it is due, but seldom on a picture that is as it was when a search of it led to nothing."""

    def __init__(self, search: Callable[[Picture], list[Patch]]) -> None:
        self._search = search
        self.due_s = self.still_due_s = -math.inf
        self._sample = np.zeros(SAMPLE_SIZE[::-1], np.uint8)

    def candidates(self, picture: Picture, time_s: float, wait_s: float) -> list[Patch]:
        if time_s < self.due_s:
            return []
        self.due_s, sample = time_s + wait_s, picture.grey(picture.box, SAMPLE_SIZE)
        if time_s < self.still_due_s and change_since(self._sample, sample).max() <= SAME_LEVELS:
            return []
        self._sample, self.still_due_s = sample, time_s + STILL_SEARCH_EVERY_S
        return self._search(picture)


class Follower:
    """Starts on the largest hub and stays on it. Only a hub twice its size takes over."""

    def __init__(self, segmenter: Segmenter) -> None:
        self._segmenter = segmenter
        self._track_id = 0
        self.restart()

    def restart(self) -> None:
        """Forget the hub, after a cut or a gap in the video."""
        self._last: HubMask | None = None
        self._carrier: Carrier | None = None
        self._lost_s: float | None = None
        self._pan = PanMeter()
        self._fine, self._coarse = _Search(self._segmenter.search), _Search(self._segmenter.search_coarse)
        self._rivals_due_s = -math.inf

    def step(self, picture: Picture, time_s: float, refused_track: int | None = None) -> HubMask | None:
        """`time_s` is on any clock that runs at the video's pace.

        `refused_track` is no hub. It is still followed, or it would be found afresh, but any other wins.
        """
        is_refused = refused_track == self._track_id
        if self._carrier and not is_refused and (hub := self._carrier.mask_in(picture, time_s)):
            self._last = hub
            return replace(hub, track_id=self._track_id)
        self._carrier = None
        if self._last and is_refused:
            last = self._last.box
            self._last = next(
                (hub for hub in self._search(picture, time_s) if not hub.box.overlap(last)), self._last
            )
            self._track_id += self._last.box != last
        if self._lost_s is not None and time_s - self._lost_s > WAIT_S:
            self._last = None
            self._pan.forget()
        hub = self._follow(picture, self._last, time_s) if self._last and self._segmenter.follows else None
        hub = hub or self._find(picture, time_s)
        if hub is None:
            self._lost_s = time_s if self._lost_s is None else self._lost_s
            return None
        if not (self._last and hub.box.overlap(self._last.box)):
            self._track_id += 1
            self._rivals_due_s = time_s + RIVALS_EVERY_S / 2
        elif self._segmenter.follows and not hub.is_cut_off(picture.box):
            self._carrier = Carrier(picture, hub, time_s)
        self._last, self._lost_s = hub, None
        return replace(hub, track_id=self._track_id)

    def _follow(self, picture: Picture, last: HubMask, time_s: float) -> HubMask | None:
        hub = self._track(picture, last)
        if hub is None:
            return None
        if time_s < self._rivals_due_s:
            return hub
        # This may be a distant hub, taken while the near one was out of view.
        self._rivals_due_s = time_s + RIVALS_EVERY_S
        least_px = MUCH_LARGER * hub.box.long_side
        if least_px > picture.box.long_side:
            return hub
        is_plain = least_px > COARSELY_SEEN_PER_PICTURE * picture.box.long_side
        search = self._segmenter.search_coarse if is_plain else self._segmenter.search
        larger = [patch for patch in search(picture) if patch.box.long_side > least_px]
        rivals = self._segmenter.confirm(picture, larger, most=1)
        return next((rival for rival in rivals if rival.box.long_side > least_px), hub)

    def _track(self, picture: Picture, last: HubMask) -> HubMask | None:
        least_score = self._least_score(last, picture)
        if self._segmenter.tracks and last.is_cut_off(picture.box):
            # In a close-up the network leans on the last mask, so that must move with the scene.
            x, y = self._pan.shift_px(picture)
            last = self._last = replace(last, box=last.box._replace(x=last.box.x + x, y=last.box.y + y))
        else:
            self._pan.forget()
        hub = self._segmenter.track(picture, last)
        return hub if hub and hub.score >= least_score else None

    def _least_score(self, hub: HubMask, picture: Picture) -> float:
        if not (self._segmenter.tracks and hub.is_cut_off(picture.box)):
            return KEEP_SCORE
        return CLOSE_UP_SCORE if hub.box.area >= CLOSE_UP_PER_PICTURE * picture.box.area else SLIVER_SCORE

    def _find(self, picture: Picture, time_s: float) -> HubMask | None:
        hubs = self._search(picture, time_s) if self._segmenter.follows else self._segmenter.hubs(picture)
        if self._last:
            last = self._last.box
            same = [hub for hub in hubs if hub.box.overlap(last) > SAME_HUB_OVERLAP]
            # After a jerk of the gimbal the hub is somewhere else, at the size it had.
            hubs = same or [hub for hub in hubs if hub.box.long_side > 0.8 * last.long_side]
        return hubs[0] if hubs else None

    def _search(self, picture: Picture, time_s: float) -> list[HubMask]:
        is_fine_due = time_s >= self._fine.due_s
        candidates = self._fine.candidates(picture, time_s, SEARCH_EVERY_S)
        candidates += self._coarse.candidates(picture, time_s, SEARCH_EVERY_S / (2 if is_fine_due else 1))
        hubs = self._segmenter.confirm(picture, candidates, MAX_VIDEO_CANDIDATES)
        if hubs:
            self._fine.still_due_s = self._coarse.still_due_s = -math.inf
        hubs = hubs if self._last else self._segmenter.vetted(picture, hubs)
        return [hub for hub in hubs if hub.score >= self._least_score(hub, picture)]
