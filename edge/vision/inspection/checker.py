"""The check: the judge sees each proposal in its surroundings, and tells hardware from harm."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from edge.imaging.box import Box
from edge.imaging.picture import Picture, place
from edge.runtime.runner import Logits
from edge.vision.finding import FindingKind
from edge.vision.inspection.judge import CELLS_A_TOKEN, MARK, TOKEN_PX, Judge, Judgement
from edge.vision.inspection.memory import VerdictMemory
from edge.vision.inspection.scanner import Mark, Proposal, chance_of, log_odds_of

LARGEST_MARK_OF_WINDOW = 0.5
SAME_SCALE = 0.2
SCORED_CELLS = 3
LEAST_PROPOSAL = 0.45
"""A third of all proposals score less, and hardly one of them would become a finding."""
SUREST_PROPOSAL = 0.999
FRAMINGS = ((0, False), (0.5, True), (0.25, True), (0.75, False))
"""A shift in tokens, and whether it is mirrored. Their mean hardly depends on where the tokens fall."""


class Calibration(NamedTuple):
    """How the log odds of the check and of the proposal add up to the score's."""

    check_weight: float = 0.5
    proposal_weight: float = 0.5
    score_offset: float = 0.0

    @classmethod
    def of(cls, settings: Mapping[str, float]) -> Calibration:
        return cls(**{name: settings[name] for name in cls._fields if name in settings})


class Opinion(NamedTuple):
    """What the check makes of one proposal."""

    log_odds: float
    kinds: dict[FindingKind, float]
    """The share of each."""
    features: Logits
    windows: int = 1

    def averaged_with(self, further: Opinion) -> Opinion:
        windows = self.windows + 1
        return self._replace(
            log_odds=self.log_odds + (further.log_odds - self.log_odds) / windows, windows=windows
        )


Check = Callable[[Picture, Sequence[Proposal], tuple[float, ...], int], dict[Proposal, Opinion]]
"""Looks at the first proposal, and answers too for any other that it sees as well.

It takes the hub's paint, and which of FRAMINGS to take.
"""


def window_check(
    judge: Judge, picture: Picture, proposals: Sequence[Proposal], paint_bgr: tuple[float, ...], number: int
) -> dict[Proposal, Opinion]:
    """The window is placed by the mark itself, so the proposer's tiles have no say in it."""
    (x, y), side = _window_for(proposals[0], judge.side_px)
    (shift, mirrored), token_px = FRAMINGS[number], side * TOKEN_PX / judge.side_px
    window = Box.around((x + shift * token_px, y + shift * token_px), side, side)
    seen = judge.see(picture, window, paint_bgr, mirrored)
    others = [
        one
        for one in proposals[1:]
        if one.box.grown(round(token_px / 2)).lies_in(window)
        and math.isclose(_window_for(one, judge.side_px)[1], side, rel_tol=SAME_SCALE)
    ]
    return {one: _opinion(seen, one.box) for one in (proposals[0], *others)}


def _window_for(proposal: Proposal, side_px: int) -> tuple[tuple[float, float], float]:
    """Its middle and its side, in source pixels."""
    side, box = side_px / proposal.scale, proposal.box
    if box.long_side > LARGEST_MARK_OF_WINDOW * side and proposal.likeliest_kind is FindingKind.CRACK:
        return proposal.peak, side  # Seen whole, a long crack would be too thin.
    return box.centre, max(side, box.long_side / LARGEST_MARK_OF_WINDOW)


def _opinion(seen: Judgement, box: Box) -> Opinion:
    damaged = -seen.log_odds(MARK, "sound")
    cells = place(seen.window, box.grown(round(seen.window.width / len(damaged) / 2)), damaged.shape[::-1])[1]
    rows, columns = np.unravel_index(
        np.argsort(damaged[cells.slices], axis=None)[-SCORED_CELLS:], cells[:1:-1]
    )
    rows, columns = rows + cells.y, columns + cells.x
    odds = {
        FindingKind(name): np.exp(plane[rows, columns].mean())
        for name, plane in list(seen.logits[MARK].items())[1:]
    }
    return Opinion(
        float(damaged[rows, columns].mean()),
        {kind: float(value / sum(odds.values())) for kind, value in odds.items()},
        seen.features[:, rows // CELLS_A_TOKEN, columns // CELLS_A_TOKEN].mean(axis=1),
    )


@dataclass(frozen=True)
class Checker:
    check: Check
    calibration: Calibration
    memory: VerdictMemory | None = None
    most_windows: int = 1
    least_proposal: float = 0.0

    @classmethod
    def of(cls, judge: Judge, calibration: Calibration, memory: VerdictMemory | None) -> Checker:
        return cls(partial(window_check, judge), calibration, memory, len(FRAMINGS), LEAST_PROPOSAL)

    def log_odds(self, proposal: Proposal, opinion: Opinion) -> float:
        check_weight, proposal_weight, offset = self.calibration
        taught = self.memory.shift(opinion.features) if self.memory else 0.0
        proposed = log_odds_of(min(proposal.score, SUREST_PROPOSAL))
        return check_weight * opinion.log_odds + proposal_weight * proposed + offset + taught

    def mark(self, proposal: Proposal, opinion: Opinion, allowance: float = 0.0) -> Mark:
        kind = max(opinion.kinds, key=lambda kind: opinion.kinds[kind] * (proposal.kinds.get(kind, 0) + 0.01))
        return Mark(kind, chance_of(self.log_odds(proposal, opinion) + allowance), proposal.box)
