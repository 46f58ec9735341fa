"""The baseline: a plain ridge-and-colour filter that answers as the defect network does."""

import cv2
import numpy as np

from edge.runtime.runner import Logits
from edge.vision.inspection.scanner import CELL_PX, PAINT_LEVEL

TILE_PX = 256
STEEPNESS = 6


def _disc(side: int) -> cv2.typing.MatLike:
    return cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (side, side))


class RidgeAndColourFilter:
    """Thin dark lines are cracks, red-brown is rust, grey patches are lost paint, dark ones are stains."""

    def __init__(self) -> None:
        self.picture = np.zeros((TILE_PX, TILE_PX, 3), np.uint8)

    def infer(self) -> Logits:
        grey = cv2.cvtColor(self.picture, cv2.COLOR_BGR2GRAY)
        blue, _, red = cv2.split(self.picture)
        without_lines = cv2.morphologyEx(grey, cv2.MORPH_CLOSE, _disc(5))
        paint = cv2.medianBlur(grey, 41)
        ridge = _cells(cv2.subtract(without_lines, grey))
        darkness = _cells(cv2.subtract(paint, without_lines)) / PAINT_LEVEL
        redness = _cells(cv2.subtract(red, blue))
        # Seams, bolt rings and gaps are nearly black or set in deep shade; defects rarely are.
        on_paint = (_cells(paint) > 0.5 * PAINT_LEVEL) & (
            _cells(cv2.erode(grey, _disc(9))) > 0.25 * PAINT_LEVEL
        )
        strengths = np.stack(
            [
                np.ones_like(ridge),
                on_paint * ridge / 14,
                redness / 26,
                on_paint * np.minimum(darkness, 0.2) / 0.07,
                on_paint * darkness / 0.1,
            ]
        )
        return (STEEPNESS * strengths).astype(np.float32)


def _cells(plane: cv2.typing.MatLike) -> Logits:
    shrunk = cv2.resize(plane, None, fx=1 / CELL_PX, fy=1 / CELL_PX, interpolation=cv2.INTER_AREA)
    return shrunk.astype(np.float32)
