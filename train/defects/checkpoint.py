"""The first look and the judge's heads, in one checkpoint."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

import msgspec
from msgspec.structs import replace
from torch import nn

from edge.runtime.bundle import SHIPPED_BUNDLE
from edge.vision.inspection.scanner import CLASSES
from train.checkpoint import Tensors, read_checkpoint, write_checkpoint
from train.defects.judge_network import Heads
from train.defects.network import DefectNet

SHIPPED_CHECKPOINT = SHIPPED_BUNDLE / "inspect.safetensors"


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
    heads: Heads
    """The judge's. Its backbone is frozen, and is the shipped bundle's."""
    design: DefectDesign

    def save(self, path: Path) -> None:
        groups = {"network": _halved(self.proposer), "heads": _halved(self.heads)}
        write_checkpoint(path, groups, defect_design=self.design)


def load_defect_networks(path: Path = SHIPPED_CHECKPOINT) -> DefectNetworks:
    """One of format 1 or 2 keeps its first look, and gets the shipped judge and its settings."""
    groups, header = read_checkpoint(path, _Header)
    design = header.defect_design
    proposer, heads = DefectNet(len(design.classes)), Heads()
    proposer.load_state_dict(groups["network"])
    if "heads" not in groups:
        shipped = load_defect_networks()
        return DefectNetworks(
            proposer.eval(), shipped.heads, replace(design, settings=shipped.design.settings)
        )
    heads.load_state_dict(groups["heads"])
    return DefectNetworks(proposer.eval(), heads.eval(), design)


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
