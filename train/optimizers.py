"""Which optimizer moves which weight, and how fast."""

import torch
from torch import Tensor, nn

from train.checkpoint import Tensors
from train.muon import Muon, suits_muon

TRUNK_RATE = 0.5
WEIGHT_DECAY = 0.03


class Optimizers:
    """Muon, if it is wanted, for the weights that suit it, and AdamW for the rest."""

    def __init__(self, network: nn.Module, muon: bool, weight_decay: float = WEIGHT_DECAY) -> None:
        named = list(network.named_parameters())
        for_adam = _groups([each for each in named if not (muon and suits_muon(each[1]))], weight_decay)
        self.rate = torch.zeros((), device=named[0][1].device)
        """The learning rate: a tensor, so that a CUDA graph reads it afresh at each step."""
        self._by_prefix: dict[str, torch.optim.Optimizer] = {
            "optimizer": torch.optim.AdamW(for_adam, fused=True, capturable=self.rate.is_cuda)
        }
        if muon:
            self._by_prefix["muon"] = Muon(
                _groups([each for each in named if suits_muon(each[1])], weight_decay)
            )

    def step(self) -> None:
        for optimizer in self._by_prefix.values():
            for group in optimizer.param_groups:
                group["lr"] = self.rate * group["share"]
            optimizer.step()

    def moments(self) -> dict[str, Tensors]:
        """Groups of tensors for a checkpoint."""
        return {
            prefix: {
                f"{index}.{name}": value
                for index, state in optimizer.state_dict()["state"].items()
                for name, value in state.items()
            }
            for prefix, optimizer in self._by_prefix.items()
        }

    def load_moments(self, groups: dict[str, Tensors]) -> None:
        for prefix, optimizer in self._by_prefix.items():
            saved = optimizer.state_dict()
            for key, value in groups[prefix].items():
                index, name = key.split(".")
                # The fused optimizer walks a weight and its moments in memory order, so they need one layout.
                moment = value.contiguous(memory_format=torch.channels_last) if value.dim() == 4 else value
                saved["state"].setdefault(int(index), {})[name] = moment
            optimizer.load_state_dict(saved)


def _groups(named: list[tuple[str, nn.Parameter]], weight_decay: float) -> list[dict[str, object]]:
    groups: dict[tuple[bool, bool], list[Tensor]] = {}
    for name, weight in named:
        groups.setdefault((".trunk." in name, weight.dim() > 1), []).append(weight)
    return [
        {"params": weights, "share": TRUNK_RATE if trunk else 1.0, "weight_decay": weight_decay * decays}
        for (trunk, decays), weights in groups.items()
    ]
