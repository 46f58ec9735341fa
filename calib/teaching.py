"""Fitting a memory of verdicts, and trying it on turbines that were kept aside.

It is kernel logistic regression on top of the bundle's own scores: a verdict moves the scores of marks that
look like its own, and leaves the rest as they were.
"""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from edge.vision.inspection.memory import Floats, VerdictMemory, likeness, unit
from edge.vision.inspection.scanner import sigmoid

STRENGTHS = (300.0, 30.0, 3.0)
"""The prior's variance, in squared log odds. The weaker ones are tried where a stronger would lose a hit."""
CONFIRMED_WEIGHT = 3.0
"""A missed defect is worse than a false finding."""
FOLDS = 5
STEPS = 200
NEGLIGIBLE_WEIGHT = 0.02


@dataclass(frozen=True, eq=False)
class Lesson:
    """One sighting of a reviewed defect, as the bundle sees it."""

    defect: str
    turbine: str
    is_real: bool
    features: Floats
    margin: float
    """Its log odds over its threshold's. Minus infinity if the proposer passes it by."""


class Tally(NamedTuple):
    """Of defects, each of which counts as raised if any of its sightings is."""

    hits: int
    real: int
    false: int
    dismissed: int

    @classmethod
    def of(cls, lessons: Sequence[Lesson], shifts: NDArray[np.float64]) -> Tally:
        real, dismissed = (
            {one.defect for one in lessons if one.is_real == wanted} for wanted in (True, False)
        )
        raised = {one.defect for one, shift in zip(lessons, shifts, strict=True) if one.margin + shift > 0}
        return cls(len(raised & real), len(real), len(raised & dismissed), len(dismissed))

    def is_worse_than(self, other: Tally) -> bool:
        return self.hits < other.hits or self.false > other.false

    def __str__(self) -> str:
        hits = f"hits {self.hits} of {self.real} real defects"
        return f"{hits}, false findings {self.false} of {self.dismissed} dismissed"


class Teacher:
    def __init__(self, lessons: Sequence[Lesson]) -> None:
        self._lessons = lessons
        self._examples = unit(np.stack([one.features for one in lessons]))
        self._likeness = likeness(self._examples, self._examples)
        self._margins = np.array([one.margin for one in lessons])
        self._is_real = np.array([one.is_real for one in lessons])
        self.before = Tally.of(lessons, np.zeros(len(lessons)))

    def trial(self, strength: float, groups: Sequence[Hashable]) -> Tally:
        """Each group is scored in turn by a memory that never saw it."""
        numbers = {group: number for number, group in enumerate(dict.fromkeys(groups))}
        folds, shifts = np.array([numbers[group] % FOLDS for group in groups]), np.zeros(len(groups))
        for fold in set(folds.tolist()):
            shifts[folds == fold] = self._likeness[folds == fold] @ self._weights(strength, folds != fold)
        return Tally.of(self._lessons, shifts)

    def memory(self, strength: float) -> VerdictMemory:
        weights = self._weights(strength, np.ones(len(self._lessons), bool))
        kept = np.abs(weights) > NEGLIGIBLE_WEIGHT
        return VerdictMemory(self._examples[kept], weights[kept].astype(np.float32))

    def _weights(self, strength: float, taught: NDArray[np.bool_]) -> NDArray[np.float64]:
        """Each lesson's step is shared with those like it, so that together they never overshoot."""
        taught = taught & np.isfinite(self._margins)
        alike = self._likeness[np.ix_(taught, taught)]
        margins = self._margins[taught]
        is_real = self._is_real[taught]
        counts = np.where(is_real, CONFIRMED_WEIGHT, 1.0)
        step = 1 / (counts * alike.sum(axis=1) / 4 + 1 / strength)
        own, weights = np.zeros(len(alike)), np.zeros(len(taught))
        for _ in range(STEPS):
            chances = sigmoid(margins + alike @ own.astype(np.float32))
            own += step * (counts * (is_real - chances) - own / strength)
        weights[taught] = own
        return weights
