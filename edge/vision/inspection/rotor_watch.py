"""Looks at the whole centre of one followed rotor, whenever the view of it has changed much."""

from __future__ import annotations

import numpy as np

from edge.imaging.box import Box
from edge.vision.finding import Finding, FindingKind
from edge.vision.inspection.detector import WITHIN_BREAK, Detector
from edge.vision.inspection.looking import HubInView
from edge.vision.inspection.motion import carried
from edge.vision.inspection.rotor import RotorLook
from edge.vision.inspection.scanner import Mark
from edge.vision.inspection.tracks import Tracker

OTHER_CHANGE = 1.5, 6
"""(seconds, cells). After so long, anything counts that a drift of so many of 48 cells can't explain."""


class RotorWatch:
    def __init__(self, detector: Detector) -> None:
        self._detector, self.breaks = detector, Tracker(detector)
        self._last: tuple[HubInView, float] | None = None
        self._damage: list[Mark] = []
        """What the last look would have raised in a photo."""
        self.is_hub: bool | None = None
        """None until it has been looked at. Once a hub, it stays one, however close the camera comes."""

    def look(
        self, seen: HubInView, time_s: float, confirming: bool
    ) -> tuple[RotorLook | None, list[Finding]]:
        """The look, if one was due, and the breaks that it confirms. `confirming`: a fine mark waits."""
        if not (self._has_changed(seen, time_s) or (self._damage and (confirming or self.breaks.undecided))):
            return None, []
        if not (rotor := self._detector.rotor(seen.frame.picture, seen.hub)):
            return None, []
        if self._last and seen.is_searched > self._last[0].is_searched and not self.breaks.undecided:
            # So that the inspector need not judge it by a poor picture.
            self.breaks = Tracker(self._detector)
        self._last, self.is_hub = (seen, time_s), self.is_hub or rotor.is_hub
        marks = rotor.marks if self.is_hub else []
        self._damage = list(filter(self._detector.is_convincing, marks))
        breaks = [mark for mark in self._detector.merged(marks) if mark.kind is FindingKind.BROKEN_SHELL]
        return rotor, self.breaks.see(seen, seen.look(conclusive=False), breaks)

    def outside_breaks(self, marks: list[Mark], hub: Box) -> list[Mark]:
        """Between its looks, the fine one would take a break's edge or inside for a defect of its own."""
        then = self._last[0].hub.box if self._last else hub
        growth = hub.long_side / then.long_side
        (x, y), (now_x, now_y) = then.centre, hub.centre
        motion = np.array([[growth, 0, now_x - growth * x], [0, growth, now_y - growth * y], [0, 0, 1]])
        breaks = [carried(mark.box, motion) for mark in self._damage if mark.kind is FindingKind.BROKEN_SHELL]
        fine = (mark for mark in marks if mark.kind is not FindingKind.BROKEN_SHELL)
        return [mark for mark in fine if all(box.overlap(mark.box) <= WITHIN_BREAK for box in breaks)]

    def _has_changed(self, seen: HubInView, time_s: float) -> bool:
        if not self._last:
            return True
        (earlier, earlier_s), (wait_s, drift_cells) = self._last, OTHER_CHANGE
        return seen.is_far_from(earlier) or (
            time_s - earlier_s >= wait_s and not seen.quality.shows_the_same(earlier.quality, drift_cells)
        )
