"""The loss and the training loop of the defect networks, and the proposer's use of them."""

import math
from collections.abc import Callable, Iterable, Iterator
from itertools import compress

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from edge.imaging.picture import Pixels
from edge.vision.inspection.scanner import CLASSES
from train.defects.network import DefectNet
from train.defects.patches import PatchSampler
from train.defects.surfaces import BACKGROUND, SOUND, SOUND_OR_DIRTY, UNKNOWN
from train.network.hubnet import normalised
from train.optimizers import Optimizers
from train.processes import fast_precision
from train.progress import show_progress

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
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


def fit(
    network: nn.Module, optimizers: Optimizers, next_loss: Callable[[], Tensor], steps: int, rate: float
) -> None:
    """The rate warms up, and then falls along a cosine."""

    def losses() -> Iterator[Tensor]:
        for step in range(steps):
            loss = next_loss()
            network.zero_grad()
            loss.backward()
            share = min(1, (step + 1) / WARM_UP_STEPS) * (1 + math.cos(math.pi * step / steps)) / 2
            optimizers.rate.fill_(rate * share)
            optimizers.step()
            yield loss.detach()

    network.train()
    show_progress(losses(), 0, steps)
    network.to("cpu", memory_format=torch.contiguous_format).eval()  # type: ignore[call-overload]


def fit_proposer(network: DefectNet, sampler: PatchSampler, steps: int, rate: float) -> None:
    def next_loss() -> Tensor:
        spots = [sampler.spot() for _ in range(BATCH)]
        pictures, labels = batch_of(map(sampler.patch, spots))
        with fast_precision(DEVICE):
            logits = network(pictures)
        losses, is_sound = cell_losses(logits.float(), labels.long()), labels == SOUND
        is_hard = ((losses * is_sound > math.log(2)).sum((1, 2)) >= 2).tolist()
        sampler.hard_negatives.extend(compress(spots, is_hard))
        return with_hardest(losses, is_sound)

    network.to(DEVICE, memory_format=torch.channels_last)  # type: ignore[call-overload]
    fit(network, Optimizers(network, muon=True), next_loss, steps, rate)


def batch_of(patches: Iterable[tuple[Pixels, Pixels]]) -> tuple[Tensor, Tensor]:
    """A network's input, and the labels."""
    pictures, labels = (torch.from_numpy(np.stack(each)).to(DEVICE) for each in zip(*patches, strict=True))
    return normalised(pictures), labels
