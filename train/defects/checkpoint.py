"""Both defect networks in one checkpoint."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

import msgspec
from torch import nn

from edge.vision.inspection.scanner import CLASSES
from train.checkpoint import Tensors, read_checkpoint, write_checkpoint
from train.defects.check_network import CheckNet
from train.defects.network import DefectNet


class DefectDesign(msgspec.Struct, frozen=True):
    classes: tuple[str, ...] = CLASSES
    size: tuple[int, int] = (256, 256)
    settings: dict[str, float] = {}
    """The thresholds and the score's calibration, which go into the bundle."""


class _Header(msgspec.Struct):
    defect_design: DefectDesign


@dataclass(frozen=True)
class DefectNetworks:
    proposer: DefectNet
    checker: CheckNet | None
    """Older checkpoints have none."""
    design: DefectDesign

    def save(self, path: Path) -> None:
        groups = {"network": _halved(self.proposer)} | (
            {"checker": _halved(self.checker)} if self.checker else {}
        )
        write_checkpoint(path, groups, defect_design=self.design)


def load_defect_networks(path: Path) -> DefectNetworks:
    groups, header = read_checkpoint(path, _Header)
    proposer, checker = (
        DefectNet(len(header.defect_design.classes)),
        CheckNet() if "checker" in groups else None,
    )
    proposer.load_state_dict(groups["network"])
    if checker:
        checker.load_state_dict(groups["checker"])
    return DefectNetworks(proposer.eval(), checker, header.defect_design)


def with_every_class(older: DefectNet) -> DefectNet:
    """For fine-tuning. A class that the older network lacks starts out unlikely everywhere."""
    network = DefectNet()
    for name, weight in network.state_dict().items():
        known = older.state_dict()[name]
        if known.shape != weight.shape:
            weight = weight.fill_(-5.0 if weight.dim() == 1 else 0.0)[: len(known)]
        weight.copy_(known)
    return network


def _halved(network: nn.Module) -> Tensors:
    return {name: value.half() if value.dim() > 1 else value for name, value in network.state_dict().items()}
