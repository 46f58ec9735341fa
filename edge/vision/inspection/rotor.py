"""The look at the whole rotor centre: whether it is a hub at all, and damage that is too large for a tile."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from edge.imaging.box import Box
from edge.imaging.picture import Picture, Pixels, place
from edge.runtime.runner import Logits
from edge.vision.finding import FindingKind
from edge.vision.inspection.judge import PART, ROTOR, Judge
from edge.vision.inspection.scanner import Mark, chance_of, extent_of, log_odds_of, sigmoid
from edge.vision.inspection.size import diameter_px
from edge.vision.mask import HubMask
from edge.vision.patches import draw_in_window

SMALLEST_HUB_PX = 36
WINDOWS_IN_HUBS = (2.8, 1.4)
"""The first reaches a hub's diameter along each blade, and the second shows the hub in more detail."""
NEAR_WEIGHT = 0.6
LEAST_HUB_CHANCE = 0.15
"""Of being some part of a rotor, on average over the mask. Sky has under 0.05, and a grimy close-up 0.3."""
FAINTEST_CHANCE = 0.3
SCORED_CELLS = 6
OPEN_BACK = -0.4, 1.5
"""(hub radii, log odds). Many a spinner is open towards the nacelle, so a break there must be plainer."""


@dataclass(frozen=True)
class RotorLook:
    rotor_chance: float
    marks: list[Mark]

    @property
    def is_hub(self) -> bool:
        return self.rotor_chance >= LEAST_HUB_CHANCE


def look_at_rotor(judge: Judge, picture: Picture, hub: HubMask, settings: Mapping[str, float]) -> RotorLook:
    """`settings` may turn each kind's log odds into its score's: "stain_gain", "stain_offset" and so on."""
    wide, *near = (judge.see(picture, window) for window in _windows(picture.box, hub))
    size = (round(WINDOWS_IN_HUBS[0] / WINDOWS_IN_HUBS[1] * len(wide.log_odds(PART, "hub"))),) * 2

    def log_odds(question: str, *answers: str) -> Logits:
        cells = np.asarray(cv2.resize(wide.log_odds(question, *answers), size), np.float32)
        for closer in near:
            target = place(wide.window, closer.window, size)[1]
            finer = cv2.resize(closer.log_odds(question, *answers), target[2:])
            cells[target.slices] += NEAR_WEIGHT * (finer - cells[target.slices])
        return cells

    on_hub, rotor = draw_in_window(hub, wide.window, size) > 0, sigmoid(log_odds(PART, "hub", "blade"))
    within = _joined_to(on_hub | (rotor > 0.5), on_hub)
    marks = []
    for answer in list(wide.logits[ROTOR])[1:]:
        gain, offset = settings.get(f"{answer}_gain", 1.0), settings.get(f"{answer}_offset", 0.0)
        for box, strength in _patches(log_odds(ROTOR, answer), within, wide.window):
            if (shown := box.intersect(picture.box)).area:
                where = answer == FindingKind.BROKEN_SHELL and hub.surface and hub.surface.place(shown)
                if where and where.forward < OPEN_BACK[0]:
                    strength -= OPEN_BACK[1]
                marks.append(Mark(FindingKind(answer), chance_of(gain * strength + offset), shown))
    return RotorLook(float(rotor[on_hub].mean()) if on_hub.any() else 0.0, marks)


def _windows(bounds: Box, hub: HubMask) -> list[Box]:
    """A close-up needs only one, of the whole picture."""
    hub_px = max(hub.box.long_side, diameter_px(hub) or 0) if hub.is_cut_off(bounds) else hub.box.long_side
    wide, near = (min(share * hub_px, bounds.long_side) for share in WINDOWS_IN_HUBS)
    # Moved into the picture, along its long side, where they would show nothing but grey.
    x, y = (
        min(max(middle, min(wide, extent) / 2), extent - min(wide, extent) / 2)
        if wide == bounds.long_side
        else middle
        for middle, extent in zip(hub.box.centre, bounds[2:], strict=True)
    )
    windows = [Box.around((x, y), wide, wide), Box.around(hub.box.centre, near, near)]
    return windows if windows[1].grown(1).lies_in(windows[0]) else windows[:1]


def _joined_to(cells: NDArray[np.bool_], seeds: NDArray[np.bool_]) -> Pixels:
    """So that a neighbour's blade is not taken for this rotor's."""
    labels = np.asarray(
        cv2.connectedComponents(cv2.dilate(cells.view(np.uint8), np.ones((3, 3), np.uint8)))[1]
    )
    return (cells & np.isin(labels, labels[seeds])).view(np.uint8)


def _patches(log_odds: Logits, inside: Pixels, window: Box) -> Iterator[tuple[Box, float]]:
    chances = sigmoid(log_odds) * inside
    count, labels = cv2.connectedComponents((chances > FAINTEST_CHANCE).view(np.uint8))
    cell_px = window.width / len(chances)
    for label in range(1, count):
        own = labels == label
        # A few lone cells are a fitting more often than damage, so missing ones count as doubt.
        strongest = np.sort(np.r_[log_odds[own], [log_odds_of(FAINTEST_CHANCE)] * SCORED_CELLS])[
            -SCORED_CELLS:
        ]
        x, y, width, height = (round(value * cell_px) for value in extent_of(chances * own))
        yield Box(window.x + x, window.y + y, width, height), float(strongest.mean())
