"""Trains both looks: the first on patches, and then the second on what the first proposes."""

from copy import deepcopy
from itertools import islice
from typing import NamedTuple

import numpy as np
import torch

from edge.vision.finding import FindingKind
from edge.vision.inspection.checker import Calibration
from edge.vision.inspection.detector import as_settings
from edge.vision.inspection.scanner import KINDS
from train.defects.check_fitting import fit_checker
from train.defects.check_network import CROP_PX, CheckNet
from train.defects.checkpoint import DefectDesign, DefectNetworks, with_every_class
from train.defects.examples import checking_examples
from train.defects.fitting import fit
from train.defects.network import DefectNet
from train.defects.patches import PatchSampler

THRESHOLDS = dict.fromkeys(KINDS, 0.35) | {
    FindingKind.PAINT_LOSS: 0.3,
    FindingKind.STAIN: 0.5,
    FindingKind.CRACK: 0.55,
    FindingKind.MISSING_BOLT: 0.45,
}
SETTINGS = Calibration(1.16, 0.46, -1.2)._asdict() | as_settings(THRESHOLDS)
"""Chosen on photos that the shipped networks never saw: docs/findings.md."""


class DefectRecipe(NamedTuple):
    steps: int
    learning_rate: float
    examples: int
    """For the second look."""
    seed: int = 0


def train_defects(
    sampler: PatchSampler, recipe: DefectRecipe, start: DefectNetworks | None
) -> DefectNetworks:
    torch.manual_seed(recipe.seed)
    proposer = with_every_class(start.proposer) if start else DefectNet(pretrained=True)
    checker = deepcopy(start.checker) if start and start.checker else CheckNet(pretrained=True)
    fit(proposer, sampler, recipe.steps, recipe.learning_rate)
    examples = checking_examples(proposer, sampler, CROP_PX, np.random.default_rng(recipe.seed))
    fit_checker(checker, islice(examples, recipe.examples))
    return DefectNetworks(proposer, checker, DefectDesign(settings=SETTINGS))
