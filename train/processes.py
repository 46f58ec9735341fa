"""The processes that train together: one, or several under torchrun, each on its GPU if there is one."""

from __future__ import annotations

import os

import torch
from torch import distributed, nn


def has_fast_bfloat16(device_type: str) -> bool:
    """Without the instructions for it, bfloat16 is slower than float32."""
    return torch.cuda.is_bf16_supported() if device_type == "cuda" else torch.cpu._is_avx512_bf16_supported()


def fast_precision(device_type: str) -> torch.autocast:
    return torch.autocast(device_type, torch.bfloat16, enabled=has_fast_bfloat16(device_type))


class Processes:
    def __init__(self) -> None:
        self.together = distributed.is_available() and distributed.is_torchelastic_launched()
        self.rank = int(os.environ["RANK"]) if self.together else 0
        self.leads = self.rank == 0
        """Whether this process saves and reports."""
        self.device = torch.device("cpu")
        if torch.cuda.is_available():
            self.device = torch.device("cuda", int(os.environ.get("LOCAL_RANK", 0)))
            torch.cuda.set_device(self.device)

    def __enter__(self) -> Processes:
        if self.together:
            distributed.init_process_group("nccl" if self.device.type == "cuda" else "gloo")
        return self

    def __exit__(self, *_: object) -> None:
        if self.together:
            distributed.destroy_process_group()

    def share(self, network: nn.Module) -> nn.Module:
        """The network to call in training, so that its gradients are averaged over them all."""
        return nn.parallel.DistributedDataParallel(network) if self.together else network
