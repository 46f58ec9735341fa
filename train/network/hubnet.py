"""The enhanced BiSeNet V2 of "UAV-Based Wind Turbine Hub Inspection", in two sizes."""

from functools import cache
from typing import NamedTuple, cast

import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from torch import Tensor, nn

from train.design import Design
from train.network.aggregation import GuidedAggregation
from train.network.bilateral import BilateralAggregation
from train.network.conv import ConvNorm
from train.network.first_conv import FirstConv
from train.network.geometry import GeometryHead
from train.network.mobilenet import MobileNetV4Small
from train.network.resnet import ResNet18
from train.network.semantic import SemanticBranch, Trunk
from train.scenes.components import SURVEYED

MEAN_RGB = (123.675, 116.28, 103.53)
STD_RGB = (58.395, 57.12, 57.375)
MEAN, STD = (*MEAN_RGB, 128.0), (*STD_RGB, 64.0)
"""With the last mask's."""


class Widths(NamedTuple):
    trunk: type[Trunk]
    detail_channels: tuple[int, int, int]
    last_detail_stride: int
    pyramid_channels: int
    fused_channels: int


SIZES = {
    "paper": Widths(ResNet18, (64, 128, 256), 2, 128, 128),
    "edge": Widths(MobileNetV4Small, (16, 32, 32), 1, 64, 32),
}


class Outputs(NamedTuple):
    """What the network gives in training."""

    logits: Tensor
    auxiliary: Tensor
    """The classes from the semantic branch alone; with geometry, then each Component but NONE."""


class HubNet(nn.Module):
    """Normalised RGB in; logits out, at a quarter (`edge`) or an eighth (`paper`) of the input's size."""

    def __init__(self, design: Design) -> None:
        super().__init__()
        size, classes = SIZES[design.size], len(design.classes)
        first, second, third = size.detail_channels
        fused = size.fused_channels
        self.detail = nn.Sequential(
            ConvNorm(3, first, 3, 2),
            ConvNorm(first, second, 3, 2),
            ConvNorm(second, third, 3, size.last_detail_stride),
        )
        self.semantic = SemanticBranch(size.trunk(), size.pyramid_channels, fused, design.attention)
        aggregation = GuidedAggregation if design.guided else BilateralAggregation
        self.aggregation = aggregation(third, fused, 2 // size.last_detail_stride)
        self.head = nn.Sequential(ConvNorm(fused, fused, 3), nn.Conv2d(fused, classes, 1))
        self.auxiliary_head = nn.Conv2d(fused, classes, 1)
        self.geometry_head = None
        if design.geometry:
            self.geometry_head = GeometryHead(size.pyramid_channels, fused, 4 // size.last_detail_stride)
            self.component_head = nn.Conv2d(fused, len(SURVEYED) - 1, 1)
            for stem in cast(ConvNorm, self.detail[0]), self.semantic.trunk.stem:
                stem.conv = FirstConv(stem.conv)

    def forward(self, pictures: Tensor) -> Tensor | Outputs:
        semantic, middle = self.semantic(pictures)
        fused = self.head[0](self.aggregation(self.detail(pictures), semantic))
        logits = self.head[1](fused)
        if self.geometry_head:
            logits = torch.cat([logits, self.geometry_head(middle, fused)], 1)
        if not self.training:
            return logits
        auxiliary = self.auxiliary_head(semantic)
        if self.geometry_head:
            auxiliary = torch.cat([auxiliary, self.component_head(semantic)], 1)
        return Outputs(logits, auxiliary)


def load_pretrained(trunk: Trunk) -> None:
    """Fill a trunk with its ImageNet weights from the Hugging Face hub."""
    published = load_file(hf_hub_download(trunk.pretrained, "model.safetensors"))
    for name, weight in trunk.state_dict().items():
        pretrained = published[trunk.published_name(name)]
        # The last mask's channel starts at 0.
        (weight.zero_()[:, : pretrained.shape[1]] if weight.dim() == 4 else weight).copy_(pretrained)


def normalised(pictures: Tensor) -> Tensor:
    """The network's input from uint8 N x H x W x BGR pictures, which may have the last mask as well."""
    levels = torch.cat([pictures[..., :3].flip(3), pictures[..., 3:]], 3)
    mean, std = _mean_and_std(pictures.device)[:, : pictures.shape[3]]
    return ((levels - mean) / std).permute(0, 3, 1, 2)


@cache
def _mean_and_std(device: torch.device) -> Tensor:
    """Sent once, because a CUDA graph cannot hold the copy."""
    return torch.tensor([MEAN, STD], device=device)
