"""Propose, then check: the defect networks, and the score from which each kind of mark is a finding."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

from edge.imaging.box import Box
from edge.imaging.picture import Picture
from edge.runtime.bundle import batched_pass
from edge.runtime.model import Model
from edge.runtime.runner import Runner
from edge.vision.finding import FindingKind
from edge.vision.inspection.area import InspectedArea
from edge.vision.inspection.bolts import missing_bolts
from edge.vision.inspection.checker import Calibration, Checker
from edge.vision.inspection.memory import MEMORY_FILE, VerdictMemory
from edge.vision.inspection.quality import paint_of
from edge.vision.inspection.scanner import KINDS, Mark, level_scales, scan
from edge.vision.mask import HubMask

INSPECT = "inspect"
"""The name of the defect networks in a bundle, and of the pass that proposes."""
CHECK = "check"
"""The pass of the second look. Older bundles have none."""
DEFAULT_THRESHOLDS = dict.fromkeys(FindingKind, 0.6) | {
    FindingKind.CRACK: 0.7,
    FindingKind.STAIN: 0.75,
    FindingKind.MISSING_BOLT: 1.0,
}
"""For a bundle that names none. At 1, a kind is never raised."""
GENEROUS_CHANCE = 0.3
UNCHECKED_CHANCE = 0.5
SAME_MARK_OVERLAP = 0.3
SAME_MARK_IOU = 0.1

Thresholds = dict[FindingKind, float]


def as_settings(thresholds: Thresholds) -> dict[str, float]:
    """Thresholds as a bundle's manifest holds them."""
    return {f"{kind.value}_threshold": value for kind, value in thresholds.items()}


def from_settings(settings: Mapping[str, float]) -> Thresholds:
    return {
        kind: settings.get(f"{kind.value}_threshold", usual) for kind, usual in DEFAULT_THRESHOLDS.items()
    }


@dataclass(frozen=True)
class Detector:
    runner: Runner
    thresholds: Thresholds
    checker: Checker | None = None

    @classmethod
    def of(cls, model: Model) -> Detector | None:
        """None for a bundle with no defect network, which can inspect nothing."""
        if INSPECT not in model.networks:
            return None
        network = model.networks[INSPECT]
        taught = MEMORY_FILE in network.checksums
        memory = VerdictMemory.read(model.bundle.folder / MEMORY_FILE) if taught else None
        return cls.running(model.runners, network.settings, memory)

    @classmethod
    def running(
        cls, runners: Mapping[str, Runner], settings: Mapping[str, float], memory: VerdictMemory | None = None
    ) -> Detector:
        runners = {
            name: runners[key]
            for name in (INSPECT, CHECK)
            for key in (name, batched_pass(name))
            if key in runners
        }
        checker = Checker(runners[CHECK], Calibration.of(settings), memory) if CHECK in runners else None
        return cls(runners[INSPECT], from_settings(settings), checker)

    def marks(self, picture: Picture, hub: HubMask, allowance: float = 0.0) -> list[Mark]:
        """Everything on the hub and its blades' roots that may be a defect, strongest first.

        `allowance` is added to the log odds of the second look's scores.
        """
        area = (InspectedArea.round_hub if self.checker else InspectedArea.within_hub)(hub, picture.box)
        if not area.box.area:
            return []
        scales, least_chance = (
            level_scales(hub.box.long_side),
            GENEROUS_CHANCE if self.checker else UNCHECKED_CHANCE,
        )
        proposals = scan(self.runner, picture, area, scales, paint_of(picture, hub), least_chance)
        if self.checker:
            marks = [self.checker.mark(one, allowance) for one in self.checker.check(picture, proposals)]
        else:
            marks = [Mark(KINDS[int(one.kinds.argmax())], one.score, one.box) for one in proposals]
        if self.thresholds[FindingKind.MISSING_BOLT] < 1:
            marks += missing_bolts(picture, area)
        return self.merged(marks)

    def is_convincing(self, mark: Mark) -> bool:
        return mark.score > self.thresholds[mark.kind]

    def merged(self, marks: Iterable[Mark]) -> list[Mark]:
        """One mark for what several levels saw, and for the pieces of one defect."""
        kept: list[Mark] = []
        for mark in sorted(marks, key=lambda mark: (not self.is_convincing(mark), -mark.score)):
            if not self.is_convincing(mark):
                if all(mark.box.overlap(other.box) < SAME_MARK_OVERLAP for other in kept):
                    kept.append(mark)
                continue
            if same := [other for other in kept if _are_one(other, mark)]:
                whole = replace(same[0], box=Box.enclosing([one.box for one in (*same, mark)]))
                kept = [whole if other is same[0] else other for other in kept if other not in same[1:]]
            else:
                kept.append(mark)
        return kept


def _are_one(first: Mark, second: Mark) -> bool:
    """A chip within a wide stain is a defect of its own."""
    if first.kind is not second.kind:
        return first.box.iou(second.box) > SAME_MARK_IOU
    reach_px = min(first.box.long_side, second.box.long_side) // 4
    return first.box.grown(reach_px).intersect(second.box).area > 0
