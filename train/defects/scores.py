"""Scores inspection against known marks: hits, and false findings."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from edge.imaging.box import Box
from edge.vision.inspection.scanner import Mark
from train.defects.marks import LabelledMark

MATCH_IOU = 0.1


def match(truths: Sequence[Box], found: Sequence[Box]) -> dict[int, int]:
    """One to one, best overlap first: the index in `found` for each index in `truths` that has a match."""
    pairs = [
        (truth.iou(box), row, column) for row, truth in enumerate(truths) for column, box in enumerate(found)
    ]
    matched: dict[int, int] = {}
    for iou, row, column in sorted(pairs, reverse=True):
        if iou > MATCH_IOU and row not in matched and column not in matched.values():
            matched[row] = column
    return matched


def share(part: int, whole: int) -> str:
    return f"{part} of {whole} ({part / max(whole, 1):.0%})"


@dataclass
class DefectScores:
    pictures: int = 0
    marks: int = 0
    hits: int = 0
    named: int = 0
    """Hits of the right kind."""
    false: int = 0

    def add(self, truths: Sequence[LabelledMark], raised: Sequence[Mark]) -> None:
        hits = match([box for _, box in truths], [mark.box for mark in raised])
        self.pictures += 1
        self.marks += len(truths)
        self.hits += len(hits)
        self.named += sum(truths[row][0] is raised[column].kind for row, column in hits.items())
        self.false += len(raised) - len(hits)

    def __str__(self) -> str:
        return (
            f"hits {share(self.hits, self.marks)}, {self.named} of the right kind; "
            f"false findings {self.false} in {self.pictures} pictures"
        )
