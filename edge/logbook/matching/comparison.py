"""Sets an inspection's defects against the turbine's earlier ones."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from edge.imaging.box import Box
from edge.logbook.entries import Change, Sighting
from edge.logbook.matching.changes import best_view, growth, is_new
from edge.logbook.matching.comparer import Comparer
from edge.logbook.matching.group import GRAVE_KINDS, Group
from edge.logbook.matching.projection import Floats
from edge.logbook.matching.sameness import Candidate
from edge.logbook.matching.surface import mean_rotor_angle, turns_between
from edge.logbook.matching.views import InspectionEvidence

LEAST_LOG_ODDS = -1.0
"""Below even odds, since the assignment has already set its rivals aside."""
CLEARLY_BETTER = 1.5
"""In log odds: by so much one turn of the rotor must beat another to rule it out."""
MAY_BE_ONE_LOG_ODDS = -6.0
"""Above this against any earlier defect, a mark is not called new."""
LIKELIEST = 3
"""A defect is set against the pictures of so many earlier ones, so that time grows with their number."""


class EarlierInspection(NamedTuple):
    groups: Sequence[Sequence[Sighting]]
    """The defects that were last seen in it."""
    evidence: Callable[[], InspectionEvidence]


class View(NamedTuple):
    picture: str
    box: Box | None
    """None where the pictures do not tell on which third of the hub the place lies."""


class _Earlier:
    """One earlier inspection, and how far the rotor may have turned since."""

    def __init__(self, inspection: EarlierInspection, now: InspectionEvidence) -> None:
        self.groups, self._read, self._now = list(map(Group, inspection.groups)), inspection.evidence, now
        self.odds: dict[float, Floats] = {}
        """For each turn that is not ruled out, likeliest first: each later group against each of these."""

    @cached_property
    def evidence(self) -> InspectionEvidence:
        return self._read()

    @cached_property
    def turns(self) -> list[float]:
        seen = [one.viewpoint for group in self.groups for one in group.sightings]
        then = mean_rotor_angle(seen) if seen else self.evidence.rotor_angle
        return turns_between(then, self._now.rotor_angle)


class Comparison:
    def __init__(
        self,
        groups: Sequence[Sequence[Sighting]],
        evidence: InspectionEvidence,
        earlier: Sequence[EarlierInspection],
        given: Mapping[int, tuple[int, int] | None],
        comparer: Comparer,
    ) -> None:
        """`earlier` is oldest first. A match indexes it and its groups. `given` has a person's matches."""
        self._groups = list(map(Group, groups)) if earlier else []
        self._evidence, self._comparer, self._matches = evidence, comparer, dict(given)
        self._earlier = [_Earlier(one, evidence) for one in earlier]
        for index in reversed(range(len(earlier))):
            if self._groups and self._earlier[index].groups:
                self._assign(index)

    def match(self, index: int) -> tuple[int, int] | None:
        return self._matches.get(index)

    def change(self, index: int) -> Change | None:
        """A suggestion. None where the pictures do not tell."""
        if match := self.match(index):
            earlier = self._earlier[match[0]]
            turn = max(earlier.odds, key=lambda each: earlier.odds[each][index, match[1]])
            return growth(earlier.groups[match[1]], self._groups[index], turn, self._comparer)
        if index in self._matches:  # A person said that it is none of them.
            return "new"
        if self._may_be_earlier(index):
            return None
        answers = (
            is_new(self._groups[index], one.evidence, list(one.odds) or one.turns, self._comparer)
            for one in reversed(self._earlier)
        )
        return "new" if next((answer for answer in answers if answer is not None), False) else None

    def best_view(self, inspection: int, index: int) -> View | None:
        """Of an earlier defect's place, whether or not anything was raised there."""
        earlier = self._earlier[inspection]
        turns = list(earlier.odds) or earlier.turns
        found = best_view(earlier.groups[index], self._evidence, turns, self._comparer)
        return found and View(*found)

    def _may_be_earlier(self, index: int) -> bool:
        """An earlier defect lies near, and no picture shows that one beside it."""
        group = self._groups[index]
        beside = {match for at, match in self._matches.items() if group.is_beside(self._groups[at])}
        return any(
            value > MAY_BE_ONE_LOG_ODDS and (rank, column) not in beside
            for rank, earlier in enumerate(self._earlier)
            for odds in earlier.odds.values()
            for column, value in enumerate(odds[index])
        )

    def _odds(self, earlier: Sequence[Group], new: Group, turn: float) -> Floats:
        pairs = [Candidate(old, new, turn) for old in earlier]
        by_place = np.array([pair.by_place for pair in pairs])
        odds = np.minimum(by_place, LEAST_LOG_ODDS)
        for at in by_place.argsort(kind="stable")[-LIKELIEST:]:
            odds[at] = pairs[at].log_odds(self._comparer, LEAST_LOG_ODDS)
        return odds

    def _assign(self, inspection: int) -> None:
        """Each turn of the rotor gets its best assignment, and the turn with the best is kept."""
        from scipy.optimize import linear_sum_assignment  # It takes 0.3 s, which start-up is spared.

        earlier, groups = self._earlier[inspection], self._groups
        given = {row: match[1] for row, match in self._matches.items() if match and match[0] == inspection}
        is_free = np.array(
            [
                [
                    row not in self._matches
                    and column not in given.values()
                    and one.kinds & GRAVE_KINDS <= other.kinds
                    for column, other in enumerate(earlier.groups)
                ]
                for row, one in enumerate(groups)
            ]
        )
        trials = []
        for turn in earlier.turns:
            odds = np.full((len(groups), len(earlier.groups)), -math.inf)
            for row, new in enumerate(groups):
                if row in given or row not in self._matches:
                    odds[row] = self._odds(earlier.groups, new, turn)
            gains = (odds - LEAST_LOG_ODDS).clip(0)
            assigned = zip(*linear_sum_assignment(gains * is_free, maximize=True), strict=True)
            pairs = [
                (int(row), int(column)) for row, column in assigned if (gains * is_free)[row, column] > 0
            ]
            total = math.fsum(gains[pair] for pair in (*pairs, *given.items()))
            trials.append((total, turn, odds, pairs))
        trials.sort(key=lambda trial: -trial[0])
        earlier.odds = {
            turn: odds for total, turn, odds, _ in trials if total > trials[0][0] - CLEARLY_BETTER
        }
        self._matches |= {row: (inspection, column) for row, column in trials[0][3]}
