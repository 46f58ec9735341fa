"""The check of a bundle of format 2, on which its owner's thresholds and verdicts rest."""

from collections.abc import Sequence

import cv2
import numpy as np

from edge.imaging.box import Box
from edge.imaging.picture import Picture
from edge.runtime.runner import Runner
from edge.vision.finding import FindingKind
from edge.vision.inspection.checker import Opinion
from edge.vision.inspection.scanner import Proposal, balance, chances_of

CHECK = "check"
CONTEXT_IN_MARKS = 1.7
SMALLEST_CROP_PX = 44


def crop_check(
    runner: Runner, kinds: Sequence[FindingKind], picture: Picture, proposals: Sequence[Proposal], *_: object
) -> dict[Proposal, Opinion]:
    """Side by side: the whole mark, and its plainest spot as the proposer saw it."""
    proposal, side_px = proposals[0], runner.picture.shape[1] // 2
    pair = runner.picture[:side_px]
    whole = max(CONTEXT_IN_MARKS * proposal.box.long_side, SMALLEST_CROP_PX / proposal.scale)
    picture.cut(Box.around(proposal.box.centre, whole, whole), pair[:, :side_px])
    picture.cut(Box.around(proposal.peak, *(side_px / proposal.scale,) * 2), pair[:, side_px:])
    sample = cv2.resize(pair, (32, 16), interpolation=cv2.INTER_NEAREST).reshape(-1, 3)
    balance(pair, tuple(np.sort(sample, axis=0)[2 * len(sample) // 3]))
    sound, logits, features = np.split(runner.infer()[:, 0, 0].copy(), [1, 1 + len(kinds)])
    shares = dict(zip(kinds, chances_of(logits).tolist(), strict=True))
    return {proposal: Opinion(float(np.logaddexp.reduce(logits) - sound[0]), shares, features)}
