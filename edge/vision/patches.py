"""From a network's logits to the connected patches that it takes for hub."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from edge.imaging.box import Box
from edge.imaging.picture import Pixels, place
from edge.vision.geometry import MIRRORED, PlaceMap, viewpoint_of
from edge.vision.mask import HUB_LEVEL, HubMask

LEVELS_PER_LOGIT = 12
MAX_GRID_SIDE = 384
NEIGHBOURS = np.ones((3, 3), np.uint8)


def confidence_of(logits: NDArray[np.float32], hub_class: int) -> Pixels:
    """The hub's lead over the best other class, as uint8. It is linear in the logit, so it enlarges well."""
    rival = reduce(cv2.max, (logits[index] for index in range(len(logits)) if index != hub_class))
    gain = LEVELS_PER_LOGIT
    return cv2.addWeighted(logits[hub_class], gain, rival, -gain, HUB_LEVEL + 0.5, dtype=cv2.CV_8U)


def probability_of(level: float) -> float:
    return 1 / (1 + math.exp((HUB_LEVEL + 0.5 - level) / LEVELS_PER_LOGIT))


@dataclass(frozen=True, eq=False)
class Patch:
    box: Box
    """In source pixels, to the nearest cell."""
    score: float
    cells: Pixels
    """1 in the cells of its `Heatmap` that it holds, else 0."""


@dataclass(frozen=True, eq=False)
class Heatmap:
    """What one pass of a network saw in one window of a picture."""

    confidence: Pixels
    window: Box
    bounds: Box
    """The picture's box. The window may reach past it."""
    extras: NDArray[np.float32] | None = None
    """The roots' logit and the hub's geometry, from a network that gives them."""

    def mirrored(self) -> Heatmap:
        extras = self.extras
        if extras is not None:
            extras = np.concatenate([extras[:1], extras[1:] * MIRRORED[:, None, None]])[..., ::-1].copy()
        return replace(self, confidence=cv2.flip(self.confidence, 1), extras=extras)

    def patches(self, level: int = HUB_LEVEL) -> list[Patch]:
        rows, columns = self.confidence.shape
        region, hub = self.window.intersect(self.bounds), self._cells_above(level)
        count, labels, stats, _ = cv2.connectedComponentsWithStats(hub)
        cell_width, cell_height = self.window.width / columns, self.window.height / rows
        patches = []
        for label, (x, y, width, height, _) in enumerate(stats.tolist()[1:], 1):
            centre = (
                self.window.x + (x + width / 2) * cell_width,
                self.window.y + (y + height / 2) * cell_height,
            )
            box = Box.around(centre, width * cell_width, height * cell_height).intersect(region)
            cells = hub if count == 2 else (labels == label).view(np.uint8)
            if box.area:
                patches.append(Patch(box, self._score(cells), cells))
        return patches

    def outline(self, patches: list[Patch]) -> HubMask | None:
        """The mask of the one hub that `patches` make up; None if nothing of it lies in the picture."""
        cells = reduce(cv2.max, [patch.cells for patch in patches])
        hub = self._outline_cells(cells, Box.enclosing([patch.box for patch in patches]))
        if hub is None or self.extras is None:
            return hub
        roots = replace(self, confidence=self._root_confidence(self.extras[0]), extras=None)
        root_cells = _touching(roots._cells_above(HUB_LEVEL), cells)
        rotor = cells | root_cells
        return replace(
            hub,
            roots=roots._outline_cells(root_cells, self.window) if root_cells.any() else None,
            viewpoint=viewpoint_of(self.extras[1:], rotor),
            surface=PlaceMap(self.extras[-3:], rotor, self.window),
        )

    def outline_all(self) -> HubMask | None:
        """One mask of every patch."""
        return self._outline_cells(self._cells_above(HUB_LEVEL), self.bounds)

    def _root_confidence(self, logits: NDArray[np.float32]) -> Pixels:
        """Where a cell could be either, the hub has it."""
        levels = cv2.addWeighted(logits, LEVELS_PER_LOGIT, logits, 0, HUB_LEVEL + 0.5, dtype=cv2.CV_8U)
        return cv2.min(levels, cv2.bitwise_not(self.confidence))

    def _outline_cells(self, cells: Pixels, within: Box) -> HubMask | None:
        # The cells next to the hub keep their values: the outline runs between them and the hub's own.
        confidence = self.confidence * cv2.dilate(cells, NEIGHBOURS)
        rows, columns = confidence.shape
        cell_width, cell_height = self.window.width / columns, self.window.height / rows
        margin = round(max(cell_width, cell_height))
        region = within.grown(margin).intersect(self.bounds)
        shrink = max(1.0, region.long_side / MAX_GRID_SIDE)
        size = max(1, round(region.width / shrink)), max(1, round(region.height / shrink))
        step_x, step_y = region.width / size[0], region.height / size[1]
        grid = _regridded(confidence, self.window, region, size, cv2.BORDER_REPLICATE)
        tight = Box(*cv2.boundingRect((grid > HUB_LEVEL).view(np.uint8)))
        if not tight.area:
            return None
        left, top = region.x + round(tight.x * step_x), region.y + round(tight.y * step_y)
        right, bottom = region.x + round(tight.right * step_x), region.y + round(tight.bottom * step_y)
        return HubMask(Box(left, top, right - left, bottom - top), grid[tight.slices], self._score(cells))

    def _cells_above(self, level: int) -> Pixels:
        inside = place(self.window, self.bounds, self.confidence.shape[::-1])[1]
        cells = np.zeros_like(self.confidence)
        cells[inside.slices] = self.confidence[inside.slices] > level
        return cells

    def _score(self, cells: Pixels) -> float:
        return probability_of(cv2.mean(self.confidence, cells)[0])


def _touching(cells: Pixels, hub_cells: Pixels) -> Pixels:
    """The patches of `cells` that lie against the hub, and so are not a neighbour's."""
    count, numbered = cv2.connectedComponents(cells)
    labels = np.asarray(numbered, np.int32)
    kept = np.zeros(count, np.uint8)
    kept[labels[cv2.dilate(hub_cells, NEIGHBOURS, iterations=2) > 0]] = 1
    kept[0] = 0
    return kept[labels]


def mean_heatmap(heatmaps: list[Heatmap]) -> Heatmap:
    """In the first one's window, on a grid twice as fine. Each counts where its own window reaches."""
    first = heatmaps[0]
    size = 2 * first.confidence.shape[1], 2 * first.confidence.shape[0]
    total = np.zeros((1 + len(_planes(first)), size[1], size[0]), np.float32)
    for each in heatmaps:
        planes = [np.ones(each.confidence.shape, np.float32), *_planes(each)]
        total += [_regridded(plane, each.window, first.window, size, cv2.BORDER_CONSTANT) for plane in planes]
    mean = total[1:] / total[0]
    extras = None if first.extras is None else mean[1:]
    return Heatmap(np.rint(mean[0]).astype(np.uint8), first.window, first.bounds, extras)


def draw_in_window(mask: HubMask, window: Box, size: tuple[int, int]) -> Pixels:
    """The mask as 0 or 255, in (width, height) `size` pixels that cover `window`."""
    levels = _regridded(mask.confidence, mask.box, window, size, cv2.BORDER_CONSTANT)
    return cv2.threshold(levels, HUB_LEVEL, 255, cv2.THRESH_BINARY, dst=levels)[1]


def _planes(heatmap: Heatmap) -> list[NDArray[np.float32]]:
    return [heatmap.confidence.astype(np.float32), *(() if heatmap.extras is None else heatmap.extras)]


def _regridded(
    cells: NDArray[Any], window: Box, region: Box, size: tuple[int, int], border: int
) -> NDArray[Any]:
    """Cells that cover `window`, as (width, height) `size` cells that cover `region`."""
    cell_width, cell_height = window.width / cells.shape[1], window.height / cells.shape[0]
    step_x, step_y = region.width / size[0], region.height / size[1]
    grid_to_cells = np.array(
        [
            [step_x / cell_width, 0, (region.x - window.x + step_x / 2) / cell_width - 0.5],
            [0, step_y / cell_height, (region.y - window.y + step_y / 2) / cell_height - 0.5],
        ]
    )
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(cells, grid_to_cells, size, flags=flags, borderMode=border)
