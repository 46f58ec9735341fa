"""What the second look learns from: the first look's own proposals on training patches, right and wrong."""

from collections.abc import Iterator

import cv2
import numpy as np
import torch
from numpy.random import Generator

from edge.imaging.box import Box
from edge.imaging.picture import PackedPicture, Pixels
from edge.vision.inspection.checker import crops_of
from edge.vision.inspection.scanner import CELL_PX, KINDS, Proposal, proposals_in
from train.defects.decal import log_uniform
from train.defects.network import DefectNet
from train.defects.patches import PatchSampler
from train.defects.surfaces import BACKGROUND, SOUND, UNKNOWN
from train.network.hubnet import normalised
from train.processes import has_fast_bfloat16

SIDE_PX = 256
LEAST_CHANCE = 0.15
"""Lower than in flight, since the first look is seldom fooled by what it was trained on."""
MOST_FALSE_A_PATCH = 2
CORNER_SHARE = 0.3


def checking_examples(
    network: DefectNet, sampler: PatchSampler, crop_px: int, rng: Generator
) -> Iterator[tuple[Pixels, int]]:
    """Without end: a proposal's crops, and its index in CLASSES."""
    whole = Box(0, 0, SIDE_PX, SIDE_PX)
    while True:
        patches = [sampler.patch(sampler.spot(), SIDE_PX) for _ in range(8)]
        with torch.no_grad(), torch.autocast("cpu", torch.bfloat16, enabled=has_fast_bfloat16("cpu")):
            logits = network(normalised(torch.from_numpy(np.stack([bgr for bgr, _ in patches]))))
        for (bgr, labels), chances in zip(patches, logits.float().softmax(1).numpy(), strict=True):
            near_turbine = cv2.dilate((labels != BACKGROUND).view(np.uint8), np.ones((5, 5), np.uint8))
            proposals = proposals_in(chances[1:] * near_turbine, whole, whole, LEAST_CHANCE)
            proposals.sort(key=lambda proposal: -proposal.score)
            if rng.random() < CORNER_SHARE:
                proposals += _on_a_corner(bgr, labels, rng)
            labelled = [(proposal, label_of(proposal, labels)) for proposal in proposals]
            false = [each for each in labelled if each[1] == SOUND][:MOST_FALSE_A_PATCH]
            for proposal, label in false + [each for each in labelled if SOUND < each[1] < BACKGROUND]:
                yield crops_of(PackedPicture(bgr), proposal, crop_px), label


def label_of(proposal: Proposal, labels: Pixels) -> int:
    """UNKNOWN unless it is centred on a defect, or clear of all."""
    x, y, width, height = proposal.box.grown(CELL_PX).intersect(Box(0, 0, *(len(labels) * CELL_PX,) * 2))
    near = labels[y // CELL_PX : (y + height) // CELL_PX, x // CELL_PX : (x + width) // CELL_PX]
    if np.isin(near, (SOUND, BACKGROUND)).all():
        return SOUND
    label = int(labels[int(proposal.peak[1]) // CELL_PX, int(proposal.peak[0]) // CELL_PX])
    return label if SOUND < label < BACKGROUND else UNKNOWN


def _on_a_corner(bgr: Pixels, labels: Pixels, rng: Generator) -> list[Proposal]:
    """Some fitting or junction on sound paint, which on another make might have been proposed."""
    sound = cv2.resize((labels == SOUND).view(np.uint8), (SIDE_PX // 2,) * 2, interpolation=cv2.INTER_NEAREST)
    grey = cv2.pyrDown(cv2.cvtColor(bgr, cv2.COLOR_BGR2GRAY))
    corners = cv2.goodFeaturesToTrack(grey, 8, 0.05, 8, mask=sound)
    if corners is None:
        return []
    x, y = (2 * corners[rng.integers(len(corners)), 0]).tolist()
    side = log_uniform(rng, 12, 80)
    box = Box.around((x, y), side, side * rng.uniform(0.4, 1))
    return [Proposal(box, 0.0, np.zeros(len(KINDS), np.float32), (x, y), 1.0)]
