"""Compares sightings' evidence, and keeps each answer in the logbook, since it never changes."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from itertools import product

import cv2

from edge.logbook.entries import Sighting
from edge.logbook.judging.defects import clearest, size_share
from edge.logbook.matching.likeness import Likeness, Texture, likeness, texture_of
from edge.logbook.storing.picture_files import decoded
from edge.logbook.storing.schema import LIKENESSES, StoredLikeness
from edge.logbook.storing.store import LogbookStore

ALL_TURNS = range(0, 360, 20)
SURE_ENOUGH = 0.7
CLEAREST = 2


class Comparer:
    def __init__(self, store: LogbookStore) -> None:
        self._store = store
        self._texture = lru_cache(maxsize=2048)(self._read_texture)

    def likeness(self, one: Sighting, other: Sighting, at_any_turn: bool = False) -> Likeness:
        key = one.id, other.id, int(at_any_turn)
        if stored := LIKENESSES.get(self._store.database, *key):
            return Likeness(stored.correlation, stored.plainness)
        first, second = self._texture(one.id, one.mark), self._texture(other.id, other.mark)
        if first is None or second is None:
            return Likeness(0.0)
        found = likeness(first, second, ALL_TURNS if at_any_turn else (0,))
        if not at_any_turn and found.correlation < SURE_ENOUGH:
            # Two boxes round one defect can differ much, so both are framed as the larger is.
            larger = max(one, other, key=size_share)
            first, second = (self._texture(each.id, _framed_like(each, larger)) for each in (one, other))
            if first is not None and second is not None:
                found = max(found, likeness(first, second))
        LIKENESSES.put(self._store.database, StoredLikeness(*key, *found))
        return found

    def best_turned(self, ones: Sequence[Sighting], others: Sequence[Sighting]) -> Likeness:
        """Between two defects' clearest sightings, however the rotor has turned."""
        best = Likeness(0.0)
        for one, other in product(clearest(ones, CLEAREST), clearest(others, CLEAREST)):
            if best.correlation < SURE_ENOUGH or not best.is_distinctive:
                found = self.likeness(one, other, at_any_turn=True)
                best = max(best, found, key=lambda each: (each.is_distinctive, each.correlation))
        return best

    def _read_texture(self, sighting_id: str, mark: tuple[float, float, float, float]) -> Texture | None:
        grey = decoded(self._store.jpeg(sighting_id), cv2.IMREAD_GRAYSCALE)
        return None if grey is None else texture_of(grey, mark)


def _framed_like(sighting: Sighting, model: Sighting) -> tuple[float, float, float, float]:
    """Its mark, with the model's width and height on the hub."""
    x, y, width, height = sighting.mark
    ratio = (
        size_share(model)
        / max(1e-6, size_share(sighting))
        * sighting.box.long_side
        / max(1, model.box.long_side)
    )
    across = width * ratio * model.box.width / max(1, sighting.box.width)
    down = height * ratio * model.box.height / max(1, sighting.box.height)
    return x + (width - across) / 2, y + (height - down) / 2, across, down
