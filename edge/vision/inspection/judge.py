"""The large frozen network, which checks marks and looks at the whole rotor, one window at a time."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from edge.imaging.box import Box
from edge.imaging.picture import Picture, Pixels
from edge.runtime.runner import Logits, Runner
from edge.vision.inspection.scanner import balance

JUDGE = "judge"
"""Its name in a bundle, and that of its one pass."""
TOKEN_PX = 14
CELLS_A_TOKEN = 2
"""Along each side."""
MARK, ROTOR, PART = "mark", "rotor", "part"
"""Its questions. The manifest names each class by its question and its answer, as in "part/blade"."""


@dataclass(frozen=True, eq=False)
class Judgement:
    window: Box
    logits: dict[str, dict[str, Logits]]
    """By question and answer, in cells that cover the window."""
    features: Logits
    """Channels x rows x columns of tokens."""

    def log_odds(self, question: str, *answers: str) -> Logits:
        """Of any of these answers, against the rest."""
        logits = self.logits[question]
        given, rest = (
            [logits[name] for name in logits if (name in answers) == side] for side in (True, False)
        )
        return np.logaddexp.reduce(given) - np.logaddexp.reduce(rest)


def highlights_of(bgr: Pixels) -> tuple[float, ...]:
    """A grey, since they may be the sky's and not the paint's."""
    return (float(np.percentile(bgr[::8, ::8], 80)),) * 3


@dataclass(frozen=True)
class Judge:
    runner: Runner
    classes: Sequence[str]

    @property
    def side_px(self) -> int:
        return len(self.runner.picture)

    def see(
        self,
        picture: Picture,
        window: Box,
        paint_bgr: tuple[float, ...] | None = None,
        mirrored: bool = False,
    ) -> Judgement:
        """With no `paint_bgr`, it is exposed for all that the window shows."""
        pixels = self.runner.picture
        picture.cut(window, pixels)
        balance(pixels, paint_bgr or highlights_of(pixels))
        if mirrored:
            cv2.flip(pixels, 1, dst=pixels)
        return self.answer(window, mirrored)

    def answer(self, window: Box, mirrored: bool = False) -> Judgement:
        """About the pixels that are in the runner."""
        packed, features = np.split(self.runner.infer(), [len(self.classes) * CELLS_A_TOKEN**2])
        side, columns = features.shape[1], slice(None, None, -1 if mirrored else 1)
        cells = packed.reshape(-1, CELLS_A_TOKEN, CELLS_A_TOKEN, side, side).transpose(0, 3, 1, 4, 2)
        logits: dict[str, dict[str, Logits]] = {}
        for name, plane in zip(self.classes, cells, strict=True):
            question, answer = name.split("/")
            logits.setdefault(question, {})[answer] = plane.reshape(side * CELLS_A_TOKEN, -1)[:, columns]
        return Judgement(window, logits, features[..., columns].copy())
