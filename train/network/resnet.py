"""ResNet-18 (He et al., 2016) without its classifier: the `paper` size's semantic trunk."""

import re

from torch import Tensor, nn

from train.network.conv import ConvNorm


class ResidualBlock(nn.Module):
    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        stride = outputs // inputs
        self.unit1 = ConvNorm(inputs, outputs, 3, stride)
        self.unit2 = ConvNorm(outputs, outputs, 3, relu=False)
        self.skip = nn.Identity() if stride == 1 else ConvNorm(inputs, outputs, 1, stride, relu=False)

    def forward(self, features: Tensor) -> Tensor:
        return (self.unit2(self.unit1(features)) + self.skip(features)).relu()


class ResNet18(nn.Module):
    pretrained = "timm/resnet18.a1_in1k"
    channels = (128, 256, 512)

    def __init__(self) -> None:
        super().__init__()
        self.unit1 = ConvNorm(3, 64, 7, 2)
        self.pool = nn.MaxPool2d(3, 2, 1)
        self.layer1, self.layer2, self.layer3, self.layer4 = (
            nn.Sequential(ResidualBlock(inputs, outputs), ResidualBlock(outputs, outputs))
            for inputs, outputs in [(64, 64), (64, 128), (128, 256), (256, 512)]
        )

    @property
    def stem(self) -> ConvNorm:
        return self.unit1

    def forward(self, pictures: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        fine = self.layer2(self.layer1(self.pool(self.unit1(pictures))))
        middle = self.layer3(fine)
        return fine, middle, self.layer4(middle)

    @staticmethod
    def published_name(name: str) -> str:
        name = name.replace("skip.conv", "downsample.0").replace("skip.bn", "downsample.1")
        return re.sub(r"unit(\d)\.(conv|bn)", r"\2\1", name)
