"""Lays one picture of a mark over another, and tells how alike they are."""

from __future__ import annotations

from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from edge.imaging.box import Box
from edge.imaging.picture import Pixels
from edge.logbook.matching.projection import Floats

BOX_PX = 24
CORE_PX = 36
"""The box and a rim round it are compared."""
SEARCH_PX = 10
MOST_SQUARING = 2.5
MOST_STRETCH = 1.6
BLANK = 0.02
_ECC_STOP = cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 15, 3e-3

Patch = NDArray[np.float32]


class Crop(NamedTuple):
    """A sighting's evidence or a whole picture, perhaps reduced."""

    pixels: Pixels
    region: tuple[float, float, float, float]
    """Where it lies in the source picture."""

    @property
    def scale(self) -> float:
        return float(self.pixels.shape[1] / self.region[2])

    def patch(self, centre: tuple[float, float] | Floats, steps: Floats, side: int) -> Patch:
        """The log of the light. `steps` takes a step in the patch to one in the source picture."""
        pixels, steps = self.pixels, steps * self.scale
        corner = (np.array(centre) - self.region[:2]) * self.scale - 0.5 - steps @ np.full(2, (side - 1) / 2)
        warp = np.column_stack([steps, corner])
        while np.abs(warp[:, :2]).max() > 2.5 and min(pixels.shape[:2]) > 2:
            pixels, warp = np.asarray(cv2.pyrDown(pixels), np.uint8), warp / 2
        # Cut at twice the size, so that a hairline crack is not stepped over.
        warp = warp @ np.array([[0.5, 0, -0.25], [0, 0.5, -0.25], [0, 0, 1]])
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        doubled = cv2.warpAffine(pixels, warp, (2 * side,) * 2, flags=flags, borderMode=cv2.BORDER_REPLICATE)
        return np.log(cv2.resize(doubled, (side, side), interpolation=cv2.INTER_AREA).astype(np.float32) + 8)


class Likeness(NamedTuple):
    correlation: float
    shift: float
    """How far the boxes' middles lie apart once the marks are aligned, in lengths of the box."""


def squaring(box: Box) -> Floats:
    """The steps that make a box nearly square, so that a thin mark fills its patch."""
    return np.diag([max(2, side, box.long_side / MOST_SQUARING) / BOX_PX for side in box[2:]])


def texture(patch: Patch) -> Patch:
    """With the light taken out."""
    grey = cv2.cvtColor(patch, cv2.COLOR_BGR2GRAY)
    detail = cv2.GaussianBlur(grey, (0, 0), 0.7) - cv2.GaussianBlur(grey, (0, 0), 2.5)
    # Or one strong edge, such as the hub's outline, would outweigh the defect.
    power = cv2.GaussianBlur(detail**2, (0, 0), 4)
    return np.asarray(detail / np.sqrt(power + BLANK**2), np.float32)


def edges(patch: Patch) -> Patch:
    """Their direction, whichever side is darker: an outline may stand against sky or field."""
    grey = cv2.GaussianBlur(cv2.cvtColor(patch, cv2.COLOR_BGR2GRAY), (0, 0), 0.7)
    across, down = (cv2.Sobel(grey, -1, *order, scale=1 / 8) for order in ((1, 0), (0, 1)))
    power = across**2 + down**2
    strength = np.sqrt((power + 1e-9) * (cv2.GaussianBlur(power, (0, 0), 3) + 0.008**2))
    doubled = np.dstack([across**2 - down**2, 2 * across * down]) / strength[..., None]
    return np.dstack([cv2.GaussianBlur(doubled, (0, 0), 1), 0.7 * texture(patch)]).astype(np.float32)


def aligned(template: Patch, image: Patch) -> tuple[float, Patch]:
    """The correlation, and the warp that takes the template's pixels to the image's."""
    _, best, _, (x, y) = cv2.minMaxLoc(cv2.matchTemplate(image, template, cv2.TM_CCOEFF_NORMED))
    start = np.array([[1, 0, x], [0, 1, y]], np.float32)
    try:
        everywhere = np.ones(image.shape, np.uint8)
        found, warp = cv2.findTransformECC(
            template, image, start.copy(), cv2.MOTION_AFFINE, _ECC_STOP, everywhere, 1
        )
    except cv2.error:  # It did not converge.
        return best, start
    longest, shortest = np.linalg.svd(warp[:, :2], compute_uv=False)
    is_sane = found > best and longest <= MOST_STRETCH and shortest >= 1 / MOST_STRETCH
    return (found, np.asarray(warp, np.float32)) if is_sane else (best, start)


def likeness(one: Patch, other: Patch) -> Likeness | None:
    """Of two patches of CORE_PX and the search round it. None where either is blank."""
    own, image = texture(one), texture(other)
    core = own[SEARCH_PX:-SEARCH_PX, SEARCH_PX:-SEARCH_PX]
    if min(core.std(), image.std()) < BLANK:
        return None
    correlation, warp = aligned(core, image)
    shift_px = np.linalg.norm(warp @ ((CORE_PX - 1) / 2, (CORE_PX - 1) / 2, 1) - (len(image) - 1) / 2)
    return Likeness(round(correlation, 3), round(float(shift_px) / BOX_PX, 3))
