"""All that a training step is marked on, as one number."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from train.loss import DynamicThresholdLoss, dice_loss, plain_loss
from train.network.hubnet import Outputs
from train.sampling.batches import Batch

AUXILIARY_WEIGHT = 0.4
THRESHOLD_LOSS_WEIGHT = 8.0
"""Its pixel weights are mostly the floor of 0.1; this brings it level with Dice."""
ROOT_WEIGHT = 0.4
GEOMETRY_WEIGHT = 0.15
COMPONENT_WEIGHT = 0.2
GEOMETRY_KNEE = 2.0
"""Errors count by their square up to here, so that a doubtful yaw shrinks, and its length is a confidence."""


class Objective(nn.Module):
    def __init__(self, classes: int, threshold_loss: bool) -> None:
        super().__init__()
        self.threshold_loss = DynamicThresholdLoss(classes)
        self._classes, self._uses_thresholds = classes, threshold_loss

    def forward(self, outputs: Outputs, batch: Batch) -> Tensor:
        logits, auxiliary = (each.float().contiguous() for each in outputs)
        shares, classes = batch.shares, self._classes
        coarse_shares = functional.avg_pool2d(shares, shares.shape[2] // auxiliary.shape[2])
        loss = self._class_loss(logits[:, :classes], shares)
        loss = loss + AUXILIARY_WEIGHT * plain_loss(auxiliary[:, :classes], coarse_shares)
        if logits.shape[1] == classes:
            return loss
        extras = _fitted(batch.extras, logits)
        return (
            loss
            + ROOT_WEIGHT * _root_loss(logits[:, classes], extras[:, 0])
            + GEOMETRY_WEIGHT * _geometry_loss(logits[:, classes + 1 :], extras[:, 1:])
            + COMPONENT_WEIGHT * _component_loss(auxiliary[:, classes:], _fitted(batch.components, auxiliary))
        )

    def _class_loss(self, logits: Tensor, shares: Tensor) -> Tensor:
        logits = functional.interpolate(logits, shares.shape[2:], mode="bilinear")
        if not self._uses_thresholds:
            return plain_loss(logits, shares)
        log_probabilities = logits.log_softmax(1)
        threshold_loss = self.threshold_loss(log_probabilities, shares)
        return THRESHOLD_LOSS_WEIGHT * threshold_loss + dice_loss(log_probabilities.exp(), shares)


def with_teacher_labels(batch: Batch, teachers_extras: Tensor) -> Batch:
    """Photos have no roots or geometry marked. Fine-tuning keeps what the network said of them before."""
    kept = functional.interpolate(teachers_extras.float(), batch.extras.shape[2:], mode="bilinear")
    kept[:, 0] = kept[:, 0].sigmoid()
    on_rotor = (batch.shares[:, 1:2, ::2, ::2] > 0.5) | (kept[:, :1] > 0.5)
    kept[:, 1:].masked_fill_(~on_rotor, torch.nan)
    return batch._replace(extras=batch.extras.where(~batch.extras.isnan(), kept))


def _fitted(cells: Tensor, like: Tensor) -> Tensor:
    step = cells.shape[-1] // like.shape[-1]
    return cells[..., ::step, ::step]


def _root_loss(logits: Tensor, is_root: Tensor) -> Tensor:
    known, is_root = ~is_root.isnan(), is_root.nan_to_num()
    found = logits.sigmoid() * known
    common, total = (found * is_root).sum(), (found.square() + is_root.square()).sum()
    entropy = functional.binary_cross_entropy_with_logits(logits, is_root, known.float())
    return 2 * entropy + 1 - (2 * common + 1) / (total + 1)


def _geometry_loss(found: Tensor, true: Tensor) -> Tensor:
    """A mean for each picture, so that a close-up, which says least, counts no more than a whole hub."""
    known = ~true.isnan()
    errors = functional.smooth_l1_loss(found, true.nan_to_num(), reduction="none", beta=GEOMETRY_KNEE) * known
    return (errors.sum((2, 3)) / (known.sum((2, 3)) + 1)).sum(1).mean()


def _component_loss(logits: Tensor, components: Tensor) -> Tensor:
    entropy = functional.cross_entropy(logits, components.long() - 1, ignore_index=-1, reduction="sum")
    return entropy / (components.count_nonzero() + 1)
