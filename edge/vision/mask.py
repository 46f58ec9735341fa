"""One hub's outline in one picture."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

import cv2
import numpy as np

from edge.imaging.box import Box
from edge.imaging.picture import Picture, Pixels
from edge.vision.geometry import PlaceMap, Viewpoint

HUB_LEVEL = 127
"""A `confidence` above this is hub."""
EDGE_PX = 4
"""The mask of a hub that runs off the frame may stop this far short of the edge."""


@dataclass(frozen=True, eq=False)
class HubMask:
    box: Box
    """The hub's bounds in source pixels, inside the picture."""
    confidence: Pixels
    """A uint8 grid stretched over `box`, a few hundred cells a side at most, so that a hub that fills
    a 4K frame costs no more than a small one. Its values are soft, so the outline enlarges smoothly."""
    score: float
    track_id: int = 0
    """In video, the same for as long as one hub is followed."""
    roots: HubMask | None = None
    """The blades, from their seams to half a diameter out. This and the rest need a bundle that has them."""
    viewpoint: Viewpoint | None = None
    surface: PlaceMap | None = None

    def is_cut_off(self, bounds: Box) -> bool:
        return not self.box.grown(EDGE_PX).lies_in(bounds)

    def pixels(self, size: tuple[int, int] | None = None) -> Pixels:
        """The part within `box` as 0 or 255, in source pixels or at (width, height) `size`."""
        enlarged = cv2.resize(self.confidence, size or self.box[2:])
        return cv2.threshold(enlarged, HUB_LEVEL, 255, cv2.THRESH_BINARY, dst=enlarged)[1]

    def draw(self, canvas: Pixels) -> None:
        """Add the hub to a mask of the picture's size."""
        canvas[self.box.slices] |= self.pixels()


Parts = dict[str, HubMask]
"""From a network with several classes: the mask of each one in view, by its name."""


def union(hubs: Iterable[HubMask], picture: Picture) -> Pixels:
    """Every hub in one mask, 0 or 255, of the picture's size."""
    canvas = np.zeros((picture.height, picture.width), np.uint8)
    for hub in hubs:
        hub.draw(canvas)
    return canvas
