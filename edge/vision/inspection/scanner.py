"""Runs the defect network over a hub, tile by tile, from the whole hub down to the picture's own pixels."""

from __future__ import annotations

import math
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from edge.imaging.box import Box
from edge.imaging.picture import Picture, Pixels
from edge.runtime.runner import Runner
from edge.vision.finding import FindingKind
from edge.vision.mask import HubMask

KINDS = tuple(FindingKind)
CLASSES = ("sound", *(kind.value for kind in KINDS))
"""The network's outputs, in order."""
CELL_PX = 8
"""The network gives one answer for each square of this side."""

SMALLEST_LEVEL_PX = 224
COARSEST_LEVEL_PX = 520
LEVEL_STEP = 2.5
OVERLAP_CELLS = 3
"""The cells at a tile's border see too little; its neighbour answers for them."""
RIM_OF_HUB = 0.03
"""So near its outline the mask may be wrong, and what shows there may be ground or a blade."""
MARK_LEVEL = 0.5
SCORED_CELLS = 4
SAME_MARK_OVERLAP = 0.3
PAINT_LEVEL = 190


@dataclass(frozen=True)
class Mark:
    """Something that may be a defect, in one picture."""

    kind: FindingKind
    score: float
    box: Box


def level_scales(hub_px: int) -> list[float]:
    """The magnifications at which a hub is looked at: full detail for cracks, coarser for wide stains."""
    scales = [max(1.0, SMALLEST_LEVEL_PX / hub_px)]
    while scales[-1] * hub_px > COARSEST_LEVEL_PX:
        scales.append(scales[-1] / LEVEL_STEP)
    return scales


def balance(pixels: Pixels, paint_bgr: tuple[float, ...]) -> None:
    """Undo exposure and the light's colour in place, so that white paint always looks the same."""
    paint = np.maximum(paint_bgr, 1.0)
    tint = np.clip(paint.mean() / paint, 0.8, 1.25)
    cv2.transform(pixels, np.diag(tint * min(4.0, PAINT_LEVEL / paint.max())), dst=pixels)


def scan(runner: Runner, picture: Picture, hub: HubMask, paint_bgr: tuple[float, ...]) -> list[Mark]:
    """Every mark on the hub, however faint, strongest first."""
    marks: list[Mark] = []
    for scale in level_scales(hub.box.long_side):
        chances, area = _level_chances(runner, picture, hub, paint_bgr, scale)
        marks += _marks(chances, area, hub.box)
    return _merged(marks)


def _level_chances(
    runner: Runner, picture: Picture, hub: HubMask, paint_bgr: tuple[float, ...], scale: float
) -> tuple[NDArray[np.float32], Box]:
    """Each kind's probability in each cell of the hub, 0 elsewhere, and the area that the cells cover."""
    cell_px = CELL_PX / scale
    tile = runner.picture.shape[0] // CELL_PX
    step = tile - 2 * OVERLAP_CELLS
    columns, rows = (tile + step * max(0, math.ceil((side / cell_px - tile) / step)) for side in hub.box[2:])
    area = Box.around(hub.box.centre, columns * cell_px, rows * cell_px)
    inside = _inner_cells(hub, area, (columns, rows))

    chances = np.zeros((len(KINDS), rows, columns), np.float32)
    for top in range(0, rows - tile + 1, step):
        for left in range(0, columns - tile + 1, step):
            skip_y, skip_x = OVERLAP_CELLS * (top > 0), OVERLAP_CELLS * (left > 0)
            cells = slice(top + skip_y, top + tile), slice(left + skip_x, left + tile)
            if not inside[cells].any():
                continue
            side = round(tile * cell_px)
            window = Box(area.x + round(left * cell_px), area.y + round(top * cell_px), side, side)
            picture.cut(window, runner.picture)
            balance(runner.picture, paint_bgr)
            logits = runner.infer()[:, skip_y:, skip_x:]
            odds = np.exp(logits - logits.max(axis=0))
            chances[:, cells[0], cells[1]] = odds[1:] * (inside[cells] / odds.sum(axis=0))
    return chances, area


def _inner_cells(hub: HubMask, area: Box, size: tuple[int, int]) -> NDArray[np.bool_]:
    """Which cells of `area` lie on the hub, clear of its rim."""
    shrink = 200 / hub.box.long_side
    width, height = (max(1, round(side * shrink)) for side in hub.box[2:])
    outlined = cv2.copyMakeBorder(hub.pixels((width, height)), 1, 1, 1, 1, cv2.BORDER_CONSTANT)
    depth = cv2.distanceTransform(outlined, cv2.DIST_L2, 3)
    step_x, step_y = shrink * area.width / size[0], shrink * area.height / size[1]
    cell_to_depth = np.array(
        [
            [step_x, 0, shrink * (area.x - hub.box.x) + step_x / 2 + 0.5],
            [0, step_y, shrink * (area.y - hub.box.y) + step_y / 2 + 0.5],
        ]
    )
    depths = cv2.warpAffine(depth, cell_to_depth, size, flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP)
    return np.greater(depths, RIM_OF_HUB * 200)


def _marks(chances: NDArray[np.float32], area: Box, bounds: Box) -> list[Mark]:
    damaged = chances.sum(axis=0)
    cell_px = area.width / damaged.shape[1]
    count, labels, stats, _ = cv2.connectedComponentsWithStats((damaged > MARK_LEVEL).astype(np.uint8))
    marks = []
    for label in range(1, count):
        cells = Box(*stats[label, :4].tolist())
        own = labels[cells.slices] == label
        # A lone cell is a glint or a bolt more often than a defect, so missing cells count as doubt.
        strongest = np.sort(damaged[cells.slices][own])[-SCORED_CELLS:]
        score = (strongest.sum() + MARK_LEVEL * (SCORED_CELLS - len(strongest))) / SCORED_CELLS
        kind = KINDS[int(chances[:, cells.slices[0], cells.slices[1]][:, own].sum(axis=1).argmax())]
        x, y, width, height = (round(value * cell_px) for value in cells)
        marks.append(Mark(kind, float(score), Box(area.x + x, area.y + y, width, height).intersect(bounds)))
    return marks


def _merged(marks: list[Mark]) -> list[Mark]:
    """One mark for what several levels saw."""
    kept: list[Mark] = []
    for mark in sorted(marks, key=lambda mark: -mark.score):
        if all(mark.box.overlap(other.box) < SAME_MARK_OVERLAP for other in kept):
            kept.append(mark)
    return kept
