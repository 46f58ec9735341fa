"""Fits the odds that two groups of sightings are one defect, on renders alone."""

from __future__ import annotations

import math
import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations_with_replacement
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from benchmarks.matching_photos import KINDS, Names, RenderedDay
from edge.logbook.entries import Sighting
from edge.logbook.importers.results import import_results
from edge.logbook.matching.comparer import Comparer
from edge.logbook.matching.group import Group, thirds
from edge.logbook.matching.sameness import Candidate, Features
from edge.logbook.matching.surface import clock_angle
from edge.logbook.storing.database import open_to_write
from edge.logbook.storing.schema import DERIVED, STORED
from edge.logbook.storing.store import LogbookStore

DRAWS = 4
RIDGE = 0.3
OTHER_KIND = 0.3
"""So often a sighting gets any kind, since real photos change it far more often than renders."""

Example = tuple[Features, bool]


def imported(folder: Path) -> LogbookStore:
    """Its evidence alone, with nothing worked out."""
    database = open_to_write(None)
    for table in *STORED, *DERIVED:
        table.create(database)
    import_results(store := LogbookStore(database), folder)
    return store


def without_place(sighting: Sighting) -> Sighting:
    """As from a network that tells no geometry."""
    look = sighting.look and replace(sighting.look, viewpoint=None, hub_diameter_px=None)
    return replace(sighting, place=None, look=look)


def examples(
    days: Sequence[RenderedDay], sightings: Sequence[Sighting], comparer: Comparer
) -> Iterator[Example]:
    """Pairs of parts of the true defects, and of false findings, within a day and across the two."""
    names, chance = Names(days[0].photos + days[1].photos), random.Random(0)
    things: defaultdict[tuple[int, str], list[Sighting]] = defaultdict(list)
    for one in sightings:
        if (name := names.of_sighting(one)) or not names.touches_any(one):
            kind = chance.choice(KINDS).value if chance.random() < OTHER_KIND else one.kind
            things[int(one.source[0]), name or one.id].append(replace(one, kind=kind))
    turn = clock_angle(days[1].places["unchanged"]) - clock_angle(days[0].places["unchanged"])
    for (first, ones), (second, others) in combinations_with_replacement(sorted(things.items()), 2):
        is_true = [name in days[day].places for day, name in (first, second)]
        for _ in range(DRAWS if all(is_true) else any(is_true)):
            some = chance.sample(ones, min(len(ones), chance.choice((1, 1, 2, 4))))
            rest = [one for one in others if all(one.source != each.source for each in some)]
            if not (rest := chance.sample(rest, min(len(rest), chance.choice((1, 1, 2, 4))))):
                continue
            is_same = first[1] == second[1]
            abouts = [0.0] if first[0] == second[0] else [turn] if is_same else thirds(turn)
            for about in abouts:
                if math.isfinite((pair := Candidate(Group(some), Group(rest), about)).by_place):
                    yield pair.features(comparer), is_same


def fitted(found: Sequence[Example]) -> Features:
    """Logistic regression, by Newton's method."""
    values, is_same = np.array([one for one, _ in found], float), np.array([same for _, same in found])
    weights = np.zeros(values.shape[1])
    for _ in range(25):
        chances = 1 / (1 + np.exp(-values @ weights))
        curvature = (values.T * chances * (1 - chances)) @ values + RIDGE * np.eye(len(weights))
        weights += np.linalg.solve(curvature, values.T @ (is_same - chances) - RIDGE * weights)
    return Features(*weights.round(2).tolist())
