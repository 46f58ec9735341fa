"""The proposer and the judge's heads, in one checkpoint."""

from __future__ import annotations

from dataclasses import dataclass, replace
from pathlib import Path

import msgspec

from edge.runtime.bundle import SHIPPED_BUNDLE
from edge.vision.inspection.scanner import CLASSES
from train.checkpoint import checkpoint_bytes, halved, load_adding_classes, read_checkpoint
from train.defects.judge_network import Heads
from train.defects.network import DefectNet

SHIPPED_CHECKPOINT = SHIPPED_BUNDLE / "inspect.safetensors"
NEW_CLASS_HANDICAP = 5.0


class _Design(msgspec.Struct):
    classes: tuple[str, ...]
    settings: dict[str, float] = {}


class _Header(msgspec.Struct):
    defect_design: _Design


@dataclass(frozen=True)
class DefectNetworks:
    proposer: DefectNet
    heads: Heads
    """The judge's. Its backbone is frozen, and is the shipped bundle's."""
    settings: dict[str, float]
    """The thresholds and the score's calibration, which go into the bundle."""

    def packed(self) -> bytes:
        groups = {"network": halved(self.proposer), "heads": halved(self.heads)}
        return checkpoint_bytes(groups, defect_design=_Design(CLASSES, self.settings))


def load_defect_networks(path: Path = SHIPPED_CHECKPOINT) -> DefectNetworks:
    """One of format 1 or 2 keeps its proposer, and gets the shipped judge and its settings."""
    groups, header = read_checkpoint(path, _Header)
    proposer, heads = DefectNet().eval(), Heads().eval()
    load_adding_classes(proposer, groups["network"], len(header.defect_design.classes), NEW_CLASS_HANDICAP)
    if "heads" not in groups:
        return replace(load_defect_networks(), proposer=proposer)
    heads.load_state_dict(groups["heads"])
    return DefectNetworks(proposer, heads, header.defect_design.settings)
