"""The second look: frozen pretrained features of each proposal at its own scale, and a linear layer."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from edge.imaging.box import Box
from edge.imaging.picture import Picture, Pixels
from edge.runtime.batching import infer_each
from edge.runtime.runner import Runner
from edge.vision.inspection.memory import VerdictMemory
from edge.vision.inspection.scanner import CLASSES, KINDS, Mark, Proposal, balance, chances_of

CONTEXT_IN_MARKS = 1.7
SMALLEST_CROP_PX = 44
"""At the magnification of the first look."""
SUREST_PROPOSAL = 0.999


class Calibration(NamedTuple):
    """How the two looks' log odds add up to the score's."""

    check_weight: float = 0.5
    proposal_weight: float = 0.5
    score_offset: float = 0.0

    @classmethod
    def of(cls, settings: Mapping[str, float]) -> Calibration:
        return cls(**{name: settings[name] for name in cls._fields if name in settings})


@dataclass(frozen=True, eq=False)
class Checked:
    proposal: Proposal
    logits: NDArray[np.float32]
    features: NDArray[np.float32]

    @property
    def log_odds(self) -> tuple[float, float]:
        """Of a defect, by the second look and by the first."""
        proposed = min(self.proposal.score, SUREST_PROPOSAL)
        return float(np.logaddexp.reduce(self.logits[1:]) - self.logits[0]), log_odds_of(proposed)


def log_odds_of(chance: float) -> float:
    return math.log(chance / (1 - chance))


def crops_of(picture: Picture, proposal: Proposal, side_px: int) -> Pixels:
    """Side by side: the whole mark, and its plainest spot as the first look saw it.

    The second keeps a long crack's width, and shows a small mark's surroundings.
    """
    pair = np.empty((side_px, 2 * side_px, 3), np.uint8)
    whole = max(CONTEXT_IN_MARKS * proposal.box.long_side, SMALLEST_CROP_PX / proposal.scale)
    picture.cut(Box.around(proposal.box.centre, whole, whole), pair[:, :side_px])
    picture.cut(Box.around(proposal.peak, *(side_px / proposal.scale,) * 2), pair[:, side_px:])
    # By its own paint, so that a mark looks the same in sun and shade, and in a finding's evidence.
    sample = cv2.resize(pair, (32, 16), interpolation=cv2.INTER_NEAREST).reshape(-1, 3)
    balance(pair, tuple(np.sort(sample, axis=0)[2 * len(sample) // 3]))
    return pair


@dataclass(frozen=True)
class Checker:
    runner: Runner
    calibration: Calibration
    memory: VerdictMemory | None = None

    def check(self, picture: Picture, proposals: Sequence[Proposal]) -> Iterator[Checked]:
        side_px = self.runner.picture.shape[1] // 2
        pairs = ((proposal, crops_of(picture, proposal, side_px)) for proposal in proposals)
        for proposal, outputs in infer_each(self.runner, pairs):
            yield Checked(proposal, *np.split(outputs.flatten(), [len(CLASSES)]))

    def log_odds(self, checked: Checked) -> float:
        *weights, offset = self.calibration
        taught = self.memory.shift(checked.features) if self.memory else 0.0
        return float(np.dot(weights, checked.log_odds)) + offset + taught

    def mark(self, checked: Checked, allowance: float = 0.0) -> Mark:
        kind = KINDS[int((chances_of(checked.logits[1:]) * (checked.proposal.kinds + 0.01)).argmax())]
        return Mark(kind, (1 + math.tanh((self.log_odds(checked) + allowance) / 2)) / 2, checked.proposal.box)
