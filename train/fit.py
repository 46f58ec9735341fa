"""The training loop."""

import time
from collections.abc import Iterator
from pathlib import Path

import msgspec
import torch
from msgspec.structs import replace
from torch import Tensor, nn
from torch.nn import functional

from edge.errors import HubwatchError
from train.checkpoint import read_checkpoint, write_checkpoint
from train.design import Design
from train.loss import DynamicThresholdLoss, dice_loss, plain_loss
from train.network.hubnet import HubNet, normalised
from train.optimizers import Optimizers
from train.sampling.batches import Batches
from train.team import Team, has_fast_bfloat16

AUXILIARY_WEIGHT = 0.4
THRESHOLD_LOSS_WEIGHT = 8.0
"""Its pixel weights are mostly the floor of 0.1; this brings it level with Dice."""
WARM_UP_SHARE = 0.03
FROZEN_NORM_SHARE = 0.15
SAVE_EVERY_S = 60


class Recipe(msgspec.Struct, frozen=True):
    """What must stay the same for a run to resume."""

    steps: int
    batch: int
    learning_rate: float
    rendered_share: float
    leave_out: tuple[str, ...]
    seed: int
    threshold_loss: bool = True
    """False puts cross-entropy in place of the dynamic threshold loss."""
    muon: bool = False
    """False leaves every weight to AdamW."""


class _RunHeader(msgspec.Struct):
    design: Design
    recipe: Recipe
    step: int


class Run:
    def __init__(self, network: HubNet, design: Design, recipe: Recipe, team: Team) -> None:
        self.team = team
        self.device = team.device
        self.network = network.to(self.device, memory_format=torch.channels_last)  # type: ignore[call-overload]
        self._shared_network = team.share(self.network)
        self.design, self.recipe, self.step = design, recipe, 0
        self.loss = DynamicThresholdLoss(len(design.classes)).to(self.device)
        self.optimizers = Optimizers(network, recipe.muon)

    def save(self, path: Path) -> None:
        groups = {"network": self.network.state_dict(), "loss": self.loss.state_dict()}
        write_checkpoint(
            path, groups | self.optimizers.moments(), design=self.design, recipe=self.recipe, step=self.step
        )

    def resume(self, path: Path) -> None:
        groups, header = read_checkpoint(path, _RunHeader)
        # A run keeps the optimizer that it began with.
        if (header.design, header.recipe) != (self.design, replace(self.recipe, muon=header.recipe.muon)):
            raise HubwatchError(
                f"{path} is from a run with other settings ({header.design.size}, {header.recipe}): "
                "repeat them to resume it, or choose another --out"
            )
        self.network.load_state_dict(groups["network"])
        self.loss.load_state_dict(groups["loss"])
        self.recipe, self.optimizers = header.recipe, Optimizers(self.network, header.recipe.muon)
        self.optimizers.load_moments(groups)
        self.step = header.step

    def fit(self, batches: Batches, path: Path, workers: int = 0) -> Iterator[float]:
        """Yields each step's loss, and saves to `path` every minute and at the end."""
        steps = range(self.step, self.recipe.steps)
        saved_s = time.monotonic()
        for pictures, shares in torch.utils.data.DataLoader(
            batches, None, sampler=steps, num_workers=workers
        ):
            rate = self._schedule()
            shares = shares.to(self.device)
            logits, auxiliary = self._logits(pictures.to(self.device))
            loss = self._loss(logits, shares) + AUXILIARY_WEIGHT * self._auxiliary_loss(auxiliary, shares)
            self.network.zero_grad()
            loss.backward()
            nn.utils.clip_grad_norm_(self.network.parameters(), 2.0, foreach=True)
            self.optimizers.step(rate)
            self.step += 1
            is_due = self.step == self.recipe.steps or time.monotonic() - saved_s > SAVE_EVERY_S
            if is_due and self.team.leads:
                self.save(path)
                saved_s = time.monotonic()
            yield loss.item()

    def _schedule(self) -> float:
        """Sets the norms' mode for this step, and gives its learning rate."""
        done = (self.step + 0.5) / self.recipe.steps
        # Windows and whole frames have different statistics, and flight has one set for both: end on that.
        for module in self.network.modules():
            module.training = not (isinstance(module, nn.BatchNorm2d) and done > 1 - FROZEN_NORM_SHARE)
        return self.recipe.learning_rate * min(done / WARM_UP_SHARE, 1 - done)

    def _logits(self, pictures: Tensor) -> tuple[Tensor, Tensor]:
        with torch.autocast(self.device.type, torch.bfloat16, enabled=has_fast_bfloat16(self.device.type)):
            logits, auxiliary = self._shared_network(normalised(pictures))
        return logits.float().contiguous(), auxiliary.float().contiguous()

    def _loss(self, logits: Tensor, shares: Tensor) -> Tensor:
        logits = functional.interpolate(logits, shares.shape[2:], mode="bilinear")
        if not self.recipe.threshold_loss:
            return plain_loss(logits, shares)
        log_probabilities = logits.log_softmax(1)
        threshold_loss = self.loss(log_probabilities, shares)
        return THRESHOLD_LOSS_WEIGHT * threshold_loss + dice_loss(log_probabilities.exp(), shares)

    @staticmethod
    def _auxiliary_loss(logits: Tensor, shares: Tensor) -> Tensor:
        return plain_loss(logits, functional.avg_pool2d(shares, shares.shape[2] // logits.shape[2]))
