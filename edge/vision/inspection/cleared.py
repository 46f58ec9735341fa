"""The places of a large hub that video has scanned often enough to have raised whatever is there.

A place stays cleared only while it looks as it did, shows no more finely, and has no mark in doubt.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from edge.imaging.box import Box
from edge.imaging.change import change_since
from edge.imaging.picture import Picture, Pixels
from edge.vision.inspection.area import InspectedArea
from edge.vision.inspection.motion import Motion, carried, growth_of
from edge.vision.inspection.scanner import CELL_PX

SIGHTINGS_TO_CONFIRM = 3
KEPT_S = 6.0
MUCH_FINER = 1.25
SAME_LEVELS = 5
SAME_OF_CONTRAST = 0.5
"""A thin line is half as dark in the two cells that it straddles as in one."""
MARGIN_CELLS = 2
"""So much round a place is scanned with it, or the mask's jitter would leave new slivers at each look."""
_NEIGHBOURS = np.ones((3, 3), np.uint8)


@dataclass
class _Scan:
    cells: Pixels
    """Two channels: the grey picture, and 1 where it was scanned."""
    to_source: Motion
    time_s: float
    blur_px: float
    smallest_defect_px: float
    """Both as they would be in the latest frame."""


class Cleared:
    def __init__(self) -> None:
        self.scans: list[_Scan] = []
        self._time_s = self._blur_px = 0.0
        self._smallest_defect_px: float | None = None

    @property
    def coarsest_px(self) -> float:
        """A look that leans on these scans can vouch for no smaller defect."""
        return max((scan.smallest_defect_px for scan in self.scans), default=0.0)

    def start_look(
        self, motion: Motion, time_s: float, blur_px: float, smallest_defect_px: float | None
    ) -> None:
        """`motion` is since the last look. A flagged view has no smallest defect, and clears nothing."""
        growth = growth_of(motion)
        for scan in self.scans:
            scan.to_source = motion @ scan.to_source
            scan.blur_px *= growth
            scan.smallest_defect_px *= growth
        self.scans = [
            scan
            for scan in self.scans
            if time_s - scan.time_s < KEPT_S and scan.blur_px < MUCH_FINER * blur_px
        ]
        self._time_s, self._blur_px, self._smallest_defect_px = time_s, blur_px, smallest_defect_px

    def doubt(self, boxes: Sequence[Box]) -> None:
        """These places of the latest frame start again."""
        for scan in self.scans if boxes else ():
            to_cells, bounds = np.linalg.inv(scan.to_source), Box(0, 0, *scan.cells.shape[1::-1])
            for box in boxes:
                scan.cells[carried(box, to_cells).intersect(bounds).slices][..., 1] = 0

    def take_rest(self, picture: Picture, area: InspectedArea) -> InspectedArea:
        """The part of `area` that this look must scan."""
        columns, rows = (side // CELL_PX + 2 * MARGIN_CELLS + 1 for side in area.box[2:])
        window = Box.around(area.box.centre, columns * CELL_PX, rows * CELL_PX)
        picture.cut(window, bgr := np.empty((rows, columns, 3), np.uint8))
        grey = cv2.cvtColor(bgr, cv2.COLOR_BGR2GRAY)
        x, y = (start + CELL_PX / 2 for start in window[:2])
        to_source = np.array([[CELL_PX, 0, x], [0, CELL_PX, y], [0, 0, 1]])
        times = self._times_scanned(grey, to_source)
        wanted = area.cells(window, (columns, rows)) & (times < SIGHTINGS_TO_CONFIRM)
        rest = cv2.dilate(wanted.view(np.uint8), _NEIGHBOURS, iterations=MARGIN_CELLS)
        if self._smallest_defect_px and rest.any():
            cells = cv2.merge([grey, rest])
            self.scans.append(_Scan(cells, to_source, self._time_s, self._blur_px, self._smallest_defect_px))
        return InspectedArea(window, rest)

    def _times_scanned(self, grey: Pixels, to_source: Motion) -> Pixels:
        """For each cell, in how many scans it looked as it does now."""
        times, to_cells = np.zeros_like(grey), np.linalg.inv(to_source)
        for scan in self.scans:
            motion = (to_cells @ scan.to_source)[:2]
            earlier, scanned = cv2.split(
                cv2.warpAffine(scan.cells, motion, grey.shape[::-1], None, cv2.INTER_NEAREST)
            )
            contrast = cv2.morphologyEx(earlier, cv2.MORPH_GRADIENT, _NEIGHBOURS)
            allowed = cv2.convertScaleAbs(contrast, None, SAME_OF_CONTRAST, SAME_LEVELS)
            times += (scanned > 0) & (change_since(earlier, grey) <= allowed)
        return times
