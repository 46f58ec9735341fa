"""Parts of a rotor that rays pass through: holes, breaks and neat openings, finer than any mesh."""

from __future__ import annotations

from dataclasses import dataclass, replace

import cv2
import numpy as np

from train.scenes.components import Component

_ROW = 1024  # cv2.remap takes under 32,768 points a row


@dataclass(frozen=True)
class Cut:
    """A flat stencil, pushed through the rotor along its third axis. Its border carries on for ever."""

    stencil: np.ndarray
    """How far each pixel lies within the part that is gone, in stencil widths. Negative outside it."""
    centre: np.ndarray
    axes: np.ndarray
    """Rows: across the stencil, down it, and through it."""
    width: float
    reach: float
    component: Component
    rim: float = 0.0
    """So far from the edge, a break bares the laminate. A neat opening has none."""

    @classmethod
    def through(
        cls,
        gone: np.ndarray,
        centre: np.ndarray,
        axes: np.ndarray,
        width: float,
        reach: float,
        rim: float,
        component: Component,
    ) -> Cut:
        """`gone` is a square mask."""
        inward, outward = (cv2.distanceTransform(mask, cv2.DIST_L2, 3) for mask in (gone, ~gone))
        return cls((inward - outward) / len(gone), centre, axes, width, reach, component, rim)

    def turned(self, matrix: np.ndarray) -> Cut:
        return replace(self, centre=matrix @ self.centre, axes=self.axes @ matrix.T)

    def depth(self, points: np.ndarray, components: np.ndarray) -> np.ndarray:
        """How far each of n x 3 points lies within the cut."""
        local = (points - self.centre) @ self.axes.T
        flat = np.clip(local[:, :2] / self.width, -0.5, 0.5)
        pixels = np.resize((flat + 0.5) * (len(self.stencil) - 1), (len(flat) // _ROW + 1, _ROW, 2))
        found = cv2.remap(self.stencil, pixels.astype(np.float32), None, cv2.INTER_LINEAR)
        applies = (components == self.component) & (np.abs(local[:, 2]) < self.reach)
        depth = found.ravel()[: len(flat)] * self.width
        beyond = np.abs(local[:, :2] - flat * self.width).sum(axis=1)
        return np.where(applies, depth + np.sign(depth) * beyond, -np.inf)
