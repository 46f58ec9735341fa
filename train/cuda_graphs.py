"""Training steps as CUDA graphs. The network is so small that launching its kernels outlasts them."""

from collections import Counter
from collections.abc import Callable, Hashable
from typing import NamedTuple

import torch
from torch import Tensor

from train.sampling.batches import Batch

PLAIN_STEPS = 2
"""Optimizers and cuDNN set themselves up in their first steps, which a graph cannot capture."""


class _Captured(NamedTuple):
    graph: torch.cuda.CUDAGraph
    batch: Batch
    loss: Tensor


class GraphedStep:
    """Keeps one graph for each shape of batch in each mode. `step` must never wait for the GPU."""

    def __init__(self, step: Callable[[Batch], Tensor], mode: Callable[[], Hashable]) -> None:
        self._step, self._mode = step, mode
        self._stream = torch.cuda.Stream()
        self._memory = torch.cuda.graph_pool_handle()
        self._plain_steps: Counter[Hashable] = Counter()
        self._captured: dict[Hashable, _Captured] = {}

    def __call__(self, batch: Batch) -> Tensor:
        key = batch.pictures.shape, self._mode()
        if self._plain_steps[key] < PLAIN_STEPS:
            self._plain_steps[key] += 1
            return self._run_plainly(batch)
        if key not in self._captured:
            self._captured[key] = self._capture(Batch(*map(torch.empty_like, batch)))
        captured = self._captured[key]
        for target, source in zip(captured.batch, batch, strict=True):
            target.copy_(source)
        captured.graph.replay()
        return captured.loss.clone()

    def _run_plainly(self, batch: Batch) -> Tensor:
        torch.cuda.synchronize()
        with torch.cuda.stream(self._stream):
            loss = self._step(batch)
        torch.cuda.synchronize()
        return loss

    def _capture(self, batch: Batch) -> _Captured:
        graph = torch.cuda.CUDAGraph()
        # Thread-local, so that the loader may pin memory meanwhile.
        with torch.cuda.graph(graph, self._memory, self._stream, "thread_local"):
            return _Captured(graph, batch, self._step(batch))
