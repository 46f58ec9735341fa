"""Heads that the paper lacks: the blade roots, the viewpoint, and each pixel's place on the hub."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from edge.vision.geometry import GEOMETRY
from train.network.conv import ConvNorm


class GeometryHead(nn.Module):
    """The root's logit, then the GEOMETRY channels. Those are smooth, so most of their work is coarse."""

    def __init__(self, middle_channels: int, fused_channels: int, enlargement: int) -> None:
        super().__init__()
        self.enlargement = float(enlargement)
        self.root = nn.Conv2d(fused_channels, 1, 1)
        self.coarse = nn.Sequential(
            ConvNorm(middle_channels, middle_channels, 3), nn.Conv2d(middle_channels, len(GEOMETRY), 1)
        )
        self.fine = nn.Conv2d(fused_channels, len(GEOMETRY), 1)

    def forward(self, middle: Tensor, fused: Tensor) -> Tensor:
        coarse = functional.interpolate(self.coarse(middle), scale_factor=self.enlargement, mode="bilinear")
        return torch.cat([self.root(fused), self.fine(fused) + coarse], 1)
