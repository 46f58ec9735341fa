"""Fits the defect network to patches."""

import logging
import math

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from edge.vision.inspection.scanner import CLASSES
from train.defects.network import DefectNet
from train.defects.patches import PatchSampler
from train.defects.surfaces import BACKGROUND, SOUND, UNKNOWN
from train.network.hubnet import normalised
from train.processes import has_fast_bfloat16

BATCH = 24
WARM_UP_STEPS = 60
DAMAGED_WEIGHT = 1.5
CRACK_WEIGHT = 3.5
"""A crack touches few cells, and among the seams it is otherwise cheapest never to see one."""
BACKGROUND_WEIGHT = 0.3
HARD_SHARE = 0.02
"""This share of the sound cells, the most defect-like, counts double: they are the false findings."""

log = logging.getLogger(__name__)


def cell_losses(logits: Tensor, labels: Tensor) -> Tensor:
    weights = torch.ones(UNKNOWN + 1, device=logits.device)
    weights[1 : len(CLASSES)], weights[BACKGROUND], weights[UNKNOWN] = DAMAGED_WEIGHT, BACKGROUND_WEIGHT, 0
    weights[CLASSES.index("crack")] = CRACK_WEIGHT
    targets = torch.where(labels >= BACKGROUND, SOUND, labels)
    return functional.cross_entropy(logits, targets, reduction="none") * weights[labels]


def fit(network: DefectNet, sampler: PatchSampler, steps: int, learning_rate: float) -> None:
    device = "cuda" if torch.cuda.is_available() else "cpu"
    network.to(device, memory_format=torch.channels_last).train()  # type: ignore[call-overload]
    optimiser = torch.optim.AdamW(network.parameters(), learning_rate, weight_decay=0.03, fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser,
        lambda step: min(1, (step + 1) / WARM_UP_STEPS) * (1 + math.cos(math.pi * step / steps)) / 2,
    )
    recent_losses = []
    for step in range(1, steps + 1):
        places = [sampler.place() for _ in range(BATCH)]
        pictures, labels = (
            torch.from_numpy(np.stack(column)).to(device)
            for column in zip(*map(sampler.patch, places), strict=True)
        )
        with torch.autocast(device, torch.bfloat16, enabled=has_fast_bfloat16(device)):
            logits = network(normalised(pictures))
        losses = cell_losses(logits.float(), labels.long())
        on_sound = losses * (labels == SOUND)
        loss = (
            losses.sum() + on_sound.flatten().topk(int(HARD_SHARE * losses.numel())).values.sum()
        ) / losses.numel()
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()

        fooled = ((on_sound > math.log(2)).sum((1, 2)) >= 2).tolist()
        sampler.fooled.extend(place for place, wrong in zip(places, fooled, strict=True) if wrong)
        recent_losses.append(loss.item())
        if step % 250 == 0:
            log.info("step %d of %d: loss %.4f", step, steps, np.mean(recent_losses))
            recent_losses.clear()
    network.to("cpu", memory_format=torch.contiguous_format).eval()  # type: ignore[call-overload]
