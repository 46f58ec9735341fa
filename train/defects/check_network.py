"""The second look's network: ImageNet's MobileNetV4, frozen, and one linear layer on its pooled features."""

from collections.abc import Iterator

import torch
from torch import Tensor, nn

from edge.vision.inspection.scanner import CLASSES
from train.network.hubnet import load_pretrained
from train.network.mobilenet import MobileNetV4Small

CROP_PX = 96
TAPS = (
    "blocks.0.1",
    "blocks.1.0",
    "blocks.2.0.pw_exp",
    "blocks.2.2.dw_mid",
    "blocks.2.5.pw_exp",
    "blocks.3.0.pw_exp",
    "blocks.3.1.dw_mid",
    "blocks.3.5.dw_mid",
)
"""Wide layers, each just after a ReLU, where a mean says how much of a texture there is."""
POOLS = 2


class CheckNet(nn.Module):
    """Normalised RGB pairs of crops in; out, the logits and then the standardised features, each 1 x 1."""

    mean: Tensor
    gain: Tensor

    def __init__(self, *, pretrained: bool = False) -> None:
        super().__init__()
        self.trunk = MobileNetV4Small()
        if pretrained:
            load_pretrained(self.trunk)
        count = POOLS * sum(len(self.trunk.get_parameter(f"{name}.bn.weight")) for name in TAPS)
        self.register_buffer("mean", torch.zeros(1, count, 1, 1))
        self.register_buffer("gain", torch.ones(1, count, 1, 1))
        self.linear = nn.Conv2d(count, len(CLASSES), 1)
        self.requires_grad_(False).eval()

    def forward(self, pairs: Tensor) -> Tensor:
        features = (self.pooled(pairs) - self.mean) * self.gain
        return torch.cat([self.linear(features), features], 1)

    def pooled(self, pairs: Tensor) -> Tensor:
        tapped: list[Tensor] = []
        layers = [self.trunk.get_submodule(name) for name in TAPS]
        hooks = [layer.register_forward_hook(lambda _, __, output: tapped.append(output)) for layer in layers]
        self.trunk(pairs)
        for hook in hooks:
            hook.remove()
        return torch.cat([part.mean((2, 3), keepdim=True) for each in tapped for part in _parts(each)], 1)


def _parts(features: Tensor) -> Iterator[Tensor]:
    """The middle of each crop. What lies round it only helps to tell what that is."""
    side = int(features.shape[2])
    for left, margin in (0, round(side / 4)), (side, round(side / 3)):
        yield features[:, :, margin : side - margin, left + margin : left + side - margin]
