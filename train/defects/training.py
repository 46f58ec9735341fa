"""Trains the proposer on patches, and then the judge's heads on windows."""

import math
from typing import NamedTuple

import torch

from edge.vision.finding import FindingKind
from edge.vision.inspection.checker import Calibration
from edge.vision.inspection.detector import as_settings
from train.defects.backbone import shipped_backbone
from train.defects.checkpoint import DefectNetworks
from train.defects.fitting import fit_proposer
from train.defects.head_fitting import (
    BATCH,
    Losses,
    Windows,
    draw_windows,
    fit_head,
    hard_negatives,
    mark_losses,
    usual_features,
)
from train.defects.judge_network import Head, Heads
from train.defects.network import DefectNet
from train.defects.patches import PatchSampler
from train.defects.rotors import RotorSampler

ROUNDS, LAST_EPOCHS = 4, 8
THRESHOLDS = {
    FindingKind.CRACK: 0.55,
    FindingKind.CORROSION: 0.65,
    FindingKind.PAINT_LOSS: 0.35,
    FindingKind.STAIN: 0.7,
    FindingKind.LIGHTNING: 0.55,
    FindingKind.MISSING_BOLT: 0.45,
    FindingKind.BROKEN_SHELL: 0.5,
}
ROTOR_CALIBRATION = {
    "broken_shell_gain": 1.0,
    "broken_shell_offset": -0.15,
    "stain_gain": 0.6,
    "stain_offset": -0.7,
}
SETTINGS = Calibration(0.55, 0.41, -1.6)._asdict() | ROTOR_CALIBRATION | as_settings(THRESHOLDS)
"""Chosen on photos that the shipped networks never saw: docs/findings.md."""


class DefectRecipe(NamedTuple):
    steps: int
    learning_rate: float
    windows: int
    """For the judge's head for marks."""
    seed: int = 0


def train_defects(
    sampler: PatchSampler, recipe: DefectRecipe, proposer: DefectNet | None, heads: Heads
) -> DefectNetworks:
    """Trains `proposer`, or else a new one, and the head for marks. The head for the rotor stays as it is."""
    torch.manual_seed(recipe.seed)
    proposer = proposer or DefectNet(pretrained=True)
    fit_proposer(proposer, sampler, recipe.steps, recipe.learning_rate)
    heads.usual.copy_(usual_features(train_head(heads.marks, sampler, mark_losses, recipe.windows)))
    return DefectNetworks(proposer, heads, SETTINGS)


def train_head(head: Head, sampler: PatchSampler | RotorSampler, losses: Losses, windows: int) -> Windows:
    """In rounds. Fresh windows that fool the head are drawn again in the next. Returns the last round's."""
    backbone, rounds, each = shipped_backbone(), [], math.ceil(windows / ROUNDS)
    for number in range(ROUNDS):
        rounds.append(draw_windows(backbone, sampler, each))
        if number:
            sampler.hard_negatives.extend(hard_negatives(head, rounds[-1], losses))
        epochs = LAST_EPOCHS if number == ROUNDS - 1 else 2
        fit_head(head, rounds, losses, math.ceil(epochs * each * len(rounds) / BATCH))
    return rounds[-1]
