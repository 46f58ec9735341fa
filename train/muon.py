"""Muon (Jordan et al., 2024): momentum, made orthogonal, so that weak directions learn as fast as strong.

torch's own takes no convolution kernels, and always works in bfloat16, which many CPUs only imitate.
"""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor

from train.processes import has_fast_bfloat16

MOMENTUM = 0.95
NEWTON_SCHULZ = (3.4445, -4.775, 2.0315)
ROUNDS = 5
ADAM_STEP_SIZE = 0.2
"""The root mean square of AdamW's steps. With it, both optimizers take one learning rate."""


def suits_muon(weight: Tensor) -> bool:
    """Whether it mixes many channels into many. Depthwise kernels, norms and the heads do not."""
    return weight.dim() > 1 and min(weight.shape[:2]) >= 8


class Muon(torch.optim.Optimizer):
    def __init__(self, groups: Iterable[dict[str, Any]]) -> None:
        super().__init__(groups, {"lr": 0.0, "weight_decay": 0.0})

    @torch.no_grad()
    def step(self) -> None:  # type: ignore[override]
        for group in self.param_groups:
            rate = torch.as_tensor(group["lr"])
            kept = 1 - rate * group["weight_decay"]
            for weight in group["params"]:
                if not self.state[weight]:
                    self.state[weight]["momentum"] = torch.zeros_like(weight)
                momentum = self.state[weight]["momentum"].lerp_(weight.grad, 1 - MOMENTUM)
                change = orthogonal(weight.grad.lerp(momentum, MOMENTUM).flatten(1))
                size = ADAM_STEP_SIZE * max(change.shape) ** 0.5
                weight.mul_(kept).addcmul_(change.view(weight.shape), rate, value=-size)


def orthogonal(matrix: Tensor) -> Tensor:
    """The matrix with its singular values brought near 1."""
    if len(matrix) > matrix.shape[1]:
        return orthogonal(matrix.T).T.contiguous()
    linear, cubic, quintic = NEWTON_SCHULZ
    matrix = matrix / matrix.norm().clamp(min=1e-12)
    if has_fast_bfloat16(matrix.device.type):
        matrix = matrix.bfloat16()
    for _ in range(ROUNDS):
        gram = matrix @ matrix.T
        matrix = torch.addmm(
            matrix, torch.addmm(gram, gram, gram, beta=cubic, alpha=quintic), matrix, beta=linear
        )
    return matrix.float()
