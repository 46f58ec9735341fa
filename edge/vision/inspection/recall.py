"""What earlier looks at one hub have settled, so that video need not judge and scan it all again."""

from __future__ import annotations

import math
from collections.abc import Callable

import numpy as np

from edge.imaging.box import Box
from edge.vision.inspection.checker import Opinion
from edge.vision.inspection.cleared import Cleared
from edge.vision.inspection.motion import Snapshot, carried
from edge.vision.inspection.scanner import Mark

SAME_MARK_IOU = 0.4
BOLTS_CLEARED_S = 0.55
"""Their search costs as much as four tiles, so while it finds nothing it skips two looks in three."""


class Recall:
    def __init__(self) -> None:
        self.cleared = Cleared()
        self._opinions: dict[Box, Opinion] = {}
        self._snapshot: Snapshot | None = None
        self._time_s = self._bolts_due_s = -math.inf

    def carry_to(
        self, snapshot: Snapshot, time_s: float, blur_px: float, smallest_defect_px: float | None
    ) -> None:
        earlier, self._snapshot, self._time_s = self._snapshot, snapshot, time_s
        motion = (
            earlier.motion_to(snapshot) if earlier and (self._opinions or self.cleared.scans) else np.eye(3)
        )
        self._opinions = {carried(box, motion): opinion for box, opinion in self._opinions.items()}
        self.cleared.start_look(motion, time_s, blur_px, smallest_defect_px)

    def missing_bolts(self, search: Callable[[], list[Mark]]) -> list[Mark]:
        if self._time_s < self._bolts_due_s:
            return []
        if not (marks := search()):
            self._bolts_due_s = self._time_s + BOLTS_CLEARED_S
        return marks

    def opinion_of(self, box: Box) -> Opinion | None:
        place = max(self._opinions, key=box.iou, default=None)
        return self._opinions[place] if place and place.iou(box) > SAME_MARK_IOU else None

    def keep(self, opinions: dict[Box, Opinion]) -> None:
        self._opinions = opinions | {
            place: opinion
            for place, opinion in self._opinions.items()
            if all(place.iou(box) <= SAME_MARK_IOU for box in opinions)
        }
