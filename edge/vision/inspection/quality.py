"""Measures how well a hub and its blades' roots show, from a small picture of them and a few patches."""

from __future__ import annotations

from dataclasses import dataclass

import cv2
import numpy as np

from edge.imaging.box import Box
from edge.imaging.change import change_since
from edge.imaging.frame import Frame
from edge.imaging.picture import Picture, Pixels, place
from edge.vision.inspection.blur import measure_blur_px
from edge.vision.inspection.grain import Grain, measure_grain
from edge.vision.inspection.haze import Levels
from edge.vision.mask import HubMask

THUMBNAIL = (48, 48)
SAMPLE = (144, 144)
"""Fine enough for a seam's shadow to stay dark."""
CLIPPED_LEVEL = 250
SAME_LOOK_OF_PAINT = 0.08
_CELL_AND_NEIGHBOURS = np.ones((3, 3), np.uint8)


@dataclass(frozen=True, eq=False)
class Quality:
    blur_px: float
    clipped_share: float
    paint_level: float
    """Of the lit paint's brightest colour."""
    levels: Levels
    """On the hub and just round it."""
    grain: Grain
    quantiser: float | None
    thumbnail: Pixels
    """In grey, and 0 off the hub and its roots."""

    def shows_the_same(self, earlier: Quality, drift_cells: int) -> bool:
        """Nothing has come into view or changed its look, or moved by more cells of the thumbnail."""
        change = change_since(earlier.thumbnail, self.thumbnail, drift_cells)
        return cv2.minMaxLoc(change, self.thumbnail)[1] <= SAME_LOOK_OF_PAINT * self.paint_level


def measure_quality(frame: Frame, hub: HubMask) -> Quality:
    picture, masks = frame.picture, [mask for mask in (hub, hub.roots) if mask]
    box = Box.enclosing([mask.box for mask in masks])
    box = box.grown(hub.box.long_side // 16).intersect(picture.box)
    sample = picture.bgr(box, SAMPLE)
    thumbnail = cv2.resize(sample, THUMBNAIL, interpolation=cv2.INTER_AREA)
    grey, inside = cv2.cvtColor(thumbnail, cv2.COLOR_BGR2GRAY), _cells_on(masks, box)
    return Quality(
        blur_px=measure_blur_px(picture, box, grey, cv2.dilate(inside, _CELL_AND_NEIGHBOURS)),
        clipped_share=np.count_nonzero(inside[grey >= CLIPPED_LEVEL]) / cv2.countNonZero(inside),
        paint_level=max(*lit_paint(thumbnail, inside), 1.0),
        levels=Levels.of(sample),
        grain=measure_grain(picture, hub.box),
        quantiser=frame.quantiser,
        thumbnail=grey & inside,
    )


def paint_of(picture: Picture, hub: HubMask) -> tuple[float, ...]:
    """The colour of the hub's lit paint."""
    return lit_paint(picture.bgr(hub.box, THUMBNAIL), _cells_on([hub], hub.box))


def lit_paint(bgr: Pixels, inside: Pixels) -> tuple[float, ...]:
    """The mean colour of the pixels within `inside` that are at least as bright as their average."""
    grey = cv2.cvtColor(bgr, cv2.COLOR_BGR2GRAY)
    bright = cv2.threshold(grey, cv2.mean(grey, inside)[0] - 1, 255, cv2.THRESH_BINARY)[1]
    return tuple(cv2.mean(bgr, bright & inside)[:3])


def _cells_on(masks: list[HubMask], box: Box) -> Pixels:
    """Which cells of a thumbnail of `box` the masks cover; all of them, if they are too thin for any."""
    cells = np.zeros(THUMBNAIL, np.uint8)
    for mask in masks:
        target = place(box, mask.box, THUMBNAIL)[1]
        if target.area:
            cells[target.slices] |= mask.pixels(target[2:])
    return cells if cv2.countNonZero(cells) else np.full_like(cells, 255)
