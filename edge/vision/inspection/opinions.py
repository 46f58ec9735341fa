"""The second look's opinions, kept from frame to frame: in video, a plain case is judged only once."""

from __future__ import annotations

from edge.imaging.box import Box
from edge.imaging.picture import Picture
from edge.vision.inspection.checker import Opinion
from edge.vision.inspection.motion import Snapshot, carried
from edge.vision.mask import HubMask

SAME_MARK_IOU = 0.4


class Opinions:
    def __init__(self) -> None:
        self._kept: list[tuple[Box, Opinion]] = []
        self._snapshot: Snapshot | None = None

    def carry_to(self, picture: Picture, hub: HubMask) -> None:
        earlier, self._snapshot = self._snapshot, Snapshot.of(picture, hub)
        if earlier and self._kept:
            motion = earlier.motion_to(self._snapshot)
            self._kept = [(carried(box, motion), opinion) for box, opinion in self._kept]

    def of(self, box: Box) -> Opinion | None:
        place, opinion = max(self._kept, key=lambda kept: kept[0].iou(box), default=(box, None))
        return opinion if place.iou(box) > SAME_MARK_IOU else None

    def keep(self, box: Box, opinion: Opinion) -> None:
        self._kept = [kept for kept in self._kept if kept[0].iou(box) <= SAME_MARK_IOU] + [(box, opinion)]
