"""Fits the judge's heads. The backbone is frozen, so each window's features are worked out once and kept."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from edge.vision.inspection.judge import CELLS_A_TOKEN, TOKEN_PX
from train.defects.backbone import FEATURES, SIDE, WIDTH, WINDOW_PX, Backbone
from train.defects.fitting import DEVICE, batch_of, cell_losses, fit, with_hardest
from train.defects.judge_network import ROTOR_CLASSES, Head
from train.defects.patches import PatchSampler
from train.defects.rotors import HUB, NOT_HUB, RotorSampler
from train.defects.surfaces import BACKGROUND, SOUND, UNKNOWN
from train.optimizers import Optimizers
from train.processes import fast_precision, has_fast_bfloat16

BATCH, BACKBONE_BATCH = 32, 4
LEVELS_A_UNIT = 16
"""Features are kept as bytes, which is 0.3 MB a window."""
LEARNING_RATE, WEIGHT_DECAY = 2e-3, 0.05
PART_WEIGHT = 0.3
CELL_PX = TOKEN_PX // CELLS_A_TOKEN

Losses = Callable[[Tensor, Tensor], tuple[Tensor, Tensor]]
"""From logits and labels: the loss, and how many sound cells of each window were taken for damaged."""


class Windows(NamedTuple):
    features: Tensor
    """N x SIDE x SIDE x FEATURES."""
    labels: Tensor
    spots: list[Any]


def mark_losses(logits: Tensor, labels: Tensor) -> tuple[Tensor, Tensor]:
    losses, is_sound = cell_losses(logits, labels), (labels == SOUND) | (labels == BACKGROUND)
    return with_hardest(losses, labels == SOUND), ((logits.argmax(1) != SOUND) & is_sound).sum((1, 2))


def rotor_losses(logits: Tensor, labels: Tensor) -> tuple[Tensor, Tensor]:
    damage, parts = logits.tensor_split([len(ROTOR_CLASSES)], 1)
    losses = cell_losses(damage, labels[:, 0], ROTOR_CLASSES)
    parts = parts.log_softmax(1)
    truth = labels[:, 1]
    not_hub = torch.logaddexp(parts[:, HUB - 1], parts[:, HUB + 1])
    right = torch.where(truth == NOT_HUB, not_hub, parts.gather(1, (truth % NOT_HUB)[:, None])[:, 0])
    is_sound = labels[:, 0] == SOUND
    loss = with_hardest(losses, is_sound) - PART_WEIGHT * right.mean()
    return loss, ((damage.argmax(1) != SOUND) & is_sound).sum((1, 2))


@torch.no_grad()
def draw_windows(backbone: Backbone, sampler: PatchSampler | RotorSampler, count: int) -> Windows:
    features, labels = torch.empty(count, SIDE, SIDE, FEATURES, dtype=torch.int8), []
    spots: list[Any] = [sampler.spot() for _ in range(count)]
    backbone.to(DEVICE)
    for start in range(0, count, BACKBONE_BATCH):
        batch = np.s_[start : start + BACKBONE_BATCH]
        pictures, cells = batch_of(sampler.patch(spot, WINDOW_PX, CELL_PX) for spot in spots[batch])
        with fast_precision(DEVICE):
            features[batch] = (
                (backbone(pictures).permute(0, 2, 3, 1) * LEVELS_A_UNIT).round().clamp(-127, 127)
            )
        labels.append(cells.cpu())
    return Windows(features, torch.cat(labels), spots)


def fit_head(head: Head, rounds: list[Windows], losses: Losses, steps: int) -> None:
    windows = [window for each in rounds for window in zip(each.features, each.labels, strict=True)]

    def next_loss() -> Tensor:
        chosen = [windows[number] for number in torch.randint(len(windows), (BATCH,)).tolist()]
        features, labels = map(torch.stack, zip(*chosen, strict=True))
        return _losses_of(head, features, labels, losses)[0]

    optimizers = Optimizers(head.to(DEVICE), muon=False, weight_decay=WEIGHT_DECAY)
    fit(head, optimizers, next_loss, steps, LEARNING_RATE)


@torch.no_grad()
def hard_negatives(head: Head, windows: Windows, losses: Losses) -> list[Any]:
    """Where the head sees damage that is not there, in windows that it has not learnt from."""
    batches = zip(windows.features.split(BATCH), windows.labels.split(BATCH), strict=True)
    false = torch.cat(
        [_losses_of(head.to(DEVICE), features, labels, losses)[1] for features, labels in batches]
    )
    return [spot for spot, cells in zip(windows.spots, false.tolist(), strict=True) if cells >= 3]


def usual_features(windows: Windows) -> Tensor:
    """The last block's, on average over the marks."""
    labels = windows.labels[:, ::CELLS_A_TOKEN, ::CELLS_A_TOKEN]
    marked = windows.features[..., -WIDTH:][(labels != SOUND) & (labels != BACKGROUND) & (labels != UNKNOWN)]
    return marked.float().mean(0).view(1, -1, 1, 1) / LEVELS_A_UNIT


def _losses_of(head: Head, features: Tensor, labels: Tensor, losses: Losses) -> tuple[Tensor, Tensor]:
    with fast_precision(DEVICE):
        dtype = torch.bfloat16 if has_fast_bfloat16(DEVICE) else torch.float32
        logits = head(features.to(DEVICE, dtype).permute(0, 3, 1, 2).div_(LEVELS_A_UNIT))
    return losses(functional.pixel_shuffle(logits.float(), CELLS_A_TOKEN), labels.to(DEVICE).long())
