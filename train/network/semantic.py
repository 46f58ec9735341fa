"""The semantic branch: a pretrained trunk, and a feature pyramid with attention at its middle junction."""

from torch import Tensor, nn

from train.network.attention import HybridAttention
from train.network.conv import ConvNorm, doubled
from train.network.mobilenet import MobileNetV4Small
from train.network.resnet import ResNet18

Trunk = MobileNetV4Small | ResNet18


class SemanticBranch(nn.Module):
    """Gives `outputs` channels at an eighth of the picture's size, and `width` at a sixteenth."""

    def __init__(self, trunk: Trunk, width: int, outputs: int, attention: bool) -> None:
        super().__init__()
        self.trunk = trunk
        self.from_fine, self.from_middle, self.from_coarse = (
            ConvNorm(channels, width, 1) for channels in trunk.channels
        )
        self.middle = nn.Sequential(
            ConvNorm(width, width, 3),
            HybridAttention(width) if attention else nn.Identity(),
            ConvNorm(width, width, 3),
        )
        self.fine = ConvNorm(width, outputs, 3)

    def forward(self, pictures: Tensor) -> tuple[Tensor, Tensor]:
        fine, middle, coarse = self.trunk(pictures)
        middle = self.middle(self.from_middle(middle) + doubled(self.from_coarse(coarse)))
        return self.fine(self.from_fine(fine) + doubled(middle)), middle
