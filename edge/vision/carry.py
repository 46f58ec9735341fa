"""Between runs of the network, a mask moves with its hub's pixels, if they have only shifted and scaled."""

from __future__ import annotations

from dataclasses import replace

import cv2
import numpy as np

from edge.imaging.box import Box
from edge.imaging.picture import Picture, Pixels
from edge.vision.inspection.motion import Motion, carried
from edge.vision.mask import HubMask

CARRIED_FRAMES, CARRIED_S = 2, 0.08
"""The network runs after whichever comes first, so at 12 FPS on every frame."""
SIDE_CELLS, HUB_CELLS, FITTED_CELLS = 48, 36, 40
"""Of the small picture that is followed, of the hub in it, and of the part that the motion is fitted to."""
STEPS = 3
MOST_MISFIT_CELLS = 0.3
"""How far its edges may lie, on average, from where the motion puts them."""
_MIDDLE = (SIDE_CELLS - 1) / 2
_FITTED = Box.around((SIDE_CELLS / 2,) * 2, FITTED_CELLS, FITTED_CELLS)
_DOWN, _ACROSS = np.mgrid[_FITTED.slices].astype(np.float32) - _MIDDLE


class Carrier:
    """Fits the motion as Lucas and Kanade do, always from the frame that the network saw."""

    def __init__(self, picture: Picture, hub: HubMask, time_s: float) -> None:
        self._hub, self._bounds, self._until_s = hub, picture.box, time_s + CARRIED_S
        width, height = (side * SIDE_CELLS / HUB_CELLS for side in hub.box[2:])
        self._region = Box.around(hub.box.centre, width, height).intersect(picture.box)
        grey = self._grey_of(picture)
        self._grey = grey[_FITTED.slices]
        across, down = (
            cv2.Sobel(grey, -1, *way, ksize=1, scale=0.5)[_FITTED.slices] for way in ((1, 0), (0, 1))
        )
        slopes = np.stack([across, down, across * _ACROSS + down * _DOWN]).reshape(3, -1)
        self._solver = cv2.invert(slopes @ slopes.T, flags=cv2.DECOMP_SVD)[1] @ slopes
        self._most_misfit = MOST_MISFIT_CELLS * cv2.norm(slopes[:2], cv2.NORM_L1) / 2
        self._frames = 0
        self._motion = np.zeros(3)
        """Right and down in cells, and the growth."""

    def mask_in(self, picture: Picture, time_s: float) -> HubMask | None:
        """None if the network must run."""
        self._frames += 1
        is_due = self._frames > CARRIED_FRAMES or time_s > self._until_s
        if is_due or picture.box != self._bounds or not self._fit(self._grey_of(picture)):
            return None
        hub, motion = self._hub, self._source_motion()
        hub = replace(
            hub,
            box=carried(hub.box, motion),
            roots=hub.roots and replace(hub.roots, box=carried(hub.roots.box, motion).intersect(picture.box)),
            surface=hub.surface and replace(hub.surface, window=carried(hub.surface.window, motion)),
        )
        return None if hub.is_cut_off(picture.box) or (hub.roots and not hub.roots.box.area) else hub

    def _grey_of(self, picture: Picture) -> Pixels:
        return cv2.GaussianBlur(
            picture.grey(self._region, (SIDE_CELLS, SIDE_CELLS)).astype(np.float32), (3, 3), 0
        )

    def _fit(self, grey: Pixels) -> bool:
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        for _ in range(STEPS):
            x, y, growth = self._motion.tolist()
            start = _FITTED.x + (_FITTED.x - _MIDDLE) * growth
            warp = np.array([[1 + growth, 0, start + x], [0, 1 + growth, start + y]])
            misfit = self._grey - cv2.warpAffine(grey, warp, _FITTED[2:], None, flags, cv2.BORDER_REPLICATE)
            self._motion += self._solver @ misfit.ravel()
        return cv2.norm(misfit, cv2.NORM_L1) < self._most_misfit

    def _source_motion(self) -> Motion:
        (middle_x, middle_y), region = self._region.centre, self._region
        right, down, growth = self._motion.tolist()
        x = right * region.width / SIDE_CELLS - growth * middle_x
        y = down * region.height / SIDE_CELLS - growth * middle_y
        return np.array([[1 + growth, 0, x], [0, 1 + growth, y], [0, 0, 1]])
