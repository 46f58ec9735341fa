"""Scores inspection against labelled or painted marks."""

from collections.abc import Sequence

from edge.imaging.box import Box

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
