"""Compares the logbook's pictures, and keeps each answer there, since it never changes."""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache
from typing import TypeVar

import msgspec
import numpy as np

from edge.logbook.entries import HubPicture, Sighting
from edge.logbook.matching.difference import Presence, presence
from edge.logbook.matching.group import Group
from edge.logbook.matching.projection import pixel_of, slant
from edge.logbook.matching.registration import CORE_PX, SEARCH_PX, Crop, Likeness, likeness, squaring
from edge.logbook.matching.sightings import hub_px, size_share
from edge.logbook.matching.surface import rotated
from edge.logbook.matching.views import PlaceInView
from edge.logbook.storing.picture_files import decoded, picture_jpeg
from edge.logbook.storing.schema import COMPARISONS, PICTURES, StoredComparison
from edge.logbook.storing.store import LogbookStore

Answer = TypeVar("Answer")


class Comparer:
    def __init__(self, store: LogbookStore) -> None:
        self._store = store
        self._pixels = lru_cache(maxsize=256)(lambda sighting_id: decoded(store.jpeg(sighting_id)))

    def evidence(self, sighting: Sighting) -> Crop | None:
        pixels, box, (x, y, across, down) = self._pixels(sighting.id), sighting.box, sighting.mark
        if pixels is None or not (0 < across <= 1 and 0 < down <= 1 and box.area):
            return None
        width, height = box.width / across, box.height / down
        return Crop(pixels, (box.x - x * width, box.y - y * height, width, height))

    def _picture(self, picture: HubPicture) -> Crop | None:
        pixels = decoded(picture_jpeg(self._store, picture))
        return None if pixels is None else Crop(pixels, (0, 0, picture.width, picture.height))

    def likeness(self, one: Sighting, other: Sighting, turn: float) -> Likeness | None:
        """`turn` is the rotor's, from the first to the second. Both are framed as the larger is."""
        if (size_share(one), one.id) < (size_share(other), other.id):
            one, other, turn = other, one, -turn

        def compare() -> Likeness | None:
            first, second = self.evidence(one), self.evidence(other)
            if not (first and second):
                return None
            steps, side = squaring(one.box), CORE_PX + 2 * SEARCH_PX
            warped = slant(one, other.viewpoint, turn) @ steps * hub_px(other) / hub_px(one)
            return likeness(
                first.patch(one.box.centre, steps, side), second.patch(other.box.centre, warped, side)
            )

        return self._kept(Likeness, one.id, other.id, turn, compare)

    def presence(self, group: Group, picture: HubPicture, view: PlaceInView) -> Presence | None:
        """What a picture shows at a group's place."""
        sighting, turn = view.nearest.sighting, view.turn - view.nearest.turn

        def search() -> Presence | None:
            # Its whole picture shows more of its surroundings than its evidence, but a live one has none.
            whole = PICTURES.get(self._store.database, sighting.picture)
            own, other = (whole and self._picture(whole)) or self.evidence(sighting), self._picture(picture)
            if not (own and other and sighting.look and group.place):
                return None
            # This hub is not the typical one, and about half of the error in one view holds for another.
            typical = pixel_of(rotated(group.place, view.nearest.turn), sighting.look, None)
            error = np.zeros(2) if typical is None else view.warp @ (sighting.box.centre - typical)
            return presence(own, sighting.box, hub_px(sighting) / 2, other, view.pixel + error / 2, view.warp)

        return self._kept(Presence, sighting.id, picture.id, turn, search)

    def _kept(
        self, layout: type[Answer], one: str, other: str, turn: float, work: Callable[[], Answer | None]
    ) -> Answer | None:
        """None is not kept, since a missing picture may yet arrive."""
        key = f"{layout.__name__} {one} {other} {round(turn) % 360}"
        if stored := COMPARISONS.get(self._store.database, key):
            return msgspec.json.decode(stored.answer, type=layout)
        if (answer := work()) is not None:
            COMPARISONS.put(self._store.database, StoredComparison(key, msgspec.json.encode(answer)))
        return answer
