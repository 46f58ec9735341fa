"""DINOv2-small (Oquab et al., 2023), frozen.

It departs from the paper's in two ways: it takes one size of window, and its matrices are held in 8 bits,
as the bundle stores them. So the heads learn from the very weights that fly.
"""

from __future__ import annotations

from pathlib import Path

import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file, save
from torch import Tensor, nn
from torch.nn import functional

from edge.runtime.bundle import SHIPPED_BUNDLE, ZERO_CODE
from edge.vision.inspection.judge import TOKEN_PX

BACKBONE_FILE = "backbone.safetensors"
PUBLISHED = "facebook/dinov2-small"
WINDOW_PX = 224
SIDE = WINDOW_PX // TOKEN_PX
TOKENS = 1 + SIDE**2
WIDTH, HEADS, BLOCKS = 384, 6, 12
TAPS = (4, 8, 12)
"""Early blocks know texture, and late ones what a thing is part of."""
FEATURES = WIDTH * len(TAPS)
EPSILON = 1e-6


class ByteLinear(nn.Module):
    """Only `codes` and `scales` are stored, and `weight` is worked out from them."""

    codes: Tensor
    weight: Tensor
    scales: Tensor
    bias: Tensor

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.register_buffer("codes", torch.full((inputs, outputs), ZERO_CODE, dtype=torch.uint8))
        self.register_buffer("scales", torch.ones(outputs))
        self.register_buffer("bias", torch.zeros(outputs))
        self.register_buffer("weight", torch.zeros(outputs, inputs), persistent=False)
        self.register_load_state_dict_post_hook(lambda layer, _: layer.widen())

    def widen(self) -> None:
        self.weight = ((self.codes.float() - ZERO_CODE) * self.scales).T.contiguous()

    def fill(self, weight: Tensor, bias: Tensor) -> None:
        self.scales = (weight.abs().amax(1) / (ZERO_CODE - 1)).clamp(min=1e-12)
        self.codes = (weight.T / self.scales + ZERO_CODE).round().to(torch.uint8).contiguous()
        self.bias = bias
        self.widen()

    def forward(self, tokens: Tensor) -> Tensor:
        return functional.linear(tokens, self.weight, self.bias)


class Block(nn.Module):
    """The norms' gains and the layer scales are folded into the matrices."""

    def __init__(self) -> None:
        super().__init__()
        self.query_key_value, self.attended = ByteLinear(WIDTH, 3 * WIDTH), ByteLinear(WIDTH, WIDTH)
        self.widen, self.narrow = ByteLinear(WIDTH, 4 * WIDTH), ByteLinear(4 * WIDTH, WIDTH)

    def forward(self, tokens: Tensor) -> Tensor:
        heads = (
            self.query_key_value(normed(tokens))
            .reshape(-1, TOKENS, 3, HEADS, WIDTH // HEADS)
            .permute(2, 0, 3, 1, 4)
        )
        tokens = tokens + self.attended(
            functional.scaled_dot_product_attention(*heads).transpose(1, 2).flatten(2)
        )
        return tokens + self.narrow(functional.gelu(self.widen(normed(tokens))))


class Backbone(nn.Module):
    positions: Tensor
    """The class token comes first, with its position added."""

    def __init__(self) -> None:
        super().__init__()
        self.patches = nn.Conv2d(3, WIDTH, TOKEN_PX, TOKEN_PX)
        self.register_buffer("positions", torch.zeros(1, TOKENS, WIDTH))
        self.blocks = nn.ModuleList(Block() for _ in range(BLOCKS))
        self.requires_grad_(False).eval()

    def forward(self, pictures: Tensor) -> Tensor:
        """Normalised RGB in; N x FEATURES x SIDE x SIDE out."""
        patches = self.patches(pictures).flatten(2).transpose(1, 2)
        tokens = torch.cat([torch.zeros_like(patches[:, :1]), patches], 1) + self.positions
        tapped = []
        for number, block in enumerate(self.blocks, 1):
            tokens = block(tokens)
            if number in TAPS:
                tapped.append(normed(tokens[:, 1:]))
        return torch.cat(tapped, 2).transpose(1, 2).reshape(-1, FEATURES, SIDE, SIDE)

    def packed(self) -> bytes:
        return save({name: tensor.contiguous() for name, tensor in self.state_dict().items()})

    @classmethod
    def read(cls, path: Path) -> Backbone:
        backbone = cls()
        backbone.load_state_dict(load_file(path))
        return backbone

    @classmethod
    def published(cls) -> Backbone:
        """From the Hugging Face hub."""
        backbone, weights = cls(), load_file(hf_hub_download(PUBLISHED, "model.safetensors"))
        for name in "weight", "bias":
            backbone.patches.get_parameter(name).copy_(
                weights[f"embeddings.patch_embeddings.projection.{name}"]
            )
        first, grid = weights["embeddings.position_embeddings"].tensor_split([1], 1)
        grid = grid.mT.unflatten(2, (round(grid.shape[1] ** 0.5), -1))
        grid = functional.interpolate(grid, (SIDE, SIDE), mode="bicubic").flatten(2).mT
        backbone.positions = torch.cat([first + weights["embeddings.cls_token"], grid], 1)
        for number, block in enumerate(backbone.blocks):
            prefix = f"encoder.layer.{number}."
            _fill(block, {name.removeprefix(prefix): value for name, value in weights.items()})
        return backbone


def shipped_backbone() -> Backbone:
    path = SHIPPED_BUNDLE / BACKBONE_FILE
    return Backbone.read(path) if path.exists() else Backbone.published()


def normed(tokens: Tensor) -> Tensor:
    return functional.layer_norm(tokens, (WIDTH,), eps=EPSILON)


def _fill(block: nn.Module, weights: dict[str, Tensor]) -> None:
    def layer(*names: str) -> tuple[Tensor, ...]:
        return tuple(torch.cat([weights[f"{name}.{part}"] for name in names]) for part in ("weight", "bias"))

    attention = layer(*(f"attention.attention.{name}" for name in ("query", "key", "value")))
    assert isinstance(block, Block)
    for target, (weight, bias), norm in (
        (block.query_key_value, attention, "norm1"),
        (block.widen, layer("mlp.fc1"), "norm2"),
    ):
        gain, shift = layer(norm)
        target.fill(weight * gain, bias + weight @ shift)
    for target, name, number in (block.attended, "attention.output.dense", 1), (block.narrow, "mlp.fc2", 2):
        (weight, bias), gain = layer(name), weights[f"layer_scale{number}.lambda1"]
        target.fill(weight * gain[:, None], bias * gain)
