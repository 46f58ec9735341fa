"""The proposer: MobileNetV4's pretrained stem, then plain convolutions that suit INT8."""

from torch import Tensor, nn

from edge.vision.inspection.scanner import CLASSES
from train.network.conv import ConvNorm, doubled
from train.network.hubnet import load_pretrained
from train.network.mobilenet import MobileNetV4Small

TILE_PX = 256
"""The side of its input in flight."""


class Residual(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        self.change = ConvNorm(channels, channels, 3)

    def forward(self, features: Tensor) -> Tensor:
        return features + self.change(features)


class DefectNet(nn.Module):
    """Normalised RGB in; logits out, at an eighth of the input's size. Each sees about 160 pixels across."""

    def __init__(self, *, pretrained: bool = False) -> None:
        super().__init__()
        trunk = MobileNetV4Small()
        if pretrained:
            load_pretrained(trunk)
        self.stem = nn.Sequential(trunk.stem, trunk.blocks[0], trunk.blocks[1])
        self.shapes = Residual(64)
        self.context = nn.Sequential(
            ConvNorm(64, 96, 3, 2), Residual(96), Residual(96), Residual(96), ConvNorm(96, 64, 1)
        )
        self.head = nn.Sequential(ConvNorm(64, 64, 3), nn.Conv2d(64, len(CLASSES), 1))

    def forward(self, pictures: Tensor) -> Tensor:
        fine = self.shapes(self.stem(pictures))
        return self.head(fine + doubled(self.context(fine)))
