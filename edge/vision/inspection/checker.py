"""The second look: the judge sees each proposal in its surroundings, and tells hardware from harm."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from edge.imaging.box import Box
from edge.imaging.picture import Picture, place
from edge.runtime.runner import Logits
from edge.vision.finding import FindingKind
from edge.vision.inspection.judge import CELLS_A_TOKEN, MARK, TOKEN_PX, Judge
from edge.vision.inspection.memory import VerdictMemory
from edge.vision.inspection.scanner import Mark, Proposal, chance_of, log_odds_of

LARGEST_MARK_OF_WINDOW = 0.5
SCORED_CELLS = 3
LEAST_PROPOSAL = 0.45
"""A third of all proposals score less, and hardly one of them would become a finding."""
SUREST_PROPOSAL = 0.999
LOOKS = ((0, False), (0.5, True), (0.25, True), (0.75, False))
"""A shift in tokens, and whether it is mirrored. Their mean hardly depends on where the tokens fall."""


class Calibration(NamedTuple):
    """How the two looks' log odds add up to the score's."""

    check_weight: float = 0.5
    proposal_weight: float = 0.5
    score_offset: float = 0.0

    @classmethod
    def of(cls, settings: Mapping[str, float]) -> Calibration:
        return cls(**{name: settings[name] for name in cls._fields if name in settings})


class Opinion(NamedTuple):
    """The second look's, of one proposal."""

    log_odds: float
    kinds: dict[FindingKind, float]
    """The share of each."""
    features: Logits
    looks: int = 1


SecondLook = Callable[[Picture, Proposal, tuple[float, ...], int], Opinion]
"""Takes the hub's paint, and which of LOOKS to take."""


def window_look(
    judge: Judge, picture: Picture, proposal: Proposal, paint_bgr: tuple[float, ...], number: int
) -> Opinion:
    """The window is placed by the mark itself, so the first look's tiles have no say in it."""
    side, box, centre = judge.side_px / proposal.scale, proposal.box, proposal.box.centre
    if box.long_side > LARGEST_MARK_OF_WINDOW * side:
        if proposal.likeliest_kind is FindingKind.CRACK:
            centre = proposal.peak  # Seen whole, a long crack would be too thin.
        else:
            side = box.long_side / LARGEST_MARK_OF_WINDOW
    shift, mirrored = LOOKS[number]
    shift_px = shift * side * TOKEN_PX / judge.side_px
    seen = judge.see(
        picture, Box.around((centre[0] + shift_px, centre[1] + shift_px), side, side), paint_bgr, mirrored
    )
    damaged = -seen.log_odds(MARK, "sound")
    cells = place(seen.window, box.grown(round(side / len(damaged) / 2)), damaged.shape[::-1])[1]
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
    look: SecondLook
    calibration: Calibration
    memory: VerdictMemory | None = None
    most_looks: int = 1
    least_proposal: float = 0.0

    @classmethod
    def of(cls, judge: Judge, calibration: Calibration, memory: VerdictMemory | None) -> Checker:
        return cls(partial(window_look, judge), calibration, memory, len(LOOKS), LEAST_PROPOSAL)

    def again(
        self, picture: Picture, proposal: Proposal, paint_bgr: tuple[float, ...], so_far: Opinion
    ) -> Opinion:
        """With one more look in its mean."""
        further, looks = self.look(picture, proposal, paint_bgr, so_far.looks), so_far.looks + 1
        return so_far._replace(
            log_odds=so_far.log_odds + (further.log_odds - so_far.log_odds) / looks, looks=looks
        )

    def log_odds(self, proposal: Proposal, opinion: Opinion) -> float:
        check_weight, proposal_weight, offset = self.calibration
        taught = self.memory.shift(opinion.features) if self.memory else 0.0
        proposed = log_odds_of(min(proposal.score, SUREST_PROPOSAL))
        return check_weight * opinion.log_odds + proposal_weight * proposed + offset + taught

    def mark(self, proposal: Proposal, opinion: Opinion, allowance: float = 0.0) -> Mark:
        kind = max(opinion.kinds, key=lambda kind: opinion.kinds[kind] * (proposal.kinds.get(kind, 0) + 0.01))
        return Mark(kind, chance_of(self.log_odds(proposal, opinion) + allowance), proposal.box)
