"""How alike two sightings look, once one's evidence has been warped onto the other's."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

BOX_PX = 24
CORE_PX = 36
"""The box and a rim round it are compared."""
PATCH_PX = 64
MOST_SQUARING = 2.5
MOST_STRETCH = 1.6
SEARCH_PX = 6
MOST_SHIFT_PX = 9
BLANK = 0.02
DISTINCTIVE_BY = 0.2
_ECC_STOP = cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 25, 2e-3
_ALL_PIXELS = np.ones((PATCH_PX, PATCH_PX), np.uint8)
_RIM = (PATCH_PX - CORE_PX) // 2

Texture = NDArray[np.float32]


class Likeness(NamedTuple):
    correlation: float
    """0 where there is nothing to compare."""
    plainness: float = 0.0
    """How well they match their own mirror images. Any two round spots match, which proves little."""

    @property
    def is_distinctive(self) -> bool:
        return self.correlation >= self.plainness + DISTINCTIVE_BY


def texture_of(grey: NDArray[np.uint8], mark: tuple[float, float, float, float]) -> Texture:
    """The box is made square, which undoes most foreshortening, and the light is taken out."""
    height, width = grey.shape
    x, y, across, down = mark[0] * width, mark[1] * height, max(2, mark[2] * width), max(2, mark[3] * height)
    steps = max(across, down / MOST_SQUARING) / BOX_PX, max(down, across / MOST_SQUARING) / BOX_PX
    if not all(math.isfinite(step) and step < max(width, height) for step in steps):
        return np.zeros((PATCH_PX, PATCH_PX), np.float32)
    smooth = cv2.GaussianBlur(
        grey.astype(np.float32), (0, 0), max(0.3, 0.45 * steps[0]), sigmaY=max(0.3, 0.45 * steps[1])
    )
    half = (PATCH_PX - 1) / 2
    warp = np.array(
        [
            [steps[0], 0, x + across / 2 - 0.5 - half * steps[0]],
            [0, steps[1], y + down / 2 - 0.5 - half * steps[1]],
        ]
    )
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    patch = np.log(
        cv2.warpAffine(smooth, warp, (PATCH_PX, PATCH_PX), flags=flags, borderMode=cv2.BORDER_REPLICATE) + 8
    )
    detail = cv2.GaussianBlur(patch, (0, 0), 0.7) - cv2.GaussianBlur(patch, (0, 0), 2.5)
    # Or one strong edge, such as the hub's outline, would outweigh the defect.
    power = cv2.GaussianBlur(detail**2, (0, 0), 4)
    return np.asarray(detail / np.sqrt(power + 0.02**2), np.float32)


def _best_shift(core: Texture, patch: Texture) -> tuple[float, tuple[int, int]]:
    edge = _RIM - SEARCH_PX
    scores = cv2.matchTemplate(patch[edge:-edge, edge:-edge], core, cv2.TM_CCOEFF_NORMED)
    _, best, _, (x, y) = cv2.minMaxLoc(scores)
    return best, (x + edge, y + edge)


def _plainness(texture: Texture) -> float:
    core = texture[_RIM:-_RIM, _RIM:-_RIM]
    return max(_best_shift(core, np.flip(texture, axes).copy())[0] for axes in (0, 1, (0, 1)))


def likeness(one: Texture, other: Texture, turns: Sequence[float] = (0,)) -> Likeness:
    """`turns` are the angles, in degrees, by which the second may be turned against the first."""
    core = one[_RIM:-_RIM, _RIM:-_RIM]
    if min(core.std(), other.std()) < BLANK:
        return Likeness(0.0)
    starts, plainness = [], (_plainness(one) + _plainness(other)) / 2
    for turn in turns:
        rotation = np.asarray(cv2.getRotationMatrix2D(((PATCH_PX - 1) / 2,) * 2, turn, 1), np.float32)
        turned = cv2.warpAffine(other, rotation, other.shape, flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP)
        best, corner = _best_shift(core, np.asarray(turned, np.float32))
        rotation[:, 2] += rotation[:, :2] @ corner
        starts.append((best, rotation))
    best, start = max(starts, key=lambda start: start[0])
    try:
        correlation, warp = cv2.findTransformECC(
            core, other, start, cv2.MOTION_AFFINE, _ECC_STOP, _ALL_PIXELS, 1
        )
    except cv2.error:  # It did not converge.
        return Likeness(best, plainness)
    longest, shortest = np.linalg.svd(warp[:, :2], compute_uv=False)
    shift_px = np.linalg.norm(warp @ ((CORE_PX - 1) / 2, (CORE_PX - 1) / 2, 1) - (PATCH_PX - 1) / 2)
    if max(longest, 1 / shortest) > MOST_STRETCH or shift_px > MOST_SHIFT_PX:
        return Likeness(best, plainness)
    return Likeness(correlation, plainness)
