"""The proposer: a dense network offers marks, tile by tile, from the whole hub down to single pixels."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from edge.imaging.box import Box
from edge.imaging.picture import Picture, Pixels, place
from edge.runtime.batching import infer_each
from edge.runtime.runner import Logits, Runner
from edge.vision.finding import FindingKind
from edge.vision.inspection.area import InspectedArea

KINDS = tuple(map(FindingKind, ("crack", "corrosion", "paint_loss", "stain", "lightning")))
CLASSES = ("sound", *(kind.value for kind in KINDS))
"""What new networks are trained to tell apart. A bundle lists its own."""
CELL_PX = 8
"""The network gives one answer for each square of this side."""

SMALLEST_LEVEL_PX = 224
COARSEST_LEVEL_PX = 520
LEVEL_STEP = 2.5
OVERLAP_CELLS = 2
"""The cells at a tile's border see too little; its neighbour answers for them."""
PATCH_LEVELS = (0.5, 0.4, 0.3)
PEAK_OF_LEVEL = 1.5
SCORED_CELLS = 4
BLANK_LEVELS = 4
"""Less than a line one pixel wide and 7% darker than the paint leaves."""
PAINT_LEVEL = 190


@dataclass(frozen=True)
class Mark:
    """Something that may be a defect, in one picture."""

    kind: FindingKind
    score: float
    box: Box


@dataclass(frozen=True, eq=False)
class Proposal:
    box: Box
    score: float
    kinds: dict[FindingKind, float]
    """The share of each."""
    peak: tuple[float, float]
    """Where it is plainest."""
    scale: float
    """The magnification at which it was seen."""

    @property
    def likeliest_kind(self) -> FindingKind:
        return max(self.kinds, key=self.kinds.__getitem__)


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


def sigmoid(log_odds: NDArray[Any]) -> NDArray[Any]:
    return (1 + np.tanh(log_odds / 2)) / 2


def chance_of(log_odds: float) -> float:
    return (1 + math.tanh(log_odds / 2)) / 2


def log_odds_of(chance: float) -> float:
    return math.log(chance / (1 - chance))


def chances_of(logits: Logits) -> Logits:
    odds = np.exp(logits - logits.max(axis=0))
    return odds / odds.sum(axis=0)


class _Level:
    """The cells that whole tiles cover at one magnification."""

    def __init__(self, area: InspectedArea, scale: float, tile_px: int, kinds: int) -> None:
        self._cell_px, self._tile = CELL_PX / scale, tile_px // CELL_PX
        self._step = self._tile - 2 * OVERLAP_CELLS
        columns, rows = (
            self._tile + self._step * max(0, math.ceil((side / self._cell_px - self._tile) / self._step))
            for side in area.box[2:]
        )
        self.window = Box.around(area.box.centre, columns * self._cell_px, rows * self._cell_px)
        self._inside = area.cells(self.window, (columns, rows))
        self.chances = np.zeros((kinds, rows, columns), np.float32)

    def tiles(self, rest: InspectedArea | None) -> Iterator[tuple[Box, Box]]:
        """The cells and the source pixels of each tile that answers for some wanted cell."""
        rows, columns = self._inside.shape
        wanted = self._inside & rest.cells(self.window, (columns, rows)) if rest else self._inside
        for top in range(0, rows - self._tile + 1, self._step):
            for left in range(0, columns - self._tile + 1, self._step):
                cells = Box(left, top, self._tile, self._tile)
                if wanted[self._answered(cells).slices].any():
                    x, y, side, _ = (round(value * self._cell_px) for value in cells)
                    yield cells, Box(self.window.x + x, self.window.y + y, side, side)

    def take(self, cells: Box, logits: Logits) -> None:
        own = self._answered(cells)
        rows, columns = own._replace(x=own.x - cells.x, y=own.y - cells.y).slices
        chances = chances_of(logits[:, rows, columns])[1:] * self._inside[own.slices]
        self.chances[:, own.y : own.bottom, own.x : own.right] = chances

    def _answered(self, cells: Box) -> Box:
        rows, columns = self._inside.shape
        x, y = (start + OVERLAP_CELLS * (start > 0) for start in cells[:2])
        right = cells.right - OVERLAP_CELLS * (cells.right < columns)
        return Box(x, y, right - x, cells.bottom - OVERLAP_CELLS * (cells.bottom < rows) - y)


def scan(
    runner: Runner,
    kinds: Sequence[FindingKind],
    picture: Picture,
    area: InspectedArea,
    scales: list[float],
    paint_bgr: tuple[float, ...],
    least_chance: float,
    rest: InspectedArea | None = None,
) -> list[Proposal]:
    """Every patch of cells that are likelier than `least_chance` to be damaged, at each of the scales.

    With `rest`, only those that touch it.
    """
    side = runner.picture.shape[1]
    levels = [_Level(area, scale, side, len(kinds)) for scale in scales]

    def tiles() -> Iterator[tuple[tuple[_Level, Box], Pixels]]:
        tile = np.empty((side, side, 3), np.uint8)
        for level in levels:
            for cells, window in level.tiles(rest):
                picture.cut(window, tile)
                balance(tile, paint_bgr)
                shown = place(window, picture.box, (side, side))[1]
                if level is levels[-1] or (shown.area and not _is_blank(tile[shown.slices])):
                    yield (level, cells), tile

    for (level, cells), logits in infer_each(runner, tiles()):
        level.take(cells, logits)
    return [
        one
        for level in levels
        for one in proposals_in(level.chances, kinds, level.window, area.box, least_chance)
        if not rest or rest.touches(one.box)
    ]


def _is_blank(tile: Pixels) -> bool:
    """It has no detail that a coarser level would miss. Much of a hub that overfills the frame is so."""
    blue = cv2.extractChannel(tile, 0)  # Rust and grease are darkest in blue.
    return cv2.norm(cv2.blur(blue, (3, 3)), cv2.blur(blue, (15, 15)), cv2.NORM_INF) <= BLANK_LEVELS


def proposals_in(
    chances: Logits, kinds: Sequence[FindingKind], window: Box, bounds: Box, least_chance: float
) -> list[Proposal]:
    """`chances` are of each kind, in cells that cover `window`."""
    damaged = chances.sum(axis=0)
    cell_px = window.width / damaged.shape[1]
    proposals = []
    for cells, own in _patches(damaged, least_chance):
        # A lone cell is a glint or a bolt more often than a defect, so missing cells count as doubt.
        strongest = np.sort(own[own > 0])[-SCORED_CELLS:]
        score = (strongest.sum() + least_chance * (SCORED_CELLS - len(strongest))) / SCORED_CELLS
        amounts = (chances[:, cells.slices[0], cells.slices[1]] * own).sum(axis=(1, 2))
        left, top = window.x + cells.x * cell_px, window.y + cells.y * cell_px
        x, y, width, height = (value * cell_px for value in extent_of(own))
        box = Box(round(left + x), round(top + y), round(width), round(height)).intersect(bounds)
        column, row = cv2.minMaxLoc(own * cv2.blur(own, (5, 5), borderType=cv2.BORDER_CONSTANT))[3]
        peak = left + (column + 0.5) * cell_px, top + (row + 0.5) * cell_px
        shares = dict(zip(kinds, (amounts / amounts.sum()).tolist(), strict=True))
        if box.area:
            proposals.append(Proposal(box, float(score), shares, peak, CELL_PX / cell_px))
    return proposals


def _patches(damaged: Logits, least_chance: float) -> Iterator[tuple[Box, Logits]]:
    """The cells of each patch, and its chances in them.

    The surest are taken first, each down to about half of its peak, so that no faint seam joins two into one.
    """
    taken = np.zeros(damaged.shape, bool)
    levels = [level for level in PATCH_LEVELS if level > least_chance]
    for level, peak in zip([*levels, least_chance], [*(PEAK_OF_LEVEL * np.array(levels)), 0], strict=True):
        count, labels, stats, _ = cv2.connectedComponentsWithStats((damaged > level).view(np.uint8))
        for label in range(1, count):
            cells = Box(*stats[label, :4].tolist())
            inside = labels[cells.slices] == label
            own = damaged[cells.slices] * inside
            if own.max() > peak and not (taken[cells.slices] & inside).any():
                taken[cells.slices] |= inside
                yield cells, own


def extent_of(chances: Logits) -> tuple[float, ...]:
    """Where they pass half of their peak, to a quarter of a cell."""
    fine = cv2.resize(np.pad(chances, 1), None, fx=4, fy=4)
    x, y, width, height = cv2.boundingRect((fine >= fine.max() / 2).view(np.uint8))
    return x / 4 - 1, y / 4 - 1, width / 4, height / 4
