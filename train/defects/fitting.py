"""Fits the proposing network to patches."""

import math
from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from edge.vision.inspection.scanner import CLASSES
from train.defects.network import DefectNet
from train.defects.patches import PatchSampler
from train.defects.surfaces import BACKGROUND, SOUND, SOUND_OR_DIRTY, UNKNOWN
from train.network.hubnet import normalised
from train.optimizers import Optimizers
from train.processes import has_fast_bfloat16
from train.progress import show_progress

BATCH = 24
WARM_UP_STEPS = 60
NEIGHBOURHOOD_CELLS = 7
BACKGROUND_WEIGHT = 0.6
HARD_SHARE = 0.02
"""This share of the sound cells, the most defect-like, counts double: they are the false findings."""


def cell_losses(logits: Tensor, labels: Tensor, classes: tuple[str, ...] = CLASSES) -> Tensor:
    weights = torch.ones(UNKNOWN + 1, device=logits.device)
    weights[BACKGROUND], weights[UNKNOWN] = BACKGROUND_WEIGHT, 0
    targets = torch.where(labels >= BACKGROUND, SOUND, labels)
    # A crack or a chip touches few cells, and it would otherwise be cheapest never to see one.
    crowding = functional.avg_pool2d(
        (targets != SOUND).float(), NEIGHBOURHOOD_CELLS, 1, NEIGHBOURHOOD_CELLS // 2
    )
    rarity = torch.where(targets == SOUND, 1, crowding.clamp(min=0.15) ** -0.7)
    log_chances = logits.log_softmax(1)
    either = torch.logaddexp(log_chances[:, SOUND], log_chances[:, classes.index("stain")])
    right = torch.where(labels == SOUND_OR_DIRTY, either, log_chances.gather(1, targets[:, None])[:, 0])
    return -right * weights[labels] * rarity


def with_hardest(losses: Tensor, is_sound: Tensor) -> Tensor:
    hardest = (losses * is_sound).flatten().topk(int(HARD_SHARE * losses.numel())).values
    return (losses.sum() + hardest.sum()) / losses.numel()


def rate_share(step: int, steps: int) -> float:
    return min(1, (step + 1) / WARM_UP_STEPS) * (1 + math.cos(math.pi * step / steps)) / 2


def fit(network: DefectNet, sampler: PatchSampler, steps: int, learning_rate: float) -> None:
    device = "cuda" if torch.cuda.is_available() else "cpu"
    network.to(device, memory_format=torch.channels_last).train()  # type: ignore[call-overload]
    show_progress(_steps(network, sampler, steps, learning_rate, device), 0, steps)
    network.to("cpu", memory_format=torch.contiguous_format).eval()  # type: ignore[call-overload]


def _steps(
    network: DefectNet, sampler: PatchSampler, steps: int, rate: float, device: str
) -> Iterator[float]:
    optimizers = Optimizers(network, muon=True)
    for step in range(steps):
        spots = [sampler.spot() for _ in range(BATCH)]
        pictures, labels = (
            torch.from_numpy(np.stack(column)).to(device)
            for column in zip(*map(sampler.patch, spots), strict=True)
        )
        with torch.autocast(device, torch.bfloat16, enabled=has_fast_bfloat16(device)):
            logits = network(normalised(pictures))
        losses = cell_losses(logits.float(), labels.long())
        on_sound = losses * (labels == SOUND)
        loss = with_hardest(losses, labels == SOUND)
        network.zero_grad()
        loss.backward()
        optimizers.rate.fill_(rate * rate_share(step, steps))
        optimizers.step()

        fooled = ((on_sound > math.log(2)).sum((1, 2)) >= 2).tolist()
        sampler.fooled.extend(spot for spot, wrong in zip(spots, fooled, strict=True) if wrong)
        yield loss.item()
