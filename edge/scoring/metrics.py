"""Accuracy at each picture's own size, through the path that flies."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np

from edge.imaging.picture import Pixels
from edge.scoring.labels import Sample
from edge.vision.mask import union
from edge.vision.segmenter import Segmenter


@dataclass
class Scores:
    """Each figure is between 0 and 1."""

    ious: dict[str, float] = field(default_factory=dict)
    """By name, for pictures with a hub."""
    hub_free: int = 0
    false_hubs: list[str] = field(default_factory=list)
    """The hub-free pictures in which a hub was reported."""
    hub_pixels: int = 0
    background_pixels: int = 0
    wrong_pixels: int = 0
    part_pixels: dict[str, tuple[int, int]] = field(default_factory=dict)
    """By class, if there are several: the pixels in both its mask and its label, and those in either."""

    def add(self, name: str, found: Pixels, true: Pixels) -> None:
        common, either = _overlap(found, true)
        self.hub_pixels += common
        self.wrong_pixels += either - common
        self.background_pixels += true.size - either
        if true.any():
            self.ious[name] = common / either
        else:
            self.hub_free += 1
            if either:
                self.false_hubs.append(name)

    def add_part(self, name: str, found: Pixels, true: Pixels) -> None:
        before, (common, either) = self.part_pixels.get(name, (0, 0)), _overlap(found, true)
        self.part_pixels[name] = before[0] + common, before[1] + either

    @property
    def part_ious(self) -> dict[str, float]:
        return {name: common / max(either, 1) for name, (common, either) in self.part_pixels.items()}

    @property
    def hub_iou(self) -> float:
        """The mean over pictures with a hub."""
        return sum(self.ious.values()) / max(len(self.ious), 1)

    @property
    def miou(self) -> float:
        return self._class_mean(right_weight=1)

    @property
    def f1(self) -> float:
        return self._class_mean(right_weight=2)

    def _class_mean(self, right_weight: int) -> float:
        rights = [right_weight * right for right in (self.hub_pixels, self.background_pixels)]
        return sum(right / max(right + self.wrong_pixels, 1) for right in rights) / 2

    def __str__(self) -> str:
        return (
            f"hub IoU {self.hub_iou:.3f} over {len(self.ious)} pictures, mIoU {self.miou:.1%}, "
            f"F1 {self.f1:.1%}, a hub reported in {len(self.false_hubs)} of {self.hub_free} hub-free pictures"
        ) + "".join(f"; {name} IoU {iou:.3f} in the whole frame" for name, iou in self.part_ious.items())


def _overlap(found: Pixels, true: Pixels) -> tuple[int, int]:
    return int(np.count_nonzero(found & true)), int(np.count_nonzero(found | true))


def evaluate(segmenter: Segmenter, samples: Iterable[Sample], classes: Sequence[str] = ()) -> Scores:
    """With the network's `classes`, each is scored too, where the split has labels for several."""
    scores = Scores()
    for sample in samples:
        picture, true = sample.read()
        scores.add(sample.name, union(segmenter.hubs(picture), picture), true)
        parts = segmenter.parts(picture, classes) if sample.parts_path.exists() else None
        if parts is not None:
            labels = sample.parts()
            for index, name in enumerate(sample.classes()[1:], 1):
                scores.add_part(name, union([parts[name]] if name in parts else [], picture), labels == index)
    return scores
