"""The training loop."""

import time
from collections.abc import Iterator
from pathlib import Path

import msgspec
import torch
from torch import Tensor, nn

from edge.errors import HubwatchError
from train.checkpoint import read_checkpoint, write_checkpoint
from train.cuda_graphs import GraphedStep
from train.design import Design
from train.network.hubnet import HubNet, Outputs, normalised
from train.objective import Objective, with_teacher_labels
from train.optimizers import Optimizers
from train.processes import Processes, fast_precision
from train.sampling.batches import Batch, Batches
from train.sampling.feed import feed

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
    batch_uses: int = 1
    """How many steps each batch serves."""


class _RunHeader(msgspec.Struct):
    design: Design
    recipe: Recipe
    step: int


def recipe_of(path: Path) -> Recipe:
    return read_checkpoint(path, _RunHeader)[1].recipe


class Run:
    def __init__(
        self,
        network: HubNet,
        design: Design,
        recipe: Recipe,
        processes: Processes,
        teacher: HubNet | None = None,
    ) -> None:
        """`teacher` is the network that is being fine-tuned, as it was, if it has geometry to keep."""
        self.processes = processes
        self.device = processes.device
        self.network = network.to(self.device, memory_format=torch.channels_last)  # type: ignore[call-overload]
        self._shared_network = processes.share(self.network)
        self.design, self.recipe, self.step = design, recipe, 0
        self._teacher = teacher.to(self.device) if teacher else None
        self._objective = Objective(len(design.classes), recipe.threshold_loss).to(self.device)
        self.loss = self._objective.threshold_loss
        self.optimizers = Optimizers(network, recipe.muon)
        self._norms = [each for each in network.modules() if isinstance(each, nn.BatchNorm2d)]

    def save(self, path: Path) -> None:
        groups = {"network": self.network.state_dict(), "loss": self.loss.state_dict()}
        write_checkpoint(
            path, groups | self.optimizers.moments(), design=self.design, recipe=self.recipe, step=self.step
        )

    def resume(self, path: Path) -> None:
        groups, header = read_checkpoint(path, _RunHeader)
        if (header.design, header.recipe) != (self.design, self.recipe):
            raise HubwatchError(
                f"{path} is from a run with other settings ({header.design.size}, {header.recipe}): "
                "repeat them to resume it, or choose another --out"
            )
        self.network.load_state_dict(groups["network"])
        self.loss.load_state_dict(groups["loss"])
        self.optimizers.load_moments(groups)
        self.step = header.step

    def fit(self, batches: Batches, path: Path, workers: int = 0) -> Iterator[Tensor]:
        """Yields each step's loss, and saves to `path` every minute and at the end."""
        steps = range(self.step, self.recipe.steps)
        is_graphed = self.device.type == "cuda" and not self.processes.together
        learn = GraphedStep(self._learn, lambda: self._norms[0].training) if is_graphed else self._learn
        self.network.train()
        saved_s = time.monotonic()
        for batch in feed(batches, steps, self.recipe.batch_uses, workers, self.device):
            self._schedule((self.step + 0.5) / self.recipe.steps)
            loss = learn(batch)
            self.step += 1
            is_due = self.step == self.recipe.steps or time.monotonic() - saved_s > SAVE_EVERY_S
            if is_due and self.processes.leads:
                self.save(path)
                saved_s = time.monotonic()
            yield loss

    def _schedule(self, done: float) -> None:
        # Windows and whole frames have different statistics, and flight has one set for both: end on that.
        for norm in self._norms:
            norm.training = done <= 1 - FROZEN_NORM_SHARE
        self.optimizers.rate.fill_(self.recipe.learning_rate * min(done / WARM_UP_SHARE, 1 - done))

    def _learn(self, batch: Batch) -> Tensor:
        loss = self._loss(batch)
        self.network.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(self.network.parameters(), 2.0, foreach=True)
        self.optimizers.step()
        return loss.detach()

    def _loss(self, batch: Batch) -> Tensor:
        pictures = normalised(batch.pictures)
        with fast_precision(self.device.type):
            outputs: Outputs = self._shared_network(pictures)
            if self._teacher:
                with torch.no_grad():
                    batch = with_teacher_labels(batch, self._teacher(pictures)[:, -batch.extras.shape[1] :])
        return self._objective(outputs, batch)
