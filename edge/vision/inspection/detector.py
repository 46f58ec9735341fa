"""A defect network with the score from which each kind of mark is a finding."""

from __future__ import annotations

from dataclasses import dataclass

from edge.imaging.picture import Picture
from edge.runtime.model import Model
from edge.runtime.runner import Runner
from edge.vision.finding import FindingKind
from edge.vision.inspection.quality import paint_of
from edge.vision.inspection.scanner import Mark, scan
from edge.vision.mask import HubMask

INSPECT = "inspect"
"""The name of the defect network in a bundle, and of its one pass."""
DEFAULT_THRESHOLDS = dict.fromkeys(FindingKind, 0.6) | {FindingKind.CRACK: 0.7, FindingKind.STAIN: 0.75}
"""Seams and vents pass for cracks, and the grease on blade roots for stains."""

Thresholds = dict[FindingKind, float]


def as_settings(thresholds: Thresholds) -> dict[str, float]:
    """Thresholds as a bundle's manifest holds them."""
    return {f"{kind.value}_threshold": value for kind, value in thresholds.items()}


def from_settings(settings: dict[str, float]) -> Thresholds:
    return {
        kind: settings.get(f"{kind.value}_threshold", usual) for kind, usual in DEFAULT_THRESHOLDS.items()
    }


@dataclass(frozen=True)
class Detector:
    runner: Runner
    thresholds: Thresholds

    @classmethod
    def of(cls, model: Model) -> Detector | None:
        """None for a bundle with no defect network, which can inspect nothing."""
        if INSPECT not in model.runners:
            return None
        return cls(model.runners[INSPECT], from_settings(model.networks[INSPECT].settings))

    def marks(self, picture: Picture, hub: HubMask) -> list[Mark]:
        """Everything on the hub that may be a defect, strongest first."""
        return scan(self.runner, picture, hub, paint_of(picture, hub))

    def is_convincing(self, mark: Mark) -> bool:
        return mark.score > self.thresholds[mark.kind]
