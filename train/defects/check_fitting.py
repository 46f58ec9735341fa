"""Fits the second look's linear layer: logistic regression on frozen features."""

from collections.abc import Iterable, Iterator
from itertools import islice

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from edge.imaging.picture import Pixels
from edge.vision.inspection.scanner import CLASSES
from train.defects.check_network import CheckNet
from train.defects.surfaces import SOUND
from train.network.hubnet import normalised

BATCH = 32
WEIGHT_DECAY = 2.0
"""Strong, since most examples are painted and the layer must hold on real ones."""
ITERATIONS = 60
SPREAD_FLOOR = 0.2
"""Of the median spread: a feature that hardly varies must not have its rounding errors magnified."""


def fit_checker(network: CheckNet, examples: Iterable[tuple[Pixels, int]]) -> None:
    features, labels = map(torch.cat, zip(*_pooled(network, iter(examples)), strict=True))
    mean, spread = features.mean(0), features.std(0)
    gain = 1 / (spread + SPREAD_FLOOR * spread.median() + 1e-3)
    weight, bias = logistic_regression(features.sub_(mean).mul_(gain), labels)
    for target, value in (
        (network.mean, mean),
        (network.gain, gain),
        (network.linear.weight, weight),
        (network.linear.bias, bias),
    ):
        assert target is not None
        target.copy_(value.view_as(target))


def _pooled(network: CheckNet, examples: Iterator[tuple[Pixels, int]]) -> Iterator[tuple[Tensor, Tensor]]:
    while batch := list(islice(examples, BATCH)):
        pairs, labels = zip(*batch, strict=True)
        yield network.pooled(normalised(torch.from_numpy(np.stack(pairs)))).flatten(1), torch.tensor(labels)


def logistic_regression(
    features: Tensor, labels: Tensor, decay: float = WEIGHT_DECAY
) -> tuple[Tensor, Tensor]:
    """Weights and biases. The sound examples together count as much as the damaged."""
    weight = torch.zeros(len(CLASSES), features.shape[1], requires_grad=True)
    bias = torch.zeros(len(CLASSES), requires_grad=True)
    sound_share = float((labels == SOUND).float().mean().clamp(0.05, 0.95))
    counts = torch.where(torch.arange(len(CLASSES)) == SOUND, 1 / sound_share, 1 / (1 - sound_share))
    optimizer = torch.optim.LBFGS(
        [weight, bias], max_iter=ITERATIONS, history_size=10, line_search_fn="strong_wolfe"
    )

    def loss() -> Tensor:
        optimizer.zero_grad()
        value = (
            functional.cross_entropy(features @ weight.T + bias, labels, counts)
            + decay / 2 * weight.square().sum()
        )
        value.backward()
        return value

    optimizer.step(loss)
    return weight.detach(), bias.detach()
