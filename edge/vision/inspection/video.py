"""Inspects a video off the mask's path, and says which looks are conclusive.

Looks in quick succession, a burst, confirm one another's marks. Where there are too few for that, in slow
video, a short shot or on a busy computer, each counts as a photo.
"""

from __future__ import annotations

import math
import threading
from dataclasses import dataclass, replace

import msgspec

from edge.vision.finding import Finding
from edge.vision.inspection.cleared import MUCH_FINER, SIGHTINGS_TO_CONFIRM
from edge.vision.inspection.detector import Detector
from edge.vision.inspection.looking import HubInView, LookResult
from edge.vision.inspection.recall import Recall
from edge.vision.inspection.rotor_watch import RotorWatch
from edge.vision.inspection.tracks import Tracker

BURST_GAP_S = 0.6
STEADY_S = 0.35
"""A view must have been good for this long to vouch for a hub, so that a flicker can't."""
LOOK_AGAIN = ((0.55, 4), (0.95, 1))
"""(seconds, cells). After a conclusive look, so long a wait if the view drifts by so few of 48 cells."""
MOST_WAITING = 3


@dataclass(frozen=True, eq=False)
class _Offer:
    seen: HubInView
    time_s: float
    good_since_s: float

    @property
    def is_steady(self) -> bool:
        return self.time_s - self.good_since_s >= STEADY_S


class VideoInspector:
    """One thread may call `offer` while another is in `work`."""

    def __init__(self, detector: Detector) -> None:
        self._detector = detector
        self._start_on(None)
        self.refused_track: int | None = None
        """What is followed as this track is no hub."""
        self._waiting: dict[int, _Offer] = {}
        """One frame for each hub, by its track, so that no hub goes unseen behind the next."""
        self._lock = threading.Lock()
        self._last: _Offer | None = None
        self._last_look: LookResult | None = None
        self._burst_looks = 0
        self._burst_until_s = -math.inf

    def _start_on(self, track_id: int | None) -> None:
        self._track_id, self._tracker = track_id, Tracker(self._detector)
        self._watch, self._recall = RotorWatch(self._detector), Recall()
        self._recalled_from: HubInView | None = None

    def offer(self, seen: HubInView, time_s: float, good_since_s: float) -> None:
        """Reads no pixels: the frame is held, and must stay unchanged."""
        with self._lock:
            waiting, track_id = self._waiting, seen.hub.track_id
            if track_id not in waiting or _is_no_worse(seen, waiting[track_id].seen):
                waiting[track_id] = _Offer(seen, time_s, good_since_s)
            if len(waiting) > MOST_WAITING:
                del waiting[
                    min(
                        waiting,
                        key=lambda track: (waiting[track].seen.is_searched, waiting[track].seen.detail),
                    )
                ]

    def work(self, now_s: float = math.inf) -> list[LookResult]:
        """Inspect what was offered since the last call. Leave out `now_s` once the video has ended."""
        with self._lock:
            offers, self._waiting = self._waiting.values(), {}
        finished = [look for offer in offers for look in self._inspect(offer)]
        if now_s > self._burst_until_s:
            finished += self.end_burst()
        return finished

    def end_burst(self) -> list[LookResult]:
        """Raise what still waits for another look. That repeats the last look, if it adds to it."""
        looks, self._burst_looks = self._burst_looks, 0
        finished = _with_own_looks(self._watch.breaks.settle(1))
        if not (looks and self._last and self._last_look):
            return finished
        findings = self._tracker.settle(looks if looks < SIGHTINGS_TO_CONFIRM else 1)
        look, conclusive = self._last_look.look, self._last.is_steady
        if not findings and look.conclusive == conclusive:
            return finished
        look = msgspec.structs.replace(look, conclusive=conclusive)
        return [*finished, replace(self._last_look, look=look, findings=tuple(findings))]

    def _inspect(self, offer: _Offer) -> list[LookResult]:
        seen, last, finished = offer.seen, self._last, []
        is_in_burst, is_same_hub = offer.time_s <= self._burst_until_s, seen.hub.track_id == self._track_id
        if not (is_in_burst and is_same_hub):
            finished = self.end_burst()
        if not is_same_hub:
            self._start_on(seen.hub.track_id)
        rotor, breaks = self._watch.look(seen, offer.time_s, self._tracker.undecided)
        self.refused_track = self._track_id if self._watch.is_hub is False else None
        if seen.is_searched or self._watch.breaks.undecided:
            self._burst_until_s = offer.time_s + BURST_GAP_S
        if not seen.is_searched or self._watch.is_hub is False:
            return finished + _with_own_looks(breaks)
        if not rotor and is_in_burst and self._adds_nothing(offer):
            return finished
        # After a gap that is not the view's fault, it counts as a photo.
        stands_alone = bool(last and is_same_hub and not is_in_burst and offer.good_since_s <= last.time_s)
        if not self._recalled_from or seen.is_far_from(self._recalled_from):
            self._recall, self._recalled_from = Recall(), seen
        look = seen.look(conclusive=False)
        smallest_px = look.smallest_defect_px
        self._recall.carry_to(
            seen.snapshot, offer.time_s, seen.blur_px, smallest_px if seen.is_good else None
        )
        marks = self._watch.outside_breaks(seen.marks(self._detector, rotor, self._recall), seen.hub.box)
        findings = breaks + self._tracker.see(seen, look, marks)
        near_misses = [mark.box for mark in marks if self._detector.is_near_miss(mark)]
        self._recall.cleared.doubt(self._tracker.suspects + near_misses)
        self._burst_looks += 1
        if stands_alone:
            findings += self._watch.breaks.settle(1) + self._tracker.settle(1)
        is_enough = stands_alone or self._burst_looks >= SIGHTINGS_TO_CONFIRM
        is_decided = not (self._tracker.undecided or self._watch.breaks.undecided)
        look = msgspec.structs.replace(
            look,
            conclusive=is_enough and offer.is_steady and is_decided,
            smallest_defect_px=max(smallest_px, float(round(self._recall.cleared.coarsest_px))),
        )
        self._last, self._last_look = offer, seen.finished(look, findings)
        return [*finished, self._last_look]

    def _adds_nothing(self, offer: _Offer) -> bool:
        last, look = self._last, self._last_look
        if not (last and look and look.look.conclusive) or self._tracker.suspects:
            return False
        drift_cells = next((cells for wait_s, cells in LOOK_AGAIN if offer.time_s - last.time_s < wait_s), 0)
        return drift_cells > 0 and offer.seen.adds_nothing_to(last.seen, drift_cells)


def _is_no_worse(seen: HubInView, waiting: HubInView) -> bool:
    return (waiting.is_searched, waiting.detail) < (seen.is_searched, MUCH_FINER * seen.detail)


def _with_own_looks(findings: list[Finding]) -> list[LookResult]:
    return [LookResult(one.look, one.captured_s, one.pose, (one,)) for one in findings if one.look]
