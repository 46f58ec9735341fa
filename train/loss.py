"""The paper's dynamic threshold loss, repaired, and the Dice term added to it.

As printed, the weight |p - T|^gamma is zero wherever p = T. The first thresholds, 0.3 and 0.7, sum to 1,
so answering "hub, 0.7" everywhere costs nothing, and the moving average then holds the thresholds there.
The repair: no gradient flows through the weight, and the weight has a floor.
"""

import torch
from torch import Tensor, nn

GAMMA = 2.0
WEIGHT_FLOOR = 0.1
AVERAGING_RATE = 0.01
BACKGROUND_THRESHOLD, OBJECT_THRESHOLD = 0.3, 0.7
BACKGROUND_ALPHA, OBJECT_ALPHA = 1.0, 1.5


class DynamicThresholdLoss(nn.Module):
    thresholds: Tensor
    alphas: Tensor

    def __init__(self, classes: int, *, as_printed: bool = False) -> None:
        super().__init__()
        self.as_printed = as_printed
        objects = classes - 1
        self.register_buffer(
            "thresholds", torch.tensor([BACKGROUND_THRESHOLD] + [OBJECT_THRESHOLD] * objects)
        )
        self.register_buffer("alphas", torch.tensor([BACKGROUND_ALPHA] + [OBJECT_ALPHA] * objects))

    def forward(self, log_probabilities: Tensor, shares: Tensor) -> Tensor:
        """`shares` is N x classes x H x W: how much of each pixel each class covers."""
        probabilities = log_probabilities.exp()
        weights = (probabilities - self.thresholds.view(-1, 1, 1)).abs() ** GAMMA
        if not self.as_printed:
            weights = weights.detach() + WEIGHT_FLOOR
        self._move_thresholds(probabilities.detach(), shares)
        return -(shares * self.alphas.view(-1, 1, 1) * weights * log_probabilities).sum(1).mean()

    def _move_thresholds(self, probabilities: Tensor, shares: Tensor) -> None:
        pixels = shares.sum((0, 2, 3))
        means = (probabilities * shares).sum((0, 2, 3)) / pixels.clamp(min=1)
        self.thresholds.lerp_(means, AVERAGING_RATE * (pixels >= 1))


def dice_loss(probabilities: Tensor, shares: Tensor) -> Tensor:
    """For each picture and object class, so that a small hub counts as much as a large one."""
    found, true = probabilities[:, 1:], shares[:, 1:]
    common, total = (found * true).sum((2, 3)), (found.square() + true.square()).sum((2, 3))
    return (1 - (2 * common + 1) / (total + 1)).mean()


def plain_loss(logits: Tensor, shares: Tensor) -> Tensor:
    """Cross-entropy and Dice."""
    return nn.functional.cross_entropy(logits, shares) + dice_loss(logits.softmax(1), shares)
