"""Runs a network in training behind flight's own Segmenter."""

import numpy as np
import torch
from numpy.typing import NDArray

from edge.vision.segmenter import Segmenter
from train.design import Design
from train.network.hubnet import HubNet, normalised


class TorchRunner:
    def __init__(self, network: torch.nn.Module, shape: tuple[int, int, int]) -> None:
        self._network = network.eval()
        self.picture = np.zeros(shape, np.uint8)

    @torch.no_grad()
    def infer(self) -> NDArray[np.float32]:
        picture = torch.from_numpy(self.picture)[None].to(next(self._network.parameters()).device)
        return self._network(normalised(picture))[0].cpu().numpy()


def torch_segmenter(network: HubNet, design: Design) -> Segmenter:
    return Segmenter({name: TorchRunner(network, shape) for name, shape in design.input_shapes.items()})
