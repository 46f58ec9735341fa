"""Batches for every pass. Each depends on the seed and the step alone, so a run resumes exactly."""

from typing import NamedTuple

import cv2
import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from train.design import Design
from train.sampling.examples import Example, find_example, follow_example, track_example
from train.sampling.training_set import TrainingSet
from train.scenes.chance import Chance

PLAIN_PASSES = ("find", "follow", "follow", "follow", "follow")
TRACKING_PASSES = ("find", "track", "follow", "track", "follow", "track", "follow")


class Batch(NamedTuple):
    pictures: Tensor
    """uint8, N x H x W x BGR, and for the pass `track` the last mask as a fourth channel."""
    shares: Tensor
    """Each class's share of each pixel, at half that size."""
    components: Tensor
    extras: Tensor
    """This and `components` are a Truth's, at a quarter of that size."""


class Batches(torch.utils.data.Dataset[Batch]):
    def __init__(self, stills: TrainingSet, design: Design, batch: int, seed: str) -> None:
        """`batch` counts `follow` windows. The other passes get about as many pixels."""
        self._stills, self._design, self._batch, self._seed = stills, design, batch, seed

    def __getitem__(self, step: int) -> Batch:
        chance, stills, design = Chance(f"{self._seed}/{step}"), self._stills, self._design
        passes = TRACKING_PASSES if design.geometry else PLAIN_PASSES
        name = passes[step % len(passes)]
        if name == "follow":
            examples = [follow_example(stills, chance, design.follow_size[0]) for _ in range(self._batch)]
        elif name == "track":
            examples = [track_example(stills, chance, design.track_size[0]) for _ in range(2 * self._batch)]
        else:
            width, height = design.find_size
            examples = [find_example(stills, chance, height, width) for _ in range(max(2, self._batch // 2))]
        columns = zip(*((each.pixels, self._shares(each), *each.truth) for each in examples), strict=True)
        return Batch(*(torch.from_numpy(np.stack(column)) for column in columns))

    def _shares(self, example: Example) -> NDArray[np.float32]:
        hub = cv2.resize(example.coverage, None, fx=0.5, fy=0.5).astype(np.float32) / 255
        shares = np.zeros((len(self._design.classes), *hub.shape), np.float32)
        if example.parts is not None:
            for index in range(2, len(shares)):
                shares[index] = (1 - hub) * (example.parts[::2, ::2] == index)
        shares[1] = hub
        shares[0] = 1 - shares.sum(0)
        return shares
